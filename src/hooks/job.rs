//! Long work, done in slices between the page's other tasks.

use super::use_store;
use gloo::events::EventListener;
use wasm_bindgen::prelude::*;
use web_sys::MessageChannel;
use yew::prelude::*;

const SLICE_MS: f64 = 12.0;
const RENDER_EVERY_MS: f64 = 150.0;

/// Gives the latest `work` a few simulation steps at a time until it returns true, and starts again
/// whenever `job` changes. The component renders as the work goes on, and when it is done.
#[hook]
pub fn use_slices<J, F>(job: J, work: F)
where
    J: PartialEq + 'static,
    F: FnMut(u32) -> bool + 'static,
{
    let (store, render_again) = (use_store(), use_force_update());
    let latest = use_mut_ref(|| None);
    latest.replace(Some(work));
    use_effect_with(job, move |_| {
        // Unlike a timer, a message is not slowed down when it is repeated or the tab is hidden.
        let channel = MessageChannel::new().unwrap_throw();
        let (sender, receiver) = (channel.port1(), channel.port2());
        _ = sender.post_message(&JsValue::NULL);
        let mut rendered_at = f64::NEG_INFINITY;
        let listener = EventListener::new(&receiver, "message", move |_| {
            let clock = store.read(|store| store.clock.clone());
            let mut work = latest.borrow_mut();
            let is_done = work.as_mut().is_none_or(|work| clock.work_for(SLICE_MS, work));
            drop(work);
            if is_done || clock.now_ms() - rendered_at > RENDER_EVERY_MS {
                rendered_at = clock.now_ms();
                render_again.force_update();
            }
            if !is_done {
                _ = sender.post_message(&JsValue::NULL);
            }
        });
        receiver.start();
        move || {
            receiver.close();
            drop(listener);
        }
    });
}
