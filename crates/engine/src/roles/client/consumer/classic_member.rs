//! A member of a classic group. It joins and syncs inside `poll`, and heartbeats in the background.
//!
//! A heartbeat's `REBALANCE_IN_PROGRESS` tells the member to rejoin. An eager member first gives up
//! all its partitions. A cooperative one keeps them, gives up only those that its new assignment
//! leaves out, and then rejoins so that they can be given to others (KIP-429). This follows Kafka's
//! `AbstractCoordinator` and `ConsumerCoordinator`.

use std::rc::Rc;

use super::coordinator_link::SentCall;
use super::{ConsumerState, MemberStatus};
use crate::collections::SortedSet;
use crate::config::Assignor;
use crate::errors::ErrorCode;
use crate::ids::{Cause, NO_GENERATION, NodeId, Text};
use crate::internal_topics::{Partitions, Subscription, TopicLayout};
use crate::kernel::Context;
use crate::metrics::Metric;
use crate::notes::{CoordinatorLoss, GroupEvent, TopicChange};
use crate::protocol::{ClassicAssignment, GroupAnswer, GroupCall, GroupResponse, Joined};
use crate::roles::assignors::AssignmentCandidate;
use crate::roles::client::{KnownTopic, LIBRDKAFKA_SCAN_INTERVAL};
use crate::time::Millis;

/// How much longer than the rebalance timeout a JoinGroup may take.
const JOIN_GRACE_MS: Millis = 5_000;

/// The least that librdkafka waits after a join has failed. Its next scan then tries again.
const LIBRDKAFKA_JOIN_BACKOFF_MS: Millis = 2_000;

/// What the next poll has to do about a rebalance.
#[derive(Clone, Debug, Default, Hash)]
enum RejoinStep {
    Nothing,
    /// Auto-commit, and give up the partitions that may not be kept (`onJoinPrepare`).
    #[default]
    Prepare,
    /// Send JoinGroup.
    Join,
    /// Wait for the answer to JoinGroup or SyncGroup.
    AwaitAnswer,
    /// Send SyncGroup, which from the group's leader carries everyone's assignment.
    Sync(Joined),
    /// Take up the assignment that SyncGroup returned (`onJoinComplete`).
    Adopt(Partitions),
}

/// A classic member's progress through a rebalance, and its heartbeat timer.
#[derive(Clone, Debug, Default, Hash)]
pub(super) struct ClassicMember {
    step: RejoinStep,
    retry_at: Millis,
    heartbeat_at: Millis,
    /// When the coordinator last confirmed that it is a member.
    confirmed_at: Millis,
    /// The topics as they were when this member assigned them. Empty unless it leads the group.
    assigned_topics: Vec<TopicLayout>,
    /// The version of the metadata that `assigned_topics` was last compared with.
    metadata_version: u64,
    /// The brokers that were known at the assignment, so that a note can say which has gone.
    brokers: Vec<NodeId>,
}

/// Whether no broker has described the topic yet, or said that it is missing.
fn is_unknown(topic: &KnownTopic) -> bool {
    topic.leaders.is_empty() && topic.error.is_none()
}

/// Whether the error says that the member's generation is ending, or that its place is gone.
fn concerns_membership(error: ErrorCode) -> bool {
    use ErrorCode::*;
    matches!(error, RebalanceInProgress | IllegalGeneration | UnknownMemberId | FencedInstanceId)
}

impl ClassicMember {
    /// Whether positions must wait. `ClassicKafkaConsumer` updates them only while it has a
    /// coordinator and need not rejoin. Until then it goes on fetching from the leaders that it
    /// had.
    pub(super) fn holds_up_fetching(&self, consumer: &ConsumerState) -> bool {
        let needs_coordinator = consumer.coordinator.node.is_none() && !consumer.is_librdkafka();
        consumer.is_subscribed() && (needs_coordinator || self.is_rebalancing())
    }

    pub(super) fn is_rebalancing(&self) -> bool {
        !matches!(self.step, RejoinStep::Nothing)
    }

    /// librdkafka needs `poll` only to give partitions up or to take them, and a cooperative member
    /// does neither until it has its new assignment.
    fn rejoins_in_background(&self, consumer: &ConsumerState) -> bool {
        let keeps_partitions = !consumer.is_eager() && consumer.status != MemberStatus::Outside;
        consumer.is_librdkafka()
            && keeps_partitions
            && consumer.closing.is_none()
            && !matches!(self.step, RejoinStep::Adopt(_))
    }

    /// Rejoins if the application is in `poll`, and heartbeats either way. A coordinator that stays
    /// silent for `session.timeout.ms` is given up, and looked for again.
    pub(super) fn keep_membership(&mut self, ctx: &mut Context, consumer: &mut ConsumerState) {
        if consumer.is_librdkafka() && consumer.status == MemberStatus::Stable {
            self.watch_session(ctx, consumer);
        }
        if consumer.is_polling() || self.rejoins_in_background(consumer) {
            self.rejoin(ctx, consumer);
        }
        if !matches!(consumer.status, MemberStatus::Syncing | MemberStatus::Stable)
            || !consumer.coordinator.is_ready(ctx, &mut consumer.network)
        {
            return;
        }
        if consumer.coordinator.awaits_heartbeat() {
            let give_up_at = consumer.coordinator.heard_at + consumer.settings.session_timeout;
            if ctx.now() < give_up_at {
                return consumer.network.wake_by(ctx, give_up_at);
            }
            let cause = consumer
                .coordinator
                .node
                .and_then(|node| ctx.blame(node, consumer.coordinator.heard_at));
            let loss = CoordinatorLoss::Silent;
            return consumer.coordinator.mark_unknown(ctx, &consumer.network, loss, cause);
        }
        if ctx.now() >= self.heartbeat_at {
            self.heartbeat_at = ctx.now() + consumer.settings.heartbeat_interval.max(1);
            consumer.send(ctx, SentCall::Heartbeat(consumer.epoch), GroupCall::Heartbeat);
        }
        consumer.network.wake_by(ctx, self.heartbeat_at);
    }

    /// librdkafka takes its partitions for lost once a whole session has passed without a good
    /// heartbeat, since the coordinator will have given them to others by then.
    fn watch_session(&mut self, ctx: &mut Context, consumer: &mut ConsumerState) {
        let timeout = consumer.settings.session_timeout;
        if ctx.now() < self.confirmed_at + timeout {
            return consumer.network.wake_by(ctx, self.confirmed_at + timeout);
        }
        let brokers = consumer.network.metadata.brokers.iter();
        let suspects = consumer.coordinator.node.iter().chain(brokers);
        let fault = suspects.filter_map(|&broker| ctx.blame(broker, self.confirmed_at)).max();
        let fault = fault.or_else(|| ctx.blame_self(self.confirmed_at));
        consumer.cause = consumer.note(ctx, GroupEvent::SessionTimedOut(timeout), fault);
        self.forget_generation(consumer, true);
        consumer.give_up_partitions(ctx, &|_| true, true);
    }

    /// Takes the rebalance as far as it can go now.
    fn rejoin(&mut self, ctx: &mut Context, consumer: &mut ConsumerState) {
        if let RejoinStep::Adopt(partitions) = &self.step {
            self.adopt(ctx, consumer, partitions.clone());
        }
        if matches!(self.step, RejoinStep::Nothing) {
            // Without a coordinator the leader does not check its topics, so it misses a change
            // that is undone before it finds one.
            let Some(changed) =
                consumer.coordinator.node.and_then(|_| self.changed_topic(consumer))
            else {
                return;
            };
            let listed = &consumer.network.metadata.brokers;
            let gone = self.brokers.iter().filter(|broker| !listed.contains(broker));
            let fault = gone.filter_map(|&broker| ctx.blame(broker, ctx.now())).max();
            (self.step, consumer.cause) = (RejoinStep::Prepare, consumer.note(ctx, changed, fault));
        }
        if !consumer.coordinator.is_ready(ctx, &mut consumer.network) {
            return;
        }
        if ctx.now() < self.retry_at {
            return consumer.network.wake_by(ctx, self.retry_at);
        }
        if matches!(self.step, RejoinStep::Prepare) {
            let lost = consumer.epoch == NO_GENERATION;
            let gives_up_all = lost || consumer.is_eager();
            if !consumer.commit_before_rebalance(ctx, &|_| gives_up_all) {
                return;
            }
            consumer.give_up_partitions(ctx, &|_| gives_up_all, lost);
            self.step = RejoinStep::Join;
        }
        match &self.step {
            RejoinStep::Join
                if !consumer.coordinator.awaits(SentCall::Join)
                    && !consumer.coordinator.awaits(SentCall::Sync) =>
            {
                self.join(ctx, consumer)
            }
            RejoinStep::Sync(joined) => self.sync(ctx, consumer, joined.clone()),
            _ => {}
        }
    }

    /// The leader watches its topics' partition counts, and with `client.rack` their racks too
    /// (`ConsumerCoordinator.MetadataSnapshot`). It does not watch their ids.
    fn changed_topic(&mut self, consumer: &ConsumerState) -> Option<GroupEvent> {
        let metadata = &consumer.network.metadata;
        let compared = std::mem::replace(&mut self.metadata_version, metadata.version);
        let compares_racks = consumer.subscription.rack.is_some() && compared != metadata.version;
        self.assigned_topics.iter().find_map(|then| {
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

    fn join(&mut self, ctx: &mut Context, consumer: &mut ConsumerState) {
        let subscription =
            Subscription { owned: consumer.owned(), ..(*consumer.subscription).clone() };
        let timeout = (subscription.rebalance_timeout + JOIN_GRACE_MS)
            .max(consumer.network.settings.request_timeout);
        let request = consumer.request(GroupCall::JoinGroup(Rc::new(subscription)));
        consumer.coordinator.send(ctx, SentCall::Join, request, timeout);
        (consumer.status, self.step) = (MemberStatus::Joining, RejoinStep::AwaitAnswer);
        self.assigned_topics.clear();
    }

    /// Sends SyncGroup. Only the leader is told the members, so only it waits for their topics'
    /// metadata and runs the assignor.
    fn sync(&mut self, ctx: &mut Context, consumer: &mut ConsumerState, joined: Joined) {
        let subscribed = joined.members.iter().flat_map(|(_, member)| &member.topics);
        let topics: SortedSet<Text> = subscribed.cloned().collect();
        topics.iter().for_each(|topic| consumer.network.track_topic(topic));
        let metadata = &consumer.network.metadata;
        if !topics.is_empty() && metadata.topics.values().any(is_unknown) {
            return;
        }
        self.assigned_topics = topics.iter().map(|topic| metadata.layout(topic)).collect();
        self.brokers.clone_from(&metadata.brokers);
        let mut assignment = Vec::new();
        if let Some(assignor) = joined.assignor.filter(|_| !joined.skip_assignment) {
            let candidates: Vec<AssignmentCandidate> = (joined.members.iter())
                .map(|(_, subscription)| AssignmentCandidate {
                    subscription,
                    rack: subscription.rack.as_ref(),
                    previous: match assignor {
                        Assignor::Sticky => &subscription.previous,
                        _ => &subscription.owned,
                    },
                })
                .collect();
            let shares = assignor.assign(&candidates, &self.assigned_topics);
            let shares =
                shares.into_iter().map(|partitions| ClassicAssignment { partitions, bytes: None });
            assignment = joined.members.iter().map(|(id, _)| id.clone()).zip(shares).collect();
        }
        (consumer.member_id, consumer.epoch) = (joined.member, joined.generation);
        (consumer.status, self.step) = (MemberStatus::Syncing, RejoinStep::AwaitAnswer);
        self.heartbeat_at = ctx.now() + consumer.settings.heartbeat_interval;
        consumer.send(ctx, SentCall::Sync, GroupCall::SyncGroup(assignment));
    }

    /// Takes up the assignment. A member that has to give partitions up rejoins at once.
    fn adopt(&mut self, ctx: &mut Context, consumer: &mut ConsumerState, partitions: Partitions) {
        // A static member that comes back with other topics is handed its old partitions, and has
        // to join again.
        let topics = &consumer.subscription.topics;
        if partitions.iter().any(|partition| !topics.contains(&partition.topic)) {
            self.step = RejoinStep::Join;
            return;
        }
        consumer.group_metadata = (consumer.member_id.clone(), consumer.epoch);
        let is_given_up = |partition: &_| !partitions.contains(partition);
        if consumer.is_librdkafka() && !consumer.commit_before_rebalance(ctx, &is_given_up) {
            return;
        }
        let gave_some_up = consumer.give_up_partitions(ctx, &is_given_up, false);
        consumer.take_partitions(ctx, &partitions);
        self.step = if gave_some_up { RejoinStep::Prepare } else { RejoinStep::Nothing };
        consumer.restart_auto_commit(ctx);
        let subscription = Rc::make_mut(&mut consumer.subscription);
        (subscription.previous, subscription.generation) = (partitions, consumer.epoch);
    }

    /// Handles the answer to a Heartbeat, a JoinGroup or a SyncGroup.
    pub(super) fn on_answer(
        &mut self,
        ctx: &mut Context,
        consumer: &mut ConsumerState,
        sent: SentCall,
        response: GroupResponse,
    ) {
        let GroupResponse { result, cause } = response;
        // A rebalance is no reason to doubt the membership.
        if matches!(result, Ok(_) | Err(ErrorCode::RebalanceInProgress)) {
            self.confirmed_at = ctx.now();
        }
        if let SentCall::Heartbeat(generation) = sent {
            if let Some(error) = result.err().filter(|_| generation == consumer.epoch) {
                if error.is_retriable() {
                    self.heartbeat_at = 0;
                }
                self.on_error(ctx, consumer, error, cause);
            }
            return;
        }
        if !matches!(self.step, RejoinStep::AwaitAnswer) {
            return;
        }
        self.step = RejoinStep::Join;
        match result {
            Ok(GroupAnswer::MemberIdRequired(id)) => consumer.member_id = id,
            Ok(GroupAnswer::Joined(joined)) => self.step = RejoinStep::Sync(joined),
            Ok(GroupAnswer::Synced(ClassicAssignment { partitions, .. })) => {
                (consumer.status, consumer.cause) = (MemberStatus::Stable, cause);
                self.step = RejoinStep::Adopt(partitions);
                ctx.meters.add(Metric::RebalanceTotal, 1);
            }
            Ok(_) => {}
            Err(error) if consumer.is_librdkafka() && !concerns_membership(error) => {
                self.retry_at = (ctx.now() + LIBRDKAFKA_JOIN_BACKOFF_MS)
                    .next_multiple_of(LIBRDKAFKA_SCAN_INTERVAL);
                if sent == SentCall::Join && !error.is_retriable() {
                    let note =
                        consumer.note_once(ctx, error.into(), GroupEvent::JoinRefused, cause);
                    consumer.passing_error = Some((error.into(), note));
                }
            }
            Err(error) if error.is_retriable() => {
                self.retry_at = ctx.now() + consumer.network.settings.retry_backoff;
            }
            Err(error) => self.on_error(ctx, consumer, error, cause),
        }
    }

    /// Reacts to the coordinator's error: by rejoining, or by having the next poll throw.
    pub(super) fn on_error(
        &mut self,
        ctx: &mut Context,
        consumer: &mut ConsumerState,
        error: ErrorCode,
        cause: Cause,
    ) {
        match error {
            _ if error.is_retriable() => {}
            _ if consumer.is_librdkafka() && !concerns_membership(error) => {}
            ErrorCode::RebalanceInProgress => {
                if matches!(self.step, RejoinStep::Nothing) {
                    (self.step, consumer.cause) = (RejoinStep::Prepare, cause);
                }
            }
            ErrorCode::UnknownMemberId | ErrorCode::IllegalGeneration => {
                consumer.cause = consumer.note(ctx, GroupEvent::Evicted(error), cause);
                self.forget_generation(consumer, error == ErrorCode::UnknownMemberId);
            }
            _ => {
                consumer.failure = Some((error.into(), cause));
                if error == ErrorCode::FencedInstanceId {
                    self.forget_generation(consumer, true);
                }
            }
        }
    }

    fn forget_generation(&mut self, consumer: &mut ConsumerState, and_member_id: bool) {
        (consumer.status, consumer.epoch) = (MemberStatus::Outside, NO_GENERATION);
        self.step = RejoinStep::Prepare;
        if and_member_id {
            consumer.member_id = Text::default();
        }
    }

    /// Leaves the group. A static member sends no LeaveGroup, so its partitions wait for it until
    /// its session expires (KIP-345).
    pub(super) fn leave_group(&mut self, ctx: &mut Context, consumer: &mut ConsumerState) {
        let is_known = consumer.status != MemberStatus::Outside && !consumer.member_id.is_empty();
        if is_known && consumer.subscription.instance.is_none() {
            consumer.send(ctx, SentCall::Leave, GroupCall::LeaveGroup);
        }
        self.forget_generation(consumer, true);
    }
}
