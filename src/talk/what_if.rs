//! Says what a link or a file holds during a what-if.

use super::dialog::download_script;
use crate::hooks::{use_selector, use_store};
use crate::store::Store;
use crate::widgets::{Button, Look};
use yew::prelude::*;

#[component]
pub fn WhatIfNote() -> Html {
    let store = use_store();
    let is_in_what_if = use_selector(|store| store.talk.is_in_what_if());
    let save = move |_| download_script("what-if.hw", &store.read(Store::shareable_script));
    html! {
        if is_in_what_if {
            <p>
                { t!("This holds all of the steps, and not your what-if.") }{ " " }
                <Button look={Look::Link} onclick={Callback::from(save)}>{ t!("Save the what-if") }</Button>
            </p>
        }
    }
}
