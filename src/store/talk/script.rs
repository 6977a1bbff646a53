//! The steps that a script's `say` and `ask` lines make.

use highwater_session::{Output, OutputKind, Session};
use highwater_syntax::{Command, Framing, Statement};

#[derive(Clone, PartialEq)]
pub struct Step {
    /// The line of its `say`.
    pub line: u32,
    pub text: String,
    pub notes: String,
    pub framing: Framing,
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
                framing: framing.clone(),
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
    match latest_caption(session) {
        Some(caption) => steps.partition_point(|step| step.line <= caption.line),
        None => steps.partition_point(|step| session.scene_of(step.line) < session.scene()),
    }
}

/// Whether a caption came up in the session's own millisecond.
pub(super) fn has_just_spoken(session: &Session) -> bool {
    latest_caption(session).is_some_and(|caption| caption.at == session.now())
}

fn latest_caption(session: &Session) -> Option<&Output> {
    session.output().iter().rfind(|output| matches!(output.kind, OutputKind::Caption { .. }))
}

/// The right choice of the latest question, once it is settled.
pub(super) fn right_choice(session: &Session) -> Option<usize> {
    session.output().iter().rev().find_map(|output| match output.kind {
        OutputKind::Answer { choice, .. } => Some(Some(choice)),
        OutputKind::Question(_) => Some(None),
        _ => None,
    })?
}
