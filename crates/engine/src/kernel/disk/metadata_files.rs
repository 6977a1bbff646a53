//! The metadata log's segments and snapshots, and the retention that deletes the oldest of them.

use crate::config::ServerSettings;
use crate::ids::Offset;
use crate::time::Millis;

/// The bytes that every metadata record is taken to have: a typical record with its share of a
/// batch header.
pub(crate) const METADATA_RECORD_SIZE: u64 = 72;
/// How often `KafkaRaftClient` looks for files to delete.
const CHECK_INTERVAL_MS: Millis = 60_000;

/// Where the metadata log's files begin and end. The records themselves are in `RaftStorage`.
#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct MetadataFiles {
    /// Each snapshot's end offset and when it was taken, oldest first.
    pub(super) snapshots: Vec<(Offset, Millis)>,
    /// Each segment's base offset and when it was begun, oldest first.
    segments: Vec<(Offset, Millis)>,
    checked_at: Millis,
}

impl MetadataFiles {
    /// Rolls a new segment if one is due, and deletes old snapshots with the segments that they
    /// leave unneeded. The latest snapshot always stays. Returns the offset that the log now starts
    /// at, if that has moved.
    pub(crate) fn roll_and_clean(
        &mut self,
        settings: &ServerSettings,
        now: Millis,
        end: Offset,
    ) -> Option<Offset> {
        let bytes_from = |offset: Offset| (end - offset).max(0) as u64 * METADATA_RECORD_SIZE;
        if self.segments.last().is_none_or(|&(base, since)| {
            now - since > settings.metadata_segment_age
                || bytes_from(base) > settings.metadata_segment_bytes
        }) {
            self.segments.push((end, now));
        }
        if now < self.checked_at + CHECK_INTERVAL_MS {
            return None;
        }
        self.checked_at = now;
        // A negative limit means no limit.
        let exceeds =
            |limit: i64, value: u64| u64::try_from(limit).is_ok_and(|limit| value > limit);
        let mut start = None;
        while let [(_, taken_at), (next, _), ..] = self.snapshots[..]
            && (exceeds(settings.metadata_retention, now - taken_at)
                || exceeds(settings.metadata_retention_bytes, bytes_from(self.segments[0].0)))
        {
            self.snapshots.remove(0);
            let begun = self.segments.partition_point(|&(base, _)| base <= next);
            self.segments.drain(..begun.saturating_sub(1));
            start = Some(next);
        }
        start
    }
}
