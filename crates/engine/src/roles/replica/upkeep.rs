//! A replica's segments: rolling, flushing, retention and compaction.

use super::Partition;
use crate::ids::{Cause, Offset, is_internal_topic};
use crate::kernel::{Context, PartitionDirectory};
use crate::log::{Batch, Cleaning, Deletion, Entry, LogLimit};
use crate::notes::{LogEvent, LogNote, ReplicaLine};
use crate::observations::Observation;
use crate::sabotage::BrokenRule;
use crate::time::Millis;

/// How many of a cleaning's removals its note explains one by one.
const REMOVALS_NOTED: usize = 256;

impl Partition {
    pub(crate) fn directory<'a>(&self, ctx: &'a Context) -> &'a PartitionDirectory {
        ctx.disk.partitions.get(&self.name).expect("an open partition has a directory")
    }

    pub(crate) fn directory_mut<'a>(&self, ctx: &'a mut Context) -> &'a mut PartitionDirectory {
        ctx.disk.partitions.get_mut(&self.name).expect("an open partition has a directory")
    }

    pub(crate) fn note_log(&self, ctx: &mut Context, event: LogEvent, causes: &[Cause]) -> Cause {
        let on_leader = self.leadership.is_some();
        ctx.note(LogNote { partition: self.name.clone(), on_leader, event }, causes)
    }

    /// Adds the entries that are about to be appended to the active segment, after rolling a new
    /// one if they call for it.
    pub(super) fn add_to_segment(&mut self, ctx: &mut Context, entries: &[Entry<Batch>]) {
        let (Some(first), now) = (entries.first(), ctx.now()) else { return };
        let Some(directory) = ctx.disk.partitions.get_mut(&self.name) else { return };
        let roll = directory.segments.reason_to_roll(&self.settings, entries);
        if roll.is_some() {
            directory.log.flush();
            self.flushed_at = now;
            directory.producer_snapshots.take(
                directory.log.end_offset(),
                &self.producers,
                &self.transactions,
            );
            directory.segments.roll(first.base_offset);
        }
        entries
            .iter()
            .for_each(|entry| directory.segments.append(entry, &self.settings, ctx.random));
        // A preload has segments by the hundred, and their rolls would drown the story.
        if let Some(roll) = roll.filter(|_| !first.is_preloaded()) {
            self.note_log(ctx, LogEvent::Rolled(first.base_offset, roll), &[]);
        }
    }

    pub(super) fn flush(&mut self, ctx: &mut Context) {
        self.log_mut(ctx).flush();
        self.flushed_at = ctx.now();
    }

    /// `LogManager` applies `flush.ms` at its own checks, and never at an append. By default it
    /// checks once, soon after it starts.
    pub(crate) fn flush_if_overdue(&mut self, ctx: &mut Context) {
        let is_overdue = ctx.now() - self.flushed_at >= self.settings.flush_interval;
        if is_overdue && self.log(ctx).unflushed() > 0 {
            self.flush(ctx);
        }
    }

    /// Whether the next retention check or cleaner round has something to do here.
    pub fn has_upkeep_due(&self, directory: &PartitionDirectory, now: Millis) -> bool {
        let (PartitionDirectory { log, segments, .. }, settings) = (directory, &self.settings);
        let stable = log.start_offset()..self.last_stable_offset();
        let deletable =
            |limit| segments.deletable_end(limit, now, log.end_offset(), self.high_watermark);
        settings.cleanup_policy.compacts && segments.cleanable(settings, now, stable).is_some()
            || self.retention_limits().any(|limit| deletable(limit).is_some())
    }

    /// The limits that retention enforces here, in Kafka's order: size, then time.
    fn retention_limits(&self) -> impl Iterator<Item = LogLimit> + use<> {
        let size = u64::try_from(self.settings.retention_bytes).map(LogLimit::Size);
        let time = Millis::try_from(self.settings.retention).map(LogLimit::Time);
        let deletes = self.settings.cleanup_policy.deletes;
        [size, time].into_iter().flatten().filter(move |_| deletes)
    }

    /// Deletes the segments that retention no longer keeps, but none with records at or above the
    /// high watermark. Returns whether the log's start has moved.
    pub(crate) fn delete_old_segments(&mut self, ctx: &mut Context) -> bool {
        let (now, start) = (ctx.now(), self.log(ctx).start_offset());
        let is_unbounded = ctx.breaks(BrokenRule::RetentionIgnoresHighWatermark);
        let bound = if is_unbounded { Offset::MAX } else { self.high_watermark };
        self.directory_mut(ctx).segments.delete_before(start);
        for limit in self.retention_limits() {
            let PartitionDirectory { log, segments, .. } = self.directory_mut(ctx);
            let Some(end) = segments.deletable_end(limit, now, log.end_offset(), bound) else {
                continue;
            };
            // A log always has an active segment.
            let rolls = end > segments.active.base_offset;
            if rolls {
                segments.roll(end);
            }
            segments.delete_before(end);
            if rolls {
                self.log_line(ctx, ReplicaLine::RolledForRetention(end), None);
            }
            self.advance_log_start(ctx, end, Deletion::Retention(limit));
        }
        self.log(ctx).start_offset() > start
    }

    pub(crate) fn advance_log_start(&mut self, ctx: &mut Context, to: Offset, why: Deletion) {
        let log = self.log_mut(ctx);
        let from = log.start_offset();
        if to > from {
            log.advance_start(to);
            self.transactions.delete_before(to);
            let follows = matches!(why, Deletion::LeaderStartMoved);
            let cause = follows.then(|| ctx.blame_deletion(&self.name, to - 1)[0]).flatten();
            let note = self.note_log(ctx, LogEvent::Deleted(from..to, why), &[cause]);
            ctx.observe(Observation::LogCleaned {
                partition: self.name.clone(),
                compaction: None,
                note,
            });
        }
    }

    /// Drops offset commits that later ones repeat. Kafka has no such step: it only saves the
    /// model's memory, so it leaves no note.
    pub(crate) fn forget_repeated_commits(&self, ctx: &mut Context) {
        let now = ctx.now();
        if self.directory_mut(ctx).log.forget_repeated_commits(now, self.high_watermark) {
            let partition = self.name.clone();
            ctx.observe(Observation::LogCleaned { partition, compaction: None, note: None });
        }
    }

    /// Runs the cleaner, if enough of the log is dirty, so that each key keeps its latest record.
    pub(crate) fn compact(&mut self, ctx: &mut Context) {
        let (now, keeps_first_value) = (ctx.now(), ctx.breaks(BrokenRule::CleanerKeepsFirstValue));
        let PartitionDirectory { log, segments, .. } = self.directory_mut(ctx);
        let stable = log.start_offset()..self.last_stable_offset();
        let Some(dirty) = segments.cleanable(&self.settings, now, stable) else { return };
        let (before, up_to) = (log.clone(), dirty.end);
        let cleaning = Cleaning {
            now,
            dirty,
            delete_retention: self.settings.delete_retention,
            transactions: &self.transactions,
            remembers: &|producer_id| self.remembers_producer(producer_id),
            keeps_first_value,
        };
        let mut removed = cleaning.run(log);
        segments.follow_cleaning(log, up_to, self.settings.max_segment_bytes());
        let compaction = Some(Box::new([before, log.clone()]));
        self.transactions.forget_aborted_before(up_to);
        let count = removed.len() as u32;
        // Nobody asks why a coordinator's record is gone, so those removals are only counted.
        let noted = if is_internal_topic(&self.name.topic) { 0 } else { REMOVALS_NOTED };
        let latest = removed.split_off(removed.len().saturating_sub(noted));
        let note = self.note_log(ctx, LogEvent::Compacted { up_to, count, latest }, &[]);
        ctx.observe(Observation::LogCleaned { partition: self.name.clone(), compaction, note });
    }
}
