use yew::prelude::*;

#[component]
pub fn LogsView(_props: &super::ViewProps) -> Html {
    Html::default()
}

#[component]
pub fn Legend() -> Html {
    Html::default()
}

#[component]
pub fn Network() -> Html {
    Html::default()
}
