//! The pictures of a run. Each answers one question.

pub mod logs;

use crate::hooks::use_selector;
use crate::panels::compare::ComparedRuns;
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct ViewProps {
    #[prop_or_default]
    pub of_compared_run: bool,
}

/// The run, or two compared runs.
#[component]
pub fn Stage() -> Html {
    let is_comparing = use_selector(|store| store.run.compared.is_some());
    html! { if is_comparing { <ComparedRuns /> } else { <logs::LogsView /> } }
}
