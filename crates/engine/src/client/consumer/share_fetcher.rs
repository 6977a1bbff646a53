//! A share consumer has no positions. It takes what leaders lock for it, and acknowledges each.

use std::collections::VecDeque;
use std::rc::Rc;

use super::{Consumer, ConsumerRecord};
use crate::audit::{GroupObservation, Progress};
use crate::client::ClientError;
use crate::collections::{SortedMap, SortedSet};
use crate::group::GroupEvent;
use crate::protocol::{
    AcknowledgeType, Acknowledgement, ErrorCode, Request, ShareFetchRequest, ShareFetchResponse,
};
use crate::sim::{Cause, Context, Lane};
use crate::types::{Millis, NodeId, Offset, TopicPartition};

#[derive(Clone, Debug, Default)]
struct Session {
    /// As far as it knows. It does not notice that an idle connection took the session with it.
    is_open: bool,
    /// What this session has locked, and the application has not acknowledged.
    held: SortedSet<(TopicPartition, Offset)>,
    unsent: Vec<Acknowledgement>,
    /// Whether a request is out, and if so whether it carries acknowledgements.
    in_flight: Option<bool>,
    /// Whether that request asks for records.
    is_fetching: bool,
    fetch_at: Millis,
}

#[derive(Clone, Debug, Default)]
pub(super) struct ShareFetcher {
    sessions: SortedMap<NodeId, Session>,
    /// Their locks are running already.
    buffered: VecDeque<ConsumerRecord>,
    /// Why a session was last lost.
    lost_because: Cause,
    /// The leader that it last asked for records.
    last_asked: Option<NodeId>,
}

impl ShareFetcher {
    pub fn has_acknowledgements_out(&self) -> bool {
        self.sessions.values().any(|it| !it.unsent.is_empty() || it.in_flight == Some(true))
    }
}

impl Consumer {
    /// It goes to the leader with the next poll, or when the consumer closes.
    pub fn acknowledge(
        &mut self,
        ctx: &mut Context,
        partition: TopicPartition,
        offset: Offset,
        how: AcknowledgeType,
    ) {
        let record = (partition, offset);
        let holder =
            self.share.sessions.values_mut().find_map(|it| it.held.remove(&record).then_some(it));
        match holder {
            Some(session) => session.unsent.push((record.0, offset, how)),
            None => self.fail_acknowledgement(
                ctx,
                ErrorCode::NotLeaderOrFollower.into(),
                self.share.lost_because,
            ),
        }
    }

    fn fail_acknowledgement(&mut self, ctx: &mut Context, error: ClientError, cause: Cause) {
        let cause = self.note_once(ctx, error, GroupEvent::AcknowledgeFailed, cause);
        self.observe(ctx, GroupObservation::Failed { error, cause });
    }

    /// Acknowledgements go only to the broker that locked the records, so those for a partition that
    /// has another leader fail. Those for a broker that has left the metadata wait for it, unreported.
    fn drop_undeliverable_acknowledgements(&mut self, ctx: &mut Context) {
        let (metadata, mut failed_at) = (&self.network.metadata, None);
        for (&node, session) in self.share.sessions.iter_mut() {
            session.unsent.retain(|(partition, ..)| {
                let leader = metadata.leader(partition).and_then(|leader| leader.node);
                let fails = match metadata.brokers.contains(&node) {
                    true => leader.is_some_and(|leader| leader != node),
                    false => self.closing.is_some(),
                };
                failed_at = failed_at.or(fails.then_some(node));
                !fails
            });
        }
        if let Some(node) = failed_at {
            let cause = ctx.blame(node, ctx.now());
            self.fail_acknowledgement(ctx, ErrorCode::NotLeaderOrFollower.into(), cause);
        }
    }

    /// `max.poll.records`, and the rest of the last one's batch (`ShareCompletedFetch`).
    pub(super) fn take_acquired(&mut self, ctx: &mut Context) -> VecDeque<ConsumerRecord> {
        let mut records: VecDeque<ConsumerRecord> = VecDeque::new();
        while let Some(record) = self.share.buffered.pop_front_if(|next| {
            (records.len() as u64) < self.settings.max_poll_records
                || records.back().is_some_and(|last| {
                    (&last.partition, last.batch_offset) == (&next.partition, next.batch_offset)
                })
        }) {
            let offsets = record.offset..record.offset + 1;
            let received = Progress::Received { offsets, count: 1, cause: None };
            ctx.observe(received.of(&self.settings.group, &record.partition, record.topic_id));
            records.push_back(record);
        }
        records
    }

    /// Sends acknowledgements, and asks for more records only if the application has none.
    pub(super) fn send_share_fetches(&mut self, ctx: &mut Context, wants_records: bool) {
        self.drop_undeliverable_acknowledgements(ctx);
        let mut wanted: SortedMap<NodeId, SortedSet<TopicPartition>> = SortedMap::new();
        for partition in self.positions.keys().filter(|_| wants_records) {
            match self.network.metadata.leader(partition).and_then(|leader| leader.node) {
                Some(node) => {
                    self.share.sessions.get_or_default(node);
                    wanted.get_or_default(node).insert(partition.clone());
                }
                None => self.network.request_update(),
            }
        }
        let is_strict = self.settings.acquire_mode.eq_ignore_ascii_case("record_limit");
        if is_strict {
            let next = self.next_leader_to_ask(ctx, wanted.keys().copied().collect());
            wanted.retain(|node, _| Some(*node) == next);
        }
        for (&node, session) in self.share.sessions.iter_mut() {
            let mut partitions = wanted.remove(&node).unwrap_or_default();
            if ctx.now() < session.fetch_at {
                self.network.wake_by(ctx, session.fetch_at);
                partitions.clear();
            }
            if session.in_flight.is_some()
                || partitions.is_empty() && session.unsent.is_empty()
                || !self.network.metadata.brokers.contains(&node)
                || self.network.ready(ctx, Lane::Consumer.to(node)).is_none()
            {
                continue;
            }
            session.in_flight = Some(!session.unsent.is_empty());
            session.is_fetching = !partitions.is_empty();
            if session.is_fetching {
                self.share.last_asked = Some(node);
            }
            let request = ShareFetchRequest {
                group: self.settings.group.clone(),
                opens_session: !session.is_open,
                partitions: Rc::new(partitions),
                acknowledgements: std::mem::take(&mut session.unsent),
                max_wait: self.settings.fetch_max_wait,
                min_bytes: self.settings.fetch_min_bytes,
                max_bytes: self.settings.fetch_max_bytes,
                max_records: self.settings.max_poll_records,
                is_strict,
            };
            let timeout = self.network.settings.request_timeout;
            ctx.send(Lane::Consumer.to(node), Request::ShareFetch(Box::new(request)), timeout);
        }
    }

    /// To keep within its record limit it asks one leader at a time, each in turn.
    fn next_leader_to_ask(&mut self, ctx: &mut Context, mut nodes: Vec<NodeId>) -> Option<NodeId> {
        let ShareFetcher { sessions, last_asked, .. } = &self.share;
        if sessions.values().any(|session| session.is_fetching) {
            return None;
        }
        nodes.retain(|node| {
            sessions.get(node).is_some_and(|it| it.in_flight.is_none() && ctx.now() >= it.fetch_at)
                && self.network.ready(ctx, Lane::Consumer.to(*node)).is_some()
        });
        nodes.iter().find(|node| Some(**node) > *last_asked).or(nodes.first()).copied()
    }

    pub(super) fn on_share_fetched(
        &mut self,
        ctx: &mut Context,
        node: NodeId,
        response: ShareFetchResponse,
    ) {
        let session = self.share.sessions.get_or_default(node);
        let has_acknowledged = session.in_flight.take() == Some(true);
        (session.is_fetching, session.is_open) = (false, response.has_session);
        if !session.is_open {
            session.held.clear();
        }
        if response.has_stale_partition {
            session.fetch_at = ctx.now() + self.network.settings.retry_backoff.max(1);
            self.network.request_update();
        }
        for record in response.records {
            session.held.insert((record.partition.clone(), record.offset));
            self.share.buffered.push_back(record);
        }
        match response.acknowledge_failure {
            Some((error, cause)) => self.fail_acknowledgement(ctx, error.into(), cause),
            None if has_acknowledged => self.last_failure = None,
            None => {}
        }
    }

    /// The leader has released the session's locks, or is gone with them.
    pub(super) fn on_share_session_lost(&mut self, ctx: &mut Context, node: NodeId) {
        let Some(session) = self.share.sessions.get(&node) else { return };
        self.share.lost_because = ctx.blame(node, ctx.now());
        let was_acknowledging = session.in_flight == Some(true) || !session.unsent.is_empty();
        if was_acknowledging || session.in_flight.is_some() {
            self.share.sessions.remove(&node);
        }
        if was_acknowledging {
            let error = ClientError::Exception("DisconnectException");
            self.fail_acknowledgement(ctx, error, self.share.lost_because);
        }
    }
}
