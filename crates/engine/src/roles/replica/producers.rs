//! A leader's checks on a transaction's batches and markers, and its answer to DescribeProducers.

use super::Partition;
use crate::errors::ErrorCode;
use crate::ids::{Cause, ProducerIdAndEpoch};
use crate::log::{Marker, ProducerEntry};
use crate::protocol::ActiveProducer;

impl Partition {
    /// Whether the producer's current transaction has already written to this partition. Fails if
    /// the producer has been fenced by a later epoch.
    pub(crate) fn has_ongoing_transaction(
        &self,
        producer: ProducerIdAndEpoch,
    ) -> Result<bool, (ErrorCode, Cause)> {
        match self.producers.get(producer.id) {
            Some(known) if producer.epoch < known.epoch => {
                Err((ErrorCode::InvalidProducerEpoch, known.last_marker.and_then(|it| it.cause)))
            }
            Some(known) => {
                Ok(producer.epoch == known.epoch
                    && self.transactions.open.contains_key(&producer.id))
            }
            None => Ok(false),
        }
    }

    /// Checks a marker before it is appended. A marker may come twice, but must not end a later
    /// transaction than its own, or come from a coordinator that has been replaced.
    pub(crate) fn check_marker(
        &self,
        producer: ProducerIdAndEpoch,
        marker: Marker,
        forced: bool,
    ) -> Result<(), ErrorCode> {
        if self.has_ongoing_transaction(producer).map_err(|(error, _)| error)? && !forced {
            return Err(ErrorCode::InvalidProducerEpoch);
        }
        match self.producers.get(producer.id).and_then(|known| known.last_marker) {
            Some(last) if last.coordinator_epoch > marker.coordinator_epoch => {
                Err(ErrorCode::TransactionCoordinatorFenced)
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn active_producers(&self) -> Vec<ActiveProducer> {
        let describe = |(&id, known): (&i64, &ProducerEntry)| ActiveProducer {
            producer: ProducerIdAndEpoch { id, epoch: known.epoch },
            coordinator_epoch: known.last_marker.map(|marker| marker.coordinator_epoch),
            last_sequence: known.next_sequence() - 1,
            last_timestamp: known.last_timestamp,
            transaction_start: self.transactions.open.get(&id).map(|open| open.first_offset),
        };
        self.producers.iter().map(describe).collect()
    }
}
