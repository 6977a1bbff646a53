//! The log: an append-only sequence of record batches, in which each record has an offset.
//!
//! Nearly all that Kafka keeps is in a log: a topic's records, the coordinators' state and the
//! cluster's metadata. One type serves them all. A partition's replica is a `Log<Batch>`, and the
//! metadata log is a `Log<MetadataBatch>`.
//!
//! ```text
//!  log start       last stable      high          log end
//!  offset          offset           watermark     offset
//!    |-- settled ----|-- replicated --|-- written --|
//! ```
//!
//! A `read_committed` consumer reads up to the last stable offset, other consumers up to the high
//! watermark, and followers to the end. [`Log`] knows only its two ends. The high watermark comes
//! from replication, and [`TransactionIndex`] derives the last stable offset from it.
//!
//! Every batch carries the epoch of the leader that appended it. Two logs that have the same epoch
//! at an offset agree up to there. So when a follower fetches, the leader looks up where the
//! follower's last epoch ends ([`Log::end_of_epoch`]), and the follower truncates what it has
//! beyond that (KIP-101, KIP-279).
//!
//! | File | Holds | In Kafka |
//! |---|---|---|
//! | `mod.rs` | Entries, epochs, truncation and flushing | `UnifiedLog`, `LeaderEpochFileCache` |
//! | `batch.rs` | Records, batches and transaction markers | `DefaultRecordBatch` |
//! | `encoding.rs`, `keys.rs` | A record's bytes, and its key's partition | `BuiltInPartitioner` |
//! | `compression.rs` | A compressed batch's size | `MemoryRecordsBuilder` |
//! | `validation.rs` | What a leader checks and changes in a batch | `LogValidator` |
//! | `segments.rs` | What to roll, delete or compact | `LogSegment`, `LogCleanerManager` |
//! | `index.rs` | How full a segment's indexes are | `OffsetIndex`, `TimeIndex` |
//! | `cleaner.rs` | One pass of compaction | `Cleaner` |
//! | `producer_state.rs` | Sequence numbers (KIP-98) | `ProducerStateManager` |
//! | `producer_snapshots.rs` | The same on disk | `ProducerStateManager` |
//! | `transactions.rs` | Open and aborted ones | `ProducerStateManager`, `TransactionIndex` |
//! | `preloaded.rs` | Runs of old records, in bulk | |
//! | `reasons.rs` | Why a log was rolled or trimmed | |
//! | `no_ops.rs`, `repeated_commits.rs` | What keeps a long, idle run small | |
//!
//! # Where it departs
//!
//! - There are no files and no bytes. Replicas share one copy of each batch, and a segment is
//!   only a range of offsets with a size and timestamps.
//! - The indexes are counted and never searched, and the cleaner's map of keys never fills.
//! - A replica keeps its last three producer snapshots, where Kafka has one for each segment.
//! - An offset commit that only repeats the one before it is forgotten before Kafka would compact
//!   it.

mod batch;
mod cleaner;
mod compression;
mod encoding;
mod index;
mod keys;
mod no_ops;
mod preloaded;
mod producer_snapshots;
mod producer_state;
mod reasons;
mod repeated_commits;
mod segments;
mod transactions;
mod validation;

use std::rc::Rc;

pub(crate) use batch::BATCH_OVERHEAD_BYTES;
pub use batch::{Batch, Cleaned, Marker, ProducerStamp, Record, RecordId, WireBytes};
pub(crate) use cleaner::{Cleaning, CompactionKey};
pub use compression::CompressionRatio;
pub use encoding::{Encoding, RecordPart};
pub use keys::{crc32_partition_for_key, fnv1a_partition_for_key, partition_for_key};
pub use preloaded::Preloaded;
pub(crate) use producer_snapshots::ProducerSnapshots;
pub(crate) use producer_state::{ProducerEntry, ProducerStates};
pub use reasons::{Deletion, LogLimit, Removal, RemovedOffset, Roll};
pub use segments::{Segment, Segments};
pub use transactions::{AbortedTransaction, OpenTransaction, TransactionIndex};
pub use validation::RecordFault;

use crate::collections::Chunked;
use crate::ids::{LeaderEpoch, Offset};
use crate::time::Millis;

/// One replica's log of batches of type `T`. Offsets only rise, but compaction leaves gaps in them.
#[derive(Debug, Hash)]
pub struct Log<T> {
    entries: Chunked<Entry<T>>,
    start_offset: Offset,
    end_offset: Offset,
    /// Kafka's leader epoch cache: each epoch with its first offset.
    epochs: Vec<(LeaderEpoch, Offset)>,
    /// Kafka has flushed everything below this. Later entries may be in the page cache only.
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
    pub(crate) fn starting_at(offset: Offset) -> Self {
        let entries = Chunked::default();
        Self {
            entries,
            start_offset: offset,
            end_offset: offset,
            epochs: Vec::new(),
            flushed_offset: offset,
        }
    }

    /// The log start offset: the first that has not been deleted.
    pub fn start_offset(&self) -> Offset {
        self.start_offset
    }

    /// The log end offset: the one that the next record will get.
    pub fn end_offset(&self) -> Offset {
        self.end_offset
    }

    /// The epoch of the log's start, if it is known.
    pub(crate) fn earliest_epoch(&self) -> Option<LeaderEpoch> {
        self.epochs
            .first()
            .filter(|(_, start)| *start <= self.start_offset)
            .map(|&(epoch, _)| epoch)
    }

    pub(crate) fn latest_epoch(&self) -> Option<LeaderEpoch> {
        self.epochs.last().map(|&(epoch, _)| epoch)
    }

    pub fn entries(&self) -> impl DoubleEndedIterator<Item = &Entry<T>> + Clone {
        self.entries.iter()
    }

    pub(crate) fn entry_count(&self) -> usize {
        self.entries.len()
    }

    /// Up to `most` entries, spread evenly over the log.
    pub(crate) fn sample(&self, most: usize) -> impl Iterator<Item = &Entry<T>> + Clone {
        let step = self.entries.len().div_ceil(most).max(1);
        (0..self.entries.len()).rev().step_by(step).filter_map(|index| self.entries.get(index))
    }

    /// The entry that holds `offset`, and all after it.
    pub fn read_from(&self, offset: Offset) -> impl DoubleEndedIterator<Item = &Entry<T>> + Clone {
        self.entries.iter_from(self.index_of(offset))
    }

    /// The entries that hold `from..to`, without one that reaches past `to`.
    pub(crate) fn read(&self, from: Offset, to: Offset) -> impl Iterator<Item = &Entry<T>> + Clone {
        self.read_from(from).take_while(move |entry| entry.end_offset() <= to)
    }

    /// None outside the log, and in a gap that compaction left.
    pub fn entry_at(&self, offset: Offset) -> Option<&Entry<T>> {
        self.read_from(offset).next().filter(|entry| entry.base_offset <= offset)
    }

    fn index_of(&self, offset: Offset) -> usize {
        self.entries.partition_point(|entry| entry.end_offset() <= offset)
    }

    /// Records that `epoch` starts at the log's end, replacing an epoch that wrote nothing.
    pub(crate) fn begin_epoch(&mut self, epoch: LeaderEpoch) {
        if self.latest_epoch() != Some(epoch) {
            self.epochs.retain(|&(earlier, start)| earlier < epoch && start < self.end_offset);
            self.epochs.push((epoch, self.end_offset));
        }
    }

    /// Appends an entry under the offsets and the epoch that the leader gave it.
    pub(crate) fn append(&mut self, now: Millis, entry: &Entry<T>) {
        self.begin_epoch(entry.epoch);
        self.end_offset = entry.end_offset();
        self.entries.push(Entry { written_at: now, ..entry.clone() });
    }

    /// The latest epoch up to `epoch` that this log knows, and the offset at which the next one
    /// starts (`LeaderEpochFileCache.endOffsetFor`). None when `epoch` is later than any it knows.
    pub fn end_of_epoch(&self, epoch: LeaderEpoch) -> Option<EpochEnd> {
        if self.latest_epoch() == Some(epoch) {
            return Some(EpochEnd { epoch, end_offset: self.end_offset });
        }
        let next = self.epochs.partition_point(|&(known, _)| known <= epoch);
        let &(_, end_offset) = self.epochs.get(next)?;
        let epoch = next.checked_sub(1).map_or(epoch, |floor| self.epochs[floor].0);
        Some(EpochEnd { epoch, end_offset })
    }

    /// Removes the entry that holds `offset`, and all after it.
    pub(crate) fn truncate_to(&mut self, offset: Offset) {
        if offset < self.start_offset {
            *self = Self::starting_at(offset);
            return;
        }
        let kept = self.index_of(offset);
        self.end_offset = self
            .entries
            .get(kept)
            .map_or(self.end_offset, |first| first.base_offset.clamp(self.start_offset, offset));
        self.entries.truncate(kept);
        self.epochs.retain(|&(_, start)| start < self.end_offset);
        self.flushed_offset = self.flushed_offset.min(self.end_offset);
    }

    /// As [`Log::truncate_to`], but an entry that is a run keeps its records before `offset`.
    fn truncate_within_run(&mut self, offset: Offset, is_run: fn(&Entry<T>) -> bool) {
        let run = self.entry_at(offset).filter(|it| is_run(it) && it.base_offset < offset);
        if let Some(run) = run.filter(|_| offset >= self.start_offset).cloned() {
            self.entries.truncate(self.index_of(offset));
            self.entries.push(run.cut_to(run.base_offset..offset));
            self.entries.push(run.cut_to(offset..run.end_offset()));
        }
        self.truncate_to(offset);
    }

    /// Moves the log's start up to `offset`.
    pub(crate) fn delete_before(&mut self, offset: Offset) {
        self.start_offset = offset.clamp(self.start_offset, self.end_offset);
        self.entries.drop_front(self.index_of(self.start_offset));
        let outdated = self.epochs.partition_point(|&(_, start)| start <= self.start_offset);
        self.epochs.drain(..outdated.saturating_sub(1));
    }

    /// As [`Log::delete_before`], and also moves the oldest remaining epoch's start up to the
    /// log's.
    pub(crate) fn advance_start(&mut self, offset: Offset) {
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

    pub(crate) fn flush(&mut self) {
        self.flushed_offset = self.end_offset;
    }

    /// How many offsets have been appended since the last flush.
    pub(crate) fn unflushed(&self) -> i64 {
        self.end_offset - self.flushed_offset
    }

    /// Where the log would end after a power loss. `written_back` is the time up to which the
    /// operating system has written its page cache to the disk.
    pub(crate) fn durable_offset(&self, written_back: Option<Millis>) -> Offset {
        let cached = self.entries.partition_point(|entry| Some(entry.written_at) <= written_back);
        let first_cached =
            self.entries.get(cached).map_or(self.end_offset, |entry| entry.base_offset);
        first_cached.max(self.flushed_offset).max(self.start_offset)
    }

    /// Loses the page cache, and returns how many offsets went with it.
    pub(crate) fn drop_unflushed(&mut self, written_back: Option<Millis>) -> i64 {
        let end_offset = self.end_offset;
        self.truncate_to(self.durable_offset(written_back));
        end_offset - self.end_offset
    }
}

/// A batch at its place in one replica's log. The replicas share the payload.
#[derive(Debug, Hash)]
pub struct Entry<T> {
    pub base_offset: Offset,
    /// How many offsets it takes.
    pub count: u32,
    /// The epoch of the leader that appended the batch.
    pub epoch: LeaderEpoch,
    /// When this replica wrote the batch.
    pub written_at: Millis,
    pub payload: Rc<T>,
    /// What compaction has removed from the batch, on this replica or on the one that it was copied
    /// from.
    pub cleaned: Option<Rc<Cleaned>>,
}

impl<T> Clone for Entry<T> {
    fn clone(&self) -> Self {
        Self { payload: self.payload.clone(), cleaned: self.cleaned.clone(), ..*self }
    }
}

impl<T> Entry<T> {
    pub(crate) fn new(
        base_offset: Offset,
        count: u32,
        epoch: LeaderEpoch,
        now: Millis,
        payload: Rc<T>,
    ) -> Self {
        Self { base_offset, count, epoch, written_at: now, payload, cleaned: None }
    }

    pub(crate) fn end_offset(&self) -> Offset {
        self.base_offset + Offset::from(self.count)
    }

    pub(crate) fn offsets(&self) -> std::ops::Range<Offset> {
        self.base_offset..self.end_offset()
    }

    /// Part of an entry whose records are all alike.
    fn cut_to(&self, offsets: std::ops::Range<Offset>) -> Self {
        let count = (offsets.end - offsets.start) as u32;
        Self { base_offset: offsets.start, count, ..self.clone() }
    }
}

/// A leader epoch, and the offset after its last record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EpochEnd {
    pub epoch: LeaderEpoch,
    pub end_offset: Offset,
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two offsets per entry, written a second apart.
    fn log_with_epochs(epochs: &[i32]) -> Log<()> {
        let mut log = Log::default();
        for (second, &epoch) in (0..).zip(epochs) {
            let now = second * 1000;
            log.append(now, &Entry::new(log.end_offset(), 2, LeaderEpoch(epoch), now, Rc::new(())));
        }
        log
    }

    #[test]
    fn an_epoch_ends_where_the_next_known_one_starts() {
        let log = log_with_epochs(&[1, 1, 4, 6]);
        let end =
            |epoch| log.end_of_epoch(LeaderEpoch(epoch)).map(|end| (end.epoch.0, end.end_offset));
        assert_eq!([end(0), end(1), end(3)], [Some((0, 0)), Some((1, 4)), Some((1, 4))]);
        assert_eq!([end(4), end(6), end(7)], [Some((4, 6)), Some((6, 8)), None]);
    }

    #[test]
    fn truncation_takes_whole_batches_and_their_epochs() {
        let mut log = log_with_epochs(&[1, 1, 4, 6]);
        log.truncate_to(5);
        assert_eq!((log.end_offset(), log.latest_epoch()), (4, Some(LeaderEpoch(1))));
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
