//! Which partition a record goes to.

use super::Producer;
use super::keys::{crc32_partition_for_key, partition_for_key};
use crate::client::KnownLeader;
use crate::collections::SortedSet;
use crate::sim::Context;
use crate::types::{TopicPartition, java_hash};

pub const ROUND_ROBIN_PARTITIONER: &str = "org.apache.kafka.clients.producer.RoundRobinPartitioner";

/// What decided a record's partition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    Explicit,
    /// Each hash is taken modulo the partitions that the producer knew of.
    Murmur2(i32),
    Crc32(i32),
    RoundRobin,
    Sticky,
}

/// Keyless records stay with one partition for a batch's worth of bytes, however long that takes.
#[derive(Clone, Debug, Default)]
pub(super) struct StickyPartitioner {
    partition: Option<i32>,
    produced_bytes: u64,
    last_batch_is_full: bool,
}

impl StickyPartitioner {
    pub fn count(&mut self, bytes: u32, last_batch_is_full: bool) {
        self.produced_bytes += u64::from(bytes);
        self.last_batch_is_full = last_batch_is_full;
    }
}

impl Producer {
    pub(super) fn choose_partition(
        &mut self,
        ctx: &mut Context,
        key: Option<&[u8]>,
    ) -> (i32, Choice) {
        let (settings, partitions) =
            (&self.settings, self.network.metadata.partition_count(&self.topic));
        if settings.partitioner_class.trim() == ROUND_ROBIN_PARTITIONER {
            return (self.next_in_turn(partitions), Choice::RoundRobin);
        }
        match key.filter(|_| !settings.ignore_keys) {
            Some(key) if &*settings.librdkafka_partitioner != "consistent_random" => {
                (partition_for_key(key, partitions), Choice::Murmur2(partitions))
            }
            // librdkafka takes an empty key for none.
            Some(key @ [_, ..]) => {
                (crc32_partition_for_key(key, partitions), Choice::Crc32(partitions))
            }
            _ => (self.sticky_partition(ctx), Choice::Sticky),
        }
    }

    /// The client lists partitions in the order of a Java hash map, which is seldom 0, 1, 2.
    fn next_in_turn(&mut self, partitions: i32) -> i32 {
        let mut buckets = (partitions as u32).next_power_of_two();
        buckets <<= u32::from(partitions as u32 > buckets * 3 / 4);
        let (topic_hash, mut order) = (java_hash(&self.topic), SortedSet::new());
        for index in self.available_partitions() {
            let hash = (31 * (31 + index)).wrapping_add(topic_hash) as u32;
            order.insert(i64::from((hash ^ hash >> 16) % buckets) << 32 | i64::from(index));
        }
        let turn = self.turns % order.len() as u64;
        self.turns += 1;
        order.get(turn as usize).map_or(0, |place| *place as i32)
    }

    /// Those that have a leader, or all if none has.
    fn available_partitions(&self) -> impl Iterator<Item = i32> + Clone {
        let leaders: &[KnownLeader] =
            self.network.metadata.topics.get(&self.topic).map_or(&[], |topic| &topic.leaders);
        let any_available = leaders.iter().any(|leader| leader.node.is_some());
        (0..)
            .zip(leaders)
            .filter(move |(_, leader)| leader.node.is_some() || !any_available)
            .map(|(index, _)| index)
    }

    fn sticky_partition(&mut self, ctx: &mut Context) -> i32 {
        let (sticky, batch_size) = (&self.sticky, self.settings.batch_size.max(1));
        let partitions = self.network.metadata.partition_count(&self.topic);
        // It stays on to fill a batch that it has begun, but for no more than twice the bytes.
        let has_open_batch = |partition| {
            !sticky.last_batch_is_full
                && self.queues.get(&partition).is_some_and(|queue| queue.has_open_batch())
        };
        let stays = |&partition: &i32| {
            partition < partitions
                && sticky.produced_bytes
                    < if has_open_batch(partition) { 2 * batch_size } else { batch_size }
        };
        sticky.partition.filter(stays).unwrap_or_else(|| {
            let partition = self.pick_partition(ctx);
            self.sticky =
                StickyPartitioner { partition: Some(partition), ..StickyPartitioner::default() };
            partition
        })
    }

    /// Whether batches wait for a leader that has taken none for
    /// `partitioner.availability.timeout.ms`.
    fn is_stalled(&self, index: i32) -> bool {
        let leader = self.network.metadata.leader(&TopicPartition::new(&self.topic, index));
        let stalled_for = leader.and_then(|it| it.node).map_or(0, |it| self.load.stalled_for(it));
        let has_batches = self.queues.get(&index).is_some_and(|queue| !queue.waiting.is_empty());
        has_batches && (1..stalled_for).contains(&self.settings.availability_timeout)
    }

    /// Any partition that has a leader, with the odds favouring short queues.
    fn pick_partition(&self, ctx: &mut Context) -> i32 {
        let partitions = self.network.metadata.partition_count(&self.topic) as usize;
        let adapts = self.settings.adaptive_partitioning && self.load.used.len() >= partitions;
        let avoids_stalled = adapts && !self.available_partitions().all(|it| self.is_stalled(it));
        let candidates =
            self.available_partitions().filter(|&it| !(avoids_stalled && self.is_stalled(it)));
        let queued = |index: i32| {
            self.queues.get(&index).filter(|_| adapts).map_or(0, |queue| queue.waiting.len() as u64)
        };
        let longest = candidates.clone().map(queued).max().unwrap_or(0);
        let weight = |index: i32| longest + 1 - queued(index);
        let mut ticket = ctx.random.below(candidates.clone().map(weight).sum());
        let mut candidates = candidates;
        candidates
            .find(|&index| ticket.checked_sub(weight(index)).map(|rest| ticket = rest).is_none())
            .unwrap_or(0)
    }
}
