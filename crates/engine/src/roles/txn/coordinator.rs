//! Loads and unloads partitions of `__transaction_state`, and takes each call to its transaction.

use std::rc::Rc;

use super::shard::TransactionShard;
use super::{CallOrigin, Replies, Transaction, TxnChannel};
use crate::collections::SortedMap;
use crate::errors::ErrorCode;
use crate::ids::{BrokerEpoch, PartitionIndex, TRANSACTION_STATE_TOPIC, TopicPartition};
use crate::internal_topics::partition_for;
use crate::kernel::Context;
use crate::metadata::MetadataImage;
use crate::protocol::{Response, TransactionDescription, TxnRequest};
use crate::roles::controller_client::Forwarding;
use crate::roles::replica::ReplicaManager;
use crate::specs::ServerSpec;
use crate::time::Millis;
use crate::timers::BrokerTimer;

/// The parts of the broker that the coordinator works with.
pub(crate) struct TxnBrokerParts<'a> {
    pub image: &'a MetadataImage,
    pub spec: &'a ServerSpec,
    pub replicas: &'a mut ReplicaManager,
    pub replies: &'a mut Replies,
    pub markers: &'a mut TxnChannel,
    pub forwarding: &'a mut Forwarding,
    pub broker_epoch: Option<BrokerEpoch>,
}

impl TxnBrokerParts<'_> {
    pub(super) fn new_producer_id(&mut self, ctx: &Context) -> Option<i64> {
        match self.forwarding.next_producer_id(ctx, self.spec.id, self.broker_epoch) {
            Response::InitProducerId(id) => Some(id),
            _ => None,
        }
    }
}

/// One broker's transaction coordinator: a shard for each partition of the topic that it leads.
#[derive(Clone, Debug, Hash)]
pub(crate) struct TransactionCoordinator {
    spec: Rc<ServerSpec>,
    shards: SortedMap<PartitionIndex, TransactionShard>,
    timeout_check: PeriodicCheck,
    expiration_check: PeriodicCheck,
}

/// Kafka checks at a fixed interval. Only the checks that will find something are simulated.
#[derive(Clone, Debug, Hash)]
struct PeriodicCheck {
    started_at: Millis,
    interval: Millis,
    next: Option<Millis>,
}

impl PeriodicCheck {
    fn take_if_due(&mut self, now: Millis) -> bool {
        self.next.take_if(|at| *at <= now).is_some()
    }

    /// Schedules the first check at or after `finding`, the time from which there is something to
    /// find.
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

    pub(crate) fn transaction(&self, id: &str) -> Option<&Transaction> {
        self.shards.values().find_map(|shard| shard.transactions.get(id))
    }

    pub(crate) fn list(&self, only: Option<&str>) -> Vec<TransactionDescription> {
        let all = self.shards.values().flat_map(|shard| shard.transactions.iter());
        all.filter(|(id, _)| only.is_none_or(|only| only == &***id))
            .map(|(id, transaction)| {
                let mut metadata = transaction.metadata.clone();
                if metadata.state.is_prepared() {
                    Rc::make_mut(&mut metadata).partitions = transaction.awaiting_markers.clone();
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
        parts: &mut TxnBrokerParts,
        asker: CallOrigin,
        request: &TxnRequest,
    ) {
        let partition = partition_for(parts.image, TRANSACTION_STATE_TOPIC, &request.id);
        match partition.as_ref().and_then(|name| self.shards.get_mut(&name.partition)) {
            Some(shard) => shard.on_request(ctx, parts, asker, request),
            None => {
                let cause = partition.and_then(|name| parts.image.partition(&name)?.leader_cause);
                parts.replies.complete(ctx, asker, Err((ErrorCode::NotCoordinator, cause)));
            }
        }
    }

    /// Loads and drops shards as leadership moves, and applies the writes that are now replicated.
    pub(crate) fn on_partitions_changed(
        &mut self,
        ctx: &mut Context,
        parts: &mut TxnBrokerParts,
        changed: &[TopicPartition],
    ) {
        // Until this process has registered, any leadership in the metadata belongs to the broker's
        // previous process.
        if parts.broker_epoch.is_none() {
            return;
        }
        for name in changed.iter().filter(|name| &*name.topic == TRANSACTION_STATE_TOPIC) {
            let epoch = parts
                .replicas
                .leader_partition(parts.image, name, None)
                .ok()
                .map(|led| led.state.leader_epoch);
            // Any new leader epoch is a new coordinator, even on the same broker.
            if self.shards.get(&name.partition).map(|shard| shard.epoch) != epoch {
                if let Some(shard) = self.shards.remove(&name.partition) {
                    shard.resign(ctx, parts);
                }
                if let Some(shard) = TransactionShard::load(ctx, parts, name) {
                    self.shards.insert(name.partition, shard);
                }
            }
            if let Some(shard) = self.shards.get_mut(&name.partition) {
                shard.settle(ctx, parts);
            }
            self.schedule_checks(ctx);
        }
    }

    /// Hands each leader's answer to WriteTxnMarkers to the shard of its transaction.
    pub(crate) fn on_markers_written(&mut self, ctx: &mut Context, parts: &mut TxnBrokerParts) {
        for (call, result) in std::mem::take(&mut parts.markers.completed) {
            let mut shards = self.shards.values_mut();
            if let Some(shard) =
                shards.find(|shard| shard.transactions.contains_key(&call.request.id))
            {
                shard.on_marker_written(ctx, parts, call, result);
            }
        }
    }

    pub(crate) fn on_timer(&mut self, ctx: &mut Context, parts: &mut TxnBrokerParts) {
        let checks_timeouts = self.timeout_check.take_if_due(ctx.now());
        let checks_expiration = self.expiration_check.take_if_due(ctx.now());
        for shard in self.shards.values_mut() {
            shard.settle(ctx, parts);
            if checks_timeouts {
                shard.abort_timed_out(ctx, parts);
            }
            if checks_expiration {
                shard.forget_unused(ctx, parts);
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
