use yew::prelude::*;

#[component]
pub fn Scenarios(_props: &crate::shell::DialogProps) -> Html {
    Html::default()
}
