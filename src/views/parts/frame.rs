//! The root of a view: its name, what the user may do in it, and the keyboard's way around it.

use highwater_syntax::{Keyword, View};
use yew::prelude::*;

use super::access::Access;
use super::arrow_keys::{PickButton, follow_arrow_keys};
use super::flag;
use super::spotlight::Spotlight;
use crate::hooks::use_selector;
use crate::store::views::Motion;

#[derive(Properties, PartialEq)]
pub struct ViewFrameProps {
    pub view: View,
    /// What a screen reader calls it.
    pub label: AttrValue,
    pub of_compared_run: bool,
    pub children: Html,
}

#[component]
pub fn ViewFrame(props: &ViewFrameProps) -> Html {
    let (name, of_compared_run) = (props.view.word(), props.of_compared_run);
    let access = use_selector(move |store| Access::of(store, of_compared_run));
    let is_flowing = use_selector(|store| store.motion() == Motion::Flowing);
    let view = use_node_ref();
    html! {
        <ContextProvider<Access> context={access.clone()}>
            <div ref={&view} class={classes!("view", name)} data-view={name} role="group" aria-label={&props.label}
                data-flowing={flag(is_flowing)} onkeydown={follow_arrow_keys}>
                if access.can_ask { <PickButton /> }
                { props.children.clone() }
                <Spotlight {view} {of_compared_run} />
            </div>
        </ContextProvider<Access>>
    }
}
