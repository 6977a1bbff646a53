//! Reads facts off the model. `wait until` reads one after every step, so each must be cheap.

use highwater_engine::actions::ActionError;
use highwater_engine::config::{self, ConfigKind, Library};
use highwater_engine::inspect::{ClientLedger, ConsumerLedger};
use highwater_engine::metadata::{ConfigResource, PartitionRegistration};
use highwater_syntax::{
    ClientKind, ConfigName, Keyword, Lookup, ProcessMetric, ReaderPartition, RecordKey,
};
use highwater_wording::phrases::partition_name;

use super::client::engine_partition;
use super::log_facts::HeldLog;
use super::names::Names;
use super::nodes;
use super::value::Value;
use crate::configs::similar_config;
use crate::monitoring::Monitoring;
use crate::{NameKind, RefusalReason};

pub(super) fn read(
    names: Names,
    monitoring: &Monitoring,
    lookup: &Lookup,
) -> Result<Value, RefusalReason> {
    let (world, auditor) = (names.world, names.world.auditor());
    let (no_sends, no_polls) = (ClientLedger::default(), ConsumerLedger::default());

    // Each of these finds one kind of subject, or refuses its name.
    let state = |partition| names.partition(partition).map(|(_, state)| state);
    let of_log = |replica, read: &dyn Fn(HeldLog) -> Value| {
        HeldLog::find(names, replica).map(|log| log.map_or(Value::None, read))
    };
    let topic = |name| names.topic(name).map(|_| auditor.topic(name));
    let client = |kind, name| {
        names.client_host(kind, name).map(|host| auditor.client(host).unwrap_or(&no_sends))
    };
    let producer = |name| match names.clients.get(name).map(|it| &it.kind) {
        Some(ClientKind::Processor { .. }) => client(NameKind::Client, name),
        _ => client(NameKind::Producer, name),
    };
    let consumer = |name| names.clients.of_kind(NameKind::Consumer, name);
    let polls = |name| {
        let host = names.client_host(NameKind::Consumer, name);
        host.map(|host| auditor.consumer(host).unwrap_or(&no_polls))
    };
    let sink = |name| consumer(name).map(|it| it.group().and_then(|group| auditor.sink(group)));
    let group = |name| names.check_group(name).map(|()| name);
    let count_partitions = |counts: fn(&PartitionRegistration) -> bool| {
        let all = world.metadata().topics.values().flat_map(|topic| &topic.partitions);
        Value::count(all.filter(|state| counts(state)).count())
    };

    Ok(match lookup {
        Lookup::Leader(partition) => Value::number(state(partition)?.leader),
        Lookup::LeaderEpoch(partition) => Value::Number(state(partition)?.leader_epoch.into()),
        Lookup::Replicas(partition) => Value::Nodes(state(partition)?.replicas.to_vec()),
        Lookup::Isr(partition) => Value::node_set(state(partition)?.isr.iter().copied()),
        Lookup::IsrSize(partition) => Value::count(state(partition)?.isr.len()),
        Lookup::Elr(partition) => Value::node_set(state(partition)?.elr.iter().copied()),

        Lookup::LogStart(replica) => of_log(replica, &|log| Value::Number(log.start()))?,
        Lookup::LogEnd(replica) => of_log(replica, &|log| Value::Number(log.end()))?,
        Lookup::HighWatermark(replica) => {
            of_log(replica, &|log| Value::Number(log.high_watermark()))?
        }
        Lookup::LastStable(replica) => of_log(replica, &|log| Value::Number(log.last_stable()))?,
        Lookup::Records(replica) => of_log(replica, &|log| Value::count(log.record_count()))?,
        Lookup::Keys(replica) => of_log(replica, &|log| Value::text(log.keys().join(",")))?,
        Lookup::Backdated(replica) => of_log(replica, &|log| Value::count(log.backdated_count()))?,
        Lookup::Segments(replica) => of_log(replica, &|log| Value::count(log.segment_count()))?,
        Lookup::LogSize(replica) => of_log(replica, &|log| Value::count(log.bytes()))?,
        Lookup::Tombstones(replica) => of_log(replica, &|log| Value::count(log.tombstone_count()))?,
        Lookup::Value(RecordKey { replica, key }) => {
            let value = HeldLog::find(names, replica)?.and_then(|log| log.value_of(key));
            value.map_or(Value::None, |value| Value::Text(value.into()))
        }

        Lookup::Partitions(name) => {
            Value::count(names.topic(name).map_or(0, |(_, topic)| topic.partitions.len()))
        }
        Lookup::Lost(name) => Value::count(topic(name)?.lost),
        Lookup::Duplicated(name) => Value::count(topic(name)?.duplicated),
        Lookup::Reordered(name) => Value::count(topic(name)?.reordered),
        Lookup::Aborted(name) => Value::count(auditor.aborted_records(names.topic(name)?.0)),

        Lookup::Acked(name) => Value::count(producer(name)?.acked),
        Lookup::Failed(name) => Value::count(producer(name)?.failed),
        Lookup::LastOffset(name) => Value::number(producer(name)?.last_offset),
        Lookup::LastPartition(name) => Value::number(producer(name)?.last_partition),
        Lookup::LastError(name) => {
            let error = client(NameKind::Client, name)?.last_error;
            error.map_or(Value::None, |(error, _)| Value::Text(error.name().into()))
        }
        Lookup::Throttled(name) => {
            let host = names.client_host(NameKind::Client, name)?;
            Value::Flag(world.throttles(host).next().is_some())
        }
        Lookup::ThrottleTime(name) => {
            Value::count(client(NameKind::Client, name)?.longest_throttle)
        }
        Lookup::TransactionState(id) => {
            names.check_transactional_id(id)?;
            world.transaction(id).map_or(Value::None, |it| Value::text(it.metadata.state.name()))
        }

        Lookup::Received(name) => Value::count(polls(name)?.received),
        Lookup::Assigned(name) => {
            Value::text(Vec::from_iter(polls(name)?.assigned.iter().map(partition_name)).join(","))
        }
        Lookup::AssignedCount(name) => Value::count(polls(name)?.assigned.len()),
        Lookup::RevokedCount(name) => Value::count(polls(name)?.revoked),
        Lookup::SinkWrites(name) => Value::count(sink(name)?.map_or(0, |it| it.writes)),
        Lookup::SinkRepeats(name) => Value::count(sink(name)?.map_or(0, |it| it.repeats)),
        Lookup::PreferredReadReplica(ReaderPartition { reader, partition }) => {
            let client = world.host(consumer(reader)?.host).kafka_consumer();
            let position = client.and_then(|it| it.positions.get(&engine_partition(partition)));
            Value::number(position.and_then(|it| it.read_replica.follower()))
        }

        Lookup::GroupState(name) => {
            world.group(group(name)?).map_or(Value::None, |it| Value::text(it.state().name()))
        }
        Lookup::Members(name) => {
            Value::count(world.group(group(name)?).map_or(0, |it| it.metadata.members.len()))
        }
        Lookup::Lag(name) => Value::number(auditor.lag(group(name)?)),
        Lookup::Reprocessed(name) | Lookup::Skipped(name)
            if auditor.group(name).is_some_and(|it| it.has_outside_reader) =>
        {
            Value::None
        }
        Lookup::Reprocessed(name) => {
            Value::count(auditor.group(group(name)?).map_or(0, |it| it.reprocessed))
        }
        Lookup::Skipped(name) => Value::count(auditor.skipped(group(name)?)),
        Lookup::Committed(ReaderPartition { reader, partition }) => {
            let ledger = auditor.group(group(reader)?);
            let commit = ledger.and_then(|it| it.committed.get(&engine_partition(partition)));
            Value::number(commit.map(|it| it.offset))
        }

        Lookup::Fenced(broker) => {
            Value::Flag(!world.metadata().is_unfenced(names.broker(broker)?.0))
        }
        Lookup::Restarts(broker) => Value::count(auditor.restarts(names.broker(broker)?.0)),
        Lookup::DiskUsed(target) => match names.host(target)? {
            host if host.node_id().is_none() => {
                let name = host.name.to_string();
                return Err(RefusalReason::WrongState { name, reason: ActionError::NotANode });
            }
            host => Value::count(if host.will_be_wiped() { 0 } else { host.disk_used() }),
        },

        Lookup::Brokers(_) => Value::count(nodes::members(world).count()),
        Lookup::ActiveController(_) => Value::number(nodes::active_controller(world)),
        Lookup::Voters(_) => Value::node_set(auditor.voters().iter().map(|voter| voter.id)),
        Lookup::OfflinePartitions(_) => count_partitions(|state| state.leader.is_none()),
        Lookup::UnderReplicated(_) => count_partitions(|state| {
            state.leader.is_some() && state.isr.len() < state.replicas.len() - state.adding.len()
        }),
        Lookup::Config(config) => config_value(names, config)?,

        Lookup::Metric(ProcessMetric { process, metric }) => match names.host(process)? {
            host if host.reports(*metric) => {
                Value::number(host.metric(*metric, world.now()).map(|reading| reading.number()))
            }
            host if host.spec.library() == Library::Librdkafka => {
                return Err(RefusalReason::NoJmx(host.name.to_string()));
            }
            host => return Err(RefusalReason::NotItsMetric(host.name.to_string(), *metric)),
        },
        Lookup::Alert(alert) => Value::text(monitoring.alerts.state(*alert).word()),
    })
}

fn config_value(
    names: Names,
    ConfigName { owner, key }: &ConfigName,
) -> Result<Value, RefusalReason> {
    let metadata = names.world.metadata();
    let server = || metadata.server_configs(&names.world.cluster().configs, None);
    let (kind, configs) = match owner.as_deref() {
        None => (ConfigKind::Server, server()),
        Some(name) if names.config_is_the_topics(name, key) => {
            let mut configs = config::topic_defaults(&server());
            configs.merge(&metadata.configs_of(&ConfigResource::Topic(name.into())));
            (ConfigKind::Topic, configs)
        }
        Some(name) => {
            let client =
                names.clients.get(name).ok_or_else(|| names.unknown_topic_or_client(name))?;
            let key = config::own_name(client.config_kind(), key);
            (client.config_kind_of(key), client.properties())
        }
    };
    let key = config::own_name(kind, key);
    match configs.entry(kind, key) {
        Some(_) if config::is_secret(key) => Ok(Value::text("[hidden]")),
        None if !config::is_known(kind, key) => {
            let suggestion = similar_config(kind, key).map(String::from);
            Err(RefusalReason::Unknown { kind: NameKind::Config, name: key.into(), suggestion })
        }
        _ => Ok(Value::text(config::resolve(kind, &configs).effective(kind, key))),
    }
}
