//! Reads and writes amounts of bytes, and bytes a second.

use super::error::{Cause, Expected};
use super::limits;
use super::values::scaled;

pub(super) const MB: u64 = 1_000_000;
pub(super) const TB: u64 = 1_000_000_000_000;

const DECIMAL_UNITS: [(&str, u64); 5] =
    [("B", 1), ("kB", 1_000), ("MB", MB), ("GB", 1_000 * MB), ("TB", TB)];
const OTHER_UNITS: [(&str, u64); 5] =
    [("", 1), ("KiB", 1 << 10), ("MiB", 1 << 20), ("GiB", 1 << 30), ("TiB", 1 << 40)];

/// A whole number of bytes, which may be zero.
pub(super) fn bytes(word: &str) -> Option<u64> {
    let number = word.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let mut units = DECIMAL_UNITS.iter().chain(&OTHER_UNITS);
    let (_, unit) = units.find(|(name, _)| name.eq_ignore_ascii_case(&word[number.len()..]))?;
    scaled(number, *unit)
}

/// Links are sold in bits, and to read those as bytes would give eight times too much.
fn refuse_bits(size: &str, word: &str) -> Result<(), Cause> {
    let is_bits = ["Kb", "Mb", "Gb", "Tb"].iter().any(|unit| size.ends_with(unit));
    if is_bits { Err(Cause::InBits(word.into())) } else { Ok(()) }
}

/// A record's size, which may be zero.
pub(super) fn record_size(word: &str) -> Result<u32, Cause> {
    refuse_bits(word, word)?;
    let size = bytes(word).ok_or_else(|| Cause::invalid(Expected::Number, word))?;
    Ok(limits::RECORD_BYTES.check(size)? as u32)
}

pub fn parse_size(word: &str) -> Result<u64, Cause> {
    refuse_bits(word, word)?;
    let size = bytes(word).filter(|&size| size > 0);
    limits::SIZE_BYTES.check(size.ok_or_else(|| Cause::invalid(Expected::Size, word))?)
}

/// Bytes a second, from a word such as `5MB/s`.
pub fn parse_speed(word: &str) -> Result<u64, Cause> {
    let size = word.strip_suffix("/s").or(word.strip_suffix("/S"));
    refuse_bits(size.unwrap_or_default(), word)?;
    let speed = size.and_then(bytes).filter(|&speed| speed > 0);
    limits::BYTES_PER_SECOND.check(speed.ok_or_else(|| Cause::invalid(Expected::Speed, word))?)
}

/// A size as a script writes it, in the largest unit that fits exactly.
pub fn format_size(bytes: u64) -> String {
    let fits =
        DECIMAL_UNITS.iter().rfind(|(_, unit)| bytes >= *unit && bytes.is_multiple_of(*unit));
    let (name, unit) = fits.unwrap_or(&DECIMAL_UNITS[0]);
    format!("{}{name}", bytes / unit)
}
