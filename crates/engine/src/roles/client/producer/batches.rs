//! The batches, as they fill, linger, go out and expire (Kafka's `RecordAccumulator`).

use std::collections::VecDeque;
use std::rc::Rc;

use super::{Blocked, Producer};
use crate::collections::SortedSet;
use crate::errors::ErrorCode;
use crate::ids::{Cause, LeaderEpoch, NodeId, PartitionIndex, TopicPartition};
use crate::kernel::Context;
use crate::log::{BATCH_OVERHEAD_BYTES, Batch, Record, RecordId};
use crate::notes::SendFailure;
use crate::time::Millis;

/// Records for one partition, which are sent, retried and acknowledged together.
#[derive(Clone, Debug, Hash)]
pub struct ProducerBatch {
    /// Identifies the batch within this producer. It is not a sequence number.
    pub(super) number: u64,
    pub content: Rc<Batch>,
    /// `delivery.timeout.ms` counts from here.
    pub created_at: Millis,
    /// How often it has been sent.
    pub(crate) attempts: u32,
    pub(super) retry_at: Millis,
    /// The leader epoch of its last attempt. A new leader is tried without backoff.
    pub(super) attempted_epoch: LeaderEpoch,
    /// Its sequence numbers were assigned again after it was first sent.
    pub(super) is_renumbered: bool,
    /// It is part of a batch that was too large for the broker.
    is_split: bool,
    /// Its share of `buffer.memory`.
    pub(super) buffer_bytes: u64,
}

impl ProducerBatch {
    /// Whether records may still be added.
    fn is_open(&self) -> bool {
        self.attempts == 0 && !self.is_split
    }
}

/// One partition's batches that are neither acknowledged nor failed.
#[derive(Clone, Debug, Default, Hash)]
pub struct PartitionQueue {
    pub waiting: VecDeque<ProducerBatch>,
    pub in_flight: Vec<ProducerBatch>,
}

impl PartitionQueue {
    pub(super) fn is_empty(&self) -> bool {
        self.waiting.is_empty() && self.in_flight.is_empty()
    }

    pub(super) fn has_open_batch(&self) -> bool {
        self.waiting.back().is_some_and(ProducerBatch::is_open)
    }

    /// Queues a batch for a retry: in sequence order if it has a sequence, and otherwise at the
    /// very front. That is how retries reorder the records of a producer that is not idempotent.
    pub(super) fn reenqueue(&mut self, batch: ProducerBatch) {
        let sequence = |batch: &ProducerBatch| batch.content.stamp.map(|stamp| stamp.base_sequence);
        let is_earlier = |other: &&ProducerBatch| {
            sequence(other).is_some() && sequence(other) < sequence(&batch)
        };
        let place = self.waiting.iter().take_while(is_earlier).count();
        self.waiting.insert(place, batch);
    }

    pub(super) fn batches(&self) -> impl Iterator<Item = &ProducerBatch> {
        self.in_flight.iter().chain(&self.waiting)
    }
}

impl Producer {
    /// Adds the record to the partition's last batch, or to a new one. Returns the bytes that this
    /// added, and whether the batch is now too full for another record of that size.
    pub(super) fn append(
        &mut self,
        ctx: &Context,
        partition: PartitionIndex,
        record: &Record,
    ) -> Result<(u32, bool), Blocked> {
        let batch_size = self.settings.batch_size;
        let has_room = |batch: &Batch| u64::from(batch.size + record.size) <= batch_size;
        let queue = self.queues.get_or_default(partition);
        let mut added = record.size;
        if !queue.waiting.back().is_some_and(|last| last.is_open() && has_room(&last.content)) {
            added += BATCH_OVERHEAD_BYTES;
            let buffer_bytes = batch_size.max(added.into());
            if self.buffered_bytes + buffer_bytes > self.settings.buffer_memory {
                return Err(Blocked::BufferMemory);
            }
            self.buffered_bytes += buffer_bytes;
            self.batches_made += 1;
            self.load.used.insert(partition);
            queue.waiting.push_back(ProducerBatch {
                number: self.batches_made,
                content: Rc::new(Batch {
                    records: Vec::with_capacity(1),
                    transactional_id: self.transactions.as_ref().map(|it| it.id.clone()),
                    ..Batch::default()
                }),
                created_at: ctx.now(),
                attempts: 0,
                retry_at: 0,
                attempted_epoch: LeaderEpoch::INITIAL,
                is_renumbered: false,
                is_split: false,
                buffer_bytes,
            });
        }
        let batch = Rc::make_mut(&mut queue.waiting.back_mut().expect("a batch is open").content);
        if batch.records.is_empty() {
            // Most batches get no second record, and the logs hold them for the whole run.
            batch.records.reserve_exact(1);
        }
        batch.records.push(record.clone());
        batch.size += added;
        Ok((added, !has_room(batch)))
    }

    /// Marks the record's batch with the cause of the application's resend, for later notes to
    /// cite.
    pub(super) fn cite_resend(&mut self, record: RecordId, cause: Cause) {
        for batch in self.queues.values_mut().filter_map(|queue| queue.waiting.back_mut()) {
            if batch.content.records.last().is_some_and(|last| last.id == record) {
                Rc::make_mut(&mut batch.content).retried_because = cause;
            }
        }
    }

    /// Splits a batch that the broker found too large, which uses up no retry (KIP-126). Kafka
    /// first repacks the records to `batch.size`, in case compression misled it, and then halves.
    pub(super) fn split(&mut self, partition: PartitionIndex, batch: ProducerBatch) {
        self.buffered_bytes -= batch.buffer_bytes;
        let whole = &batch.content;
        let limit = if batch.is_split { whole.size / 2 } else { whole.size };
        // One producer's records are all of a size.
        let record_size = whole.records[0].size;
        let per_part =
            (limit.saturating_sub(BATCH_OVERHEAD_BYTES) / record_size.max(1)).max(1) as usize;
        for (index, records) in whole.records.chunks(per_part).enumerate().rev() {
            let mut stamp = whole.stamp;
            stamp.iter_mut().for_each(|stamp| stamp.base_sequence += (index * per_part) as i32);
            let size = BATCH_OVERHEAD_BYTES + record_size * records.len() as u32;
            self.batches_made += 1;
            self.queues.get_or_default(partition).reenqueue(ProducerBatch {
                number: self.batches_made,
                content: Rc::new(Batch {
                    records: records.to_vec(),
                    stamp,
                    size,
                    transactional_id: whole.transactional_id.clone(),
                    ..Batch::default()
                }),
                attempts: 0,
                retry_at: 0,
                is_split: true,
                buffer_bytes: 0,
                ..batch
            });
        }
    }

    /// The leader that the partition's first batch would go to, if known, and the earliest time
    /// that it may go. `None` if no batch may go. Without `lingers`, `linger.ms` is ignored.
    fn next_send(
        &self,
        partition: PartitionIndex,
        queue: &PartitionQueue,
        lingers: bool,
    ) -> Option<(Option<NodeId>, Millis)> {
        // With one request in flight, order is kept by holding the partition back altogether.
        let first = queue
            .waiting
            .front()
            .filter(|_| self.settings.max_in_flight > 1 || queue.in_flight.is_empty())?;
        let Some(leader) =
            self.network.metadata.leader(&TopicPartition::new(&self.topic, partition))
        else {
            return Some((None, 0));
        };
        let is_full =
            queue.waiting.len() > 1 || u64::from(first.content.size) >= self.settings.batch_size;
        let at = match first.attempts {
            0 if lingers
                && !is_full
                && !self.is_flushing
                && !self.transactions.as_ref().is_some_and(|it| it.is_ending()) =>
            {
                first.created_at + self.settings.linger
            }
            _ if leader.epoch > first.attempted_epoch => 0,
            _ => first.retry_at,
        };
        Some((leader.node, at))
    }

    /// The leaders to send to now (`RecordAccumulator.ready`). Asks for metadata if one is unknown.
    pub(super) fn leaders_with_due_batches(&mut self, ctx: &mut Context) -> SortedSet<NodeId> {
        let (mut leaders, mut lacks_leader) = (SortedSet::new(), false);
        for (&partition, queue) in self.queues.iter() {
            match self.next_send(partition, queue, true) {
                Some((None, _)) => lacks_leader = true,
                Some((_, at)) if at > ctx.now() => self.network.wake_by(ctx, at),
                Some((Some(leader), _)) => drop(leaders.insert(leader)),
                None => {}
            }
        }
        if lacks_leader {
            self.use_topic(ctx);
            self.network.request_update();
        }
        leaders
    }

    /// Takes the batches for one request, with their numbers, and marks them as in flight. Once one
    /// of a leader's batches is due, those that still linger go along with it.
    pub(super) fn drain(
        &mut self,
        ctx: &Context,
        leader: NodeId,
    ) -> Vec<(TopicPartition, u64, Rc<Batch>)> {
        let can_go = |&(&partition, queue): &(&PartitionIndex, &PartitionQueue), lingers| {
            self.next_send(partition, queue, lingers)
                .is_some_and(|(node, at)| node == Some(leader) && at <= ctx.now())
                && self.transactions.as_ref().is_none_or(|it| it.partitions.contains(&partition))
                && (!self.settings.idempotent || self.sequences.allow_sending(partition, queue))
        };
        if !self.queues.iter().any(|queue| can_go(&queue, true)) {
            return Vec::new();
        }
        let partitions: Vec<PartitionIndex> = self
            .queues
            .iter()
            .filter(|queue| can_go(queue, false))
            .map(|(&index, _)| index)
            .collect();
        let (mut drained, mut bytes) = (Vec::new(), 0);
        for index in partitions {
            let partition = TopicPartition::new(&self.topic, index);
            let Some(queue) = self.queues.get_mut(&index) else { continue };
            bytes += queue.waiting.front().map_or(0, |first| u64::from(first.content.size));
            let fits = drained.is_empty() || bytes <= self.settings.max_request_size;
            let Some(mut batch) = queue.waiting.pop_front_if(|_| fits) else { break };
            self.sequences.stamp(index, &mut batch);
            batch.attempts += 1;
            batch.attempted_epoch = self
                .network
                .metadata
                .leader(&partition)
                .map_or(LeaderEpoch::INITIAL, |leader| leader.epoch);
            drained.push((partition, batch.number, batch.content.clone()));
            queue.in_flight.push(batch);
        }
        drained
    }

    /// Fails the batches that are older than `delivery.timeout.ms`, even those still in flight.
    pub(super) fn expire_batches(&mut self, ctx: &mut Context) {
        let (now, timeout) = (ctx.now(), self.settings.delivery_timeout);
        let is_expired = |batch: &mut ProducerBatch| batch.created_at + timeout <= now;
        let mut expired = Vec::new();
        for (&partition, queue) in self.queues.iter_mut() {
            expired
                .extend(queue.in_flight.extract_if(.., is_expired).map(|batch| (partition, batch)));
            while let Some(batch) = queue.waiting.pop_front_if(is_expired) {
                expired.push((partition, batch));
            }
            for batch in queue.in_flight.iter().chain(queue.waiting.front()) {
                self.network.wake_by(ctx, batch.created_at + timeout);
            }
        }
        for (partition, batch) in expired {
            let leader = self
                .network
                .metadata
                .leader(&TopicPartition::new(&self.topic, partition))
                .and_then(|leader| leader.node);
            let mut suspects = self
                .network
                .metadata
                .brokers
                .iter()
                .filter(|&&broker| leader.is_none_or(|leader| leader == broker));
            let unreachable = suspects.find_map(|&broker| ctx.blame(broker, batch.created_at));
            // Only a batch that was being retried leaves a transaction's sequence in doubt.
            if self.transactions.is_none() || batch.retry_at > 0 {
                self.sequences.on_expired(partition, &batch);
            }
            let cause = batch.content.retried_because.or(unreachable);
            self.fail_batch(
                ctx,
                partition,
                &batch,
                ErrorCode::RequestTimedOut,
                SendFailure::DeliveryTimeout(timeout),
                cause,
            );
        }
    }
}
