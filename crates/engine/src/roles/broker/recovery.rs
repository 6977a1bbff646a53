//! Checking the logs after an unclean stop (`LogManager.loadLogs`).
//!
//! A broker loads its logs when it first has the cluster's metadata. If they were not closed
//! cleanly, it reads what may be torn. Meanwhile it registers and heartbeats, but asks to stay
//! fenced, so it leads nothing and copies nothing.

use super::Lifecycle;
use crate::ids::Cause;
use crate::kernel::Context;
use crate::metadata::MetadataDelta;
use crate::notes::{BrokerNote, LifecycleLine};
use crate::time::Millis;
use crate::timers::BrokerTimer;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum LogRecovery {
    /// With the time that the user has set for it, and that action.
    AwaitingMetadata(Option<(Millis, Cause)>),
    Running(Cause),
    Done,
}

impl LogRecovery {
    pub(super) fn new(ctx: &mut Context) -> Self {
        Self::AwaitingMetadata(ctx.disk.drive.next_recovery.take())
    }

    pub(super) fn is_running(self) -> bool {
        matches!(self, Self::Running(_))
    }

    /// Keeps new metadata from the broker until the logs are loaded, and then has it apply all.
    pub(super) fn filter(
        &mut self,
        ctx: &mut Context,
        delta: Option<MetadataDelta>,
    ) -> Option<MetadataDelta> {
        match *self {
            Self::AwaitingMetadata(stated) if delta.is_some() => {
                *self = Self::begin(ctx, stated);
                delta.filter(|_| *self == Self::Done)
            }
            Self::Running(cause) if ctx.timer(BrokerTimer::LogRecovery).is_none() => {
                *self = Self::Done;
                ctx.note(BrokerNote::LogsRecovered, &[cause]);
                ctx.set_timer(BrokerTimer::Heartbeat, 0);
                Some(MetadataDelta { everything: true, ..MetadataDelta::default() })
            }
            Self::Done => delta,
            _ => None,
        }
    }

    fn begin(ctx: &mut Context, stated: Option<(Millis, Cause)>) -> Self {
        let bytes = ctx.disk.bytes_to_recover();
        let logs = if ctx.disk.are_logs_open { ctx.disk.partitions.len() as u64 } else { 0 };
        if logs > 0 {
            Lifecycle::log_step(ctx, LifecycleLine::RecoveringLogs(logs));
        }
        let (time, cause) = stated.unwrap_or_else(|| {
            // Each log's indexes are written anew.
            let drive = &ctx.disk.drive;
            (bytes * 1_000 / drive.recovery_speed + logs * drive.write_time, ctx.blame_self(0))
        });
        // The logs are now open for writing, so a crash must not pass for a clean shutdown.
        (ctx.disk.clean_shutdown_epoch, ctx.disk.are_logs_open) = (None, true);
        if time == 0 {
            return Self::Done;
        }
        ctx.set_timer(BrokerTimer::LogRecovery, time);
        Self::Running(ctx.note(BrokerNote::RecoveringLogs { bytes, time }, &[cause]))
    }
}
