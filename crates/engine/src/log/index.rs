//! How full a segment's offset index and time index are. Nothing is looked up in them here, but a
//! full one closes its segment.

use super::{Batch, Entry};
use crate::types::Millis;

const OFFSET_ENTRY_BYTES: u64 = 8;
const TIME_ENTRY_BYTES: u64 = 12;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Indexes {
    /// `index.interval.bytes`
    pub interval: u64,
    bytes_since_entry: u64,
    offset_entries: u64,
    time_entries: u64,
    /// The time index takes an entry only if it is later than its last.
    last_timestamp: Option<Millis>,
}

impl Indexes {
    pub fn every(interval: u64) -> Self {
        Self { interval, ..Self::default() }
    }

    /// `max_timestamp` is the segment's, with this batch.
    pub fn add(&mut self, entry: &Entry<Batch>, max_timestamp: Millis) {
        if self.bytes_since_entry > self.interval {
            self.bytes_since_entry = 0;
            self.offset_entries += 1;
            if self.last_timestamp.replace(max_timestamp) < Some(max_timestamp) {
                self.time_entries += 1;
            }
        }
        self.bytes_since_entry += u64::from(entry.size());
    }

    /// `TimeIndex` keeps its last place for when the segment closes.
    pub fn are_full(&self, max_bytes: u64) -> bool {
        self.offset_entries >= max_bytes / OFFSET_ENTRY_BYTES
            || self.time_entries + 1 >= max_bytes / TIME_ENTRY_BYTES
    }
}
