//! FindCoordinator: a key's coordinator is whoever leads its partition of an internal topic.

use crate::config::{ConfigKind, Configs, INTERNAL_TOPIC_PREFIXES};
use crate::ids::{
    NodeId, OFFSETS_TOPIC, SHARE_GROUP_STATE_TOPIC, TRANSACTION_STATE_TOPIC, TopicPartition,
};
use crate::internal_topics::{coordinator_of, index_for, partition_for};
use crate::metadata::MetadataImage;
use crate::protocol::NewTopic;

/// Kafka's default is 50 partitions, which is too many to draw.
const DEFAULT_PARTITIONS: i32 = 3;

/// The partition of `__consumer_offsets` that holds the group, or will once the topic exists.
pub(crate) fn offsets_partition(
    image: &MetadataImage,
    server: &Configs,
    group: &str,
) -> Option<TopicPartition> {
    match find_coordinator(image, server, OFFSETS_TOPIC, group) {
        Ok(_) => partition_for(image, OFFSETS_TOPIC, group),
        Err(topic) => Some(TopicPartition::new(&topic.name, index_for(group, topic.partitions?)?)),
    }
}

/// The key's coordinator, or None while its partition has no unfenced leader. If the internal topic
/// does not exist, the error is the topic to create.
pub(crate) fn find_coordinator(
    image: &MetadataImage,
    server: &Configs,
    topic: &str,
    key: &str,
) -> Result<Option<NodeId>, NewTopic> {
    if image.topics.contains_key(topic) {
        return Ok(coordinator_of(image, topic, key).filter(|&leader| image.is_unfenced(leader)));
    }
    let prefix = INTERNAL_TOPIC_PREFIXES.iter().find(|(name, _)| *name == topic);
    let setting = |name: &str, default: i32| {
        let name = [prefix.map_or("", |(_, prefix)| prefix), name].concat();
        server.get(&name).map_or(default, |_| server.number(ConfigKind::Server, &name) as i32)
    };
    let brokers = image.brokers.len() as i32;
    let mut configs = Configs::new();
    configs.set("compression.type", "producer");
    configs.set("segment.bytes", &setting("segment.bytes", 100 << 20).to_string());

    if topic == TRANSACTION_STATE_TOPIC {
        configs.set("compression.type", "uncompressed");
        configs.set("unclean.leader.election.enable", "false");
    }
    if topic != OFFSETS_TOPIC {
        configs.set("min.insync.replicas", &setting("min.isr", brokers.min(2)).to_string());
    }
    if topic == SHARE_GROUP_STATE_TOPIC {
        configs.set("cleanup.policy", "delete");
        configs.set("retention.ms", "-1");
    } else {
        configs.set("cleanup.policy", "compact");
    }
    Err(NewTopic {
        name: topic.into(),
        partitions: Some(setting("num.partitions", DEFAULT_PARTITIONS)),
        replication_factor: Some(setting("replication.factor", brokers.min(3))),
        assignment: Vec::new(),
        configs,
    })
}
