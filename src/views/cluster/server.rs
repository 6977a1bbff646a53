//! A broker's card: its name, its replicas, and what ails it.

use highwater_analysis::view::{Process, Strain};
use yew::prelude::*;

use super::controller::Hexagon;
use super::fault;
use super::replica::{Naming, Replicas};
use crate::format::{process_name, process_name_in_sentence};
use crate::store::Subject;
use crate::store::views::cluster::Server;
use crate::views::parts::access::{Inspect, PowerButton, askable, inspect_label, selection_of};
use crate::views::parts::access::{use_access, use_selectable};
use crate::views::parts::flag;
use crate::views::parts::strain::faults_in_brief;
use crate::views::parts::tag::{error, troubles, unusual_life};
use crate::widgets::Icon;

const SERVER: Icon = Icon("M2 2.5h12v4.2H2zm0 6.8h12v4.2H2zM11.5 4.6h.1M11.5 11.4h.1");

#[derive(Properties, PartialEq)]
pub struct ServerCardProps {
    pub server: Server,
    pub naming: Naming,
    /// One of a crowd, which goes by its id, and leaves its button, timer and gauges to the inspector.
    pub is_small: bool,
}

#[component]
pub fn ServerCard(ServerCardProps { server, naming, is_small }: &ServerCardProps) -> Html {
    let Server { process, marks, .. } = server;
    let (access, card) = (use_access(), use_selectable(Some(selection_of(process))));
    let has_button = if *is_small { access.kills_in_place } else { access.can_kill };
    let told = match is_small {
        true => Process { countdown: None, strain: Strain::default(), ..process.clone() },
        false => process.clone(),
    };
    let about = |content| askable(Subject::Process(process.name.clone()), content);
    html! {
        <div class="cluster-server" role="group" aria-label={process_name(process)} data-solid=""
            data-node={process.name.clone()} data-port={process.name.clone()}
            data-still={flag(process.life.is_still())} data-enclosed={fault::border(marks.enclosure)}
            data-selected={card.selected} onmousedown={card.onmousedown}>
            <div class="cluster-server-head">
                { SERVER.draw() }
                <Inspect selection={selection_of(process)} label={inspect_label(process)}
                    title={process_name(process)}>
                    if *is_small { { process.id.unwrap_or_default() } } else { { process_name(process) } }
                </Inspect>
                if has_button { <PowerButton process={process.clone()} /> }
            </div>
            if let Some(voter) = &server.controller { <Hexagon voter={voter.clone()} is_combined=true /> }
            <Replicas broker={process_name_in_sentence(process)} holdings={server.holdings.clone()}
                naming={naming.clone()} />
            <div class="view-tags cluster-server-notes">
                { unusual_life(process).unwrap_or_default() }
                if server.is_fenced && !(*is_small && process.life.is_down()) { { about(error(process, t!("fenced"))) } }
                { for marks.enclosure.map(fault::enclosure_tag).map(about) }
                if *is_small { { faults_in_brief(process) } }
                { troubles(&told, &marks.links) }
            </div>
        </div>
    }
}
