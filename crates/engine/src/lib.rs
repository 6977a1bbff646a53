//! A deterministic, message-level model of Apache Kafka 4.3.1.
//!
//! Brokers, controllers and clients exchange Kafka's own requests over a simulated network, with
//! Kafka's own timeouts. Nothing is scripted: a failover happens because heartbeats stop, a session
//! expires, the controller commits a record, and the brokers fetch it.
//!
//! A caller does four things. It builds a [`World`] from [`specs`], applies [`actions`] to it,
//! reads the [`notes`] that say what was decided and why, and looks inside with [`inspect`].
//!
//! # Example
//!
//! Kill a partition's leader, and find out why another broker took over.
//!
//! ```
//! use highwater_engine::World;
//! use highwater_engine::actions::{Action, Route};
//! use highwater_engine::ids::{NodeId, NoteId, PartitionIndex, TopicPartition};
//! use highwater_engine::notes::{Decision, FencingReason, Note, NoteKind};
//! use highwater_engine::protocol::{AdminRequest, NewTopic};
//! use highwater_engine::specs::{ClusterSpec, NodeSpec};
//!
//! let node = |id| NodeSpec {
//!     name: format!("node{id}").into(),
//!     id: NodeId(id),
//!     is_controller: id == 0,
//!     is_broker: id > 0,
//!     rack: None,
//! };
//! let nodes = (0..=3).map(node).collect();
//! let mut world = World::new(ClusterSpec { nodes, ..ClusterSpec::default() });
//! world.run_until(10_000);
//!
//! // A tool is a client like any other, so its request takes time too.
//! let name = "orders".into();
//! let topic = NewTopic { name, replication_factor: Some(3), ..NewTopic::default() };
//! world.call(Route::AnyBroker, AdminRequest::CreateTopic(topic).into(), 20_000);
//! world.run_until(20_000);
//!
//! let orders = TopicPartition::new(&"orders".into(), PartitionIndex(0));
//! let leader = |world: &World| world.metadata().partition(&orders).unwrap().leader.unwrap();
//! let first = leader(&world);
//! world.apply(Action::Kill(world.node(first).unwrap().id)).unwrap();
//!
//! // The controller cannot tell a dead broker from a slow one, so for a while nothing changes.
//! world.run_until(25_000);
//! assert_eq!(leader(&world), first);
//! world.run_until(35_000);
//! assert_ne!(leader(&world), first);
//!
//! // It waited for `broker.session.timeout.ms`, and its note names the kill as the cause.
//! let notes = world.notes();
//! let is_expiry = |note: &&Note| match note.kind {
//!     NoteKind::Decided(Decision::BrokerFenced { reason, .. }) => {
//!         reason == FencingReason::SessionExpired(9_000)
//!     }
//!     _ => false,
//! };
//! let fencing = notes.since(NoteId::FIRST).map(|(_, note)| note).find(is_expiry).unwrap();
//! let cause = notes.get(fencing.causes[0]).unwrap();
//! assert!(matches!(cause.kind, NoteKind::Action(Action::Kill(_))));
//! ```
//!
//! # Reading the source
//!
//! There are four layers, a folder each, and each uses only those below it.
//! `tests/engine/layers.rs` checks that, and the order of the modules within a layer.
//!
//! | Layer | Holds |
//! |---|---|
//! | `world` | The hosts, the user's actions, the auditor and `inspect` |
//! | `roles` | What Kafka's controllers, brokers and clients do |
//! | `kernel` | The clock, the network and the disks, behind each process's `Context` |
//! | `vocabulary` | Plain data: ids, configs, logs, metadata, requests, notes and timers |
//!
//! To learn how Kafka works, start at `roles/mod.rs`. Each role opens with a short essay. The tests
//! in `transcripts` then show the protocols message by message.
#![deny(clippy::float_arithmetic)]
#![warn(unreachable_pub)]

mod kernel;
mod roles;
#[cfg(test)]
mod transcripts;
mod vocabulary;
mod world;

pub use vocabulary::{
    actions, collections, config, errors, ids, internal_topics, log, metadata, metrics, notes,
    protocol, random, sabotage, sockets, specs, time,
};
use vocabulary::{channels, observations, record_locks, timers};
pub use world::{World, inspect};
