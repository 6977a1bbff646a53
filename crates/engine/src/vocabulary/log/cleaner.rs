//! One pass of the log cleaner: of each key, only the latest record stays.

use std::ops::Range;
use std::rc::Rc;

use super::{
    BATCH_OVERHEAD_BYTES, Batch, Cleaned, Encoding, Entry, Log, Removal, RemovedOffset,
    TransactionIndex,
};
use crate::collections::{Chunked, SortedMap, SortedSet};
use crate::ids::{Offset, Text, TopicPartition};
use crate::internal_topics::{CoordinatorRecord, GroupRecord};
use crate::time::Millis;

/// One compaction of one log, as Kafka's `Cleaner` does it. It first maps each key in the dirty
/// range to its latest offset, and then rewrites the log without the records that those replace.
pub(crate) struct Cleaning<'a> {
    pub now: Millis,
    /// The offsets that no earlier pass has seen. Only the keys found here replace older records,
    /// but the whole log below the range's end is rewritten.
    pub dirty: Range<Offset>,
    /// `delete.retention.ms`
    pub delete_retention: Millis,
    pub transactions: &'a TransactionIndex,
    /// Whether the replica still has state for this producer id.
    pub remembers: &'a dyn Fn(i64) -> bool,
    /// A bug that a test can switch on: `BrokenRule::CleanerKeepsFirstValue`.
    pub keeps_first_value: bool,
}

impl Cleaning<'_> {
    /// Compacts the log, and returns the offsets that it emptied, in order.
    pub(crate) fn run(&self, log: &mut Log<Batch>) -> Vec<RemovedOffset> {
        let latest = self.latest_offsets(log);
        let last_batches: SortedMap<i64, Offset> = (log.entries())
            .filter_map(|entry| Some((entry.payload.stamp?.producer_id, entry.base_offset)))
            .collect();
        let (mut kept, mut removed) = (Chunked::default(), Vec::new());
        // The producers whose current transaction had a batch left when this pass began.
        let mut unfinished = SortedSet::new();
        for entry in log.read(log.start_offset(), self.dirty.end) {
            let producer = entry.payload.stamp.map(|stamp| stamp.producer_id);
            let mut is_spent_marker = false;
            if let Some(id) = producer.filter(|_| entry.payload.transactional_id.is_some()) {
                match entry.payload.marker {
                    Some(_) => is_spent_marker = !unfinished.remove(&id),
                    None => drop(unfinished.insert(id)),
                }
            }
            let entry = self.clean(entry, &latest, is_spent_marker, &mut removed);
            // An emptied batch stays if it has a producer's last sequence number, or marks where
            // the cleaned part of the log ends.
            let is_producers_last = producer.is_some_and(|id| {
                last_batches.get(&id) == Some(&entry.base_offset) && (self.remembers)(id)
            });
            if is_producers_last
                || entry.end_offset() == self.dirty.end
                || entry.offsets().any(|offset| entry.holds(offset))
            {
                kept.push(entry);
            }
        }
        log.replace_before(self.dirty.end, kept);
        removed
    }

    /// Kafka's offset map: where each key last occurs in the dirty range, aborted records aside.
    fn latest_offsets(&self, log: &Log<Batch>) -> SortedMap<CompactionKey, Offset> {
        let mut latest = SortedMap::new();
        let dirty = log.read(self.dirty.start, self.dirty.end);
        for entry in dirty.filter(|entry| self.transactions.abort_of(entry).is_none()) {
            for offset in entry.cleanable_offsets() {
                let Some((key, _)) = entry.key_at(offset) else { continue };
                if !(self.keeps_first_value && latest.contains_key(&key)) {
                    latest.insert(key, offset);
                }
            }
        }
        latest
    }

    /// Returns the entry without the records that may go, and adds those to `removed`.
    ///
    /// A tombstone, or a marker whose transaction has no batch left, goes in two steps. One pass
    /// gives its batch a delete horizon, and a pass after that time removes it (KIP-534).
    fn clean(
        &self,
        entry: &Entry<Batch>,
        latest: &SortedMap<CompactionKey, Offset>,
        is_spent_marker: bool,
        removed: &mut Vec<RemovedOffset>,
    ) -> Entry<Batch> {
        let batch = &entry.payload;
        let horizon = entry.cleaned.as_ref().and_then(|cleaned| cleaned.delete_horizon);
        let is_expired = horizon.is_some_and(|horizon| horizon <= self.now);
        let is_aborted = self.transactions.abort_of(entry).is_some();
        let (mut is_removed, mut will_expire, removed_before) =
            (Vec::new(), is_spent_marker, removed.len());
        for offset in entry.cleanable_offsets() {
            let key = entry.key_at(offset);
            let later = key.as_ref().and_then(|(key, _)| latest.get(key).copied());
            let is_tombstone = matches!(key, Some((_, true)));
            let reason = match later.filter(|&later| later != offset) {
                _ if !entry.holds(offset) => None,
                _ if batch.marker.is_some() => {
                    (is_spent_marker && is_expired).then_some(Removal::MarkerExpired)
                }
                _ if is_aborted => Some(Removal::Aborted),
                _ if key.is_none() => Some(Removal::Keyless),
                Some(later) => Some(Removal::Superseded(later)),
                None => (is_tombstone && is_expired).then_some(Removal::TombstoneExpired),
            };
            will_expire |= is_tombstone && reason.is_none();
            is_removed.push(reason.is_some() || !entry.holds(offset));
            let record = entry.record_at(offset);
            removed.extend(reason.map(|reason| RemovedOffset {
                offset,
                record: record.map(|record| record.id),
                key: record.and_then(|record| record.key.clone()),
                reason,
            }));
        }
        let delete_horizon = horizon.or(will_expire.then_some(self.now + self.delete_retention));
        if removed.len() == removed_before && delete_horizon == horizon {
            return entry.clone();
        }
        let size = size_after_cleaning(batch, &is_removed);
        let cleaned = Some(Rc::new(Cleaned { is_removed, delete_horizon, size }));
        Entry { cleaned, ..entry.clone() }
    }
}

/// The records that are left are compressed again, with the codec that they had.
fn size_after_cleaning(batch: &Batch, is_removed: &[bool]) -> u32 {
    if batch.records.is_empty() {
        // A coordinator's records are taken to be all of one size.
        let held = is_removed.iter().filter(|is_removed| !**is_removed).count() as u32;
        let each = batch.size.saturating_sub(BATCH_OVERHEAD_BYTES) / is_removed.len() as u32;
        return BATCH_OVERHEAD_BYTES + each * held;
    }
    let held = batch.records.iter().zip(is_removed).filter(|(_, is_removed)| !**is_removed);
    batch.size_with(held.map(|(record, _)| record))
}

/// What makes two records versions of one thing: the key and its encoding. The key of a committed
/// offset is the group together with the partition.
pub(crate) type CompactionKey = (Text, Encoding, Option<TopicPartition>);

impl Entry<Batch> {
    /// The key of the record at `offset`, and whether the record is a tombstone.
    pub(crate) fn key_at(&self, offset: Offset) -> Option<(CompactionKey, bool)> {
        if let Some(record) = self.record_at(offset) {
            return Some((
                (record.key.clone()?, record.key_encoding, None),
                record.value.is_none(),
            ));
        }
        let index = self.holds(offset).then(|| (offset - self.base_offset) as usize)?;
        let (name, partition, is_tombstone) = match self.payload.coordinator_records.get(index)? {
            CoordinatorRecord::Group(group, GroupRecord::Metadata(metadata)) => {
                (group.clone(), None, metadata.is_none())
            }
            CoordinatorRecord::Group(group, GroupRecord::Offset(partition, committed)) => {
                (group.clone(), Some(partition.clone()), committed.is_none())
            }
            CoordinatorRecord::Transaction(id, metadata) => (id.clone(), None, metadata.is_none()),
            // A share record only amends earlier ones, so each gets a key of its own.
            CoordinatorRecord::Share(_) => (offset.to_string().into(), None, false),
        };
        Some(((name, Encoding::Utf8, partition), is_tombstone))
    }
}
