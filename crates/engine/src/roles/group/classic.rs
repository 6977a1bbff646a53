//! The classic protocol: every member rejoins, and one of them assigns the partitions.

use std::rc::Rc;

use super::shard::{CallOutcome, GroupContext, Waiter};
use super::{ClassicPhase, Group};
use crate::channels::ReplyTo;
use crate::config::Assignor;
use crate::errors::ErrorCode;
use crate::ids::{Cause, GroupEpoch, Text};
use crate::internal_topics::{GroupMetadata, GroupRecord, Member, Subscription};
use crate::notes::{Departure, GroupEvent, GroupLine, RebalanceReason, RebalanceTrigger};
use crate::protocol::{
    ClassicAssignment, GroupAnswer, GroupRequest, GroupResponse, GroupState, Joined, new_member_id,
};
use crate::time::{Countdown, Millis};
use crate::timers::BrokerTimer;

impl Group {
    /// Handles JoinGroup. A new dynamic member is first only given an id, and must ask again with
    /// it (KIP-394), so that retries do not fill the group with members that never come back.
    pub(super) fn on_join(
        &mut self,
        cx: &mut GroupContext,
        from: ReplyTo,
        request: &GroupRequest,
        subscription: &Rc<Subscription>,
    ) -> CallOutcome {
        self.admit(cx, request, subscription)?;
        let mut id = request.member.clone();
        let mut returned = None;
        if id.is_empty() {
            let name = request.instance.as_ref().unwrap_or(&subscription.client_id);
            id = new_member_id(cx.ctx.random, self.is_classic().then_some(name));
            if request.instance.is_none() {
                self.start_session(cx, &id, subscription.session_timeout);
                let answer = Ok(GroupAnswer::MemberIdRequired(id));
                cx.ctx.respond(from, GroupResponse::wrap(answer, None));
                return Ok(None);
            }
            returned = self.static_member(&request.instance);
        } else if !self.sessions.contains_key(&id) {
            self.check_member(&id, &request.instance)?;
        }
        if let Some(old) = &returned {
            self.replace_member(cx, old, &id, from.client);
        }
        if !self.is_classic() {
            return self.on_classic_join(cx, from.client, request, id, subscription);
        }
        let previous = self
            .member_mut(&id)
            .map(|member| std::mem::replace(&mut member.subscription, subscription.clone()));
        let (is_settled, leads) = (self.phase == ClassicPhase::Settled, self.is_leader(&id));
        let (mut reason, mut cause) = (RebalanceReason::MemberRejoined(from.client), request.cause);
        let is_unchanged_leader = leads && previous.as_ref() == Some(subscription);
        let mut trigger = match is_unchanged_leader {
            true => RebalanceTrigger::LeaderRejoined(subscription.clone()),
            false => RebalanceTrigger::Updated(subscription.clone()),
        };
        match previous {
            None => {
                let member = Member::new(from.client, subscription.clone());
                self.metadata.members.insert(id.clone(), Rc::new(member));
                self.metadata.leader.get_or_insert_with(|| id.clone());
                reason = RebalanceReason::MembersChanged;
                trigger = RebalanceTrigger::Added(subscription.clone());
                cause = self.note(cx, GroupEvent::MemberJoined(from.client), cause);
                if let ClassicPhase::InitialDelay { has_newcomer, .. } = &mut self.phase {
                    *has_newcomer = true;
                }
            }
            Some(_) if returned.is_some() => {
                trigger = RebalanceTrigger::Other;
                if is_settled && self.elect_assignor() == self.metadata.assignor {
                    self.renew_session(cx, &id);
                    cx.stores_metadata = true;
                    return Ok(Some(self.joined(&id, true)));
                }
            }
            // A member that rejoins unchanged may only have missed the answer, so it needs no
            // rebalance. A stable group's leader is the exception: it rejoins in order to assign
            // again.
            Some(previous) => {
                if previous == *subscription
                    && (self.phase == ClassicPhase::Syncing || is_settled && !leads)
                {
                    return self.answer_at_once(cx, from, self.joined(&id, false));
                }
            }
        }
        self.prepare_rebalance(cx, reason, trigger, cause);
        self.park(cx, &id, from);
        self.advance_join_phase(cx);
        Ok(None)
    }

    /// Answers without waiting for the coordinator's writes to be replicated.
    fn answer_at_once(
        &self,
        cx: &mut GroupContext,
        to: ReplyTo,
        answer: GroupAnswer,
    ) -> CallOutcome {
        cx.ctx.respond(to, GroupResponse::wrap(Ok(answer), self.metadata.cause));
        Ok(None)
    }

    /// Makes this an empty classic group, and stores it so. Its members are stored only once they
    /// have an assignment.
    pub(super) fn begin_as_classic(&mut self, cx: &mut GroupContext) {
        self.metadata = GroupMetadata::default();
        cx.records.push(GroupRecord::Metadata(Some(Rc::default())));
    }

    /// Checks a joining member's session timeout and assignors, and that the group has room.
    fn admit(
        &mut self,
        cx: &mut GroupContext,
        request: &GroupRequest,
        subscription: &Subscription,
    ) -> Result<(), ErrorCode> {
        let settings = cx.settings;
        if !(settings.min_session_timeout..=settings.max_session_timeout)
            .contains(&subscription.session_timeout)
        {
            return Err(ErrorCode::InvalidSessionTimeout);
        }
        if !self.is_classic() && self.metadata.members.is_empty() {
            self.begin_as_classic(cx);
        }
        if self.is_classic() {
            self.check_classic_room(cx, request)?;
        } else if settings.migration_policy.eq_ignore_ascii_case("disabled") {
            return Err(ErrorCode::InconsistentGroupProtocol);
        } else {
            self.check_room(request, settings.consumer_max_size)?;
        }
        let mut members = self.metadata.members.values();
        if members.any(|member| member.subscription.protocol_type != subscription.protocol_type)
            || subscription.protocol_type.as_deref() == Some("")
            || !subscription.assignors.iter().any(|assignor| self.all_support(assignor))
        {
            return Err(ErrorCode::InconsistentGroupProtocol);
        }
        Ok(())
    }

    /// Enforces `group.max.size`. During a rebalance only members that have rejoined count, and one
    /// that comes too late loses its place (`GroupMetadataManager.acceptJoiningMember`).
    fn check_classic_room(
        &mut self,
        cx: &mut GroupContext,
        request: &GroupRequest,
    ) -> Result<(), ErrorCode> {
        let limit = cx.settings.classic_max_size;
        if self.state() != GroupState::PreparingRebalance {
            return self.check_room(request, limit);
        }
        let rejoined = self.sessions.values().filter(|session| session.parked.is_some());
        if (rejoined.count() as u64) < limit || self.has_rejoined(&request.member) {
            return Ok(());
        }
        self.drop_member(cx, &request.member, Departure::GroupFull(limit), self.metadata.cause);
        Err(ErrorCode::GroupMaxSizeReached)
    }

    pub(super) fn check_room(&self, request: &GroupRequest, limit: u64) -> Result<(), ErrorCode> {
        let members = &self.metadata.members;
        if members.len() as u64 >= limit && !members.contains_key(&request.member) {
            return Err(ErrorCode::GroupMaxSizeReached);
        }
        Ok(())
    }

    fn all_support(&self, assignor: &Assignor) -> bool {
        let mut classic = self.metadata.members.values().filter(|member| member.is_classic());
        classic.all(|member| member.subscription.assignors.contains(assignor))
    }

    /// Each member votes for its favourite among the assignors that all of them support.
    pub(super) fn elect_assignor(&self) -> Option<Assignor> {
        // A tie goes by the order of Java's hash map, which this list reproduces.
        let tie_order =
            [Assignor::CooperativeSticky, Assignor::RoundRobin, Assignor::Sticky, Assignor::Range];
        let offers = self.metadata.members.values().map(|member| &member.subscription.assignors);
        let votes: Vec<&Assignor> =
            offers.filter_map(|own| own.iter().find(|it| self.all_support(it))).collect();
        let standing = |candidate: &&&Assignor| {
            let count = votes.iter().filter(|vote| vote == candidate).count();
            (count, tie_order.iter().position(|it| it == **candidate))
        };
        votes.iter().max_by_key(standing).map(|&winner| winner.clone())
    }

    fn is_leader(&self, id: &Text) -> bool {
        self.metadata.leader.as_ref() == Some(id)
    }

    /// The answer to a JoinGroup. Only the leader is told the members, as it does the assigning.
    fn joined(&self, id: &Text, skip_assignment: bool) -> GroupAnswer {
        let shown = if self.is_leader(id) { self.metadata.members.len() } else { 0 };
        let members = self.metadata.members.iter().take(shown);
        GroupAnswer::Joined(Joined {
            member: id.clone(),
            generation: self.metadata.epoch,
            assignor: self.metadata.assignor.clone(),
            leader: self.metadata.leader.clone(),
            members: members.map(|(id, held)| (id.clone(), held.subscription.clone())).collect(),
            skip_assignment,
        })
    }

    /// Holds a member's JoinGroup or SyncGroup until the group can answer it.
    fn park(&mut self, cx: &mut GroupContext, id: &Text, from: ReplyTo) {
        self.renew_session(cx, id);
        if let Some(session) = self.sessions.get_mut(id) {
            (session.parked, session.rebalance) = (Some(from), None);
        }
    }

    /// The longest rebalance timeout of any member, which is how long the group waits.
    fn rebalance_timeout(&self) -> Millis {
        let members = self.metadata.members.values();
        members.map(|member| member.subscription.rebalance_timeout).max().unwrap_or(0)
    }

    /// Starts a rebalance if a member has gone, which `cause` then notes. In any case the join
    /// phase may now have nobody left to wait for.
    pub(super) fn on_classic_departure(
        &mut self,
        cx: &mut GroupContext,
        trigger: RebalanceTrigger,
        cause: Cause,
    ) {
        if cause.is_some() {
            self.prepare_rebalance(cx, RebalanceReason::MembersChanged, trigger, cause);
        }
        self.advance_join_phase(cx);
    }

    /// Asks every member to rejoin, unless they have been asked already.
    fn prepare_rebalance(
        &mut self,
        cx: &mut GroupContext,
        reason: RebalanceReason,
        trigger: RebalanceTrigger,
        cause: Cause,
    ) {
        if self.state() == GroupState::PreparingRebalance {
            return;
        }
        let now = cx.ctx.now();
        self.metadata.cause = match self.metadata.members.is_empty() {
            true => cause,
            false => self.note(cx, GroupEvent::RebalanceStarted(reason), cause),
        };
        let line = GroupLine::PreparingRebalance { generation: self.metadata.epoch, trigger };
        self.log(cx, line, self.metadata.cause);
        self.refuse_all_parked(cx, ErrorCode::RebalanceInProgress);
        self.sessions.values_mut().for_each(|session| session.rebalance = None);
        if self.phase == ClassicPhase::Settled {
            self.rebalancing_since = now;
        }
        self.phase = if self.metadata.assignor.is_none() {
            let delay = Countdown::new(now, cx.settings.initial_rebalance_delay);
            ClassicPhase::InitialDelay { delay, has_newcomer: false }
        } else {
            ClassicPhase::Joining(Countdown::new(now, self.rebalance_timeout()))
        };
    }

    /// Ends the wait for joins if everyone is here or time is up.
    pub(super) fn advance_join_phase(&mut self, cx: &mut GroupContext) {
        let now = cx.ctx.now();
        let wait = match self.phase {
            ClassicPhase::Settled | ClassicPhase::Syncing => return,
            ClassicPhase::InitialDelay { delay, has_newcomer: true } if now >= delay.until => {
                let left = (self.rebalancing_since + self.rebalance_timeout()).saturating_sub(now);
                let delay = Countdown::new(now, left.min(cx.settings.initial_rebalance_delay));
                self.phase = ClassicPhase::InitialDelay { delay, has_newcomer: false };
                delay.until
            }
            ClassicPhase::InitialDelay { delay, .. } => delay.until,
            _ if self.sessions.values().all(|session| session.parked.is_some()) => now,
            ClassicPhase::Joining(timeout) => timeout.until,
        };
        if now < wait {
            cx.ctx.wake_by(BrokerTimer::Coordinator, wait);
        } else {
            self.complete_join(cx);
        }
    }

    fn has_rejoined(&self, id: &Text) -> bool {
        self.sessions.get(id).is_some_and(|session| session.parked.is_some())
    }

    /// Drops the members that did not rejoin, starts the next generation, and answers the
    /// JoinGroups.
    fn complete_join(&mut self, cx: &mut GroupContext) {
        let timeout = self.rebalance_timeout();
        let (mut absent, mut removal) = (Vec::new(), None);
        // A static member that has not rejoined keeps its place until its session ends.
        for (id, member) in self.metadata.members.clone() {
            if !self.has_rejoined(&id) && member.subscription.instance.is_none() {
                let cause = cx.ctx.blame_host(member.host, self.rebalancing_since);
                let departure = Departure::MissedRebalance(timeout);
                removal = self.drop_member(cx, &id, departure, cause.or(self.metadata.cause));
                absent.push(member.subscription.clone());
            }
        }
        if !absent.is_empty() {
            self.log(cx, GroupLine::NotRejoined(absent), removal);
        }
        let members = self.member_ids();
        let mut candidates = self.metadata.leader.iter().chain(&members);
        let leader = candidates.find(|id| self.has_rejoined(id)).cloned();
        if leader.is_none() && !members.is_empty() {
            let wait = Countdown::new(cx.ctx.now(), timeout);
            self.phase = ClassicPhase::Joining(wait);
            return cx.ctx.wake_by(BrokerTimer::Coordinator, wait.until);
        }
        self.metadata.epoch = self.metadata.epoch.next();
        (self.metadata.leader, self.metadata.assignor) = (leader, self.elect_assignor());
        self.metadata.emptied_at = members.is_empty().then_some(cx.ctx.now());
        self.phase = if members.is_empty() { ClassicPhase::Settled } else { ClassicPhase::Syncing };
        cx.stores_metadata |= members.is_empty();
        let (generation, count) = (self.metadata.epoch, members.len() as u32);
        self.log(cx, GroupLine::Stabilized { generation, members: count }, self.metadata.cause);
        for id in &members {
            self.answer_parked(cx, id, Ok(self.joined(id, false)));
            self.renew_session(cx, id);
            self.await_member(cx, id, Some(timeout));
        }
    }

    /// Checks the sender of a SyncGroup or Heartbeat, and counts it as alive.
    fn check_generation(
        &mut self,
        cx: &mut GroupContext,
        request: &GroupRequest,
    ) -> Result<(), ErrorCode> {
        let member = self.check_member(&request.member, &request.instance)?;
        if request.epoch != if self.is_classic() { self.metadata.epoch } else { member.epoch } {
            return Err(ErrorCode::IllegalGeneration);
        }
        self.renew_session(cx, &request.member);
        match self.state() {
            GroupState::PreparingRebalance => Err(ErrorCode::RebalanceInProgress),
            _ => Ok(()),
        }
    }

    /// Handles LeaveGroup. An operator removes a static member by its instance id alone.
    pub(super) fn on_leave_group(
        &mut self,
        cx: &mut GroupContext,
        request: &GroupRequest,
    ) -> CallOutcome {
        let holder = self.static_member(&request.instance);
        let id = holder.as_ref().filter(|_| request.member.is_empty()).unwrap_or(&request.member);
        if holder.as_ref().is_some_and(|holder| holder != id) {
            return Err(ErrorCode::FencedInstanceId);
        } else if !self.sessions.contains_key(id) || holder.is_some() != request.instance.is_some()
        {
            return Err(ErrorCode::UnknownMemberId);
        }
        self.remove_member(cx, id, Departure::Left, request.cause);
        Ok(Some(GroupAnswer::Done))
    }

    pub(super) fn on_heartbeat(
        &mut self,
        cx: &mut GroupContext,
        request: &GroupRequest,
    ) -> CallOutcome {
        self.check_generation(cx, request)?;
        self.check_classic_member_is_current(cx, &request.member, false)?;
        Ok(Some(GroupAnswer::Done))
    }

    /// Handles SyncGroup. The members wait until the leader's assignment has come and is
    /// replicated.
    pub(super) fn on_sync(
        &mut self,
        cx: &mut GroupContext,
        from: ReplyTo,
        request: &GroupRequest,
        assignment: &[(Text, ClassicAssignment)],
    ) -> CallOutcome {
        let id = &request.member;
        self.check_generation(cx, request)?;
        self.check_classic_member_is_current(cx, id, true)?;
        if self.phase != ClassicPhase::Syncing {
            self.await_member(cx, id, None);
            return match self.is_classic() {
                true => self.answer_at_once(cx, from, self.synced(id)),
                false => Ok(Some(self.synced(id))),
            };
        }
        self.park(cx, id, from);
        if self.is_leader(id) {
            for (id, member) in self.metadata.members.iter_mut() {
                let share = assignment.iter().find(|(to, _)| to == id).map(|(_, it)| it.clone());
                let (share, member) = (share.unwrap_or_default(), Rc::make_mut(member));
                (member.assigned, member.assignment_bytes) = (share.partitions, share.bytes);
            }
            cx.stores_metadata = true;
            cx.waiters.push(Waiter::Assignment { generation: self.metadata.epoch });
        }
        Ok(None)
    }

    fn synced(&self, id: &Text) -> GroupAnswer {
        let member = self.metadata.members.get(id);
        let share = member.map(|member| ClassicAssignment {
            partitions: member.assigned.clone(),
            bytes: member.assignment_bytes.clone(),
        });
        GroupAnswer::Synced(share.unwrap_or_default())
    }

    /// Answers the waiting SyncGroups, or rebalances again if the assignment could not be stored.
    pub(super) fn on_assignment_written(
        &mut self,
        cx: &mut GroupContext,
        generation: GroupEpoch,
        failure: Option<(ErrorCode, Cause)>,
    ) {
        if self.phase != ClassicPhase::Syncing || self.metadata.epoch != generation {
            return;
        }
        if let Some((error, cause)) = failure {
            self.refuse_all_parked(cx, error);
            if error != ErrorCode::NotCoordinator {
                let reason = RebalanceReason::AssignmentNotStored;
                self.prepare_rebalance(cx, reason, RebalanceTrigger::Other, cause);
                self.advance_join_phase(cx);
            }
            return;
        }
        let completed = GroupEvent::RebalanceCompleted {
            generation,
            members: self.metadata.members.len() as u32,
            assignor: self.metadata.assignor.clone(),
            took: cx.ctx.now() - self.rebalancing_since,
        };
        (self.phase, self.metadata.cause) =
            (ClassicPhase::Settled, self.note(cx, completed, self.metadata.cause));
        for id in self.member_ids() {
            self.answer_parked(cx, &id, Ok(self.synced(&id)));
        }
    }
}
