//! Tells the auditor which records a real client has sent, and what it was told of them.

use std::rc::Rc;

use super::OutsideClient;
use crate::channels::Channel;
use crate::config::Acks;
use crate::errors::ErrorCode;
use crate::ids::{Cause, NodeId, TopicPartition};
use crate::kernel::Context;
use crate::log::Batch;
use crate::notes::ProducerNote;
use crate::observations::Observation;
use crate::protocol::{ProduceRequest, ProduceResponse};
use crate::time::Millis;

/// A write that the client may try again.
#[derive(Clone, Debug, Hash)]
pub(super) struct FailedWrite {
    broker: NodeId,
    error: ErrorCode,
    cause: Cause,
    /// The note that it did try again, which a run of like retries shares.
    retry: Cause,
}

impl OutsideClient {
    /// Begins the fate of each new record. New records have the next serials, in order, so one with
    /// an earlier serial is being sent again.
    pub(super) fn register_records(&mut self, ctx: &mut Context, request: &mut ProduceRequest) {
        self.acks = Some(request.acks);
        for (partition, batch) in &mut request.batches {
            self.transactional_id.clone_from(&batch.transactional_id);
            if batch.records.iter().any(|record| record.id.serial < ctx.disk.records_made) {
                let retry = self.note_retry(ctx, partition, batch);
                Rc::make_mut(batch).retried_because = retry;
            }
            for record in batch.records.iter().map(|record| record.id) {
                if record.serial == ctx.disk.records_made {
                    ctx.disk.records_made += 1;
                    let partition = partition.clone();
                    ctx.observe(Observation::RecordMade { record, acks: request.acks });
                    ctx.observe(Observation::RecordBatched { record, partition, choice: None });
                }
            }
        }
    }

    fn note_retry(
        &mut self,
        ctx: &mut Context,
        partition: &TopicPartition,
        batch: &Batch,
    ) -> Cause {
        let FailedWrite { broker, error, cause, retry } = self.failed_writes.get_mut(partition)?;
        let note = ProducerNote::Retrying {
            partition: partition.clone(),
            broker: *broker,
            error: *error,
            idempotent: batch.stamp.is_some(),
            is_unanswered: *error == ErrorCode::NetworkException,
            is_cut_short: false,
        };
        *retry = retry.or_else(|| ctx.note(note, &[*cause]));
        *retry
    }

    pub(super) fn on_produce_sent(
        &mut self,
        ctx: &mut Context,
        channel: Channel,
        request: &ProduceRequest,
    ) {
        for (partition, batch) in &request.batches {
            if request.topic_ids.contains_key(&partition.topic) {
                self.writes.insert(partition.clone(), channel.node);
            }
            if request.acks == Acks::None {
                ctx.observe(Observation::BatchAcknowledged {
                    batch: batch.clone(),
                    base_offset: None,
                    broker: channel.node,
                    arrives_at: ctx.arrival_time(channel),
                });
            }
        }
    }

    pub(super) fn on_produce_answered(
        &mut self,
        ctx: &mut Context,
        broker: NodeId,
        request: &ProduceRequest,
        response: &ProduceResponse,
    ) {
        for ((partition, batch), produced) in request.batches.iter().zip(&response.partitions) {
            match produced.base_offset {
                Ok(offset) => {
                    self.failed_writes.remove(partition);
                    self.settle_doubts(ctx, broker, partition, batch);
                    ctx.observe(Observation::BatchAcknowledged {
                        batch: batch.clone(),
                        base_offset: Some(offset),
                        broker,
                        arrives_at: ctx.now(),
                    });
                }
                Err(error) => {
                    self.fail_write(ctx, broker, (partition, batch), error, produced.cause)
                }
            }
        }
    }

    /// A leader takes a producer's batches only in sequence. So when it confirms one, librdkafka
    /// reports the earlier ones as delivered too, and does not send them again.
    fn settle_doubts(
        &mut self,
        ctx: &mut Context,
        broker: NodeId,
        partition: &TopicPartition,
        confirmed: &Batch,
    ) {
        let Some(confirmed) = confirmed.stamp else { return };
        self.in_doubt.retain(|(its_partition, batch)| {
            let Some(stamp) = batch
                .stamp
                .filter(|it| it.producer_id == confirmed.producer_id && its_partition == partition)
            else {
                return true;
            };
            let is_of_epoch = stamp.producer_epoch == confirmed.producer_epoch;
            if is_of_epoch && stamp.base_sequence < confirmed.base_sequence {
                ctx.observe(Observation::BatchImplied { batch: batch.clone(), broker });
            }
            is_of_epoch && stamp.base_sequence > confirmed.base_sequence
        });
    }

    pub(super) fn on_produce_unanswered(
        &mut self,
        ctx: &mut Context,
        broker: NodeId,
        request: &ProduceRequest,
        sent_at: Millis,
    ) {
        let cause = ctx.blame(broker, sent_at);
        for (partition, batch) in &request.batches {
            self.fail_write(ctx, broker, (partition, batch), ErrorCode::NetworkException, cause);
        }
    }

    /// The wire does not show whether a client gives up. So records count as failed after an error
    /// that is not one to retry, and only until they are acknowledged after all.
    fn fail_write(
        &mut self,
        ctx: &mut Context,
        broker: NodeId,
        (partition, batch): (&TopicPartition, &Rc<Batch>),
        error: ErrorCode,
        cause: Cause,
    ) {
        let is_like = |last: &FailedWrite| (last.broker, last.error) == (broker, error);
        if !self.failed_writes.get(partition).is_some_and(is_like) {
            self.failed_writes
                .insert(partition.clone(), FailedWrite { broker, error, cause, retry: None });
        }
        if error.is_retriable() {
            let is_same = |(held, it): &(TopicPartition, Rc<Batch>)| {
                held == partition && it.stamp == batch.stamp
            };
            if batch.stamp.is_some() && !self.in_doubt.iter().any(is_same) {
                self.in_doubt.push((partition.clone(), batch.clone()));
            }
            return ctx.observe(Observation::CallFailed { error: error.into(), cause });
        }
        for record in &batch.records {
            ctx.observe(Observation::RecordFailed {
                record: record.id,
                error: error.into(),
                cause,
            });
        }
    }
}
