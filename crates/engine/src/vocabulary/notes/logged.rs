//! What a process writes to its own log, with each field as it was at that moment.
//!
//! The other notes tell the true story, and some know more than any process could. These hold only
//! what Kafka prints, which is all that an operator has. Each names the story's note as its cause.

use std::rc::Rc;

use super::{Departure, Exit, NoteKind};
use crate::channels::Lane;
use crate::errors::ErrorCode;
use crate::ids::{
    GroupEpoch, LeaderEpoch, NodeId, Offset, PartitionEpoch, ProducerIdAndEpoch, Text,
    TopicPartition,
};
use crate::internal_topics::{Partitions, Subscription};
use crate::metadata::PartitionRegistration;
use crate::time::Millis;

/// A line of a process's log, or a few lines that always come together.
#[derive(Clone, Debug, Hash)]
pub enum Logged {
    Lifecycle(LifecycleLine),
    Replica(TopicPartition, ReplicaLine),
    Quorum(QuorumLine),
    /// By the coordinator of the group, which is stored in that partition.
    Group {
        group: Text,
        stored_in: TopicPartition,
        line: GroupLine,
    },
    TransactionInitialized {
        id: Text,
        stored_in: TopicPartition,
        producer: ProducerIdAndEpoch,
    },
    TransactionTimedOut {
        id: Text,
    },
    Client(Rc<ClientName>, ClientLine),
    /// A connection that a server opened to `node` has ended.
    Disconnected {
        lane: Lane,
        node: NodeId,
        reason: Disconnection,
    },
    /// An application logs what its client has thrown, or given to a callback.
    Application(ApplicationLine),
    /// The disk had no room, and the process halts.
    WriteFailed(DiskWrite),
}

impl From<Logged> for NoteKind {
    fn from(line: Logged) -> Self {
        Self::Logged(Box::new(line))
    }
}

/// The steps of a server's start and stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LifecycleLine {
    /// A node that is no broker has nothing to wait for.
    ControllerStarted,
    RecoveringLogs(u64),
    Registered,
    RegistrationTimedOut,
    CaughtUp,
    HeartbeatTimedOut,
    BeginningControlledShutdown,
    ShuttingDown {
        is_controlled: bool,
    },
    ShutDown,
}

#[derive(Clone, Debug, Hash)]
pub enum ReplicaLine {
    /// A leader epoch begins here, as leader or as follower.
    EpochStarted {
        state: Rc<PartitionRegistration>,
        /// None if this process has only just opened the replica.
        previous: Option<(Option<NodeId>, LeaderEpoch)>,
        log_end: Offset,
        high_watermark: Offset,
        is_under_min_isr: bool,
    },
    /// `laggards` has where each one's log ends, if it has fetched from this leader.
    ShrinkingIsr {
        isr: Vec<NodeId>,
        laggards: Vec<(NodeId, Option<Offset>)>,
        log_end: Offset,
        high_watermark: Offset,
    },
    IsrUpdated {
        isr: Vec<NodeId>,
        partition_epoch: PartitionEpoch,
        is_under_min_isr: bool,
    },
    NotEnoughReplicas {
        isr: Vec<NodeId>,
        min_isr: u32,
    },
    /// The replica is about to drop records that consumers could read.
    TruncatingCommitted {
        to: Offset,
        high_watermark: Offset,
    },
    /// Retention is about to delete every segment, so an empty one begins at this offset.
    RolledForRetention(Offset),
}

#[derive(Clone, Debug, Hash)]
pub enum QuorumLine {
    /// `from` is none as the process starts.
    Transition {
        from: Option<QuorumState>,
        to: QuorumState,
        epoch: LeaderEpoch,
        leader: Option<NodeId>,
    },
    Activated(LeaderEpoch),
    /// The controller that was active in `epoch` has heard of a later one.
    Deposed {
        epoch: LeaderEpoch,
        new_epoch: LeaderEpoch,
        leader: Option<NodeId>,
    },
    /// The controller that was active in this epoch has tried to write after its Raft client
    /// resigned.
    WriteRefused(LeaderEpoch),
    SessionTimedOut(NodeId),
    UncleanElection {
        partition: TopicPartition,
        before: Rc<PartitionRegistration>,
        after: Rc<PartitionRegistration>,
    },
}

/// A node's role in the quorum, without what it keeps for that role.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum QuorumState {
    Unattached,
    Follower,
    Prospective,
    Candidate,
    Leader,
    Resigned,
}

#[derive(Clone, Debug, Hash)]
pub enum GroupLine {
    PreparingRebalance {
        generation: GroupEpoch,
        trigger: RebalanceTrigger,
    },
    /// With no members, the group is empty.
    Stabilized {
        generation: GroupEpoch,
        members: u32,
    },
    /// `in_classic_group` is false for a classic member of a consumer group.
    MemberRemoved {
        member: Rc<Subscription>,
        departure: Departure,
        in_classic_group: bool,
    },
    /// These members of a classic group did not join again in time.
    NotRejoined(Vec<Rc<Subscription>>),
}

/// What made a classic group rebalance.
#[derive(Clone, Debug, Hash)]
pub enum RebalanceTrigger {
    Added(Rc<Subscription>),
    /// A member joined again, with a subscription that differs.
    Updated(Rc<Subscription>),
    LeaderRejoined(Rc<Subscription>),
    Removed(Rc<Subscription>, Departure),
    Other,
}

/// What a client puts before each of its lines.
#[derive(Clone, Debug, Hash)]
pub enum ClientName {
    Producer { client_id: Text, transactional_id: Option<Text> },
    Consumer { group: Text, member: Rc<Subscription> },
}

#[derive(Clone, Debug, Hash)]
pub enum ClientLine {
    /// `id` is the client's own number for its connection to `broker`.
    Disconnected {
        id: i32,
        broker: NodeId,
        reason: Disconnection,
    },
    /// With `is_unanswered`, the error is the producer's own, for a connection that ended.
    Retrying {
        partition: TopicPartition,
        broker: NodeId,
        error: ErrorCode,
        attempts_left: u64,
        is_unanswered: bool,
    },
    /// The leader found a batch too large, so it is sent again in parts.
    Splitting {
        partition: TopicPartition,
        attempts_left: u64,
    },
    CoordinatorLost(NodeId, CoordinatorLoss),
    Assigned(Partitions),
    Revoked(Partitions),
    Lost(Partitions),
    PollTimedOut,
    /// A classic member fails a commit by itself, because it is not in its group just now.
    CommitWithoutGroup,
    CommitRefused {
        partition: TopicPartition,
        offset: Offset,
        error: ErrorCode,
    },
    OffsetReset(TopicPartition, Offset),
    OutOfRange {
        partition: TopicPartition,
        offset: Offset,
        resets: bool,
    },
    TruncationDetected {
        partition: TopicPartition,
        from: Offset,
        to: Offset,
    },
    /// With `auto.offset.reset=none`. The leader may not know where the logs diverge.
    TruncationWithoutReset {
        partition: TopicPartition,
        from: Offset,
        to: Option<Offset>,
    },
}

/// The failures of a send that people search for. A record that cannot be read has the story's note.
#[derive(Clone, Debug, Hash)]
pub enum ApplicationLine {
    Expired {
        partition: TopicPartition,
        records: u32,
    },
    /// `topic` is none if a partition of it was asked for.
    NoMetadata {
        topic: Option<Text>,
        waited: Millis,
    },
    TooLarge,
}

/// Why a classic consumer gives its coordinator up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CoordinatorLoss {
    Disconnected,
    Refused(ErrorCode),
    /// No heartbeat was answered for `session.timeout.ms`.
    Silent,
}

/// How a connection ended, as the process that opened it sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Disconnection {
    /// Nothing listens on the port.
    Refused,
    /// The other end closed it.
    Closed,
    /// TCP's handshake got no answer.
    SetupTimedOut,
    RequestTimedOut,
    /// This end no longer wanted it, which is not logged.
    Dropped,
}

impl Disconnection {
    /// How far back a fault may lie that ends a connection in this way.
    pub(crate) fn longest_delay(self) -> Millis {
        match self {
            // A broker's port stays closed from its stop until it is unfenced again.
            Self::Refused => Millis::MAX,
            Self::Closed | Self::Dropped => 1_000,
            Self::SetupTimedOut | Self::RequestTimedOut => 30_000,
        }
    }
}

/// What a server writes to its disk.
#[derive(Clone, Debug, Hash)]
pub enum DiskWrite {
    Append(TopicPartition),
    HighWatermarks,
    MetadataLog,
    QuorumState,
    /// The files that a node writes as it starts.
    StartUp,
}

impl DiskWrite {
    /// How the process ends if the write fails.
    pub(crate) fn failure(&self) -> Exit {
        match self {
            Self::Append(_) | Self::HighWatermarks => Exit::LogDirFailed,
            Self::MetadataLog | Self::QuorumState | Self::StartUp => Exit::MetadataLogFailed,
        }
    }
}
