//! What the Metrics view draws: which graphs, over how long a time, and where their lines go.

use std::fmt::Write;

use highwater_analysis::monitoring::{self, AlertStatus, BOARDS, Firing, Graph, Line, Point, Unit};
use highwater_analysis::view::graphs_of;
use highwater_engine::metrics::Metric;
use highwater_session::Session;
use highwater_session::timeline::{Mark, MarkKind, MarkSource};

use crate::store::Store;

/// A shorter run does not fill the axis, so that its first seconds are not stretched across it.
const SHORTEST_AXIS_MS: u64 = 30_000;
/// Marks of one kind that are closer than this share of the axis are drawn as one.
const MARK_PLACES: u64 = 60;
/// CSS pixels over which lines of the same value are spread, so that none hides another.
const SPREAD: f64 = 7.0;
/// CSS pixels above the highest value and below the lowest.
const MARGIN: f64 = 9.0;
/// CSS pixels within which a click is on a line.
const REACH: f64 = 16.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Dashboard {
    pub metrics: Vec<Metric>,
    /// Those of `metrics` that some process has.
    pub graphs: Vec<Graph>,
    pub alerts: Vec<AlertStatus>,
    pub axis: Axis,
}

/// The time that every graph covers, from 0, and what is marked on it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Axis {
    pub end: u64,
    /// The moment in view.
    pub now: u64,
    pub sampled_until: u64,
    /// What the user did, and the losses.
    pub marks: Vec<(u64, MarkKind)>,
    pub firings: Vec<Firing>,
}

impl Axis {
    /// How far along it a moment is, from 0 to 1.
    pub fn share(&self, at: u64) -> f64 {
        at.min(self.end) as f64 / self.end as f64
    }
}

impl Store {
    /// The run as far as monitoring may show it. In a talk, what is to come would give its point away.
    pub fn monitored(&self, of_compared_run: bool) -> &Session {
        let timeline = self.timeline_of(of_compared_run);
        if self.talk.position().is_some() { timeline.session() } else { timeline.head() }
    }

    /// Changes whenever [`Self::dashboard`] would.
    pub fn dashboard_version(&self, of_compared_run: bool) -> impl Clone + PartialEq + use<> {
        let timeline = self.timeline_of(of_compared_run);
        let notes = timeline.session().world().notes().next_id();
        let times = [timeline.session(), self.monitored(of_compared_run)].map(Session::now);
        (self.revision(), notes, times, self.graphs(), self.is_truth_hidden())
    }

    pub fn dashboard(&self, of_compared_run: bool) -> Dashboard {
        let timeline = self.timeline_of(of_compared_run);
        let (latest, in_view) = (self.monitored(of_compared_run), timeline.session());
        let end = self.monitored(false).now().max(SHORTEST_AXIS_MS);
        // A step's caption shares its millisecond with the next fault, so time does not tell them apart.
        let unseen = latest.world().notes().next_id();
        let is_marked = |mark: &&Mark| {
            matches!(mark.kind, MarkKind::Action | MarkKind::Loss)
                && matches!(mark.source, MarkSource::Note(note) if note < unseen)
                && !self.is_truth_hidden()
        };
        let marked = timeline.marks().iter().filter(is_marked);
        let mut marks: Vec<_> = marked.map(|mark| (mark.at, mark.kind)).collect();
        marks.sort_by_key(|&(_, kind)| kind as u8);
        marks.dedup_by_key(|&mut (at, kind)| (at * MARK_PLACES / end, kind));
        let metrics = self.graphs();
        Dashboard {
            graphs: metrics
                .iter()
                .filter_map(|&it| monitoring::graph(latest, in_view, it))
                .collect(),
            metrics,
            alerts: monitoring::alert_statuses(in_view),
            axis: Axis {
                end,
                now: in_view.now(),
                sampled_until: latest.now(),
                marks,
                firings: monitoring::firings(latest),
            },
        }
    }

    pub(in crate::store) fn graphs(&self) -> Vec<Metric> {
        graphs_of(self.session(), &self.run.focus).unwrap_or_else(|| BOARDS[0].metrics.into())
    }
}

/// A graph laid out in a box of CSS pixels.
pub struct Plot<'a> {
    graph: &'a Graph,
    axis: &'a Axis,
    width: f64,
    height: f64,
    /// Values from here down are drawn at the lower edge.
    floor: f64,
    /// The labels of the lower and the upper edge.
    pub bottom: f64,
    pub top: f64,
}

impl<'a> Plot<'a> {
    pub fn new(graph: &'a Graph, axis: &'a Axis, width: f64, height: f64) -> Plot<'a> {
        let values = graph.lines.iter().flat_map(|line| {
            line.points.iter().filter_map(|point| point.value).chain(line.current)
        });
        let (bottom, peak) = values
            .clone()
            .fold((0.0, 1.0), |(low, high): (f64, f64), it| (low.min(it), high.max(it)));
        // Ids such as 101 and 102 would lie together at the top, so -1 is drawn just under them.
        let (floor, top) = match values.filter(|id| *id >= 0.0).reduce(f64::min) {
            Some(lowest) if graph.unit == Unit::NodeId => (lowest - 1.0, peak),
            _ => (bottom, rounded_up(peak)),
        };
        let bottom = if graph.unit == Unit::NodeId { -1.0 } else { bottom };
        Plot { graph, axis, width, height, floor, bottom, top }
    }

    fn x(&self, at: u64) -> f64 {
        self.width * self.axis.share(at)
    }

    /// Of a value on the line at this place in the graph.
    fn y(&self, place: usize, value: f64) -> f64 {
        let share = (self.top - value.max(self.floor)) / (self.top - self.floor);
        let shift = (place as f64 + 0.5) / self.graph.lines.len() as f64 - 0.5;
        MARGIN + share * (self.height - 2.0 * MARGIN) + shift * SPREAD
    }

    /// An SVG path, with a gap wherever there is no value. A gauge or a total moves in steps.
    pub fn path(&self, place: usize) -> String {
        let points = &self.graph.lines[place].points;
        let mut path = String::new();
        for stretch in points.split(|point| point.value.is_none()) {
            let spot = |point: &Point| Some((self.x(point.at), self.y(place, point.value?)));
            let mut spots = stretch.iter().filter_map(spot);
            let Some((x, y)) = spots.next() else { continue };
            _ = write!(path, "M{x:.1} {y:.1}h0");
            let spots: Vec<_> = spots.collect();
            for level in spots.chunk_by(|one, next| one.1 == next.1) {
                let ((x, y), (last_x, _)) = (level[0], level[level.len() - 1]);
                _ = match self.graph.unit.is_plain() {
                    true => write!(path, "H{x:.1}V{y:.1}H{last_x:.1}"),
                    false => write!(path, "L{x:.1} {y:.1}H{last_x:.1}"),
                };
            }
        }
        path
    }

    /// The sample nearest to a spot, and the line nearest to it there. A click that is close to no
    /// line is taken to be about one that has a gap.
    pub fn point_at(&self, x: f64, y: f64) -> Option<(&'a Line, u64)> {
        let times = self.graph.lines.first()?.points.iter().map(|point| point.at).enumerate();
        let (index, at) = times.min_by_key(|&(_, at)| ((self.x(at) - x).abs() * 100.0) as u64)?;
        let distance = |(place, line): &(usize, &Line)| {
            let value = line.points[index].value;
            (value.map_or(REACH, |value| (self.y(*place, value) - y).abs()) * 100.0) as u64
        };
        let (_, line) = self.graph.lines.iter().enumerate().min_by_key(distance)?;
        Some((line, at))
    }
}

/// To one significant digit.
fn rounded_up(value: f64) -> f64 {
    let step = 10f64.powf(value.log10().floor());
    (value / step).ceil() * step
}
