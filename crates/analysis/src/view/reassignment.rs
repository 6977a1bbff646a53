//! Kafka has no command that changes a replication factor: an operator writes a plan for it.

use highwater_engine::ids::NodeId;
use highwater_engine::metadata::{MetadataImage, PartitionRegistration};
use highwater_session::Session;
use highwater_session::tools::{PlanEntry, reassignment_json};

/// The line that gives each of a topic's partitions `factor` replicas or, with none, cancels that.
pub fn reassignment_line(session: &Session, topic: &str, factor: Option<usize>) -> String {
    let image = session.world().metadata();
    let mut moves = Vec::new();
    let partitions = image.topics.get(topic).map_or(&[][..], |topic| &topic.partitions);
    for (index, state) in partitions.iter().enumerate() {
        let replicas = resized(image, state, index, factor.unwrap_or(state.replicas.len()));
        let replicas = replicas.iter().map(|id| id.0).collect();
        moves.push(PlanEntry { topic, partition: index as i32, replicas, log_dirs: None });
    }
    let verb = if factor.is_some() { "--execute --additional" } else { "--cancel" };
    let plan = reassignment_json(moves);
    format!("kafka-reassign-partitions.sh {verb} --reassignment-json-file '{plan}' &")
}

/// Drops replicas that are out of sync first and the leader last; adds live brokers in new racks
/// first, starting from a different broker for each partition.
fn resized(
    image: &MetadataImage,
    state: &PartitionRegistration,
    index: usize,
    factor: usize,
) -> Vec<NodeId> {
    let mut replicas = state.replicas.clone();
    let worth = |id: &NodeId| (state.leader == Some(*id), state.isr.contains(id));
    while replicas.len() > factor
        && let Some(dropped) = replicas.iter().copied().rev().min_by_key(worth)
    {
        replicas.retain(|id| *id != dropped);
    }
    let rack = |id: &NodeId| image.brokers.get(id).and_then(|broker| broker.rack.as_ref());
    while replicas.len() < factor {
        let brokers = image.brokers.keys().cycle().skip(index).take(image.brokers.len());
        let drawbacks = |id: &&NodeId| {
            (!image.is_active(**id), replicas.iter().any(|held| rack(held) == rack(id)))
        };
        match brokers.filter(|id| !replicas.contains(id)).min_by_key(drawbacks) {
            Some(&added) => replicas.push(added),
            None => break,
        }
    }
    replicas
}
