//! The lowest layer: plain data that every role shares. Nothing here sends a message or sets a
//! timer.
//!
//! Notes, timers and observations are closed enums that name things from every role. That is the
//! price of a world that can be cloned: there are no callbacks or trait objects for a role to add
//! its own with.

pub mod actions;
pub(crate) mod channels;
pub mod collections;
pub mod config;
pub mod errors;
pub mod ids;
pub mod internal_topics;
pub mod log;
pub mod metadata;
pub mod metrics;
pub mod notes;
pub(crate) mod observations;
pub mod protocol;
pub mod random;
pub(crate) mod record_locks;
pub mod sabotage;
pub mod sockets;
pub mod specs;
pub mod time;
pub(crate) mod timers;
