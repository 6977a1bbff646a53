//! The options about records themselves: how well they compress, their timestamps, and what an
//! application does with one that it cannot read.

use std::fmt::{self, Display, Formatter};

use strum::{IntoStaticStr, VariantArray, VariantNames};

use super::ast::Millis;
use super::error::{Cause, Expected};
use super::limits;
use super::values::{self, parse_duration};

/// How many times smaller a codec makes a producer's records. `2.5` is 250 hundredths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CompressionRatio {
    pub hundredths: u32,
}

impl CompressionRatio {
    pub(super) fn parse(word: &str) -> Result<Self, Cause> {
        let hundredths = values::scaled(word, 100).filter(|&hundredths| hundredths >= 100);
        let hundredths = hundredths.ok_or_else(|| Cause::invalid(Expected::Ratio, word))?;
        limits::COMPRESSION_RATIO.check(hundredths.div_ceil(100))?;
        Ok(Self { hundredths: hundredths as u32 })
    }
}

/// As a script writes it.
impl Display for CompressionRatio {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let decimal = format!("{}.{:02}", self.hundredths / 100, self.hundredths % 100);
        f.write_str(decimal.trim_end_matches('0').trim_end_matches('.'))
    }
}

/// The timestamp that an application gives a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timestamp {
    /// Milliseconds since 1970, which is when a run's clock starts.
    At(Millis),
    /// `+2h`: this long after the line runs.
    Ahead(Millis),
    /// `-2h`: this long before the line runs.
    Behind(Millis),
}

impl Timestamp {
    pub(super) fn parse(word: &str) -> Result<Self, Cause> {
        let malformed = || Cause::invalid(Expected::Timestamp, word);
        let skew = |text| match parse_duration(text) {
            Err(Cause::Invalid { .. }) => Err(malformed()),
            other => other,
        };
        match word.split_at_checked(1) {
            Some(("+", text)) => skew(text).map(Self::Ahead),
            Some(("-", text)) => skew(text).map(Self::Behind),
            _ => limits::TIMESTAMP_MS
                .check(values::digits(word).ok_or_else(malformed)?)
                .map(Self::At),
        }
    }

    /// In milliseconds since 1970, for a line that runs at `now`. None if that is before 1970.
    pub fn resolve(self, now: Millis) -> Option<Millis> {
        match self {
            Self::At(time) => Some(time),
            Self::Ahead(skew) => Some(now + skew),
            Self::Behind(skew) => now.checked_sub(skew),
        }
    }
}

/// What an application does when `poll` throws `RecordDeserializationException`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, IntoStaticStr, VariantArray, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum OnUnreadable {
    /// It does not catch the exception, so it closes its consumer and ends.
    #[default]
    Exit,
    /// It catches the exception, and polls again.
    Retry,
    /// It catches the exception, and passes over the record.
    Skip,
}
