//! A partition leader's part in transactions.
//!
//! Before a transaction's first write to a partition, the leader has the coordinator add the
//! partition to it (KIP-890). Otherwise no marker might ever follow, and the open transaction would
//! block `read_committed` consumers for good. At the end, the leader appends the marker.
//!
//! A V1 producer adds its partitions itself, and the leader only has the coordinator verify that.

use std::rc::Rc;

use super::Broker;
use crate::channels::{Lane, ReplyTo};
use crate::config::Acks;
use crate::errors::ErrorCode;
use crate::ids::{
    Cause, OFFSETS_TOPIC, Offset, PartitionIndex, ProducerIdAndEpoch, TRANSACTION_STATE_TOPIC,
    Text, TopicPartition,
};
use crate::internal_topics::{TransactionVersion, partition_for};
use crate::kernel::Context;
use crate::log::{BATCH_OVERHEAD_BYTES, Batch, ProducerStamp};
use crate::metadata::MetadataImage;
use crate::protocol::{GroupCall, GroupResponse, Request, Response, TxnCall, TxnRequest};
use crate::roles::replica::VerificationGuard;
use crate::roles::txn::{CallOrigin, Replies, TransactionCoordinator, TxnBrokerParts, TxnChannel};
use crate::sabotage::BrokenRule;
use crate::time::Millis;
use crate::timers::BrokerTimer;

const MARKER_BYTES: u32 = BATCH_OVERHEAD_BYTES + 17;

pub(super) type PartitionErrors = Vec<(TopicPartition, (ErrorCode, Cause))>;

/// A write that waits for the coordinator to add or verify its partitions.
#[derive(Clone, Debug, Hash)]
struct Unverified {
    from: ReplyTo,
    request: Request,
    refusals: PartitionErrors,
    /// For a V1 write, one for each partition that is being verified.
    guards: Vec<(TopicPartition, VerificationGuard)>,
    /// Until this time the leader retries `CONCURRENT_TRANSACTIONS`, which means that the
    /// producer's previous transaction is still ending.
    retry_until: Millis,
}

/// The transaction calls that this broker has in flight, as a leader and as a coordinator.
#[derive(Clone, Debug, Hash)]
pub(super) struct TransactionTraffic {
    pub additions: TxnChannel,
    pub markers: TxnChannel,
    replies: Replies,
    unverified: Vec<Unverified>,
    /// Markers that wait for the high watermark to reach an offset, each with its deadline.
    unreplicated: Vec<(CallOrigin, TopicPartition, Offset, Millis)>,
}

impl TransactionTraffic {
    pub(super) fn new(request_timeout: Millis) -> Self {
        Self {
            additions: TxnChannel::new(Lane::AddPartitions, request_timeout),
            markers: TxnChannel::new(Lane::TxnMarkers, request_timeout),
            replies: Replies::default(),
            unverified: Vec::new(),
            unreplicated: Vec::new(),
        }
    }
}

/// What a request writes in a transaction.
struct TransactionalWrite {
    id: Text,
    producer: ProducerIdAndEpoch,
    version: TransactionVersion,
    partitions: Vec<(TopicPartition, ProducerStamp)>,
}

fn transactional_write(image: &MetadataImage, request: &Request) -> Option<TransactionalWrite> {
    match request {
        Request::Produce(produce) => {
            let batches = produce.batches.iter().filter(|(_, it)| it.transactional_id.is_some());
            let (_, first) = batches.clone().next()?;
            Some(TransactionalWrite {
                id: first.transactional_id.clone()?,
                producer: first.stamp?.into(),
                version: produce.transaction_version,
                partitions: batches
                    .filter_map(|(name, it)| Some((name.clone(), it.stamp?)))
                    .collect(),
            })
        }
        Request::Group(request) => {
            let GroupCall::TxnOffsetCommit(_, ref id, producer, version) = request.call else {
                return None;
            };
            let partition = partition_for(image, OFFSETS_TOPIC, &request.group)?;
            let partitions = vec![(partition, producer.stamp())];
            Some(TransactionalWrite { id: id.clone(), producer, version, partitions })
        }
        _ => None,
    }
}

impl Broker {
    /// Borrows the transaction coordinator together with the parts of the broker that it uses.
    pub(super) fn coordinator<'a>(
        &'a mut self,
        image: &'a MetadataImage,
    ) -> (&'a mut TransactionCoordinator, TxnBrokerParts<'a>) {
        let TransactionTraffic { replies, markers, .. } = &mut self.txn_traffic;
        let (replicas, forwarding, broker_epoch) =
            (&mut self.replicas, &mut self.forwarding, self.lifecycle.epoch);
        (
            &mut self.transactions,
            TxnBrokerParts {
                image,
                spec: &self.spec,
                replicas,
                replies,
                markers,
                forwarding,
                broker_epoch,
            },
        )
    }

    /// Serves a Produce or a group's request. If it is a transaction's first write to a partition,
    /// it first waits for the coordinator to add that partition.
    pub(super) fn on_write(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        from: ReplyTo,
        request: Request,
    ) {
        let Some(TransactionalWrite { id, producer, version, mut partitions }) =
            transactional_write(image, &request)
        else {
            return self.serve_write(ctx, image, from, request, Vec::new());
        };
        if partitions.iter().any(|(_, stamp)| stamp.producer_id != producer.id) {
            let refuse = |(name, _)| (name, (ErrorCode::InvalidProducerIdMapping, None));
            return self.serve_write(
                ctx,
                image,
                from,
                request,
                partitions.into_iter().map(refuse).collect(),
            );
        }
        let mut refusals = PartitionErrors::new();
        partitions.retain(|(name, _)| {
            let led =
                self.replicas.leader_partition(image, name, None).map_err(|error| (error, None));
            let is_ongoing = led.and_then(|led| led.has_ongoing_transaction(producer));
            refusals.extend(is_ongoing.err().map(|failure| (name.clone(), failure)));
            is_ongoing == Ok(false) && !ctx.breaks(BrokenRule::LeaderSkipsAddPartitions)
        });
        if partitions.is_empty() {
            return self.serve_write(ctx, image, from, request, refusals);
        }
        let shard = partition_for(image, TRANSACTION_STATE_TOPIC, &id).unwrap_or_else(|| {
            TopicPartition::new(&TRANSACTION_STATE_TOPIC.into(), PartitionIndex::FIRST)
        });
        let names = partitions.iter().map(|(name, _)| name.clone()).collect();
        let (call, guards, patience) = match version {
            TransactionVersion::V1 => {
                let start = |(name, stamp)| {
                    let guard =
                        self.replicas.partitions.get_mut(&name)?.start_verification(ctx, stamp);
                    Some((name, guard))
                };
                (
                    TxnCall::VerifyPartitions(names),
                    partitions.into_iter().filter_map(start).collect(),
                    0,
                )
            }
            TransactionVersion::V2 => {
                let patience = self.spec.settings.add_partitions_backoff_max;
                (TxnCall::AddPartitionsToTxn(names), Vec::new(), patience)
            }
        };
        self.txn_traffic.additions.call(
            shard,
            TxnRequest { id, producer, call, cause: None },
            Some(from),
        );
        let retry_until = ctx.now() + patience;
        self.txn_traffic.unverified.push(Unverified {
            from,
            request,
            refusals,
            guards,
            retry_until,
        });
    }

    fn serve_write(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        from: ReplyTo,
        request: Request,
        mut refusals: PartitionErrors,
    ) {
        match request {
            Request::Produce(request) => self.on_produce(ctx, image, from, request, &refusals),
            Request::Group(request) => {
                // A marker may have fenced the producer while the coordinator was being asked.
                if let GroupCall::TxnOffsetCommit(_, _, producer, _) = request.call
                    && let Some(name) = partition_for(image, OFFSETS_TOPIC, &request.group)
                    && let Some(Err(failure)) = self
                        .replicas
                        .partitions
                        .get(&name)
                        .map(|it| it.has_ongoing_transaction(producer))
                {
                    refusals.push((name, failure));
                }
                let Some(&(_, (error, cause))) = refusals.first() else {
                    return self.groups.on_request(ctx, image, &mut self.replicas, from, *request);
                };
                let error = match error {
                    ErrorCode::NotLeaderOrFollower => ErrorCode::NotCoordinator,
                    ErrorCode::NotEnoughReplicas => ErrorCode::CoordinatorNotAvailable,
                    error => error,
                };
                ctx.respond(from, GroupResponse::wrap(Err(error), cause));
            }
            _ => {}
        }
    }

    /// Resumes the writes whose AddPartitionsToTxn has been answered.
    fn on_partitions_added(&mut self, ctx: &mut Context, image: &MetadataImage) {
        for (call, result) in std::mem::take(&mut self.txn_traffic.additions.completed) {
            let TransactionTraffic { unverified, additions, .. } = &mut self.txn_traffic;
            let Some(at) = unverified.iter().position(|it| Some(it.from) == call.client) else {
                continue;
            };
            if matches!(result, Err((ErrorCode::ConcurrentTransactions, _)))
                && ctx.now() < unverified[at].retry_until
            {
                additions.retry(call, ctx.now() + self.spec.settings.add_partitions_backoff);
                continue;
            }
            let Unverified { from, request, mut refusals, guards, .. } = unverified.remove(at);
            let is_v1_produce = !guards.is_empty() && matches!(request, Request::Produce(_));
            if let (
                Err((error, cause)),
                TxnCall::AddPartitionsToTxn(partitions) | TxnCall::VerifyPartitions(partitions),
            ) = (result, call.request.call)
            {
                // A producer expects no coordinator errors from Produce, so they are turned into
                // errors that it handles in the right way.
                let error = match error {
                    ErrorCode::ProducerFenced => ErrorCode::InvalidProducerEpoch,
                    ErrorCode::ConcurrentTransactions if !is_v1_produce => error,
                    error if error.is_retriable() => ErrorCode::NotEnoughReplicas,
                    error => error,
                };
                refusals.extend(partitions.into_iter().map(|name| (name, (error, cause))));
            }
            for (name, guard) in guards {
                if let Ok(led) = self.replicas.leader_partition(image, &name, None)
                    && let Err(failure) = led.check_guard(call.request.producer, guard)
                {
                    refusals.push((name, failure));
                }
            }
            self.serve_write(ctx, image, from, request, refusals);
        }
    }

    /// Appends the markers among these calls, and passes the rest to the transaction coordinator.
    pub(super) fn on_txn_requests(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        from: ReplyTo,
        requests: Vec<TxnRequest>,
    ) {
        self.txn_traffic.replies.expect(from, requests.len());
        for (index, request) in requests.into_iter().enumerate() {
            let TxnCall::WriteTxnMarkers { partition, marker, version } = request.call else {
                let (coordinator, parts) = &mut self.coordinator(image);
                coordinator.on_request(ctx, parts, (from, index), &request);
                continue;
            };
            let batch = Rc::new(Batch {
                stamp: Some(request.producer.stamp()),
                transactional_id: Some(request.id),
                marker: Some(marker),
                size: MARKER_BYTES,
                ..Batch::default()
            });
            let led = self.replicas.leader_partition(image, &partition, None);
            let appended = led
                .and_then(|led| led.check_marker(request.producer, marker, version))
                .and_then(|()| self.replicas.append(ctx, image, &partition, batch, 1, Acks::All));
            let TransactionTraffic { unreplicated, replies, .. } = &mut self.txn_traffic;
            match appended {
                Ok(offset) => unreplicated.push((
                    (from, index),
                    partition,
                    offset + 1,
                    ctx.now() + self.spec.settings.request_timeout,
                )),
                Err(error) => replies.complete(ctx, (from, index), Err((error, None))),
            }
        }
    }

    /// Confirms the markers that are replicated, sends the calls that are due, and handles the
    /// calls that have ended. Returns whether any call had ended.
    pub(super) fn drive_transactions(&mut self, ctx: &mut Context, image: &MetadataImage) -> bool {
        let TransactionTraffic { unreplicated, replies, additions, markers, .. } =
            &mut self.txn_traffic;
        unreplicated.retain(|(asker, partition, offset, deadline)| {
            let timed_out = (ctx.now() >= *deadline).then_some(Err(ErrorCode::RequestTimedOut));
            let outcome = self.replicas.replication_outcome(partition, *offset).or(timed_out);
            match outcome {
                Some(outcome) => replies.complete(
                    ctx,
                    *asker,
                    outcome.map(|()| ProducerIdAndEpoch::default()).map_err(|error| (error, None)),
                ),
                None => ctx.wake_by(BrokerTimer::Transactions, *deadline),
            }
            outcome.is_none()
        });
        if additions.is_idle() && markers.is_idle() {
            return false;
        }
        additions.send_due(ctx, image);
        markers.send_due(ctx, image);
        let has_news = !additions.completed.is_empty() || !markers.completed.is_empty();
        self.on_partitions_added(ctx, image);
        let (coordinator, parts) = &mut self.coordinator(image);
        coordinator.on_markers_written(ctx, parts);
        has_news
    }

    pub(super) fn describe_producers(
        &self,
        image: &MetadataImage,
        name: &TopicPartition,
    ) -> Response {
        match (self.replicas.partitions.get(name), image.partition(name)) {
            (Some(partition), _) => Response::DescribeProducers(partition.active_producers()),
            (None, Some(_)) => ErrorCode::NotLeaderOrFollower.into(),
            (None, None) => ErrorCode::UnknownTopicOrPartition.into(),
        }
    }
}
