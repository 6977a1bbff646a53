//! Ties the page's store to its tab: the address bar, the server that it may name, and what is
//! kept across a reload.
//!
//! Where storage is full or forbidden, a choice lasts as long as the page.

use gloo::storage::{LocalStorage, SessionStorage, Storage};
use gloo::utils::{document, document_element, history, window};
use highwater_wording::language::Language;
use wasm_bindgen::JsValue;
use yew::prelude::*;

use crate::assets;
use crate::hooks::{Phase, use_attachment, use_language, use_listener, use_selector, use_store};
use crate::store::{Action, Saved, Store, StoreHandle, Theme};

const LANGUAGE_KEY: &str = "highwater language";
const THEME_KEY: &str = "highwater theme";

/// The first of the browser's languages that Highwater has.
pub fn browser_language() -> Language {
    let mut tags = window().navigator().languages().into_iter();
    tags.find_map(|tag| Language::from_tag(&tag.as_string()?)).unwrap_or_default()
}

pub fn chosen_language() -> Language {
    recall(LANGUAGE_KEY).and_then(|tag| Language::from_tag(&tag)).unwrap_or_else(browser_language)
}

pub fn switch_language(store: StoreHandle, language: Language) {
    yew::platform::spawn_local(async move {
        if load_language(&store, language).await {
            remember(LANGUAGE_KEY, language.tag());
        }
    });
}

/// Fetches a language and changes to it. Returns whether it arrived.
pub async fn load_language(store: &StoreHandle, language: Language) -> bool {
    let has_arrived = assets::load_language(language).await.is_ok();
    // In English, since that is all there is.
    let failure = "Japanese did not load. Check the connection, then reload.";
    store.dispatch(match has_arrived {
        true => Action::SetLanguage(language),
        false => Action::SetNotice(Some(failure.into())),
    });
    has_arrived
}

/// Takes up what this tab had before a reload, and then opens what the address names.
pub fn resume_visit(store: &StoreHandle) {
    if let Some(theme) = recall(THEME_KEY).as_deref().and_then(Theme::named) {
        store.dispatch(Action::SetTheme(theme));
    }
    if let Some(saved) = take_saved() {
        store.change(|store| store.restore(saved));
    }
    follow_address(store);
}

#[component]
pub fn Visit() -> Html {
    let (store, language) = (use_store(), use_language());
    use_effect_with(language, |language| {
        language.make_current();
        _ = document_element().set_attribute("lang", language.tag());
        document().set_title(&t!("Highwater · Kafka failure playground"));
    });
    let (theme, address) = use_selector(|store| (store.ui.theme, store.address()));
    use_effect_with(theme, |theme| {
        theme.iter().for_each(|theme| remember(THEME_KEY, theme.name()));
    });
    use_effect_with(address, |address| show_address(address));
    use_attachment();

    let with_store = |handle: fn(&StoreHandle)| {
        let store = store.clone();
        move |_: &Event| handle(&store)
    };
    let on_window = || Some(window().into());
    use_listener(on_window, "hashchange", Phase::Bubble, with_store(follow_address));
    use_listener(on_window, "pagehide", Phase::Bubble, with_store(save));
    // A phone may drop a hidden tab without another word.
    use_listener(on_window, "visibilitychange", Phase::Capture, with_store(save));
    Html::default()
}

fn follow_address(store: &StoreHandle) {
    store.dispatch(Action::FollowAddress(window().location().hash().unwrap_or_default()));
    show_address(&store.read(Store::address));
}

fn show_address(fragment: &str) {
    let href = window().location().href().unwrap_or_default();
    let page = href.split('#').next().unwrap_or_default();
    _ = history().replace_state_with_url(&JsValue::NULL, "", Some(&format!("{page}{fragment}")));
}

fn run_key() -> String {
    format!("highwater run {}", window().location().pathname().unwrap_or_default())
}

fn save(store: &StoreHandle) {
    if window().session_storage().is_ok() {
        _ = SessionStorage::set(run_key(), store.read(Store::save));
    }
}

/// It is removed, so that a run that crashes the page does not crash it again.
fn take_saved() -> Option<Saved> {
    window().session_storage().ok()??;
    let saved = SessionStorage::get(run_key()).ok();
    SessionStorage::delete(run_key());
    saved
}

fn recall(key: &str) -> Option<String> {
    window().local_storage().ok()??.get_item(key).ok()?
}

fn remember(key: &str, value: &str) {
    if window().local_storage().is_ok() {
        _ = LocalStorage::raw().set_item(key, value);
    }
}
