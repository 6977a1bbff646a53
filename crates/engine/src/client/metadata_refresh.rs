//! When a client asks for metadata, and when it gives up on the brokers that it knows (KIP-899,
//! KIP-1102). It follows Kafka's `Metadata` and `NetworkClient.DefaultMetadataUpdater`.

use super::{KnownLeader, KnownTopic, NetworkClient};
use crate::protocol::{MetadataRequest, MetadataResponse, Request};
use crate::sim::Context;
use crate::types::{Epoch, Millis, NodeId, Text, TopicPartition};

#[derive(Clone, Debug, Default)]
pub(super) struct Refresh {
    is_wanted: bool,
    asked: Option<NodeId>,
    /// When the last attempt ended. None lets the next one go at once.
    ended_at: Option<Millis>,
    expires_at: Millis,
    /// Failed attempts in a row, and answers in a row that had no news. Each lengthens the backoff.
    failures: u32,
    repeats: u32,
    /// Since when it has been trying without getting an answer.
    trying_since: Option<Millis>,
}

impl NetworkClient {
    /// Adds a topic to those that refreshes ask about.
    pub fn track_topic(&mut self, topic: &Text) {
        if !self.metadata.topics.contains_key(topic) {
            self.metadata.topics.get_or_default(topic.clone());
            (self.refresh.is_wanted, self.refresh.ended_at) = (true, None);
        }
    }

    pub fn request_update(&mut self) {
        self.refresh.is_wanted = true;
    }

    /// An offset that names a later leader epoch proves the known leader stale. No leader is known
    /// until a broker reports that epoch (`Metadata.updateLastSeenEpochIfNewer`).
    pub(super) fn learn_epoch(&mut self, partition: &TopicPartition, epoch: Option<Epoch>) {
        let Some(epoch) = epoch else { return };
        if self.metadata.replace_older_leader(partition, KnownLeader { node: None, epoch }) {
            self.request_update();
        }
    }

    pub(super) fn wants_update(&self) -> bool {
        self.refresh.is_wanted
    }

    /// Sends a Metadata request if one is due, and returns where to.
    pub fn refresh_metadata(&mut self, ctx: &mut Context, max_in_flight: u32) -> Option<NodeId> {
        self.rebootstrap_if_overdue(ctx);
        if !self.is_update_due(ctx) {
            return None;
        }
        if self.refresh.trying_since.is_none() {
            self.refresh.trying_since = Some(ctx.now());
            self.rebootstrap_if_overdue(ctx);
        }
        if self.settings.rebootstraps() && self.is_backing_off_from_all(ctx) {
            self.rebootstrap(ctx);
        }
        let node = self.least_loaded(ctx, max_in_flight)?;
        let topics = Some(self.metadata.topics.keys().cloned().collect());
        let request =
            MetadataRequest { topics, allow_auto_topic_creation: self.auto_create_topics };
        ctx.send(self.lane.to(node), Request::Metadata(request), self.settings.request_timeout);
        self.refresh.asked = Some(node);
        Some(node)
    }

    /// If not, the client is woken when it may be. Kafka draws the backoff's jitter at every look.
    fn is_update_due(&self, ctx: &mut Context) -> bool {
        let Refresh { is_wanted, asked, ended_at, expires_at, failures, repeats, .. } =
            self.refresh;
        let due_at = match ended_at {
            _ if asked.is_some() => return false,
            _ if !is_wanted && ctx.now() < expires_at => expires_at,
            Some(at) => at + self.retry_backoff(ctx, failures.max(repeats).saturating_sub(1)),
            None => 0,
        };
        if ctx.now() < due_at {
            self.wake_by(ctx, due_at);
        }
        ctx.now() >= due_at
    }

    pub fn on_metadata(&mut self, ctx: &mut Context, response: MetadataResponse) {
        if response.brokers.is_empty() {
            return self.on_refresh_failed(ctx);
        }
        // A topic that the request left out is asked for at once.
        let has_new_topic = (self.metadata.topics.keys())
            .any(|tracked| response.topics.iter().all(|(name, _)| name != tracked));
        let is_wanted = has_new_topic || is_incomplete(&response);
        let is_repeat = !self.metadata.update(response) && ctx.now() < self.refresh.expires_at;
        self.refresh = Refresh {
            is_wanted,
            ended_at: (!has_new_topic).then_some(ctx.now()),
            expires_at: ctx.now() + self.settings.metadata_max_age,
            repeats: if is_repeat { self.refresh.repeats.saturating_add(1) } else { 0 },
            ..Refresh::default()
        };
    }

    /// Any lost connection asks for an update, and counts as a failed one if that was due.
    pub(super) fn refresh_after_losing(&mut self, ctx: &mut Context, node: Option<NodeId>) {
        if node.is_some() && self.refresh.asked == node || self.is_update_due(ctx) {
            self.on_refresh_failed(ctx);
        }
        self.request_update();
    }

    fn on_refresh_failed(&mut self, ctx: &Context) {
        let refresh = &mut self.refresh;
        (refresh.asked, refresh.ended_at) = (None, Some(ctx.now()));
        (refresh.failures, refresh.repeats) = (refresh.failures.saturating_add(1), 0);
    }

    fn rebootstrap_if_overdue(&mut self, ctx: &mut Context) {
        let Some(since) = self.refresh.trying_since.filter(|_| self.settings.rebootstraps()) else {
            return;
        };
        let deadline = since + self.settings.rebootstrap_trigger + 1;
        if ctx.now() < deadline {
            if !self.sleeps_between_events() {
                self.wake_by(ctx, deadline);
            }
            return;
        }
        for &node in &self.metadata.brokers {
            ctx.abandon(self.lane.to(node));
        }
        self.rebootstrap(ctx);
    }

    /// Starts again from `bootstrap.servers`, and forgets every topic's partitions and leaders.
    fn rebootstrap(&mut self, ctx: &Context) {
        self.metadata.brokers.clone_from(&self.bootstrap_servers);
        self.metadata.topics.values_mut().for_each(|topic| *topic = KnownTopic::default());
        (self.refresh.is_wanted, self.refresh.trying_since) = (true, Some(ctx.now()));
    }
}

/// A client keeps asking while it is told that a topic is missing, or that a partition has no leader.
fn is_incomplete(response: &MetadataResponse) -> bool {
    let is_listed = |leader| response.brokers.iter().any(|&(broker, _)| broker == leader);
    response.topics.iter().any(|(_, described)| match described {
        Ok(topic) => topic.partitions.iter().any(|state| !state.leader.is_some_and(is_listed)),
        Err(error) => error.means_stale_metadata(),
    })
}
