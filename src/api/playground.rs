//! A store and the Yew app that shows it. www/mount.js wraps it.

use super::fit::Fit;
use super::run::Run;
use super::{Failure, RealTime, to_js};
use crate::shell::{self, App, AppProps};
use crate::store::talk::TalkAction;
use crate::store::{Action, Store, StoreHandle, Subscription};
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use web_sys::Element;
use yew::{AppHandle, Renderer};

#[wasm_bindgen]
pub struct Playground {
    pub(super) store: StoreHandle,
    app: Option<AppHandle<App>>,
    subscription: Option<Subscription>,
    pub(super) fit: Option<Rc<Fit>>,
}

impl Playground {
    pub(super) fn of(store: StoreHandle) -> Playground {
        Playground { store, app: None, subscription: None, fit: None }
    }
}

#[wasm_bindgen]
impl Playground {
    /// The stand-alone page: on the run that its address names, that its tab had, or the opening scene.
    #[wasm_bindgen(js_name = forPage)]
    pub async fn for_page() -> Playground {
        let store = StoreHandle::new(Store::page(Rc::new(RealTime)));
        shell::load_language(&store, shell::chosen_language()).await;
        shell::resume_visit(&store);
        Playground::of(store)
    }

    /// Draws it inside `root`. `on_change` must not call back into the wasm until it has returned.
    pub fn mount(&mut self, root: Element, on_change: js_sys::Function) {
        self.subscription = Some(self.store.on_change(move || _ = on_change.call0(&JsValue::NULL)));
        let props = AppProps { store: self.store.clone() };
        self.app = Some(Renderer::with_root_and_props(root, props).render());
    }

    /// Empties the root. The run lives until every handle on it has been freed too.
    pub fn destroy(self) {
        self.app.into_iter().for_each(AppHandle::destroy);
    }

    #[wasm_bindgen(js_name = openRun)]
    pub fn open_run(&self) -> Run {
        Run::of(self.store.clone())
    }

    /// Grows whenever the script changes.
    pub fn revision(&self) -> u32 {
        self.store.read(Store::revision)
    }

    /// Without its secrets.
    pub fn script(&self) -> String {
        self.store.read(Store::shareable_script)
    }

    #[wasm_bindgen(js_name = isPlaying)]
    pub fn is_playing(&self) -> bool {
        self.store.read(|store| store.run.player.playing)
    }

    #[wasm_bindgen(js_name = setPlaying)]
    pub fn set_playing(&self, playing: bool) {
        self.store.dispatch(TalkAction::SetPlaying(playing));
    }

    /// Also draws whatever a [`Run`] has changed.
    #[wasm_bindgen(js_name = setResting)]
    pub fn set_resting(&self, is_resting: bool) {
        self.store.dispatch(Action::SetResting(is_resting));
    }

    pub fn reset(&self) {
        self.store.dispatch(Action::Reset);
    }

    /// The step in view, or null if the script has no captions.
    pub fn position(&self) -> JsValue {
        to_js(&self.store.read(|store| store.talk.position()))
    }

    /// Counted from 0.
    #[wasm_bindgen(js_name = goToStep)]
    pub fn go_to_step(&self, index: usize) {
        self.store.dispatch(TalkAction::GoTo(index));
    }

    pub fn present(&self) {
        self.store.dispatch(TalkAction::Present);
    }

    /// Throws if the run has come to a line of the element's own script that is refused.
    #[wasm_bindgen(js_name = checkScript)]
    pub fn check_script(&self) -> Result<(), Failure> {
        self.store.read(Store::authored_refusal).map_or(Ok(()), |refusal| Err(refusal.into()))
    }
}
