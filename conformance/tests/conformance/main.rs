//! Holds the engine to the recordings of real Kafka.

mod generated;
mod monitoring;
mod recordings;
