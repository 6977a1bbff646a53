//! Finds a wire's way between two boxes, round the others. All lengths are in em.
//!
//! A wire leaves the top or bottom of a box, runs along a lane beside it, crosses to a lane beside
//! the other box by a gutter if it must, and enters. Every such way is tried, and the cheapest taken.

use crate::store::views::{Point, Rect};
use std::collections::BTreeMap;

/// How far from a box its lanes run.
const LANES: [f64; 4] = [1.35, 2.1, 0.85, 2.7];
/// How far from the middle of a side a wire may meet it.
const PORTS: [f64; 9] = [0.0, -1.2, 1.2, -2.4, 2.4, -3.6, 3.6, -5.5, 5.5];
const GUTTERS: [f64; 2] = [0.55, 1.1];
/// Nothing meets a box this near to its corner.
const CORNER: f64 = 1.1;
/// Two wires this near to each other look like one.
const NEAR: f64 = 0.48;
const CLEARANCE: f64 = 0.2;

// What a way costs, as so much length.
const BEND: f64 = 1.5;
const OFF_CENTRE: f64 = 1.2;
const CROSSING: f64 = 3.0;
const DETOUR: f64 = 10.0;
const ON_TOP: f64 = 3.0;
/// For leaving a box on the side that faces away from the other.
const BACKWARDS: f64 = 25.0;
const OVERLAP: f64 = 30.0;
const THROUGH_A_ZONE: f64 = 30.0;
/// For each em by which a stretch is too short to show on both sides of its label.
const CRAMPED: f64 = 8.0;
const UNDER_A_LABEL: f64 = 7.5;
const THROUGH_A_BOX: f64 = 200.0;
/// The share of its length that a wire saves where it runs in its own trunk.
const TRUNK_SAVING: f64 = 0.3;

/// Always six points, some of which may coincide, so that one route can glide into another.
#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    pub points: [Point; 6],
    /// The middle of what is written on it.
    pub label: Point,
}

/// A wire that is to be laid.
pub struct Request {
    pub from: Rect,
    pub to: Rect,
    /// Wires with the same trunk may run together.
    pub trunk: Option<String>,
    /// It is to keep below its ends where it can, since the producers' arrows come from above.
    pub keeps_low: bool,
    /// The width and height of what is written on it.
    pub label: Option<(f64, f64)>,
}

/// Lays wires one after another, each clear of those before it.
pub struct Router {
    bounds: Rect,
    obstacles: Vec<Rect>,
    /// A wire keeps out of those in which it has no end, if it can.
    zones: Vec<Rect>,
    laid: Vec<(Rect, Option<String>)>,
}

impl Router {
    pub fn new(bounds: Rect, obstacles: Vec<Rect>, zones: Vec<Rect>) -> Router {
        Router { bounds, obstacles, zones, laid: Vec::new() }
    }

    /// The shortest go first, so that longer ones go round them. Returns the routes in the order given.
    pub fn lay_all(mut self, requests: &[Request]) -> Vec<Route> {
        let distance = |index: usize| requests[index].from.distance_to(requests[index].to);
        let mut order = Vec::from_iter(0..requests.len());
        order.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        let routes: BTreeMap<_, _> =
            order.into_iter().map(|it| (it, self.lay(&requests[it]))).collect();
        routes.into_values().collect()
    }

    fn lay(&mut self, request: &Request) -> Route {
        let Request { from, to, .. } = *request;
        let (starts, ends) = (self.exits(from, to, request), self.exits(to, from, request));
        let pairs = || starts.iter().flat_map(|start| ends.iter().map(move |end| (start, end)));
        let gutters = self.gutters();
        let ways = straight_ways(from, to)
            .chain(pairs().flat_map(|(start, end)| ways_by_one_lane(start, end)))
            .chain(pairs().flat_map(|(start, end)| ways_by_a_gutter(start, end, &gutters)));
        let (mut best, mut least) = (None, f64::INFINITY);
        for Way { points, fee } in ways {
            // Most ways are too long to be worth a closer look.
            if fee + length(&points) * (1.0 - TRUNK_SAVING) >= least {
                continue;
            }
            let (label, clash) = self.place_label(&points, request);
            let cost = fee + clash + legs(&points).map(|it| self.cost(it, request)).sum::<f64>();
            if cost < least {
                (best, least) = (Some(Route { points, label }), cost);
            }
        }
        let route = best.expect("a box has lanes above and below it, and the bounds give a gutter");
        self.laid.extend(legs(&route.points).map(|leg| (leg, request.trunk.clone())));
        self.obstacles.extend(request.label.map(|size| Rect::around(route.label, size)));
        route
    }

    fn gutters(&self) -> Vec<f64> {
        let beside = |it: &Rect| GUTTERS.map(|gap| [it.left - gap, it.right + gap]);
        let mut all: Vec<_> =
            self.obstacles.iter().chain(&self.zones).flat_map(beside).flatten().collect();
        all.retain(|x| (self.bounds.left..self.bounds.right).contains(x));
        all.push(self.bounds.left + CLEARANCE);
        all.sort_by(f64::total_cmp);
        all.dedup_by(|a, b| *a - *b < CLEARANCE);
        all
    }

    /// The ways out of a box: for each lane above and below it, the best few ports.
    fn exits(&self, of: Rect, other: Rect, request: &Request) -> Vec<Exit> {
        let mut all = Vec::new();
        for (y, outward) in [(of.top, -1.0), (of.bottom, 1.0)] {
            let faces_away =
                if outward < 0.0 { other.top > of.bottom } else { other.bottom < of.top };
            let side = match () {
                () if faces_away => BACKWARDS,
                () if request.keeps_low && outward < 0.0 => ON_TOP,
                () => 0.0,
            };
            for (rank, depth) in LANES.into_iter().enumerate() {
                let exit = |offset: f64| {
                    let at = Point { x: of.centre().x + offset, y };
                    let fee = side + offset.abs() * OFF_CENTRE + rank as f64 / 2.0;
                    Exit { at, lane: y + outward * depth, fee }
                };
                let reach = ((of.right - of.left) / 2.0 - CORNER).max(0.0);
                let mut exits: Vec<_> =
                    (PORTS.into_iter().filter(|it| it.abs() <= reach).map(exit))
                        .map(|it| (it.fee + self.cost(it.stub(), request), it))
                        .collect();
                exits.sort_by(|a, b| a.0.total_cmp(&b.0));
                all.extend(exits.into_iter().take(3).map(|(_, exit)| exit));
            }
        }
        all
    }

    fn cost(&self, leg: Rect, request: &Request) -> f64 {
        let mut cost = leg.span() + BEND + if self.bounds.holds(leg) { 0.0 } else { THROUGH_A_BOX };
        for obstacle in &self.obstacles {
            let is_end = *obstacle == request.from || *obstacle == request.to;
            if obstacle.grown(if is_end { -0.01 } else { CLEARANCE }).meets(leg) {
                cost += THROUGH_A_BOX;
            }
        }
        let is_foreign = |zone: &&Rect| !zone.holds(request.from) && !zone.holds(request.to);
        if self.zones.iter().filter(is_foreign).any(|zone| zone.meets(leg)) {
            cost += THROUGH_A_ZONE;
        }
        let mut shared: f64 = 0.0;
        for (other, trunk) in &self.laid {
            let Some(common) = other.grown(NEAR).part_of(leg) else { continue };
            let is_parallel = other.is_upright() == leg.is_upright();
            match (trunk.is_some() && *trunk == request.trunk, is_parallel) {
                (true, true) if other.grown(0.01).meets(leg) => shared = shared.max(common.span()),
                (true, false) => {}
                (_, true) => cost += OVERLAP,
                (false, false) => cost += CROSSING,
            }
        }
        cost - shared * TRUNK_SAVING
    }

    /// The best place along a way for its label, and what that costs.
    fn place_label(&self, points: &[Point; 6], request: &Request) -> (Point, f64) {
        let Some(size) = request.label else { return (points[0], 0.0) };
        let cost = |leg: Rect, label: Rect| {
            let hidden = self.obstacles.iter().filter(|it| it.meets(label)).count()
                + usize::from(!self.bounds.holds(label));
            let crossed = self.laid.iter().filter(|(it, _)| it.meets(label)).count();
            let room = leg.span() - if leg.is_upright() { size.1 } else { size.0 };
            let cramped = (2.0 - room).max(0.0);
            hidden as f64 * THROUGH_A_BOX + crossed as f64 * UNDER_A_LABEL + cramped * CRAMPED
        };
        let places = legs(points).flat_map(|leg| {
            let labels = [0.5, 0.25, 0.75]
                .map(|it| Rect::around(leg.at(it), size).kept_within(self.bounds.grown(-0.01)));
            labels.map(|label| (label.centre(), cost(leg, label)))
        });
        places.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((points[0], 0.0))
    }
}

/// Where a wire meets a box, and the lane that it runs to from there.
struct Exit {
    at: Point,
    lane: f64,
    fee: f64,
}

impl Exit {
    fn stub(&self) -> Rect {
        Rect::between(self.at, Point { y: self.lane, ..self.at })
    }

    /// Whether a lane is on the outer side, with room for an arrow's head.
    fn faces(&self, lane: f64) -> bool {
        (lane - self.at.y) * (self.lane - self.at.y).signum() >= 0.8
    }
}

/// A route that is yet to be judged, and what it costs wherever the other wires and boxes are.
struct Way {
    points: [Point; 6],
    fee: f64,
}

impl Way {
    fn new(start: &Exit, lanes: [f64; 2], gutter: f64, end: &Exit) -> Way {
        let points = [
            start.at,
            Point { y: lanes[0], ..start.at },
            Point { x: gutter, y: lanes[0] },
            Point { x: gutter, y: lanes[1] },
            Point { y: lanes[1], ..end.at },
            end.at,
        ];
        Way { points, fee: start.fee + end.fee }
    }
}

fn ways_by_one_lane(start: &Exit, end: &Exit) -> impl Iterator<Item = Way> {
    let lanes = [start.lane, end.lane].into_iter().filter(|&it| start.faces(it) && end.faces(it));
    lanes.map(|lane| Way::new(start, [lane; 2], end.at.x, end))
}

fn ways_by_a_gutter(start: &Exit, end: &Exit, gutters: &[f64]) -> impl Iterator<Item = Way> {
    let gutters = if (start.lane - end.lane).abs() > CORNER { gutters } else { &[] };
    let ways = gutters.iter().map(|&it| Way::new(start, [start.lane, end.lane], it, end));
    ways.map(|way| Way { fee: way.fee + DETOUR, ..way })
}

/// Between boxes that face each other.
fn straight_ways(from: Rect, to: Rect) -> impl Iterator<Item = Way> {
    let (left, right) = (from.left.max(to.left) + CORNER, from.right.min(to.right) - CORNER);
    let (top, bottom) = (from.top.max(to.top) + CORNER, from.bottom.min(to.bottom) - CORNER);
    let narrower = if from.right - from.left < to.right - to.left { from } else { to };
    let middle = narrower.centre().x.max(left).min(right);
    PORTS.into_iter().filter_map(move |offset| {
        let (x, y) = (middle + offset, (top + bottom) / 2.0 + offset);
        let [start, end] = if (left..=right).contains(&x) {
            let ys = if from.top < to.top { [from.bottom, to.top] } else { [from.top, to.bottom] };
            ys.map(|y| Point { x, y })
        } else if (top..=bottom).contains(&y) {
            let xs =
                if from.left < to.left { [from.right, to.left] } else { [from.left, to.right] };
            xs.map(|x| Point { x, y })
        } else {
            return None;
        };
        let halfway = Rect::between(start, end).centre();
        let points = [start, halfway, halfway, halfway, halfway, end];
        Some(Way { points, fee: offset.abs() * OFF_CENTRE })
    })
}

/// Its straight stretches, each as a box without thickness.
fn legs(points: &[Point; 6]) -> impl Iterator<Item = Rect> {
    let all = points.windows(2).map(|it| Rect::between(it[0], it[1]));
    let mut all = all.filter(|leg| leg.span() > 0.0).peekable();
    std::iter::from_fn(move || {
        let mut leg = all.next()?;
        while let Some(next) = all.next_if(|it| it.is_upright() == leg.is_upright()) {
            leg = leg.with(next);
        }
        Some(leg)
    })
}

fn length(points: &[Point]) -> f64 {
    points.windows(2).map(|it| Rect::between(it[0], it[1]).span()).sum()
}

impl Route {
    /// The point that is this share of the way along.
    pub fn at(&self, share: f64) -> Point {
        let mut left = length(&self.points) * share;
        for leg in self.points.windows(2) {
            let span = length(leg);
            if left < span {
                return leg[0].towards(leg[1], left);
            }
            left -= span;
        }
        self.points[5]
    }
}
