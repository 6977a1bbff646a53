//! The console.

use super::{Refused, Store};

#[derive(Default)]
pub struct ConsoleState {}

#[derive(Clone, PartialEq)]
pub enum ConsoleAction {}

impl Store {
    pub(super) fn reduce_console(&mut self, _action: ConsoleAction) -> Result<(), Refused> {
        Ok(())
    }

    pub(super) fn console_catch_up(&mut self) {}
}
