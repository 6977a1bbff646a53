//! Where the browser has put things, in em from the board's corner.

use crate::hooks::{use_size, use_style};
use crate::store::views::Rect;
use crate::views::parts::arrow_keys::all;
use crate::views::parts::ruler::Ruler;
use std::collections::BTreeMap;
use std::rc::Rc;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

/// What no wire may run through.
const SOLID: &str = "[data-solid], .pill-body, .pill-notes > *";

#[derive(Clone, Default, PartialEq)]
pub struct Layout {
    pub bounds: Rect,
    /// The elements that have a `data-port`, by its value.
    pub ports: BTreeMap<String, Rect>,
    pub solids: Vec<Rect>,
    pub zones: Vec<Rect>,
    /// Round all that has a `data-banded`.
    pub band: Option<Rect>,
}

/// Measures `board` after each render. The result is the same `Rc` until something has moved.
#[hook]
pub fn use_layout(board: NodeRef) -> Rc<Layout> {
    let (layout, em) = (use_state_eq(Rc::<Layout>::default), use_size(board.clone()).em);
    let known = layout.clone();
    use_effect(move || {
        let measured = board.cast().and_then(|board| measure(&board, em));
        if let Some(measured) = measured.filter(|it| it != &**known) {
            known.set(Rc::new(measured));
        }
    });
    (*layout).clone()
}

fn measure(board: &Element, em: f64) -> Option<Layout> {
    let ruler = Ruler::on(board).filter(|_| em > 0.0)?;
    // Rounded, so that scrolling by a fraction of a pixel is not taken for a move.
    let rect = |element: &Element| ruler.rect(element).map(|it| (it / em * 50.0).round() / 50.0);
    let port = |it: &HtmlElement| Some((it.get_attribute("data-port")?, rect(it)));
    Some(Layout {
        bounds: rect(board),
        ports: all(board, "[data-port]").iter().filter_map(port).collect(),
        solids: all(board, SOLID).iter().map(|it| rect(it)).collect(),
        zones: all(board, "[data-zone]").iter().map(|it| rect(it)).collect(),
        band: all(board, "[data-banded]").iter().map(|it| rect(it)).reduce(Rect::with),
    })
}

#[derive(Properties, PartialEq)]
pub struct PlacedProps {
    /// One without a size centres its children on that point.
    pub at: Rect,
    pub children: Html,
}

/// Something that lies over the board.
#[component]
pub fn Placed(PlacedProps { at, children }: &PlacedProps) -> Html {
    let node = use_style([
        ("left", format!("{}em", at.left)),
        ("top", format!("{}em", at.top)),
        ("width", format!("{}em", at.right - at.left)),
        ("height", format!("{}em", at.bottom - at.top)),
    ]);
    html! { <div ref={node} class="cluster-placed">{ children.clone() }</div> }
}
