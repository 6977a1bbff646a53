//! Replication: when a record is safe, and which replicas are in sync.
//!
//! A partition is a log that several brokers each hold a copy of. One replica, the leader, takes
//! the writes, and the followers fetch from it as a consumer would. A follower sends no
//! acknowledgement. By asking for offset 7, it tells the leader that it holds everything below 7.
//!
//! Waiting for every replica would let one dead broker stop all writes, so the leader waits only
//! for the *in-sync replicas* (ISR). The offset below which they all hold every record is the *high
//! watermark*. Consumers read only below it, and an `acks=all` write is answered once the high
//! watermark has passed it. A new leader is normally chosen from the ISR, so such records survive a
//! failover.
//!
//! ```text
//! offset       0 1 2 3 4 5 6
//! leader       # # # # # # #   log end 7
//! follower A   # # # # #       in the ISR, and fetches from 5: the high watermark is 5
//! follower B   # #             out of the ISR, so nobody waits for it
//! ```
//!
//! # States
//!
//! | A follower | When |
//! |---|---|
//! | Leaves the ISR | It has not caught up for `replica.lag.time.max.ms` (30 s by default) |
//! | Joins the ISR | It has reached the high watermark and the start of the leader's epoch |
//!
//! The leader only proposes these changes, with AlterPartition, and the controller decides
//! (KIP-497). Until the leader hears back, it waits for the members of both the old and the
//! proposed ISR. So a leader that has been replaced without knowing it cannot shrink the ISR to
//! itself and go on acknowledging writes. The controller also takes fenced brokers out by itself.
//!
//! While the ISR is smaller than `min.insync.replicas`, `acks=all` writes are refused, and the high
//! watermark stands still whatever a write's `acks` (KIP-966). A `min.insync.replicas` above the
//! number of replicas counts as that number.
//!
//! Every batch carries the epoch of the leader that appended it, and a fetch names the follower's
//! last such epoch. From that the leader can tell where their logs diverge, and the follower
//! truncates to there (the idea of KIP-101 and KIP-279).
//!
//! # In Kafka
//!
//! | File | Holds | Kafka's class |
//! |---|---|---|
//! | `manager.rs` | A broker's replicas, and reads and writes | `ReplicaManager` |
//! | `partition.rs` | One replica, its appends and truncation | `Partition`, `UnifiedLog` |
//! | `leadership.rs` | The ISR and the high watermark | `Partition`, `Replica` |
//! | `producers.rs` | Checks on transactional writes | `ProducerAppendInfo` |
//! | `selector.rs` | Reading from a follower (KIP-392) | `RackAwareReplicaSelector` |
//! | `upkeep.rs` | Segments, retention and compaction | `UnifiedLog`, `LogCleaner` |
//!
//! This module sends no messages. The fetches and AlterPartition requests are in `broker`.
//!
//! # Where it departs
//!
//! - A broker has one log directory, and a partition has no leader recovery state.
//! - Cleaning takes no time, and there is no tiered storage.
//! - Repeated offset commits are forgotten before the cleaner would remove them, to save memory.

mod leadership;
mod manager;
mod partition;
mod producers;
mod reading;
mod selector;
mod upkeep;

pub use leadership::{FollowerProgress, Leadership};
pub use manager::ReplicaManager;
pub use partition::Partition;
pub(crate) use producers::VerificationGuard;
