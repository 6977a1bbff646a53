//! The marks in a lane: what a reader has made of a record, and where it reads next.

use highwater_analysis::view::WorkState;
use yew::prelude::*;

use crate::states::work_wording;
use crate::widgets::Icon;

pub const POSITION: Icon = Icon("M2.5 12.5h11L8 3.5z");
const BUSY: Icon = Icon("M2.6 8h.8M7.6 8h.8M12.6 8h.8");
const ALERT: Icon = Icon("M8 3v6M8 12.6v.4");
const LOCK: Icon = Icon("M3.5 7.5h9v6h-9zM5.5 7.5V5a2.5 2.5 0 0 1 5 0v2.5");

/// A share record also has its delivery count, once that is more than the usual one.
pub fn mark(state: WorkState, deliveries: u16) -> Html {
    let icon = match state {
        WorkState::Finished | WorkState::Acknowledged => Icon::DONE,
        WorkState::Unfinished => BUSY,
        WorkState::AtRisk => ALERT,
        WorkState::Skipped | WorkState::Archived => Icon::CROSS,
        WorkState::Reprocessed | WorkState::Available => Icon::REDO,
        WorkState::Unreadable => Icon::QUESTION,
        WorkState::Acquired => LOCK,
    };
    html! {
        <span class="groups-lane-work" data-work={work_wording(state).0}>
            { icon.draw() }
            if deliveries > 1 { { deliveries } }
        </span>
    }
}
