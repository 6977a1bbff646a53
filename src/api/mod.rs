//! What JavaScript sees. Any number of playgrounds and engines can share the one wasm instance.
//!
//! A call that fails throws a [`Failure`]. Moments are simulated milliseconds.

mod element;
mod fit;
mod playground;
mod run;
mod source;

use std::cell::RefCell;

use highwater_session::rewrite::without_secrets;
use highwater_session::timeline::Timeline;
use highwater_wording::language::Language;
use serde::Serialize;
use wasm_bindgen::prelude::*;

use crate::store::link::{self, Link};
use crate::store::{Clock, Refused};
use crate::{assets, shell};

thread_local! {
    /// A panic spoils the memory that all playgrounds share, so there is one listener for all.
    static ON_PANIC: RefCell<Option<js_sys::Function>> = const { RefCell::new(None) };
}

#[wasm_bindgen(js_name = onPanic)]
pub fn on_panic(listener: js_sys::Function) {
    ON_PANIC.set(Some(listener));
    yew::set_custom_panic_hook(Box::new(|panic| {
        console_error_panic_hook::hook(panic);
        if let Some(listener) = ON_PANIC.take() {
            _ = listener.call1(&JsValue::NULL, &panic.to_string().into());
        }
    }));
}

#[wasm_bindgen]
extern "C" {
    /// Browsers and Node both have it.
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    fn performance_now() -> f64;
}

struct RealTime;

impl Clock for RealTime {
    fn now_ms(&self) -> f64 {
        performance_now()
    }
}

/// `Failure` in www/failure.js.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Failure {
    /// A script cannot run.
    Refused {
        #[serde(flatten)]
        refusal: Refused,
        /// The script, where JavaScript has not seen it.
        script: Option<String>,
    },
    /// An element's attributes or contents are wrong, or an address is.
    Misplaced { message: String },
}

impl From<Refused> for Failure {
    fn from(refusal: Refused) -> Failure {
        Failure::Refused { refusal, script: None }
    }
}

impl From<String> for Failure {
    fn from(message: String) -> Failure {
        Failure::Misplaced { message }
    }
}

impl From<Failure> for JsValue {
    fn from(failure: Failure) -> JsValue {
        to_js(&failure)
    }
}

fn to_js(value: &impl Serialize) -> JsValue {
    value.serialize(&serde_wasm_bindgen::Serializer::json_compatible()).unwrap_throw()
}

#[derive(Serialize)]
struct FramedRun {
    script: String,
    at: u64,
}

/// The run in the address of embed.html, or null if the address names a lesson.
#[wasm_bindgen(js_name = readFrameAddress)]
pub async fn read_frame_address(address: String) -> Result<JsValue, Failure> {
    let fields = link::fields(&address);
    let named = fields.get("language").map(|tag| Language::from_tag(tag).unwrap_or_default());
    let language = named.unwrap_or_else(shell::browser_language);
    _ = gloo::utils::document_element().set_attribute("lang", language.tag());
    // Without its catalogue, the failures below are in English.
    _ = assets::load_language(language).await;
    language.make_current();
    match Link::decode(&address).map_err(|error| error.to_string())? {
        Some(Link { script, scene, at, .. }) => {
            // The moment is counted in its scene, so a link into a later one gives that one alone.
            let script = if scene > 0 { scene_alone(&script, scene)? } else { script };
            Ok(to_js(&FramedRun { script: without_secrets(&script), at }))
        }
        None if fields.contains_key("lesson") => Ok(JsValue::NULL),
        None => {
            Err(t!("This address holds no run. Copy one from Highwater's Embed button.").into())
        }
    }
}

fn scene_alone(script: &str, scene: usize) -> Result<String, Refused> {
    let mut timeline = Timeline::new(script)?;
    timeline.open_scene(scene);
    Ok(timeline.session().scene_script().into())
}
