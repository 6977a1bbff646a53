use yew::prelude::*;

#[component]
pub fn Charts() -> Html {
    Html::default()
}
