//! Simulated time, in whole milliseconds.

/// A simulated instant, counted from the start of the run, or a span.
pub type Millis = u64;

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
