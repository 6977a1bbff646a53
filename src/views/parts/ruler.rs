//! Where the browser has laid things out.

use crate::store::views::{Point, Rect};
use web_sys::{DomRect, Element};

/// Measures in an element's own CSS pixels, from its corner.
pub struct Ruler {
    origin: DomRect,
    /// A slide deck scales its slides.
    zoom: f64,
}

impl Ruler {
    /// None while `element` is not laid out.
    pub fn on(element: &Element) -> Option<Ruler> {
        let origin = element.get_bounding_client_rect();
        let zoom = origin.width() / f64::from(element.client_width());
        zoom.is_normal().then_some(Ruler { origin, zoom })
    }

    /// Of a point in the window.
    pub fn point(&self, x: f64, y: f64) -> Point {
        Point { x: (x - self.origin.left()) / self.zoom, y: (y - self.origin.top()) / self.zoom }
    }

    pub fn rect(&self, element: &Element) -> Rect {
        let it = element.get_bounding_client_rect();
        Rect::between(self.point(it.left(), it.top()), self.point(it.right(), it.bottom()))
    }
}
