//! How tall an element is: as tall as its script will need, and never less than it has been.
//!
//! An element that followed its content would push the page about at every step and every note. So
//! before it is first painted, a copy is drawn at each moment that matters, and measured.

use crate::hooks::{SizeWatch, render_now};
use crate::shell::{App, AppProps};
use crate::store::{Store, StoreHandle};
use gloo::timers::callback::Timeout;
use gloo::utils::{document, window};
use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use wasm_bindgen::prelude::*;
use web_sys::{Element, HtmlElement};
use yew::Renderer;

/// An element that needs this share of the place that was kept for it takes all of that place. A
/// little air is better than a page that moves.
const MOST: f64 = 0.8;
/// A window that is being dragged has a new width on every frame.
const SETTLING_MS: u32 = 200;

pub struct Fit {
    store: StoreHandle,
    host: Element,
    root: HtmlElement,
    /// What it was last measured at, in CSS pixels.
    width: Cell<i32>,
    height: Cell<f64>,
    settling: RefCell<Option<Timeout>>,
    _watch: SizeWatch,
}

impl Fit {
    /// Sizes `root`, in which `store` is drawn, for as long as the result is kept.
    pub fn keep(store: StoreHandle, host: Element, root: HtmlElement) -> Rc<Fit> {
        let fit = Rc::new_cyclic(|fit: &Weak<Fit>| {
            let fit = fit.clone();
            let _watch = SizeWatch::new(&root, move || fit.upgrade().iter().for_each(Fit::follow));
            let (width, height, settling) = Default::default();
            Fit { store, host, root, width, height, settling, _watch }
        });
        fit.measure_afresh();
        fit
    }

    /// Forgets the room that it has needed so far.
    pub fn measure_afresh(&self) {
        render_now();
        self.width.set(self.root.offset_width());
        _ = self.root.style().remove_property("min-height");
        // The page has hidden it.
        if self.width.get() == 0 {
            return self.height.set(0.0);
        }
        let kept = self.kept_place();
        self.hold(0.0);
        let needed = self.unstretched_height().max(self.tallest_moment());
        let takes_place = self.host.has_attribute("rows") || needed >= kept * MOST;
        self.hold(if takes_place { needed.max(kept) } else { needed });
    }

    fn follow(self: &Rc<Fit>) {
        let width = self.root.offset_width();
        if self.width.replace(width) != width {
            let fit = Rc::downgrade(self);
            let measure = move || fit.upgrade().iter().for_each(|fit| fit.measure_afresh());
            self.settling.replace(Some(Timeout::new(SETTLING_MS, measure)));
        } else if f64::from(self.root.offset_height()) > self.height.get() {
            self.hold(self.unstretched_height());
        }
    }

    fn hold(&self, height: f64) {
        self.height.set(height);
        _ = self.root.style().set_property("min-height", &format!("{height}px"));
    }

    /// What highwater.css keeps for it until it loads.
    fn kept_place(&self) -> f64 {
        let style = window().get_computed_style(&self.root).ok().flatten();
        let height = style.and_then(|style| style.get_property_value("min-height").ok());
        js_sys::parse_float(&height.unwrap_or_default()).max(0.0)
    }

    /// Room that the page has given it is the page's to take back.
    fn unstretched_height(&self) -> f64 {
        _ = self.root.style().set_property("align-self", "start");
        let height = self.root.offset_height();
        _ = self.root.style().remove_property("align-self");
        height.into()
    }

    /// The copy has come and gone before the browser paints, or any other script runs.
    fn tallest_moment(&self) -> f64 {
        let Some(mut copy) = self.store.read(Store::copy_of_authored) else { return 0.0 };
        let moments = copy.moments_to_measure();
        let store = StoreHandle::new(copy);
        let room: HtmlElement = document().create_element("div").unwrap_throw().unchecked_into();
        room.set_class_name("root");
        _ = room.style().set_property("position", "fixed");
        _ = room.style().set_property("width", &format!("{}px", self.width.get()));
        _ = self.root.after_with_node_1(&room);
        let heights = moments.into_iter().map(|moment| {
            store.change(|store| store.go_to_moment(moment));
            // A new app each time, because a view measures its room at once only when it is mounted.
            let props = AppProps { store: store.clone() };
            let app = Renderer::<App>::with_root_and_props(room.clone().into(), props).render();
            render_now();
            // Chromium may keep a height from before the views had set their styles. Moving the copy
            // has it laid out afresh.
            _ = self.root.after_with_node_1(&room);
            let height = room.offset_height();
            app.destroy();
            render_now();
            height
        });
        let tallest = heights.max().unwrap_or(0);
        room.remove();
        tallest.into()
    }
}
