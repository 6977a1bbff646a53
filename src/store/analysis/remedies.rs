//! The single changes that would have prevented a harm.

use highwater_analysis::compare::Remedies;
use highwater_analysis::sweep::{Measure, Row};
use highwater_session::timeline::Timeline;

#[derive(Debug, PartialEq)]
pub struct Remedy {
    pub setting: String,
    /// The harm is avoided at the price of sends that end in an error.
    pub fails_sends: bool,
}

pub struct RemedySearch {
    remedies: Remedies,
    pub is_done: bool,
}

impl RemedySearch {
    pub fn new(timeline: &Timeline, harm: Measure) -> Option<RemedySearch> {
        Some(RemedySearch { remedies: Remedies::new(timeline.head(), harm).ok()?, is_done: false })
    }

    /// Returns whether every change has been tried.
    pub fn work(&mut self, steps: u32) -> bool {
        self.is_done = self.remedies.work(steps);
        self.is_done
    }

    /// Those found so far, the most usual first.
    pub fn found(&self) -> Vec<Remedy> {
        let remedy = |row: &Row| Remedy {
            setting: row.label.clone(),
            fails_sends: row.tally(Measure::Failed).total > 0,
        };
        self.remedies.found().map(remedy).collect()
    }

    pub fn runs_made(&self) -> u32 {
        self.remedies.tried()
    }
}
