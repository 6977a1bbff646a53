//! What scenarios and challenges both ask of a run.

use highwater_session::Session;
use highwater_session::tools::is_read_only;
use highwater_syntax::{self as syntax, Command, Statement};

/// Whether a line leaves the cluster as it is, and so is no move.
pub fn changes_nothing(command: &Command) -> bool {
    match command {
        Command::Wait(_) | Command::WaitForBackground | Command::WaitUntil { .. } => true,
        Command::Expect(_) | Command::Print(_) | Command::Interrupt => true,
        Command::Tool { name, args, .. } => is_read_only(name, args),
        _ => command.only_presents(),
    }
}

/// Whether `expect CONDITION` would hold now.
pub fn holds(session: &Session, condition: &str) -> bool {
    match syntax::parse(&format!("expect {condition}")).as_deref() {
        Ok([Statement { command: Command::Expect(condition), .. }]) => session
            .read(&condition.query.lookup)
            .is_ok_and(|actual| condition.holds(&actual.to_string())),
        _ => false,
    }
}
