//! Where things are on the stage, for the arrows and requests that run between them.

use super::arrow_keys::all;
use std::collections::HashMap;
use web_sys::{DomRect, Element, HtmlElement};

#[derive(Clone, Copy, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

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
    origin: DomRect,
    /// A slide deck scales its slides.
    zoom: f64,
    elements: HashMap<String, HtmlElement>,
}

impl Ports {
    /// None while `layer`, which lies over its siblings, is not laid out.
    pub fn under(layer: &Element) -> Option<Ports> {
        let origin = layer.get_bounding_client_rect();
        let zoom =
            Some(origin.width() / f64::from(layer.client_width())).filter(|it| it.is_normal())?;
        // A combined node is first on the stage as a broker, and that is the one that stays.
        let ports = all(&layer.parent_element()?, "[data-port]").into_iter().rev();
        let elements = ports.filter_map(|it| Some((it.get_attribute("data-port")?, it))).collect();
        Some(Ports { origin, zoom, elements })
    }

    pub fn bounds(&self, port: &str) -> Option<Bounds> {
        let rect = self.elements.get(port)?.get_bounding_client_rect();
        let start = self.point(rect.left(), rect.top());
        let end = self.point(rect.right(), rect.bottom());
        Some(Bounds { left: start.x, right: end.x, middle: ((start.y + end.y) / 2.0).round() })
    }

    pub fn has(&self, port: &str) -> bool {
        self.elements.contains_key(port)
    }

    /// Where a point of the window is on the layer.
    pub fn point(&self, x: f64, y: f64) -> Point {
        let (x, y) = (x - self.origin.left(), y - self.origin.top());
        Point { x: (x / self.zoom).round(), y: (y / self.zoom).round() }
    }
}
