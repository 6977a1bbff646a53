//! What the controller notes when it decides something.

use std::rc::Rc;

use super::NoteKind;
use crate::ids::{NodeId, Text, TopicPartition};
use crate::metadata::{ConfigResource, PartitionRegistration, QuotaChange};
use crate::protocol::ElectionType;
use crate::time::Millis;

/// A change that the active controller has written to the metadata log.
#[derive(Clone, Debug, Hash)]
pub enum Decision {
    /// `clean_shutdown` is none for a broker's first registration.
    BrokerRegistered {
        broker: NodeId,
        clean_shutdown: Option<bool>,
    },
    BrokerUnfenced(NodeId),
    BrokerFenced {
        broker: NodeId,
        reason: FencingReason,
    },
    ControlledShutdownBegan(NodeId),
    BrokerUnregistered(NodeId),
    /// The broker says that this many of its replicas are in another directory than the controller
    /// knew.
    DirectoryAssigned {
        broker: NodeId,
        replicas: u32,
    },
    TopicCreated {
        topic: Text,
        partitions: i32,
        replication_factor: i32,
    },
    TopicDeleted(Text),
    PartitionsAdded {
        topic: Text,
        count: i32,
    },
    /// A value of none deletes the config.
    ConfigChanged {
        resource: ConfigResource,
        name: Text,
        value: Option<Text>,
    },
    QuotaChanged(Box<QuotaChange>),
    FeatureChanged {
        name: &'static str,
        level: i16,
    },
    VoterAdded(NodeId),
    VoterRemoved(NodeId),
    PartitionChanged(Box<PartitionDecision>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FencingReason {
    /// No heartbeat came for this long (`broker.session.timeout.ms`).
    SessionExpired(Millis),
    ShutDown,
    /// A restarted broker asks to be fenced until it has loaded its logs.
    Requested,
}

/// A change to a partition's leader, ISR, ELR or replicas.
#[derive(Clone, Debug, Hash)]
pub struct PartitionDecision {
    pub partition: TopicPartition,
    pub before: Rc<PartitionRegistration>,
    pub after: Rc<PartitionRegistration>,
    pub trigger: ChangeTrigger,
    /// Set when a new leader was elected.
    pub elected: Option<Elected>,
    pub min_isr: u32,
}

/// What made the controller look at a partition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ChangeTrigger {
    BrokerFenced(NodeId),
    BrokerUnfenced(NodeId),
    ControlledShutdown(NodeId),
    /// The broker registered again after a clean shutdown, or with ELR off.
    BrokerRestarted(NodeId),
    UncleanShutdown(NodeId),
    BrokerUnregistered(NodeId),
    /// The broker has put the replica in a directory that it has not registered.
    UnknownDirectory(NodeId),
    /// The leader asked, by AlterPartition.
    LeaderProposal,
    PeriodicElection(ElectionType),
    RequestedElection(ElectionType),
    Reassignment,
    ReassignmentCancelled,
}

/// On what grounds a replica became leader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Elected {
    FromIsr,
    FromElr,
    /// The ISR and the ELR were empty. This election is unclean, and happens whatever
    /// `unclean.leader.election.enable` says.
    LastKnownLeader,
    Unclean,
}

impl From<Decision> for NoteKind {
    fn from(decision: Decision) -> Self {
        Self::Decided(decision)
    }
}
