//! The moment in view, as an SVG or PNG file.

use crate::hooks::use_language;
use crate::widgets::{Button, Refusal, download};
use gloo::file::Blob;
use wasm_bindgen::prelude::*;
use web_sys::Element;
use yew::prelude::*;

#[wasm_bindgen(raw_module = "../picture.js")]
extern "C" {
    /// Paints the stage on `canvas`, and returns the same picture as SVG.
    #[wasm_bindgen(catch, js_name = takeStill)]
    fn take_still(root: &Element, canvas: &Element) -> Result<String, JsValue>;

    #[wasm_bindgen(catch, js_name = asPNG)]
    async fn as_png(canvas: &Element) -> Result<JsValue, JsValue>;
}

#[derive(Properties, PartialEq)]
pub struct SaveStillProps {
    /// A film is showing in the preview's place.
    pub is_covered: bool,
}

#[component]
pub fn SaveStill(&SaveStillProps { is_covered }: &SaveStillProps) -> Html {
    use_language();
    let canvas = use_node_ref();
    let (svg, has_failed) = (use_state(|| AttrValue::Static("")), use_state(|| false));
    use_effect_with(canvas.clone(), {
        let (svg, has_failed) = (svg.setter(), has_failed.setter());
        move |canvas| match trace_stage(canvas) {
            Some(traced) => svg.set(traced.into()),
            None => has_failed.set(true),
        }
    });
    let save_svg = Callback::from({
        let svg = (*svg).clone();
        move |_| download("highwater.svg", Blob::new_with_options(&*svg, Some("image/svg+xml")))
    });
    let save_png = Callback::from({
        let (canvas, has_failed) = (canvas.clone(), has_failed.setter());
        move |_| {
            let (Some(canvas), has_failed) = (canvas.cast(), has_failed.clone()) else { return };
            yew::platform::spawn_local(async move {
                match as_png(&canvas).await {
                    Ok(png) => download("highwater.png", png.unchecked_into::<web_sys::Blob>()),
                    Err(_) => has_failed.set(true),
                }
            });
        }
    });
    html! {
        <>
            <canvas ref={canvas} class="film-preview" hidden={is_covered} role="img"
                aria-label={t!("The stage at this moment")} />
            <section class="film-still">
                <h3>{ t!("This moment") }</h3>
                <div class="dialog-row">
                    <Button disabled={svg.is_empty()} onclick={save_svg}>{ t!("Save SVG") }</Button>
                    <Button disabled={svg.is_empty()} onclick={save_png}>{ t!("Save PNG") }</Button>
                </div>
                <Refusal reason={has_failed.then(|| t!("This browser could not draw the picture."))} />
            </section>
        </>
    }
}

/// The stage of the playground that `canvas` is in.
fn trace_stage(canvas: &NodeRef) -> Option<String> {
    let canvas = canvas.cast::<Element>()?;
    take_still(&canvas.closest(".root").ok()??, &canvas).ok()
}
