//! The producer: it batches records, sends them to leaders, and retries until they expire.
//!
//! `send` does not send. It picks a partition, adds the record to a batch in memory, and returns.
//! The record's fate comes later, through its callback. That gap lets a producer ride out a
//! failover without its application noticing.
//!
//! # The life of a record
//!
//! ```text
//! send --> waiting in a batch --> in flight --> acknowledged
//!               |    ^             |   |
//!               |    +--- retry ---+   |
//!               +------> failed <------+
//! ```
//!
//! `send` blocks, for up to `max.block.ms` (60 s), while the partition is unknown or
//! `buffer.memory` (32 MiB) is used up. A batch is due once it reaches `batch.size` (16 KiB) or has
//! waited `linger.ms` (5 ms). A Produce request takes one batch from each of a leader's partitions,
//! and by default five requests may be in flight on a connection. A retriable error puts a batch
//! back in its queue, and a batch of several records that the leader finds too large is split. A
//! batch fails after `delivery.timeout.ms` (2 minutes), when `retries` run out, or on any other
//! error. A record that timed out may be in the log all the same.
//!
//! `compression.type` shrinks a whole batch, so the limits see different sizes. `max.request.size`
//! and `buffer.memory` refuse a record by its size before compression, `batch.size` goes by an
//! estimate, and the leader's `max.message.bytes` and quota see what is really sent.
//!
//! A retry could write a batch twice, or behind a later one. So an idempotent producer, which is
//! the default, gets an id with InitProducerId and numbers each partition's records. The leader
//! recognises a repeat and refuses a gap. When a failed batch leaves a gap, the producer bumps its
//! epoch and numbers that partition's batches again from 0.
//!
//! # Transactions
//!
//! | The application calls | The producer sends | And its state becomes |
//! |---|---|---|
//! | `initTransactions` | FindCoordinator, InitProducerId | `Ready` |
//! | `beginTransaction` | Nothing | `InTransaction` |
//! | `send` | Produce; the leader adds the partition | |
//! | `sendOffsetsToTransaction` | TxnOffsetCommit, to the group's coordinator | |
//! | `commitTransaction` | EndTxn, once no batch is left | `Committing`, then `Ready` |
//! | `abortTransaction` | EndTxn, once no batch is left | `Aborting`, then `Ready` |
//!
//! A failed record leads to `AbortableError`, from which the application can abort and go on. Being
//! fenced by a newer producer at the coordinator leads to `FatalError`, which is final.
//!
//! # librdkafka
//!
//! | | Java | librdkafka |
//! |---|---|---|
//! | Idempotence | On | Off, with no limit on the requests in flight |
//! | With no metadata | `send` blocks | The record waits, and the call returns |
//! | With no room | `send` blocks | The call fails |
//! | A request holds | A batch of each partition | One batch |
//! | It waits for an answer | `request.timeout.ms` | `socket.timeout.ms`, or its records' time |
//! | A batch that is retried goes | To the front of its queue | Back to its place |
//! | A wrong leader | Uses up a retry | Uses up none |
//! | A batch that is too large | Is split | Fails |
//! | A transaction that timed out | Can be aborted | Fences the producer for good |
//!
//! # In Kafka
//!
//! | File | Holds | Kafka's class |
//! |---|---|---|
//! | `mod.rs`, `send_failures.rs` | `send`, and the loop that sends | `KafkaProducer`, `Sender` |
//! | `topic_metadata.rs` | Learning and forgetting topics | `ProducerMetadata` |
//! | `partitioner.rs`, `load_stats.rs` | The choice of partition | `BuiltInPartitioner` |
//! | `batches.rs` | The queues of batches | `RecordAccumulator` |
//! | `compression.rs` | How full a compressed batch seems | `CompressionRatioEstimator` |
//! | `responses.rs` | Acknowledgements, retries, failures | `Sender` |
//! | `sequences.rs` | Idempotence | `TransactionManager` |
//! | `transactions.rs`, `coordinators.rs` | Transactions | `TransactionManager` |
//! | `librdkafka.rs` | Taking a record without blocking | |
//! | `application.rs` | The program that calls the producer | |
//!
//! The KIPs are 91 (the delivery timeout), 98 (idempotence and transactions), 360 (epoch bumps),
//! 794 (the uniform sticky partitioner) and 890 (transaction version 2).
//!
//! # Where it departs
//!
//! - A producer is called from one application thread.
//! - Nothing is really compressed: a batch's size follows from a ratio, and takes no time.
//! - Only transaction version 2 is modelled, and there is no two-phase commit.
//! - A request is always filled from the lowest partition up. Kafka rotates the starting point,
//!   which matters when not all batches fit in `max.request.size`.
//! - An idempotent producer's epoch stops at 32,767, where Kafka asks for a new producer id.

mod application;
mod batches;
mod compression;
mod coordinators;
mod librdkafka;
mod load_stats;
mod partitioner;
mod responses;
mod send_failures;
mod sequences;
mod topic_metadata;
mod transactions;

use std::collections::VecDeque;
use std::rc::Rc;

pub use application::{BlockedSend, ProducerApplication};
pub use batches::{PartitionQueue, ProducerBatch};
pub use transactions::{PendingTxnCall, TransactionManager, TransactionManagerState};

use self::librdkafka::Librdkafka;
use self::load_stats::LoadStats;
use self::responses::NotedRetry;
use self::sequences::Sequences;
use self::topic_metadata::UsedTopic;
use self::transactions::Failure;
use super::NetworkClient;
use crate::channels::Lane;
use crate::collections::{SortedMap, SortedSet};
use crate::config::{Acks, Library, LibrdkafkaProducerSettings, NetworkSettings, ProducerSettings};
use crate::errors::{ClientError, ErrorCode};
use crate::ids::{Cause, NodeId, PartitionIndex, Text, TopicPartition};
use crate::internal_topics::TransactionVersion;
use crate::kernel::{Context, Input};
use crate::log::{BATCH_OVERHEAD_BYTES, CompressionRatio, Record, RecordPart};
use crate::metrics::Metric;
use crate::notes::{ClientName, Disconnection, SendFailure};
use crate::observations::{Observation, PartitionChoice};
use crate::protocol::{ProduceRequest, Request, Response};
use crate::specs::ProducerSpec;
use crate::time::Millis;

/// A request that awaits its response.
#[derive(Clone, Debug, Hash)]
enum SentRequest {
    Metadata,
    InitProducerId,
    /// A transactional call, or the lookup of its coordinator.
    Transaction,
    /// When the request was sent, and its batches.
    Produce {
        at: Millis,
        batches: Vec<SentBatch>,
    },
}

/// What a request remembers of a batch, which may expire before the answer comes.
#[derive(Clone, Debug, Hash)]
struct SentBatch {
    partition: TopicPartition,
    number: u64,
    records: u64,
}

/// What `send` is blocked on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Blocked {
    Metadata,
    BufferMemory,
}

/// What the application gives to `send`.
#[derive(Clone, Debug, Hash)]
pub struct ProducerRecord {
    pub topic: Text,
    /// Without one, the partitioner chooses.
    pub partition: Option<PartitionIndex>,
    pub record: Record,
}

/// Kafka's `KafkaProducer`, or librdkafka's producer.
#[derive(Clone, Debug, Hash)]
pub struct Producer {
    /// Its `client.id`, or else the one that Kafka makes up for the first producer in a JVM.
    pub client_id: Text,
    pub settings: Rc<ProducerSettings>,
    librdkafka: Option<Librdkafka>,
    compression_ratio: CompressionRatio,
    pub network: NetworkClient,
    /// The partitions that have batches waiting or in flight.
    pub queues: SortedMap<TopicPartition, PartitionQueue>,
    topics: SortedMap<Text, UsedTopic>,
    /// The note of the last return to `bootstrap.servers`, until metadata arrives again.
    rebootstrap: Cause,
    load: LoadStats,
    sequences: Sequences,
    /// `None` without a `transactional.id`.
    pub transactions: Option<TransactionManager>,
    /// What a `send` has thrown, until the application takes it.
    thrown: Option<Failure>,
    /// Each broker's unanswered requests, oldest first. A connection answers them in that order.
    sent: SortedMap<NodeId, VecDeque<SentRequest>>,
    batches_made: u64,
    /// How much of `buffer.memory` is in use.
    buffered_bytes: u64,
    /// How many records are neither acknowledged nor failed.
    held_records: u64,
    /// While set, batches do not wait for `linger.ms`: the application is flushing or closing, or
    /// is blocked on `buffer.memory`.
    pub(crate) is_flushing: bool,
    /// The last retry that was noted, so that a long outage makes few notes.
    last_retry: Option<NotedRetry>,
    /// Where sends have failed since the last acknowledgement, so that a long outage is logged once.
    failing: SortedSet<(Text, Option<PartitionIndex>)>,
}

impl Producer {
    pub(crate) fn new(spec: &ProducerSpec) -> Self {
        let configs = spec.java_configs();
        let settings = Rc::new(ProducerSettings::of_resolved(&configs));
        let network = Rc::new(NetworkSettings::of_resolved(&configs));
        let librdkafka = (spec.library == Library::Librdkafka)
            .then(|| Librdkafka::new(LibrdkafkaProducerSettings::read(&spec.configs)));
        let creates_topics = librdkafka.as_ref().is_none_or(|it| it.settings.auto_create_topics);
        let id = Some(settings.transactional_id.clone()).filter(|id| !id.is_empty());
        let client_id: Text = match &*network.client_id {
            "" => ["producer-", id.as_deref().unwrap_or("1")].concat().into(),
            _ => network.client_id.clone(),
        };
        let name =
            ClientName::Producer { client_id: client_id.clone(), transactional_id: id.clone() };
        Self {
            client_id,
            settings,
            librdkafka,
            compression_ratio: spec.compression_ratio,
            transactions: id.map(|id| TransactionManager::new(id, spec.library)),
            thrown: None,
            network: NetworkClient::new(
                spec.library,
                name,
                Lane::Producer,
                network,
                &spec.bootstrap_servers,
                creates_topics,
            ),
            queues: SortedMap::new(),
            topics: SortedMap::new(),
            rebootstrap: None,
            load: LoadStats::default(),
            sequences: Sequences::default(),
            sent: SortedMap::new(),
            batches_made: 0,
            buffered_bytes: 0,
            held_records: 0,
            is_flushing: false,
            last_retry: None,
            failing: SortedSet::new(),
        }
    }

    /// Whether every record has been acknowledged or has failed.
    pub fn is_drained(&self) -> bool {
        self.queues.is_empty() && self.unassigned().is_none()
    }

    /// `KafkaProducer.send`: adds the record to a batch, or fails it at once. `Err` means that the
    /// call blocks, and the caller must try the same record again later.
    pub(crate) fn send(&mut self, ctx: &mut Context, sent: &ProducerRecord) -> Result<(), Blocked> {
        if self.librdkafka.is_some() {
            self.produce_record(ctx, sent);
            return Ok(());
        }
        let ProducerRecord { topic, partition, record } = sent;
        self.use_topic(ctx, topic);
        let known = self.network.metadata.topics.get(topic);
        if known.is_some_and(|known| known.error == Some(ErrorCode::InvalidTopic)) {
            self.fail_unbatched(ctx, sent, ErrorCode::InvalidTopic.into(), SendFailure::Refused);
            return Ok(());
        }
        let partitions = self.network.metadata.partition_count(topic);
        if !partition.unwrap_or(PartitionIndex::FIRST).is_below(partitions) {
            self.network.request_update();
            return Err(Blocked::Metadata);
        }
        if let Some(part) = record.unserializable_part() {
            let error = ClientError::Exception("SerializationException");
            self.throw(ctx, sent, None, (error, None), SendFailure::NoNumber(part));
            return Ok(());
        }
        let bytes = u64::from(record.size + BATCH_OVERHEAD_BYTES);
        if bytes > self.settings.max_request_size.min(self.settings.buffer_memory) {
            self.fail_unbatched(
                ctx,
                sent,
                ErrorCode::MessageTooLarge.into(),
                SendFailure::TooLarge,
            );
            return Ok(());
        }
        if self.settings.batch_size > self.settings.buffer_memory {
            let error = ClientError::Exception("IllegalArgumentException");
            self.throw(ctx, sent, None, (error, None), SendFailure::BatchLargerThanBuffer);
            return Ok(());
        }
        let turn = self.topic_mut(topic).partitioner.round_robin_count;
        let (index, choice) = match *partition {
            Some(index) => (index, PartitionChoice::Explicit),
            None => self.choose_partition(ctx, topic, record.bytes_of(RecordPart::Key).as_deref()),
        };
        let partition = TopicPartition::new(topic, index);
        // A send that blocks comes here again, and must not advance the round robin each time.
        let (appended_bytes, is_full) = self
            .append(ctx, &partition, record)
            .inspect_err(|_| self.topic_mut(topic).partitioner.round_robin_count = turn)?;
        if choice == PartitionChoice::Sticky {
            self.topic_mut(topic).partitioner.sticky.count(appended_bytes, is_full);
        }
        let added = self.transactions.as_mut().map(|it| it.add_partition(partition.clone()));
        ctx.observe(Observation::RecordBatched {
            record: record.id,
            partition,
            choice: Some(choice),
        });
        if let Some(Err((error, cause))) = added {
            let failure = if cause.is_some() {
                SendFailure::TransactionOver
            } else {
                SendFailure::NoTransaction
            };
            self.throw(ctx, sent, Some(index), (error, cause), failure);
        }
        Ok(())
    }

    /// Handles a connection event or a response. The caller must call `poll` next.
    pub(crate) fn handle(&mut self, ctx: &mut Context, input: Input) {
        match input {
            Input::Connected(channel) => self.network.on_connected(channel),
            Input::Disconnected { channel, reason } => {
                let timed_out = reason == Disconnection::RequestTimedOut;
                self.network.on_disconnected(ctx, channel, reason);
                self.on_coordinator_disconnected(ctx, channel.node);
                self.on_unanswered(ctx, channel.node, timed_out);
            }
            Input::Response(channel, response) => {
                match (self.sent.get_mut(&channel.node).and_then(VecDeque::pop_front), response) {
                    (_, Response::Metadata(metadata)) => self.on_metadata(ctx, metadata),
                    (Some(SentRequest::Transaction), response) => {
                        self.on_transaction_answer(ctx, Some(response))
                    }
                    (Some(SentRequest::InitProducerId), response) => {
                        self.on_producer_id(ctx, Some(response))
                    }
                    (Some(SentRequest::Produce { batches, .. }), Response::Produce(response)) => {
                        self.on_produced(ctx, channel.node, batches, response)
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }

    /// One pass of Kafka's `Sender`: sends whatever is due, and sets a timer for what is not.
    pub(crate) fn poll(&mut self, ctx: &mut Context) {
        self.settle_unassigned(ctx);
        self.abort_batches(ctx);
        // While it waits for a coordinator or a producer id, Kafka's `Sender` does not look at its
        // batches, so not even `delivery.timeout.ms` fails them. librdkafka does fail them.
        if self.librdkafka.is_some() {
            self.expire_batches(ctx);
        }
        if !self.send_transaction_call(ctx) && !self.awaits_producer_id(ctx) {
            self.expire_batches(ctx);
            self.maintain_sequences(ctx);
            let leaders = self.leaders_with_due_batches(ctx);
            for &leader in leaders.iter() {
                self.network.ready(ctx, Lane::Producer.to(leader));
            }
            // A Metadata request that is due goes ahead of the batches, and may use their
            // connection.
            if !leaders.is_empty() {
                self.refresh_metadata(ctx);
            }
            for &leader in leaders.iter() {
                self.send_due_batches(ctx, leader);
            }
            // With acks=0 no response wakes the producer for the batches that still linger.
            if self.settings.acks == Acks::None && !leaders.is_empty() {
                self.leaders_with_due_batches(ctx);
            }
            // A batch that has just expired may have been the last that the transaction waited for.
            self.abort_batches(ctx);
            self.send_transaction_call(ctx);
        }
        self.refresh_metadata(ctx);
        self.queues.retain(|_, queue| !queue.is_empty());
    }

    fn max_in_flight(&self) -> u32 {
        self.settings.max_in_flight as u32
    }

    /// Sends requests for as long as the leader has batches due, and its connection has room.
    fn send_due_batches(&mut self, ctx: &mut Context, leader: NodeId) {
        loop {
            let in_flight = self.network.load(ctx, Lane::Producer.to(leader));
            let has_room = in_flight.is_some_and(|in_flight| in_flight < self.max_in_flight());
            self.load.on_batch_due(leader, has_room, ctx.now());
            if !has_room || !self.produce(ctx, leader) {
                break;
            }
        }
    }

    /// Sends one request with the first batch of each of the leader's partitions. Returns whether
    /// there was anything to send.
    fn produce(&mut self, ctx: &mut Context, leader: NodeId) -> bool {
        let drained = self.drain(ctx, leader);
        if drained.is_empty() {
            return false;
        }
        let (acks, (timeout, patience)) = (self.settings.acks, self.timeouts(ctx, &drained[0].0));
        let sent = Vec::from_iter(drained.iter().map(|(partition, number, batch)| SentBatch {
            partition: partition.clone(),
            number: *number,
            records: batch.records.len() as u64,
        }));
        ctx.meters.add(Metric::RecordSendTotal, sent.iter().map(|batch| batch.records).sum());
        let id_of = |topic: &Text| self.network.metadata.topics.get(topic).map(|known| known.id);
        let topics = drained.iter().map(|(partition, ..)| &partition.topic);
        let topic_ids = topics.map(|it| (it.clone(), id_of(it).unwrap_or_default())).collect();
        let batches = drained.into_iter().map(|(partition, _, batch)| (partition, batch)).collect();
        let client_id = self.client_id.clone();
        let request = ProduceRequest {
            client_id,
            topic_ids,
            acks,
            timeout,
            batches,
            transaction_version: TransactionVersion::V2,
        };
        ctx.send(Lane::Producer.to(leader), Request::Produce(request), patience);
        if acks == Acks::None {
            let arrives_at = ctx.arrival_time(Lane::Producer.to(leader));
            for SentBatch { partition, number, .. } in sent {
                self.acknowledge(ctx, leader, &partition, number, None, arrives_at);
            }
        } else {
            self.sent
                .get_or_default(leader)
                .push_back(SentRequest::Produce { at: ctx.now(), batches: sent });
        }
        true
    }

    /// How long the leader may take over the partition's latest batch in flight, and how long the
    /// producer waits for its answer. librdkafka waits no longer than the records have left.
    fn timeouts(&self, ctx: &Context, partition: &TopicPartition) -> (Millis, Millis) {
        const LEAST_PATIENCE: Millis = 100;
        let patience = self.network.settings.request_timeout;
        let batch = self.queues.get(partition).and_then(|queue| queue.in_flight.last());
        let Some((own, batch)) = self.librdkafka.as_ref().zip(batch) else {
            return (patience, patience);
        };
        let left = self.expiry(batch.created_at).saturating_sub(ctx.now());
        (own.settings.ack_timeout, patience.min(left.max(LEAST_PATIENCE)))
    }

    /// Asks any broker for an idempotent producer's id. Returns whether the request was sent.
    fn request_producer_id(&mut self, ctx: &mut Context) -> bool {
        let Some(node) = self.network.least_loaded(ctx, self.max_in_flight()) else { return false };
        ctx.send(
            Lane::Producer.to(node),
            Request::InitProducerId,
            self.network.settings.request_timeout,
        );
        self.sent.get_or_default(node).push_back(SentRequest::InitProducerId);
        true
    }

    /// Handles the answer to InitProducerId. `None` means that the connection was lost.
    fn on_producer_id(&mut self, ctx: &mut Context, response: Option<Response>) {
        let producer_id =
            if let Some(Response::InitProducerId(id)) = response { Some(id) } else { None };
        self.sequences.finish_init(producer_id, ctx.now() + self.network.settings.retry_backoff);
    }
}
