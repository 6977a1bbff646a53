//! The marks in a group's lane: what it has made of a record, and how far it has got.

use super::track::nearest_slot;
use crate::views::parts::flag;
use crate::widgets::Icon;
use highwater_script::view::{Axis, Work, WorkState};
use yew::prelude::*;

pub fn draw(work: &Work) -> Html {
    let face = match work.state {
        WorkState::Unfinished => Html::default(),
        WorkState::AtRisk => "!".into(),
        WorkState::Finished => Icon::DONE.draw(),
        WorkState::Skipped => Icon::CROSS.draw(),
        WorkState::Reprocessed => Icon::REDO.draw(),
        _ => work.deliveries.into(),
    };
    html! { <span class="logs-lane-work" data-work={wording(work.state).0}>{ face }</span> }
}

pub fn description(work: &Work) -> String {
    use WorkState::*;
    let mut words = t!("Offset {0}: {1}", work.offset, wording(work.state).1);
    if matches!(work.state, Available | Acquired | Acknowledged | Archived) {
        words += &t!(", delivery count {0}", work.deliveries);
    }
    words
}

/// Its `data-work`, and its name in words.
pub fn wording(state: WorkState) -> (&'static str, String) {
    match state {
        WorkState::Unfinished => ("unfinished", t!("polled, unfinished")),
        WorkState::Finished => ("finished", t!("finished")),
        WorkState::AtRisk => ("at-risk", t!("committed, unfinished")),
        WorkState::Skipped => ("skipped", t!("skipped")),
        WorkState::Reprocessed => ("reprocessed", t!("reprocessed")),
        WorkState::Available => ("available", t!("available")),
        WorkState::Acquired => ("acquired", t!("acquired")),
        WorkState::Acknowledged => ("acknowledged", t!("acknowledged")),
        WorkState::Archived => ("archived", t!("archived")),
    }
}

/// It points at the boundary before an offset: a member's next one, or the group's committed one.
#[derive(Clone, Copy)]
pub enum Pointer {
    Next,
    Committed,
}

impl Pointer {
    fn look(self) -> (&'static str, Icon) {
        match self {
            Pointer::Next => ("next", Icon("M3.5 4h9L8 12z")),
            Pointer::Committed => ("committed", Icon("M3.5 12h9L8 4z")),
        }
    }

    pub fn label(self, words: String) -> Html {
        let (name, icon) = self.look();
        html! { <span class="logs-lane-pointer" data-pointer={name}>{ icon.draw() }{ words }</span> }
    }

    /// For the slot `here`, if that is `offset` or the nearest one in view.
    pub fn marker(self, axis: &Axis, here: i64, offset: Option<i64>) -> Html {
        let (name, icon) = self.look();
        html! {
            if let Some(offset) = offset.filter(|offset| nearest_slot(axis, *offset) == here) {
                <i class="logs-lane-marker" data-marker={name} data-far={flag(offset != here)}>
                    { icon.draw() }
                </i>
            }
        }
    }
}
