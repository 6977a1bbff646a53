//! Reads the batch that a real producer has sent to one partition.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use bytes::{Buf, Bytes};
use highwater_engine::config::TimestampType;
use highwater_engine::ids::{HostId, Text};
use highwater_engine::log::{
    Batch, CompressionRatio, Encoding, ProducerStamp, Record, RecordId, WireBytes,
};
use kafka_protocol::ResponseError;
use kafka_protocol::records::{self as wire, NO_TIMESTAMP, RecordBatchDecoder};

use super::compression::{CODECS, decompress};
use super::header::{
    FLAGS, HEADER_BYTES, LAST_OFFSET_DELTA, LOG_APPEND_TIME_BIT, MAGIC, MAX_TIMESTAMP, seal,
    split_records,
};
use crate::call::Call;
use crate::limits;

/// What the remaining batches of one request may still hold.
pub(crate) struct Allowance {
    bytes: usize,
    records: usize,
}

impl Default for Allowance {
    fn default() -> Self {
        Self { bytes: limits::DECOMPRESSED_BYTES, records: limits::RECORDS_PER_REQUEST }
    }
}

pub(crate) struct ProducedBatch {
    /// Its records have yet to be given their ids.
    pub batch: Batch,
    /// A hash of each record's whole contents, by which a retry is recognised.
    pub fingerprints: Vec<u64>,
}

impl ProducedBatch {
    /// Makes the checks of Kafka's `ProduceRequest.validateRecords` and `LogValidator` that are about
    /// bytes. The simulated leader makes those that depend on the topic.
    pub(crate) fn read(
        call: &Call,
        bytes: &Bytes,
        transactional_id: Option<&Text>,
        allowance: &mut Allowance,
    ) -> Result<Self, ResponseError> {
        use ResponseError::{CorruptMessage, InvalidRecord, MessageTooLarge};
        if bytes.get(MAGIC) != Some(&2) {
            return Err(InvalidRecord);
        }
        let headers = RecordBatchDecoder::decode_batch_info(&mut bytes.clone());
        let [header] = &headers.map_err(|_| CorruptMessage)?[..] else { return Err(InvalidRecord) };
        let (count, codec) = (header.record_count, CODECS[header.compression as usize]);
        let is_idempotent = header.producer_id >= 0;
        let has_sequences =
            header.base_sequence >= 0 && header.base_sequence.checked_add(count).is_some();
        if header.control
            || header.min_offset != 0
            || count == 0
            || (&bytes[LAST_OFFSET_DELTA]).get_i32() != count - 1
            || is_idempotent && !has_sequences
            || header.transactional && !is_idempotent
        {
            return Err(InvalidRecord);
        } else if header.transactional && transactional_id.is_none() {
            return Err(ResponseError::TransactionalIdAuthorizationFailed);
        } else if header.compression == wire::Compression::Zstd && call.version < 7 {
            return Err(ResponseError::UnsupportedCompressionType);
        }

        let plain = decompress(codec, bytes.slice(HEADER_BYTES..), allowance.bytes);
        let plain = plain.map_err(|_| CorruptMessage)?.ok_or(MessageTooLarge)?;
        allowance.bytes -= plain.len();
        allowance.records = allowance.records.checked_sub(count as usize).ok_or(MessageTooLarge)?;
        let mut rest = bytes.clone();
        let given = |_: &mut Bytes, _| Ok(plain.clone());
        let decoded = RecordBatchDecoder::decode_with_custom_compression(&mut rest, Some(given));
        let decoded = decoded.map_err(|_| InvalidRecord)?.records;
        let raw = split_records(&plain).take(decoded.len() + 1).collect::<Result<Vec<_>, _>>();
        let raw = raw.map_err(|_| InvalidRecord)?;
        let is_in_order = (0..).zip(&decoded).all(|(offset, record)| record.offset == offset);
        if !rest.is_empty() || raw.len() != decoded.len() || !is_in_order {
            return Err(InvalidRecord);
        }

        let (clock, now) = (call.clock(), call.world().now());
        let records = decoded.iter().zip(raw).map(|(record, raw)| {
            let timestamp = match record.timestamp {
                NO_TIMESTAMP => now as i64,
                unix => clock.to_run(unix),
            };
            modelled(call.client, record, timestamp, raw.len())
        });
        let stamp = ProducerStamp {
            producer_id: header.producer_id,
            producer_epoch: header.producer_epoch,
            base_sequence: header.base_sequence,
        };
        let hundredths = (plain.len() * 100 / (bytes.len() - HEADER_BYTES)).max(100) as u32;
        let batch = Batch {
            records: records.collect(),
            stamp: is_idempotent.then_some(stamp),
            transactional_id: transactional_id.filter(|_| header.transactional).cloned(),
            codec,
            compression_ratio: CompressionRatio { hundredths },
            size: bytes.len() as u32,
            wire: WireBytes(Some(Rc::new(with_create_time(bytes, &decoded)))),
            ..Batch::default()
        };
        Ok(Self { batch, fingerprints: decoded.iter().map(fingerprint).collect() })
    }
}

/// A leader does not trust what a producer's header says of the timestamps.
fn with_create_time(sent: &[u8], records: &[wire::Record]) -> Vec<u8> {
    let latest = records.iter().map(|record| record.timestamp).max().unwrap_or(NO_TIMESTAMP);
    let mut batch = sent.to_vec();
    batch[FLAGS] &= !LOG_APPEND_TIME_BIT;
    batch[MAX_TIMESTAMP].copy_from_slice(&latest.to_be_bytes());
    seal(&mut batch);
    batch
}

fn modelled(producer: HostId, record: &wire::Record, timestamp: i64, size: usize) -> Record {
    let (key, key_encoding) = record.key.as_deref().map(Encoding::describe).unzip();
    let (value, value_encoding) = match record.value.as_deref() {
        Some(long) if long.len() > limits::MODELLED_VALUE_BYTES => {
            // With no encoding it is filler, which stands for a value of the record's size.
            let start = String::from_utf8_lossy(&long[..limits::MODELLED_VALUE_BYTES]);
            (Some(start.into()), None)
        }
        value => value.map(Encoding::describe).unzip(),
    };
    Record {
        id: RecordId { producer, serial: 0 },
        origin: None,
        key,
        key_encoding: key_encoding.unwrap_or_default(),
        value,
        value_encoding,
        timestamp,
        timestamp_type: TimestampType::CreateTime,
        size: size as u32,
    }
}

fn fingerprint(record: &wire::Record) -> u64 {
    let mut hasher = DefaultHasher::new();
    (record.timestamp, &record.key, &record.value, record.headers.as_slice()).hash(&mut hasher);
    hasher.finish()
}
