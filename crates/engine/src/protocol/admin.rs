//! The RPCs behind Kafka's administration tools.

use std::rc::Rc;

use super::ApiError;
use crate::config::Configs;
use crate::metadata::{ConfigResource, PartitionRegistration};
use crate::raft::ReplicaKey;
use crate::types::{Epoch, Millis, NodeId, Offset, Text, TopicPartition};

/// Only the active controller can answer these.
#[derive(Clone, Debug)]
pub enum AdminRequest {
    CreateTopic(NewTopic),
    DeleteTopic(Text),
    /// `assignment` lists the new partitions' replicas, or is empty.
    CreatePartitions {
        topic: Text,
        count: i32,
        assignment: Vec<Vec<NodeId>>,
    },
    /// A value of none deletes the config.
    IncrementalAlterConfigs {
        resource: ConfigResource,
        changes: Vec<(Text, Option<Text>)>,
    },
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
        /// False when the newcomer itself asks: it cannot fetch while it waits, and the commit may need it to.
        ack_when_committed: bool,
    },
    RemoveRaftVoter(ReplicaKey),
}

impl AdminRequest {
    pub fn api_name(&self) -> &'static str {
        match self {
            Self::CreateTopic(_) => "CreateTopics",
            Self::DeleteTopic(_) => "DeleteTopics",
            Self::CreatePartitions { .. } => "CreatePartitions",
            Self::IncrementalAlterConfigs { .. } => "IncrementalAlterConfigs",
            Self::ElectLeaders { .. } => "ElectLeaders",
            Self::AlterPartitionReassignments(_) => "AlterPartitionReassignments",
            Self::ListPartitionReassignments => "ListPartitionReassignments",
            Self::UnregisterBroker(_) => "UnregisterBroker",
            Self::UpdateFeature { .. } => "UpdateFeatures",
            Self::DescribeQuorum => "DescribeQuorum",
            Self::AddRaftVoter { .. } => "AddRaftVoter",
            Self::RemoveRaftVoter(_) => "RemoveRaftVoter",
        }
    }
}

#[derive(Clone, Debug, Default)]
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ElectionType {
    Preferred,
    Unclean,
}

#[derive(Clone, Debug)]
pub enum AdminResponse {
    /// The change is committed, and the metadata log ends at this offset with it.
    Done(Offset),
    /// Answers ElectLeaders and AlterPartitionReassignments.
    PerPartition(Vec<(TopicPartition, Result<(), ApiError>)>),
    Reassignments(Vec<(TopicPartition, Rc<PartitionRegistration>)>),
    Quorum(QuorumDescription),
}

#[derive(Clone, Debug)]
pub struct QuorumDescription {
    pub leader: NodeId,
    pub epoch: Epoch,
    pub high_watermark: Option<Offset>,
    pub voters: Vec<QuorumReplica>,
    pub observers: Vec<QuorumReplica>,
}

/// A replica of the metadata log, as the leader last heard of it.
#[derive(Clone, Copy, Debug)]
pub struct QuorumReplica {
    pub key: ReplicaKey,
    pub log_end_offset: Option<Offset>,
    pub last_fetch_at: Option<Millis>,
    pub last_caught_up_at: Option<Millis>,
}

/// The configs that apply to a resource, most specific first.
#[derive(Clone, Debug)]
pub struct ConfigLayers {
    /// Set on the resource itself.
    pub own: Configs,
    /// Set dynamically for the whole cluster.
    pub cluster: Configs,
    /// The answering broker's `server.properties`.
    pub server: Configs,
}

#[derive(Clone, Debug)]
pub struct FeaturesDescription {
    /// The metadata offset that the answering broker has applied.
    pub epoch: Offset,
    pub levels: Vec<(&'static crate::metadata::Feature, i16)>,
}
