use yew::prelude::*;

#[derive(Clone, Default, PartialEq)]
pub struct Choice {
    pub text: AttrValue,
    /// Its name for a screen reader, where its text is not enough.
    pub label: Option<AttrValue>,
    pub is_chosen: bool,
    /// It has been asked for, and is not yet in force.
    pub is_pending: bool,
    pub onclick: Callback<MouseEvent>,
}

#[derive(Properties, PartialEq)]
pub struct SegmentedProps {
    pub label: AttrValue,
    pub choices: Vec<Choice>,
}

/// A row of buttons of which one is chosen.
#[component]
pub fn Segmented(props: &SegmentedProps) -> Html {
    html! {
        <div class="segmented" role="group" aria-label={props.label.clone()}>
            for choice in &props.choices {
                <button
                    type="button"
                    aria-label={choice.label.clone()}
                    aria-pressed={choice.is_chosen.to_string()}
                    data-pending={choice.is_pending.then_some("")}
                    onclick={choice.onclick.clone()}
                >
                    { choice.text.clone() }
                </button>
            }
        </div>
    }
}
