use yew::prelude::*;

#[component]
pub fn ImportDialog(_props: &crate::shell::DialogProps) -> Html {
    Html::default()
}

#[component]
pub fn ExportDialog(_props: &crate::shell::DialogProps) -> Html {
    Html::default()
}

#[component]
pub fn ImportDropTarget() -> Html {
    Html::default()
}
