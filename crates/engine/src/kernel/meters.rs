//! What a process counts for its metrics. No process decides anything by these.

use std::collections::VecDeque;

use crate::channels::ReplyTo;
use crate::collections::SortedMap;
use crate::metrics::{Metric, Reading};
use crate::time::Millis;

/// A client's `metrics.sample.window.ms` and `metrics.num.samples`.
const WINDOW_MS: Millis = 30_000;
const WINDOWS: u64 = 2;

/// One process's counts, which end with it.
#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct Meters {
    totals: SortedMap<Metric, u64>,
    produce_requests: u32,
    pub records_lag: RecentMax,
}

impl Meters {
    pub(crate) fn add(&mut self, metric: Metric, amount: u64) {
        if amount > 0 {
            *self.totals.get_or_default(metric) += amount;
        }
    }

    /// Times a Produce request that ends now (`RequestChannel.Request.updateRequestMetrics`).
    pub(crate) fn time_produce(&mut self, request: ReplyTo, now: Millis) {
        self.produce_requests = self.produce_requests.saturating_add(1);
        self.add(Metric::TotalTimeMs, now - request.read_at);
        self.add(Metric::RemoteTimeMs, now - request.handled_at);
    }

    pub(crate) fn total(&self, metric: Metric) -> u64 {
        self.totals.get(&metric).copied().unwrap_or(0)
    }

    pub(crate) fn timing(&self, metric: Metric) -> Reading {
        Reading::Timing { requests: self.produce_requests, total: self.total(metric) }
    }
}

/// The greatest value of the last minute or so (Kafka's `Max`, a `SampledStat`). Values are kept in
/// windows, and a window is forgotten once its latest value is as old as all the windows are long.
#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct RecentMax(VecDeque<Window>);

#[derive(Clone, Copy, Debug, Hash)]
struct Window {
    opened_at: Millis,
    used_at: Millis,
    max: i64,
}

impl RecentMax {
    pub(crate) fn record(&mut self, now: Millis, value: i64) {
        match self.0.back_mut() {
            Some(last) if now < last.opened_at + WINDOW_MS => {
                (last.used_at, last.max) = (now, last.max.max(value));
            }
            _ => self.0.push_back(Window { opened_at: now, used_at: now, max: value }),
        }
        if self.0.len() as u64 > WINDOWS + 1 {
            self.0.pop_front();
        }
    }

    /// None where Kafka gives NaN.
    pub(crate) fn measure(&self, now: Millis) -> Option<i64> {
        let recent = self.0.iter().filter(|window| now - window.used_at < WINDOWS * WINDOW_MS);
        recent.map(|window| window.max).max()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_peak_lasts_until_a_minute_after_its_window_was_last_used() {
        let mut lag = RecentMax::default();
        assert_eq!(lag.measure(0), None);
        lag.record(0, 500);
        lag.record(29_000, 0);
        lag.record(31_000, 7);
        assert_eq!(lag.measure(88_999), Some(500));
        assert_eq!(lag.measure(89_000), Some(7));
        assert_eq!(lag.measure(91_000), None);
    }
}
