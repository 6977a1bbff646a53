//! The cluster as of one offset of the metadata log.

use std::rc::Rc;

use super::{
    BrokerRegistration, ClientQuotas, ConfigResource, ELR_VERSION, MetadataRecord,
    PartitionRegistration, VoterSet,
};
use crate::collections::{SortedMap, SortedSet};
use crate::config::{ConfigKind, Configs, MIN_ISR, TopicSettings};
use crate::ids::{Cause, LeaderEpoch, NodeId, Offset, PartitionIndex, Text, TopicPartition, Uuid};

/// The brokers, topics, configs and features that the metadata log's records add up to.
#[derive(Clone, Debug, Default, Hash)]
pub struct MetadataImage {
    /// The offset of the next record to apply.
    pub end_offset: Offset,
    pub brokers: SortedMap<NodeId, BrokerRegistration>,
    pub topics: SortedMap<Text, Rc<TopicImage>>,
    pub configs: SortedMap<ConfigResource, Configs>,
    pub client_quotas: ClientQuotas,
    pub features: SortedMap<&'static str, i16>,
    pub next_producer_id: i64,
    /// The decision that last changed each resource's `min.insync.replicas`.
    pub min_isr_causes: SortedMap<ConfigResource, Cause>,
}

impl MetadataImage {
    pub fn partition(&self, partition: &TopicPartition) -> Option<&Rc<PartitionRegistration>> {
        self.topics.get(&partition.topic)?.partitions.get(partition.partition.as_usize())
    }

    pub fn partitions(&self) -> impl Iterator<Item = (TopicPartition, &Rc<PartitionRegistration>)> {
        self.topics.iter().flat_map(|(name, topic)| {
            PartitionIndex::all()
                .zip(&topic.partitions)
                .map(|(index, state)| (TopicPartition::new(name, index), state))
        })
    }

    pub fn is_unfenced(&self, broker: NodeId) -> bool {
        self.brokers.get(&broker).is_some_and(|registration| !registration.fenced)
    }

    /// Whether the broker may lead or join an ISR.
    pub fn is_active(&self, broker: NodeId) -> bool {
        self.brokers.get(&broker).is_some_and(|registration| {
            !registration.fenced && !registration.in_controlled_shutdown
        })
    }

    pub fn feature_level(&self, name: &str) -> i16 {
        self.features.get(name).copied().unwrap_or(0)
    }

    pub fn elr_enabled(&self) -> bool {
        self.feature_level(ELR_VERSION) > 0
    }

    /// What is set on the resource itself.
    pub fn configs_of(&self, resource: &ConfigResource) -> Configs {
        self.configs.get(resource).cloned().unwrap_or_default()
    }

    /// A server's configs. Its own dynamic configs override the cluster's, and those override its
    /// `server.properties`.
    pub fn server_configs(&self, properties: &Configs, broker: Option<NodeId>) -> Configs {
        let mut configs = properties.clone();
        for resource in
            [Some(ConfigResource::Cluster), broker.map(ConfigResource::Broker)].iter().flatten()
        {
            configs.merge(&self.configs_of(resource));
        }
        configs
    }

    pub fn topic_settings(
        &self,
        topic: &Text,
        properties: &Configs,
        broker: Option<NodeId>,
    ) -> TopicSettings {
        let own = self.configs_of(&ConfigResource::Topic(topic.clone()));
        TopicSettings::over(&self.server_configs(properties, broker), &own)
    }

    /// A topic's `min.insync.replicas`. It is needed too often to build all of `TopicSettings` for
    /// it.
    pub fn min_insync_replicas(&self, topic: &Text, properties: &Configs) -> u64 {
        let dynamic = [ConfigResource::Topic(topic.clone()), ConfigResource::Cluster];
        let layer = dynamic
            .iter()
            .filter_map(|resource| self.configs.get(resource))
            .find(|configs| configs.get(MIN_ISR).is_some());
        layer.unwrap_or(properties).number(ConfigKind::Topic, MIN_ISR) as u64
    }

    pub(crate) fn min_isr_cause(&self, topic: &Text) -> Cause {
        let layers = [ConfigResource::Topic(topic.clone()), ConfigResource::Cluster];
        *layers.iter().find_map(|resource| self.min_isr_causes.get(resource))?
    }

    /// Replays the record at `end_offset`. Records must come in the log's order, with none left
    /// out.
    pub(crate) fn apply(&mut self, record: &MetadataRecord, cause: Cause) {
        self.end_offset += 1;
        match record {
            MetadataRecord::LeaderChange { .. }
            | MetadataRecord::Voters(_)
            | MetadataRecord::NoOp => {}
            MetadataRecord::FeatureLevel { name, level } => {
                self.features.insert(name, *level);
            }
            MetadataRecord::RegisterBroker(broker, registration) => {
                self.brokers
                    .insert(*broker, BrokerRegistration { cause, ..(**registration).clone() });
            }
            &MetadataRecord::BrokerRegistrationChange {
                broker,
                fenced,
                in_controlled_shutdown,
            } => {
                if let Some(registration) = self.brokers.get_mut(&broker) {
                    *registration = BrokerRegistration {
                        fenced,
                        in_controlled_shutdown,
                        cause,
                        ..registration.clone()
                    };
                }
            }
            MetadataRecord::UnregisterBroker(broker) => {
                self.brokers.remove(broker);
            }
            MetadataRecord::Topic { name, id } => {
                self.topics
                    .insert(name.clone(), Rc::new(TopicImage { id: *id, partitions: Vec::new() }));
            }
            MetadataRecord::RemoveTopic(name) => {
                self.topics.remove(name);
                self.configs.remove(&ConfigResource::Topic(name.clone()));
            }
            MetadataRecord::Partition(partition, state)
            | MetadataRecord::PartitionChange(partition, state) => {
                self.set_partition(partition, state.clone());
            }
            MetadataRecord::Config { resource, name, value } => {
                if &**name == MIN_ISR {
                    self.min_isr_causes.insert(resource.clone(), cause);
                }
                let configs = self.configs.get_or_default(resource.clone());
                match value {
                    Some(value) => configs.set(name, value),
                    None => drop(configs.remove(name)),
                }
            }
            MetadataRecord::ClientQuota(change) => self.client_quotas.apply(change, cause),
            MetadataRecord::ClearElr(topic) => self.clear_elr(topic.as_ref()),
            MetadataRecord::ProducerIds { next_producer_id, .. } => {
                self.next_producer_id = *next_producer_id
            }
        }
    }

    fn set_partition(&mut self, partition: &TopicPartition, state: Rc<PartitionRegistration>) {
        let Some(topic) = self.topics.get_mut(&partition.topic) else { return };
        let partitions = &mut Rc::make_mut(topic).partitions;
        match partitions.get_mut(partition.partition.as_usize()) {
            Some(held) => *held = state,
            None => partitions.push(state),
        }
    }

    fn clear_elr(&mut self, only: Option<&Text>) {
        for (_, topic) in
            self.topics.iter_mut().filter(|(name, _)| only.is_none_or(|only| only == *name))
        {
            for state in &mut Rc::make_mut(topic).partitions {
                if !state.elr.is_empty() || state.last_known_leader.is_some() {
                    let state = Rc::make_mut(state);
                    state.elr.clear();
                    state.last_known_leader = None;
                    state.partition_epoch = state.partition_epoch.next();
                }
            }
        }
    }
}

/// A topic's id, and its partitions in the order of their indexes.
#[derive(Clone, Debug, Default, Hash)]
pub struct TopicImage {
    pub id: Uuid,
    pub partitions: Vec<Rc<PartitionRegistration>>,
}

/// An image on disk, which stands for the log below its end offset (KIP-630).
#[derive(Clone, Debug, Hash)]
pub struct Snapshot {
    pub image: MetadataImage,
    /// The epoch of the last record that the snapshot covers.
    pub epoch: LeaderEpoch,
    pub voters: Option<VoterSet>,
}

/// Which partitions newly applied metadata may have changed.
#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct MetadataDelta {
    /// Any partition may have changed, and not only those in `partitions`.
    pub everything: bool,
    pub partitions: SortedSet<TopicPartition>,
    /// A new topic may already have taken one of these names.
    pub deleted_topics: Vec<Text>,
}
