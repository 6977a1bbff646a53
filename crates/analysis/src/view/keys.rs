//! Records by key: their labels and colours, and the load that they put on each partition.

use highwater_engine::World;
use highwater_engine::ids::{PartitionIndex, TopicPartition};
use highwater_engine::log::{Encoding, Record};
use highwater_session::Session;
use highwater_syntax::{ClientKind, Colouring, Command};

use super::{Focus, MOST_COUNTED, Stage, colouring_of};

/// Keys past this many are labelled, but neither coloured nor offered for following.
const MOST_COLOURED: usize = 12;
const MOST_LOADS: usize = 12;

#[derive(Clone, Default, PartialEq)]
pub struct Keys {
    pub colouring: Colouring,
    /// In the order in which the script names them, which also picks their colours.
    pub named: Vec<String>,
    /// The fullest partitions of the topic in focus, in order. Only a followed key counts.
    pub loads: Vec<Load>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Load {
    pub partition: usize,
    pub records: u64,
    pub percent: u64,
}

#[derive(Clone, PartialEq, Hash)]
pub struct KeyLabel {
    pub offset: i64,
    pub key: Option<String>,
    /// The three characters that fit under the offset.
    pub short: String,
    pub is_number: bool,
    pub colour: Option<usize>,
    /// Another key is being followed.
    pub is_dimmed: bool,
}

pub(super) fn add_keys(session: &Session, focus: &Focus, stage: &mut Stage) {
    let (world, Some(topic)) = (session.world(), &stage.topic) else { return };
    let named = named_keys(session);
    let colouring = colouring(session, focus, topic.cleanup_policy.compacts);
    let followed = match &colouring {
        Colouring::Epochs => return stage.keys = Keys { colouring, named, loads: Vec::new() },
        Colouring::Keys => None,
        Colouring::Key(key) => Some(&**key),
    };
    let name =
        |index: usize| TopicPartition::new(&topic.name.as_str().into(), PartitionIndex::at(index));
    for broker in &mut stage.brokers {
        for (column, replica) in stage.columns.iter().zip(&mut broker.replicas) {
            let Some((replica, id)) = replica.as_mut().zip(broker.process.id) else { continue };
            let log = world.node(id).and_then(|host| host.log(&name(column.index)));
            for cell in &replica.log.cells {
                let record = log.and_then(|log| log.record_at(cell.offset));
                let labelled = record.map(|record| label(cell.offset, record, &named, followed));
                replica.log.keys.extend(labelled);
            }
        }
    }
    let counts = (0..topic.partitions).map(|index| count(world, &name(index), followed));
    stage.keys = Keys { loads: loads(counts.collect()), colouring, named };
}

/// Unless someone has chosen, a compacted topic is coloured by key.
pub(super) fn colouring(session: &Session, focus: &Focus, compacts: bool) -> Colouring {
    let natural = if compacts { Colouring::Keys } else { Colouring::Epochs };
    colouring_of(session, focus).unwrap_or(natural)
}

/// The keys that the script has named so far.
pub(super) fn named_keys(session: &Session) -> Vec<String> {
    let mut named = Vec::new();
    for statement in session.statements_run() {
        let keys = match &statement.command {
            Command::Send(send) => send.key.as_slice(),
            Command::Client(client) => match &client.kind {
                ClientKind::Producer { keys, .. } => keys.as_slice(),
                _ => continue,
            },
            Command::Set(set) => set.keys.as_deref().unwrap_or_default(),
            _ => continue,
        };
        for key in keys {
            if named.len() < MOST_COLOURED && !named.contains(key) {
                named.push(key.clone());
            }
        }
    }
    named
}

pub(super) fn label(
    offset: i64,
    record: &Record,
    named: &[String],
    followed: Option<&str>,
) -> KeyLabel {
    let key = record.key.as_deref();
    KeyLabel {
        offset,
        key: key.map(String::from),
        short: key.map_or("–".into(), |key| shortened(key, named)),
        is_number: record.key_encoding != Encoding::Utf8,
        colour: named.iter().position(|named| Some(&**named) == key),
        is_dimmed: followed.is_some() && followed != key,
    }
}

/// A key's start, unless it is numbered or another key starts the same way.
fn shortened(key: &str, named: &[String]) -> String {
    let start: String = key.chars().take(3).collect();
    let is_shared = named.iter().any(|other| other != key && other.starts_with(&start));
    match start != key && (is_shared || key.ends_with(|it: char| it.is_ascii_digit())) {
        true => "…".chars().chain(key.chars().skip(key.chars().count() - 2)).collect(),
        false => start,
    }
}

/// All that was ever committed, or the followed key's share of the leader's newest records.
fn count(world: &World, partition: &TopicPartition, followed: Option<&str>) -> u64 {
    if followed.is_none() {
        return world.auditor().committed_offset(partition) as u64;
    }
    let leader = world.metadata().partition(partition).and_then(|state| world.node(state.leader?));
    let entries = leader.and_then(|host| host.log(partition)).map(|log| log.entries().rev());
    let records = entries.into_iter().flatten().flat_map(|entry| entry.records());
    records.take(MOST_COUNTED as usize).filter(|(_, it)| it.key.as_deref() == followed).count()
        as u64
}

fn loads(mut counts: Vec<u64>) -> Vec<Load> {
    let total = counts.iter().sum::<u64>().max(1);
    let mut loads: Vec<Load> = Vec::new();
    let mut left: Vec<usize> = (0..counts.len()).rev().collect();
    while loads.len() < MOST_LOADS
        && let Some(place) = (0..left.len()).max_by_key(|&place| counts[left[place]])
    {
        let partition = left.remove(place);
        let records = std::mem::take(&mut counts[partition]);
        let load = Load { partition, records, percent: (records * 100 + total / 2) / total };
        loads.insert(loads.partition_point(|it| it.partition < partition), load);
    }
    loads
}
