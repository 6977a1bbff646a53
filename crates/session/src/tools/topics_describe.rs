//! `kafka-topics.sh --describe`

use highwater_engine::config::ConfigKind;
use highwater_engine::ids::PartitionIndex;
use highwater_engine::metadata::{ConfigResource, PartitionRegistration};
use highwater_engine::protocol::MetadataResponse;
use highwater_wording::phrases::id_list;

use super::console::live_leader;
use super::topics::{FILTERS, Selected};
use super::{Console, Flags, Outcome};
use crate::config_entries::effective_configs;
use crate::uuid::uuid_text;

pub(super) fn describe(
    console: &mut Console,
    flags: &Flags,
    metadata: &MetadataResponse,
    topics: &[Selected],
) -> Outcome {
    let resources: Vec<_> =
        topics.iter().map(|(name, _)| ConfigResource::Topic((*name).clone())).collect();
    let layers = console.configs(&resources)?;
    // Only the controller can list these, which is why describing a topic hangs without a quorum.
    let reassignments = console.reassignments()?;
    let filters = flags.among(FILTERS);
    let only_overrides = flags.has("topics-with-overrides");
    for (&(name, topic), layers) in topics.iter().zip(layers) {
        let configs = effective_configs(ConfigKind::Topic, layers);
        if filters.is_empty() && !(only_overrides && configs.is_empty()) {
            let listed: Vec<_> =
                configs.iter().map(|(key, value)| format!("{key}={value}")).collect();
            console.print(&format!(
                "Topic: {name}\tTopicId: {}\tPartitionCount: {}\tReplicationFactor: {}\tConfigs: {}",
                uuid_text(topic.id),
                topic.partitions.len(),
                topic.partitions.first().map_or(0, |first| replication_factor(first)),
                listed.join(",")
            ));
        }
        let min_isr = configs.number(ConfigKind::Topic, "min.insync.replicas") as usize;
        for (index, state) in PartitionIndex::all().zip(&topic.partitions) {
            let leader = live_leader(metadata, state);
            let passes = |filter: &&str| match *filter {
                "under-replicated-partitions" => state.isr.len() < replication_factor(state),
                "unavailable-partitions" => leader.is_none(),
                "under-min-isr-partitions" => leader.is_none() || state.isr.len() < min_isr,
                _ => state.isr.len() == min_isr,
            };
            if only_overrides || !(filters.is_empty() || filters.iter().any(passes)) {
                continue;
            }
            let moving =
                reassignments.iter().find(|(it, _)| it.topic == *name && it.partition == index);
            let moves = moving.map(|(_, moving)| {
                let (adding, removing) = (id_list(&moving.adding), id_list(&moving.removing));
                format!("\tAdding Replicas: {adding}\tRemoving Replicas: {removing}")
            });
            console.print(&format!(
                "\tTopic: {name}\tPartition: {index}\tLeader: {}\tReplicas: {}\tIsr: {}{}\tElr: {}\tLastKnownElr: {}",
                leader.map_or_else(|| "none".into(), |id| id.to_string()),
                id_list(&state.replicas),
                id_list(&state.isr),
                moves.unwrap_or_default(),
                id_list(&state.elr),
                id_list(state.last_known_leader.as_slice()),
            ));
        }
    }
    Ok(())
}

fn replication_factor(state: &PartitionRegistration) -> usize {
    state.replicas.len() - state.adding.len()
}
