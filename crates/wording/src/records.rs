//! Records that a leader does not take, or that a consumer cannot read.

use highwater_engine::ids::TopicPartition;
use highwater_engine::log::{RecordFault, RecordPart};
use highwater_engine::notes::Unreadable;
use highwater_engine::specs::OnUnreadable;
use highwater_engine::time::Millis;

use super::Importance::{Fault, Loss, Routine};
use super::Sentence;
use super::phrases::{duration, partition_name};

const HOUR: Millis = 3_600_000;
const DAY: Millis = 24 * HOUR;
const YEAR: Millis = 365 * DAY;

/// How far apart two clocks are, which may be decades.
pub fn skew(millis: Millis) -> String {
    let nearest = |unit: Millis| (millis + unit / 2) / unit;
    match millis {
        _ if millis >= 2 * YEAR => t!("{} years", nearest(YEAR)),
        _ if millis >= 2 * DAY => t!("{} days", nearest(DAY)),
        _ if millis >= 3 * HOUR => t!("{} hours", nearest(HOUR)),
        _ if millis >= HOUR / 6 => t!("{} min", nearest(60_000)),
        _ => duration(millis),
    }
}

pub(super) fn refused(who: &str, partition: &TopicPartition, fault: RecordFault) -> Sentence {
    let partition = partition_name(partition);
    Routine.says(match fault {
        RecordFault::NoKey => t!("{who} refuses a batch for {partition}: a record has no key."),
        RecordFault::TooOld { by, limit } => t!(
            "{who} refuses a batch for {partition}: a record's timestamp is {} behind its clock, and \
             the limit is {} (message.timestamp.before.max.ms).",
            skew(by),
            skew(limit)
        ),
        RecordFault::TooNew { by, limit } => {
            // Such a timestamp is most likely one of today's.
            let hint = (by > YEAR).then(|| t!(" A run's clock starts in 1970, at 0."));
            t!(
                "{who} refuses a batch for {partition}: a record's timestamp is {} ahead of its \
                 clock, and the limit is {} (message.timestamp.after.max.ms).{}",
                skew(by),
                skew(limit),
                hint.unwrap_or_default()
            )
        }
    })
}

/// Why the deserializer throws, as the end of a sentence.
fn mismatch(record: &Unreadable) -> String {
    let (class, length) = (record.deserializer.class_name(), record.length);
    let (part, config) = match record.part {
        RecordPart::Key => (t!("its key"), "key.deserializer"),
        RecordPart::Value => (t!("its value"), "value.deserializer"),
    };
    match record.deserializer.length().filter(|wanted| *wanted != length) {
        Some(wanted) => {
            t!("{part} has {length} {length|byte|bytes}, and {class} needs {wanted} ({config})")
        }
        None => t!("{class} does not take {part} ({config})"),
    }
}

pub(super) fn unreadable(who: &str, record: &Unreadable, reaction: OnUnreadable) -> Sentence {
    let (partition, offset, why) =
        (partition_name(&record.partition), record.offset, mismatch(record));
    let (importance, then) = match reaction {
        OnUnreadable::Exit => (Fault, t!("Nothing catches the RecordDeserializationException.")),
        OnUnreadable::Retry => (Fault, t!("It catches the exception, and polls again.")),
        OnUnreadable::Skip => {
            (Loss, t!("It passes over the record, and over any like it that follow."))
        }
    };
    importance.says(t!("{who} cannot read offset {offset} of {partition}: {why}. {then}"))
}
