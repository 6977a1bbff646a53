//! The end of the metadata log as a table: a column for each decision or run of no-ops, and a row
//! for each node's copy.

use std::ops::Range;

use highwater_engine::World;
use highwater_engine::ids::{LeaderEpoch, Offset};
use highwater_engine::inspect::Host;
use highwater_engine::log::Log;
use highwater_engine::metadata::MetadataBatch;
use highwater_session::Session;

use super::decision::{Decision, decisions};
use super::{is_controller, is_voter};
use crate::view::process::process;
use crate::view::{Fate, Kind, Process, hosts};

/// The most decisions that are read, which is more than any screen has room for.
const MOST_DECISIONS: usize = 12;

#[derive(Clone, Default, PartialEq)]
pub struct MetadataLog {
    /// In order, and with no gap between them.
    pub spans: Vec<Span>,
    /// The voters' copies, and then the observers'.
    pub copies: Vec<LogCopy>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    pub offsets: Range<Offset>,
    /// None for no-ops, which an idle leader writes twice a second (KIP-835).
    pub decision: Option<Decision>,
    /// `Diverged` marks a former leader's decision that the latest leader does not have.
    pub fate: Fate,
}

#[derive(Clone, PartialEq)]
pub struct LogCopy {
    pub process: Process,
    pub is_voter: bool,
    /// It can reach none of the other running voters.
    pub is_cut_off: bool,
    pub end: Offset,
    /// What it has of each span.
    pub held: Vec<Option<Held>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Held {
    pub records: i64,
    /// None for records that it has only in a snapshot.
    pub epoch: Option<LeaderEpoch>,
    pub fate: Fate,
}

type Records = Log<MetadataBatch>;

pub(super) fn metadata_log(session: &Session) -> MetadataLog {
    let world = session.world();
    let mut nodes: Vec<&Host> = hosts(session).filter(|host| host.node_id().is_some()).collect();
    nodes.sort_by_key(|host| (!is_voter(world, host), !is_controller(host)));
    // A leader opens its epoch with a record, so the latest leader's log is the most up to date.
    let Some(latest) = nodes.iter().map(|host| host.raft_storage()).max_by_key(|it| it.log_end())
    else {
        return MetadataLog::default();
    };
    let spans = spans(world, &latest.log, &nodes);
    let copy = |host: &&Host| {
        let kind = if is_controller(host) { Kind::Controller } else { Kind::Broker };
        let log = &host.raft_storage().log;
        LogCopy {
            process: process(world, host, kind),
            is_voter: is_voter(world, host),
            is_cut_off: is_cut_off(world, host),
            end: log.end_offset(),
            held: spans.iter().map(|span| held(world, log, &latest.log, &span.offsets)).collect(),
        }
    };
    MetadataLog { copies: nodes.iter().map(copy).collect(), spans }
}

fn is_cut_off(world: &World, host: &Host) -> bool {
    let voters = world.auditor().voters().iter().filter_map(|voter| world.node(voter.id));
    let mut others = voters.filter(|voter| voter.id != host.id && !voter.is_down()).peekable();
    // A leader needs its followers to reach it, and any other node needs to reach the leader.
    let leads = host.raft().is_some_and(|it| it.leader().is_some());
    let is_cut = |voter: &Host| match leads {
        true => world.network().is_cut(voter.id, host.id),
        false => world.network().is_cut(host.id, voter.id),
    };
    others.peek().is_some() && others.all(is_cut)
}

fn spans(world: &World, latest: &Records, nodes: &[&Host]) -> Vec<Span> {
    let committed = world.metadata().end_offset;
    let logs = || nodes.iter().map(|host| &host.raft_storage().log);
    let mut named: Vec<Span> = decisions_from_end(latest, latest.start_offset())
        .take(MOST_DECISIONS)
        .map(|(offsets, decision)| span(offsets, Some(decision), committed))
        .collect();
    let start = named.last().map_or(latest.start_offset(), |oldest| oldest.offsets.start);

    for log in logs() {
        let strays = log.entries().rev().take_while(|it| has_diverged(log, latest, it.base_offset));
        let fork = strays.last().map_or(log.end_offset(), |it| it.base_offset).max(start);
        for (offsets, decision) in decisions_from_end(log, fork).take(MOST_DECISIONS) {
            let overlaps =
                |it: &Span| it.offsets.start < offsets.end && offsets.start < it.offsets.end;
            if !named.iter().any(overlaps) {
                named.push(Span { offsets, decision: Some(decision), fate: Fate::Diverged });
            }
        }
    }
    named.sort_by_key(|it| it.offsets.start);

    let no_ops = |from: Offset, to: Offset| {
        let parts = [from..to.min(committed), from.max(committed)..to];
        parts.into_iter().filter(|it| !it.is_empty()).map(|it| span(it, None, committed))
    };
    let (mut spans, mut reached) = (Vec::new(), start);
    for decision in named {
        spans.extend(no_ops(reached, decision.offsets.start));
        reached = decision.offsets.end;
        spans.push(decision);
    }
    spans.extend(no_ops(reached, logs().map(Log::end_offset).max().unwrap_or(0)));
    spans
}

fn span(offsets: Range<Offset>, decision: Option<Decision>, committed: Offset) -> Span {
    Span { fate: fate(offsets.start, committed), offsets, decision }
}

fn fate(offset: Offset, committed: Offset) -> Fate {
    if offset < committed { Fate::Committed } else { Fate::Uncommitted }
}

/// The decisions from `first` on, newest first.
fn decisions_from_end(
    log: &Records,
    first: Offset,
) -> impl Iterator<Item = (Range<Offset>, Decision)> {
    let batches = log.entries().rev().take_while(move |it| it.base_offset >= first);
    batches.flat_map(|batch| decisions(batch).into_iter().rev())
}

/// Whether `log` has a record at `offset` that it must drop to follow the latest leader.
fn has_diverged(log: &Records, latest: &Records, offset: Offset) -> bool {
    let epoch = |log: &Records| log.entry_at(offset).map(|it| it.epoch);
    offset >= latest.start_offset() && epoch(log).is_some() && epoch(log) != epoch(latest)
}

fn held(world: &World, log: &Records, latest: &Records, offsets: &Range<Offset>) -> Option<Held> {
    let records = Some(log.end_offset().min(offsets.end) - offsets.start).filter(|it| *it > 0)?;
    let fate = match has_diverged(log, latest, offsets.start) {
        true => Fate::Diverged,
        false => fate(offsets.start, world.metadata().end_offset),
    };
    Some(Held { records, epoch: log.entry_at(offsets.start).map(|it| it.epoch), fate })
}
