//! An estimate of the memory that a world takes.
//!
//! It counts things and weighs each kind by a constant, so it is the same on every platform, which
//! the allocator's own figure is not. The weights are those of a 64-bit build, where they are
//! greatest. `crates/cli/tests/memory.rs` holds them to the real heap.

use crate::collections::SortedMap;
use crate::ids::is_internal_topic;
use crate::internal_topics::{CoordinatorRecord, GroupMetadata, GroupProtocol, GroupRecord};
use crate::log::{Batch, Entry, Log};
use crate::roles::client::producer::ProducerApplication;
use crate::specs::{HostSpec, RecordSource};
use crate::world::{Host, World};

/// A record in its batch, and its fate.
pub const BYTES_PER_RECORD: u64 = 210;
/// A record that is sent again has no fate of its own.
const RESENT_RECORD_BYTES: u64 = 90;
const BATCH_BYTES: u64 = 200;
/// One replica's reference to a batch.
const ENTRY_BYTES: u64 = 44;
/// What one replica remembers of one producer id.
const PRODUCER_STATE_BYTES: u64 = 250;
const COMMIT_BYTES: u64 = 100;
const COORDINATOR_STATE_BYTES: u64 = 300;
const METADATA_RECORD_BYTES: u64 = 250;
const NOTE_BYTES: u64 = 200;
const PARTITION_BYTES: u64 = 800;
const REPLICA_BYTES: u64 = 1_100;
/// A partition's position, assignment and committed offset in one group.
const SUBSCRIBED_PARTITION_BYTES: u64 = 1_000;
/// What one client knows of one partition.
const KNOWN_PARTITION_BYTES: u64 = 25;
const HOST_BYTES: u64 = 20_000;
/// Any host may have a connection to any node.
const CONNECTION_BYTES: u64 = 300;
/// How many batches of a partition stand for the rest.
const SAMPLED_BATCHES: usize = 8;

/// A world's estimated memory in bytes, by what takes it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Footprint {
    /// Records in logs and in producers, and their fates.
    pub records: u64,
    /// What the internal topics hold: committed offsets, groups and transactions.
    pub coordinators: u64,
    /// Hosts, replicas, and what each group keeps for each partition.
    pub cluster: u64,
    /// Notes and the metadata log.
    pub history: u64,
    /// Counts, and not bytes: the records that the world holds, and those it has forgotten so far.
    pub records_held: u64,
    pub records_forgotten: u64,
}

impl Footprint {
    /// Estimates the world's memory. The time that this takes grows with the number of replicas,
    /// and hardly with the number of records.
    pub fn of(world: &World) -> Self {
        let (mut footprint, mut in_batches) = (Self::default(), 0);
        for (name, state) in world.metadata().partitions() {
            let replicas = state.replicas.len() as u64;
            footprint.cluster += Self::of_partition(replicas);
            let Some((log, producers)) = world.auditor().content(&name) else { continue };
            // The auditor has a copy too.
            let batches = log.entry_count() as u64 * (BATCH_BYTES + (replicas + 1) * ENTRY_BYTES);
            if is_internal_topic(&name.topic) {
                footprint.coordinators += batches + sampled_sum(log, coordinator_bytes);
            } else {
                footprint.records += batches + producers as u64 * replicas * PRODUCER_STATE_BYTES;
                in_batches += sampled_sum(log, |entry| entry.payload.records.len() as u64);
            }
        }
        for host in world.hosts() {
            footprint.cluster += known_partitions(host) * KNOWN_PARTITION_BYTES;
            footprint.records_held += host.unsent_records();
            in_batches += host.producer().map_or(0, ProducerApplication::buffered_records);
            let Some(client) = world.auditor().client(host.id) else { continue };
            let held = client.records.held() as u64;
            footprint.records_held += held;
            footprint.records_forgotten += u64::from(client.records.next_number()) - held;
        }
        footprint.records += footprint.records_held * BYTES_PER_RECORD
            + in_batches.saturating_sub(footprint.records_held) * RESENT_RECORD_BYTES;
        let (hosts, nodes) = (world.hosts().count() as u64, nodes(world).count() as u64);
        footprint.cluster += hosts * (HOST_BYTES + nodes * CONNECTION_BYTES)
            + subscribed_partitions(world) * SUBSCRIBED_PARTITION_BYTES;
        footprint.history = world.notes().held() as u64 * NOTE_BYTES + metadata_log_bytes(world);
        footprint
    }

    /// The bytes that an empty partition takes.
    pub fn of_partition(replicas: u64) -> u64 {
        PARTITION_BYTES + replicas * REPLICA_BYTES
    }

    pub fn total(&self) -> u64 {
        self.records + self.coordinators + self.cluster + self.history
    }
}

fn nodes(world: &World) -> impl Iterator<Item = &Host> {
    world.hosts().filter(|host| host.node_id().is_some())
}

fn known_partitions(host: &Host) -> u64 {
    let producer = host.producer().map(|it| &it.producer.network);
    let networks = producer.into_iter().chain(host.consumer().map(|it| &it.consumer.state.network));
    let topics = networks.flat_map(|network| network.metadata.topics.values());
    topics.map(|topic| topic.leaders.len() as u64).sum()
}

/// How many partitions the groups keep state for. It counts what the consumers subscribe to, and
/// not what they have, because a rebalance can assign all of that in one millisecond.
fn subscribed_partitions(world: &World) -> u64 {
    let (mut subscriptions, mut assigned) = (SortedMap::new(), 0);
    for host in world.hosts() {
        let HostSpec::Consumer(spec) = &host.spec else { continue };
        match &spec.source {
            RecordSource::Assign(partitions) => assigned += partitions.len(),
            RecordSource::Topics(topics) => {
                let group = spec.configs.get("group.id");
                for name in topics {
                    if let Some(topic) = world.metadata().topics.get(name) {
                        subscriptions.insert((group, name), topic.partitions.len());
                    }
                }
            }
        }
    }
    // The auditor also remembers groups that no consumer is in any more.
    let audited = world.auditor().groups().map(|(_, group)| group.partitions.len()).sum();
    (assigned + subscriptions.values().sum::<usize>()).max(audited) as u64
}

/// Nodes share the records, so the longest log stands for all.
fn metadata_log_bytes(world: &World) -> u64 {
    let logs = || nodes(world).map(|host| &host.disk.raft.log);
    let longest = logs().max_by_key(|log| log.entry_count());
    let records = longest.into_iter().flat_map(Log::entries).map(|it| it.payload.len() as u64);
    records.sum::<u64>() * METADATA_RECORD_BYTES
        + logs().map(|log| log.entry_count() as u64).sum::<u64>() * ENTRY_BYTES
}

/// Estimates the sum of `measure` over the log from a few of its entries.
fn sampled_sum(log: &Log<Batch>, measure: fn(&Entry<Batch>) -> u64) -> u64 {
    let sample = log.sample(SAMPLED_BATCHES);
    let sum: u64 = sample.clone().map(measure).sum();
    sum * log.entry_count() as u64 / sample.count().max(1) as u64
}

fn coordinator_bytes(entry: &Entry<Batch>) -> u64 {
    let each = match entry.payload.coordinator_records.first() {
        Some(CoordinatorRecord::Group(_, GroupRecord::Metadata(Some(group)))) => group_bytes(group),
        Some(CoordinatorRecord::Group(..)) | None => COMMIT_BYTES,
        Some(_) => COORDINATOR_STATE_BYTES,
    };
    each * u64::from(entry.count)
}

/// A classic group's record has every assignment anew. In the others, one member changes at a time.
fn group_bytes(group: &GroupMetadata) -> u64 {
    const MEMBER_BYTES: u64 = 50;
    const ASSIGNED_PARTITION_BYTES: u64 = 60;
    let members = group.members.len() as u64;
    let assigned: u64 = group.members.values().map(|member| member.assigned.len() as u64).sum();
    let changed =
        if group.protocol == GroupProtocol::Classic { assigned } else { assigned / members.max(1) };
    COORDINATOR_STATE_BYTES + members * MEMBER_BYTES + changed * ASSIGNED_PARTITION_BYTES
}
