//! Runs lines that a program has inserted to their end, and tells it how they went.

use highwater_syntax as syntax;

use super::Timeline;
use crate::session::{OutputKind, line_as_given};

/// Why inserted lines did not all succeed. `line` counts from the first of them.
#[derive(Debug, PartialEq, Eq)]
pub struct InsertError {
    pub line: u32,
    pub cause: String,
    /// A line was refused, and the insertion has been undone. Otherwise an expectation failed, and
    /// the lines stay.
    pub is_refusal: bool,
}

impl Timeline {
    /// Goes on at full speed with the lines just inserted. Returns whether they have ended.
    pub fn run_inserted(&mut self, max_steps: u32) -> bool {
        let inserted = self.head().joined();
        let has_ended = (0..max_steps).any(|_| {
            let is_inside = self.head().current_line().is_some_and(|line| inserted.contains(&line));
            if is_inside {
                self.branch.run_script(1);
            }
            !is_inside
        });
        self.go_to(self.end(), max_steps);
        has_ended
    }

    /// What went wrong with `lines`, once they have been inserted and have ended.
    pub fn judge_inserted(&mut self, lines: &str) -> Option<InsertError> {
        let (inserted, statements) = (self.head().joined(), syntax::parse(lines).ok()?);
        let mut error = None;
        for output in self.head().output().iter().filter(|it| inserted.contains(&it.line)) {
            let (cause, is_refusal) = match &output.kind {
                OutputKind::Refused(reason) => (reason.to_string(), true),
                OutputKind::Failed(check) if error.is_none() => (check.to_string(), false),
                _ => continue,
            };
            let line = match inserted.start {
                0 => output.line,
                first => line_as_given(&statements, output.line - first),
            };
            error = Some(InsertError { line, cause, is_refusal });
        }
        if error.as_ref().is_some_and(|it| it.is_refusal) {
            self.undo();
            self.redo.clear();
            self.work(u32::MAX);
        }
        error
    }
}
