//! Which of a log's transactions are open, and which were aborted.

use super::{Batch, Entry, Log};
use crate::collections::{Chunked, SortedMap};
use crate::ids::{Cause, Offset, Text};
use crate::time::Millis;

/// A log's transactions. The open ones set the last stable offset, and the aborted ones tell a
/// `read_committed` consumer which records to skip.
///
/// Kafka's class of this name has only the aborted ones. `ProducerStateManager` has the rest.
#[derive(Clone, Debug, Default, Hash)]
pub struct TransactionIndex {
    /// By producer id.
    pub open: SortedMap<i64, OpenTransaction>,
    /// Ended transactions whose marker may not be replicated yet, each with the marker's offset.
    /// They still hold the last stable offset back.
    unreplicated: Vec<(OpenTransaction, Offset)>,
    aborted: Chunked<AbortedTransaction>,
}

impl TransactionIndex {
    pub fn load(log: &Log<Batch>) -> Self {
        let mut index = Self::default();
        log.entries().for_each(|entry| index.remember(entry));
        index
    }

    /// Takes in an appended batch: the first of a transaction opens it, and a marker ends it.
    pub(crate) fn remember(&mut self, entry: &Entry<Batch>) {
        let (batch, offset) = (&entry.payload, entry.base_offset);
        let (Some(id), Some(stamp)) = (&batch.transactional_id, batch.stamp) else { return };
        let producer_id = stamp.producer_id;
        let Some(marker) = batch.marker else {
            self.open.get_or_insert_with(producer_id, || OpenTransaction {
                id: id.clone(),
                producer_epoch: stamp.producer_epoch,
                first_offset: offset,
                since: entry.written_at,
            });
            return;
        };
        let Some(ended) = self.open.remove(&producer_id) else { return };
        if !marker.is_commit {
            self.aborted.push(AbortedTransaction {
                producer_id,
                first_offset: ended.first_offset,
                marker_offset: offset,
                cause: marker.cause,
                stable_offset: self.open.values().map(|it| it.first_offset).fold(offset, Ord::min),
            });
        }
        self.unreplicated.push((ended, offset));
    }

    pub(crate) fn on_high_watermark(&mut self, high_watermark: Offset) {
        self.unreplicated.retain(|(_, marker)| *marker >= high_watermark);
    }

    /// Forgets the aborted transactions that ended below `offset`. Their records must be gone.
    pub(crate) fn forget_aborted_before(&mut self, offset: Offset) {
        self.aborted.drop_front(self.aborted.partition_point(|it| it.marker_offset < offset));
    }

    /// Follows a move of the log's start to `offset`. No transaction can begin below it.
    pub(crate) fn delete_before(&mut self, offset: Offset) {
        self.forget_aborted_before(offset);
        let ending = self.unreplicated.iter_mut().map(|(ended, _)| ended);
        self.open
            .values_mut()
            .chain(ending)
            .for_each(|it| it.first_offset = it.first_offset.max(offset));
    }

    /// The earliest transaction that has no marker below the high watermark.
    pub fn first_unstable(&self, high_watermark: Offset) -> Option<&OpenTransaction> {
        let ending = self.unreplicated.iter().filter(|(_, marker)| *marker >= high_watermark);
        self.open.values().chain(ending.map(|(ended, _)| ended)).min_by_key(|it| it.first_offset)
    }

    /// How far a `read_committed` consumer may read: to the first record of the earliest unstable
    /// transaction, or else to the high watermark.
    pub fn last_stable_offset(&self, high_watermark: Offset) -> Offset {
        let first = self.first_unstable(high_watermark);
        first.map_or(high_watermark, |it| it.first_offset.min(high_watermark))
    }

    /// Whether the entry holds records of a transaction that has no marker yet.
    pub fn is_open(&self, entry: &Entry<Batch>) -> bool {
        let open = entry.payload.stamp.and_then(|stamp| self.open.get(&stamp.producer_id));
        open.is_some_and(|open| open.first_offset <= entry.base_offset)
    }

    /// The aborted transaction whose records the entry holds.
    pub fn abort_of(&self, entry: &Entry<Batch>) -> Option<&AbortedTransaction> {
        let (batch, offset) = (&entry.payload, entry.base_offset);
        let stamp = batch.stamp.filter(|_| batch.transactional_id.is_some())?;
        let later = self.aborted.partition_point(|it| it.marker_offset <= offset);
        let mut later = self.aborted.iter_from(later);
        later
            .find(|it| it.producer_id == stamp.producer_id || it.stable_offset > offset)
            .filter(|it| it.producer_id == stamp.producer_id && it.first_offset <= offset)
    }
}

/// A transaction that has records in this log, and no marker after them.
#[derive(Clone, Debug, Hash)]
pub struct OpenTransaction {
    pub id: Text,
    pub(crate) producer_epoch: i16,
    pub first_offset: Offset,
    pub(crate) since: Millis,
}

/// The offsets between which a producer's records are aborted (`AbortedTxn`).
#[derive(Clone, Copy, Debug, Hash)]
pub struct AbortedTransaction {
    pub(crate) producer_id: i64,
    pub(crate) first_offset: Offset,
    pub(crate) marker_offset: Offset,
    /// The coordinator's decision.
    pub(crate) cause: Cause,
    /// No transaction that began below this offset was still open after this abort, so a search for
    /// an earlier record's transaction can stop here.
    stable_offset: Offset,
}
