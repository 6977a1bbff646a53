//! Kafka's four codecs. `kafka-protocol` decompresses without a bound, so only its compressors are
//! used.

use std::io::Read;

use anyhow::{Context, Result};
use bytes::{Buf, Bytes, BytesMut};
use highwater_engine::config::Codec;
use kafka_protocol::compression::{self, Compressor};

/// By their number in a batch's attributes.
pub(super) const CODECS: [Codec; 5] =
    [Codec::None, Codec::Gzip, Codec::Snappy, Codec::Lz4, Codec::Zstd];

/// Java writes Snappy in xerial's blocks, after this and two version numbers. Others write one block.
const XERIAL_MAGIC: &[u8] = b"\x82SNAPPY\0";
const XERIAL_HEADER_BYTES: usize = 16;

/// None if that would take more than `limit` bytes.
pub(super) fn decompress(codec: Codec, data: Bytes, limit: usize) -> Result<Option<Bytes>> {
    let reader: Box<dyn Read> = match codec {
        Codec::None => return Ok(Some(data).filter(|it| it.len() <= limit)),
        Codec::Snappy => return decompress_snappy(data, limit),
        Codec::Gzip => Box::new(flate2::read::MultiGzDecoder::new(data.reader())),
        Codec::Lz4 => Box::new(lz4::Decoder::new(data.reader())?),
        Codec::Zstd => Box::new(zstd::Decoder::new(data.reader())?),
    };
    let mut plain = Vec::new();
    reader.take(limit as u64 + 1).read_to_end(&mut plain)?;
    Ok((plain.len() <= limit).then(|| plain.into()))
}

fn decompress_snappy(mut data: Bytes, limit: usize) -> Result<Option<Bytes>> {
    let has_blocks = data.starts_with(XERIAL_MAGIC) && data.len() >= XERIAL_HEADER_BYTES;
    let mut plain = Vec::new();
    data.advance(if has_blocks { XERIAL_HEADER_BYTES } else { 0 });
    while data.has_remaining() {
        let length = if has_blocks { data.try_get_u32()? as usize } else { data.len() };
        let block = data.get(..length).context("a Snappy block is cut short")?;
        if plain.len() + snap::raw::decompress_len(block)? > limit {
            return Ok(None);
        }
        plain.extend(snap::raw::Decoder::new().decompress_vec(block)?);
        data.advance(length);
    }
    Ok(Some(plain.into()))
}

pub(super) fn compress(codec: Codec, plain: &[u8], out: &mut BytesMut) -> Result<()> {
    let fill = |buffer: &mut BytesMut| {
        buffer.extend_from_slice(plain);
        Ok(())
    };
    match codec {
        Codec::None => fill(out),
        Codec::Gzip => compression::Gzip::compress(out, fill),
        Codec::Snappy => compression::Snappy::compress(out, fill),
        Codec::Lz4 => compression::Lz4::compress(out, fill),
        Codec::Zstd => compression::Zstd::compress(out, fill),
    }
}
