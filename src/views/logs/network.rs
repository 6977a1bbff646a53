//! A map of the links between processes: clients, brokers and controllers, from left to right.

use crate::format::{self, process_name_in_sentence};
use crate::hooks::{use_selector, use_store};
use crate::store::{Action, Selection, Side};
use crate::views::parts::access::activates;
use crate::views::parts::flag;
use crate::views::parts::tag::is_still;
use crate::widgets::Button;
use highwater_script::view::{Kind, LinkFault, Process, Stage};
use yew::prelude::*;

const WIDTH: i32 = 620;
const MIN_HEIGHT: i32 = 130;
const ROW: i32 = 40;
const LONGEST_NAME: usize = 10;
/// Past this many processes, only faulty links and those of a chosen process are drawn.
const UNCROWDED: usize = 14;

#[derive(Clone, Copy, PartialEq)]
enum Tier {
    Clients,
    Brokers,
    Controllers,
}

#[derive(Clone, PartialEq)]
struct Place {
    process: Process,
    tier: Tier,
    x: i32,
    y: i32,
}

#[derive(Clone, PartialEq)]
struct Map {
    places: Vec<Place>,
    height: i32,
    faults: Vec<LinkFault>,
}

#[component]
pub fn Network() -> Html {
    let store = use_store();
    let map = use_selector(|store| Map::of(store.stage()));
    let side = use_selector(|store| store.ui.side.clone());
    let chosen = use_state(|| None::<String>);
    let links = map.links(chosen.as_deref());
    let link = |&(a, b, fault): &(&Place, &Place, Option<&LinkFault>)| {
        let selection = Selection::Link(a.process.name.clone(), b.process.name.clone());
        let is_selected = side == Side::Inspector(selection.clone());
        link(a, b, fault, is_selected, store.callback(Action::Select(selection)))
    };
    let node = |place: &Place| {
        let (chosen, name) = (chosen.clone(), place.process.name.clone());
        let is_chosen = chosen.as_ref() == Some(&name);
        node(
            place,
            is_chosen,
            Callback::from(move |()| chosen.set((!is_chosen).then(|| name.clone()))),
        )
    };
    html! {
        <div class="network" role="group" aria-label={t!("Network")}>
            <div class="network-head">
                <span class="note">{ t!("Pick a link to cut, slow or heal it") }</span>
                <Button disabled={map.faults.is_empty()} onclick={store.callback(Action::Act("heal".into()))}>
                    { t!("Heal all") }
                </Button>
            </div>
            <svg class="network-map" viewBox={format!("0 0 {WIDTH} {}", map.height)}>
                <g>{ for links.iter().map(link) }</g>
                // After the links, so that no link crosses a label.
                <g aria-hidden="true">
                    { for links.iter().filter_map(|&(a, b, fault)| Some(label(a, b, fault?))) }
                </g>
                <g>{ for map.places.iter().map(node) }</g>
            </svg>
        </div>
    }
}

impl Map {
    fn of(stage: &Stage) -> Map {
        let tier_of = |process: &Process| match process.kind {
            Kind::Producer | Kind::Consumer | Kind::Processor => Some(Tier::Clients),
            Kind::Broker => Some(Tier::Brokers),
            // A combined node is on the map once, as a broker.
            Kind::Controller if stage.brokers.iter().any(|it| it.process.name == process.name) => {
                None
            }
            Kind::Controller => Some(Tier::Controllers),
        };
        let tiers = [(Tier::Clients, 54), (Tier::Brokers, 250), (Tier::Controllers, 510)].map(
            |(tier, x)| {
                let members = stage.processes().into_iter().filter(|it| tier_of(it) == Some(tier));
                (tier, x, members.collect::<Vec<_>>())
            },
        );
        let height =
            tiers.iter().map(|(.., members)| members.len() as i32 * ROW).fold(MIN_HEIGHT, i32::max);
        let mut places = Vec::new();
        for (tier, left, members) in tiers {
            for (index, process) in (0..).zip(&members) {
                // Staggered, so that links within a tier are lines of their own.
                let x = left + if tier != Tier::Clients && index % 2 == 1 { 76 } else { 0 };
                let y = (height + 20) * (2 * index + 1) / (2 * members.len() as i32) - 10;
                // Without its countdown, so that the map is not drawn again as that runs.
                let process = Process { countdown: None, ..Process::clone(process) };
                places.push(Place { process, tier, x, y });
            }
        }
        Map { places, height, faults: stage.faults.clone() }
    }

    /// The faulty links, and the others of the `chosen` process or, without one, of all.
    fn links(&self, chosen: Option<&str>) -> Vec<(&Place, &Place, Option<&LinkFault>)> {
        let chosen = chosen.filter(|name| self.places.iter().any(|it| it.process.name == *name));
        let mut links = Vec::new();
        for (index, a) in self.places.iter().enumerate() {
            // Clients talk to brokers alone.
            let peers = self.places[index + 1..].iter();
            for b in peers.filter(|b| a.tier != Tier::Clients || b.tier == Tier::Brokers) {
                let is_end = |name: &str| a.process.name == name || b.process.name == name;
                let fault = self.faults.iter().find(|it| is_end(&it.a) && is_end(&it.b));
                if fault.is_some() || chosen.map_or(self.places.len() <= UNCROWDED, is_end) {
                    links.push((a, b, fault));
                }
            }
        }
        links
    }
}

/// Its `data-state`, and that in words.
fn wording(fault: &LinkFault) -> (&'static str, String) {
    if fault.cut { ("cut", t!("cut")) } else { ("slow", format::duration(fault.delay_ms)) }
}

fn link(
    a: &Place,
    b: &Place,
    fault: Option<&LinkFault>,
    is_selected: bool,
    press: Callback<()>,
) -> Html {
    let (state, words) = fault.map(wording).unzip();
    let line = format!("M{} {}L{} {}", a.x, a.y, b.x, b.y);
    let [from, to] = [a, b].map(|end| process_name_in_sentence(&end.process));
    html! {
        <g key={format!("{} {}", a.process.name, b.process.name)} class="network-link" role="button"
            tabindex="0"
            aria-label={t!("Link between {0} and {1}", from, to)} aria-description={words}
            data-state={state.unwrap_or("healthy")} data-selected={flag(is_selected)}
            onclick={press.reform(|_| ())} onkeydown={on_activation(press)}>
            <path class="network-reach" d={line.clone()} />
            <path class="network-wire" d={line} />
        </g>
    }
}

fn label(a: &Place, b: &Place, fault: &LinkFault) -> Html {
    let (state, words) = wording(fault);
    let (x, y) = ((a.x + b.x) / 2, (a.y + b.y) / 2);
    html! {
        <text class="network-label" data-state={state} x={x.to_string()} y={y.to_string()}>{ words }</text>
    }
}

fn node(place: &Place, is_chosen: bool, press: Callback<()>) -> Html {
    let process = &place.process;
    let outline = match place.tier {
        Tier::Clients => "M-37-13h74a13 13 0 0 1 0 26h-74a13 13 0 0 1 0-26z",
        Tier::Brokers => "M-17-13h34q5 0 5 5v16q0 5-5 5h-34q-5 0-5-5v-16q0-5 5-5z",
        Tier::Controllers => "M-24 0l9-14h30l9 14-9 14h-30z",
    };
    html! {
        <g key={&*process.name} class="network-node" role="button" tabindex="0"
            transform={format!("translate({} {})", place.x, place.y)} data-still={flag(is_still(process))}
            aria-label={t!("Show only the links of {0}", process_name_in_sentence(process))}
            aria-pressed={is_chosen.to_string()} onclick={press.reform(|_| ())}
            onkeydown={on_activation(press)}>
            <path d={outline} />
            <text>{ process.name.chars().take(LONGEST_NAME).collect::<String>() }</text>
        </g>
    }
}

/// SVG has no buttons, so Enter and Space are handled here.
fn on_activation(press: Callback<()>) -> Callback<KeyboardEvent> {
    Callback::from(move |key: KeyboardEvent| {
        if activates(&key) {
            key.prevent_default();
            press.emit(());
        }
    })
}
