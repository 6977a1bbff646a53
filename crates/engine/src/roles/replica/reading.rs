//! Reads a replica's records for one fetch.

use std::ops::Range;

use super::Partition;
use crate::ids::Offset;
use crate::kernel::PartitionDirectory;
use crate::protocol::FetchedPartition;

impl Partition {
    /// Takes whole batches from the start of `offsets`, up to `max_bytes` but at least one.
    pub(super) fn read_into(
        &self,
        fetched: &mut FetchedPartition,
        PartitionDirectory { log, segments, .. }: &PartitionDirectory,
        offsets: Range<Offset>,
        max_bytes: u64,
        read_committed: bool,
    ) {
        if let Some(run) = log.read_preloaded(offsets.clone(), max_bytes) {
            fetched.entries.push(run);
        } else {
            // One read never goes past the end of its segment.
            let (mut bytes, mut segment_end) = (0, None);
            for entry in log.read(offsets.start, offsets.end) {
                let end = *segment_end.get_or_insert_with(|| segments.end_of(entry.base_offset));
                if end.is_some_and(|end| entry.base_offset >= end) {
                    break;
                }
                bytes += u64::from(entry.size());
                if bytes > max_bytes && !fetched.entries.is_empty() {
                    fetched.cut_batch_bytes = max_bytes.saturating_sub(fetched.bytes());
                    break;
                }
                fetched.entries.push(entry.clone());
                if read_committed && self.transactions.abort_of(entry).is_some() {
                    fetched.aborted.push(entry.base_offset);
                }
            }
        }
        let Some(last) = fetched.entries.last() else { return };
        // Waiting would add nothing to a read that its segment or its limit has ended
        // (`DelayedFetch`).
        fetched.available_bytes = match segments.end_of(last.base_offset) {
            Some(end) if end < offsets.end => u64::MAX,
            _ if last.end_offset() < offsets.end => fetched.bytes().max(max_bytes),
            _ => fetched.bytes(),
        };
    }
}
