//! The Cluster view.

use super::ViewProps;
use super::parts::ViewFrame;
use highwater_script::syntax::View;
use yew::prelude::*;

#[component]
pub fn ClusterView(&ViewProps { of_compared_run }: &ViewProps) -> Html {
    html! { <ViewFrame view={View::Cluster} label={t!("Cluster")} {of_compared_run}><div /></ViewFrame> }
}
