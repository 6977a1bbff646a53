//! Producers, and the partitions that their keys have found.

use highwater_engine::World;
use highwater_engine::ids::{Offset, PartitionIndex, TopicPartition};
use highwater_engine::inspect::PartitionChoice;
use highwater_engine::log::Record;

use super::rows::{key_label, log_of};
use super::{Labels, Partitioner, Route, TopicRows, Writer};
use crate::view::{KeyLabel, Producer, Stage};

/// Routes are read off this many of each partition's newest records.
const RECENT_RECORDS: usize = 100;

/// A record, and where it is.
struct Placed<'a> {
    partition: usize,
    offset: Offset,
    record: &'a Record,
}

pub(super) fn writers(
    world: &World,
    stage: &Stage,
    topic: &TopicRows,
    earlier: &[TopicRows],
) -> Vec<Writer> {
    let mut recent = Vec::new();
    for partition in topic.rows.iter().map(|row| row.index) {
        let log = log_of(
            world,
            &TopicPartition::new(&topic.name.as_str().into(), PartitionIndex::at(partition)),
        );
        let entries = log.into_iter().flat_map(|(_, log)| log.entries().rev());
        let records = entries.flat_map(|entry| entry.records()).take(RECENT_RECORDS);
        recent.extend(records.map(|(offset, record)| Placed { partition, offset, record }));
    }
    recent.sort_by_key(|it| std::cmp::Reverse(it.record.id.serial));
    let label = |it: &Placed| {
        let is_keyed = topic.labels == Labels::Keys && it.record.key.is_some();
        is_keyed.then(|| key_label(it.offset, it.record, &stage.keys))
    };
    let writer = |producer: &Producer| Writer {
        is_repeated: earlier.iter().any(|topic| producer.topics.contains(&topic.name)),
        ..writer(world, Producer { topic: topic.name.clone(), ..producer.clone() }, &recent, label)
    };
    stage.producers.iter().filter(|it| it.topics.contains(&topic.name)).map(writer).collect()
}

/// `recent` has the latest sends first.
fn writer(
    world: &World,
    producer: Producer,
    recent: &[Placed],
    label: impl Fn(&Placed) -> Option<KeyLabel>,
) -> Writer {
    let host = world.host_named(&producer.process.name);
    let client = host.and_then(|host| host.producer()).map(|application| &application.producer);
    let known = client.map(|it| it.network.metadata.partition_count(&producer.topic));
    // It may have learned of new partitions since its last record.
    let updated = |partitioner| match (partitioner, known) {
        (Partitioner::Hash { name, .. }, Some(partitions @ 1..)) => {
            Partitioner::Hash { name, partitions }
        }
        _ => partitioner,
    };
    let chosen_by = |it: &Placed| world.auditor().record(it.record.id)?.choice.map(partitioner);
    let own: Vec<_> = recent
        .iter()
        .filter(|it| host.is_some_and(|host| host.id == it.record.id.producer))
        .collect();
    let mut routes: Vec<(Route, bool)> = Vec::new();
    for placed in &own {
        let key = label(placed);
        let text = key.as_ref().map(|it| &it.key);
        let later = || routes.iter().filter(|(it, _)| it.key.as_ref().map(|it| &it.key) == text);
        if later().all(|(route, _)| route.partition != placed.partition) {
            let chosen = chosen_by(placed);
            let is_outdated = chosen.map(updated) != chosen;
            let is_former =
                key.is_some() && (is_outdated || later().any(|(_, is_hashed)| *is_hashed));
            let (partition, serial) = (placed.partition, placed.record.id.serial);
            let is_hashed = matches!(chosen, Some(Partitioner::Hash { .. }));
            routes.push((Route { key, partition, serial, is_former }, is_hashed));
        }
    }
    Writer {
        producer,
        is_repeated: false,
        partitioner: own.first().and_then(|latest| chosen_by(latest)).map(updated),
        routes: routes.into_iter().map(|(route, _)| route).collect(),
    }
}

fn partitioner(choice: PartitionChoice) -> Partitioner {
    match choice {
        PartitionChoice::Explicit => Partitioner::Explicit,
        PartitionChoice::Murmur2(partitions) => Partitioner::Hash { name: "murmur2", partitions },
        PartitionChoice::Crc32(partitions) => Partitioner::Hash { name: "CRC32", partitions },
        PartitionChoice::Fnv1a(partitions) => Partitioner::Hash { name: "FNV-1a", partitions },
        PartitionChoice::Random => Partitioner::Random,
        PartitionChoice::RoundRobin => Partitioner::RoundRobin,
        PartitionChoice::Sticky => Partitioner::Sticky,
    }
}
