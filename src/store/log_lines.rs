//! Kafka's log lines for the run on the stage, and which of them the user wants to see.
//!
//! They are worded only while a panel shows them, and then each note only once.

use std::collections::BTreeMap;
use std::rc::Rc;

use highwater_engine::ids::NoteId;
use highwater_wording::log_lines::{self, Level, LineKind, LogLine};
use serde::{Deserialize, Serialize};

use super::{Drawer, Panel, Store};

/// How many lines are listed up to the moment in view, and how many after it.
const LINES_BEFORE: usize = 200;
const LINES_AFTER: usize = 50;

#[derive(Default)]
pub struct LogLinesState {
    pub filter: LineFilter,
    /// The kinds of line that the filter's text is, or is a part of.
    recognised: Vec<LineKind>,
    /// Oldest first.
    lines: Vec<Rc<Row>>,
    /// The revision of the run that they are of, and the first note that has not been read.
    read: Option<(u32, NoteId)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LineFilter {
    pub process: Option<String>,
    /// Lines below this level are left out.
    pub level: Option<Level>,
    /// Words to find, or a line from the user's own logs. It is never saved or shared.
    pub text: String,
}

#[derive(Debug, PartialEq)]
pub struct Row {
    /// Its place among all the run's lines.
    pub number: usize,
    pub process: String,
    pub line: LogLine,
    /// All of it, as [`comparable`] gives it.
    searched: String,
}

/// The lines that pass the filter, around the moment in view.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Listing {
    pub earlier: usize,
    pub rows: Vec<Rc<Row>>,
    /// How many of `rows` have been printed by the moment in view.
    pub printed: usize,
    pub later: usize,
}

/// lessons/log-lines.json: where each kind of line is printed, by the kind's name. A test keeps it true.
pub type Examples = BTreeMap<String, Sources>;

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Sources {
    /// By name, each with the first step by which it has been printed, counted from 0.
    pub lessons: BTreeMap<String, usize>,
    /// By their English question.
    pub scenarios: Vec<String>,
}

impl LogLinesState {
    pub(super) fn set_filter(&mut self, filter: LineFilter) {
        self.recognised = log_lines::recognise(&filter.text);
        self.filter = filter;
    }

    pub fn recognised(&self) -> &[LineKind] {
        &self.recognised
    }

    fn listing(&self, now: u64) -> Listing {
        let LineFilter { process, level, text } = &self.filter;
        let text = comparable(text);
        let passes = |row: &&Rc<Row>| {
            process.as_ref().is_none_or(|process| *process == row.process)
                && Some(row.line.level()) >= *level
                && (self.recognised.contains(&row.line.kind) || row.searched.contains(&text))
        };
        let passing: Vec<_> = self.lines.iter().filter(passes).collect();
        let printed = passing.partition_point(|row| row.line.at <= now);
        let (first, end) =
            (printed.saturating_sub(LINES_BEFORE), passing.len().min(printed + LINES_AFTER));
        Listing {
            earlier: first,
            rows: passing[first..end].iter().map(|&row| row.clone()).collect(),
            printed: printed - first,
            later: passing.len() - end,
        }
    }
}

/// Without regard to letter case or spacing.
fn comparable(text: &str) -> String {
    let words = text.split(|it: char| it.is_whitespace() || it == '\u{feff}');
    Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ").to_lowercase()
}

impl Store {
    pub fn log_listing(&self) -> Listing {
        self.log_lines.listing(self.session().now())
    }

    /// Every node and client of the run.
    pub fn process_names(&self) -> Vec<String> {
        self.monitored(false).world().hosts().map(|host| host.name.to_string()).collect()
    }

    pub(super) fn log_lines_catch_up(&mut self) {
        let is_embedded = !self.options.is_page() && self.options.has_panel(Panel::LogLines);
        if self.ui.drawer != Some(Drawer::LogLines) && !is_embedded {
            (self.log_lines.lines, self.log_lines.read) = Default::default();
            return;
        }
        let mut lines = std::mem::take(&mut self.log_lines.lines);
        let world = self.monitored(false).world();
        let end = world.notes().next_id();
        let first = match self.log_lines.read {
            Some((revision, unread)) if revision == self.revision() && unread <= end => unread,
            _ => {
                lines.clear();
                NoteId::FIRST
            }
        };
        for line in
            world.notes().since(first).flat_map(|(id, note)| log_lines::of_note(world, id, note))
        {
            let process = world.host(line.host).name.to_string();
            let searched = comparable(&format!("{process} {line}"));
            lines.push(Rc::new(Row { number: lines.len(), process, line, searched }));
        }
        (self.log_lines.lines, self.log_lines.read) = (lines, Some((self.revision(), end)));
    }
}
