//! Styles that are computed. A strict content security policy forbids `style` attributes.

use web_sys::HtmlElement;
use yew::prelude::*;

/// A ref that gives its HTML element these CSS properties.
#[hook]
pub fn use_style<const N: usize>(properties: [(&'static str, String); N]) -> NodeRef {
    let node = use_node_ref();
    use_effect_with((node.clone(), properties), |(node, properties)| {
        let Some(element) = node.cast::<HtmlElement>() else { return };
        for (name, value) in properties {
            _ = element.style().set_property(name, value);
        }
    });
    node
}
