//! How large a compressed batch is.
//!
//! A codec works on all of a batch's records at once, and leaves its header alone. Records have no
//! real bytes here, so their size follows from a stated ratio. That is a property of the data: it
//! is the same for every codec, and holds too when a leader compresses the batch.

use serde::{Deserialize, Serialize};

use super::{BATCH_OVERHEAD_BYTES, Batch, Record};
use crate::config::Codec;

/// A codec saves by referring back to what it has seen, so a batch's first bytes stay as they are.
const INCOMPRESSIBLE_BYTES: u64 = 100;

/// How many times smaller a codec makes a producer's records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CompressionRatio {
    /// At least 100.
    pub hundredths: u32,
}

/// What is assumed of a producer that states no ratio.
impl Default for CompressionRatio {
    fn default() -> Self {
        Self { hundredths: 400 }
    }
}

/// The codec's own header and trailer.
fn framing_bytes(codec: Codec) -> u64 {
    match codec {
        Codec::None => 0,
        Codec::Gzip => 18,
        Codec::Snappy => 20,
        Codec::Lz4 => 15,
        Codec::Zstd => 9,
    }
}

impl Batch {
    /// What its records take before compression, without the header.
    pub fn uncompressed_bytes(&self) -> u64 {
        self.records.iter().map(|record| u64::from(record.size)).sum()
    }

    /// Its size if it held records that take this many bytes before compression.
    pub(crate) fn size_for(&self, uncompressed: u64) -> u32 {
        let stored = if self.codec == Codec::None || uncompressed == 0 {
            uncompressed
        } else {
            let kept = uncompressed.min(INCOMPRESSIBLE_BYTES);
            let ratio = u64::from(self.compression_ratio.hundredths.max(100));
            framing_bytes(self.codec) + kept + ((uncompressed - kept) * 100).div_ceil(ratio)
        };
        u32::try_from(stored + u64::from(BATCH_OVERHEAD_BYTES)).unwrap_or(u32::MAX)
    }

    /// Its size if it held only these records.
    pub(crate) fn size_with<'a>(&self, records: impl Iterator<Item = &'a Record>) -> u32 {
        self.size_for(records.map(|record| u64::from(record.size)).sum())
    }
}
