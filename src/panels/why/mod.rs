use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct WhyProps {
    pub question: crate::store::Question,
}

#[component]
pub fn Why(_props: &WhyProps) -> Html {
    Html::default()
}
