//! The secrets among the arguments of Kafka's tools.

use highwater_engine::config::{holds_login, is_public};

use super::{HIDDEN, is_plain_word, shared_config, shared_option};
use crate::tools::Tool;

/// What the console producer's reader and the console consumer's formatter take, by how it starts.
const CONSOLE_PROPERTIES: [&str; 8] = [
    "parse.",
    "print.",
    "ignore.error",
    "key.separator",
    "line.separator",
    "null.marker",
    "null.literal",
    "headers.",
];

/// Keeps the flags, and the values of those that the tool is known to take.
pub(super) fn hide(tool: &str, args: &mut [String]) {
    let tool = Tool::named(tool).ok();
    let known = |word: &str| tool?.flag(word.split('=').next()?);
    let (mut awaiting_value, mut follows_secret) = (None, false);
    for word in args {
        let is_flag = word.starts_with("--") || word.starts_with('-') && known(word).is_some();
        let shared = match (awaiting_value.take().filter(|_| !is_flag), known(word)) {
            (Some(flag), _) => shared_value(flag, word),
            (None, Some((flag, takes_value))) => match word.split_once('=') {
                Some((written, value)) => [written, "=", &shared_value(flag, value)].concat(),
                None => {
                    awaiting_value = takes_value.then_some(flag);
                    word.clone()
                }
            },
            // The line is refused for this word, which the message must still be able to name.
            (None, None) => {
                let name = word.split('=').next().unwrap_or_default();
                let is_kept = is_plain_word(name) && (is_flag || !follows_secret);
                follows_secret = true;
                match is_kept {
                    true if name == word => word.clone(),
                    true => [name, "=", HIDDEN].concat(),
                    false => HIDDEN.into(),
                }
            }
        };
        follows_secret |= shared != *word;
        *word = shared;
    }
}

fn shared_value(flag: &str, value: &str) -> String {
    let is_public = match flag {
        "--add-config" => return shared_list(value),
        "--property" | "--reader-property" | "--formatter-property"
            if CONSOLE_PROPERTIES.iter().any(|start| value.starts_with(start)) =>
        {
            !holds_login(value)
        }
        // kafka-topics.sh refuses a second `=`, and must go on doing so.
        "--config" if value.trim_end_matches(['=', ' ']).matches('=').count() > 1 => {
            return [&shared_option(value), "=", HIDDEN].concat();
        }
        _ if flag == "--config" || flag.ends_with("property") => {
            if value.contains('=') {
                return shared_option(value);
            }
            is_public(value, "")
        }
        // An address, or the name of a file with the settings for logging in.
        _ if flag.starts_with("--bootstrap") || flag.ends_with(".config") => is_location(value),
        "--command-config" => is_location(value),
        _ => !holds_login(value),
    };
    if is_public { value } else { HIDDEN }.into()
}

fn is_location(value: &str) -> bool {
    !value.contains(['@', '=', '\n'])
}

/// `a=1,b=[2,3]`, split as kafka-configs.sh splits it.
fn shared_list(list: &str) -> String {
    let mut in_brackets = false;
    let ends_item = |c| {
        in_brackets = c == '[' || in_brackets && c != ']';
        c == ',' && !in_brackets
    };
    list.split(ends_item).map(shared_item).collect::<Vec<_>>().join(",")
}

/// An item that the tool would refuse stays one that it refuses.
fn shared_item(item: &str) -> String {
    let Some((name, value)) = item.split_once('=') else {
        return if item.is_empty() { item } else { HIDDEN }.into();
    };
    let written = (name.trim(), value.trim_matches(['[', ']', ' ']));
    let (shared_name, shared_value) = shared_config(written.0, written.1);
    let has_bare_equals = value.rsplit(']').next().is_some_and(|rest| rest.contains('='));
    match (shared_name, shared_value) == written {
        true => item.into(),
        false if has_bare_equals => [shared_name, HIDDEN, HIDDEN].join("="),
        false => [shared_name, shared_value].join("="),
    }
}
