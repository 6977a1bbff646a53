//! What a `<kafka-playground>`'s attributes ask for.

use std::rc::Rc;

use highwater_session::rewrite::without_secrets;
use highwater_wording::language::Language;
use wasm_bindgen::prelude::*;
use web_sys::{Element, HtmlElement};

use super::fit::Fit;
use super::playground::Playground;
use super::source::{lesson_of, read_script, read_translation};
use super::{Failure, RealTime};
use crate::store::course::is_about_the_quorum;
use crate::store::talk::TalkAction;
use crate::store::{Action, Authored, Options, Store, StoreHandle};
use crate::{assets, shell};

#[wasm_bindgen]
impl Playground {
    #[wasm_bindgen(js_name = forElement)]
    pub async fn for_element(host: Element) -> Result<Playground, Failure> {
        let language = language_of(&host);
        // Without its catalogue a failure is in English, and `follow_language` says so.
        _ = assets::load_language(language).await;
        let script = read_script(&host, language).await?;
        let options = options_of(&host, &script)?;
        let mut store = Store::new(&script, options, Rc::new(RealTime)).map_err(|refusal| {
            Failure::Refused { refusal, script: Some(without_secrets(&script)) }
        })?;
        store.begin(Authored::new(script, lesson_of(&host).is_some(), autoplay_of(&host)))?;
        if host.has_attribute("present") {
            store.apply(TalkAction::PresentInPlace)?;
        }
        let store = StoreHandle::new(store);
        follow_language(store.clone(), host).await;
        Ok(Playground::of(store))
    }

    /// Keeps `root`, in which it has been mounted, as tall as it needs. A slide keeps its shape.
    pub fn fit(&mut self, host: Element, root: HtmlElement) {
        if !host.has_attribute("present") {
            self.fit = Some(Fit::keep(self.store.clone(), host, root));
        }
    }

    /// Follows a change of the element's attributes.
    pub fn configure(&self, host: Element) -> Result<(), Failure> {
        let options = self.store.read(|store| {
            options_of(&host, store.authored.as_ref().map_or("", Authored::script))
        })?;
        self.store.dispatch(Action::SetOptions(Rc::new(options)));
        let (store, fit) = (self.store.clone(), self.fit.as_ref().map(Rc::downgrade));
        yew::platform::spawn_local(async move {
            follow_language(store, host).await;
            fit.and_then(|fit| fit.upgrade()).inspect(|fit| fit.measure_afresh());
        });
        Ok(())
    }
}

/// Its `language`, or else that of the text around it.
fn language_of(host: &Element) -> Language {
    let around = || host.closest("[lang]").ok()??.get_attribute("lang");
    let tag = host.get_attribute("language").or_else(around);
    tag.and_then(|tag| Language::from_tag(&tag)).unwrap_or_default()
}

async fn follow_language(store: StoreHandle, host: Element) {
    let language = language_of(&host);
    let captions = read_translation(&host, language).await;
    _ = assets::load_language(language).await;
    // The attribute may have changed again meanwhile.
    if language == language_of(&host) {
        shell::load_language(&store, language).await;
        store.dispatch(TalkAction::Translate(Rc::new(captions.unwrap_or_default())));
    }
}

fn options_of(host: &Element, script: &str) -> Result<Options, String> {
    let names = ["controls", "panels", "view", "topic", "show", "hide"].into_iter();
    let mut given: Vec<_> = names.filter_map(|it| Some((it, host.get_attribute(it)?))).collect();
    if !host.has_attribute("panels") && lesson_of(host).is_some() && is_about_the_quorum(script) {
        given.push(("panels", "clients,controllers".into()));
    }
    Options::of_element(&given)
}

fn autoplay_of(host: &Element) -> Option<bool> {
    let query = gloo::utils::window().match_media("(prefers-reduced-motion: reduce)");
    if query.ok().flatten().is_some_and(|query| query.matches()) {
        return Some(false);
    }
    host.get_attribute("autoplay").map(|value| !value.trim().eq_ignore_ascii_case("false"))
}
