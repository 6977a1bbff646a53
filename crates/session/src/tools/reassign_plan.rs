//! Reassignment plans: reading, writing and proposing them.

use highwater_engine::collections::{SortedMap, SortedSet};
use highwater_engine::errors::ErrorCode;
use highwater_engine::ids::{NodeId, PartitionIndex, Text, TopicPartition};
use highwater_engine::protocol::MetadataResponse;
use highwater_wording::phrases::partition_name;
use serde::Serialize;

use super::{Console, EarlyReturn, Exception, Flags, Outcome, json};

/// The replicas of each partition, in order.
pub(super) type Plan = SortedMap<TopicPartition, Vec<NodeId>>;

pub(super) fn complaint(message: String) -> EarlyReturn {
    Exception::of_tool(message).into()
}

pub(super) fn parse(text: &str) -> Outcome<Plan> {
    let document = json::parse(text)?;
    json::check_version(&document)?;
    let mut plan = Plan::new();
    for entry in json::list(&document, "partitions")? {
        let partition = json::partition(entry)?;
        let name = partition_name(&partition);
        let replicas = json::list(entry, "replicas")?
            .iter()
            .map(|id| json::integer(id).map(NodeId))
            .collect::<Outcome<Vec<_>>>()?;
        if replicas.is_empty() {
            return Err(complaint("Partition replica list cannot be empty".into()));
        }
        if let Some(id) = repeated(&replicas) {
            return Err(complaint(format!(
                "Partition replica lists may not contain duplicate entries: {name} contains \
                 multiple entries for {id}"
            )));
        }
        if plan.insert(partition, replicas).is_some() {
            return Err(complaint(format!(
                "Partition reassignment contains duplicate topic partitions: {name}"
            )));
        }
    }
    if plan.is_empty() {
        return Err(complaint("Partition reassignment list cannot be empty".into()));
    }
    Ok(plan)
}

fn repeated(ids: &[NodeId]) -> Option<NodeId> {
    let mut seen = SortedSet::new();
    ids.iter().copied().find(|&id| !seen.insert(id))
}

/// A replica's log directory is known only where it is on one of the `live` brokers.
pub(super) fn to_json(plan: &Plan, live: &[(NodeId, Option<Text>)]) -> String {
    let directory = |id: &NodeId| match live.iter().any(|(it, _)| it == id) {
        true => super::log_dirs::log_dir_path(*id),
        false => "any".into(),
    };
    reassignment_json(plan.iter().map(|(TopicPartition { topic, partition }, replicas)| {
        PlanEntry {
            topic,
            partition: partition.0,
            replicas: replicas.iter().map(|id| id.0).collect(),
            log_dirs: Some(replicas.iter().map(directory).collect()),
        }
    }))
}

/// Where a reassignment plan puts one partition.
#[derive(Serialize)]
pub struct PlanEntry<'a> {
    pub topic: &'a str,
    pub partition: i32,
    pub replicas: Vec<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log_dirs: Option<Vec<String>>,
}

/// A plan as `kafka-reassign-partitions.sh` reads and prints it.
pub fn reassignment_json<'a>(entries: impl IntoIterator<Item = PlanEntry<'a>>) -> String {
    #[derive(Serialize)]
    struct Document<'a> {
        version: u32,
        partitions: Vec<PlanEntry<'a>>,
    }
    let document = Document { version: 1, partitions: entries.into_iter().collect() };
    serde_json::to_string(&document).expect("text and whole numbers are valid JSON")
}

pub(super) fn not_found(what: String) -> EarlyReturn {
    Exception::new(ErrorCode::UnknownTopicOrPartition, what).into()
}

/// `--generate`. Like Kafka's, the proposal spreads replicas evenly and ignores where they are now.
pub(super) fn generate(console: &mut Console, flags: &Flags) -> Outcome {
    let document = json::parse(flags.required("topics-to-move-json-file")?)?;
    json::check_version(&document)?;
    let id = |word: &str| {
        word.trim().parse().map_err(|_| complaint(format!("For input string: \"{word}\"")))
    };
    let listed = flags.required("broker-list")?.split(',').map(id).collect::<Outcome<Vec<_>>>()?;
    if let Some(id) = repeated(&listed) {
        return Err(complaint(format!("Broker list contains duplicate entries: [{id}]")));
    }
    let metadata = console.metadata()?;
    let brokers = rack_alternated(metadata, &listed, !flags.has("disable-rack-aware"))?;
    let (mut current, mut proposed) = (Plan::new(), Plan::new());
    for entry in json::list(&document, "topics")? {
        let name = json::text(entry, "topic")?;
        let Some((name, Ok(topic))) = metadata.topics.iter().find(|(it, _)| &**it == name) else {
            return Err(not_found(format!("Topic {name} not found.")));
        };
        for (index, state) in PartitionIndex::all().zip(&topic.partitions) {
            let replicas = place(&brokers, proposed.len(), state.replicas.len())?;
            current.insert(TopicPartition::new(name, index), state.replicas.clone());
            proposed.insert(TopicPartition::new(name, index), replicas);
        }
    }
    console.print(&format!(
        "Current partition replica assignment\n{}\n",
        to_json(&current, &metadata.brokers)
    ));
    console.print(&format!(
        "Proposed partition reassignment configuration\n{}",
        to_json(&proposed, &[])
    ));
    Ok(())
}

/// A broker's id, and the number of its rack.
type Placeable = (NodeId, usize);

/// The listed brokers that are live, taking one from each rack in turn.
fn rack_alternated(
    metadata: &MetadataResponse,
    listed: &[NodeId],
    rack_aware: bool,
) -> Outcome<Vec<Placeable>> {
    let mut racks = SortedMap::<Option<&Text>, Vec<NodeId>>::new();
    for (id, rack) in metadata.brokers.iter().filter(|(id, _)| listed.contains(id)) {
        racks.get_or_default(rack.as_ref().filter(|_| rack_aware)).push(*id);
    }
    if racks.len() > 1 && racks.contains_key(&None) {
        return Err(complaint(
            "Not all brokers have rack information. Add --disable-rack-aware in command line to \
             make replica assignment without rack information."
                .into(),
        ));
    }
    let mut brokers = Vec::new();
    for turn in 0..metadata.brokers.len() {
        brokers.extend(
            racks.values().enumerate().filter_map(|(rack, ids)| Some((*ids.get(turn)?, rack))),
        );
    }
    Ok(brokers)
}

/// Walks round the brokers from `start`, always to the next one whose rack has been used least.
fn place(brokers: &[Placeable], start: usize, count: usize) -> Outcome<Vec<NodeId>> {
    let mut chosen: Vec<Placeable> = Vec::new();
    while chosen.len() < count {
        let ring = (0..brokers.len()).map(|step| brokers[(start + step) % brokers.len()]);
        let uses = |(_, rack): &Placeable| chosen.iter().filter(|it| it.1 == *rack).count();
        let next =
            ring.filter(|broker| !chosen.contains(broker)).min_by_key(uses).ok_or_else(|| {
                complaint(format!(
                    "The target replication factor of {count} cannot be reached because only {} \
                 broker(s) are registered or some brokers have all their log directories cordoned.",
                    brokers.len()
                ))
            })?;
        chosen.push(next);
    }
    Ok(chosen.into_iter().map(|(id, _)| id).collect())
}
