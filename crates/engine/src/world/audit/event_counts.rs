//! Counts how often each event takes effect, where records alone do not tell: through a processor,
//! in transactions, and in an outside sink.

use super::{AuditContext, Auditor};
use crate::collections::{OffsetRuns, SortedMap};
use crate::ids::{Cause, HostId, Offset, Text, TopicPartition};
use crate::log::{Batch, Entry, Log, RecordId};
use crate::notes::AuditNote;
use crate::specs::Sink;

/// A multiset of events that stays small while most come once, and in order.
#[derive(Clone, Debug, Default, Hash)]
pub(super) struct EventCounts {
    seen: SortedMap<HostId, OffsetRuns>,
    extra: SortedMap<RecordId, u32>,
}

impl EventCounts {
    /// Returns whether the event was there already.
    fn add(&mut self, event: RecordId) -> bool {
        let (seen, serial) = (self.seen.get_or_default(event.producer), Offset::from(event.serial));
        let is_repeat = seen.contains(serial);
        if is_repeat {
            *self.extra.get_or_default(event) += 1
        } else {
            seen.insert(serial..serial + 1)
        }
        is_repeat
    }

    /// Returns whether the event is still there.
    fn remove(&mut self, event: RecordId) -> bool {
        let extra = self.extra.remove(&event);
        match extra {
            None => self.seen.get_or_default(event.producer).remove(event.serial.into()),
            Some(1) => {}
            Some(count) => _ = self.extra.insert(event, count - 1),
        }
        extra.is_some()
    }
}

/// The outside system that a group's processors write to.
#[derive(Clone, Debug, Default, Hash)]
pub struct SinkLedger {
    /// How many writes the sink applied, and how many of those repeated an earlier one.
    pub writes: u64,
    pub repeats: u64,
    /// How many writes a deduplicating sink recognised as repeats, and left out.
    pub ignored: u64,
    /// The note of the latest run of repeats, and whether that run goes on.
    pub last_repeat: Cause,
    is_repeating: bool,
    events: EventCounts,
}

/// Whether the batch's copies are counted here, by event, instead of in each record's fate.
pub(super) fn counts_by_event(batch: &Batch) -> bool {
    batch.transactional_id.is_some() || batch.records.first().is_some_and(|it| it.origin.is_some())
}

/// The entries that take effect when this one is appended: the entry itself outside a transaction,
/// or for a commit marker the whole transaction.
fn made_visible(log: &Log<Batch>, entry: &Entry<Batch>) -> Vec<Entry<Batch>> {
    let batch = &entry.payload;
    if batch.transactional_id.is_none() {
        return vec![entry.clone()];
    }
    let Some(stamp) = batch.stamp.filter(|_| batch.marker.is_some_and(|it| it.is_commit)) else {
        return Vec::new();
    };
    let earlier = log.entries().rev().skip_while(|it| it.base_offset >= entry.base_offset);
    let own =
        earlier.filter(|it| it.payload.stamp.is_some_and(|it| it.producer_id == stamp.producer_id));
    let mut entries: Vec<_> = own.take_while(|it| it.payload.marker.is_none()).cloned().collect();
    entries.reverse();
    entries
}

impl Auditor {
    pub fn sink(&self, group: &str) -> Option<&SinkLedger> {
        self.sinks.get(group)
    }

    /// Counts the events of an entry that is about to join the true log, and notes any repeats.
    pub(super) fn count_events(
        &mut self,
        ctx: &mut AuditContext,
        partition: &TopicPartition,
        entry: &Entry<Batch>,
    ) {
        let Some(audit) =
            self.partitions.get(partition).filter(|_| counts_by_event(&entry.payload))
        else {
            return;
        };
        for entry in made_visible(&audit.log, entry) {
            let events = self.events.get_or_default(partition.topic.clone());
            let repeats: Vec<_> =
                entry.records().filter(|(_, record)| events.add(record.event())).collect();
            let Some(&(offset, first)) = repeats.first() else { continue };
            let count = repeats.len() as u32;
            let note = AuditNote::Duplicated {
                partition: partition.clone(),
                first: first.id,
                offset,
                count,
            };
            // A processor repeats an event that it has read again, or that its input held twice.
            let group = self.consumer(first.id.producer).and_then(|it| self.group(&it.group));
            let reread = group
                .into_iter()
                .flat_map(|it| it.partitions.values())
                .filter_map(|it| Some(it.reprocessed.last()?.1))
                .max();
            let upstream = first.origin.and_then(|event| self.record(event)?.duplicated);
            let note = Some(ctx.note(note, &[entry.payload.retried_because, upstream.or(reread)]));
            repeats.iter().for_each(|(_, record)| {
                self.ledger.update(record.id, |fate| fate.duplicated = note)
            });
            self.ledger.topics.get_or_default(partition.topic.clone()).duplicated +=
                u64::from(count);
        }
    }

    /// Takes back the counts of the entries from `offset` on, which the true log is about to lose.
    pub(super) fn uncount_events(&mut self, partition: &TopicPartition, offset: Offset) {
        let Some(audit) = self.partitions.get(partition) else { return };
        let removed = audit.log.read_from(offset).filter(|entry| counts_by_event(&entry.payload));
        for entry in removed.flat_map(|entry| made_visible(&audit.log, entry)) {
            let events = self.events.get_or_default(partition.topic.clone());
            let count = entry.records().filter(|(_, record)| events.remove(record.event())).count();
            let total = &mut self.ledger.topics.get_or_default(partition.topic.clone()).duplicated;
            *total = total.saturating_sub(count as u64);
        }
    }

    pub(super) fn on_sink_written(
        &mut self,
        ctx: &mut AuditContext,
        group: &Text,
        source: &TopicPartition,
        event: RecordId,
        sink: Sink,
    ) {
        let upstream = self.record(event).and_then(|fate| fate.duplicated);
        let reread =
            self.group(group).and_then(|it| Some(it.partitions.get(source)?.reprocessed.last()?.1));
        let ledger = self.sinks.get_or_default(group.clone());
        let is_repeat = ledger.events.add(event);
        let is_ignored = is_repeat && sink == Sink::Deduplicating;
        ledger.writes += u64::from(!is_ignored);
        ledger.ignored += u64::from(is_ignored);
        ledger.repeats += u64::from(is_repeat && !is_ignored);
        if !std::mem::replace(&mut ledger.is_repeating, is_repeat) && is_repeat {
            let note = AuditNote::SinkRepeated { group: group.clone(), event, is_ignored };
            ledger.last_repeat = Some(ctx.note(note, &[upstream.or(reread)]));
        }
    }
}
