//! What a run prints, as data and in words.

use std::fmt::{self, Display, Formatter};

use highwater_engine::World;
use highwater_engine::collections::Chunked;
use highwater_engine::time::Millis;
use highwater_syntax::{Comparison, Condition, Keyword};
use highwater_wording::duration;
use highwater_wording::language::translate;
use strum::IntoStaticStr;

use crate::drill::DrillNews;
use crate::refusal::RefusalReason;
use crate::warning::Warning;

/// The memory that an output takes, without its text.
const OUTPUT_BYTES: u64 = 200;

/// All that a run has printed.
#[derive(Clone, Debug, Default)]
pub(super) struct Transcript {
    outputs: Chunked<Output>,
    bytes: u64,
}

impl Transcript {
    pub(super) fn print(&mut self, world: &World, line: u32, kind: OutputKind) {
        let text = match &kind {
            OutputKind::Tool(text) | OutputKind::Fact { value: text, .. } => text.len(),
            OutputKind::Held(check) | OutputKind::Failed(check) => check.actual.len(),
            _ => 0,
        };
        self.bytes += OUTPUT_BYTES + text as u64;
        let next_note = world.notes().next_id().number();
        self.outputs.push(Output { at: world.now(), line, next_note, kind });
    }

    pub(super) fn outputs(&self) -> &Chunked<Output> {
        &self.outputs
    }

    /// An estimate of the memory that it takes.
    pub(super) fn bytes(&self) -> u64 {
        self.bytes
    }
}

#[derive(Clone, Debug)]
pub struct Output {
    pub at: Millis,
    /// The line that printed it.
    pub line: u32,
    /// The number of the first note that came after it.
    pub next_note: u32,
    pub kind: OutputKind,
}

#[derive(Clone, Debug, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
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
    Drill(DrillNews),
    Warning(Warning),
    Held(Box<Expectation>),
    Failed(Box<Expectation>),
    Refused(RefusalReason),
}

impl OutputKind {
    pub fn name(&self) -> &'static str {
        self.into()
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
            OutputKind::Drill(news) => news.fmt(out),
            OutputKind::Warning(warning) => out.write_str(&t!("line {line}: warning: {warning}")),
            OutputKind::Held(check) => {
                out.write_str(&t!("line {line}: ok: {} is {}", check.condition.query, check.actual))
            }
            OutputKind::Failed(check) => out.write_str(&t!("line {line}: {check}")),
            OutputKind::Refused(reason) => out.write_str(&t!("line {line}: {reason}")),
        }
    }
}

impl Expectation {
    /// The value, after the comparison unless that is `==`.
    pub fn expected(&self) -> String {
        match self.condition.comparison {
            Comparison::Equal => self.condition.value.clone(),
            other => format!("{} {}", other.word(), self.condition.value),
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
