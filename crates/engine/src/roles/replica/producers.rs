//! A leader's checks on a transaction's batches and markers, and its answer to DescribeProducers.

use super::Partition;
use crate::errors::ErrorCode;
use crate::ids::{Cause, Offset, ProducerIdAndEpoch};
use crate::internal_topics::TransactionVersion;
use crate::kernel::Context;
use crate::log::{Batch, Marker, ProducerEntry, ProducerStamp};
use crate::protocol::ActiveProducer;
use crate::time::Millis;

/// What a leader keeps from asking about a V1 producer's first write until the producer's next
/// batch or marker is appended (`VerificationStateEntry`).
#[derive(Clone, Copy, Debug, Hash)]
pub(super) struct Verification {
    guard: VerificationGuard,
    epoch: i16,
    /// The producer may have later batches in flight, which must not overtake one that is refused.
    lowest_sequence: i32,
    pub since: Millis,
}

/// Tells one verification of a producer from the next, by where the log ended when it began.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct VerificationGuard(Offset);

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

    pub(crate) fn start_verification(
        &mut self,
        ctx: &Context,
        stamp: ProducerStamp,
    ) -> VerificationGuard {
        let new = Verification {
            guard: VerificationGuard(self.log(ctx).end_offset()),
            epoch: stamp.producer_epoch,
            lowest_sequence: stamp.base_sequence,
            since: ctx.now(),
        };
        let held = self.verifications.get_or_insert_with(stamp.producer_id, || new);
        if new.epoch > held.epoch
            || new.epoch == held.epoch && new.lowest_sequence < held.lowest_sequence
        {
            (held.epoch, held.lowest_sequence) = (new.epoch, new.lowest_sequence);
        }
        held.guard
    }

    /// Refuses a verified write if a marker has come meanwhile. It would open a transaction that
    /// the coordinator knows nothing of.
    pub(crate) fn check_guard(
        &self,
        producer: ProducerIdAndEpoch,
        guard: VerificationGuard,
    ) -> Result<(), (ErrorCode, Cause)> {
        let is_verified = self.verifications.get(&producer.id).is_some_and(|it| it.guard == guard);
        if self.has_ongoing_transaction(producer)? || is_verified {
            return Ok(());
        }
        let marker = self.producers.get(producer.id).and_then(|known| known.last_marker);
        Err((ErrorCode::InvalidTxnState, marker.and_then(|it| it.cause)))
    }

    /// Checks a batch's producer before the batch is appended. Returns none for a new batch, and for
    /// a duplicate the offset at which it was appended before.
    pub(super) fn check_stamp(
        &self,
        batch: &Batch,
        stamp: ProducerStamp,
        count: u32,
    ) -> Result<Option<Offset>, ErrorCode> {
        // An unknown producer may start at any sequence: its earlier batches may have been deleted.
        // A V2 transaction, though, begins in a new epoch, so it must start at 0.
        let latest_start =
            match (&batch.transactional_id, self.verifications.get(&stamp.producer_id)) {
                (None, _) => i32::MAX,
                (Some(_), Some(verification)) => verification.lowest_sequence,
                (Some(_), None) => 0,
            };
        let original = self.producers.check(stamp, count, latest_start)?;
        let is_in_transaction = self.transactions.open.contains_key(&stamp.producer_id);
        if original.is_none() && is_in_transaction && batch.transactional_id.is_none() {
            return Err(ErrorCode::InvalidTxnState);
        }
        Ok(original)
    }

    /// Checks a marker before it is appended. A marker may come twice, but must not come from a
    /// coordinator that has been replaced. Nor may it end a later transaction than its own, which
    /// only V2 can tell.
    pub(crate) fn check_marker(
        &self,
        producer: ProducerIdAndEpoch,
        marker: Marker,
        version: TransactionVersion,
    ) -> Result<(), ErrorCode> {
        let is_ongoing = self.has_ongoing_transaction(producer).map_err(|(error, _)| error)?;
        if is_ongoing && version == TransactionVersion::V2 {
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
