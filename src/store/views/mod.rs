//! What each view draws of a stage, and how much of it fits. `crate::views` only draws.

pub mod cluster;
mod figure;
mod geometry;
pub mod groups;
mod links;
pub mod logs;
pub mod metrics;
mod motion;
pub mod quorum;

pub use geometry::{Point, Rect};
pub use links::{LinkState, Links, Peers};
pub use motion::{Motion, is_network_slow};

use highwater_analysis::view::view_of;
use highwater_syntax::View;

use super::Store;

impl Store {
    /// Sets how much is in focus, before the stage is rebuilt.
    pub(super) fn fit_view(&mut self) {
        match view_of(self.session(), &self.run.focus) {
            // The inspector and the hints read the columns, in views that do not draw them too.
            View::Logs | View::Cluster | View::Quorum | View::Metrics => self.fit_logs(),
            View::Groups => self.fit_groups(),
        }
    }
}
