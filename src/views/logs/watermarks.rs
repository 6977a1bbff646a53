//! The lines that run through all the replicas of a partition. This layer is exactly as wide as the
//! partitions' columns, so it also tells the store how much room they have.

use std::rc::Rc;

use highwater_analysis::view::Column;
use yew::prelude::*;

use super::shown::use_shown;
use super::track::{is_in_view, share_before, slot_count};
use crate::format::{number, short_offset};
use crate::glossary::Term;
use crate::hooks::{use_language, use_size, use_store, use_style};
use crate::store::Subject;
use crate::store::views::logs::LogsAction;
use crate::views::parts::access::{askable, use_access};
use crate::views::parts::flag;
use crate::views::parts::slide::use_slide;

/// The label of a higher offset would run into the next column's.
const LONGEST_BESIDE_OTHERS: i64 = 99_999;

#[derive(Properties, PartialEq)]
pub struct WatermarksProps {
    pub columns: Rc<[Column]>,
}

#[component]
pub fn Watermarks(WatermarksProps { columns }: &WatermarksProps) -> Html {
    let (store, access, node) = (use_store(), use_access(), use_node_ref());
    let size = use_size(node.clone());
    // Two compared runs share one focus, and have the same room.
    let room = (size.width > 0.0 && !access.of_compared_run).then(|| size.width / size.em.max(1.0));
    use_effect_with(room, move |room| {
        room.iter().for_each(|room| store.dispatch(LogsAction::Resize(*room)));
    });
    html! {
        <div ref={node} class="logs-watermark-layer">
            for column in columns.iter() { <Watermark key={&*column.name} column={column.clone()} is_alone={columns.len() == 1} /> }
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct WatermarkProps {
    column: Column,
    is_alone: bool,
}

#[component]
fn Watermark(WatermarkProps { column, is_alone }: &WatermarkProps) -> Html {
    use_language();
    let (axis, shown) = (&column.axis, use_shown());
    let place = |offset: Option<i64>| share_before(axis, offset.unwrap_or(0)).to_string();
    let slide = use_slide(axis.recent.end);
    let is_pinned = axis.high_watermark < Some(axis.recent.start);
    let moved = if is_pinned { 0.0 } else { slide.slots as f64 / slot_count(axis) as f64 };
    let node = use_style([
        ("--at", place(axis.high_watermark)),
        ("--stable-at", place(axis.last_stable)),
        ("--moved", moved.to_string()),
    ]);
    let label = |offset: i64| {
        let is_cut = !is_alone && offset > LONGEST_BESIDE_OTHERS;
        let shown = if is_cut { short_offset(offset) } else { number(offset) };
        html! {
            <span class="logs-watermark-label" title={is_cut.then(|| number(offset))}>
                <Term text={t!("high watermark")} />{ " " }<b data-fact="high-watermark">{ shown }</b>
            </span>
        }
    };
    html! {
        <div ref={node} class="logs-watermark" data-partition={column.name.clone()} data-turn={slide.turn}>
            if axis.last_stable.is_some() { <i class="logs-watermark-stable" /> }
            if let Some(offset) = axis.high_watermark.filter(|_| shown.replication) {
                <i class="logs-watermark-line" data-far={flag(!is_in_view(axis, offset))}
                    data-first={flag(share_before(axis, offset) == 0.0)} />
                { askable(Subject::Partition(column.name.clone()), label(offset)) }
            }
        </div>
    }
}
