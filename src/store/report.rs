//! Importing a cluster, and its failure report.

use super::{Refused, Store};

#[derive(Default)]
pub struct ReportState {}

#[derive(Clone, PartialEq)]
pub enum ReportAction {}

impl Store {
    pub(super) fn reduce_report(&mut self, _action: ReportAction) -> Result<(), Refused> {
        Ok(())
    }

    pub(super) fn report_catch_up(&mut self) {}
}
