//! Cutting, slowing and healing a link by pointing at one of its ends, and then at the other.

use std::rc::Rc;

use highwater_analysis::view::Stage;
use yew::prelude::*;

use super::layout::{Layout, Placed};
use crate::hooks::{focus, use_focus_kept_within, use_focus_while_open, use_selector, use_store};
use crate::store::Action;
use crate::store::views::cluster::{Map, Party, Tool, heal_all};
use crate::views::parts::arrow_keys::all;
use crate::widgets::{Button, Choice, Segmented};

#[derive(Clone, PartialEq)]
pub struct Picking {
    tool: Tool,
    first: Option<Party>,
}

type PickingState = UseStateHandle<Option<Picking>>;

fn set_to<E>(picking: &PickingState, next: Option<Picking>) -> Callback<E> {
    let picking = picking.setter();
    Callback::from(move |_| picking.set(next.clone()))
}

pub fn leave_on_escape(picking: &PickingState) -> Callback<KeyboardEvent> {
    let picking = picking.clone();
    Callback::from(move |key: KeyboardEvent| {
        if key.key() == "Escape" && picking.is_some() {
            key.prevent_default();
            picking.set(None);
        }
    })
}

#[derive(Properties, PartialEq)]
pub struct ToolsProps {
    pub stage: Rc<Stage>,
    pub picking: PickingState,
}

#[component]
pub fn Tools(ToolsProps { stage, picking }: &ToolsProps) -> Html {
    let (store, node) = (use_store(), use_node_ref());
    let is_offered = use_selector(|store| store.offers_link_tools());
    use_focus_kept_within(node.clone());
    if !is_offered {
        return Html::default();
    }
    let tools = [
        (Tool::Cut, t!("Cut")),
        (Tool::CutOneWay, t!("Cut one way")),
        (Tool::Slow, t!("Slow")),
        (Tool::Heal, t!("Heal")),
    ];
    let choice = |current: &Picking, (tool, text): (Tool, String)| Choice {
        text: text.into(),
        is_chosen: tool == current.tool,
        onclick: set_to(picking, Some(Picking { tool, ..current.clone() })),
        ..Choice::default()
    };
    let (words, next) = match **picking {
        Some(_) => (t!("Cancel"), None),
        None => (t!("Cut or slow a link"), Some(Picking { tool: Tool::Cut, first: None })),
    };
    html! {
        <div ref={node} class="cluster-tools" role="group" aria-label={t!("Network")} tabindex="-1">
            <span class="cluster-tools-hint" role="status">{ for picking.iter().map(|it| hint(it, stage)) }</span>
            if let Some(current) = &**picking {
                <Segmented label={t!("What to do to the link")}
                    choices={tools.map(|it| choice(current, it)).to_vec()} />
            } else if let Some(lines) = heal_all(stage) {
                <Button onclick={store.callback(Action::Act(lines))}>{ t!("Heal all") }</Button>
            }
            <Button onclick={set_to(picking, next)}>
                { words }
            </Button>
        </div>
    }
}

fn hint(picking: &Picking, stage: &Stage) -> String {
    match (picking.tool, picking.first.as_ref().map(|it| it.in_sentence(stage))) {
        (Tool::CutOneWay, None) => t!("Pick the end that will fail to connect."),
        (Tool::CutOneWay, Some(first)) => t!("Pick what {first} cannot reach."),
        (_, None) => t!("Pick one end of the link."),
        (_, Some(first)) => t!("Pick the other end, or {first} again for all its links."),
    }
}

#[derive(Properties, PartialEq)]
pub struct TargetsProps {
    pub stage: Rc<Stage>,
    pub map: Rc<Map>,
    pub layout: Rc<Layout>,
    pub picking: PickingState,
}

/// A button over each thing that can be an end. The zones come first, and so lie under the rest.
#[component]
pub fn Targets(TargetsProps { stage, map, layout, picking }: &TargetsProps) -> Html {
    let (store, node) = (use_store(), use_node_ref());
    use_focus_while_open(node.clone(), |targets| {
        all(targets, "button").iter().take(1).for_each(focus);
    });
    let zones = map.sites.iter().filter_map(|it| it.zone.clone()).map(Party::Zone);
    let zones = zones.map(|zone| (zone.target(), zone));
    let processes =
        map.processes().into_iter().map(|it| (it.port(), Party::Process(it.name.clone())));
    let target = |(port, party): (String, Party)| {
        let (at, Picking { tool, first }) = (*layout.ports.get(&port)?, (**picking).clone()?);
        let is_first = first.as_ref() == Some(&party);
        let onclick = match &first {
            None => Some(set_to(picking, Some(Picking { tool, first: Some(party.clone()) }))),
            Some(first) if !is_first && !first.has_link_to(&party, stage) => None,
            Some(first) => tool.line(first, &party).map(|line| {
                let (store, picking) = (store.clone(), picking.setter());
                Callback::from(move |_| {
                    picking.set(None);
                    store.dispatch(Action::Act(line.clone()));
                })
            }),
        };
        Some(html! {
            <Placed key={port} {at}>
                <button type="button" class="cluster-target" aria-label={t!("Pick {0}", party.in_sentence(stage))}
                    aria-pressed={is_first.to_string()} aria-disabled={onclick.is_none().then_some("true")}
                    data-repeats="" {onclick} />
            </Placed>
        })
    };
    html! {
        <div ref={node} role="group" aria-label={t!("Ends of the link")} data-arrow-keys="">
            { for zones.chain(processes).filter_map(target) }
        </div>
    }
}
