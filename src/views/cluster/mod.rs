//! The Cluster view: what is where, and what is broken?
//!
//! Zones stand side by side with their brokers, producers above them and consumers below, so that
//! an arrow reaches any broker of a row without crossing another. The browser lays the boxes out,
//! and the wires are then routed between them.

mod client;
mod controller;
mod fault;
mod key;
mod layout;
mod records;
mod replica;
mod requests;
mod server;
mod site;
mod tally;
mod tools;
mod wires;

pub(super) use key::marks;

use std::rc::Rc;

use highwater_analysis::view::Stage;
use highwater_syntax::View;
use yew::prelude::*;

use super::ViewProps;
use super::parts::access::use_access;
use super::parts::strain::disclaimer;
use super::parts::{ViewFrame, flag};
use crate::hooks::{use_options, use_selector, use_size, use_store};
use crate::store::views::cluster::{Map, Room};
use crate::store::views::is_network_slow;
use client::ClientRow;
use controller::Controllers;
use key::{Legend, Topics};
use layout::use_layout;
use replica::Naming;
use site::Sites;
use tools::{Picking, Targets, Tools};
use wires::Wires;

/// In em. It is assumed until the view has been measured.
const USUAL_WIDTH: f64 = 49.0;

#[component]
pub fn ClusterView(&ViewProps { of_compared_run }: &ViewProps) -> Html {
    let (store, root) = (use_store(), use_node_ref());
    let stage = use_selector(move |store| store.stage_of(of_compared_run).clone());
    // The map follows these too.
    use_selector(|store| {
        (store.ui.side.clone(), store.talk.is_presenting(), store.run.spotlight.clone())
    });
    use_options();
    let (size, lists_all_clients) = (use_size(root.clone()), use_state_eq(|| false));
    let width = Some(size.width / size.em).filter(|it| it.is_normal()).unwrap_or(USUAL_WIDTH);
    let room = Room { width, lists_all_clients: *lists_all_clients };
    let map = store.read(|store| store.cluster_map(of_compared_run, room)).map(Rc::new);
    let list_all = use_callback(lists_all_clients.setter(), |_, lists_all| lists_all.set(true));
    html! {
        <ViewFrame view={View::Cluster} label={t!("Cluster")} {of_compared_run}>
            <div ref={root} class="cluster-frame">
                if let Some(map) = map { <Picture {stage} {map} {list_all} /> }
            </div>
        </ViewFrame>
    }
}

#[derive(Properties, PartialEq)]
struct PictureProps {
    stage: Rc<Stage>,
    map: Rc<Map>,
    list_all: Callback<MouseEvent>,
}

#[component]
fn Picture(PictureProps { stage, map, list_all }: &PictureProps) -> Html {
    // The language, and what the user may do, change the size of things.
    use_access();
    let (board, picking) = (use_node_ref(), use_state_eq(|| None::<Picking>));
    let layout = use_layout(board.clone());
    let naming = Naming::of(map);
    let has_lines = map.wires.iter().any(|it| it.is_internal());
    html! {
        <div class="cluster-picture" onkeydown={tools::leave_on_escape(&picking)}>
            <div ref={board} class="cluster-board">
                <div class="cluster-things" inert={picking.is_some()} data-lanes={flag(has_lines)}
                    data-with-band={flag(map.is_banded())} data-fills={flag(map.fit.is_one_row && !map.is_banded())}>
                    <div class="cluster-top">
                        if !map.is_banded() {
                            <Topics topics={map.topics.clone()} shows_replication={map.shows_replication} />
                        }
                        <ClientRow clients={map.producers.clone()} are_producers=true {list_all} />
                        if !map.controllers.is_empty() { <Controllers voters={map.controllers.clone()} /> }
                    </div>
                    <Sites map={map.clone()} naming={naming.clone()} {list_all} />
                    <ClientRow clients={map.consumers.clone()} are_producers=false {list_all} />
                    <Wires stage={stage.clone()} wires={map.wires.clone()} layout={layout.clone()} />
                </div>
                if picking.is_some() {
                    <Targets stage={stage.clone()} map={map.clone()} {layout} picking={picking.clone()} />
                }
            </div>
            { disclaimer(stage) }
            <div class="cluster-foot">
                if picking.is_none() { <Legend map={map.clone()} has_requests={is_network_slow(stage)} /> }
                <Tools stage={stage.clone()} picking={picking.clone()} />
            </div>
        </div>
    }
}
