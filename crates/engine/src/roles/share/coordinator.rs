//! The share coordinator: a replicated store of each share-partition's state.

use std::ops::Range;

use crate::channels::ReplyTo;
use crate::collections::SortedMap;
use crate::errors::ErrorCode;
use crate::ids::{Offset, PartitionIndex, SHARE_GROUP_STATE_TOPIC, TopicPartition};
use crate::internal_topics::{CoordinatorRecord, ShareKey, ShareState, partition_for};
use crate::kernel::Context;
use crate::log::Deletion;
use crate::metadata::MetadataImage;
use crate::protocol::{Response, ShareStateRequest, StateCall};
use crate::roles::coordinator::CoordinatorLog;
use crate::roles::replica::ReplicaManager;
use crate::time::Millis;

/// The states that one partition of `__share_group_state` stores.
#[derive(Clone, Debug, Hash)]
struct ShareShard {
    log: CoordinatorLog<(ReplyTo, Vec<Result<ShareState, ErrorCode>>)>,
    states: SortedMap<ShareKey, ShareState>,
    /// The offsets at which the shard last wrote every state in full.
    snapshots: Range<Offset>,
}

/// One broker's share coordinator: a shard for each partition of the topic that it leads.
#[derive(Clone, Debug, Hash)]
pub(crate) struct ShareCoordinator {
    write_timeout: Millis,
    shards: SortedMap<PartitionIndex, ShareShard>,
}

impl ShareState {
    /// Merges a change into this state. A change with a later state epoch replaces the state.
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
    pub(crate) fn new(write_timeout: Millis) -> Self {
        Self { write_timeout, shards: SortedMap::new() }
    }

    /// Initializes, reads or writes states. A read stores its leader epoch, so that writes from an
    /// earlier leader are refused from then on.
    pub(crate) fn on_request(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        replicas: &mut ReplicaManager,
        from: ReplyTo,
        ShareStateRequest { call, states }: ShareStateRequest,
    ) {
        let key = states.first().map(|(key, _)| key.coordinator_key()).unwrap_or_default();
        let partition = partition_for(image, SHARE_GROUP_STATE_TOPIC, &key);
        let Some(shard) = partition.and_then(|name| self.shards.get_mut(&name.partition)) else {
            return ctx.respond(from, Response::ShareState(Err((ErrorCode::NotCoordinator, None))));
        };
        // The changes count only once they are in the log.
        let (mut records, mut changed) = (Vec::new(), SortedMap::new());
        let serve = |(key, mut change): (ShareKey, ShareState)| {
            if call != StateCall::Initialize && !shard.states.contains_key(&key) {
                let is_summary = call == StateCall::ReadSummary;
                return is_summary.then(ShareState::default).ok_or(ErrorCode::InvalidRequest);
            }
            let stored = || shard.states.get(&key).cloned().unwrap_or_default();
            let state = changed.get_or_insert_with(key.clone(), stored);
            let is_change = match call {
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
            if is_change {
                state.merge(&change);
                records.push(CoordinatorRecord::Share(Box::new((key, change))));
            }
            Ok(if call == StateCall::Write { ShareState::default() } else { state.clone() })
        };
        let results = states.into_iter().map(serve).collect();
        if let Err(error) = shard.log.append(ctx, image, replicas, records, None) {
            return ctx.respond(from, Response::ShareState(Err((error, None))));
        }
        for (key, state) in changed {
            shard.states.insert(key, state);
        }
        shard.log.defer(ctx, (from, results));
        self.settle(ctx, replicas);
    }

    pub(crate) fn on_partitions_changed(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        replicas: &ReplicaManager,
        changed: &[TopicPartition],
    ) {
        for name in changed.iter().filter(|name| &*name.topic == SHARE_GROUP_STATE_TOPIC) {
            self.settle(ctx, replicas);
            let Ok(led) = replicas.leader_partition(image, name, None) else {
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
                ShareShard { log, states, snapshots: 0..0 }
            });
        }
    }

    /// Deletes what came before the last snapshots once they are replicated, and writes new ones.
    pub(crate) fn prune(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        replicas: &mut ReplicaManager,
    ) {
        for ShareShard { log, states, snapshots } in self.shards.values_mut() {
            let led = replicas.partitions.get_mut(&log.partition);
            let Some(led) = led.filter(|led| led.high_watermark >= snapshots.end) else { continue };
            led.advance_log_start(ctx, snapshots.start, Deletion::Snapshotted);
            let from = log.written;
            if from > snapshots.end {
                let whole =
                    states.clone().into_iter().map(|it| CoordinatorRecord::Share(it.into()));
                let appended = log.append(ctx, image, replicas, whole.collect(), None);
                if appended.is_ok() && log.written > from {
                    *snapshots = from..log.written;
                }
            }
        }
    }

    /// Answers the requests whose writes are replicated, or that have waited too long.
    pub(crate) fn settle(&mut self, ctx: &mut Context, replicas: &ReplicaManager) {
        for shard in self.shards.values_mut() {
            while let Some(((to, results), outcome)) = shard.log.next_settled(ctx, replicas) {
                ctx.respond(to, Response::ShareState(outcome.map(|_| results)));
            }
        }
    }
}
