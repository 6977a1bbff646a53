//! Where things are on the stage, for the arrows and requests that run between them.

use super::arrow_keys::all;
use super::ruler::Ruler;
use std::collections::HashMap;
use web_sys::{Element, HtmlElement};

/// In CSS pixels from the layer's corner.
#[derive(Clone, Copy, PartialEq)]
pub struct Bounds {
    pub left: f64,
    pub right: f64,
    pub middle: f64,
}

/// The elements that have a `data-port`: a process by its name, or the end of a replica's log by
/// its broker and partition.
pub struct Ports {
    ruler: Ruler,
    elements: HashMap<String, HtmlElement>,
}

impl Ports {
    /// None while `layer`, which lies over its siblings, is not laid out.
    pub fn under(layer: &Element) -> Option<Ports> {
        let ruler = Ruler::on(layer)?;
        // A combined node is first on the stage as a broker, and that is the one that stays.
        let ports = all(&layer.parent_element()?, "[data-port]").into_iter().rev();
        let elements = ports.filter_map(|it| Some((it.get_attribute("data-port")?, it))).collect();
        Some(Ports { ruler, elements })
    }

    pub fn bounds(&self, port: &str) -> Option<Bounds> {
        let it = self.ruler.rect(self.elements.get(port)?).map(f64::round);
        Some(Bounds {
            left: it.left,
            right: it.right,
            middle: ((it.top + it.bottom) / 2.0).round(),
        })
    }

    pub fn has(&self, port: &str) -> bool {
        self.elements.contains_key(port)
    }
}
