//! Builds what the page draws from the world, so that the page needs none of Kafka's rules.

mod axis;
mod clients;
mod cluster;
mod concerns;
mod contact;
mod controls;
mod copies;
mod events;
mod faults;
mod flights;
mod framing;
mod ghosts;
pub mod group_board;
mod group_model;
mod groups;
mod headlines;
mod keys;
mod model;
mod outside;
mod partition;
mod pending;
mod process;
pub mod quorum;
mod quotas;
mod reassignment;
mod segments;
mod stalls;
mod strain;
mod transactions;
mod work;

pub use cluster::{Cluster, Flow, PartitionId, PlacedReplica, Traffic};
pub use concerns::Concerns;
pub use contact::Contact;
pub use controls::{control_line, sibling_line};
pub use copies::{Copying, percent_copied};
pub use events::{Event, EventReader, Tone};
pub use faults::LinkFault;
pub use flights::flights;
pub use framing::{Chosen, Details, Scripted, colouring_of, graphs_of, view_of};
pub use ghosts::{Ghost, Ghosts};
pub use group_model::*;
pub use keys::{KeyLabel, Keys, Load};
pub use model::*;
pub(crate) use outside::OutsideReader;
pub use pending::Pending;
pub use quotas::{Quota, Throttle, client_ids, quota_line};
pub use reassignment::reassignment_line;
pub use segments::Segments;
pub use stalls::{Hold, Resend, can_be_held, hold_line, release_line, requests_sent_by};
pub use strain::{Disk, Strain, Unreadable};
pub use transactions::{Output, Part, SinkCounts, Transaction, TransactionPhase, copy_line};
pub(crate) use work::Consumption;

use std::collections::BTreeMap;

use highwater_engine::World;
use highwater_engine::ids::{PartitionIndex, Text, TopicPartition, is_internal_topic};
use highwater_engine::inspect::Host;
use highwater_engine::metadata::{PartitionRegistration, TopicImage};
use highwater_session::Session;
use highwater_syntax::{Command, Statement, View};

use partition::{PartitionView, replica_logs};

/// Retention that is shorter than this may run out while someone watches.
const SHORT_RETENTION_MS: i64 = 600_000;

pub fn stage(session: &Session, focus: &Focus) -> Stage {
    let world = session.world();
    let (view, details) = framing::framing(session, focus);
    let mut stage = Stage {
        view,
        details,
        counters: counters(session),
        quorum: quorum::quorum(session, view),
        faults: faults::link_faults(session),
        resends: stalls::resends(world),
        zones: zones(session),
        cluster: (view == View::Cluster).then(|| cluster::cluster(session, &focus.topic)),
        latency_ms: world.network().latency(),
        elr_enabled: world.metadata().elr_enabled(),
        pending: pending::pending(session),
        ..Stage::default()
    };
    for (name, image) in world.metadata().topics.iter() {
        stage.topics.push(topic_health(world, name, image));
    }

    let mut shown = Vec::new();
    if let Some((name, image)) = focused_topic(session, focus) {
        let topic = topic(world, name, image);
        let (count, columns) = (image.partitions.len(), focus.columns.max(1));
        let first = (focus.partition / columns * columns).min(count.saturating_sub(columns));
        for (index, state) in image.partitions.iter().enumerate().skip(first).take(columns) {
            let name = TopicPartition::new(name, PartitionIndex::at(index));
            let view = PartitionView::new(world, name, state, focus.slots, topic.is_cleaned_soon);
            stage.columns.push(view.column(health(state, topic.min_isr)));
            shown.push(view);
        }
        stage.topic = Some(topic);
    }

    for host in hosts(session) {
        if host.server_spec().is_some_and(|spec| spec.is_broker) {
            stage.brokers.push(process::broker(session, host, &shown));
        }
        stage.producers.extend(clients::producer(world, host, &shown));
        stage.producers.extend(outside::producer(world, host, &shown));
    }
    strain::add_to_brokers(world, &mut stage.brokers);
    stage.ghosts = shown.iter().map(|partition| ghosts::ghosts(world, partition)).collect();
    stage.groups = groups::groups(session, &shown);
    stage.loads = strain::loads(world, &stage);
    keys::add_keys(session, focus, &mut stage);
    if view == View::Groups {
        stage.group_board = group_board::board(session, focus, &stage);
    }
    stage
}

/// `orders-0` is partition 0 of `orders`.
pub fn topic_and_index(partition: &str) -> Option<(&str, usize)> {
    let (topic, index) = partition.rsplit_once('-')?;
    Some((topic, index.parse().ok()?))
}

/// How many partitions the topic in focus has.
pub fn partition_count(session: &Session, focus: &Focus) -> usize {
    focused_topic(session, focus).map_or(0, |(_, image)| image.partitions.len())
}

/// The highest log end offset of any replica of the topic in focus.
pub fn longest_log(session: &Session, focus: &Focus) -> i64 {
    let Some((topic, image)) = focused_topic(session, focus) else { return 0 };
    let logs = image.partitions.iter().zip(PartitionIndex::all()).flat_map(|(state, index)| {
        replica_logs(session.world(), TopicPartition::new(topic, index), state)
    });
    logs.map(|log| log.end_offset()).max().unwrap_or(0)
}

fn focused_topic<'a>(session: &'a Session, focus: &Focus) -> Option<(&'a Text, &'a TopicImage)> {
    let topics = || session.world().metadata().topics.iter().map(|(name, image)| (name, &**image));
    let named = |wanted: &str| topics().find(|(name, _)| ***name == *wanted);
    let declared = |statement: &Statement| match &statement.command {
        Command::Topic(topic) if !is_internal_topic(&topic.name) => named(&topic.name),
        _ => None,
    };
    named(&focus.topic)
        .or_else(|| session.statements_run().find_map(declared))
        .or_else(|| topics().find(|(name, _)| !is_internal_topic(name)))
}

/// Every node and client, but for the brokers that have been removed and are assigned nothing, and
/// the real tools that have come and gone.
pub(crate) fn hosts(session: &Session) -> impl Iterator<Item = &Host> + Clone {
    let image = session.world().metadata();
    let present =
        session.world().hosts().filter(|it| !outside::is_bygone_tool(session.world(), it));
    present.filter(|host| {
        let Some(spec) = host.server_spec().filter(|spec| !spec.is_controller) else { return true };
        let has_left = host.is_down() && host.raft_storage().log.end_offset() > 0;
        !has_left
            || image.brokers.contains_key(&spec.id)
            || image.partitions().any(|(_, state)| state.replicas.contains(&spec.id))
    })
}

fn counters(session: &Session) -> Counters {
    let world = session.world();
    let mut counters = Counters::default();
    for ledger in world.hosts().filter_map(|host| world.auditor().client(host.id)) {
        counters.acked += ledger.acked;
        counters.failed += ledger.failed;
    }
    for (_, ledger) in world.auditor().topics().filter(|(name, _)| !is_internal_topic(name)) {
        counters.lost += ledger.lost;
        counters.duplicated += ledger.duplicated;
    }
    for lag in world.auditor().groups().filter_map(|(group, _)| world.auditor().lag(group)) {
        *counters.lag.get_or_insert(0) += lag.max(0) as u64;
    }
    counters
}

fn topic(world: &World, name: &Text, image: &TopicImage) -> Topic {
    let settings = world.metadata().topic_settings(name, &world.cluster().configs, None);
    let settled = |state: &PartitionRegistration| state.replicas.len() - state.adding.len();
    Topic {
        name: name.to_string(),
        partitions: image.partitions.len(),
        replication_factor: image.partitions.first().map_or(0, |state| settled(state)),
        min_isr: settings.min_insync_replicas as usize,
        cleanup_policy: settings.cleanup_policy,
        is_cleaned_soon: settings.cleanup_policy.compacts
            || (0..SHORT_RETENTION_MS).contains(&settings.retention),
        unclean_election: settings.unclean_leader_election,
        reassigning: image.partitions.iter().filter(|state| state.is_reassigning()).count(),
    }
}

fn topic_health(world: &World, name: &Text, image: &TopicImage) -> TopicHealth {
    let min_isr = topic(world, name, image).min_isr;
    TopicHealth {
        name: name.to_string(),
        internal: is_internal_topic(name),
        partitions: image.partitions.iter().map(|state| health(state, min_isr)).collect(),
    }
}

/// For each partition of a topic, whether any of its replicas holds a record.
pub fn filled_partitions(session: &Session, topic: &str) -> Vec<bool> {
    let world = session.world();
    let Some(image) = world.metadata().topics.get(topic) else { return Vec::new() };
    let topic = Text::from(topic);
    let is_filled = |(state, partition): (&PartitionRegistration, PartitionIndex)| {
        let mut logs = replica_logs(world, TopicPartition::new(&topic, partition), state);
        logs.any(|log| log.entries().next().is_some())
    };
    image
        .partitions
        .iter()
        .map(|state| &**state)
        .zip(PartitionIndex::all())
        .map(is_filled)
        .collect()
}

fn health(state: &PartitionRegistration, min_isr: usize) -> Health {
    if state.leader.is_none() {
        Health::Offline
    } else if state.isr.len() < min_isr.min(state.replicas.len()) {
        Health::UnderMinIsr
    } else if state.isr.len() < state.replicas.len() - state.adding.len() {
        Health::UnderReplicated
    } else {
        Health::Healthy
    }
}

fn zones(session: &Session) -> BTreeMap<String, String> {
    let placed = |host: &Host| Some((host.name.to_string(), session.zone_of(host)?.into()));
    hosts(session).filter_map(placed).collect()
}
