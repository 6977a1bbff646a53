//! Sweeps, reports and imports.

use super::{Refused, Store};

#[derive(Default)]
pub struct StudyState {}

#[derive(Clone, PartialEq)]
pub enum StudyAction {}

impl Store {
    pub(super) fn reduce_study(&mut self, _action: StudyAction) -> Result<(), Refused> {
        Ok(())
    }

    pub(super) fn study_catch_up(&mut self) {}
}
