//! What retention and compaction have made of one replica's log, and what they are about to do.

use highwater_engine::World;
use highwater_engine::ids::Offset;
use highwater_engine::inspect::{BrokerTimer, Host, LogTask, Partition, PartitionDirectory};
use highwater_engine::log::Entry;

use super::process::countdown;
use super::{Axis, Countdown};

/// The lists cover only the offsets on the axis.
#[derive(Clone, Default, PartialEq, Hash)]
pub struct Segments {
    /// 0 where segments do not matter yet, and are not drawn.
    pub count: usize,
    pub log_start: Offset,
    pub active_from: Offset,
    pub first_offsets: Vec<Offset>,
    /// Emptied by compaction.
    pub gaps: Vec<Offset>,
    pub tombstones: Vec<Offset>,
}

pub(super) fn segments(
    directory: &PartitionDirectory,
    axis: &Axis,
    is_cleaned_soon: bool,
) -> Segments {
    let PartitionDirectory { log, segments, .. } = directory;
    let (log_start, active_from) = (log.start_offset(), segments.active.base_offset);
    // A preload fills segments by the hundred, and that alone is no reason to draw them.
    let has_rolled =
        active_from > 0 && !log.entry_at(active_from - 1).is_some_and(Entry::is_preloaded);
    let count = if is_cleaned_soon || has_rolled { segments.closed.len() + 1 } else { 0 };
    let mut drawn = Segments { count, log_start, active_from, ..Segments::default() };
    for offset in axis.offsets().filter(|offset| (log_start..log.end_offset()).contains(offset)) {
        if offset == log_start || segments.begins_at(offset) {
            drawn.first_offsets.push(offset);
        }
        match log.entry_at(offset).filter(|entry| entry.holds(offset)) {
            None => drawn.gaps.push(offset),
            Some(entry) if entry.record_at(offset).is_some_and(|it| it.value.is_none()) => {
                drawn.tombstones.push(offset)
            }
            Some(_) => {}
        }
    }
    drawn
}

/// The timer whose next turn will delete or compact something.
pub(super) fn upkeep_countdown(world: &World, host: &Host, own: &Partition) -> Option<Countdown> {
    let directory = host.directory(&own.name).filter(|_| !host.paused)?;
    if !own.has_upkeep_due(directory, world.now()) {
        return None;
    }
    let (task, config) = match own.settings.cleanup_policy.compacts {
        true => (LogTask::Cleaner, "log.cleaner.backoff.ms"),
        false => (LogTask::Retention, "log.retention.check.interval.ms"),
    };
    let timer = host.timer(BrokerTimer::Log(task))?;
    // A countdown for a short wait would only flicker, so it is left out.
    let length = Some(timer.until - timer.since).filter(|length| *length > 2_000)?;
    countdown(world, config, timer.since, length, 0)
}
