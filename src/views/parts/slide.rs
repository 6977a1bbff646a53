//! Records slide along as a log grows past the offsets in view.

use super::flag;
use yew::prelude::*;

/// An axis that moves on by more slots than this has jumped, and does not slide.
const LONGEST_SLIDE: i64 = 6;

/// How an axis last moved on. What is drawn along it glides to its new place.
#[derive(Clone, Copy, Default)]
pub struct Slide {
    pub slots: i64,
    /// The value of a `data-turn`. It alternates between two animations that are alike, since only
    /// a change of animation starts one again.
    pub turn: Option<&'static str>,
}

#[hook]
pub fn use_slide(end: i64) -> Slide {
    let latest = use_mut_ref(|| (end, Slide::default()));
    let (last_end, last) = *latest.borrow();
    if end == last_end {
        return last;
    }
    let slots = Some(end - last_end).filter(|it| (1..=LONGEST_SLIDE).contains(it)).unwrap_or(0);
    let slide = Slide { slots, turn: flag(last.turn.is_none()) };
    latest.replace((end, slide));
    slide
}
