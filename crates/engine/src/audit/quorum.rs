//! KRaft's invariants, which hold while voters keep their disks.

use super::{Auditor, Scene, Violation};
use crate::collections::SortedMap;
use crate::metadata::{MetadataBatch, MetadataRecord};
use crate::raft::VoterSet;
use crate::sim::{HostId, NoteKind};
use crate::types::{Epoch, NodeId, Offset};

#[derive(Clone, Debug)]
pub(super) struct QuorumAudit {
    pub voters: VoterSet,
    pub has_lost_a_disk: bool,
    leaders: SortedMap<Epoch, NodeId>,
    /// Each voter's latest vote.
    votes: SortedMap<NodeId, (Epoch, NodeId)>,
    /// Each epoch of the committed log, by its first offset. Equal epochs at an offset mean equal records.
    committed_epochs: Vec<(Offset, Epoch)>,
}

impl QuorumAudit {
    pub fn new(voters: VoterSet) -> Self {
        Self {
            voters,
            has_lost_a_disk: false,
            leaders: SortedMap::new(),
            votes: SortedMap::new(),
            committed_epochs: Vec::new(),
        }
    }

    fn committed_epoch_at(&self, offset: Offset) -> Option<Epoch> {
        self.committed_epochs
            .iter()
            .rev()
            .find(|&&(start, _)| start <= offset)
            .map(|&(_, epoch)| epoch)
    }
}

impl Auditor {
    fn report_quorum(&mut self, scene: &mut Scene, violation: Violation) {
        if !self.quorum.has_lost_a_disk {
            self.report(scene, violation);
        }
    }

    pub(super) fn on_vote(
        &mut self,
        scene: &mut Scene,
        voter: NodeId,
        epoch: Epoch,
        candidate: NodeId,
    ) {
        let earlier = self.quorum.votes.insert(voter, (epoch, candidate));
        if earlier.is_some_and(|earlier| earlier.0 == epoch && earlier.1 != candidate) {
            self.report_quorum(scene, Violation::VotedTwice { voter, epoch });
        }
    }

    pub(super) fn on_quorum_leader(
        &mut self,
        scene: &mut Scene,
        host: HostId,
        leader: NodeId,
        epoch: Epoch,
    ) {
        if self.quorum.leaders.insert(epoch, leader).is_some() {
            self.report_quorum(scene, Violation::TwoQuorumLeaders { epoch });
        }
        // Votes that were long on their way can still elect a leader of an epoch that is over.
        let is_latest =
            self.quorum.committed_epochs.last().is_none_or(|&(_, latest)| epoch > latest);
        if is_latest && !self.holds_committed(scene, host, self.image.end_offset) {
            self.report_quorum(scene, Violation::LeaderLacksCommittedMetadata { leader });
        }
    }

    /// Whether the host's log is the committed one up to `end_offset`.
    fn holds_committed(&self, scene: &Scene, host: HostId, end_offset: Offset) -> bool {
        let log = &scene.hosts[host.index()].disk.raft.log;
        end_offset <= log.start_offset()
            || log.entry_at(end_offset - 1).map(|entry| entry.epoch)
                == self.quorum.committed_epoch_at(end_offset - 1)
    }

    pub(super) fn on_metadata_committed(
        &mut self,
        scene: &mut Scene,
        host: HostId,
        node: NodeId,
        to: Offset,
    ) {
        if !self.holds_committed(scene, host, to.min(self.image.end_offset)) {
            self.report_quorum(scene, Violation::MetadataDiverged { node });
            return self.follow_rewritten_metadata(scene, host, to);
        }
        let hosts = scene.hosts;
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
            note_decisions(scene, &entry.payload);
            for (record, cause) in entry.metadata_records() {
                self.apply_committed(scene, record, *cause);
            }
            self.check_isrs(scene, &entry.payload);
        }
    }

    /// Wiped voters can elect a leader that lacks committed records. Its log is then the cluster's.
    fn follow_rewritten_metadata(&mut self, scene: &mut Scene, host: HostId, to: Offset) {
        let hosts = scene.hosts;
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

/// A broker's record may follow the partition changes that it causes, but is told before them.
fn note_decisions(scene: &mut Scene, batch: &MetadataBatch) {
    for of_partitions in [false, true] {
        for (record, cause) in batch.iter() {
            let decision = cause.filter(|&id| {
                scene.notes.get(id).is_some_and(|note| matches!(note.kind, NoteKind::Decided(_)))
            });
            if let Some(decision) = decision
                && matches!(record, MetadataRecord::PartitionChange(..)) == of_partitions
            {
                scene.notes.add(scene.now, None, NoteKind::Committed(decision), &[*cause]);
            }
        }
    }
}
