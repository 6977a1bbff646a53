//! The layout of a record batch (Kafka's `DefaultRecordBatch`), for the fields that a broker changes.
//!
//! `kafka-protocol` can only write a batch anew from decoded records. That would drop a repeated
//! header key, and cannot give a batch that compaction has emptied.

use std::ops::Range;

use anyhow::{Context, Result};

pub(super) const BASE_OFFSET: Range<usize> = 0..8;
/// Counts the bytes that follow it.
const LENGTH: Range<usize> = 8..12;
pub(super) const LEADER_EPOCH: Range<usize> = 12..16;
pub(super) const MAGIC: usize = 16;
/// Covers the bytes that follow it, so a leader sets the offset and epoch without summing again.
const CRC: Range<usize> = 17..21;
/// The low byte of the attributes.
pub(super) const FLAGS: usize = 22;
pub(super) const LAST_OFFSET_DELTA: Range<usize> = 23..27;
pub(super) const MAX_TIMESTAMP: Range<usize> = 35..43;
pub(super) const RECORD_COUNT: Range<usize> = 57..61;
pub(super) const HEADER_BYTES: usize = 61;

pub(super) const CODEC_BITS: u8 = 0b111;
pub(super) const LOG_APPEND_TIME_BIT: u8 = 0b1000;

/// Writes the length and the checksum of a batch that has been changed.
pub(super) fn seal(batch: &mut [u8]) {
    let (length, crc) = (batch.len() - LENGTH.end, crc_fast::crc32_iscsi(&batch[CRC.end..]));
    batch[LENGTH].copy_from_slice(&(length as i32).to_be_bytes());
    batch[CRC].copy_from_slice(&crc.to_be_bytes());
}

/// Cuts a batch's uncompressed records apart. Each begins with its length, as a zigzag varint.
pub(super) fn split_records(mut rest: &[u8]) -> impl Iterator<Item = Result<&[u8]>> {
    std::iter::from_fn(move || {
        let whole = Some(std::mem::take(&mut rest)).filter(|it| !it.is_empty())?;
        let cut = unsigned_varint::decode::u32(whole).ok().and_then(|(zigzag, after)| {
            whole.split_at_checked(whole.len() - after.len() + (zigzag >> 1) as usize)
        });
        Some(cut.context("a record is longer than its batch").map(|(record, later)| {
            rest = later;
            record
        }))
    })
}
