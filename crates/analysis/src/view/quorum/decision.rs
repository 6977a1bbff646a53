//! What the records of the metadata log decide, in a few words.

use std::ops::Range;

use highwater_engine::ids::{Cause, NodeId, Offset};
use highwater_engine::log::Entry;
use highwater_engine::metadata::{ConfigResource, MetadataBatch, MetadataRecord};

use super::list;

/// One record, or several in a row that do the same.
#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    /// What it is about, such as "orders-0".
    pub subject: String,
    /// What becomes of that, such as "leader 2".
    pub change: String,
    /// Its first record, under Kafka's name for it.
    pub record: String,
    pub cause: Cause,
}

type Caused = (MetadataRecord, Cause);

/// The decisions of one batch, each with its offsets.
pub(super) fn decisions(entry: &Entry<MetadataBatch>) -> Vec<(Range<Offset>, Decision)> {
    let mut decisions = Vec::new();
    let mut start = entry.base_offset;
    for records in entry.payload.chunk_by(belong_together) {
        let offsets = start..start + records.len() as Offset;
        start = offsets.end;
        decisions.extend(decision(records).map(|decision| (offsets, decision)));
    }
    decisions
}

fn belong_together(first: &Caused, next: &Caused) -> bool {
    use MetadataRecord::*;
    match (&first.0, &next.0) {
        // A new topic comes with its configs and its partitions.
        (Topic { .. } | Config { .. } | Partition(..), Config { .. } | Partition(..)) => true,
        (PartitionChange(..), PartitionChange(..)) => true,
        (FeatureLevel { .. }, FeatureLevel { .. }) => true,
        _ => false,
    }
}

fn decision(records: &[Caused]) -> Option<Decision> {
    let (record, cause) = records.first()?;
    let broker = |id: &NodeId| t!("broker {0}", id);
    let (subject, change) = match record {
        MetadataRecord::NoOp => return None,
        MetadataRecord::LeaderChange { leader } => (leader.to_string(), t!("elected")),
        MetadataRecord::Voters(voters) => (t!("voters"), t!("now {0}", voters.len())),
        MetadataRecord::FeatureLevel { level, .. } if records.len() == 1 => {
            (t!("feature"), t!("level {0}", level))
        }
        MetadataRecord::FeatureLevel { .. } => (t!("features"), t!("set")),
        MetadataRecord::RegisterBroker(id, _) => (broker(id), t!("registered")),
        MetadataRecord::UnregisterBroker(id) => (broker(id), t!("removed")),
        MetadataRecord::BrokerRegistrationChange { broker: id, fenced, in_controlled_shutdown } => {
            let change = match (fenced, in_controlled_shutdown) {
                (true, _) => t!("fenced"),
                (false, true) => t!("stopping"),
                (false, false) => t!("unfenced"),
            };
            (broker(id), change)
        }
        MetadataRecord::Topic { name, .. } => (name.to_string(), t!("created")),
        MetadataRecord::RemoveTopic(name) => (name.to_string(), t!("deleted")),
        MetadataRecord::Partition(name, _) => (name.topic.to_string(), t!("extended")),
        MetadataRecord::PartitionChange(..) if records.len() > 1 => {
            (t!("{0} partitions", records.len()), t!("changed"))
        }
        MetadataRecord::PartitionChange(name, state) => {
            let change = match state.leader {
                None => t!("no leader"),
                Some(leader) if state.leader_cause == *cause => t!("leader {0}", leader),
                Some(_) if state.isr_cause == *cause && !state.is_reassigning() => {
                    format!("ISR {}", list(&mut state.isr.iter().copied()))
                }
                Some(_) => t!("changed"),
            };
            (format!("{}-{}", name.topic, name.partition), change)
        }
        MetadataRecord::Config { resource, .. } => (resource_name(resource), t!("config")),
        MetadataRecord::ClientQuota(change) => {
            (highwater_wording::quota_entity(&change.entity), t!("quota"))
        }
        MetadataRecord::ClearElr(_) => ("ELR".into(), t!("cleared")),
        MetadataRecord::ProducerIds { broker: id, .. } => (broker(id), t!("id block")),
    };
    Some(Decision { subject, change, record: dump(record, *cause), cause: *cause })
}

fn resource_name(resource: &ConfigResource) -> String {
    match resource {
        ConfigResource::Cluster => t!("cluster"),
        ConfigResource::Broker(id) => t!("broker {0}", id),
        ConfigResource::Topic(name) | ConfigResource::Group(name) => name.to_string(),
    }
}

/// A record under Kafka's name for it, with the fields that matter.
fn dump(record: &MetadataRecord, cause: Cause) -> String {
    match record {
        MetadataRecord::NoOp => "NoOpRecord".into(),
        MetadataRecord::LeaderChange { leader } => format!("LeaderChangeMessage leader={leader}"),
        MetadataRecord::Voters(voters) => {
            format!("VotersRecord {}", list(&mut voters.iter().map(|voter| voter.id)))
        }
        MetadataRecord::FeatureLevel { name, level } => {
            format!("FeatureLevelRecord {name}={level}")
        }
        MetadataRecord::RegisterBroker(broker, _) => {
            format!("RegisterBrokerRecord broker={broker}")
        }
        MetadataRecord::BrokerRegistrationChange { broker, fenced, in_controlled_shutdown } => {
            // Kafka's fields are changes: 1 sets, -1 clears, and 0 leaves as it is.
            let change = match (fenced, in_controlled_shutdown) {
                (true, _) => "fenced=1",
                (false, true) => "inControlledShutdown=1",
                (false, false) => "fenced=-1",
            };
            format!("BrokerRegistrationChangeRecord broker={broker} {change}")
        }
        MetadataRecord::UnregisterBroker(broker) => {
            format!("UnregisterBrokerRecord broker={broker}")
        }
        MetadataRecord::Topic { name, .. } => format!("TopicRecord {name}"),
        MetadataRecord::RemoveTopic(name) => format!("RemoveTopicRecord {name}"),
        MetadataRecord::Partition(name, state) | MetadataRecord::PartitionChange(name, state) => {
            let is_new = matches!(record, MetadataRecord::Partition(..));
            let kind = if is_new { "PartitionRecord" } else { "PartitionChangeRecord" };
            let mut words = format!("{kind} {}-{}", name.topic, name.partition);
            // A change holds only the fields that change.
            if is_new || state.leader_cause == cause {
                words += &format!(" leader={}", state.leader.map_or(-1, i64::from));
            }
            if is_new || state.isr_cause == cause {
                words += &format!(" isr={}", list(&mut state.isr.iter().copied()));
            }
            words
        }
        MetadataRecord::Config { resource, name, value } => {
            let owner = match resource {
                ConfigResource::Topic(name) | ConfigResource::Group(name) => name,
                ConfigResource::Cluster | ConfigResource::Broker(_) => "brokers",
            };
            format!("ConfigRecord {owner} {name}={}", value.as_deref().unwrap_or("null"))
        }
        MetadataRecord::ClientQuota(change) => match change.value {
            Some(value) => format!("ClientQuotaRecord {}={value}", change.key.name()),
            None => format!("ClientQuotaRecord {} remove=true", change.key.name()),
        },
        MetadataRecord::ClearElr(_) => "ClearElrRecord".into(),
        MetadataRecord::ProducerIds { broker, .. } => format!("ProducerIdsRecord broker={broker}"),
    }
}
