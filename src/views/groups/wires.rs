//! The arrows, drawn between where the browser has laid their ends out.

use std::rc::Rc;

use highwater_analysis::view::Stage;
use web_sys::Element;
use yew::prelude::*;

use crate::hooks::use_size;
use crate::store::views::Point;
use crate::store::views::groups::{Wire, WireKind, WireState};
use crate::views::parts::access::use_access;
use crate::views::parts::ports::Ports;

// In em.
const CLEARANCE: f64 = 0.15;
const HEAD: f64 = 0.6;
const LOOSE_END: f64 = 1.1;
/// The arrows that meet at one side of a thing are spread over at most this height.
const FAN: f64 = 1.5;
const FAN_STEP: f64 = 0.75;
/// How far an arrow swings out when it leaves and arrives on the same side.
const LOOP: f64 = 1.9;

#[derive(Properties, PartialEq)]
pub struct WiresProps {
    /// Any change to it may move an end.
    pub stage: Rc<Stage>,
    pub wires: Vec<Wire>,
}

#[component]
pub fn Wires(WiresProps { wires, .. }: &WiresProps) -> Html {
    // So may a change of selection.
    use_access();
    let layer = use_node_ref();
    use_size(layer.clone());
    // And a change of font size or zoom, which resizes the gauge even if the layer keeps its size.
    let gauge = use_node_ref();
    let em = use_size(gauge.clone()).em;
    let routed = use_state_eq(Vec::new);
    use_effect({
        let (layer, wires, routed) = (layer.clone(), wires.clone(), routed.setter());
        move || {
            let ports = layer.cast::<Element>().and_then(|layer| Ports::under(&layer));
            routed.set(ports.map(|ports| route(wires, &ports, em)).unwrap_or_default());
        }
    });
    html! {
        <div ref={layer} class="groups-wires" aria-hidden="true">
            <div ref={gauge} class="groups-wires-gauge" />
            <svg>{ for routed.iter().map(|(wire, curve)| draw(wire, curve, em)) }</svg>
        </div>
    }
}

fn draw(wire: &Wire, curve: &Curve, em: f64) -> Html {
    let kind = match wire.kind {
        WireKind::Write => "write",
        WireKind::Read => "read",
        WireKind::Output => "output",
        WireKind::Sink => "sink",
    };
    let state = match wire.state {
        WireState::Open => "open",
        WireState::Silent => "silent",
        WireState::Held => "held",
        WireState::Promised => "promised",
        WireState::Stale => "stale",
        WireState::Cut => "cut",
    };
    let colour = |kind| wire.colour.filter(|_| wire.kind == kind).map(|it| it.to_string());
    let line = curve.line(em);
    html! {
        <g key={&*wire.id} class="wire groups-wires-arrow view-hue" data-kind={kind} data-state={state}
            data-from={wire.from.name()} data-to={wire.to.as_ref().map(|it| it.name())}
            data-colour={colour(WireKind::Write)} data-team={colour(WireKind::Read)}>
            <path class="wire-line" d={line.clone()} />
            <path class="wire-head" d={curve.head(em)} />
            // A new key is a new element, which sets off along the line.
            for passed in wire.passed.filter(|_| wire.state == WireState::Open) {
                <path key={passed} class="wire-pulse" d={line.clone()} pathLength="1" />
            }
        </g>
    }
}

fn route(wires: Vec<Wire>, ports: &Ports, em: f64) -> Vec<(Wire, Curve)> {
    let curve = |wire: Wire| Curve::of(&wire, ports, em).map(|curve| (wire, curve));
    let mut routed: Vec<_> = wires.into_iter().filter_map(curve).collect();
    let unspread: Vec<Curve> = routed.iter().map(|(_, curve)| *curve).collect();
    for (place, (wire, curve)) in routed.iter_mut().enumerate() {
        // Arrowheads that meet are spread, in the order of the heights that they come from.
        let meeting = unspread.iter().enumerate().filter(|(_, it)| it.end == unspread[place].end);
        let rank = |(place, it): (usize, &Curve)| (it.start.y as i64, place);
        let above = meeting.clone().filter(|it| rank(*it) < rank((place, curve))).count() as f64;
        let gaps = meeting.count() as f64 - 1.0;
        curve.end.y += ((above - gaps / 2.0) * FAN_STEP.min(FAN / gaps.max(1.0)) * em).round();
        // What a processor writes leaves below what it reads.
        if matches!(wire.kind, WireKind::Output | WireKind::Sink) {
            curve.start.y += (FAN_STEP * em).round();
        }
    }
    routed
}

/// It leaves and arrives level. Each heading is 1 to the right, or -1 to the left.
#[derive(Clone, Copy, PartialEq)]
struct Curve {
    start: Point,
    leaves: f64,
    end: Point,
    arrives: f64,
}

impl Curve {
    fn of(wire: &Wire, ports: &Ports, em: f64) -> Option<Curve> {
        let (leaves, arrives) = match wire.kind {
            WireKind::Write | WireKind::Read => (1.0, 1.0),
            WireKind::Output => (-1.0, -1.0),
            WireKind::Sink => (-1.0, 1.0),
        };
        let from = ports.bounds(&wire.from.name())?;
        let start = Point { x: if leaves > 0.0 { from.right } else { from.left }, y: from.middle };
        let end = match &wire.to {
            Some(port) => {
                let to = ports.bounds(&port.name())?;
                let side = if arrives > 0.0 { to.left } else { to.right };
                Point { x: side - arrives * CLEARANCE * em, y: to.middle }
            }
            None => Point { x: start.x + LOOSE_END * em, ..start },
        };
        Some(Curve { start, leaves, end, arrives })
    }

    /// Always the same commands, so that the browser can swing one line into another.
    fn line(&self, em: f64) -> String {
        let Curve { start: Point { x: x1, y: y1 }, leaves, end: Point { x, y: y2 }, arrives } =
            *self;
        let x2 = x - arrives * HEAD * em;
        let reach = if leaves == arrives { (x2 - x1).abs() * 0.6 } else { LOOP * em };
        format!("M{x1} {y1}C{} {y1} {} {y2} {x2} {y2}", x1 + leaves * reach, x2 - arrives * reach)
    }

    fn head(&self, em: f64) -> String {
        let Point { x, y } = self.end;
        let (back, half) = (x - self.arrives * HEAD * em, HEAD * em * 0.5);
        format!("M{x} {y}L{back} {}L{back} {}Z", y - half, y + half)
    }
}
