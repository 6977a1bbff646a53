//! A transaction coordinator's messages.

use highwater_engine::ids::ProducerIdAndEpoch;
use highwater_engine::inspect::Lane;
use highwater_engine::protocol::{TxnCall, TxnRequest, TxnResult};

use super::Fields;

impl Fields {
    pub(super) fn producer(&mut self, producer: ProducerIdAndEpoch) {
        self.numbers(&[("ProducerId", producer.id), ("ProducerEpoch", producer.epoch.into())]);
    }

    pub(super) fn txn_request(&mut self, request: &TxnRequest) {
        self.add("TransactionalId", &request.id);
        if !matches!(request.call, TxnCall::InitProducerId { .. }) {
            self.producer(request.producer);
        }
        match &request.call {
            TxnCall::InitProducerId { timeout, current } => {
                self.add("TransactionTimeoutMs", timeout);
                current.iter().for_each(|it| self.producer(*it));
            }
            TxnCall::VerifyPartitions(all) => {
                self.add("VerifyOnly", &true);
                all.iter().for_each(|it| self.partition(it, None));
            }
            TxnCall::AddOffsetsToTxn(group) => self.add("GroupId", group),
            TxnCall::AddPartitionsToTxn(all) => all.iter().for_each(|it| self.partition(it, None)),
            TxnCall::EndTxn { commit, .. } => self.add("Committed", commit),
            TxnCall::WriteTxnMarkers { partition, marker, .. } => {
                self.partition(partition, None);
                self.add("TransactionResult", &if marker.is_commit { "COMMIT" } else { "ABORT" });
                self.add("CoordinatorEpoch", &marker.coordinator_epoch);
            }
        }
    }

    /// The lane tells which API it answers, except to a producer.
    pub(super) fn txn_response(&mut self, results: &[TxnResult], lane: Lane) -> &'static str {
        for result in results {
            self.add("ErrorCode", &result.err().map_or("NONE", |(code, _)| code.name()));
            result.iter().filter(|_| lane == Lane::Producer).for_each(|it| self.producer(*it));
        }
        match lane {
            Lane::AddPartitions => "AddPartitionsToTxn",
            Lane::TxnMarkers => "WriteTxnMarkers",
            _ => "Coordinator",
        }
    }
}
