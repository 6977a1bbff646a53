//! As much of the end of the metadata log as fits.

use highwater_analysis::view::quorum::{LogCopy, MetadataLog};

const DECISION_WIDTH: f64 = 5.4;
const COUNTED_WIDTH: f64 = 4.2;
const FOLDED_WIDTH: f64 = 1.3;
/// With less left for the records, a row does not say whether its node votes.
const LEAST_FOR_RECORDS: f64 = 22.0;
/// Observers get the rows that the voters leave, and one in any case.
const ROWS: usize = 6;
const MOST_OBSERVERS: usize = 3;
/// In characters, enough for `__consumer_offsets`.
const LONGEST_NAME: usize = 19;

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
    pub fn width(self, log: &MetadataLog) -> f64 {
        match self {
            Column::Decision(span) => {
                let lines =
                    log.spans[span].decision.iter().flat_map(|it| [&it.subject, &it.change]);
                lines.map(|line| width_of(&shortened(line))).fold(DECISION_WIDTH, f64::max)
            }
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
        let (name, role) = (width_of(&t!("Broker {0}", 1)) + 0.4, width_of(&t!("observer")) - 0.4);
        let is_wide = width - name - role >= LEAST_FOR_RECORDS;
        let head = if is_wide { name + role } else { name };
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
            last_that_fit(log, (committed..log.spans.len()).map(column), (width - head) / 2.0);
        if after.is_empty() {
            after.push(Column::Spare);
        }
        let room = width - head - after.iter().map(|it| it.width(log)).sum::<f64>();
        let mut before = last_that_fit(log, (0..committed).map(column), room);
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

fn last_that_fit(
    log: &MetadataLog,
    columns: impl DoubleEndedIterator<Item = Column>,
    mut room: f64,
) -> Vec<Column> {
    let mut fitting = Vec::new();
    for column in columns.rev() {
        room -= column.width(log);
        // One that is too wide wraps, since the line needs a column before it.
        if room < 0.0 && !fitting.is_empty() {
            break;
        }
        fitting.insert(0, column);
    }
    fitting
}

/// A long name keeps its end, where a partition's number is.
pub fn shortened(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    if letters.len() <= LONGEST_NAME {
        return name.into();
    }
    let (start, end) = (&letters[..LONGEST_NAME / 2], &letters[letters.len() - 4..]);
    format!("{}…{}", String::from_iter(start), String::from_iter(end))
}

/// An estimate, which saves measuring on every frame.
fn width_of(words: &str) -> f64 {
    words.chars().map(|letter| if letter.is_ascii() { 0.58 } else { 1.0 }).sum::<f64>() + 0.2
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
