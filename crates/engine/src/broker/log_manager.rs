//! The upkeep of a broker's logs: each replica rolls, deletes and compacts its own.

use super::{Broker, BrokerState, BrokerTimer, Partition};
use crate::audit::Observation;
use crate::config::LogManagerSettings;
use crate::log::{Batch, Cleaning, Deletion, Entry, Limit, LogEvent, LogNote};
use crate::metadata::MetadataImage;
use crate::sim::{BrokenRule, Cause, Context, PartitionDirectory};
use crate::types::{Millis, OFFSETS_TOPIC, Offset};

/// Kafka's cleaner can spin without a pause, which would leave no time for anything else here.
const LEAST_PERIOD_MS: Millis = 50;
/// How many of a cleaning's removals its note explains one by one.
const REMOVALS_NOTED: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LogTask {
    Retention,
    Flush,
    Cleaner,
    ProducerExpiration,
    ShareStatePruning,
}

impl LogTask {
    fn period(self, settings: &LogManagerSettings) -> Millis {
        LEAST_PERIOD_MS.max(match self {
            Self::Retention => settings.retention_check_interval,
            Self::Flush => settings.flush_check_interval,
            Self::Cleaner => settings.cleaner_backoff,
            Self::ProducerExpiration => settings.producer_check_interval,
            Self::ShareStatePruning => settings.share_prune_interval,
        })
    }

    pub(super) fn schedule_all(ctx: &mut Context, settings: &LogManagerSettings) {
        for task in [Self::Retention, Self::Flush] {
            ctx.set_timer(BrokerTimer::Log(task), settings.initial_delay);
        }
        for task in [Self::Cleaner, Self::ProducerExpiration, Self::ShareStatePruning] {
            ctx.set_timer(BrokerTimer::Log(task), task.period(settings));
        }
    }
}

impl Broker {
    pub(super) fn reconfigure_logs(&mut self, ctx: &mut Context, image: &MetadataImage) {
        let configs = image.server_configs(&self.spec.configs, Some(self.spec.id));
        self.log_settings = LogManagerSettings::read(&configs);
        let due = ctx.now() + LogTask::Cleaner.period(&self.log_settings);
        ctx.wake_by(BrokerTimer::Log(LogTask::Cleaner), due);
    }

    pub(super) fn tend_logs(&mut self, ctx: &mut Context, image: &MetadataImage, task: LogTask) {
        let settings = &self.log_settings;
        if task == LogTask::Cleaner && !(settings.has_cleaner && settings.cleaner_threads > 0) {
            return;
        }
        // `KafkaScheduler` runs a task only once if its period is not positive.
        if task != LogTask::Flush || settings.flush_check_interval > 0 {
            ctx.set_timer(BrokerTimer::Log(task), task.period(settings));
        }
        // Until it has caught up with the metadata, it may take itself for a leader that it is not.
        if self.lifecycle.state != BrokerState::Running {
            return;
        }
        if task == LogTask::ShareStatePruning {
            return self.share_coordinator.prune(ctx, image, &mut self.replicas);
        }
        for partition in self.replicas.partitions.values_mut() {
            // The cleaner sees to the retention of the logs that it compacts.
            let has_moved = match (task, partition.settings.cleanup_policy.compacts) {
                (LogTask::Retention, false) => partition.delete_old_segments(ctx),
                (LogTask::Retention, true) if &*partition.name.topic == OFFSETS_TOPIC => {
                    partition.forget_repeated_commits(ctx);
                    false
                }
                (LogTask::Cleaner, true) => {
                    partition.compact(ctx);
                    partition.delete_old_segments(ctx)
                }
                (LogTask::Flush, _) => {
                    partition.flush_if_overdue(ctx);
                    false
                }
                (LogTask::ProducerExpiration, _) => {
                    let after = settings.producer_expiration;
                    for id in partition.expire_producers(ctx.now(), after) {
                        partition.note_log(ctx, LogEvent::ProducerExpired(id, after), &[]);
                    }
                    false
                }
                _ => false,
            };
            if has_moved {
                self.fetchers.on_log_start_moved(&partition.name);
                self.replicas.changed.push(partition.name.clone());
            }
        }
    }
}

impl Partition {
    pub fn directory<'a>(&self, ctx: &'a Context) -> &'a PartitionDirectory {
        ctx.disk.partitions.get(&self.name).expect("an open partition has a directory")
    }

    pub(super) fn directory_mut<'a>(&self, ctx: &'a mut Context) -> &'a mut PartitionDirectory {
        ctx.disk.partitions.get_mut(&self.name).expect("an open partition has a directory")
    }

    pub(super) fn note_log(&self, ctx: &mut Context, event: LogEvent, causes: &[Cause]) -> Cause {
        let on_leader = self.leadership.is_some();
        ctx.note(LogNote { partition: self.name.clone(), on_leader, event }, causes)
    }

    /// Counts entries that are about to be appended, into a new segment if they call for one.
    pub(super) fn add_to_segment(&mut self, ctx: &mut Context, entries: &[Entry<Batch>]) {
        let (Some(first), now) = (entries.first(), ctx.now()) else { return };
        let Some(directory) = ctx.disk.partitions.get_mut(&self.name) else { return };
        let roll = directory.segments.reason_to_roll(&self.settings, entries);
        if roll.is_some() {
            directory.log.flush();
            self.flushed_at = now;
            directory.producer_snapshots.take(directory.log.end_offset(), self);
            directory.segments.roll(first.base_offset);
        }
        entries
            .iter()
            .for_each(|entry| directory.segments.append(entry, &self.settings, ctx.random));
        if let Some(roll) = roll {
            self.note_log(ctx, LogEvent::Rolled(first.base_offset, roll), &[]);
        }
    }

    pub(super) fn flush(&mut self, ctx: &mut Context) {
        self.log_mut(ctx).flush();
        self.flushed_at = ctx.now();
    }

    /// `LogManager` applies `flush.ms` at its own checks, and never at an append. By default it checks
    /// once, soon after it starts.
    fn flush_if_overdue(&mut self, ctx: &mut Context) {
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

    /// In the order that Kafka applies them.
    fn retention_limits(&self) -> impl Iterator<Item = Limit> + use<> {
        let size = u64::try_from(self.settings.retention_bytes).map(Limit::Size);
        let time = Millis::try_from(self.settings.retention).map(Limit::Time);
        let deletes = self.settings.cleanup_policy.deletes;
        [size, time].into_iter().flatten().filter(move |_| deletes)
    }

    /// Returns whether the log's start has moved.
    fn delete_old_segments(&mut self, ctx: &mut Context) -> bool {
        let (now, start) = (ctx.now(), self.log(ctx).start_offset());
        let is_reckless = ctx.breaks(BrokenRule::RetentionIgnoresHighWatermark);
        let bound = if is_reckless { Offset::MAX } else { self.high_watermark };
        self.directory_mut(ctx).segments.delete_before(start);
        for limit in self.retention_limits() {
            let PartitionDirectory { log, segments, .. } = self.directory_mut(ctx);
            let Some(end) = segments.deletable_end(limit, now, log.end_offset(), bound) else {
                continue;
            };
            // A log always has an active segment.
            if end > segments.active.base_offset {
                segments.roll(end);
            }
            segments.delete_before(end);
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

    /// This saves the model's memory and is no deed of Kafka's, so it leaves no note.
    fn forget_repeated_commits(&self, ctx: &mut Context) {
        let now = ctx.now();
        if self.directory_mut(ctx).log.forget_repeated_commits(now, self.high_watermark) {
            let partition = self.name.clone();
            ctx.observe(Observation::LogCleaned { partition, compaction: None, note: None });
        }
    }

    fn compact(&mut self, ctx: &mut Context) {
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
        // Nobody looks for one of a coordinator's records.
        let noted =
            if crate::types::is_internal_topic(&self.name.topic) { 0 } else { REMOVALS_NOTED };
        let latest = removed.split_off(removed.len().saturating_sub(noted));
        let note = self.note_log(ctx, LogEvent::Compacted { up_to, count, latest }, &[]);
        ctx.observe(Observation::LogCleaned { partition: self.name.clone(), compaction, note });
    }
}
