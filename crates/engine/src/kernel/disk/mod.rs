//! A host's disk, which holds all that outlives its process.
//!
//! A write goes first to the operating system's page cache. That survives a killed process, but not
//! a power loss. By default Kafka does not flush a partition's log before it acknowledges a write,
//! and relies on the other replicas instead. A voter in the metadata quorum does flush, because
//! Raft assumes that a voter never forgets what it has acknowledged.

mod drive;
mod metadata_files;
mod raft_storage;
mod send_history;

pub use drive::Drive;
pub(crate) use metadata_files::METADATA_RECORD_SIZE;
pub use raft_storage::RaftStorage;

use self::send_history::SendHistory;
use crate::collections::SortedMap;
use crate::ids::{BrokerEpoch, Offset, TopicPartition, Uuid};
use crate::log::{Batch, Log, ProducerSnapshots, Segments};
use crate::protocol::ConsumerRecord;
use crate::time::Millis;

/// How long Linux leaves a dirty page unwritten (`vm.dirty_expire_centisecs`).
pub(crate) const PAGE_CACHE_FLUSH_MS: Millis = 30_000;

/// One replica's files: what Kafka keeps in a directory such as `orders-0`.
#[derive(Clone, Debug, Default, Hash)]
pub struct PartitionDirectory {
    pub(crate) topic_id: Uuid,
    pub log: Log<Batch>,
    pub segments: Segments,
    pub(crate) producer_snapshots: ProducerSnapshots,
    /// This partition's line in Kafka's `replication-offset-checkpoint` file.
    pub checkpointed_high_watermark: Offset,
}

/// One host's files. A server uses the first fields, and a client the last three.
#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct Disk {
    pub drive: Drive,
    pub cluster_id: Uuid,
    /// Chosen when the disk is formatted, so it tells a wiped node from its former self.
    pub directory_id: Uuid,
    pub raft: RaftStorage,
    pub partitions: SortedMap<TopicPartition, PartitionDirectory>,
    /// The broker's epoch at its last graceful stop, as in Kafka's `.kafka_cleanshutdown` file
    /// (KIP-966). It is deleted when the logs are next loaded, so a crash leaves none.
    pub clean_shutdown_epoch: Option<BrokerEpoch>,
    /// A broker has opened the logs, and has not closed them cleanly.
    pub are_logs_open: bool,
    /// How many records a client's application has made, so that their ids run on across restarts.
    pub records_made: u32,
    /// The console consumer's standard output, until it is read.
    pub printed: Vec<ConsumerRecord>,
    /// What a client's application lately sent, so that it can send the same again.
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
    pub(crate) fn lose_power(&mut self, now: Millis) -> i64 {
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
