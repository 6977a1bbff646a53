//! Kafka's producer: it batches records, sends them to leaders, and retries until they expire.

mod application;
mod batches;
mod coordinators;
mod history;
mod keys;
mod load;
mod notes;
mod partitioner;
mod responses;
mod sequences;
mod topic_metadata;
mod transactions;
mod unbatched;

use std::collections::VecDeque;
use std::rc::Rc;

pub use application::{BlockedSend, ProducerApplication, ProducerSpec, Rate, Send};
pub use batches::{PartitionQueue, ProducerBatch};
pub use history::SendHistory;
pub use keys::{
    INTEGER_SERIALIZER, LONG_SERIALIZER, STRING_SERIALIZER, crc32_partition_for_key,
    partition_for_key,
};
pub use notes::{ProducerNote, SendFailure};
pub use partitioner::{Choice, ROUND_ROBIN_PARTITIONER};

pub use transactions::{Failure, ProducerState, TransactionCall, TransactionManager};

use self::load::LoadStats;
use self::partitioner::StickyPartitioner;
use self::sequences::Sequences;
use super::{ClientError, NetworkClient};
use crate::audit::Observation;
use crate::collections::SortedMap;
use crate::config::{Acks, Configs, NetworkSettings, ProducerSettings};
use crate::log::{BATCH_OVERHEAD_BYTES, Record};
use crate::protocol::{ErrorCode, ProduceRequest, Request, Response};
use crate::sim::{Cause, Context, Input, Lane};
use crate::types::{Millis, NodeId, Text, TopicPartition};

/// A request that awaits its response.
#[derive(Clone, Debug)]
enum Sent {
    Metadata,
    InitProducerId,
    /// A transactional call, or the lookup of its coordinator.
    Transaction,
    /// Each batch by partition and number.
    Produce {
        at: Millis,
        batches: Vec<(i32, u64)>,
    },
}

/// What `send` is blocked on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blocked {
    Metadata,
    BufferMemory,
}

/// A producer of one topic.
#[derive(Clone, Debug)]
pub struct Producer {
    pub topic: Text,
    pub settings: Rc<ProducerSettings>,
    pub network: NetworkClient,
    /// The partitions that have batches waiting or in flight.
    pub queues: SortedMap<i32, PartitionQueue>,
    /// The next metadata after this time makes it forget the topic (`metadata.max.idle.ms`).
    topic_expires_at: Millis,
    /// Its last return to `bootstrap.servers`, if it has known no partitions since.
    rebootstrap: Cause,
    sticky: StickyPartitioner,
    load: LoadStats,
    /// How many records the round-robin partitioner has placed.
    turns: u64,
    sequences: Sequences,
    pub transactions: Option<TransactionManager>,
    /// What a `send` has thrown, until the application takes it.
    thrown: Option<Failure>,
    sent: SortedMap<NodeId, VecDeque<Sent>>,
    batches_made: u64,
    buffered_bytes: u64,
    /// Nothing lingers while the application flushes or closes.
    pub is_flushing: bool,
    /// The last retry that was noted, so that a long outage makes few notes.
    last_retry: Option<(i32, ErrorCode, Cause, Cause)>,
}

impl Producer {
    pub fn new(topic: Text, configs: &Configs, bootstrap_servers: &[NodeId]) -> Self {
        let settings = Rc::new(ProducerSettings::read(configs));
        let id = Some(settings.transactional_id.clone()).filter(|id| !id.is_empty());
        Self {
            topic,
            settings,
            transactions: id.map(TransactionManager::new),
            thrown: None,
            network: NetworkClient::new(
                Lane::Producer,
                Rc::new(NetworkSettings::read(configs)),
                bootstrap_servers,
                true,
            ),
            queues: SortedMap::new(),
            topic_expires_at: 0,
            rebootstrap: None,
            sticky: StickyPartitioner::default(),
            load: LoadStats::default(),
            turns: 0,
            sequences: Sequences::default(),
            sent: SortedMap::new(),
            batches_made: 0,
            buffered_bytes: 0,
            is_flushing: false,
            last_retry: None,
        }
    }

    /// Whether every record it was given has been acknowledged or has failed.
    pub fn is_drained(&self) -> bool {
        self.queues.is_empty()
    }

    /// Takes a record into a batch, or fails it at once. When blocked, the caller tries again later.
    pub fn send(
        &mut self,
        ctx: &mut Context,
        record: &Record,
        partition: Option<i32>,
    ) -> Result<(), Blocked> {
        self.use_topic(ctx);
        let partitions = self.network.metadata.partition_count(&self.topic);
        let bytes = u64::from(record.size + BATCH_OVERHEAD_BYTES);
        if self
            .network
            .metadata
            .topics
            .get(&self.topic)
            .is_some_and(|topic| topic.error == Some(ErrorCode::InvalidTopic))
        {
            self.fail_unbatched(
                ctx,
                record.id,
                ErrorCode::InvalidTopic.into(),
                SendFailure::Refused,
            );
            return Ok(());
        }
        if partition.unwrap_or(0) >= partitions {
            self.network.request_update();
            return Err(Blocked::Metadata);
        }
        let key = record.key.as_ref().map(|key| record.key_encoding.serialize(key));
        if let Some(None) = key {
            let error = ClientError::Exception("SerializationException");
            self.throw(ctx, record.id, None, (error, None), SendFailure::KeyIsNoNumber);
            return Ok(());
        }
        if bytes > self.settings.max_request_size.min(self.settings.buffer_memory) {
            self.fail_unbatched(
                ctx,
                record.id,
                ErrorCode::MessageTooLarge.into(),
                SendFailure::TooLarge,
            );
            return Ok(());
        }
        if self.settings.batch_size > self.settings.buffer_memory {
            let error = ClientError::Exception("IllegalArgumentException");
            self.throw(ctx, record.id, None, (error, None), SendFailure::BatchLargerThanBuffer);
            return Ok(());
        }
        let turns = self.turns;
        let (index, choice) = match partition {
            Some(index) => (index, Choice::Explicit),
            None => self.choose_partition(ctx, key.flatten().as_deref()),
        };
        // A send that blocks comes here again, and must not use up turns.
        let (appended_bytes, is_full) =
            self.append(ctx, index, record).inspect_err(|_| self.turns = turns)?;
        if choice == Choice::Sticky {
            self.sticky.count(appended_bytes, is_full);
        }
        ctx.observe(Observation::RecordBatched {
            record: record.id,
            partition: TopicPartition::new(&self.topic, index),
            choice,
        });
        if let Some(Err((error, cause))) =
            self.transactions.as_mut().map(|it| it.add_partition(index))
        {
            let failure = if cause.is_some() {
                SendFailure::TransactionOver
            } else {
                SendFailure::NoTransaction
            };
            self.throw(ctx, record.id, Some(index), (error, cause), failure);
        }
        Ok(())
    }

    /// Takes in something from the network. `poll` must follow.
    pub fn handle(&mut self, ctx: &mut Context, input: Input) {
        match input {
            Input::Connected(channel) => self.network.on_connected(channel),
            Input::Disconnected { channel, timed_out } => {
                self.network.on_disconnected(ctx, channel);
                self.on_coordinator_disconnected(ctx, channel.node);
                for sent in self.sent.remove(&channel.node).into_iter().flatten() {
                    self.on_unanswered(ctx, channel.node, sent, timed_out);
                }
            }
            Input::Response(channel, response) => {
                match (self.sent.get_mut(&channel.node).and_then(VecDeque::pop_front), response) {
                    (_, Response::Metadata(metadata)) => self.on_metadata(ctx, metadata),
                    (Some(Sent::Transaction), response) => {
                        self.on_transaction_answer(ctx, Some(response))
                    }
                    (Some(Sent::InitProducerId), response) => {
                        self.on_producer_id(ctx, Some(response))
                    }
                    (Some(Sent::Produce { batches, .. }), Response::Produce(results)) => {
                        self.on_produced(ctx, channel.node, batches, results)
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }

    /// Sends whatever is due, and arranges to be woken for what is not.
    pub fn poll(&mut self, ctx: &mut Context) {
        self.drop_doomed_batches(ctx);
        // While it waits for a coordinator or a producer id, Kafka's `Sender` does not look at its
        // batches, so not even `delivery.timeout.ms` fails them.
        if !self.send_transaction_call(ctx) && !self.awaits_producer_id(ctx) {
            self.expire_batches(ctx);
            self.maintain_sequences(ctx);
            let leaders = self.leaders_with_due_batches(ctx);
            for &leader in leaders.iter() {
                self.network.ready(ctx, Lane::Producer.to(leader));
            }
            // An update that is due goes ahead of the batches, on a connection made for them.
            if !leaders.is_empty() {
                self.refresh_metadata(ctx);
            }
            for leader in leaders {
                self.send_due_batches(ctx, leader);
            }
            // A batch that has just expired may have been the last that the transaction waited for.
            self.drop_doomed_batches(ctx);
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
            let in_flight = ctx.in_flight(Lane::Producer.to(leader));
            let has_room = in_flight.is_some_and(|in_flight| in_flight < self.max_in_flight());
            self.load.on_batch_due(leader, has_room, ctx.now());
            if !has_room || !self.produce(ctx, leader) {
                break;
            }
        }
    }

    /// Sends one request with the first batch of each of the leader's partitions, if any is due.
    fn produce(&mut self, ctx: &mut Context, leader: NodeId) -> bool {
        let drained = self.drain(ctx, leader);
        if drained.is_empty() {
            return false;
        }
        let (acks, timeout) = (self.settings.acks, self.network.settings.request_timeout);
        let numbers: Vec<_> =
            drained.iter().map(|(partition, number, _)| (partition.partition, *number)).collect();
        let batches = drained.into_iter().map(|(partition, _, batch)| (partition, batch)).collect();
        let topic_id =
            self.network.metadata.topics.get(&self.topic).map(|topic| topic.id).unwrap_or_default();
        let arrives_at = ctx.send(
            Lane::Producer.to(leader),
            Request::Produce(ProduceRequest { topic_id, acks, timeout, batches }),
            timeout,
        );
        if acks == Acks::None {
            for (partition, number) in numbers {
                self.acknowledge(ctx, leader, partition, number, None, arrives_at);
            }
        } else {
            self.sent
                .get_or_default(leader)
                .push_back(Sent::Produce { at: ctx.now(), batches: numbers });
        }
        true
    }

    fn request_producer_id(&mut self, ctx: &mut Context) -> bool {
        let Some(node) = self.network.least_loaded(ctx, self.max_in_flight()) else { return false };
        ctx.send(
            Lane::Producer.to(node),
            Request::InitProducerId,
            self.network.settings.request_timeout,
        );
        self.sent.get_or_default(node).push_back(Sent::InitProducerId);
        true
    }

    /// No response means that the connection was lost.
    fn on_producer_id(&mut self, ctx: &mut Context, response: Option<Response>) {
        let producer_id =
            if let Some(Response::InitProducerId(id)) = response { Some(id) } else { None };
        self.sequences.finish_init(producer_id, ctx.now() + self.network.settings.retry_backoff);
    }
}
