//! The first nodes of a cluster, and what each server is started with.

use crate::config::{Configs, ServerSettings};
use crate::ids::{NodeId, Text, Uuid};
use crate::metadata::{ReplicaKey, VoterSet};
use crate::random::Random;
use crate::time::Millis;

/// Everything that a new world is built from.
#[derive(Clone, Debug, Default, Hash)]
pub struct ClusterSpec {
    /// Every random choice in the run follows from this.
    pub seed: u64,
    /// The time that a message takes from one host to another.
    pub latency: Millis,
    pub hardware: Hardware,
    /// The first nodes. Their controllers are the voters, or in a dynamic quorum the first voters.
    pub nodes: Vec<NodeSpec>,
    /// Whether disks are formatted with `kraft.version=1`.
    pub dynamic_quorum: bool,
    /// Every node's `server.properties`.
    pub configs: Configs,
}

/// What each node's machine can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Hardware {
    /// The bytes a second that its link carries, in each direction.
    pub bandwidth: u64,
    /// The bytes that its log directory holds.
    pub disk: u64,
    /// The bytes a second at which a broker checks its logs after an unclean stop.
    pub recovery_speed: u64,
}

impl Default for Hardware {
    fn default() -> Self {
        Self { bandwidth: 125_000_000, disk: 1_000_000_000_000, recovery_speed: 250_000_000 }
    }
}

impl ClusterSpec {
    pub fn cluster_id(&self) -> Uuid {
        Random::new(self.seed, []).uuid()
    }

    fn first_controllers(&self) -> impl Iterator<Item = NodeId> {
        self.nodes.iter().filter(|node| node.is_controller).map(|node| node.id)
    }

    pub(crate) fn first_directory_id(&self, node: NodeId) -> Uuid {
        Random::new(self.seed, [node.0 as u64]).uuid()
    }

    pub(crate) fn first_voters(&self) -> VoterSet {
        let directory = |id| self.dynamic_quorum.then(|| self.first_directory_id(id));
        self.first_controllers().map(|id| ReplicaKey { id, directory: directory(id) }).collect()
    }
}

/// A node to add: its name, its `node.id` and its `process.roles`.
#[derive(Clone, Debug, Hash)]
pub struct NodeSpec {
    pub name: Text,
    pub id: NodeId,
    pub is_broker: bool,
    pub is_controller: bool,
    /// A broker's `broker.rack`, or the zone that a dedicated controller runs in.
    pub rack: Option<Text>,
}

/// A node's `server.properties`.
#[derive(Clone, Debug, Hash)]
pub struct ServerSpec {
    pub id: NodeId,
    pub is_broker: bool,
    pub is_controller: bool,
    pub rack: Option<Text>,
    pub configs: Configs,
    pub settings: ServerSettings,
    /// `controller.quorum.voters`; empty in a cluster that was formatted as dynamic.
    pub static_voters: VoterSet,
}

impl ServerSpec {
    pub(crate) fn new(node: &NodeSpec, configs: Configs, static_voters: VoterSet) -> Self {
        let &NodeSpec { id, is_broker, is_controller, .. } = node;
        let settings = ServerSettings::read(&configs);
        Self {
            id,
            is_broker,
            is_controller,
            rack: node.rack.clone(),
            configs,
            settings,
            static_voters,
        }
    }
}
