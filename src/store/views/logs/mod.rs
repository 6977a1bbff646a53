//! What the Logs view draws of a stage, and how much of it fits.

mod arrows;
mod cast;
mod detail;

pub use arrows::{Arrow, Direction};
pub use cast::{Cast, Crowd};
pub use detail::{has_slow_work, is_watermark_behind, racks_matter};

use highwater_analysis::view;
use highwater_syntax::Colouring;

use crate::store::{Refused, Store};

// Lengths are in em.
/// The room that is assumed until the view has been measured.
const USUAL_ROOM: f64 = 36.0;
const USUAL_COLUMN: f64 = 14.5;
/// Columns are made this narrow only to fit the whole topic, or three of its partitions.
const NARROWEST_COLUMN: f64 = 11.2;
const COLUMN_GAP: f64 = 1.0;
/// Records are drawn larger where one partition has the stage to itself.
const ROOMY_SLOT: f64 = 2.45;
const TIGHT_SLOT: f64 = 2.1;
/// In a narrower view, clients go above and below the cards to leave room for one, two or three columns.
const STACKED_BELOW: [f64; 3] = [44.0, 52.0, 60.0];
const FEWEST_SLOTS: usize = 5;
/// A figure with only a few records draws them larger, as if it had this many.
const FEWEST_IN_FIGURE: usize = 7;

#[derive(Default)]
pub struct LogsState {
    /// The width that the partitions share.
    room: Option<f64>,
    /// Members of a crowd that the user has put on the stage (true) or taken off it.
    pub picks: Vec<(String, bool)>,
}

#[derive(Clone, PartialEq)]
pub enum LogsAction {
    Colour(Colouring),
    /// The partitions now share this width, in em.
    Resize(f64),
    /// Puts a member of a crowd on the stage, or takes it off.
    Pick {
        name: String,
        is_shown: bool,
    },
}

impl Store {
    pub(in crate::store) fn reduce_logs(&mut self, action: LogsAction) -> Result<(), Refused> {
        match action {
            LogsAction::Colour(colouring) => self.run.focus.colouring = Some(colouring),
            LogsAction::Resize(room) => self.logs.room = Some(room),
            LogsAction::Pick { name, is_shown } => {
                self.logs.picks.retain(|(picked, _)| *picked != name);
                self.logs.picks.push((name, is_shown));
            }
        }
        Ok(())
    }

    /// Sets how many partitions and offsets are in focus, before the stage is rebuilt.
    pub(super) fn fit_logs(&mut self) {
        let room = self.logs.room.unwrap_or(USUAL_ROOM);
        // The topic that is about to come into view may not be the one in focus yet.
        let upcoming = view::Focus { topic: self.run.topic().into(), ..Default::default() };
        let partitions = view::partition_count(self.session(), &upcoming);
        let (columns, needed) = (columns(room, partitions), self.slots_needed(&upcoming));
        let focus = &mut self.run.focus;
        (focus.columns, focus.slots) = (columns, slots(room, columns).min(needed));
    }

    /// Captions that send a handful of records have no use for a long, empty axis.
    fn slots_needed(&self, focus: &view::Focus) -> usize {
        let stage = self.stage();
        if !self.is_narrated() || stage.producers.iter().any(|it| it.rate.is_some()) {
            return usize::MAX;
        }
        // A preloaded log may be longer than a `usize` counts in the browser.
        let longest = view::longest_log(self.session(), focus).try_into().unwrap_or(usize::MAX);
        // One slot stays free, and the axis moves on by two at a time.
        self.concerns.sends.max(longest).saturating_add(2).max(FEWEST_IN_FIGURE)
    }

    /// Forgets the choices that were about a run that has left the stage.
    pub(in crate::store) fn reset_logs(&mut self) {
        self.logs.picks.clear();
    }
}

/// Whether records flow from top to bottom in a view of this width, and not from left to right.
pub fn is_stacked(width: f64, partitions: usize) -> bool {
    width < STACKED_BELOW[partitions.clamp(1, STACKED_BELOW.len()) - 1]
}

fn columns(room: f64, partitions: usize) -> usize {
    let at_narrowest = (room / NARROWEST_COLUMN) as usize;
    let fitting = match partitions <= at_narrowest {
        true => partitions,
        false => ((room / USUAL_COLUMN) as usize).max(at_narrowest.min(STACKED_BELOW.len())),
    };
    fitting.max(1)
}

fn slots(room: f64, columns: usize) -> usize {
    let slot = if columns == 1 && room > 2.0 * USUAL_COLUMN { ROOMY_SLOT } else { TIGHT_SLOT };
    (((room / columns as f64 - COLUMN_GAP) / slot) as usize).max(FEWEST_SLOTS)
}
