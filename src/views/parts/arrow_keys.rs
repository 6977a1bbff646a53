//! The keyboard's way to the many small things on the stage: one tab stop, and then arrow keys.

use super::access::is_within;
use crate::hooks::use_store;
use crate::store::Playback;
use crate::widgets::Button;
use wasm_bindgen::JsCast;
use web_sys::{DomRect, Element, HtmlElement};
use yew::prelude::*;

const ASKABLE: &str = "[data-ask]";
/// A set of buttons of which only one is a tab stop.
const BUTTON_SET: &str = "[data-arrow-keys]";
/// A step to the side counts as this many steps ahead.
const SIDEWAYS: f64 = 4.0;

/// Out of sight until it has the focus.
#[component]
pub fn PickButton() -> Html {
    let store = use_store();
    let onclick = Callback::from(move |click: MouseEvent| {
        store.dispatch(Playback::Pause);
        let stage = closest(&click.target_unchecked_into(), ".view");
        if let Some(first) = stage.and_then(|stage| all(&stage, ASKABLE).into_iter().next()) {
            _ = first.focus();
        }
    });
    html! {
        <Button class="view-pick" {onclick}>
            { t!("Ask why about any part: Enter, then arrow keys and Enter. Esc leaves.") }
        </Button>
    }
}

pub fn follow_arrow_keys(event: KeyboardEvent) {
    let is_chord = event.alt_key() || event.ctrl_key() || event.meta_key();
    if let Some(next) = destination(&event).filter(|_| !is_chord) {
        event.prevent_default();
        event.stop_propagation();
        _ = next.focus();
    }
}

/// At an edge, the focus stays where it is.
fn destination(event: &KeyboardEvent) -> Option<HtmlElement> {
    let from: HtmlElement = event.target_dyn_into()?;
    let stage = closest(&from, ".view")?;
    let is_picking = is_within(event, ASKABLE);
    let direction = match event.key().as_str() {
        "Escape" if is_picking => return all(&stage, ".view-pick").pop(),
        "ArrowLeft" => (-1.0, 0.0),
        "ArrowRight" => (1.0, 0.0),
        "ArrowUp" => (0.0, -1.0),
        "ArrowDown" => (0.0, 1.0),
        _ => return None,
    };
    let candidates = match is_picking {
        true => all(&stage, ASKABLE),
        false => all(&closest(&from, BUTTON_SET)?, "button"),
    };
    let start = from.get_bounding_client_rect();
    let reachable = candidates.into_iter().filter_map(|candidate| {
        Some((distance(&start, &candidate.get_bounding_client_rect(), direction)?, candidate))
    });
    Some(reachable.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(from, |(_, nearest)| nearest))
}

fn distance(from: &DomRect, to: &DomRect, (dx, dy): (f64, f64)) -> Option<f64> {
    let x = to.left() - from.left();
    let y = (to.top() + to.bottom() - from.top() - from.bottom()) / 2.0;
    if to.width() == 0.0 {
        None
    } else if dx == 0.0 {
        // Up and down go to the very next line, so that none is out of reach.
        (y * dy > from.height() / 2.0).then(|| y * dy + x.abs() / 100.0)
    } else {
        (x * dx > 0.0 && y.abs() < from.height()).then(|| x * dx + SIDEWAYS * y.abs())
    }
}

fn closest(element: &Element, selector: &str) -> Option<Element> {
    element.closest(selector).ok().flatten()
}

/// The elements within `parent` that match `selector`.
pub fn all(parent: &Element, selector: &str) -> Vec<HtmlElement> {
    let Ok(nodes) = parent.query_selector_all(selector) else { return Vec::new() };
    (0..nodes.length()).filter_map(|index| nodes.get(index)?.dyn_into().ok()).collect()
}
