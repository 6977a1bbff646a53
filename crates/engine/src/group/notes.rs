//! What coordinators, consumers and the auditor note about a group.

use super::Assignor;
use crate::client::ClientError;
use crate::protocol::{ErrorCode, GroupProtocol, OffsetSpec, Partitions};
use crate::sim::{HostId, NoteKind};
use crate::types::{Epoch, Millis, NodeId, Offset, Text, TopicPartition};

#[derive(Clone, Debug)]
pub struct GroupNote {
    /// Empty for a consumer that has none.
    pub group: Text,
    pub event: GroupEvent,
}

#[derive(Clone, Debug)]
pub enum GroupEvent {
    // By the coordinator.
    /// This broker took the group over, and read it back from `__consumer_offsets`.
    Loaded {
        members: u32,
    },
    MemberJoined(HostId),
    /// It took its instance's place and partitions, without a rebalance.
    StaticMemberReturned(HostId),
    MemberRemoved(HostId, Departure),
    RebalanceStarted(RebalanceReason),
    RebalanceCompleted {
        generation: Epoch,
        members: u32,
        assignor: Option<Assignor>,
        took: Millis,
    },
    /// The coordinator chose where partitions should end up. Members get there one by one.
    TargetAssigned {
        epoch: Epoch,
        members: u32,
        assignor: Assignor,
    },
    /// A live group changed protocol.
    Migrated(GroupProtocol),
    /// This member of the consumer protocol came before a classic group's first generation.
    UpgradeTooEarly(HostId),
    /// A commit that followed this note is lower than the one before it.
    OffsetMovedBack {
        partition: TopicPartition,
        from: Offset,
        to: Offset,
        by: HostId,
    },
    OffsetsExpired {
        count: u32,
        retention: Millis,
    },

    // By the leader of a share group's partition.
    /// With `reset`, there was no start offset yet and `share.auto.offset.reset` chose it.
    ShareStateLoaded {
        partition: TopicPartition,
        start: Offset,
        reset: bool,
    },
    /// Locked records that were not accepted. Unless archived, they will be delivered again.
    Released {
        partition: TopicPartition,
        offset: Offset,
        count: u32,
        holder: HostId,
        reason: Release,
        deliveries: u16,
        is_archived: bool,
        is_at_limit: bool,
    },

    /// The broker has this many share sessions (`group.share.max.share.sessions`).
    SessionRefused(HostId, u64),

    // By either that leader or a consumer.
    /// The offset to read next has been deleted.
    FellOffLog {
        partition: TopicPartition,
        offset: Offset,
    },

    // By a consumer.
    Assigned(Partitions),
    /// `lost` partitions were taken from it, and another member may be reading them already.
    Revoked {
        partitions: Partitions,
        lost: bool,
    },
    /// The application did not poll for this long (`max.poll.interval.ms`).
    PollTimedOut(Millis),
    /// The coordinator's answer told it that it is no longer a member.
    Evicted(ErrorCode),
    CommitFailed(ClientError),
    AcknowledgeFailed(ClientError),
    /// `auto.offset.reset` placed it at `offset`, and did likewise in `others` more partitions.
    OffsetReset {
        partition: TopicPartition,
        offset: Offset,
        others: u32,
        policy: OffsetSpec,
        reason: ResetReason,
    },
    /// The leader of a classic group sees that what it assigned by has changed, and rejoins.
    TopicChanged {
        topic: Text,
        change: TopicChange,
    },
    /// The topic was deleted and created again, and the consumer keeps its old position.
    ReadsNamesake {
        partition: TopicPartition,
        offset: Offset,
    },
    /// A classic consumer has no coordinator, and until it has, it follows no new leader.
    LeaderNotFollowed {
        partition: TopicPartition,
        leader: NodeId,
    },
    /// It has seen leader epoch `awaited`, and takes metadata with an earlier one for stale.
    AwaitsLeaderEpoch {
        partition: TopicPartition,
        awaited: Epoch,
        reported: Epoch,
    },
    /// A broker that was behind has left it without the leader's address, and it does not ask again.
    AwaitsMetadata {
        partition: TopicPartition,
        max_age: Millis,
    },
    /// The new leader's log lacks offsets `to..from`, which it had read.
    Rewound {
        partition: TopicPartition,
        from: Offset,
        to: Offset,
    },
    /// The leader has sent it to a follower in its `client.rack`.
    ReadsFromFollower {
        partition: TopicPartition,
        follower: NodeId,
    },
    FollowerLost {
        partition: TopicPartition,
        follower: NodeId,
    },
    ReadsFromLeader {
        partition: TopicPartition,
        leader: NodeId,
    },
    /// The application closes the consumer and exits.
    PollThrew(ClientError),

    // By the auditor.
    /// Nobody in the group was reading these partitions, the longest-waiting for this long.
    Resumed {
        partitions: u32,
        stood_still: Millis,
    },
    /// The group went on past records whose work was never finished. `was_received` tells those
    /// that a poll had returned from those that nobody ever read.
    Skipped {
        partition: TopicPartition,
        offset: Offset,
        count: u32,
        was_received: bool,
    },
    /// From this offset on, the group is doing work that it had finished before.
    Reprocessing {
        partition: TopicPartition,
        offset: Offset,
        by: HostId,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Departure {
    Left,
    /// No heartbeat came for the session timeout.
    SessionExpired(Millis),
    /// It did not rejoin, or give partitions up, within `max.poll.interval.ms`.
    MissedRebalance(Millis),
    /// This many others rejoined before it (`group.max.size`).
    GroupFull(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RebalanceReason {
    MembersChanged,
    /// It gave partitions up, or saw its topics change.
    MemberRejoined(HostId),
    /// The assignment could not be replicated.
    AssignmentNotStored,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TopicChange {
    /// It has this many partitions now.
    Partitions(i32),
    Racks,
    /// The consumer has gone back to `bootstrap.servers`, and knows no partitions.
    Forgotten,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResetReason {
    NoCommittedOffset,
    OutOfRange(Offset),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Release {
    /// The member released or rejected them.
    Acknowledged,
    LockExpired(Millis),
    SessionClosed,
}

impl GroupEvent {
    pub(crate) fn of(self, group: &Text) -> NoteKind {
        NoteKind::Group(GroupNote { group: group.clone(), event: self })
    }
}
