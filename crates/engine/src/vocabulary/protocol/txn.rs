//! The RPCs of transactions: with a transaction coordinator, and from it to the leaders.

use std::rc::Rc;

use crate::errors::ErrorCode;
use crate::ids::{Cause, LeaderEpoch, NodeId, Offset, ProducerIdAndEpoch, Text, TopicPartition};
use crate::internal_topics::TransactionMetadata;
use crate::log::Marker;
use crate::time::{Millis, Timestamp};

/// One call about one transactional id. A broker gathers several of one kind into a request.
#[derive(Clone, Debug, Hash)]
pub struct TxnRequest {
    /// The `transactional.id`.
    pub id: Text,
    pub producer: ProducerIdAndEpoch,
    pub call: TxnCall,
    pub cause: Cause,
}

/// Which of the transaction APIs is called, with the fields that only it has.
#[derive(Clone, Debug, Hash)]
pub enum TxnCall {
    /// Gets the producer its id and a new epoch, which fences any earlier producer.
    InitProducerId { timeout: Millis },
    /// Tells the coordinator where markers will be needed. A partition's leader sends it for the
    /// producer (KIP-890).
    AddPartitionsToTxn(Vec<TopicPartition>),
    EndTxn {
        commit: bool,
        /// It is a version from before KIP-890, as librdkafka's is.
        is_legacy: bool,
    },
    /// An operator's marker is `forced`, and does not bump the producer's epoch.
    WriteTxnMarkers { partition: TopicPartition, marker: Marker, forced: bool },
}

impl TxnCall {
    pub(crate) fn api_name(&self) -> &'static str {
        match self {
            Self::InitProducerId { .. } => "InitProducerId",
            Self::AddPartitionsToTxn(_) => "AddPartitionsToTxn",
            Self::EndTxn { .. } => "EndTxn",
            Self::WriteTxnMarkers { .. } => "WriteTxnMarkers",
        }
    }
}

/// The id and epoch that the producer is to use from now on, or why the call failed.
pub type TxnResult = Result<ProducerIdAndEpoch, (ErrorCode, Cause)>;

#[derive(Clone, Debug, Hash)]
pub struct TransactionDescription {
    pub id: Text,
    pub coordinator: NodeId,
    pub metadata: Rc<TransactionMetadata>,
}

/// A producer as one replica remembers it.
#[derive(Clone, Copy, Debug, Hash)]
pub struct ActiveProducer {
    pub producer: ProducerIdAndEpoch,
    pub coordinator_epoch: Option<LeaderEpoch>,
    pub last_sequence: i32,
    pub last_timestamp: Timestamp,
    pub transaction_start: Option<Offset>,
}
