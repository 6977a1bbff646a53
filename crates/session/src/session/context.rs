//! What a line of the script works with.

use highwater_engine::World;
use highwater_engine::actions::{Action, ActionError};
use highwater_engine::ids::HostId;

use super::output::{OutputKind, Transcript};
use crate::{RefusalReason, Warning};

/// The world that a line acts on, and the transcript that it prints to.
pub(super) struct Context<'a> {
    pub line: u32,
    pub world: &'a mut World,
    pub transcript: &'a mut Transcript,
}

impl Context<'_> {
    pub(super) fn print(&mut self, kind: OutputKind) {
        self.transcript.print(self.world, self.line, kind);
    }

    pub(super) fn warn(&mut self, warnings: impl IntoIterator<Item = Warning>) {
        for warning in warnings {
            self.print(OutputKind::Warning(warning));
        }
    }

    /// If the world turns the action down, the refusal names `host`.
    pub(super) fn apply(&mut self, host: HostId, action: Action) -> Result<(), RefusalReason> {
        self.world.apply(action).map_err(|reason| self.wrong_state(host, reason))
    }

    pub(super) fn wrong_state(&self, host: HostId, reason: ActionError) -> RefusalReason {
        RefusalReason::WrongState { name: self.world.host(host).name.to_string(), reason }
    }
}
