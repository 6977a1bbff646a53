//! The transactions of one partition of `__transaction_state`. Each change is replicated before it
//! takes effect, and a transaction has one change under way at a time.

use std::rc::Rc;

use super::channel::Call;
use super::{Asker, Ending, Surroundings, TransactionMetadata, TransactionState, TxnEvent};
use crate::audit::{Observation, TxnObservation};
use crate::broker::BrokerTimer;
use crate::collections::{SortedMap, SortedSet};
use crate::config::Acks;
use crate::group::CoordinatorRecord;
use crate::log::{BATCH_OVERHEAD_BYTES, Batch, Marker};
use crate::protocol::{ErrorCode, TxnCall, TxnRequest, TxnResult};
use crate::sim::{BrokenRule, Cause, Context};
use crate::types::{Epoch, Millis, Offset, Text, TopicPartition};

const RECORD_BYTES: u32 = 60;
/// Kafka tries a marker, or the write that completes a transaction, again as fast as it can.
const RETRY_MS: Millis = 100;

#[derive(Clone, Debug)]
pub struct Transaction {
    pub metadata: Rc<TransactionMetadata>,
    /// The partitions that have yet to confirm their marker.
    pub unmarked: SortedSet<TopicPartition>,
    complete_at: Millis,
}

/// A change that waits for the high watermark.
#[derive(Clone, Debug)]
struct Write {
    metadata: Rc<TransactionMetadata>,
    end_offset: Offset,
    deadline: Millis,
    asker: Option<Asker>,
    purpose: Purpose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Purpose {
    Update,
    /// The asker is a new producer, which must ask again once its predecessor's transaction is over.
    Fence,
    /// The record is a tombstone.
    Expire,
}

/// A change, with what to note about it and why.
type Change = (TransactionMetadata, Option<TxnEvent>, Cause);

#[derive(Clone, Debug)]
pub(super) struct Shard {
    partition: TopicPartition,
    /// The coordinator epoch, which is the partition's leader epoch.
    pub epoch: Epoch,
    pub transactions: SortedMap<Text, Transaction>,
    writes: SortedMap<Text, Write>,
}

impl Shard {
    /// Replays the whole log, what is not yet committed included, and finishes what was decided.
    pub fn load(
        ctx: &mut Context,
        around: &mut Surroundings,
        name: &TopicPartition,
    ) -> Option<Self> {
        let led = around.replicas.led(around.image, name, None).ok()?;
        let (epoch, failover) = (led.state.leader_epoch, led.state.leader_cause);
        let mut latest = SortedMap::new();
        for entry in led.log(ctx).entries() {
            for record in entry.coordinator_records() {
                match record {
                    CoordinatorRecord::Transaction(id, None) => drop(latest.remove(id)),
                    CoordinatorRecord::Transaction(id, Some(metadata))
                        if !(metadata.state.is_prepared()
                            && ctx.breaks(BrokenRule::CoordinatorForgetsDecisions)) =>
                    {
                        latest.insert(id.clone(), (metadata.clone(), entry.end_offset()));
                    }
                    _ => {}
                }
            }
        }
        let mut shard = Self {
            partition: name.clone(),
            epoch,
            transactions: SortedMap::new(),
            writes: SortedMap::new(),
        };
        for (id, (metadata, end)) in latest {
            if metadata.state.is_unfinished() {
                ctx.note(TxnEvent::Loaded(metadata.state).of(&id), &[failover]);
            }
            let (producer_id, log) = (metadata.producer.id, name.clone());
            ctx.observe(Observation::Txn(TxnObservation::Loaded { producer_id, log, end }));
            shard.adopt(around, id, metadata);
        }
        Some(shard)
    }

    pub fn resign(self, ctx: &mut Context, around: &mut Surroundings) {
        let cause = around.image.partition(&self.partition).and_then(|state| state.leader_cause);
        for asker in self.writes.values().filter_map(|write| write.asker) {
            around.replies.give(ctx, asker, Err((ErrorCode::NotCoordinator, cause)));
        }
    }

    fn adopt(&mut self, around: &mut Surroundings, id: Text, metadata: Rc<TransactionMetadata>) {
        let mut unmarked = SortedSet::new();
        if metadata.state.is_prepared() {
            unmarked = metadata.partitions.clone();
            let (producer, cause) = (metadata.producer, metadata.cause);
            let marker = Marker {
                is_commit: metadata.state.is_commit(),
                coordinator_epoch: self.epoch,
                cause,
            };
            for partition in unmarked.iter() {
                let call = TxnCall::WriteTxnMarkers {
                    partition: partition.clone(),
                    marker,
                    forced: false,
                };
                around.markers.call(
                    partition.clone(),
                    TxnRequest { id: id.clone(), producer, call, cause },
                    None,
                );
            }
        }
        self.transactions.insert(id, Transaction { metadata, unmarked, complete_at: 0 });
    }

    pub fn on_request(
        &mut self,
        ctx: &mut Context,
        around: &mut Surroundings,
        asker: Asker,
        request: &TxnRequest,
    ) {
        let held = self.transactions.get(&request.id).map(|it| it.metadata.clone());
        let result = match self.decide(ctx, around, asker, request, held.as_deref()) {
            Ok(Some(change)) => match self.write(ctx, around, &request.id, change, Some(asker)) {
                Ok(()) => return,
                Err(failure) => Err(failure),
            },
            Ok(None) => Ok(held.map_or(request.producer, |held| held.producer)),
            Err(error) => Err((error, held.and_then(|held| held.cause))),
        };
        around.replies.give(ctx, asker, result);
    }

    /// None when the request asks for what is already so.
    fn decide(
        &self,
        ctx: &Context,
        around: &mut Surroundings,
        (from, _): Asker,
        request: &TxnRequest,
        held: Option<&TransactionMetadata>,
    ) -> Result<Option<Change>, ErrorCode> {
        let (by, now, max_timeout) =
            (from.client, ctx.now(), around.spec.settings.transaction_max_timeout);
        let new_id = &mut || around.new_producer_id(ctx);
        // What became of the producer that had the id before.
        let fate = || held.and_then(|held| ctx.blame_host(held.owner, held.started_at?));
        let (held, ending, cause) = match (&request.call, held) {
            (TxnCall::InitProducerId { timeout }, _) if !(1..=max_timeout).contains(timeout) => {
                return Err(ErrorCode::InvalidTransactionTimeout);
            }
            _ if self.writes.contains_key(&request.id) => {
                return Err(ErrorCode::ConcurrentTransactions);
            }
            // Kafka begins the change to Complete before it sends the markers. Until that is
            // written, every request is told to wait, whatever its epoch.
            (_, Some(held)) if held.state.is_prepared() => {
                return Err(ErrorCode::ConcurrentTransactions);
            }
            (TxnCall::InitProducerId { .. }, Some(held))
                if held.state == TransactionState::Ongoing =>
            {
                (held, Ending::Fenced(by), fate())
            }
            (&TxnCall::InitProducerId { timeout }, _) => {
                let next = TransactionMetadata::initialized(held, by, timeout, new_id)?;
                let event = TxnEvent::Initialized { by, epoch: next.producer.epoch };
                return Ok(Some((next, Some(event), fate())));
            }
            (TxnCall::AddPartitionsToTxn(added), Some(held)) => {
                let first = added.first().filter(|_| held.state != TransactionState::Ongoing);
                let next = held.with_partitions(request.producer, added, now)?;
                return Ok(next.map(|next| (next, first.cloned().map(TxnEvent::Began), None)));
            }
            (&TxnCall::EndTxn { commit }, Some(held)) => {
                if !held.check_end(request.producer, commit)? {
                    return Ok(None);
                }
                (held, if commit { Ending::Commit(by) } else { Ending::Abort(by) }, request.cause)
            }
            _ => return Err(ErrorCode::InvalidProducerIdMapping),
        };
        Ok(Some((held.prepared(ending, now, new_id)?, Some(TxnEvent::Decided(ending)), cause)))
    }

    /// Appends with acks=all.
    fn write(
        &mut self,
        ctx: &mut Context,
        around: &mut Surroundings,
        id: &Text,
        (mut metadata, event, cause): Change,
        asker: Option<Asker>,
    ) -> Result<(), (ErrorCode, Cause)> {
        let led = around.replicas.led(around.image, &self.partition, None).ok();
        if let Some(cause) = led.and_then(|led| led.leadership.as_ref()?.below_min_isr) {
            return Err((ErrorCode::CoordinatorNotAvailable, Some(cause)));
        }
        let purpose = match event {
            Some(TxnEvent::Decided(Ending::Fenced(_))) => Purpose::Fence,
            Some(TxnEvent::Expired(_)) => Purpose::Expire,
            _ => Purpose::Update,
        };
        metadata.updated_at = ctx.now();
        if let Some(event) = event {
            metadata.cause = ctx.note(event.of(id), &[cause]);
        }
        let (deadline, metadata) = (ctx.now() + metadata.timeout, Rc::new(metadata));
        let value = (purpose != Purpose::Expire).then(|| metadata.clone());
        let batch = Rc::new(Batch {
            coordinator_records: vec![CoordinatorRecord::Transaction(id.clone(), value)],
            size: BATCH_OVERHEAD_BYTES + RECORD_BYTES,
            ..Batch::default()
        });
        let appended =
            around.replicas.append(ctx, around.image, &self.partition, batch, 1, Acks::All);
        let end_offset = appended.map_err(|_| (ErrorCode::CoordinatorNotAvailable, None))? + 1;
        self.writes.insert(id.clone(), Write { metadata, end_offset, deadline, asker, purpose });
        Ok(())
    }

    /// Applies the changes that are replicated, and completes the transactions that have all their markers.
    pub fn settle(&mut self, ctx: &mut Context, around: &mut Surroundings) {
        for (id, write) in std::mem::take(&mut self.writes) {
            let result = match around
                .replicas
                .replication_outcome(&self.partition, write.end_offset)
            {
                None if ctx.now() < write.deadline => {
                    ctx.wake_by(BrokerTimer::Transactions, write.deadline);
                    self.writes.insert(id, write);
                    continue;
                }
                Some(Ok(())) => self.on_replicated(ctx, around, id, &write),
                // The change stays in the log, where a later coordinator may find it.
                _ => Err((
                    ErrorCode::CoordinatorNotAvailable,
                    ctx.blame_any_link_of(around.spec.id, write.deadline - write.metadata.timeout),
                )),
            };
            if let Some(asker) = write.asker {
                around.replies.give(ctx, asker, result);
            }
        }
        let mut due = Vec::new();
        for (id, Transaction { metadata, unmarked, complete_at }) in self.transactions.iter_mut() {
            if metadata.state.is_prepared() && unmarked.is_empty() && !self.writes.contains_key(id)
            {
                if ctx.now() >= *complete_at {
                    *complete_at = ctx.now() + RETRY_MS;
                    due.push((id.clone(), metadata.completed()));
                }
                ctx.wake_by(BrokerTimer::Transactions, *complete_at);
            }
        }
        for (id, completed) in due {
            _ = self.write(ctx, around, &id, (completed, None, None), None);
        }
    }

    fn on_replicated(
        &mut self,
        ctx: &mut Context,
        around: &mut Surroundings,
        id: Text,
        write: &Write,
    ) -> TxnResult {
        let before = self.transactions.get(&id).map(|it| &it.metadata);
        if let Some(prepared) = before.filter(|it| it.state.is_prepared()) {
            ctx.note(
                TxnEvent::Completed { commit: prepared.state.is_commit() }.of(&id),
                &[prepared.cause],
            );
            ctx.observe(Observation::Txn(TxnObservation::Completed(prepared.producer)));
        }
        match write.purpose {
            Purpose::Expire => drop(self.transactions.remove(&id)),
            _ => self.adopt(around, id, write.metadata.clone()),
        }
        match write.purpose {
            Purpose::Fence => Err((ErrorCode::ConcurrentTransactions, write.metadata.cause)),
            _ => Ok(write.metadata.next_producer()),
        }
    }

    pub fn on_marker_written(
        &mut self,
        ctx: &mut Context,
        around: &mut Surroundings,
        call: Call,
        result: TxnResult,
    ) {
        let is_ours = matches!(call.request.call, TxnCall::WriteTxnMarkers { marker, .. } if marker.coordinator_epoch == self.epoch);
        let Some(transaction) = self.transactions.get_mut(&call.request.id).filter(|_| is_ours)
        else {
            return;
        };
        match result {
            Err((error, _)) if around.image.partition(&call.to).is_some() => {
                // Any other error says that a later coordinator has taken over.
                if error.is_retriable() {
                    around.markers.retry(call, ctx.now() + RETRY_MS);
                }
            }
            _ => {
                transaction.unmarked.remove(&call.to);
                self.settle(ctx, around);
            }
        }
    }

    pub fn forget_unused(&mut self, ctx: &mut Context, around: &mut Surroundings) {
        let expiration = around.spec.settings.transactional_id_expiration;
        for (id, Transaction { metadata, .. }) in self.transactions.clone() {
            if metadata.forgotten_at(expiration).is_some_and(|at| at <= ctx.now())
                && !self.writes.contains_key(&id)
            {
                let change = ((*metadata).clone(), Some(TxnEvent::Expired(expiration)), None);
                _ = self.write(ctx, around, &id, change, None);
            }
        }
    }

    pub fn abort_timed_out(&mut self, ctx: &mut Context, around: &mut Surroundings) {
        for (id, Transaction { metadata, .. }) in self.transactions.clone() {
            let ending = Ending::TimedOut(metadata.timeout);
            if metadata.expires_at().is_some_and(|at| at <= ctx.now())
                && !self.writes.contains_key(&id)
                && let Ok(next) =
                    metadata.prepared(ending, ctx.now(), &mut || around.new_producer_id(ctx))
            {
                let silence = ctx.blame_host(metadata.owner, metadata.started_at.unwrap_or(0));
                let change = (next, Some(TxnEvent::Decided(ending)), silence.or(metadata.cause));
                _ = self.write(ctx, around, &id, change, None);
            }
        }
    }
}
