//! What `__transaction_state` holds about a transactional id.

use serde::{Deserialize, Serialize};

use crate::collections::SortedSet;
use crate::ids::{Cause, HostId, ProducerIdAndEpoch, TopicPartition};
use crate::time::Millis;

/// A transactional id's producer, and the state of its current or last transaction.
#[derive(Clone, Debug, Hash)]
pub struct TransactionMetadata {
    pub producer: ProducerIdAndEpoch,
    /// The id that takes over when this transaction completes, because the epochs have run out.
    pub(crate) next_producer_id: Option<i64>,
    pub(crate) previous_producer_id: Option<i64>,
    /// The epoch that the producer had before its own InitProducerId or the end of its transaction
    /// raised it. The producer may still be using it (KIP-360).
    pub(crate) last_epoch: Option<i16>,
    /// How the last transaction was ended.
    pub(crate) version: TransactionVersion,
    /// The coordinator aborted the last transaction unasked, for its timeout or for a new producer.
    pub(crate) was_overruled: bool,
    pub timeout: Millis,
    pub state: TransactionState,
    /// The partitions that the transaction has added. Each must get a marker.
    pub partitions: SortedSet<TopicPartition>,
    pub started_at: Option<Millis>,
    pub(crate) updated_at: Millis,
    /// The client that last initialized it.
    pub owner: HostId,
    /// What last initialized, began or ended it.
    pub cause: Cause,
}

/// Which protocol a client uses for its transactions. The versions of its requests tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TransactionVersion {
    /// The client adds its partitions itself, and keeps its epoch from one transaction to the next.
    V1,
    /// A leader adds its partition, and each transaction ends with a new epoch (KIP-890).
    V2,
}

/// A transaction goes from `Ongoing` through a `Prepare` state, which fixes its outcome, to the
/// matching `Complete` state once every partition has its marker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TransactionState {
    Empty,
    Ongoing,
    PrepareCommit,
    PrepareAbort,
    CompleteCommit,
    CompleteAbort,
}

impl TransactionState {
    pub const NAMES: [&str; 6] =
        ["Empty", "Ongoing", "PrepareCommit", "PrepareAbort", "CompleteCommit", "CompleteAbort"];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// The outcome is decided, and markers are being written.
    pub(crate) fn is_prepared(self) -> bool {
        matches!(self, Self::PrepareCommit | Self::PrepareAbort)
    }

    pub(crate) fn is_unfinished(self) -> bool {
        self == Self::Ongoing || self.is_prepared()
    }

    pub fn is_commit(self) -> bool {
        matches!(self, Self::PrepareCommit | Self::CompleteCommit)
    }
}
