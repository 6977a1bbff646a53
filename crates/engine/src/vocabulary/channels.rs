//! How a process names its connections, and where it sends an answer.

use crate::ids::{HostId, NodeId};
use crate::sockets::SocketId;
use crate::time::Millis;

/// How the opener of a connection names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Channel {
    pub node: NodeId,
    pub lane: Lane,
}

/// Which of a process's connections to a node this is. Kafka keeps them apart so that a parked
/// fetch never holds up a heartbeat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Lane {
    Raft,
    Heartbeat,
    AlterPartition,
    Forwarding,
    DirectoryAssignment,
    ReplicaFetcher,
    Producer,
    Consumer,
    Coordinator,
    /// From a broker to a share coordinator.
    ShareState,
    /// From a partition's leader to a transaction coordinator.
    AddPartitions,
    /// From a transaction coordinator to a partition's leader.
    TxnMarkers,
    /// One lane per admin call.
    Admin(u32),
    /// One lane for each connection of a real client.
    Socket(SocketId),
}

impl Lane {
    /// The listener that connections on this lane go to.
    pub fn listener(self) -> Listener {
        match self {
            Self::Raft
            | Self::Heartbeat
            | Self::AlterPartition
            | Self::Forwarding
            | Self::DirectoryAssignment => Listener::Controller,
            _ => Listener::Broker,
        }
    }

    pub(crate) fn to(self, node: NodeId) -> Channel {
        Channel { node, lane: self }
    }
}

/// A port on a server. A node with both roles listens on both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Listener {
    Broker,
    Controller,
}

/// How the network, and the server that accepted it, name a connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConnectionId {
    pub(crate) slot: u32,
    pub(crate) serial: u32,
}

/// Where a request came from. The connection's next request waits until this one is answered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ReplyTo {
    pub(crate) connection: ConnectionId,
    pub(crate) client: HostId,
    pub(crate) listener: Listener,
    /// When the server read the request, and when a thread had done its own part of the work. Only
    /// metrics use these.
    pub(crate) read_at: Millis,
    pub(crate) handled_at: Millis,
}
