//! A deterministic, message-level model of Apache Kafka 4.3.
#![deny(clippy::float_arithmetic)]

pub mod audit;
pub mod broker;
pub mod client;
pub mod collections;
pub mod config;
pub mod controller;
pub mod footprint;
pub mod group;
pub mod log;
pub mod metadata;
pub mod protocol;
pub mod raft;
pub mod server;
pub mod share;
pub mod sim;
pub mod txn;
pub mod types;
