//! Fetches the files that the store's course needs, and keeps its progress in the browser.

use gloo::utils::window;
use highwater_wording::language::Language;
use yew::prelude::*;

use crate::assets::{self, NotLoaded};
use crate::hooks::{Phase, use_listener, use_selector, use_store};
use crate::store::course::{Contents, CourseAction, Delivery, Need};
use crate::store::talk::Translation;
use crate::store::{Store, StoreHandle};

pub const CONTENTS: &str = "lessons/course.json";
const PROGRESS_KEY: &str = "highwater course";

#[component]
pub fn CourseLoader() -> Html {
    let store = use_store();
    let need = use_selector(Store::course_needs);
    use_stored_progress();
    use_effect_with(need, move |need| {
        let Some(need) = need.clone() else { return };
        yew::platform::spawn_local(async move {
            let delivery = fetch(&need).await.unwrap_or(Delivery::Failed);
            store.dispatch(CourseAction::Load(need, delivery));
        });
    });
    Html::default()
}

async fn fetch(Need { name, language }: &Need) -> Result<Delivery, NotLoaded> {
    let contents = assets::json::<Contents>(CONTENTS).await?;
    let Some(unit) = contents.unit(name) else { return Ok(Delivery::Unknown) };
    let script = assets::text(&format!("lessons/{name}.hw")).await?;
    let mut translation = Translation::new();
    for path in ["course", name].iter().filter_map(|name| translation_path(name, *language)) {
        // A lesson that a site has added may have none, and stays in English.
        translation.extend(assets::json::<Translation>(&path).await.unwrap_or_default());
    }
    Ok(Delivery::Unit { unit: unit.into(), script, translation: translation.into() })
}

/// Where the translation of a unit, or of `course`, is.
pub fn translation_path(name: &str, language: Language) -> Option<String> {
    (language != Language::English).then(|| format!("lessons/{}/{name}.json", language.tag()))
}

/// Where storage is forbidden, progress lasts as long as the page.
#[hook]
fn use_stored_progress() {
    let store = use_store();
    let progress = use_selector(|store| store.course.progress.clone());
    let on_window = || Some(window().into());
    // Another tab has finished something.
    use_listener(on_window, "storage", Phase::Bubble, {
        let store = store.clone();
        move |_: &Event| recall_progress(&store)
    });
    let has_recalled = use_mut_ref(|| false);
    use_effect_with(progress, move |progress| match has_recalled.replace(true) {
        true => storage().iter().for_each(|it| _ = it.set_item(PROGRESS_KEY, &progress.stored())),
        false => recall_progress(&store),
    });
}

fn recall_progress(store: &StoreHandle) {
    if let Some(Ok(stored)) = storage().map(|storage| storage.get_item(PROGRESS_KEY)) {
        store.dispatch(CourseAction::RecallProgress(stored.unwrap_or_default()));
    }
}

fn storage() -> Option<web_sys::Storage> {
    window().local_storage().ok()?
}
