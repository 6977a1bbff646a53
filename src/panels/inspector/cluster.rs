//! The part of the "Your cluster" menu that starts a cluster, adds to it and operates it.

use super::sheet::{Offer, additions, operations};
use crate::hooks::{use_selector, use_store};
use crate::store::{Action, Dialog, Form, Store};
use crate::widgets::MenuItem;
use yew::prelude::*;

#[component]
pub fn ClusterActions() -> Html {
    let store = use_store();
    let operations = use_selector(|store| operations(store.stage()));
    let is_attached = use_selector(Store::is_attached);
    let item = |offer: Offer| {
        let store = store.clone();
        let perform = move |_| {
            let actions = store.read(|store| offer.deed.actions(store));
            actions.into_iter().for_each(|action| store.dispatch(action));
        };
        html! { <MenuItem name={offer.text} detail={offer.detail} onclick={perform} /> }
    };
    let new_cluster = store.callback(Action::SetDialog(Some(Dialog::Form(Form::NewCluster))));
    html! {
        <>
            if !is_attached {
                <div class="menu-section"><MenuItem name={t!("New cluster…")} onclick={new_cluster} /></div>
            }
            <div class="menu-section inspector-menu">
                <h2>{ t!("Add") }</h2>
                { for additions().into_iter().map(item) }
            </div>
            <div class="menu-section inspector-menu">
                <h2>{ t!("Operate") }</h2>
                { for operations.into_iter().map(item) }
            </div>
        </>
    }
}
