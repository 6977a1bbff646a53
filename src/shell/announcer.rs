//! Tells a screen reader of important events, at a pace that can be listened to.

use crate::hooks::{use_language, use_on_frame, use_store};
use crate::store::gravest_news;
use web_sys::Element;
use yew::prelude::*;

const EVERY_MS: f64 = 2500.0;

#[component]
pub fn Announcer() -> Html {
    let (store, language, node) = (use_store(), use_language(), use_node_ref());
    let announced = use_state(Vec::new);
    use_effect_with(language, {
        let announce = announced.setter();
        move |_| announce.set(Vec::new())
    });
    let last_look = use_mut_ref(|| store.read(|store| (store.clock.now_ms(), store.story(true))));
    let (region, announce) = (node.clone(), announced.setter());
    // Not a timer, since an element that is off screen has no frames and must do nothing.
    use_on_frame(move || {
        let now = store.read(|store| store.clock.now_ms());
        if now - last_look.borrow().0 < EVERY_MS {
            return;
        }
        let (entries, is_page) = store.read(|store| (store.story(true), store.options.is_page()));
        let (_, known) = last_look.replace((now, entries.clone()));
        let news = gravest_news(entries, &known);
        // An embed must not talk over the page that it is in.
        let app = region.cast::<Element>().and_then(|it| it.closest(".app:focus-within").ok()?);
        if !news.is_empty() && (is_page || app.is_some()) {
            announce.set(news);
        }
    });
    html! {
        <div ref={node} class="unseen announcer" aria-live="polite">
            for entry in announced.iter() { <p key={entry.id}>{ &entry.text }</p> }
        </div>
    }
}
