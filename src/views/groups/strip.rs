//! What lies along a row's window: a slot for each offset, and the things that point between them.

use std::ops::Range;

use highwater_analysis::view::group_board::Window;
use yew::prelude::*;

use crate::hooks::use_style;
use crate::views::parts::flag;
use crate::views::parts::slide::use_slide;

/// `fill` draws what is in each offset's slot, and `fold` stands for the offsets that have none.
pub fn strip(window: &Window, fold: Html, fill: impl Fn(i64) -> Html) -> Html {
    let slot = |offset| html! { <div key={offset} class="groups-row-slot">{ fill(offset) }</div> };
    html! {
        <div class="groups-row-strip">
            <>{ for window.pinned.clone().map(slot) }</>
            if !window.pinned.is_empty() { <div class="groups-row-slot" aria-hidden="true">{ fold }</div> }
            <Recent offsets={window.recent.clone()}>{ window.recent.clone().map(slot).collect::<Html>() }</Recent>
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct RecentProps {
    offsets: Range<i64>,
    children: Html,
}

/// They slide as one, since an animation for each slot would not fit in a frame.
#[component]
fn Recent(RecentProps { offsets, children }: &RecentProps) -> Html {
    let slide = use_slide(offsets.end);
    let count = offsets.end - offsets.start;
    let node = use_style([("--count", count.to_string()), ("--moved", slide.slots.to_string())]);
    html! { <div ref={node} class="groups-row-recent" data-turn={slide.turn}>{ children.clone() }</div> }
}

#[derive(Properties, PartialEq)]
pub struct AtProps {
    pub window: Window,
    pub offset: i64,
    pub class: Classes,
    #[prop_or_default]
    pub children: Html,
}

/// Something that glides to where `offset` begins. Its sheet finds that in `--at`.
#[component]
pub fn At(AtProps { window, offset, class, children }: &AtProps) -> Html {
    let node = use_style([("--at", window.slot_of(*offset).to_string())]);
    html! {
        <div ref={node} class={class.clone()} data-at={offset.to_string()} data-far={flag(!window.contains(*offset))}>
            { children.clone() }
        </div>
    }
}
