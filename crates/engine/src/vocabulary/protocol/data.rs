//! The RPCs that find, write and read partitions.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::collections::SortedMap;
use crate::config::{Acks, iso_duration_millis};
use crate::errors::ErrorCode;
use crate::ids::{BrokerEpoch, Cause, LeaderEpoch, NodeId, Offset, Text, TopicPartition, Uuid};
use crate::internal_topics::TransactionVersion;
use crate::log::{Batch, Entry, EpochEnd, Record};
use crate::metadata::{MetadataImage, TopicImage};
use crate::time::{Millis, Timestamp};

/// A result for each partition of a request. One can fail while the others succeed.
pub type PerPartition<T> = Vec<(TopicPartition, Result<T, ErrorCode>)>;

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct MetadataRequest {
    /// None asks for every topic.
    pub topics: Option<Vec<Text>>,
    pub allow_auto_topic_creation: bool,
}

#[derive(Clone, Debug, Hash)]
pub struct MetadataResponse {
    /// The unfenced brokers, with their racks. A leader that is not among them is not available.
    pub brokers: Vec<(NodeId, Option<Text>)>,
    pub topics: Vec<(Text, Result<Rc<TopicImage>, ErrorCode>)>,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct ProduceRequest {
    /// The `client.id`, by which the broker finds a quota. Kafka has it in every request's header.
    pub client_id: Text,
    /// The id that the producer knows for each of the batches' topics.
    pub topic_ids: SortedMap<Text, Uuid>,
    pub acks: Acks,
    pub timeout: Millis,
    pub batches: Vec<(TopicPartition, Rc<Batch>)>,
    pub transaction_version: TransactionVersion,
}

impl ProduceRequest {
    pub(crate) fn bytes(&self) -> u64 {
        self.batches.iter().map(|(_, batch)| u64::from(batch.size)).sum()
    }
}

#[derive(Clone, Debug, Hash)]
pub struct ProduceResponse {
    /// In the order of the request's batches.
    pub partitions: Vec<ProducedPartition>,
    /// The client is over its quota, and is to send nothing on this connection for so long.
    pub throttle_time: Millis,
}

/// One partition's part of a Produce response.
#[derive(Clone, Debug, Hash)]
pub struct ProducedPartition {
    pub partition: TopicPartition,
    pub base_offset: Result<Offset, ErrorCode>,
    /// The places in the batch of the records that it was refused for.
    pub record_errors: Vec<usize>,
    /// The leader's time, if it has put that in place of the records' own timestamps.
    pub log_append_time: Option<Timestamp>,
    pub log_start_offset: Option<Offset>,
    pub current_leader: Option<CurrentLeader>,
    pub cause: Cause,
}

/// Who leads instead, as a broker that refuses a produce or a fetch tells the client (KIP-951).
#[derive(Clone, Copy, Debug, Hash)]
pub struct CurrentLeader {
    pub node: NodeId,
    pub epoch: LeaderEpoch,
}

impl CurrentLeader {
    pub(crate) fn of(partition: &TopicPartition, image: &MetadataImage) -> Option<Self> {
        let state = image.partition(partition)?;
        Some(Self { node: state.leader?, epoch: state.leader_epoch })
    }
}

/// A follower, as it names itself in a fetch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FetchingReplica {
    pub id: NodeId,
    /// None until the broker has registered.
    pub broker_epoch: Option<BrokerEpoch>,
}

/// A consumer's or a follower's request for records. The broker may hold it for up to `max_wait`,
/// until it has `min_bytes` to send.
///
/// A connection has one fetch session (KIP-227). After a full request, later ones list only the
/// partitions whose position has changed.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct FetchRequest {
    /// None for a consumer.
    pub replica: Option<FetchingReplica>,
    /// A consumer's `client.id`. No client quota applies to a follower.
    pub client_id: Option<Text>,
    /// A consumer's `client.rack`.
    pub rack: Option<Text>,
    pub max_wait: Millis,
    pub min_bytes: u64,
    /// For the whole response.
    pub max_bytes: u64,
    pub partition_max_bytes: u64,
    pub read_committed: bool,
    /// Whether the request lists every partition, and so begins a new session.
    pub is_full: bool,
    pub partitions: Vec<(TopicPartition, FetchPosition)>,
    /// The partitions to take out of the session.
    pub forgotten: Vec<TopicPartition>,
}

/// Where to read one partition. A follower's `offset` also tells the leader how much it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FetchPosition {
    pub topic_id: Uuid,
    pub offset: Offset,
    /// The leader epoch that the fetcher knows. A broker in another one refuses (KIP-320).
    pub current_leader_epoch: Option<LeaderEpoch>,
    /// The epoch of the fetcher's last batch, by which the leader sees whether their logs diverge.
    pub last_fetched_epoch: Option<LeaderEpoch>,
    /// Where a follower's own log starts.
    pub log_start_offset: Offset,
}

#[derive(Clone, Debug, Default, Hash)]
pub struct FetchResponse {
    pub partitions: PerPartition<FetchedPartition>,
    /// The leaders of the partitions that were asked of the wrong broker, or in an old leader
    /// epoch.
    pub current_leaders: Vec<(TopicPartition, CurrentLeader)>,
    /// If not 0, the consumer is over its quota. It gets no partitions, and is to wait so long.
    pub throttle_time: Millis,
}

impl FetchResponse {
    pub(crate) fn bytes(&self) -> u64 {
        self.partitions.iter().flat_map(|(_, result)| result).map(FetchedPartition::bytes).sum()
    }
}

/// One partition's part of a Fetch response.
#[derive(Clone, Debug, Default, Hash)]
pub struct FetchedPartition {
    pub high_watermark: Offset,
    /// How far this fetcher may read. For read_committed, that is the last stable offset.
    pub readable_end: Offset,
    pub log_start_offset: Offset,
    /// The fetcher's log has diverged from the leader's, and must be truncated.
    pub diverging_epoch: Option<EpochEnd>,
    /// The consumer gets no records here, and is to ask this follower.
    pub preferred_read_replica: Option<NodeId>,
    /// When the high watermark reached that offset. Kafka has no such field; it serves only to show
    /// how late a follower learns of it.
    pub high_watermark_at: Millis,
    pub entries: Vec<Entry<Batch>>,
    /// For read_committed: the first offset of each of those entries that was aborted.
    pub aborted: Vec<Offset>,
    /// Kafka slices the file at the fetch's limit, and the fetcher drops the batch that this cuts.
    /// These are that batch's bytes, which only a client quota counts here.
    pub cut_batch_bytes: u64,
    /// What the partition counts towards the fetch's `min_bytes`. Only the broker uses it.
    pub available_bytes: u64,
}

impl FetchedPartition {
    pub(crate) fn bytes_for_quota(&self) -> u64 {
        if self.entries.is_empty() { 0 } else { self.bytes() + self.cut_batch_bytes }
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.entries.iter().map(|entry| u64::from(entry.size())).sum()
    }
}

/// Which offset ListOffsets asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum OffsetSpec {
    Earliest,
    Latest,
    /// The first record at or after this time.
    Timestamp(Timestamp),
    /// The first record with the latest timestamp.
    MaxTimestamp,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct ListOffsetsPartition {
    pub partition: TopicPartition,
    pub current_leader_epoch: Option<LeaderEpoch>,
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

#[derive(Clone, Copy, Debug, Default, Hash)]
pub struct ListedOffset {
    /// None when no record is as late as the timestamp.
    pub offset: Option<Offset>,
    /// That of the record that a search by time found.
    pub timestamp: Option<Timestamp>,
    /// The epoch that the offset belongs to. For the latest offset, the leader's own.
    pub leader_epoch: Option<LeaderEpoch>,
}

/// One partition of an OffsetForLeaderEpoch request, which asks where `leader_epoch` ends.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct EpochQuery {
    pub partition: TopicPartition,
    pub current_leader_epoch: Option<LeaderEpoch>,
    pub leader_epoch: LeaderEpoch,
}

/// A record as a consumer hands it to the application.
#[derive(Clone, Debug, Hash)]
pub struct ConsumerRecord {
    pub partition: TopicPartition,
    pub topic_id: Uuid,
    pub offset: Offset,
    /// Where the producer's batch that holds it starts.
    pub batch_offset: Offset,
    pub leader_epoch: LeaderEpoch,
    pub record: Record,
    /// 1, except where it stands for a run of preloaded records from `offset` on.
    pub count: u32,
}

impl ConsumerRecord {
    pub fn end_offset(&self) -> Offset {
        self.offset + Offset::from(self.count)
    }
}

/// What `auto.offset.reset` or `share.auto.offset.reset` asks for; none for `none`.
pub(crate) fn offset_reset_policy(setting: &str, now: Millis) -> Option<OffsetSpec> {
    match setting {
        "earliest" => Some(OffsetSpec::Earliest),
        "latest" => Some(OffsetSpec::Latest),
        _ => {
            let age = iso_duration_millis(setting.strip_prefix("by_duration:")?)?;
            Some(OffsetSpec::Timestamp((now as Timestamp).saturating_sub(age)))
        }
    }
}
