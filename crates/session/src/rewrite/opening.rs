//! Changes where a script opens, and what it says on the way.

use highwater_engine::time::Millis;
use highwater_syntax::{Lines, format_duration, parse_duration};

use super::{keep, rewrite};

/// Where the first choice stands in `ask TEXT FACT SUBJECT OP VALUE CHOICE OP VALUE CHOICE…`.
const FIRST_CHOICE: usize = 6;
const WORDS_PER_CHOICE: usize = 3;

/// The script without the lines that start with one of `verbs`.
pub fn without_verbs(script: &str, verbs: &[&str]) -> String {
    replace_lines(script, |verb, _| verbs.contains(&verb).then(String::new))
}

/// The script with `lines` just before the caption that has this index.
pub fn with_lines_before_caption(script: &str, index: usize, lines: &str) -> String {
    let mut indexes = 0..;
    replace_lines(script, |verb, text| {
        (verb == "say" && indexes.next() == Some(index)).then(|| [lines, text].concat())
    })
}

/// The script with each caption, note, question and choice put through `translate`.
pub fn with_captions_translated(script: &str, translate: impl Fn(&str) -> String) -> String {
    let mut edit = |words: &mut Vec<String>| {
        let verb = words[0].to_ascii_lowercase();
        for (index, word) in words.iter_mut().enumerate() {
            let is_choice = index >= FIRST_CHOICE && index % WORDS_PER_CHOICE == 0;
            *word = match (verb.as_str(), word.strip_prefix("notes=")) {
                ("say" | "ask", _) if index == 1 => translate(word),
                ("ask", _) if is_choice => translate(word),
                ("say", Some(notes)) => format!("notes={}", translate(notes)),
                _ => continue,
            };
        }
    };
    rewrite(script, &mut edit, keep)
}

/// The script with no timed `wait` longer than `longest`. That makes it another run.
pub fn with_waits_at_most(script: &str, longest: Millis) -> String {
    let mut shorten = |words: &mut Vec<String>| {
        if let [verb, duration] = &mut words[..]
            && verb.eq_ignore_ascii_case("wait")
            && parse_duration(duration).is_ok_and(|it| it > longest)
        {
            *duration = format_duration(longest);
        }
    };
    rewrite(script, &mut shorten, keep)
}

/// `replace` gets each line's verb in lower case, and its text. An empty answer drops the line.
fn replace_lines(script: &str, mut replace: impl FnMut(&str, &str) -> Option<String>) -> String {
    let (mut lines, mut written, mut read) = (Lines::new(script), String::new(), 0);
    while let Ok(Some(line)) = lines.next_line() {
        let verb = line.words.first().map(|it| it.to_ascii_lowercase()).unwrap_or_default();
        let Some(replacement) = replace(&verb, line.text) else { continue };
        let start = line.text.as_ptr().addr() - script.as_ptr().addr();
        written += &script[read..start];
        written += &replacement;
        read = start + line.text.len();
        if replacement.is_empty() && script[read..].starts_with('\n') {
            read += 1;
        }
    }
    written + &script[read..]
}

#[cfg(test)]
mod tests {
    use super::*;

    const SCRIPT: &str = "topic t # kept\nSAY 'one\ntwo'\n\
        ask Who? leader t-0 == 1 1 != 1 other\nwait 2h\nsay three notes=slowly\nwait 3s\n";

    #[test]
    fn lines_go_and_come_without_touching_the_rest() {
        assert_eq!(without_verbs(SCRIPT, &["say", "ask"]), "topic t # kept\nwait 2h\nwait 3s\n");
        let opened = with_lines_before_caption(SCRIPT, 1, "start-here\n");
        assert_eq!(opened, SCRIPT.replace("say three", "start-here\nsay three"));
        assert_eq!(with_waits_at_most(SCRIPT, 60_000), SCRIPT.replace("2h", "1m"));
    }

    #[test]
    fn only_what_the_audience_reads_is_translated() {
        let translated = with_captions_translated(SCRIPT, |text| format!("x{text}"));
        assert!(translated.contains("leader t-0 == 1 x1 != 1 xother\n"), "{translated}");
        assert!(translated.contains("say xthree notes=xslowly\n"), "{translated}");
    }
}
