//! Produce requests, and the wait for replication that acks=all adds.

use super::transactions::Refusals;
use super::{Broker, BrokerNote, BrokerTimer, Replicas};
use crate::config::Acks;
use crate::metadata::MetadataImage;
use crate::protocol::{CurrentLeader, ErrorCode, ProduceRequest, ProducedPartition, Response};
use crate::sim::{Context, ReplyTo};
use crate::types::{Millis, Offset, TopicPartition, is_internal_topic};

#[derive(Clone, Debug)]
struct DelayedProduce {
    reply_to: ReplyTo,
    deadline: Millis,
    /// Each with the offset that the high watermark has yet to reach.
    partitions: Vec<(ProducedPartition, Option<Offset>)>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct DelayedProduces(Vec<DelayedProduce>);

impl ProduceRequest {
    pub(super) fn bytes(&self) -> u64 {
        self.batches.iter().map(|(_, batch)| u64::from(batch.size)).sum()
    }
}

impl Broker {
    /// `NetworkReceive` gives up on reading the size, so there is no request to answer.
    pub(super) fn refuse_oversized(
        &self,
        ctx: &mut Context,
        from: ReplyTo,
        request: &ProduceRequest,
    ) {
        let (bytes, limit) = (request.bytes(), self.spec.settings.request_max_bytes);
        ctx.note(BrokerNote::RequestTooLarge { bytes, limit }, &[]);
        ctx.hang_up(from);
    }

    pub(super) fn on_produce(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        reply_to: ReplyTo,
        request: ProduceRequest,
        refusals: &Refusals,
    ) {
        let mut partitions = Vec::with_capacity(request.batches.len());
        for (partition, batch) in request.batches {
            let count = batch.records.len() as u32;
            let unheard =
                batch.records.first().map(|it| it.id).filter(|_| request.acks == Acks::None);
            let topic_id = image.topics.get(&partition.topic).map(|topic| topic.id);
            let refusal = refusals.iter().find(|(name, _)| *name == partition).map(|it| it.1);
            let base_offset = if topic_id != Some(request.topic_id) {
                Err(ErrorCode::UnknownTopicId)
            } else if is_internal_topic(&partition.topic) {
                Err(ErrorCode::InvalidTopic)
            } else if let Some((error, _)) = refusal {
                Err(error)
            } else {
                self.replicas.append(ctx, image, &partition, batch, count, request.acks)
            };
            let awaited = base_offset
                .ok()
                .filter(|_| request.acks == Acks::All)
                .map(|base| base + Offset::from(count));
            let mut produced =
                ProducedPartition { partition, base_offset, current_leader: None, cause: None };
            if let Err(error) = base_offset {
                refuse(&mut produced, error, image, &self.replicas);
                produced.cause = refusal.and_then(|(_, cause)| cause).or(produced.cause);
                if let Some(first) = unheard.filter(|_| !error.is_retriable()) {
                    let partition = produced.partition.clone();
                    ctx.note(BrokerNote::RefusedUnheard { partition, first, error }, &[]);
                }
            }
            partitions.push((produced, awaited));
        }
        match request.acks {
            // Closing the connection is the only way to tell such a producer that something is wrong.
            Acks::None if partitions.iter().any(|(produced, _)| produced.base_offset.is_err()) => {
                ctx.hang_up(reply_to)
            }
            Acks::None => ctx.finish(reply_to),
            _ => {
                self.delayed_produces.0.push(DelayedProduce {
                    reply_to,
                    deadline: ctx.now() + request.timeout,
                    partitions,
                });
                self.delayed_produces.complete(ctx, image, &self.replicas);
            }
        }
    }
}

impl DelayedProduces {
    /// Answers each request whose records are all replicated or refused, or whose time is up.
    pub fn complete(&mut self, ctx: &mut Context, image: &MetadataImage, replicas: &Replicas) {
        self.0.retain_mut(|delayed| {
            for (produced, awaited) in &mut delayed.partitions {
                let Some(offset) = *awaited else { continue };
                let timed_out =
                    (ctx.now() >= delayed.deadline).then_some(Err(ErrorCode::RequestTimedOut));
                let Some(outcome) =
                    replicas.replication_outcome(&produced.partition, offset).or(timed_out)
                else {
                    continue;
                };
                *awaited = None;
                if let Err(error) = outcome {
                    refuse(produced, error, image, replicas);
                }
            }
            let waits = delayed.partitions.iter().any(|(_, awaited)| awaited.is_some());
            if waits {
                ctx.wake_by(BrokerTimer::DelayedProduce, delayed.deadline);
            } else {
                ctx.respond(
                    delayed.reply_to,
                    Response::Produce(
                        delayed.partitions.drain(..).map(|(produced, _)| produced).collect(),
                    ),
                );
            }
            waits
        });
    }
}

impl Replicas {
    /// How an acks=all write that ends at `offset` has fared. None while it waits.
    pub fn replication_outcome(
        &self,
        name: &TopicPartition,
        offset: Offset,
    ) -> Option<Result<(), ErrorCode>> {
        let Some(partition) = self.partitions.get(name).filter(|held| held.leadership.is_some())
        else {
            return Some(Err(ErrorCode::NotLeaderOrFollower));
        };
        let in_sync = || {
            partition
                .state
                .replicas
                .iter()
                .filter(|&&replica| partition.may_be_in_isr(replica))
                .count()
        };
        (partition.high_watermark >= offset).then(|| {
            if in_sync() < partition.min_isr() {
                Err(ErrorCode::NotEnoughReplicasAfterAppend)
            } else {
                Ok(())
            }
        })
    }
}

fn refuse(
    produced: &mut ProducedPartition,
    error: ErrorCode,
    image: &MetadataImage,
    replicas: &Replicas,
) {
    produced.base_offset = Err(error);
    if let Some(state) =
        image.partition(&produced.partition).filter(|_| error == ErrorCode::NotLeaderOrFollower)
    {
        produced.current_leader = CurrentLeader::of(&produced.partition, image);
        produced.cause = state.leader_cause;
    } else if error.is_retriable() {
        produced.cause = replicas
            .partitions
            .get(&produced.partition)
            .and_then(|led| led.leadership.as_ref()?.below_min_isr);
    }
}
