//! What a client believes about the cluster. It is only ever as fresh as the last broker it asked.

use std::rc::Rc;

use crate::collections::SortedMap;
use crate::group::{TopicLayout, replica_racks};
use crate::metadata::TopicImage;
use crate::protocol::{CurrentLeader, ErrorCode, MetadataResponse};
use crate::types::{Epoch, NodeId, Text, TopicPartition, Uuid};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KnownLeader {
    pub node: Option<NodeId>,
    pub epoch: Epoch,
}

impl From<CurrentLeader> for KnownLeader {
    fn from(CurrentLeader { node, epoch }: CurrentLeader) -> Self {
        Self { node: Some(node), epoch }
    }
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

    /// Takes a broker's word for a leader and its address, if that is newer. Returns whether it was.
    pub(super) fn learn_leader(&mut self, partition: &TopicPartition, told: CurrentLeader) -> bool {
        let is_newer = self.replace_older_leader(partition, told.into());
        if is_newer && !self.brokers.contains(&told.node) {
            self.brokers.push(told.node);
        }
        is_newer
    }

    pub(super) fn replace_older_leader(
        &mut self,
        partition: &TopicPartition,
        told: KnownLeader,
    ) -> bool {
        let older = self.leader_mut(partition).filter(|known| told.epoch > known.epoch);
        older.map(|known| *known = told).is_some()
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
