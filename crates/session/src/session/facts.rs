//! Facts as `print` writes them. `wait until` reads one after every step, so each must be cheap.

use highwater_engine::audit::ClientLedger;
use highwater_engine::config::{self, ConfigKind};
use highwater_engine::log::{Batch, Entry, TransactionIndex};
use highwater_engine::metadata::{ConfigResource, PartitionRegistration};
use highwater_engine::sim::Host;
use highwater_engine::types::{NodeId, TopicPartition};
use highwater_syntax::{ClientKind, Fact, Query, Subject};
use highwater_wording::phrases::{self, id_list};

use super::Session;
use crate::configs::similar_config;
use crate::{NameKind, RefusalReason};

const NONE: &str = "none";

pub(super) fn number(value: Option<i64>) -> String {
    value.map_or_else(|| NONE.into(), |value| value.to_string())
}

pub(super) fn or_none(text: String) -> String {
    if text.is_empty() { NONE.into() } else { text }
}

fn id_set(ids: &[NodeId]) -> String {
    or_none(phrases::id_set(ids))
}

pub(super) fn read(
    session: &Session,
    Query { fact, subject, .. }: &Query,
) -> Result<String, RefusalReason> {
    let world = &session.world;
    Ok(match subject {
        Subject::Partition { partition, at } => {
            let (partition, state) = session.partition(partition)?;
            let holder = match at {
                Some(target) => Some(session.broker(target)?.1),
                None => state.leader.and_then(|leader| world.node(leader)),
            };
            partition_fact(*fact, state)
                .or_else(|| order_fact(*fact, holder?, &partition))
                .unwrap_or_else(|| number(holder.map(|host| log_fact(*fact, host, &partition))))
        }
        Subject::Key { partition, at, key } => {
            let (partition, state) = session.partition(partition)?;
            let holder = match at {
                Some(target) => Some(session.broker(target)?.1),
                None => state.leader.and_then(|leader| world.node(leader)),
            };
            holder.and_then(|host| value_of(key, host, &partition)).unwrap_or(NONE).into()
        }
        Subject::Name(name) => return session.named_fact(*fact, name),
        Subject::GroupPartition { group: consumer, partition }
            if *fact == Fact::PreferredReadReplica =>
        {
            session.read_replica_fact(consumer, partition)?
        }
        Subject::GroupPartition { group, partition } => session.committed_fact(group, partition)?,
        Subject::Broker(target) if *fact == Fact::Restarts => {
            world.auditor().restarts(session.broker(target)?.0).to_string()
        }
        Subject::Broker(target) => {
            (!world.metadata().is_unfenced(session.broker(target)?.0)).to_string()
        }
        Subject::Cluster => session.cluster_fact(*fact),
        Subject::Config { owner, key } => return session.config_fact(owner.as_deref(), key),
    })
}

fn partition_fact(fact: Fact, state: &PartitionRegistration) -> Option<String> {
    Some(match fact {
        Fact::Leader => number(state.leader.map(i64::from)),
        Fact::LeaderEpoch => state.leader_epoch.to_string(),
        Fact::Replicas => id_list(&state.replicas),
        Fact::Isr => id_set(&state.isr),
        Fact::IsrSize => state.isr.len().to_string(),
        Fact::Elr => id_set(&state.elr),
        _ => return None,
    })
}

fn order_fact(fact: Fact, host: &Host, partition: &TopicPartition) -> Option<String> {
    let directory = host.disk.partitions.get(partition).filter(|_| !host.will_be_wiped());
    let entries = directory.into_iter().flat_map(|directory| directory.log.entries());
    let records = entries.flat_map(|entry| entry.records().map(|(_, record)| record));
    match fact {
        Fact::Keys => {
            let keys: Vec<&str> = records.map(|it| it.key.as_deref().unwrap_or("null")).collect();
            Some(or_none(keys.join(",")))
        }
        Fact::Backdated => {
            let mut latest = 0;
            let backdated = records.filter(|record| {
                latest = record.timestamp.max(latest);
                record.timestamp < latest
            });
            Some(backdated.count().to_string())
        }
        _ => None,
    }
}

/// What the last record with this key says, unless its transaction was aborted.
fn value_of<'a>(key: &str, host: &'a Host, partition: &TopicPartition) -> Option<&'a str> {
    let log = &host.disk.partitions.get(partition).filter(|_| !host.will_be_wiped())?.log;
    let mut aborting = Vec::new();
    for entry in log.entries().rev() {
        let producer = entry.payload.stamp.map(|stamp| stamp.producer_id);
        if let Some(marker) = entry.payload.marker {
            aborting.retain(|id| *id != producer);
            aborting.extend((!marker.is_commit).then_some(producer));
        }
        let last = entry.records().filter(|(_, it)| it.key.as_deref() == Some(key)).last();
        if let Some((_, record)) = last.filter(|_| !aborting.contains(&producer)) {
            return Some(record.value.as_deref().unwrap_or("null"));
        }
    }
    None
}

fn log_fact(fact: Fact, host: &Host, partition: &TopicPartition) -> i64 {
    let directory = host.disk.partitions.get(partition).filter(|_| !host.will_be_wiped());
    let Some(directory) = directory else { return 0 };
    let log = &directory.log;
    match fact {
        Fact::LogStart => log.start_offset(),
        Fact::LogEnd => log.end_offset(),
        Fact::Records => {
            let held = |it: &Entry<Batch>| it.records().count() + it.coordinator_records().count();
            log.entries().map(held).sum::<usize>() as i64
        }
        Fact::Segments => directory.segments.closed.len() as i64 + 1,
        Fact::Tombstones => {
            let records = log.entries().flat_map(Entry::records);
            records.filter(|(_, record)| record.value.is_none()).count() as i64
        }

        _ => {
            let broker = host.server().and_then(|server| server.broker.as_ref());
            let in_memory = broker.and_then(|broker| broker.replicas.partitions.get(partition));
            let checkpointed = directory.checkpointed_high_watermark.min(log.end_offset());
            match (fact, in_memory) {
                (Fact::LastStable, Some(replica)) => replica.last_stable_offset(),
                (Fact::LastStable, None) => {
                    TransactionIndex::load(log).last_stable_offset(checkpointed)
                }
                _ => in_memory.map_or(checkpointed, |replica| replica.high_watermark),
            }
        }
    }
}

impl Session {
    fn named_fact(&self, fact: Fact, name: &str) -> Result<String, RefusalReason> {
        let auditor = self.world.auditor();
        let topic = || self.topic(name).map(|_| auditor.topic(name));
        let unused = ClientLedger::default();
        let client = |thing| {
            let is_processor =
                self.client(name).is_some_and(|it| matches!(it.kind, ClientKind::Processor { .. }));
            let thing = if is_processor { NameKind::Client } else { thing };
            self.client_as(thing, name).map(|client| auditor.client(client.host).unwrap_or(&unused))
        };
        Ok(match fact {
            Fact::Partitions => {
                self.topic(name).map_or(0, |(_, topic)| topic.partitions.len()).to_string()
            }
            Fact::Lost => topic()?.lost.to_string(),
            Fact::Duplicated => topic()?.duplicated.to_string(),
            Fact::Reordered => topic()?.reordered.to_string(),
            Fact::Acked => client(NameKind::Producer)?.acked.to_string(),
            Fact::Failed => client(NameKind::Producer)?.failed.to_string(),
            Fact::LastOffset => number(client(NameKind::Producer)?.last_offset),
            Fact::LastPartition => {
                number(client(NameKind::Producer)?.last_partition.map(i64::from))
            }
            Fact::LastError => {
                client(NameKind::Client)?.last_error.map_or(NONE, |(error, _)| error.name()).into()
            }
            Fact::Received | Fact::Assigned | Fact::AssignedCount | Fact::RevokedCount => {
                self.consumer_fact(fact, name)?
            }
            Fact::Aborted | Fact::TransactionState | Fact::SinkWrites | Fact::SinkRepeats => {
                self.transaction_fact(fact, name)?
            }
            _ => self.group_fact(fact, name)?,
        })
    }

    fn cluster_fact(&self, fact: Fact) -> String {
        let partitions = self.world.metadata().topics.values().flat_map(|topic| &topic.partitions);
        match fact {
            Fact::Brokers => self.members().count().to_string(),
            Fact::ActiveController => number(self.active_controller().map(i64::from)),
            Fact::Voters => id_set(
                &self.world.auditor().voters().iter().map(|voter| voter.id).collect::<Vec<_>>(),
            ),
            Fact::OfflinePartitions => {
                partitions.filter(|state| state.leader.is_none()).count().to_string()
            }
            _ => {
                let wanted =
                    |state: &PartitionRegistration| state.replicas.len() - state.adding.len();
                partitions
                    .filter(|state| state.leader.is_some() && state.isr.len() < wanted(state))
                    .count()
                    .to_string()
            }
        }
    }

    fn config_fact(&self, owner: Option<&str>, key: &str) -> Result<String, RefusalReason> {
        let metadata = self.world.metadata();
        let server = || metadata.server_configs(&self.world.cluster().configs, None);
        let (kind, configs) = match owner {
            None => (ConfigKind::Server, server()),
            Some(name) if self.config_is_the_topics(name, key) => {
                let mut configs = config::topic_defaults(&server());
                configs.merge(&metadata.configs_of(&ConfigResource::Topic(name.into())));
                (ConfigKind::Topic, configs)
            }
            Some(name) => {
                let client = self.client(name).ok_or_else(|| self.unknown_topic_or_client(name))?;
                (client.config_kind_of(key), client.properties())
            }
        };
        match configs.get(key) {
            Some(_) if config::is_secret(key) => Ok("[hidden]".into()),
            None if !config::is_known(kind, key) => {
                let suggestion = similar_config(kind, key).map(String::from);
                Err(RefusalReason::Unknown {
                    thing: NameKind::Config,
                    name: key.into(),
                    suggestion,
                })
            }
            _ => Ok(or_none(config::resolve(kind, &configs).effective(kind, key).into())),
        }
    }
}
