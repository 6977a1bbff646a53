//! What `__consumer_offsets` holds: each group's members, and its committed offsets.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::collections::{SortedMap, SortedSet};
use crate::config::Assignor;
use crate::ids::{
    Cause, GroupEpoch, HostId, JOIN_EPOCH, LeaderEpoch, NO_GENERATION, Offset, Text,
    TopicPartition, Uuid,
};
use crate::time::Millis;

/// What `__consumer_offsets` holds about a group. None is a tombstone.
#[derive(Clone, Debug, Hash)]
pub enum GroupRecord {
    /// The whole new state, where Kafka writes a record per member that changed.
    Metadata(Option<Rc<GroupMetadata>>),
    Offset(TopicPartition, Option<CommittedOffset>),
}

/// A set of partitions that is cheap to clone.
pub type Partitions = Rc<SortedSet<TopicPartition>>;

/// A group's committed offsets.
pub type Offsets = Rc<SortedMap<TopicPartition, CommittedOffset>>;

/// Where a group will go on reading one partition (`OffsetAndMetadata`).
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CommittedOffset {
    /// The next offset to read, and not the last that was read.
    pub offset: Offset,
    /// The leader epoch of the record before `offset`, so that the next reader can detect
    /// truncation (KIP-320).
    pub leader_epoch: Option<LeaderEpoch>,
    /// When the client made the commit.
    pub at: Millis,
    /// Whatever a real application keeps with its offset.
    pub metadata: Option<Text>,
}

/// How a group's members agree on who reads what.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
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

/// A group's members and their assignments, as its coordinator stores them.
#[derive(Clone, Debug, Default, Hash)]
pub struct GroupMetadata {
    pub protocol: GroupProtocol,
    /// A classic group's generation, or the group epoch.
    pub epoch: GroupEpoch,
    pub assignor: Option<Assignor>,
    pub members: SortedMap<Text, Rc<Member>>,
    /// The classic member that computes the assignment.
    pub leader: Option<Text>,
    /// When a classic group last became empty.
    pub emptied_at: Option<Millis>,
    /// The group epoch that the members' targets were computed for, and when.
    pub assignment_epoch: GroupEpoch,
    pub assigned_at: Option<Millis>,
    /// The subscribed topics, as of the group epoch.
    pub topics: Vec<TopicLayout>,
    /// A share group's partitions that have state, each with its topic's id.
    pub initialized: Rc<SortedMap<TopicPartition, Uuid>>,
    /// What last set off a rebalance.
    pub cause: Cause,
}

/// One member of a group.
#[derive(Clone, Debug, Hash)]
pub struct Member {
    pub host: HostId,
    pub subscription: Rc<Subscription>,
    /// What the member may read now.
    pub assigned: Partitions,
    /// The same as a real leader wrote it, in a classic group.
    pub assignment_bytes: Option<Rc<[u8]>>,
    // The rest is unused in a classic group.
    /// What the member is to have once the group has converged (KIP-848).
    pub target: Partitions,
    pub epoch: GroupEpoch,
    pub previous_epoch: GroupEpoch,
    pub state: MemberState,
    /// What is assigned or not yet given up, each with the epoch in which it came.
    pub held: SortedMap<TopicPartition, GroupEpoch>,
    /// The held partitions whose topic is deleted. Kafka assigns by topic id, so they must be given
    /// up even if a new topic has the same name, and they do not block that topic's partitions.
    pub deleted: SortedSet<TopicPartition>,
}

impl Member {
    pub(crate) fn new(host: HostId, subscription: Rc<Subscription>) -> Self {
        Self {
            host,
            subscription,
            assigned: Partitions::default(),
            assignment_bytes: None,
            target: Partitions::default(),
            epoch: JOIN_EPOCH,
            previous_epoch: NO_GENERATION,
            state: MemberState::Stable,
            held: SortedMap::new(),
            deleted: SortedSet::new(),
        }
    }

    pub fn is_classic(&self) -> bool {
        self.subscription.protocol == GroupProtocol::Classic
    }
}

/// How far a member is from its target assignment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum MemberState {
    #[default]
    Stable,
    /// It has yet to give some partitions up.
    UnrevokedPartitions,
    /// It waits for another member to give some up.
    UnreleasedPartitions,
}

/// What a member says of itself when it joins.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Subscription {
    pub protocol: GroupProtocol,
    pub client_id: Text,
    pub instance: Option<Text>,
    pub topics: Vec<Text>,
    pub rack: Option<Text>,
    /// The assignors that a classic member supports, the preferred one first.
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
    pub generation: GroupEpoch,
    /// Only a real member has the rest. This is for a classic one that is no consumer, such as a
    /// Connect worker.
    pub protocol_type: Option<Text>,
    /// What it has for the leader, for each of `assignors`. The coordinator passes that on unread.
    pub assignor_bytes: Vec<Rc<[u8]>>,
    pub pattern: Option<TopicPattern>,
}

/// How a KIP-848 member with a regular expression subscribed. Its `topics` are those that it names
/// and those that match.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TopicPattern {
    pub regex: Text,
    pub named: Vec<Text>,
}

/// The facts about a topic that an assignment depends on. A change to them calls for a new
/// assignment.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct TopicLayout {
    pub name: Text,
    pub id: Uuid,
    /// How many partitions can be assigned. A topic that does not exist has none.
    pub partitions: i32,
    /// One for each partition, or empty where no broker has a rack.
    pub racks: Rc<Vec<Racks>>,
}

/// The racks of a partition's replicas. None stands for a broker whose rack is not known.
pub type Racks = SortedSet<Option<Text>>;
