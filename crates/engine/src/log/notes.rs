//! What a replica notes about the upkeep of its log.

use std::ops::Range;

use super::RecordId;
use crate::sim::NoteKind;
use crate::types::{Millis, NodeId, Offset, Text, TopicPartition};

#[derive(Clone, Debug)]
pub struct LogNote {
    pub partition: TopicPartition,
    /// Followers do the same by themselves, which is less of an event.
    pub on_leader: bool,
    pub event: LogEvent,
}

#[derive(Clone, Debug)]
pub enum LogEvent {
    /// A new active segment begins at this offset.
    Rolled(Offset, Roll),
    /// The log's start moved past these offsets.
    Deleted(Range<Offset>, Deletion),
    /// The leader no longer has what comes next, so the follower drops its log and skips these.
    FellOffLeadersLog(Range<Offset>),
    /// The cleaner emptied `count` offsets below `up_to`. `latest` has the last few hundred.
    Compacted { up_to: Offset, count: u32, latest: Vec<RemovedOffset> },
    /// The replica forgot a producer id that had been idle for this long.
    ProducerExpired(i64, Millis),
    /// By the auditor: the new leader missed a key's tombstone, and still has this value.
    KeyResurrected { key: Text, offset: Offset, leader: NodeId },
}

/// Why a segment was closed.
#[derive(Clone, Copy, Debug)]
pub enum Roll {
    Passed(Limit),
    /// `segment.index.bytes`
    IndexFull(u64),
}

/// The setting that was passed.
#[derive(Clone, Copy, Debug)]
pub enum Limit {
    Time(Millis),
    Size(u64),
}

#[derive(Clone, Copy, Debug)]
pub enum Deletion {
    Retention(Limit),
    /// A follower takes its leader's log start offset.
    LeaderStartMoved,
    /// Later snapshots in `__share_group_state` say all that these records did.
    Snapshotted,
}

#[derive(Clone, Debug)]
pub struct RemovedOffset {
    pub offset: Offset,
    /// None for a marker, and in an internal topic.
    pub record: Option<RecordId>,
    pub key: Option<Text>,
    pub reason: Removal,
}

/// Why the cleaner emptied an offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Removal {
    /// The record at this offset has the same key.
    Superseded(Offset),
    TombstoneExpired,
    /// It was written before the topic was compacted.
    Keyless,
    Aborted,
    /// Nothing is left of its transaction.
    MarkerExpired,
}

impl LogNote {
    /// Whether a healthy cluster notes it again and again, for ever.
    pub fn is_housekeeping(&self) -> bool {
        !matches!(self.event, LogEvent::FellOffLeadersLog(_) | LogEvent::KeyResurrected { .. })
    }

    /// Whether it tells of a leader deleting this offset.
    pub fn deleted(&self, partition: &TopicPartition, offset: Offset) -> bool {
        let LogEvent::Deleted(offsets, _) = &self.event else { return false };
        self.partition == *partition && offsets.contains(&offset) && self.on_leader
    }
}

impl From<LogNote> for NoteKind {
    fn from(note: LogNote) -> Self {
        Self::Log(note)
    }
}
