//! A drill on the page.

use super::Store;

impl Store {
    /// Whether a learner is on call, and may see only what monitoring would show.
    pub fn is_truth_hidden(&self) -> bool {
        self.timeline().head().drill().is_some_and(|drill| !drill.is_revealed)
    }
}
