//! Ties the run's clock, which starts at 0, to the wall clock.

use std::time::{SystemTime, UNIX_EPOCH};

use highwater_engine::time::{Millis, Timestamp};
use highwater_syntax::limits::TIMESTAMP_MS;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock {
    /// The Unix time, in milliseconds, at which the run's clock read 0.
    pub origin: i64,
}

impl Clock {
    /// The clock of a run that is at `now` at this moment.
    pub(crate) fn reading(now: Millis) -> Self {
        Self { origin: unix_now() - now as i64 }
    }

    /// It follows the system's time and not a monotonic one, since clients stamp their records by
    /// that. Otherwise, after a laptop's sleep, their records would be refused as from the future.
    pub(crate) fn now(self) -> Millis {
        (unix_now() - self.origin).max(0) as Millis
    }

    pub(crate) fn to_unix(self, timestamp: Timestamp) -> i64 {
        timestamp.saturating_add(self.origin)
    }

    /// A time outside the years 1970 to 9999 counts as the nearest within them.
    pub(crate) fn to_run(self, unix: i64) -> Timestamp {
        unix.clamp(0, TIMESTAMP_MS.max as i64) - self.origin
    }
}

fn unix_now() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as i64)
}
