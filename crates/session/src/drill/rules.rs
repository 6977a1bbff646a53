//! What a learner may do while on call: what an operator could, and would call a repair.

use highwater_syntax::{Command, DiskFault, Fact, ProcessAction, Query, Target};

use super::DrillRefusal;
use crate::tools::{deletes_topic, is_read_only};

/// The facts that an operator can read too. The others are the auditor's.
const OBSERVABLE_FACTS: [Fact; 3] = [Fact::Metric, Fact::Alert, Fact::Config];

/// Whether a line leaves the cluster as it is, and so is no move.
pub fn changes_nothing(command: &Command) -> bool {
    match command {
        Command::Wait(_) | Command::WaitForBackground | Command::WaitUntil { .. } => true,
        Command::Expect(_) | Command::Print(_) | Command::Interrupt | Command::Drill(_) => true,
        Command::Tool { name, args, .. } => is_read_only(name, args),
        _ => command.only_presents(),
    }
}

/// Refuses a line that would show what is hidden.
pub(crate) fn check_look(command: &Command) -> Result<(), DrillRefusal> {
    let is_observable = |query: &Query| OBSERVABLE_FACTS.contains(&query.fact());
    let peeks = match command {
        Command::Print(query) => !is_observable(query),
        Command::Expect(condition) | Command::WaitUntil { condition, .. } => {
            !is_observable(&condition.query)
        }
        _ => command.only_presents(),
    };
    if peeks { Err(DrillRefusal::Peeks) } else { Ok(()) }
}

/// Refuses a line that would meet the goals without an understanding of the fault.
pub(crate) fn check_move(command: &Command) -> Result<(), DrillRefusal> {
    use Command::*;
    match command {
        Cut { .. } | Isolate(_) | Slow { .. } | Limit { .. } | Hold { .. } | Preload { .. } => {
            Err(DrillRefusal::Breaks)
        }
        Process { action: ProcessAction::Pause | ProcessAction::PowerOff, .. }
        | Disk { fault: DiskFault::Fill | DiskFault::Slow(_), .. } => Err(DrillRefusal::Breaks),
        Process { targets, .. }
        | StartWithRecovery { targets, .. }
        | Wipe { targets, .. }
        | Disk { targets, .. } => check_target(targets),
        Heal { from, to } | Release { from, to } if to.is_empty() => check_target(from),
        Heal { from, to } | Release { from, to } => check_target(from).and(check_target(to)),
        RemoveBroker(target) => check_target(std::slice::from_ref(target)),
        Set(set) if set.rate.is_some() || set.work.is_some() => Err(DrillRefusal::ChangesTheLoad),
        Tool { name, args, .. } if deletes_topic(name, args) => Err(DrillRefusal::DeletesTopic),
        _ => Ok(()),
    }
}

/// A role such as `leader:orders-0` would be looked up in the truth, and a list repairs blindly.
fn check_target(targets: &[Target]) -> Result<(), DrillRefusal> {
    match targets {
        [Target::Named(_)] => Ok(()),
        _ => Err(DrillRefusal::NotOneTarget),
    }
}
