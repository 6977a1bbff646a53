//! A broker's card: its name, its state, its one button, and its replica of each partition in view.

use std::rc::Rc;

use highwater_analysis::view::{Broker, Column, Life};
use yew::prelude::*;

use super::replica::{Held, ReplicaCell};
use super::shown::use_shown;
use crate::format::{self, process_name};
use crate::store::Subject;
use crate::store::views::Links;
use crate::views::parts::access::{Inspect, PowerButton, askable, inspect_label, selection_of};
use crate::views::parts::access::{use_access, use_selectable};
use crate::views::parts::flag;
use crate::views::parts::tag::{error, note, troubles, unusual_life};

#[derive(Properties, PartialEq)]
pub struct BrokerCardProps {
    pub broker: Broker,
    pub columns: Rc<[Column]>,
    pub links: Links,
    pub shows_rack: bool,
}

#[component]
pub fn BrokerCard(
    BrokerCardProps { broker, columns, links, shows_rack }: &BrokerCardProps,
) -> Html {
    let process = &broker.process;
    let (access, card) = (use_access(), use_selectable(Some(selection_of(process))));
    let sole = match (&**columns, broker.replicas.as_slice()) {
        ([column], [Some(replica)]) => Some(Held { broker: process, column, replica }),
        _ => None,
    };
    let shown = use_shown();
    let role = sole.as_ref().filter(|_| shown.replication).map(Held::role);
    let running = shown.replication.then(|| note(format::life(Life::Running)));
    let state = unusual_life(process).or(role).or(running);
    let leads = shown.replication && matches!(&**columns, [column] if column.leader == process.id);
    let rack = broker.rack.as_ref().map(|rack| t!("rack {0}", rack));
    html! {
        <div class="logs-broker logs-row" role="group" aria-label={process_name(process)}
            data-node={process.name.clone()} data-port={process.name.clone()} data-leads={flag(leads)}
            data-still={flag(process.life.is_still())} data-selected={card.selected} onmousedown={card.onmousedown}>
            <div class="logs-broker-head">
                <div>
                    <div class="logs-broker-label">
                        { server_icon() }
                        <Inspect selection={selection_of(process)} label={inspect_label(process)}
                            title={rack.clone()}>
                            { process_name(process) }
                        </Inspect>
                        { state.unwrap_or_default() }
                        if access.can_kill { <PowerButton process={process.clone()} /> }
                    </div>
                </div>
            </div>
            for (column, replica) in columns.iter().zip(&broker.replicas) {
                <ReplicaCell key={&*column.name} broker={process.clone()} column={column.clone()}
                    replica={replica.clone()} is_alone={columns.len() == 1} />
            }
            <div class="view-tags logs-broker-notes">
                if let Some(held) = &sole {
                    if shown.page_cache { { held.page_cache() } }
                    { held.standing(true) }
                }
                if broker.fenced {
                    { askable(Subject::Process(process.name.clone()), error(process, t!("fenced"))) }
                }
                if let Some(rack) = rack.filter(|_| *shows_rack) { { note(rack) } }
                { troubles(process, links) }
            </div>
        </div>
    }
}

fn server_icon() -> Html {
    html! {
        <svg class="logs-broker-icon" viewBox="0 0 22 25" aria-hidden="true">
            for top in [0.0_f32, 9.0, 18.0] {
                <rect y={top.to_string()} width="22" height="7" rx="2" />
                <circle cx="17.5" cy={(top + 3.5).to_string()} r="1.3" />
            }
        </svg>
    }
}
