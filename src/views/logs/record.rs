//! A record, or a transaction's marker.

use highwater_analysis::view::{Cell, Fate, KeyLabel, Log, Part};
use yew::prelude::*;

use crate::format::short_offset;
use crate::states::part_wording;
use crate::views::parts::flag;
use crate::widgets::Icon;

const EPOCH_COLOURS: u32 = 4;
/// This many digits of an offset fit in a record.
const DIGITS: usize = 3;

#[derive(Clone, Copy, Default)]
pub struct Record<'a> {
    pub cell: Cell,
    pub key: Option<&'a KeyLabel>,
    pub is_tombstone: bool,
    /// Whether it has left the page cache for the disk. None where that is not drawn.
    pub is_flushed: Option<bool>,
}

impl<'a> Record<'a> {
    pub fn at(log: &'a Log, offset: i64) -> Option<Record<'a>> {
        Some(Record {
            cell: *log.cells.iter().find(|cell| cell.offset == offset)?,
            key: log.keys.iter().find(|key| key.offset == offset),
            is_tombstone: log.segments.tombstones.contains(&offset),
            is_flushed: None,
        })
    }

    /// The outline of a record that is lost, with the offset that its producer was told.
    pub fn ghost(offset: Option<i64>) -> Html {
        let face = offset.map_or("?".into(), short_offset);
        html! {
            <span class="logs-record" data-ghost="" data-offset={offset.map(|it| it.to_string())}
                data-long={flag(face.chars().count() >= DIGITS)}>{ face }</span>
        }
    }

    pub fn draw(&self) -> Html {
        let Record { cell, key, is_tombstone, is_flushed } = *self;
        let offset = cell.offset.to_string();
        let face = match cell.part {
            Some(Part::CommitMarker) => Icon::DONE.draw(),
            Some(Part::AbortMarker) => Icon::CROSS.draw(),
            _ => short_offset(cell.offset).into(),
        };
        let is_dimmed = key.is_some_and(|key| key.is_dimmed);
        html! {
            <span class="logs-record view-hue" data-long={flag(offset.len() >= DIGITS)}
                data-offset={offset} data-flushed={is_flushed.map(|it| it.to_string())}
                data-fate={fate_name(cell.fate)} data-part={cell.part.map(|part| part_wording(part).0)}
                data-epoch={(cell.epoch.0.unsigned_abs() % EPOCH_COLOURS).to_string()}
                data-marked={flag(cell.marked)} data-duplicated={flag(cell.is_duplicated)}
                data-preloaded={flag(cell.is_preloaded)}
                data-tombstone={flag(is_tombstone)} data-key={key.map(|key| key.short.clone())}
                data-colour={key.and_then(|key| key.colour).map(|it| it.to_string())}
                data-dimmed={flag(is_dimmed)}>
                { face }
                if let Some(key) = key { <small>{ if is_dimmed { "·" } else { &key.short } }</small> }
            </span>
        }
    }

    /// All that its look says, in words.
    pub fn description(&self) -> String {
        let Cell { offset, epoch, .. } = self.cell;
        let what = match (self.key.map(|it| (&it.key, it.is_number)), self.cell.part) {
            _ if self.is_tombstone => t!("Offset {offset}: a tombstone"),
            (Some((None, _)), _) => t!("Offset {offset}, no key"),
            (Some((Some(key), true)), _) => t!("Offset {offset}, key {key}, written as a number"),
            (Some((Some(key), false)), _) => t!("Offset {offset}, key \"{key}\""),
            (None, Some(part)) => {
                t!("Offset {}, leader epoch {}: {}", offset, epoch, part_wording(part).1)
            }
            (None, None) => t!("Offset {0}, written in leader epoch {1}", offset, epoch),
        };
        let fate = Some(self.cell.fate).filter(|it| *it != Fate::Committed).map(fate_wording);
        let preloaded = self.cell.is_preloaded.then(|| t!("preloaded"));
        let parts = [Some(what), preloaded, fate, self.is_flushed.map(flush_wording)];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }
}

pub fn flush_wording(is_flushed: bool) -> String {
    if is_flushed { t!("flushed to disk") } else { t!("only in the page cache") }
}

fn fate_name(fate: Fate) -> &'static str {
    match fate {
        Fate::Committed => "committed",
        Fate::Uncommitted => "uncommitted",
        Fate::Diverged => "diverged",
        Fate::Lost => "lost",
    }
}

pub fn fate_wording(fate: Fate) -> String {
    match fate {
        Fate::Committed => t!("below the high watermark"),
        Fate::Uncommitted => t!("above the high watermark"),
        Fate::Diverged => t!("not in the leader's log"),
        Fate::Lost => t!("acknowledged, then lost"),
    }
}
