//! What outlives a process. A kill keeps the page cache; a power loss drops it.

use crate::broker::ProducerSnapshots;
use crate::client::consumer::ConsumerRecord;
use crate::client::producer::SendHistory;
use crate::collections::SortedMap;
use crate::log::{Batch, Log, Segments};
use crate::raft::RaftStorage;
use crate::types::{BrokerEpoch, Millis, Offset, TopicPartition, Uuid};

/// How long Linux leaves a dirty page unwritten (`vm.dirty_expire_centisecs`).
pub const PAGE_CACHE_FLUSH_MS: Millis = 30_000;

#[derive(Clone, Debug, Default)]
pub struct PartitionDirectory {
    pub topic_id: Uuid,
    pub log: Log<Batch>,
    pub segments: Segments,
    pub producer_snapshots: ProducerSnapshots,
    pub checkpointed_high_watermark: Offset,
}

#[derive(Clone, Debug, Default)]
pub struct Disk {
    pub cluster_id: Uuid,
    pub directory_id: Uuid,
    pub raft: RaftStorage,
    pub partitions: SortedMap<TopicPartition, PartitionDirectory>,
    /// Written by a graceful stop, and deleted when the logs are next loaded.
    pub clean_shutdown_epoch: Option<BrokerEpoch>,
    /// How many records a client's application has made, so that their ids run on across restarts.
    pub records_made: u32,
    /// The console consumer's standard output, until it is read.
    pub printed: Vec<ConsumerRecord>,
    /// What it lately sent, so that it can send the same again.
    pub sent: SendHistory,
}

impl PartitionDirectory {
    /// Records from this offset on are only in the page cache.
    pub fn durable_offset(&self, now: Millis) -> Offset {
        self.log.durable_offset(now.checked_sub(PAGE_CACHE_FLUSH_MS))
    }
}

impl Disk {
    /// Drops what is only in the page cache, and returns how many partition records that was.
    pub(super) fn lose_power(&mut self, now: Millis) -> i64 {
        let written_back = now.checked_sub(PAGE_CACHE_FLUSH_MS);
        self.raft.lose_power(written_back);
        self.partitions
            .values_mut()
            .map(|directory| {
                let dropped = directory.log.drop_unflushed(written_back);
                if dropped > 0 {
                    directory.segments.follow_truncation(&directory.log);
                }
                dropped
            })
            .sum()
    }
}
