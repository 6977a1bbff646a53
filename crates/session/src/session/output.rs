//! What a run prints, as data and in words.

use std::fmt::{self, Display, Formatter};

use highwater_engine::sim::NoteId;
use highwater_engine::types::Millis;
use highwater_syntax::{Comparison, Condition};
use highwater_wording::duration;
use highwater_wording::language::translate;

use super::Session;
use crate::refusal::RefusalReason;
use crate::warning::Warning;

#[derive(Clone, Debug)]
pub struct Output {
    pub at: Millis,
    /// The line that printed it.
    pub line: u32,
    /// The number of the first note that came after it.
    pub next_note: u32,
    pub kind: OutputKind,
}

#[derive(Clone, Debug)]
pub enum OutputKind {
    /// The title of the scene that begins.
    Scene(String),
    Caption {
        text: String,
        notes: Option<String>,
    },
    Question(String),
    /// The right choice of the last question, counted from 0.
    Answer {
        choice: usize,
        text: String,
    },
    Fact {
        query: String,
        value: String,
    },
    /// All that one of Kafka's tools printed.
    Tool(String),
    Warning(Warning),
    Held(Box<Expectation>),
    Failed(Box<Expectation>),
    Refused(RefusalReason),
}

impl OutputKind {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Scene(_) => "scene",
            Self::Caption { .. } => "caption",
            Self::Question(_) => "question",
            Self::Answer { .. } => "answer",
            Self::Fact { .. } => "fact",
            Self::Tool(_) => "tool",
            Self::Warning(_) => "warning",
            Self::Held(_) => "held",
            Self::Failed(_) => "failed",
            Self::Refused(_) => "refused",
        }
    }
}

/// An `expect` or a `wait until`.
#[derive(Clone, Debug)]
pub struct Expectation {
    pub condition: Condition,
    pub actual: String,
    pub waited: Option<Millis>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Passed,
    /// An expectation did not hold, or the model broke one of its invariants.
    Failed,
    Refused,
}

impl Session {
    /// The first thing to go wrong decides, since the rest may only follow from it.
    pub fn verdict(&self) -> Verdict {
        let first = self.output.iter().find_map(|output| match output.kind {
            OutputKind::Failed(_) => Some(Verdict::Failed),
            OutputKind::Refused(_) => Some(Verdict::Refused),
            _ => None,
        });
        first.unwrap_or(if self.violations().is_empty() {
            Verdict::Passed
        } else {
            Verdict::Failed
        })
    }

    /// The auditor's notes of broken invariants: bugs in the model, not in the script.
    pub fn violations(&self) -> Vec<NoteId> {
        self.world.auditor().violations().iter().map(|(_, note)| *note).collect()
    }
}

impl Display for Output {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let line = self.line;
        match &self.kind {
            OutputKind::Caption { text, .. } | OutputKind::Question(text) => {
                out.write_str(translate(text))
            }
            OutputKind::Scene(title) => write!(out, "# {}", translate(title)),
            OutputKind::Answer { text, .. } => write!(out, "→ {}", translate(text)),
            OutputKind::Fact { query, value } => write!(out, "{query} = {value}"),
            OutputKind::Tool(text) => out.write_str(text.strip_suffix('\n').unwrap_or(text)),
            OutputKind::Warning(warning) => out.write_str(&t!("line {line}: warning: {warning}")),
            OutputKind::Held(check) => {
                out.write_str(&t!("line {line}: ok: {} is {}", check.condition.query, check.actual))
            }
            OutputKind::Failed(check) => out.write_str(&t!("line {line}: {check}")),
            OutputKind::Refused(problem) => out.write_str(&t!("line {line}: {problem}")),
        }
    }
}

impl Expectation {
    /// The value, after the comparison unless that is `==`.
    pub fn expected(&self) -> String {
        match self.condition.comparison {
            Comparison::Equal => self.condition.value.clone(),
            other => format!("{} {}", other.symbol(), self.condition.value),
        }
    }
}

impl Display for Expectation {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(&t!(
            "{}: expected {}, actual {}",
            self.condition.query,
            self.expected(),
            self.actual
        ))?;
        match self.waited {
            Some(waited) => out.write_str(&t!(" after waiting {}", duration(waited))),
            None => Ok(()),
        }
    }
}
