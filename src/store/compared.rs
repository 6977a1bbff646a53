//! A second run beside the first, with one setting changed.

use std::rc::Rc;

use highwater_analysis::compare::Comparison;
use highwater_analysis::view::{self, Focus, Stage};
use highwater_session::timeline::Timeline;

use super::Clock;

/// Real milliseconds of a frame that it may take to keep up.
const FOLLOW_SLICE_MS: f64 = 12.0;

pub struct Compared {
    pub comparison: Comparison,
    pub stage: Rc<Stage>,
    /// It has not yet got to the moment in view, so its stage shows an earlier one.
    pub is_behind: bool,
    /// It has run as far as the original, so that any divergence is known.
    has_caught_up: bool,
}

impl Compared {
    pub(super) fn new(original: &Timeline, setting: &str) -> Result<Compared, String> {
        let comparison = Comparison::new(original, setting)?;
        Ok(Compared { comparison, stage: Rc::default(), is_behind: true, has_caught_up: false })
    }

    /// Returns whether anything on show may have changed, or why the setting no longer fits.
    pub(super) fn follow(
        &mut self,
        original: &Timeline,
        clock: &dyn Clock,
    ) -> Result<bool, String> {
        let was_at_rest =
            self.has_caught_up && !self.is_behind && self.comparison.is_level_with(original);
        let mut outcome = Ok(true);
        self.has_caught_up = clock.work_for(FOLLOW_SLICE_MS, &mut |steps| {
            outcome = self.comparison.follow(original, steps);
            outcome != Ok(false)
        });
        outcome.map(|_| !was_at_rest)
    }

    pub(super) fn refresh(&mut self, original: &Timeline, focus: &Focus) {
        self.is_behind = !self.comparison.is_level_with(original);
        if !self.is_behind {
            self.stage = Rc::new(view::stage(self.comparison.session(), focus));
        }
    }
}
