//! Which term the reader is pointing at, with the pointer, a finger or the keyboard's focus.

use crate::hooks::{Phase, use_listener};
use crate::shell::comes_from;
use gloo::timers::callback::Timeout;
use gloo::utils::window;
use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

/// Time for the pointer to cross from a term to its tip.
const GRACE_MS: u32 = 250;
const TERM: &str = "[data-term]";
const TERM_OR_TIP: &str = "[data-term], .glossary-tip";
/// A control that takes the focus in place of the term that names it.
const NAMED_CONTROL: &str = "label, [data-setting]";

#[derive(Clone, PartialEq)]
pub struct Target {
    /// The marked term.
    pub element: Element,
    pub name: String,
    /// The tip lasts as long as the focus does, wherever the pointer goes.
    is_focused: bool,
}

impl Target {
    fn new(element: Element, is_focused: bool) -> Option<Target> {
        Some(Target { name: element.get_attribute("data-term")?, element, is_focused })
    }

    /// Events scroll by, and captions are replaced.
    pub fn is_gone(&self) -> bool {
        self.element.get_client_rects().length() == 0
            || self.element.get_attribute("data-term").as_ref() != Some(&self.name)
    }
}

pub struct Pointing {
    pub target: Option<Target>,
    pub dismiss: Callback<()>,
    /// The pointer or the focus has been in this playground.
    pub has_come_in: bool,
}

type TargetState = UseStateHandle<Option<Target>>;

/// Watches the playground that `marker` is in.
#[hook]
pub fn use_pointing(marker: NodeRef) -> Pointing {
    let target = use_state_eq(|| None);
    use_pointer(marker.clone(), target.clone());
    use_keyboard(marker.clone(), target.clone());
    let has_come_in = use_state_eq(|| false);
    let come_in = || {
        let has_come_in = has_come_in.setter();
        move |_: &Event| has_come_in.set(true)
    };
    use_listener(root_of(&marker), "pointerover", Phase::Capture, come_in());
    use_listener(root_of(&marker), "focusin", Phase::Capture, come_in());
    let dismiss = use_callback(target.setter(), |(), target| target.set(None));
    Pointing { target: (*target).clone(), dismiss, has_come_in: *has_come_in }
}

#[hook]
fn use_pointer(marker: NodeRef, target: TargetState) {
    let leaving = use_mut_ref(|| None::<Timeout>);
    let point = || {
        let (target, leaving) = (target.setter(), leaving.clone());
        move |event: &PointerEvent| {
            let Some(part) = closest(event, TERM_OR_TIP) else { return };
            leaving.take();
            if let Some(term) = Target::new(part, false) {
                target.set(Some(term));
            }
        }
    };
    // Not `pointerover`: a sentence that scrolls under a resting pointer has not been pointed at.
    use_listener(root_of(&marker), "pointermove", Phase::Capture, point());
    use_listener(root_of(&marker), "pointerdown", Phase::Capture, point());
    let leave = {
        let target = target.clone();
        move |event: &PointerEvent| {
            let is_hovered = target.as_ref().is_some_and(|target| !target.is_focused);
            if is_hovered && event.pointer_type() != "touch" && comes_from(event, TERM_OR_TIP) {
                let target = target.setter();
                leaving.replace(Some(Timeout::new(GRACE_MS, move || target.set(None))));
            }
        }
    };
    use_listener(root_of(&marker), "pointerout", Phase::Capture, leave);
    use_listener(everywhere, "pointerdown", Phase::Capture, move |event: &Event| {
        if !comes_from(event, TERM_OR_TIP) {
            target.set(None);
        }
    });
}

#[hook]
fn use_keyboard(marker: NodeRef, target: TargetState) {
    // A field that a click or a new dialog has focused needs no explaining.
    let is_tabbing = use_mut_ref(|| false);
    let on_key = {
        let (target, is_tabbing) = (target.clone(), is_tabbing.clone());
        move |event: &KeyboardEvent| {
            is_tabbing.replace(event.key() == "Tab");
            if event.key() == "Escape" && target.is_some() {
                event.prevent_default();
                event.stop_propagation();
                target.set(None);
            }
        }
    };
    use_listener(everywhere, "keydown", Phase::Capture, on_key);
    let on_focus = {
        let target = target.setter();
        move |event: &Event| {
            let control = closest(event, NAMED_CONTROL).filter(|_| is_tabbing.take());
            let term = closest(event, TERM).or_else(|| control?.query_selector(TERM).ok()?);
            if let Some(term) = term {
                target.set(Target::new(term, true));
            }
        }
    };
    use_listener(root_of(&marker), "focusin", Phase::Capture, on_focus);
    use_listener(root_of(&marker), "focusout", Phase::Capture, move |_: &Event| {
        if target.as_ref().is_some_and(|target| target.is_focused) {
            target.set(None);
        }
    });
}

fn closest(event: &Event, selector: &str) -> Option<Element> {
    event.target()?.dyn_into::<Element>().ok()?.closest(selector).ok()?
}

fn root_of(marker: &NodeRef) -> impl FnOnce() -> Option<web_sys::EventTarget> + use<> {
    let marker = marker.clone();
    move || Some(marker.get()?.get_root_node().into())
}

fn everywhere() -> Option<web_sys::EventTarget> {
    Some(window().into())
}
