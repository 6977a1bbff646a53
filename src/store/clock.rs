//! Real time, which bounds how much work one frame takes on.

use std::cell::Cell;

/// Reading the clock costs about as much as a few steps of the simulation.
const STEPS_BETWEEN_READS: u32 = 10;

pub trait Clock {
    /// Milliseconds since any fixed moment.
    fn now_ms(&self) -> f64;

    /// Gives `work` steps until it says that it is done, or its time is up. Returns whether it is.
    fn work_for(&self, millis: f64, work: &mut dyn FnMut(u32) -> bool) -> bool {
        let deadline = self.now_ms() + millis;
        while !work(STEPS_BETWEEN_READS) {
            if self.now_ms() >= deadline {
                return false;
            }
        }
        true
    }
}

/// Moves on a little each time that it is read, so that tests slice work alike on any machine.
#[derive(Default)]
pub struct TickingClock(Cell<f64>);

impl Clock for TickingClock {
    fn now_ms(&self) -> f64 {
        self.0.replace(self.0.get() + 0.05)
    }
}
