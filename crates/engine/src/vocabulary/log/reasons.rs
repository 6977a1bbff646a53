//! Why a log rolls a segment, deletes one, or empties an offset.

use super::RecordId;
use crate::ids::{Offset, Text};
use crate::time::Millis;

/// Why a segment was closed.
#[derive(Clone, Copy, Debug, Hash)]
pub enum Roll {
    Passed(LogLimit),
    /// `segment.index.bytes`
    IndexFull(u64),
}

/// A limit of age or size that was passed, with the value of its setting.
#[derive(Clone, Copy, Debug, Hash)]
pub enum LogLimit {
    Time(Millis),
    Size(u64),
}

/// Why the log's start moved up.
#[derive(Clone, Copy, Debug, Hash)]
pub enum Deletion {
    Retention(LogLimit),
    /// An operator asked for it, with `kafka-delete-records.sh`.
    Requested,
    /// A follower takes its leader's log start offset.
    LeaderStartMoved,
    /// Later snapshots in `__share_group_state` say all that these records did.
    Snapshotted,
}

/// An offset that the cleaner emptied, and what was there.
#[derive(Clone, Debug, Hash)]
pub struct RemovedOffset {
    pub offset: Offset,
    /// None for a marker, and in an internal topic.
    pub record: Option<RecordId>,
    pub key: Option<Text>,
    pub reason: Removal,
}

/// Why the cleaner emptied an offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Removal {
    /// The record at this offset has the same key.
    Superseded(Offset),
    TombstoneExpired,
    /// The record has no key. It was written before the topic became a compacted one.
    Keyless,
    Aborted,
    /// A marker whose transaction has no records left, once `delete.retention.ms` has passed.
    MarkerExpired,
}
