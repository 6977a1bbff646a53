use gloo::file::{Blob, ObjectUrl};
use wasm_bindgen::prelude::*;
use web_sys::HtmlAnchorElement;

/// Has the browser save a file.
pub fn download(name: &str, contents: impl Into<Blob>) {
    let url = ObjectUrl::from(contents.into());
    let anchor = gloo::utils::document().create_element("a").unwrap_throw();
    let anchor = anchor.unchecked_into::<HtmlAnchorElement>();
    anchor.set_href(&url);
    anchor.set_download(name);
    anchor.click();
}
