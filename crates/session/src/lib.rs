//! Runs scripts on the model: the session, Kafka's command-line tools, and the timeline.

#[macro_use]
extern crate highwater_macros;

mod configs;
mod exception;
mod memory_use;
mod partition_limit;
mod refusal;
pub mod rewrite;
mod session;
pub mod timeline;
pub mod tools;
mod uuid;
mod warning;

pub use exception::Exception;
pub use memory_use::MemoryUse;
pub use refusal::{NameKind, Refusal, RefusalReason};
pub use session::{
    Activity, Client, Expectation, Job, Joining, MEMORY_LIMIT_BYTES, Output, OutputKind,
    REACTION_MS, Session, Step, Value, Verdict,
};
pub use uuid::uuid_text;
pub use warning::Warning;
