//! How transactions ended, and what was read or written in them.

use crate::ids::{Offset, ProducerIdAndEpoch, Text, TopicPartition};
use crate::log::RecordId;
use crate::specs::Sink;

/// What a producer, a consumer or a coordinator tells the auditor.
#[derive(Clone, Debug, Hash)]
pub(crate) enum TxnObservation {
    /// `commitTransaction` or `abortTransaction` succeeded.
    Confirmed {
        producer: ProducerIdAndEpoch,
        commit: bool,
    },
    /// This producer id ends a transaction as V1, without a new epoch.
    EndedInSameEpoch(i64),
    /// The coordinator has completed a transaction. The epoch is that of its markers.
    Completed(ProducerIdAndEpoch),
    /// A new coordinator acts on a producer's state that ends at this offset of its log.
    Loaded {
        producer_id: i64,
        log: TopicPartition,
        end: Offset,
    },
    /// A read_committed consumer was given records of the transactional batch at this offset.
    ReadCommitted(TopicPartition, Offset),
    SinkWritten {
        group: Text,
        source: TopicPartition,
        event: RecordId,
        sink: Sink,
    },
}
