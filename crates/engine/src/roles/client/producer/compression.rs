//! A producer's guess at how well a topic's records compress (`CompressionRatioEstimator`).
//!
//! A batch's true size is known only once it is closed, so the producer fills it by an estimate.
//! That starts at no saving, and improves by half a percent with each batch. So compressed batches
//! are small at first, and reach `batch.size` only after some hundred and fifty of them.

use crate::config::Codec;
use crate::log::{BATCH_OVERHEAD_BYTES, Batch};

const WHOLE: u64 = 1_000_000;
const IMPROVING_STEP: u64 = 5_000;
const DETERIORATING_STEP: u64 = 50_000;
/// The producer allows for this much more than it expects, in percent.
const MARGIN: u64 = 5;

/// The share of their size that records are expected to keep, in millionths.
#[derive(Clone, Copy, Debug, Hash)]
pub(super) struct CompressionEstimate(u64);

impl Default for CompressionEstimate {
    fn default() -> Self {
        Self(WHOLE)
    }
}

impl CompressionEstimate {
    /// The size that is expected of a batch with so many bytes of records.
    pub(super) fn batch_bytes(self, codec: Codec, uncompressed: u64) -> u64 {
        let stored = match codec {
            Codec::None => uncompressed,
            _ => uncompressed.saturating_mul(self.0 * (100 + MARGIN) / 100) / WHOLE,
        };
        u64::from(BATCH_OVERHEAD_BYTES) + stored
    }

    /// Learns from a batch that is being sent: slowly if it did better, and at once if worse.
    pub(super) fn update(&mut self, batch: &Batch) {
        let Some(observed) = observed_share(batch) else { return };
        if observed > self.0 {
            self.0 = observed.max(self.0 + DETERIORATING_STEP);
        } else {
            self.0 = observed.max(self.0.saturating_sub(IMPROVING_STEP));
        }
    }

    /// Starts over, after a batch has turned out too large for the broker.
    pub(super) fn reset(&mut self, too_large: &Batch) {
        self.0 = observed_share(too_large).unwrap_or(WHOLE).max(WHOLE);
    }
}

/// None for a batch that is not compressed, or is empty.
fn observed_share(batch: &Batch) -> Option<u64> {
    let batch = Some(batch).filter(|batch| batch.codec != Codec::None)?;
    (u64::from(batch.size - BATCH_OVERHEAD_BYTES) * WHOLE).checked_div(batch.uncompressed_bytes())
}
