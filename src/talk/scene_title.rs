//! The title of the script's scene, over the stage.

use crate::hooks::use_selector;
use yew::prelude::*;

#[component]
pub fn SceneTitle() -> Html {
    let title = use_selector(|store| store.session().scene_title().map(|it| store.talk.word(it)));
    html! { if let Some(title) = title { <h2 class="talk-scene">{ title }</h2> } }
}
