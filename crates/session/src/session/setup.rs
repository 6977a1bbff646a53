//! The `cluster`, `topic` and `set` lines.

use highwater_engine::config::{self, ConfigKind, Configs};
use highwater_engine::metadata::ConfigResource;
use highwater_engine::protocol::{AdminRequest, NewTopic};
use highwater_engine::sim::{ClusterSpec, NodeSpec};
use highwater_syntax::{self as syntax, limits};

use super::Session;
use super::jobs::{self, Step};
use super::names::unknown;
use crate::configs::{collect, config_warnings, validate};
use crate::partition_limit::{
    DRAWN_INTERNAL_PARTITIONS, check_partition_limit, enlarged_internal_topics, reserved_partitions,
};
use crate::{NameKind, RefusalReason, Warning};

pub(super) fn cluster(
    cluster: &syntax::Cluster,
    seed: Option<u64>,
) -> Result<(ClusterSpec, Vec<Warning>), RefusalReason> {
    let written = collect(&cluster.configs);
    validate(ConfigKind::Server, &written)?;
    let mut configs = internal_topic_defaults(cluster.broker_ids.len());
    configs.merge(&written);
    limits::PARTITIONS
        .check(enlarged_internal_topics(&configs).map(|(_, size)| size as u64).sum())?;

    let voters = cluster.controller_ids();
    let mut nodes = Vec::new();
    for (index, &id) in cluster.broker_ids.iter().enumerate() {
        nodes.push(NodeSpec {
            name: format!("b{id}").into(),
            id,
            is_broker: true,
            is_controller: voters.contains(&id),
            rack: cluster.broker_rack(index).map(Into::into),
        });
    }
    for (index, &id) in voters.iter().enumerate().filter(|_| !cluster.combined) {
        nodes.push(NodeSpec {
            name: format!("c{}", index + 1).into(),
            id,
            is_broker: false,
            is_controller: true,
            rack: cluster.controller_rack(index).map(Into::into),
        });
    }
    let syntax::Cluster { latency, dynamic_quorum, .. } = *cluster;
    let spec =
        ClusterSpec { seed: seed.unwrap_or(cluster.seed), latency, nodes, dynamic_quorum, configs };
    Ok((spec, config_warnings(ConfigKind::Server, &written)))
}

/// Internal topics fit on the stage, and a small cluster should just work.
fn internal_topic_defaults(brokers: usize) -> Configs {
    let mut configs = Configs::new();
    for topic in ["offsets.topic", "transaction.state.log", "share.coordinator.state.topic"] {
        configs.set(&[topic, ".num.partitions"].concat(), &DRAWN_INTERNAL_PARTITIONS.to_string());
        if brokers < 3 {
            configs.set(&[topic, ".replication.factor"].concat(), &brokers.to_string());
            if topic != "offsets.topic" {
                configs.set(&[topic, ".min.isr"].concat(), "1");
            }
        }
    }
    configs
}

impl Session {
    pub(super) fn create_topic(
        &mut self,
        line: u32,
        topic: &syntax::Topic,
    ) -> Result<Vec<Step>, RefusalReason> {
        let configs = collect(&topic.configs);
        validate(ConfigKind::Topic, &configs)?;
        let assignment = topic.assignment.clone().unwrap_or_default();
        let is_placed = assignment.is_empty();
        let partitions = topic.partitions.unwrap_or(assignment.len().max(1) as i32);
        let held: usize = self.world.metadata().topics.values().map(|it| it.partitions.len()).sum();
        check_partition_limit(
            held + reserved_partitions(&self.world, Some(&topic.name)),
            partitions,
        )?;
        let replicas = topic.replicas.unwrap_or(self.members().count().min(3) as i32);
        self.warn(line, config_warnings(ConfigKind::Topic, &configs));
        Ok(jobs::change(AdminRequest::CreateTopic(NewTopic {
            name: topic.name.as_str().into(),
            partitions: is_placed.then_some(partitions),
            replication_factor: is_placed.then_some(replicas),
            assignment,
            configs,
        })))
    }

    /// A topic and a client may share a name. Then the line is for the client, unless it sets
    /// only topic configs.
    pub(super) fn client_to_set(&self, set: &syntax::Set) -> Option<&super::Client> {
        let name = set.name.as_deref()?;
        let client = self.client(name)?;
        let is_for_topic = |(key, _): &(String, String)| self.config_is_the_topics(name, key);
        (set.configs.is_empty() || !set.configs.iter().all(is_for_topic)).then_some(client)
    }

    pub(super) fn config_is_the_topics(&self, name: &str, key: &str) -> bool {
        self.world.metadata().topics.contains_key(name)
            && self.client(name).is_none_or(|client| {
                config::is_known(ConfigKind::Topic, key)
                    && !config::is_known(client.config_kind(), key)
            })
    }

    pub(super) fn unknown_topic_or_client(&self, name: &str) -> RefusalReason {
        let names = self.world.metadata().topics.keys().chain(self.clients.keys());
        unknown(NameKind::TopicOrClient, name, &mut names.map(|name| &**name).chain(["cluster"]))
    }

    pub(super) fn set(&mut self, line: u32, set: &syntax::Set) -> Result<Vec<Step>, RefusalReason> {
        if let Some(client) = self.client_to_set(set) {
            self.set_client(line, client.clone(), set)?;
            return Ok(Vec::new());
        }
        let name = set.name.as_deref();
        let (kind, resource) = match name {
            None => (ConfigKind::Server, ConfigResource::Cluster),
            Some(name) if self.topic(name).is_ok() => {
                (ConfigKind::Topic, ConfigResource::Topic(name.into()))
            }
            Some(name) => return Err(self.unknown_topic_or_client(name)),
        };
        let options = [
            ("rate", set.rate.is_some()),
            ("work", set.work.is_some()),
            ("commit", set.commit.is_some()),
            ("ack", set.ack.is_some()),
            ("offsets", set.offsets.is_some()),
            ("sink", set.sink.is_some()),
            ("keys", set.keys.is_some()),
            ("zone", set.zone.is_some()),
            ("unset", !set.unset.is_empty()),
        ];
        if let Some(&(option, _)) = options.iter().find(|(_, is_given)| *is_given) {
            return Err(RefusalReason::OptionDoesNotApply {
                option,
                name: name.unwrap_or("cluster").into(),
            });
        }
        let written = collect(&set.configs);
        let mut configs = self.world.metadata().configs_of(&resource);
        configs.merge(&written);
        validate(kind, &configs)?;
        self.warn(line, config_warnings(kind, &written));
        let changes =
            written.iter().map(|(name, value)| (name.into(), Some(value.into()))).collect();
        Ok(jobs::change(AdminRequest::IncrementalAlterConfigs { resource, changes }))
    }
}
