//! Animation frames.

use super::{use_selector, use_store};
use crate::store::StoreHandle;
use gloo::render::{AnimationFrame, request_animation_frame};
use std::cell::RefCell;
use std::rc::{Rc, Weak};
use yew::prelude::*;

/// A frame that came late plays no more than this, so a hidden tab does not leap ahead.
const LONGEST_FRAME_MS: f64 = 100.0;

type NextFrame = RefCell<Option<AnimationFrame>>;

/// Gives the store every frame, unless it is resting.
#[hook]
pub fn use_frame_loop() {
    let store = use_store();
    let is_resting = use_selector(|store| store.ui.is_resting);
    use_effect_with((store, is_resting), |(store, is_resting)| {
        let next = Rc::default();
        if !is_resting {
            request_frame(store.clone(), Rc::downgrade(&next), None);
        }
        move || drop(next)
    });
}

fn request_frame(store: StoreHandle, next: Weak<NextFrame>, last_frame_at: Option<f64>) {
    let Some(slot) = next.upgrade() else { return };
    slot.replace(Some(request_animation_frame(move |now| {
        let elapsed_ms = last_frame_at.map_or(0.0, |last| (now - last).min(LONGEST_FRAME_MS));
        store.frame((elapsed_ms * 1000.0) as u32);
        request_frame(store, next, Some(now));
    })));
}

/// Calls the latest `listener` on every frame, for what is painted and not rendered.
#[hook]
pub fn use_on_frame<F: Fn() + 'static>(listener: F) {
    let latest = use_mut_ref(|| None);
    latest.replace(Some(listener));
    let store = use_store();
    use_effect_with(store, move |store| {
        let subscription = store.on_frame(move || latest.borrow().iter().for_each(|it| it()));
        move || drop(subscription)
    });
}
