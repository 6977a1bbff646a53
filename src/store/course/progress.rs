//! What this browser has finished.

/// Lessons by name, and the others as `challenges/NAME` and `drills/NAME`.
#[derive(Clone, Default, PartialEq)]
pub struct Progress {
    finished: Vec<String>,
    /// What the last reset took away.
    forgotten: Vec<String>,
}

impl Progress {
    pub fn has_finished(&self, name: &str) -> bool {
        self.finished.iter().any(|it| it == name)
    }

    pub fn can_reset(&self) -> bool {
        !self.finished.is_empty()
    }

    /// Until something else is finished.
    pub fn can_undo_reset(&self) -> bool {
        self.finished.is_empty() && !self.forgotten.is_empty()
    }

    /// As the browser keeps it: a JSON list of names.
    pub fn stored(&self) -> String {
        serde_json::to_string(&self.finished).unwrap_or_default()
    }

    pub(super) fn recall(&mut self, stored: &str) {
        self.finished = serde_json::from_str(stored).unwrap_or_default();
    }

    pub(super) fn finish(&mut self, name: &str) {
        if !self.has_finished(name) {
            self.finished.push(name.into());
        }
    }

    pub(super) fn reset(&mut self) {
        self.forgotten = std::mem::take(&mut self.finished);
    }

    pub(super) fn undo_reset(&mut self) {
        std::mem::take(&mut self.forgotten).iter().for_each(|name| self.finish(name));
    }
}
