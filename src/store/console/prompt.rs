//! The line that is being typed, and the lines that were typed before it.

use highwater_analysis::assist::{self, Completion};
use highwater_session::Session;

use super::OWN_COMMANDS;

#[derive(Default)]
pub struct Prompt {
    text: String,
    advice: Option<Advice>,
    history: Vec<String>,
    /// While an earlier line is on show: which, and the text that it took the place of.
    recalled: Option<(usize, String)>,
}

/// What the console has to say about the text at the prompt.
#[derive(Clone, Debug, PartialEq)]
pub enum Advice {
    /// A quote or here-document is still open, or the last line ends in a backslash.
    GoesOn,
    /// The words that could finish the one at the cursor.
    Choices(Vec<String>),
}

impl Prompt {
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn advice(&self) -> Option<&Advice> {
        self.advice.as_ref()
    }

    pub(super) fn history(&self) -> &[String] {
        &self.history
    }

    pub(super) fn set(&mut self, text: String) {
        (self.text, self.advice) = (text, None);
    }

    pub(super) fn take(&mut self) -> String {
        (self.advice, self.recalled) = (None, None);
        std::mem::take(&mut self.text)
    }

    /// Puts an unfinished command back, with a new line to go on in.
    pub(super) fn go_on(&mut self, text: &str) {
        (self.text, self.advice) = (format!("{text}\n"), Some(Advice::GoesOn));
    }

    pub(super) fn complete(&mut self, session: &Session, cursor: usize) {
        let Some((before, after)) = self.text.split_at_checked(cursor) else { return };
        let Completion { text, choices } = assist::complete(session, before, &OWN_COMMANDS);
        self.text = text + after;
        self.advice = (choices.len() > 1).then_some(Advice::Choices(choices));
    }

    pub(super) fn remember(&mut self, text: &str) {
        if self.history.last().is_none_or(|last| last != text) {
            self.history.push(text.into());
        }
    }

    pub(super) fn recall_earlier(&mut self) {
        let shown = self.recalled.as_ref().map_or(self.history.len(), |(index, _)| *index);
        let Some(earlier) = shown.checked_sub(1) else { return };
        let draft = self.recalled.take().map_or_else(|| self.text.clone(), |(_, draft)| draft);
        self.recall(earlier, draft);
    }

    pub(super) fn recall_later(&mut self) {
        match self.recalled.take() {
            Some((shown, draft)) if shown + 1 < self.history.len() => self.recall(shown + 1, draft),
            Some((_, draft)) => self.set(draft),
            None => {}
        }
    }

    fn recall(&mut self, index: usize, draft: String) {
        self.set(self.history[index].clone());
        self.recalled = Some((index, draft));
    }
}
