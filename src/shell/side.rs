//! The panel beside the stage, while something is selected or asked about.

use crate::hooks::{focus, use_focus_while_open, use_selector, use_store};
use crate::panels::inspector::Inspector;
use crate::panels::why::Why;
use crate::store::{Action, Side};
use crate::widgets::{Icon, IconButton};
use yew::prelude::*;

#[component]
pub fn SidePanel() -> Html {
    let (store, node) = (use_store(), use_node_ref());
    let side = use_selector(|store| store.ui.side.clone());
    use_focus_while_open(node.clone(), focus);
    // The button that led from one panel to the other is gone.
    use_effect_with((node.clone(), matches!(side, Side::Why(_))), |(node, _)| {
        node.cast().iter().for_each(focus);
    });
    let (label, body) = match side {
        Side::Story => return Html::default(),
        Side::Inspector(selection) => (t!("Inspector"), html! { <Inspector {selection} /> }),
        Side::Why(question) => (t!("Why?"), html! { <Why {question} /> }),
    };
    html! {
        <aside ref={node} class="side" aria-label={label} tabindex="-1">
            <div class="side-close">
                <IconButton icon={Icon::CROSS} label={t!("Close")} onclick={store.callback(Action::ShowStory)} />
            </div>
            { body }
        </aside>
    }
}
