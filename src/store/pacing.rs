//! How fast simulated time runs. Kafka's timers are never shortened; the wait is played faster.

/// Speeds, in percent of real time.
pub const SPEEDS: [u32; 5] = [25, 100, 400, 1600, 6400];
const SLOW_MOTION: u32 = 40;
const HURRY: u32 = 400;
/// Simulated time to linger on a decisive event, and to play normally before a timeout fires.
const LINGER_MS: u64 = 800;
const APPROACH_MS: u64 = 700;
/// Through a lull, such as a long copy, the time that has passed or that is left, whichever is less, would take this
/// long in real time. So the pace builds up and dies down, and an hour takes about 20 s.
const RACING_HORIZON_MS: u64 = 1_300;

#[derive(Clone, Copy, PartialEq)]
pub enum Pace {
    Normal,
    SlowMotion,
    Hurrying,
    /// Through a lull, in percent of real time.
    Racing(u32),
}

#[derive(Default)]
pub struct Pacing {
    /// A speed that the user chose; without one, the pace follows what happens.
    pub fixed: Option<u32>,
    linger_until: u64,
    /// When there last was something to watch other than a lull.
    calm_since: u64,
    /// Simulated microseconds owed, so that slow speeds lose nothing to rounding.
    owed_us: u64,
}

impl Pacing {
    /// The highest speed that a run plays at with this one chosen, outside a lull.
    pub fn fastest(fixed: Option<u32>) -> u32 {
        fixed.unwrap_or(HURRY)
    }

    pub fn linger(&mut self, now: u64) {
        self.linger_until = now + LINGER_MS;
    }

    pub fn stop_lingering(&mut self) {
        self.linger_until = 0;
    }

    /// The user has acted or jumped, and needs a moment to see where they are.
    pub fn stop_racing(&mut self, now: u64) {
        self.calm_since = now;
    }

    /// Speeds `pace` up, if the run is in a lull that lasts `lull_ms` more.
    pub fn race(&mut self, pace: Pace, now: u64, lull_ms: Option<u64>) -> Pace {
        let Some(left) = lull_ms.filter(|_| pace != Pace::SlowMotion && self.fixed.is_none())
        else {
            self.stop_racing(now);
            return pace;
        };
        let to_nearer_end = left.min(now.saturating_sub(self.calm_since));
        let percent = u32::try_from(to_nearer_end * 100 / RACING_HORIZON_MS).unwrap_or(u32::MAX);
        if percent > self.percent(pace) { Pace::Racing(percent) } else { pace }
    }

    fn percent(&self, pace: Pace) -> u32 {
        match pace {
            Pace::Normal => self.fixed.unwrap_or(100),
            Pace::SlowMotion => SLOW_MOTION,
            Pace::Hurrying => HURRY,
            Pace::Racing(percent) => percent,
        }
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
        self.owed_us += u64::from(elapsed_us) * u64::from(self.percent(pace)) / 100;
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
    fn an_hour_of_copying_starts_and_ends_gently_and_takes_some_twenty_seconds() {
        let (mut pacing, mut now, mut paces) = (Pacing::default(), 0, Vec::new());
        while now < 3_600_000 {
            let pace = pacing.race(Pace::Normal, now, Some(3_600_000 - now));
            now += pacing.simulated_ms(pace, 100_000);
            paces.push(pace);
        }
        assert!((170..240).contains(&paces.len()), "{} frames", paces.len());
        assert!(paces[..10].iter().chain(&paces[paces.len() - 10..]).all(|it| *it == Pace::Normal));
    }

    #[test]
    fn fractions_of_a_millisecond_add_up() {
        let mut pacing = Pacing { fixed: Some(25), ..Pacing::default() };
        let total: u64 = (0..1000).map(|_| pacing.simulated_ms(Pace::Normal, 1000)).sum();
        assert_eq!(total, 250);
    }
}
