//! What a leader checks and changes in a batch before it appends it (Kafka's `LogValidator`).

use std::rc::Rc;

use super::{Batch, Record};
use crate::config::{TimestampType, TopicSettings};
use crate::errors::ErrorCode;
use crate::time::{Millis, Timestamp, age, time_until};

/// Why a leader refuses one record, and with it the whole batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RecordFault {
    /// A compacted topic needs a key.
    NoKey,
    /// Its timestamp is further behind the leader's clock than `message.timestamp.before.max.ms`.
    TooOld { by: Millis, limit: Millis },
    /// It is further ahead than `message.timestamp.after.max.ms`.
    TooNew { by: Millis, limit: Millis },
}

fn fault_of(record: &Record, settings: &TopicSettings, now: Millis) -> Option<RecordFault> {
    let (behind, ahead) = (age(record.timestamp, now), time_until(record.timestamp, now));
    if settings.cleanup_policy.compacts && record.key.is_none() {
        Some(RecordFault::NoKey)
    } else if settings.timestamp_type == TimestampType::LogAppendTime {
        None
    } else if behind > settings.timestamp_before_max {
        Some(RecordFault::TooOld { by: behind, limit: settings.timestamp_before_max })
    } else if ahead > settings.timestamp_after_max {
        Some(RecordFault::TooNew { by: ahead, limit: settings.timestamp_after_max })
    } else {
        None
    }
}

impl Batch {
    /// The records that the topic does not take, each by its place in the batch.
    pub(crate) fn faults(
        &self,
        settings: &TopicSettings,
        now: Millis,
    ) -> Vec<(usize, RecordFault)> {
        let records = self.records.iter().enumerate();
        records.filter_map(|(at, record)| Some((at, fault_of(record, settings, now)?))).collect()
    }

    /// The batch as the log is to hold it, with the topic's codec and its kind of timestamp.
    /// `max.message.bytes` applies to it both as it came and as it is then.
    pub(crate) fn validated(
        mut self: Rc<Self>,
        settings: &TopicSettings,
        now: Millis,
    ) -> Result<Rc<Self>, ErrorCode> {
        let fits = |batch: &Self| u64::from(batch.size) <= settings.max_message_bytes;
        if !fits(&self) {
            return Err(ErrorCode::MessageTooLarge);
        }
        let faults = self.faults(settings, now);
        if faults.iter().any(|(_, fault)| *fault != RecordFault::NoKey) {
            return Err(ErrorCode::InvalidTimestamp);
        } else if !faults.is_empty() {
            return Err(ErrorCode::InvalidRecord);
        } else if self.records.is_empty() {
            // A marker, or a coordinator's batch.
            return Ok(self);
        }
        if settings.timestamp_type == TimestampType::LogAppendTime {
            for record in &mut Rc::make_mut(&mut self).records {
                record.timestamp = now as Timestamp;
                record.timestamp_type = TimestampType::LogAppendTime;
            }
        }
        if let Some(codec) = settings.codec.filter(|codec| *codec != self.codec) {
            let batch = Rc::make_mut(&mut self);
            batch.codec = codec;
            batch.size = batch.size_for(batch.uncompressed_bytes());
        }
        if fits(&self) { Ok(self) } else { Err(ErrorCode::MessageTooLarge) }
    }
}
