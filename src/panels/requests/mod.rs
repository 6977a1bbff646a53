use yew::prelude::*;

#[component]
pub fn Requests() -> Html {
    Html::default()
}
