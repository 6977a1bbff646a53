//! Replication's invariants, and the conditions under which Kafka stops promising them.

use std::rc::Rc;

use super::{AuditContext, Auditor, Losses};
use crate::collections::{SortedMap, SortedSet};
use crate::ids::{Cause, HostId, NodeId, Offset, TopicPartition, Uuid};
use crate::log::{Batch, Entry, Log, TransactionIndex};
use crate::metadata::{MetadataBatch, MetadataRecord, PartitionRegistration};
use crate::notes::{Decision, Elected, Excuse, NoteKind, Violation};
use crate::time::Millis;

/// What the auditor knows of one partition.
#[derive(Clone, Debug, Default, Hash)]
pub(super) struct PartitionAudit {
    pub topic_id: Uuid,
    pub state: Rc<PartitionRegistration>,
    /// The true log: that of the leader in the committed metadata.
    pub log: Log<Batch>,
    /// The replica that `log` was last taken from.
    pub source: Option<NodeId>,
    /// Whether any replica has deleted or compacted anything.
    pub has_been_cleaned: bool,
    pub transactions: TransactionIndex,
    /// The furthest that any replica's high watermark has been.
    pub committed_offset: Offset,
    /// Each producer's latest record in the log, and each producer id's epoch and next sequence.
    pub latest_serials: SortedMap<(HostId, Option<i64>), u32>,
    pub sequences: SortedMap<i64, (i16, i32)>,
    /// Replicas that lost data and have not been back in the ISR since.
    pub damaged: SortedSet<NodeId>,
    /// The damaged replicas that have not registered again, so the controller still trusts them.
    pub unregistered: SortedSet<NodeId>,
    /// The last loss of data.
    pub damage_cause: Cause,
    pub losses: Losses,
    pub lost_preloaded: Vec<Entry<Batch>>,
    pub excused: Option<Excused>,
    min_isr: u32,
}

impl PartitionAudit {
    fn excuse(&mut self, excuse: Excuse, cause: Cause) {
        self.excused = Some(Excused { excuse, cause, until: None });
    }

    /// The leader, unless it has lost data and the controller has yet to hear of it.
    pub(super) fn fit_leader(&self) -> Option<NodeId> {
        self.state.leader.filter(|leader| !self.unregistered.contains(leader))
    }

    pub(super) fn is_excused(&self) -> bool {
        self.excused.is_some_and(|excused| excused.until.is_none())
    }
}

/// Why Kafka's promises do not hold for a partition, and until when.
#[derive(Clone, Copy, Debug, Hash)]
pub(super) struct Excused {
    pub excuse: Excuse,
    pub cause: Cause,
    /// When all replicas were back in the ISR. Records sent after that are guaranteed again.
    pub until: Option<Millis>,
}

impl Auditor {
    /// The partition's true log, and how many producer ids have written to it.
    pub(crate) fn content(&self, partition: &TopicPartition) -> Option<(&Log<Batch>, usize)> {
        self.partitions.get(partition).map(|audit| (&audit.log, audit.sequences.len()))
    }

    pub(super) fn partition_mut(
        &mut self,
        partition: &TopicPartition,
    ) -> Option<&mut PartitionAudit> {
        self.partitions.get_mut(partition).map(Rc::make_mut)
    }

    /// Reports a violation of a promise that holds only while nothing excuses the partition.
    pub(super) fn report_unless_excused(
        &mut self,
        ctx: &mut AuditContext,
        partition: &TopicPartition,
        violation: Violation,
    ) {
        if !self.quorum.has_lost_a_disk
            && self.partitions.get(partition).is_some_and(|audit| !audit.is_excused())
        {
            self.report(ctx, violation);
        }
    }

    /// Follows a committed change to a partition, which may begin or end an excuse, or change its
    /// leader.
    pub(super) fn on_partition_change(
        &mut self,
        ctx: &mut AuditContext,
        partition: &TopicPartition,
        cause: Cause,
    ) {
        let Some((state, topic)) =
            self.image.partition(partition).cloned().zip(self.image.topics.get(&partition.topic))
        else {
            return;
        };
        let audit = Rc::make_mut(self.partitions.get_or_default(partition.clone()));
        audit.topic_id = topic.id;
        let before = std::mem::replace(&mut audit.state, state.clone());
        audit.damaged.retain(|replica| state.replicas.contains(replica));
        for joiner in state.isr.iter().filter(|replica| {
            !before.isr.contains(replica) && !audit.unregistered.contains(replica)
        }) {
            audit.damaged.remove(joiner);
        }
        if let Some(excused) = audit.excused.as_mut().filter(|_| {
            state.isr.len() == state.replicas.len() && before.isr.len() < state.isr.len()
        }) {
            excused.until = excused
                .until
                .or(Some(ctx.now))
                .filter(|_| audit.damaged.is_empty() && state.leader == before.leader);
        }
        if let Some(NoteKind::Decided(Decision::PartitionChanged(decision))) =
            cause.and_then(|id| ctx.notes.get(id)).map(|note| &note.kind)
        {
            match decision.elected {
                Some(Elected::Unclean) => audit.excuse(Excuse::UncleanElection, cause),
                Some(Elected::LastKnownLeader) => {
                    audit.excuse(Excuse::LastKnownLeaderElected, cause)
                }
                _ => {}
            }
        }
        if before.replicas.len() != state.replicas.len() {
            self.refresh_min_isr(partition, cause);
        }
        if before.leader != state.leader {
            self.follow_leader(ctx, partition);
        }
    }

    pub(super) fn on_min_isr_change(&mut self, cause: Cause) {
        for partition in self.partitions.keys().cloned().collect::<Vec<_>>() {
            self.refresh_min_isr(&partition, cause);
        }
    }

    fn refresh_min_isr(&mut self, partition: &TopicPartition, cause: Cause) {
        let configured = self.image.min_insync_replicas(&partition.topic, &self.server_configs);
        let Some(audit) = self.partition_mut(partition) else { return };
        let min_isr = configured.min(audit.state.replicas.len() as u64) as u32;
        if ![0, min_isr].contains(&std::mem::replace(&mut audit.min_isr, min_isr)) {
            audit.excuse(Excuse::MinIsrChanged, cause);
        }
    }

    /// A broker's disk has lost data. Kafka promises to survive that on fewer than min ISR
    /// replicas, and only with ELR (KIP-966).
    pub(super) fn on_data_loss(&mut self, ctx: &mut AuditContext, broker: NodeId, cause: Cause) {
        let (elr_enabled, mut affected) = (self.image.elr_enabled(), Vec::new());
        for (partition, audit) in
            self.partitions.iter_mut().filter(|(_, audit)| audit.state.replicas.contains(&broker))
        {
            let audit = Rc::make_mut(audit);
            audit.damaged.insert(broker);
            audit.unregistered.insert(broker);
            audit.damage_cause = cause;
            if audit.damaged.len() as u32 >= audit.min_isr {
                audit.excuse(Excuse::TooManyDisksLostData { min_isr: audit.min_isr }, cause);
            } else if !elr_enabled {
                audit.excuse(Excuse::ElrDisabled, cause);
            }
            affected.push(partition.clone());
        }
        affected.iter().for_each(|partition| self.follow_leader(ctx, partition));
    }

    pub(super) fn on_registration(&mut self, broker: NodeId) {
        for audit in
            self.partitions.values_mut().filter(|audit| audit.unregistered.contains(&broker))
        {
            Rc::make_mut(audit).unregistered.remove(&broker);
        }
    }

    pub(super) fn on_log_changed(
        &mut self,
        ctx: &mut AuditContext,
        broker: NodeId,
        partition: &TopicPartition,
    ) {
        if self
            .partitions
            .get(partition)
            .is_some_and(|audit| audit.fit_leader().is_none_or(|leader| leader == broker))
        {
            self.follow_leader(ctx, partition);
        }
    }

    /// Checks that what a replica newly counts as committed is what the true log has there.
    pub(super) fn on_high_watermark(
        &mut self,
        ctx: &mut AuditContext,
        broker: NodeId,
        partition: &TopicPartition,
        from: Offset,
        to: Offset,
    ) {
        let Some(audit) = self.partition_mut(partition) else { return };
        let Some(log) = ctx.log(broker, partition, audit.topic_id) else { return };
        // What a replica that lost data believes before it registers reaches nobody.
        if audit.unregistered.contains(&broker) {
            return;
        }
        let agrees = |entry: &Entry<Batch>| audit.log.holds_or_has_removed(entry);
        if log.read(from.max(audit.log.start_offset()), to).all(agrees) {
            audit.committed_offset = audit.committed_offset.max(to);
            audit.transactions.on_high_watermark(to);
        } else {
            self.report_unless_excused(
                ctx,
                partition,
                Violation::ReplicasDisagree(partition.clone(), broker),
            );
        }
    }

    /// Checks every ISR after a committed batch that changed one or fenced a broker.
    pub(super) fn check_isrs(&mut self, ctx: &mut AuditContext, batch: &MetadataBatch) {
        let is_relevant = |(record, _): &(MetadataRecord, Cause)| {
            matches!(
                record,
                MetadataRecord::PartitionChange(..)
                    | MetadataRecord::BrokerRegistrationChange { fenced: true, .. }
            )
        };
        if !batch.iter().any(is_relevant) {
            return;
        }
        let image = self.image.clone();
        self.has_run_without_elr |= !image.elr_enabled();
        for (partition, state) in image.partitions() {
            if state.isr.iter().any(|replica| state.elr.contains(replica)) {
                self.report(ctx, Violation::IsrOverlapsElr(partition.clone()));
            }
            // Without ELR an offline partition keeps its last member, even after ELR is turned on.
            let may_keep_last = self.has_run_without_elr && state.leader.is_none();
            if let Some(&fenced) =
                state.isr.iter().find(|&&replica| !may_keep_last && !image.is_unfenced(replica))
            {
                self.report(ctx, Violation::FencedBrokerInIsr(partition, fenced));
            }
        }
    }
}
