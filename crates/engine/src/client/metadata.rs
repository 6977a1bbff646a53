//! What a client believes about the cluster. It is only ever as fresh as the last broker it asked.

use std::rc::Rc;

use crate::collections::SortedMap;
use crate::group::{TopicLayout, replica_racks};
use crate::metadata::TopicImage;
use crate::protocol::{ErrorCode, MetadataResponse};
use crate::types::{Epoch, NodeId, Text, TopicPartition, Uuid};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KnownLeader {
    pub node: Option<NodeId>,
    pub epoch: Epoch,
}

#[derive(Clone, Debug, Default)]
pub struct KnownTopic {
    pub id: Uuid,
    /// One per partition; empty until a broker has described the topic.
    pub leaders: Vec<KnownLeader>,
    pub error: Option<ErrorCode>,
    /// As a broker last described it.
    image: Option<Rc<TopicImage>>,
}

#[derive(Clone, Debug, Default)]
pub struct MetadataCache {
    pub brokers: Vec<NodeId>,
    /// A fenced broker is not in the metadata, so its rack is not known.
    pub(super) racks: SortedMap<NodeId, Text>,
    /// How many responses it has taken in.
    pub(super) version: u64,
    /// The topics that the client has asked about.
    pub topics: SortedMap<Text, KnownTopic>,
}

impl MetadataCache {
    pub fn partition_count(&self, topic: &str) -> i32 {
        self.topics.get(topic).map_or(0, |known| known.leaders.len() as i32)
    }

    pub fn leader(&self, partition: &TopicPartition) -> Option<KnownLeader> {
        self.topics.get(&partition.topic)?.leaders.get(partition.partition as usize).copied()
    }

    pub(super) fn layout(&self, name: &Text) -> TopicLayout {
        let image = self.topics.get(name).and_then(|known| known.image.as_ref());
        let (id, racks) =
            image.map(|image| (image.id, replica_racks(image, &self.racks))).unwrap_or_default();
        TopicLayout { name: name.clone(), id, partitions: self.partition_count(name), racks }
    }

    fn leader_mut(&mut self, partition: &TopicPartition) -> Option<&mut KnownLeader> {
        self.topics.get_mut(&partition.topic)?.leaders.get_mut(partition.partition as usize)
    }

    /// An offset that names a later leader epoch proves the known leader stale. No leader is known
    /// until a broker reports that epoch (`Metadata.updateLastSeenEpochIfNewer`).
    pub(super) fn learn_epoch(&mut self, partition: &TopicPartition, epoch: Option<Epoch>) {
        if let Some((known, epoch)) = self.leader_mut(partition).zip(epoch)
            && epoch > known.epoch
        {
            *known = KnownLeader { node: None, epoch };
        }
    }

    /// Takes a broker's word for a partition's leader, if it is newer. Returns whether it was.
    pub fn learn_leader(&mut self, partition: &TopicPartition, node: NodeId, epoch: Epoch) -> bool {
        self.leader_mut(partition)
            .filter(|known| epoch > known.epoch)
            .map(|known| *known = KnownLeader { node: Some(node), epoch })
            .is_some()
    }

    /// Returns whether the response told anything new.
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
                    let told = KnownLeader {
                        node: state.leader.filter(|leader| self.brokers.contains(leader)),
                        epoch: state.leader_epoch,
                    };
                    // A broker that is behind cannot take the client back to an older leader.
                    let newer = known
                        .leaders
                        .get(index)
                        .filter(|held| known.id == topic.id && held.epoch > told.epoch);
                    update.leaders.push(newer.copied().unwrap_or(told));
                }
            }
            has_news |= (known.id, &known.leaders) != (update.id, &update.leaders);
            *known = update;
        }
        has_news
    }
}
