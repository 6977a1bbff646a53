use yew::prelude::*;

#[component]
pub fn EmbedDialog(_props: &crate::shell::DialogProps) -> Html {
    Html::default()
}
