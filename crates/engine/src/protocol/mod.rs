//! Kafka's RPCs as typed values. Each keeps the fields that decide something.

mod admin;
mod cluster;
mod data;
mod errors;
mod group;
mod quorum;
mod share;
mod txn;

pub use admin::*;
pub use cluster::*;
pub use data::*;
pub use errors::{ApiError, ErrorCode, ErrorDetail, FeatureProblem};
pub use group::*;
pub use quorum::*;
pub use share::*;
pub use txn::*;

use crate::config::Acks;
use crate::metadata::ConfigResource;
use crate::types::{BrokerEpoch, NodeId, Text, TopicPartition, Uuid};

#[derive(Clone, Debug)]
pub enum Request {
    Quorum {
        cluster_id: Uuid,
        request: QuorumRequest,
    },
    BrokerRegistration(BrokerRegistrationRequest),
    BrokerHeartbeat(BrokerHeartbeatRequest),
    AlterPartition(AlterPartitionRequest),
    AllocateProducerIds {
        broker: NodeId,
        broker_epoch: BrokerEpoch,
    },
    /// A broker forwards these to the active controller.
    Admin(Box<AdminRequest>),
    DescribeConfigs(ConfigResource),
    /// The finalized features that an ApiVersions response carries.
    DescribeFeatures,
    Metadata(MetadataRequest),
    InitProducerId,
    Produce(ProduceRequest),
    Fetch(FetchRequest),
    ListOffsets(Vec<ListOffsetsPartition>),
    OffsetForLeaderEpoch(Vec<EpochQuery>),
    /// The internal topic stands for Kafka's key type.
    FindCoordinator {
        topic: &'static str,
        key: Text,
    },
    Group(Box<GroupRequest>),
    ListGroups,
    ShareFetch(Box<ShareFetchRequest>),
    ShareState(ShareStateRequest),
    Txn(Vec<TxnRequest>),
    ListTransactions,
    DescribeTransactions(Text),
    DescribeProducers(TopicPartition),
}

#[derive(Clone, Debug)]
pub enum Response {
    /// The whole request failed.
    Error(ApiError),
    Quorum(QuorumResponse),
    BrokerRegistration(BrokerEpoch),
    BrokerHeartbeat(BrokerHeartbeatResponse),
    AlterPartition(PerPartition<AlteredPartition>),
    AllocateProducerIds(std::ops::Range<i64>),
    Admin(Box<AdminResponse>),
    DescribeConfigs(Box<ConfigLayers>),
    DescribeFeatures(FeaturesDescription),
    Metadata(MetadataResponse),
    InitProducerId(i64),
    Produce(Vec<ProducedPartition>),
    Fetch(FetchResponse),
    ListOffsets(PerPartition<ListedOffset>),
    OffsetForLeaderEpoch(PerPartition<Option<crate::log::EpochEnd>>),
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
            Self::AllocateProducerIds { .. } => "AllocateProducerIds",
            Self::Admin(request) => request.api_name(),
            Self::DescribeConfigs(_) => "DescribeConfigs",
            Self::DescribeFeatures => "ApiVersions",
            Self::Metadata(_) => "Metadata",
            Self::InitProducerId => "InitProducerId",
            Self::Produce(_) => "Produce",
            Self::Fetch(_) => "Fetch",
            Self::ListOffsets(_) => "ListOffsets",
            Self::OffsetForLeaderEpoch(_) => "OffsetForLeaderEpoch",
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

    pub fn expects_response(&self) -> bool {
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
