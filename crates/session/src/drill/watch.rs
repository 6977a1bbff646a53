//! What the auditor keeps an eye on during a drill: each second, and before each move.

use highwater_engine::World;
use highwater_engine::ids::{HostId, NoteId, Offset};
use highwater_engine::inspect::Host;
use highwater_engine::time::Millis;
use highwater_syntax::{ClientKind, Criterion};

use super::Drill;
use crate::Session;
use crate::monitoring::is_member;

/// A producer that sends this many records an hour has some acknowledged in every few seconds.
const STEADY_RATE: u64 = 3_600;
/// Such a producer is in trouble when it has had no acknowledgement for this long.
const STALL_MS: Millis = 5_000;

#[derive(Clone, Debug)]
pub struct Watch {
    /// For each goal, since when it has held without a break.
    pub met_since: Vec<Option<Millis>>,
    /// For each forfeit, whether it has held at any time since the hand-over.
    pub(super) forfeited: Vec<bool>,
    pub(super) is_metadata_lost: bool,
    /// Of each producer from before the fault that sends steadily.
    pub writes: Vec<Writes>,
    /// The processes that must be running in the end.
    processes: Vec<HostId>,
    /// How far the metadata log was committed at the hand-over, and the first note after that.
    committed: Option<(Offset, NoteId)>,
}

#[derive(Clone, Debug)]
pub struct Writes {
    pub producer: HostId,
    /// When its writes began to succeed again after a failure or a stall, if they still do.
    pub resumed_at: Option<Millis>,
    pub(super) acked: u64,
    pub(super) failed: u64,
    acked_at: Millis,
    is_in_trouble: bool,
}

impl Watch {
    /// Begins just before the fault.
    pub(crate) fn new(drill: &Drill, session: &Session) -> Watch {
        let world = session.world();
        let kind = |host: &Host| session.client(&host.name).map(|client| &client.kind);
        let is_steady = |host: &&Host| matches!(kind(host), Some(ClientKind::Producer { rate, .. }) if rate.per_hour >= STEADY_RATE);
        let is_needed = |host: &&Host| kind(host).is_some() || is_node_up(host);
        Watch {
            met_since: vec![None; drill.goals.len()],
            forfeited: vec![false; drill.forfeits.len()],
            is_metadata_lost: false,
            writes: world.hosts().filter(is_steady).map(|it| Writes::of(world, it.id)).collect(),
            processes: world.hosts().filter(is_needed).map(|host| host.id).collect(),
            committed: None,
        }
    }

    pub(crate) fn hand_over(&mut self, world: &World) {
        self.processes.extend(world.hosts().filter(|it| is_node_up(it)).map(|host| host.id));
        self.committed = Some((world.metadata().end_offset, world.notes().next_id()));
    }

    pub(crate) fn look(&mut self, drill: &Drill, session: &Session) {
        let world = session.world();
        self.writes.iter_mut().for_each(|writes| writes.look(world));
        let Some((committed, hand_over)) = self.committed else { return };
        self.is_metadata_lost |= has_lost_metadata(world, committed, hand_over);
        for (has_held, forfeit) in self.forfeited.iter_mut().zip(&drill.forfeits) {
            *has_held |= holds(forfeit, session);
        }
        for (since, goal) in self.met_since.iter_mut().zip(&drill.goals) {
            // Facts are read from the committed metadata, so without it they prove nothing.
            let is_met = !self.is_metadata_lost && holds(goal, session);
            *since = is_met.then(|| since.unwrap_or(world.now()));
        }
    }

    pub(super) fn is_everything_running(&self, world: &World) -> bool {
        let hosts = self.processes.iter().map(|&id| world.host(id));
        let mut needed = hosts.filter(|host| host.node_id().is_none() || is_member(world, host));
        needed.all(|host| host.has_process() && !host.paused)
    }
}

impl Writes {
    fn of(world: &World, producer: HostId) -> Writes {
        let ledger = world.auditor().client(producer);
        let (acked, failed) = ledger.map_or((0, 0), |it| (it.acked, it.failed));
        let acked_at = world.now();
        Writes { producer, resumed_at: None, acked, failed, acked_at, is_in_trouble: false }
    }

    fn look(&mut self, world: &World) {
        let (Writes { acked, failed, .. }, now) = (Writes::of(world, self.producer), world.now());
        if acked > self.acked {
            self.acked_at = now;
        }
        if failed > self.failed || now - self.acked_at >= STALL_MS {
            (self.is_in_trouble, self.resumed_at) = (true, None);
        } else if self.is_in_trouble && acked > self.acked {
            (self.is_in_trouble, self.resumed_at) = (false, Some(now));
        }
        (self.acked, self.failed) = (acked, failed);
    }
}

fn holds(criterion: &Criterion, session: &Session) -> bool {
    criterion.conditions.iter().all(|condition| session.holds(condition))
}

fn is_node_up(host: &Host) -> bool {
    host.node_id().is_some() && !host.is_down()
}

/// Whether no controller's disk holds the log as far as `committed`, or one that was wiped since
/// `hand_over` has been elected without it.
fn has_lost_metadata(world: &World, committed: Offset, hand_over: NoteId) -> bool {
    let controllers =
        || world.hosts().filter(|host| host.server_spec().is_some_and(|it| it.is_controller));
    let lacks_it = |host: &Host| host.raft_storage().log.end_offset() < committed;
    let leads_anew =
        |host: &Host| host.controller().is_some() && host.drive().wiped_by >= Some(hand_over);
    controllers().all(lacks_it) || controllers().any(|host| leads_anew(host) && lacks_it(host))
}
