//! Runs scripts on the model of Kafka.
//!
//! A run is its script. A [`Session`] boots the cluster that a script describes, and runs its lines as
//! simulated time passes. A click in the page is one more line, which [`Session::act`] writes into the
//! script at that moment. So the script alone gives the same run again, and that is all that a link,
//! Undo or a rewind needs.
//!
//! From the bottom up, each part using only those before it:
//!
//! - [`Refusal`] and [`Warning`] say what is wrong with a line. A refused line changes nothing.
//! - [`tools`] are Kafka's command-line tools, as clients of the simulated cluster.
//! - [`rewrite`] changes a script's text: one setting, or its secrets.
//! - [`monitoring`] samples the processes' metrics, and fires alerts.
//! - [`Session`] runs one scene, and reads facts from it.
//! - [`drill`] reads a drill from a script, and judges how a session has dealt with it.
//! - [`timeline`] keeps copies of a session, so that a run can be rewound, forked and undone.
//!
//! ```
//! use highwater_session::Session;
//!
//! let mut session = Session::new("topic orders assignment=1:2:3", None)?;
//! session.finish();
//! assert_eq!(session.fact("leader orders-0")?, "1");
//!
//! // The controller notices a dead broker only when its session expires.
//! session.act("kill b1")?;
//! session.advance(session.now() + 1_000, u32::MAX);
//! assert_eq!(session.fact("leader orders-0")?, "1");
//! session.advance(session.now() + 15_000, u32::MAX);
//! assert_eq!(session.fact("leader orders-0")?, "2");
//!
//! assert_eq!(session.script(), "topic orders assignment=1:2:3\nkill b1\n");
//! # Ok::<(), highwater_session::Refusal>(())
//! ```

#![warn(unreachable_pub)]

#[macro_use]
extern crate highwater_macros;

pub mod config_entries;
mod configs;
pub mod drill;
mod exception;
mod memory_use;
pub mod monitoring;
mod partition_limit;
mod refusal;
pub mod rewrite;
pub mod served;
mod session;
pub mod timeline;
pub mod tools;
mod uuid;
mod warning;

pub use exception::{Exception, broker_message};
pub use memory_use::MemoryUse;
pub use refusal::{NameKind, Refusal, RefusalReason};
pub use session::{
    Activity, Client, Expectation, Job, Joining, MEMORY_LIMIT_BYTES, Output, OutputKind,
    REACTION_MS, Session, Step, Value, Verdict, engine_library, script_partition,
};
pub use uuid::uuid_text;
pub use warning::Warning;
