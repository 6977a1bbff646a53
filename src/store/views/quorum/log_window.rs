//! As much of the end of the metadata log as fits.

use highwater_script::view::quorum::{LogCopy, MetadataLog};

const DECISION_WIDTH: f64 = 5.4;
const COUNTED_WIDTH: f64 = 4.2;
const FOLDED_WIDTH: f64 = 1.3;
/// From this width on, each row has room to say whether its node votes.
const WIDE: f64 = 33.0;
/// Observers get the rows that the voters leave, and one in any case.
const ROWS: usize = 6;
const MOST_OBSERVERS: usize = 3;

/// A span of the log, by its index.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Column {
    Decision(usize),
    /// The latest no-ops, which show who is keeping up.
    Counted(usize),
    /// Older no-ops.
    Folded(usize),
    /// Room for the next record, so that nothing moves as no-ops come and are committed.
    Spare,
}

impl Column {
    pub fn width(self) -> f64 {
        match self {
            Column::Decision(_) => DECISION_WIDTH,
            Column::Counted(_) | Column::Spare => COUNTED_WIDTH,
            Column::Folded(_) => FOLDED_WIDTH,
        }
    }

    pub fn span(self) -> Option<usize> {
        match self {
            Column::Decision(span) | Column::Counted(span) | Column::Folded(span) => Some(span),
            Column::Spare => None,
        }
    }
}

pub struct LogWindow<'a> {
    pub is_wide: bool,
    /// The width of the rows' headings.
    pub head: f64,
    pub columns: Vec<Column>,
    /// How many of the columns are before the committed line.
    pub committed: usize,
    pub copies: Vec<&'a LogCopy>,
    /// Observers that there is no row for.
    pub left_out: usize,
}

impl LogWindow<'_> {
    pub fn new(log: &MetadataLog, committed: i64, width: f64) -> LogWindow<'_> {
        let is_wide = width >= WIDE;
        let head = if is_wide { 9.4 } else { 5.2 };
        let committed = log.spans.partition_point(|span| span.offsets.start < committed);
        let column = |index: usize| match log.spans[index].decision {
            Some(_) => Column::Decision(index),
            None if index + 1 == committed || index + 1 == log.spans.len() => {
                Column::Counted(index)
            }
            None => Column::Folded(index),
        };
        // What is not committed may take half of the room, so that the line is always in view.
        let mut after =
            last_that_fit((committed..log.spans.len()).map(column), (width - head) / 2.0);
        if after.is_empty() {
            after.push(Column::Spare);
        }
        let room = width - head - after.iter().map(|it| it.width()).sum::<f64>();
        let mut before = last_that_fit((0..committed).map(column), room);
        if let Some(Column::Folded(_)) = before.first() {
            before.remove(0);
        }
        let copies = rows(log);
        LogWindow {
            is_wide,
            head,
            committed: before.len(),
            columns: [before, after].concat(),
            left_out: log.copies.len() - copies.len(),
            copies,
        }
    }
}

fn last_that_fit(columns: impl DoubleEndedIterator<Item = Column>, mut room: f64) -> Vec<Column> {
    let fits = |column: &Column| {
        room -= column.width();
        room >= 0.0
    };
    let mut fitting: Vec<Column> = columns.rev().take_while(fits).collect();
    fitting.reverse();
    fitting
}

/// Every voter, and a few observers. Those that have fallen behind are the first to get a row.
fn rows(log: &MetadataLog) -> Vec<&LogCopy> {
    // A healthy observer is at most a fetch behind, and rows must not change places for that.
    const USUAL_LAG: i64 = 8;
    let end = log.copies.iter().map(|copy| copy.end).max().unwrap_or(0);
    let mut observers: Vec<&LogCopy> = log.copies.iter().filter(|copy| !copy.is_voter).collect();
    observers.sort_by_key(|copy| end - copy.end <= USUAL_LAG);
    let voters = log.copies.len() - observers.len();
    observers.truncate(ROWS.saturating_sub(voters).clamp(1, MOST_OBSERVERS));
    log.copies.iter().filter(|copy| copy.is_voter || observers.contains(copy)).collect()
}
