//! The choice of view.

use highwater_syntax::{Keyword, View};
use yew::prelude::*;

use crate::hooks::{use_selector, use_store};
use crate::store::{Action, Store};
use crate::widgets::{Choice, Segmented};

#[component]
pub fn ViewSwitch() -> Html {
    let (store, current) = (use_store(), use_selector(|store| store.stage().view));
    // The first screen is kept to what a newcomer needs, so there the More menu opens Metrics.
    let is_first_screen = use_selector(Store::shows_opening_scene);
    let is_offered = |&&view: &&View| view != View::Metrics || view == current || !is_first_screen;
    let choice = |&view: &View| Choice {
        text: title(view).into(),
        is_chosen: view == current,
        onclick: store.callback(Action::SetView(view)),
        ..Choice::default()
    };
    let choices: Vec<_> = View::ALL.iter().filter(is_offered).map(choice).collect();
    html! { <Segmented label={t!("View")} {choices} /> }
}

pub fn title(view: View) -> String {
    match view {
        View::Logs => t!("Logs"),
        View::Cluster => t!("Cluster"),
        View::Quorum => t!("Quorum"),
        View::Groups => t!("Groups"),
        View::Metrics => t!("Metrics"),
    }
}
