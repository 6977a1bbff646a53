//! Keeps the keyboard's focus from being dropped when a panel opens or closes.

use gloo::utils::{body, document};
use wasm_bindgen::JsCast;
use web_sys::{Element, FocusOptions, HtmlElement, ShadowRoot};
use yew::prelude::*;

/// Focuses an element without scrolling to it.
pub fn focus(element: &HtmlElement) {
    let options = FocusOptions::new();
    options.set_prevent_scroll(true);
    _ = element.focus_with_options(&options);
}

/// Calls `enter` with a panel once it is rendered, to put the focus in it. When the component goes,
/// the focus returns to where it was, unless the user has moved it elsewhere.
#[hook]
pub fn use_focus_while_open<F: FnOnce(&HtmlElement) + 'static>(panel: NodeRef, enter: F) {
    use_effect_with(panel, |panel| {
        let panel = panel.cast::<HtmlElement>().expect("the panel is rendered before its effect");
        let root = panel.get_root_node().dyn_into::<ShadowRoot>().ok();
        let opener = root.as_ref().and_then(ShadowRoot::active_element);
        enter(&panel);
        move || {
            // Later, since nothing behind a modal dialog takes the focus until the dialog is gone.
            yew::platform::spawn_local(async move {
                if let Some(root) = root.filter(|root| root.active_element().is_none()) {
                    return_focus(&root, opener);
                }
            });
        }
    });
}

/// If the opener has gone or is hidden, the playground itself takes the focus.
fn return_focus(root: &ShadowRoot, opener: Option<Element>) {
    let app = root.query_selector(".app").ok().flatten();
    for target in opener.into_iter().chain(app) {
        let is_dropped = document().active_element() == Some(body().into());
        if is_dropped {
            focus(target.unchecked_ref());
        }
    }
}

/// A button often goes once it has been pressed. The focus then stays in `node`, which needs a `tabindex`.
#[hook]
pub fn use_focus_kept_within(node: NodeRef) {
    let has_focus = |it: &HtmlElement| it.matches(":focus-within").unwrap_or(false);
    let focused = node.cast::<HtmlElement>().filter(has_focus);
    use_effect(move || {
        let is_dropped = || document().active_element() == Some(body().into());
        focused.iter().filter(|_| is_dropped()).for_each(focus);
    });
}
