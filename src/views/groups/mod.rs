//! The Groups view.

use super::ViewProps;
use super::parts::ViewFrame;
use highwater_script::syntax::View;
use yew::prelude::*;

#[component]
pub fn GroupsView(&ViewProps { of_compared_run }: &ViewProps) -> Html {
    html! { <ViewFrame view={View::Groups} label={t!("Groups")} {of_compared_run}><div /></ViewFrame> }
}
