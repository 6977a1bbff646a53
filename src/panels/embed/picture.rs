//! The stage as an SVG or PNG file.

use crate::hooks::use_language;
use crate::widgets::{Button, Refusal, download};
use gloo::file::Blob;
use wasm_bindgen::prelude::*;
use web_sys::Element;
use yew::prelude::*;

#[wasm_bindgen(raw_module = "../picture.js")]
extern "C" {
    #[wasm_bindgen(catch, js_name = stageAsSVG)]
    fn stage_as_svg(root: &Element) -> Result<String, JsValue>;

    #[wasm_bindgen(catch, js_name = asPNG)]
    async fn as_png(svg: &str) -> Result<JsValue, JsValue>;
}

#[component]
pub fn SavePicture() -> Html {
    use_language();
    let node = use_node_ref();
    let (svg, has_failed) = (use_state(|| AttrValue::Static("")), use_state(|| false));
    // At once, since the stage plays on behind the dialog.
    use_effect_with(node.clone(), {
        let (svg, has_failed) = (svg.setter(), has_failed.setter());
        move |node| match trace_stage(node) {
            Some(traced) => svg.set(traced.into()),
            None => has_failed.set(true),
        }
    });
    let save_svg = Callback::from({
        let svg = (*svg).clone();
        move |_| download("highwater.svg", Blob::new_with_options(&*svg, Some("image/svg+xml")))
    });
    let save_png = Callback::from({
        let (svg, has_failed) = ((*svg).clone(), has_failed.setter());
        move |_| {
            let (svg, has_failed) = (svg.clone(), has_failed.clone());
            yew::platform::spawn_local(async move {
                match as_png(&svg).await {
                    Ok(png) => download("highwater.png", png.unchecked_into::<web_sys::Blob>()),
                    Err(_) => has_failed.set(true),
                }
            });
        }
    });
    html! {
        <section ref={node}>
            <h3>{ t!("For a README or a slide") }</h3>
            <p class="note">{ t!("The page's stage, as it was when you opened this.") }</p>
            <div class="dialog-row">
                <Button disabled={svg.is_empty()} onclick={save_svg}>{ t!("Save SVG") }</Button>
                <Button disabled={svg.is_empty()} onclick={save_png}>{ t!("Save PNG") }</Button>
            </div>
            <Refusal reason={has_failed.then(|| t!("This browser could not draw the picture."))} />
        </section>
    }
}

/// The stage of the playground that `node` is in.
fn trace_stage(node: &NodeRef) -> Option<String> {
    stage_as_svg(&node.cast::<Element>()?.closest(".root").ok()??).ok()
}
