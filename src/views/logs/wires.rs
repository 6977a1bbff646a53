//! The arrows, drawn between where the browser has laid their ends out.

use std::rc::Rc;

use highwater_analysis::view::Stage;
use web_sys::Element;
use yew::prelude::*;

use crate::hooks::use_size;
use crate::store::views::logs::{Arrow, Direction};
use crate::store::views::{LinkState, Point, is_network_slow};
use crate::views::parts::access::use_access;
use crate::views::parts::ports::{Bounds, Ports};

// In em.
const CLEARANCE: f64 = 0.2;
/// A client this near to the middle of a card has a straight arrow.
const LEVEL: f64 = 1.5;
const HEAD: f64 = 0.55;
/// How far beside the cards an arrow runs, where its client is above or below them.
const DETOUR: f64 = 0.95;

#[derive(Properties, PartialEq)]
pub struct WiresProps {
    /// Any change to it may move an end.
    pub stage: Rc<Stage>,
    pub arrows: Vec<Arrow>,
}

#[component]
pub fn Wires(WiresProps { stage, arrows }: &WiresProps) -> Html {
    // So may a change of selection.
    use_access();
    let layer = use_node_ref();
    let em = use_size(layer.clone()).em;
    let routed = use_state_eq(Vec::new);
    use_effect({
        let (layer, arrows, routed) = (layer.clone(), arrows.clone(), routed.setter());
        move || {
            let ports = layer.cast::<Element>().and_then(|layer| Ports::under(&layer));
            let route = |arrow: Arrow| Some((Route::of(&arrow, ports.as_ref()?, em)?, arrow));
            routed.set(arrows.into_iter().filter_map(route).collect());
        }
    });
    // On a slow network the requests themselves are drawn.
    let pulses = !is_network_slow(stage);
    html! {
        <div ref={layer} class="logs-wires" aria-hidden="true">
            <svg>{ for routed.iter().map(|(route, arrow)| wire(arrow, route, pulses, em)) }</svg>
        </div>
    }
}

fn wire(arrow: &Arrow, route: &Route, pulses: bool, em: f64) -> Html {
    let direction = if arrow.direction == Direction::Write { "write" } else { "read" };
    let pulse = arrow.passed.filter(|_| pulses && arrow.state == LinkState::Open);
    html! {
        <g key={format!("{} {}", arrow.client, arrow.column)} class="wire logs-wires-arrow" data-state={arrow.state.name()}
            data-direction={direction} data-client={arrow.client.clone()} data-broker={arrow.broker.clone()}>
            <path class="wire-line" d={route.line()} />
            <path class="wire-head" d={route.head(em)} />
            if arrow.state == LinkState::Cut { <path d={route.cross(em)} /> }
            // A new key is a new element, which sets off along the line.
            for passed in pulse {
                <path key={passed} class="wire-pulse" d={route.line()} pathLength="1" />
            }
        </g>
    }
}

/// From `start`, along the upright at `turn_x`, to the tip at `end`.
#[derive(PartialEq)]
struct Route {
    start: Point,
    turn_x: f64,
    end: Point,
    corner: f64,
}

impl Route {
    fn of(arrow: &Arrow, ports: &Ports, em: f64) -> Option<Route> {
        let (client, broker) = (ports.bounds(&arrow.client)?, ports.bounds(&arrow.broker)?);
        let is_level = (client.middle - broker.middle).abs() < LEVEL * em;
        let broker = if is_level { Bounds { middle: client.middle, ..broker } } else { broker };
        let left = |it: Bounds| Point { x: it.left - CLEARANCE * em, y: it.middle };
        let right = |it: Bounds| Point { x: it.right + CLEARANCE * em, y: it.middle };
        let between = |start: Point, end: Point| (start, (start.x + end.x - HEAD * em) / 2.0, end);
        let (start, turn_x, end) = match arrow.direction {
            Direction::Write if client.right < broker.left => between(right(client), left(broker)),
            Direction::Read if client.left > broker.right => between(right(broker), left(client)),
            Direction::Write => (left(client), broker.left - DETOUR * em, left(broker)),
            Direction::Read => (right(broker), broker.right + DETOUR * em, right(client)),
        };
        let room = (turn_x - start.x).abs().min((end.y - start.y).abs() / 2.0);
        Some(Route { start, turn_x, end, corner: room.min(0.7 * em) })
    }

    /// Always the same commands, so that the browser can swing one line into another.
    fn line(&self) -> String {
        let Route { start: Point { x: x1, y: y1 }, turn_x: x, end: Point { x: x2, y: y2 }, corner } =
            *self;
        let (before, after) = (x - corner.copysign(x - x1), x + corner.copysign(x2 - x));
        let (top, bottom) = (y1 + corner.copysign(y2 - y1), y2 - corner.copysign(y2 - y1));
        format!(
            "M{x1} {y1}L{before} {y1}Q{x} {y1} {x} {top}L{x} {bottom}Q{x} {y2} {after} {y2}L{x2} {y2}"
        )
    }

    fn head(&self, em: f64) -> String {
        let Point { x, y } = self.end;
        let (back, half) = (x - (HEAD * em).copysign(x - self.turn_x), HEAD * em * 0.6);
        format!("M{x} {y}L{back} {}L{back} {}Z", y - half, y + half)
    }

    fn cross(&self, em: f64) -> String {
        let (x, y, size) = (self.turn_x, (self.start.y + self.end.y) / 2.0, 0.9 * em);
        format!("M{} {}l{size} {size}m0 -{size}l-{size} {size}", x - size / 2.0, y - size / 2.0)
    }
}
