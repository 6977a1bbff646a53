//! The choice of what records are coloured by.

use highwater_syntax::Colouring;
use yew::prelude::*;

use crate::hooks::{use_selector, use_store};
use crate::store::views::logs::LogsAction;
use crate::widgets::{Choice, Segmented};

#[component]
pub fn ColourBy() -> Html {
    let store = use_store();
    let by_key = use_selector(|store| store.stage().keys.colouring != Colouring::Epochs);
    let choice = |text: String, colouring, is_chosen| Choice {
        text: text.into(),
        is_chosen,
        onclick: store.callback(LogsAction::Colour(colouring)),
        ..Choice::default()
    };
    let choices = vec![
        choice(t!("leader epoch"), Colouring::Epochs, !by_key),
        choice(t!("key"), Colouring::Keys, by_key),
    ];
    html! { <Segmented label={t!("Colour by")} {choices} /> }
}
