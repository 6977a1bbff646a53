//! Kafka's protocols, as transcripts of the messages that cross the network.
//!
//! Each test does something to a tiny cluster, and shows what its hosts then say to each other:
//!
//! ```text
//! 45   b1 -> b2   Fetch orders-0 offset=2 last_epoch=0              a request arrives at b2
//! 50   b1 <- b2   Fetch orders-0 diverging_epoch=0 end_offset=1     its response arrives at b1
//! 50   b1         Truncated orders-0 from=2 to=1                    b1 notes what it does
//! ```
//!
//! The number is the milliseconds since the test began to watch. A message is shown when it
//! arrives, and a hop takes 5 ms. A fetch or a heartbeat that says the same as the one before it is
//! left out. Controllers are `c0`, `c1`…, brokers `b1`…, producers `p1`…, a tool is `admin`, and
//! consumers have people's names. A line of `quorum` is a controller's decision, at the moment when
//! it is committed.
//!
//! Two settings are not Kafka's defaults: `min.insync.replicas` is 2, and an idle controller writes
//! no no-op records.
//!
//! `UPDATE_EXPECT=1 cargo test -p highwater-engine --lib --features sabotage` rewrites the
//! transcripts. Check every changed line against Kafka's source before you keep it.

mod classic_groups;
mod consumer_groups;
mod harness;
mod quotas;
mod raft;
mod replication;
#[cfg(feature = "sabotage")]
mod sabotage;
mod share_groups;
mod transactions;
mod transactions_v1;
