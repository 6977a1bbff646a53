//! What each mark of the view in force means.

use highwater_syntax::{Colouring, View};
use yew::prelude::*;

use super::parts::flag;
use super::{ColourBy, cluster, groups, logs, metrics, quorum};
use crate::glossary::Term;
use crate::hooks::{use_selector, use_store};
use crate::states::Tone;
use crate::store::Store;
use crate::store::views::{LinkState, is_network_slow};

/// A sample of a mark, and what it means.
pub type Entry = (Html, String);

#[component]
pub fn Legend() -> Html {
    let store = use_store();
    let stage = use_selector(|store| store.stage().clone());
    let entries = match stage.view {
        View::Logs => logs::marks(&stage),
        View::Cluster => cluster::marks(),
        View::Quorum => quorum::marks(),
        View::Metrics => metrics::marks(),
        View::Groups => groups::marks(&store.read(|store| store.groups_cast(false).legend())),
    };
    let tells_page_cache = use_selector(Store::tells_page_cache);
    let draws_records = matches!(stage.view, View::Logs | View::Groups);
    let by_key = stage.keys.colouring != Colouring::Epochs;
    html! {
        <ul class="legend" aria-label={t!("Legend")} data-cache-told={flag(tells_page_cache)}>
            // A run without keys has nothing to switch to.
            if draws_records && (by_key || !stage.keys.named.is_empty()) {
                <li class="legend-choice">{ t!("Colour by") }<ColourBy /></li>
            }
            for (sample, words) in entries {
                <li><span class="legend-sample" aria-hidden="true">{ sample }</span><Term text={words} /></li>
            }
            if draws_records && stage.groups.iter().any(|group| group.is_share) {
                <li>{ t!("The number is the delivery count") }</li>
            }
            if is_network_slow(&stage) {
                <li>{ t!("Network slowed to {0} ms or more a hop", stage.latency_ms) }</li>
            }
        </ul>
    }
}

/// The arrows of clients, and how they look when something is in their way.
pub fn arrows() -> [Entry; 8] {
    let arrows = [
        (Tone::Info, LinkState::Open, t!("A producer writes")),
        (Tone::Good, LinkState::Open, t!("A consumer reads")),
        (Tone::Plain, LinkState::Stale, t!("To an old leader")),
        (Tone::Plain, LinkState::Silent, t!("One end is down or frozen")),
        (Tone::Plain, LinkState::Saturated, t!("A link on the way is saturated")),
        (Tone::Plain, LinkState::Held, t!("A request is held, or TCP waits to try again")),
        (Tone::Plain, LinkState::Slow, t!("The link is slowed")),
        (Tone::Plain, LinkState::Cut, t!("The link is cut")),
    ];
    arrows.map(|(tone, state, words)| (arrow(tone, state.name()), words))
}

/// A short stretch of a wire in this `state`. It has the colour of `tone` while nothing is wrong.
pub fn arrow(tone: Tone, state: &'static str) -> Html {
    html! {
        <svg class="legend-arrow" viewBox="0 0 2 1" data-tone={tone.name()}>
            <g class="wire" data-state={state}>
                <path class="wire-line" d="M.1.5h1.3" />
                <path class="wire-head" d="m1.4.2.5.3-.5.3z" />
            </g>
        </svg>
    }
}
