//! What each view draws of a stage, and how much of it fits. `crate::views` only draws.

pub mod cluster;
mod figure;
pub mod groups;
mod links;
pub mod logs;
mod motion;
pub mod quorum;

pub use links::{Links, Peers};
pub use motion::{Motion, is_network_slow};

use super::Store;
use highwater_script::syntax::View;
use highwater_script::view::view_of;

impl Store {
    /// Sets how much is in focus, before the stage is rebuilt.
    pub(super) fn fit_view(&mut self) {
        match view_of(self.session(), &self.run.focus) {
            View::Logs => self.fit_logs(),
            View::Cluster => self.fit_logs(),
            View::Quorum => self.fit_logs(),
            View::Groups => self.fit_groups(),
        }
    }
}
