//! Idempotence: the producer id, its epoch, and each partition's sequence numbers.

use std::rc::Rc;

use super::{PartitionQueue, Producer, ProducerBatch};
use crate::collections::{SortedMap, SortedSet};
use crate::ids::{ProducerIdAndEpoch, TopicPartition};
use crate::kernel::Context;
use crate::log::ProducerStamp;
use crate::notes::ProducerNote;
use crate::time::Millis;

/// One partition's sequence numbers (Kafka's `TxnPartitionEntry`).
#[derive(Clone, Copy, Debug, Default, Hash)]
struct PartitionSequence {
    /// The producer epoch that these numbers belong to.
    epoch: i16,
    /// The sequence that the next new batch starts at.
    next: i32,
    /// The sequence after the last that was acknowledged.
    acknowledged: i32,
    /// Set when a batch expires after it was sent, so that the log may or may not have it. Holds
    /// the sequence after that batch. No new batch is numbered until the doubt is resolved.
    unresolved: Option<i32>,
}

/// The part of Kafka's `TransactionManager` that an idempotent producer needs.
#[derive(Clone, Debug, Default, Hash)]
pub(super) struct Sequences {
    producer_id: Option<i64>,
    epoch: i16,
    /// Whether an InitProducerId is in flight.
    is_initialising: bool,
    /// When a failed InitProducerId may be tried again.
    init_at: Millis,
    partitions: SortedMap<TopicPartition, PartitionSequence>,
    /// Partitions with a gap, which only a new epoch can close.
    to_renumber: SortedSet<TopicPartition>,
}

fn sequence_of(batch: &ProducerBatch) -> Option<i32> {
    batch.content.stamp.map(|stamp| stamp.base_sequence)
}

fn end_sequence_of(batch: &ProducerBatch) -> Option<i32> {
    sequence_of(batch).map(|first| first + batch.content.records.len() as i32)
}

impl Sequences {
    pub(super) fn finish_init(&mut self, producer_id: Option<i64>, retry_at: Millis) {
        (self.producer_id, self.is_initialising, self.init_at) = (producer_id, false, retry_at);
    }

    /// Takes the id and epoch that the coordinator gave. Each transaction has a new epoch
    /// (KIP-890), so its sequences start again from 0.
    pub(super) fn start_epoch(&mut self, producer: ProducerIdAndEpoch) {
        *self = Self { producer_id: Some(producer.id), epoch: producer.epoch, ..Self::default() };
    }

    /// Whether the leader found this batch out of order only because an earlier one is being
    /// retried. If so, a plain retry will do.
    pub(super) fn is_behind_a_retry(
        &self,
        partition: &TopicPartition,
        batch: &ProducerBatch,
    ) -> bool {
        let state = self.partitions.get(partition).copied().unwrap_or_default();
        state.unresolved.is_none()
            && (batch.is_renumbered || sequence_of(batch) != Some(state.acknowledged))
    }

    /// Settles each unresolved partition that has no numbered batch left. Returns whether one has a
    /// gap: no later batch was acknowledged to prove that the log has the expired one.
    fn resolve_sequences(&mut self, queues: &SortedMap<TopicPartition, PartitionQueue>) -> bool {
        let mut has_gap = false;
        for (partition, state) in self.partitions.iter_mut() {
            let mut batches = queues.get(partition).into_iter().flat_map(PartitionQueue::batches);
            if state.unresolved.is_some() && batches.all(|batch| batch.content.stamp.is_none()) {
                state.unresolved = None;
                has_gap |= state.acknowledged != state.next;
            }
        }
        has_gap
    }

    /// Lowers the sequences of a transaction's later batches, to fill the place of one that was
    /// refused (`TxnPartitionEntry.adjustSequencesDueToFailedBatch`).
    pub(super) fn close_gap(
        &mut self,
        partition: &TopicPartition,
        failed: &ProducerBatch,
        queue: &mut PartitionQueue,
    ) {
        let count = failed.content.records.len() as i32;
        self.partitions.get_or_default(partition.clone()).next -= count;
        for batch in queue.in_flight.iter_mut().chain(&mut queue.waiting) {
            if sequence_of(batch) > sequence_of(failed)
                && let Some(stamp) = &mut Rc::make_mut(&mut batch.content).stamp
            {
                stamp.base_sequence -= count;
                batch.is_renumbered = true;
            }
        }
    }

    /// Whether the queue's first batch may go now.
    pub(super) fn allow_sending(&self, partition: &TopicPartition, queue: &PartitionQueue) -> bool {
        let state = self.partitions.get(partition).copied().unwrap_or_default();
        match queue.waiting.front().and_then(sequence_of) {
            _ if self.producer_id.is_none() => false,
            // Retries go one at a time, lowest sequence first.
            Some(sequence) => {
                queue.in_flight.iter().all(|other| sequence_of(other) > Some(sequence))
            }
            None => {
                state.unresolved.is_none()
                    && (state.epoch == self.epoch || queue.in_flight.is_empty())
            }
        }
    }

    /// Numbers a batch that goes out for the first time.
    pub(super) fn stamp(&mut self, partition: &TopicPartition, batch: &mut ProducerBatch) {
        if batch.content.stamp.is_none() {
            self.assign_sequence(partition, batch);
        }
    }

    /// Gives the batch the partition's next sequence, which restarts at 0 in a new epoch.
    fn assign_sequence(&mut self, partition: &TopicPartition, batch: &mut ProducerBatch) {
        let Some(producer_id) = self.producer_id else { return };
        let state = self.partitions.get_or_default(partition.clone());
        if state.epoch != self.epoch {
            *state = PartitionSequence { epoch: self.epoch, ..PartitionSequence::default() };
        }
        let content = Rc::make_mut(&mut batch.content);
        content.stamp = Some(ProducerStamp {
            producer_id,
            producer_epoch: self.epoch,
            base_sequence: state.next,
        });
        state.next += content.records.len() as i32;
    }

    pub(super) fn on_acknowledged(&mut self, partition: &TopicPartition, batch: &ProducerBatch) {
        if let (Some(end), Some(state)) =
            (end_sequence_of(batch), self.partitions.get_mut(partition))
        {
            state.acknowledged = state.acknowledged.max(end);
        }
    }

    pub(super) fn on_expired(&mut self, partition: &TopicPartition, batch: &ProducerBatch) {
        if let Some(state) = self.partitions.get_mut(partition) {
            state.unresolved = state.unresolved.max(end_sequence_of(batch));
        }
    }

    /// Asks for a new epoch if the failed batch leaves a gap, as it does when the log is sure not
    /// to have it.
    pub(super) fn on_failed(
        &mut self,
        partition: &TopicPartition,
        batch: &ProducerBatch,
        leaves_gap: bool,
    ) {
        if leaves_gap && batch.content.stamp.is_some() {
            self.to_renumber.insert(partition.clone());
        }
    }

    /// Asks for a new epoch if the batch that the leader found out of order should have been next.
    /// Any other batch only has to wait for the one before it.
    pub(super) fn on_out_of_order(&mut self, partition: &TopicPartition, batch: &ProducerBatch) {
        let state = self.partitions.get(partition).copied().unwrap_or_default();
        let expected = state.unresolved.or((!batch.is_renumbered).then_some(state.acknowledged));
        if sequence_of(batch) == expected {
            self.to_renumber.insert(partition.clone());
        }
    }

    /// Numbers the partition's batches again in the new epoch, in their old order.
    fn renumber(&mut self, partition: &TopicPartition, queue: &mut PartitionQueue) {
        let numbered = queue
            .in_flight
            .iter_mut()
            .chain(&mut queue.waiting)
            .filter(|batch| batch.content.stamp.is_some());
        let place =
            |stamp: ProducerStamp| (stamp.producer_epoch as u64) << 32 | stamp.base_sequence as u64;
        let in_order: SortedMap<u64, &mut ProducerBatch> =
            numbered.map(|batch| (batch.content.stamp.map_or(0, place), batch)).collect();
        for (_, batch) in in_order {
            self.assign_sequence(partition, batch);
            batch.is_renumbered = true;
        }
    }
}

impl Producer {
    /// Whether an idempotent producer still needs its id. A transactional producer never does,
    /// because it gets its id from `initTransactions`.
    pub fn lacks_producer_id(&self) -> bool {
        let needs_one = self.settings.idempotent && self.transactions.is_none();
        needs_one && self.sequences.producer_id.is_none()
    }

    /// Whether batches must wait for a producer id. If so, this asks for one when it may.
    pub(super) fn awaits_producer_id(&mut self, ctx: &mut Context) -> bool {
        if !self.lacks_producer_id() {
            return false;
        }
        if ctx.now() < self.sequences.init_at {
            self.network.wake_by(ctx, self.sequences.init_at);
        } else if !self.sequences.is_initialising {
            self.sequences.is_initialising = self.request_producer_id(ctx);
        }
        true
    }

    /// Looks for gaps in the sequences. An idempotent producer closes them by bumping its own epoch
    /// (KIP-360). A transactional one has to abort.
    pub(super) fn maintain_sequences(&mut self, ctx: &mut Context) {
        if let Some(transactions) = &mut self.transactions {
            if self.sequences.resolve_sequences(&self.queues) {
                transactions.on_sequence_gap();
            }
            return;
        }
        if !self.settings.idempotent {
            return;
        }
        let sequences = &mut self.sequences;
        for (partition, queue) in self.queues.iter() {
            let Some(state) =
                sequences.partitions.get_mut(partition).filter(|state| state.unresolved.is_some())
            else {
                continue;
            };
            if queue.batches().all(|batch| batch.content.stamp.is_none()) {
                state.unresolved = None;
                if state.acknowledged != state.next {
                    sequences.to_renumber.insert(partition.clone());
                }
            }
        }
        if !sequences.to_renumber.is_empty() {
            sequences.epoch = sequences.epoch.saturating_add(1);
            ctx.note(
                ProducerNote::EpochBumped { epoch: sequences.epoch },
                &[self.last_retry.as_ref().and_then(|retry| retry.note)],
            );
            for partition in std::mem::take(&mut sequences.to_renumber) {
                sequences.renumber(&partition, self.queues.get_or_default(partition.clone()));
            }
        }
    }
}
