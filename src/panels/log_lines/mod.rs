use yew::prelude::*;
#[component]
pub fn LogLines() -> Html {
    Html::default()
}
