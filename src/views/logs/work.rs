//! The marks in a group's lane: what it has made of a record, and how far it has got.

use highwater_analysis::view::{Axis, Work, WorkState};
use yew::prelude::*;

use super::track::nearest_slot;
use crate::states::work_wording;
use crate::views::parts::flag;
use crate::widgets::Icon;

pub fn draw(work: &Work) -> Html {
    let face = match work.state {
        WorkState::Unfinished => Html::default(),
        WorkState::AtRisk => "!".into(),
        WorkState::Finished => Icon::DONE.draw(),
        WorkState::Skipped => Icon::CROSS.draw(),
        WorkState::Unreadable => Icon::QUESTION.draw(),
        WorkState::Reprocessed => Icon::REDO.draw(),
        _ => work.deliveries.into(),
    };
    html! { <span class="logs-lane-work" data-work={work_wording(work.state).0}>{ face }</span> }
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
