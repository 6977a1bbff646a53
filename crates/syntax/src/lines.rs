//! Finds the commands in a text, which may be a terminal's transcript with prompts and output.

use super::VERBS;
use super::error::{Cause, SyntaxError};
use super::near_miss::near_miss;
use super::pipeline::{Pipeline, tool_name};
use super::variables::Shell;
use super::words::{Reader, is_space, quote, starts_with_flag};

/// The first word of a line that is typed into the console producer. The second is the text.
pub(super) const TYPED: &str = ">";
pub(super) const INTERRUPT: &str = "^C";

/// The script line that types `text` into the console producer.
pub fn typed_line(text: &str) -> String {
    let line = [TYPED, text].concat();
    // After a space, a tool's name would make the `>` a shell's prompt.
    if after_prompt(&line).is_some() {
        [TYPED, text.trim_start_matches(is_space)].concat()
    } else {
        line
    }
}

#[derive(Default)]
pub struct Line<'a> {
    pub number: u32,
    /// With its prompt, here-document and output.
    pub text: &'a str,
    /// Empty if the line only concerns the shell.
    pub words: Vec<String>,
    /// What is piped into the tool.
    pub input: Option<String>,
    pub background: bool,
    /// The text has more than these words, such as a prompt, or depends on other lines, as a
    /// variable does.
    pub is_pasted: bool,
}

impl Line<'_> {
    /// The command as a line that needs no other: without a prompt, variables or wrappers.
    pub fn plain(&self) -> String {
        if let [mark, text] = &self.words[..]
            && mark == TYPED
        {
            return [TYPED, text].concat();
        }
        let mut words: Vec<_> = self.words.iter().map(|word| quote(word)).collect();
        words.extend(self.input.as_ref().map(|text| ["<<< ", &quote(text)].concat()));
        words.extend((self.background && !words.is_empty()).then(|| "&".into()));
        words.join(" ")
    }
}

pub struct Lines<'a> {
    reader: Reader<'a>,
    pub(super) shell: Shell,
    /// A prompt has been seen, so what is no command is a command's output.
    is_transcript: bool,
}

fn is_fence(text: &str) -> bool {
    text.starts_with("```") || text.starts_with("~~~")
}

fn first_word(text: &str) -> &str {
    text.trim_start_matches(is_space).split(is_space).next().unwrap_or("")
}

/// What follows `$ `, `ada@host:~$ `, `[ada@host kafka]# `, `C:\kafka>` and their like.
fn after_prompt(text: &str) -> Option<&str> {
    let line = text.split(['\r', '\n']).next()?;
    let first = line.split(is_space).next()?;
    let length = if line.starts_with("PS ") || line.get(1..3) == Some(":\\") && first.contains('>')
    {
        line.find('>')? + 1
    } else if line.starts_with('[') {
        line.find("]$").or(line.find("]#"))? + 2
    } else {
        let is_prompt = match first {
            "$" | "%" | "❯" => true,
            // Kafka's older docs use `>` as the shell's prompt.
            TYPED => tool_name(first_word(&line[1..])).is_some(),
            _ if first.starts_with(['#', '>']) || first.contains('=') => false,
            _ => {
                first.ends_with(['$', '#']) && (first.contains(['@', ':']) || first.contains("sh-"))
            }
        };
        is_prompt.then_some(first.len()).or_else(|| long_prompt(line, first))?
    };
    Some(&text[length..])
}

/// The length of a prompt with spaces in it, such as `ada@mac kafka % `, in front of a tool.
fn long_prompt(line: &str, first: &str) -> Option<usize> {
    let at = line.bytes().take(100).position(|byte| b"$%#\"'=".contains(&byte))?;
    let command = line[at..].strip_prefix(['$', '%'])?.strip_prefix(' ').map(first_word)?;
    let is_own =
        first.starts_with('>') || VERBS.iter().any(|verb| verb.eq_ignore_ascii_case(first));
    let is_call = tool_name(command).is_some() || matches!(command, "docker" | "kubectl");
    (is_call && !is_own).then_some(at + 1)
}

/// Whether a line of a transcript is a command, and not output. A mistyped command counts, so that
/// it gets an error.
fn is_command(line: &str) -> bool {
    let first = first_word(line);
    let is_verb = VERBS.contains(&first)
        || first.len() < line.len() && near_miss(first, VERBS.iter().copied()).is_some();
    is_verb && first.bytes().all(|b| b.is_ascii_lowercase() || b == b'-')
        || tool_name(first).is_some() && (first.contains(".sh") || line.contains(" --"))
        || line.starts_with(TYPED)
        || line.starts_with(INTERRUPT)
        || is_fence(line)
        || after_prompt(line).is_some()
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { reader: Reader::new(text), shell: Shell::default(), is_transcript: false }
    }

    /// The next line that holds more than a comment.
    pub fn next_line(&mut self) -> Result<Option<Line<'a>>, SyntaxError> {
        loop {
            self.reader.is_prompted = false;
            self.reader.skip_spaces();
            if is_fence(self.reader.rest) {
                self.reader.rest_of_line();
                self.is_transcript = false;
            }
            let number = self.reader.number;
            let line = self.read().map_err(|cause| SyntaxError {
                line: if cause == Cause::UnclosedQuote { self.reader.number } else { number },
                cause,
            })?;
            if line.words.first().is_some_and(|verb| verb.eq_ignore_ascii_case("scene")) {
                // A scene starts with no variables, so that it can stand as a script of its own.
                self.shell.forget();
                self.is_transcript = false;
            }
            let more = self.reader.take().is_some();
            if !line.text.is_empty() {
                return Ok(Some(line));
            }
            if !more {
                return Ok(None);
            }
        }
    }

    fn read(&mut self) -> Result<Line<'a>, Cause> {
        let start = self.reader.rest;
        let mut line = Line { number: self.reader.number, ..Line::default() };
        if let Some(rest) = after_prompt(start) {
            (self.reader.rest, self.reader.is_prompted) = (rest, true);
            (self.is_transcript, line.is_pasted) = (true, true);
            self.reader.skip_spaces();
        }
        let (mut left, mut shown_file);
        if start.starts_with(TYPED) && !line.is_pasted || start.starts_with(INTERRUPT) {
            let typed = self.reader.rest_of_line();
            (left, shown_file) = (start.len() - typed.len(), None);
            line.words = match typed.strip_prefix(TYPED) {
                // The producer's last prompt, at which nothing was typed.
                Some("") if self.is_transcript => Vec::new(),
                Some(text) if !text.starts_with(INTERRUPT) => vec![TYPED.into(), text.into()],
                _ => vec![INTERRUPT.into()],
            };
            line.is_pasted = self.is_transcript;
            line.background = typed.starts_with(INTERRUPT) && typed.ends_with('&');
        } else {
            let sentence = self.reader.sentence(&mut self.shell)?;
            let end_of_line = self.reader.rest.len();
            left = sentence.left;
            line.background = sentence.background;
            line.is_pasted |= sentence.is_expanded;
            let mut pipeline = Pipeline::new(&mut self.shell, &mut line);
            pipeline.read(sentence.words, &mut self.reader)?;
            shown_file = pipeline.shown_file;
            if self.reader.rest.len() < end_of_line {
                left = self.reader.rest.len();
            }
        }
        if self.is_transcript && left < start.len() {
            let output = self.output();
            if !output.is_empty() {
                (left, line.is_pasted) = (self.reader.rest.len(), true);
            }
            if let Some(path) = shown_file.take().filter(|_| !output.is_empty()) {
                self.shell.write_file(&path, output.trim())?;
            }
        }
        line.text = &start[..start.len() - left];
        Ok(line)
    }

    /// Takes the lines up to the next command.
    fn output(&mut self) -> &'a str {
        let (start, mut ahead) = (self.reader.rest, self.reader);
        while ahead.take().is_some() {
            let line = ahead.rest_of_line().trim_start_matches(is_space);
            // A flag that has lost its command must not pass for output.
            if is_command(line) || starts_with_flag(line) && self.reader.rest.len() == start.len() {
                break;
            } else if !line.is_empty() && !line.starts_with('#') {
                self.reader = ahead;
            }
        }
        &start[..start.len() - self.reader.rest.len()]
    }
}
