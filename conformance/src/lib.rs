//! Runs scripts on real Kafka, stores what happened, and holds the engine to it.
//!
//! Recording needs Linux and Kafka. Replaying a recording on the engine needs neither:
//!
//! ```
//! use highwater_conformance::catalog::Script;
//! use highwater_conformance::compare;
//!
//! let script = Script::open("acks-1-loses".as_ref())?;
//! // This fails, with the differences, unless some seed reproduces each recorded run.
//! let agreement = compare::check(&script, compare::SEEDS)?;
//! assert!(agreement.runs > 0 && agreement.matching_replays >= agreement.runs);
//! # anyhow::Ok(())
//! ```

pub mod catalog;
pub mod compare;
pub mod generator;
mod kafka_tool;
pub mod monitoring;
#[cfg(target_os = "linux")]
pub mod real;
pub mod recordable;
pub mod recording;
pub mod served;
