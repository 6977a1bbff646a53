//! What a client believes about the cluster, which is only as fresh as the last broker it asked.

use std::rc::Rc;

use crate::collections::SortedMap;
use crate::errors::ErrorCode;
use crate::ids::{LeaderEpoch, NodeId, Text, TopicPartition, Uuid};
use crate::internal_topics::TopicLayout;
use crate::metadata::TopicImage;
use crate::protocol::{CurrentLeader, MetadataResponse};
use crate::roles::assignors::replica_racks;

/// A partition's leader, and the latest leader epoch that the client has heard of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct KnownLeader {
    /// `None` if the partition has no leader, or the client has no address for it.
    pub node: Option<NodeId>,
    pub epoch: LeaderEpoch,
}

impl From<CurrentLeader> for KnownLeader {
    fn from(CurrentLeader { node, epoch }: CurrentLeader) -> Self {
        Self { node: Some(node), epoch }
    }
}

/// What the client knows of one topic.
#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct KnownTopic {
    pub(crate) id: Uuid,
    /// One per partition; empty until a broker has described the topic.
    pub(crate) leaders: Vec<KnownLeader>,
    /// Why the last response did not describe the topic.
    pub(crate) error: Option<ErrorCode>,
    /// The topic as a broker last described it, kept for its replicas' racks.
    image: Option<Rc<TopicImage>>,
}

/// The client's copy of the cluster's metadata (Kafka's `Metadata`).
#[derive(Clone, Debug, Default, Hash)]
pub struct MetadataCache {
    /// The brokers in the last response, or the bootstrap servers until there is one.
    pub(crate) brokers: Vec<NodeId>,
    /// A fenced broker is not in the metadata, so its rack is not known.
    pub(super) racks: SortedMap<NodeId, Text>,
    /// How many Metadata responses have been applied.
    pub(super) version: u64,
    /// The topics that the client has asked about.
    pub(crate) topics: SortedMap<Text, KnownTopic>,
}

impl MetadataCache {
    pub fn partition_count(&self, topic: &str) -> i32 {
        self.topics.get(topic).map_or(0, |known| known.leaders.len() as i32)
    }

    pub fn leader(&self, partition: &TopicPartition) -> Option<KnownLeader> {
        self.topics.get(&partition.topic)?.leaders.get(partition.partition.as_usize()).copied()
    }

    /// The topic as an assignor needs it: its partition count and its replicas' racks.
    pub(super) fn layout(&self, name: &Text) -> TopicLayout {
        let image = self.topics.get(name).and_then(|known| known.image.as_ref());
        let (id, racks) =
            image.map(|image| (image.id, replica_racks(image, &self.racks))).unwrap_or_default();
        TopicLayout { name: name.clone(), id, partitions: self.partition_count(name), racks }
    }

    fn leader_mut(&mut self, partition: &TopicPartition) -> Option<&mut KnownLeader> {
        self.topics.get_mut(&partition.topic)?.leaders.get_mut(partition.partition.as_usize())
    }

    /// Applies the leader that a Produce or Fetch response names (KIP-951), if its epoch is newer
    /// than the known one. Returns whether it was.
    pub(super) fn learn_leader(&mut self, partition: &TopicPartition, told: CurrentLeader) -> bool {
        let is_newer = self.replace_older_leader(partition, told.into());
        if is_newer && !self.brokers.contains(&told.node) {
            self.brokers.push(told.node);
        }
        is_newer
    }

    /// Returns whether `told` had a newer epoch, and so replaced the known leader.
    pub(super) fn replace_older_leader(
        &mut self,
        partition: &TopicPartition,
        told: KnownLeader,
    ) -> bool {
        let older = self.leader_mut(partition).filter(|known| told.epoch > known.epoch);
        older.map(|known| *known = told).is_some()
    }

    /// Applies a Metadata response. Returns whether any topic's id or leaders changed.
    pub(super) fn update(&mut self, response: MetadataResponse) -> bool {
        self.brokers = response.brokers.iter().map(|&(broker, _)| broker).collect();
        self.version += 1;
        self.racks =
            response.brokers.into_iter().filter_map(|(id, rack)| Some((id, rack?))).collect();
        let mut has_news = false;
        for (name, described) in response.topics {
            let Some(known) = self.topics.get_mut(&name) else { continue };
            let mut update =
                KnownTopic { error: described.as_ref().err().copied(), ..KnownTopic::default() };
            if let Ok(topic) = described {
                (update.id, update.image) = (topic.id, Some(topic.clone()));
                for (index, state) in topic.partitions.iter().enumerate() {
                    let told = KnownLeader { node: state.leader, epoch: state.leader_epoch };
                    // A broker that is behind cannot take the client back to an older leader. It
                    // can still leave the newer one out of its list, which loses the address.
                    let newer = known
                        .leaders
                        .get(index)
                        .filter(|held| known.id == topic.id && held.epoch > told.epoch);
                    let KnownLeader { node, epoch } = newer.copied().unwrap_or(told);
                    let node = node.filter(|leader| self.brokers.contains(leader));
                    update.leaders.push(KnownLeader { node, epoch });
                }
            }
            has_news |= (known.id, &known.leaders) != (update.id, &update.leaders);
            *known = update;
        }
        has_news
    }
}
