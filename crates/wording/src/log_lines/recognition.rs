//! Tells which of the modelled lines a text from someone's own logs holds.

use super::LineKind;

/// The most characters that a `…` in a phrase stands for, so that it does not join two lines that
/// are far apart.
const LONGEST_GAP: usize = 160;

/// A piece of a line that is shorter than this, or that more lines have, tells nothing.
const SHORTEST_PIECE: usize = 7;
const MOST_LINES_PER_PIECE: usize = 6;

/// The lines that a text holds, in the order in which they first appear. The text may have any
/// layout, or be only a piece of one line.
pub fn recognise(pasted: &str) -> Vec<LineKind> {
    let text = letters(&without_colours(&unescaped(pasted)));
    let first_place = |kind: LineKind| kind.phrases().iter().filter_map(|it| find(it, &text)).min();
    let mut found =
        Vec::from_iter(LineKind::ALL.iter().filter_map(|&it| Some((first_place(it)?, it))));
    found.sort();
    if found.is_empty() { having_piece(&text) } else { found.into_iter().map(|it| it.1).collect() }
}

/// Whether the whole text is this pattern, in which each `…` stands for any text.
pub fn fits(pattern: &str, text: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('…') else { return pattern == text };
    let (middle, last) = rest.rsplit_once('…').unwrap_or(("", rest));
    let between = text.strip_prefix(first).and_then(|text| text.strip_suffix(last));
    let skip_past = |text, part| str::split_once(text, part).map(|(_, after)| after);
    between.and_then(|text| middle.split('…').try_fold(text, skip_past)).is_some()
}

impl LineKind {
    /// The line whose message this is, exactly as Kafka 4.3.1 words it.
    pub fn of_message(message: &str) -> Option<Self> {
        let is_worded = |kind: &Self| fits(&format!("…{}…", kind.wording()), message);
        Self::ALL.iter().copied().find(is_worded)
    }
}

fn having_piece(piece: &str) -> Vec<LineKind> {
    let piece = without_numbers(piece);
    let has_it = |kind: &LineKind| without_numbers(&letters(kind.wording())).contains(&piece);
    let kinds = Vec::from_iter(LineKind::ALL.iter().copied().filter(has_it));
    let tells = piece.len() >= SHORTEST_PIECE && kinds.len() <= MOST_LINES_PER_PIECE;
    if tells { kinds } else { Vec::new() }
}

fn without_numbers(text: &str) -> String {
    text.replace(|character: char| character.is_ascii_digit(), "")
}

/// Where a phrase first begins in a text that has been through [`letters`].
fn find(phrase: &str, text: &str) -> Option<usize> {
    let parts = phrase.split(['…', '#']).map(letters).collect::<Vec<_>>();
    let gaps = phrase.matches(['…', '#']);
    let goes_on = |after_first: &str| {
        let rest = gaps.clone().zip(&parts[1..]).try_fold(after_first, |rest, (gap, part)| {
            let start = match gap {
                "#" => {
                    Some(rest.bytes().take_while(u8::is_ascii_digit).count()).filter(|&it| it > 0)
                }
                _ => rest[..rest.len().min(LONGEST_GAP + part.len())].find(part.as_str()),
            };
            rest[start?..].strip_prefix(part.as_str())
        });
        rest.is_some()
    };
    let mut starts = text.match_indices(parts[0].as_str());
    starts.find(|(at, first)| goes_on(&text[at + first.len()..])).map(|(at, _)| at)
}

/// Only the letters and digits, in lower case. Wrapping, quoting and spacing then make no difference.
fn letters(text: &str) -> String {
    text.chars().filter(char::is_ascii_alphanumeric).map(|it| it.to_ascii_lowercase()).collect()
}

/// Undoes JSON's escapes, whose letters would otherwise run into the words around them.
fn unescaped(text: &str) -> String {
    let mut pieces = text.split('\\');
    let mut plain = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let code = piece.strip_prefix('u').and_then(|rest| rest.get(..4));
        match code.and_then(|code| u32::from_str_radix(code, 16).ok()) {
            Some(code) => plain.extend(char::from_u32(code).into_iter().chain(piece[5..].chars())),
            None => plain.push_str(piece.strip_prefix(['n', 'r', 't']).unwrap_or(piece)),
        }
    }
    plain
}

/// Drops a terminal's control sequences, such as those with which `grep` colours a match.
fn without_colours(text: &str) -> String {
    let mut pieces = text.split("\u{1b}[");
    let first = pieces.next().unwrap_or_default();
    let after_sequence = |piece| {
        str::split_once(piece, |it: char| it.is_ascii_alphabetic()).map_or("", |(_, rest)| rest)
    };
    std::iter::once(first).chain(pieces.map(after_sequence)).collect()
}
