//! What a partition's log holds: batches of records, and the markers that end transactions.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{CompressionRatio, Encoding, Entry, Log, Preloaded};
use crate::config::{Codec, TimestampType};
use crate::ids::{Cause, HostId, LeaderEpoch, Offset, ProducerIdAndEpoch, Text};
use crate::internal_topics::{CoordinatorRecord, GroupRecord};
use crate::time::{Millis, Timestamp};

/// The size of a record batch's header.
pub(crate) const BATCH_OVERHEAD_BYTES: u32 = 61;

/// A record batch: the unit that a producer sends, a leader appends and a follower copies.
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub struct Batch {
    pub records: Vec<Record>,
    /// What a batch of an internal topic holds in place of `records`.
    #[serde(skip)]
    pub coordinator_records: Vec<CoordinatorRecord>,
    /// What a preload holds in place of `records`. Its entries have no `size` but their own.
    #[serde(skip)]
    pub preloaded: Option<Box<Preloaded>>,
    pub stamp: Option<ProducerStamp>,
    /// Stands for Kafka's transactional flag. A marker has it too.
    pub transactional_id: Option<Text>,
    /// With a marker this is a control batch, which holds no records and takes one offset.
    #[serde(skip)]
    pub marker: Option<Marker>,
    pub codec: Codec,
    /// How well its records compress, whether or not they are compressed.
    pub compression_ratio: CompressionRatio,
    /// On the wire and on disk: with its header, and after compression.
    pub size: u32,
    /// Why the producer sent the batch again, if it did.
    #[serde(skip)]
    pub retried_because: Cause,
    #[serde(skip)]
    pub wire: WireBytes,
}

/// The bytes in which a real client sent a batch. They go wherever the batch goes, and are freed
/// with it. The model never reads them, so a copy of the run that lacks them is the same run.
#[derive(Clone, Default)]
pub struct WireBytes(pub Option<Rc<Vec<u8>>>);

impl Hash for WireBytes {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl fmt::Debug for WireBytes {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("WireBytes")
    }
}

/// One record, as its producer made it. Its offset follows from where its batch is in the log.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Record {
    pub id: RecordId,
    /// For a processor's output, the first record of the chain that it was made from.
    pub origin: Option<RecordId>,
    pub key: Option<Text>,
    pub key_encoding: Encoding,
    /// None is a tombstone.
    pub value: Option<Text>,
    /// None for filler, which stands for `size` bytes of text.
    pub value_encoding: Option<Encoding>,
    /// The application may choose it, so timestamps need not rise, and may be in the future.
    pub timestamp: Timestamp,
    pub timestamp_type: TimestampType,
    /// The bytes that the record takes in a batch before compression, whatever its value.
    pub size: u32,
}

/// Names one thing that an application sent, however many copies of it the logs hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RecordId {
    pub producer: HostId,
    /// Counts the producer's sends from 0.
    pub serial: u32,
}

impl Record {
    pub(crate) fn preloaded(id: RecordId, size: u32, timestamp: Timestamp) -> Self {
        Self {
            id,
            origin: None,
            key: None,
            key_encoding: Encoding::Utf8,
            value: Some("preloaded".into()),
            value_encoding: None,
            timestamp,
            timestamp_type: TimestampType::CreateTime,
            size,
        }
    }

    /// It stands for what the topic should hold, so every deserializer reads it.
    pub fn is_preloaded(&self) -> bool {
        self.id.producer == HostId::ADMIN
    }

    /// The event that the record stands for. A processor's output stands for the same event as its
    /// input, so that duplicates can be counted from topic to topic.
    pub fn event(&self) -> RecordId {
        self.origin.unwrap_or(self.id)
    }
}

/// What an idempotent producer writes in a batch's header, so that a leader can recognise a retry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ProducerStamp {
    pub producer_id: i64,
    pub producer_epoch: i16,
    pub base_sequence: i32,
}

/// A commit or abort marker. It ends the transaction that its batch's producer id has open in this
/// partition.
#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
pub struct Marker {
    pub is_commit: bool,
    pub coordinator_epoch: LeaderEpoch,
    /// The coordinator's decision.
    pub cause: Cause,
}

/// What compaction has taken from a batch. The batch itself stays whole, and shared.
#[derive(Clone, Debug, Default, Hash)]
pub struct Cleaned {
    /// One flag for each of the batch's offsets.
    pub is_removed: Vec<bool>,
    /// From then on, a cleaning may remove its tombstones, or its marker.
    pub delete_horizon: Option<Millis>,
    pub size: u32,
}

/// An entry's contents. Each of these methods leaves out what compaction has removed.
impl Entry<Batch> {
    /// Whether both are copies of one append, or parts of one preload.
    pub(crate) fn is_copy_of(&self, other: &Self) -> bool {
        (self.base_offset == other.base_offset || self.is_preloaded())
            && self.epoch == other.epoch
            && Rc::ptr_eq(&self.payload, &other.payload)
    }

    pub fn holds(&self, offset: Offset) -> bool {
        let index = (offset - self.base_offset) as usize;
        self.offsets().contains(&offset)
            && self.cleaned.as_ref().is_none_or(|cleaned| !cleaned.is_removed[index])
    }

    /// On the wire and on disk.
    pub fn size(&self) -> u32 {
        if let Some(run) = &self.payload.preloaded {
            return self.count * run.record.size;
        }
        self.cleaned.as_ref().map_or(self.payload.size, |cleaned| cleaned.size)
    }

    /// The latest timestamp of its records. A marker, or a batch of an internal topic, has none,
    /// and takes the time at which this replica wrote it.
    pub(crate) fn max_timestamp(&self) -> Timestamp {
        if let Some(run) = &self.payload.preloaded {
            return run.record.timestamp;
        }
        let held = self.records().map(|(_, record)| record.timestamp).max();
        let last = self.payload.records.last().map(|last| last.timestamp);
        held.or(last).unwrap_or(self.written_at as Timestamp)
    }

    pub fn record_at(&self, offset: Offset) -> Option<&Record> {
        let index = self.holds(offset).then(|| (offset - self.base_offset) as usize)?;
        self.payload.records.get(index)
    }

    pub fn records(&self) -> impl Iterator<Item = (Offset, &Record)> {
        (self.base_offset..).zip(&self.payload.records).filter(|(offset, _)| self.holds(*offset))
    }

    pub fn coordinator_records(&self) -> impl Iterator<Item = &CoordinatorRecord> {
        let all = (self.base_offset..).zip(&self.payload.coordinator_records);
        all.filter_map(|(offset, record)| self.holds(offset).then_some(record))
    }

    pub(crate) fn group_records(&self) -> impl Iterator<Item = (&Text, &GroupRecord)> {
        self.coordinator_records().filter_map(|record| match record {
            CoordinatorRecord::Group(group, record) => Some((group, record)),
            _ => None,
        })
    }
}

impl Log<Batch> {
    /// Whether this log has a copy of the entry, or reaches past it and holds nothing in its place,
    /// as after retention or compaction.
    pub fn holds_or_has_removed(&self, entry: &Entry<Batch>) -> bool {
        let held = self.entry_at(entry.base_offset);
        held.map_or(entry.base_offset < self.end_offset, |held| held.is_copy_of(entry))
    }

    pub fn record_at(&self, offset: Offset) -> Option<&Record> {
        self.entry_at(offset)?.record_at(offset)
    }
}

impl ProducerIdAndEpoch {
    /// The stamp for a marker or for a commit of offsets, neither of which has a sequence number.
    pub(crate) fn stamp(self) -> ProducerStamp {
        ProducerStamp { producer_id: self.id, producer_epoch: self.epoch, base_sequence: -1 }
    }
}

impl From<ProducerStamp> for ProducerIdAndEpoch {
    fn from(stamp: ProducerStamp) -> Self {
        Self { id: stamp.producer_id, epoch: stamp.producer_epoch }
    }
}
