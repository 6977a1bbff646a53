//! Reads the script language's facts off a real cluster.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, bail};
use highwater_syntax::{ClientKind, Fact, Query, Subject, Target};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::cluster::Cluster;
use super::ledger::Ledger;
use super::probe::Entry;
use crate::recording::{BrokerState, PartitionState};

#[derive(Deserialize)]
pub struct Group {
    state: String,
    members: u32,
    pub coordinator: i32,
}

#[derive(Deserialize)]
pub struct Transaction {
    state: String,
    pub coordinator: i32,
}

fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    if items.is_empty() { "none".into() } else { items.join(",") }
}

impl Cluster<'_> {
    /// The fact as `print` writes it. An error means that it cannot be read just now.
    pub fn fact(&mut self, query: &Query) -> Result<String> {
        use Fact::*;
        Ok(match (query.fact, &query.subject) {
            (
                LogStart | LogEnd | HighWatermark | LastStable | Records | Segments | Tombstones,
                Subject::Partition { partition, at },
            ) => {
                let node = self.node(at.as_ref().unwrap_or(&Target::Leader(partition.clone())))?;
                self.log_fact(query.fact, &partition.to_string(), node)?.to_string()
            }
            (Keys | Backdated, Subject::Partition { partition, at }) => {
                let node = self.node(at.as_ref().unwrap_or(&Target::Leader(partition.clone())))?;
                order_fact(query.fact, self.log(&partition.to_string(), node)?)
            }
            (PreferredReadReplica, Subject::GroupPartition { group: consumer, partition }) => {
                let replicas = &self.clients[self.client_index(consumer)?].ledger.read_replicas;
                list(replicas.get(&partition.to_string()).filter(|id| **id >= 0))
            }
            (_, Subject::Key { partition, at, key }) => {
                let node = self.node(at.as_ref().unwrap_or(&Target::Leader(partition.clone())))?;
                let log = unaborted(self.log(&partition.to_string(), node)?);
                list(
                    log.into_iter()
                        .rfind(|it| it.key.as_ref() == Some(key))
                        .and_then(|it| it.value),
                )
            }
            (fact, Subject::Partition { partition, .. }) => {
                partition_fact(fact, self.metadata.partition(&partition.to_string())?)
            }
            (Partitions, Subject::Name(topic)) => {
                self.metadata.partitions_of(topic).len().to_string()
            }
            (Lost, Subject::Name(topic)) => self.lost(topic)?.to_string(),
            (Duplicated, Subject::Name(topic)) => {
                let ids = self.settled_ids(topic)?.concat();
                (ids.len() - ids.iter().collect::<HashSet<_>>().len()).to_string()
            }
            (Reordered, Subject::Name(topic)) => {
                self.settled_ids(topic)?.iter().map(|ids| overtaken(ids)).sum::<usize>().to_string()
            }
            (Aborted, Subject::Name(topic)) => {
                let mut count = 0;
                for partition in self.metadata.partitions_of(topic) {
                    let log = self.log(&partition, self.leader(&partition)?)?;
                    count +=
                        endings(&log).iter().filter(|ending| **ending == Ending::Aborted).count();
                }
                count.to_string()
            }
            (TransactionState, Subject::Name(id)) => self.transaction(id)?.state,
            (SinkWrites | SinkRepeats, Subject::Name(client)) => {
                self.sink_fact(query.fact, client)?.to_string()
            }
            (GroupState, Subject::Name(group)) => self.group(group)?.state,
            (Members, Subject::Name(group)) => self.group(group)?.members.to_string(),
            (Lag, Subject::Name(group)) if self.committed(group)?.is_empty() => "none".into(),
            (Lag | Reprocessed | Skipped, Subject::Name(group)) => {
                self.progress_fact(query.fact, group)?.to_string()
            }
            (fact, Subject::Name(client)) => {
                client_fact(fact, &self.clients[self.client_index(client)?].ledger)
            }
            (_, Subject::GroupPartition { group, partition }) => {
                list(self.committed(group)?.get(&partition.to_string()))
            }
            (Restarts, Subject::Broker(target)) => {
                let node = self.node(target)?;
                let changes = self.metadata.brokers.get(&self.nodes[node].id);
                let changes = changes.into_iter().flatten();
                changes
                    .filter(|it| it.became == BrokerState::Registered)
                    .skip(1)
                    .count()
                    .to_string()
            }
            (_, Subject::Broker(target)) => {
                let node = self.node(target)?;
                let state = self.metadata.broker(self.nodes[node].id);
                (!matches!(state, BrokerState::Unfenced | BrokerState::ShuttingDown)).to_string()
            }
            (fact, Subject::Cluster) => self.cluster_fact(fact),
            (_, Subject::Config { owner, key }) => self.config(owner.as_deref(), key)?,
        })
    }

    fn cluster_fact(&self, fact: Fact) -> String {
        let partitions = self.metadata.current().map(|(_, state)| state);
        let removed = |id| {
            self.metadata.brokers.contains_key(&id)
                && self.metadata.broker(id) == BrokerState::Unregistered
        };
        match fact {
            Fact::ActiveController => list(self.active_controller()),
            Fact::Voters => {
                let mut ids: Vec<_> = self.metadata.voters.iter().map(|v| v.voter_id).collect();
                ids.sort();
                list(ids)
            }
            Fact::Brokers => self.brokers().filter(|node| !removed(node.id)).count().to_string(),
            Fact::OfflinePartitions => {
                partitions.filter(|p| p.leader.is_none()).count().to_string()
            }
            _ => {
                let short =
                    |p: &&PartitionState| p.leader.is_some() && p.isr.len() < p.replicas.len();
                partitions.filter(short).count().to_string()
            }
        }
    }

    /// A running node that a majority of the voters, by their own state files, follows.
    pub fn active_controller(&self) -> Option<i32> {
        let voters = &self.metadata.voters;
        let running = self.nodes.iter().filter(|node| node.is_controller && node.is_responsive());
        let leads = running.clone().find(|leader| {
            let claim = leader.quorum_state().filter(|state| state.leader_id == leader.id);
            let backers = running.clone().filter(|node| {
                voters.iter().any(|voter| voter.is(node)) && node.quorum_state() == claim
            });
            claim.is_some() && 2 * backers.count() > voters.len()
        });
        leads.map(|node| node.id)
    }

    pub fn log(&mut self, partition: &str, node: usize) -> Result<Vec<Entry>> {
        self.probe.log(&self.nodes[node].disk.join(partition), 0)
    }

    fn leader(&self, partition: &str) -> Result<usize> {
        self.node_index(self.metadata.partition(partition)?.leader.context("there is no leader")?)
    }

    fn log_fact(&mut self, fact: Fact, partition: &str, index: usize) -> Result<i64> {
        let log = self.log(partition, index)?;
        let node = &self.nodes[index];
        let bases = node.segment_offsets(partition);
        let end = log.last().map(|entry| entry.offset + 1).max(bases.last().copied()).unwrap_or(0);
        let checkpoint = |file| node.checkpoint(file, partition).unwrap_or(0).min(end);
        Ok(match fact {
            Fact::LogEnd => end,
            Fact::Records => log.iter().filter(|entry| entry.kind.is_none()).count() as i64,
            Fact::Segments => bases.len() as i64,
            Fact::Tombstones => log.iter().filter(|entry| entry.tombstone).count() as i64,
            _ if node.is_responsive() => {
                let question = json!({"ask": "offsets", "host": node.name, "partition": partition, "from": end});
                self.probe.ask::<HashMap<String, i64>>(question)?[fact.name()]
            }
            Fact::LogStart => {
                checkpoint("log-start-offset-checkpoint").max(*bases.first().unwrap_or(&0))
            }
            Fact::HighWatermark => checkpoint("replication-offset-checkpoint"),
            _ => bail!("{} is not running", node.name),
        })
    }

    /// Retention and compaction leave an offset empty. A lost record's offset is past the end of
    /// the log, or holds another record. What went with a deleted topic is not lost.
    fn lost(&mut self, topic: &str) -> Result<usize> {
        let mut lost = 0;
        for partition in self.metadata.partitions_of(topic) {
            let leader = self.leader(&partition)?;
            let end = self.log_fact(Fact::LogEnd, &partition, leader)?;
            let log = self.log(&partition, leader)?;
            let ids: HashSet<_> = log.iter().filter_map(|entry| entry.id.as_ref()).collect();
            let offsets: HashSet<_> = log.iter().map(|entry| entry.offset).collect();
            let acks = self.clients.iter().flat_map(|client| &client.ledger.acks);
            lost += acks
                .filter(|ack| format!("{}-{}", ack.topic, ack.partition) == partition)
                .filter(|ack| Some(&ack.at) > self.metadata.deleted_at.get(topic))
                .filter(|ack| !ids.contains(&ack.id))
                .filter(|ack| !(0..end).contains(&ack.offset) || offsets.contains(&ack.offset))
                .count();
        }
        Ok(lost)
    }

    /// For each partition, the records on its leader that are neither aborted nor still open.
    fn settled_ids(&mut self, topic: &str) -> Result<Vec<Vec<String>>> {
        let mut partitions = Vec::new();
        for partition in self.metadata.partitions_of(topic) {
            let log = self.log(&partition, self.leader(&partition)?)?;
            let counted =
                endings(&log).into_iter().zip(log).filter(|(it, _)| *it == Ending::Counts);
            partitions.push(counted.filter_map(|(_, entry)| entry.id).collect());
        }
        Ok(partitions)
    }

    pub fn transaction(&mut self, id: &str) -> Result<Transaction> {
        self.ask_admin(json!({"ask": "transaction", "name": id}))
    }

    /// The sink is this process: it takes the writes of all the group's processors.
    fn sink_fact(&self, fact: Fact, client: &str) -> Result<usize> {
        let group = self.clients[self.client_index(client)?].group();
        let members = self.clients.iter().filter(|client| client.group() == group);
        let mut writes: Vec<_> = members.flat_map(|client| &client.ledger.sink_writes).collect();
        writes.sort();
        let (mut seen, mut repeats) = (HashSet::new(), 0);
        for (_, id, dedupes) in writes {
            repeats += usize::from(!seen.insert(id) && !dedupes);
        }
        Ok(if fact == Fact::SinkRepeats { repeats } else { seen.len() + repeats })
    }

    fn ask_admin<T: DeserializeOwned>(&mut self, mut question: Value) -> Result<T> {
        question["bootstrap"] = json!(self.bootstrap());
        self.probe.ask(question)
    }

    pub fn group(&mut self, name: &str) -> Result<Group> {
        let mut members = self.clients.iter().filter(|client| client.group() == Some(name));
        let shared =
            members.any(|client| matches!(client.spec.kind, ClientKind::ShareConsumer { .. }));
        self.ask_admin(
            json!({"ask": if shared { "share-group" } else { "consumer-group" }, "name": name}),
        )
    }

    fn committed(&mut self, group: &str) -> Result<HashMap<String, i64>> {
        self.ask_admin(json!({"ask": "committed", "name": group}))
    }

    fn progress_fact(&mut self, fact: Fact, group: &str) -> Result<i64> {
        let members = self.clients.iter().filter(|client| client.group() == Some(group));
        let work: Vec<_> = members.flat_map(|client| client.ledger.finished.clone()).collect();
        let finished: HashSet<_> = work.iter().collect();
        if fact == Fact::Reprocessed {
            return Ok((work.len() - finished.len()) as i64);
        }
        let mut total = 0;
        for (partition, committed) in self.committed(group)? {
            let leader = self.leader(&partition)?;
            total += if fact == Fact::Lag {
                self.log_fact(Fact::HighWatermark, &partition, leader)? - committed
            } else {
                let log = self.log(&partition, leader)?;
                let held = log
                    .iter()
                    .zip(endings(&log))
                    .filter(|(e, it)| e.kind.is_none() && *it != Ending::Aborted);
                let passed = held.map(|(e, _)| e).filter(|e| e.offset < committed);
                passed.filter(|e| !finished.contains(&(partition.clone(), e.offset))).count() as i64
            };
        }
        Ok(total)
    }

    fn config(&mut self, owner: Option<&str>, key: &str) -> Result<String> {
        let value: String = match owner.map(|name| (name, self.client_index(name))) {
            Some((_, Ok(index))) => {
                let client = &self.clients[index];
                let producer = matches!(client.spec.kind, ClientKind::Producer { .. });
                let configs = client.configs(&self.bootstrap());
                self.probe.ask(
                    json!({"ask": "client-config", "producer": producer, "configs": configs, "key": key}),
                )?
            }
            Some((topic, _)) => self
                .ask_admin(json!({"ask": "config", "type": "TOPIC", "name": topic, "key": key}))?,
            None => {
                let broker = self.brokers().find(|node| node.is_responsive());
                let id = broker.context("no broker is running")?.id;
                self.ask_admin(json!({"ask": "config", "type": "BROKER", "name": id, "key": key}))?
            }
        };
        Ok(if key == "acks" && value == "-1" { "all".into() } else { value })
    }
}

/// The data records that no abort marker cancels.
fn unaborted(log: Vec<Entry>) -> Vec<Entry> {
    let kept = endings(&log)
        .into_iter()
        .zip(log)
        .filter(|(it, _)| matches!(it, Ending::Counts | Ending::Open));
    kept.map(|(_, entry)| entry).collect()
}

fn partition_fact(fact: Fact, state: &PartitionState) -> String {
    match fact {
        Fact::Leader => list(state.leader),
        Fact::LeaderEpoch => state.epoch.to_string(),
        Fact::Replicas => list(&state.replicas),
        Fact::Isr => list(&state.isr),
        Fact::IsrSize => state.isr.len().to_string(),
        _ => list(&state.elr),
    }
}

fn order_fact(fact: Fact, mut log: Vec<Entry>) -> String {
    log.retain(|entry| entry.kind.is_none());
    if fact == Fact::Keys {
        return list(log.iter().map(|entry| entry.key.as_deref().unwrap_or("null")));
    }
    let is_backdated = |at: &usize| log[..*at].iter().any(|it| it.timestamp > log[*at].timestamp);
    (0..log.len()).filter(is_backdated).count().to_string()
}

fn client_fact(fact: Fact, ledger: &Ledger) -> String {
    match fact {
        Fact::Acked => ledger.acks.len().to_string(),
        Fact::Failed => ledger.failed.to_string(),
        Fact::LastOffset => list(ledger.acks.last().map(|ack| ack.offset)),
        Fact::LastPartition => list(ledger.acks.last().map(|ack| ack.partition)),
        Fact::Received => ledger.received.to_string(),
        Fact::Assigned => list(&ledger.assigned),
        Fact::AssignedCount => ledger.assigned.len().to_string(),
        Fact::RevokedCount => ledger.revoked.to_string(),
        _ => list(ledger.errors.last().map(|streak| &streak.error)),
    }
}

/// A record's producer, and how many that producer had sent before it.
pub fn split_id(id: &str) -> Option<(&str, i64)> {
    let (producer, number) = id.rsplit_once('#')?;
    Some((producer, number.parse().ok()?))
}

/// Records whose first copy comes after a record that their producer sent later.
fn overtaken(ids: &[String]) -> usize {
    let (mut seen, mut latest) = (HashSet::new(), HashMap::new());
    let firsts = ids.iter().filter(|id| seen.insert(*id)).filter_map(|id| split_id(id));
    firsts
        .filter(|&(producer, number)| {
            let latest = latest.entry(producer).or_insert(number);
            *latest = number.max(*latest);
            number < *latest
        })
        .count()
}

#[derive(Clone, Copy, PartialEq)]
enum Ending {
    Counts,
    Open,
    Aborted,
    Marker,
}

/// What has become of each entry's transaction. One that is in none counts at once.
fn endings(log: &[Entry]) -> Vec<Ending> {
    let mut next_marker = HashMap::from([(None, Ending::Counts)]);
    let ending = |entry: &Entry| match entry.kind.as_deref() {
        Some(kind) => {
            next_marker.insert(
                entry.transaction,
                if kind == "ABORT" { Ending::Aborted } else { Ending::Counts },
            );
            Ending::Marker
        }
        None => next_marker.get(&entry.transaction).copied().unwrap_or(Ending::Open),
    };
    let mut endings: Vec<_> = log.iter().rev().map(ending).collect();
    endings.reverse();
    endings
}
