//! A row under the brokers for lost records that no replica shows any more.

use std::rc::Rc;

use highwater_analysis::view::{Column, Ghost, Ghosts};
use yew::prelude::*;

use super::record::Record;
use super::track::{is_in_view, track};
use crate::format::number;
use crate::hooks::use_language;
use crate::states::Tone;
use crate::store::Subject;
use crate::views::parts::access::Askable;

#[derive(Properties, PartialEq)]
pub struct GhostRowProps {
    pub columns: Rc<[Column]>,
    /// One for each column.
    pub ghosts: Vec<Option<Ghosts>>,
}

#[component]
pub fn GhostRow(GhostRowProps { columns, ghosts }: &GhostRowProps) -> Html {
    use_language();
    let count: u64 = ghosts.iter().flatten().map(|it| it.count).sum();
    html! {
        <div class="logs-ghosts logs-row" role="group" aria-label={t!("Lost records")}>
            <b class="logs-ghosts-head" data-tone={Tone::Bad.name()}>{ t!("{count} lost", count = number(count)) }</b>
            for (column, ghosts) in columns.iter().zip(ghosts) {
                <div class="logs-cell" data-partition={column.name.clone()}>
                    if let Some(ghosts) = ghosts { { row(column, &ghosts.latest) } }
                </div>
            }
        </div>
    }
}

/// They stand under the offsets that they had. Once those have left the axis, they stay at its start,
/// and those that had none follow the high watermark.
fn row(column: &Column, ghosts: &[Ghost]) -> Html {
    let axis = &column.axis;
    let first = match ghosts.first().map(|it| it.offset) {
        Some(Some(offset)) if is_in_view(axis, offset) => offset,
        Some(Some(_)) => axis.recent.start,
        _ => {
            let last_place = axis.recent.end - ghosts.len() as i64;
            axis.high_watermark.unwrap_or(0).min(last_place).max(axis.recent.start)
        }
    };
    track(axis, None, |slot| {
        let ghost = usize::try_from(slot - first).ok().and_then(|index| ghosts.get(index));
        ghost.map(draw).unwrap_or_default()
    })
}

fn draw(ghost: &Ghost) -> Html {
    let label = match ghost.offset {
        Some(offset) => t!("Offset {offset} was acknowledged, then lost"),
        None => t!("Sent with acks=0, then lost"),
    };
    html! { <Askable subject={Subject::Note(ghost.finding)} {label}>{ Record::ghost(ghost.offset) }</Askable> }
}
