//! Groups partitions by what decides their fate, so that one can be tried for all that are like it.
//!
//! Two partitions fare alike if their topics have the same configs and clients, and their replicas
//! are, one by one, in the same state and lost or spared alike. Which healthy broker holds a replica
//! makes no difference.

use highwater_engine::World;
use highwater_engine::collections::{SortedMap, SortedSet};
use highwater_engine::config::{self, ConfigKind};
use highwater_engine::ids::{NodeId, Text, TopicPartition, is_internal_topic};
use highwater_engine::inspect::Host;
use highwater_engine::metadata::{ConfigResource, MetadataImage, PartitionRegistration};

use super::uses::Use;

/// A topic config with one of these in its name only decides how long records are kept, so it does
/// not tell partitions apart.
const UPKEEP: [&str; 4] = ["retention", "segment", "compaction", "cleanable"];

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Kind {
    topic_class: usize,
    replicas: Vec<Replica>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Replica {
    is_lost: bool,
    is_leader: bool,
    is_in_isr: bool,
    is_in_elr: bool,
    is_adding: bool,
    is_removing: bool,
    broker: BrokerClass,
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
enum BrokerClass {
    #[default]
    Ordinary,
    /// It is in a rack that some consumer prefers to read from.
    NearReader(Text),
    /// It is like no other: down, fenced, frozen, behind a faulty link, or with configs of its own.
    Unusual(NodeId),
}

/// A partition that is tried for all of its kind.
#[derive(Clone)]
pub(super) struct Sample {
    pub partition: TopicPartition,
    pub stands_for: usize,
}

#[derive(Default)]
pub(super) struct Kinds {
    topics: SortedMap<Text, usize>,
    brokers: SortedMap<NodeId, BrokerClass>,
}

impl Kinds {
    pub(super) fn new(world: &World, uses: &[Use]) -> Self {
        let (mut classes, mut kinds) = (SortedMap::new(), Self::default());
        for name in world.metadata().topics.keys() {
            let configs = world.metadata().configs_of(&ConfigResource::Topic(name.clone()));
            let deciding = configs.iter().filter(|(name, _)| {
                config::is_modelled(ConfigKind::Topic, name)
                    && !UPKEEP.iter().any(|word| name.contains(word))
            });
            let deciding: Vec<_> =
                deciding.map(|(name, value)| [name, "=", value].concat()).collect();
            let users: Vec<_> =
                (0..uses.len()).filter(|at| uses[*at].topics.contains(name)).collect();
            let (internal, next) = (is_internal_topic(name).then_some(name), classes.len());
            let class = *classes.get_or_insert_with((internal, deciding, users), || next);
            kinds.topics.insert(name.clone(), class);
        }
        for id in world.broker_ids() {
            let class = world.node(id).map(|host| broker_class(world, uses, id, host));
            kinds.brokers.insert(id, class.unwrap_or_default());
        }
        kinds
    }

    pub(super) fn of(&self, topic: &Text, state: &PartitionRegistration, lost: &[NodeId]) -> Kind {
        let replica = |id: &NodeId| Replica {
            is_lost: lost.contains(id),
            is_leader: state.leader == Some(*id),
            is_in_isr: state.isr.contains(id),
            is_in_elr: state.elr.contains(id),
            is_adding: state.adding.contains(id),
            is_removing: state.removing.contains(id),
            broker: self.brokers.get(id).cloned().unwrap_or(BrokerClass::Unusual(*id)),
        };
        let topic_class = self.topics.get(topic).copied().unwrap_or_default();
        Kind { topic_class, replicas: state.replicas.iter().map(replica).collect() }
    }

    /// The first partition of each kind that losing these nodes makes, in order.
    pub(super) fn samples(&self, metadata: &MetadataImage, lost: &[NodeId]) -> Vec<Sample> {
        let (mut places, mut samples) = (SortedMap::new(), Vec::new());
        for (partition, state) in metadata.partitions() {
            let at = *places.get_or_insert_with(self.of(&partition.topic, state, lost), || {
                samples.push(Sample { partition, stands_for: 0 });
                samples.len() - 1
            });
            samples[at].stands_for += 1;
        }
        samples
    }
}

fn broker_class(world: &World, uses: &[Use], id: NodeId, host: &Host) -> BrokerClass {
    let mut faults = world.network().link_faults().iter();
    if host.is_down()
        || host.paused
        || !world.metadata().is_active(id)
        || !world.metadata().configs_of(&ConfigResource::Broker(id)).is_empty()
        || host.drive().write_time > 0
        || world.link_load(host.id).limited_by.is_some()
        || world.network().holds().iter().any(|hold| [hold.from, hold.to].contains(&host.id))
        || faults.any(|fault| [fault.opener, fault.acceptor].contains(&Some(host.id)))
    {
        return BrokerClass::Unusual(id);
    }
    let racks = uses.iter().filter_map(|it| it.profile.configs.get("client.rack"));
    let preferred: SortedSet<&str> = racks.map(str::trim).collect();
    let rack = host.server_spec().and_then(|spec| spec.rack.clone());
    rack.filter(|rack| preferred.contains(&&**rack))
        .map(BrokerClass::NearReader)
        .unwrap_or_default()
}
