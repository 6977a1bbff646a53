//! What the parser would take after an unfinished line. It is found by parsing that line, so that
//! completion and help cannot disagree with the grammar.

use super::ast::Command;
use super::commands;
use super::error::{Cause, Expected};
use super::lines::Line;
use super::subjects::SubjectKind;
use super::values::Words;
use super::variables::Shell;
use super::words::{Reader, is_space};

/// A value that every option refuses, unless it takes any text. The error then says what the option
/// expects.
const NONSENSE: &str = "?";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wanted {
    Word(Expected),
    Keyword(&'static str),
    /// The name of a topic that exists.
    Topic,
    Client,
    /// The subject of a fact.
    Subject(SubjectKind),
    /// One of the command's own options that has not been given yet.
    Option(&'static str),
    /// Any of Kafka's configs.
    Config,
}

/// The whole words of the last command in `text`, and the unfinished word that ends the text. There
/// are none inside a quote.
pub fn last_words(text: &str) -> Option<(Vec<String>, &str)> {
    let unfinished = text.rsplit(is_space).next().unwrap_or_default();
    let mut reader = Reader::new(&text[..text.len() - unfinished.len()]);
    loop {
        reader.skip_spaces();
        let sentence = reader.sentence(&mut Shell::default()).ok()?;
        if reader.take().is_none() {
            return Some((sentence.words.into_iter().map(|word| word.text).collect(), unfinished));
        }
    }
}

pub fn wanted_after(words: &[String]) -> Vec<Wanted> {
    let mut words = Words::new(words);
    _ = commands::read(&mut words, &Line::default());
    words.wanted
}

/// The kind of value that `option` takes after `words`, unless it takes any text.
pub fn value_of(words: &[String], option: &str) -> Option<Expected> {
    match finish(words, &format!("{option}={NONSENSE}")) {
        Err(Cause::Invalid { expected, found, .. }) if found == NONSENSE => Some(expected),
        _ => None,
    }
}

/// The command that `words` begin, for telling whose configs it takes.
pub fn command_of(words: &[String]) -> Option<Command> {
    finish(words, "any.config=1").ok()
}

/// Parses `words` and `last`, with whatever options they cannot do without.
fn finish(words: &[String], last: &str) -> Result<Command, Cause> {
    let mut words = [words, &[last.into()]].concat();
    loop {
        // An option that was given empty is refused as repeated the next time, so this ends.
        match commands::read(&mut Words::new(&words), &Line::default()) {
            Err(Cause::MissingOption(option)) => words.push(format!("{option}={NONSENSE}")),
            outcome => return outcome,
        }
    }
}
