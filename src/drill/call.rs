//! Why the learner has been called, and how long ago.

use yew::prelude::*;

use crate::format;
use crate::glossary::Explained;
use crate::hooks::use_selector;

#[component]
pub fn Call() -> Html {
    let brief = use_selector(|store| store.drill().map(|drill| store.talk.word(&drill.brief)));
    html! {
        <div class="drill-call">
            <p class="drill-clock"><b>{ t!("On call") }</b><TimeOnCall /></p>
            if let Some(text) = brief { <p><Explained {text} focusable=true /></p> }
        </div>
    }
}

#[component]
fn TimeOnCall() -> Html {
    let time = use_selector(|store| format::clock_in_seconds(store.time_on_call()));
    html! { <time>{ time }</time> }
}
