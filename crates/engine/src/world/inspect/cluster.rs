//! Questions about the whole world.

use crate::ids::{Cause, HostId, NodeId, OFFSETS_TOPIC, TRANSACTION_STATE_TOPIC};
use crate::internal_topics::coordinator_of;
use crate::kernel::{LinkLoad, Network};
use crate::metadata::MetadataImage;
use crate::notes::Notes;
use crate::roles::group::Group;
use crate::roles::txn::Transaction;
use crate::specs::ClusterSpec;
use crate::time::Millis;
use crate::world::audit::Auditor;
use crate::world::{Host, World};

impl World {
    pub fn notes(&self) -> &Notes {
        &self.kernel.notes
    }

    pub fn network(&self) -> &Network {
        &self.kernel.network
    }

    pub fn link_load(&self, host: HostId) -> LinkLoad {
        self.kernel.network.load(self.now(), host)
    }

    pub fn auditor(&self) -> &Auditor {
        &self.auditor
    }

    /// The latest committed metadata, which some nodes may not have seen yet.
    pub fn metadata(&self) -> &MetadataImage {
        self.auditor.metadata()
    }

    pub fn host(&self, id: HostId) -> &Host {
        &self.hosts[id.index()]
    }

    /// Every node and client, in the order they were added. The tools' host is left out.
    pub fn hosts(&self) -> impl Iterator<Item = &Host> + Clone {
        self.hosts[1..].iter().map(|host| &**host)
    }

    pub fn host_named(&self, name: &str) -> Option<&Host> {
        self.hosts().find(|host| &*host.name == name)
    }

    pub fn node(&self, id: NodeId) -> Option<&Host> {
        self.kernel.network.nodes.get(&id).map(|&host| self.host(host))
    }

    /// The action that keeps two hosts apart now.
    pub fn blame(&self, a: HostId, b: HostId) -> Cause {
        self.kernel.network.faults.blame(a, &[b], self.now())
    }

    /// When two hosts were last joined again, and the action that had parted them.
    pub fn last_cut(&self, a: HostId, b: HostId) -> Option<(Millis, Cause)> {
        self.kernel.network.faults.last_cut(a, b)
    }

    /// The group as its coordinator has it, if it has one that is running.
    pub fn group(&self, id: &str) -> Option<&Group> {
        let coordinator = coordinator_of(self.metadata(), OFFSETS_TOPIC, id)?;
        self.node(coordinator)?.broker()?.groups.group(id)
    }

    /// The transaction as its coordinator has it, if it has one that is running.
    pub fn transaction(&self, id: &str) -> Option<&Transaction> {
        let coordinator = coordinator_of(self.metadata(), TRANSACTION_STATE_TOPIC, id)?;
        self.node(coordinator)?.broker()?.transactions.transaction(id)
    }

    pub fn cluster(&self) -> &ClusterSpec {
        &self.cluster
    }

    /// Every broker, as a client's `bootstrap.servers` would list them.
    pub fn broker_ids(&self) -> Vec<NodeId> {
        self.hosts()
            .filter_map(Host::server_spec)
            .filter(|spec| spec.is_broker)
            .map(|spec| spec.id)
            .collect()
    }
}
