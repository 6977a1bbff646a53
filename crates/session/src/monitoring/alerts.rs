//! Checks the rules, and remembers when each alert fired.

use std::collections::BTreeMap;

use highwater_engine::World;
use highwater_engine::collections::Chunked;
use highwater_engine::ids::HostId;
use highwater_engine::inspect::Host;
use highwater_engine::metrics::Metric;
use highwater_engine::time::Millis;
use highwater_syntax::{Alert, AlertState, Keyword};

use super::rules::{Test, rule};

/// A stretch of time in which an alert's test held, for one process or for the cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Episode {
    pub alert: Alert,
    pub host: Option<HostId>,
    pub since: Millis,
    pub fired_at: Option<Millis>,
    pub resolved_at: Option<Millis>,
}

impl Episode {
    pub fn state(&self) -> AlertState {
        match (self.fired_at, self.resolved_at) {
            (_, Some(_)) => AlertState::Inactive,
            (Some(_), None) => AlertState::Firing,
            (None, None) => AlertState::Pending,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Alerts {
    active: BTreeMap<(Alert, Option<HostId>), Episode>,
    /// Those that fired and are over.
    resolved: Chunked<Episode>,
    rises: BTreeMap<(Metric, HostId), Rise>,
}

/// A count as it was last read, and when it last rose.
#[derive(Clone, Copy, Debug, Default)]
struct Rise {
    count: i64,
    at: Option<Millis>,
}

impl Alerts {
    /// The furthest that it has got for any process.
    pub fn state(&self, alert: Alert) -> AlertState {
        let episodes = self.active().filter(|episode| episode.alert == alert);
        episodes.map(Episode::state).max().unwrap_or(AlertState::Inactive)
    }

    /// Those that are pending or firing now.
    pub fn active(&self) -> impl Iterator<Item = &Episode> + Clone {
        self.active.values()
    }

    /// Those that have fired, and those that are pending now.
    pub fn episodes(&self) -> impl Iterator<Item = &Episode> + Clone {
        self.resolved.iter().chain(self.active())
    }

    /// Returns whether any test has begun or ceased to hold.
    pub(super) fn evaluate(&mut self, world: &World) -> bool {
        let (now, mut holding) = (world.now(), Vec::new());
        for &alert in Alert::ALL {
            let hosts = self.where_it_holds(world, rule(alert).test);
            holding.extend(hosts.into_iter().map(|host| (alert, host)));
        }
        let has_changed = self.active.keys().ne(&holding);
        if has_changed {
            self.replace_active(holding, now);
        }
        self.fire_due(now);
        has_changed
    }

    fn replace_active(&mut self, holding: Vec<(Alert, Option<HostId>)>, now: Millis) {
        let mut earlier = std::mem::take(&mut self.active);
        for key @ (alert, host) in holding {
            let new = Episode { alert, host, since: now, fired_at: None, resolved_at: None };
            self.active.insert(key, earlier.remove(&key).unwrap_or(new));
        }
        for episode in earlier.into_values().filter(|episode| episode.fired_at.is_some()) {
            self.resolved.push(Episode { resolved_at: Some(now), ..episode });
        }
    }

    fn fire_due(&mut self, now: Millis) {
        for episode in self.active.values_mut() {
            if now - episode.since >= rule(episode.alert).wait {
                episode.fired_at.get_or_insert(now);
            }
        }
    }

    /// The processes for which the test holds. `None` stands for the whole cluster.
    fn where_it_holds(&mut self, world: &World, test: Test) -> Vec<Option<HostId>> {
        let read = |host: &Host, metric| Some(host.metric(metric, world.now())?.number());
        let each = |holds: &mut dyn FnMut(&Host) -> bool| {
            world.hosts().filter(|host| holds(host)).map(|host| Some(host.id)).collect()
        };
        match test {
            Test::Above(metric, limit) => each(&mut |host| read(host, metric) > Some(limit)),
            Test::SumIsNot(metric, wanted) => {
                let sum = world.hosts().filter_map(|host| read(host, metric)).reduce(|a, b| a + b);
                Vec::from_iter(sum.is_some_and(|sum| sum != wanted).then_some(None))
            }
            Test::Rose(metric, within) => each(&mut |host| {
                host.reports(metric)
                    && self
                        .last_rise(host, metric, world.now())
                        .is_some_and(|at| world.now() < at + within)
            }),
            Test::Silent => each(&mut |host| is_member(world, host) && !host.answers_jmx()),
        }
    }

    fn last_rise(&mut self, host: &Host, metric: Metric, now: Millis) -> Option<Millis> {
        let rise = self.rises.entry((metric, host.id)).or_default();
        // A paused process keeps its count, and a new one starts from 0.
        if !host.paused {
            let count = host.metric(metric, now).map_or(0, |reading| reading.number());
            if std::mem::replace(&mut rise.count, count) != count && count > 0 {
                rise.at = Some(now);
            }
        }
        rise.at
    }
}

/// A node that has been taken out of the cluster is not missed.
pub(crate) fn is_member(world: &World, host: &Host) -> bool {
    host.node_id().is_some_and(|id| {
        world.metadata().brokers.contains_key(&id)
            || world.auditor().voters().iter().any(|voter| voter.id == id)
    })
}
