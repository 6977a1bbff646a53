//! The lines of a drill: those that a trainer writes, and the two that a learner answers with.

use super::commands;
use super::conditions::{Condition, condition};
use super::error::{Cause, Expected};
use super::limits;
use super::lines::Line;
use super::values::Words;
use super::words::quote;

pub(super) const VERBS: [&str; 8] =
    ["cause", "repair", "decoy", "goal", "forfeit", "drill", "diagnose", "reveal"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DrillLine {
    /// Opens the lines of a fault that the seed may pick. The notes are for the debrief.
    Cause { text: String, notes: Option<String> },
    /// A line that repairs the cause above it. It is kept as text, and does not run.
    Repair(String),
    /// An answer that is never right.
    Decoy(String),
    /// What must hold in the end.
    Goal(Criterion),
    /// What must not.
    Forfeit(Criterion),
    /// `drill`: hands the cluster over to the learner.
    HandOver { brief: String, hint: Option<String> },
    /// The learner's answer: the text of a cause, or a part of it.
    Diagnose(String),
    /// Ends the drill, and has it judged.
    Reveal,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Criterion {
    pub text: String,
    /// It holds when all of them do.
    pub conditions: Vec<Condition>,
}

/// The rest of a line that starts with one of [`VERBS`].
pub(super) fn read(verb: &str, words: &mut Words, line: &Line) -> Result<DrillLine, Cause> {
    Ok(match verb {
        "cause" => {
            let (text, [notes]) = (text(words)?, words.own_options(["notes"])?);
            DrillLine::Cause { text, notes: notes.map(String::from) }
        }
        "repair" => DrillLine::Repair(repair(words, line)?),
        "decoy" => DrillLine::Decoy(text(words)?),
        "goal" => DrillLine::Goal(criterion(words)?),
        "forfeit" => DrillLine::Forfeit(criterion(words)?),
        "drill" => {
            let (brief, [hint]) = (text(words)?, words.own_options(["hint"])?);
            DrillLine::HandOver { brief, hint: hint.map(String::from) }
        }
        "diagnose" => DrillLine::Diagnose(text(words)?),
        _ => DrillLine::Reveal,
    })
}

fn text(words: &mut Words) -> Result<String, Cause> {
    match words.next(Expected::Text)?.trim() {
        "" => Err(Cause::invalid(Expected::Text, "")),
        text => Ok(text.into()),
    }
}

fn criterion(words: &mut Words) -> Result<Criterion, Cause> {
    let (text, mut conditions) = (text(words)?, vec![condition(words)?]);
    while words.keyword("and") {
        limits::OPTIONS.check(conditions.len() as u64 + 1)?;
        conditions.push(condition(words)?);
    }
    Ok(Criterion { text, conditions })
}

fn repair(words: &mut Words, line: &Line) -> Result<String, Cause> {
    let written = words.rest;
    match written.first() {
        None => return Err(Cause::Missing(Expected::Move)),
        Some(verb) if VERBS.iter().any(|own| own.eq_ignore_ascii_case(verb)) => {
            return Err(Cause::invalid(Expected::Move, verb));
        }
        Some(_) => commands::read(words, line)?,
    };
    // A tool takes the rest of the line without reading it.
    words.rest = &[];
    Ok(Vec::from_iter(written.iter().map(|word| quote(word))).join(" "))
}
