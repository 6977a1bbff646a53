//! The RPCs of transactions: with a transaction coordinator, and from it to the leaders.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::errors::ErrorCode;
use crate::ids::{Cause, LeaderEpoch, NodeId, Offset, ProducerIdAndEpoch, Text, TopicPartition};
use crate::internal_topics::{TransactionMetadata, TransactionVersion};
use crate::log::Marker;
use crate::time::{Millis, Timestamp};

/// One call about one transactional id. A broker gathers several of one kind into a request.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct TxnRequest {
    /// The `transactional.id`.
    pub id: Text,
    pub producer: ProducerIdAndEpoch,
    pub call: TxnCall,
    pub cause: Cause,
}

/// Which of the transaction APIs is called, with the fields that only it has.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub enum TxnCall {
    /// Gets the producer its id and a new epoch, which fences any earlier producer.
    InitProducerId {
        timeout: Millis,
        /// What a producer has now, if it asks for a new epoch to go on after an error (KIP-360).
        current: Option<ProducerIdAndEpoch>,
    },
    /// Tells the coordinator where markers will be needed. A partition's leader sends it for the
    /// producer (KIP-890), and a V1 producer sends it itself.
    AddPartitionsToTxn(Vec<TopicPartition>),
    /// A leader asks whether a V1 producer has added these (AddPartitionsToTxn with `VerifyOnly`).
    VerifyPartitions(Vec<TopicPartition>),
    /// A V1 producer adds the partition of `__consumer_offsets` that holds this group.
    AddOffsetsToTxn(Text),
    EndTxn {
        commit: bool,
        version: TransactionVersion,
        /// The model's librdkafka client ends its transactions as V2, but is fenced as V1 is.
        is_fenced_as_v1: bool,
    },
    /// A V1 marker, as an operator's is, has the epoch of the transaction that it ends.
    WriteTxnMarkers { partition: TopicPartition, marker: Marker, version: TransactionVersion },
}

impl TxnCall {
    pub(crate) fn api_name(&self) -> &'static str {
        match self {
            Self::InitProducerId { .. } => "InitProducerId",
            Self::AddPartitionsToTxn(_) | Self::VerifyPartitions(_) => "AddPartitionsToTxn",
            Self::AddOffsetsToTxn(_) => "AddOffsetsToTxn",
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
