use yew::prelude::*;

#[component]
pub fn TalkDialog(_props: &crate::shell::DialogProps) -> Html {
    Html::default()
}

#[component]
pub fn Presenter() -> Html {
    Html::default()
}

#[component]
pub fn Narration() -> Html {
    Html::default()
}
