//! Answers as people type them, in the form that a script line takes.

/// Full-width letters, which a Japanese keyboard types, lie this far above their ASCII twins.
const FULL_WIDTH_OFFSET: u32 = 0xFEE0;

/// The page itself writes `1 GB`, so a space may come before a unit. One inside a number is kept,
/// and so refused.
pub fn quantity(typed: &str) -> String {
    let text: String = typed.trim().chars().map(narrow).collect();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    [number.trim_end(), unit].concat()
}

pub fn list(typed: &str) -> String {
    let names: Vec<_> = typed.split([',', '，', '、']).map(str::trim).collect();
    names.join(",")
}

fn narrow(letter: char) -> char {
    match letter {
        '！'..='～' => char::from_u32(u32::from(letter) - FULL_WIDTH_OFFSET).unwrap_or(letter),
        _ => letter,
    }
}
