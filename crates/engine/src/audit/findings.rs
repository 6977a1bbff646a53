//! What the auditor reports: losses that Kafka allows, and violations that it does not.

use super::{GroupViolation, TxnViolation};
use crate::log::RecordId;
use crate::types::{Epoch, NodeId, Offset, Text, TopicPartition};

/// One bug breaks many checks; the first few tell the story.
pub(super) const VIOLATIONS_KEPT: usize = 16;

#[derive(Clone, Debug)]
pub enum AuditNote {
    /// Acknowledged records that the leader's log does not hold. `first_offset` is none with acks=0.
    Lost {
        partition: TopicPartition,
        first: RecordId,
        first_offset: Option<Offset>,
        count: u32,
        reason: LossReason,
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
            | Self::Found { partition, .. }
            | Self::Duplicated { partition, .. }
            | Self::Reordered { partition, .. } => Some(partition),
            Self::SinkRepeated { .. } | Self::Violation(_) => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Excuse {
    UncleanElection,
    LastKnownLeaderElected,
    /// At least min ISR replicas lost data from their disks or page caches.
    TooManyDisksLostData {
        min_isr: u32,
    },
    /// With ELR off, the last ISR member leads again even if it lost data.
    ElrDisabled,
    MinIsrChanged,
    /// A voter's disk was wiped, so committed metadata may be gone.
    MetadataLost,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Violation {
    TwoQuorumLeaders {
        epoch: Epoch,
    },
    VotedTwice {
        voter: NodeId,
        epoch: Epoch,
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
    /// After the broker compacted its log, some key's latest committed value was another.
    CleanerChangedValue(TopicPartition, NodeId),
    Group(Text, GroupViolation),
    Transaction(TxnViolation),
}
