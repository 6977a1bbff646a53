//! Loads and unloads partitions of `__transaction_state`, and takes each call to its transaction.

use std::rc::Rc;

use super::shard::{Shard, Transaction};
use super::{Asker, Replies, TxnChannel};
use crate::broker::{BrokerTimer, Forwarding, Replicas};
use crate::collections::SortedMap;
use crate::group::partition_for;
use crate::metadata::MetadataImage;
use crate::protocol::{ErrorCode, Response, TransactionDescription, TxnRequest};
use crate::server::ServerSpec;
use crate::sim::Context;
use crate::types::{BrokerEpoch, Millis, TRANSACTION_STATE_TOPIC, TopicPartition};

/// The parts of the broker that the coordinator works with.
pub(crate) struct Surroundings<'a> {
    pub image: &'a MetadataImage,
    pub spec: &'a ServerSpec,
    pub replicas: &'a mut Replicas,
    pub replies: &'a mut Replies,
    pub markers: &'a mut TxnChannel,
    pub forwarding: &'a mut Forwarding,
    pub broker_epoch: Option<BrokerEpoch>,
}

impl Surroundings<'_> {
    pub(super) fn new_producer_id(&mut self, ctx: &Context) -> Option<i64> {
        match self.forwarding.next_producer_id(ctx, self.spec.id, self.broker_epoch) {
            Response::InitProducerId(id) => Some(id),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct TransactionCoordinator {
    spec: Rc<ServerSpec>,
    shards: SortedMap<i32, Shard>,
    timeout_check: PeriodicCheck,
    expiration_check: PeriodicCheck,
}

/// Kafka checks at a fixed interval. Only the checks that will find something are simulated.
#[derive(Clone, Debug)]
struct PeriodicCheck {
    started_at: Millis,
    interval: Millis,
    next: Option<Millis>,
}

impl PeriodicCheck {
    fn take_if_due(&mut self, now: Millis) -> bool {
        self.next.take_if(|at| *at <= now).is_some()
    }

    /// Waits for the first check that comes after `finding`.
    fn schedule(&mut self, ctx: &mut Context, finding: Option<Millis>) {
        let Self { started_at, interval, next } = *self;
        let after = |at: Millis| {
            started_at + (at.max(ctx.now() + 1) - started_at).next_multiple_of(interval)
        };
        self.next = next.filter(|&at| at <= ctx.now()).or(finding.map(after));
        if let Some(at) = self.next {
            ctx.wake_by(BrokerTimer::Transactions, at);
        }
    }
}

impl TransactionCoordinator {
    pub(crate) fn new(spec: Rc<ServerSpec>, now: Millis) -> Self {
        let every = |interval| PeriodicCheck { started_at: now, interval, next: None };
        Self {
            shards: SortedMap::new(),
            timeout_check: every(spec.settings.transaction_check_interval),
            expiration_check: every(spec.settings.transactional_id_check_interval),
            spec,
        }
    }

    pub fn transaction(&self, id: &str) -> Option<&Transaction> {
        self.shards.values().find_map(|shard| shard.transactions.get(id))
    }

    pub(crate) fn list(&self, only: Option<&str>) -> Vec<TransactionDescription> {
        let all = self.shards.values().flat_map(|shard| shard.transactions.iter());
        all.filter(|(id, _)| only.is_none_or(|only| only == &***id))
            .map(|(id, transaction)| {
                let mut metadata = transaction.metadata.clone();
                if metadata.state.is_prepared() {
                    Rc::make_mut(&mut metadata).partitions = transaction.unmarked.clone();
                }
                TransactionDescription { id: id.clone(), coordinator: self.spec.id, metadata }
            })
            .collect()
    }

    pub(crate) fn describe(&self, image: &MetadataImage, id: &str) -> Response {
        let partition = partition_for(image, TRANSACTION_STATE_TOPIC, id);
        match self.list(Some(id)) {
            _ if partition.is_none_or(|it| !self.shards.contains_key(&it.partition)) => {
                ErrorCode::NotCoordinator.into()
            }
            found if found.is_empty() => ErrorCode::TransactionalIdNotFound.into(),
            found => Response::Transactions(found),
        }
    }

    pub(crate) fn on_request(
        &mut self,
        ctx: &mut Context,
        around: &mut Surroundings,
        asker: Asker,
        request: &TxnRequest,
    ) {
        let partition = partition_for(around.image, TRANSACTION_STATE_TOPIC, &request.id);
        match partition.as_ref().and_then(|name| self.shards.get_mut(&name.partition)) {
            Some(shard) => shard.on_request(ctx, around, asker, request),
            None => {
                let cause = partition.and_then(|name| around.image.partition(&name)?.leader_cause);
                around.replies.give(ctx, asker, Err((ErrorCode::NotCoordinator, cause)));
            }
        }
    }

    /// Follows the leadership and high watermark of the partitions that have changed.
    pub(crate) fn on_partitions_changed(
        &mut self,
        ctx: &mut Context,
        around: &mut Surroundings,
        changed: &[TopicPartition],
    ) {
        // Until it registers, what the metadata says that it leads is its previous process's.
        if around.broker_epoch.is_none() {
            return;
        }
        for name in changed.iter().filter(|name| &*name.topic == TRANSACTION_STATE_TOPIC) {
            let epoch = around
                .replicas
                .led(around.image, name, None)
                .ok()
                .map(|led| led.state.leader_epoch);
            // Any new leader epoch is a new coordinator, even on the same broker.
            if self.shards.get(&name.partition).map(|shard| shard.epoch) != epoch {
                if let Some(shard) = self.shards.remove(&name.partition) {
                    shard.resign(ctx, around);
                }
                if let Some(shard) = Shard::load(ctx, around, name) {
                    self.shards.insert(name.partition, shard);
                }
            }
            if let Some(shard) = self.shards.get_mut(&name.partition) {
                shard.settle(ctx, around);
            }
            self.schedule_checks(ctx);
        }
    }

    /// Takes in how the leaders fared with the markers.
    pub(crate) fn on_markers_written(&mut self, ctx: &mut Context, around: &mut Surroundings) {
        for (call, result) in std::mem::take(&mut around.markers.completed) {
            let mut shards = self.shards.values_mut();
            if let Some(shard) =
                shards.find(|shard| shard.transactions.contains_key(&call.request.id))
            {
                shard.on_marker_written(ctx, around, call, result);
            }
        }
    }

    pub(crate) fn on_timer(&mut self, ctx: &mut Context, around: &mut Surroundings) {
        let checks_timeouts = self.timeout_check.take_if_due(ctx.now());
        let checks_expiration = self.expiration_check.take_if_due(ctx.now());
        for shard in self.shards.values_mut() {
            shard.settle(ctx, around);
            if checks_timeouts {
                shard.abort_timed_out(ctx, around);
            }
            if checks_expiration {
                shard.forget_unused(ctx, around);
            }
        }
        self.schedule_checks(ctx);
    }

    fn schedule_checks(&mut self, ctx: &mut Context) {
        let all = || self.shards.values().flat_map(|shard| shard.transactions.values());
        let expiration = self.spec.settings.transactional_id_expiration;
        self.timeout_check.schedule(ctx, all().filter_map(|it| it.metadata.expires_at()).min());
        let unused = all().filter_map(|it| it.metadata.forgotten_at(expiration));
        self.expiration_check.schedule(ctx, unused.min());
    }
}
