//! Comparing: the run beside itself with one setting changed, and one join under three protocols.

mod dialog;
mod pauses;
mod runs;

pub use dialog::CompareDialog;
pub use pauses::PausesDialog;
pub use runs::ComparedRuns;
