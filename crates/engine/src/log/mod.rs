//! An append-only log with leader epochs. Partitions and the metadata log are both one.

mod batch;
mod cleaner;
mod index;
mod no_ops;
mod notes;
mod repeated_commits;
mod segments;
mod transactions;

use std::rc::Rc;

pub use batch::{
    BATCH_OVERHEAD_BYTES, Batch, Cleaned, KeyEncoding, Marker, ProducerStamp, Record, RecordId,
};
pub(crate) use cleaner::{Cleaning, Key};
pub use notes::{Deletion, Limit, LogEvent, LogNote, Removal, RemovedOffset, Roll};
pub use segments::{Segment, Segments};
pub use transactions::{AbortedTransaction, OpenTransaction, TransactionIndex};

use crate::collections::Chunked;
use crate::types::{Epoch, Millis, Offset};

/// A batch at its place in a log. Replicas share the payload.
#[derive(Debug)]
pub struct Entry<T> {
    pub base_offset: Offset,
    /// How many offsets it takes.
    pub count: u32,
    pub epoch: Epoch,
    /// When this replica wrote it.
    pub written_at: Millis,
    pub payload: Rc<T>,
    /// What compaction has made of it, on this replica or on the one that it was copied from.
    pub cleaned: Option<Rc<Cleaned>>,
}

impl<T> Clone for Entry<T> {
    fn clone(&self) -> Self {
        Self { payload: self.payload.clone(), cleaned: self.cleaned.clone(), ..*self }
    }
}

impl<T> Entry<T> {
    pub fn new(base_offset: Offset, count: u32, epoch: Epoch, now: Millis, payload: Rc<T>) -> Self {
        Self { base_offset, count, epoch, written_at: now, payload, cleaned: None }
    }

    pub fn end_offset(&self) -> Offset {
        self.base_offset + Offset::from(self.count)
    }

    pub fn offsets(&self) -> std::ops::Range<Offset> {
        self.base_offset..self.end_offset()
    }

    /// Whether both are copies of one append.
    pub fn is_copy_of(&self, other: &Self) -> bool {
        (self.base_offset, self.epoch) == (other.base_offset, other.epoch)
            && Rc::ptr_eq(&self.payload, &other.payload)
    }
}

/// Where an epoch's records end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct EpochEnd {
    pub epoch: Epoch,
    pub end_offset: Offset,
}

#[derive(Debug)]
pub struct Log<T> {
    entries: Chunked<Entry<T>>,
    start_offset: Offset,
    end_offset: Offset,
    /// Kafka's leader epoch cache: each epoch with its first offset.
    epochs: Vec<(Epoch, Offset)>,
    /// Everything below this was flushed on purpose.
    flushed_offset: Offset,
}

impl<T> Clone for Log<T> {
    fn clone(&self) -> Self {
        Self { entries: self.entries.clone(), epochs: self.epochs.clone(), ..*self }
    }
}

impl<T> Default for Log<T> {
    fn default() -> Self {
        Self::starting_at(0)
    }
}

impl<T> Log<T> {
    pub fn starting_at(offset: Offset) -> Self {
        let entries = Chunked::default();
        Self {
            entries,
            start_offset: offset,
            end_offset: offset,
            epochs: Vec::new(),
            flushed_offset: offset,
        }
    }

    pub fn start_offset(&self) -> Offset {
        self.start_offset
    }

    pub fn end_offset(&self) -> Offset {
        self.end_offset
    }

    pub fn latest_epoch(&self) -> Option<Epoch> {
        self.epochs.last().map(|&(epoch, _)| epoch)
    }

    pub fn entries(&self) -> impl DoubleEndedIterator<Item = &Entry<T>> + Clone {
        self.entries.iter()
    }

    pub fn entry_count(&self) -> usize {
        self.entries.len()
    }

    /// Up to `most` entries, spread evenly over the log.
    pub fn sample(&self, most: usize) -> impl Iterator<Item = &Entry<T>> + Clone {
        let step = self.entries.len().div_ceil(most).max(1);
        (0..self.entries.len()).rev().step_by(step).filter_map(|index| self.entries.get(index))
    }

    /// The entry that holds `offset`, and all after it.
    pub fn read_from(&self, offset: Offset) -> impl DoubleEndedIterator<Item = &Entry<T>> + Clone {
        self.entries.iter_from(self.index_of(offset))
    }

    /// The entries that hold `from..to`, without one that reaches past `to`.
    pub fn read(&self, from: Offset, to: Offset) -> impl Iterator<Item = &Entry<T>> + Clone {
        self.read_from(from).take_while(move |entry| entry.end_offset() <= to)
    }

    /// None outside the log, and in a gap that compaction left.
    pub fn entry_at(&self, offset: Offset) -> Option<&Entry<T>> {
        self.read_from(offset).next().filter(|entry| entry.base_offset <= offset)
    }

    /// Whether it holds a copy of the entry, or no longer holds anything in its place.
    pub fn has_or_cleaned(&self, entry: &Entry<T>) -> bool {
        let held = self.entry_at(entry.base_offset);
        held.map_or(entry.base_offset < self.end_offset, |held| held.is_copy_of(entry))
    }

    fn index_of(&self, offset: Offset) -> usize {
        self.entries.partition_point(|entry| entry.end_offset() <= offset)
    }

    /// Records that `epoch` starts at the log's end, replacing an epoch that wrote nothing.
    pub fn begin_epoch(&mut self, epoch: Epoch) {
        if self.latest_epoch() != Some(epoch) {
            self.epochs.retain(|&(earlier, start)| earlier < epoch && start < self.end_offset);
            self.epochs.push((epoch, self.end_offset));
        }
    }

    /// Appends as the leader, and returns the first offset.
    pub fn append(&mut self, now: Millis, epoch: Epoch, count: u32, payload: Rc<T>) -> Offset {
        let base_offset = self.end_offset;
        self.append_copy(now, &Entry::new(base_offset, count, epoch, now, payload));
        base_offset
    }

    /// Appends as a follower.
    pub fn append_copy(&mut self, now: Millis, entry: &Entry<T>) {
        self.begin_epoch(entry.epoch);
        self.end_offset = entry.end_offset();
        self.entries.push(Entry { written_at: now, ..entry.clone() });
    }

    /// The latest epoch up to `epoch` that this log knows, and where the next one starts.
    /// None when `epoch` is later than all it knows.
    pub fn end_of_epoch(&self, epoch: Epoch) -> Option<EpochEnd> {
        if self.latest_epoch() == Some(epoch) {
            return Some(EpochEnd { epoch, end_offset: self.end_offset });
        }
        let next = self.epochs.partition_point(|&(known, _)| known <= epoch);
        let &(_, end_offset) = self.epochs.get(next)?;
        let epoch = next.checked_sub(1).map_or(epoch, |floor| self.epochs[floor].0);
        Some(EpochEnd { epoch, end_offset })
    }

    /// Removes the entry that holds `offset`, and all after it.
    pub fn truncate_to(&mut self, offset: Offset) {
        if offset < self.start_offset {
            *self = Self::starting_at(offset);
            return;
        }
        let kept = self.index_of(offset);
        self.end_offset =
            self.entries.get(kept).map_or(self.end_offset, |first| first.base_offset.min(offset));
        self.entries.truncate(kept);
        self.epochs.retain(|&(_, start)| start < self.end_offset);
        self.flushed_offset = self.flushed_offset.min(self.end_offset);
    }

    /// Moves the log's start up to `offset`.
    pub fn delete_before(&mut self, offset: Offset) {
        self.start_offset = offset.clamp(self.start_offset, self.end_offset);
        self.entries.drop_front(self.index_of(self.start_offset));
        let outdated = self.epochs.partition_point(|&(_, start)| start <= self.start_offset);
        self.epochs.drain(..outdated.saturating_sub(1));
    }

    /// As `delete_before`, and the oldest epoch that is left starts there too.
    pub fn advance_start(&mut self, offset: Offset) {
        self.delete_before(offset);
        if let Some((_, start)) = self.epochs.first_mut() {
            *start = self.start_offset.max(*start);
        }
    }

    /// Puts `cleaned` in the place of the entries below `offset`.
    fn replace_before(&mut self, offset: Offset, mut cleaned: Chunked<Entry<T>>) {
        self.read_from(offset).for_each(|entry| cleaned.push(entry.clone()));
        self.entries = cleaned;
    }

    pub fn flush(&mut self) {
        self.flushed_offset = self.end_offset;
    }

    /// How many offsets have been appended since the last flush.
    pub fn unflushed(&self) -> i64 {
        self.end_offset - self.flushed_offset
    }

    /// What would survive a power loss, given that writes up to `written_back` have reached the disk.
    pub fn durable_offset(&self, written_back: Option<Millis>) -> Offset {
        let cached = self.entries.partition_point(|entry| Some(entry.written_at) <= written_back);
        let first_cached =
            self.entries.get(cached).map_or(self.end_offset, |entry| entry.base_offset);
        first_cached.max(self.flushed_offset).max(self.start_offset)
    }

    /// Loses the page cache, and returns how many offsets went with it.
    pub fn drop_unflushed(&mut self, written_back: Option<Millis>) -> i64 {
        let end_offset = self.end_offset;
        self.truncate_to(self.durable_offset(written_back));
        end_offset - self.end_offset
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two offsets per entry, written a second apart.
    fn log_with_epochs(epochs: &[Epoch]) -> Log<()> {
        let mut log = Log::default();
        for (second, &epoch) in (0..).zip(epochs) {
            log.append(second * 1000, epoch, 2, Rc::new(()));
        }
        log
    }

    #[test]
    fn an_epoch_ends_where_the_next_known_one_starts() {
        let log = log_with_epochs(&[1, 1, 4, 6]);
        let end = |epoch| log.end_of_epoch(epoch).map(|end| (end.epoch, end.end_offset));
        assert_eq!([end(0), end(1), end(3)], [Some((0, 0)), Some((1, 4)), Some((1, 4))]);
        assert_eq!([end(4), end(6), end(7)], [Some((4, 6)), Some((6, 8)), None]);
    }

    #[test]
    fn truncation_takes_whole_batches_and_their_epochs() {
        let mut log = log_with_epochs(&[1, 1, 4, 6]);
        log.truncate_to(5);
        assert_eq!((log.end_offset(), log.latest_epoch()), (4, Some(1)));
    }

    #[test]
    fn a_power_loss_keeps_what_was_flushed_or_written_back() {
        let mut log = log_with_epochs(&[1, 1, 1]);
        assert_eq!(log.clone().drop_unflushed(None), 6);
        assert_eq!(log.clone().drop_unflushed(Some(1000)), 2);
        log.flush();
        assert_eq!(log.drop_unflushed(None), 0);
    }
}
