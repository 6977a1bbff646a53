//! What coordinators and producers note about a transaction.

use super::NoteKind;
use crate::errors::ClientError;
use crate::ids::{HostId, Text, TopicPartition};
use crate::internal_topics::TransactionState;
use crate::time::Millis;

#[derive(Clone, Debug, Hash)]
pub struct TxnNote {
    /// The `transactional.id`. Empty for a producer that has none.
    pub id: Text,
    pub event: TxnEvent,
}

#[derive(Clone, Debug, Hash)]
pub enum TxnEvent {
    // By the coordinator.
    /// This broker took over a transaction that had not ended.
    Loaded(TransactionState),
    /// Any earlier producer with this id is fenced.
    Initialized { by: HostId, epoch: i16 },
    /// The transaction's first partition was added.
    Began(TopicPartition),
    /// The coordinator chose the outcome. It is final once `__transaction_state` has replicated it.
    Decided(Ending),
    /// Every partition has its marker.
    Completed { commit: bool },
    /// The id was unused for this long (`transactional.id.expiration.ms`), and is forgotten.
    Expired(Millis),

    // By a producer.
    /// One of the producer's methods threw.
    CallFailed { method: &'static str, error: ClientError },
}

/// What ended a transaction. All but `Commit` abort it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ending {
    Commit(HostId),
    Abort(HostId),
    /// `transaction.timeout.ms`
    TimedOut(Millis),
    /// This client called `initTransactions` with the same id.
    Fenced(HostId),
}

impl TxnEvent {
    pub(crate) fn of(self, id: &Text) -> NoteKind {
        NoteKind::Txn(TxnNote { id: id.clone(), event: self })
    }
}
