//! The pictures of a run. Each answers one question.

mod cluster;
mod colour_by;
mod groups;
mod legend;
mod logs;
mod metrics;
mod parts;
mod quorum;
mod switch;

pub use colour_by::ColourBy;
pub use legend::Legend;
pub use parts::spotlight;
pub use switch::ViewSwitch;

use highwater_syntax::View;
use yew::prelude::*;

use crate::hooks::use_selector;
use crate::panels::compare::ComparedRuns;

#[derive(Properties, PartialEq)]
pub struct ViewProps {
    #[prop_or_default]
    pub of_compared_run: bool,
}

/// The run, or two compared runs.
#[component]
pub fn Stage() -> Html {
    let is_comparing = use_selector(|store| store.run.compared.is_some());
    html! { if is_comparing { <ComparedRuns /> } else { <CurrentView /> } }
}

/// One run, in the view that is in force.
#[component]
pub fn CurrentView(&ViewProps { of_compared_run }: &ViewProps) -> Html {
    match use_selector(|store| store.stage().view) {
        View::Logs => html! { <logs::LogsView {of_compared_run} /> },
        View::Cluster => html! { <cluster::ClusterView {of_compared_run} /> },
        View::Quorum => html! { <quorum::QuorumView {of_compared_run} /> },
        View::Metrics => html! { <metrics::MetricsView {of_compared_run} /> },
        View::Groups => html! { <groups::GroupsView {of_compared_run} /> },
    }
}
