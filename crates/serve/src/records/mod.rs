//! Record batches, between the wire and the model.
//!
//! As in Kafka, a batch is stored as its producer sent it, and consumers get those very bytes. The
//! model is given what its rules look at: each record's key, timestamp and size.

mod attempts;
mod compression;
mod fetched;
mod header;
mod produced;
mod storage;

pub(crate) use attempts::{Attempt, Attempts};
pub(crate) use fetched::write_entry;
pub(crate) use produced::{Allowance, ProducedBatch};
pub(crate) use storage::Storage;
