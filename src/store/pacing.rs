//! How fast simulated time runs. Kafka's timers are never shortened; the wait is played faster.

/// Speeds, in percent of real time.
pub const SPEEDS: [u32; 5] = [25, 100, 400, 1600, 6400];
const SLOW_MOTION: u32 = 40;
const HURRY: u32 = 400;
/// Simulated time to linger on a decisive event, and to play normally before a timeout fires.
const LINGER_MS: u64 = 800;
const APPROACH_MS: u64 = 700;

#[derive(Clone, Copy, PartialEq)]
pub enum Pace {
    Normal,
    SlowMotion,
    Hurrying,
}

#[derive(Default)]
pub struct Pacing {
    /// A speed that the user chose; without one, the pace follows what happens.
    pub fixed: Option<u32>,
    linger_until: u64,
    /// Simulated microseconds owed, so that slow speeds lose nothing to rounding.
    owed_us: u64,
}

impl Pacing {
    /// The highest speed that a run plays at, with this one chosen.
    pub fn fastest(fixed: Option<u32>) -> u32 {
        fixed.unwrap_or(HURRY)
    }

    pub fn linger(&mut self, now: u64) {
        self.linger_until = now + LINGER_MS;
    }

    pub fn stop_lingering(&mut self) {
        self.linger_until = 0;
    }

    /// `wait_ms` is the time left on the timeout that the cluster is waiting for.
    pub fn pace(&self, now: u64, wait_ms: Option<u64>) -> Pace {
        if self.fixed.is_some() {
            Pace::Normal
        } else if now < self.linger_until {
            Pace::SlowMotion
        } else if wait_ms.is_some_and(|left| left > APPROACH_MS) {
            Pace::Hurrying
        } else {
            Pace::Normal
        }
    }

    /// The simulated milliseconds that `elapsed_us` of real time is worth.
    pub fn simulated_ms(&mut self, pace: Pace, elapsed_us: u32) -> u64 {
        let percent = match pace {
            Pace::Normal => self.fixed.unwrap_or(100),
            Pace::SlowMotion => SLOW_MOTION,
            Pace::Hurrying => HURRY,
        };
        self.owed_us += u64::from(elapsed_us) * u64::from(percent) / 100;
        let whole = self.owed_us / 1000;
        self.owed_us %= 1000;
        whole
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failover_is_slow_and_the_wait_before_it_is_quick() {
        let mut pacing = Pacing::default();
        pacing.linger(1000);
        assert!(pacing.pace(1100, Some(8000)) == Pace::SlowMotion);
        assert!(pacing.pace(3000, Some(6000)) == Pace::Hurrying);
        assert!(pacing.pace(8800, Some(200)) == Pace::Normal);
        pacing.fixed = Some(100);
        assert!(pacing.pace(1100, Some(8000)) == Pace::Normal);
    }

    #[test]
    fn fractions_of_a_millisecond_add_up() {
        let mut pacing = Pacing { fixed: Some(25), ..Pacing::default() };
        let total: u64 = (0..1000).map(|_| pacing.simulated_ms(Pace::Normal, 1000)).sum();
        assert_eq!(total, 250);
    }
}
