//! The RPCs that a group coordinator answers.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{Request, Response};
use crate::config::Assignor;
use crate::errors::ErrorCode;
use crate::ids::{Cause, GroupEpoch, NO_GENERATION, NodeId, ProducerIdAndEpoch, Text};
use crate::internal_topics::{
    GroupMetadata, GroupProtocol, Offsets, Partitions, Subscription, TransactionVersion,
};
use crate::time::Millis;

/// A request to a group's coordinator: the fields that all of them share, and the call.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct GroupRequest {
    pub group: Text,
    /// The member id. Empty for a tool, and for a classic member that has none yet.
    pub member: Text,
    /// `group.instance.id`, which makes the member a static one (KIP-345).
    pub instance: Option<Text>,
    /// A classic generation, or a member epoch.
    pub epoch: GroupEpoch,
    pub call: GroupCall,
    pub cause: Cause,
}

/// Which of the group APIs is called, with the fields that only it has.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub enum GroupCall {
    JoinGroup(Rc<Subscription>),
    /// From the group's leader it carries every member's assignment, and from the others nothing.
    SyncGroup(Vec<(Text, ClassicAssignment)>),
    Heartbeat,
    LeaveGroup,
    /// ConsumerGroupHeartbeat or ShareGroupHeartbeat. `owned` is sent when it has changed.
    MemberHeartbeat {
        subscription: Rc<Subscription>,
        owned: Option<Partitions>,
    },
    OffsetCommit(Offsets),
    /// With the `transactional.id` and its producer.
    TxnOffsetCommit(Offsets, Text, ProducerIdAndEpoch, TransactionVersion),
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

#[derive(Clone, Debug, Hash)]
pub struct GroupResponse {
    pub result: Result<GroupAnswer, ErrorCode>,
    pub cause: Cause,
}

impl GroupResponse {
    pub(crate) fn wrap(result: Result<GroupAnswer, ErrorCode>, cause: Cause) -> Response {
        Response::Group(Box::new(Self { result, cause }))
    }
}

/// What a coordinator answers to a [`GroupCall`].
#[derive(Clone, Debug, Hash)]
pub enum GroupAnswer {
    Done,
    /// `MEMBER_ID_REQUIRED`, with the id to join again under.
    MemberIdRequired(Text),
    Joined(Joined),
    Synced(ClassicAssignment),
    Assignment {
        epoch: GroupEpoch,
        partitions: Partitions,
        heartbeat_interval: Millis,
    },
    Offsets(Offsets),
    /// `UNSTABLE_OFFSET_COMMIT` for these partitions: an open transaction has offsets for them.
    UnstableOffsets(Offsets, Partitions),
    Description(GroupDescription),
}

/// What a classic group's leader gives one member.
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub struct ClassicAssignment {
    pub partitions: Partitions,
    /// What a real leader wrote, which the coordinator passes on unread.
    pub bytes: Option<Rc<[u8]>>,
}

/// A JoinGroup response.
#[derive(Clone, Debug, Hash)]
pub struct Joined {
    pub member: Text,
    pub generation: GroupEpoch,
    pub assignor: Option<Assignor>,
    /// None in a group whose coordinator does the assigning.
    pub leader: Option<Text>,
    /// Every member's subscription, for the leader to assign by. Empty for the other members.
    pub members: Vec<(Text, Rc<Subscription>)>,
    /// A static leader has returned, and the assignment stands.
    pub skip_assignment: bool,
}

#[derive(Clone, Debug, Hash)]
pub struct GroupDescription {
    pub id: Text,
    pub coordinator: NodeId,
    pub state: GroupState,
    pub metadata: GroupMetadata,
}

/// A group's state, as tools show it. `PreparingRebalance` and `CompletingRebalance` belong to
/// classic groups, and `Assigning` and `Reconciling` to KIP-848 groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GroupState {
    Empty,
    PreparingRebalance,
    CompletingRebalance,
    Assigning,
    Reconciling,
    Stable,
}

impl GroupState {
    pub(crate) const NAMES: [&str; 6] = [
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
