//! How long a replica's log is. What it lacks is hollow, and what the leader lacks is red.

use highwater_analysis::view::PlacedReplica;
use yew::prelude::*;

use crate::hooks::{use_language, use_style};
use crate::views::parts::flag;

/// Logs as short as this are drawn record by record.
const MOST_CELLS: i64 = 8;
/// A cell has room for an offset of one digit.
const FIRST_OF_TWO_DIGITS: i64 = 10;
const FEWEST_CELLS: i64 = 6;

#[derive(Properties, PartialEq)]
pub struct RecordsProps {
    pub replica: PlacedReplica,
    pub scale: i64,
    /// There is room to draw a short log record by record.
    pub has_cells: bool,
}

#[component]
pub fn Records(&RecordsProps { replica, scale, has_cells }: &RecordsProps) -> Html {
    use_language();
    let PlacedReplica { start, held, behind, stray, .. } = replica;
    let slots = scale.max(FEWEST_CELLS);
    let node = use_style([
        ("--slots", slots.to_string()),
        ("--held", held.to_string()),
        ("--stray", stray.to_string()),
    ]);
    let count = held + stray;
    let label = t!("{count} {count|offset|offsets} long");
    let has_cells = has_cells && slots <= MOST_CELLS;
    let cell = |index: i64| {
        let kind = match index {
            _ if index < held => "held",
            _ if index < count => "stray",
            _ => "missing",
        };
        let offset =
            Some(start + index).filter(|_| index < count && start + slots <= FIRST_OF_TWO_DIGITS);
        html! { <i data-kind={kind}>{ for offset }</i> }
    };
    html! {
        <span ref={node} class="cluster-replica-records" role="img" aria-label={label} data-cells={flag(has_cells)}>
            if has_cells {
                { for (0..count.max(held + behind)).map(cell) }
            } else {
                <i data-kind="held" /><i data-kind="stray" />
            }
        </span>
    }
}
