//! What a `<kafka-playground>`'s attributes ask for.

use super::playground::Playground;
use super::source::{lesson_of, read_script};
use super::{Failure, RealTime};
use crate::store::course::is_about_the_quorum;
use crate::store::talk::TalkAction;
use crate::store::{Action, Authored, Options, Store, StoreHandle};
use crate::{assets, shell};
use highwater_script::language::Language;
use highwater_script::rewrite::without_secrets;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use web_sys::Element;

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

    /// Follows a change of the element's attributes.
    pub fn configure(&self, host: Element) -> Result<(), Failure> {
        let options = self.store.read(|store| {
            options_of(&host, store.authored.as_ref().map_or("", Authored::script))
        })?;
        self.store.dispatch(Action::SetOptions(Rc::new(options)));
        yew::platform::spawn_local(follow_language(self.store.clone(), host));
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
    let captions = match lesson_of(&host).filter(|_| language != Language::English) {
        // A lesson of the site's own may have no translation.
        Some(lesson) => {
            assets::json(&format!("lessons/{}/{lesson}.json", language.tag())).await.ok()
        }
        None => None,
    };
    _ = assets::load_language(language).await;
    // The attribute may have changed again meanwhile.
    if language == language_of(&host) {
        shell::load_language(&store, language).await;
        store.dispatch(TalkAction::Translate(Rc::new(captions.unwrap_or_default())));
    }
}

fn options_of(host: &Element, script: &str) -> Result<Options, String> {
    let controls = host.get_attribute("controls").unwrap_or(Options::DEFAULT_CONTROLS.into());
    let panels = host.get_attribute("panels").unwrap_or_else(|| {
        let needs_quorum = lesson_of(host).is_some() && is_about_the_quorum(script);
        [Options::DEFAULT_PANELS, if needs_quorum { "controllers" } else { "" }].join(",")
    });
    Options::of_element(&controls, &panels)
}

fn autoplay_of(host: &Element) -> Option<bool> {
    let query = gloo::utils::window().match_media("(prefers-reduced-motion: reduce)");
    if query.ok().flatten().is_some_and(|query| query.matches()) {
        return Some(false);
    }
    host.get_attribute("autoplay").map(|value| !value.trim().eq_ignore_ascii_case("false"))
}
