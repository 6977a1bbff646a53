//! Writes an entry of a simulated log as the batch that a real consumer is to get.

use anyhow::{Context, Result};
use bytes::{BufMut, Bytes, BytesMut};
use highwater_engine::config::TimestampType;
use highwater_engine::log::{Batch, Entry, Record, RecordPart};
use kafka_protocol::records::{self as wire, RecordBatchEncoder, RecordEncodeOptions};

use super::compression::{CODECS, compress, decompress};
use super::header::*;
use crate::clock::Clock;
use crate::limits;

/// Appends the entry to `out`, at its offset and in its leader epoch.
pub(crate) fn write_entry(out: &mut BytesMut, entry: &Entry<Batch>, clock: Clock) -> Result<()> {
    let start = out.len();
    match &entry.payload.wire.0 {
        Some(sent) => write_as_logged(out, sent, entry, clock)?,
        None => write_as_logged(out, &encode(entry, clock)?, entry, clock)?,
    }
    out[start..][BASE_OFFSET].copy_from_slice(&entry.base_offset.to_be_bytes());
    out[start..][LEADER_EPOCH].copy_from_slice(&entry.epoch.0.to_be_bytes());
    Ok(())
}

/// Makes the changes to a batch's bytes that the broker has made to its entry: the topic's codec,
/// the time of the append, and compaction.
fn write_as_logged(
    out: &mut BytesMut,
    sent: &[u8],
    entry: &Entry<Batch>,
    clock: Clock,
) -> Result<()> {
    let batch = &entry.payload;
    let sent_codec = CODECS[usize::from(sent[FLAGS] & CODEC_BITS)];
    let appended_at =
        batch.records.first().filter(|it| it.timestamp_type == TimestampType::LogAppendTime);
    // The coordinators' records have no bytes, so their batches look as if compaction had emptied them.
    let is_opaque = !batch.coordinator_records.is_empty();
    if batch.codec == sent_codec && appended_at.is_none() && entry.cleaned.is_none() && !is_opaque {
        out.extend_from_slice(sent);
        return Ok(());
    }
    let records = Bytes::copy_from_slice(&sent[HEADER_BYTES..]);
    let plain = decompress(sent_codec, records, sent.len().max(limits::DECOMPRESSED_BYTES))?;
    let plain = plain.context("a stored batch is too large")?;
    let held = (entry.base_offset..)
        .zip(split_records(&plain))
        .filter(|(at, _)| !is_opaque && entry.holds(*at));
    let held = held.map(|(_, record)| record).collect::<Result<Vec<_>>>()?;
    let codec = if held.is_empty() { CODECS[0] } else { batch.codec };

    let mut logged = BytesMut::from(&sent[..HEADER_BYTES]);
    compress(codec, &held.concat(), &mut logged)?;
    logged[FLAGS] = logged[FLAGS] & !CODEC_BITS | codec as u8;
    if let Some(record) = appended_at {
        logged[FLAGS] |= LOG_APPEND_TIME_BIT;
        logged[MAX_TIMESTAMP].copy_from_slice(&clock.to_unix(record.timestamp).to_be_bytes());
    }
    logged[RECORD_COUNT].copy_from_slice(&(held.len() as i32).to_be_bytes());
    seal(&mut logged);
    out.extend_from_slice(&logged);
    Ok(())
}

/// The uncompressed bytes of a batch that was made inside the simulation.
fn encode(entry: &Entry<Batch>, clock: Clock) -> Result<BytesMut> {
    let batch = &entry.payload;
    let blank = wire::Record {
        transactional: batch.transactional_id.is_some(),
        control: batch.marker.is_some(),
        delete_horizon: false,
        partition_leader_epoch: entry.epoch.0,
        producer_id: batch.stamp.map_or(wire::NO_PRODUCER_ID, |it| it.producer_id),
        producer_epoch: batch.stamp.map_or(wire::NO_PRODUCER_EPOCH, |it| it.producer_epoch),
        timestamp_type: wire::TimestampType::Creation,
        offset: 0,
        sequence: batch.stamp.map_or(wire::NO_SEQUENCE, |it| it.base_sequence),
        timestamp: clock.to_unix(entry.written_at as i64),
        key: None,
        value: None,
        headers: Default::default(),
    };
    let records = (0..entry.count as i32).map(|index| {
        let mut written = wire::Record {
            offset: index.into(),
            sequence: blank.sequence + index,
            ..blank.clone()
        };
        let preloaded = batch.preloaded.as_ref().map(|run| &run.record);
        if let Some(record) = preloaded.or(batch.records.get(index as usize)) {
            written.timestamp = clock.to_unix(record.timestamp);
            (written.key, written.value) =
                (record.bytes_of(RecordPart::Key).map(Bytes::from), value_of(record));
        } else if let Some(marker) = batch.marker {
            // Each half of Kafka's `EndTransactionMarker` begins with its version, which is 0.
            let mut value = BytesMut::zeroed(2);
            value.put_i32(marker.coordinator_epoch.0);
            (written.key, written.value) =
                (Some(vec![0, 0, 0, marker.is_commit.into()].into()), Some(value.freeze()));
        }
        written
    });
    let (mut bytes, options) =
        (BytesMut::new(), RecordEncodeOptions { version: 2, compression: wire::Compression::None });
    RecordBatchEncoder::encode(&mut bytes, &Vec::from_iter(records), &options)?;
    Ok(bytes)
}

/// Filler is its label, and then spaces up to the record's size.
fn value_of(record: &Record) -> Option<Bytes> {
    if record.value_encoding.is_some() {
        return record.bytes_of(RecordPart::Value).map(Bytes::from);
    }
    let mut value = Vec::from(record.value.as_deref()?);
    value.resize(value.len().max(record.size as usize), b' ');
    Some(value.into())
}
