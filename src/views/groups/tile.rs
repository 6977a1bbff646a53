//! A record, or a transaction's marker.

use highwater_analysis::view::Part;
use highwater_analysis::view::group_board::Tile;
use yew::prelude::*;

use crate::format::short_offset;
use crate::states::part_wording;
use crate::views::parts::flag;
use crate::widgets::Icon;

pub struct Look {
    /// The characters that its label has room for.
    pub label: usize,
    pub is_replicated: bool,
    /// The `data-work` of the partition's only reader.
    pub work: Option<&'static str>,
}

pub fn draw(tile: &Tile, look: Look) -> Html {
    let key = tile.key.as_ref();
    let label = key.map(|it| it.key.as_deref().unwrap_or("–")).or(tile.producer.as_deref());
    let marker = match tile.part {
        Some(Part::CommitMarker) => Some(Icon::DONE),
        Some(Part::AbortMarker) => Some(Icon::CROSS),
        _ => None,
    };
    html! {
        <span class="groups-tile view-hue" data-offset={tile.offset.to_string()}
            data-part={tile.part.map(|part| part_wording(part).0)} data-work={look.work}
            data-key={key.map(|it| it.key.clone().unwrap_or_default())}
            data-colour={key.and_then(|it| it.colour).map(|it| it.to_string())}
            data-dimmed={flag(key.is_some_and(|it| it.is_dimmed))}
            data-unreplicated={flag(!look.is_replicated)} data-duplicated={flag(tile.is_duplicated)}
            data-tombstone={flag(tile.is_tombstone)} data-preloaded={flag(tile.is_preloaded)}>
            if let Some(icon) = marker {
                { icon.draw() }
            } else {
                <span>{ short_offset(tile.offset) }</span>
            }
            if let Some(label) = label { <b>{ shortened(label, look.label) }</b> }
        </span>
    }
}

/// What is numbered keeps its end, and any other text its start.
pub fn shortened(text: &str, room: usize) -> String {
    let (length, kept) = (text.chars().count(), room.saturating_sub(1));
    if length <= room {
        text.into()
    } else if text.ends_with(|it: char| it.is_ascii_digit()) {
        ['…'].into_iter().chain(text.chars().skip(length - kept)).collect()
    } else {
        text.chars().take(kept).chain(['…']).collect()
    }
}

/// All that its look says, in words.
pub fn description(tile: &Tile, is_replicated: bool) -> String {
    let offset = tile.offset;
    let what = match tile.key.as_ref().map(|it| (&it.key, it.is_number)) {
        _ if tile.is_tombstone => t!("Offset {offset}: a tombstone"),
        Some((None, _)) => t!("Offset {offset}, no key"),
        Some((Some(key), true)) => t!("Offset {offset}, key {key}, written as a number"),
        Some((Some(key), false)) => t!("Offset {offset}, key \"{key}\""),
        None => t!("Offset {offset}"),
    };
    let remarks = [
        Some(what),
        tile.producer.as_ref().map(|producer| t!("written by {producer}")),
        tile.part.map(|part| part_wording(part).1),
        tile.is_preloaded.then(|| t!("preloaded")),
        tile.is_duplicated.then(|| t!("in the log twice")),
        (!is_replicated).then(|| t!("above the high watermark")),
    ];
    remarks.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}
