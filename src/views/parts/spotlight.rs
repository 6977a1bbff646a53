//! Dims all of a view but what is in the spotlight. It knows the view only by its `data-` marks.

use highwater_analysis::view::topic_and_index;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

use super::arrow_keys::all;
use super::ruler::Ruler;
use crate::hooks::{use_on_frame, use_selector};
use crate::store::Side;
use crate::store::views::Rect;

/// CSS pixels of light around what is lit.
const HALO: f64 = 8.0;
/// Their values are names in the script. A broker's copy of a partition is first of all the broker.
const MARKS: [&str; 5] =
    ["data-node", "data-controller", "data-partition", "data-group", "data-topic"];

/// The name of what a click on `target` is aimed at.
pub fn name_at(target: &Element) -> Option<String> {
    let named = |mark| target.closest(&format!("[{mark}]")).ok()??.get_attribute(mark);
    MARKS.into_iter().find_map(named)
}

/// The names of all that can be lit within `stage`, each once, and the nodes first.
pub fn names_on(stage: &Element) -> Vec<String> {
    let mut names = Vec::new();
    for (name, _) in marked_on(stage) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

fn marked_on(stage: &Element) -> impl Iterator<Item = (String, HtmlElement)> {
    MARKS.into_iter().flat_map(|mark| {
        let marked = all(stage, &format!("[{mark}]")).into_iter();
        marked.filter_map(move |it| Some((it.get_attribute(mark)?, it)))
    })
}

fn holes_for(lit: &[String], view: &Element) -> Vec<Rect> {
    let Some(ruler) = Ruler::on(view) else { return Vec::new() };
    let scrolled = f64::from(view.scroll_top());
    let is_lit = |name: &str| lit.iter().any(|it| it == name);
    let parts = marked_on(view).filter(|(name, element)| {
        let partition = topic_and_index(name).filter(|_| element.has_attribute("data-partition"));
        is_lit(name) || partition.is_some_and(|(topic, _)| is_lit(topic))
    });
    let boxes = parts.map(|(_, element)| ruler.rect(&element)).filter(|it| it.right > it.left);
    let hole = |it: Rect| Rect { top: it.top + scrolled, bottom: it.bottom + scrolled, ..it };
    boxes.map(|it| hole(it).grown(HALO)).collect()
}

/// Only the view scrolls, and never the page that it is in.
fn scroll_to(view: &Element, hole: Rect) {
    let lowest = hole.bottom as i32 - view.client_height();
    view.set_scroll_top(view.scroll_top().max(lowest).min(hole.top as i32));
}

#[derive(Properties, PartialEq)]
pub struct SpotlightProps {
    pub view: NodeRef,
    pub of_compared_run: bool,
}

/// It makes way for whoever inspects something, or asks why.
#[component]
pub fn Spotlight(SpotlightProps { view, of_compared_run }: &SpotlightProps) -> Html {
    let lit = use_selector(|store| {
        let is_on = store.ui.side == Side::Story || store.talk.is_presenting();
        store.run.spotlight.iter().filter(|_| is_on).cloned().collect::<Vec<_>>()
    });
    let mask = if *of_compared_run { "compared-spotlight" } else { "spotlight" };
    html! { if !lit.is_empty() { <Veil key={lit.join(",")} lit={lit.clone()} {view} {mask} /> } }
}

#[derive(Properties, PartialEq)]
struct VeilProps {
    lit: Vec<String>,
    view: NodeRef,
    /// An id that is its own.
    mask: &'static str,
}

/// A veil over the view, with holes that follow what is lit.
#[component]
fn Veil(VeilProps { lit, view, mask }: &VeilProps) -> Html {
    let measured = use_state_eq(|| (Vec::new(), 0));
    let (names, node, set_measured) = (lit.clone(), view.clone(), measured.setter());
    use_on_frame(move || {
        let Some(view) = node.cast::<Element>() else { return };
        set_measured.set((holes_for(&names, &view), view.scroll_height()));
    });
    let (holes, height) = &*measured;
    let (view, first) = (view.clone(), holes.first().copied());
    use_effect_with(first.is_some(), move |_| {
        view.cast().zip(first).iter().for_each(|(view, hole)| scroll_to(view, *hole));
    });
    html! {
        if !holes.is_empty() {
            <svg class="view-veil" data-lit={lit.join(",")} aria-hidden="true">
                <mask id={*mask}>
                    <rect width="100%" height={height.to_string()} fill="#fff" />
                    for hole in holes.iter() {
                        <rect x={hole.left.to_string()} y={hole.top.to_string()} rx={(2.0 * HALO).to_string()}
                            width={(hole.right - hole.left).to_string()} height={(hole.bottom - hole.top).to_string()}
                            fill="#000" />
                    }
                </mask>
                <rect width="100%" height={height.to_string()} mask={format!("url(#{mask})")} />
            </svg>
        }
    }
}
