use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct FormDialogProps {
    pub form: crate::store::Form,
    pub onclose: Callback<()>,
}

#[component]
pub fn FormDialog(_props: &FormDialogProps) -> Html {
    Html::default()
}
