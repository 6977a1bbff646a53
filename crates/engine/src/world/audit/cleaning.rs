//! Follows retention and compaction, which remove records without losing them, and checks both.

use super::{AuditContext, Auditor, SendOutcome};
use crate::collections::SortedMap;
use crate::config::LogManagerSettings;
use crate::ids::{Cause, NodeId, Offset, TopicPartition};
use crate::log::{Batch, CompactionKey, Entry, Log, Record, TransactionIndex};
use crate::notes::{LogEvent, LogNote, Violation};
use crate::time::age;

impl Auditor {
    /// Checks that a broker deleted nothing uncommitted, and that compaction kept each key's value.
    pub(super) fn on_log_cleaned(
        &mut self,
        ctx: &mut AuditContext,
        broker: NodeId,
        partition: &TopicPartition,
        compaction: Option<&[Log<Batch>; 2]>,
        note: Cause,
    ) {
        let Some(audit) = self.partition_mut(partition) else { return };
        let Some(log) = ctx.log(broker, partition, audit.topic_id) else { return };
        let log = compaction.map_or(log, |[_, after]| after);
        audit.has_been_cleaned = true;
        let (is_source, committed) = (audit.source == Some(broker), audit.committed_offset);
        let committed = if self.was_ever_excused(partition) { Offset::MAX } else { committed };
        if log.start_offset() > committed {
            self.report(ctx, Violation::UncommittedRecordDeleted(partition.clone(), broker));
        }
        let live_values = |log: &Log<Batch>| {
            let mut live = latest_values(log, committed);
            live.retain(|_, value| value.is_some());
            live
        };
        if compaction.is_some_and(|[before, _]| live_values(before) != live_values(log)) {
            self.report(ctx, Violation::CleanerChangedValue(partition.clone(), broker));
        }
        if is_source {
            self.adopt_cleaning(ctx, partition, log, note);
        }
    }

    /// The true log now comes from another replica, which has cleaned its own log in its own time.
    /// If that replica missed a tombstone, a deleted key is back, and this notes it.
    pub(super) fn on_source_changed(
        &mut self,
        ctx: &mut AuditContext,
        partition: &TopicPartition,
        leader: NodeId,
        log: &Log<Batch>,
    ) {
        let Some(audit) = self.partitions.get(partition).filter(|it| it.has_been_cleaned) else {
            return;
        };
        let (known, takeover) = (latest_values(&audit.log, Offset::MAX), audit.state.leader_cause);
        let (start, replicas) = (audit.log.start_offset(), ctx.hosts_of(&audit.state.replicas));
        let returned = latest_values(log, Offset::MAX).into_iter().filter_map(|(key, value)| {
            let offset = value.filter(|&at| at >= start && !known.contains_key(&key))?;
            let fate = self.record(log.record_at(offset)?.id);
            fate.is_none_or(|fate| fate.removed.is_some()).then_some((key.0, offset, fate))
        });
        for (key, offset, fate) in returned.take(1) {
            let event = LogEvent::KeyResurrected { key, offset, leader };
            let note = LogNote { partition: partition.clone(), on_leader: true, event };
            let away = ctx.nodes.get(&leader).and_then(|&host| {
                ctx.faults.blame_first(host, &replicas, fate.map_or(0, |fate| fate.sent_at))
            });
            let causes = [away, fate.and_then(|fate| fate.removed), takeover];
            ctx.notes.add(ctx.now, None, note.into(), &causes);
        }
        self.adopt_cleaning(ctx, partition, log, takeover);
    }

    /// Makes `log` the true log. It has the same history but is cleaned differently, so the records
    /// that it lacks count as removed, and not as lost.
    fn adopt_cleaning(
        &mut self,
        ctx: &AuditContext,
        partition: &TopicPartition,
        log: &Log<Batch>,
        cause: Cause,
    ) {
        let Some(audit) = self.partition_mut(partition) else { return };
        audit.transactions.delete_before(log.start_offset());
        let before = std::mem::replace(&mut audit.log, log.clone());
        for entry in before.entries() {
            if entry.is_preloaded() && entry.base_offset < log.start_offset() {
                let removed = entry.overlap(&(before.start_offset()..log.start_offset()));
                self.groups.on_removed(partition, removed, true);
            }
            let kept = log.entry_at(entry.base_offset);
            for (offset, record) in entry.records() {
                if offset >= before.start_offset()
                    && (offset < log.start_offset() || kept.is_none_or(|kept| !kept.holds(offset)))
                {
                    self.ledger.remove(record.id, cause, entry.payload.retried_because.is_some());
                    self.groups.on_removed(
                        partition,
                        offset..offset + 1,
                        offset < log.start_offset(),
                    );
                }
            }
        }
        self.ledger.forget_removed(ctx.now);
    }

    /// Whether the record was at this offset before, until another replica cleaned it away. If so,
    /// meeting it here is no duplicate.
    pub(super) fn was_cleaned_from(&self, offset: Offset, record: &Record) -> bool {
        self.record(record.id).is_none_or(|fate| match fate.outcome {
            _ if fate.removed.is_none() || fate.copies == 0 => false,
            SendOutcome::Acknowledged { offset: acknowledged, .. } => {
                fate.copies > 1 || acknowledged.is_none_or(|at| at == offset)
            }
            _ => true,
        })
    }

    /// Whether the leader must still have state for this entry's producer: its previous batch is in
    /// the log, and is younger than `producer.id.expiration.ms`.
    pub(super) fn must_remember_producer(
        &self,
        ctx: &AuditContext,
        partition: &TopicPartition,
        entry: &Entry<Batch>,
    ) -> bool {
        let producer = |entry: &Entry<Batch>| entry.payload.stamp.map(|stamp| stamp.producer_id);
        let configs = self.image.server_configs(&self.server_configs, None);
        let expiration = LogManagerSettings::read(&configs).producer_expiration;
        let entries = self.partitions.get(partition).into_iter().flat_map(|it| it.log.entries());
        let mut earlier = entries.filter(|held| held.base_offset < entry.base_offset);
        let last = earlier.rfind(|held| producer(held) == producer(entry));
        last.is_some_and(|last| age(last.max_timestamp(), ctx.now) < expiration)
    }
}

/// The offset of each key's latest value, as a read_committed consumer would find it below `end`.
/// None for a key whose latest record is a tombstone.
fn latest_values(log: &Log<Batch>, end: Offset) -> SortedMap<CompactionKey, Option<Offset>> {
    let (transactions, mut values) = (TransactionIndex::load(log), SortedMap::new());
    let stable = log.read(log.start_offset(), transactions.last_stable_offset(end));
    for entry in stable.filter(|entry| transactions.abort_of(entry).is_none()) {
        for offset in entry.cleanable_offsets() {
            let Some((key, is_tombstone)) = entry.key_at(offset) else { continue };
            values.insert(key, (!is_tombstone).then_some(offset));
        }
    }
    values
}
