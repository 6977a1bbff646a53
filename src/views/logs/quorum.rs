//! The controllers, in a small row. The Quorum view shows them in full.

use std::rc::Rc;

use highwater_analysis::view::{Controller, RaftRole, Stage};
use yew::prelude::*;

use crate::format::process_name;
use crate::hooks::use_store;
use crate::states::{Tone, raft_role};
use crate::store::views::Links;
use crate::store::{Selection, Subject};
use crate::views::parts::access::use_selectable;
use crate::views::parts::access::{
    Inspect, PowerButton, askable, inspect_label, selection_of, use_access,
};
use crate::views::parts::flag;
use crate::views::parts::tag::{note, tag, troubles, unusual_life};

#[derive(Properties, PartialEq)]
pub struct ControllersProps {
    pub stage: Rc<Stage>,
}

#[component]
pub fn Controllers(ControllersProps { stage }: &ControllersProps) -> Html {
    let (store, access) = (use_store(), use_access());
    let quorum = &stage.quorum;
    let is_detailed = access.kills_in_place || store.read(|store| store.controllers_matter(stage));
    let all = quorum.controllers.len();
    let up = quorum.controllers.iter().filter(|it| !it.process.life.is_still()).count();
    let kind = if quorum.dynamic { t!("dynamic") } else { t!("static") };
    html! {
        <div class="logs-quorum" role="group" aria-label={t!("Controllers")}
            data-detailed={flag(is_detailed)}>
            <div class="logs-quorum-members">
                for it in &quorum.controllers {
                    <Member key={&*it.process.name} controller={it.clone()} {is_detailed}
                        links={Links::of(stage, &it.process)} />
                }
            </div>
            <div class="view-tags">
                <Inspect selection={Selection::Quorum} label={t!("Inspect the controllers")}
                    class="logs-quorum-name">
                    { t!("Controllers: {up} of {all} up") }
                </Inspect>
                if quorum.active.is_none() {
                    { askable(Subject::Quorum, tag(Tone::Bad, t!("No active controller"))) }
                }
                if is_detailed { { note(t!("{0} · offset {1}", kind, quorum.committed)) } }
            </div>
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct MemberProps {
    controller: Controller,
    links: Links,
    is_detailed: bool,
}

#[component]
fn Member(MemberProps { controller, links, is_detailed }: &MemberProps) -> Html {
    let process = &controller.process;
    let (access, card) = (use_access(), use_selectable(Some(selection_of(process))));
    let (tone, role) = raft_role(controller.role);
    let is_up = !process.life.is_down();
    let title = format!("{} · {role}", process_name(process));
    let hexagon = html! {
        <svg class="logs-quorum-hexagon" viewBox="-12 -12 24 24" aria-hidden="true">
            <path d="M0-10.5l9 5.2v10.6l-9 5.2-9-5.2v-10.6z" />
        </svg>
    };
    html! {
        <div class="logs-quorum-member" data-controller={process.name.clone()}
            data-port={process.name.clone()}
            data-still={flag(process.life.is_still())}
            data-active={flag(is_up && controller.role == RaftRole::Leader)}
            data-selected={card.selected} onmousedown={card.onmousedown}
            title={(!is_detailed).then(|| title.clone())}>
            if *is_detailed {
                <Inspect selection={selection_of(process)} label={inspect_label(process)}>
                    { hexagon }{ process_name(process) }
                </Inspect>
                <div class="view-tags">
                    { unusual_life(process).unwrap_or_default() }
                    if is_up {
                        { askable(Subject::Quorum, tag(tone, role)) }
                        { note(t!("quorum epoch {0}", controller.epoch)) }
                    } else if controller.role == RaftRole::Observer {
                        { note(t!("not a voter")) }
                    }
                    if access.kills_in_place { <PowerButton process={process.clone()} /> }
                    { troubles(process, links) }
                </div>
            } else {
                { hexagon }
                <span class="unseen">{ title }</span>
            }
        </div>
    }
}
