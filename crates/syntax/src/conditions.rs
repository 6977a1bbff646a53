//! The conditions that `expect`, `wait until` and `ask` put on a fact.

use strum::{IntoStaticStr, VariantArray, VariantNames};

use super::error::{Cause, Expected};
use super::facts::{Fact, Query, Shape, query};
use super::keyword::Keyword;
use super::lookahead::Wanted;
use super::monitoring::AlertState;
use super::values::{self, Words};
use super::{limits, sizes};

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray, VariantNames)]
pub enum Comparison {
    #[strum(serialize = "==")]
    Equal,
    #[strum(serialize = "!=")]
    NotEqual,
    #[strum(serialize = "<")]
    Less,
    #[strum(serialize = "<=")]
    AtMost,
    #[strum(serialize = ">")]
    Greater,
    #[strum(serialize = ">=")]
    AtLeast,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Condition {
    pub query: Query,
    pub comparison: Comparison,
    /// Numbers, `none`, `true` and `false` are in the form that `print` writes.
    pub value: String,
}

impl Condition {
    /// Whether a fact that prints as `actual` meets the condition. Sets are equal in any order,
    /// and `none` is neither less nor greater than a number.
    pub fn holds(&self, actual: &str) -> bool {
        let within = |a: &str, b: &str| a.split(',').all(|item| b.split(',').any(|i| i == item));
        let is_set = matches!(self.query.fact().shape(), Shape::IdSet | Shape::PartitionSet);
        let equal = || {
            actual == self.value
                || (is_set && within(actual, &self.value) && within(&self.value, actual))
        };
        match (self.comparison, actual.parse::<i64>(), self.value.parse::<i64>()) {
            (Comparison::Equal, ..) => equal(),
            (Comparison::NotEqual, ..) => !equal(),
            (Comparison::Less, Ok(actual), Ok(bound)) => actual < bound,
            (Comparison::AtMost, Ok(actual), Ok(bound)) => actual <= bound,
            (Comparison::Greater, Ok(actual), Ok(bound)) => actual > bound,
            (Comparison::AtLeast, Ok(actual), Ok(bound)) => actual >= bound,
            _ => false,
        }
    }
}

pub(super) fn condition(words: &mut Words) -> Result<Condition, Cause> {
    condition_on(query(words)?, words)
}

pub(super) fn condition_on(query: Query, words: &mut Words) -> Result<Condition, Cause> {
    words.could_take(Wanted::Word(Expected::OneOf(Comparison::WORDS)));
    let symbol = words.next(Expected::Comparison)?;
    let comparison = Comparison::parse(symbol).map_err(|_| Cause::Invalid {
        expected: Expected::Comparison,
        found: symbol.into(),
        suggestion: (symbol == "=").then_some("=="),
    })?;
    let mut shape = query.fact().shape();
    let ordered = !matches!(comparison, Comparison::Equal | Comparison::NotEqual);
    if ordered && !matches!(shape, Shape::Number | Shape::Bytes) {
        if query.fact() != Fact::Config {
            return Err(Cause::NotOrdered(query.fact().word()));
        }
        shape = Shape::Number;
    }
    let word = words.next(Expected::Value)?;
    let none = !ordered
        && !matches!(shape, Shape::Flag | Shape::AlertState)
        && word.eq_ignore_ascii_case("none");
    let value = if none { "none".into() } else { value(shape, word)? };
    Ok(Condition { query, comparison, value })
}

fn value(shape: Shape, word: &str) -> Result<String, Cause> {
    match shape {
        Shape::Number => match word.parse::<i64>() {
            Ok(number) => return Ok(number.to_string()),
            Err(_) => return Err(Cause::invalid(Expected::Number, word)),
        },
        Shape::Bytes => {
            let bytes = sizes::bytes(word).ok_or_else(|| Cause::invalid(Expected::Size, word))?;
            return Ok(limits::SIZE_BYTES.check(bytes)?.to_string());
        }
        Shape::IdSet | Shape::IdList => {
            let ids = values::list(word, super::setup::node_id);
            ids.map_err(|_| Cause::invalid(Expected::NodeIds, word))?;
        }
        Shape::PartitionSet => drop(values::list(word, values::partition)?),
        Shape::Flag => {
            values::choice(word, &["true", "false"])?;
            return Ok(word.to_ascii_lowercase());
        }
        Shape::AlertState => return Ok(AlertState::parse(word)?.word().into()),
        Shape::Text => {}
    }
    Ok(word.into())
}
