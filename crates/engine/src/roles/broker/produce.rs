//! Produce requests, and the wait for replication that acks=all adds.

use super::Broker;
use super::client_quota::{ClientQuotaManager, produce_bytes};
use super::transactions::PartitionErrors;
use crate::channels::ReplyTo;
use crate::config::{Acks, TimestampType};
use crate::errors::ErrorCode;
use crate::ids::{Offset, Text, is_internal_topic};
use crate::kernel::Context;
use crate::log::{Batch, Log, RecordFault};
use crate::metadata::{MetadataImage, QuotaKey};
use crate::notes::BrokerNote;
use crate::protocol::{
    CurrentLeader, ProduceRequest, ProduceResponse, ProducedPartition, Response,
};
use crate::roles::replica::ReplicaManager;
use crate::specs::ServerSpec;
use crate::time::Millis;
use crate::timers::BrokerTimer;

#[derive(Clone, Debug, Hash)]
struct DelayedProduce {
    reply_to: ReplyTo,
    client_id: Text,
    /// What the request counts for against a quota, once it is answered.
    bytes: u64,
    deadline: Millis,
    /// Each partition's result so far, and the offset that its high watermark has yet to reach.
    partitions: Vec<(ProducedPartition, Option<Offset>)>,
}

/// The Produce requests that wait for replication (Kafka's produce purgatory).
#[derive(Clone, Debug, Hash)]
pub(super) struct DelayedProduces {
    waiting: Vec<DelayedProduce>,
    quota: ClientQuotaManager,
}

impl Broker {
    /// Closes the connection of a request over `socket.request.max.bytes`. Kafka's `NetworkReceive`
    /// gives up once it has read the size, so there is no request to answer.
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

    /// Appends each batch, and answers as `acks` asks. `refusals` are the partitions that the
    /// transaction checks have already failed.
    pub(super) fn on_produce(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        reply_to: ReplyTo,
        request: ProduceRequest,
        refusals: &PartitionErrors,
    ) {
        let (client_id, bytes) = (request.client_id.clone(), produce_bytes(&request));
        let mut partitions = Vec::with_capacity(request.batches.len());
        for (partition, batch) in request.batches {
            let count = batch.records.len() as u32;
            let unacked =
                batch.records.first().map(|it| it.id).filter(|_| request.acks == Acks::None);
            let topic_id = image.topics.get(&partition.topic).map(|topic| topic.id);
            let refusal = refusals.iter().find(|(name, _)| *name == partition).map(|it| it.1);
            let base_offset = if matches!(request.acks, Acks::Invalid(_)) {
                Err(ErrorCode::InvalidRequiredAcks)
            } else if topic_id.is_none()
                || topic_id.as_ref() != request.topic_ids.get(&partition.topic)
            {
                Err(ErrorCode::UnknownTopicId)
            } else if is_internal_topic(&partition.topic) {
                Err(ErrorCode::InvalidTopic)
            } else if let Some((error, _)) = refusal {
                Err(error)
            } else {
                self.replicas.append(ctx, image, &partition, batch.clone(), count, request.acks)
            };
            let awaited = base_offset
                .ok()
                .filter(|_| request.acks == Acks::All)
                .map(|base| base + Offset::from(count));
            let log = ctx.disk.partitions.get(&partition).map(|directory| &directory.log);
            let first = log.zip(base_offset.ok()).and_then(|(log, base)| log.record_at(base));
            let restamped = first.filter(|it| it.timestamp_type == TimestampType::LogAppendTime);
            let mut produced = ProducedPartition {
                partition,
                base_offset,
                record_errors: Vec::new(),
                log_append_time: restamped.map(|record| record.timestamp),
                log_start_offset: log.map(Log::start_offset),
                current_leader: None,
                cause: None,
            };
            if let Err(error) = base_offset {
                refuse(&mut produced, error, image, &self.replicas);
                produced.cause = refusal.and_then(|(_, cause)| cause).or(produced.cause);
                if matches!(error, ErrorCode::InvalidRecord | ErrorCode::InvalidTimestamp) {
                    self.name_invalid_records(ctx, &batch, &mut produced);
                }
                if let Some(first) = unacked.filter(|_| !error.is_retriable()) {
                    let partition = produced.partition.clone();
                    ctx.note(
                        BrokerNote::AcksZeroBatchRefused { partition, first, error },
                        &[produced.cause],
                    );
                }
            }
            partitions.push((produced, awaited));
        }
        if request.acks == Acks::None {
            self.delayed_produces.quota.charge(ctx, image, reply_to, &client_id, bytes);
            ctx.meters.time_produce(reply_to, ctx.now());
        }
        match request.acks {
            // An acks=0 producer reads no response, so only a closed connection tells it of an
            // error.
            Acks::None if partitions.iter().any(|(produced, _)| produced.base_offset.is_err()) => {
                ctx.hang_up(reply_to)
            }
            Acks::None => ctx.finish(reply_to),
            _ => {
                self.delayed_produces.waiting.push(DelayedProduce {
                    reply_to,
                    client_id,
                    bytes,
                    deadline: ctx.now() + request.timeout,
                    partitions,
                });
                self.delayed_produces.complete(ctx, image, &self.replicas);
            }
        }
    }

    /// Adds to a refusal which of the batch's records it is for.
    fn name_invalid_records(
        &self,
        ctx: &mut Context,
        batch: &Batch,
        produced: &mut ProducedPartition,
    ) {
        let Some(led) = self.replicas.partitions.get(&produced.partition) else { return };
        let faults = batch.faults(&led.settings, ctx.now());
        produced.record_errors = faults.iter().map(|&(place, _)| place).collect();
        if let Some(&(_, fault)) = faults.iter().find(|(_, fault)| *fault != RecordFault::NoKey) {
            let partition = produced.partition.clone();
            produced.cause = ctx.note(BrokerNote::TimestampRefused { partition, fault }, &[]);
        }
    }
}

impl DelayedProduces {
    pub(super) fn new(spec: &ServerSpec) -> Self {
        Self {
            waiting: Vec::new(),
            quota: ClientQuotaManager::new(QuotaKey::ProducerByteRate, spec),
        }
    }

    /// Answers each request whose records are all replicated or refused, or whose time is up.
    pub(super) fn complete(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        replicas: &ReplicaManager,
    ) {
        self.waiting.retain_mut(|delayed| {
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
                let DelayedProduce { reply_to, ref client_id, bytes, .. } = *delayed;
                let throttle_time = self.quota.charge(ctx, image, reply_to, client_id, bytes);
                ctx.meters.time_produce(reply_to, ctx.now());
                let partitions = delayed.partitions.drain(..).map(|(it, _)| it).collect();
                ctx.respond(
                    reply_to,
                    Response::Produce(ProduceResponse { partitions, throttle_time }),
                );
            }
            waits
        });
    }
}

/// Fails one partition. If this broker is not its leader, names the one that is (KIP-951).
fn refuse(
    produced: &mut ProducedPartition,
    error: ErrorCode,
    image: &MetadataImage,
    replicas: &ReplicaManager,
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
