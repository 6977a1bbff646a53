//! The choice of view.

use highwater_syntax::{Keyword, View};
use yew::prelude::*;

use crate::hooks::{use_selector, use_store};
use crate::store::Action;
use crate::widgets::{Choice, Segmented};

#[component]
pub fn ViewSwitch() -> Html {
    let (store, current) = (use_store(), use_selector(|store| store.stage().view));
    let choice = |&view: &View| Choice {
        text: title(view).into(),
        is_chosen: view == current,
        onclick: store.callback(Action::SetView(view)),
        ..Choice::default()
    };
    html! { <Segmented label={t!("View")} choices={View::ALL.iter().map(choice).collect::<Vec<_>>()} /> }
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
