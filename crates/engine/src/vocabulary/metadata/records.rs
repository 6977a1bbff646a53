//! The records of the metadata log, and the registrations of brokers and partitions that they
//! carry.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{QuotaChange, VoterSet};
use crate::collections::SortedMap;
use crate::config::ConfigKind;
use crate::ids::{
    BrokerEpoch, Cause, LeaderEpoch, NodeId, PartitionEpoch, Text, TopicPartition, Uuid,
};

/// One change to the cluster, named after Kafka's record: `Topic` is a `TopicRecord`.
#[derive(Clone, Debug, Hash)]
pub enum MetadataRecord {
    /// The Raft control record with which a new quorum leader opens its epoch.
    LeaderChange {
        leader: NodeId,
    },
    /// The Raft control record that changes the voters (KIP-853).
    Voters(VoterSet),
    /// Keeps the log moving while nothing changes, so that a node's lag shows (KIP-835).
    NoOp,
    FeatureLevel {
        name: &'static str,
        level: i16,
    },
    RegisterBroker(NodeId, Box<BrokerRegistration>),
    BrokerRegistrationChange {
        broker: NodeId,
        fenced: bool,
        in_controlled_shutdown: bool,
    },
    UnregisterBroker(NodeId),
    Topic {
        name: Text,
        id: Uuid,
    },
    RemoveTopic(Text),
    /// A new partition.
    Partition(TopicPartition, Rc<PartitionRegistration>),
    /// A partition's whole new state, where Kafka's record has only what changed.
    PartitionChange(TopicPartition, Rc<PartitionRegistration>),
    Config {
        resource: ConfigResource,
        name: Text,
        value: Option<Text>,
    },
    ClientQuota(Box<QuotaChange>),
    /// Empties the ELRs of one topic, or of all.
    ClearElr(Option<Text>),
    /// Gives a broker the next block of producer ids.
    ProducerIds {
        broker: NodeId,
        next_producer_id: i64,
    },
}

/// Records that commit as a whole, each with the note of the decision that it carries out.
pub type MetadataBatch = Vec<(MetadataRecord, Cause)>;

/// What a dynamic config is set on.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum ConfigResource {
    /// The default for all brokers.
    Cluster,
    Broker(NodeId),
    Topic(Text),
    Group(Text),
}

impl ConfigResource {
    pub fn kind(&self) -> ConfigKind {
        match self {
            Self::Cluster | Self::Broker(_) => ConfigKind::Server,
            Self::Topic(_) => ConfigKind::Topic,
            Self::Group(_) => ConfigKind::Group,
        }
    }
}

/// What the cluster knows of one broker.
#[derive(Clone, Debug, Hash)]
pub struct BrokerRegistration {
    pub epoch: BrokerEpoch,
    /// New each time that the broker's process starts.
    pub incarnation: Uuid,
    pub rack: Option<Text>,
    /// Its one log directory, which is new after a wipe (KIP-858).
    pub directory: Uuid,
    /// A fenced broker leads nothing, and is left out of the metadata that clients get.
    pub fenced: bool,
    pub in_controlled_shutdown: bool,
    /// The decision that last changed it.
    pub cause: Cause,
}

/// Where a partition's replicas are, which of them leads, and which are in sync.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct PartitionRegistration {
    /// In order of preference.
    pub replicas: Vec<NodeId>,
    /// The log directory that holds each replica.
    pub directories: SortedMap<NodeId, Uuid>,
    /// The in-sync replicas. The high watermark waits for each of them.
    pub isr: Vec<NodeId>,
    /// The eligible leader replicas: out of the ISR, but known to have every committed record
    /// (KIP-966).
    pub elr: Vec<NodeId>,
    /// Kafka keeps this in `lastKnownElr`.
    pub last_known_leader: Option<NodeId>,
    /// The replicas that a reassignment under way adds, and those that it removes.
    pub adding: Vec<NodeId>,
    pub removing: Vec<NodeId>,
    pub leader: Option<NodeId>,
    /// Whether an unclean election chose that leader. Kafka tells by the leader recovery state.
    pub is_leader_unclean: bool,
    pub leader_epoch: LeaderEpoch,
    pub partition_epoch: PartitionEpoch,
    /// The decisions that set the leader and the ISR.
    pub leader_cause: Cause,
    pub isr_cause: Cause,
}

impl PartitionRegistration {
    pub fn is_reassigning(&self) -> bool {
        !self.adding.is_empty() || !self.removing.is_empty()
    }
}
