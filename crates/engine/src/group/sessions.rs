//! Who is still a member: sessions, rebalance timeouts and departures, in every protocol.

use std::rc::Rc;

use super::shard::Turn;
use super::{Departure, Group, GroupEvent, MemberState, Session};
use crate::broker::BrokerTimer;
use crate::protocol::{ErrorCode, GroupAnswer, GroupProtocol, GroupResponse};
use crate::sim::{Cause, Countdown, HostId};
use crate::types::{Millis, Text};

impl Group {
    pub(super) fn start_session(&mut self, turn: &mut Turn, id: &Text, timeout: Millis) {
        let expiry = Countdown::new(turn.ctx.now(), timeout);
        let fresh = || Session { expiry, rebalance: None, parked: None };
        self.sessions.get_or_insert_with(id.clone(), fresh).expiry = expiry;
        turn.ctx.wake_by(BrokerTimer::Coordinator, expiry.until);
    }

    pub(super) fn renew_session(&mut self, turn: &mut Turn, id: &Text) {
        let Some(member) = self.metadata.members.get(id) else { return };
        let timeout = match member.subscription.protocol {
            GroupProtocol::Classic => member.subscription.session_timeout,
            GroupProtocol::Consumer => self.settings.consumer_session_timeout,
            GroupProtocol::Share => self.settings.share_session_timeout,
        };
        self.start_session(turn, id, timeout);
    }

    /// Starts the member's rebalance timeout unless it is running, or with none stops it.
    pub(super) fn await_member(&mut self, turn: &mut Turn, id: &Text, timeout: Option<Millis>) {
        let Some(session) = self.sessions.get_mut(id) else { return };
        let fresh = timeout.map(|timeout| Countdown::new(turn.ctx.now(), timeout));
        session.rebalance = fresh.and(session.rebalance).or(fresh);
        if let Some(countdown) = session.rebalance {
            turn.ctx.wake_by(BrokerTimer::Coordinator, countdown.until);
        }
    }

    pub(super) fn answer_parked(
        &mut self,
        turn: &mut Turn,
        id: &Text,
        result: Result<GroupAnswer, ErrorCode>,
    ) {
        if let Some(to) = self.sessions.get_mut(id).and_then(|session| session.parked.take()) {
            turn.ctx.respond(to, GroupResponse::wrap(result, self.metadata.cause));
            self.renew_session(turn, id);
        }
    }

    pub(super) fn refuse_all_parked(&mut self, turn: &mut Turn, error: ErrorCode) {
        for id in self.member_ids() {
            self.answer_parked(turn, &id, Err(error));
        }
    }

    pub(super) fn member_ids(&self) -> Vec<Text> {
        self.metadata.members.keys().cloned().collect()
    }

    /// Gives a static member's place to its instance's new process.
    pub(super) fn replace_member(&mut self, turn: &mut Turn, old: &Text, new: &Text, by: HostId) {
        self.answer_parked(turn, old, Err(ErrorCode::FencedInstanceId));
        self.sessions.remove(old);
        let Some(mut member) = self.metadata.members.remove(old) else { return };
        let cause = self.note(turn, GroupEvent::StaticMemberReturned(by), None);
        self.departures.insert(member.host, cause);
        Rc::make_mut(&mut member).host = by;
        self.metadata.members.insert(new.clone(), member);
        if self.metadata.leader.as_ref() == Some(old) {
            self.metadata.leader = Some(new.clone());
        }
    }

    /// Returns the note of it, unless the id never became a member.
    pub(super) fn drop_member(
        &mut self,
        turn: &mut Turn,
        id: &Text,
        departure: Departure,
        cause: Cause,
    ) -> Cause {
        self.answer_parked(turn, id, Err(ErrorCode::UnknownMemberId));
        let since = self.sessions.remove(id)?.expiry.since;
        let host = self.metadata.members.remove(id)?.host;
        let cause = cause.or(turn.ctx.blame_host(host, since));
        let cause = self.note(turn, GroupEvent::MemberRemoved(host, departure), cause);
        self.departures.insert(host, cause);
        cause
    }

    /// Drops a member and shares its partitions out.
    pub(super) fn remove_member(
        &mut self,
        turn: &mut Turn,
        id: &Text,
        departure: Departure,
        cause: Cause,
    ) {
        let cause = self.drop_member(turn, id, departure, cause);
        if self.is_classic() {
            self.on_classic_departure(turn, cause);
        } else if cause.is_some() && self.may_downgrade(turn) {
            self.downgrade(turn, cause);
        } else if cause.is_some() {
            self.bump_epoch(turn, cause);
        }
    }

    /// Acts on the timeouts that have run out, and asks to be woken for the others.
    pub(super) fn on_timer(&mut self, turn: &mut Turn) {
        let now = turn.ctx.now();
        for id in self.sessions.keys().cloned().collect::<Vec<_>>() {
            let Some(&Session { expiry, rebalance, parked }) = self.sessions.get(&id) else {
                continue;
            };
            if let Some(missed) = rebalance.filter(|countdown| now >= countdown.until) {
                let departure = Departure::MissedRebalance(missed.until - missed.since);
                self.remove_member(turn, &id, departure, self.metadata.cause);
            } else if now < expiry.until {
                let next = rebalance.map_or(expiry.until, |other| other.until.min(expiry.until));
                turn.ctx.wake_by(BrokerTimer::Coordinator, next);
            } else if parked.is_some() {
                self.renew_session(turn, &id);
                self.await_member(turn, &id, rebalance.map(|_| 0));
            } else {
                let departure = Departure::SessionExpired(expiry.until - expiry.since);
                self.remove_member(turn, &id, departure, None);
            }
        }
        self.advance_join_phase(turn);
    }

    /// Every member gets a fresh session from a new coordinator.
    pub(super) fn on_loaded(&mut self, turn: &mut Turn, cause: Cause) {
        self.note(turn, GroupEvent::Loaded { members: self.metadata.members.len() as u32 }, cause);
        for (id, member) in self.metadata.members.clone() {
            // In a consumer group even a classic member starts with the group's timeout.
            if self.metadata.protocol == GroupProtocol::Consumer {
                self.start_session(turn, &id, self.settings.consumer_session_timeout);
            } else {
                self.renew_session(turn, &id);
            }
            let is_revoking = member.state == MemberState::UnrevokedPartitions;
            self.await_member(
                turn,
                &id,
                is_revoking.then_some(member.subscription.rebalance_timeout),
            );
        }
    }
}
