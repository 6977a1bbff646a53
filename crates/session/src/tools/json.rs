//! The JSON files that tools take. A script has no files, so it gives their text.
//!
//! They are read field by field, since Kafka's tools name the first field that is wrong.

use highwater_engine::ids::{PartitionIndex, TopicPartition};
use serde_json::Value;

use super::{EarlyReturn, Exception, Outcome};
use crate::RefusalReason;

pub(super) fn parse(text: &str) -> Outcome<Value> {
    if !text.trim_start().starts_with('{') {
        return Err(RefusalReason::NeedsFileText(text.into()).into());
    }
    serde_json::from_str(text).map_err(|_| malformed("The input string is not a valid JSON".into()))
}

fn malformed(message: String) -> EarlyReturn {
    Exception::of_tool(message).into()
}

fn field<'a>(object: &'a Value, name: &str) -> Outcome<&'a Value> {
    object.get(name).ok_or_else(|| malformed(format!("No such field exists: `{name}`")))
}

pub(super) fn list<'a>(object: &'a Value, name: &str) -> Outcome<&'a [Value]> {
    let items = field(object, name)?.as_array().map(Vec::as_slice);
    items.ok_or_else(|| malformed(format!("Expected `JSON array` value for `{name}`")))
}

pub(super) fn text<'a>(object: &'a Value, name: &str) -> Outcome<&'a str> {
    let text = field(object, name)?.as_str();
    text.ok_or_else(|| malformed(format!("Expected `string` value for `{name}`")))
}

pub(super) fn integer(value: &Value) -> Outcome<i32> {
    let number = value.as_i64().and_then(|number| number.try_into().ok());
    number.ok_or_else(|| malformed("Expected `int` value".into()))
}

pub(super) fn long(object: &Value, name: &str) -> Outcome<i64> {
    field(object, name)?.as_i64().ok_or_else(|| malformed("Expected `long` value".into()))
}

/// Reads `{"topic": "orders", "partition": 0}`.
pub(super) fn partition(object: &Value) -> Outcome<TopicPartition> {
    Ok(TopicPartition::new(
        &text(object, "topic")?.into(),
        PartitionIndex(integer(field(object, "partition")?)?),
    ))
}

pub(super) fn check_version(document: &Value) -> Outcome {
    match field(document, "version").map_or(Ok(1), integer)? {
        1 => Ok(()),
        version => Err(malformed(format!("Not supported version field value {version}"))),
    }
}
