//! Who writes to, reads from or copies which broker, by its own idea of who leads.

use std::collections::BTreeMap;

use highwater_engine::World;
use highwater_engine::ids::{NodeId, Offset, PartitionIndex, TopicPartition};
use highwater_engine::inspect::Host;
use highwater_session::Session;

use super::{Cluster, Flow, Traffic};
use crate::view::Contact;

/// One partition's share of a flow.
struct Stream {
    traffic: Traffic,
    partition: TopicPartition,
    broker: NodeId,
    is_stale: bool,
    passed: Option<Offset>,
}

impl Cluster {
    /// The flows whose connections one process opens. They are found for one process at a time,
    /// since those of a whole cluster are too many to draw.
    pub fn flows_of(&self, session: &Session, opener: &str) -> Vec<Flow> {
        let world = session.world();
        let Some(host) = world.host_named(opener) else { return Vec::new() };
        let mut flows = BTreeMap::new();
        let reads = reads(world, host).chain(outside_reads(world, host));
        for stream in writes(world, host).chain(reads).chain(copies(world, host)) {
            let Stream { traffic, partition: TopicPartition { topic, partition }, .. } = &stream;
            let partition = self.partition(topic, partition.as_usize());
            let Some((partition, broker)) = partition.zip(world.node(stream.broker)) else {
                continue;
            };
            let flow = flows.entry((*traffic, stream.broker)).or_insert_with(|| Flow {
                traffic: *traffic,
                opener: opener.into(),
                broker: broker.name.to_string(),
                partitions: Vec::new(),
                is_stale: false,
                passed: Some(0),
            });
            flow.partitions.push(partition);
            flow.is_stale |= stream.is_stale;
            flow.passed = flow.passed.zip(stream.passed).map(|(sum, more)| sum + more);
        }
        flows.into_values().collect()
    }
}

fn log_end(host: &Host, partition: &TopicPartition) -> Option<Offset> {
    host.log(partition).map(|log| log.end_offset())
}

fn is_writing(host: &Host) -> bool {
    host.producer().is_some() || host.outside().is_some_and(|it| it.is_connected())
}

fn writes(world: &World, host: &Host) -> impl Iterator<Item = Stream> {
    let topics = if is_writing(host) { host.written_topics() } else { Vec::new() };
    topics.into_iter().flat_map(move |topic| {
        let running = world.hosts().filter(|it| is_writing(it));
        let writers = running.filter(|it| it.written_topics().contains(&topic));
        let is_only_writer = writers.count() == 1;
        let count = world.metadata().topics.get(&topic).map_or(0, |it| it.partitions.len());
        PartitionIndex::below(count as i32).filter_map(move |index| {
            let partition = TopicPartition::new(&topic, index);
            let Contact { broker, is_stale } = Contact::to_write(world, host, &partition)?;
            let passed = world
                .node(broker)
                .filter(|_| is_only_writer)
                .and_then(|it| log_end(it, &partition));
            Some(Stream { traffic: Traffic::Produce, partition, broker, is_stale, passed })
        })
    })
}

fn reads(world: &World, host: &Host) -> impl Iterator<Item = Stream> {
    host.kafka_consumer().into_iter().flat_map(move |consumer| {
        consumer.positions.iter().filter_map(move |(partition, position)| {
            let Contact { broker, is_stale } = Contact::to_read(world, host, partition)?;
            let (partition, passed) = (partition.clone(), position.known_offset());
            Some(Stream { traffic: Traffic::Fetch, partition, broker, is_stale, passed })
        })
    })
}

fn outside_reads(world: &World, host: &Host) -> impl Iterator<Item = Stream> {
    let client = host.outside().filter(|it| it.is_connected());
    let passed = world.auditor().consumer(host.id).map(|it| it.received as Offset);
    client.into_iter().flat_map(|it| it.reads.keys()).filter_map(move |partition| {
        let Contact { broker, is_stale } = Contact::to_read(world, host, partition)?;
        Some(Stream {
            traffic: Traffic::Fetch,
            partition: partition.clone(),
            broker,
            is_stale,
            passed,
        })
    })
}

fn copies(world: &World, host: &Host) -> impl Iterator<Item = Stream> {
    let partitions = host.replicas().into_iter().flat_map(|replicas| replicas.partitions.iter());
    partitions.filter_map(move |(partition, own)| {
        let broker = own.state.leader.filter(|&leader| Some(leader) != host.node_id())?;
        Some(Stream {
            traffic: Traffic::Replication,
            partition: partition.clone(),
            broker,
            is_stale: Some(broker)
                != world.metadata().partition(partition).and_then(|it| it.leader),
            passed: log_end(host, partition),
        })
    })
}
