//! What there is to say of two compared runs.

use highwater_analysis::compare::Divergence;

use crate::store::Store;

#[derive(Clone, Debug, PartialEq)]
pub struct ComparisonSummary {
    pub setting: String,
    pub divergence: Option<Divergence>,
    /// The line that ended the changed run's script early.
    pub refusal: Option<String>,
    /// The changed run has yet to reach the moment in view.
    pub is_behind: bool,
}

impl Store {
    pub fn comparison_summary(&self) -> Option<ComparisonSummary> {
        let compared = self.run.compared.as_ref()?;
        Some(ComparisonSummary {
            setting: compared.comparison.setting().to_string(),
            divergence: compared.comparison.divergence().cloned(),
            refusal: compared.comparison.refusal(),
            is_behind: compared.is_behind,
        })
    }
}
