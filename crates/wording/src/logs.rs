//! What retention and compaction do to a replica's log.

use highwater_engine::ids::is_internal_topic;
use highwater_engine::log::{Deletion, LogLimit, Roll};
use highwater_engine::notes::{LogEvent, LogNote};

use super::Importance::{Fault, Loss, Notable, Routine};
use super::Sentence;
use super::phrases::{self, duration, offsets};

pub(super) fn describe(who: &str, note: &LogNote) -> Sentence {
    let partition = phrases::partition_name(&note.partition);
    let is_watched = note.on_leader && !is_internal_topic(&note.partition.topic);
    let importance = if is_watched { Notable } else { Routine };
    match &note.event {
        LogEvent::Rolled(offset, Roll::Passed(LogLimit::Time(age))) => Routine.says(t!(
            "{who} starts a new segment of {partition} at offset {offset}: the last one began over \
             {} before this record (segment.ms, or max.compaction.lag.ms).",
            duration(*age)
        )),
        LogEvent::Rolled(offset, Roll::Passed(LogLimit::Size(bytes))) => Routine.says(t!(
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
                Deletion::Retention(LogLimit::Time(age)) => t!(
                    "{who} deletes {deleted} of {partition}: whole segments whose newest record is \
                     over {} old (retention.ms). The log now starts at {start}.",
                    duration(*age)
                ),
                Deletion::Retention(LogLimit::Size(bytes)) => t!(
                    "{who} deletes {deleted} of {partition}: the oldest segments, without which it \
                     still has {bytes} bytes (retention.bytes). The log now starts at {start}."
                ),
                Deletion::Requested => t!(
                    "{who} deletes {deleted} of {partition}, as kafka-delete-records.sh asked. The log now \
                     starts at {start}, and whole segments before that go at the next retention check."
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
