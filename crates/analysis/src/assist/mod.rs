//! Help for someone who is typing commands: completion, and a manual.
//!
//! Neither has a grammar of its own. They ask the parser what it would take next, the tools for
//! their flags, Kafka's config definitions for names and choices, and the run for what it has.

mod complete;
mod help;
mod names;

pub use complete::{Completion, complete};
pub use help::help;

/// A tool as it is typed.
fn scripts() -> impl Iterator<Item = String> {
    highwater_session::tools::names().map(|name| format!("{name}.sh"))
}
