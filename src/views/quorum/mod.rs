//! The Quorum view.

use super::ViewProps;
use super::parts::ViewFrame;
use highwater_script::syntax::View;
use yew::prelude::*;

#[component]
pub fn QuorumView(&ViewProps { of_compared_run }: &ViewProps) -> Html {
    html! { <ViewFrame view={View::Quorum} label={t!("Quorum")} {of_compared_run}><div /></ViewFrame> }
}
