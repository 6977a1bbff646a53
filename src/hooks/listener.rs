//! Events that happen outside a component's own elements.

use gloo::events::{EventListener, EventListenerOptions, EventListenerPhase};
use std::rc::Rc;
use wasm_bindgen::JsCast;
use web_sys::EventTarget;
use yew::prelude::*;

pub type Phase = EventListenerPhase;

/// Calls the latest `handler` for each such event on `target`, which is found after the first render.
#[hook]
pub fn use_listener<E, T, F>(target: T, event: &'static str, phase: Phase, handler: F)
where
    E: JsCast,
    T: FnOnce() -> Option<EventTarget> + 'static,
    F: Fn(&E) + 'static,
{
    let latest = use_mut_ref(|| None);
    latest.replace(Some(Rc::new(handler)));
    use_effect_with(event, move |&event| {
        let options = EventListenerOptions { phase, passive: false };
        let listener = target().map(|target| {
            EventListener::new_with_options(&target, event, options, move |event| {
                let handler = latest.borrow().clone();
                handler.iter().for_each(|handler| handler(event.unchecked_ref()));
            })
        });
        move || drop(listener)
    });
}
