//! Idempotence: the producer id, its epoch, and each partition's sequence numbers.

use std::rc::Rc;

use super::{PartitionQueue, Producer, ProducerBatch, ProducerNote};
use crate::collections::{SortedMap, SortedSet};
use crate::log::ProducerStamp;
use crate::protocol::ProducerIdAndEpoch;
use crate::sim::Context;
use crate::types::Millis;

#[derive(Clone, Copy, Debug, Default)]
struct PartitionSequence {
    epoch: i16,
    next: i32,
    /// The sequence after the last that was acknowledged.
    acknowledged: i32,
    /// A batch that was sent has expired, so whether the log has its sequences is unknown.
    /// Holds the sequence after it.
    unresolved: Option<i32>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Sequences {
    producer_id: Option<i64>,
    epoch: i16,
    is_initialising: bool,
    init_at: Millis,
    partitions: SortedMap<i32, PartitionSequence>,
    /// Partitions with a gap, which only a new epoch can close.
    to_renumber: SortedSet<i32>,
}

fn sequence_of(batch: &ProducerBatch) -> Option<i32> {
    batch.content.stamp.map(|stamp| stamp.base_sequence)
}

fn end_sequence_of(batch: &ProducerBatch) -> Option<i32> {
    sequence_of(batch).map(|first| first + batch.content.records.len() as i32)
}

impl Sequences {
    pub fn finish_init(&mut self, producer_id: Option<i64>, retry_at: Millis) {
        (self.producer_id, self.is_initialising, self.init_at) = (producer_id, false, retry_at);
    }

    /// Every transaction starts again from 0, in the epoch that its coordinator gave it.
    pub fn adopt(&mut self, producer: ProducerIdAndEpoch) {
        *self = Self { producer_id: Some(producer.id), epoch: producer.epoch, ..Self::default() };
    }

    /// Whether a batch that the leader found out of order is merely behind one that is being retried.
    pub fn only_awaits_its_turn(&self, partition: i32, batch: &ProducerBatch) -> bool {
        let state = self.partitions.get(&partition).copied().unwrap_or_default();
        state.unresolved.is_none()
            && (batch.is_renumbered || sequence_of(batch) != Some(state.acknowledged))
    }

    /// Whether a batch has expired, and none that is still out can show that the log has it.
    fn take_gap(&mut self, queues: &SortedMap<i32, PartitionQueue>) -> bool {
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

    /// Moves a transaction's later batches down into the place of one that was refused.
    pub fn close_gap(
        &mut self,
        partition: i32,
        failed: &ProducerBatch,
        queue: &mut PartitionQueue,
    ) {
        let count = failed.content.records.len() as i32;
        self.partitions.get_or_default(partition).next -= count;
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
    pub fn allow_sending(&self, partition: i32, queue: &PartitionQueue) -> bool {
        let state = self.partitions.get(&partition).copied().unwrap_or_default();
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
    pub fn stamp(&mut self, partition: i32, batch: &mut ProducerBatch) {
        if batch.content.stamp.is_none() {
            self.number(partition, batch);
        }
    }

    fn number(&mut self, partition: i32, batch: &mut ProducerBatch) {
        let Some(producer_id) = self.producer_id else { return };
        let state = self.partitions.get_or_default(partition);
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

    pub fn on_acknowledged(&mut self, partition: i32, batch: &ProducerBatch) {
        if let (Some(end), Some(state)) =
            (end_sequence_of(batch), self.partitions.get_mut(&partition))
        {
            state.acknowledged = state.acknowledged.max(end);
        }
    }

    pub fn on_expired(&mut self, partition: i32, batch: &ProducerBatch) {
        if let Some(state) = self.partitions.get_mut(&partition) {
            state.unresolved = state.unresolved.max(end_sequence_of(batch));
        }
    }

    /// `leaves_gap` is whether the log is sure not to have the batch.
    pub fn on_failed(&mut self, partition: i32, batch: &ProducerBatch, leaves_gap: bool) {
        if leaves_gap && batch.content.stamp.is_some() {
            self.to_renumber.insert(partition);
        }
    }

    /// A batch behind one that failed only has to wait its turn. One that should be next has met a gap.
    pub fn on_out_of_order(&mut self, partition: i32, batch: &ProducerBatch) {
        let state = self.partitions.get(&partition).copied().unwrap_or_default();
        let expected = state.unresolved.or((!batch.is_renumbered).then_some(state.acknowledged));
        if sequence_of(batch) == expected {
            self.to_renumber.insert(partition);
        }
    }

    fn renumber(&mut self, partition: i32, queue: &mut PartitionQueue) {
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
            self.number(partition, batch);
            batch.is_renumbered = true;
        }
    }
}

impl Producer {
    /// A transactional producer gets its id from `initTransactions` instead.
    pub fn lacks_producer_id(&self) -> bool {
        let needs_one = self.settings.idempotent && self.transactions.is_none();
        needs_one && self.sequences.producer_id.is_none()
    }

    /// Whether it lacks a producer id. If so, it asks for one when it may.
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

    /// Starts a new epoch where a partition's sequence has a gap.
    pub(super) fn maintain_sequences(&mut self, ctx: &mut Context) {
        if let Some(transactions) = &mut self.transactions {
            if self.sequences.take_gap(&self.queues) {
                transactions.on_sequence_gap();
            }
            return;
        }
        if !self.settings.idempotent {
            return;
        }
        let sequences = &mut self.sequences;
        for (&partition, queue) in self.queues.iter() {
            let Some(state) =
                sequences.partitions.get_mut(&partition).filter(|state| state.unresolved.is_some())
            else {
                continue;
            };
            if queue.batches().all(|batch| batch.content.stamp.is_none()) {
                state.unresolved = None;
                if state.acknowledged != state.next {
                    sequences.to_renumber.insert(partition);
                }
            }
        }
        if !sequences.to_renumber.is_empty() {
            sequences.epoch = sequences.epoch.saturating_add(1);
            ctx.note(
                ProducerNote::EpochBumped { epoch: sequences.epoch },
                &[self.last_retry.and_then(|(.., note)| note)],
            );
            for partition in std::mem::take(&mut sequences.to_renumber) {
                sequences.renumber(partition, self.queues.get_or_default(partition));
            }
        }
    }
}
