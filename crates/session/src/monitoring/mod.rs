//! A monitoring system beside the cluster, as Prometheus would be.
//!
//! It knows only what the processes report of themselves. Each second it checks the alerts' rules,
//! and it keeps a few hundred samples of every metric, spread over the whole run. It never affects
//! the run.

mod alerts;
mod rules;
mod samples;

pub(crate) use alerts::is_member;
pub use alerts::{Alerts, Episode};
pub use rules::{Rule, Test, rule};
pub use samples::{Sample, Samples};

use highwater_engine::World;
use highwater_engine::time::Millis;

const SCRAPE_INTERVAL_MS: Millis = 1_000;

#[derive(Clone, Debug, Default)]
pub struct Monitoring {
    pub alerts: Alerts,
    pub samples: Samples,
    scraped_at: Millis,
}

impl Monitoring {
    pub(crate) fn next_scrape_at(&self) -> Millis {
        self.scraped_at + SCRAPE_INTERVAL_MS
    }

    pub(crate) fn scrape(&mut self, world: &World) {
        self.scraped_at = world.now();
        let is_turning_point = self.alerts.evaluate(world);
        self.samples.offer(world, is_turning_point);
    }
}
