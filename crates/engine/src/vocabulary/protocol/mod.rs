//! Kafka's RPCs, as typed values.
//!
//! Processes affect one another only through a [`Request`] and its [`Response`]. The side that
//! opened a connection sends the requests, and a server handles one connection's requests one at a
//! time, in order. Records are pulled: followers and consumers use the same `Fetch`, and the
//! metadata log is replicated by a fetch too (KIP-595).
//!
//! Many requests carry an epoch: of a leader, a broker, a producer or a group's member. The
//! receiver compares it with the one that it knows, and so refuses a sender that has been replaced.
//!
//! | File | From, and to | Chief requests |
//! |---|---|---|
//! | `data.rs` | Clients and followers, to brokers | Metadata, Produce, Fetch, ListOffsets |
//! | `quorum.rs` | Nodes, to the quorum's voters | Vote, BeginQuorumEpoch, Fetch |
//! | `cluster.rs` | Brokers, to the controller | BrokerHeartbeat, AlterPartition |
//! | `admin.rs` | Tools, through a broker to the controller | CreateTopics, ElectLeaders |
//! | `group.rs` | Consumers, to a group coordinator | JoinGroup, Heartbeat, OffsetCommit |
//! | `share.rs` | Share consumers, to leaders, and those to a coordinator | ShareFetch |
//! | `txn.rs` | Producers, to a coordinator, and that to leaders | EndTxn, WriteTxnMarkers |
//!
//! Kafka lists its APIs in `ApiKeys`, and defines each message in a JSON file such as
//! `FetchRequest.json`. [`Request::api_name`] gives Kafka's name for a request.
//!
//! # Where it departs
//!
//! - A message has only the fields that decide something, and no versions. `highwater-serve`
//!   translates between these and the wire format, for real clients.
//! - Some requests name one topic or group, where Kafka's take a list.
//! - Some messages carry a `cause`. It points at a note, and no receiver decides anything by it.

mod admin;
mod cluster;
mod data;
mod group;
mod member_ids;
mod quorum;
mod share;
mod txn;

pub use admin::{
    AdminRequest, AdminResponse, ConfigLayers, ConfigOp, CreatedTopic, ElectionType,
    FeaturesDescription, NewTopic, QuorumDescription, QuorumReplica,
};
pub use cluster::{
    AlterPartitionRequest, AlteredPartition, AssignReplicasToDirsRequest, BrokerHeartbeatRequest,
    BrokerHeartbeatResponse, BrokerRegistrationRequest, IsrProposal,
};
pub(crate) use data::offset_reset_policy;
pub use data::{
    ConsumerRecord, CurrentLeader, EpochQuery, FetchPosition, FetchRequest, FetchResponse,
    FetchedPartition, FetchingReplica, ListOffsetsPartition, ListedOffset, MetadataRequest,
    MetadataResponse, OffsetSpec, PerPartition, ProduceRequest, ProduceResponse, ProducedPartition,
};
pub use group::{
    ClassicAssignment, GroupAnswer, GroupCall, GroupDescription, GroupRequest, GroupResponse,
    GroupState, Joined,
};
pub(crate) use member_ids::new_member_id;
pub use quorum::{QuorumAnswer, QuorumFetch, QuorumRequest, QuorumResponse};
pub use share::{
    AcknowledgeType, Acknowledgement, ShareFetchRequest, ShareFetchResponse, ShareStateRequest,
    ShareStateResponse, StateCall,
};
pub use txn::{ActiveProducer, TransactionDescription, TxnCall, TxnRequest, TxnResult};

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

use crate::config::Acks;
use crate::errors::{ApiError, ErrorCode};
use crate::ids::{BrokerEpoch, INTERNAL_TOPICS, NodeId, Offset, Text, TopicPartition, Uuid};
use crate::log::EpochEnd;
use crate::metadata::{BrokerRegistration, ClientQuotas, ConfigResource};

/// The name of one of the coordinators' topics.
type InternalTopic = &'static str;

fn internal_topic<'de, D: Deserializer<'de>>(source: D) -> Result<InternalTopic, D::Error> {
    let name = String::deserialize(source)?;
    let known = INTERNAL_TOPICS.into_iter().find(|topic| *topic == name);
    known.ok_or_else(|| D::Error::custom("no internal topic"))
}

/// Every request that one process can send another. Those of real clients can be serialized, so that
/// another copy of the run can be given them too.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub enum Request {
    /// A broker forwards these to the active controller.
    Admin(Box<AdminRequest>),
    DescribeCluster,
    DescribeConfigs(ConfigResource),
    ListConfigResources,
    /// Asks for all of them, where Kafka's request has a filter.
    DescribeClientQuotas,
    /// The finalized features that an ApiVersions response carries.
    DescribeFeatures,
    Metadata(MetadataRequest),
    /// From an idempotent producer without a `transactional.id`, to any broker.
    InitProducerId,
    Produce(ProduceRequest),
    Fetch(FetchRequest),
    ListOffsets(Vec<ListOffsetsPartition>),
    OffsetForLeaderEpoch(Vec<EpochQuery>),
    /// Moves the log's start up to `offset`, or with -1 to the high watermark.
    DeleteRecords {
        partition: TopicPartition,
        offset: Offset,
    },
    DescribeLogDirs,
    /// The internal topic stands for Kafka's key type.
    FindCoordinator {
        #[serde(deserialize_with = "internal_topic")]
        topic: InternalTopic,
        key: Text,
    },
    Group(Box<GroupRequest>),
    ListGroups,
    Txn(Vec<TxnRequest>),
    ListTransactions,
    DescribeTransactions(Text),
    DescribeProducers(TopicPartition),
    // No real client sends the rest. They come last, because serde numbers only the variants that
    // it reads.
    #[serde(skip)]
    Quorum {
        cluster_id: Uuid,
        request: QuorumRequest,
    },
    #[serde(skip)]
    BrokerRegistration(BrokerRegistrationRequest),
    #[serde(skip)]
    BrokerHeartbeat(BrokerHeartbeatRequest),
    #[serde(skip)]
    AlterPartition(AlterPartitionRequest),
    #[serde(skip)]
    AssignReplicasToDirs(Box<AssignReplicasToDirsRequest>),
    #[serde(skip)]
    AllocateProducerIds {
        broker: NodeId,
        broker_epoch: BrokerEpoch,
    },
    #[serde(skip)]
    ShareFetch(Box<ShareFetchRequest>),
    #[serde(skip)]
    ShareState(ShareStateRequest),
}

/// The answer to a [`Request`], mostly in the variant of the same name.
#[derive(Clone, Debug, Hash)]
pub enum Response {
    /// The whole request failed.
    Error(ApiError),
    Quorum(QuorumResponse),
    BrokerRegistration(BrokerEpoch),
    BrokerHeartbeat(BrokerHeartbeatResponse),
    AlterPartition(PerPartition<AlteredPartition>),
    AssignReplicasToDirs,
    AllocateProducerIds(std::ops::Range<i64>),
    Admin(Box<AdminResponse>),
    /// Every registered broker, fenced or not.
    DescribeCluster(Vec<(NodeId, BrokerRegistration)>),
    DescribeConfigs(Box<ConfigLayers>),
    /// Every broker and topic, and the groups that have configs.
    ListConfigResources(Vec<ConfigResource>),
    DescribeClientQuotas(ClientQuotas),
    DescribeFeatures(FeaturesDescription),
    Metadata(MetadataResponse),
    InitProducerId(i64),
    Produce(ProduceResponse),
    Fetch(FetchResponse),
    ListOffsets(PerPartition<ListedOffset>),
    OffsetForLeaderEpoch(PerPartition<Option<EpochEnd>>),
    /// The low watermark: the earliest log start among the live replicas.
    DeleteRecords(Result<Offset, ErrorCode>),
    /// The size of each log in the broker's one directory.
    DescribeLogDirs(Vec<(TopicPartition, u64)>),
    FindCoordinator(NodeId),
    Group(Box<GroupResponse>),
    ListGroups(Vec<GroupDescription>),
    ShareFetch(Box<ShareFetchResponse>),
    ShareState(ShareStateResponse),
    Txn(Vec<TxnResult>),
    /// Answers ListTransactions and DescribeTransactions.
    Transactions(Vec<TransactionDescription>),
    DescribeProducers(Vec<ActiveProducer>),
}

impl Request {
    pub fn api_name(&self) -> &'static str {
        match self {
            Self::Quorum { request, .. } => request.api_name(),
            Self::BrokerRegistration(_) => "BrokerRegistration",
            Self::BrokerHeartbeat(_) => "BrokerHeartbeat",
            Self::AlterPartition(_) => "AlterPartition",
            Self::AssignReplicasToDirs(_) => "AssignReplicasToDirs",
            Self::AllocateProducerIds { .. } => "AllocateProducerIds",
            Self::Admin(request) => request.api_name(),
            Self::DescribeCluster => "DescribeCluster",
            Self::DescribeConfigs(_) => "DescribeConfigs",
            Self::ListConfigResources => "ListConfigResources",
            Self::DescribeClientQuotas => "DescribeClientQuotas",
            Self::DescribeFeatures => "ApiVersions",
            Self::Metadata(_) => "Metadata",
            Self::InitProducerId => "InitProducerId",
            Self::Produce(_) => "Produce",
            Self::Fetch(_) => "Fetch",
            Self::ListOffsets(_) => "ListOffsets",
            Self::OffsetForLeaderEpoch(_) => "OffsetForLeaderEpoch",
            Self::DeleteRecords { .. } => "DeleteRecords",
            Self::DescribeLogDirs => "DescribeLogDirs",
            Self::FindCoordinator { .. } => "FindCoordinator",
            Self::Group(request) => request.call.api_name(),
            Self::ListGroups => "ListGroups",
            Self::ShareFetch(request) if request.partitions.is_empty() => "ShareAcknowledge",
            Self::ShareFetch(_) => "ShareFetch",
            Self::ShareState(request) => request.call.api_name(),
            Self::Txn(requests) => requests[0].call.api_name(),
            Self::ListTransactions => "ListTransactions",
            Self::DescribeTransactions(_) => "DescribeTransactions",
            Self::DescribeProducers(_) => "DescribeProducers",
        }
    }

    /// Every request is answered, except a produce with `acks=0`.
    pub(crate) fn expects_response(&self) -> bool {
        !matches!(self, Self::Produce(ProduceRequest { acks: Acks::None, .. }))
    }
}

impl From<AdminRequest> for Request {
    fn from(request: AdminRequest) -> Self {
        Self::Admin(Box::new(request))
    }
}

impl From<AdminResponse> for Response {
    fn from(response: AdminResponse) -> Self {
        Self::Admin(Box::new(response))
    }
}

impl From<ErrorCode> for Response {
    fn from(code: ErrorCode) -> Self {
        Self::Error(code.into())
    }
}
