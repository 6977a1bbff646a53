//! Which broker a client turns to for a partition.

use highwater_engine::World;
use highwater_engine::ids::{NodeId, TopicPartition};
use highwater_engine::inspect::{Host, MetadataCache};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    pub broker: NodeId,
    /// The client takes it for the leader, and the controller does not.
    pub is_stale: bool,
}

impl Contact {
    pub(super) fn to_write(
        world: &World,
        host: &Host,
        partition: &TopicPartition,
    ) -> Option<Contact> {
        if let Some(client) = host.outside() {
            return Contact::last_written(world, partition, *client.writes.get(partition)?);
        }
        Contact::leader_by(&host.producer()?.producer.network.metadata, world, partition)
    }

    /// None unless the consumer has the partition.
    pub(super) fn to_read(
        world: &World,
        host: &Host,
        partition: &TopicPartition,
    ) -> Option<Contact> {
        if let Some(client) = host.outside() {
            return Contact::last_read(world, partition, *client.reads.get(partition)?);
        }
        let consumer = host.kafka_consumer()?;
        match consumer.positions.get(partition)?.read_replica.named {
            Some(follower) => Some(Contact { broker: follower, is_stale: false }),
            None => Contact::leader_by(&consumer.network.metadata, world, partition),
        }
    }

    fn leader_by(
        own: &MetadataCache,
        world: &World,
        partition: &TopicPartition,
    ) -> Option<Contact> {
        let leader = world.metadata().partition(partition)?.leader;
        // A client asks who leads only when it first needs to know.
        let broker = own.leader(partition).map_or(leader, |known| known.node)?;
        Some(Contact { broker, is_stale: Some(broker) != leader })
    }
}
