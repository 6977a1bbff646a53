//! The RPCs that a group coordinator answers.

use std::rc::Rc;

use super::{ErrorCode, ProducerIdAndEpoch, Request, Response};
use crate::collections::{SortedMap, SortedSet};
use crate::group::{Assignor, GroupMetadata};
use crate::sim::Cause;
use crate::types::{Epoch, Millis, NodeId, Offset, Text, TopicPartition};

pub type Partitions = Rc<SortedSet<TopicPartition>>;
pub type Offsets = Rc<SortedMap<TopicPartition, CommittedOffset>>;

/// The generation of a classic member that has none, and of a tool.
pub const NO_GENERATION: Epoch = -1;
pub const JOIN_EPOCH: Epoch = 0;
pub const LEAVE_EPOCH: Epoch = -1;
/// A static member leaves, and its partitions wait for its return.
pub const STATIC_LEAVE_EPOCH: Epoch = -2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum GroupProtocol {
    #[default]
    Classic,
    /// KIP-848.
    Consumer,
    /// KIP-932.
    Share,
}

impl GroupProtocol {
    pub fn name(self) -> &'static str {
        ["Classic", "Consumer", "Share"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GroupState {
    Empty,
    PreparingRebalance,
    CompletingRebalance,
    Assigning,
    Reconciling,
    Stable,
}

impl GroupState {
    pub const NAMES: [&str; 6] = [
        "Empty",
        "PreparingRebalance",
        "CompletingRebalance",
        "Assigning",
        "Reconciling",
        "Stable",
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CommittedOffset {
    pub offset: Offset,
    /// Of the record before it, so that the next reader can detect truncation.
    pub leader_epoch: Option<Epoch>,
    /// When the client made the commit.
    pub at: Millis,
}

/// What a member says of itself when it joins.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Subscription {
    pub protocol: GroupProtocol,
    pub client_id: Text,
    pub instance: Option<Text>,
    pub topics: Vec<Text>,
    pub rack: Option<Text>,
    /// A classic member's, most wanted first.
    pub assignors: Vec<Assignor>,
    /// `group.remote.assignor`, or empty.
    pub remote_assignor: Text,
    /// Only a classic member chooses its own.
    pub session_timeout: Millis,
    pub rebalance_timeout: Millis,
    /// What a classic member holds on to through the rebalance.
    pub owned: Partitions,
    /// What it was last given, and in which generation, for the sticky assignors.
    pub previous: Partitions,
    pub generation: Epoch,
}

#[derive(Clone, Debug)]
pub struct GroupRequest {
    pub group: Text,
    /// Empty for a tool, and for a classic member that has none yet.
    pub member: Text,
    pub instance: Option<Text>,
    /// A classic generation, or a member epoch.
    pub epoch: Epoch,
    pub call: GroupCall,
    pub cause: Cause,
}

#[derive(Clone, Debug)]
pub enum GroupCall {
    JoinGroup(Rc<Subscription>),
    /// The leader's carries every member's assignment.
    SyncGroup(Vec<(Text, Partitions)>),
    Heartbeat,
    LeaveGroup,
    /// ConsumerGroupHeartbeat or ShareGroupHeartbeat. `owned` is sent when it has changed.
    MemberHeartbeat {
        subscription: Rc<Subscription>,
        owned: Option<Partitions>,
    },
    OffsetCommit(Offsets),
    /// With the `transactional.id` and its producer.
    TxnOffsetCommit(Offsets, Text, ProducerIdAndEpoch),
    /// With `require_stable` the answer waits for commits that are being replicated.
    OffsetFetch {
        require_stable: bool,
    },
    OffsetDelete(Partitions),
    AlterShareGroupOffsets(Offsets),
    DescribeGroups,
    DeleteGroups,
}

impl GroupCall {
    pub fn api_name(&self) -> &'static str {
        match self {
            Self::JoinGroup(_) => "JoinGroup",
            Self::SyncGroup(_) => "SyncGroup",
            Self::Heartbeat => "Heartbeat",
            Self::LeaveGroup => "LeaveGroup",
            Self::MemberHeartbeat { subscription, .. } => match subscription.protocol {
                GroupProtocol::Share => "ShareGroupHeartbeat",
                _ => "ConsumerGroupHeartbeat",
            },
            Self::OffsetCommit(_) => "OffsetCommit",
            Self::TxnOffsetCommit(..) => "TxnOffsetCommit",
            Self::OffsetFetch { .. } => "OffsetFetch",
            Self::OffsetDelete(_) => "OffsetDelete",
            Self::AlterShareGroupOffsets(_) => "AlterShareGroupOffsets",
            Self::DescribeGroups => "DescribeGroups",
            Self::DeleteGroups => "DeleteGroups",
        }
    }

    /// The request as a tool sends it, from outside the group.
    pub fn about(self, group: &Text) -> Request {
        Request::Group(Box::new(GroupRequest {
            group: group.clone(),
            member: Text::default(),
            instance: None,
            epoch: NO_GENERATION,
            call: self,
            cause: None,
        }))
    }
}

#[derive(Clone, Debug)]
pub struct GroupResponse {
    pub result: Result<GroupAnswer, ErrorCode>,
    pub cause: Cause,
}

impl GroupResponse {
    pub fn wrap(result: Result<GroupAnswer, ErrorCode>, cause: Cause) -> Response {
        Response::Group(Box::new(Self { result, cause }))
    }
}

#[derive(Clone, Debug)]
pub enum GroupAnswer {
    Done,
    /// `MEMBER_ID_REQUIRED`, with the id to join again under.
    MemberIdRequired(Text),
    Joined(Joined),
    Synced(Partitions),
    Assignment {
        epoch: Epoch,
        partitions: Partitions,
        heartbeat_interval: Millis,
    },
    Offsets(Offsets),
    /// `UNSTABLE_OFFSET_COMMIT` for these partitions: an open transaction has offsets for them.
    UnstableOffsets(Offsets, Partitions),
    Description(GroupDescription),
}

#[derive(Clone, Debug)]
pub struct Joined {
    pub member: Text,
    pub generation: Epoch,
    pub assignor: Option<Assignor>,
    /// Empty for all but the leader.
    pub members: Vec<(Text, Rc<Subscription>)>,
    /// A static leader has returned, and the assignment stands.
    pub skip_assignment: bool,
}

#[derive(Clone, Debug)]
pub struct GroupDescription {
    pub id: Text,
    pub coordinator: NodeId,
    pub state: GroupState,
    pub metadata: GroupMetadata,
}
