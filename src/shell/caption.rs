//! The line under the stage: what is going on, and the one next move.

use crate::glossary::Explained;
use crate::hooks::{use_focus_kept_within, use_selector, use_store};
use crate::store::Store;
use crate::widgets::{Button, Look};
use yew::prelude::*;

#[component]
pub fn CaptionBar() -> Html {
    let (store, node) = (use_store(), use_node_ref());
    let caption = use_selector(Store::caption);
    use_focus_kept_within(node.clone());
    html! {
        <div ref={node} tabindex="-1" class="caption" data-tone={caption.tone.name()}>
            <p role="status"><Explained text={caption.text} /></p>
            if let Some(next) = caption.next_move {
                <Button look={Look::Primary} onclick={store.callback(next.action)}>{ next.label }</Button>
            }
        </div>
    }
}
