//! Heartbeats of consumer groups (KIP-848) and share groups.
//!
//! The coordinator computes a target assignment, and leads each member to its part of it, one
//! heartbeat at a time. A member goes on reading the partitions that it keeps.

use std::rc::Rc;

use super::Group;
use super::shard::{CallOutcome, GroupContext};
use crate::collections::{SortedMap, SortedSet};
use crate::config::Assignor;
use crate::errors::ErrorCode;
use crate::ids::{
    Cause, GroupEpoch, HostId, JOIN_EPOCH, LEAVE_EPOCH, PartitionIndex, STATIC_LEAVE_EPOCH, Text,
    TopicPartition,
};
use crate::internal_topics::{
    GroupProtocol, Member, MemberState, Partitions, Subscription, TopicLayout,
};
use crate::notes::{Departure, GroupEvent};
use crate::protocol::{GroupAnswer, GroupRequest};
use crate::roles::assignors::{AssignmentCandidate, replica_racks};
use crate::sabotage::BrokenRule;

impl Member {
    fn on_topic_deleted(&mut self, topic: &Text) {
        for partition in self.held.keys().filter(|partition| partition.topic == *topic) {
            self.deleted.insert(partition.clone());
        }
        Rc::make_mut(&mut self.target).retain(|partition| partition.topic != *topic);
    }
}

impl Group {
    fn is_share(&self) -> bool {
        self.metadata.protocol == GroupProtocol::Share
    }

    /// Handles ConsumerGroupHeartbeat or ShareGroupHeartbeat. The request's epoch says whether the
    /// member is joining, leaving or staying.
    pub(super) fn on_member_heartbeat(
        &mut self,
        cx: &mut GroupContext,
        host: HostId,
        request: &GroupRequest,
        subscription: &Rc<Subscription>,
        owned: Option<&Partitions>,
    ) -> CallOutcome {
        let (id, mut subscription) = (&request.member, subscription.clone());
        if request.epoch == JOIN_EPOCH {
            self.admit_member(cx, host, request, &subscription)?;
        } else {
            let member = self.check_member(id, &request.instance)?;
            if request.epoch.is_negative() {
                self.on_leave(cx, request);
                return Ok(Some(GroupAnswer::Done));
            }
            // The answer that raised the member's epoch may have been lost. So its previous epoch
            // is accepted too, if it owns nothing outside its assignment.
            let owns_only_its_own = self.is_share()
                || owned.is_some_and(|owned| owned.iter().all(|it| member.assigned.contains(it)));
            if request.epoch != member.epoch
                && !(request.epoch == member.previous_epoch && owns_only_its_own)
            {
                return Err(ErrorCode::FencedMemberEpoch);
            }
            // A subscription that is only repeated is not stored again.
            if member.subscription == subscription {
                subscription = member.subscription.clone();
            }
        }
        self.subscribe(cx, host, id, &subscription, request.cause);
        self.reconcile(cx, id, owned);
        if self.is_share() {
            self.initialize_subscribed(cx);
        }
        let member = self.check_member(id, &None)?;
        Ok(Some(GroupAnswer::Assignment {
            epoch: member.epoch,
            partitions: member.assigned.clone(),
            heartbeat_interval: match self.is_share() {
                true => self.settings.share_heartbeat_interval,
                false => self.settings.consumer_heartbeat_interval,
            },
        }))
    }

    fn admit_member(
        &mut self,
        cx: &mut GroupContext,
        host: HostId,
        request: &GroupRequest,
        subscription: &Subscription,
    ) -> Result<(), ErrorCode> {
        let (settings, wanted) = (cx.settings, &*subscription.remote_assignor);
        if !wanted.is_empty()
            && !Assignor::listed_in(&settings.assignors).any(|it| it.name() == wanted)
        {
            return Err(ErrorCode::UnsupportedAssignor);
        }
        let limit =
            if self.is_share() { settings.share_max_size } else { settings.consumer_max_size };
        self.check_room(request, limit)?;
        if let Some(old) = self.static_member(&request.instance) {
            let holder = self.check_member(&old, &None)?;
            if holder.epoch != STATIC_LEAVE_EPOCH && !holder.is_classic() {
                return Err(ErrorCode::UnreleasedInstanceId);
            }
            self.replace_member(cx, &old, &request.member, host);
            self.member_mut(&request.member)
                .into_iter()
                .for_each(|member| member.epoch = JOIN_EPOCH);
        }
        Ok(())
    }

    /// Removes a member that leaves. A static member that means to return keeps its partitions
    /// until its session ends.
    fn on_leave(&mut self, cx: &mut GroupContext, request: &GroupRequest) {
        if request.epoch == LEAVE_EPOCH {
            return self.remove_member(cx, &request.member, Departure::Left, request.cause);
        }
        let Some(member) = self.member_mut(&request.member) else { return };
        member.epoch = STATIC_LEAVE_EPOCH;
        member.held =
            member.assigned.iter().map(|partition| (partition.clone(), JOIN_EPOCH)).collect();
        self.await_member(cx, &request.member, None);
        cx.stores_metadata = true;
    }

    /// Adds or updates the member, and brings the group's target up to date.
    pub(super) fn subscribe(
        &mut self,
        cx: &mut GroupContext,
        host: HostId,
        id: &Text,
        subscription: &Rc<Subscription>,
        cause: Cause,
    ) {
        match self.metadata.members.get_mut(id) {
            None => {
                let member = Member::new(host, subscription.clone());
                self.metadata.members.insert(id.clone(), Rc::new(member));
                let joined = self.note(cx, GroupEvent::MemberJoined(host), cause);
                self.bump_epoch(cx, joined);
            }
            Some(member) if !Rc::ptr_eq(&member.subscription, subscription) => {
                let has_new_topics = member.subscription.topics != subscription.topics;
                Rc::make_mut(member).subscription = subscription.clone();
                cx.stores_metadata = true;
                if has_new_topics {
                    self.bump_epoch(cx, cause);
                }
            }
            Some(_) => {}
        }
        self.renew_session(cx, id);
        if self.metadata.topics.iter().any(|known| *known != self.describe_topic(cx, &known.name)) {
            self.bump_epoch(cx, None);
        }
        self.update_target(cx);
    }

    /// What assignment depends on in a topic; a change raises the group epoch. As in Kafka's
    /// `Utils.computeTopicHash`, that includes racks, although no assignor here uses them.
    fn describe_topic(&self, cx: &GroupContext, name: &Text) -> TopicLayout {
        let Some(topic) = cx.image.topics.get(name) else {
            return TopicLayout { name: name.clone(), ..TopicLayout::default() };
        };
        let count = topic.partitions.len() as i32;
        let lacks_state =
            |&index: &PartitionIndex| !self.is_initialized(cx, &TopicPartition::new(name, index));
        let ready =
            if self.is_share() { PartitionIndex::below(count).find(lacks_state) } else { None };
        let brokers = cx.image.brokers.iter();
        let racks = brokers.filter_map(|(&id, it)| Some((id, it.rack.clone()?))).collect();
        let racks = replica_racks(topic, &racks);
        TopicLayout {
            name: name.clone(),
            id: topic.id,
            partitions: ready.map_or(count, |first_without_state| first_without_state.0),
            racks,
        }
    }

    pub(super) fn refresh_topics(&mut self, cx: &GroupContext) {
        for known in &self.metadata.topics {
            if cx.image.topics.get(&known.name).map(|it| it.id).unwrap_or_default() != known.id {
                let members = self.metadata.members.values_mut();
                members.for_each(|member| Rc::make_mut(member).on_topic_deleted(&known.name));
            }
        }
        let subscribed = self.metadata.members.values().flat_map(|it| &it.subscription.topics);
        let names: SortedSet<Text> = subscribed.cloned().collect();
        self.metadata.topics = names.iter().map(|name| self.describe_topic(cx, name)).collect();
    }

    /// Raises the group epoch, which makes the target assignment out of date.
    pub(super) fn bump_epoch(&mut self, cx: &mut GroupContext, cause: Cause) {
        self.refresh_topics(cx);
        self.metadata.epoch = self.metadata.epoch.next();
        self.metadata.cause = cause;
        cx.stores_metadata = true;
    }

    /// Runs the assignor if the target is out of date, but at most once in each assignment
    /// interval.
    fn update_target(&mut self, cx: &mut GroupContext) {
        let (metadata, now) = (&self.metadata, cx.ctx.now());
        let interval = match self.is_share() {
            true => self.settings.share_assignment_interval,
            false => self.settings.consumer_assignment_interval,
        };
        if metadata.assignment_epoch >= metadata.epoch
            || metadata.assigned_at.is_some_and(|at| now < at + interval)
        {
            return;
        }
        let assignor = self.preferred_assignor(cx);
        let candidates: Vec<AssignmentCandidate> = (metadata.members.values())
            .map(|member| AssignmentCandidate {
                subscription: &member.subscription,
                previous: &member.target,
                rack: None,
            })
            .collect();
        let targets = assignor.assign(&candidates, &metadata.topics);
        let (epoch, members) = (metadata.epoch, targets.len() as u32);
        let cause = self.note(
            cx,
            GroupEvent::TargetAssigned { epoch, members, assignor: assignor.clone() },
            metadata.cause,
        );
        let metadata = &mut self.metadata;
        for (member, target) in metadata.members.values_mut().zip(targets) {
            if member.target != target {
                Rc::make_mut(member).target = target;
            }
        }
        (metadata.assignment_epoch, metadata.assigned_at) = (epoch, Some(now));
        (metadata.assignor, metadata.cause) = (Some(assignor), cause);
        cx.stores_metadata = true;
    }

    /// The assignor that most members ask for, or else the first that the broker lists.
    fn preferred_assignor(&self, cx: &GroupContext) -> Assignor {
        if self.is_share() {
            return Assignor::Simple;
        }
        let votes = |assignor: &Assignor| {
            let members = self.metadata.members.values();
            members
                .filter(|member| &*member.subscription.remote_assignor == assignor.name())
                .count()
        };
        let offered = Assignor::listed_in(&cx.settings.assignors);
        offered.rev().max_by_key(votes).unwrap_or(Assignor::Uniform)
    }

    /// Whether a member other than `id` has yet to give the partition up.
    pub(super) fn is_held_by_other(&self, id: &Text, partition: &TopicPartition) -> bool {
        let mut members = self.metadata.members.iter();
        members.any(|(other, member)| {
            other != id
                && member.held.contains_key(partition)
                && !member.deleted.contains(partition)
        })
    }

    /// Takes the member one step towards its target (Kafka's `CurrentAssignmentBuilder`).
    ///
    /// The member keeps its epoch until `owned` shows that it has given up what it loses. Then it
    /// moves to the target's epoch, and gains each partition that no other member still holds.
    pub(super) fn reconcile(
        &mut self,
        cx: &mut GroupContext,
        id: &Text,
        owned: Option<&Partitions>,
    ) {
        let Some(member) = self.metadata.members.get(id) else { return };
        let target_epoch = self.metadata.assignment_epoch;
        let may_own = |partition: &TopicPartition| owned.is_none_or(|it| it.contains(partition));
        let is_revoking = member.held.keys().any(|it| !member.assigned.contains(it) && may_own(it));
        if is_revoking || member.state == MemberState::Stable && member.epoch == target_epoch {
            return;
        }
        let mut next = Member { previous_epoch: member.epoch, ..(**member).clone() };
        next.held.retain(|partition, _| member.assigned.contains(partition));
        next.deleted.retain(|partition| member.assigned.contains(partition));
        let stays =
            |it: &TopicPartition| member.target.contains(it) && !member.deleted.contains(it);
        if !self.is_share() && next.held.keys().any(|it| !stays(it) && may_own(it)) {
            let kept = member.assigned.iter().filter(|partition| stays(partition));
            next.assigned = Rc::new(kept.cloned().collect());
            next.state = MemberState::UnrevokedPartitions;
        } else {
            next.held.retain(|partition, _| stays(partition));
            next.deleted.clear();
            let waits = !self.is_share() && !cx.ctx.breaks(BrokenRule::AssignsBeforeRevocation);
            let since = |partition: &TopicPartition| {
                let is_free = || !(waits && self.is_held_by_other(id, partition));
                next.held.get(partition).copied().or_else(|| is_free().then_some(target_epoch))
            };
            let held: SortedMap<TopicPartition, GroupEpoch> =
                member.target.iter().filter_map(|it| Some((it.clone(), since(it)?))).collect();
            next.state = match held.len() == member.target.len() {
                true => MemberState::Stable,
                false => MemberState::UnreleasedPartitions,
            };
            next.assigned = Rc::new(held.keys().cloned().collect());
            (next.held, next.epoch) = (held, target_epoch);
        }
        if (next.epoch, next.state, &next.held) == (member.epoch, member.state, &member.held)
            && next.deleted == member.deleted
        {
            return;
        }
        let must_revoke = next.state == MemberState::UnrevokedPartitions;
        let timeout = must_revoke.then_some(next.subscription.rebalance_timeout);
        self.metadata.members.insert(id.clone(), Rc::new(next));
        self.await_member(cx, id, None);
        self.await_member(cx, id, timeout);
        cx.stores_metadata = true;
    }
}
