//! The arrows and the broken links, drawn between where the browser has laid their ends out.

use std::rc::Rc;

use highwater_analysis::view::{Stage, Traffic};
use yew::prelude::*;

use super::fault;
use super::layout::{Layout, Placed};
use super::requests::Requests;
use crate::hooks::{use_language, use_store};
use crate::store::views::cluster::{Effect, Party, Wire};
use crate::store::views::cluster::{Request, Route, Router};
use crate::store::views::{LinkState, Point, Rect, is_network_slow};
use crate::store::{Action, Selection};
use crate::views::parts::access::use_access;

// In em.
const CORNER: f64 = 0.6;
const HEAD: f64 = 0.55;
const LABEL_HEIGHT: f64 = 1.7;

#[derive(Properties, PartialEq)]
pub struct WiresProps {
    pub stage: Rc<Stage>,
    pub wires: Vec<Wire>,
    pub layout: Rc<Layout>,
}

#[component]
pub fn Wires(WiresProps { stage, wires, layout }: &WiresProps) -> Html {
    let language = use_language();
    // Passing records move no wire.
    let still: Vec<_> = wires.iter().map(|it| Wire { passed: [None; 2], ..it.clone() }).collect();
    let routed =
        use_memo((still, layout.clone(), language), |(wires, layout, _)| route(wires, layout));
    let route_of = |wire: &Wire| routed.iter().find(|(it, _)| it.key == wire.key).map(|it| &it.1);
    let laid = || wires.iter().filter_map(|wire| Some((wire, route_of(wire)?)));
    // On a slow network the requests themselves are drawn.
    let pulses = !is_network_slow(stage);
    let Rect { right, bottom, .. } = layout.bounds;
    html! {
        <div class="cluster-wire-layer">
            <svg viewBox={format!("0 0 {right} {bottom}")} aria-hidden="true">
                { for layout.band.map(band) }
                <g>{ for laid().map(|(it, route)| wire(it, route, pulses)) }</g>
            </svg>
            <ul class="unseen" aria-label={t!("Traffic")}>
                { for wires.iter().filter_map(|it| in_words(it, stage)) }
            </ul>
            <Requests routed={routed.clone()} />
            <div>
                for (route, (effect, ends)) in laid().filter_map(|(it, route)| Some((route, it.fault.as_ref()?))) {
                    <Placed key={ends.each_ref().map(Party::target).join(" ")} at={Rect::between(route.label, route.label)}>
                        <FaultLabel effect={*effect} ends={ends.clone()}
                            names={ends.each_ref().map(|it| it.in_sentence(stage))} />
                    </Placed>
                }
            </div>
        </div>
    }
}

/// Each wire whose ends are laid out, with its route.
pub type Routed = Vec<(Wire, Route)>;

fn route(wires: &[Wire], layout: &Layout) -> Routed {
    let request = |wire: &Wire| {
        let [from, to] = wire.ends.each_ref().map(|port| layout.ports.get(port).copied());
        let words = wire.fault.as_ref().map(|(effect, _)| fault::words(*effect));
        let label = words.map(|words| (width_of(&words), LABEL_HEIGHT));
        let (trunk, keeps_low) = (wire.trunk(), wire.is_internal());
        Some((wire.clone(), Request { from: from?, to: to?, trunk, keeps_low, label }))
    };
    let (wires, requests): (Vec<_>, Vec<_>) = wires.iter().filter_map(request).unzip();
    let routes =
        Router::new(layout.bounds, layout.solids.clone(), layout.zones.clone()).lay_all(&requests);
    wires.into_iter().zip(routes).collect()
}

/// About how wide a label is. A Japanese character is twice as wide as a Latin one.
fn width_of(words: &str) -> f64 {
    1.0 + words.chars().map(|it| if it.is_ascii() { 0.55 } else { 1.0 }).sum::<f64>()
}

fn band(around: Rect) -> Html {
    let Rect { left, top, right, bottom } = around.grown(0.35);
    let [x, y, width, height] =
        [left, top, right - left, bottom - top].map(|it| format!("{it:.2}"));
    html! {
        for class in ["cluster-wire-wash", "cluster-wire-band"] {
            <rect {class} x={x.clone()} y={y.clone()} width={width.clone()} height={height.clone()} rx="0.7" />
        }
    }
}

fn wire(wire: &Wire, route: &Route, pulses: bool) -> Html {
    let traffic = wire.traffic.map(|traffic| match traffic {
        Traffic::Produce => "produce",
        Traffic::Fetch => "fetch",
        Traffic::Replication => "replication",
    });
    let mut backwards = route.points;
    backwards.reverse();
    let is_one_way_cut = matches!(wire.fault, Some((Effect::OneWayCut, _)));
    let passing = [route.points, backwards].into_iter().zip(wire.passed).enumerate();
    let passing = passing.filter(|_| pulses && wire.state == LinkState::Open);
    html! {
        <g key={&*wire.key} class="wire cluster-wire" data-state={wire.state.name()} data-traffic={traffic}
            data-from={wire.ends[0].clone()} data-to={wire.ends[1].clone()}>
            <path class="wire-line" d={line(&route.points)} />
            if traffic.is_some() || is_one_way_cut { <path class="wire-head" d={head(&route.points)} /> }
            if wire.is_two_way { <path class="wire-head" d={head(&backwards)} /> }
            // A new key is a new element, which sets off along the line.
            <g>
                for (way, points, passed) in passing.filter_map(|(way, (points, it))| Some((way, points, it?))) {
                    <path key={format!("{way} {passed}")} class="wire-pulse" d={line(&points)} pathLength="1" />
                }
            </g>
        </g>
    }
}

/// Always the same commands, so that the browser can swing one line into another.
fn line(points: &[Point; 6]) -> String {
    let mut path = format!("M{}", text(points[0]));
    for index in 1..5 {
        let corner = points[index];
        let before = points[..index].iter().rfind(|it| **it != corner).unwrap_or(&corner);
        let after = points[index..].iter().find(|it| **it != corner).unwrap_or(&corner);
        let shortest = [before, after].map(|it| Rect::between(corner, *it).span());
        let radius = CORNER.min(shortest[0] / 2.0).min(shortest[1] / 2.0);
        let (from, to) = (corner.towards(*before, radius), corner.towards(*after, radius));
        // A corner that the last one has already turned adds nothing.
        let curve = if corner == points[index - 1] { [to; 3] } else { [from, corner, to] };
        let [from, corner, to] = curve.map(text);
        path += &format!("L{from}Q{corner} {to}");
    }
    format!("{path}L{}", text(points[5].towards(points[4], 0.1)))
}

fn head(points: &[Point; 6]) -> String {
    let tip = points[5].towards(points[4], 0.15);
    let back = tip.towards(points[4], HEAD);
    let (dx, dy) = ((tip.y - back.y) * 0.55, (tip.x - back.x) * 0.55);
    let [left, right] =
        [1.0, -1.0].map(|side| Point { x: back.x + side * dx, y: back.y - side * dy });
    format!("M{}L{}L{}Z", text(tip), text(left), text(right))
}

fn text(Point { x, y }: Point) -> String {
    format!("{x:.2} {y:.2}")
}

/// An arrow, for a screen reader.
fn in_words(wire: &Wire, stage: &Stage) -> Option<Html> {
    let [from, to] = wire.ends.each_ref().map(|port| match Party::of_port(port) {
        Some(party) => party.in_sentence(stage),
        None => t!("the brokers"),
    });
    let words = match wire.traffic? {
        Traffic::Produce => t!("{from} writes to {to}"),
        Traffic::Fetch => t!("{to} reads from {from}"),
        Traffic::Replication if wire.is_two_way => t!("{from} and {to} copy from each other"),
        Traffic::Replication => t!("{to} copies from {from}"),
    };
    let words = match wire.state {
        LinkState::Open => words,
        LinkState::Saturated | LinkState::Slow => t!("{words}, slowly"),
        LinkState::Stale => t!("{words}, taking it for the leader"),
        LinkState::Held | LinkState::Silent | LinkState::Cut => {
            t!("{words}, but nothing gets through")
        }
    };
    Some(html! { <li>{ words }</li> })
}

#[derive(Properties, PartialEq)]
struct FaultLabelProps {
    effect: Effect,
    ends: [Party; 2],
    names: [String; 2],
}

/// What is wrong with a link. It opens the inspector on that link.
#[component]
fn FaultLabel(FaultLabelProps { effect, ends, names: [one, other] }: &FaultLabelProps) -> Html {
    let (store, access) = (use_store(), use_access());
    let (tone, words) = (fault::tone(*effect).name(), fault::words(*effect));
    let label = t!("Link between {0} and {1}", one, other);
    let told = match effect {
        Effect::OneWayCut => t!("{one} cannot connect to {other}"),
        _ => words.clone(),
    };
    let [a, b] = ends.each_ref().map(Party::target);
    html! {
        if access.can_select {
            <button type="button" class="cluster-fault" data-tone={tone} title={told.clone()} aria-label={label}
                aria-description={told} onclick={store.callback(Action::Select(Selection::Link(a, b)))}>
                { words }
            </button>
        } else {
            <span class="cluster-fault" data-tone={tone} role="img" aria-label={format!("{label}: {told}")}>
                { words }
            </span>
        }
    }
}
