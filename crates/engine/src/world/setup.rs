//! Building a cluster, and adding nodes and clients to it.

use std::rc::Rc;

use super::digest::EMPTY_TRACE;
use super::{Host, ProcessStatus, World};
use crate::actions::{Action, ActionError};
use crate::ids::{HostId, Text, Uuid};
use crate::kernel::{Disk, Drive, Kernel, Network, RaftStorage};
use crate::metadata::VoterSet;
use crate::notes::Exit;
use crate::random::Random;
use crate::specs::{ClusterSpec, Hardware, HostSpec, NodeSpec, ServerSpec};
use crate::world::audit::Auditor;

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
            trace_hash: EMPTY_TRACE,
            calls_made: 0,
        };
        let admin = world.add_host("admin".into(), HostSpec::Admin);
        world.start(admin);
        for node in &cluster.nodes {
            world.install_node(node, true);
        }
        world
    }

    /// Formats and starts a new node. A controller only observes until it is made a voter.
    pub fn add_node(&mut self, node: &NodeSpec) -> Result<HostId, ActionError> {
        if self.node(node.id).is_some() || self.host_named(&node.name).is_some() {
            return Err(ActionError::NameTaken);
        }
        Ok(self.install_node(node, false))
    }

    /// Adds a machine, and starts a producer or a consumer on it at once.
    pub fn add_client(&mut self, name: Text, spec: HostSpec) -> Result<HostId, ActionError> {
        if self.host_named(&name).is_some() {
            return Err(ActionError::NameTaken);
        }
        let id = self.add_host(name, spec);
        self.place_in_zone(id, None);
        self.start(id);
        Ok(id)
    }

    /// Runs another program on a client's machine, once its last program has ended.
    pub fn reopen_client(&mut self, id: HostId, spec: HostSpec) {
        self.host_mut(id).spec = spec;
        _ = self.apply(Action::Start(id));
    }

    /// Adds, formats and starts a node. A `founding` node is one that the cluster begins with.
    fn install_node(&mut self, node: &NodeSpec, founding: bool) -> HostId {
        let cluster = &self.cluster;
        let static_voters =
            if cluster.dynamic_quorum { VoterSet::default() } else { cluster.first_voters() };
        let spec = ServerSpec::new(node, cluster.configs.clone(), static_voters);
        let id = self.add_host(node.name.clone(), HostSpec::Server(Rc::new(spec)));
        self.place_in_zone(id, node.rack.as_deref());
        self.kernel.network.nodes.insert(node.id, id);
        self.kernel.network.controllers.extend(node.is_controller.then_some(node.id));
        let Hardware { disk, recovery_speed, .. } = self.cluster.hardware;
        self.host_mut(id).disk.drive = Drive::new(disk, recovery_speed);
        self.format_disk(id, None, founding);
        self.start(id);
        id
    }

    fn add_host(&mut self, name: Text, spec: HostSpec) -> HostId {
        let id = HostId(self.hosts.len() as u16);
        self.kernel.network.endpoints.push(Default::default());
        let is_node = matches!(spec, HostSpec::Server(_));
        self.kernel.network.bandwidth.add_link(is_node.then_some(self.cluster.hardware.bandwidth));
        self.hosts.push(Rc::new(Host {
            id,
            random: Random::new(self.cluster.seed, name.bytes().map(u64::from)),
            name,
            spec,
            status: ProcessStatus::Down(Exit::Stopped),
            paused: false,
            disk: Disk::default(),
            program: None,
            timers: Default::default(),
            repeats: Default::default(),
            meters: Default::default(),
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
            drive: std::mem::take(&mut host.disk.drive),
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
