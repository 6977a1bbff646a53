//! What a replica remembers of idempotent producers, so that it can tell a retry from a new batch.

use super::{Batch, Entry, Marker, ProducerStamp};
use crate::collections::SortedMap;
use crate::errors::ErrorCode;
use crate::ids::Offset;
use crate::time::Timestamp;

/// The reason that an idempotent producer may have no more than five requests in flight.
const BATCHES_REMEMBERED: usize = 5;

/// What one replica knows of each producer id, as in Kafka's `ProducerStateManager`. Followers
/// build it from the batches that they copy, so a new leader recognises a retry too.
#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct ProducerStates(SortedMap<i64, ProducerEntry>);

impl ProducerStates {
    /// Updates the producer's state with a batch that has been appended.
    pub(crate) fn remember(&mut self, entry: &Entry<Batch>) {
        let Some(stamp) = entry.payload.stamp else { return };
        let producer = self.0.get_or_default(stamp.producer_id);
        producer.last_timestamp = entry.max_timestamp();
        if std::mem::replace(&mut producer.epoch, stamp.producer_epoch) != stamp.producer_epoch {
            producer.batches.clear();
        }
        producer.last_marker = entry.payload.marker.or(producer.last_marker);

        if stamp.base_sequence < 0 {
            return;
        }
        if producer.batches.len() == BATCHES_REMEMBERED {
            producer.batches.remove(0);
        }
        producer.batches.push(RememberedBatch {
            base_sequence: stamp.base_sequence,
            count: entry.count,
            base_offset: entry.base_offset,
        });
    }

    pub(crate) fn get(&self, producer_id: i64) -> Option<&ProducerEntry> {
        self.0.get(&producer_id)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&i64, &ProducerEntry)> {
        self.0.iter()
    }

    pub(crate) fn contains(&self, producer_id: i64) -> bool {
        self.0.contains_key(&producer_id)
    }

    /// Removes and returns the producer ids that `is_expired`, given their last timestamps.
    pub(crate) fn expire(&mut self, is_expired: &dyn Fn(i64, Timestamp) -> bool) -> Vec<i64> {
        let expired = self.0.iter().filter(|(id, it)| is_expired(**id, it.last_timestamp));
        let expired: Vec<i64> = expired.map(|(id, _)| *id).collect();
        expired.iter().for_each(|id| drop(self.0.remove(id)));
        expired
    }

    /// Checks a batch's epoch and sequence number before the leader appends it. Returns none for a
    /// new batch, and for a duplicate the offset at which it was appended before. An unknown
    /// producer may start at any sequence up to `latest_start`.
    pub(crate) fn check(
        &self,
        stamp: ProducerStamp,
        count: u32,
        latest_start: i32,
    ) -> Result<Option<Offset>, ErrorCode> {
        let Some(producer) = self.0.get(&stamp.producer_id) else {
            return if stamp.base_sequence > latest_start {
                Err(ErrorCode::OutOfOrderSequenceNumber)
            } else {
                Ok(None)
            };
        };
        if stamp.producer_epoch < producer.epoch {
            return Err(ErrorCode::InvalidProducerEpoch);
        }
        if stamp.base_sequence < 0 {
            return Ok(None);
        }
        // A new epoch starts again from sequence 0.
        let (batches, next_sequence) = if stamp.producer_epoch == producer.epoch {
            (&producer.batches[..], producer.next_sequence())
        } else {
            (&[][..], 0)
        };
        match batches
            .iter()
            .find(|batch| (batch.base_sequence, batch.count) == (stamp.base_sequence, count))
        {
            Some(original) => Ok(Some(original.base_offset)),
            None if stamp.base_sequence == next_sequence => Ok(None),
            None => Err(ErrorCode::OutOfOrderSequenceNumber),
        }
    }
}

/// One producer id's epoch and last few batches in this partition (`ProducerStateEntry`).
#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct ProducerEntry {
    pub(crate) epoch: i16,
    batches: Vec<RememberedBatch>,
    pub(crate) last_marker: Option<Marker>,
    pub(crate) last_timestamp: Timestamp,
}

impl ProducerEntry {
    /// After the highest `int` comes 0.
    pub(crate) fn next_sequence(&self) -> i32 {
        let next = |last: &RememberedBatch| last.base_sequence.wrapping_add_unsigned(last.count);
        self.batches.last().map_or(0, next) & i32::MAX
    }
}

#[derive(Clone, Copy, Debug, Hash)]
struct RememberedBatch {
    base_sequence: i32,
    count: u32,
    base_offset: Offset,
}
