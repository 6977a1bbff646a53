//! Why the learner has been called, and how long ago.

use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

use crate::format;
use crate::glossary::Explained;
use crate::hooks::{focus, use_options, use_selector};
use crate::widgets::{Button, Look};

#[component]
pub fn Call() -> Html {
    let brief = use_selector(|store| store.drill().map(|drill| store.talk.word(&drill.brief)));
    let (node, is_page) = (use_node_ref(), use_options().is_page());
    // A narrow page may be scrolled to where the last debrief ended.
    use_effect_with(node.clone(), move |node| {
        let call = node.cast::<Element>().filter(|_| is_page);
        call.iter().for_each(|call| call.scroll_into_view_with_bool(false));
    });
    let go_to_tasks = Callback::from({
        let node = node.clone();
        move |_| {
            let app = node.cast::<Element>().and_then(|call| call.closest(".app").ok()?);
            if let Some(tasks) = app.and_then(|app| app.query_selector(".drill").ok()?) {
                tasks.scroll_into_view();
                focus(tasks.unchecked_ref());
            }
        }
    });
    html! {
        <div ref={node} class="drill-call">
            <p class="drill-clock"><b>{ t!("On call") }</b><TimeOnCall /></p>
            <div>
                if let Some(text) = brief { <p><Explained {text} focusable=true /></p> }
                <Button class="drill-jump" look={Look::Link} onclick={go_to_tasks}>
                    { t!("Your tools are under the graphs") }
                </Button>
            </div>
        </div>
    }
}

#[component]
fn TimeOnCall() -> Html {
    let time = use_selector(|store| format::clock_in_seconds(store.time_on_call()));
    html! { <time>{ time }</time> }
}
