//! Who is still a member: sessions, rebalance timeouts and departures, in every protocol.

use std::rc::Rc;

use super::shard::GroupContext;
use super::{Group, MemberSession};
use crate::errors::ErrorCode;
use crate::ids::{Cause, HostId, Text};
use crate::internal_topics::{GroupProtocol, MemberState};
use crate::notes::{Departure, GroupEvent, GroupLine, RebalanceTrigger};
use crate::protocol::{GroupAnswer, GroupResponse};
use crate::time::{Countdown, Millis};
use crate::timers::BrokerTimer;

impl Group {
    pub(super) fn start_session(&mut self, cx: &mut GroupContext, id: &Text, timeout: Millis) {
        let expiry = Countdown::new(cx.ctx.now(), timeout);
        let fresh = || MemberSession { expiry, rebalance: None, parked: None };
        self.sessions.get_or_insert_with(id.clone(), fresh).expiry = expiry;
        cx.ctx.wake_by(BrokerTimer::Coordinator, expiry.until);
    }

    pub(super) fn renew_session(&mut self, cx: &mut GroupContext, id: &Text) {
        let Some(member) = self.metadata.members.get(id) else { return };
        let timeout = match member.subscription.protocol {
            GroupProtocol::Classic => member.subscription.session_timeout,
            GroupProtocol::Consumer => self.settings.consumer_session_timeout,
            GroupProtocol::Share => self.settings.share_session_timeout,
        };
        self.start_session(cx, id, timeout);
    }

    /// With a timeout, starts the member's rebalance timer unless it is already running. With None,
    /// stops the timer.
    pub(super) fn await_member(
        &mut self,
        cx: &mut GroupContext,
        id: &Text,
        timeout: Option<Millis>,
    ) {
        let Some(session) = self.sessions.get_mut(id) else { return };
        let fresh = timeout.map(|timeout| Countdown::new(cx.ctx.now(), timeout));
        session.rebalance = fresh.and(session.rebalance).or(fresh);
        if let Some(countdown) = session.rebalance {
            cx.ctx.wake_by(BrokerTimer::Coordinator, countdown.until);
        }
    }

    /// Answers the member's waiting JoinGroup or SyncGroup, if it has one.
    pub(super) fn answer_parked(
        &mut self,
        cx: &mut GroupContext,
        id: &Text,
        result: Result<GroupAnswer, ErrorCode>,
    ) {
        if let Some(to) = self.sessions.get_mut(id).and_then(|session| session.parked.take()) {
            cx.ctx.respond(to, GroupResponse::wrap(result, self.metadata.cause));
            self.renew_session(cx, id);
        }
    }

    pub(super) fn refuse_all_parked(&mut self, cx: &mut GroupContext, error: ErrorCode) {
        for id in self.member_ids() {
            self.answer_parked(cx, &id, Err(error));
        }
    }

    pub(super) fn member_ids(&self) -> Vec<Text> {
        self.metadata.members.keys().cloned().collect()
    }

    /// Gives a static member's place to a new process with the same `group.instance.id`, and fences
    /// the old one.
    pub(super) fn replace_member(
        &mut self,
        cx: &mut GroupContext,
        old: &Text,
        new: &Text,
        by: HostId,
    ) {
        self.answer_parked(cx, old, Err(ErrorCode::FencedInstanceId));
        self.sessions.remove(old);
        let Some(mut member) = self.metadata.members.remove(old) else { return };
        let cause = self.note(cx, GroupEvent::StaticMemberReturned(by), None);
        self.departures.insert(member.host, cause);
        Rc::make_mut(&mut member).host = by;
        self.metadata.members.insert(new.clone(), member);
        if self.metadata.leader.as_ref() == Some(old) {
            self.metadata.leader = Some(new.clone());
        }
    }

    /// Takes a member out without starting a rebalance. Returns the note of its removal, or None if
    /// the id never became a member.
    pub(super) fn drop_member(
        &mut self,
        cx: &mut GroupContext,
        id: &Text,
        departure: Departure,
        cause: Cause,
    ) -> Cause {
        self.answer_parked(cx, id, Err(ErrorCode::UnknownMemberId));
        let since = self.sessions.remove(id)?.expiry.since;
        let removed = self.metadata.members.remove(id)?;
        let (host, member) = (removed.host, removed.subscription.clone());
        let cause = cause.or(cx.ctx.blame_host(host, since));
        let cause = self.note(cx, GroupEvent::MemberRemoved(host, departure), cause);
        self.departures.insert(host, cause);
        let in_classic_group = self.is_classic();
        if !in_classic_group || matches!(departure, Departure::Left | Departure::SessionExpired(_))
        {
            self.log(cx, GroupLine::MemberRemoved { member, departure, in_classic_group }, cause);
        }
        cause
    }

    /// Takes a member out, and starts the rebalance that gives its partitions to the others.
    pub(super) fn remove_member(
        &mut self,
        cx: &mut GroupContext,
        id: &Text,
        departure: Departure,
        cause: Cause,
    ) {
        let member = self.metadata.members.get(id).map(|it| it.subscription.clone());
        let cause = self.drop_member(cx, id, departure, cause);
        if self.is_classic() {
            let trigger = member.map(|member| RebalanceTrigger::Removed(member, departure));
            self.on_classic_departure(cx, trigger.unwrap_or(RebalanceTrigger::Other), cause);
        } else if cause.is_some() && self.may_downgrade(cx) {
            self.downgrade(cx, cause);
        } else if cause.is_some() {
            self.bump_epoch(cx, cause);
        }
    }

    /// Acts on the timeouts that have run out, and asks to be woken for the others.
    pub(super) fn on_timer(&mut self, cx: &mut GroupContext) {
        let now = cx.ctx.now();
        for id in self.sessions.keys().cloned().collect::<Vec<_>>() {
            let Some(&MemberSession { expiry, rebalance, parked }) = self.sessions.get(&id) else {
                continue;
            };
            if let Some(missed) = rebalance.filter(|countdown| now >= countdown.until) {
                let departure = Departure::MissedRebalance(missed.until - missed.since);
                self.remove_member(cx, &id, departure, self.metadata.cause);
            } else if now < expiry.until {
                let next = rebalance.map_or(expiry.until, |other| other.until.min(expiry.until));
                cx.ctx.wake_by(BrokerTimer::Coordinator, next);
            } else if parked.is_some() {
                self.renew_session(cx, &id);
                self.await_member(cx, &id, rebalance.map(|_| 0));
            } else {
                let departure = Departure::SessionExpired(expiry.until - expiry.since);
                self.remove_member(cx, &id, departure, None);
            }
        }
        self.advance_join_phase(cx);
    }

    /// Starts every member's session afresh, since heartbeats are not stored and a new coordinator
    /// cannot know when the last one came.
    pub(super) fn on_loaded(&mut self, cx: &mut GroupContext, cause: Cause) {
        self.note(cx, GroupEvent::Loaded { members: self.metadata.members.len() as u32 }, cause);
        for (id, member) in self.metadata.members.clone() {
            // In a consumer group even a classic member starts with the group's timeout.
            if self.metadata.protocol == GroupProtocol::Consumer {
                self.start_session(cx, &id, self.settings.consumer_session_timeout);
            } else {
                self.renew_session(cx, &id);
            }
            let is_revoking = member.state == MemberState::UnrevokedPartitions;
            self.await_member(
                cx,
                &id,
                is_revoking.then_some(member.subscription.rebalance_timeout),
            );
        }
    }
}
