//! Splits a line into words as a shell does, and quotes a word so that it survives that.
//!
//! Shell-splitting crates give no line numbers and know nothing of what word processors do to
//! quotes and spaces, which is most of the job here.

use super::VERBS;
use super::error::Cause;
use super::pipeline::tool_name;
use super::variables::{Expansion, Shell, UNKNOWN};

#[derive(Default)]
pub(super) struct Word {
    pub text: String,
    /// Whether it is a shell operator, as `|` and `<<` are outside quotes.
    pub is_operator: bool,
    pub is_quoted: bool,
    /// A variable in it that has no value, and stays as it was written.
    pub unset: Option<String>,
}

/// One line's words.
#[derive(Default)]
pub(super) struct Sentence {
    pub words: Vec<Word>,
    pub background: bool,
    /// A variable was replaced by its value.
    pub is_expanded: bool,
    /// How much text follows its last word.
    pub left: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub rest: &'a str,
    pub number: u32,
    /// The line began with a prompt, so its further lines begin with `> `.
    pub is_prompted: bool,
}

/// Longest first, so that `||` is not read as `|`.
const OPERATORS: [&str; 13] =
    ["<<<", "<<-", "<<", "<", ">>", ">", "2>", "&>>", "&>", "||", "|", "&&", ";"];
/// What a pipe usually leads to, besides Kafka's tools.
const PIPED_TO: &[&str] = &[
    "awk", "cut", "docker", "egrep", "grep", "head", "jq", "kubectl", "less", "sed", "sort",
    "tail", "tee", "wc", "xargs",
];

/// Includes the byte order mark and the zero-width space, which come along with pasted text.
pub(super) fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}')
}

pub(super) fn starts_with_flag(line: &str) -> bool {
    let name = line.trim_start_matches([' ', '\t']).strip_prefix("--");
    name.is_some_and(|name| name.starts_with(|c: char| c.is_ascii_lowercase()))
}

/// The plain character that a word processor replaced with this one.
pub(super) fn straighten(c: char) -> char {
    match c {
        '“' | '”' | '„' => '"',
        '‘' | '’' => '\'',
        _ if is_space(c) => ' ',
        _ => c,
    }
}

impl<'a> Reader<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self { rest: text, number: 1, is_prompted: false }
    }

    /// Reads up to the end of the line.
    pub(crate) fn sentence(&mut self, shell: &mut Shell) -> Result<Sentence, Cause> {
        let mut sentence = Sentence { left: self.rest.len(), ..Sentence::default() };
        // The script's own commands have no operators, and `$5` is text to them.
        let first = self.rest.split(is_space).next().unwrap_or("");
        let is_own = VERBS.iter().any(|verb| verb.eq_ignore_ascii_case(first));
        while !self.at_line_end() {
            if self.rest.starts_with('#') {
                self.rest_of_line();
                break;
            }
            if let Some(operator) = self.operator().filter(|_| !is_own) {
                self.rest = &self.rest[operator.len()..];
                let text = operator.into();
                sentence.words.push(Word { text, is_operator: true, ..Word::default() });
            } else if self.at_background_mark() {
                self.take();
                sentence.background = true;
            } else {
                self.word(shell, is_own, &mut sentence)?;
            }
            sentence.left = self.rest.len();
            self.skip_spaces();
        }
        Ok(sentence)
    }

    /// `<host>:<port>` is a placeholder in docs, not a file to read.
    fn operator(&self) -> Option<&'static str> {
        let operator = OPERATORS.into_iter().find(|operator| self.rest.starts_with(operator))?;
        // Bounded, or a long word of operators would take quadratic time.
        let mut word = self.rest.chars().take(200).take_while(|c| !is_space(*c));
        (operator != "<" || !word.any(|c| c == '>')).then_some(operator)
    }

    /// Inside a word, these may be text: `--topic a|b` is a pattern, and `--list|grep` a pipe.
    fn at_glued_operator(&self) -> bool {
        let Some(after) = self.after('|').or(self.after(';')) else { return false };
        let length =
            after.bytes().take_while(|b| b.is_ascii_graphic() && !b"|;".contains(b)).count();
        let (next, rest) = after.split_at(length);
        let is_tool = tool_name(next).is_some()
            && (next.ends_with(".sh") || next.contains("kafka-console-") && rest.starts_with(' '));
        is_tool
            || PIPED_TO.contains(&next)
            || self.rest.starts_with(';') && self.rest[1..].chars().next().is_none_or(is_space)
    }

    /// `command` in backticks, which is `$(command)` in older scripts.
    fn backticked(&self) -> Option<(Expansion<'a>, &'a str)> {
        let on_line = self.rest.strip_prefix('`')?.bytes().take(1_000);
        let length = on_line.take_while(|b| !b"\r\n".contains(b)).position(|b| b == b'`')?;
        let (written, rest) = self.rest.split_at(length + 2);
        Some((Expansion::Unset(written), rest))
    }

    fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    /// Takes one character. Every kind of line ending comes out as `\n`.
    pub(crate) fn take(&mut self) -> Option<char> {
        let c = self.peek()?;
        self.rest = self.rest.strip_prefix("\r\n").unwrap_or(&self.rest[c.len_utf8()..]);
        if c == '\r' || c == '\n' {
            self.number += 1;
            return Some('\n');
        }
        Some(c)
    }

    fn at_line_end(&self) -> bool {
        matches!(self.peek(), None | Some('\r' | '\n'))
    }

    /// What follows `mark` and any spaces, if `mark` is next.
    fn after(&self, mark: char) -> Option<&'a str> {
        let rest = self.rest.strip_prefix(mark)?;
        Some(rest.trim_start_matches(|c| is_space(c) && c != '\r' && c != '\n'))
    }

    fn at_background_mark(&self) -> bool {
        let Some(rest) = self.after('&') else { return false };
        let mut ahead = Self { rest, ..*self };
        ahead.skip_spaces();
        ahead.at_line_end() || ahead.rest.starts_with('#')
    }

    /// Unlike a shell, allows spaces after the `mark`: nobody can see them.
    fn skip_continuation(&mut self, mark: char) -> bool {
        let rest = self.after(mark).filter(|r| r.is_empty() || r.starts_with(['\r', '\n']));
        if let Some(rest) = rest {
            self.rest = rest;
            self.take();
            // Text that was copied with a blank line after every line.
            let mut ahead = *self;
            if ahead.at_line_end() && ahead.take().is_some() && starts_with_flag(ahead.rest) {
                *self = ahead;
            }
            self.skip_further_prompt();
        }
        rest.is_some()
    }

    pub(crate) fn skip_further_prompt(&mut self) {
        let rest = self
            .rest
            .strip_prefix('>')
            .and_then(|rest| rest.strip_prefix(|c| is_space(c) && c != '\r' && c != '\n'));
        self.rest = rest.filter(|_| self.is_prompted).unwrap_or(self.rest);
    }

    /// Windows continues a line with `^`, and PowerShell with a backtick.
    pub(crate) fn skip_spaces(&mut self) {
        while !self.at_line_end() {
            // A continued command that a web page or a chat has put on one line.
            let is_flattened = self.after('\\').is_some_and(|rest| {
                rest.len() + 1 < self.rest.len() && rest.starts_with(|c| c != '\r' && c != '\n')
            });
            if is_flattened || self.peek().is_some_and(is_space) {
                self.take();
            } else if !['\\', '^', '`'].into_iter().any(|mark| self.skip_continuation(mark)) {
                break;
            }
        }
    }

    /// Takes it as it is written, without the spaces at its end.
    pub(crate) fn rest_of_line(&mut self) -> &'a str {
        let (line, rest) =
            self.rest.split_at(self.rest.find(['\r', '\n']).unwrap_or(self.rest.len()));
        self.rest = rest;
        line.trim_end_matches(is_space)
    }

    fn word(&mut self, shell: &mut Shell, is_own: bool, to: &mut Sentence) -> Result<(), Cause> {
        let (mut word, mut is_expanded) = (Word::default(), false);
        let (mut quote, mut quoted_on) = (None, 0);
        while let Some(c) = self.peek() {
            let plain = quote.map(straighten);
            let ends_command = || !is_own && self.at_glued_operator();
            if quote.is_none() && (is_space(c) || ends_command() || self.at_background_mark()) {
                break;
            }
            if plain != Some('\'') {
                if self.skip_continuation('\\') {
                    continue;
                }
                match shell.expand(self.rest)?.or(self.backticked().filter(|_| quote.is_none())) {
                    Some((Expansion::Value(value), rest)) => {
                        if value.contains(UNKNOWN) {
                            word.unset = Some(self.rest[..self.rest.len() - rest.len()].into());
                        }
                        (self.rest, is_expanded) = (rest, true);
                        word.text += &value;
                        continue;
                    }
                    Some((Expansion::Unset(written), rest)) if !is_own => {
                        self.rest = rest;
                        word.text += written;
                        word.unset = Some(written.into());
                        continue;
                    }
                    _ => {}
                }
            }
            let c = self.take().unwrap_or(c);
            let escapes = |next| matches!(straighten(next), '"' | '\\' | '$' | '`');
            match (plain, straighten(c)) {
                (None, '"' | '\'') => {
                    (quote, quoted_on, word.is_quoted) = (Some(c), self.number, true)
                }
                (None, '\\') => word.text.extend(self.take()),
                // Only a straight quote closes a straight one, so curly quotes inside it stay text.
                (Some(plain), straight)
                    if c == plain || (quote != Some(plain) && straight == plain) =>
                {
                    quote = None
                }
                (Some('"'), '\\') if self.peek().is_some_and(escapes) => {
                    word.text.extend(self.take())
                }
                _ => word.text.push(c),
            }
            if c == '\n' {
                self.skip_further_prompt();
            }
        }
        if quote.is_some() {
            self.number = quoted_on;
            return Err(Cause::UnclosedQuote);
        }
        to.is_expanded |= is_expanded;
        if is_expanded && !word.is_quoted && super::variables::assignment(&word.text).is_none() {
            let part = |text: &str| Word {
                text: text.into(),
                unset: word.unset.clone(),
                ..Word::default()
            };
            to.words.extend(word.text.split_whitespace().map(part));
        } else {
            to.words.push(word);
        }
        Ok(())
    }
}

/// `text` as one word of a script line, in quotes only if it needs them.
pub fn quote(text: &str) -> String {
    let bare = |c| !matches!(straighten(c), ' ' | '"' | '\'' | '\\' | '#' | '&' | '`' | '~' | '$');
    let is_comparison = matches!(text, "<" | "<=" | ">" | ">=");
    let is_operator = !is_comparison && OPERATORS.iter().any(|it| text.starts_with(it));
    if !text.is_empty()
        && text.chars().all(bare)
        && !is_operator
        && !text
            .match_indices(['|', ';'])
            .any(|(at, _)| at + 1 == text.len() || Reader::new(&text[at..]).at_glued_operator())
        && text != "^"
    {
        return text.into();
    }
    if text.contains('"') && !text.contains('\'') {
        return format!("'{text}'");
    }
    let mut quoted = String::from('"');
    for c in text.chars() {
        if matches!(c, '"' | '\\' | '$' | '`') {
            quoted.push('\\');
        }
        quoted.push(c);
    }
    quoted.push('"');
    quoted
}
