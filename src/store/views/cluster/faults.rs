//! Cuts and delays, told in as few marks as are true: a border round a zone or a process where all
//! its links are alike, then a line between zones, and only then a line for each link.

use std::collections::HashMap;

use highwater_analysis::view::{LinkFault, Process, Stage};

use super::party::{each_once, is_node, talk};
use super::{Marks, Party};
use crate::store::views::Links;

/// More lines than this would hide the picture, so each end then counts its own.
const MOST_LINES: usize = 6;
/// Fewer links than this to the other nodes are plainer as lines.
const FEWEST_ENCLOSED_NODES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    Cut,
    /// Only the connections that the line's first end opens.
    OneWayCut,
    Delay(u64),
}

/// One effect on all the links of a process, or across the border of a zone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Enclosure {
    pub effect: Effect,
    pub reach: Reach,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    Everything,
    /// Clients still get through, as they do to a zombie leader.
    Nodes,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub ends: [Party; 2],
    pub effect: Effect,
}

/// Two processes, by their places in [`Faults::processes`], the lower first.
type Pair = (usize, usize);

pub struct Faults<'a> {
    stage: &'a Stage,
    processes: Vec<&'a Process>,
    by_pair: HashMap<Pair, &'a LinkFault>,
    enclosures: Vec<(Party, Enclosure)>,
    zone_lines: Vec<Line>,
    /// The faults that the marks above do not cover.
    singles: Vec<Pair>,
    /// Those that are told in words at their ends, for want of a line.
    undrawn: Vec<&'a LinkFault>,
}

impl<'a> Faults<'a> {
    pub fn of(stage: &'a Stage) -> Faults<'a> {
        let processes = each_once(stage);
        let places: HashMap<_, _> = processes.iter().map(|it| &it.name).zip(0_usize..).collect();
        let placed = stage.faults.iter().filter_map(|fault| {
            let (a, b) = (*places.get(&fault.a)?, *places.get(&fault.b)?);
            talk(processes[a], processes[b]).then_some(((a.min(b), a.max(b)), fault))
        });
        let (singles, by_pair) = placed.map(|(pair, fault)| (pair, (pair, fault))).unzip();
        let (enclosures, zone_lines, undrawn) = Default::default();
        let mut faults =
            Faults { stage, processes, by_pair, enclosures, zone_lines, singles, undrawn };
        if !faults.singles.is_empty() {
            faults.summarise();
        }
        faults
    }

    fn summarise(&mut self) {
        let mut zones: Vec<_> = self.stage.zones.values().cloned().collect();
        zones.sort();
        zones.dedup();
        let zones: Vec<_> =
            zones.into_iter().map(Party::Zone).map(|it| self.with_members(it)).collect();
        let each: Vec<_> = (self.processes.iter().enumerate())
            .map(|(place, it)| (Party::Process(it.name.clone()), vec![place]))
            .collect();
        for (party, inside) in zones.iter().chain(&each) {
            let outside: Vec<_> = (0..each.len()).filter(|it| !inside.contains(it)).collect();
            // Of two zones with nothing else, neither is the one that is cut off.
            if !zones.iter().any(|(_, other)| *other == outside) {
                self.enclose(party, inside, &outside);
            }
        }
        for (index, (zone, inside)) in zones.iter().enumerate() {
            for (other, outside) in zones[index + 1..].iter().chain(&each) {
                if !outside.iter().any(|it| inside.contains(it)) {
                    self.join([zone, other], inside, outside);
                }
            }
        }
    }

    fn with_members(&self, party: Party) -> (Party, Vec<usize>) {
        let places = 0..self.processes.len();
        let inside =
            places.filter(|&it| party.holds(&self.processes[it].name, self.stage)).collect();
        (party, inside)
    }

    fn enclose(&mut self, party: &Party, inside: &[usize], outside: &[usize]) {
        let all = self.pairs(inside, outside);
        let is_between_nodes =
            |&(a, b): &Pair| [a, b].iter().all(|&it| is_node(self.processes[it]));
        let to_nodes: Vec<_> = all.iter().copied().filter(is_between_nodes).collect();
        let ways = [(Reach::Everything, all, 2), (Reach::Nodes, to_nodes, FEWEST_ENCLOSED_NODES)];
        for (reach, pairs, fewest) in ways {
            let effect = self.common_effect(&pairs).filter(|it| *it != Effect::OneWayCut);
            if let Some(effect) = effect.filter(|_| pairs.len() >= fewest && self.cover(&pairs)) {
                return self.enclosures.push((party.clone(), Enclosure { effect, reach }));
            }
        }
    }

    fn join(&mut self, ends: [&Party; 2], first: &[usize], second: &[usize]) {
        let pairs = self.pairs(first, second);
        let Some(effect) = self.common_effect(&pairs).filter(|_| pairs.len() > 1) else { return };
        let starts_in_first = |pair: &Pair| {
            first
                .iter()
                .any(|&it| self.by_pair[pair].only_from.as_ref() == Some(&self.processes[it].name))
        };
        let mut ends = ends.map(Party::clone);
        if effect == Effect::OneWayCut && !pairs.iter().all(starts_in_first) {
            if pairs.iter().any(starts_in_first) {
                return;
            }
            ends.reverse();
        }
        if self.cover(&pairs) {
            self.zone_lines.push(Line { ends, effect });
        }
    }

    /// The links that there are between two sets of processes.
    fn pairs(&self, first: &[usize], second: &[usize]) -> Vec<Pair> {
        let all = first.iter().flat_map(|&a| second.iter().map(move |&b| (a.min(b), a.max(b))));
        all.filter(|&(a, b)| talk(self.processes[a], self.processes[b])).collect()
    }

    fn common_effect(&self, pairs: &[Pair]) -> Option<Effect> {
        let mut effects = pairs.iter().map(|pair| self.by_pair.get(pair).map(|it| Effect::of(it)));
        let first = effects.next()?;
        first.filter(|_| effects.all(|it| it == first))
    }

    /// Counts these links as told. Returns whether any was not already.
    fn cover(&mut self, pairs: &[Pair]) -> bool {
        let (before, mut pairs) = (self.singles.len(), pairs.to_vec());
        pairs.sort_unstable();
        self.singles.retain(|it| pairs.binary_search(it).is_err());
        self.singles.len() < before
    }

    /// Gives up the lines that would end at something not drawn, and all if there are too many.
    pub(super) fn keep_lines_between(&mut self, takes_lines: impl Fn(&Process) -> bool) {
        let fits = self.singles.len() <= MOST_LINES;
        let undrawn = self.singles.extract_if(.., |&mut (a, b)| {
            !(fits && takes_lines(self.processes[a]) && takes_lines(self.processes[b]))
        });
        self.undrawn.extend(undrawn.map(|pair| self.by_pair[&pair]));
    }

    pub fn lines(&self) -> Vec<Line> {
        let single = |pair| {
            let fault: &LinkFault = self.by_pair[pair];
            let mut ends = [&fault.a, &fault.b].map(|name| Party::Process(name.clone()));
            if fault.only_from.as_ref() == Some(&fault.b) {
                ends.reverse();
            }
            Line { ends, effect: Effect::of(fault) }
        };
        self.zone_lines.iter().cloned().chain(self.singles.iter().map(single)).collect()
    }

    pub fn around(&self, party: &Party) -> Option<Enclosure> {
        self.enclosures.iter().find(|(it, _)| it == party).map(|(_, enclosure)| *enclosure)
    }

    pub fn zone_cut_off(&self) -> Option<&str> {
        self.enclosures.iter().find_map(|enclosure| match enclosure {
            (Party::Zone(zone), Enclosure { effect: Effect::Cut, .. }) => Some(&**zone),
            _ => None,
        })
    }

    pub(super) fn marks(&self, process: &Process) -> Marks {
        Marks {
            enclosure: self.around(&Party::Process(process.name.clone())),
            links: Links::among(self.undrawn.iter().copied(), self.stage, process),
        }
    }

    /// Whether it has a fault of its own, as opposed to its zone's.
    pub(super) fn singles_out(&self, process: &Process) -> bool {
        let is_own =
            |&(a, b): &Pair| [a, b].iter().any(|&it| self.processes[it].name == process.name);
        self.around(&Party::Process(process.name.clone())).is_some()
            || self.singles.iter().any(is_own)
    }
}

impl Effect {
    pub fn of(fault: &LinkFault) -> Effect {
        match fault {
            LinkFault { only_from: Some(_), .. } => Effect::OneWayCut,
            LinkFault { cut: true, .. } => Effect::Cut,
            LinkFault { delay_ms, .. } => Effect::Delay(*delay_ms),
        }
    }
}
