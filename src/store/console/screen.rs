//! The console's scrollback. It holds data, which is worded when it is shown.

use std::collections::VecDeque;
use std::rc::Rc;

use highwater_analysis::assist;
use highwater_session::{Output, OutputKind, Refusal};

const ENTRIES_KEPT: usize = 1_000;
const LINES_OF_AN_ENTRY: usize = 5_000;

#[derive(Clone, Default, PartialEq)]
pub struct Screen {
    entries: Rc<VecDeque<Rc<Entry>>>,
    next_id: u64,
}

pub struct Entry {
    pub id: u64,
    pub content: Content,
}

impl PartialEq for Entry {
    fn eq(&self, other: &Entry) -> bool {
        self.id == other.id
    }
}

impl Eq for Entry {}

pub enum Content {
    /// What was entered at the shell's prompt.
    Command(String),
    /// A line that was typed into the console producer.
    Record(String),
    Interrupt,
    /// What the run printed, and its place among all that the run has printed.
    Printed {
        output: Output,
        index: usize,
    },
    Refusal {
        refusal: Refusal,
        names_line: bool,
    },
    /// What one of Kafka's tools would have failed with.
    Failure(String),
    /// The tool with this name gives way to another command, before it has had its answer.
    Unanswered(String),
    /// So many commands were waiting behind this one, and were dropped.
    NotRun {
        left: usize,
        command: String,
    },
    /// On a command or tool, or on them all.
    Help(Option<String>),
    History(Vec<String>),
}

impl Screen {
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = &Rc<Entry>> {
        self.entries.iter()
    }

    pub(super) fn add(&mut self, content: Content) {
        let entries = Rc::make_mut(&mut self.entries);
        if entries.len() == ENTRIES_KEPT {
            entries.pop_front();
        }
        entries.push_back(Rc::new(Entry { id: self.next_id, content }));
        self.next_id += 1;
    }

    pub(super) fn clear(&mut self) {
        self.entries = Rc::default();
    }

    /// Takes back what the run printed, where `has_not_happened` says so of its place.
    pub(super) fn take_back(&mut self, has_not_happened: impl Fn(&Output, usize) -> bool) {
        Rc::make_mut(&mut self.entries).retain(|entry| match &entry.content {
            Content::Printed { output, index } => !has_not_happened(output, *index),
            _ => true,
        });
    }
}

impl Content {
    /// In the current language. Of a very long text, it is the end.
    pub fn text(&self) -> String {
        let text = self.whole_text();
        let text = text.strip_suffix('\n').unwrap_or(&text);
        let cut = text.rmatch_indices('\n').nth(LINES_OF_AN_ENTRY - 1);
        cut.map_or(text, |(at, _)| &text[at + 1..]).into()
    }

    pub fn is_typed(&self) -> bool {
        matches!(self, Content::Command(_) | Content::Record(_) | Content::Interrupt)
    }

    pub fn is_refusal(&self) -> bool {
        match self {
            Content::Printed { output, .. } => matches!(output.kind, OutputKind::Refused(_)),
            other => matches!(other, Content::Refusal { .. } | Content::Failure(_)),
        }
    }

    fn whole_text(&self) -> String {
        match self {
            Content::Command(text) => format!("$ {text}"),
            Content::Record(text) => format!(">{text}"),
            Content::Interrupt => "^C".into(),
            Content::Printed { output, .. } => printed_text(output),
            Content::Refusal { refusal, names_line: true } => refusal.to_string(),
            Content::Refusal { refusal, .. } => refusal.sentence(),
            Content::Failure(text) => text.clone(),
            Content::Unanswered(tool) => {
                t!(
                    "{tool} was still waiting for an answer. It is stopped, so that the next command can run."
                )
            }
            Content::NotRun { left, command } => {
                t!("The {left|command|commands} after `{command}` did not run.")
            }
            Content::Help(subject) => assist::help(subject.as_deref()),
            Content::History(lines) => lines.join("\n"),
        }
    }
}

/// Without the script's line numbers, which mean nothing at a prompt.
fn printed_text(output: &Output) -> String {
    match &output.kind {
        OutputKind::Warning(warning) => t!("warning: {warning}"),
        OutputKind::Failed(check) => check.to_string(),
        OutputKind::Held(check) => format!("ok: {} = {}", check.condition.query, check.actual),
        OutputKind::Refused(reason) => reason.to_string(),
        _ => output.to_string(),
    }
}
