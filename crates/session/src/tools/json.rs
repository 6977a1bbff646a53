//! The JSON files that tools take. A script has no files, so it gives their text.

use std::borrow::Cow;

use hifijson::token::Lex;
use hifijson::value::{self, Value};
use highwater_engine::types::TopicPartition;

use super::{EarlyReturn, Exception, Outcome};
use crate::RefusalReason;

const MAX_DEPTH: usize = 16;

pub(super) type Json<'a> = Value<&'a str, Cow<'a, str>>;

pub(super) fn parse(text: &str) -> Outcome<Json<'_>> {
    if !text.trim_start().starts_with('{') {
        return Err(RefusalReason::NeedsFileText(text.into()).into());
    }
    hifijson::SliceLexer::new(text.as_bytes())
        .exactly_one(Lex::ws_peek, |next, lexer| value::parse_bounded(MAX_DEPTH, next, lexer))
        .map_err(|_| malformed("The input string is not a valid JSON".into()))
}

fn malformed(message: String) -> EarlyReturn {
    Exception::of_tool(message).into()
}

fn field<'j, 'a>(object: &'j Json<'a>, name: &str) -> Outcome<&'j Json<'a>> {
    let fields = if let Value::Object(fields) = object { &fields[..] } else { &[] };
    let found = fields.iter().rev().find(|(key, _)| key == name);
    found
        .map(|(_, value)| value)
        .ok_or_else(|| malformed(format!("No such field exists: `{name}`")))
}

pub(super) fn list<'j, 'a>(object: &'j Json<'a>, name: &str) -> Outcome<&'j [Json<'a>]> {
    match field(object, name)? {
        Value::Array(items) => Ok(items),
        _ => Err(malformed(format!("Expected `JSON array` value for `{name}`"))),
    }
}

pub(super) fn text<'j>(object: &'j Json, name: &str) -> Outcome<&'j str> {
    match field(object, name)? {
        Value::String(text) => Ok(text),
        _ => Err(malformed(format!("Expected `string` value for `{name}`"))),
    }
}

pub(super) fn integer(value: &Json) -> Outcome<i32> {
    let number = if let Value::Number((digits, _)) = value { digits.parse().ok() } else { None };
    number.ok_or_else(|| malformed("Expected `int` value".into()))
}

/// Reads `{"topic": "orders", "partition": 0}`.
pub(super) fn partition(object: &Json) -> Outcome<TopicPartition> {
    Ok(TopicPartition::new(&text(object, "topic")?.into(), integer(field(object, "partition")?)?))
}

pub(super) fn check_version(document: &Json) -> Outcome {
    match field(document, "version").map_or(Ok(1), integer)? {
        1 => Ok(()),
        version => Err(malformed(format!("Not supported version field value {version}"))),
    }
}
