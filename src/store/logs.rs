//! How the Logs view is laid out.

use super::{Refused, Store};
use highwater_script::syntax::Colouring;

#[derive(Default)]
pub struct LogsState {}

#[derive(Clone, PartialEq)]
pub enum LogsAction {
    Colour(Colouring),
    ShowRaftLog(bool),
}

impl Store {
    pub(super) fn reduce_logs(&mut self, action: LogsAction) -> Result<(), Refused> {
        match action {
            LogsAction::Colour(colouring) => self.run.focus.colouring = Some(colouring),
            LogsAction::ShowRaftLog(shows) => self.run.focus.show_raft_log = shows,
        }
        Ok(())
    }

    /// Sets how many partitions and offsets are in focus, before the stage is rebuilt.
    pub(super) fn fit_logs(&mut self) {
        (self.run.focus.columns, self.run.focus.slots, self.run.focus.raft_slots) = (1, 14, 14);
    }

    /// Forgets the choices that were about a run that has left the stage.
    pub(super) fn reset_logs(&mut self) {}
}
