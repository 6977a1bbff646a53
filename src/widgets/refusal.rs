use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct RefusalProps {
    pub reason: Option<String>,
}

/// Why something was not done, shown where it was asked for.
#[component]
pub fn Refusal(props: &RefusalProps) -> Html {
    html! {
        if let Some(reason) = &props.reason {
            <p class="refusal" role="alert">{ reason }</p>
        }
    }
}
