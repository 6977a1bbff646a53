//! What scenarios and challenges both ask of a run.

use highwater_session::Session;
pub use highwater_session::drill::changes_nothing;
use highwater_syntax::{self as syntax, Command, Statement};

/// Whether `expect CONDITION` would hold now.
pub fn holds(session: &Session, condition: &str) -> bool {
    match syntax::parse(&format!("expect {condition}")).as_deref() {
        Ok([Statement { command: Command::Expect(condition), .. }]) => session.holds(condition),
        _ => false,
    }
}
