//! Kafka's consumer. The application's thread polls and commits; heartbeats go on without it.

mod application;
mod classic;
mod commits;
mod coordinator_link;
mod fetcher;
mod handlers;
mod heartbeats;
mod positions;
mod printing;
mod processor;
mod read_replica;
mod share_fetcher;
mod stalls;
mod subscription;

use std::collections::VecDeque;
use std::rc::Rc;

pub use application::{Activity, CommitStyle, ConsumerApplication, ConsumerSpec, Source};
pub use commits::{CommitKind, CommitResult};
pub use fetcher::ConsumerRecord;
pub use positions::{Position, Stage, offset_reset_policy};
pub use printing::Printing;
pub use read_replica::ReadReplica;

use self::classic::ClassicMember;
use self::commits::Commits;
use self::coordinator_link::{CoordinatorLink, Sent};
use self::fetcher::Fetcher;
use self::heartbeats::Reconciler;
use self::share_fetcher::ShareFetcher;
use self::subscription::subscription;
use super::{ClientError, NetworkClient};
use crate::audit::GroupObservation;
use crate::collections::SortedMap;
use crate::config::{ConsumerSettings, NetworkSettings};
use crate::group::{GroupEvent, new_member_id};
use crate::protocol::{
    ErrorCode, GroupCall, GroupProtocol, GroupRequest, JOIN_EPOCH, NO_GENERATION, Response,
    Subscription,
};
use crate::sim::{Cause, Context, Countdown, Input, Lane};
use crate::types::{Epoch, Millis, Text, TopicPartition};
pub use processor::{OutputSpec, Sink};

const MAX_IN_FLIGHT: u32 = 100;
/// How long `close` waits for its last commit and its goodbye.
const CLOSE_TIMEOUT_MS: Millis = 30_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemberStatus {
    /// It has not joined yet, has left, or has learned that it was removed.
    Outside,
    Joining,
    /// A classic member that has a generation, and waits for its assignment.
    Syncing,
    Stable,
}

#[derive(Clone, Debug)]
pub struct Consumer {
    pub settings: Rc<ConsumerSettings>,
    pub network: NetworkClient,
    pub link: CoordinatorLink,
    /// The partitions that it believes are its own.
    pub positions: SortedMap<TopicPartition, Position>,
    /// It has no topics when partitions were assigned by hand.
    pub subscription: Rc<Subscription>,
    pub member_id: Text,
    /// Its classic generation, or its member epoch.
    pub epoch: Epoch,
    /// Its id and epoch when it last joined. Losing its place does not clear them, so that the
    /// coordinator can refuse a zombie's transactional offsets.
    group_metadata: (Text, Epoch),
    pub status: MemberStatus,
    /// `max.poll.interval.ms`, while the application is away from `poll`.
    pub away: Option<Countdown>,
    /// Whether the application has paused every partition.
    pub is_paused: bool,
    /// An open transaction has offsets for its partitions, and it asks for them again at this time.
    pub unstable_until: Option<Millis>,
    /// Why its partitions are about to change.
    cause: Cause,
    heartbeat_at: Millis,
    classic: ClassicMember,
    reconciler: Reconciler,
    commits: Commits,
    fetcher: Fetcher,
    share: ShareFetcher,
    /// The last commit or acknowledgement that failed, so that a long outage makes few notes.
    last_failure: Option<(ClientError, Cause)>,
    /// What the next poll throws.
    failure: Option<(ClientError, Cause)>,
    closing: Option<Closing>,
}

#[derive(Clone, Copy, Debug)]
struct Closing {
    deadline: Millis,
    has_left: bool,
}

impl Consumer {
    pub fn new(ctx: &mut Context, spec: &ConsumerSpec) -> Self {
        let settings = Rc::new(ConsumerSettings::read(&spec.configs));
        let network_settings = Rc::new(NetworkSettings::read(&spec.configs));
        let subscription = subscription(spec, &settings, &network_settings.client_id);
        let is_classic = subscription.protocol == GroupProtocol::Classic;
        let mut consumer = Self {
            network: NetworkClient::new(
                Lane::Consumer,
                network_settings,
                &spec.bootstrap_servers,
                settings.auto_create_topics,
            ),
            link: CoordinatorLink::new(settings.group.clone(), is_classic),
            positions: SortedMap::new(),
            member_id: if is_classic { Text::default() } else { new_member_id(ctx.random, None) },
            epoch: if is_classic { NO_GENERATION } else { JOIN_EPOCH },
            group_metadata: (Text::default(), NO_GENERATION),
            status: MemberStatus::Outside,
            away: None,
            is_paused: false,
            unstable_until: None,
            cause: None,
            heartbeat_at: 0,
            classic: ClassicMember::default(),
            reconciler: Reconciler::default(),
            commits: Commits::new(ctx.now() + settings.auto_commit_interval),
            fetcher: Fetcher::default(),
            share: ShareFetcher::default(),
            last_failure: None,
            failure: None,
            closing: None,
            subscription: Rc::new(subscription),
            settings,
        };
        match &spec.source {
            Source::Topics(topics) => topics.iter().for_each(|it| consumer.network.track_topic(it)),
            Source::Assign(partitions) => consumer.take_partitions(ctx, partitions),
        }
        consumer
    }

    fn is_subscribed(&self) -> bool {
        !self.subscription.topics.is_empty()
    }

    fn is_classic(&self) -> bool {
        self.subscription.protocol == GroupProtocol::Classic
    }

    pub fn is_share(&self) -> bool {
        self.subscription.protocol == GroupProtocol::Share
    }

    fn is_polling(&self) -> bool {
        self.away.is_none() && self.closing.is_none()
    }

    /// Takes in something from the network. `poll` or `advance` must follow.
    pub fn handle(&mut self, ctx: &mut Context, input: Input) {
        match input {
            Input::Connected(channel) => self.network.on_connected(channel),
            Input::Disconnected { channel, .. } => {
                self.network.on_disconnected(ctx, channel);
                self.link.on_disconnected(ctx, &self.network, channel);
                if channel.lane == Lane::Consumer {
                    self.on_broker_lost(ctx, channel.node);
                    self.on_share_session_lost(ctx, channel.node);
                }
            }
            Input::Response(channel, response) => match response {
                Response::Metadata(metadata) => {
                    self.note_awaited_epochs(ctx, &metadata);
                    self.network.on_metadata(ctx, metadata)
                }
                Response::Fetch(response) => self.on_fetched(ctx, channel.node, response),
                Response::ShareFetch(response) => {
                    self.on_share_fetched(ctx, channel.node, *response)
                }
                Response::ListOffsets(results) => {
                    self.on_offsets_listed(ctx, channel.node, results)
                }
                Response::OffsetForLeaderEpoch(results) => {
                    self.on_epoch_ends(ctx, channel.node, results)
                }
                response => self.link.on_response(ctx, &self.network, response),
            },
            _ => {}
        }
    }

    /// Enters `poll`, or goes on with it. It returns to the application only with records.
    pub fn poll(
        &mut self,
        ctx: &mut Context,
    ) -> Result<VecDeque<ConsumerRecord>, (ClientError, Cause)> {
        self.away = None;
        self.talk_to_coordinator(ctx);
        if !self.is_share() {
            self.update_positions(ctx);
        }
        if self.network.metadata.topics.values().any(|it| it.error == Some(ErrorCode::InvalidTopic))
        {
            return Err((ErrorCode::InvalidTopic.into(), None));
        }
        if let Some(failure) = self.failure.take() {
            return Err(failure);
        }
        let records =
            if self.is_share() { self.take_acquired(ctx) } else { self.collect_records(ctx) };
        if self.is_share() {
            self.send_share_fetches(ctx, records.is_empty());
        } else if self.is_classic() || !records.is_empty() || !self.awaits_committed_offsets() {
            self.send_fetches(ctx);
        }
        self.refresh_metadata(ctx);
        if !records.is_empty() {
            self.away = Some(Countdown::new(ctx.now(), self.settings.max_poll_interval));
        }
        Ok(records)
    }

    /// Does what needs no poll: heartbeats, commits that were asked for, and closing.
    pub fn advance(&mut self, ctx: &mut Context) {
        if self.closing.is_some() {
            self.send_share_fetches(ctx, false);
        }
        self.talk_to_coordinator(ctx);
        self.refresh_metadata(ctx);
    }

    fn refresh_metadata(&mut self, ctx: &mut Context) {
        if self.network.metadata.topics.values().any(|topic| topic.error.is_some()) {
            self.network.request_update();
        }
        self.network.refresh_metadata(ctx, MAX_IN_FLIGHT);
    }

    fn talk_to_coordinator(&mut self, ctx: &mut Context) {
        loop {
            while let Some((sent, response)) = self.link.answers.pop_front() {
                match sent {
                    Sent::Lookup => {
                        self.note_leaders_not_followed(ctx, response.cause);
                        self.on_coordinator_lost(ctx, response.cause)
                    }
                    Sent::Commit(number) => self.on_committed(ctx, number, response),
                    Sent::OffsetFetch => self.on_committed_offsets(ctx, response),
                    Sent::Leave => {}
                    sent if self.is_classic() => self.on_classic_answer(ctx, sent, response),
                    _ => self.on_heartbeat_answer(ctx, response),
                }
            }
            self.send_commits(ctx);
            self.leave_if_closing(ctx);
            if self.is_subscribed() && self.closing.is_none_or(|closing| !closing.has_left) {
                self.watch_poll_interval(ctx);
                if self.is_classic() {
                    self.keep_classic_membership(ctx);
                } else {
                    self.keep_membership(ctx);
                }
            }
            self.auto_commit(ctx);
            if self.link.answers.is_empty() {
                return;
            }
        }
    }

    /// A member whose application is stuck gives its place up, and rejoins at the next poll.
    fn watch_poll_interval(&mut self, ctx: &mut Context) {
        // A classic member's heartbeat thread rests while it waits to join.
        let rests = self.is_classic() && self.status == MemberStatus::Joining;
        let is_watched = self.status != MemberStatus::Outside && !rests;
        let Some(away) = self.away.filter(|_| is_watched) else { return };
        if ctx.now() < away.until {
            return self.network.wake_by(ctx, away.until);
        }
        if self.link.is_ready(ctx, &mut self.network) {
            let timed_out = GroupEvent::PollTimedOut(self.settings.max_poll_interval);
            self.cause = self.note(ctx, timed_out, ctx.blame_self(away.since));
            self.leave(ctx);
        }
    }

    fn leave(&mut self, ctx: &mut Context) {
        if self.is_classic() { self.leave_classic_group(ctx) } else { self.leave_group(ctx) }
    }

    /// Starts to close: a last auto-commit, then a goodbye to the group.
    pub fn close(&mut self, ctx: &mut Context, cause: Cause) {
        let timeout = CLOSE_TIMEOUT_MS.min(self.network.settings.request_timeout);
        self.closing = Some(Closing { deadline: ctx.now() + timeout, has_left: false });
        (self.away, self.cause) = (None, cause);
        if self.auto_commits() {
            self.commit(ctx, CommitKind::Closing, self.consumed(ctx), None);
        }
    }

    fn leave_if_closing(&mut self, ctx: &mut Context) {
        let Some(closing) = self.closing.as_mut().filter(|closing| !closing.has_left) else {
            return;
        };
        if self.commits.is_idle() && !self.share.has_acknowledgements_out()
            || ctx.now() >= closing.deadline
        {
            closing.has_left = true;
            if self.is_subscribed() {
                self.give_up_partitions(ctx, &|_| true, self.status == MemberStatus::Outside);
                self.leave(ctx);
            }
        }
    }

    pub fn is_closed(&self, ctx: &mut Context) -> bool {
        let Some(Closing { deadline, has_left }) = self.closing else { return false };
        self.network.wake_by(ctx, deadline);
        has_left && (self.link.is_idle() || ctx.now() >= deadline)
    }

    fn note(&self, ctx: &mut Context, event: GroupEvent, cause: Cause) -> Cause {
        ctx.note(event.of(&self.settings.group), &[cause])
    }

    fn note_once(
        &mut self,
        ctx: &mut Context,
        error: ClientError,
        event: fn(ClientError) -> GroupEvent,
        cause: Cause,
    ) -> Cause {
        if self.last_failure.is_none_or(|(last, _)| last != error) {
            self.last_failure = Some((error, self.note(ctx, event(error), cause)));
        }
        self.last_failure?.1
    }

    fn observe(&self, ctx: &mut Context, observation: GroupObservation) {
        ctx.observe(observation.of(&self.settings.group));
    }

    fn request(&self, call: GroupCall) -> GroupRequest {
        GroupRequest {
            group: self.settings.group.clone(),
            member: self.member_id.clone(),
            instance: self.subscription.instance.clone(),
            epoch: self.epoch,
            call,
            cause: self.cause,
        }
    }

    fn send(&mut self, ctx: &mut Context, sent: Sent, call: GroupCall) {
        self.link.send(ctx, sent, self.request(call), self.network.settings.request_timeout);
    }
}
