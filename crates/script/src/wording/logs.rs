//! What retention and compaction do to a replica's log.

use highwater_engine::log::{Deletion, Limit, LogEvent, LogNote, Removal, RemovedOffset, Roll};
use highwater_engine::types::is_internal_topic;

use super::Importance::{Fault, Loss, Notable, Routine};
use super::Sentence;
use super::phrases::{self, duration, offsets};
use crate::why::Uncleaned;

pub(super) fn describe(who: &str, note: &LogNote) -> Sentence {
    let partition = phrases::partition(&note.partition);
    let is_watched = note.on_leader && !is_internal_topic(&note.partition.topic);
    let importance = if is_watched { Notable } else { Routine };
    match &note.event {
        LogEvent::Rolled(offset, Roll::Passed(Limit::Time(age))) => Routine.says(t!(
            "{who} starts a new segment of {partition} at offset {offset}: the last one began over \
             {} before this record (segment.ms, or max.compaction.lag.ms).",
            duration(*age)
        )),
        LogEvent::Rolled(offset, Roll::Passed(Limit::Size(bytes))) => Routine.says(t!(
            "{who} starts a new segment of {partition} at offset {offset}: the last one would grow \
             past {bytes} bytes (segment.bytes)."
        )),
        LogEvent::Rolled(offset, Roll::IndexFull(bytes)) => Routine.says(t!(
            "{who} starts a new segment of {partition} at offset {offset}: the last one's index of \
             {bytes} bytes is full (segment.index.bytes)."
        )),
        LogEvent::Deleted(range, why) => {
            let (deleted, start) = (offsets(range.start, range.end), range.end);
            importance.says(match why {
                Deletion::Retention(Limit::Time(age)) => t!(
                    "{who} deletes {deleted} of {partition}: whole segments whose newest record is \
                     over {} old (retention.ms). The log now starts at {start}.",
                    duration(*age)
                ),
                Deletion::Retention(Limit::Size(bytes)) => t!(
                    "{who} deletes {deleted} of {partition}: the oldest segments, without which it \
                     still has {bytes} bytes (retention.bytes). The log now starts at {start}."
                ),
                Deletion::LeaderStartMoved => t!(
                    "{who} drops {deleted} of {partition}, since its leader's log now starts at {start}."
                ),
                Deletion::Snapshotted => {
                    t!("{who} deletes {deleted} of {partition}, which later snapshots replace.")
                }
            })
        }
        LogEvent::FellOffLeadersLog(range) => {
            let importance = if range.start == 0 { Routine } else { Fault };
            importance.says(t!(
                "{who} needs offset {} of {partition}, which the leader has deleted. It empties its \
                 log, and starts again at offset {}.",
                range.start,
                range.end
            ))
        }
        LogEvent::Compacted { up_to, count: 0, .. } => Routine.says(t!(
            "{who} compacts {partition} below offset {up_to}, and finds nothing to remove."
        )),
        LogEvent::Compacted { up_to, count, .. } => importance.says(t!(
            "{who} compacts {partition} below offset {up_to}, and removes {count} \
             {count|record|records} (cleanup.policy=compact). The rest keep their offsets."
        )),
        LogEvent::ProducerExpired(id, after) => Routine.says(t!(
            "{who} forgets producer id {id} in {partition}, idle for {} (producer.id.expiration.ms). \
             It would no longer recognise a retry.",
            duration(*after)
        )),
        LogEvent::KeyResurrected { key, offset, leader } => Loss.says(t!(
            "The deleted key {key} is back in {partition}. Broker {leader}, which now leads, was away \
             for longer than the tombstone lasted (delete.retention.ms), and still has the value at \
             offset {offset}."
        )),
    }
}

pub(super) fn removal(RemovedOffset { offset, key, reason, .. }: &RemovedOffset) -> String {
    let key = key.as_deref().unwrap_or_default();
    match reason {
        Removal::Superseded(later) => t!(
            "Offset {offset} had key {key}. Offset {later} is a later record with that key, and compaction keeps only the latest."
        ),
        Removal::TombstoneExpired => t!(
            "Offset {offset} was the tombstone of key {key}, and had lasted for delete.retention.ms \
             since its first cleaning. Nothing of the key is left here."
        ),
        Removal::Keyless => t!("Offset {offset} had no key, and compaction keeps no such record."),
        Removal::Aborted => t!(
            "Offset {offset} belonged to an aborted transaction, and compaction keeps no such record."
        ),
        Removal::MarkerExpired => t!(
            "Offset {offset} was a transaction's marker. It went once the transaction's records had \
             been gone for delete.retention.ms."
        ),
    }
}

pub(super) fn uncleaned(uncleaned: Uncleaned) -> String {
    match uncleaned {
        Uncleaned::SuccessorIsActive(offset) => t!(
            "Offset {offset} has the same key, but is in the active segment, which the cleaner never \
             reads. Only a later append closes that segment (segment.ms, segment.bytes)."
        ),
        Uncleaned::SuccessorIsDirty(offset) => t!(
            "Offset {offset} has the same key, so this record waits for the cleaner. That takes a log \
             once enough of it is new (min.cleanable.dirty.ratio), committed and old enough \
             (min.compaction.lag.ms)."
        ),
        Uncleaned::TombstoneIsNew => t!(
            "This tombstone deletes its key. It stays for delete.retention.ms, counted from its first \
             cleaning, which is yet to come."
        ),
        Uncleaned::TombstoneLasts(0) => t!(
            "This tombstone has expired (delete.retention.ms), but stays until new records make the \
             cleaner run again."
        ),
        Uncleaned::TombstoneLasts(left) => t!(
            "This tombstone stays for another {} at least (delete.retention.ms), so that readers and \
             followers can learn of the deletion.",
            duration(left)
        ),
    }
}
