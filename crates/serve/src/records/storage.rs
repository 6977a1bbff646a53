//! Counts the memory that real clients' records take, which is all the storage there is.

use std::rc::{Rc, Weak};

use highwater_engine::inspect::BYTES_PER_RECORD;
use highwater_engine::log::{Batch, Record};
use highwater_session::Session;

use crate::limits::{MODEL_BYTES, STORED_BYTES};

#[derive(Default)]
pub(crate) struct Storage {
    /// Each batch that was taken in, and what it weighs. It is gone once no log holds it.
    batches: Vec<(Weak<Vec<u8>>, usize)>,
    bytes: usize,
}

impl Storage {
    /// Counts the batch, unless there is no room for it.
    pub(crate) fn admit(&mut self, batch: &Batch, session: &Session) -> bool {
        let text = |it: &Record| {
            [&it.key, &it.value].into_iter().flatten().map(|it| it.len()).sum::<usize>()
        };
        let weight = batch.size as usize + batch.records.iter().map(text).sum::<usize>();
        // The second test keeps the list short at little cost, since its capacity doubles.
        if self.bytes + weight > STORED_BYTES || self.batches.len() == self.batches.capacity() {
            self.batches.retain(|(bytes, _)| bytes.strong_count() > 0);
            self.batches.reserve(self.batches.len());
            self.bytes = self.batches.iter().map(|(_, weight)| weight).sum();
        }
        let model = session.memory_bytes() + batch.records.len() as u64 * BYTES_PER_RECORD;
        let fits = self.bytes + weight <= STORED_BYTES && model <= MODEL_BYTES;
        if let Some(bytes) = batch.wire.0.as_ref().filter(|_| fits) {
            self.batches.push((Rc::downgrade(bytes), weight));
            self.bytes += weight;
        }
        fits
    }
}
