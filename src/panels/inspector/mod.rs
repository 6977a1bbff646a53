use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct InspectorProps {
    pub selection: crate::store::Selection,
}

#[component]
pub fn Inspector(_props: &InspectorProps) -> Html {
    Html::default()
}

#[component]
pub fn ClusterActions() -> Html {
    Html::default()
}
