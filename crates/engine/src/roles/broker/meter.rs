//! Measures bytes a second over a row of windows, for replication throttles and client quotas.
//!
//! A window opens with the first bytes after the last one has closed, and is forgotten once its
//! latest bytes are older than the whole row is long (Kafka's `SampledStat`).

use std::collections::VecDeque;

use crate::time::Millis;

#[derive(Clone, Debug, Hash)]
pub(super) struct Meter {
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
    pub(super) fn new(window_length: Millis, window_count: u64) -> Self {
        Self { window_length, window_count, windows: VecDeque::new() }
    }

    pub(super) fn record(&mut self, now: Millis, bytes: u64) {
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

    /// Takes back the bytes that were just recorded.
    pub(super) fn unrecord(&mut self, bytes: u64) {
        if let Some(last) = self.windows.back_mut() {
            last.bytes = last.bytes.saturating_sub(bytes);
        }
    }

    /// How long the whole row of windows is.
    pub(super) fn span(&self) -> Millis {
        self.window_length.saturating_mul(self.window_count)
    }

    /// The same without one window: the least time that a client's average is taken over.
    pub(super) fn least_span(&self) -> Millis {
        self.span() - self.window_length
    }

    /// Whether the average is above `rate`, taken over one window at least (Kafka's `SimpleRate`).
    pub(super) fn exceeds(&mut self, now: Millis, rate: u64) -> bool {
        let (bytes, elapsed) = self.measure(now);
        bytes * 1000 > rate.saturating_mul(elapsed.max(self.window_length))
    }

    /// The bytes that are remembered, and the time to average them over as Kafka's `Rate` does. It
    /// counts the windows that there have not been yet as quiet ones, which allows a first burst.
    pub(super) fn measure_padded(&mut self, now: Millis) -> (u64, Millis) {
        let (bytes, elapsed) = self.measure(now);
        let padded = self.least_span() + elapsed % self.window_length;
        (bytes, elapsed.max(padded).max(1))
    }

    /// The bytes that are remembered, and the time since the oldest window opened.
    fn measure(&mut self, now: Millis) -> (u64, Millis) {
        if self.windows.is_empty() {
            self.record(now, 0);
        }
        let (span, mut bytes, mut elapsed) = (self.span(), 0, 0);
        for window in &mut self.windows {
            if now - window.used_at >= span {
                *window = Window::open(now);
            }
            bytes += window.bytes;
            elapsed = elapsed.max(now - window.opened_at);
        }
        (bytes, elapsed)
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
    fn a_clients_first_bytes_are_spread_over_ten_windows() {
        let mut meter = Meter::new(1_000, 11);
        meter.record(0, 500);
        assert_eq!(meter.measure_padded(0), (500, 10_000));
        assert_eq!(meter.measure_padded(3_250), (500, 10_250));
        assert_eq!(meter.measure_padded(10_999), (500, 10_999));
        assert_eq!(meter.measure_padded(11_000), (0, 10_000));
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
