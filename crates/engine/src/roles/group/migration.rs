//! Moving a live group between the classic and consumer protocols (KIP-848).
//!
//! A classic group becomes a consumer group when the first member of that protocol joins, and turns
//! back when the last one leaves. In between, the coordinator translates for the classic members.

use std::rc::Rc;

use super::shard::{CallOutcome, GroupContext};
use super::{ClassicPhase, Group};
use crate::errors::ErrorCode;
use crate::ids::{Cause, GroupEpoch, HostId, JOIN_EPOCH, Text};
use crate::internal_topics::{GroupMetadata, GroupProtocol, MemberState, Subscription};
use crate::notes::{GroupEvent, RebalanceTrigger};
use crate::protocol::{GroupAnswer, GroupRequest, GroupState, Joined};

/// Whether `group.consumer.migration.policy` allows an "upgrade" or a "downgrade".
fn allows(cx: &GroupContext, direction: &str) -> bool {
    let policy = &cx.settings.migration_policy;
    policy.eq_ignore_ascii_case("bidirectional") || policy.eq_ignore_ascii_case(direction)
}

impl Group {
    /// Converts the group to the protocol of a heartbeat that it has received, or fails if it may
    /// not.
    pub(super) fn adopt_protocol(
        &mut self,
        cx: &mut GroupContext,
        host: HostId,
        protocol: GroupProtocol,
        epoch: GroupEpoch,
        is_new: bool,
    ) -> Result<(), ErrorCode> {
        let may_convert =
            self.is_classic() && protocol == GroupProtocol::Consumer && epoch == JOIN_EPOCH;
        if self.metadata.protocol == protocol {
            return Ok(());
        } else if is_new || may_convert && self.metadata.members.is_empty() {
            self.metadata = GroupMetadata {
                protocol,
                epoch: GroupEpoch(1),
                assignment_epoch: GroupEpoch(1),
                ..Default::default()
            };
        } else if may_convert
            && allows(cx, "upgrade")
            && self.metadata.members.values().all(|it| it.subscription.protocol_type.is_none())
            && self.metadata.members.len() as u64 <= cx.settings.consumer_max_size
        {
            self.upgrade(cx, host)?;
        } else {
            return Err(ErrorCode::GroupIdNotFound);
        }
        self.phase = ClassicPhase::Settled;
        cx.stores_metadata = true;
        Ok(())
    }

    /// Turns a classic group into a consumer group. Its generation becomes every member's epoch.
    fn upgrade(&mut self, cx: &mut GroupContext, newcomer: HostId) -> Result<(), ErrorCode> {
        self.refuse_all_parked(cx, ErrorCode::RebalanceInProgress);
        // Kafka reads the members' subscriptions by the group's assignor, and throws if the group
        // has none yet.
        if self.metadata.assignor.is_none() {
            let cause = self.note(cx, GroupEvent::UpgradeTooEarly(newcomer), None);
            self.departures.insert(newcomer, cause);
            return Err(ErrorCode::UnknownServerError);
        }
        self.note(cx, GroupEvent::Migrated(GroupProtocol::Consumer), None);
        self.sessions.values_mut().for_each(|session| session.rebalance = None);
        let metadata = &mut self.metadata;
        let epoch = metadata.epoch;
        (metadata.protocol, metadata.leader) = (GroupProtocol::Consumer, None);
        (metadata.assignment_epoch, metadata.assigned_at) = (epoch, None);
        metadata.topics.clear();
        for member in metadata.members.values_mut().map(Rc::make_mut) {
            (member.epoch, member.previous_epoch) = (epoch, epoch);
            (member.target, member.assignment_bytes) = (member.assigned.clone(), None);
            member.deleted.clear();
            member.held = member.assigned.iter().map(|it| (it.clone(), epoch)).collect();
        }
        self.refresh_topics(cx);
        Ok(())
    }

    /// Whether the last member of the consumer protocol is gone, and classic ones are left.
    pub(super) fn may_downgrade(&self, cx: &GroupContext) -> bool {
        let members = &self.metadata.members;
        !members.is_empty()
            && members.values().all(|member| member.is_classic())
            && members.len() as u64 <= cx.settings.classic_max_size
            && allows(cx, "downgrade")
    }

    /// Turns the group back into a classic one. It then rebalances, unless nobody departed and
    /// every member has its target.
    pub(super) fn downgrade(&mut self, cx: &mut GroupContext, departure: Cause) {
        let is_settled = departure.is_none() && self.state() == GroupState::Stable;
        let cause = self.note(cx, GroupEvent::Migrated(GroupProtocol::Classic), departure);
        self.metadata.assignor = self.elect_assignor();
        let metadata = &mut self.metadata;
        metadata.protocol = GroupProtocol::Classic;
        metadata.leader = metadata.members.keys().next().cloned();
        for member in metadata.members.values_mut().map(Rc::make_mut) {
            (member.assigned, member.state) = (member.target.clone(), MemberState::Stable);
        }
        cx.stores_metadata = true;
        self.on_classic_departure(cx, RebalanceTrigger::Other, cause.filter(|_| !is_settled));
    }

    /// Handles a classic member's JoinGroup in a consumer group. The request acts as a heartbeat,
    /// and the answer gives the member epoch as the generation.
    pub(super) fn on_classic_join(
        &mut self,
        cx: &mut GroupContext,
        host: HostId,
        request: &GroupRequest,
        id: Text,
        subscription: &Rc<Subscription>,
    ) -> CallOutcome {
        self.subscribe(cx, host, &id, subscription, request.cause);
        self.reconcile(cx, &id, Some(&subscription.owned));
        self.await_member(cx, &id, None);
        self.await_member(cx, &id, Some(subscription.rebalance_timeout));
        let generation = self.check_member(&id, &None)?.epoch;
        if self.may_downgrade(cx) {
            self.downgrade(cx, None);
        }
        Ok(Some(GroupAnswer::Joined(Joined {
            member: id,
            generation,
            assignor: subscription.assignors.first().cloned(),
            leader: None,
            members: Vec::new(),
            skip_assignment: false,
        })))
    }

    /// In a consumer group, tells a classic member to rejoin when it has partitions to give up or
    /// to take. Rejoining is the only way that it can change its assignment.
    pub(super) fn check_classic_member_is_current(
        &mut self,
        cx: &mut GroupContext,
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
            self.await_member(cx, id, Some(timeout));
            return Err(ErrorCode::RebalanceInProgress);
        }
        Ok(())
    }
}
