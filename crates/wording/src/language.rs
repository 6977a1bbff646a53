//! The language that sentences come out in. An English template is the key to its translation.
//!
//! Only wording depends on it: scripts, facts and the output of Kafka's tools never do.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fmt::{Display, Write};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Language {
    #[default]
    English,
    Japanese,
}

thread_local! {
    static CURRENT: Cell<Language> = const { Cell::new(Language::English) };
    /// Translations by their English template. It is empty until the page has fetched them.
    static JAPANESE: RefCell<BTreeMap<String, &'static str>> = const { RefCell::new(BTreeMap::new()) };
}

impl Language {
    /// The language of a tag such as `ja-JP`, if Highwater has it.
    pub fn from_tag(tag: &str) -> Option<Language> {
        let primary = tag.trim().split(['-', '_']).next()?;
        let mut all = [Language::English, Language::Japanese].into_iter();
        all.find(|language| language.tag().eq_ignore_ascii_case(primary))
    }

    pub fn tag(self) -> &'static str {
        match self {
            Language::English => "en",
            Language::Japanese => "ja",
        }
    }

    pub fn current() -> Language {
        CURRENT.get()
    }

    /// Makes this the current language, and returns the one that was.
    pub fn make_current(self) -> Language {
        CURRENT.replace(self)
    }

    /// Whether sentences can be worded in it yet.
    pub fn is_loaded(self) -> bool {
        self == Language::English || JAPANESE.with_borrow(|catalogue| !catalogue.is_empty())
    }
}

/// Adds Japanese translations, by their English, for the life of the program.
pub fn load_catalogue(translations: impl IntoIterator<Item = (String, String)>) {
    JAPANESE.with_borrow_mut(|catalogue| {
        for (english, japanese) in translations {
            catalogue.entry(english).or_insert_with(|| japanese.leak());
        }
    });
}

/// Marks English in a constant, which is given to `translate` when it is shown.
pub const fn phrase(english: &'static str) -> &'static str {
    english
}

pub fn translate(english: &str) -> &str {
    if Language::current() == Language::English {
        return english;
    }
    JAPANESE.with_borrow(|catalogue| catalogue.get(english).copied().unwrap_or(english))
}

/// What `t!` calls. The values are those taken by position, then the named ones in the order
/// that the English names them.
pub fn format_translated(english: &'static str, values: &[&dyn Display]) -> String {
    fill(english, translate(english), values)
}

fn fill(english: &str, template: &str, values: &[&dyn Display]) -> String {
    let mut names = Vec::new();
    let mut rest = english;
    while let Some((_, place, after)) = next_place(rest) {
        let name = place.split('|').next().unwrap_or(place);
        if name.starts_with(|it: char| it.is_ascii_alphabetic()) && !names.contains(&name) {
            names.push(name);
        }
        rest = after;
    }

    let (mut text, mut rest, mut unnumbered) = (String::new(), template, 0..);
    while let Some((before, place, after)) = next_place(rest) {
        text.push_str(before);
        rest = after;
        let mut parts = place.split('|');
        let name = parts.next().unwrap_or(place);
        let index = match name.as_bytes() {
            [] => unnumbered.next(),
            [digit @ b'0'..=b'9'] => Some(usize::from(digit - b'0')),
            _ => names.iter().position(|it| *it == name).map(|it| it + values.len() - names.len()),
        };
        let start = text.len();
        match index.and_then(|index| values.get(index)) {
            Some(value) => drop(write!(text, "{value}")),
            None => text.push_str(place),
        }
        if let (Some(one), Some(many)) = (parts.next(), parts.next()) {
            let form = if &text[start..] == "1" { one } else { many };
            text.truncate(start);
            text.push_str(form);
        }
    }
    text + rest
}

/// The text before the next place, what is in it, and the text after. A doubled brace is a place
/// that holds that brace.
fn next_place(template: &str) -> Option<(&str, &str, &str)> {
    let start = template.bytes().position(|it| it == b'{' || it == b'}')?;
    let (before, rest) = template.split_at(start);
    if rest.starts_with("{{") || rest.starts_with("}}") {
        return Some((before, &rest[..1], &rest[2..]));
    }
    let (place, after) = rest[1..].split_once('}')?;
    Some((before, place, after))
}
