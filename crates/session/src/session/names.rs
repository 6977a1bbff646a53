//! Finds what a script's names and roles stand for, or the name that was probably meant.

use highwater_engine::World;
use highwater_engine::config::{self, ConfigKind};
use highwater_engine::ids::{
    HostId, NodeId, OFFSETS_TOPIC, PartitionIndex, TRANSACTION_STATE_TOPIC, Text, TopicPartition,
};
use highwater_engine::inspect::Host;
use highwater_engine::internal_topics::coordinator_of;
use highwater_engine::metadata::{PartitionRegistration, TopicImage};
use highwater_syntax::{self as syntax, NodeName, Partition, Target};

use super::client::Client;
use super::clients::Clients;
use super::nodes;
use crate::refusal::unknown;
use crate::{NameKind, RefusalReason};

/// All that a name in a script can stand for.
#[derive(Clone, Copy)]
pub(super) struct Names<'a> {
    pub world: &'a World,
    pub clients: &'a Clients,
}

impl<'a> Names<'a> {
    pub(super) fn topic(self, name: &str) -> Result<(&'a Text, &'a TopicImage), RefusalReason> {
        let topics = &self.world.metadata().topics;
        let found =
            topics.iter().find(|(held, _)| &***held == name).map(|(name, topic)| (name, &**topic));
        found.ok_or_else(|| unknown(NameKind::Topic, name, &mut topics.keys().map(|name| &**name)))
    }

    pub(super) fn partition(
        self,
        partition: &Partition,
    ) -> Result<(TopicPartition, &'a PartitionRegistration), RefusalReason> {
        let (name, topic) = self.topic(&partition.topic)?;
        match topic.partitions.get(partition.index as usize) {
            Some(state) => Ok((TopicPartition::new(name, PartitionIndex(partition.index)), state)),
            None => {
                Err(unknown(NameKind::Partition, &partition.to_string(), &mut std::iter::empty()))
            }
        }
    }

    /// Each host once, in the order named.
    pub(super) fn hosts(self, targets: &[Target]) -> Result<Vec<HostId>, RefusalReason> {
        let mut ids = Vec::new();
        for target in targets {
            let hosts = match target {
                Target::Rack(rack) => self.rack(rack)?,
                Target::Zone(zone) => self.zone(zone)?,
                _ => vec![self.host(target)?.id],
            };
            for id in hosts {
                if !ids.contains(&id) {
                    ids.push(id);
                }
            }
        }
        Ok(ids)
    }

    pub(super) fn host(self, target: &Target) -> Result<&'a Host, RefusalReason> {
        let node = match target {
            Target::Named(name) => return self.host_named(name),
            Target::Rack(rack) => return Err(not_one_broker(&format!("rack:{rack}"))),
            Target::Zone(zone) => return Err(not_one_broker(&format!("zone:{zone}"))),
            Target::Leader(partition) => self.partition(partition)?.1.leader,
            Target::Follower(partition) => {
                let (_, state) = self.partition(partition)?;
                state.replicas.iter().copied().find(|&id| Some(id) != state.leader)
            }
            Target::Coordinator(group) => {
                self.check_group(group)?;
                coordinator_of(self.world.metadata(), OFFSETS_TOPIC, group)
            }
            Target::TransactionCoordinator(id) => {
                self.check_transactional_id(id)?;
                coordinator_of(self.world.metadata(), TRANSACTION_STATE_TOPIC, id)
            }
            Target::ActiveController => nodes::active_controller(self.world),
        };
        node.and_then(|id| self.world.node(id))
            .ok_or_else(|| RefusalReason::NobodyInRole(target.clone()))
    }

    pub(super) fn broker(self, target: &Target) -> Result<(NodeId, &'a Host), RefusalReason> {
        let host = self.host(target)?;
        let broker = nodes::brokers(self.world).find(|(_, broker)| broker.id == host.id);
        broker.ok_or_else(|| not_one_broker(&host.name))
    }

    fn host_named(self, name: &str) -> Result<&'a Host, RefusalReason> {
        let node = || match NodeName::parse(name)? {
            NodeName::Broker(id) => {
                nodes::brokers(self.world).find(|(it, _)| *it == NodeId(id)).map(|(_, host)| host)
            }
            NodeName::Controller(number) => {
                nodes::controllers(self.world).nth((number as usize).checked_sub(1)?)
            }
        };
        let client = self.clients.get(name).map(|client| self.world.host(client.host));
        client.or_else(node).or_else(|| self.outside_client(name)).ok_or_else(|| {
            // Nodes' names differ by one character, so suggesting one would be a guess.
            let clients = self.clients.names().map(|name| &**name).chain(self.outside_names());
            let mut clients = clients.chain(["controller"]);
            unknown(NameKind::NodeOrClient, name, &mut clients)
        })
    }

    fn outside_client(self, name: &str) -> Option<&'a Host> {
        self.world.host_named(name).filter(|host| host.outside().is_some())
    }

    fn outside_names(self) -> impl Iterator<Item = &'a str> {
        self.world.hosts().filter(|host| host.outside().is_some()).map(|host| &*host.name)
    }

    /// The host of a client of this kind. A real client counts as any kind.
    pub(super) fn client_host(self, kind: NameKind, name: &str) -> Result<HostId, RefusalReason> {
        match self.outside_client(name) {
            Some(host) => Ok(host.id),
            None => self.clients.of_kind(kind, name).map(|client| client.host),
        }
    }

    fn rack(self, name: &str) -> Result<Vec<HostId>, RefusalReason> {
        fn rack_of(host: &Host) -> Option<&str> {
            host.server_spec().filter(|spec| spec.is_broker)?.rack.as_deref()
        }
        let hosts: Vec<_> = self
            .world
            .hosts()
            .filter(|host| rack_of(host) == Some(name))
            .map(|host| host.id)
            .collect();
        if hosts.is_empty() {
            return Err(unknown(NameKind::Rack, name, &mut self.world.hosts().filter_map(rack_of)));
        }
        Ok(hosts)
    }

    /// A node's rack, or where a client runs.
    pub(super) fn zone_of(self, host: &'a Host) -> Option<&'a str> {
        match host.server_spec() {
            Some(spec) => spec.rack.as_deref(),
            None => self.clients.get(&host.name)?.zone(),
        }
    }

    pub(super) fn zone(self, name: &str) -> Result<Vec<HostId>, RefusalReason> {
        let inside = self.world.hosts().filter(|host| self.zone_of(host) == Some(name));
        let hosts: Vec<_> = inside.map(|host| host.id).collect();
        if hosts.is_empty() {
            let mut zones = self.world.hosts().filter_map(|host| self.zone_of(host));
            return Err(unknown(NameKind::Zone, name, &mut zones));
        }
        Ok(hosts)
    }

    /// A group is known once a client has named it, or a tool has committed for it.
    pub(super) fn check_group(self, name: &str) -> Result<(), RefusalReason> {
        let mut groups = self.clients.iter().filter_map(|client| client.group());
        if self.world.auditor().group(name).is_some() || groups.clone().any(|group| group == name) {
            return Ok(());
        }
        Err(unknown(NameKind::Group, name, &mut groups))
    }

    /// An id is known once a client has named it.
    pub(super) fn check_transactional_id(self, id: &str) -> Result<(), RefusalReason> {
        let mut ids = self.clients.iter().filter_map(|client| client.transactional_id());
        if self.world.transaction(id).is_some() || ids.clone().any(|known| known == id) {
            return Ok(());
        }
        Err(unknown(NameKind::TransactionalId, id, &mut ids))
    }

    /// A topic and a client may share a name. Then the line is for the client, unless it sets
    /// only topic configs.
    pub(super) fn client_to_set(self, set: &syntax::Set) -> Option<&'a Client> {
        let name = set.name.as_deref()?;
        let client = self.clients.get(name)?;
        let is_for_topic = |(key, _): &(String, String)| self.config_is_the_topics(name, key);
        (set.configs.is_empty() || !set.configs.iter().all(is_for_topic)).then_some(client)
    }

    pub(super) fn config_is_the_topics(self, name: &str, key: &str) -> bool {
        self.world.metadata().topics.contains_key(name)
            && self.clients.get(name).is_none_or(|client| {
                config::is_known(ConfigKind::Topic, key)
                    && !config::is_known(client.config_kind(), key)
            })
    }

    pub(super) fn unknown_topic_or_client(self, name: &str) -> RefusalReason {
        let names = self.world.metadata().topics.keys().chain(self.clients.names());
        unknown(NameKind::TopicOrClient, name, &mut names.map(|name| &**name).chain(["cluster"]))
    }
}

fn not_one_broker(name: &str) -> RefusalReason {
    unknown(NameKind::Broker, name, &mut std::iter::empty())
}
