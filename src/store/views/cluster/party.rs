//! The things that a link runs between, and the script lines that break and mend it.

use highwater_analysis::view::{Kind, LinkFault, Process, Stage, Strain};
use highwater_syntax::quote;

use crate::format::process_name_in_sentence;

const ZONE: &str = "zone:";
const DELAY: &str = "2s";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Party {
    Process(String),
    /// All that runs in it.
    Zone(String),
}

impl Party {
    /// As a script names it: `b1`, `zone:a`.
    pub fn target(&self) -> String {
        match self {
            Party::Process(name) => name.clone(),
            Party::Zone(zone) => format!("{ZONE}{zone}"),
        }
    }

    pub fn of_target(target: &str) -> Party {
        let zone = target.strip_prefix(ZONE);
        zone.map_or_else(|| Party::Process(target.into()), |zone| Party::Zone(zone.into()))
    }

    /// "broker 1", "zone a"
    pub fn in_sentence(&self, stage: &Stage) -> String {
        match self {
            Party::Zone(zone) => t!("zone {zone}"),
            Party::Process(name) => {
                self.members(stage).pop().map_or_else(|| name.clone(), process_name_in_sentence)
            }
        }
    }

    pub fn members<'a>(&self, stage: &'a Stage) -> Vec<&'a Process> {
        each_once(stage).into_iter().filter(|it| self.holds(&it.name, stage)).collect()
    }

    pub(super) fn holds(&self, process: &str, stage: &Stage) -> bool {
        match self {
            Party::Process(name) => name == process,
            Party::Zone(zone) => stage.zones.get(process) == Some(zone),
        }
    }

    pub fn faults_to<'a>(&self, other: &Party, stage: &'a Stage) -> Vec<&'a LinkFault> {
        let spans = |a, b| self.holds(a, stage) && other.holds(b, stage);
        stage.faults.iter().filter(|it| spans(&it.a, &it.b) || spans(&it.b, &it.a)).collect()
    }

    /// Whether anything of one connects to anything of the other, and neither holds the other.
    pub fn has_link_to(&self, other: &Party, stage: &Stage) -> bool {
        let (own, others) = (self.members(stage), other.members(stage));
        !own.iter().any(|it| others.contains(it))
            && own.iter().any(|a| others.iter().any(|b| talk(a, b)))
    }
}

/// Every process. A combined node counts as a broker.
pub(super) fn each_once(stage: &Stage) -> Vec<&Process> {
    let is_combined = |it: &Process| {
        it.kind == Kind::Controller && stage.brokers.iter().any(|own| own.process.name == it.name)
    };
    stage.processes().into_iter().filter(|it| !is_combined(it) && it.appearance == 0).collect()
}

pub(super) fn is_node(process: &Process) -> bool {
    matches!(process.kind, Kind::Broker | Kind::Controller)
}

/// Nodes talk to each other, and clients to brokers alone.
pub(super) fn talk(a: &Process, b: &Process) -> bool {
    a.kind == Kind::Broker || b.kind == Kind::Broker || (is_node(a) && is_node(b))
}

/// What pointing at two things does to the link between them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    Cut,
    CutOneWay,
    Slow,
    Heal,
}

impl Tool {
    /// Pointing at one thing twice means all its links, which a one-way cut cannot take.
    pub fn line(self, first: &Party, second: &Party) -> Option<String> {
        let [a, b] = [first, second].map(|party| quote(&party.target()));
        Some(match (self, first == second) {
            (Tool::Cut, false) => format!("cut {a} {b}"),
            (Tool::Cut, true) => format!("isolate {a}"),
            (Tool::CutOneWay, false) => format!("cut {a} -> {b}"),
            (Tool::CutOneWay, true) => return None,
            (Tool::Slow, false) => format!("slow {a} {b} {DELAY}"),
            (Tool::Slow, true) => format!("slow {a} {DELAY}"),
            (Tool::Heal, false) => format!("heal {a} {b}"),
            (Tool::Heal, true) => format!("heal {a}"),
        })
    }
}

/// The lines that mend every link and disk, and release every request. None if nothing needs it.
pub fn heal_all(stage: &Stage) -> Option<String> {
    let has_links = !stage.faults.is_empty() || stage.any_strain(Strain::is_narrowed);
    let has_holds = stage.any_strain(|it| !it.holds.is_empty());
    let disks = each_once(stage).into_iter().filter(|it| it.strain.has_broken_disk());
    let mut lines = Vec::from_iter(has_links.then(|| "heal".to_string()));
    lines.extend(has_holds.then(|| "release".into()));
    lines.extend(disks.map(|node| format!("heal-disk {}", quote(&node.name))));
    (!lines.is_empty()).then(|| lines.join("\n"))
}
