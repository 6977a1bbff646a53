//! KRaft's invariants, which hold while voters keep their disks.

use super::{AuditContext, Auditor};
use crate::collections::SortedMap;
use crate::ids::{HostId, LeaderEpoch, NodeId, Offset};
use crate::metadata::{MetadataBatch, MetadataRecord, VoterSet};
use crate::notes::{NoteKind, Violation};

/// What the auditor knows of the quorum.
#[derive(Clone, Debug, Hash)]
pub(super) struct QuorumAudit {
    pub voters: VoterSet,
    /// A static voter's disk was wiped. It may vote twice or forget committed records, so Raft
    /// promises nothing from then on.
    pub has_lost_a_disk: bool,
    leaders: SortedMap<LeaderEpoch, NodeId>,
    /// Each voter's latest vote.
    votes: SortedMap<NodeId, (LeaderEpoch, NodeId)>,
    /// Each epoch of the committed log, with its first offset. Two logs with the same epoch at an
    /// offset have the same records up to there.
    committed_epochs: Vec<(Offset, LeaderEpoch)>,
}

impl QuorumAudit {
    pub(super) fn new(voters: VoterSet) -> Self {
        Self {
            voters,
            has_lost_a_disk: false,
            leaders: SortedMap::new(),
            votes: SortedMap::new(),
            committed_epochs: Vec::new(),
        }
    }

    fn committed_epoch_at(&self, offset: Offset) -> Option<LeaderEpoch> {
        self.committed_epochs
            .iter()
            .rev()
            .find(|&&(start, _)| start <= offset)
            .map(|&(_, epoch)| epoch)
    }
}

impl Auditor {
    fn report_quorum(&mut self, ctx: &mut AuditContext, violation: Violation) {
        if !self.quorum.has_lost_a_disk {
            self.report(ctx, violation);
        }
    }

    pub(super) fn on_vote(
        &mut self,
        ctx: &mut AuditContext,
        voter: NodeId,
        epoch: LeaderEpoch,
        candidate: NodeId,
    ) {
        let earlier = self.quorum.votes.insert(voter, (epoch, candidate));
        if earlier.is_some_and(|earlier| earlier.0 == epoch && earlier.1 != candidate) {
            self.report_quorum(ctx, Violation::VotedTwice { voter, epoch });
        }
    }

    pub(super) fn on_quorum_leader(
        &mut self,
        ctx: &mut AuditContext,
        host: HostId,
        leader: NodeId,
        epoch: LeaderEpoch,
    ) {
        if self.quorum.leaders.insert(epoch, leader).is_some() {
            self.report_quorum(ctx, Violation::TwoQuorumLeaders { epoch });
            // Wiped voters count epochs from the start again, so this epoch names other records now.
            if !self.holds_committed(ctx, host, self.image.end_offset) {
                self.quorum.committed_epochs.retain(|&(_, committed)| committed < epoch);
            }
        }
        // Votes that were long on their way can still elect a leader of an epoch that is over.
        let is_latest =
            self.quorum.committed_epochs.last().is_none_or(|&(_, latest)| epoch > latest);
        if is_latest && !self.holds_committed(ctx, host, self.image.end_offset) {
            self.report_quorum(ctx, Violation::LeaderLacksCommittedMetadata { leader });
        }
    }

    /// Whether the host's log is the committed one up to `end_offset`.
    fn holds_committed(&self, ctx: &AuditContext, host: HostId, end_offset: Offset) -> bool {
        let log = &ctx.hosts[host.index()].disk.raft.log;
        end_offset <= log.start_offset()
            || log.entry_at(end_offset - 1).map(|entry| entry.epoch)
                == self.quorum.committed_epoch_at(end_offset - 1)
    }

    /// A node counts its log as committed up to `to`. Checks that against what is known to be
    /// committed, and replays whatever is new.
    pub(super) fn on_metadata_committed(
        &mut self,
        ctx: &mut AuditContext,
        host: HostId,
        node: NodeId,
        to: Offset,
    ) {
        if !self.holds_committed(ctx, host, to.min(self.image.end_offset)) {
            self.report_quorum(ctx, Violation::MetadataDiverged { node });
            return self.follow_rewritten_metadata(ctx, host, to);
        }
        let hosts = ctx.hosts;
        let log = &hosts[host.index()].disk.raft.log;
        for entry in log.batches(self.image.end_offset, to) {
            for (record, _) in entry.metadata_records() {
                if let MetadataRecord::RemoveTopic(topic) = record {
                    self.pending_deletions.push_back(topic.clone());
                }
            }
        }
        for entry in log.batches(self.image.end_offset, to) {
            if self.quorum.committed_epoch_at(entry.base_offset) != Some(entry.epoch) {
                self.quorum.committed_epochs.push((entry.base_offset, entry.epoch));
            }
            note_decisions(ctx, &entry.payload);
            for (record, cause) in entry.metadata_records() {
                self.apply_committed(ctx, record, *cause);
            }
            self.check_isrs(ctx, &entry.payload);
        }
    }

    /// Wiped voters can elect a leader that lacks committed records. Its log is then the cluster's.
    fn follow_rewritten_metadata(&mut self, ctx: &mut AuditContext, host: HostId, to: Offset) {
        let hosts = ctx.hosts;
        let storage = &hosts[host.index()].disk.raft;
        if hosts[host.index()].server().is_none_or(|server| server.raft.leader().is_none()) {
            return;
        }
        let mut image =
            storage.snapshot.as_ref().map(|snapshot| snapshot.image.clone()).unwrap_or_default();
        for (record, cause) in storage.log.records(image.end_offset, to) {
            image.apply(record, *cause);
        }
        self.quorum.committed_epochs =
            storage.log.batches(0, to).map(|entry| (entry.base_offset, entry.epoch)).collect();
        self.quorum.committed_epochs.dedup_by_key(|&mut (_, epoch)| epoch);
        self.partitions.retain(|partition, _| image.partition(partition).is_some());
        self.image = image.into();
    }
}

/// Adds a `Committed` note for each decision in the batch. Partition changes come last, because the
/// log may have them before the broker's record that causes them.
fn note_decisions(ctx: &mut AuditContext, batch: &MetadataBatch) {
    for of_partitions in [false, true] {
        for (record, cause) in batch.iter() {
            let decision = cause.filter(|&id| {
                ctx.notes.get(id).is_some_and(|note| matches!(note.kind, NoteKind::Decided(_)))
            });
            if let Some(decision) = decision
                && matches!(record, MetadataRecord::PartitionChange(..)) == of_partitions
            {
                ctx.notes.add(ctx.now, None, NoteKind::Committed(decision), &[*cause]);
            }
        }
    }
}
