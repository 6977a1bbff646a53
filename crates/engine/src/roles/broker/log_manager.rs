//! A broker's periodic work on its logs: retention, flushing, compaction and expiring producers.

use super::{Broker, BrokerState};
use crate::config::LogManagerSettings;
use crate::ids::OFFSETS_TOPIC;
use crate::kernel::Context;
use crate::metadata::MetadataImage;
use crate::notes::LogEvent;
use crate::time::Millis;
use crate::timers::{BrokerTimer, LogTask};

/// Kafka's cleaner can run without a pause. Work takes no time here, so the clock would then never
/// advance.
const LEAST_PERIOD_MS: Millis = 50;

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

    /// Each task counts its first delay from when the logs are loaded.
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

    /// Runs one task over every replica, and schedules its next run.
    pub(super) fn run_log_task(&mut self, ctx: &mut Context, image: &MetadataImage, task: LogTask) {
        let settings = &self.log_settings;
        if task == LogTask::Cleaner && !(settings.has_cleaner && settings.cleaner_threads > 0) {
            return;
        }
        // `KafkaScheduler` runs a task only once if its period is not positive.
        if task != LogTask::Flush || settings.flush_check_interval > 0 {
            ctx.set_timer(BrokerTimer::Log(task), task.period(settings));
        }
        // A broker that has not caught up with the metadata may wrongly believe that it leads.
        if self.lifecycle.state != BrokerState::Running {
            return;
        }
        if task == LogTask::ShareStatePruning {
            return self.share_coordinator.prune(ctx, image, &mut self.replicas);
        }
        for partition in self.replicas.partitions.values_mut() {
            // As in Kafka, retention of a compacted log is the cleaner's job, not the retention
            // check's.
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
                self.fetchers.on_log_moved(&partition.name);
                self.replicas.changed.push(partition.name.clone());
            }
        }
    }
}
