//! The controllers, as hexagons. The active one is filled.

use highwater_analysis::view::RaftRole;
use yew::prelude::*;

use super::fault;
use crate::format::process_name;
use crate::hooks::use_language;
use crate::states::raft_role;
use crate::store::views::cluster::Voter;
use crate::store::{Selection, Subject};
use crate::views::parts::access::{
    Inspect, PowerButton, askable, inspect_label, selection_of, use_access,
};
use crate::views::parts::flag;
use crate::views::parts::tag::{note, troubles, unusual_life};

#[derive(Properties, PartialEq)]
pub struct ControllersProps {
    pub voters: Vec<Voter>,
}

/// Those that are in no zone.
#[component]
pub fn Controllers(ControllersProps { voters }: &ControllersProps) -> Html {
    use_language();
    let is_listed = voters.len() > 1;
    html! {
        <div class="cluster-controller-list" role="group" aria-label={t!("Controllers")}>
            if is_listed {
                <span data-solid="">
                    <Inspect selection={Selection::Quorum} label={t!("Inspect the controllers")}>
                        { t!("Controllers") }
                    </Inspect>
                </span>
            }
            for it in voters { <Hexagon key={&*it.controller.process.name} voter={it.clone()} {is_listed} /> }
        </div>
    }
}

#[derive(Properties, PartialEq)]
pub struct HexagonProps {
    pub voter: Voter,
    /// It is on its broker's card, which tells how the process fares.
    #[prop_or_default]
    pub is_combined: bool,
    /// It is under a heading that says what it is.
    #[prop_or_default]
    pub is_listed: bool,
}

#[component]
pub fn Hexagon(HexagonProps { voter, is_combined, is_listed }: &HexagonProps) -> Html {
    let (access, Voter { controller, marks }) = (use_access(), voter);
    let process = &controller.process;
    let is_up = !process.life.is_down();
    let is_active = is_up && controller.role == RaftRole::Leader;
    let (tone, role) = raft_role(controller.role);
    let role = match controller.role {
        _ if is_active && *is_listed => Some(html! { <b>{ role }</b> }),
        _ if is_active => Some(html! { <b>{ t!("Active controller") }</b> }),
        it if !is_up || it == RaftRole::Follower => (!is_listed).then(|| note(t!("Controller"))),
        RaftRole::Prospective | RaftRole::Unattached => Some(
            html! { <span class="view-state" data-tone={tone.name()}>{ t!("Knows no leader") }</span> },
        ),
        _ => Some(html! { <span class="view-state" data-tone={tone.name()}>{ role }</span> }),
    };
    let about = |content| askable(Subject::Process(process.name.clone()), content);
    html! {
        <div class="cluster-controller" role="group" aria-label={process_name(process)}
            data-controller={process.name.clone()} data-active={flag(is_active)}
            data-still={flag(process.life.is_still())} data-listed={flag(*is_listed)}>
            <span class="cluster-controller-hexagon" data-port={(!is_combined).then(|| process.name.clone())}
                data-solid={flag(!is_combined)}>
                <svg viewBox="-13 -11.5 26 23" aria-hidden="true">
                    <path d="M-12 0-6-10.4H6L12 0 6 10.4H-6z" />
                </svg>
                <Inspect selection={selection_of(process)} label={inspect_label(process)}
                    title={process_name(process)}>
                    { process.id.unwrap_or_default().0 }
                </Inspect>
            </span>
            <div class="view-tags" data-solid={flag(!is_combined)}>
                { for role.map(|it| askable(Subject::Quorum, it)) }
                if !is_combined {
                    { unusual_life(process).unwrap_or_default() }
                    { for marks.enclosure.map(fault::enclosure_tag).map(about) }
                    { troubles(process, &marks.links) }
                    if access.kills_in_place { <PowerButton process={process.clone()} /> }
                }
            </div>
        </div>
    }
}
