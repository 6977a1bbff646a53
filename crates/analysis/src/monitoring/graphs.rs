//! One metric over time, with a line for each process that reports it.

use std::collections::VecDeque;

use highwater_engine::inspect::Host;
use highwater_engine::metrics::{Metric, MetricKind, Reading, Reporter};
use highwater_engine::time::Millis;
use highwater_session::Session;
use highwater_session::monitoring::Sample;

use crate::view::{self, Kind};

/// More lines than this cannot be told apart.
const MOST_LINES: usize = 6;
/// In a crowd, those that give no answer must leave room for those that do.
const MOST_SILENT: usize = 2;
/// Rates and means are taken over at least this long, so that a slow producer's line is steady.
const WINDOW_MS: Millis = 5_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Graph {
    pub metric: Metric,
    pub unit: Unit,
    /// Brokers first, and then in the order of the script.
    pub lines: Vec<Line>,
    /// How many more processes there are. The lines go to a few silent ones, and the highest.
    pub left_out: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// A gauge, as it is.
    Level,
    /// A gauge that names a node, or is -1.
    NodeId,
    /// A count of rare events, as it is. Its rate would be a spike that is easy to miss.
    Total,
    PerSecond,
    BytesPerSecond,
    /// The mean of the latest requests.
    Millis,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub process: String,
    pub kind: Kind,
    /// Oldest first.
    pub points: Vec<Point>,
    /// The value at the moment in view.
    pub current: Option<f64>,
    /// Whether the process answers then. One that does may still have nothing to measure.
    pub answers: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    pub at: Millis,
    pub value: Option<f64>,
}

impl Unit {
    pub fn of(metric: Metric) -> Unit {
        use Metric::*;
        match (metric, metric.kind()) {
            (MessagesInPerSec | RecordSendTotal | RecordsConsumedTotal, _) => Unit::PerSecond,
            (BytesInPerSec | BytesOutPerSec | ReplicationBytesInPerSec, _) => Unit::BytesPerSecond,
            (CurrentLeader, _) => Unit::NodeId,
            (_, MetricKind::Gauge) => Unit::Level,
            (_, MetricKind::Count) => Unit::Total,
            (_, MetricKind::Timing) => Unit::Millis,
        }
    }

    /// Whether its values are readings as they are, and not worked out from two.
    pub fn is_plain(self) -> bool {
        matches!(self, Unit::Level | Unit::NodeId | Unit::Total)
    }
}

/// The graph of all that `latest` has sampled, with its current values as of `in_view`, which is the
/// same run at that moment or an earlier one. None if no process has the metric.
pub fn graph(latest: &Session, in_view: &Session, metric: Metric) -> Option<Graph> {
    let mut hosts: Vec<_> = view::hosts(in_view).filter(|host| host.reports(metric)).collect();
    hosts.sort_by_key(|host| !host.reports(Metric::BrokerState));
    let mut lines: Vec<_> =
        hosts.iter().map(|host| line(latest, in_view.now(), host, metric)).collect();
    let left_out = lines.len().saturating_sub(MOST_LINES);
    if left_out > 0 {
        lines = most_telling(lines);
    }
    (!lines.is_empty()).then_some(Graph { metric, unit: Unit::of(metric), lines, left_out })
}

fn line(latest: &Session, now: Millis, host: &Host, metric: Metric) -> Line {
    let unit = Unit::of(metric);
    let mut recent = RecentReadings::default();
    let point = |sample: &Sample| {
        let reading = sample.reading(host.id, metric);
        let value =
            if unit.is_plain() { reading.map(plain) } else { recent.add(sample.at, reading) };
        Point { at: sample.at, value }
    };
    let points: Vec<_> = latest.monitoring().samples.iter().map(point).collect();
    let current = host.metric(metric, now).and_then(|reading| match unit.is_plain() {
        true => Some(plain(reading)),
        false => points.iter().rfind(|point| point.at <= now)?.value,
    });
    Line {
        process: host.name.to_string(),
        kind: kind(host, metric),
        points,
        current,
        answers: host.answers_jmx(),
    }
}

/// The role in which the host reports the metric. A combined node has two.
fn kind(host: &Host, metric: Metric) -> Kind {
    match metric.reporter() {
        Reporter::Controller => Kind::Controller,
        Reporter::Broker | Reporter::Node if host.reports(Metric::BrokerState) => Kind::Broker,
        Reporter::Broker | Reporter::Node => Kind::Controller,
        _ if !host.reports(Metric::RecordSendTotal) => Kind::Consumer,
        _ if host.reports(Metric::RecordsLagMax) => Kind::Processor,
        _ => Kind::Producer,
    }
}

fn plain(reading: Reading) -> f64 {
    reading.number() as f64
}

fn most_telling(lines: Vec<Line>) -> Vec<Line> {
    let peak =
        |line: &Line| line.points.iter().filter_map(|it| it.value).fold(0.0, f64::max) as u64;
    let mut ranked: Vec<_> = lines.into_iter().enumerate().collect();
    ranked.sort_by_cached_key(|(_, line)| (line.answers, std::cmp::Reverse(peak(line))));
    let silent = ranked.partition_point(|(_, line)| !line.answers);
    ranked[MOST_SILENT.min(silent)..].rotate_left(silent.saturating_sub(MOST_SILENT));
    ranked.truncate(MOST_LINES);
    ranked.sort_by_key(|(place, _)| *place);
    ranked.into_iter().map(|(_, line)| line).collect()
}

/// One process's latest readings, back to the start of the window.
#[derive(Default)]
struct RecentReadings(VecDeque<(Millis, Reading)>);

impl RecentReadings {
    /// Returns the rate or the mean up to this reading. A gap, or a restart, begins afresh.
    fn add(&mut self, at: Millis, reading: Option<Reading>) -> Option<f64> {
        let count = |reading: Reading| match reading {
            Reading::Number(count) => count,
            Reading::Timing { requests, .. } => requests.into(),
        };
        if reading.map(count) < self.0.back().map(|&(_, last)| count(last)) {
            self.0.clear();
        }
        self.0.push_back((at, reading?));
        while self.0.get(1).is_some_and(|&(second_at, _)| at - second_at >= WINDOW_MS) {
            self.0.pop_front();
        }
        let (&(first_at, first), last) = (self.0.front()?, reading?);
        let added = (count(last) - count(first)) as f64;
        let value = match (first, last) {
            (Reading::Timing { total: before, .. }, Reading::Timing { total, .. }) => {
                total.checked_sub(before)? as f64 / added
            }
            _ => added * 1000.0 / (at - first_at) as f64,
        };
        value.is_finite().then_some(value)
    }
}
