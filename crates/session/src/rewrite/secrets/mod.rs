//! Keeps passwords and keys out of runs, and out of whatever is shared.
//!
//! Nobody can list every name that a secret may go by, so the rule is the other way round: a value
//! stays only if its config or flag is known, and is known to be no secret. Captions, names and
//! records are the user's own text, and stay as they are.
//!
//! A session runs on commands whose secrets are already hidden. So nothing that a run prints or
//! shows can hold one, and a script runs the same with and without them.

mod arguments;
mod prose;

use highwater_engine::config::{holds_login, is_credential, is_public, is_secret};
use highwater_syntax::lookahead::{Wanted, wanted_after};
use highwater_syntax::{
    self as syntax, Cause, Command, Condition, ConfigName, DrillLine, Expected, Keyword, Line,
    Lookup, Statement, SyntaxError, VERBS, near_miss, tool_name,
};

use super::rewrite_lines;

/// What stands in for a value.
pub const HIDDEN: &str = "hidden";
/// What stands in for a word in a message, and for a name that may be part of a secret.
const HIDDEN_WORD: &str = "[hidden]";

/// The script with every value replaced that is not known to be public. It need not be well formed.
pub fn without_secrets(script: &str) -> String {
    rewrite_lines(script, &mut hide_in_line, prose::hide)
}

/// Parses a script into commands that hold no secret. Each statement's text is still as written.
pub(crate) fn parse_without_secrets(script: &str) -> Result<Vec<Statement>, SyntaxError> {
    let mut statements = syntax::parse(script).map_err(|error| hide_in_error(error, script))?;
    statements.iter_mut().for_each(|statement| hide_in_command(&mut statement.command));
    Ok(statements)
}

fn hide_in_command(command: &mut Command) {
    let configs = match command {
        Command::Cluster(cluster) => &mut cluster.configs,
        Command::Topic(topic) => &mut topic.configs,
        Command::Client(client) => &mut client.configs,
        Command::Set(set) => &mut set.configs,
        Command::Tool { name, args, .. } => return arguments::hide(name, args),
        Command::Expect(condition) | Command::WaitUntil { condition, .. } => {
            return hide_in_condition(condition);
        }
        Command::Ask { choices, .. } => {
            return choices.iter_mut().for_each(|choice| hide_in_condition(&mut choice.condition));
        }
        Command::Drill(DrillLine::Goal(it) | DrillLine::Forfeit(it)) => {
            return it.conditions.iter_mut().for_each(hide_in_condition);
        }
        Command::Drill(DrillLine::Repair(line)) => return *line = without_secrets(line),
        _ => return,
    };
    for (name, value) in configs {
        let (shared_name, shared_value) = shared_config(name, value);
        (*name, *value) = (shared_name.into(), shared_value.into());
    }
}

fn hide_in_condition(condition: &mut Condition) {
    if let Lookup::Config(ConfigName { key, .. }) = &condition.query.lookup {
        hide_expected_value(key, condition.comparison.word(), &mut condition.value);
    }
}

/// Hides the value that a config is compared with. The bound of `<` or `>` stays, and so do `none`
/// and `[hidden]`, since none of these can be the secret.
fn hide_expected_value(config: &str, comparison: &str, value: &mut String) {
    let is_value = !comparison.starts_with(['<', '>']) && value != "none" && value != HIDDEN_WORD;
    if is_value && !is_public(config, value) {
        *value = HIDDEN.into();
    }
}

/// A message quotes the word at fault, which may be a secret or a piece of one.
fn hide_in_error(mut error: SyntaxError, script: &str) -> SyntaxError {
    match &mut error.cause {
        Cause::Invalid { expected: Expected::Option, found, .. }
            if !without_secrets(script).contains(found.as_str()) =>
        {
            *found = HIDDEN_WORD.into()
        }
        Cause::Invalid { found, .. }
        | Cause::UnknownCommand { found, .. }
        | Cause::ExtraWord(found)
        | Cause::StrayFlag(found) => match found.split_once('=') {
            Some((name, _))
                if is_secret(name) && (name.contains(['.', '-']) || is_credential(name)) =>
            {
                *found = shared_option(found)
            }
            _ if holds_login(found) => *found = HIDDEN_WORD.into(),
            _ => {}
        },
        _ => {}
    }
    error
}

fn hide_in_line(line: &mut Line) {
    // After `repair` comes a line like any other.
    let is_repair = |word: &&String| verb_meant(word) == Some("repair");
    let start = line.words.iter().take_while(is_repair).count().min(line.words.len() - 1);
    let repair = Vec::from_iter(line.words.drain(..start));
    hide_in_plain_line(line);
    line.words.splice(..0, repair);
}

fn hide_in_plain_line(line: &mut Line) {
    let (verb, tool) = (verb_meant(&line.words[0]), tool_name(&line.words[0]));
    // Only the console producer reads what is piped in, and to it that is records.
    if tool.as_deref() != Some("kafka-console-producer") {
        line.input = line.input.take().map(|_| HIDDEN.into());
    }
    let words = &mut line.words;
    match (verb, tool) {
        (_, Some(tool)) => arguments::hide(&tool, &mut words[1..]),
        (Some("expect" | "wait" | "ask"), _) => hide_in_comparisons(words),
        (Some("goal" | "forfeit"), _) => {
            words.split_mut(|word| word.eq_ignore_ascii_case("and")).for_each(hide_in_comparisons)
        }
        (Some(verb), _) if takes_configs(verb) => hide_in_options(verb, &mut words[1..]),
        (Some(_), _) => hide_in_misplaced_configs(words),
        _ if matches!(&*words[0], ">" | "^C") => {}
        _ => *words = prose::hide_in_unknown_command(words),
    }
}

/// The verb that `word` is, or was meant to be. A mistyped verb must not get the rest of its line
/// hidden.
fn verb_meant(word: &str) -> Option<&'static str> {
    near_miss(word, VERBS.iter().copied()).filter(|_| !word.contains('='))
}

/// What the parser would take after the verb, and after the name that may follow it.
fn wanted_by(verb: &str) -> Vec<Wanted> {
    let line = [verb.into(), "name".into()];
    [wanted_after(&line[..1]), wanted_after(&line)].concat()
}

fn takes_configs(verb: &str) -> bool {
    wanted_by(verb).contains(&Wanted::Config)
}

/// Whether `name` is one of the script's own options, such as `rate`, among those `wanted`.
fn is_own_option(wanted: &[Wanted], name: &str) -> bool {
    wanted.iter().any(|it| matches!(it, Wanted::Option(own) if own.eq_ignore_ascii_case(name)))
}

/// A word that is no option gets its line refused, and may be the rest of a value without quotes.
fn hide_in_options(verb: &str, words: &mut [String]) {
    let wanted = wanted_by(verb);
    let is_named = verb != "cluster" && words.first().is_some_and(|it| !it.contains('='));
    let mut follows_secret = false;
    for word in &mut words[usize::from(is_named)..] {
        let name = word.split_once('=').map(|(name, _)| name);
        if is_own_option(&wanted, name.unwrap_or(word)) {
            continue;
        }
        let shared = match name {
            Some("") if word == "=" => continue,
            Some(_) => shared_option(word),
            // The parser takes this one word without a value on any line.
            None if word.eq_ignore_ascii_case("combined") => continue,
            None if is_small_number(word) || !follows_secret && is_plain_word(word) => word.clone(),
            None => HIDDEN.into(),
        };
        follows_secret |= shared != *word || is_secret(name.unwrap_or(word));
        *word = shared;
    }
}

/// `config OWNER/NAME == VALUE`, with more comparisons after it in an `ask`.
fn hide_in_comparisons(words: &mut [String]) {
    let is_subject = |at: &usize| words[at - 1].eq_ignore_ascii_case("config");
    let Some(subject) = (1..words.len().min(4)).rfind(is_subject) else { return };
    let config = words[subject].rsplit('/').next().unwrap_or_default().to_owned();
    // In an `ask`, a text follows each value.
    for choice in words[subject + 1..].chunks_mut(3) {
        if let [comparison, value, ..] = choice
            && comparison.ends_with('=')
        {
            hide_expected_value(&config, comparison, value);
        }
    }
}

/// A line that takes no configs is refused for having one, and is shared all the same.
fn hide_in_misplaced_configs(words: &mut [String]) {
    let wanted = wanted_by(verb_meant(&words[0]).unwrap_or_default());
    // The first word after the verb is a name or a caption.
    for word in words.iter_mut().skip(2) {
        let is_config = |(name, _): (&str, &str)| {
            is_plain_word(name) && name.contains('.') && !is_own_option(&wanted, name)
        };
        if word.split_once('=').is_some_and(is_config) {
            *word = shared_option(word);
        }
    }
}

/// `NAME=VALUE` as it may be shared.
fn shared_option(option: &str) -> String {
    let Some((name, value)) = option.split_once('=') else { return HIDDEN.into() };
    let (name, value) = shared_config(name, value);
    [name, "=", value].concat()
}

fn shared_config<'a>(name: &'a str, value: &'a str) -> (&'a str, &'a str) {
    // A login, or a key in base64, splits at an `=` of its own.
    let is_padded = !name.contains('.') && name.len() > 8 && value.bytes().all(|it| it == b'=');
    // People often take this for a config. It stays, so that the run can explain why it is not one.
    let is_usual_slip = name == "replication.factor" && is_small_number(value);
    if is_public(name, value) || is_usual_slip {
        (name, value)
    } else if is_padded || name.contains([':', '@', '/', '+', '"', '\n']) {
        (HIDDEN_WORD, HIDDEN)
    } else {
        (name, if value.is_empty() { value } else { HIDDEN })
    }
}

/// Letters, with the dots or dashes that the name of a config or a flag has.
fn is_plain_word(word: &str) -> bool {
    let is_part = |part: &str| part.len() < 25 && part.chars().all(char::is_alphabetic);
    word.split(['.', '-', '_']).all(is_part)
}

/// Such as `3` or `1,2,3`: a count or some ids, and too little to be a secret.
fn is_small_number(word: &str) -> bool {
    let digits = word.trim_matches(|c: char| c.is_ascii_punctuation());
    digits.split(',').all(|it| matches!(it.len(), 1..=2) && it.bytes().all(|b| b.is_ascii_digit()))
}
