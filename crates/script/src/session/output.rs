//! What a run prints, as data. `wording` has the English.

use highwater_engine::config::ConfigError;
use highwater_engine::protocol::ErrorCode;
use highwater_engine::sim::{self, NoteId};
use highwater_engine::types::Millis;

use super::{MemoryUse, Session};
use crate::syntax::{Cause, Condition, SyntaxError, Target};
use crate::tools::Exception;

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
    Held(Box<Check>),
    Failed(Box<Check>),
    Refused(Problem),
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
pub struct Check {
    pub condition: Condition,
    pub actual: String,
    pub waited: Option<Millis>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Warning {
    /// Kafka knows this config or feature, and the model does not read it.
    NotModelled(String),
    UnknownConfig {
        name: String,
        suggestion: Option<&'static str>,
    },
    /// The script's own option decides what this config would.
    DecidedByOption {
        name: String,
        option: &'static str,
    },
    ReplicationFactorIsNoConfig,
    FileNotRead(String),
    NothingToInterrupt,
    /// A tool was given a time that the run has not reached.
    ClockStartsIn1970,
    NoEffect {
        name: String,
        reason: sim::Refusal,
    },
    /// A command in the background ran out of time.
    GaveUp(Box<Problem>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Thing {
    NodeOrClient,
    Broker,
    Client,
    Producer,
    Consumer,
    Group,
    TransactionalId,
    Topic,
    TopicOrClient,
    Partition,
    Rack,
    Zone,
    Config,
    Tool,
    Flag,
}

/// Why a line is refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Problem {
    Syntax(Cause),
    Unknown {
        thing: Thing,
        name: String,
        suggestion: Option<String>,
    },
    NotModelled(String),
    ClusterNotFirst,
    /// Among lines that join a run.
    SceneNotFirst,
    Config {
        error: ConfigError,
        suggestion: Option<&'static str>,
    },
    /// The cluster's answer to a `topic`, `set` or `remove-broker`.
    Kafka(Exception),
    /// A client that exists, and is not the `thing` that the line needs.
    WrongKind {
        thing: Thing,
        name: String,
    },
    WrongState {
        name: String,
        reason: sim::Refusal,
    },
    NobodyInRole(Target),
    /// Such as `rate` on a consumer.
    OptionDoesNotApply {
        option: &'static str,
        name: String,
    },
    StaticQuorum,
    ClusterDidNotStart,
    /// A broker that a rolling restart or a removal waits for.
    BrokerDidNotStop(String),
    BrokerDidNotRejoin(String),
    FlagNeedsValue(&'static str),
    ZooKeeper,
    NoConsoleProducer,
    NeedsFileText(String),
    NeedsController,
    PatternNotModelled(String),
    /// The run has reached its memory limit.
    OutOfMemory(MemoryUse),
    /// The line would take the run to this size, which is past its memory limit.
    CannotFit {
        megabytes: u64,
        usage: MemoryUse,
    },
}

impl Problem {
    pub(super) fn at(self, line: u32) -> Refusal {
        Refusal { line, problem: self }
    }

    pub(super) fn is_timeout(&self) -> bool {
        match self {
            Self::Kafka(exception) => exception.code == Some(ErrorCode::RequestTimedOut),
            _ => matches!(self, Self::BrokerDidNotStop(_) | Self::BrokerDidNotRejoin(_)),
        }
    }

    /// The word that was probably meant.
    pub fn suggestion(&self) -> Option<&str> {
        match self {
            Self::Syntax(cause) => cause.suggestion(),
            Self::Unknown { suggestion, .. } => suggestion.as_deref(),
            Self::Config { suggestion, .. } => *suggestion,
            Self::ZooKeeper => Some("--bootstrap-server"),
            _ => None,
        }
    }
}

impl From<Cause> for Problem {
    fn from(cause: Cause) -> Self {
        Self::Syntax(cause)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub line: u32,
    pub problem: Problem,
}

impl From<SyntaxError> for Refusal {
    fn from(error: SyntaxError) -> Self {
        Problem::from(error.cause).at(error.line)
    }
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
