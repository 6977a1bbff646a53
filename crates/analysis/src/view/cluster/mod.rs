//! What the Cluster view shows: where each replica lies, and who sends records to whom.

mod flows;
mod replicas;

use std::collections::BTreeMap;

use highwater_engine::ids::{NodeId, is_internal_topic};
use highwater_session::Session;

use super::{Move, ReplicaRole, Topic, topic_and_index};

#[derive(Clone, Default, PartialEq)]
pub struct Cluster {
    /// The user's topics, and an internal one while it is in focus.
    pub topics: Vec<Topic>,
    /// By broker id, in the order of their partitions.
    pub replicas: BTreeMap<NodeId, Vec<PlacedReplica>>,
}

/// A partition, by its topic's place in [`Cluster::topics`] and its own number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PartitionId {
    pub topic: usize,
    pub index: usize,
}

/// A replica, measured against its leader.
#[derive(Clone, Copy, PartialEq)]
pub struct PlacedReplica {
    pub partition: PartitionId,
    /// As the controller has committed it.
    pub role: ReplicaRole,
    /// It is the first of the partition's replicas, which leads when all is well.
    pub is_preferred: bool,
    /// The partition has no leader.
    pub is_offline: bool,
    /// It takes itself for the leader, and the controller does not.
    pub is_stale_leader: bool,
    pub moving: Option<Move>,
    /// The offset from which it is measured: the first of the leader's log.
    pub start: i64,
    /// How many offsets of the leader's log it has. With no leader, the length of its own.
    pub held: i64,
    /// How many it lacks.
    pub behind: i64,
    /// How many it has at its end that the leader does not.
    pub stray: i64,
}

/// Records on their way between two processes, for all the partitions that go that way.
#[derive(Clone, Debug, PartialEq)]
pub struct Flow {
    pub traffic: Traffic,
    /// The producer, consumer or follower. It opens the connection, whichever way the records go.
    pub opener: String,
    pub broker: String,
    pub partitions: Vec<PartitionId>,
    /// For some partition, the opener takes this broker for the leader and the controller does not.
    pub is_stale: bool,
    /// Grows as records pass. None where that cannot be told for this opener alone.
    pub passed: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Traffic {
    Produce,
    Fetch,
    Replication,
}

impl Cluster {
    /// `orders-0`
    pub fn name_of(&self, partition: PartitionId) -> String {
        format!("{}-{}", self.topics[partition.topic].name, partition.index)
    }

    pub fn partition_named(&self, name: &str) -> Option<PartitionId> {
        let (topic, index) = topic_and_index(name)?;
        self.partition(topic, index)
    }

    fn partition(&self, topic: &str, index: usize) -> Option<PartitionId> {
        Some(PartitionId { topic: self.topics.iter().position(|it| it.name == topic)?, index })
    }
}

pub(super) fn cluster(session: &Session, topic_in_focus: &str) -> Cluster {
    let world = session.world();
    let mut cluster = Cluster::default();
    for (name, image) in world.metadata().topics.iter() {
        if !is_internal_topic(name) || **name == *topic_in_focus {
            cluster.topics.push(super::topic(world, name, image));
        }
    }
    cluster.replicas = replicas::by_broker(world, &cluster.topics);
    cluster
}
