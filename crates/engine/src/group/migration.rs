//! A live group that changes protocol, and the classic members of a consumer group meanwhile.

use std::rc::Rc;

use super::shard::{Outcome, Turn};
use super::{Group, GroupEvent, GroupMetadata, MemberState, Phase};
use crate::protocol::{
    ErrorCode, GroupAnswer, GroupProtocol, GroupRequest, GroupState, JOIN_EPOCH, Joined,
    Subscription,
};
use crate::sim::{Cause, HostId};
use crate::types::{Epoch, Text};

fn allows(turn: &Turn, direction: &str) -> bool {
    let policy = &turn.settings.migration_policy;
    policy.eq_ignore_ascii_case("bidirectional") || policy.eq_ignore_ascii_case(direction)
}

impl Group {
    /// Makes this a group of a heartbeat's protocol, if it may become one.
    pub(super) fn adopt_protocol(
        &mut self,
        turn: &mut Turn,
        host: HostId,
        protocol: GroupProtocol,
        epoch: Epoch,
        is_new: bool,
    ) -> Result<(), ErrorCode> {
        let may_convert =
            self.is_classic() && protocol == GroupProtocol::Consumer && epoch == JOIN_EPOCH;
        if self.metadata.protocol == protocol {
            return Ok(());
        } else if is_new || may_convert && self.metadata.members.is_empty() {
            self.metadata =
                GroupMetadata { protocol, epoch: 1, assignment_epoch: 1, ..Default::default() };
        } else if may_convert
            && allows(turn, "upgrade")
            && self.metadata.members.len() as u64 <= turn.settings.consumer_max_size
        {
            self.upgrade(turn, host)?;
        } else {
            return Err(ErrorCode::GroupIdNotFound);
        }
        self.phase = Phase::Settled;
        turn.stores_metadata = true;
        Ok(())
    }

    fn upgrade(&mut self, turn: &mut Turn, newcomer: HostId) -> Result<(), ErrorCode> {
        self.refuse_all_parked(turn, ErrorCode::RebalanceInProgress);
        // Kafka reads the members' subscriptions by the group's assignor, and throws if it has none.
        if self.metadata.assignor.is_none() {
            let cause = self.note(turn, GroupEvent::UpgradeTooEarly(newcomer), None);
            self.departures.insert(newcomer, cause);
            return Err(ErrorCode::UnknownServerError);
        }
        self.note(turn, GroupEvent::Migrated(GroupProtocol::Consumer), None);
        self.sessions.values_mut().for_each(|session| session.rebalance = None);
        let metadata = &mut self.metadata;
        let epoch = metadata.epoch;
        (metadata.protocol, metadata.leader) = (GroupProtocol::Consumer, None);
        (metadata.assignment_epoch, metadata.assigned_at) = (epoch, None);
        metadata.topics.clear();
        for member in metadata.members.values_mut().map(Rc::make_mut) {
            (member.epoch, member.previous_epoch) = (epoch, epoch);
            member.target = member.assigned.clone();
            member.deleted.clear();
            member.held = member.assigned.iter().map(|it| (it.clone(), epoch)).collect();
        }
        self.refresh_topics(turn);
        Ok(())
    }

    /// Whether the last member of the consumer protocol is gone, and classic ones are left.
    pub(super) fn may_downgrade(&self, turn: &Turn) -> bool {
        let members = &self.metadata.members;
        !members.is_empty()
            && members.values().all(|member| member.is_classic())
            && members.len() as u64 <= turn.settings.classic_max_size
            && allows(turn, "downgrade")
    }

    /// A rebalance follows unless nobody departed and every member has its target.
    pub(super) fn downgrade(&mut self, turn: &mut Turn, departure: Cause) {
        let is_settled = departure.is_none() && self.state() == GroupState::Stable;
        let cause = self.note(turn, GroupEvent::Migrated(GroupProtocol::Classic), departure);
        self.metadata.assignor = self.elect_assignor();
        let metadata = &mut self.metadata;
        metadata.protocol = GroupProtocol::Classic;
        metadata.leader = metadata.members.keys().next().cloned();
        for member in metadata.members.values_mut().map(Rc::make_mut) {
            (member.assigned, member.state) = (member.target.clone(), MemberState::Stable);
        }
        turn.stores_metadata = true;
        self.on_classic_departure(turn, cause.filter(|_| !is_settled));
    }

    /// A JoinGroup stands for a heartbeat, and its answer's generation for the member epoch.
    pub(super) fn on_classic_join(
        &mut self,
        turn: &mut Turn,
        host: HostId,
        request: &GroupRequest,
        id: Text,
        subscription: &Rc<Subscription>,
    ) -> Outcome {
        self.subscribe(turn, host, &id, subscription, request.cause);
        self.reconcile(turn, &id, Some(&subscription.owned));
        self.await_member(turn, &id, None);
        self.await_member(turn, &id, Some(subscription.rebalance_timeout));
        let generation = self.check_member(&id, &None)?.epoch;
        if self.may_downgrade(turn) {
            self.downgrade(turn, None);
        }
        Ok(Some(GroupAnswer::Joined(Joined {
            member: id,
            generation,
            assignor: subscription.assignors.first().copied(),
            members: Vec::new(),
            skip_assignment: false,
        })))
    }

    /// In a consumer group, tells a classic member to rejoin when it has a step to take.
    pub(super) fn check_classic_member_is_current(
        &mut self,
        turn: &mut Turn,
        id: &Text,
        is_syncing: bool,
    ) -> Result<(), ErrorCode> {
        let Some(member) = self.metadata.members.get(id).filter(|_| !self.is_classic()) else {
            return Ok(());
        };
        let timeout = member.subscription.rebalance_timeout;
        let is_behind = member.epoch < self.metadata.assignment_epoch;
        let must_rejoin = match member.state {
            MemberState::UnrevokedPartitions => !is_syncing,
            MemberState::UnreleasedPartitions if !is_syncing => {
                is_behind || !member.target.iter().any(|it| self.is_held_by_other(id, it))
            }
            _ => is_behind,
        };
        if must_rejoin {
            self.await_member(turn, id, Some(timeout));
            return Err(ErrorCode::RebalanceInProgress);
        }
        Ok(())
    }
}
