//! Which marks the legend under the rows explains.

use highwater_analysis::view::group_board::Protocol;
use highwater_analysis::view::{Part, WorkState};

use super::Cast;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Symbol {
    Position,
    Work(WorkState),
    Part(Part),
    Preloaded,
    Deleted,
    Compacted,
}

const ORDER: [Symbol; 18] = [
    Symbol::Position,
    Symbol::Work(WorkState::Finished),
    Symbol::Work(WorkState::Unfinished),
    Symbol::Work(WorkState::AtRisk),
    Symbol::Work(WorkState::Skipped),
    Symbol::Work(WorkState::Reprocessed),
    Symbol::Work(WorkState::Unreadable),
    Symbol::Work(WorkState::Acquired),
    Symbol::Work(WorkState::Acknowledged),
    Symbol::Work(WorkState::Available),
    Symbol::Work(WorkState::Archived),
    Symbol::Part(Part::Open),
    Symbol::Part(Part::Aborted),
    Symbol::Part(Part::CommitMarker),
    Symbol::Part(Part::AbortMarker),
    Symbol::Preloaded,
    Symbol::Deleted,
    Symbol::Compacted,
];

impl Cast {
    /// The marks that are in view. The commonest are listed from the start, so that it stays still.
    pub fn legend(&self) -> Vec<Symbol> {
        let mut seen = Vec::new();
        for row in self.bands.iter().flat_map(|band| &band.topic.rows) {
            seen.extend(row.tiles.iter().filter_map(|tile| tile.part).map(Symbol::Part));
            seen.extend(
                row.tiles.iter().any(|tile| tile.is_preloaded).then_some(Symbol::Preloaded),
            );
            let is_gap = |offset: &i64| row.tiles.iter().all(|tile| tile.offset != *offset);
            let gaps = row.window.offsets().filter(|offset| *offset < row.end).filter(is_gap);
            seen.extend(
                gaps.map(|it| if it < row.start { Symbol::Deleted } else { Symbol::Compacted }),
            );
            for lane in row.lanes.iter().filter(|lane| self.has_simulated_member(&lane.reader)) {
                seen.extend(match lane.protocol {
                    Protocol::Share => {
                        [WorkState::Acquired, WorkState::Acknowledged].map(Symbol::Work)
                    }
                    _ => [Symbol::Position, Symbol::Work(WorkState::Finished)],
                });
                seen.extend(lane.progress.work.iter().map(|work| Symbol::Work(work.state)));
            }
        }
        ORDER.into_iter().filter(|symbol| seen.contains(symbol)).collect()
    }

    /// Nobody knows a real application's position, or what it has finished.
    fn has_simulated_member(&self, reader: &str) -> bool {
        let teams = self.teams().filter(|team| team.reader.name == reader);
        let mut members = teams.flat_map(|team| team.reader.members.iter().chain(&team.others));
        members.any(|member| !member.consumer.process.is_outside)
    }
}
