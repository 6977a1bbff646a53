//! The device under a node's files: how much it holds, and how long it takes.

use super::{Disk, METADATA_RECORD_SIZE};
use crate::ids::Cause;
use crate::time::Millis;

/// A node's one drive. It holds the partitions' logs and the metadata log, as `log.dirs` does when
/// it names one directory and `metadata.log.dir` is not set.
#[derive(Clone, Debug, Default, Hash)]
pub struct Drive {
    /// In bytes.
    pub capacity: u64,
    pub resized_by: Cause,
    /// The action that last gave the node an empty disk.
    pub wiped_by: Cause,
    /// The action that has taken all its free space.
    pub filled_by: Cause,
    /// How long each write or flush takes, and the action that made it so. A healthy one takes no
    /// time, since a write only reaches the page cache.
    pub write_time: Millis,
    pub slowed_by: Cause,
    /// How many bytes of log a broker can check in a second, after an unclean stop.
    pub recovery_speed: u64,
    /// How long the user wants the next process's recovery to take, and that action.
    pub(crate) next_recovery: Option<(Millis, Cause)>,
    /// The part of a failed write that did fit. It stays until the node next starts.
    torn_bytes: u64,
    /// No more than this is in use. Writes add to it, and deletions are only found when it reaches
    /// the capacity, so that a write need not add up every log.
    used_at_most: u64,
}

impl Drive {
    pub(crate) fn new(capacity: u64, recovery_speed: u64) -> Self {
        Self { capacity, recovery_speed, ..Self::default() }
    }

    pub(crate) fn trim_torn_write(&mut self) {
        self.torn_bytes = 0;
    }
}

impl Disk {
    /// The size of all its logs.
    pub(crate) fn log_bytes(&self) -> u64 {
        let metadata = (self.raft.log.end_offset() - self.raft.log.start_offset()) as u64;
        let logs: u64 = self.partitions.values().map(|it| it.segments.bytes()).sum();
        logs + metadata * METADATA_RECORD_SIZE
    }

    /// The bytes in use, which after `fill-disk` are all that there are.
    pub(crate) fn used(&self) -> u64 {
        match self.drive.filled_by {
            Some(_) => self.drive.capacity,
            None => self.drive.capacity.min(self.log_bytes() + self.drive.torn_bytes),
        }
    }

    /// Takes room for a write, and returns whether there was enough. If not, it takes all there is.
    pub(crate) fn reserve(&mut self, bytes: u64) -> bool {
        if self.drive.filled_by.is_some() {
            return false;
        }
        if self.drive.used_at_most + bytes > self.drive.capacity {
            self.drive.used_at_most = self.used();
        }
        let free = self.drive.capacity.saturating_sub(self.drive.used_at_most);
        self.drive.used_at_most += bytes;
        if bytes > free {
            self.drive.torn_bytes += free;
        }
        bytes <= free
    }

    /// What a broker must check before it may serve. Kafka flushes a segment as it closes it, so
    /// only each log's active segment can be torn, and all of that is read (`LogLoader`).
    pub(crate) fn bytes_to_recover(&self) -> u64 {
        let logs = self.partitions.values().filter(|_| self.are_logs_open);
        logs.map(|directory| directory.segments.active.bytes).sum()
    }
}
