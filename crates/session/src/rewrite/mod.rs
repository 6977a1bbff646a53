//! Changes to a script's text that leave the rest of it as it was written.

mod fitting;
mod notes;
mod opening;
mod secrets;
mod setting;

pub use notes::without_speaker_notes;
pub use opening::{
    with_captions_translated, with_lines_before_caption, with_waits_at_most, without_verbs,
};
pub(crate) use secrets::parse_without_secrets;
pub use secrets::{HIDDEN, without_secrets};
pub use setting::{Setting, SettingError};

use highwater_syntax::{Line, Lines};

/// Gives each line's words to `edit`, and what lies between lines, such as comments, to `between`.
fn rewrite(
    script: &str,
    edit: &mut dyn FnMut(&mut Vec<String>),
    between: fn(&str, &mut String),
) -> String {
    rewrite_lines(script, &mut |line| edit(&mut line.words), between)
}

/// `edit` gets no line without words. `between` gets all from the first line that cannot be read.
fn rewrite_lines(
    script: &str,
    edit: &mut dyn FnMut(&mut Line),
    between: fn(&str, &mut String),
) -> String {
    let (mut lines, mut written, mut read) = (Lines::new(script), String::new(), 0);
    while let Ok(Some(mut line)) = lines.next_line() {
        let start = line.text.as_ptr().addr() - script.as_ptr().addr();
        between(&script[read..start], &mut written);
        read = start + line.text.len();
        let words = line.words.clone();
        if !words.is_empty() {
            edit(&mut line);
        }
        // A pasted line loses its variables and wrappers, since they may hold secrets.
        if words == line.words && !line.is_pasted {
            written += line.text;
        } else {
            written += &line.plain();
        }
    }
    between(&script[read..], &mut written);
    written
}

fn keep(text: &str, written: &mut String) {
    *written += text;
}

/// Gives `edit` each word after the first, and each item of kafka-configs' `a=1,b=[2,3]` lists.
fn edit_options(words: &mut [String], edit: &mut dyn FnMut(&str) -> String) {
    let mut follows_flag = false;
    for word in &mut words[1..] {
        let flag = ["--add-config=", "--config="].into_iter().find(|flag| word.starts_with(flag));
        let is_list = follows_flag || flag == Some("--add-config=");
        follows_flag = word == "--add-config";
        let (flag, items) = word.split_at(flag.map_or(0, str::len));
        let (mut depth, mut is_quoted) = (0, false);
        let ends_item = |c| {
            depth += i32::from(c == '[') - i32::from(c == ']');
            is_quoted ^= c == '"';
            is_list && c == ',' && depth <= 0 && !is_quoted
        };
        let items: Vec<String> = items.split(ends_item).map(&mut *edit).collect();
        *word = [flag, &items.join(",")].concat();
    }
}
