use yew::prelude::*;

#[component]
pub fn ScriptEditor() -> Html {
    Html::default()
}
