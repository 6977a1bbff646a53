//! What the auditor reports: losses that Kafka allows, and violations that it does not.

use crate::ids::{LeaderEpoch, NodeId, Offset, Text, TopicPartition};
use crate::log::RecordId;

/// A finding of the auditor.
#[derive(Clone, Debug, Hash)]
pub enum AuditNote {
    /// Acknowledged records that the leader's log does not hold. `first_offset` is none with
    /// acks=0.
    Lost {
        partition: TopicPartition,
        first: RecordId,
        first_offset: Option<Offset>,
        count: u32,
        reason: LossReason,
    },
    /// Preloaded records that the leader's log does not hold.
    PreloadedLost {
        partition: TopicPartition,
        count: u64,
    },
    /// Records that counted as lost have reached the leader's log after all.
    Found {
        partition: TopicPartition,
        count: u32,
    },
    /// The log holds these records once more, from `offset` on.
    Duplicated {
        partition: TopicPartition,
        first: RecordId,
        offset: Offset,
        count: u32,
    },
    /// These records are in the log behind ones that their producer sent later.
    Reordered {
        partition: TopicPartition,
        first: RecordId,
        offset: Offset,
        count: u32,
    },
    /// From this event on, a group writes to its outside sink what it has written before.
    SinkRepeated {
        group: Text,
        event: RecordId,
        is_ignored: bool,
    },
    Violation(Violation),
}

impl AuditNote {
    /// The partition whose records it is about.
    pub fn partition(&self) -> Option<&TopicPartition> {
        match self {
            Self::Lost { partition, .. }
            | Self::PreloadedLost { partition, .. }
            | Self::Found { partition, .. }
            | Self::Duplicated { partition, .. }
            | Self::Reordered { partition, .. } => Some(partition),
            Self::SinkRepeated { .. } | Self::Violation(_) => None,
        }
    }
}

/// How a record that counted as acknowledged came to be lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LossReason {
    /// acks=0 counts a record as sent once it is written to the socket.
    NeverConfirmed,
    /// acks=1 was answered by this broker alone, and the next leader did not have the record.
    OnlyOnLeader(NodeId),
    /// acks=all, under conditions in which Kafka does not promise to keep it.
    Excused(Excuse),
    /// acks=all with no excuse. A violation goes with it.
    Unexplained,
}

/// Why a partition's committed records are not guaranteed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Excuse {
    UncleanElection,
    /// With the ISR and the ELR both empty, the last known leader was elected.
    LastKnownLeaderElected,
    /// At least min ISR replicas lost data from their disks or page caches.
    TooManyDisksLostData {
        min_isr: u32,
    },
    /// With ELR off, the last ISR member leads again even if it lost data.
    ElrDisabled,
    /// The partition's effective `min.insync.replicas` changed.
    MinIsrChanged,
    /// A voter's disk was wiped, so committed metadata may be gone.
    MetadataLost,
}

/// A broken promise of Kafka's. It means a bug in the model, or a rule that a test has broken.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Violation {
    TwoQuorumLeaders {
        epoch: LeaderEpoch,
    },
    VotedTwice {
        voter: NodeId,
        epoch: LeaderEpoch,
    },
    /// A node counts as committed a metadata record that differs from the committed one.
    MetadataDiverged {
        node: NodeId,
    },
    LeaderLacksCommittedMetadata {
        leader: NodeId,
    },
    IsrOverlapsElr(TopicPartition),
    FencedBrokerInIsr(TopicPartition, NodeId),
    /// Below its high watermark, the broker holds something other than the leader does.
    ReplicasDisagree(TopicPartition, NodeId),
    /// A record that consumers could read is no longer in the leader's log.
    CommittedRecordRemoved(TopicPartition),
    AcknowledgedRecordLost(TopicPartition),
    /// An idempotent producer's batches are in the log twice, out of order, or from an older epoch.
    SequenceBroken(TopicPartition),
    /// The broker's log starts past every high watermark.
    UncommittedRecordDeleted(TopicPartition, NodeId),
    /// Compaction on this broker changed some key's latest committed value.
    CleanerChangedValue(TopicPartition, NodeId),
    Group(Text, GroupViolation),
    Transaction(TxnViolation),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum GroupViolation {
    /// Two current members both believe that they own the partition.
    TwoOwners(TopicPartition),
    /// An evicted member, or one of an old generation, was allowed to commit.
    OutsiderCommitted,
    /// A commit was acknowledged before it was replicated.
    CommitNotDurable,
    /// A consumer was given a record that is not committed.
    ReadUncommitted(TopicPartition),
    /// A share group was given a record again after its acknowledgement was confirmed.
    SettledRecordRedelivered(TopicPartition),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TxnViolation {
    /// One transaction was committed in one place and aborted in another.
    TwoOutcomes,
    /// A transaction completed, and its records here have no marker.
    Unmarked(TopicPartition),
    /// A read_committed consumer was given a record that is open or aborted.
    ReadUnstable(TopicPartition),
}
