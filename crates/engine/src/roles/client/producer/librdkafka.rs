//! librdkafka's `produce`, which never blocks.
//!
//! The Java producer makes its caller wait for metadata and for memory. librdkafka takes the record
//! at once, or refuses it at once. A record whose topic is not known yet waits without a partition,
//! and its `message.timeout.ms` (5 minutes) is already running.

use std::collections::VecDeque;
use std::rc::Rc;

use super::transactions::Failure;
use super::{Producer, ProducerBatch, ProducerRecord, TransactionManagerState};
use crate::collections::SortedMap;
use crate::config::LibrdkafkaProducerSettings;
use crate::errors::{ClientError, ErrorCode, LocalError};
use crate::ids::{Cause, PartitionIndex, Text, TopicPartition};
use crate::kernel::Context;
use crate::log::{Record, RecordPart};
use crate::notes::{ProducerNote, SendFailure};
use crate::observations::{Observation, PartitionChoice};
use crate::roles::client::LIBRDKAFKA_SCAN_INTERVAL;
use crate::time::Millis;

/// What `message.max.bytes` must leave for a record's framing, with each varint at its longest.
const MAX_RECORD_OVERHEAD_BYTES: u64 = 36;

/// What a librdkafka producer has, and a Java one has not.
#[derive(Clone, Debug, Hash)]
pub(super) struct Librdkafka {
    pub settings: Rc<LibrdkafkaProducerSettings>,
    /// By topic, oldest first.
    unassigned: SortedMap<Text, VecDeque<Unassigned>>,
    /// When each topic was first used, which `topic.metadata.propagation.max.ms` counts from.
    first_used: SortedMap<Text, Millis>,
}

/// A record that waits for its topic's metadata.
#[derive(Clone, Debug, Hash)]
struct Unassigned {
    sent: ProducerRecord,
    since: Millis,
}

impl Librdkafka {
    pub(super) fn new(settings: LibrdkafkaProducerSettings) -> Self {
        Self {
            settings: settings.into(),
            unassigned: SortedMap::new(),
            first_used: SortedMap::new(),
        }
    }
}

impl Producer {
    /// How many records wait for their topic's metadata, and since when.
    pub fn unassigned(&self) -> Option<(usize, Millis)> {
        let queues = self.librdkafka.iter().flat_map(|it| it.unassigned.values());
        let oldest = queues.clone().filter_map(|queue| Some(queue.front()?.since)).min()?;
        Some((queues.map(VecDeque::len).sum(), oldest))
    }

    /// When a record that was taken at `since` fails, unless it has been acknowledged.
    pub(super) fn expiry(&self, since: Millis) -> Millis {
        let interval = if self.librdkafka.is_some() { LIBRDKAFKA_SCAN_INTERVAL } else { 1 };
        (since + self.settings.delivery_timeout).next_multiple_of(interval)
    }

    /// Whether librdkafka has no time left for the batch, and so will not send it again.
    pub(super) fn is_overdue(&self, ctx: &Context, batch: &ProducerBatch) -> bool {
        self.librdkafka.is_some() && self.expiry(batch.created_at) <= ctx.now()
    }

    /// `rd_kafka_produce`: queues the record, or returns an error.
    pub(super) fn produce_record(&mut self, ctx: &mut Context, sent: &ProducerRecord) {
        self.use_topic(ctx, &sent.topic);
        let Some(own) = &mut self.librdkafka else { return };
        if !own.first_used.contains_key(&sent.topic) {
            own.first_used.insert(sent.topic.clone(), ctx.now());
        }
        if let Some((error, failure)) = self.reason_to_refuse(ctx, sent) {
            return self.throw(ctx, sent, None, error, failure);
        }
        self.held_records += 1;
        self.buffered_bytes += u64::from(sent.record.size);
        if self.network.metadata.partition_count(&sent.topic) > 0 {
            self.assign(ctx, sent, ctx.now());
        } else if let Some(own) = &mut self.librdkafka {
            let waiting = Unassigned { sent: sent.clone(), since: ctx.now() };
            own.unassigned.get_or_default(sent.topic.clone()).push_back(waiting);
            self.network.request_update();
        }
    }

    fn reason_to_refuse(
        &self,
        ctx: &Context,
        sent: &ProducerRecord,
    ) -> Option<(Failure, SendFailure)> {
        let (settings, size) = (&self.librdkafka.as_ref()?.settings, u64::from(sent.record.size));
        let key_size = sent.record.key.as_ref().map_or(0, |key| key.len() as u64);
        let partitions = self.network.metadata.partition_count(&sent.topic);
        let queue_full = |limit| {
            let oldest = self.queues.values().flat_map(|queue| queue.batches()).next();
            let cause = oldest.and_then(|batch| batch.content.retried_because);
            let cause = cause.or_else(|| self.blame_brokers(ctx));
            ((LocalError::QueueFull.into(), cause), SendFailure::QueueFull(limit))
        };
        let transactions = self.transactions.as_ref();
        Some(match transactions.filter(|it| it.state != TransactionManagerState::InTransaction) {
            Some(closed) => {
                let cause = closed.error().and_then(|(_, cause)| cause);
                let error = match closed.state {
                    TransactionManagerState::FatalError(_) => LocalError::Fatal,
                    _ => LocalError::State,
                };
                ((error.into(), cause), SendFailure::OutsideTransaction)
            }
            None if size + key_size + MAX_RECORD_OVERHEAD_BYTES
                > self.settings.max_request_size =>
            {
                ((ErrorCode::MessageTooLarge.into(), None), SendFailure::OverMessageMaxBytes)
            }
            None if (1..=self.held_records).contains(&settings.max_queued_records) => {
                queue_full("queue.buffering.max.messages")
            }
            None if self.buffered_bytes + size > self.settings.buffer_memory => {
                queue_full("queue.buffering.max.kbytes")
            }
            None if self.missing_topic_error(ctx, &sent.topic).is_some() => {
                ((LocalError::UnknownTopic.into(), None), SendFailure::UnknownTopic)
            }
            None if partitions > 0 && sent.partition.is_some_and(|it| !it.is_below(partitions)) => {
                ((LocalError::UnknownPartition.into(), None), SendFailure::UnknownPartition)
            }
            None => return None,
        })
    }

    /// The brokers' error, once librdkafka believes that the topic does not exist. A new topic gets
    /// some time to become known.
    fn missing_topic_error(&self, ctx: &Context, topic: &Text) -> Option<ErrorCode> {
        let own = self.librdkafka.as_ref()?;
        let believed_at = own.first_used.get(topic)? + own.settings.topic_propagation_max;
        self.network.metadata.topics.get(topic)?.error.filter(|&error| {
            error == ErrorCode::InvalidTopic
                || error == ErrorCode::UnknownTopicOrPartition && ctx.now() >= believed_at
        })
    }

    /// Gives the record a partition, and adds it to a batch there.
    fn assign(&mut self, ctx: &mut Context, sent: &ProducerRecord, since: Millis) {
        let ProducerRecord { topic, partition, record } = sent;
        let (index, choice) = match *partition {
            Some(index) => (index, PartitionChoice::Explicit),
            None => self.partition_as_librdkafka(
                ctx,
                topic,
                record.bytes_of(RecordPart::Key).as_deref(),
            ),
        };
        let partition = TopicPartition::new(topic, index);
        self.append_as_librdkafka(ctx, &partition, record, since);
        if let Some(transactions) = &mut self.transactions {
            transactions.partitions.insert(partition.clone());
            transactions.is_started = true;
        }
        ctx.observe(Observation::RecordBatched {
            record: record.id,
            partition,
            choice: Some(choice),
        });
    }

    /// Moves the records whose topics are known now into batches, and fails those that cannot wait
    /// any longer.
    pub(super) fn settle_unassigned(&mut self, ctx: &mut Context) {
        let Some(own) = &mut self.librdkafka else { return };
        let mut unassigned = std::mem::take(&mut own.unassigned);
        for (topic, waiting) in unassigned.iter_mut() {
            self.settle_topic(ctx, topic, waiting);
        }
        unassigned.retain(|_, waiting| !waiting.is_empty());
        if let Some(own) = &mut self.librdkafka {
            own.unassigned = unassigned;
        }
    }

    fn settle_topic(
        &mut self,
        ctx: &mut Context,
        topic: &Text,
        waiting: &mut VecDeque<Unassigned>,
    ) {
        let partitions = self.network.metadata.partition_count(topic);
        if let Some(failure) = self.transactions.as_ref().and_then(|it| it.reason_to_drop()) {
            self.fail_unassigned(ctx, waiting.drain(..), failure, SendFailure::TransactionOver);
        } else if let Some(error) = self.missing_topic_error(ctx, topic) {
            let error = (error.into(), None);
            self.fail_unassigned(ctx, waiting.drain(..), error, SendFailure::UnknownTopic);
        } else if partitions > 0 {
            let exists = |index: PartitionIndex| index.is_below(partitions);
            let (placed, misplaced): (Vec<_>, Vec<_>) =
                waiting.drain(..).partition(|it| it.sent.partition.is_none_or(exists));
            placed.iter().for_each(|it| self.assign(ctx, &it.sent, it.since));
            let error = (LocalError::UnknownPartition.into(), None);
            self.fail_unassigned(ctx, misplaced, error, SendFailure::UnknownPartition);
        } else {
            let overdue = waiting.partition_point(|it| self.expiry(it.since) <= ctx.now());
            if overdue > 0 {
                let error = (LocalError::MessageTimedOut.into(), self.blame_brokers(ctx));
                let failure = SendFailure::MessageTimeout(self.settings.delivery_timeout);
                self.fail_unassigned(ctx, waiting.drain(..overdue), error, failure);
            }
            if let Some(oldest) = waiting.front() {
                self.network.wake_by(ctx, self.expiry(oldest.since));
            }
        }
    }

    /// Fails records of one topic through their delivery reports, under one note.
    fn fail_unassigned(
        &mut self,
        ctx: &mut Context,
        failed: impl IntoIterator<Item = Unassigned>,
        (error, cause): (ClientError, Cause),
        failure: SendFailure,
    ) {
        let failed = Vec::from_iter(failed.into_iter().map(|it| it.sent));
        let Some(ProducerRecord { topic, record, .. }) = failed.first() else { return };
        let (topic, first, count) = (topic.clone(), record.id, failed.len() as u32);
        let note =
            ProducerNote::SendFailed { topic, partition: None, first, count, error, failure };
        let cause = ctx.note(note, &[cause]);
        for &Record { id, size, .. } in failed.iter().map(|it| &it.record) {
            self.held_records -= 1;
            self.buffered_bytes -= u64::from(size);
            ctx.observe(Observation::RecordFailed { record: id, error, cause });
        }
        let transactions = self.transactions.as_mut();
        if let Some(open) = transactions.filter(|it| it.reason_to_drop().is_none()) {
            open.on_send_failed((error, cause));
        }
    }
}
