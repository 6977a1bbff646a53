//! A follower's side of replication: one fetch at a time to each leader.

use std::rc::Rc;

use super::quota::ReplicationQuota;
use super::{BrokerTimer, Partition, Replicas, ThrottledSide};
use crate::collections::{SortedMap, SortedSet};
use crate::log::{Deletion, EpochEnd};
use crate::protocol::{
    ErrorCode, FetchPosition, FetchRequest, FetchResponse, FetchedPartition, FetchingReplica,
    ListOffsetsPartition, ListedOffset, OffsetSpec, Request, Response,
};
use crate::server::ServerSpec;
use crate::sim::{BrokenRule, Context, Lane};
use crate::types::{BrokerEpoch, Epoch, Millis, NodeId, TopicPartition};

/// Each follower starts a thread for a new leader, so any of them may be the first to catch up.
const THREAD_START_MS: Millis = 20;

#[derive(Clone, Copy, Debug)]
struct Followed {
    leader_epoch: Epoch,
    /// Left out of fetches until then, after an error.
    delayed_until: Millis,
    /// Whether the last records that it got reached the leader's high watermark. None before any answer.
    is_caught_up: Option<bool>,
    /// The fetch offset was outside the leader's log, so it asks for this end of that log.
    asking: Option<OffsetSpec>,
}

#[derive(Clone, Debug, Default)]
struct Fetcher {
    partitions: SortedMap<TopicPartition, Followed>,
    /// What the leader's fetch session holds.
    session: SortedMap<TopicPartition, FetchPosition>,
    /// Partitions that may differ from the session.
    changed: SortedSet<TopicPartition>,
    retry_at: Millis,
    is_due: bool,
}

#[derive(Clone, Debug)]
pub(super) struct ReplicaFetchers {
    spec: Rc<ServerSpec>,
    by_leader: SortedMap<NodeId, Fetcher>,
    pub quota: ReplicationQuota,
}

impl ReplicaFetchers {
    pub fn new(spec: Rc<ServerSpec>) -> Self {
        let quota = ReplicationQuota::new(ThrottledSide::Follower, spec.id, &spec.settings);
        Self { spec, by_leader: SortedMap::new(), quota }
    }

    /// Fetches the partition from whoever leads it now, if anyone else does.
    pub fn follow(
        &mut self,
        ctx: &mut Context,
        replicas: &Replicas,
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
        let fetcher = self.by_leader.get_or_insert_with(leader, || Fetcher {
            retry_at: ctx.now() + ctx.random.below(THREAD_START_MS),
            ..Fetcher::default()
        });
        if fetcher
            .partitions
            .get(&name)
            .is_none_or(|followed| followed.leader_epoch != leader_epoch)
        {
            fetcher.partitions.insert(
                name.clone(),
                Followed { leader_epoch, delayed_until: 0, is_caught_up: None, asking: None },
            );
        }
        fetcher.changed.insert(name);
        fetcher.is_due = true;
    }

    /// Has the next fetch tell the leader.
    pub fn on_log_start_moved(&mut self, name: &TopicPartition) {
        for fetcher in self.by_leader.values_mut().filter(|it| it.partitions.contains_key(name)) {
            fetcher.changed.insert(name.clone());
        }
    }

    pub fn wake(&mut self, leader: NodeId) {
        if let Some(fetcher) = self.by_leader.get_mut(&leader) {
            fetcher.is_due = true;
        }
    }

    pub fn on_disconnected(&mut self, ctx: &mut Context, leader: NodeId) {
        let Some(fetcher) = self.by_leader.get_mut(&leader) else { return };
        fetcher.session.clear();
        fetcher.changed = fetcher.partitions.keys().cloned().collect();
        fetcher.retry_at = ctx.now() + self.spec.settings.replica_fetch_backoff;
        fetcher.is_due = true;
    }

    pub fn send_due_fetches(
        &mut self,
        ctx: &mut Context,
        replicas: &Replicas,
        broker_epoch: Option<BrokerEpoch>,
    ) {
        let settings = &self.spec.settings;
        for (&leader, fetcher) in self.by_leader.iter_mut() {
            if !std::mem::take(&mut fetcher.is_due) {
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
                    Some(request) => drop(ctx.send(channel, request, settings.request_timeout)),
                    None => ctx.set_timer(
                        BrokerTimer::ReplicaFetcher(leader),
                        settings.replica_fetch_backoff,
                    ),
                }
            }
        }
    }

    pub fn on_response(
        &mut self,
        ctx: &mut Context,
        replicas: &mut Replicas,
        leader: NodeId,
        response: Response,
    ) {
        self.wake(leader);
        match response {
            Response::Fetch(FetchResponse { partitions: results, .. }) => {
                for (name, result) in results {
                    self.on_fetched(ctx, replicas, leader, name, result);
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

    fn on_fetched(
        &mut self,
        ctx: &mut Context,
        replicas: &mut Replicas,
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
        // The partition may have moved on while the fetch was out.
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
                partition.append(ctx, &fetched.entries);
                let log_end = partition.log(ctx).end_offset();
                let high_watermark = fetched.high_watermark.min(log_end);
                // Only a selector sends consumers here to wait for it.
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
            Err(ErrorCode::OffsetOutOfRange) => followed.asking = Some(OffsetSpec::Latest),
            // Only the metadata log can tell it who leads in the newer epoch.
            Err(ErrorCode::FencedLeaderEpoch) => followed.delayed_until = Millis::MAX,
            Err(_) => followed.delayed_until = ctx.now() + self.spec.settings.replica_fetch_backoff,
        }
    }

    fn on_offset_listed(
        &mut self,
        ctx: &mut Context,
        replicas: &mut Replicas,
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
        match (followed.asking.take(), result.ok().and_then(|listed| listed.offset)) {
            (None, _) => {}
            (Some(OffsetSpec::Latest), Some(end)) if end < log_end => {
                partition.truncate_to(ctx, end, leader)
            }
            (Some(OffsetSpec::Latest), Some(_)) => followed.asking = Some(OffsetSpec::Earliest),
            (Some(_), Some(start)) if start > log_end => partition.restart_log_at(ctx, start),
            _ => followed.delayed_until = ctx.now() + self.spec.settings.replica_fetch_backoff,
        }
    }
}

impl Fetcher {
    fn offset_queries(&self) -> Option<Request> {
        let query = |name: &TopicPartition| {
            let followed = self.partitions.get(name)?;
            let (spec, current_leader_epoch) = (followed.asking?, Some(followed.leader_epoch));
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

    fn next_fetch(
        &mut self,
        ctx: &mut Context,
        replicas: &Replicas,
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
            // The quota is asked about it at every fetch, until it has caught up.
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

/// Cuts back to where the two logs may still agree. If they differ earlier, the next fetch says so.
fn truncate(ctx: &mut Context, partition: &mut Partition, leader: NodeId, leaders: EpochEnd) {
    let offset = match partition.log(ctx).end_of_epoch(leaders.epoch) {
        Some(own) if own.epoch != leaders.epoch => own.end_offset,
        Some(own) => own.end_offset.min(leaders.end_offset),
        None => leaders.end_offset,
    };
    partition.truncate_to(ctx, offset, leader);
}
