//! Every metric of every process, at a few hundred moments of the run.

use std::rc::Rc;

use highwater_engine::World;
use highwater_engine::collections::Chunked;
use highwater_engine::ids::HostId;
use highwater_engine::metrics::{Metric, Reading};
use highwater_engine::time::Millis;

use super::SCRAPE_INTERVAL_MS;

/// About as many as a graph is wide in pixels.
const MOST_EVEN_SAMPLES: u64 = 360;
/// Past this many, turning points add no more.
const MOST_SAMPLES: usize = 1_000;
const READING_BYTES: u64 = 24;

/// What all the processes answered at one moment.
#[derive(Clone, Debug)]
pub struct Sample {
    pub at: Millis,
    /// In order of host and metric.
    readings: Rc<[(HostId, Metric, Reading)]>,
    /// An alert's test began or ceased to hold here.
    is_turning_point: bool,
}

impl Sample {
    pub fn take(world: &World) -> Self {
        let at = world.now();
        let readings = world.hosts().flat_map(|host| {
            let read = move |&metric: &Metric| Some((host.id, metric, host.metric(metric, at)?));
            Metric::ALL.iter().filter_map(read)
        });
        Self { at, readings: readings.collect(), is_turning_point: false }
    }

    pub fn reading(&self, host: HostId, metric: Metric) -> Option<Reading> {
        let found = self.readings.binary_search_by_key(&(host, metric), |it| (it.0, it.1));
        found.ok().map(|index| self.readings[index].2)
    }

    fn bytes(&self) -> u64 {
        self.readings.len() as u64 * READING_BYTES
    }
}

/// Samples at even intervals, which double as the run does. Those at turning points stay too, so that
/// a short fault still shows in a long run.
#[derive(Clone, Debug, Default)]
pub struct Samples {
    list: Chunked<Sample>,
    bytes: u64,
}

impl Samples {
    /// Oldest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Sample> + Clone {
        self.list.iter()
    }

    /// An estimate of the memory that they take, the same on every platform.
    pub(crate) fn bytes(&self) -> u64 {
        self.bytes
    }

    pub(super) fn offer(&mut self, world: &World, is_turning_point: bool) {
        let (now, spacing) = (world.now(), spacing_at(world.now()));
        let is_wanted =
            |at: Millis, is_turning_point| at.is_multiple_of(spacing) || is_turning_point;
        if spacing != spacing_at(now - SCRAPE_INTERVAL_MS) {
            let earlier = std::mem::take(self);
            let kept = earlier.iter().filter(|it| is_wanted(it.at, it.is_turning_point));
            kept.for_each(|sample| self.push(sample.clone()));
        }
        if is_wanted(now, is_turning_point && self.list.len() < MOST_SAMPLES) {
            self.push(Sample { is_turning_point, ..Sample::take(world) });
        }
    }

    fn push(&mut self, sample: Sample) {
        self.bytes += sample.bytes();
        self.list.push(sample);
    }
}

fn spacing_at(now: Millis) -> Millis {
    SCRAPE_INTERVAL_MS * now.div_ceil(SCRAPE_INTERVAL_MS * MOST_EVEN_SAMPLES).next_power_of_two()
}
