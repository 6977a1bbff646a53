//! What Kafka's `NetworkClient` prints when a connection ends.

use highwater_engine::World;
use highwater_engine::ids::NodeId;
use highwater_engine::inspect::{Lane, Listener};
use highwater_engine::notes::Disconnection;

use super::Line;
use super::LineKind::*;

/// A node's host name and port.
pub(super) struct Address<'a> {
    pub host: &'a str,
    pub port: u16,
}

impl<'a> Address<'a> {
    pub(super) fn of(world: &'a World, node: NodeId, listener: Listener) -> Self {
        let host = world.node(node).map_or("…", |host| &host.name);
        Self { host, port: if listener == Listener::Controller { 9093 } else { 9092 } }
    }
}

/// `id` is the number by which the process knows the connection.
pub(super) fn ended(context: &str, id: i32, to: &Address, reason: Disconnection) -> Vec<Line> {
    let disconnected = || NodeDisconnected.says(context, format!("Node {id} disconnected."));
    let Address { host, port } = to;
    match reason {
        Disconnection::Closed => vec![disconnected()],
        Disconnection::Refused => vec![
            disconnected(),
            ConnectionRefused.says(
                context,
                format!(
                    "Connection to node {id} ({host}/…:{port}) could not be established. Node may \
                     not be available."
                ),
            ),
        ],
        Disconnection::SetupTimedOut => vec![ConnectionTimedOut.says(
            context,
            format!(
                "Disconnecting from node {id} due to socket connection setup timeout. The timeout \
                 value is … ms."
            ),
        )],
        Disconnection::RequestTimedOut => vec![
            RequestTimedOut
                .says(context, format!("Disconnecting from node {id} due to request timeout.")),
        ],
        Disconnection::Dropped => Vec::new(),
    }
}

/// Each of a server's threads has a `NetworkClient` of its own. A fetcher adds a line of its own.
pub(super) fn of_server(
    world: &World,
    me: NodeId,
    lane: Lane,
    node: NodeId,
    reason: Disconnection,
) -> Vec<Line> {
    let to_controller = |name| format!("NodeToControllerChannelManager id={me} name={name}");
    let context = match lane {
        Lane::Raft => format!("RaftManager id={me}"),
        Lane::Heartbeat => to_controller("heartbeat"),
        Lane::AlterPartition => to_controller("alter-partition"),
        Lane::Forwarding => to_controller("forwarding"),
        Lane::DirectoryAssignment => to_controller("directory-assignments"),
        Lane::ShareState => format!("Persister broker={me}"),
        Lane::AddPartitions => format!("AddPartitionsToTxnManager broker={me}"),
        Lane::TxnMarkers => format!("TransactionCoordinator id={me}"),
        _ => format!("ReplicaFetcher replicaId={me}, leaderId={node}, fetcherId=0"),
    };
    let address = Address::of(world, node, lane.listener());
    let mut lines = ended(&context, node.0, &address, reason);
    if lane == Lane::ReplicaFetcher {
        let failure = match reason {
            Disconnection::Refused | Disconnection::SetupTimedOut => {
                format!("{}:{} (id: {node} …) failed.", address.host, address.port)
            }
            _ => format!("{node} was disconnected before the response was read"),
        };
        let text = format!(
            "Error in response for fetch request (type=FetchRequest, replicaId={me}, …) \
             java.io.IOException: Connection to {failure}"
        );
        lines.push(FetchFailed.says(context, text));
    }
    lines
}
