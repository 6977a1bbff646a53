//! The question that the stage answers.

use crate::hooks::use_selector;
use yew::prelude::*;

#[component]
pub fn Heading() -> Html {
    let title = use_selector(|_| "Can Kafka lose a record it has acknowledged?");
    html! {
        <div class="heading">
            <h2>{ title }</h2>
            <p>{ "A producer writes to three brokers, and a consumer reads." }</p>
        </div>
    }
}
