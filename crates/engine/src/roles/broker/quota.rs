//! Replication throttles (KIP-73). A broker has one quota as a leader and one as a follower, and
//! all of its throttled replicas share them.
//!
//! A quota never trims a fetch. It only says whether the bytes of the last few seconds average more
//! than the rate, so records move in bursts, and at least one whole fetch passes in each span.

use std::collections::VecDeque;

use crate::config::{ServerSettings, ThrottleSettings};
use crate::ids::NodeId;
use crate::kernel::Context;
use crate::notes::{BrokerNote, ThrottledSide};
use crate::roles::replica::Partition;
use crate::time::Millis;

/// One side's limit on replication traffic (Kafka's `ReplicationQuotaManager`).
#[derive(Clone, Debug, Hash)]
pub(super) struct ReplicationQuota {
    side: ThrottledSide,
    broker: NodeId,
    /// Bytes a second.
    rate: u64,
    meter: Meter,
    /// Each new rate is noted once, when it first holds a replica back.
    is_noted: bool,
}

impl ReplicationQuota {
    pub(super) fn new(side: ThrottledSide, broker: NodeId, settings: &ServerSettings) -> Self {
        let meter = Meter::new(settings.quota_window_seconds * 1000, settings.quota_windows);
        Self { side, broker, rate: u64::MAX, meter, is_noted: false }
    }

    pub(super) fn reconfigure(&mut self, settings: &ThrottleSettings) {
        let rate = match self.side {
            ThrottledSide::Leader => settings.leader_rate,
            ThrottledSide::Follower => settings.follower_rate,
        };
        self.is_noted &= rate == self.rate;
        self.rate = rate;
    }

    /// Whether the topic's `throttled.replicas` lists this broker's replica, as `partition:broker`.
    pub(super) fn covers(&self, partition: &Partition) -> bool {
        let replicas = match self.side {
            ThrottledSide::Leader => &partition.settings.leader_throttled_replicas,
            ThrottledSide::Follower => &partition.settings.follower_throttled_replicas,
        };
        replicas.split(',').map(str::trim).any(|listed| {
            let ids = listed.split_once(':').map(|(index, broker)| (index.parse(), broker.parse()));
            listed == "*" || ids == Some((Ok(partition.name.partition), Ok(self.broker)))
        })
    }

    /// Counts bytes of throttled replicas. In-sync replicas count too, though they are never held
    /// back.
    pub(super) fn record(&mut self, now: Millis, bytes: u64) {
        self.meter.record(now, bytes);
    }

    /// Whether copying this partition to a replica that is out of sync must wait.
    pub(super) fn holds_back(&mut self, ctx: &mut Context, partition: &Partition) -> bool {
        let holds_back = self.covers(partition) && self.meter.exceeds(ctx.now(), self.rate);
        if holds_back && !std::mem::replace(&mut self.is_noted, true) {
            let (partition, side, rate) = (partition.name.clone(), self.side, self.rate);
            ctx.note(BrokerNote::Throttled { partition, side, rate }, &[]);
        }
        holds_back
    }
}

/// Measures bytes a second over a row of windows, as Kafka's `SimpleRate` does.
#[derive(Clone, Debug, Hash)]
struct Meter {
    window_length: Millis,
    window_count: u64,
    /// In the order that they were added. The last takes new bytes.
    windows: VecDeque<Window>,
}

#[derive(Clone, Copy, Debug, Hash)]
struct Window {
    opened_at: Millis,
    used_at: Millis,
    bytes: u64,
}

impl Window {
    fn open(now: Millis) -> Self {
        Self { opened_at: now, used_at: now, bytes: 0 }
    }
}

impl Meter {
    fn new(window_length: Millis, window_count: u64) -> Self {
        Self { window_length, window_count, windows: VecDeque::new() }
    }

    fn record(&mut self, now: Millis, bytes: u64) {
        match self.windows.back_mut() {
            Some(last) if now < last.opened_at + self.window_length => {
                (last.used_at, last.bytes) = (now, last.bytes + bytes);
            }
            _ => self.windows.push_back(Window { bytes, ..Window::open(now) }),
        }
        // One more than the count, since the oldest may lie partly within the span.
        if self.windows.len() as u64 > self.window_count + 1 {
            self.windows.pop_front();
        }
    }

    /// Whether the average is above `rate`. It is taken since the oldest window opened, and over
    /// one window at least.
    fn exceeds(&mut self, now: Millis, rate: u64) -> bool {
        if self.windows.is_empty() {
            self.record(now, 0);
        }
        let span = self.window_length.saturating_mul(self.window_count);
        let (mut bytes, mut elapsed) = (0, self.window_length);
        for window in &mut self.windows {
            if now - window.used_at >= span {
                *window = Window::open(now);
            }
            bytes += window.bytes;
            elapsed = elapsed.max(now - window.opened_at);
        }
        bytes * 1000 > rate.saturating_mul(elapsed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_are_paid_for_by_waiting() {
        let mut meter = Meter::new(1_000, 11);
        meter.record(0, 3_000);
        assert!(meter.exceeds(2_999, 1_000));
        assert!(!meter.exceeds(3_000, 1_000));
    }

    #[test]
    fn a_debt_is_forgotten_after_the_last_window() {
        let mut meter = Meter::new(1_000, 11);
        meter.record(0, 1_000_000);
        assert!(meter.exceeds(10_999, 1));
        assert!(!meter.exceeds(11_000, 1));
    }

    #[test]
    fn quiet_windows_allow_a_burst() {
        let mut meter = Meter::new(1_000, 11);
        (0..=60).for_each(|second| meter.record(second * 1_000, 0));
        meter.record(60_000, 10_000);
        assert!(!meter.exceeds(60_000, 1_000));
        meter.record(60_000, 1);
        assert!(meter.exceeds(60_000, 1_000));
    }
}
