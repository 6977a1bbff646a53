//! What stands around the stage in a drill: the call, the learner's tasks, and then the debrief.

mod call;
mod debrief;
mod move_form;
mod on_call;

pub use call::Call;

use highwater_session::drill::Judgement;
use highwater_wording::language::translate;
use web_sys::Element;
use yew::prelude::*;

use crate::format;
use crate::hooks::{use_focus_kept_within, use_selector};
use crate::store::Store;
use debrief::DebriefPanel;
use on_call::OnCall;

#[component]
pub fn DrillPanel() -> Html {
    let (node, is_hidden) = (use_node_ref(), use_selector(Store::is_truth_hidden));
    use_focus_kept_within(node.clone());
    // On a narrow screen, the verdict is far from the button that asked for it.
    use_effect_with((node.clone(), is_hidden), |(node, is_hidden)| {
        let is_asked_for = |it: &Element| !is_hidden && it.matches(":focus-within") == Ok(true);
        node.cast().filter(is_asked_for).iter().for_each(Element::scroll_into_view);
    });
    html! {
        <section ref={node} class="drill" tabindex="-1" aria-label={if is_hidden { t!("On call") } else { t!("Debrief") }}>
            if is_hidden { <OnCall /> } else { <DebriefPanel /> }
        </section>
    }
}

/// One of a drill's texts, in the playground's language.
fn shown(store: &Store, text: &str) -> String {
    let standing = [Judgement::STANDING_GOAL, Judgement::STANDING_FORFEIT];
    match standing.into_iter().find(|own| *own == text) {
        Some(own) => translate(own).into(),
        None => format::with_numbers_attached(&store.talk.word(text)),
    }
}
