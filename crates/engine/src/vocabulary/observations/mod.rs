//! What a process tells the auditor. Nothing comes back, so no outcome can depend on it.

mod elections;
mod groups;
mod transactions;

use std::rc::Rc;

pub(crate) use elections::ElectionObservation;
pub use elections::VoteRefusal;
pub(crate) use groups::{GroupObservation, Progress};
pub(crate) use transactions::TxnObservation;

use crate::config::Acks;
use crate::errors::ClientError;
use crate::ids::{Cause, LeaderEpoch, NodeId, Offset, Text, TopicPartition};
use crate::log::{Batch, Log, RecordId};
use crate::notes::Throttle;
use crate::time::Millis;

/// What a host tells the auditor that it has done. Unlike a note, it is not kept.
#[derive(Clone, Debug, Hash)]
pub(crate) enum Observation {
    Voted {
        epoch: LeaderEpoch,
        candidate: NodeId,
    },
    QuorumLeaderElected {
        epoch: LeaderEpoch,
    },
    Election(ElectionObservation),
    /// The node has learned that the metadata log is committed up to this offset.
    MetadataCommitted(Offset),
    /// The host's disk was wiped, or a power loss took unflushed records.
    DiskLostData {
        cause: Cause,
        wiped: bool,
    },
    /// The broker has appended to its log of the partition, or truncated it.
    LogChanged(TopicPartition),
    /// The log's start has moved, or the log was compacted. `compaction` has it before and after.
    LogCleaned {
        partition: TopicPartition,
        compaction: Option<Box<[Log<Batch>; 2]>>,
        note: Cause,
    },
    HighWatermarkAdvanced {
        partition: TopicPartition,
        from: Offset,
        to: Offset,
    },
    /// The application has called `send`.
    RecordMade {
        record: RecordId,
        acks: Acks,
    },
    RecordBatched {
        record: RecordId,
        partition: TopicPartition,
        /// None for a real client, which does not say.
        choice: Option<PartitionChoice>,
    },
    /// The producer counts the batch as sent. With acks=0 it does so before the batch `arrives_at`
    /// the broker.
    BatchAcknowledged {
        batch: Rc<Batch>,
        base_offset: Option<Offset>,
        broker: NodeId,
        arrives_at: Millis,
    },
    /// A later batch of the same real producer is acknowledged, and so this one is too, if it was written.
    BatchImplied {
        batch: Rc<Batch>,
        broker: NodeId,
    },
    RecordFailed {
        record: RecordId,
        error: ClientError,
        cause: Cause,
    },
    /// The broker has muted a client's connection. The cause is the note that tells of it.
    ClientThrottled(Box<Throttle>, Cause),
    Group(Text, GroupObservation),
    /// One of a producer's transactional methods threw.
    CallFailed {
        error: ClientError,
        cause: Cause,
    },
    Txn(TxnObservation),
}

/// What decided a record's partition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PartitionChoice {
    Explicit,
    /// The key's hash, modulo this many partitions that the producer knew of. So are the next two.
    Murmur2(i32),
    Crc32(i32),
    Fnv1a(i32),
    RoundRobin,
    Sticky,
    /// librdkafka's draw, which it keeps for `sticky.partitioning.linger.ms` if there is no key.
    Random,
}
