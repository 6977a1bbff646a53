//! A share consumer's fetches and acknowledgements (KIP-932, `ShareConsumeRequestManager`).
//!
//! A share consumer has no offsets to read from. Each leader chooses records and locks them for it,
//! and the consumer acknowledges every record to the leader that locked it.

use std::collections::VecDeque;
use std::rc::Rc;

use super::ConsumerState;
use super::unreadable::{PollException, find_unreadable};
use crate::channels::Lane;
use crate::collections::{SortedMap, SortedSet};
use crate::errors::{ClientError, ErrorCode};
use crate::ids::{Cause, NodeId, Offset, TopicPartition};
use crate::kernel::Context;
use crate::notes::GroupEvent;
use crate::observations::{GroupObservation, Progress};
use crate::protocol::{
    AcknowledgeType, Acknowledgement, ConsumerRecord, Request, ShareFetchRequest,
    ShareFetchResponse,
};
use crate::time::Millis;

/// The share session with one leader.
#[derive(Clone, Debug, Default, Hash)]
struct ShareSessionHandler {
    /// Whether the consumer believes that the session is open. It does not notice when the loss of
    /// an idle connection ends the session.
    is_open: bool,
    /// What this session has locked, and the application has not acknowledged.
    held: SortedSet<(TopicPartition, Offset)>,
    /// Acknowledgements that wait for the next request.
    unsent: Vec<Acknowledgement>,
    /// Whether a request is out, and if so whether it carries acknowledgements.
    in_flight: Option<bool>,
    /// Whether that request asks for records.
    is_fetching: bool,
    fetch_at: Millis,
}

/// The sessions with the leaders, and the records that they have locked for this consumer.
#[derive(Clone, Debug, Default, Hash)]
pub(super) struct ShareFetcher {
    sessions: SortedMap<NodeId, ShareSessionHandler>,
    /// Records that `poll` has not returned yet. Their locks are already running out.
    buffered: VecDeque<ConsumerRecord>,
    /// The application's acknowledgements since its last poll. No session has them yet.
    made: Vec<Acknowledgement>,
    /// Why a session was last lost.
    lost_because: Cause,
    /// The leader that was last asked for records.
    last_asked: Option<NodeId>,
}

impl ShareFetcher {
    /// Whether any acknowledgement is unsent or unanswered.
    pub(super) fn has_acknowledgements_out(&self) -> bool {
        !self.made.is_empty()
            || self.sessions.values().any(|it| !it.unsent.is_empty() || it.in_flight == Some(true))
    }

    /// Keeps an acknowledgement for the next poll, or for `close`.
    pub(super) fn acknowledge(&mut self, acknowledgement: Acknowledgement) {
        self.made.push(acknowledgement);
    }

    /// Sends what is left to acknowledge, as the consumer closes.
    pub(super) fn flush(&mut self, ctx: &mut Context, consumer: &mut ConsumerState) {
        let made = std::mem::take(&mut self.made);
        self.hand_to_sessions(ctx, consumer, made);
        self.send_fetches(ctx, consumer, false);
    }

    /// Returns the next records, and sends the acknowledgements of the last ones. Kafka's consumer
    /// takes those out first and sends them last, so an exception in between loses them
    /// (`ShareConsumerImpl.pollForFetches`).
    pub(super) fn poll(
        &mut self,
        ctx: &mut Context,
        consumer: &mut ConsumerState,
    ) -> Result<VecDeque<ConsumerRecord>, PollException> {
        let made = std::mem::take(&mut self.made);
        let records = self.take_acquired(ctx, consumer).inspect_err(|_| {
            if !made.is_empty() {
                consumer.note(ctx, GroupEvent::AcknowledgementsDropped(made.len() as u32), None);
            }
        })?;
        self.hand_to_sessions(ctx, consumer, made);
        self.send_fetches(ctx, consumer, records.is_empty());
        Ok(records)
    }

    /// An acknowledgement fails at once if the session that locked its record is gone.
    fn hand_to_sessions(
        &mut self,
        ctx: &mut Context,
        consumer: &mut ConsumerState,
        acknowledgements: Vec<Acknowledgement>,
    ) {
        for (partition, offset, how) in acknowledgements {
            let record = (partition, offset);
            let holder =
                self.sessions.values_mut().find_map(|it| it.held.remove(&record).then_some(it));
            match holder {
                Some(session) => session.unsent.push((record.0, offset, how)),
                None => self.fail_acknowledgement(
                    ctx,
                    consumer,
                    ErrorCode::NotLeaderOrFollower.into(),
                    self.lost_because,
                ),
            }
        }
    }

    fn fail_acknowledgement(
        &mut self,
        ctx: &mut Context,
        consumer: &mut ConsumerState,
        error: ClientError,
        cause: Cause,
    ) {
        let cause = consumer.note_once(ctx, error, GroupEvent::AcknowledgeFailed, cause);
        consumer.observe(ctx, GroupObservation::Failed { error, cause });
    }

    /// Fails the acknowledgements whose partition has another leader, because only the broker that
    /// locked a record can take them. Those for a broker that has left the metadata wait for it,
    /// and fail only at `close`.
    fn drop_undeliverable_acknowledgements(
        &mut self,
        ctx: &mut Context,
        consumer: &mut ConsumerState,
    ) {
        let (metadata, mut failed_at) = (&consumer.network.metadata, None);
        for (&node, session) in self.sessions.iter_mut() {
            session.unsent.retain(|(partition, ..)| {
                let leader = metadata.leader(partition).and_then(|leader| leader.node);
                let fails = match metadata.brokers.contains(&node) {
                    true => leader.is_some_and(|leader| leader != node),
                    false => consumer.closing.is_some(),
                };
                failed_at = failed_at.or(fails.then_some(node));
                !fails
            });
        }
        if let Some(node) = failed_at {
            let cause = ctx.blame(node, ctx.now());
            self.fail_acknowledgement(ctx, consumer, ErrorCode::NotLeaderOrFollower.into(), cause);
        }
    }

    /// Takes `max.poll.records` from the buffer, and then the rest of the last record's batch
    /// (`ShareCompletedFetch`). A record that cannot be deserialized is thrown once it is the first.
    fn take_acquired(
        &mut self,
        ctx: &mut Context,
        consumer: &mut ConsumerState,
    ) -> Result<VecDeque<ConsumerRecord>, PollException> {
        let mut records: VecDeque<ConsumerRecord> = VecDeque::new();
        while let Some(record) = self.buffered.pop_front_if(|next| {
            (records.len() as u64) < consumer.settings.max_poll_records
                || records.back().is_some_and(|last| {
                    (&last.partition, last.batch_offset) == (&next.partition, next.batch_offset)
                })
        }) {
            let ConsumerRecord { partition, offset, .. } = &record;
            match find_unreadable(&consumer.settings, partition, *offset, &record.record) {
                Some(record) if records.is_empty() => {
                    return Err(PollException::Unreadable(record));
                }
                // `ShareFetchCollector` swallows the exception when it has another partition's
                // records to return, so this delivery is used up unseen.
                Some(_) if records.back().is_some_and(|last| last.partition != *partition) => {
                    self.acknowledge((record.partition, record.offset, AcknowledgeType::Release));
                    break;
                }
                Some(_) => {
                    self.buffered.push_front(record);
                    break;
                }
                None => {}
            }
            let offsets = record.offset..record.offset + 1;
            let received = Progress::Received { offsets, count: 1, cause: None };
            ctx.observe(received.of(&consumer.settings.group, &record.partition, record.topic_id));
            records.push_back(record);
        }
        Ok(records)
    }

    /// Sends acknowledgements, and asks for more records only if the application has none.
    fn send_fetches(
        &mut self,
        ctx: &mut Context,
        consumer: &mut ConsumerState,
        wants_records: bool,
    ) {
        self.drop_undeliverable_acknowledgements(ctx, consumer);
        let mut wanted: SortedMap<NodeId, SortedSet<TopicPartition>> = SortedMap::new();
        for partition in consumer.positions.keys().filter(|_| wants_records) {
            match consumer.network.metadata.leader(partition).and_then(|leader| leader.node) {
                Some(node) => {
                    self.sessions.get_or_default(node);
                    wanted.get_or_default(node).insert(partition.clone());
                }
                None => consumer.network.request_update(),
            }
        }
        let is_record_limit = consumer.settings.acquire_mode.eq_ignore_ascii_case("record_limit");
        if is_record_limit {
            let next = self.next_leader_to_ask(ctx, consumer, wanted.keys().copied().collect());
            wanted.retain(|node, _| Some(*node) == next);
        }
        for (&node, session) in self.sessions.iter_mut() {
            let mut partitions = wanted.remove(&node).unwrap_or_default();
            if ctx.now() < session.fetch_at {
                consumer.network.wake_by(ctx, session.fetch_at);
                partitions.clear();
            }
            if session.in_flight.is_some()
                || partitions.is_empty() && session.unsent.is_empty()
                || !consumer.network.metadata.brokers.contains(&node)
                || consumer.network.ready(ctx, Lane::Consumer.to(node)).is_none()
            {
                continue;
            }
            session.in_flight = Some(!session.unsent.is_empty());
            session.is_fetching = !partitions.is_empty();
            if session.is_fetching {
                self.last_asked = Some(node);
            }
            let request = ShareFetchRequest {
                client_id: consumer.subscription.client_id.clone(),
                group: consumer.settings.group.clone(),
                opens_session: !session.is_open,
                partitions: Rc::new(partitions),
                acknowledgements: std::mem::take(&mut session.unsent),
                max_wait: consumer.settings.fetch_max_wait,
                min_bytes: consumer.settings.fetch_min_bytes,
                max_bytes: consumer.settings.fetch_max_bytes,
                max_records: consumer.settings.max_poll_records,
                is_record_limit,
            };
            let timeout = consumer.network.settings.request_timeout;
            ctx.send(Lane::Consumer.to(node), Request::ShareFetch(Box::new(request)), timeout);
        }
    }

    /// With `share.acquire.mode=record_limit`, the consumer asks one leader at a time, each in
    /// turn, so that it never holds more records than its limit.
    fn next_leader_to_ask(
        &mut self,
        ctx: &mut Context,
        consumer: &mut ConsumerState,
        mut nodes: Vec<NodeId>,
    ) -> Option<NodeId> {
        let ShareFetcher { sessions, last_asked, .. } = self;
        if sessions.values().any(|session| session.is_fetching) {
            return None;
        }
        nodes.retain(|node| {
            sessions.get(node).is_some_and(|it| it.in_flight.is_none() && ctx.now() >= it.fetch_at)
                && consumer.network.ready(ctx, Lane::Consumer.to(*node)).is_some()
        });
        nodes.iter().find(|node| Some(**node) > *last_asked).or(nodes.first()).copied()
    }

    pub(super) fn on_fetched(
        &mut self,
        ctx: &mut Context,
        consumer: &mut ConsumerState,
        node: NodeId,
        response: ShareFetchResponse,
    ) {
        consumer.network.throttle(ctx, node, response.throttle_time);
        let session = self.sessions.get_or_default(node);
        let has_acknowledged = session.in_flight.take() == Some(true);
        (session.is_fetching, session.is_open) = (false, response.has_session);
        if !session.is_open {
            session.held.clear();
        }
        if response.has_stale_partition {
            session.fetch_at = ctx.now() + consumer.network.settings.retry_backoff.max(1);
            consumer.network.request_update();
        }
        for record in response.records {
            session.held.insert((record.partition.clone(), record.offset));
            self.buffered.push_back(record);
        }
        match response.acknowledge_failure {
            Some((error, cause)) => self.fail_acknowledgement(ctx, consumer, error.into(), cause),
            // A throttled response is empty, so it fails to confirm what the leader has accepted.
            None if has_acknowledged && response.throttle_time > 0 => {
                let cause = consumer.network.blame_throttle(ctx, ctx.now());
                self.fail_acknowledgement(
                    ctx,
                    consumer,
                    ErrorCode::InvalidRecordState.into(),
                    cause,
                )
            }
            None if has_acknowledged => consumer.last_failure = None,
            None => {}
        }
    }

    /// Handles a lost connection. The leader has released the session's locks, or has died with
    /// them.
    pub(super) fn on_session_lost(
        &mut self,
        ctx: &mut Context,
        consumer: &mut ConsumerState,
        node: NodeId,
    ) {
        let Some(session) = self.sessions.get(&node) else { return };
        self.lost_because = ctx.blame(node, ctx.now());
        let was_acknowledging = session.in_flight == Some(true) || !session.unsent.is_empty();
        if was_acknowledging || session.in_flight.is_some() {
            self.sessions.remove(&node);
        }
        if was_acknowledging {
            let error = ClientError::Exception("DisconnectException");
            self.fail_acknowledgement(ctx, consumer, error, self.lost_because);
        }
    }
}
