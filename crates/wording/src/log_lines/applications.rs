//! What an application prints of its client's exceptions. Only the words before each are its own.

use highwater_engine::log::RecordPart;
use highwater_engine::notes::{ApplicationLine, Unreadable};

use super::Line;
use super::LineKind::*;
use crate::phrases::partition_name;

const ERRORS: &str = "org.apache.kafka.common.errors";

pub(super) fn send_failed(line: &ApplicationLine) -> Line {
    let (kind, exception) = match line {
        ApplicationLine::Expired { partition, records } => (
            SendExpired,
            format!(
                "TimeoutException: Expiring {records} record(s) for {}:… ms has passed since batch \
                 creation. The request has not been sent, or no server response has been received yet.",
                partition_name(partition)
            ),
        ),
        ApplicationLine::NoMetadata { topic, waited } => {
            let missing = topic.as_ref().map_or("…".into(), |topic| format!("Topic {topic}"));
            (
                NoMetadata,
                format!("TimeoutException: {missing} not present in metadata after {waited} ms."),
            )
        }
        ApplicationLine::TooLarge => (RecordTooLarge, "RecordTooLargeException: …".into()),
    };
    kind.says("", format!("A send failed: {ERRORS}.{exception}"))
}

pub(super) fn unreadable(record: &Unreadable, is_share: bool) -> Line {
    let part = match record.part {
        RecordPart::Key => "KEY",
        RecordPart::Value => "VALUE",
    };
    let sequel = match is_share {
        true => "The record has been released.",
        false => "If needed, please seek past the record to continue consumption.",
    };
    let text = format!(
        "A poll failed: {ERRORS}.RecordDeserializationException: Error deserializing {part} for \
         partition {} at offset {}. {sequel}",
        partition_name(&record.partition),
        record.offset
    );
    UnreadableRecord.says("", text)
}
