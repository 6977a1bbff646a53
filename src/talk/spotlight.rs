//! Dims all of the stage but one node or partition. It knows the stage only by its `data-` marks.

use crate::hooks::use_on_frame;
use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

/// CSS pixels of light around what is lit.
const HALO: f64 = 8.0;
const NODE_MARKS: [&str; 2] = ["data-node", "data-controller"];
const PARTITION_MARK: &str = "data-partition";

/// What can be lit, by its name in the script.
#[derive(Clone, PartialEq)]
pub enum Lit {
    Node(String),
    Partition(String),
}

impl Lit {
    /// What a click on `target` is aimed at. A broker's copy of a partition counts as the broker.
    pub fn at(target: &Element) -> Option<Lit> {
        let named = |mark| target.closest(&format!("[{mark}]")).ok()??.get_attribute(mark);
        let node = NODE_MARKS.into_iter().find_map(named).map(Lit::Node);
        node.or_else(|| named(PARTITION_MARK).map(Lit::Partition))
    }

    /// The nodes of `stage` and then its partitions, each once.
    pub fn all_on(stage: &Element) -> Vec<Lit> {
        let mut all = Vec::new();
        for (lit, _) in marked_on(stage) {
            if !all.contains(&lit) {
                all.push(lit);
            }
        }
        all
    }
}

fn marked_on(stage: &Element) -> impl Iterator<Item = (Lit, Element)> {
    let nodes = NODE_MARKS.into_iter().flat_map(|mark| marked(stage, mark, Lit::Node));
    nodes.chain(marked(stage, PARTITION_MARK, Lit::Partition))
}

fn marked(stage: &Element, mark: &str, lit: fn(String) -> Lit) -> Vec<(Lit, Element)> {
    let Ok(found) = stage.query_selector_all(&format!("[{mark}]")) else { return Vec::new() };
    let elements = (0..found.length()).filter_map(|index| found.item(index)?.dyn_into().ok());
    elements.filter_map(|it: Element| Some((lit(it.get_attribute(mark)?), it))).collect()
}

/// In the stage's own pixels.
#[derive(PartialEq)]
struct Hole {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
}

fn holes_for(lit: &Lit, stage: &Element) -> Vec<Hole> {
    let frame = stage.get_bounding_client_rect();
    // A deck scales its slides with a transform.
    let scale = f64::from(stage.client_width()) / frame.width().max(1.0);
    let parts = marked_on(stage).filter(|(part, _)| part == lit);
    let boxes = parts.map(|(_, element)| element.get_bounding_client_rect());
    (boxes.filter(|rect| rect.width() > 0.0))
        .map(|rect| Hole {
            x: (rect.x() - frame.x()) * scale - HALO,
            y: (rect.y() - frame.y()) * scale - HALO,
            width: rect.width() * scale + 2.0 * HALO,
            height: rect.height() * scale + 2.0 * HALO,
        })
        .collect()
}

#[derive(Properties, PartialEq)]
pub struct SpotlightProps {
    pub lit: Lit,
    pub stage: NodeRef,
}

/// A veil over the stage, with holes that follow what is lit.
#[component]
pub fn Spotlight(SpotlightProps { lit, stage }: &SpotlightProps) -> Html {
    let holes = use_state_eq(Vec::new);
    let (Lit::Node(name) | Lit::Partition(name)) = lit.clone();
    let (lit, stage, set_holes) = (lit.clone(), stage.clone(), holes.setter());
    use_on_frame(move || {
        stage.cast().iter().for_each(|stage| set_holes.set(holes_for(&lit, stage)))
    });
    html! {
        if !holes.is_empty() {
            <svg class="presenter-veil" data-lit={name} aria-hidden="true">
                <mask id="spotlight">
                    <rect width="100%" height="100%" fill="#fff" />
                    for hole in holes.iter() {
                        <rect x={hole.x.to_string()} y={hole.y.to_string()} rx={(2.0 * HALO).to_string()}
                            width={hole.width.to_string()} height={hole.height.to_string()} fill="#000" />
                    }
                </mask>
                <rect width="100%" height="100%" mask="url(#spotlight)" />
            </svg>
        }
    }
}
