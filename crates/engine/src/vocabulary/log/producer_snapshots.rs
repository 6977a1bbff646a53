//! Snapshots of producer state on disk. They let a replica remember a producer after a restart,
//! even if retention has deleted the producer's batches.

use std::rc::Rc;

use super::{Batch, Log, ProducerStates, TransactionIndex};
use crate::ids::Offset;

/// Kafka has one for each segment, but a truncation seldom reaches past the last few.
const SNAPSHOTS_KEPT: usize = 3;

/// A replica's snapshots, oldest first, each with the offset at which it was taken. A replica takes
/// one when a segment rolls and when the broker stops.
#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct ProducerSnapshots(Vec<(Offset, Rc<(ProducerStates, TransactionIndex)>)>);

impl ProducerSnapshots {
    pub(crate) fn take(
        &mut self,
        log_end: Offset,
        producers: &ProducerStates,
        transactions: &TransactionIndex,
    ) {
        if self.0.last().is_none_or(|(offset, _)| *offset < log_end) {
            self.0.drain(..self.0.len().saturating_sub(SNAPSHOTS_KEPT - 1));
            let state = (producers.clone(), transactions.clone());
            self.0.push((log_end, Rc::new(state)));
        }
    }

    /// Rebuilds the state from the latest snapshot that lies within the log, and the batches after
    /// it. Like Kafka, it discards a snapshot at the log's start.
    pub(crate) fn restore(&mut self, log: &Log<Batch>) -> (ProducerStates, TransactionIndex) {
        self.0.retain(|(offset, _)| log.start_offset() < *offset && *offset <= log.end_offset());
        let (from, state) = self.0.last().cloned().unwrap_or_default();
        let (mut producers, mut transactions) = Rc::unwrap_or_clone(state);
        for entry in log.read_from(from) {
            producers.remember(entry);
            transactions.remember(entry);
        }
        transactions.delete_before(log.start_offset());
        (producers, transactions)
    }
}
