//! Detail appears when it matters. These are the rules for when that is.

use crate::store::{Selection, Side, Store};
use highwater_script::view::{self, Flight, Group, Life, LinkFault, Process, Progress, RaftRole};
use highwater_script::view::{Column, Fate, Kind, Replica, Stage, Standstill};

/// A hop must take this long for a request to be seen on its way.
const VISIBLE_HOP_MS: u64 = 20;
/// In percent of real time. Any faster, and a record would move on before it had arrived.
const FASTEST_ANIMATED: u32 = 200;

/// How the view shows that time passes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    Paused,
    Flowing,
    Rushing,
}

/// The links of one process that are cut or slowed.
#[derive(Clone, Default, PartialEq)]
pub struct Links {
    pub cut: Option<Peers>,
    /// With the longest of their delays.
    pub slow: Option<(Peers, u64)>,
}

#[derive(Clone, PartialEq)]
pub enum Peers {
    One(Process),
    Many(usize),
}

impl Links {
    pub fn of(stage: &Stage, process: &Process) -> Links {
        let name = &process.name;
        let own = stage.faults.iter().filter(|link| link.a == *name || link.b == *name);
        let (cut, slow): (Vec<_>, Vec<_>) = own.partition(|link| link.cut);
        let peers = |links: &[&LinkFault]| match links {
            [] => None,
            [link] => {
                let peer = if link.a == *name { &link.b } else { &link.a };
                stage.processes().into_iter().rfind(|it| it.name == *peer).cloned().map(Peers::One)
            }
            _ => Some(Peers::Many(links.len())),
        };
        let longest = slow.iter().map(|link| link.delay_ms).max();
        Links { cut: peers(&cut), slow: peers(&slow).zip(longest) }
    }
}

pub fn is_network_slow(stage: &Stage) -> bool {
    stage.latency_ms >= VISIBLE_HOP_MS
}

/// They do once brokers share one, or a consumer reads in one.
pub fn racks_matter(stage: &Stage) -> bool {
    let mut consumers = stage.groups.iter().flat_map(|group| &group.consumers);
    stage.racks().len() < stage.brokers.len() || consumers.any(|it| it.rack.is_some())
}

impl Store {
    pub fn motion(&self) -> Motion {
        match self.run.player.pacing.fixed {
            _ if !self.run.player.playing => Motion::Paused,
            Some(speed) if speed > FASTEST_ANIMATED => Motion::Rushing,
            _ => Motion::Flowing,
        }
    }

    /// The requests in flight, without those that would only flicker for a frame.
    pub fn visible_flights(&self, of_compared_run: bool) -> Vec<Flight> {
        let (stage, with_routine) = (self.stage_of(of_compared_run), self.ui.shows_routine_traffic);
        let speed = u64::from(self.run.player.pacing.fixed.unwrap_or(100).min(100));
        let shows_all = with_routine
            || self.motion() == Motion::Paused
            || stage.latency_ms * 100 >= VISIBLE_HOP_MS * speed;
        if !shows_all && stage.faults.is_empty() {
            return Vec::new();
        }
        let session = self.timeline_of(of_compared_run).session();
        let mut flights = view::flights(session, stage, with_routine);
        flights.retain(|it| shows_all || stage.fault_between(&it.from, &it.to).is_some());
        flights
    }

    /// Whether a group's work is drawn offset by offset. One consumer that keeps up with a steady
    /// stream needs no more than its next offset.
    pub fn has_lane(&self, stage: &Stage, group: &Group) -> bool {
        let Some(id) = &group.id else { return stage.columns.len() > 1 };
        let is_selected = self.ui.side == Side::Inspector(Selection::Group(id.clone()));
        let is_alone = stage.groups.len() == 1 && group.consumers.len() == 1;
        let is_stream = stage.producers.iter().any(|it| it.rate.is_some());
        let is_simple = is_alone && is_stream && stage.columns.len() == 1;
        let is_special = group.is_share || stage.has_transactions() || has_slow_work(group);
        let is_troubled = group.progress.iter().flatten().any(is_troubled)
            || group.consumers.iter().any(|it| it.process.life != Life::Running);
        !stage.columns.is_empty() && (is_selected || !is_simple || is_special || is_troubled)
    }

    /// Whether each controller is drawn with its role, and not as a bare hexagon.
    pub fn controllers_matter(&self, stage: &Stage) -> bool {
        let is_quiet = |it: &view::Controller| {
            matches!(it.role, RaftRole::Leader | RaftRole::Follower)
                && it.process.life == Life::Running
                && it.process.countdown.is_none()
        };
        let controllers = &stage.quorum.controllers;
        let is_cut_off = |it: &view::Controller| {
            let is_peer = |peer: &view::Controller| {
                stage.fault_between(&it.process.name, &peer.process.name).is_some()
            };
            controllers.iter().any(is_peer)
        };
        let is_selected = matches!(
            self.ui.side,
            Side::Inspector(Selection::Quorum | Selection::Process(Kind::Controller, _))
        );
        stage.quorum.log.is_some()
            || stage.topic.is_none()
            || is_selected
            || controllers.iter().any(|it| !is_quiet(it) || is_cut_off(it))
    }
}

/// A new leader starts from the high watermark that it had last heard of, which can be behind what
/// is committed.
pub fn is_watermark_behind(column: &Column, leader: &Replica) -> bool {
    let mut committed = leader.log.cells.iter().filter(|cell| cell.fate == Fate::Committed);
    committed.any(|cell| column.axis.high_watermark.is_some_and(|it| it <= cell.offset))
}

pub fn has_slow_work(group: &Group) -> bool {
    group.controls.iter().any(|it| it.name == "work" && it.current.as_deref() != Some("0ms"))
}

fn is_troubled(progress: &Progress) -> bool {
    let has_stood_still = !matches!(progress.standstill, Standstill::Past { count: 0, .. });
    has_stood_still || progress.skipped.records > 0 || progress.reprocessed.records > 0
}
