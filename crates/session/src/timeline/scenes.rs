//! A timeline is of one scene at a time, since each has its own cluster and clock.

use highwater_syntax as syntax;

use super::Timeline;
use super::branch::Branch;
use crate::Refusal;
use crate::session::{Verdict, line_as_given};

impl Timeline {
    /// Goes to where another scene opens, if the script has it. The script is unchanged, so there
    /// is nothing to undo.
    pub fn open_scene(&mut self, index: usize) {
        let is_other = index != self.head().scene();
        if let Some(session) = is_other.then(|| self.head().start_scene(index, None)).flatten() {
            self.switch_to(Branch::of(session));
        }
    }

    /// Whether someone has acted in this scene since it was opened.
    pub fn has_been_acted_in(&self) -> bool {
        self.branch.has_edits()
    }

    /// Whether the lines just inserted go on into the next scene, and none has failed so far.
    pub fn has_inserted_scene_to_come(&self) -> bool {
        let head = self.head();
        head.scene_of(head.joined().end - 1) > head.scene() && head.verdict() == Verdict::Passed
    }

    /// Opens the next scene, and goes on counting the same lines as just inserted.
    pub fn open_inserted_scene(&mut self) {
        let head = self.head();
        if let Some(mut session) = head.start_scene(head.scene() + 1, None) {
            session.count_as_joined(head.joined());
            self.switch_to(Branch::of(session));
        }
    }

    /// Whether the scene has no line but its `scene`.
    pub(super) fn is_in_empty_scene(&self) -> bool {
        self.head().scene_title().is_some() && self.head().statements().len() == 1
    }

    /// Starts an empty scene again with `lines`, which may then choose its cluster.
    pub(super) fn fill_scene(&mut self, lines: &str) -> Result<(), Refusal> {
        // The lines are tried alone first, so that a refusal's line number counts from the first of
        // them.
        Branch::of_scene(lines, 0)?.unless_refused()?;
        let script = self.head().script_with_scene(lines);
        self.replace(Branch::of_scene(&script, self.head().scene())?);
        Ok(())
    }

    /// Puts the scenes of `lines` after the one in view, and opens the first of them.
    pub(super) fn add_scenes(&mut self, lines: &str) -> Result<(), Refusal> {
        let (statements, session) = (syntax::parse(lines)?, self.head().followed_by(lines)?);
        let first_line = session.joined().start;
        let branch = Branch::of(session).unless_refused().map_err(|Refusal { line, reason }| {
            Refusal { line: line_as_given(&statements, line - first_line), reason }
        })?;
        self.replace(branch);
        Ok(())
    }
}
