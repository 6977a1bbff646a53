//! Kafka's Java clients, and the small applications that drive them.
//!
//! Kafka has no proxy or router. A client finds out for itself which broker leads each partition,
//! connects to that broker, and looks again when it fails. So an application sees a failover as its
//! client does: an error or a silence, a search for the new leader, and a retry.
//!
//! [`producer`] writes records, [`consumer`] reads them, and [`admin`] serves Kafka's tools. The
//! first two each own a [`NetworkClient`], which is made of the files beside this one. [`outside`]
//! stands in for a real application, which has a client of its own.
//!
//! | File | Holds |
//! |---|---|
//! | `network.rs` | Connections, backoff, throttle times, and the choice of a broker to ask |
//! | `metadata.rs` | The brokers and leaders that the client believes in |
//! | `metadata_refresh.rs` | When it asks for metadata, and when it starts over |
//!
//! # Messages
//!
//! ```text
//! client -> a bootstrap server  Metadata          learns the brokers and the leaders
//! client -> the leader          Produce or Fetch  until an error or a lost connection
//! client -> any known broker    Metadata          again and again, until there is a leader
//! client -> the new leader      Produce or Fetch
//! ```
//!
//! Nobody tells a client that the cluster has changed. It asks when it needs a new topic, loses a
//! connection or gets an error such as `NOT_LEADER_OR_FOLLOWER`, and otherwise after
//! `metadata.max.age.ms` (5 minutes). A dead process's host refuses connections at once. A cut link
//! gives no sign, so a request on it waits out `request.timeout.ms` (30 s).
//!
//! The broker that answers may itself be behind, so the client keeps each partition's leader epoch
//! and never returns to an earlier one (KIP-320). A broker that refuses a request may name the new
//! leader in its answer, which saves the wait for metadata (KIP-951).
//!
//! The first answer replaces `bootstrap.servers` with the cluster's own list. The client goes back
//! to those servers when it can connect to no broker on the list (KIP-899), or has tried for
//! `metadata.recovery.rebootstrap.trigger.ms` (5 minutes) without getting metadata (KIP-1102).
//!
//! # In Kafka
//!
//! `NetworkClient`, with its `DefaultMetadataUpdater`, `ClusterConnectionStates` and `Metadata`.
//!
//! # Where it departs
//!
//! - A client starts in no time, and has no threads. After each input it does all that is due, and
//!   sets a timer for the next thing that will be.
//! - There is no wire format, TLS or authentication. A connection's ApiVersions exchange
//!   costs a round trip, but chooses no versions.
//! - librdkafka is this same code with its own configs. It takes another path only where that
//!   changes the outcome of a failure, which the producer's and the consumer's essays list.

pub(crate) mod admin;
pub(crate) mod consumer;
mod metadata;
mod metadata_refresh;
mod network;
pub(crate) mod outside;
pub(crate) mod producer;

pub(crate) use metadata::KnownTopic;
pub use metadata::{KnownLeader, MetadataCache};
pub use network::NetworkClient;

use crate::time::Millis;

/// librdkafka looks only this often for what has timed out, and for leaders that are down.
const LIBRDKAFKA_SCAN_INTERVAL: Millis = 1_000;
