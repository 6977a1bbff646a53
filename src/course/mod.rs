use yew::prelude::*;

#[component]
pub fn Contents(_props: &crate::shell::DialogProps) -> Html {
    Html::default()
}

#[component]
pub fn CourseBar() -> Html {
    Html::default()
}

#[component]
pub fn CourseHeading() -> Html {
    Html::default()
}

#[component]
pub fn CourseLoader() -> Html {
    Html::default()
}
