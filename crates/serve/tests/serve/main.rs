//! Kafka's wire protocol against a served cluster, in simulated time.

mod bad_input;
mod faults;
mod following;
mod groups;
mod records;
mod wire;
