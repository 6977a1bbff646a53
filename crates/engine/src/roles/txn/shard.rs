//! The transactions of one partition of `__transaction_state`. Each change is replicated before it
//! takes effect, and a transaction has one change under way at a time.

use std::rc::Rc;

use super::channel::QueuedCall;
use super::{CallOrigin, TxnBrokerParts};
use crate::collections::{SortedMap, SortedSet};
use crate::config::Acks;
use crate::errors::ErrorCode;
use crate::ids::{Cause, LeaderEpoch, Offset, Text, TopicPartition};
use crate::internal_topics::{
    CoordinatorRecord, TransactionMetadata, TransactionState, TransactionVersion,
};
use crate::kernel::Context;
use crate::log::{BATCH_OVERHEAD_BYTES, Batch, Marker};
use crate::notes::{Ending, Logged, TxnEvent};
use crate::observations::{Observation, TxnObservation};
use crate::protocol::{TxnCall, TxnRequest, TxnResult};
use crate::roles::coordinator::offsets_partition;
use crate::sabotage::BrokenRule;
use crate::time::Millis;
use crate::timers::BrokerTimer;

const TXN_RECORD_SIZE: u32 = 60;
/// The pause before a marker, or the write that completes a transaction, is tried again. Kafka
/// retries without a pause.
const RETRY_MS: Millis = 100;

/// A transactional id's state on its coordinator.
#[derive(Clone, Debug, Hash)]
pub struct Transaction {
    pub metadata: Rc<TransactionMetadata>,
    /// The partitions that have yet to confirm their marker.
    pub(crate) awaiting_markers: SortedSet<TopicPartition>,
    /// The earliest time for the next attempt to write the Complete record.
    complete_at: Millis,
}

/// A change that waits for the high watermark.
#[derive(Clone, Debug, Hash)]
struct Write {
    metadata: Rc<TransactionMetadata>,
    end_offset: Offset,
    deadline: Millis,
    asker: Option<CallOrigin>,
    purpose: WritePurpose,
    /// What the coordinator logs once the write is replicated.
    line: Option<Logged>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum WritePurpose {
    Update,
    /// Aborts a transaction for a new producer, which is told to ask again once the abort is
    /// complete.
    Fence,
    /// The record is a tombstone.
    Expire,
}

/// A change, with what to note about it and why.
type Change = (TransactionMetadata, Option<TxnEvent>, Cause);

#[derive(Clone, Debug, Hash)]
pub(super) struct TransactionShard {
    partition: TopicPartition,
    /// The coordinator epoch, which is the partition's leader epoch.
    pub epoch: LeaderEpoch,
    pub transactions: SortedMap<Text, Transaction>,
    writes: SortedMap<Text, Write>,
}

impl TransactionShard {
    /// Replays the whole log, even above the high watermark, and sends the markers of every
    /// prepared transaction again. None if this broker does not lead the partition.
    pub(super) fn load(
        ctx: &mut Context,
        parts: &mut TxnBrokerParts,
        name: &TopicPartition,
    ) -> Option<Self> {
        let led = parts.replicas.leader_partition(parts.image, name, None).ok()?;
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
            // Kafka does not write the last epoch to the log.
            let metadata = Rc::new(TransactionMetadata { last_epoch: None, ..(*metadata).clone() });
            if metadata.state.is_unfinished() {
                ctx.note(TxnEvent::Loaded(metadata.state).of(&id), &[failover]);
            }
            let (producer_id, log) = (metadata.producer.id, name.clone());
            ctx.observe(Observation::Txn(TxnObservation::Loaded { producer_id, log, end }));
            shard.adopt(parts, id, metadata);
        }
        Some(shard)
    }

    /// Tells the requests that still wait that this broker is no longer their coordinator.
    pub(super) fn resign(self, ctx: &mut Context, parts: &mut TxnBrokerParts) {
        let cause = parts.image.partition(&self.partition).and_then(|state| state.leader_cause);
        for asker in self.writes.values().filter_map(|write| write.asker) {
            parts.replies.complete(ctx, asker, Err((ErrorCode::NotCoordinator, cause)));
        }
    }

    /// Makes `metadata` the id's current state, and sends its markers if it is prepared.
    fn adopt(&mut self, parts: &mut TxnBrokerParts, id: Text, metadata: Rc<TransactionMetadata>) {
        let mut awaiting_markers = SortedSet::new();
        if metadata.state.is_prepared() {
            awaiting_markers = metadata.partitions.clone();
            let (producer, cause) = (metadata.producer, metadata.cause);
            let marker = Marker {
                is_commit: metadata.state.is_commit(),
                coordinator_epoch: self.epoch,
                cause,
            };
            for partition in awaiting_markers.iter() {
                let call = TxnCall::WriteTxnMarkers {
                    partition: partition.clone(),
                    marker,
                    version: metadata.version,
                };
                parts.markers.call(
                    partition.clone(),
                    TxnRequest { id: id.clone(), producer, call, cause },
                    None,
                );
            }
        }
        self.transactions.insert(id, Transaction { metadata, awaiting_markers, complete_at: 0 });
    }

    pub(super) fn on_request(
        &mut self,
        ctx: &mut Context,
        parts: &mut TxnBrokerParts,
        asker: CallOrigin,
        request: &TxnRequest,
    ) {
        let held = self.transactions.get(&request.id).map(|it| it.metadata.clone());
        let result = match self.decide(ctx, parts, asker, request, held.as_deref()) {
            Ok(Some(change)) => match self.write(ctx, parts, &request.id, change, Some(asker)) {
                Ok(()) => return,
                Err(failure) => Err(failure),
            },
            Ok(None) => Ok(held.map_or(request.producer, |held| held.producer)),
            Err(error) => Err((error, held.and_then(|held| held.cause))),
        };
        parts.replies.complete(ctx, asker, result);
    }

    /// The change that a request calls for. None if it is already made, as for a retry.
    fn decide(
        &self,
        ctx: &Context,
        parts: &mut TxnBrokerParts,
        (from, _): CallOrigin,
        request: &TxnRequest,
        held: Option<&TransactionMetadata>,
    ) -> Result<Option<Change>, ErrorCode> {
        let (by, now, max_timeout) =
            (from.client, ctx.now(), parts.spec.settings.transaction_max_timeout);
        let (image, spec) = (parts.image, parts.spec);
        let new_id = &mut || parts.new_producer_id(ctx);
        // The fault, if any, that stopped the previous producer with this transactional id.
        let fault = || held.and_then(|held| ctx.blame_host(held.owner, held.started_at?));
        let add = |held: &TransactionMetadata, added: &[TopicPartition]| {
            let first = added.first().filter(|_| held.state != TransactionState::Ongoing);
            let next = held.with_partitions(request.producer, added, now)?;
            Ok(next.map(|next| (next, first.cloned().map(TxnEvent::Began), None)))
        };
        let (held, ending, version, cause) = match (&request.call, held) {
            (TxnCall::InitProducerId { timeout, .. }, _)
                if !(1..=max_timeout).contains(timeout) =>
            {
                return Err(ErrorCode::InvalidTransactionTimeout);
            }
            // These two do not wait for a change that is under way.
            (TxnCall::VerifyPartitions(partitions), Some(held)) => {
                return held.verify(request.producer, partitions).map(|()| None);
            }
            (TxnCall::EndTxn { version: TransactionVersion::V1, .. }, Some(held))
                if let Err(error) = held.check_producer(request.producer) =>
            {
                return Err(error);
            }
            _ if self.writes.contains_key(&request.id) => {
                return Err(ErrorCode::ConcurrentTransactions);
            }
            // Kafka begins the change to Complete before it sends the markers. Until that is
            // written, every request is told to wait, whatever its epoch.
            (_, Some(held)) if held.state.is_prepared() => {
                return Err(ErrorCode::ConcurrentTransactions);
            }
            (&TxnCall::InitProducerId { current: Some(current), .. }, Some(held))
                if !held.knows(current) =>
            {
                return Err(ErrorCode::ProducerFenced);
            }
            (TxnCall::InitProducerId { .. }, Some(held))
                if held.state == TransactionState::Ongoing =>
            {
                (held, Ending::Fenced(by), TransactionVersion::V2, fault())
            }
            (&TxnCall::InitProducerId { timeout, current }, _) => {
                let next = TransactionMetadata::initialized(held, current, by, timeout, new_id)?;
                let event = TxnEvent::Initialized { by, epoch: next.producer.epoch };
                return Ok(Some((next, Some(event), fault())));
            }
            (TxnCall::AddPartitionsToTxn(added), Some(held)) => return add(held, added),
            (TxnCall::AddOffsetsToTxn(group), Some(held)) => {
                return add(held, offsets_partition(image, &spec.configs, group).as_slice());
            }
            (&TxnCall::EndTxn { commit, version, is_fenced_as_v1 }, Some(held)) => {
                if is_fenced_as_v1 && held.fences_v1_end(request.producer) {
                    return Err(ErrorCode::ProducerFenced);
                }
                let is_due = match version {
                    TransactionVersion::V1 => held.check_v1_end(commit)?,
                    TransactionVersion::V2 => held.check_end(request.producer, commit)?,
                };
                if !is_due {
                    return Ok(None);
                }
                let ending = if commit { Ending::Commit(by) } else { Ending::Abort(by) };
                (held, ending, version, request.cause)
            }
            _ => return Err(ErrorCode::InvalidProducerIdMapping),
        };
        Ok(Some((
            held.prepared(ending, version, now, new_id)?,
            Some(TxnEvent::Decided(ending)),
            cause,
        )))
    }

    /// Appends the change with acks=all. It takes effect in `settle`, once it is replicated.
    fn write(
        &mut self,
        ctx: &mut Context,
        parts: &mut TxnBrokerParts,
        id: &Text,
        (mut metadata, event, cause): Change,
        asker: Option<CallOrigin>,
    ) -> Result<(), (ErrorCode, Cause)> {
        let led = parts.replicas.leader_partition(parts.image, &self.partition, None).ok();
        if let Some(cause) = led.and_then(|led| led.leadership.as_ref()?.below_min_isr) {
            return Err((ErrorCode::CoordinatorNotAvailable, Some(cause)));
        }
        let purpose = match event {
            Some(TxnEvent::Decided(Ending::Fenced(_))) => WritePurpose::Fence,
            Some(TxnEvent::Expired(_)) => WritePurpose::Expire,
            _ => WritePurpose::Update,
        };
        metadata.updated_at = ctx.now();
        let line = match event {
            Some(TxnEvent::Initialized { .. }) => Some(Logged::TransactionInitialized {
                id: id.clone(),
                stored_in: self.partition.clone(),
                producer: metadata.producer,
            }),
            Some(TxnEvent::Decided(Ending::TimedOut(_))) => {
                Some(Logged::TransactionTimedOut { id: id.clone() })
            }
            _ => None,
        };
        if metadata.state.is_prepared() && metadata.version == TransactionVersion::V1 {
            ctx.observe(Observation::Txn(TxnObservation::EndedInSameEpoch(metadata.producer.id)));
        }
        if let Some(event) = event {
            metadata.cause = ctx.note(event.of(id), &[cause]);
        }
        let (deadline, metadata) = (ctx.now() + metadata.timeout, Rc::new(metadata));
        let value = (purpose != WritePurpose::Expire).then(|| metadata.clone());
        let batch = Rc::new(Batch {
            coordinator_records: vec![CoordinatorRecord::Transaction(id.clone(), value)],
            size: BATCH_OVERHEAD_BYTES + TXN_RECORD_SIZE,
            ..Batch::default()
        });
        let appended =
            parts.replicas.append(ctx, parts.image, &self.partition, batch, 1, Acks::All);
        let end_offset = appended.map_err(|_| (ErrorCode::CoordinatorNotAvailable, None))? + 1;
        self.writes
            .insert(id.clone(), Write { metadata, end_offset, deadline, asker, purpose, line });
        Ok(())
    }

    /// Applies the changes that are replicated, and completes the transactions whose markers are
    /// all written.
    pub(super) fn settle(&mut self, ctx: &mut Context, parts: &mut TxnBrokerParts) {
        for (id, write) in std::mem::take(&mut self.writes) {
            let result = match parts.replicas.replication_outcome(&self.partition, write.end_offset)
            {
                None if ctx.now() < write.deadline => {
                    ctx.wake_by(BrokerTimer::Transactions, write.deadline);
                    self.writes.insert(id, write);
                    continue;
                }
                Some(Ok(())) => self.on_replicated(ctx, parts, id, &write),
                // The change stays in the log, where a later coordinator may find it.
                _ => Err((
                    ErrorCode::CoordinatorNotAvailable,
                    ctx.blame_any_link_of(parts.spec.id, write.deadline - write.metadata.timeout),
                )),
            };
            if let Some(asker) = write.asker {
                parts.replies.complete(ctx, asker, result);
            }
        }
        let mut due = Vec::new();
        for (id, Transaction { metadata, awaiting_markers, complete_at }) in
            self.transactions.iter_mut()
        {
            if metadata.state.is_prepared()
                && awaiting_markers.is_empty()
                && !self.writes.contains_key(id)
            {
                if ctx.now() >= *complete_at {
                    *complete_at = ctx.now() + RETRY_MS;
                    due.push((id.clone(), metadata.completed()));
                }
                ctx.wake_by(BrokerTimer::Transactions, *complete_at);
            }
        }
        for (id, completed) in due {
            _ = self.write(ctx, parts, &id, (completed, None, None), None);
        }
    }

    fn on_replicated(
        &mut self,
        ctx: &mut Context,
        parts: &mut TxnBrokerParts,
        id: Text,
        write: &Write,
    ) -> TxnResult {
        if let Some(line) = write.line.clone() {
            ctx.log(line, write.metadata.cause);
        }
        let before = self.transactions.get(&id).map(|it| &it.metadata);
        if let Some(prepared) = before.filter(|it| it.state.is_prepared()) {
            ctx.note(
                TxnEvent::Completed { commit: prepared.state.is_commit() }.of(&id),
                &[prepared.cause],
            );
            ctx.observe(Observation::Txn(TxnObservation::Completed(prepared.producer)));
        }
        match write.purpose {
            WritePurpose::Expire => drop(self.transactions.remove(&id)),
            _ => self.adopt(parts, id, write.metadata.clone()),
        }
        match write.purpose {
            WritePurpose::Fence => Err((ErrorCode::ConcurrentTransactions, write.metadata.cause)),
            _ => Ok(write.metadata.next_producer()),
        }
    }

    /// Counts a marker as written, or sends it again. A partition that has been deleted needs none.
    pub(super) fn on_marker_written(
        &mut self,
        ctx: &mut Context,
        parts: &mut TxnBrokerParts,
        call: QueuedCall,
        result: TxnResult,
    ) {
        let is_ours = matches!(call.request.call, TxnCall::WriteTxnMarkers { marker, .. } if marker.coordinator_epoch == self.epoch);
        let Some(transaction) = self.transactions.get_mut(&call.request.id).filter(|_| is_ours)
        else {
            return;
        };
        match result {
            Err((error, _)) if parts.image.partition(&call.to).is_some() => {
                // An error that is not retriable means that a later epoch has taken over.
                if error.is_retriable() {
                    parts.markers.retry(call, ctx.now() + RETRY_MS);
                }
            }
            _ => {
                transaction.awaiting_markers.remove(&call.to);
                self.settle(ctx, parts);
            }
        }
    }

    /// Writes a tombstone for each id that has been idle for `transactional.id.expiration.ms`.
    pub(super) fn forget_unused(&mut self, ctx: &mut Context, parts: &mut TxnBrokerParts) {
        let expiration = parts.spec.settings.transactional_id_expiration;
        for (id, Transaction { metadata, .. }) in self.transactions.clone() {
            if metadata.forgotten_at(expiration).is_some_and(|at| at <= ctx.now())
                && !self.writes.contains_key(&id)
            {
                let change = ((*metadata).clone(), Some(TxnEvent::Expired(expiration)), None);
                _ = self.write(ctx, parts, &id, change, None);
            }
        }
    }

    /// Aborts each transaction that has been open for longer than its `transaction.timeout.ms`.
    pub(super) fn abort_timed_out(&mut self, ctx: &mut Context, parts: &mut TxnBrokerParts) {
        for (id, Transaction { metadata, .. }) in self.transactions.clone() {
            let ending = Ending::TimedOut(metadata.timeout);
            if metadata.expires_at().is_some_and(|at| at <= ctx.now())
                && !self.writes.contains_key(&id)
                && let Ok(next) =
                    metadata.prepared(ending, TransactionVersion::V2, ctx.now(), &mut || {
                        parts.new_producer_id(ctx)
                    })
            {
                let silence = ctx.blame_host(metadata.owner, metadata.started_at.unwrap_or(0));
                let change = (next, Some(TxnEvent::Decided(ending)), silence.or(metadata.cause));
                _ = self.write(ctx, parts, &id, change, None);
            }
        }
    }
}
