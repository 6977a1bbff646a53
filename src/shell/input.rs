//! Clicks and keys that mean the same all over a playground.

use crate::hooks::{Phase, use_listener, use_options, use_store};
use crate::store::talk::TalkAction;
use crate::store::{Action, Store};
use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

/// The longest that the two halves of a double-click are apart, by most systems' default.
const DOUBLE_CLICK_MS: f64 = 500.0;
const TAKES_TEXT: &str = "input:not([type=range], [type=checkbox]), select, textarea";

/// Whether the event comes from within an element that matches `selector`.
pub fn comes_from(event: &Event, selector: &str) -> bool {
    let elements = event.composed_path().into_iter().filter_map(|it| it.dyn_into::<Element>().ok());
    elements.into_iter().any(|element| element.matches(selector).unwrap_or(false))
}

/// A click often changes what is under the pointer, as Kill turns into Start. So the second half of
/// a double-click is dropped, and so is a held Enter, except on a control that says that it repeats.
#[hook]
pub fn use_double_click_guard(app: NodeRef) {
    let counted_at = use_mut_ref(|| f64::NEG_INFINITY);
    // The shadow root, because Yew listens on the element just inside it.
    let root = move || Some(app.get()?.get_root_node().into());
    use_listener(root.clone(), "click", Phase::Capture, move |click: &MouseEvent| {
        let is_echo =
            click.detail() > 1 && click.time_stamp() - *counted_at.borrow() < DOUBLE_CLICK_MS;
        if is_echo && !comes_from(click, "[data-repeats], input, label") {
            click.stop_propagation();
            click.prevent_default();
        } else {
            counted_at.replace(click.time_stamp());
        }
    });
    use_listener(root, "keydown", Phase::Capture, |key: &KeyboardEvent| {
        if key.repeat() && key.key() == "Enter" && comes_from(key, "button:not([data-repeats])") {
            key.prevent_default();
        }
    });
}

/// The page takes keys wherever the focus is, and an element only while it has it.
#[hook]
pub fn use_shortcuts(app: NodeRef) {
    let (store, is_page) = (use_store(), use_options().is_page());
    let target = move || match is_page {
        true => Some(gloo::utils::window().into()),
        false => Some(app.get()?.get_root_node().into()),
    };
    use_listener(target, "keydown", Phase::Bubble, move |event: &KeyboardEvent| {
        let is_chord = event.ctrl_key() || event.meta_key() || event.alt_key();
        let is_taken =
            event.default_prevented() || event.is_composing() || comes_from(event, "dialog");
        if is_chord || is_taken || store.read(|store| store.talk.is_presenting()) {
            return;
        }
        match event.key().as_str() {
            "Escape" => store.dispatch(Action::Escape),
            "p" | "P" if !comes_from(event, TAKES_TEXT) && !store.read(Store::is_attached) => {
                event.stop_propagation();
                store.dispatch(TalkAction::Present);
            }
            _ => {}
        }
    });
}
