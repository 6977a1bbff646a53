//! The committed metadata, worked out from the voters' own log files. A broker's answer could be
//! stale, and would not show the changes in between.

use super::node::Node;
use super::probe::{Entry, Probe};
use crate::recording::{BrokerChange, BrokerState, PartitionState, topic_of};
use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeMap;
use std::time::SystemTime;

pub const LOG: &str = "__cluster_metadata-0";

pub fn wall_clock_ms() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as u64)
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Voter {
    pub voter_id: i32,
    /// Only in a dynamic quorum.
    pub voter_directory_id: Option<String>,
}

impl Voter {
    pub fn is(&self, node: &Node) -> bool {
        let same_disk = |id: &String| *id == node.directory_id;
        self.voter_id == node.id && self.voter_directory_id.as_ref().is_none_or(same_disk)
    }
}

/// Times here are on the wall clock.
#[derive(Default)]
pub struct Metadata {
    pub voters: Vec<Voter>,
    pub partitions: BTreeMap<String, Vec<PartitionState>>,
    pub brokers: BTreeMap<i32, Vec<BrokerChange>>,
    /// Topics with `flush.messages=1`, which lose nothing with the power.
    pub flushed_topics: Vec<String>,
    /// When a topic of each name was last deleted.
    pub deleted_at: BTreeMap<String, u64>,
    topic_names: BTreeMap<String, String>,
    committed_end: i64,
    log_sizes: Vec<u64>,
    last_look: u64,
}

impl Metadata {
    pub fn with_voters(ids: &[i32]) -> Self {
        let voters = ids.iter().map(|&voter_id| Voter { voter_id, voter_directory_id: None });
        Self { voters: voters.collect(), ..Self::default() }
    }

    pub fn partition(&self, name: &str) -> Result<&PartitionState> {
        let state = self.partitions.get(name).and_then(|states| states.last());
        state.with_context(|| format!("there is no partition {name}"))
    }

    pub fn current(&self) -> impl Iterator<Item = (&String, &PartitionState)> {
        self.partitions.iter().filter_map(|(name, states)| Some((name, states.last()?)))
    }

    pub fn partitions_of(&self, topic: &str) -> Vec<String> {
        let of_topic = |name: &&String| topic_of(name) == topic;
        self.partitions.keys().filter(of_topic).cloned().collect()
    }

    pub fn broker(&self, id: i32) -> BrokerState {
        let last = self.brokers.get(&id).and_then(|changes| changes.last());
        last.map_or(BrokerState::Unregistered, |change| change.became)
    }

    /// Applies the records that a majority of the voters has come to hold.
    pub fn refresh(&mut self, nodes: &[Node], probe: &mut Probe) -> Result<()> {
        let not_before = std::mem::replace(&mut self.last_look, wall_clock_ms());
        let controllers: Vec<&Node> = nodes.iter().filter(|node| node.is_controller).collect();
        let sizes: Vec<u64> = controllers.iter().map(|node| node.log_bytes(LOG)).collect();
        if sizes == self.log_sizes {
            return Ok(());
        }
        self.log_sizes = sizes;
        let mut tails = Vec::new();
        for node in controllers {
            tails.push((node, probe.log(&node.disk.path.join(LOG), self.committed_end)?));
        }
        let freshest = tails.iter().map(|(_, tail)| tail);
        let freshest = freshest.max_by_key(|tail| tail.last().map(|e| (e.epoch, e.offset)));
        for entry in freshest.into_iter().flatten() {
            let voters = match entry.kind.as_deref() {
                Some("KRAFT_VOTERS") => Vec::deserialize(&entry.data["voters"])?,
                _ => self.voters.clone(),
            };
            let holders = tails.iter().filter(|(node, tail)| {
                voters.iter().any(|voter| voter.is(node))
                    && tail.iter().any(|e| (e.offset, e.epoch) == (entry.offset, entry.epoch))
            });
            if 2 * holders.count() <= voters.len() {
                break;
            }
            self.voters = voters;
            self.committed_end = entry.offset + 1;
            // A record's timestamp is when it was appended, which may be long before it commits.
            self.apply(entry, entry.timestamp.max(not_before))?;
        }
        Ok(())
    }

    fn apply(&mut self, entry: &Entry, at: u64) -> Result<()> {
        use BrokerState::*;
        let data = &entry.data;
        let text = |field: &str| data[field].as_str().unwrap_or_default().to_owned();
        let became = match entry.kind.as_deref().unwrap_or_default() {
            "PartitionRecord" | "PartitionChangeRecord" => return self.change_partition(data, at),
            "TopicRecord" => {
                self.topic_names.insert(text("topicId"), text("name"));
                return Ok(());
            }
            "RemoveTopicRecord" => {
                let topic = self.topic_names.remove(&text("topicId")).unwrap_or_default();
                for partition in self.partitions_of(&topic) {
                    self.partitions.remove(&partition);
                }
                self.deleted_at.insert(topic, at);
                return Ok(());
            }
            "ClearElrRecord" => {
                self.clear_elr(&text("topicName"), at);
                return Ok(());
            }
            "ConfigRecord" if data["name"] == "flush.messages" => {
                self.flushed_topics.retain(|topic| data["resourceName"] != **topic);
                self.flushed_topics.extend((data["value"] == "1").then(|| text("resourceName")));
                return Ok(());
            }
            "RegisterBrokerRecord" if data["fenced"] == true => Registered,
            "UnregisterBrokerRecord" => Unregistered,
            "BrokerRegistrationChangeRecord" if data["fenced"] == 1 => Fenced,
            "BrokerRegistrationChangeRecord" if data["fenced"] == -1 => Unfenced,
            "BrokerRegistrationChangeRecord" if data["inControlledShutdown"] == 1 => ShuttingDown,
            _ => return Ok(()),
        };
        let changes = self.brokers.entry(i32::deserialize(&data["brokerId"])?).or_default();
        changes.push(BrokerChange { at, became });
        Ok(())
    }

    /// An empty name means every topic.
    fn clear_elr(&mut self, topic: &str, at: u64) {
        let chosen = self.partitions_of(topic);
        for (name, states) in &mut self.partitions {
            if let Some(last) = states.last()
                && (topic.is_empty() || chosen.contains(name))
            {
                PartitionState { at, elr: Vec::new(), ..last.clone() }.append_to(states);
            }
        }
    }

    /// A change record names only the fields that it changes.
    fn change_partition(&mut self, data: &Value, at: u64) -> Result<()> {
        let topic = data["topicId"].as_str().and_then(|id| self.topic_names.get(id));
        let name = format!("{}-{}", topic.context("partition of no topic")?, data["partitionId"]);
        let states = self.partitions.entry(name).or_default();
        let mut state = PartitionState { at, ..states.last().cloned().unwrap_or_default() };
        if let Some(leader) = data["leader"].as_i64() {
            state.leader = (leader >= 0).then_some(leader as i32);
            state.epoch = data["leaderEpoch"].as_i64().map_or(state.epoch + 1, |e| e as i32);
        }
        for (field, ids) in [
            ("replicas", &mut state.replicas),
            ("isr", &mut state.isr),
            ("eligibleLeaderReplicas", &mut state.elr),
        ] {
            if data[field].is_array() {
                *ids = Vec::deserialize(&data[field])?;
            }
        }
        state.append_to(states);
        Ok(())
    }
}
