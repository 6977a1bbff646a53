//! How full a segment's offset index and time index are. Nothing is looked up in them here, but a
//! full one closes its segment.

use super::{Batch, Entry};
use crate::time::Timestamp;

const OFFSET_ENTRY_BYTES: u64 = 8;
const TIME_ENTRY_BYTES: u64 = 12;

/// The number of entries in the active segment's two indexes.
#[derive(Clone, Copy, Debug, Default, Hash)]
pub(super) struct Indexes {
    /// `index.interval.bytes`
    pub interval: u64,
    bytes_since_entry: u64,
    offset_entries: u64,
    time_entries: u64,
    /// The time index takes an entry only if it is later than its last.
    last_timestamp: Option<Timestamp>,
}

impl Indexes {
    pub(super) fn every(interval: u64) -> Self {
        Self { interval, ..Self::default() }
    }

    /// Counts an appended batch. `max_timestamp` is the segment's, this batch included.
    pub(super) fn add(&mut self, entry: &Entry<Batch>, max_timestamp: Timestamp) {
        if self.bytes_since_entry > self.interval {
            self.bytes_since_entry = 0;
            self.offset_entries += 1;
            if self.last_timestamp.replace(max_timestamp) < Some(max_timestamp) {
                self.time_entries += 1;
            }
        }
        self.bytes_since_entry += u64::from(entry.size());
    }

    /// Whether either index has reached `segment.index.bytes`. Kafka's `TimeIndex` keeps its last
    /// slot free for the entry that is written when the segment closes.
    pub(super) fn are_full(&self, max_bytes: u64) -> bool {
        self.offset_entries >= max_bytes / OFFSET_ENTRY_BYTES
            || self.time_entries + 1 >= max_bytes / TIME_ENTRY_BYTES
    }
}
