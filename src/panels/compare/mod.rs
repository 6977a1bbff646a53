use yew::prelude::*;

#[component]
pub fn CompareDialog(_props: &crate::shell::DialogProps) -> Html {
    Html::default()
}

#[component]
pub fn PausesDialog(_props: &crate::shell::DialogProps) -> Html {
    Html::default()
}

#[component]
pub fn ComparedRuns() -> Html {
    Html::default()
}
