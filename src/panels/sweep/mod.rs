use yew::prelude::*;

#[component]
pub fn SweepDialog(_props: &crate::shell::DialogProps) -> Html {
    Html::default()
}
