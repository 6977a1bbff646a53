//! Simulated time, in whole milliseconds.

/// A simulated instant, counted from the start of the run, or a span.
pub type Millis = u64;

/// A record's time, in milliseconds from the start of the run. A real client's record may be older
/// than the run, so it has a sign.
pub type Timestamp = i64;

/// How long ago `timestamp` was. 0 if it is in the future.
pub fn age(timestamp: Timestamp, now: Millis) -> Millis {
    (now as Timestamp).saturating_sub(timestamp).max(0) as Millis
}

/// How long it is until `timestamp`. 0 if it has passed.
pub fn time_until(timestamp: Timestamp, now: Millis) -> Millis {
    timestamp.saturating_sub(now as Timestamp).max(0) as Millis
}

/// A wait that is running.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Countdown {
    pub since: Millis,
    pub until: Millis,
}

impl Countdown {
    pub fn new(since: Millis, length: Millis) -> Self {
        Self { since, until: since + length }
    }
}
