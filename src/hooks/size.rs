//! How much room an element has.

use gloo::utils::window;
use wasm_bindgen::prelude::*;
use web_sys::{Element, ResizeObserver};
use yew::prelude::*;

/// In CSS pixels. All zero until the element has been measured.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Size {
    pub width: f64,
    pub height: f64,
    /// The element's font size.
    pub em: f64,
}

/// The inner size of `node`, which must be in the component's first render and stay there.
#[hook]
pub fn use_size(node: NodeRef) -> Size {
    let size = use_state_eq(Size::default);
    let setter = size.setter();
    use_effect_with(node, move |node| {
        let element = node.cast::<Element>().expect("the node is rendered before its effect");
        setter.set(measure(&element));
        let measured = element.clone();
        let watch = SizeWatch::new(&element, move || setter.set(measure(&measured)));
        move || drop(watch)
    });
    *size
}

/// Tells of each change of an element's size, until it is dropped.
pub struct SizeWatch {
    observer: ResizeObserver,
    _on_resize: Closure<dyn Fn()>,
}

impl SizeWatch {
    pub fn new(element: &Element, on_resize: impl Fn() + 'static) -> SizeWatch {
        let on_resize = Closure::<dyn Fn()>::new(on_resize);
        let observer = ResizeObserver::new(on_resize.as_ref().unchecked_ref()).unwrap_throw();
        observer.observe(element);
        SizeWatch { observer, _on_resize: on_resize }
    }
}

impl Drop for SizeWatch {
    fn drop(&mut self) {
        self.observer.disconnect();
    }
}

fn measure(element: &Element) -> Size {
    let style = window().get_computed_style(element).ok().flatten();
    let font_size = style.and_then(|style| style.get_property_value("font-size").ok());
    Size {
        width: element.client_width().into(),
        height: element.client_height().into(),
        em: js_sys::parse_float(&font_size.unwrap_or_default()).max(0.0),
    }
}
