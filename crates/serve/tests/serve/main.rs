//! Kafka's wire protocol against a served cluster, in simulated time.

mod bad_input;
mod configs;
mod faults;
mod following;
mod groups;
mod records;
mod topics;
mod transactions;
mod wire;
