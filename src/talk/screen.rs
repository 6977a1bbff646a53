//! Fills the screen with a presentation, and fits the stage into it.

use crate::hooks::{Size, use_on_frame, use_selector, use_size};
use gloo::utils::{document, document_element};
use std::iter::successors;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Element, ShadowRoot};
use yew::prelude::*;

const SMALLEST_SCALE: f64 = 0.4;
const SHRINK_BY: f64 = 0.96;

pub fn is_full_screen() -> bool {
    document().fullscreen_element().is_some()
}

/// A slide fills the screen with its element alone. Where that is not allowed, the window will do.
pub fn enter_full_screen(presenter: &NodeRef, is_in_place: bool) {
    let host = || Some(presenter.get()?.get_root_node().dyn_into::<ShadowRoot>().ok()?.host());
    let screen = is_in_place.then(host).flatten().unwrap_or_else(document_element);
    if document().fullscreen_enabled() && !is_full_screen() {
        request_fullscreen(screen.unchecked_ref());
    }
}

fn request_fullscreen(screen: &Screen) {
    // A refusal is a rejected promise, which web-sys would leave unhandled.
    let refusal = JsFuture::from(screen.request_fullscreen());
    yew::platform::spawn_local(async { _ = refusal.await });
}

#[wasm_bindgen]
extern "C" {
    type Screen;

    #[wasm_bindgen(method, js_name = requestFullscreen)]
    fn request_fullscreen(screen: &Screen) -> js_sys::Promise;
}

pub fn leave_full_screen() {
    if is_full_screen() {
        document().exit_fullscreen();
    }
}

/// How much smaller than usual all must be drawn for the stage to fit. It stays that small until
/// the screen changes, so that it does not pulse.
#[hook]
pub fn use_fitting_scale(presenter: NodeRef, stage: NodeRef) -> f64 {
    let Size { width, height, .. } = use_size(presenter);
    let is_comparing = use_selector(|store| store.run.compared.is_some());
    let scale = use_state_eq(|| 1.0);
    use_effect_with((width, height, is_comparing), {
        let scale = scale.setter();
        move |_| scale.set(1.0)
    });
    let shrinking = scale.clone();
    use_on_frame(move || {
        if *shrinking > SMALLEST_SCALE && stage.cast().is_some_and(|stage| overflows(&stage)) {
            shrinking.set(*shrinking * SHRINK_BY);
        }
    });
    *scale
}

/// What scrolls may be the view, or something between it and the stage, as for compared runs.
fn overflows(stage: &Element) -> bool {
    let view = stage.query_selector("[data-view]").ok().flatten();
    successors(view, |inner| inner.parent_element().filter(|_| inner != stage))
        .any(|element| element.scroll_height() > element.client_height() + 1)
}
