//! What becomes of a batch that was sent: acknowledged, retried or failed.

use std::rc::Rc;

use super::{Failure, Producer, ProducerBatch, ProducerNote, SendFailure, Sent};
use crate::audit::Observation;
use crate::protocol::{ErrorCode, ProducedPartition};
use crate::sim::{Cause, Context};
use crate::types::{Millis, NodeId, Offset, TopicPartition};

impl Producer {
    pub(super) fn on_produced(
        &mut self,
        ctx: &mut Context,
        broker: NodeId,
        batches: Vec<(i32, u64)>,
        results: Vec<ProducedPartition>,
    ) {
        for ((partition, number), result) in batches.into_iter().zip(results) {
            match result.base_offset {
                Ok(offset) => {
                    self.acknowledge(ctx, broker, partition, number, Some(offset), ctx.now())
                }
                Err(error) => self.on_error(ctx, broker, partition, number, error, result.cause),
            }
            if let Some(leader) = result.current_leader {
                self.network.metadata.learn_leader(&result.partition, leader);
            }
        }
    }

    pub(super) fn on_unanswered(
        &mut self,
        ctx: &mut Context,
        broker: NodeId,
        sent: Sent,
        timed_out: bool,
    ) {
        match sent {
            Sent::Metadata => {}
            Sent::Transaction => self.on_transaction_answer(ctx, None),
            Sent::InitProducerId => self.on_producer_id(ctx, None),
            Sent::Produce { at, batches } => {
                let error = if timed_out {
                    ErrorCode::RequestTimedOut
                } else {
                    ErrorCode::NetworkException
                };
                // A leader that is well can still be waiting for a follower that is not.
                let since = ctx.now().saturating_sub(self.network.settings.request_timeout).min(at);
                let cause = ctx.blame(broker, at).or_else(|| ctx.blame_any_link_of(broker, since));
                for (partition, number) in batches {
                    self.on_error(ctx, broker, partition, number, error, cause);
                }
            }
        }
    }

    /// None if the batch expired while it was in flight.
    fn take_in_flight(&mut self, partition: i32, number: u64) -> Option<ProducerBatch> {
        let in_flight = &mut self.queues.get_mut(&partition)?.in_flight;
        Some(in_flight.remove(in_flight.iter().position(|batch| batch.number == number)?))
    }

    /// With acks=0 there is no offset, and the batch is still on its way until `arrives_at`.
    pub(super) fn acknowledge(
        &mut self,
        ctx: &mut Context,
        broker: NodeId,
        partition: i32,
        number: u64,
        base_offset: Option<Offset>,
        arrives_at: Millis,
    ) {
        let Some(batch) = self.take_in_flight(partition, number) else { return };
        self.buffered_bytes -= batch.buffer_bytes;
        self.sequences.on_acknowledged(partition, &batch);
        self.last_retry.take_if(|(retried, ..)| *retried == partition);
        ctx.observe(Observation::BatchAcknowledged {
            batch: batch.content,
            base_offset,
            broker,
            arrives_at,
        });
    }

    fn on_error(
        &mut self,
        ctx: &mut Context,
        broker: NodeId,
        partition: i32,
        number: u64,
        error: ErrorCode,
        cause: Cause,
    ) {
        if error.means_stale_metadata() {
            self.network.request_update();
        }
        let Some(mut batch) = self.take_in_flight(partition, number) else { return };
        if error == ErrorCode::MessageTooLarge && batch.content.records.len() > 1 {
            return self.split(partition, batch);
        }
        let has_retries = u64::from(batch.attempts) <= self.settings.retries;
        // A transactional producer cannot start a new epoch by itself to close a gap.
        let is_out_of_order = error == ErrorCode::OutOfOrderSequenceNumber
            && (self.transactions.is_none()
                || self.sequences.only_awaits_its_turn(partition, &batch));
        if !has_retries || !(error.is_retriable() || is_out_of_order) {
            if self.transactions.is_none() {
                self.sequences.on_failed(partition, &batch, has_retries || is_out_of_order);
            } else if has_retries {
                self.sequences.close_gap(partition, &batch, self.queues.get_or_default(partition));
            }
            let failure = if error.is_retriable() {
                SendFailure::RetriesExhausted(self.settings.retries)
            } else {
                SendFailure::Refused
            };
            return self.fail(ctx, partition, &batch, error, failure, cause);
        }
        if is_out_of_order {
            self.sequences.on_out_of_order(partition, &batch);
        }
        // Of two reasons to retry, the more recent event is the better one.
        let cause = cause.max(
            batch
                .content
                .retried_because
                .filter(|_| cause.is_none() || error.means_stale_metadata()),
        );
        Rc::make_mut(&mut batch.content).retried_because =
            self.note_retry(ctx, broker, partition, error, cause);
        batch.retry_at = ctx.now() + self.network.retry_backoff(ctx, batch.attempts - 1);
        self.queues.get_or_default(partition).put_back(batch);
    }

    fn note_retry(
        &mut self,
        ctx: &mut Context,
        broker: NodeId,
        index: i32,
        error: ErrorCode,
        cause: Cause,
    ) -> Cause {
        let is_repeat =
            |&(partition, earlier, its_cause, note): &(i32, ErrorCode, Cause, Cause)| {
                (partition, earlier) == (index, error) && [its_cause, note].contains(&cause)
            };
        if let Some((.., note)) = self.last_retry.filter(is_repeat) {
            return note;
        }
        let partition = TopicPartition::new(&self.topic, index);
        let note = ctx.note(
            ProducerNote::Retrying {
                partition,
                broker,
                error,
                idempotent: self.settings.idempotent,
            },
            &[cause],
        );
        self.last_retry = Some((index, error, cause, note));
        note
    }

    pub(super) fn fail(
        &mut self,
        ctx: &mut Context,
        partition: i32,
        batch: &ProducerBatch,
        error: ErrorCode,
        failure: SendFailure,
        cause: Cause,
    ) {
        let cause = self.report_failure(ctx, partition, batch, (error.into(), cause), failure);
        if let Some(transactions) = &mut self.transactions {
            transactions.on_send_failed((error.into(), cause));
        }
    }

    pub(super) fn report_failure(
        &mut self,
        ctx: &mut Context,
        partition: i32,
        batch: &ProducerBatch,
        (error, cause): Failure,
        failure: SendFailure,
    ) -> Cause {
        self.buffered_bytes -= batch.buffer_bytes;
        let records = &batch.content.records;
        let (topic, first, count) = (self.topic.clone(), records[0].id, records.len() as u32);
        let cause = ctx.note(
            ProducerNote::SendFailed {
                topic,
                partition: Some(partition),
                first,
                count,
                error,
                failure,
            },
            &[cause],
        );
        records.iter().for_each(|record| {
            // A valid record fails with its batch, but is not told that it is invalid.
            let error = match error == ErrorCode::InvalidRecord.into() && record.key.is_some() {
                true => crate::client::ClientError::Exception("KafkaException"),
                false => error,
            };
            ctx.observe(Observation::RecordFailed { record: record.id, error, cause })
        });
        cause
    }
}
