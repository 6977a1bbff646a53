use yew::prelude::*;

#[component]
pub fn ReportDialog(_props: &crate::shell::DialogProps) -> Html {
    Html::default()
}
