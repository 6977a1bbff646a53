//! The opening scene's guided demonstration.

use super::{Refused, Store};

#[derive(Clone, Copy, PartialEq)]
pub enum DemoAction {}

impl Store {
    pub(super) fn reduce_demo(&mut self, action: DemoAction) -> Result<(), Refused> {
        match action {}
    }
}
