//! What a broker asks of the active controller.

use crate::ids::{
    BrokerEpoch, Cause, LeaderEpoch, NodeId, Offset, PartitionEpoch, Text, TopicPartition, Uuid,
};

/// A broker that has started asks to join the cluster. The answer is its new broker epoch.
#[derive(Clone, Debug, Hash)]
pub struct BrokerRegistrationRequest {
    pub broker: NodeId,
    pub cluster_id: Uuid,
    pub incarnation: Uuid,
    pub rack: Option<Text>,
    /// Its one log directory.
    pub directory: Uuid,
    /// The broker's last epoch, if it shut down cleanly. Without it, the controller must assume
    /// that the broker has lost unflushed records (KIP-966).
    pub previous_epoch: Option<BrokerEpoch>,
}

/// Keeps a broker's session alive, and asks to be unfenced or to shut down.
#[derive(Clone, Copy, Debug, Hash)]
pub struct BrokerHeartbeatRequest {
    pub broker: NodeId,
    pub broker_epoch: BrokerEpoch,
    /// The last metadata offset that the broker has applied.
    pub metadata_offset: Offset,
    pub want_fence: bool,
    pub want_shut_down: bool,
}

#[derive(Clone, Copy, Debug, Hash)]
pub struct BrokerHeartbeatResponse {
    pub is_caught_up: bool,
    pub is_fenced: bool,
    pub should_shut_down: bool,
}

/// A leader asks to change ISRs, which only the controller may do (KIP-497).
#[derive(Clone, Debug, Hash)]
pub struct AlterPartitionRequest {
    pub broker: NodeId,
    pub broker_epoch: Option<BrokerEpoch>,
    pub proposals: Vec<IsrProposal>,
}

/// A broker tells the controller which of its directories holds some replicas (KIP-858).
#[derive(Clone, Debug, Hash)]
pub struct AssignReplicasToDirsRequest {
    pub broker: NodeId,
    pub broker_epoch: Option<BrokerEpoch>,
    pub directory: Uuid,
    pub partitions: Vec<TopicPartition>,
}

/// The ISR that a leader wants for one partition. The epochs say which state it started from.
#[derive(Clone, Debug, Hash)]
pub struct IsrProposal {
    pub partition: TopicPartition,
    pub topic_id: Uuid,
    pub leader_epoch: LeaderEpoch,
    pub partition_epoch: PartitionEpoch,
    /// Each member with the broker epoch that it last fetched under, where known.
    pub isr: Vec<(NodeId, Option<BrokerEpoch>)>,
    /// Whether it adds a member. Only the leader reads this, for its metrics.
    pub expands: bool,
    pub cause: Cause,
}

/// A partition's state once the controller has accepted a proposal.
#[derive(Clone, Debug, Hash)]
pub struct AlteredPartition {
    pub leader_epoch: LeaderEpoch,
    pub partition_epoch: PartitionEpoch,
    pub isr: Vec<NodeId>,
}
