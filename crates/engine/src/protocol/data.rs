//! The RPCs that find, write and read partitions.

use std::rc::Rc;

use super::ErrorCode;
use crate::config::Acks;
use crate::log::{Batch, Entry, EpochEnd};
use crate::metadata::{MetadataImage, TopicImage};
use crate::sim::Cause;
use crate::types::{BrokerEpoch, Epoch, Millis, NodeId, Offset, Text, TopicPartition, Uuid};

pub type PerPartition<T> = Vec<(TopicPartition, Result<T, ErrorCode>)>;

#[derive(Clone, Debug)]
pub struct MetadataRequest {
    /// None asks for every topic.
    pub topics: Option<Vec<Text>>,
    pub allow_auto_topic_creation: bool,
}

#[derive(Clone, Debug)]
pub struct MetadataResponse {
    /// The unfenced brokers, with their racks. A leader that is not among them is not available.
    pub brokers: Vec<(NodeId, Option<Text>)>,
    pub topics: Vec<(Text, Result<Rc<TopicImage>, ErrorCode>)>,
}

#[derive(Clone, Debug)]
pub struct ProduceRequest {
    /// Of every batch: a producer here writes to one topic.
    pub topic_id: Uuid,
    pub acks: Acks,
    pub timeout: Millis,
    pub batches: Vec<(TopicPartition, Rc<Batch>)>,
}

#[derive(Clone, Debug)]
pub struct ProducedPartition {
    pub partition: TopicPartition,
    pub base_offset: Result<Offset, ErrorCode>,
    pub current_leader: Option<CurrentLeader>,
    pub cause: Cause,
}

/// Who leads instead, as a broker that refuses a produce or a fetch tells the client (KIP-951).
#[derive(Clone, Copy, Debug)]
pub struct CurrentLeader {
    pub node: NodeId,
    pub epoch: Epoch,
}

impl CurrentLeader {
    pub(crate) fn of(partition: &TopicPartition, image: &MetadataImage) -> Option<Self> {
        let state = image.partition(partition)?;
        Some(Self { node: state.leader?, epoch: state.leader_epoch })
    }
}

/// A follower, as it names itself in a fetch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FetchingReplica {
    pub id: NodeId,
    /// None until the broker has registered.
    pub broker_epoch: Option<BrokerEpoch>,
}

/// A connection has one fetch session. After a full request, later ones list only what changed.
#[derive(Clone, Debug)]
pub struct FetchRequest {
    /// None for a consumer.
    pub replica: Option<FetchingReplica>,
    /// A consumer's `client.rack`.
    pub rack: Option<Text>,
    pub max_wait: Millis,
    pub min_bytes: u64,
    /// For the whole response.
    pub max_bytes: u64,
    pub partition_max_bytes: u64,
    pub read_committed: bool,
    pub is_full: bool,
    pub partitions: Vec<(TopicPartition, FetchPosition)>,
    pub forgotten: Vec<TopicPartition>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FetchPosition {
    pub topic_id: Uuid,
    pub offset: Offset,
    pub current_leader_epoch: Option<Epoch>,
    pub last_fetched_epoch: Option<Epoch>,
    /// Where a follower's own log starts.
    pub log_start_offset: Offset,
}

#[derive(Clone, Debug)]
pub struct FetchResponse {
    pub partitions: PerPartition<FetchedPartition>,
    /// For those that were asked of the wrong broker, or in an old leader epoch.
    pub current_leaders: Vec<(TopicPartition, CurrentLeader)>,
}

#[derive(Clone, Debug, Default)]
pub struct FetchedPartition {
    pub high_watermark: Offset,
    pub log_start_offset: Offset,
    /// The fetcher's log has left the leader's, and must be truncated.
    pub diverging_epoch: Option<EpochEnd>,
    /// The consumer gets no records here, and is to ask this follower.
    pub preferred_read_replica: Option<NodeId>,
    /// When the high watermark got there. Only for showing how late a follower learns of it.
    pub high_watermark_at: Millis,
    pub entries: Vec<Entry<Batch>>,
    /// For read_committed: the first offset of each of those entries that was aborted.
    pub aborted: Vec<Offset>,
}

impl FetchedPartition {
    pub fn bytes(&self) -> u64 {
        self.entries.iter().map(|entry| u64::from(entry.size())).sum()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OffsetSpec {
    Earliest,
    Latest,
    /// The first record at or after this time.
    Timestamp(Millis),
    /// The first record with the latest timestamp.
    MaxTimestamp,
}

#[derive(Clone, Debug)]
pub struct ListOffsetsPartition {
    pub partition: TopicPartition,
    pub current_leader_epoch: Option<Epoch>,
    pub spec: OffsetSpec,
    /// A follower sees past the high watermark.
    pub from_replica: bool,
    pub read_committed: bool,
}

impl ListOffsetsPartition {
    pub fn of_client(partition: TopicPartition, spec: OffsetSpec) -> Self {
        Self {
            partition,
            current_leader_epoch: None,
            spec,
            from_replica: false,
            read_committed: false,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct ListedOffset {
    /// None when no record is as late as the timestamp.
    pub offset: Option<Offset>,
    pub leader_epoch: Epoch,
}

#[derive(Clone, Debug)]
pub struct EpochQuery {
    pub partition: TopicPartition,
    pub current_leader_epoch: Option<Epoch>,
    pub leader_epoch: Epoch,
}
