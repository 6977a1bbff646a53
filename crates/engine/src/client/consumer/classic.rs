//! A member of a classic group. It joins and syncs inside `poll`; a thread of its own heartbeats.

use std::rc::Rc;

use super::coordinator_link::Sent;
use super::{Consumer, MemberStatus};
use crate::client::KnownTopic;
use crate::collections::SortedSet;
use crate::group::{Assignor, Candidate, GroupEvent, TopicChange, TopicLayout};
use crate::protocol::{
    ErrorCode, GroupAnswer, GroupCall, GroupResponse, Joined, NO_GENERATION, Partitions,
    Subscription,
};
use crate::sim::{Cause, Context};
use crate::types::{Millis, NodeId, Text};

/// How much longer than the rebalance timeout a JoinGroup may take.
const JOIN_GRACE_MS: Millis = 5_000;

/// What the next poll has to do about a rebalance.
#[derive(Clone, Debug, Default)]
enum Step {
    Nothing,
    /// Commit, and give up what it may not keep.
    #[default]
    Prepare,
    Join,
    AwaitAnswer,
    Sync(Joined),
    Adopt(Partitions),
}

#[derive(Clone, Debug, Default)]
pub(super) struct ClassicMember {
    step: Step,
    retry_at: Millis,
    /// What it assigned by, while it is the leader.
    assigned_topics: Vec<TopicLayout>,
    /// The metadata that it last compared those with.
    metadata_version: u64,
    /// The brokers that it knew of then.
    brokers: Vec<NodeId>,
}

fn is_unknown(topic: &KnownTopic) -> bool {
    topic.leaders.is_empty() && topic.error.is_none()
}

impl Consumer {
    /// Only a member whose assignors are all cooperative keeps its partitions through a rebalance.
    pub fn is_eager(&self) -> bool {
        self.is_classic()
            && self.subscription.assignors.iter().any(|it| *it != Assignor::CooperativeSticky)
    }

    /// `ClassicKafkaConsumer` sees to its positions only while it has a coordinator and need not
    /// rejoin. Until then it goes on fetching from the leaders that it had.
    pub(super) fn is_held_up_by_group(&self) -> bool {
        self.is_classic()
            && self.is_subscribed()
            && (self.link.node.is_none() || !matches!(self.classic.step, Step::Nothing))
    }

    pub(super) fn keep_classic_membership(&mut self, ctx: &mut Context) {
        if self.is_polling() {
            self.rejoin(ctx);
        }
        if !matches!(self.status, MemberStatus::Syncing | MemberStatus::Stable)
            || !self.link.is_ready(ctx, &mut self.network)
        {
            return;
        }
        if self.link.awaits_heartbeat() {
            let give_up_at = self.link.heard_at + self.settings.session_timeout;
            if ctx.now() < give_up_at {
                return self.network.wake_by(ctx, give_up_at);
            }
            let cause = self.link.node.and_then(|node| ctx.blame(node, self.link.heard_at));
            return self.link.forget(ctx, &self.network, cause);
        }
        if ctx.now() >= self.heartbeat_at {
            self.heartbeat_at = ctx.now() + self.settings.heartbeat_interval.max(1);
            self.send(ctx, Sent::Heartbeat(self.epoch), GroupCall::Heartbeat);
        }
        self.network.wake_by(ctx, self.heartbeat_at);
    }

    fn rejoin(&mut self, ctx: &mut Context) {
        if let Step::Adopt(partitions) = &self.classic.step {
            self.adopt(ctx, partitions.clone());
        }
        if matches!(self.classic.step, Step::Nothing) {
            // Without a coordinator it does not look, so it misses a change that is undone by then.
            let Some(changed) = self.link.node.and_then(|_| self.changed_topic()) else { return };
            let listed = &self.network.metadata.brokers;
            let gone = self.classic.brokers.iter().filter(|broker| !listed.contains(broker));
            let fault = gone.filter_map(|&broker| ctx.blame(broker, ctx.now())).max();
            (self.classic.step, self.cause) = (Step::Prepare, self.note(ctx, changed, fault));
        }
        if !self.link.is_ready(ctx, &mut self.network) {
            return;
        }
        if ctx.now() < self.classic.retry_at {
            return self.network.wake_by(ctx, self.classic.retry_at);
        }
        if matches!(self.classic.step, Step::Prepare) {
            let lost = self.epoch == NO_GENERATION;
            let gives_up_all = lost || self.is_eager();
            if !self.commit_before_rebalance(ctx, &|_| gives_up_all) {
                return;
            }
            self.give_up_partitions(ctx, &|_| gives_up_all, lost);
            self.classic.step = Step::Join;
        }
        match &self.classic.step {
            Step::Join if !self.link.awaits(Sent::Join) && !self.link.awaits(Sent::Sync) => {
                self.join(ctx)
            }
            Step::Sync(joined) => self.sync(ctx, joined.clone()),
            _ => {}
        }
    }

    /// The leader watches its topics' partition counts, and with `client.rack` their racks too
    /// (`ConsumerCoordinator.MetadataSnapshot`). It does not watch their ids.
    fn changed_topic(&mut self) -> Option<GroupEvent> {
        let metadata = &self.network.metadata;
        let compared = std::mem::replace(&mut self.classic.metadata_version, metadata.version);
        let compares_racks = self.subscription.rack.is_some() && compared != metadata.version;
        self.classic.assigned_topics.iter().find_map(|then| {
            let partitions = metadata.partition_count(&then.name);
            let is_forgotten = metadata.topics.get(&then.name).is_some_and(is_unknown);
            let change = if is_forgotten && then.partitions > 0 {
                TopicChange::Forgotten
            } else if partitions != then.partitions {
                TopicChange::Partitions(partitions)
            } else if compares_racks && metadata.layout(&then.name).racks != then.racks {
                TopicChange::Racks
            } else {
                return None;
            };
            Some(GroupEvent::TopicChanged { topic: then.name.clone(), change })
        })
    }

    fn join(&mut self, ctx: &mut Context) {
        let subscription = Subscription { owned: self.owned(), ..(*self.subscription).clone() };
        let timeout = (subscription.rebalance_timeout + JOIN_GRACE_MS)
            .max(self.network.settings.request_timeout);
        let request = self.request(GroupCall::JoinGroup(Rc::new(subscription)));
        self.link.send(ctx, Sent::Join, request, timeout);
        (self.status, self.classic.step) = (MemberStatus::Joining, Step::AwaitAnswer);
        self.classic.assigned_topics.clear();
    }

    fn sync(&mut self, ctx: &mut Context, joined: Joined) {
        let subscribed = joined.members.iter().flat_map(|(_, member)| &member.topics);
        let topics: SortedSet<Text> = subscribed.cloned().collect();
        topics.iter().for_each(|topic| self.network.track_topic(topic));
        let metadata = &self.network.metadata;
        if !topics.is_empty() && metadata.topics.values().any(is_unknown) {
            return;
        }
        self.classic.assigned_topics = topics.iter().map(|topic| metadata.layout(topic)).collect();
        self.classic.brokers.clone_from(&metadata.brokers);
        let mut assignment = Vec::new();
        if let Some(assignor) = joined.assignor.filter(|_| !joined.skip_assignment) {
            let candidates: Vec<Candidate> = (joined.members.iter())
                .map(|(_, subscription)| Candidate {
                    subscription,
                    rack: subscription.rack.as_ref(),
                    previous: match assignor {
                        Assignor::Sticky => &subscription.previous,
                        _ => &subscription.owned,
                    },
                })
                .collect();
            let shares = assignor.assign(&candidates, &self.classic.assigned_topics);
            assignment = joined.members.iter().map(|(id, _)| id.clone()).zip(shares).collect();
        }
        (self.member_id, self.epoch) = (joined.member, joined.generation);
        (self.status, self.classic.step) = (MemberStatus::Syncing, Step::AwaitAnswer);
        self.heartbeat_at = ctx.now() + self.settings.heartbeat_interval;
        self.send(ctx, Sent::Sync, GroupCall::SyncGroup(assignment));
    }

    fn adopt(&mut self, ctx: &mut Context, partitions: Partitions) {
        // A static member that comes back with other topics is handed its old partitions.
        let topics = &self.subscription.topics;
        if partitions.iter().any(|partition| !topics.contains(&partition.topic)) {
            self.classic.step = Step::Join;
            return;
        }
        self.group_metadata = (self.member_id.clone(), self.epoch);
        let gave_some_up = self.give_up_partitions(ctx, &|it| !partitions.contains(it), false);
        self.take_partitions(ctx, &partitions);
        self.classic.step = if gave_some_up { Step::Prepare } else { Step::Nothing };
        self.restart_auto_commit(ctx);
        let subscription = Rc::make_mut(&mut self.subscription);
        (subscription.previous, subscription.generation) = (partitions, self.epoch);
    }

    pub(super) fn on_classic_answer(
        &mut self,
        ctx: &mut Context,
        sent: Sent,
        response: GroupResponse,
    ) {
        let GroupResponse { result, cause } = response;
        if let Sent::Heartbeat(generation) = sent {
            if let Some(error) = result.err().filter(|_| generation == self.epoch) {
                if error.is_retriable() {
                    self.heartbeat_at = 0;
                }
                self.on_classic_error(ctx, error, cause);
            }
            return;
        }
        if !matches!(self.classic.step, Step::AwaitAnswer) {
            return;
        }
        self.classic.step = Step::Join;
        match result {
            Ok(GroupAnswer::MemberIdRequired(id)) => self.member_id = id,
            Ok(GroupAnswer::Joined(joined)) => self.classic.step = Step::Sync(joined),
            Ok(GroupAnswer::Synced(partitions)) => {
                (self.status, self.cause) = (MemberStatus::Stable, cause);
                self.classic.step = Step::Adopt(partitions);
            }
            Ok(_) => {}
            Err(error) if error.is_retriable() => {
                self.classic.retry_at = ctx.now() + self.network.settings.retry_backoff;
            }
            Err(error) => self.on_classic_error(ctx, error, cause),
        }
    }

    pub(super) fn on_classic_error(&mut self, ctx: &mut Context, error: ErrorCode, cause: Cause) {
        match error {
            _ if error.is_retriable() => {}
            ErrorCode::RebalanceInProgress => {
                if matches!(self.classic.step, Step::Nothing) {
                    (self.classic.step, self.cause) = (Step::Prepare, cause);
                }
            }
            ErrorCode::UnknownMemberId | ErrorCode::IllegalGeneration => {
                self.cause = self.note(ctx, GroupEvent::Evicted(error), cause);
                self.forget_generation(error == ErrorCode::UnknownMemberId);
            }
            _ => {
                self.failure = Some((error.into(), cause));
                if error == ErrorCode::FencedInstanceId {
                    self.forget_generation(true);
                }
            }
        }
    }

    fn forget_generation(&mut self, and_member_id: bool) {
        (self.status, self.epoch) = (MemberStatus::Outside, NO_GENERATION);
        self.classic.step = Step::Prepare;
        if and_member_id {
            self.member_id = Text::default();
        }
    }

    /// A static member says nothing, so that its partitions wait for it.
    pub(super) fn leave_classic_group(&mut self, ctx: &mut Context) {
        let is_known = self.status != MemberStatus::Outside && !self.member_id.is_empty();
        if is_known && self.subscription.instance.is_none() {
            self.send(ctx, Sent::Leave, GroupCall::LeaveGroup);
        }
        self.forget_generation(true);
    }
}
