//! Tells of something that the stage does not show, such as a link that could not be opened.

use crate::hooks::{use_selector, use_store};
use crate::store::Action;
use crate::widgets::Button;
use yew::prelude::*;

#[component]
pub fn Notice() -> Html {
    let store = use_store();
    let notice = use_selector(|store| store.ui.notice.clone());
    html! {
        if let Some(notice) = notice {
            <div class="notice" role="alert">
                <p>{ notice }</p>
                <Button onclick={store.callback(Action::SetNotice(None))}>{ t!("Dismiss") }</Button>
            </div>
        }
    }
}
