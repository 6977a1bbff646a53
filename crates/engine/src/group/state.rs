//! A group: the part that is written to the log, and the part that a failover loses.

use std::rc::Rc;

use super::shard::Turn;
use super::{Assignor, GroupEvent, TopicLayout};
use crate::collections::{SortedMap, SortedSet};
use crate::config::GroupSettings;
use crate::protocol::{
    CommittedOffset, ErrorCode, GroupProtocol, GroupState, Offsets, Partitions, Subscription,
};
use crate::sim::{Cause, Countdown, HostId, ReplyTo};
use crate::types::{Epoch, Millis, Text, TopicPartition, Uuid};

/// What `__consumer_offsets` holds about a group. None is a tombstone.
#[derive(Clone, Debug)]
pub enum GroupRecord {
    /// The whole new state, where Kafka writes a record per member that changed.
    Metadata(Option<Rc<GroupMetadata>>),
    Offset(TopicPartition, Option<CommittedOffset>),
}

#[derive(Clone, Debug, Default)]
pub struct GroupMetadata {
    pub protocol: GroupProtocol,
    /// A classic group's generation, or the group epoch.
    pub epoch: Epoch,
    pub assignor: Option<Assignor>,
    pub members: SortedMap<Text, Rc<Member>>,
    /// The classic member that computes the assignment.
    pub leader: Option<Text>,
    /// When a classic group last became empty.
    pub emptied_at: Option<Millis>,
    /// The group epoch that the members' targets were computed for, and when.
    pub assignment_epoch: Epoch,
    pub assigned_at: Option<Millis>,
    /// The subscribed topics, as of the group epoch.
    pub topics: Vec<TopicLayout>,
    /// A share group's partitions that have state, each with its topic's id.
    pub initialized: Rc<SortedMap<TopicPartition, Uuid>>,
    /// What last set off a rebalance.
    pub cause: Cause,
}

/// How far a member is from its target assignment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MemberState {
    #[default]
    Stable,
    /// It has yet to give some partitions up.
    UnrevokedPartitions,
    /// It waits for another member to give some up.
    UnreleasedPartitions,
}

#[derive(Clone, Debug)]
pub struct Member {
    pub host: HostId,
    pub subscription: Rc<Subscription>,
    pub assigned: Partitions,
    // The rest is unused in a classic group.
    pub target: Partitions,
    pub epoch: Epoch,
    pub previous_epoch: Epoch,
    pub state: MemberState,
    /// What is assigned or not yet given up, each with the epoch in which it came.
    pub held: SortedMap<TopicPartition, Epoch>,
    /// Those of them whose topic is deleted. Kafka assigns by topic id, so they must be given up
    /// even if a new topic has the same name, and they keep nobody from that one.
    pub deleted: SortedSet<TopicPartition>,
}

impl Member {
    pub(super) fn new(host: HostId, subscription: Rc<Subscription>) -> Self {
        Self {
            host,
            subscription,
            assigned: Partitions::default(),
            target: Partitions::default(),
            epoch: 0,
            previous_epoch: -1,
            state: MemberState::Stable,
            held: SortedMap::new(),
            deleted: SortedSet::new(),
        }
    }

    pub fn is_classic(&self) -> bool {
        self.subscription.protocol == GroupProtocol::Classic
    }
}

#[derive(Clone, Debug)]
pub struct Session {
    pub expiry: Countdown,
    /// The time that it has to sync, rejoin or give partitions up.
    pub rebalance: Option<Countdown>,
    /// A JoinGroup or SyncGroup that waits for the other members.
    pub parked: Option<ReplyTo>,
}

/// Where a classic group is in a rebalance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Settled,
    /// An empty group waits for more members, and again for as long as more arrive.
    InitialDelay {
        delay: Countdown,
        has_newcomer: bool,
    },
    Joining(Countdown),
    Syncing,
}

#[derive(Clone, Debug)]
pub struct Group {
    pub id: Text,
    pub metadata: GroupMetadata,
    /// As of the high watermark.
    pub offsets: Offsets,
    pub settings: Rc<GroupSettings>,
    /// By member id. An id that was handed out and not yet used has a session and no member.
    pub sessions: SortedMap<Text, Session>,
    pub phase: Phase,
    pub(super) rebalancing_since: Millis,
    /// Why each client last stopped being a member.
    pub(super) departures: SortedMap<HostId, Cause>,
    /// When it asked for each partition's share state to be initialized.
    pub(super) initializing: SortedMap<TopicPartition, Millis>,
}

impl Group {
    pub(super) fn new(id: Text, settings: Rc<GroupSettings>) -> Self {
        Self {
            id,
            metadata: GroupMetadata::default(),
            offsets: Offsets::default(),
            settings,
            sessions: SortedMap::new(),
            phase: Phase::Settled,
            rebalancing_since: 0,
            departures: SortedMap::new(),
            initializing: SortedMap::new(),
        }
    }

    pub fn state(&self) -> GroupState {
        let GroupMetadata { protocol, epoch, assignment_epoch, members, .. } = &self.metadata;
        let is_reconciled =
            |member: &Rc<Member>| member.state == MemberState::Stable && member.epoch == *epoch;
        match self.phase {
            Phase::InitialDelay { .. } | Phase::Joining(_) => GroupState::PreparingRebalance,
            Phase::Syncing => GroupState::CompletingRebalance,
            _ if members.is_empty() => GroupState::Empty,
            _ if *protocol != GroupProtocol::Consumer => GroupState::Stable,
            _ if epoch > assignment_epoch => GroupState::Assigning,
            _ if members.values().all(is_reconciled) => GroupState::Stable,
            _ => GroupState::Reconciling,
        }
    }

    pub(super) fn is_classic(&self) -> bool {
        self.metadata.protocol == GroupProtocol::Classic
    }

    pub(super) fn member_mut(&mut self, id: &str) -> Option<&mut Member> {
        self.metadata.members.get_mut(id).map(Rc::make_mut)
    }

    pub(super) fn static_member(&self, instance: &Option<Text>) -> Option<Text> {
        instance.as_ref()?;
        let mut members = self.metadata.members.iter();
        members.find(|(_, held)| held.subscription.instance == *instance).map(|(id, _)| id.clone())
    }

    pub(super) fn check_member(
        &self,
        id: &Text,
        instance: &Option<Text>,
    ) -> Result<&Rc<Member>, ErrorCode> {
        match self.metadata.members.get(id) {
            Some(member) => Ok(member),
            None if self.static_member(instance).is_some() => Err(ErrorCode::FencedInstanceId),
            None => Err(ErrorCode::UnknownMemberId),
        }
    }

    pub(super) fn note(&self, turn: &mut Turn, event: GroupEvent, cause: Cause) -> Cause {
        turn.ctx.note(event.of(&self.id), &[cause])
    }
}
