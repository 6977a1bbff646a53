//! Building a cluster, and adding nodes and clients to it.

use std::rc::Rc;

use super::context::Kernel;
use super::{Disk, Exit, Host, HostId, HostSpec, Network, Random, Refusal, Status, World};
use crate::audit::Auditor;
use crate::config::Configs;
use crate::raft::{RaftStorage, ReplicaKey, VoterSet};
use crate::server::ServerSpec;
use crate::types::{Millis, NodeId, Text, Uuid};

#[derive(Clone, Debug)]
pub struct NodeSpec {
    pub name: Text,
    pub id: NodeId,
    pub is_broker: bool,
    pub is_controller: bool,
    /// A broker's `broker.rack`, or the zone that a dedicated controller runs in.
    pub rack: Option<Text>,
}

#[derive(Clone, Debug, Default)]
pub struct ClusterSpec {
    pub seed: u64,
    pub latency: Millis,
    /// The first nodes. Their controllers are the voters, or in a dynamic quorum the first voters.
    pub nodes: Vec<NodeSpec>,
    /// Whether disks are formatted with `kraft.version=1`.
    pub dynamic_quorum: bool,
    /// Every node's `server.properties`.
    pub configs: Configs,
}

impl ClusterSpec {
    pub fn cluster_id(&self) -> Uuid {
        Random::new(self.seed, []).uuid()
    }

    fn first_controllers(&self) -> impl Iterator<Item = NodeId> {
        self.nodes.iter().filter(|node| node.is_controller).map(|node| node.id)
    }

    fn first_directory_id(&self, node: NodeId) -> Uuid {
        Random::new(self.seed, [node as u64]).uuid()
    }

    fn first_voters(&self) -> VoterSet {
        let directory = |id| self.dynamic_quorum.then(|| self.first_directory_id(id));
        self.first_controllers().map(|id| ReplicaKey { id, directory: directory(id) }).collect()
    }
}

impl World {
    /// A cluster whose nodes are all booting.
    pub fn new(cluster: ClusterSpec) -> Self {
        let cluster = Rc::new(cluster);
        let mut world = Self {
            kernel: Kernel {
                network: Network::new(cluster.seed, cluster.latency),
                ..Kernel::default()
            },
            hosts: Vec::new(),
            auditor: Auditor::new(cluster.configs.clone(), cluster.first_voters()),
            cluster: cluster.clone(),
            trace_hash: 0xcbf2_9ce4_8422_2325,
            calls_made: 0,
        };
        let admin = world.add_host("admin".into(), HostSpec::Admin);
        world.start(admin);
        for node in &cluster.nodes {
            world.install_node(node, true);
        }
        world
    }

    pub fn cluster(&self) -> &ClusterSpec {
        &self.cluster
    }

    /// Formats and starts a new node. A controller only observes until it is made a voter.
    pub fn add_node(&mut self, node: &NodeSpec) -> Result<HostId, Refusal> {
        if self.node(node.id).is_some() || self.host_named(&node.name).is_some() {
            return Err(Refusal::NameTaken);
        }
        Ok(self.install_node(node, false))
    }

    pub fn add_client(&mut self, name: Text, spec: HostSpec) -> Result<HostId, Refusal> {
        if self.host_named(&name).is_some() {
            return Err(Refusal::NameTaken);
        }
        let id = self.add_host(name, spec);
        self.place_in_zone(id, None);
        self.start(id);
        Ok(id)
    }

    /// Runs another program on a client's machine, whose last one has ended.
    pub fn reopen_client(&mut self, id: HostId, spec: HostSpec) {
        self.host_mut(id).spec = spec;
        _ = self.apply(super::Action::Start(id));
    }

    /// Every broker, as a client's `bootstrap.servers` would list them.
    pub fn broker_ids(&self) -> Vec<NodeId> {
        self.hosts()
            .filter_map(Host::server_spec)
            .filter(|spec| spec.is_broker)
            .map(|spec| spec.id)
            .collect()
    }

    fn install_node(&mut self, node: &NodeSpec, founding: bool) -> HostId {
        let cluster = &self.cluster;
        let static_voters =
            if cluster.dynamic_quorum { VoterSet::default() } else { cluster.first_voters() };
        let spec = ServerSpec::new(node, cluster.configs.clone(), static_voters);
        let id = self.add_host(node.name.clone(), HostSpec::Server(Rc::new(spec)));
        self.place_in_zone(id, node.rack.as_deref());
        self.kernel.network.nodes.insert(node.id, id);
        self.kernel.network.controllers.extend(node.is_controller.then_some(node.id));
        self.format_disk(id, None, founding);
        self.start(id);
        id
    }

    fn add_host(&mut self, name: Text, spec: HostSpec) -> HostId {
        let id = HostId(self.hosts.len() as u16);
        self.kernel.network.endpoints.push(Default::default());
        self.hosts.push(Rc::new(Host {
            id,
            random: Random::new(self.cluster.seed, name.bytes().map(u64::from)),
            name,
            spec,
            status: Status::Down(Exit::Stopped),
            paused: false,
            disk: Disk::default(),
            program: None,
            timers: Default::default(),
            unread: Vec::new(),
            after_exit: Vec::new(),
        }));
        id
    }

    /// `kafka-storage.sh format`. Only a founding controller is told the first voters.
    pub(super) fn format_disk(&mut self, id: HostId, cluster_id: Option<Uuid>, founding: bool) {
        let cluster = self.cluster.clone();
        let host = self.host_mut(id);
        let Some((node, is_controller)) =
            host.server_spec().map(|spec| (spec.id, spec.is_controller))
        else {
            return;
        };
        let first_voters =
            (founding && is_controller && cluster.dynamic_quorum).then(|| cluster.first_voters());
        host.disk = Disk {
            cluster_id: cluster_id.unwrap_or(cluster.cluster_id()),
            directory_id: if founding {
                cluster.first_directory_id(node)
            } else {
                host.random.uuid()
            },
            raft: RaftStorage::formatted(first_voters),
            ..Disk::default()
        };
    }
}
