//! Draws the stage as large as it fits on a slide.
//!
//! A view lays itself out anew for each size, so the only way to learn whether a size fits is to try
//! it. The search starts from the largest, and takes a few frames.

use crate::hooks::{Size, use_on_frame, use_selector, use_size, use_store};
use std::iter::successors;
use web_sys::Element;
use yew::prelude::*;

/// Of the usual size. At the largest, a slide is as many letters wide as a column of text.
const LARGEST: f64 = 1.36;
const SMALLEST: f64 = 0.4;
const SHRINK_BY: f64 = 0.95;
/// A view takes this many frames to lay itself out for a new size.
const FRAMES_TO_SETTLE: u8 = 2;

#[derive(Clone, Copy, PartialEq)]
pub struct Fit {
    pub scale: f64,
    /// For how many frames the first size that fits has fitted, up to [`FRAMES_TO_SETTLE`].
    frames: u8,
}

impl Fit {
    const UNTRIED: Fit = Fit { scale: LARGEST, frames: 0 };

    pub fn is_settled(self) -> bool {
        self.frames == FRAMES_TO_SETTLE
    }

    fn next(self, overflows: bool, lacks_room: bool) -> Fit {
        let is_too_large = overflows && self.scale > SMALLEST || lacks_room && self.scale > 1.0;
        if !is_too_large {
            return Fit { frames: (self.frames + 1).min(FRAMES_TO_SETTLE), ..self };
        }
        // It does not pass over the usual size, which is the one that views are made for.
        let scale = (self.scale * SHRINK_BY).max(if self.scale > 1.0 { 1.0 } else { SMALLEST });
        Fit { scale, frames: if self.is_settled() { self.frames } else { 0 } }
    }
}

/// The scale only shrinks until the picture is another one, so that it does not pulse.
#[hook]
pub fn use_fit(presenter: NodeRef, stage: NodeRef) -> Fit {
    let (store, Size { width, height, .. }) = (use_store(), use_size(presenter));
    let picture = use_selector(|store| {
        let (stage, is_comparing) = (store.stage(), store.run.compared.is_some());
        let topic = stage.topic.as_ref().map(|topic| topic.name.clone());
        (store.session().scene(), stage.view, topic, is_comparing)
    });
    let found = use_memo((width, height, picture), |_| std::cell::Cell::new(Fit::UNTRIED));
    let (fit, render_again) = (found.get(), use_force_update());
    use_on_frame(move || {
        let overflows = stage.cast().is_some_and(|stage| overflows(&stage));
        let next = fit.next(overflows, store.read(|store| store.lacks_room_for_partitions()));
        if found.replace(next) != next {
            render_again.force_update();
        }
    });
    fit
}

/// What scrolls may be the view, or something between it and the stage, as for compared runs.
fn overflows(stage: &Element) -> bool {
    let view = stage.query_selector("[data-view]").ok().flatten();
    successors(view, |inner| inner.parent_element().filter(|_| inner != stage))
        .any(|element| element.scroll_height() > element.client_height() + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settled(mut fit: Fit, fits_up_to: f64, has_room_up_to: f64) -> Fit {
        for _ in 0..50 {
            fit = fit.next(fit.scale > fits_up_to, fit.scale > has_room_up_to);
        }
        assert!(fit.is_settled());
        fit
    }

    #[test]
    fn a_stage_is_as_large_as_fits_but_no_smaller_for_the_sake_of_more_partitions() {
        assert_eq!(settled(Fit::UNTRIED, 9.0, 9.0).scale, LARGEST);
        assert_eq!(settled(Fit::UNTRIED, 1.01, 9.0).scale, 1.0);
        assert_eq!(settled(Fit::UNTRIED, 9.0, 0.0).scale, 1.0);
        assert_eq!(settled(Fit::UNTRIED, 0.0, 0.0).scale, SMALLEST);
        assert!((0.66..=0.7).contains(&settled(Fit::UNTRIED, 0.7, 9.0).scale));
    }
}
