//! What a shell remembers from line to line: its variables, and the files that it has written.

use super::error::Cause;
use super::limits;

/// Keep one to let separately parsed lines share their variables, as a terminal does.
#[derive(Clone, Debug, Default)]
pub struct Shell {
    /// A file's name has a `/` in front, which no variable's can.
    values: Vec<(String, String)>,
    /// The bytes that variables and files have added to the text being parsed.
    pub(super) added: u64,
}

/// Stands in a variable's value for what only a real shell could supply, as in `A=$(hostname)`.
pub(super) const UNKNOWN: &str = "$(…)";

pub(super) enum Expansion<'a> {
    Value(String),
    /// A variable that has no value, as it was written.
    Unset(&'a str),
}

fn name_length(text: &str) -> usize {
    let length = text.bytes().take_while(|b| b.is_ascii_alphanumeric() || *b == b'_').count();
    if text.starts_with(|c: char| c.is_ascii_digit()) { 0 } else { length }
}

/// The two sides of `NAME=VALUE`.
pub(super) fn assignment(word: &str) -> Option<(&str, &str)> {
    let (name, rest) = word.split_at(name_length(word));
    Some((name, rest.strip_prefix('=').filter(|_| !name.is_empty())?))
}

fn file_key(path: &str) -> String {
    ["/", path.rsplit('/').next().unwrap_or(path)].concat()
}

impl Shell {
    pub(super) fn forget(&mut self) {
        self.values.clear();
    }

    pub(super) fn set(&mut self, name: &str, value: &str) -> Result<(), Cause> {
        self.values.retain(|(earlier, _)| earlier != name);
        self.values.push((name.into(), value.into()));
        limits::VARIABLES.check(self.values.len() as u64).map(drop)
    }

    fn get(&mut self, name: &str) -> Result<Option<String>, Cause> {
        let value = self.values.iter().find(|it| it.0 == name).map(|it| it.1.clone());
        self.count(value.as_ref().map_or(0, String::len))?;
        Ok(value)
    }

    /// Keeps `A=$A$A` and its like from growing without bound.
    pub(super) fn count(&mut self, bytes: usize) -> Result<(), Cause> {
        self.added = limits::TEXT_BYTES.check(self.added + bytes as u64)?;
        Ok(())
    }

    pub(super) fn write_file(&mut self, path: &str, text: &str) -> Result<(), Cause> {
        self.set(&file_key(path), text)
    }

    pub(super) fn read_file(&mut self, path: &str) -> Result<Option<String>, Cause> {
        self.get(&file_key(path))
    }

    /// If `text` starts with `$NAME`, `${NAME}`, `${NAME:-default}` or `$(command)`: what that
    /// stands for, and the text after it.
    pub(super) fn expand<'a>(
        &mut self,
        text: &'a str,
    ) -> Result<Option<(Expansion<'a>, &'a str)>, Cause> {
        let Some(after) = text.strip_prefix('$') else { return Ok(None) };
        let (inside, length) = match after.bytes().next() {
            Some(opening @ (b'{' | b'(')) => {
                let closing = if opening == b'{' { b'}' } else { b')' };
                let mut depth = 0;
                let on_line = after.bytes().take(1_000).take_while(|b| !b"\r\n".contains(b));
                let closes = |byte| {
                    depth += i32::from(byte == opening) - i32::from(byte == closing);
                    depth == 0
                };
                let Some(end) = { on_line }.position(closes) else { return Ok(None) };
                (if opening == b'{' { &after[1..end] } else { "" }, end + 1)
            }
            _ if name_length(after) == 0 => return Ok(None),
            _ => (&after[..name_length(after)], name_length(after)),
        };
        let (name, modifier) = inside.split_at(name_length(inside));
        let default = modifier.trim_start_matches(':').strip_prefix(['-', '=']);
        let default = default.map(|it| it.trim_matches(['"', '\'']));
        let value = self.get(name)?.or(default.map(String::from));
        if let Some(value) = value.as_ref().filter(|_| modifier.starts_with(":=")) {
            self.set(name, value)?;
        }
        let (written, rest) = text.split_at(1 + length);
        Ok(Some((value.map_or(Expansion::Unset(written), Expansion::Value), rest)))
    }
}
