//! The RPCs behind Kafka's administration tools.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::config::Configs;
use crate::errors::ApiError;
use crate::ids::{LeaderEpoch, NodeId, Offset, Text, TopicPartition, Uuid};
use crate::metadata::{ConfigResource, Feature, PartitionRegistration, QuotaChange, ReplicaKey};
use crate::time::Millis;

/// A request that only the active controller can answer. A broker forwards it there (KIP-590).
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub enum AdminRequest {
    CreateTopic(NewTopic),
    DeleteTopic(Text),
    DeleteTopicById(Uuid),
    /// `assignment` lists the new partitions' replicas, or is empty.
    CreatePartitions {
        topic: Text,
        count: i32,
        assignment: Vec<Vec<NodeId>>,
    },
    IncrementalAlterConfigs {
        resource: ConfigResource,
        changes: Vec<(Text, ConfigOp)>,
    },
    /// Replaces all of the resource's configs.
    AlterConfigs {
        resource: ConfigResource,
        configs: Configs,
    },
    AlterClientQuotas(Vec<QuotaChange>),
    /// No partitions means all of them.
    ElectLeaders {
        election: ElectionType,
        partitions: Option<Vec<TopicPartition>>,
    },
    /// A target of none cancels the reassignment.
    AlterPartitionReassignments(Vec<(TopicPartition, Option<Vec<NodeId>>)>),
    ListPartitionReassignments,
    UnregisterBroker(NodeId),
    UpdateFeature {
        name: Text,
        level: i16,
        downgrade: bool,
        validate_only: bool,
    },
    DescribeQuorum,
    AddRaftVoter {
        voter: ReplicaKey,
        /// False when the new voter itself asks. It cannot fetch while it waits for the answer, and
        /// the commit may need its fetch.
        ack_when_committed: bool,
    },
    RemoveRaftVoter(ReplicaKey),
    /// Checks a request for topics, partitions, configs or quotas, and changes nothing.
    ValidateOnly(Box<AdminRequest>),
}

impl AdminRequest {
    pub(crate) fn api_name(&self) -> &'static str {
        match self {
            Self::CreateTopic(_) => "CreateTopics",
            Self::DeleteTopic(_) | Self::DeleteTopicById(_) => "DeleteTopics",
            Self::CreatePartitions { .. } => "CreatePartitions",
            Self::IncrementalAlterConfigs { .. } => "IncrementalAlterConfigs",
            Self::AlterConfigs { .. } => "AlterConfigs",
            Self::AlterClientQuotas(_) => "AlterClientQuotas",
            Self::ElectLeaders { .. } => "ElectLeaders",
            Self::AlterPartitionReassignments(_) => "AlterPartitionReassignments",
            Self::ListPartitionReassignments => "ListPartitionReassignments",
            Self::UnregisterBroker(_) => "UnregisterBroker",
            Self::UpdateFeature { .. } => "UpdateFeatures",
            Self::DescribeQuorum => "DescribeQuorum",
            Self::AddRaftVoter { .. } => "AddRaftVoter",
            Self::RemoveRaftVoter(_) => "RemoveRaftVoter",
            Self::ValidateOnly(request) => request.api_name(),
        }
    }
}

#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub struct NewTopic {
    pub name: Text,
    /// None takes `num.partitions`.
    pub partitions: Option<i32>,
    /// None takes `default.replication.factor`.
    pub replication_factor: Option<i32>,
    /// Each partition's replicas. When not empty, it decides both counts.
    pub assignment: Vec<Vec<NodeId>>,
    pub configs: Configs,
}

/// What IncrementalAlterConfigs does to one config.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub enum ConfigOp {
    Set(Text),
    Delete,
    /// Adds these items, separated by commas, to a list.
    Append(Text),
    /// Takes them out of it.
    Subtract(Text),
}

/// Which election ElectLeaders asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ElectionType {
    /// Gives the lead back to the first replica, if that is in sync.
    Preferred,
    /// Lets a replica outside the ISR lead a partition that has no leader, which may lose records.
    Unclean,
}

#[derive(Clone, Debug, Hash)]
pub enum AdminResponse {
    /// The change is committed. With it, the metadata log ends at this offset.
    Done(Offset),
    TopicCreated(CreatedTopic),
    TopicDeleted(Text, Uuid),
    /// Answers ElectLeaders and AlterPartitionReassignments.
    PerPartition(Vec<(TopicPartition, Result<(), ApiError>)>),
    Reassignments(Vec<(TopicPartition, Rc<PartitionRegistration>)>),
    Quorum(QuorumDescription),
}

/// A new topic, with the controller's defaults filled in.
#[derive(Clone, Debug, Hash)]
pub struct CreatedTopic {
    pub id: Uuid,
    pub partitions: i32,
    pub replication_factor: i32,
    pub configs: ConfigLayers,
}

#[derive(Clone, Debug, Hash)]
pub struct QuorumDescription {
    pub leader: NodeId,
    pub epoch: LeaderEpoch,
    pub high_watermark: Option<Offset>,
    pub voters: Vec<QuorumReplica>,
    pub observers: Vec<QuorumReplica>,
}

/// A replica of the metadata log, as the leader last heard of it.
#[derive(Clone, Copy, Debug, Hash)]
pub struct QuorumReplica {
    pub key: ReplicaKey,
    pub log_end_offset: Option<Offset>,
    pub last_fetch_at: Option<Millis>,
    pub last_caught_up_at: Option<Millis>,
}

/// The configs that apply to a resource, most specific first.
#[derive(Clone, Debug, Hash)]
pub struct ConfigLayers {
    /// Set on the resource itself.
    pub own: Configs,
    /// Set dynamically for the whole cluster.
    pub cluster: Configs,
    /// The answering broker's `server.properties`.
    pub server: Configs,
}

#[derive(Clone, Debug, Hash)]
pub struct FeaturesDescription {
    /// The metadata offset that the answering broker has applied.
    pub epoch: Offset,
    pub levels: Vec<(&'static Feature, i16)>,
}
