//! What a replica notes about the upkeep of its log.

use std::ops::Range;

use super::NoteKind;
use crate::ids::{NodeId, Offset, Text, TopicPartition};
use crate::log::{Deletion, RemovedOffset, Roll};
use crate::time::Millis;

#[derive(Clone, Debug, Hash)]
pub struct LogNote {
    pub partition: TopicPartition,
    /// Whether the replica leads. Each follower does the same upkeep for itself, which is of less
    /// interest.
    pub on_leader: bool,
    pub event: LogEvent,
}

#[derive(Clone, Debug, Hash)]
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

impl LogNote {
    /// Whether this is routine upkeep, which a healthy cluster notes again and again.
    pub(crate) fn is_housekeeping(&self) -> bool {
        !matches!(self.event, LogEvent::FellOffLeadersLog(_) | LogEvent::KeyResurrected { .. })
    }

    /// Whether it tells of a leader deleting this offset.
    pub(crate) fn deleted(&self, partition: &TopicPartition, offset: Offset) -> bool {
        let LogEvent::Deleted(offsets, _) = &self.event else { return false };
        self.partition == *partition && offsets.contains(&offset) && self.on_leader
    }
}

impl From<LogNote> for NoteKind {
    fn from(note: LogNote) -> Self {
        Self::Log(note)
    }
}
