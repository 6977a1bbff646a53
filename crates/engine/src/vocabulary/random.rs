//! Random streams. Each host and connection has its own, so that one edit disturbs little else.

use std::hash::{Hash, Hasher};

use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use crate::ids::Uuid;

/// A stream of random numbers that follows from the run's seed alone.
#[derive(Clone, Debug)]
pub struct Random(SplitMix64);

/// The generator hides its state, so its next number is hashed in the state's place.
impl Hash for Random {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.0.clone().next_u64());
    }
}

impl Random {
    /// One of the seed's streams. Different `labels` give different streams.
    pub fn new(seed: u64, labels: impl IntoIterator<Item = u64>) -> Self {
        let root = SplitMix64::seed_from_u64(seed).next_u64();
        Self(SplitMix64::seed_from_u64(labels.into_iter().fold(root, mix)))
    }

    /// A number in `0..bound`, or 0 when the range is empty.
    pub fn below(&mut self, bound: u64) -> u64 {
        self.0.next_u64() % bound.max(1)
    }

    /// A number in `low..=high`.
    pub fn between(&mut self, low: u64, high: u64) -> u64 {
        low + self.below(high.saturating_sub(low) + 1)
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len() as u64) as usize)
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last as u64 + 1) as usize);
        }
    }

    pub(crate) fn uuid(&mut self) -> Uuid {
        // Kafka avoids ids that print with a leading dash, which a set top bit could give.
        Uuid(self.0.next_u64() >> 1, self.0.next_u64())
    }

    /// Kafka's exponential backoff: doubles per attempt up to `max`, with 20% jitter.
    pub(crate) fn backoff(&mut self, base: u64, max: u64, attempts: u32) -> u64 {
        if base >= max {
            return max;
        }
        let delay = base.saturating_mul(1 << attempts.min(20)).min(max);
        self.between(delay - delay / 5, delay + delay / 5).min(max)
    }
}

/// Folds a value into a running FNV-style hash.
pub(crate) fn mix(hash: u64, value: u64) -> u64 {
    (hash.rotate_left(23) ^ value).wrapping_mul(0x0000_0100_0000_01b3)
}
