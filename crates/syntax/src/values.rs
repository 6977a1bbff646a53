//! Reads single words: numbers, durations, rates, partitions, targets, and `NAME=VALUE` options.

use strum::{IntoStaticStr, VariantArray, VariantNames};

use super::ast::{Configs, Millis, Partition, Rate, Target};
use super::error::{Cause, Expected};
use super::keyword::Keyword;
use super::limits::{self, Limit};
use super::lookahead::Wanted;
use super::near_miss::near_miss;

const UNITS: [(&str, Millis); 5] =
    [("ms", 1), ("s", 1_000), ("m", 60_000), ("h", 3_600_000), ("d", 86_400_000)];

const HARDWARE_OPTIONS: [&str; 3] = ["bandwidth", "disk", "recovery-speed"];

/// What may stand before the colon of a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Role {
    Leader,
    Follower,
    Coordinator,
    TxnCoordinator,
    Rack,
    Zone,
}

pub const ACTIVE_CONTROLLER: &str = "controller";

/// A number too large to hold comes out as the largest, which every limit refuses.
pub(super) fn digits(word: &str) -> Option<u64> {
    let valid = !word.is_empty() && word.bytes().all(|b| b.is_ascii_digit());
    valid.then(|| word.parse().unwrap_or(u64::MAX))
}

pub(super) fn count(word: &str, limit: Limit) -> Result<u64, Cause> {
    limit.check(digits(word).ok_or_else(|| Cause::invalid(Expected::Number, word))?)
}

pub(super) fn positive(word: &str, limit: Limit) -> Result<u32, Cause> {
    let number = digits(word).filter(|&n| n > 0);
    Ok(limit.check(number.ok_or_else(|| Cause::invalid(Expected::PositiveNumber, word))?)? as u32)
}

pub(super) fn integer(word: &str) -> Result<i32, Cause> {
    word.parse().map_err(|_| Cause::invalid(Expected::Number, word))
}

/// A decimal such as `1.5` times `scale`, if that is a whole number.
pub(super) fn scaled(decimal: &str, scale: u64) -> Option<u64> {
    let (whole, fraction) = decimal.split_once('.').unwrap_or((decimal, "0"));
    let divisor = 10u64.checked_pow(fraction.len() as u32)?;
    let part = digits(fraction)?.checked_mul(scale)?;
    let whole = digits(whole)?.saturating_mul(scale);
    (part % divisor == 0).then(|| whole.saturating_add(part / divisor))
}

fn unit(word: &str) -> Option<Millis> {
    // Sentences write minutes as `min`, and people copy that.
    let word = if word.eq_ignore_ascii_case("min") { "m" } else { word };
    UNITS.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|&(_, millis)| millis)
}

pub fn parse_duration(word: &str) -> Result<Millis, Cause> {
    let number = word.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let millis = unit(&word[number.len()..]).and_then(|unit| scaled(number, unit));
    limits::DURATION_MS.check(millis.ok_or_else(|| Cause::invalid(Expected::Duration, word))?)
}

/// A duration as a script writes it, in the largest unit that fits exactly.
pub fn format_duration(millis: Millis) -> String {
    let fits = UNITS.iter().rev().find(|(_, unit)| millis >= *unit && millis.is_multiple_of(*unit));
    let (name, unit) = fits.unwrap_or(&UNITS[0]);
    format!("{}{name}", millis / unit)
}

pub(super) fn delay(word: &str) -> Result<Millis, Cause> {
    limits::DELAY_MS.check(parse_duration(word)?)
}

pub(super) fn rate(word: &str) -> Result<Rate, Cause> {
    let (number, period) = word.split_once('/').unwrap_or((word, "s"));
    let periods = unit(period).map(|millis| 3_600_000 / millis).filter(|&n| n > 0);
    let per_hour = periods.and_then(|periods| scaled(number, periods));
    let per_hour = per_hour.ok_or_else(|| Cause::invalid(Expected::Rate, word))?;
    limits::RECORDS_PER_SECOND.check(per_hour.div_ceil(3_600))?;
    Ok(Rate { per_hour })
}

/// The position of `word` among our own `choices`, whatever its letter case.
pub(super) fn choice(word: &str, choices: &'static [&'static str]) -> Result<usize, Cause> {
    choices.iter().position(|c| c.eq_ignore_ascii_case(word)).ok_or_else(|| Cause::Invalid {
        expected: Expected::OneOf(choices),
        found: word.into(),
        suggestion: near_miss(word, choices.iter().copied()),
    })
}

pub(super) fn list<T>(word: &str, item: fn(&str) -> Result<T, Cause>) -> Result<Vec<T>, Cause> {
    limits::LIST_ITEMS.check(word.split(',').count() as u64)?;
    word.split(',').map(item).collect()
}

pub(super) fn name(word: &str) -> Result<String, Cause> {
    if word.is_empty() { Err(Cause::invalid(Expected::Name, word)) } else { Ok(word.into()) }
}

pub(super) fn partition(word: &str) -> Result<Partition, Cause> {
    let parts = word.rsplit_once('-').filter(|(topic, _)| !topic.is_empty());
    let partition = parts.and_then(|(topic, index)| {
        Some(Partition { topic: topic.into(), index: digits(index)?.try_into().ok()? })
    });
    partition.ok_or_else(|| Cause::invalid(Expected::Partition, word))
}

/// A partition and an offset, as in `orders-0:500`.
pub(super) fn position(word: &str) -> Result<(Partition, i64), Cause> {
    let parts = word.split_once(':');
    let position = parts
        .and_then(|(name, offset)| Some((partition(name).ok()?, digits(offset)?.try_into().ok()?)));
    position.ok_or_else(|| Cause::invalid(Expected::Position, word))
}

pub(super) fn target(word: &str) -> Result<Target, Cause> {
    let Some((role, subject)) = word.split_once(':') else {
        return match word {
            "" | "->" => Err(Cause::invalid(Expected::Target, word)),
            _ if word.eq_ignore_ascii_case(ACTIVE_CONTROLLER) => Ok(Target::ActiveController),
            _ => Ok(Target::Named(word.into())),
        };
    };
    Ok(match Role::parse(role)? {
        Role::Leader => Target::Leader(partition(subject)?),
        Role::Follower => Target::Follower(partition(subject)?),
        Role::Coordinator => Target::Coordinator(name(subject)?),
        Role::TxnCoordinator => Target::TransactionCoordinator(name(subject)?),
        Role::Rack => Target::Rack(name(subject)?),
        Role::Zone => Target::Zone(name(subject)?),
    })
}

/// The words of a line that are still to be read.
pub(super) struct Words<'a> {
    pub rest: &'a [String],
    /// What the parser has looked for after the last word, which is what Tab may offer there.
    pub wanted: Vec<Wanted>,
}

impl<'a> Words<'a> {
    pub(crate) fn new(words: &'a [String]) -> Self {
        Self { rest: words, wanted: Vec::new() }
    }

    /// Notes what could come next, if the line ends here.
    pub(crate) fn could_take(&mut self, wanted: Wanted) -> &mut Self {
        if self.rest.is_empty() {
            self.wanted.push(wanted);
        }
        self
    }

    pub(crate) fn optional(&mut self) -> Option<&'a str> {
        let (first, rest) = self.rest.split_first()?;
        self.rest = rest;
        Some(first)
    }

    pub(crate) fn next(&mut self, expected: Expected) -> Result<&'a str, Cause> {
        self.could_take(Wanted::Word(expected)).optional().ok_or(Cause::Missing(expected))
    }

    /// The next word, unless it is an option.
    pub(crate) fn positional(&mut self) -> Option<&'a str> {
        if self.rest.first()?.contains('=') { None } else { self.optional() }
    }

    pub(crate) fn name(&mut self) -> Result<String, Cause> {
        match self.positional() {
            Some(word) => name(word),
            None => Err(Cause::invalid(Expected::Name, self.next(Expected::Name)?)),
        }
    }

    /// Takes the next word if it is `keyword`.
    pub(crate) fn keyword(&mut self, keyword: &'static str) -> bool {
        self.could_take(Wanted::Keyword(keyword));
        self.rest.first().is_some_and(|w| w.eq_ignore_ascii_case(keyword))
            && self.optional().is_some()
    }

    pub(crate) fn targets(&mut self) -> Result<Vec<Target>, Cause> {
        list(self.next(Expected::Target)?, target)
    }

    pub(crate) fn optional_targets(&mut self) -> Result<Vec<Target>, Cause> {
        self.could_take(Wanted::Word(Expected::Target));
        if self.rest.is_empty() { Ok(Vec::new()) } else { self.targets() }
    }

    /// Reads the rest of the line: a value for each of `own` that is given, and Kafka's configs.
    pub(crate) fn options<const N: usize>(
        &mut self,
        own: [&'static str; N],
    ) -> Result<([Option<&'a str>; N], Configs), Cause> {
        let mut values = [None; N];
        let configs = self.sort_options(&own, &mut values, true)?;
        Ok((values, configs))
    }

    /// Reads the rest of a line that takes no Kafka configs.
    pub(crate) fn own_options<const N: usize>(
        &mut self,
        own: [&'static str; N],
    ) -> Result<[Option<&'a str>; N], Cause> {
        let mut values = [None; N];
        self.sort_options(&own, &mut values, false)?;
        Ok(values)
    }

    fn sort_options(
        &mut self,
        own: &[&'static str],
        values: &mut [Option<&'a str>],
        takes_configs: bool,
    ) -> Result<Configs, Cause> {
        limits::OPTIONS.check(self.rest.len() as u64)?;
        let mut configs = Configs::new();
        while let Some(word) = self.optional() {
            let suggest = |key| near_miss(key, own.iter().copied());
            let (key, value) = match word.split_once('=') {
                Some((key, value)) if !key.is_empty() => (key, value),
                _ if word.eq_ignore_ascii_case("combined") => (word, "true"),
                _ if !takes_configs => return Err(Cause::ExtraWord(word.into())),
                _ => {
                    let suggestion = suggest(word).filter(|&meant| meant == "combined");
                    let found = word.into();
                    return Err(Cause::Invalid { expected: Expected::Option, found, suggestion });
                }
            };
            if let Some(index) = own.iter().position(|name| name.eq_ignore_ascii_case(key)) {
                if values[index].replace(value).is_some() {
                    return Err(Cause::RepeatedOption(key.into()));
                }
                continue;
            }
            if HARDWARE_OPTIONS.iter().any(|name| name.eq_ignore_ascii_case(key)) {
                return Err(Cause::OnlyOnCluster(key.into()));
            }
            // `acks` is the one Kafka config that looks like a slip for an option of ours.
            let kafkas = key.contains('.') || key.eq_ignore_ascii_case("acks");
            let suggestion = if kafkas { None } else { suggest(key) };
            if suggestion.is_some() || !takes_configs {
                return Err(Cause::UnknownOption { found: key.into(), suggestion });
            }
            // As in a properties file, the last value wins.
            configs.retain(|(earlier, _)| earlier != key);
            configs.push((key.into(), value.into()));
        }
        let left = own.iter().zip(values).filter(|(_, value)| value.is_none());
        self.wanted.extend(left.map(|(name, _)| Wanted::Option(name)));
        self.wanted.extend(takes_configs.then_some(Wanted::Config));
        Ok(configs)
    }
}
