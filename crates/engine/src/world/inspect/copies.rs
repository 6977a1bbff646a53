//! How far a replica has come in copying its leader's log.

use crate::ids::{NodeId, Offset, TopicPartition};
use crate::kernel::PartitionDirectory;
use crate::time::{Millis, Timestamp};
use crate::world::World;

/// A follower's progress, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CopyProgress {
    /// The size of the leader's log.
    pub total: u64,
    /// What the follower lacks of it.
    pub left: u64,
    /// The bytes a second that the follower has lately written, and that the leader has.
    pub speed: u64,
    pub leaders_speed: u64,
    /// The lower of the two sides' replication throttles, if either has one.
    pub throttle: Option<u64>,
}

impl CopyProgress {
    /// The speed of a copy is its average over this long. A throttle lets records through in
    /// bursts, up to 11 s apart.
    pub const SPEED_WINDOW_MS: Millis = 24_000;

    /// Two copies to one broker, taken as one.
    pub fn plus(self, other: Self) -> Self {
        Self {
            total: self.total + other.total,
            left: self.left + other.left,
            speed: self.speed + other.speed,
            leaders_speed: self.leaders_speed + other.leaders_speed,
            throttle: self.throttle.or(other.throttle),
        }
    }

    /// How long it takes to catch up at the present speeds. None if it is not gaining.
    pub fn time_left(&self) -> Option<Millis> {
        (self.left * 1_000).checked_div(self.speed.saturating_sub(self.leaders_speed))
    }
}

impl World {
    /// None if the broker leads the partition, or nobody does.
    pub fn copy_progress(
        &self,
        partition: &TopicPartition,
        broker: NodeId,
    ) -> Option<CopyProgress> {
        let leader = self.metadata().partition(partition)?.leader.filter(|&id| id != broker)?;
        let leaders = self.node(leader)?.directory(partition)?;
        let own =
            self.node(broker)?.directory(partition).filter(|it| it.topic_id == leaders.topic_id);
        let start = leaders.log.start_offset();
        let ends = || [leader, broker].into_iter().filter_map(|id| self.node(id));
        let throttle = ends().filter_map(|host| host.broker()?.throttle_on(partition)).min();
        // An average is slow to show a throttle or a limit that has just been set.
        let ceiling =
            ends().filter_map(|host| self.link_load(host.id).capacity).chain(throttle).min();
        Some(CopyProgress {
            throttle,
            total: bytes_from(leaders, start),
            left: bytes_from(leaders, own.map_or(start, |own| own.log.end_offset().max(start))),
            speed: own.map_or(0, |own| write_speed(own, self.now())).min(ceiling?),
            leaders_speed: write_speed(leaders, self.now()),
        })
    }
}

fn bytes_from(
    PartitionDirectory { log, segments, .. }: &PartitionDirectory,
    offset: Offset,
) -> u64 {
    let all = segments.closed.iter().chain([&segments.active]);
    let mut later = all.skip_while(|segment| segment.base_offset < offset).peekable();
    let end = later.peek().map_or(log.end_offset(), |segment| segment.base_offset);
    let before = log.read_from(offset).take_while(|entry| entry.base_offset < end);
    before.map(|entry| u64::from(entry.rest_from(offset).size())).sum::<u64>()
        + later.map(|segment| segment.bytes).sum::<u64>()
}

/// A preload itself is left out, since no link carried it.
fn write_speed(directory: &PartitionDirectory, now: Millis) -> u64 {
    let recent = directory.log.entries().rev().take_while(|entry| {
        let preloaded_at = entry.payload.preloaded.as_ref().map(|run| run.record.timestamp);
        entry.written_at + CopyProgress::SPEED_WINDOW_MS > now
            && preloaded_at != Some(entry.written_at as Timestamp)
    });
    let (bytes, since) = recent
        .fold((0, now), |(bytes, _), entry| (bytes + u64::from(entry.size()), entry.written_at));
    bytes * 1_000 / (now - since).max(1_000)
}
