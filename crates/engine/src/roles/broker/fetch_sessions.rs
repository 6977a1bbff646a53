//! Serving Fetch requests, from followers and consumers alike.
//!
//! A fetch session (KIP-227) remembers a fetcher's partitions, so that requests and responses name
//! only those that have changed. A fetch that finds too little is *parked* until records arrive or
//! its wait is over; Kafka calls that place the purgatory.

use super::client_quota::{ClientQuotaManager, fetch_bytes};
use super::quota::ReplicationQuota;
use crate::channels::{ConnectionId, ReplyTo};
use crate::collections::{SortedMap, SortedSet};
use crate::errors::ErrorCode;
use crate::ids::{Offset, Text, TopicPartition};
use crate::kernel::Context;
use crate::metadata::{MetadataImage, QuotaKey};
use crate::metrics::Metric;
use crate::notes::ThrottledSide;
use crate::protocol::{
    CurrentLeader, FetchPosition, FetchRequest, FetchResponse, FetchedPartition, FetchingReplica,
    PerPartition, Response,
};
use crate::roles::replica::ReplicaManager;
use crate::specs::ServerSpec;
use crate::timers::BrokerTimer;

#[derive(Clone, Debug, Hash)]
struct SessionPartition {
    position: FetchPosition,
    /// The high watermark and log start offset that the fetcher was last told.
    sent: Option<(Offset, Offset)>,
    /// At the last read this partition had records, but the response had no room for them.
    is_crowded_out: bool,
}

#[derive(Clone, Debug, Default, Hash)]
struct FetchSession {
    replica: Option<FetchingReplica>,
    client_id: Option<Text>,
    /// The consumer's rack, if this broker selects replicas by rack.
    rack: Option<Text>,
    min_bytes: u64,
    max_bytes: u64,
    partition_max_bytes: u64,
    read_committed: bool,
    partitions: SortedMap<TopicPartition, SessionPartition>,
    /// The partitions that the next read must visit.
    changed: SortedSet<TopicPartition>,
    /// The first partition that the last response had no room for, so that each gets its turn.
    next_in_turn: Option<TopicPartition>,
    /// The fetch that waits for records.
    parked: Option<ReplyTo>,
}

/// A broker's fetch sessions, one for each connection that fetches.
#[derive(Clone, Debug, Hash)]
pub(super) struct FetchSessions {
    sessions: SortedMap<ConnectionId, FetchSession>,
    pub quota: ReplicationQuota,
    pub client_quota: ClientQuotaManager,
}

impl FetchSessions {
    pub(super) fn new(spec: &ServerSpec) -> Self {
        let quota = ReplicationQuota::new(ThrottledSide::Leader, spec.id, &spec.settings);
        let client_quota = ClientQuotaManager::new(QuotaKey::ConsumerByteRate, spec);
        Self { sessions: SortedMap::new(), quota, client_quota }
    }

    /// Reads, records a follower's progress, and then answers the fetch or parks it.
    pub(super) fn on_fetch(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        replicas: &mut ReplicaManager,
        from: ReplyTo,
        mut request: FetchRequest,
    ) {
        if let Some(client_id) = &request.client_id {
            let most = self.client_quota.max_fetch_bytes(image, client_id);
            (request.min_bytes, request.max_bytes) =
                (request.min_bytes.min(most), request.max_bytes.min(most));
        }
        let session = self.sessions.get_or_default(from.connection);
        let max_wait = request.max_wait;
        let rack = request.rack.clone().filter(|_| replicas.spec.settings.selects_by_rack());
        session.update(request, rack);
        session.parked = Some(from);
        let mut results = session.read(ctx, image, replicas, &mut self.quota);
        if let Some(replica) = session.replica {
            replicas.last_fetch_at.insert(replica.id, ctx.now());
            for (name, result) in &mut results {
                let Some(held) = session.partitions.get(name) else { continue };
                if result.as_ref().is_ok_and(|fetched| fetched.diverging_epoch.is_none())
                    && let Err(error) =
                        replicas.record_fetch(ctx, image, name, replica, held.position)
                {
                    *result = Err(error);
                }
            }
        }
        if max_wait == 0
            || session.redirect(image, replicas, &mut results)
            || session.is_worth_sending(&results)
        {
            session.answer(ctx, image, replicas, &mut self.quota, &mut self.client_quota, results);
        } else {
            ctx.set_timer(BrokerTimer::ParkedFetch(from.connection), max_wait);
        }
    }

    /// Answers the parked fetches that now have enough to send.
    pub(super) fn on_partitions_changed(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        replicas: &ReplicaManager,
        names: &[TopicPartition],
    ) {
        for session in self.sessions.values_mut() {
            let mut is_affected = false;
            for name in names.iter().filter(|name| session.partitions.contains_key(name)) {
                session.changed.insert(name.clone());
                is_affected = true;
            }
            if is_affected && session.parked.is_some() {
                let results = session.read(ctx, image, replicas, &mut self.quota);
                if session.is_worth_sending(&results) {
                    session.answer(
                        ctx,
                        image,
                        replicas,
                        &mut self.quota,
                        &mut self.client_quota,
                        results,
                    );
                }
            }
        }
    }

    pub(super) fn on_timeout(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        replicas: &ReplicaManager,
        connection: ConnectionId,
    ) {
        if let Some(session) = self.sessions.get_mut(&connection) {
            let results = session.read(ctx, image, replicas, &mut self.quota);
            session.answer(ctx, image, replicas, &mut self.quota, &mut self.client_quota, results);
        }
    }

    pub(super) fn close(&mut self, connection: ConnectionId) {
        self.sessions.remove(&connection);
    }
}

impl FetchSession {
    fn update(&mut self, request: FetchRequest, rack: Option<Text>) {
        if request.is_full {
            *self = Self::default();
        }
        (self.client_id, self.rack) = (request.client_id, rack);
        // Every partition is read again when the follower's broker epoch changes, as it may now be
        // eligible for their ISRs, and on each fetch with a rack, as the selector may now choose
        // differently.
        if std::mem::replace(&mut self.replica, request.replica) != request.replica
            || self.rack.is_some()
        {
            self.changed = self.partitions.keys().cloned().collect();
        }
        (self.min_bytes, self.max_bytes, self.partition_max_bytes) =
            (request.min_bytes, request.max_bytes, request.partition_max_bytes);
        self.read_committed = request.read_committed;
        for name in &request.forgotten {
            self.partitions.remove(name);
            self.changed.remove(name);
        }
        for (name, position) in request.partitions {
            self.partitions
                .get_or_insert_with(name.clone(), || SessionPartition {
                    position,
                    sent: None,
                    is_crowded_out: false,
                })
                .position = position;
            self.changed.insert(name);
        }
    }

    /// Reads what has changed, as far as the response has room and the quota allows. Only the first
    /// batch of a response may pass the fetcher's limits (KIP-74).
    fn read(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        replicas: &ReplicaManager,
        quota: &mut ReplicationQuota,
    ) -> PerPartition<FetchedPartition> {
        let max_bytes = self.max_bytes.min(replicas.spec.settings.fetch_max_bytes);
        let skipped = self.changed.iter().take_while(|&it| Some(it) < self.next_in_turn.as_ref());
        let skipped = skipped.count();
        let (mut results, mut bytes) = (Vec::new(), 0);
        for name in self.changed.iter().skip(skipped).chain(self.changed.iter().take(skipped)) {
            let Some(held) = self.partitions.get_mut(name) else { continue };
            let room = self.partition_max_bytes.min(max_bytes.saturating_sub(bytes));
            let limits = (room, self.read_committed);
            let mut result = replicas.read(ctx, image, name, held.position, self.replica, limits);
            held.is_crowded_out = false;
            if let Ok(fetched) = &mut result {
                let is_throttled = self.replica.zip(replicas.partitions.get(name)).is_some_and(
                    |(replica, led)| {
                        !led.state.isr.contains(&replica.id) && quota.holds_back(ctx, led)
                    },
                );
                held.is_crowded_out = bytes > 0 && fetched.bytes() > room;
                if is_throttled {
                    fetched.available_bytes = 0;
                }
                if is_throttled || held.is_crowded_out {
                    fetched.entries.clear();
                    fetched.aborted.clear();
                }
                bytes += fetched.bytes();
            }
            results.push((name.clone(), result));
        }
        results
    }

    /// Whether to answer now: there is an error, a divergence, or `min_bytes` of records. A new
    /// high watermark alone is not enough. It travels with the next records, or at the timeout.
    fn is_worth_sending(&self, results: &PerPartition<FetchedPartition>) -> bool {
        let mut bytes: u64 = 0;
        for (_, result) in results {
            match result {
                Ok(fetched) if fetched.diverging_epoch.is_none() => {
                    bytes = bytes.saturating_add(fetched.available_bytes);
                }
                _ => return true,
            }
        }
        bytes >= self.min_bytes
    }

    /// Names the preferred read replica in place of records. Returns whether any partition has one.
    fn redirect(
        &self,
        image: &MetadataImage,
        replicas: &ReplicaManager,
        results: &mut PerPartition<FetchedPartition>,
    ) -> bool {
        let Some(rack) = &self.rack else { return false };
        let mut any = false;
        for (name, result) in results {
            if let (Ok(fetched), Some(held), Some(partition)) =
                (result, self.partitions.get(name), replicas.partitions.get(name))
                && let Some(follower) =
                    partition.preferred_read_replica(image, rack, held.position.offset)
            {
                (fetched.preferred_read_replica, any) = (Some(follower), true);
                fetched.entries.clear();
            }
        }
        any
    }

    /// Answers the parked fetch, leaving out the partitions that have nothing new to say.
    fn answer(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        replicas: &ReplicaManager,
        quota: &mut ReplicationQuota,
        client_quota: &mut ClientQuotaManager,
        mut results: PerPartition<FetchedPartition>,
    ) {
        let Some(reply_to) = self.parked.take() else { return };
        ctx.cancel_timer(BrokerTimer::ParkedFetch(reply_to.connection));
        self.redirect(image, replicas, &mut results);
        if let Some(client_id) = &self.client_id {
            let fetched = results.iter().flat_map(|(_, result)| result);
            let sizes = fetched.map(FetchedPartition::bytes_for_quota);
            let bytes = fetch_bytes(sizes.clone());
            let throttle_time = client_quota.charge(ctx, image, reply_to, client_id, bytes);
            if throttle_time > 0 {
                // The session stays as it was, so the next fetch reads the same again.
                let empty = FetchResponse { throttle_time, ..FetchResponse::default() };
                return ctx.respond(reply_to, Response::Fetch(empty));
            }
            ctx.meters.add(Metric::BytesOutPerSec, sizes.sum());
        }
        if self.replica.is_some() {
            quota.record(ctx.now(), throttled_bytes(replicas, quota, &results));
        }
        let mut names = results.iter().map(|(name, _)| name);
        self.next_in_turn = names
            .find(|name| self.partitions.get(name).is_some_and(|it| it.is_crowded_out))
            .cloned();
        results.retain(|(name, result)| {
            let (Some(held), Ok(fetched)) = (self.partitions.get_mut(name), result) else {
                return true;
            };
            let has_content = !fetched.entries.is_empty()
                || fetched.diverging_epoch.is_some()
                || fetched.preferred_read_replica.is_some();
            // A follower outside the ISR is looked at on every fetch, in case it may now join.
            let is_outside = |replica: FetchingReplica| {
                replicas
                    .partitions
                    .get(name)
                    .is_some_and(|led| !led.state.isr.contains(&replica.id))
            };
            if !has_content && !held.is_crowded_out && !self.replica.is_some_and(is_outside) {
                self.changed.remove(name);
            }
            // A follower that must truncate takes nothing else from the answer.
            let offsets = fetched
                .diverging_epoch
                .is_none()
                .then_some((fetched.high_watermark, fetched.log_start_offset));
            std::mem::replace(&mut held.sent, offsets) != offsets || has_content
        });
        let current_leaders = (results.iter())
            .filter(|(_, result)| {
                matches!(result, Err(ErrorCode::NotLeaderOrFollower | ErrorCode::FencedLeaderEpoch))
            })
            .filter_map(|(name, _)| Some((name.clone(), CurrentLeader::of(name, image)?)))
            .collect();
        let response = FetchResponse { partitions: results, current_leaders, throttle_time: 0 };
        ctx.respond(reply_to, Response::Fetch(response));
    }
}

/// How many of a response's bytes count against the leader's replication quota.
fn throttled_bytes(
    replicas: &ReplicaManager,
    quota: &ReplicationQuota,
    results: &PerPartition<FetchedPartition>,
) -> u64 {
    let is_covered = |name| replicas.partitions.get(name).is_some_and(|led| quota.covers(led));
    let covered = results.iter().filter(|(name, _)| is_covered(name));
    covered.flat_map(|(_, result)| result).map(FetchedPartition::bytes).sum()
}
