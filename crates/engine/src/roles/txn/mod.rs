//! The transaction coordinator: one outcome for writes to many partitions.
//!
//! A transactional producer's records go into their partitions at once, like any others. What is
//! decided later is whether they count. The coordinator keeps the list of partitions, records the
//! outcome in `__transaction_state`, and then has a commit or abort *marker* appended to each of
//! them. A `read_committed` consumer stops at the first record whose transaction has no replicated
//! marker yet (the *last stable offset*), and skips aborted records.
//!
//! A transactional id has a producer id and an epoch. A new producer with the same transactional id
//! raises the epoch and aborts what was left open, which *fences* the old producer.
//!
//! # States
//!
//! ```text
//!                    .--> PrepareCommit --markers written--> CompleteCommit
//! Empty --> Ongoing -|
//!                    '--> PrepareAbort ---markers written--> CompleteAbort
//! ```
//!
//! The next transaction goes from either Complete state to Ongoing. Each change is replicated
//! before it takes effect. Once a Prepare record is replicated the outcome is final: a coordinator
//! that takes over finds the record, and sends the markers again. A transaction that stays Ongoing
//! for longer than its `transaction.timeout.ms` is aborted.
//!
//! # Messages
//!
//! | Request | From, to | Effect |
//! |---|---|---|
//! | InitProducerId | Producer to coordinator | A new epoch, and Empty |
//! | AddPartitionsToTxn | Leader to coordinator | Ongoing, before the first append there |
//! | EndTxn | Producer to coordinator | Prepare, and a new epoch |
//! | WriteTxnMarkers | Coordinator to leaders | Complete, once all are replicated |
//!
//! EndTxn is answered before the markers are written. If the next transaction writes before they
//! are, its AddPartitionsToTxn is answered `CONCURRENT_TRANSACTIONS`. The leader retries for a
//! short while, and then leaves it to the producer to retry.
//!
//! # Older clients
//!
//! Most real clients other than Java's use the protocol from before KIP-890, here called V1. The
//! producer sends AddPartitionsToTxn and AddOffsetsToTxn itself, and a leader only asks the
//! coordinator to verify that it did. EndTxn leaves the epoch alone, so the markers have the epoch
//! of the records, and sequence numbers run on into the next transaction. After an error, the
//! producer gets a new epoch by sending InitProducerId with the one that it has (KIP-360). When the
//! coordinator aborts a transaction unasked, it raises the epoch for these producers too.
//!
//! # In Kafka
//!
//! Transactions are KIP-98. The model's own clients use `transaction.version` 2 (KIP-890): the
//! leader adds its partition on the producer's behalf, and every transaction ends with a new epoch,
//! so that a delayed write cannot slip into the next one. The leader's side is in
//! `broker/transactions.rs`.
//!
//! | File | Holds | Kafka's class |
//! |---|---|---|
//! | `coordinator.rs` | Loading shards, routing, checks | `TransactionStateManager` |
//! | `shard.rs` | Deciding, writing and completing | `TransactionCoordinator` |
//! | `transitions.rs` | The state machine | `TransactionMetadata` |
//! | `channel.rs` | Calls between brokers | `TransactionMarkerChannelManager` |
//!
//! # Where it departs
//!
//! - Two-phase commit with an outside coordinator (KIP-939) is not modelled.
//! - If one partition fails its verification, so do the others of the same Produce request.
//! - A shard loads in no time. A failed marker is sent again after 100 ms, where Kafka does not
//!   wait.
//! - Kafka's internal states `PrepareEpochFence` and `Dead` are not states here.

mod channel;
mod coordinator;
mod shard;
mod transitions;

pub(crate) use channel::{CallOrigin, Replies, TxnChannel};
pub(crate) use coordinator::{TransactionCoordinator, TxnBrokerParts};
pub use shard::Transaction;
