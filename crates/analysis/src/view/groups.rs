//! Consumer groups as their coordinators see them, and each consumer's own positions.

use highwater_engine::World;
use highwater_engine::config::Isolation;
use highwater_engine::ids::OFFSETS_TOPIC;
use highwater_engine::inspect::{self, ClassicPhase, Host, MemberStatus};
use highwater_engine::internal_topics::coordinator_of;
use highwater_engine::specs::HostSpec;
use highwater_engine::time;
use highwater_session::Session;

use super::controls::add_controls;
use super::partition::PartitionView;
use super::process::{countdown, process, usual_silence};
use super::transactions::{output, transaction};
use super::{Consumer, Consumption, Contact, Countdown, Group, Kind, OutsideReader};

/// A real member does not say how often it sends a heartbeat. This is twice the classic default.
const OUTSIDE_INTERVAL_MS: u64 = 6_000;

pub(super) fn groups(session: &Session, shown: &[PartitionView]) -> Vec<Group> {
    let world = session.world();
    let mut groups: Vec<Group> = Vec::new();
    let mut add = |id: Option<&str>, is_share, consumer| {
        let index =
            groups.iter().position(|group| group.id.as_deref() == id).unwrap_or_else(|| {
                groups.push(group(world, id, is_share, shown));
                groups.len() - 1
            });
        groups[index].consumers.push(consumer);
    };
    for host in world.hosts() {
        for reader in OutsideReader::all_of(world, host) {
            add(reader.group.map(|id| &**id), false, reader.consumer(shown));
        }
        let HostSpec::Consumer(spec) = &host.spec else { continue };
        let id = spec.configs.get("group.id");
        add(id, spec.is_share(), consumer(world, host, id.and_then(|id| world.group(id)), shown));
    }
    groups.iter_mut().for_each(|group| add_controls(session, group));
    groups
}

fn group(world: &World, id: Option<&str>, is_share: bool, shown: &[PartitionView]) -> Group {
    let coordinated = id.and_then(|id| world.group(id));
    let ledger = id.and_then(|id| world.auditor().group(id));
    let progress = |partition: &PartitionView| {
        Some(Consumption::new(world, id?, &partition.name)?.progress(partition.axis.offsets()))
    };
    let partitions = ledger.into_iter().flat_map(|ledger| ledger.partitions.values());
    let wait = coordinated.and_then(|group| match group.phase {
        ClassicPhase::InitialDelay { delay, .. } => {
            running(world, "group.initial.rebalance.delay.ms", delay, 0)
        }
        ClassicPhase::Joining(limit) => running(world, "max.poll.interval.ms", limit, 0),
        _ => None,
    });
    Group {
        id: id.map(String::from),
        is_share,
        state: coordinated.map(|group| group.state().name()),
        coordinator: id.and_then(|id| coordinator_of(world.metadata(), OFFSETS_TOPIC, id)),
        countdown: wait,
        standing_still: partitions.filter(|it| it.still_since.is_some()).count(),
        progress: shown.iter().map(progress).collect(),
        controls: Vec::new(),
        consumers: Vec::new(),
    }
}

fn consumer(
    world: &World,
    host: &Host,
    group: Option<&inspect::Group>,
    shown: &[PartitionView],
) -> Consumer {
    let positions = host.kafka_consumer().map(|client| &client.positions);
    let position = |partition: &PartitionView| positions?.get(&partition.name)?.known_offset();
    let follower = |partition: &PartitionView| {
        partition.follower_read(&positions?.get(&partition.name)?.read_replica)
    };
    let spec = if let HostSpec::Consumer(spec) = &host.spec { Some(spec) } else { None };
    let writes = spec.and_then(|spec| spec.output.as_ref());
    let mut process =
        process(world, host, if writes.is_some() { Kind::Processor } else { Kind::Consumer });
    let client = host.kafka_consumer();
    let away = client.and_then(|client| client.poll_timer).filter(|away| world.now() < away.until);
    let slow_poll = away.filter(|_| group.is_some()).and_then(|away| {
        running(world, "max.poll.interval.ms", away, (away.until - away.since) / 4)
    });
    process.countdown = group.and_then(|group| session(world, host, group)).or(slow_poll);
    let owned = positions.into_iter().flat_map(|positions| positions.keys());
    let in_focus = owned.filter(|it| shown.first().is_some_and(|own| own.name.topic == it.topic));
    let is_strict = client.is_some_and(|it| it.settings.isolation == Isolation::ReadCommitted);
    let is_held_back = |it: &PartitionView| {
        is_strict && it.axis.last_stable.is_some_and(|offset| position(it) >= Some(offset))
    };
    Consumer {
        process,
        output: writes.map(|it| output(world, it, it.producer.configs.get("group.id"))),
        transaction: writes.and_then(|it| transaction(world, host, &it.producer.configs)),
        held_back: shown.iter().map(is_held_back).collect(),
        is_joining: client
            .is_some_and(|it| matches!(it.status, MemberStatus::Joining | MemberStatus::Syncing)),
        own_settings: Vec::new(),
        owned: in_focus.map(|it| it.partition).collect(),
        assigned: positions.map_or(0, |positions| positions.len()),
        positions: shown.iter().map(position).collect(),
        fetched: None,
        rack: client.map(|it| it.settings.rack.to_string()).filter(|rack| !rack.is_empty()),
        contacts: shown.iter().map(|it| Contact::to_read(world, host, &it.name)).collect(),
        followers: shown.iter().map(follower).collect(),
    }
}

pub(super) fn session(world: &World, host: &Host, group: &inspect::Group) -> Option<Countdown> {
    // After a restart, the member that it was before is still there, and expires first.
    let members = group.metadata.members.iter().filter(|(_, member)| member.host == host.id);
    let sessions = members.filter_map(|(id, member)| Some((id, member, group.sessions.get(id)?)));
    let waiting = sessions.filter(|(.., session)| session.parked.is_none());
    let (id, member, session) = waiting.min_by_key(|(.., session)| session.expiry.until)?;
    let config = if member.is_classic() {
        "session.timeout.ms"
    } else if matches!(&host.spec, HostSpec::Consumer(spec) if spec.is_share()) {
        "group.share.session.timeout.ms"
    } else {
        "group.consumer.session.timeout.ms"
    };
    // Heartbeats are 3 s apart by default, and 5 s in the newer protocol.
    let interval = match host.kafka_consumer() {
        Some(client) => client.settings.heartbeat_interval * 2,
        None => host.outside().map_or(0, |_| OUTSIDE_INTERVAL_MS),
    };
    let is_gone = host.kafka_consumer().is_some_and(|it| it.member_id != *id);
    let usual = if is_gone { 0 } else { usual_silence(world, host, interval) };
    running(world, config, session.expiry, usual)
}

fn running(
    world: &World,
    config: &'static str,
    timer: time::Countdown,
    usual_ms: u64,
) -> Option<Countdown> {
    countdown(world, config, timer.since, timer.until - timer.since, usual_ms)
}
