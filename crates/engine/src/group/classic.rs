//! The classic protocol: every member rejoins, and one of them assigns the partitions.

use std::rc::Rc;

use super::shard::{Outcome, Turn, Waiter};
use super::{
    Assignor, Departure, Group, GroupEvent, GroupMetadata, GroupRecord, Member, Phase,
    RebalanceReason, new_member_id,
};
use crate::broker::BrokerTimer;
use crate::protocol::{
    ErrorCode, GroupAnswer, GroupRequest, GroupResponse, GroupState, Joined, Partitions,
    Subscription,
};
use crate::sim::{Cause, Countdown, ReplyTo};
use crate::types::{Epoch, Millis, Text};

impl Group {
    pub(super) fn on_join(
        &mut self,
        turn: &mut Turn,
        from: ReplyTo,
        request: &GroupRequest,
        subscription: &Rc<Subscription>,
    ) -> Outcome {
        self.admit(turn, request, subscription)?;
        let mut id = request.member.clone();
        let mut returned = None;
        if id.is_empty() {
            let name = request.instance.as_ref().unwrap_or(&subscription.client_id);
            id = new_member_id(turn.ctx.random, self.is_classic().then_some(name));
            if request.instance.is_none() {
                self.start_session(turn, &id, subscription.session_timeout);
                let answer = Ok(GroupAnswer::MemberIdRequired(id));
                turn.ctx.respond(from, GroupResponse::wrap(answer, None));
                return Ok(None);
            }
            returned = self.static_member(&request.instance);
        } else if !self.sessions.contains_key(&id) {
            self.check_member(&id, &request.instance)?;
        }
        if let Some(old) = &returned {
            self.replace_member(turn, old, &id, from.client);
        }
        if !self.is_classic() {
            return self.on_classic_join(turn, from.client, request, id, subscription);
        }
        let previous = self
            .member_mut(&id)
            .map(|member| std::mem::replace(&mut member.subscription, subscription.clone()));
        let (is_settled, leads) = (self.phase == Phase::Settled, self.is_leader(&id));
        let (mut reason, mut cause) = (RebalanceReason::MemberRejoined(from.client), request.cause);
        match previous {
            None => {
                let member = Member::new(from.client, subscription.clone());
                self.metadata.members.insert(id.clone(), Rc::new(member));
                self.metadata.leader.get_or_insert_with(|| id.clone());
                reason = RebalanceReason::MembersChanged;
                cause = self.note(turn, GroupEvent::MemberJoined(from.client), cause);
                if let Phase::InitialDelay { has_newcomer, .. } = &mut self.phase {
                    *has_newcomer = true;
                }
            }
            Some(_) if returned.is_some() => {
                if is_settled && self.elect_assignor() == self.metadata.assignor {
                    self.renew_session(turn, &id);
                    turn.stores_metadata = true;
                    return Ok(Some(self.joined(&id, true)));
                }
            }
            // It may only have missed the answer.
            Some(previous) => {
                if previous == *subscription
                    && (self.phase == Phase::Syncing || is_settled && !leads)
                {
                    return self.answer_at_once(turn, from, self.joined(&id, false));
                }
            }
        }
        self.prepare_rebalance(turn, reason, cause);
        self.park(turn, &id, from);
        self.advance_join_phase(turn);
        Ok(None)
    }

    /// Without waiting for what the coordinator has written to be replicated.
    fn answer_at_once(&self, turn: &mut Turn, to: ReplyTo, answer: GroupAnswer) -> Outcome {
        turn.ctx.respond(to, GroupResponse::wrap(Ok(answer), self.metadata.cause));
        Ok(None)
    }

    /// Stores the group as empty. Its members are stored only with their assignment.
    pub(super) fn begin_as_classic(&mut self, turn: &mut Turn) {
        self.metadata = GroupMetadata::default();
        turn.records.push(GroupRecord::Metadata(Some(Rc::default())));
    }

    fn admit(
        &mut self,
        turn: &mut Turn,
        request: &GroupRequest,
        subscription: &Subscription,
    ) -> Result<(), ErrorCode> {
        let settings = turn.settings;
        if !(settings.min_session_timeout..=settings.max_session_timeout)
            .contains(&subscription.session_timeout)
        {
            return Err(ErrorCode::InvalidSessionTimeout);
        }
        if !self.is_classic() && self.metadata.members.is_empty() {
            self.begin_as_classic(turn);
        }
        if self.is_classic() {
            self.check_classic_room(turn, request)?;
        } else if settings.migration_policy.eq_ignore_ascii_case("disabled") {
            return Err(ErrorCode::InconsistentGroupProtocol);
        } else {
            self.check_room(request, settings.consumer_max_size)?;
        }
        if !subscription.assignors.iter().any(|&assignor| self.all_support(assignor)) {
            return Err(ErrorCode::InconsistentGroupProtocol);
        }
        Ok(())
    }

    /// During a rebalance only those who have rejoined count, and a member that comes too late
    /// loses its place (`GroupMetadataManager.acceptJoiningMember`).
    fn check_classic_room(
        &mut self,
        turn: &mut Turn,
        request: &GroupRequest,
    ) -> Result<(), ErrorCode> {
        let limit = turn.settings.classic_max_size;
        if self.state() != GroupState::PreparingRebalance {
            return self.check_room(request, limit);
        }
        let rejoined = self.sessions.values().filter(|session| session.parked.is_some());
        if (rejoined.count() as u64) < limit || self.has_rejoined(&request.member) {
            return Ok(());
        }
        self.drop_member(turn, &request.member, Departure::GroupFull(limit), self.metadata.cause);
        Err(ErrorCode::GroupMaxSizeReached)
    }

    pub(super) fn check_room(&self, request: &GroupRequest, limit: u64) -> Result<(), ErrorCode> {
        let members = &self.metadata.members;
        if members.len() as u64 >= limit && !members.contains_key(&request.member) {
            return Err(ErrorCode::GroupMaxSizeReached);
        }
        Ok(())
    }

    fn all_support(&self, assignor: Assignor) -> bool {
        let mut classic = self.metadata.members.values().filter(|member| member.is_classic());
        classic.all(|member| member.subscription.assignors.contains(&assignor))
    }

    /// Each member votes for its favourite among the assignors that all of them support.
    pub(super) fn elect_assignor(&self) -> Option<Assignor> {
        // A tie goes by the order of Java's hash map.
        let mut candidates = vec![
            Assignor::CooperativeSticky,
            Assignor::RoundRobin,
            Assignor::Sticky,
            Assignor::Range,
        ];
        candidates.retain(|&assignor| self.all_support(assignor));
        let vote = |member: &Member| {
            member.subscription.assignors.iter().find(|own| candidates.contains(own)).copied()
        };
        let votes: Vec<_> = self.metadata.members.values().filter_map(|held| vote(held)).collect();
        candidates.retain(|assignor| votes.contains(assignor));
        candidates.into_iter().max_by_key(|it| votes.iter().filter(|vote| *vote == it).count())
    }

    fn is_leader(&self, id: &Text) -> bool {
        self.metadata.leader.as_ref() == Some(id)
    }

    fn joined(&self, id: &Text, skip_assignment: bool) -> GroupAnswer {
        let shown = if self.is_leader(id) { self.metadata.members.len() } else { 0 };
        let members = self.metadata.members.iter().take(shown);
        GroupAnswer::Joined(Joined {
            member: id.clone(),
            generation: self.metadata.epoch,
            assignor: self.metadata.assignor,
            members: members.map(|(id, held)| (id.clone(), held.subscription.clone())).collect(),
            skip_assignment,
        })
    }

    fn park(&mut self, turn: &mut Turn, id: &Text, from: ReplyTo) {
        self.renew_session(turn, id);
        if let Some(session) = self.sessions.get_mut(id) {
            (session.parked, session.rebalance) = (Some(from), None);
        }
    }

    fn rebalance_timeout(&self) -> Millis {
        let members = self.metadata.members.values();
        members.map(|member| member.subscription.rebalance_timeout).max().unwrap_or(0)
    }

    pub(super) fn on_classic_departure(&mut self, turn: &mut Turn, cause: Cause) {
        if cause.is_some() {
            self.prepare_rebalance(turn, RebalanceReason::MembersChanged, cause);
        }
        self.advance_join_phase(turn);
    }

    /// Asks every member to rejoin, unless they have been asked already.
    fn prepare_rebalance(&mut self, turn: &mut Turn, reason: RebalanceReason, cause: Cause) {
        if self.state() == GroupState::PreparingRebalance {
            return;
        }
        let now = turn.ctx.now();
        self.metadata.cause = match self.metadata.members.is_empty() {
            true => cause,
            false => self.note(turn, GroupEvent::RebalanceStarted(reason), cause),
        };
        self.refuse_all_parked(turn, ErrorCode::RebalanceInProgress);
        self.sessions.values_mut().for_each(|session| session.rebalance = None);
        if self.phase == Phase::Settled {
            self.rebalancing_since = now;
        }
        self.phase = if self.metadata.assignor.is_none() {
            let delay = Countdown::new(now, turn.settings.initial_rebalance_delay);
            Phase::InitialDelay { delay, has_newcomer: false }
        } else {
            Phase::Joining(Countdown::new(now, self.rebalance_timeout()))
        };
    }

    /// Ends the wait for joins if everyone is here or time is up.
    pub(super) fn advance_join_phase(&mut self, turn: &mut Turn) {
        let now = turn.ctx.now();
        let wait = match self.phase {
            Phase::Settled | Phase::Syncing => return,
            Phase::InitialDelay { delay, has_newcomer: true } if now >= delay.until => {
                let left = (self.rebalancing_since + self.rebalance_timeout()).saturating_sub(now);
                let delay = Countdown::new(now, left.min(turn.settings.initial_rebalance_delay));
                self.phase = Phase::InitialDelay { delay, has_newcomer: false };
                delay.until
            }
            Phase::InitialDelay { delay, .. } => delay.until,
            _ if self.sessions.values().all(|session| session.parked.is_some()) => now,
            Phase::Joining(timeout) => timeout.until,
        };
        if now < wait {
            turn.ctx.wake_by(BrokerTimer::Coordinator, wait);
        } else {
            self.complete_join(turn);
        }
    }

    fn has_rejoined(&self, id: &Text) -> bool {
        self.sessions.get(id).is_some_and(|session| session.parked.is_some())
    }

    fn complete_join(&mut self, turn: &mut Turn) {
        let timeout = self.rebalance_timeout();
        // A static member stays until its session ends.
        for (id, member) in self.metadata.members.clone() {
            if !self.has_rejoined(&id) && member.subscription.instance.is_none() {
                let cause = turn.ctx.blame_host(member.host, self.rebalancing_since);
                let departure = Departure::MissedRebalance(timeout);
                self.drop_member(turn, &id, departure, cause.or(self.metadata.cause));
            }
        }
        let members = self.member_ids();
        let mut candidates = self.metadata.leader.iter().chain(&members);
        let leader = candidates.find(|id| self.has_rejoined(id)).cloned();
        if leader.is_none() && !members.is_empty() {
            let wait = Countdown::new(turn.ctx.now(), timeout);
            self.phase = Phase::Joining(wait);
            return turn.ctx.wake_by(BrokerTimer::Coordinator, wait.until);
        }
        self.metadata.epoch += 1;
        (self.metadata.leader, self.metadata.assignor) = (leader, self.elect_assignor());
        self.metadata.emptied_at = members.is_empty().then_some(turn.ctx.now());
        self.phase = if members.is_empty() { Phase::Settled } else { Phase::Syncing };
        turn.stores_metadata |= members.is_empty();
        for id in &members {
            self.answer_parked(turn, id, Ok(self.joined(id, false)));
            self.renew_session(turn, id);
            self.await_member(turn, id, Some(timeout));
        }
    }

    /// Checks the sender of a SyncGroup or Heartbeat, and counts it as alive.
    fn check_generation(
        &mut self,
        turn: &mut Turn,
        request: &GroupRequest,
    ) -> Result<(), ErrorCode> {
        let member = self.check_member(&request.member, &request.instance)?;
        if request.epoch != if self.is_classic() { self.metadata.epoch } else { member.epoch } {
            return Err(ErrorCode::IllegalGeneration);
        }
        self.renew_session(turn, &request.member);
        match self.state() {
            GroupState::PreparingRebalance => Err(ErrorCode::RebalanceInProgress),
            _ => Ok(()),
        }
    }

    pub(super) fn on_heartbeat(&mut self, turn: &mut Turn, request: &GroupRequest) -> Outcome {
        self.check_generation(turn, request)?;
        self.check_classic_member_is_current(turn, &request.member, false)?;
        Ok(Some(GroupAnswer::Done))
    }

    pub(super) fn on_sync(
        &mut self,
        turn: &mut Turn,
        from: ReplyTo,
        request: &GroupRequest,
        assignment: &[(Text, Partitions)],
    ) -> Outcome {
        let id = &request.member;
        self.check_generation(turn, request)?;
        self.check_classic_member_is_current(turn, id, true)?;
        if self.phase != Phase::Syncing {
            self.await_member(turn, id, None);
            return match self.is_classic() {
                true => self.answer_at_once(turn, from, self.synced(id)),
                false => Ok(Some(self.synced(id))),
            };
        }
        self.park(turn, id, from);
        if self.is_leader(id) {
            for (member, partitions) in assignment {
                self.member_mut(member).into_iter().for_each(|it| it.assigned = partitions.clone());
            }
            turn.stores_metadata = true;
            turn.waiters.push(Waiter::Assignment { generation: self.metadata.epoch });
        }
        Ok(None)
    }

    fn synced(&self, id: &Text) -> GroupAnswer {
        let member = self.metadata.members.get(id);
        GroupAnswer::Synced(member.map(|member| member.assigned.clone()).unwrap_or_default())
    }

    pub(super) fn on_assignment_written(
        &mut self,
        turn: &mut Turn,
        generation: Epoch,
        failure: Option<(ErrorCode, Cause)>,
    ) {
        if self.phase != Phase::Syncing || self.metadata.epoch != generation {
            return;
        }
        if let Some((error, cause)) = failure {
            self.refuse_all_parked(turn, error);
            if error != ErrorCode::NotCoordinator {
                self.prepare_rebalance(turn, RebalanceReason::AssignmentNotStored, cause);
                self.advance_join_phase(turn);
            }
            return;
        }
        let completed = GroupEvent::RebalanceCompleted {
            generation,
            members: self.metadata.members.len() as u32,
            assignor: self.metadata.assignor,
            took: turn.ctx.now() - self.rebalancing_since,
        };
        (self.phase, self.metadata.cause) =
            (Phase::Settled, self.note(turn, completed, self.metadata.cause));
        for id in self.member_ids() {
            self.answer_parked(turn, &id, Ok(self.synced(&id)));
        }
    }
}
