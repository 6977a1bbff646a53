//! Talks: the narration under the stage, presenter mode, and the dialog that writes a talk.

mod narration;

pub use narration::Narration;

use yew::prelude::*;

#[component]
pub fn TalkDialog(_props: &crate::shell::DialogProps) -> Html {
    Html::default()
}

#[component]
pub fn Presenter() -> Html {
    Html::default()
}
