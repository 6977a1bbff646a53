//! A group: the part that is written to the log, and the part that a failover loses.

use std::rc::Rc;

use super::shard::GroupContext;
use crate::channels::ReplyTo;
use crate::collections::SortedMap;
use crate::config::GroupSettings;
use crate::errors::ErrorCode;
use crate::ids::{Cause, HostId, OFFSETS_TOPIC, Text, TopicPartition};
use crate::internal_topics::{
    GroupMetadata, GroupProtocol, Member, MemberState, Offsets, partition_for,
};
use crate::notes::{GroupEvent, GroupLine, Logged};
use crate::protocol::GroupState;
use crate::time::{Countdown, Millis};

/// A member's timers and waiting request. None of this is stored.
#[derive(Clone, Debug, Hash)]
pub struct MemberSession {
    pub expiry: Countdown,
    /// The time that the member has to sync, rejoin or give partitions up.
    pub rebalance: Option<Countdown>,
    /// A JoinGroup or SyncGroup that waits for the other members.
    pub parked: Option<ReplyTo>,
}

/// Where a classic group is in a rebalance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ClassicPhase {
    /// No rebalance is under way. Groups of the other protocols are always in this phase.
    Settled,
    /// A group that was empty waits `group.initial.rebalance.delay.ms` for more members, and again
    /// for as long as more arrive, up to the rebalance timeout.
    InitialDelay { delay: Countdown, has_newcomer: bool },
    /// Waiting for every member's JoinGroup.
    Joining(Countdown),
    /// Waiting for the leader's assignment to arrive and be stored.
    Syncing,
}

/// A group of any protocol, as its coordinator holds it.
#[derive(Clone, Debug, Hash)]
pub struct Group {
    pub(crate) id: Text,
    /// The members, epochs and assignment, which are written to the log.
    pub metadata: GroupMetadata,
    /// The committed offsets, as of the high watermark.
    pub(crate) offsets: Offsets,
    pub(crate) settings: Rc<GroupSettings>,
    /// By member id. An id that was handed out and not yet used has a session and no member.
    pub sessions: SortedMap<Text, MemberSession>,
    pub phase: ClassicPhase,
    pub(super) rebalancing_since: Millis,
    /// Why each client last stopped being a member.
    pub(super) departures: SortedMap<HostId, Cause>,
    /// When the group asked for each partition's share state to be initialized.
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
            phase: ClassicPhase::Settled,
            rebalancing_since: 0,
            departures: SortedMap::new(),
            initializing: SortedMap::new(),
        }
    }

    /// The state that Kafka's tools would show.
    pub fn state(&self) -> GroupState {
        let GroupMetadata { protocol, epoch, assignment_epoch, members, .. } = &self.metadata;
        let is_reconciled =
            |member: &Rc<Member>| member.state == MemberState::Stable && member.epoch == *epoch;
        match self.phase {
            ClassicPhase::InitialDelay { .. } | ClassicPhase::Joining(_) => {
                GroupState::PreparingRebalance
            }
            ClassicPhase::Syncing => GroupState::CompletingRebalance,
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

    /// The id of the member that has this `group.instance.id`.
    pub(super) fn static_member(&self, instance: &Option<Text>) -> Option<Text> {
        instance.as_ref()?;
        let mut members = self.metadata.members.iter();
        members.find(|(_, held)| held.subscription.instance == *instance).map(|(id, _)| id.clone())
    }

    /// The member with this id. An unknown id is fenced if another member now has its instance id.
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

    pub(super) fn note(&self, cx: &mut GroupContext, event: GroupEvent, cause: Cause) -> Cause {
        cx.ctx.note(event.of(&self.id), &[cause])
    }

    pub(super) fn log(&self, cx: &mut GroupContext, line: GroupLine, cause: Cause) {
        if let Some(stored_in) = partition_for(cx.image, OFFSETS_TOPIC, &self.id) {
            cx.ctx.log(Logged::Group { group: self.id.clone(), stored_in, line }, cause);
        }
    }
}
