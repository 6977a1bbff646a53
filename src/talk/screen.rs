//! Fills the screen with a presentation.

use gloo::utils::{document, document_element};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::ShadowRoot;
use yew::prelude::*;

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
