use yew::prelude::*;

#[component]
pub fn Console() -> Html {
    Html::default()
}
