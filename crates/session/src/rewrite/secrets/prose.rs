//! The secrets in text that is no command: comments, and lines that cannot be read.
//!
//! A comment is free text, so only what is written like a setting or a login can be told from the
//! rest. That is why the page shows a script before it is shared.

use highwater_engine::config::{holds_login, is_credential, is_public};
use highwater_syntax::lookahead::Wanted;
use highwater_syntax::{VERBS, near_miss, tool_name};

use super::{HIDDEN, is_own_option, is_plain_word, is_small_number, verb_meant, wanted_by};

/// Hides each line from its first secret on. A secret may go on over several lines.
pub(super) fn hide(text: &str, written: &mut String) {
    let mut own_options = None;
    let (mut is_continued, mut is_quoted, mut is_in_pem) = (false, false, false);
    for line in text.split_inclusive(['\n', '\r']) {
        let content = line.trim_end();
        let start = content.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        // A lone continuation mark holds no secret, and a word put in its place would be read as a
        // command.
        let is_blank = start.chars().all(|c| c.is_whitespace() || "\\^`".contains(c));
        if is_blank || start.starts_with("```") || start.starts_with("~~~") {
            *written += line;
            continue;
        }
        is_in_pem |= content.contains("-----BEGIN");
        let kept = if is_continued || is_quoted || is_in_pem && !content.contains('=') {
            Some(if start.starts_with('#') { "# " } else { "" })
        } else if starts_as_script(start) {
            let options = own_options.get_or_insert_with(every_own_option);
            before_secret(content, options)
        } else {
            Some(before_unknown_words(start))
        };
        match kept {
            Some(kept) => {
                is_continued = content.ends_with('\\');
                is_quoted ^= opens_or_closes_quote(content);
                *written += &[kept, HIDDEN, &line[content.len()..]].concat();
            }
            None => *written += line,
        }
        is_in_pem &= !content.contains("-----END");
    }
}

/// A line that is no command may be from any file, so only the word that it is refused for stays.
pub(super) fn hide_in_unknown_command(words: &[String]) -> Vec<String> {
    let first = &words[0];
    let first = match before_unknown_words(first) {
        _ if is_plain_word(first.trim_end_matches(':')) || first == "&" => first.clone(),
        kept => [kept, HIDDEN].concat(),
    };
    [first].into_iter().chain(words.get(1).map(|_| HIDDEN.into())).collect()
}

/// The name that a line starts with, if it starts with one, and the `=`, `:` or space after it.
fn before_unknown_words(line: &str) -> &str {
    let end = line.find(['=', ':', ' ']).filter(|&end| is_plain_word(&line[..end]));
    end.map_or("", |end| &line[..=end])
}

fn starts_as_script(line: &str) -> bool {
    let first = line.split_whitespace().next().unwrap_or_default();
    line.starts_with(['#', '>', '^']) || verb_meant(first).is_some() || tool_name(first).is_some()
}

fn every_own_option() -> Vec<Wanted> {
    VERBS.iter().flat_map(|verb| wanted_by(verb)).collect()
}

/// An apostrophe inside a word is no quote.
fn opens_or_closes_quote(line: &str) -> bool {
    let is_inside_word = |at: usize| {
        line[..at].ends_with(char::is_alphabetic) && line[at + 1..].starts_with(char::is_alphabetic)
    };
    line.match_indices(['"', '\'']).filter(|(at, _)| !is_inside_word(*at)).count() % 2 == 1
}

/// What leads up to the first secret of a line.
fn before_secret<'a>(line: &'a str, own_options: &[Wanted]) -> Option<&'a str> {
    let (mut before_last, mut last) = ("", "");
    for word in line.split_whitespace() {
        let start = word.as_ptr().addr() - line.as_ptr().addr();
        let secret_at = match word.split_once('=') {
            _ if announces_secret(before_last, last) => Some(0),
            // A comparison, or a rule drawn across the page.
            Some((left, right)) if right.starts_with('=') && left.is_empty() => None,
            Some(("!" | "<" | ">" | "#", _)) => None,
            Some(("", "")) => None,
            Some((left, value)) => {
                let name = if left.is_empty() { last } else { left };
                let is_shared = is_shared_setting(name, value, own_options);
                (!is_shared).then(|| if left.contains(':') { 0 } else { left.len() + 1 })
            }
            None if last == "=" => {
                (!is_shared_setting(before_last, word, own_options)).then_some(0)
            }
            None if holds_login(word) => Some(0),
            None => word
                .find(':')
                .map(|colon| colon + 1)
                .filter(|&end| end < word.len() && announces_secret("", &word[..end])),
        };
        if let Some(offset) = secret_at {
            return Some(&line[..start + offset]);
        }
        (before_last, last) = (last, word);
    }
    None
}

/// `name` may have a quote, a bracket or a comment's mark in front.
fn is_shared_setting(name: &str, value: &str, own_options: &[Wanted]) -> bool {
    let is_outside_name = |c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c);
    let name = name.rsplit(is_outside_name).next().unwrap_or_default();
    let is_harmless = is_own_option(own_options, name) && !holds_login(value);
    is_public(name, value) || is_harmless || is_small_number(value) && !is_credential(name)
}

/// Whether the next word is a secret, as it is after `password: `, `--password `, `sasl.password `,
/// `password is `, `Bearer ` and curl's `-u `.
fn announces_secret(before_last: &str, last: &str) -> bool {
    let is_password = |word: &str| {
        let word = word.to_ascii_lowercase();
        let last_part = word.rsplit(['.', '_', '-']).next().unwrap_or_default();
        ["password", "passwd", "passphrase", "pwd", "パスワード"]
            .iter()
            .any(|it| word.ends_with(it))
            || near_miss(last_part, ["password"]).is_some()
    };
    let name = last.trim_matches(['#', '-', ':', '"']);
    let is_label = last.ends_with(':') || last.starts_with("--");
    is_label && (is_credential(name) || is_password(name))
        || ["-u", "--user", "Bearer", "Authorization:"].contains(&last)
        || name.contains('.') && is_password(name)
        || last == "is" && is_password(before_last)
}
