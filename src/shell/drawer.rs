//! The drawer under the stage: the console, and the other tools that need the page's width.

use crate::hooks::{focus, use_focus_while_open, use_selector, use_store};
use crate::panels::console::Console;
use crate::panels::log_lines::LogLines;
use crate::panels::requests::Requests;
use crate::panels::script::ScriptEditor;
use crate::store::{Action, Drawer};
use crate::widgets::{Choice, Icon, IconButton, Segmented};
use wasm_bindgen::JsCast;
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct DrawerPanelProps {
    pub tab: Drawer,
}

#[component]
pub fn DrawerPanel(&DrawerPanelProps { tab }: &DrawerPanelProps) -> Html {
    let (store, node) = (use_store(), use_node_ref());
    use_focus_while_open(node.clone(), |drawer| match drawer.query_selector("textarea") {
        Ok(Some(prompt)) => focus(prompt.unchecked_ref()),
        _ => focus(drawer),
    });
    let tabs = [
        (Drawer::Console, t!("Commands")),
        (Drawer::Script, t!("Script")),
        (Drawer::LogLines, t!("Log lines")),
        (Drawer::Requests, t!("Requests")),
    ];
    let allowed = use_selector(move |store| {
        Vec::from_iter(tabs.iter().filter(|it| store.allows_tab(it.0)).cloned())
    });
    let choice = |(which, name): (Drawer, String)| Choice {
        text: name.into(),
        is_chosen: which == tab,
        onclick: store.callback(Action::SetDrawer(Some(which))),
        ..Choice::default()
    };
    let body = match tab {
        Drawer::Console => html! { <Console /> },
        Drawer::Script => html! { <ScriptEditor /> },
        Drawer::LogLines => html! { <LogLines /> },
        Drawer::Requests => html! { <Requests /> },
    };
    html! {
        <section ref={node} class="drawer" aria-label={t!("Tools")} tabindex="-1">
            <header class="drawer-head">
                <Segmented label={t!("Tools")} choices={allowed.into_iter().map(choice).collect::<Vec<_>>()} />
                <IconButton icon={Icon::CROSS} label={t!("Close the drawer")}
                    onclick={store.callback(Action::SetDrawer(None))} />
            </header>
            <div class="drawer-body">{ body }</div>
        </section>
    }
}
