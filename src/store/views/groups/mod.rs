//! What the Groups view draws of a stage, and how much of it fits.

mod cast;
mod legend;
mod wires;

pub use cast::{Band, Cast, Processor, Shown, Team, key_chips};
pub use legend::Symbol;
pub use wires::{Port, Wire, WireKind, WireState};

use highwater_analysis::view::Focus;
use highwater_analysis::view::group_board::{Outline, outline};

use crate::store::Store;

// Lengths are in em.
/// The width that is assumed until the rows have been measured.
const USUAL_ROOM: f64 = 27.5;
/// A row's name, which is enlarged with its records.
const HEAD: f64 = 2.6;
const NARROWEST_SLOT: f64 = 2.15;
/// A record is as wide as its label, within these numbers of characters.
const LABEL_LENGTHS: (usize, usize) = (3, 7);
const LABEL_PADDING: f64 = 0.5;
/// A row with more room than this draws larger records, instead of more.
const AMPLE_ROOM: f64 = 28.5;
const LARGEST_ZOOM: f64 = 1.5;
const ROW_HEIGHT: f64 = 2.9;
const LANE_HEIGHT: f64 = 2.7;
/// The rows take this height when the topics have to be paged, and more if all of them then fit.
const PAGE_HEIGHT: f64 = 23.0;
const WHOLE_HEIGHT: f64 = 34.0;
/// Records are enlarged only while the rows are lower than this.
const SPARSE_HEIGHT: f64 = 17.0;

#[derive(Default)]
pub struct GroupsState {
    /// The width of a row.
    room: Option<f64>,
    pub fit: Fit,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Fit {
    /// Of each topic.
    pub rows: usize,
    pub slots: usize,
    /// How much larger than other text a record is.
    pub zoom: f64,
    /// The characters that a record's label has room for.
    pub label: usize,
}

#[derive(Clone, PartialEq)]
pub enum GroupsAction {
    /// A row now has this width, in em.
    Resize(f64),
}

impl Store {
    pub(in crate::store) fn reduce_groups(&mut self, GroupsAction::Resize(room): GroupsAction) {
        self.groups.room = Some(room);
    }

    /// Sets how many partitions and offsets are in focus, before the stage is rebuilt.
    pub(super) fn fit_groups(&mut self) {
        // The topic that is about to come into view may not be the one in focus yet.
        let upcoming = Focus { topic: self.run.topic().into(), ..self.run.focus.clone() };
        let fit = Fit::of(&outline(self.session(), &upcoming), self.groups.room);
        (self.run.focus.columns, self.run.focus.slots) = (fit.rows, fit.slots);
        self.groups.fit = fit;
    }
}

impl Fit {
    fn of(outline: &Outline, room: Option<f64>) -> Fit {
        let height = |rows: usize| -> f64 {
            let topic = |&(partitions, readers): &(usize, usize)| {
                let lanes = readers.min(cast::MOST_READERS) as f64;
                partitions.min(rows) as f64 * (ROW_HEIGHT + lanes * LANE_HEIGHT)
            };
            outline.topics.iter().map(topic).sum()
        };
        let all = outline.topics.iter().map(|(partitions, _)| *partitions).max().unwrap_or(1);
        let rows = match height(all) <= WHOLE_HEIGHT {
            true => all,
            false => (1..all).take_while(|rows| height(*rows) <= PAGE_HEIGHT).last().unwrap_or(1),
        };
        let room = room.unwrap_or(USUAL_ROOM);
        let longest = outline.labels.iter().map(|it| it.chars().count()).max().unwrap_or(0);
        let label = longest.clamp(LABEL_LENGTHS.0, LABEL_LENGTHS.1);
        let widths = outline.labels.iter().map(|it| it.chars().take(label).map(width).sum::<f64>());
        let slot = widths.map(|it| it + LABEL_PADDING).fold(NARROWEST_SLOT, f64::max);
        let largest = if height(rows) < SPARSE_HEIGHT { LARGEST_ZOOM } else { 1.0 };
        let zoom = (room / AMPLE_ROOM).clamp(1.0, largest);

        Fit { rows, slots: ((room / zoom - HEAD) / slot) as usize, zoom, label }
    }
}

/// Near enough to what it takes in the page's bold type, which cannot be measured here.
fn width(character: char) -> f64 {
    match character {
        'f' | 'i' | 'j' | 'l' | 'r' | 't' | 'I' | '-' | '.' => 0.35,
        'm' | 'w' | 'M' | 'W' => 0.9,
        'a'..='z' => 0.6,
        ' '..='~' => 0.66,
        _ => 1.0,
    }
}
