//! The share coordinator: a replicated store of each share-partition's state.

use std::ops::Range;

use crate::broker::Replicas;
use crate::collections::SortedMap;
use crate::group::{CoordinatorLog, CoordinatorRecord, partition_for};
use crate::log::Deletion;
use crate::metadata::MetadataImage;
use crate::protocol::{ErrorCode, Response, ShareKey, ShareState, ShareStateRequest, StateCall};
use crate::sim::{Context, ReplyTo};
use crate::types::{Millis, Offset, SHARE_GROUP_STATE_TOPIC, TopicPartition};

#[derive(Clone, Debug)]
struct Shard {
    log: CoordinatorLog<(ReplyTo, Vec<Result<ShareState, ErrorCode>>)>,
    states: SortedMap<ShareKey, ShareState>,
    /// Where it last wrote every state in full.
    snapshots: Range<Offset>,
}

#[derive(Clone, Debug)]
pub(crate) struct ShareCoordinator {
    write_timeout: Millis,
    shards: SortedMap<i32, Shard>,
}

impl ShareState {
    /// Takes in a change. One of a later state epoch starts the state again.
    fn merge(&mut self, change: &Self) {
        if change.state_epoch > self.state_epoch {
            return self.clone_from(change);
        }
        self.leader_epoch = self.leader_epoch.max(change.leader_epoch);
        self.start_offset = self.start_offset.max(change.start_offset);
        for (&offset, &new) in change.records.iter() {
            let held = self.records.get_or_default(offset);
            *held = new.max(*held);
        }
        self.records.retain(|&offset, _| Some(offset) >= self.start_offset);
    }
}

impl ShareCoordinator {
    pub fn new(write_timeout: Millis) -> Self {
        Self { write_timeout, shards: SortedMap::new() }
    }

    pub fn on_request(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        replicas: &mut Replicas,
        from: ReplyTo,
        ShareStateRequest { call, states }: ShareStateRequest,
    ) {
        let key = states.first().map(|(key, _)| key.text()).unwrap_or_default();
        let partition = partition_for(image, SHARE_GROUP_STATE_TOPIC, &key);
        let Some(shard) = partition.and_then(|name| self.shards.get_mut(&name.partition)) else {
            return ctx.respond(from, Response::ShareState(Err((ErrorCode::NotCoordinator, None))));
        };
        let mut records = Vec::new();
        let serve = |(key, mut change): (ShareKey, ShareState)| {
            if call != StateCall::Initialize && !shard.states.contains_key(&key) {
                let is_summary = call == StateCall::ReadSummary;
                return is_summary.then(ShareState::default).ok_or(ErrorCode::InvalidRequest);
            }
            let state = shard.states.get_or_default(key.clone());
            let is_news = match call {
                StateCall::ReadSummary => false,
                StateCall::Initialize => change.state_epoch > state.state_epoch,
                _ if change.leader_epoch < state.leader_epoch => {
                    return Err(ErrorCode::FencedLeaderEpoch);
                }
                StateCall::Read => {
                    change.state_epoch = state.state_epoch;
                    change.leader_epoch > state.leader_epoch
                }
                _ if change.state_epoch < state.state_epoch => {
                    return Err(ErrorCode::FencedStateEpoch);
                }
                _ => true,
            };
            if is_news {
                state.merge(&change);
                records.push(CoordinatorRecord::Share(Box::new((key, change))));
            }
            Ok(if call == StateCall::Write { ShareState::default() } else { state.clone() })
        };
        let results = states.into_iter().map(serve).collect();
        shard.log.append(ctx, image, replicas, records, None);
        shard.log.defer(ctx, (from, results));
        self.settle(ctx, replicas);
    }

    pub fn on_partitions_changed(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        replicas: &Replicas,
        changed: &[TopicPartition],
    ) {
        for name in changed.iter().filter(|name| &*name.topic == SHARE_GROUP_STATE_TOPIC) {
            self.settle(ctx, replicas);
            let Ok(led) = replicas.led(image, name, None) else {
                self.shards.remove(&name.partition);
                continue;
            };
            self.shards.get_or_insert_with(name.partition, || {
                let (log, mut states) = (led.log(ctx), SortedMap::<_, ShareState>::new());
                for record in log.entries().flat_map(|entry| entry.coordinator_records()) {
                    if let CoordinatorRecord::Share(change) = record {
                        states.get_or_default(change.0.clone()).merge(&change.1);
                    }
                }
                let log = CoordinatorLog::new(name.clone(), log.end_offset(), self.write_timeout);
                Shard { log, states, snapshots: 0..0 }
            });
        }
    }

    /// Deletes what came before the last snapshots once they are replicated, and writes new ones.
    pub fn prune(&mut self, ctx: &mut Context, image: &MetadataImage, replicas: &mut Replicas) {
        for Shard { log, states, snapshots } in self.shards.values_mut() {
            let led = replicas.partitions.get_mut(&log.partition);
            let Some(led) = led.filter(|led| led.high_watermark >= snapshots.end) else { continue };
            led.advance_log_start(ctx, snapshots.start, Deletion::Snapshotted);
            let from = log.written;
            if from > snapshots.end {
                let whole =
                    states.clone().into_iter().map(|it| CoordinatorRecord::Share(it.into()));
                log.append(ctx, image, replicas, whole.collect(), None);
                if log.written > from {
                    *snapshots = from..log.written;
                }
            }
        }
    }

    /// Answers those whose writes are replicated, or have waited too long.
    pub fn settle(&mut self, ctx: &mut Context, replicas: &Replicas) {
        for shard in self.shards.values_mut() {
            while let Some(((to, results), outcome)) = shard.log.next_settled(ctx, replicas) {
                ctx.respond(to, Response::ShareState(outcome.map(|_| results)));
            }
        }
    }
}
