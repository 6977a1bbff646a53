//! How a real client's connections enter and leave the simulated network.

use serde::{Deserialize, Serialize};

use crate::ids::NodeId;
use crate::protocol::{Request, Response};

/// Names one of the real connections. No number is used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SocketId(pub u32);

/// What the real client does with a connection.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub enum SocketAction {
    Connect(NodeId),
    /// It may follow `Connect` at once, and then waits for the connection.
    Send(Box<Request>),
    Close,
}

/// What comes back to the real client.
#[derive(Clone, Debug, Hash)]
pub enum SocketEvent {
    /// Answers the oldest request that takes an answer and has none.
    Response(Response),
    /// The broker has refused or closed the connection.
    Closed,
}
