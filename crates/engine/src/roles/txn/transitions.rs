//! How each request changes a transactional id's state (`TransactionMetadata`).

use crate::collections::SortedSet;
use crate::errors::ErrorCode;
use crate::ids::{HostId, ProducerIdAndEpoch, TopicPartition};
use crate::internal_topics::{TransactionMetadata, TransactionState, TransactionVersion};
use crate::notes::Ending;
use crate::time::Millis;

/// The last epoch is kept for the markers that end a producer id's last transaction.
const LAST_USABLE_EPOCH: i16 = i16::MAX - 1;

/// Gives an unused producer id, if the broker has one.
pub(super) type NewProducerId<'a> = &'a mut dyn FnMut() -> Option<i64>;

impl TransactionMetadata {
    /// The state after InitProducerId: the next epoch, which fences the previous producer, or a new
    /// producer id if there is no epoch left. `before` must have no transaction under way.
    ///
    /// A producer that says which epoch it has (KIP-360) gets the next one only if nobody has taken
    /// its place. If it repeats the request, it gets the same answer.
    pub(super) fn initialized(
        before: Option<&Self>,
        current: Option<ProducerIdAndEpoch>,
        owner: HostId,
        timeout: Millis,
        new_id: NewProducerId,
    ) -> Result<Self, ErrorCode> {
        let last_epoch = before.and(current).map(|it| it.epoch);
        let producer = match before {
            Some(before) if last_epoch.is_some_and(|epoch| epoch != before.producer.epoch) => {
                if last_epoch != before.last_epoch {
                    return Err(ErrorCode::ProducerFenced);
                }
                before.producer
            }
            Some(&Self { producer, .. }) if producer.epoch < LAST_USABLE_EPOCH => {
                ProducerIdAndEpoch { epoch: producer.epoch + 1, ..producer }
            }
            _ => ProducerIdAndEpoch {
                id: new_id().ok_or(ErrorCode::CoordinatorLoadInProgress)?,
                epoch: 0,
            },
        };
        Ok(Self {
            producer,
            next_producer_id: None,
            previous_producer_id: before.map(|it| it.producer.id).filter(|id| *id != producer.id),
            last_epoch,
            version: TransactionVersion::V2,
            was_overruled: false,
            timeout,
            state: TransactionState::Empty,
            partitions: SortedSet::new(),
            started_at: None,
            updated_at: 0,
            owner,
            cause: None,
        })
    }

    /// Whether the producer has this id's producer id, or the one whose epochs have just run out.
    pub(super) fn knows(&self, producer: ProducerIdAndEpoch) -> bool {
        producer.id == self.producer.id
            || self.previous_producer_id == Some(producer.id) && producer.epoch >= LAST_USABLE_EPOCH
    }

    /// Refuses any producer id and epoch but the current ones.
    pub(super) fn check_producer(&self, producer: ProducerIdAndEpoch) -> Result<(), ErrorCode> {
        if producer.id != self.producer.id {
            Err(ErrorCode::InvalidProducerIdMapping)
        } else if producer.epoch != self.producer.epoch {
            Err(ErrorCode::ProducerFenced)
        } else {
            Ok(())
        }
    }

    /// Checks that the producer has added these partitions to a transaction that is still open.
    pub(super) fn verify(
        &self,
        producer: ProducerIdAndEpoch,
        partitions: &[TopicPartition],
    ) -> Result<(), ErrorCode> {
        self.check_producer(producer)?;
        if self.state.is_prepared() {
            Err(ErrorCode::ConcurrentTransactions)
        } else if partitions.iter().all(|it| self.partitions.contains(it)) {
            Ok(())
        } else {
            Err(ErrorCode::TransactionAbortable)
        }
    }

    /// The state after AddPartitionsToTxn, or None if the transaction already has these partitions.
    /// Must not be called on a prepared transaction.
    pub(super) fn with_partitions(
        &self,
        producer: ProducerIdAndEpoch,
        added: &[TopicPartition],
        now: Millis,
    ) -> Result<Option<Self>, ErrorCode> {
        let is_ongoing = self.state == TransactionState::Ongoing;
        self.check_producer(producer)?;
        if is_ongoing && added.iter().all(|it| self.partitions.contains(it)) {
            Ok(None)
        } else {
            Ok(Some(Self {
                state: TransactionState::Ongoing,
                partitions: self.partitions.iter().chain(added).cloned().collect(),
                started_at: self.started_at.filter(|_| is_ongoing).or(Some(now)),
                ..self.clone()
            }))
        }
    }

    /// Whether an EndTxn has anything left to do. Every ending bumps the epoch, so a request from
    /// one epoch back is taken for a retry, even if it was a timeout that ended the transaction.
    /// Must not be called on a prepared transaction.
    pub(super) fn check_end(
        &self,
        producer: ProducerIdAndEpoch,
        commit: bool,
    ) -> Result<bool, ErrorCode> {
        use TransactionState::*;
        let was_rotated = self.previous_producer_id == Some(producer.id)
            && (producer.epoch, self.producer.epoch) == (LAST_USABLE_EPOCH, 0);
        let is_retry = was_rotated || producer.epoch == self.producer.epoch - 1;
        let is_current = producer == self.producer;
        match self.state {
            _ if producer.id != self.producer.id && !was_rotated => {
                Err(ErrorCode::InvalidProducerIdMapping)
            }
            Ongoing if is_current => Ok(true),
            Empty | CompleteCommit | CompleteAbort if is_current && commit => {
                Err(ErrorCode::InvalidTxnState)
            }
            Empty | CompleteCommit | CompleteAbort if is_current => Ok(true),
            Empty | Ongoing => Err(ErrorCode::ProducerFenced),
            _ if !is_retry => Err(ErrorCode::ProducerFenced),
            state if state.is_commit() != commit => Err(ErrorCode::InvalidTxnState),
            _ => Ok(false),
        }
    }

    /// The same for a V1 EndTxn from the current producer. Only the state can tell of a retry.
    pub(super) fn check_v1_end(&self, commit: bool) -> Result<bool, ErrorCode> {
        match self.state {
            TransactionState::Ongoing => Ok(true),
            TransactionState::CompleteCommit if commit => Ok(false),
            TransactionState::CompleteAbort if !commit => Ok(false),
            _ => Err(ErrorCode::InvalidTxnState),
        }
    }

    /// With V1 a producer's own endings leave its epoch alone. So its EndTxn is never taken for a
    /// retry if it was the coordinator that bumped the epoch.
    pub(super) fn fences_v1_end(&self, producer: ProducerIdAndEpoch) -> bool {
        self.was_overruled && producer.id == self.producer.id && producer != self.producer
    }

    /// The state once the outcome is decided. With V2 the epoch is bumped, and the markers carry
    /// the new one, so that each partition refuses late writes of this transaction (KIP-890).
    pub(super) fn prepared(
        &self,
        ending: Ending,
        version: TransactionVersion,
        now: Millis,
        new_id: NewProducerId,
    ) -> Result<Self, ErrorCode> {
        let mut next = Self { version, ..self.clone() };
        if version == TransactionVersion::V2 {
            if self.producer.epoch >= LAST_USABLE_EPOCH {
                next.next_producer_id = Some(new_id().ok_or(ErrorCode::CoordinatorLoadInProgress)?);
            }
            next.producer.epoch = self.producer.epoch.saturating_add(1);
            next.last_epoch = Some(self.producer.epoch);
        }
        if self.state != TransactionState::Ongoing {
            next.started_at = Some(now);
        }
        next.was_overruled = matches!(ending, Ending::TimedOut(_) | Ending::Fenced(_));
        next.state = match ending {
            Ending::Commit(_) => TransactionState::PrepareCommit,
            _ => TransactionState::PrepareAbort,
        };
        Ok(next)
    }

    /// The state once every marker is written.
    pub(super) fn completed(&self) -> Self {
        Self {
            producer: self.next_producer(),
            previous_producer_id: self.next_producer_id.map(|_| self.producer.id),
            next_producer_id: None,
            state: if self.state.is_commit() {
                TransactionState::CompleteCommit
            } else {
                TransactionState::CompleteAbort
            },
            partitions: SortedSet::new(),
            ..*self
        }
    }

    /// The producer id and epoch for the producer's next transaction.
    pub(super) fn next_producer(&self) -> ProducerIdAndEpoch {
        self.next_producer_id.map_or(self.producer, |id| ProducerIdAndEpoch { id, epoch: 0 })
    }

    /// When the id will have been unused for `expiration`. None while a transaction is unfinished.
    pub(super) fn forgotten_at(&self, expiration: Millis) -> Option<Millis> {
        (!self.state.is_unfinished()).then_some(self.updated_at + expiration)
    }

    /// When the transaction will have been open for longer than its timeout. None unless it is
    /// Ongoing.
    pub fn expires_at(&self) -> Option<Millis> {
        self.started_at
            .filter(|_| self.state == TransactionState::Ongoing)
            .map(|at| at + self.timeout + 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_producer_id_is_replaced_when_its_epochs_run_out() {
        let mut last =
            TransactionMetadata::initialized(None, None, HostId(1), 1, &mut || Some(7)).unwrap();
        (last.producer.epoch, last.state) = (LAST_USABLE_EPOCH, TransactionState::Ongoing);
        let prepared = last
            .prepared(Ending::Commit(HostId(1)), TransactionVersion::V2, 0, &mut || Some(8))
            .unwrap();
        assert_eq!(prepared.producer, ProducerIdAndEpoch { id: 7, epoch: i16::MAX });
        let completed = prepared.completed();
        assert_eq!(completed.producer, ProducerIdAndEpoch { id: 8, epoch: 0 });
        assert_eq!(completed.check_end(last.producer, true), Ok(false));
        assert_eq!(completed.check_end(last.producer, false), Err(ErrorCode::InvalidTxnState));
    }
}
