//! The lines of the picture: arrows of traffic, and the links that are cut or slowed.

use std::collections::BTreeSet;

use highwater_analysis::view::{Flow, Process, Stage, Traffic};

use super::{Effect, Faults, Map, Party};
use crate::store::Selection;
use crate::store::views::LinkState;

const BROKERS: &str = "brokers:";
/// More arrows of replication than this are drawn only for what is being inspected.
const MOST_REPLICATING_PAIRS: usize = 3;
/// With more arrows than these, a client has one to each zone and not one to each broker.
const MOST_TO_A_PLAIN_ROW: usize = 12;
const MOST_OTHERWISE: usize = 6;
/// Of more clients than this, only one that is being inspected has arrows.
const MOST_CLIENTS: usize = 12;

#[derive(Clone, Debug, PartialEq)]
pub struct Wire {
    /// The ports at its ends. Records go from the first to the second.
    pub ends: [String; 2],
    /// None for a link that is drawn only for its fault.
    pub traffic: Option<Traffic>,
    /// Records go the other way too.
    pub is_two_way: bool,
    pub state: LinkState,
    /// What is written on it. A one-way cut runs from the first of these to the second.
    pub fault: Option<(Effect, [Party; 2])>,
    /// Stays the same while it swings over to a new leader.
    pub key: String,
    /// For each direction, a number that grows as records pass.
    pub passed: [Option<i64>; 2],
}

/// Where an arrow to all the brokers of a zone ends, or to all those that are in none.
pub fn port_of_brokers(zone: Option<&String>) -> String {
    format!("{BROKERS}{}", zone.map_or("", |it| it))
}

impl Party {
    /// None for the brokers that are in no zone.
    pub fn of_port(port: &str) -> Option<Party> {
        match port.strip_prefix(BROKERS) {
            Some("") => None,
            Some(zone) => Some(Party::Zone(zone.into())),
            None => Some(Party::of_target(Process::name_at(port))),
        }
    }
}

impl Wire {
    /// Arrows that have the same one may run together: a client's, of one kind and in one state.
    pub fn trunk(&self) -> Option<String> {
        let client = match self.traffic.filter(|_| self.fault.is_none())? {
            Traffic::Produce => &self.ends[0],
            Traffic::Fetch => &self.ends[1],
            Traffic::Replication => return None,
        };
        Some(format!("{client} {:?} {:?}", self.traffic, self.state))
    }

    /// It is not the arrow of a client.
    pub fn is_internal(&self) -> bool {
        matches!(self.traffic, None | Some(Traffic::Replication))
    }

    pub fn joins(&self, a: &str, b: &str) -> bool {
        self.ends == [a, b] || self.ends == [b, a]
    }
}

pub(super) fn wires(
    stage: &Stage,
    flows: &[Flow],
    map: &Map,
    faults: &Faults,
    selection: Option<&Selection>,
) -> Vec<Wire> {
    let drawn = map.processes();
    let process = |port: &str| drawn.iter().copied().find(|it| it.port() == port);
    let is_inspected = |flow: &Flow| match selection {
        Some(Selection::Process(_, name)) => {
            Process::name_at(&flow.opener) == name || flow.broker == *name
        }
        _ => map.selected.is_some_and(|it| flow.partitions.contains(&it)),
    };
    let flows = flows.iter().filter(|it| map.selected.is_none() || is_inspected(it));
    let (mut copies, mut served): (Vec<_>, Vec<_>) =
        flows.partition(|it| it.traffic == Traffic::Replication);
    let pairs = copies.iter().map(|it| BTreeSet::from([&it.opener, &it.broker]));
    if BTreeSet::from_iter(pairs).len() > MOST_REPLICATING_PAIRS {
        copies.retain(|it| is_inspected(it));
    }
    if BTreeSet::from_iter(served.iter().map(|it| &it.opener)).len() > MOST_CLIENTS {
        served.retain(|it| is_inspected(it));
    }

    let is_plain_row = map.fit.is_one_row
        && (map.sites.len() == 1 || map.sites.iter().all(|it| it.servers.len() <= 1));
    let is_tangled = served.len() > if is_plain_row { MOST_TO_A_PLAIN_ROW } else { MOST_OTHERWISE };
    let mut wires = Vec::new();
    for flow in served.into_iter().chain(copies) {
        let Some((opener, broker)) = process(&flow.opener).zip(process(&flow.broker)) else {
            continue;
        };
        let is_bundled = is_tangled && flow.traffic != Traffic::Replication && !is_inspected(flow);
        let zone = stage.zones.get(&flow.broker);
        let port = match zone {
            _ if !is_bundled && !map.fit.is_crowded => flow.broker.clone(),
            Some(name) if stage.zones.get(&flow.opener) != zone => {
                Party::Zone(name.clone()).target()
            }
            _ => port_of_brokers(zone),
        };
        add_arrow(&mut wires, flow, port, LinkState::of(stage, opener, broker, flow.is_stale));
    }
    for line in faults.lines() {
        add_fault(&mut wires, line.effect, line.ends);
    }
    wires
}

fn add_arrow(wires: &mut Vec<Wire>, flow: &Flow, port: String, state: LinkState) {
    let Flow { traffic, opener, partitions, passed, .. } = flow;
    let ends = match traffic {
        Traffic::Produce => [opener.clone(), port],
        Traffic::Fetch | Traffic::Replication => [port, opener.clone()],
    };
    for wire in wires.iter_mut().filter(|it| it.traffic == Some(*traffic)) {
        if wire.ends == ends {
            // An arrow to a zone is open while any of its brokers can be reached.
            wire.state = wire.state.min(state);
            wire.passed[0] = wire.passed[0].zip(*passed).map(|(sum, more)| sum + more);
            return;
        }
        if wire.joins(&ends[0], &ends[1]) && wire.state == state {
            (wire.is_two_way, wire.passed[1]) = (true, *passed);
            return;
        }
    }
    let key = format!("{traffic:?} {opener} {:?}", partitions[0]);
    let (traffic, passed) = (Some(*traffic), [*passed, None]);
    wires.push(Wire { ends, traffic, is_two_way: false, state, fault: None, key, passed });
}

/// A fault is written on the arrow that it hinders, and otherwise gets a line of its own.
fn add_fault(wires: &mut Vec<Wire>, effect: Effect, parties: [Party; 2]) {
    let ends = parties.each_ref().map(Party::target);
    let state = if let Effect::Delay(_) = effect { LinkState::Slow } else { LinkState::Cut };
    let is_hindered = |it: &&mut Wire| {
        let [a, b] = it.ends.each_ref().map(|port| Process::name_at(port));
        (ends == [a, b] || ends == [b, a]) && (it.state == state || state == LinkState::Slow)
    };
    let fault = Some((effect, parties));
    if let Some(arrow) = wires.iter_mut().find(is_hindered) {
        arrow.fault = fault;
    } else {
        let (key, passed) = (ends.join(" "), [None; 2]);
        wires.push(Wire { ends, traffic: None, is_two_way: false, state, fault, key, passed });
    }
}
