//! Finds what a script's names and roles stand for, or the name that was probably meant.

use highwater_engine::group::coordinator_of;
use highwater_engine::metadata::{PartitionRegistration, TopicImage};
use highwater_engine::sim::{Host, HostId};
use highwater_engine::types::{
    NodeId, OFFSETS_TOPIC, TRANSACTION_STATE_TOPIC, Text, TopicPartition,
};
use highwater_syntax::{NodeName, Partition, Target, near_miss};

use super::Session;
use crate::{NameKind, RefusalReason};

pub(super) fn unknown(
    thing: NameKind,
    name: &str,
    known: &mut dyn Iterator<Item = &str>,
) -> RefusalReason {
    let suggestion = near_miss(name, known).filter(|meant| *meant != name).map(String::from);
    RefusalReason::Unknown { thing, name: name.into(), suggestion }
}

fn not_one_broker(name: &str) -> RefusalReason {
    unknown(NameKind::Broker, name, &mut std::iter::empty())
}

impl Session {
    pub(super) fn topic(&self, name: &str) -> Result<(&Text, &TopicImage), RefusalReason> {
        let topics = &self.world.metadata().topics;
        let found =
            topics.iter().find(|(held, _)| &***held == name).map(|(name, topic)| (name, &**topic));
        found.ok_or_else(|| unknown(NameKind::Topic, name, &mut topics.keys().map(|name| &**name)))
    }

    pub(super) fn partition(
        &self,
        partition: &Partition,
    ) -> Result<(TopicPartition, &PartitionRegistration), RefusalReason> {
        let (name, topic) = self.topic(&partition.topic)?;
        match topic.partitions.get(partition.index as usize) {
            Some(state) => Ok((TopicPartition::new(name, partition.index), state)),
            None => {
                Err(unknown(NameKind::Partition, &partition.to_string(), &mut std::iter::empty()))
            }
        }
    }

    pub(super) fn brokers(&self) -> impl Iterator<Item = (NodeId, &Host)> {
        self.world
            .hosts()
            .filter_map(|host| Some((host.server_spec().filter(|spec| spec.is_broker)?.id, host)))
    }

    /// The brokers, without those that are both stopped and unregistered.
    pub(super) fn members(&self) -> impl Iterator<Item = (NodeId, &Host)> {
        self.brokers()
            .filter(|(id, host)| !host.is_down() || self.world.metadata().brokers.contains_key(id))
    }

    pub(super) fn controllers(&self) -> impl Iterator<Item = &Host> {
        self.world.hosts().filter(|host| host.server_spec().is_some_and(|spec| spec.is_controller))
    }

    /// Each host once, in the order named.
    pub(super) fn hosts(&self, targets: &[Target]) -> Result<Vec<HostId>, RefusalReason> {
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

    pub(super) fn host(&self, target: &Target) -> Result<&Host, RefusalReason> {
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
            Target::ActiveController => self.active_controller(),
        };
        node.and_then(|id| self.world.node(id))
            .ok_or_else(|| RefusalReason::NobodyInRole(target.clone()))
    }

    pub(super) fn broker(&self, target: &Target) -> Result<(NodeId, &Host), RefusalReason> {
        let host = self.host(target)?;
        let broker = self.brokers().find(|(_, broker)| broker.id == host.id);
        broker.ok_or_else(|| not_one_broker(&host.name))
    }

    fn host_named(&self, name: &str) -> Result<&Host, RefusalReason> {
        let node = || match NodeName::parse(name)? {
            NodeName::Broker(id) => self.brokers().find(|(it, _)| *it == id).map(|(_, host)| host),
            NodeName::Controller(number) => {
                self.controllers().nth((number as usize).checked_sub(1)?)
            }
        };
        let client = self.clients.get(name).map(|client| self.world.host(client.host));
        client.or_else(node).ok_or_else(|| {
            // Every node's name is one slip from every other's, so none is worth suggesting.
            let mut clients = self.clients.keys().map(|name| &**name).chain(["controller"]);
            unknown(NameKind::NodeOrClient, name, &mut clients)
        })
    }

    fn rack(&self, name: &str) -> Result<Vec<HostId>, RefusalReason> {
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
    pub fn zone_of<'a>(&'a self, host: &'a Host) -> Option<&'a str> {
        match host.server_spec() {
            Some(spec) => spec.rack.as_deref(),
            None => self.client(&host.name)?.zone(),
        }
    }

    pub(super) fn zone(&self, name: &str) -> Result<Vec<HostId>, RefusalReason> {
        let inside = self.world.hosts().filter(|host| self.zone_of(host) == Some(name));
        let hosts: Vec<_> = inside.map(|host| host.id).collect();
        if hosts.is_empty() {
            let mut zones = self.world.hosts().filter_map(|host| self.zone_of(host));
            return Err(unknown(NameKind::Zone, name, &mut zones));
        }
        Ok(hosts)
    }

    /// The controller of the latest epoch, if its process is running.
    pub fn active_controller(&self) -> Option<NodeId> {
        let awake = self.world.hosts().filter(|host| !host.paused).filter_map(Host::server);
        let active =
            awake.filter_map(|server| Some((server.controller.as_ref()?.epoch, server.spec.id)));
        active.max().map(|(_, id)| id)
    }
}
