//! The steps that a script's `say` and `ask` lines make.

use highwater_script::session::{OutputKind, Session};
use highwater_script::syntax::{Command, Statement};

#[derive(Clone, PartialEq)]
pub struct Step {
    /// The line of its `say`.
    pub line: u32,
    pub text: String,
    pub notes: String,
    /// A topic or partition to bring into view, or `raft-log`.
    pub focus: Option<String>,
    pub prediction: Option<Prediction>,
}

/// A question that follows a step, and that the next one settles.
#[derive(Clone, PartialEq)]
pub struct Prediction {
    pub question: String,
    pub choices: Vec<String>,
}

pub fn steps_of(statements: &[Statement]) -> Vec<Step> {
    let mut steps = Vec::<Step>::new();
    for statement in statements {
        match (&statement.command, steps.last_mut()) {
            (Command::Say { text, notes, framing }, _) => steps.push(Step {
                line: statement.line,
                text: text.clone(),
                notes: notes.clone().unwrap_or_default(),
                focus: framing.focus.clone(),
                prediction: None,
            }),
            (Command::Ask { text, choices }, Some(step)) => {
                let choices = choices.iter().map(|choice| choice.text.clone()).collect();
                step.prediction = Some(Prediction { question: text.clone(), choices });
            }
            _ => {}
        }
    }
    steps
}

/// How many of its script's steps a run has come to.
pub(super) fn steps_reached(steps: &[Step], session: &Session) -> usize {
    let mut outputs = session.output().iter();
    let latest = outputs.rfind(|output| matches!(output.kind, OutputKind::Caption { .. }));
    latest.map_or(0, |caption| steps.partition_point(|step| step.line <= caption.line))
}

/// The right choice of the latest question, once it is settled.
pub(super) fn right_choice(session: &Session) -> Option<usize> {
    session.output().iter().rev().find_map(|output| match output.kind {
        OutputKind::Answer { choice, .. } => Some(Some(choice)),
        OutputKind::Question(_) => Some(None),
        _ => None,
    })?
}
