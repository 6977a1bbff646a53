//! Finds Kafka's terms in a sentence.

use serde::Deserialize;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// A file in `glossary/`: entries by their English names.
pub type Entries = BTreeMap<String, Entry>;

#[derive(Deserialize, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub text: String,
    /// Other ways to write it. Plurals in "s" need none.
    #[serde(default)]
    pub spellings: Vec<String>,
    /// Kafka's default for a config.
    pub default: Option<String>,
    /// A word such as "broker", which is in too many sentences to be marked in them all.
    #[serde(default)]
    pub everyday: bool,
}

/// A term, in the reader's language.
pub struct Definition {
    pub name: String,
    pub title: String,
    pub text: String,
    pub default: Option<String>,
    is_everyday: bool,
}

/// A stretch of a sentence, and the term that it is.
pub struct Piece<'a> {
    pub text: &'a str,
    pub term: Option<&'a Definition>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Vocabulary {
    Technical,
    WithEveryday,
}

pub struct Dictionary {
    definitions: Vec<Definition>,
    /// The longest first, each with the index of its definition.
    spellings: Vec<(String, usize)>,
}

impl Dictionary {
    pub fn new(english: &Entries, translated: Option<&Entries>) -> Dictionary {
        let (mut definitions, mut spellings) = (Vec::new(), Vec::new());
        for (index, (name, entry)) in english.iter().enumerate() {
            let translation = translated.and_then(|entries| entries.get(name));
            let own_spellings = translation.map_or(&[][..], |it| &it.spellings);
            let all = [name].into_iter().chain(&entry.spellings).chain(own_spellings);
            spellings.extend(all.map(|spelling| (spelling.clone(), index)));
            definitions.push(Definition {
                name: name.clone(),
                title: own_spellings.first().unwrap_or(name).clone(),
                text: translation.unwrap_or(entry).text.clone(),
                default: entry.default.clone(),
                is_everyday: entry.everyday,
            });
        }
        spellings.sort_by_key(|(spelling, _)| Reverse(spelling.len()));
        Dictionary { definitions, spellings }
    }

    pub fn definition(&self, name: &str) -> Option<&Definition> {
        self.definitions.iter().find(|definition| definition.name == name)
    }

    /// All of `sentence` in pieces, with the first mention of each term named.
    pub fn split<'a>(&'a self, sentence: &'a str, vocabulary: Vocabulary) -> Vec<Piece<'a>> {
        let mut pieces: Vec<Piece> = Vec::new();
        let (mut plain_from, mut searched_to) = (0, 0);
        for (start, _) in sentence.char_indices() {
            let found = (start >= searched_to).then(|| self.term_at(sentence, start)).flatten();
            let Some((term, end)) = found else { continue };
            searched_to = end;
            let is_plain = term.is_everyday
                && (vocabulary == Vocabulary::Technical || is_numbered(&sentence[end..]));
            let is_repeat = pieces.iter().filter_map(|it| it.term).any(|it| it.name == term.name);
            if !is_plain && !is_repeat {
                pieces.push(Piece { text: &sentence[plain_from..start], term: None });
                pieces.push(Piece { text: &sentence[start..end], term: Some(term) });
                plain_from = end;
            }
        }
        pieces.push(Piece { text: &sentence[plain_from..], term: None });
        pieces.retain(|piece| !piece.text.is_empty());
        pieces
    }

    /// The term that begins at `start`, and where it ends.
    fn term_at(&self, sentence: &str, start: usize) -> Option<(&Definition, usize)> {
        let (before, rest) = sentence.split_at(start);
        if is_inside_a_word(before, rest) {
            return None;
        }
        self.spellings.iter().find_map(|(spelling, index)| {
            Some((&self.definitions[*index], start + length_of_mention(spelling, rest)?))
        })
    }
}

fn length_of_mention(spelling: &str, text: &str) -> Option<usize> {
    let (mention, after) = text.split_at_checked(spelling.len())?;
    if !mention.eq_ignore_ascii_case(spelling) {
        None
    } else if !spelling.is_ascii() || ends_a_word(after) {
        Some(spelling.len())
    } else {
        after.strip_prefix('s').is_some_and(ends_a_word).then_some(spelling.len() + 1)
    }
}

/// Japanese has no spaces, but a word in katakana does not begin inside another.
fn is_inside_a_word(before: &str, rest: &str) -> bool {
    let is_katakana = |letter| matches!(letter, 'ァ'..='ー');
    rest.starts_with(is_latin) && before.ends_with(|it| is_latin(it) || it == '.')
        || rest.starts_with(is_katakana) && before.ends_with(is_katakana)
}

/// A full stop ends a word, but a dot in the name of a config does not.
fn ends_a_word(after: &str) -> bool {
    !after.strip_prefix('.').unwrap_or(after).starts_with(is_latin)
}

fn is_latin(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-')
}

/// "Broker 2" is a name.
fn is_numbered(after: &str) -> bool {
    after.strip_prefix(' ').unwrap_or(after).starts_with(|it: char| it.is_ascii_digit())
}
