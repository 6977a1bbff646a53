//! A follower's side of replication: one fetch at a time to each leader.

use std::rc::Rc;

use super::quota::ReplicationQuota;
use crate::channels::Lane;
use crate::collections::{SortedMap, SortedSet};
use crate::errors::ErrorCode;
use crate::ids::{BrokerEpoch, LeaderEpoch, NodeId, Offset, TopicPartition};
use crate::kernel::Context;
use crate::log::{Deletion, EpochEnd};
use crate::metrics::Metric;
use crate::notes::ThrottledSide;
use crate::protocol::{
    FetchPosition, FetchRequest, FetchResponse, FetchedPartition, FetchingReplica,
    ListOffsetsPartition, ListedOffset, OffsetSpec, Request, Response,
};
use crate::roles::replica::{Partition, ReplicaManager};
use crate::sabotage::BrokenRule;
use crate::specs::ServerSpec;
use crate::time::Millis;
use crate::timers::BrokerTimer;

/// Each follower takes up to this long to start a thread for a new leader, so any of them may be
/// the first to catch up.
const THREAD_START_MS: Millis = 20;

/// A fetcher's state for one partition.
#[derive(Clone, Copy, Debug, Hash)]
struct Followed {
    leader_epoch: LeaderEpoch,
    /// After an error, the partition is left out of fetches until this time.
    delayed_until: Millis,
    /// Whether the last records fetched reached the leader's high watermark. None before any
    /// answer.
    is_caught_up: Option<bool>,
    /// How far the latest answer left the log behind the leader's high watermark.
    lag: Offset,
    /// After `OFFSET_OUT_OF_RANGE`: which end of the leader's log to ask for with ListOffsets.
    lookup: Option<OffsetSpec>,
}

/// Fetches all the partitions that one leader leads (Kafka's `ReplicaFetcherThread`).
#[derive(Clone, Debug, Default, Hash)]
struct FetcherThread {
    partitions: SortedMap<TopicPartition, Followed>,
    /// What the leader's fetch session holds.
    session: SortedMap<TopicPartition, FetchPosition>,
    /// Partitions that may differ from the session.
    changed: SortedSet<TopicPartition>,
    retry_at: Millis,
    /// A response whose records wait for a slow disk. The next fetch waits for them.
    writing: Option<FetchResponse>,
    /// Something has happened that may let the next request go out.
    is_due: bool,
}

/// A broker's fetchers, one for each leader that it follows.
#[derive(Clone, Debug, Hash)]
pub(super) struct ReplicaFetchers {
    spec: Rc<ServerSpec>,
    by_leader: SortedMap<NodeId, FetcherThread>,
    pub quota: ReplicationQuota,
}

impl ReplicaFetchers {
    pub(super) fn new(spec: Rc<ServerSpec>) -> Self {
        let quota = ReplicationQuota::new(ThrottledSide::Follower, spec.id, &spec.settings);
        Self { spec, by_leader: SortedMap::new(), quota }
    }

    /// Moves the partition to the fetcher for its current leader, if that is another broker. A
    /// broker that is shutting down stops following a partition once it is out of its ISR.
    pub(super) fn follow(
        &mut self,
        ctx: &mut Context,
        replicas: &ReplicaManager,
        name: TopicPartition,
        is_leaving: bool,
    ) {
        let me = self.spec.id;
        let state = replicas.partitions.get(&name).map(|partition| &partition.state);
        let state = state.filter(|state| !is_leaving || state.isr.contains(&me));
        let source = state.and_then(|state| {
            Some((state.leader.filter(|&leader| leader != me)?, state.leader_epoch))
        });
        self.by_leader.retain(|&leader, fetcher| {
            if source.is_none_or(|(source, _)| source != leader)
                && fetcher.partitions.remove(&name).is_some()
            {
                fetcher.changed.insert(name.clone());
            }
            if fetcher.partitions.is_empty() {
                ctx.close(Lane::ReplicaFetcher.to(leader));
            }
            !fetcher.partitions.is_empty()
        });
        let Some((leader, leader_epoch)) = source else { return };
        let fetcher = self.by_leader.get_or_insert_with(leader, || FetcherThread {
            retry_at: ctx.now() + ctx.random.below(THREAD_START_MS),
            ..FetcherThread::default()
        });
        if fetcher
            .partitions
            .get(&name)
            .is_none_or(|followed| followed.leader_epoch != leader_epoch)
        {
            fetcher.partitions.insert(
                name.clone(),
                Followed {
                    leader_epoch,
                    delayed_until: 0,
                    is_caught_up: None,
                    lag: 0,
                    lookup: None,
                },
            );
        }
        fetcher.changed.insert(name);
        fetcher.is_due = true;
    }

    /// Makes the next fetch tell the leader where this replica's log now starts and ends.
    pub(super) fn on_log_moved(&mut self, name: &TopicPartition) {
        for fetcher in self.by_leader.values_mut().filter(|it| it.partitions.contains_key(name)) {
            fetcher.changed.insert(name.clone());
        }
    }

    pub(super) fn max_lag(&self) -> Offset {
        let followed = self.by_leader.values().flat_map(|fetcher| fetcher.partitions.values());
        followed.map(|it| it.lag).max().unwrap_or(0)
    }

    pub(super) fn wake(&mut self, leader: NodeId) {
        if let Some(fetcher) = self.by_leader.get_mut(&leader) {
            fetcher.is_due = true;
        }
    }

    pub(super) fn on_disconnected(&mut self, ctx: &mut Context, leader: NodeId) {
        let Some(fetcher) = self.by_leader.get_mut(&leader) else { return };
        fetcher.session.clear();
        fetcher.changed = fetcher.partitions.keys().cloned().collect();
        fetcher.retry_at = ctx.now() + self.spec.settings.replica_fetch_backoff;
        fetcher.is_due = true;
    }

    pub(super) fn send_due_fetches(
        &mut self,
        ctx: &mut Context,
        replicas: &ReplicaManager,
        broker_epoch: Option<BrokerEpoch>,
    ) {
        let settings = &self.spec.settings;
        for (&leader, fetcher) in self.by_leader.iter_mut() {
            if !std::mem::take(&mut fetcher.is_due) || fetcher.writing.is_some() {
                continue;
            }
            let channel = Lane::ReplicaFetcher.to(leader);
            if ctx.now() < fetcher.retry_at {
                ctx.wake_by(BrokerTimer::ReplicaFetcher(leader), fetcher.retry_at);
                continue;
            }
            // In `BrokerBlockingSender`, `replica.socket.timeout.ms` bounds only the connecting.
            let setup_timeout =
                settings.connection_setup_timeout.min(settings.replica_socket_timeout);
            ctx.connect(channel, setup_timeout, settings.replica_socket_timeout);
            if ctx.in_flight(channel) == Some(0) {
                let replica = FetchingReplica { id: self.spec.id, broker_epoch };
                match fetcher
                    .offset_queries()
                    .or_else(|| fetcher.next_fetch(ctx, replicas, &mut self.quota, replica))
                {
                    Some(request) => ctx.send(channel, request, settings.request_timeout),
                    None => ctx.set_timer(
                        BrokerTimer::ReplicaFetcher(leader),
                        settings.replica_fetch_backoff,
                    ),
                }
            }
        }
    }

    pub(super) fn on_response(
        &mut self,
        ctx: &mut Context,
        replicas: &mut ReplicaManager,
        leader: NodeId,
        response: Response,
    ) {
        self.wake(leader);
        match response {
            Response::Fetch(response) => {
                let Some(fetcher) = self.by_leader.get_mut(&leader) else { return };
                let fetched = response.partitions.iter().flat_map(|(_, result)| result);
                let writes = fetched.filter(|it| !it.entries.is_empty()).count() as u64;
                fetcher.writing = Some(response);
                match writes * ctx.disk.drive.write_time {
                    0 => self.on_written(ctx, replicas, leader),
                    time => ctx.set_timer(BrokerTimer::FollowerWrite(leader), time),
                }
            }
            Response::ListOffsets(results) => {
                for (name, result) in results {
                    self.on_offset_listed(ctx, replicas, leader, &name, result);
                }
            }
            _ => {}
        }
    }

    pub(super) fn on_written(
        &mut self,
        ctx: &mut Context,
        replicas: &mut ReplicaManager,
        leader: NodeId,
    ) {
        self.wake(leader);
        let written = self.by_leader.get_mut(&leader).and_then(|fetcher| fetcher.writing.take());
        for (name, result) in written.into_iter().flat_map(|response| response.partitions) {
            self.on_fetched(ctx, replicas, leader, name, result);
        }
    }

    fn on_fetched(
        &mut self,
        ctx: &mut Context,
        replicas: &mut ReplicaManager,
        leader: NodeId,
        name: TopicPartition,
        result: Result<FetchedPartition, ErrorCode>,
    ) {
        let Some(fetcher) = self.by_leader.get_mut(&leader) else { return };
        let (Some(followed), Some(partition)) =
            (fetcher.partitions.get_mut(&name), replicas.partitions.get_mut(&name))
        else {
            return;
        };
        // The answer is stale if the log or the leader epoch changed while the fetch was in flight.
        let position = position_of(ctx, partition);
        let log_start_offset = position.log_start_offset;
        let asked = fetcher.session.get(&name).map(|&it| FetchPosition { log_start_offset, ..it });
        if asked != Some(position) {
            return;
        }
        fetcher.changed.insert(name);
        match result {
            Ok(FetchedPartition { diverging_epoch: Some(leaders), .. }) => {
                truncate(ctx, partition, leader, leaders)
            }
            Ok(fetched) => {
                if partition.append(ctx, &fetched.entries).is_err() {
                    return;
                }
                let log_end = partition.log(ctx).end_offset();
                let high_watermark = fetched.high_watermark.min(log_end);
                followed.lag = fetched.high_watermark - high_watermark;
                ctx.meters.add(Metric::ReplicationBytesInPerSec, fetched.bytes_for_quota());
                // Consumers wait on a follower's high watermark only if a replica selector sends
                // them here.
                if high_watermark > partition.high_watermark && self.spec.settings.selects_by_rack()
                {
                    partition.high_watermark_delay = ctx.now() - fetched.high_watermark_at;
                    replicas.changed.push(partition.name.clone());
                }
                partition.set_high_watermark(ctx, high_watermark);
                let start = fetched.log_start_offset.min(partition.high_watermark);
                partition.advance_log_start(ctx, start, Deletion::LeaderStartMoved);
                if !fetched.entries.is_empty() || followed.is_caught_up.is_none() {
                    followed.is_caught_up = Some(log_end >= fetched.high_watermark);
                }
                if self.quota.covers(partition) {
                    self.quota.record(ctx.now(), fetched.bytes());
                }
            }
            Err(ErrorCode::OffsetOutOfRange) => followed.lookup = Some(OffsetSpec::Latest),
            // This broker's leader epoch is stale, so it waits until the metadata log brings the
            // new one.
            Err(ErrorCode::FencedLeaderEpoch) => followed.delayed_until = Millis::MAX,
            Err(_) => followed.delayed_until = ctx.now() + self.spec.settings.replica_fetch_backoff,
        }
    }

    /// Recovers from `OFFSET_OUT_OF_RANGE`. A follower that is past the leader's end truncates, and
    /// one that is before the leader's start discards its log and starts again there.
    fn on_offset_listed(
        &mut self,
        ctx: &mut Context,
        replicas: &mut ReplicaManager,
        leader: NodeId,
        name: &TopicPartition,
        result: Result<ListedOffset, ErrorCode>,
    ) {
        let followed =
            self.by_leader.get_mut(&leader).and_then(|fetcher| fetcher.partitions.get_mut(name));
        let (Some(followed), Some(partition)) = (followed, replicas.partitions.get_mut(name))
        else {
            return;
        };
        let log_end = partition.log(ctx).end_offset();
        match (followed.lookup.take(), result.ok().and_then(|listed| listed.offset)) {
            (None, _) => {}
            (Some(OffsetSpec::Latest), Some(end)) if end < log_end => {
                partition.truncate_to(ctx, end, leader)
            }
            (Some(OffsetSpec::Latest), Some(_)) => followed.lookup = Some(OffsetSpec::Earliest),
            (Some(_), Some(start)) if start > log_end => partition.restart_log_at(ctx, start),
            _ => followed.delayed_until = ctx.now() + self.spec.settings.replica_fetch_backoff,
        }
    }
}

impl FetcherThread {
    fn offset_queries(&self) -> Option<Request> {
        let query = |name: &TopicPartition| {
            let followed = self.partitions.get(name)?;
            let (spec, current_leader_epoch) = (followed.lookup?, Some(followed.leader_epoch));
            Some(ListOffsetsPartition {
                partition: name.clone(),
                current_leader_epoch,
                spec,
                from_replica: true,
                read_committed: false,
            })
        };
        let queries: Vec<_> = self.changed.iter().filter_map(query).collect();
        (!queries.is_empty()).then_some(Request::ListOffsets(queries))
    }

    /// Builds a fetch that names only what differs from the leader's session. None if no partition
    /// may be fetched now.
    fn next_fetch(
        &mut self,
        ctx: &mut Context,
        replicas: &ReplicaManager,
        quota: &mut ReplicationQuota,
        replica: FetchingReplica,
    ) -> Option<Request> {
        let is_full = self.session.is_empty();
        let (mut partitions, mut forgotten) = (Vec::new(), Vec::new());
        self.changed.retain(|name| {
            let followed = self.partitions.get(name);
            let is_delayed = followed.is_some_and(|followed| followed.delayed_until > ctx.now());
            let is_behind = followed.is_some_and(|followed| followed.is_caught_up != Some(true));
            let partition = followed.and(replicas.partitions.get(name)).filter(|_| !is_delayed);
            // A throttled partition stays in `changed`, so that each fetch checks the quota again.
            let is_throttled = is_behind && partition.is_some_and(|it| quota.covers(it));
            match partition.filter(|it| !(is_throttled && quota.holds_back(ctx, it))) {
                Some(partition) => {
                    let position = position_of(ctx, partition);
                    if self.session.insert(name.clone(), position) != Some(position) {
                        partitions.push((name.clone(), position));
                    }
                }
                None => forgotten.extend(self.session.remove(name).map(|_| name.clone())),
            }
            is_delayed || is_throttled
        });
        let settings = &replicas.spec.settings;
        (!self.session.is_empty()).then_some(Request::Fetch(FetchRequest {
            client_id: None,
            rack: None,
            replica: Some(replica),
            max_wait: settings.replica_fetch_wait_max,
            min_bytes: settings.replica_fetch_min_bytes,
            max_bytes: settings.replica_fetch_response_max_bytes,
            partition_max_bytes: settings.replica_fetch_max_bytes,
            read_committed: false,
            is_full,
            partitions,
            forgotten,
        }))
    }
}

fn position_of(ctx: &Context, partition: &Partition) -> FetchPosition {
    let log = partition.log(ctx);
    FetchPosition {
        topic_id: partition.topic_id,
        offset: log.end_offset(),
        current_leader_epoch: Some(partition.state.leader_epoch),
        last_fetched_epoch: log
            .latest_epoch()
            .filter(|_| !ctx.breaks(BrokenRule::FollowerSkipsTruncation)),
        log_start_offset: log.start_offset(),
    }
}

/// Truncates to the last offset at which the two logs may still agree, given where an epoch ends on
/// the leader. If they diverge earlier still, the next fetch finds that out.
fn truncate(ctx: &mut Context, partition: &mut Partition, leader: NodeId, leaders: EpochEnd) {
    let offset = match partition.log(ctx).end_of_epoch(leaders.epoch) {
        Some(own) if own.epoch != leaders.epoch => own.end_offset,
        Some(own) => own.end_offset.min(leaders.end_offset),
        None => leaders.end_offset,
    };
    partition.truncate_to(ctx, offset, leader);
}
