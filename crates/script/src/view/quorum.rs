//! The controllers, each as it sees itself, and the copies of the metadata log.

use highwater_engine::log;
use highwater_engine::metadata::{ConfigResource, MetadataBatch, MetadataRecord};
use highwater_engine::raft::{RaftTimer, Role};
use highwater_engine::sim::{Host, Timer, World};
use highwater_engine::types::{Epoch, NodeId, Offset};

use super::process::{countdown, process};
use super::{Axis, Cell, Controller, Countdown, Fate, Focus, Kind, Log, Quorum, RaftLog, RaftRole};
use crate::session::Session;

type MetadataLog = log::Log<MetadataBatch>;

const DECISIONS_LISTED: usize = 6;

pub fn quorum(session: &Session, focus: &Focus) -> Quorum {
    let world = session.world();
    let leaders =
        world.hosts().filter(|host| host.server().is_some_and(|it| it.raft.leader().is_some()));
    let epoch = leaders.map(|host| host.disk.raft.epoch).max().unwrap_or(0);
    let controllers = || world.hosts().filter(|host| is_controller(host));
    Quorum {
        dynamic: controllers().any(|host| host.disk.raft.kraft_version() > 0),
        active: session.active_controller(),
        committed: world.metadata().end_offset,
        controllers: controllers().map(|host| controller(world, host, epoch)).collect(),
        log: focus.show_raft_log.then(|| raft_log(session, focus.raft_slots)),
    }
}

fn is_controller(host: &Host) -> bool {
    host.server_spec().is_some_and(|spec| spec.is_controller)
}

fn controller(world: &World, host: &Host, leading_epoch: Epoch) -> Controller {
    let storage = &host.disk.raft;
    let is_voter = world.auditor().voters().iter().any(|it| Some(it.id) == host.node_id());
    let while_down = if is_voter { RaftRole::Unattached } else { RaftRole::Observer };
    let role = host.server().map_or(while_down, |server| match server.raft.role {
        Role::Leader(_) if storage.epoch < leading_epoch => RaftRole::StaleLeader,
        Role::Leader(_) => RaftRole::Leader,
        _ if !server.raft.is_voter(storage) => RaftRole::Observer,
        Role::Follower { .. } => RaftRole::Follower,
        Role::Prospective { .. } => RaftRole::Prospective,
        Role::Candidate { .. } => RaftRole::Candidate,
        Role::Unattached => RaftRole::Unattached,
        Role::Resigned { .. } => RaftRole::Resigned,
    });
    let mut process = process(world, host, Kind::Controller);
    process.countdown = raft_countdown(world, host, role).filter(|_| !host.paused);
    Controller { process, role, epoch: storage.epoch }
}

fn raft_countdown(world: &World, host: &Host, role: RaftRole) -> Option<Countdown> {
    // A healthy fetch resets the first two before half of them has gone.
    let (timer, config, usual_halves) = match role {
        RaftRole::Follower => (RaftTimer::Fetch, "controller.quorum.fetch.timeout.ms", 1),
        RaftRole::Leader | RaftRole::StaleLeader => {
            (RaftTimer::CheckQuorum, "1.5 × controller.quorum.fetch.timeout.ms", 1)
        }
        RaftRole::Observer => return None,
        _ => (RaftTimer::Election, "controller.quorum.election.timeout.ms", 0),
    };
    let voters = host.server()?.raft.voters(&host.disk.raft);
    let timer = host.timer(Timer::Raft(timer)).filter(|_| voters.majority() > 1)?;
    let total = timer.until - timer.since;
    countdown(world, config, timer.since, total, total * usual_halves / 2)
}

fn raft_log(session: &Session, slots: usize) -> RaftLog {
    let world = session.world();
    let committed = world.metadata().end_offset;
    let nodes = || super::hosts(session).filter(|host| host.node_id().is_some());
    let freshest = nodes().map(|host| &host.disk.raft).max_by_key(|storage| storage.log_end());
    let empty = MetadataLog::default();
    let freshest = freshest.map_or(&empty, |storage| &storage.log);
    let end = nodes().map(|host| host.disk.raft.log.end_offset()).max().unwrap_or(0);
    let axis = Axis::new(slots, end, Some(committed), None);

    let mut copies = Vec::new();
    let brokers = nodes().filter(|host| !is_controller(host));
    for host in nodes().filter(|host| is_controller(host)).chain(brokers) {
        let kind = if is_controller(host) { Kind::Controller } else { Kind::Broker };
        let log = &host.disk.raft.log;
        let cells = axis.offsets().filter_map(|offset| cell(log, freshest, offset, committed));
        copies.push((
            process(world, host, kind),
            Log { end: log.end_offset(), cells: cells.collect(), ..Log::default() },
        ));
    }
    RaftLog { axis, copies, decisions: decisions(freshest, committed) }
}

fn cell(
    log: &MetadataLog,
    freshest: &MetadataLog,
    offset: Offset,
    committed: Offset,
) -> Option<Cell> {
    let entry = log.entry_at(offset)?;
    let (record, _) =
        entry.payload.get((offset - entry.base_offset) as usize % entry.payload.len())?;
    let fate = if freshest.entry_at(offset).is_some_and(|other| other.epoch != entry.epoch) {
        Fate::Diverged
    } else if offset < committed {
        Fate::Committed
    } else {
        Fate::Uncommitted
    };
    Some(Cell {
        offset,
        epoch: entry.epoch,
        fate,
        marked: !matches!(record, MetadataRecord::NoOp),
        ..Cell::default()
    })
}

fn decisions(log: &MetadataLog, committed: Offset) -> Vec<(Offset, String)> {
    let mut decisions = Vec::new();
    for entry in log.entries().rev().filter(|entry| entry.end_offset() <= committed) {
        for (index, (record, _)) in entry.payload.iter().enumerate().rev() {
            let offset = entry.base_offset + index as Offset;
            decisions.extend(dump(record).map(|text| (offset, text)));
            if decisions.len() == DECISIONS_LISTED {
                return decisions;
            }
        }
    }
    decisions
}

/// A record under Kafka's name for it, with the fields that matter.
fn dump(record: &MetadataRecord) -> Option<String> {
    Some(match record {
        MetadataRecord::NoOp => return None,
        MetadataRecord::LeaderChange { leader } => format!("LeaderChangeMessage leader={leader}"),
        MetadataRecord::Voters(voters) => {
            format!("VotersRecord {}", list(&mut voters.iter().map(|voter| voter.id)))
        }
        MetadataRecord::FeatureLevel { name, level } => {
            format!("FeatureLevelRecord {name}={level}")
        }
        MetadataRecord::RegisterBroker(broker, _) => {
            format!("RegisterBrokerRecord broker={broker}")
        }
        MetadataRecord::BrokerRegistrationChange { broker, fenced, in_controlled_shutdown } => {
            format!(
                "BrokerRegistrationChangeRecord broker={broker} fenced={fenced} inControlledShutdown={in_controlled_shutdown}"
            )
        }
        MetadataRecord::UnregisterBroker(broker) => {
            format!("UnregisterBrokerRecord broker={broker}")
        }
        MetadataRecord::Topic { name, .. } => format!("TopicRecord {name}"),
        MetadataRecord::RemoveTopic(name) => format!("RemoveTopicRecord {name}"),
        MetadataRecord::Partition(name, state) | MetadataRecord::PartitionChange(name, state) => {
            format!(
                "Partition{}Record {}-{} leader={} isr={}",
                if matches!(record, MetadataRecord::Partition(..)) { "" } else { "Change" },
                name.topic,
                name.partition,
                state.leader.unwrap_or(-1),
                list(&mut state.isr.iter().copied()),
            )
        }
        MetadataRecord::Config { resource, name, value } => {
            let topic = if let ConfigResource::Topic(topic) = resource { topic } else { "brokers" };
            format!("ConfigRecord {topic} {name}={}", value.as_deref().unwrap_or("null"))
        }
        MetadataRecord::ClearElr(_) => "ClearElrRecord".into(),
        MetadataRecord::ProducerIds { broker, .. } => format!("ProducerIdsRecord broker={broker}"),
    })
}

pub fn list(ids: &mut dyn Iterator<Item = NodeId>) -> String {
    let ids: Vec<String> = ids.map(|id| id.to_string()).collect();
    format!("[{}]", ids.join(","))
}
