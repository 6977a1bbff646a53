//! One TCP connection: two ordered pipes, and Kafka's one-request-at-a-time server.

use std::collections::VecDeque;

use super::{HostId, Random};
use crate::protocol::{Request, Response};
use crate::types::{Millis, NodeId};

/// Which of a process's connections to a node this is. Kafka keeps them apart so that a parked
/// fetch never holds up a heartbeat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lane {
    Raft,
    Heartbeat,
    AlterPartition,
    Forwarding,
    ReplicaFetcher,
    Producer,
    Consumer,
    Coordinator,
    /// From a broker to a share coordinator.
    ShareState,
    /// From a leader to a transaction coordinator, and the other way.
    AddPartitions,
    TxnMarkers,
    /// One lane per admin call.
    Admin(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listener {
    Broker,
    Controller,
}

impl Lane {
    pub fn listener(self) -> Listener {
        match self {
            Self::Raft | Self::Heartbeat | Self::AlterPartition | Self::Forwarding => {
                Listener::Controller
            }
            _ => Listener::Broker,
        }
    }

    pub fn to(self, node: NodeId) -> Channel {
        Channel { node, lane: self }
    }
}

/// How the opener of a connection names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Channel {
    pub node: NodeId,
    pub lane: Lane,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ConnectionId {
    pub(super) slot: u32,
    pub(super) serial: u32,
}

/// Where a request came from. The connection's next request waits until this one is answered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ReplyTo {
    pub connection: ConnectionId,
    pub client: HostId,
    pub listener: Listener,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Direction {
    ToServer,
    ToClient,
}

impl Direction {
    pub fn reversed(self) -> Self {
        match self {
            Self::ToServer => Self::ToClient,
            Self::ToClient => Self::ToServer,
        }
    }
}

/// One end's watch for a connection that it neither reads nor writes.
#[derive(Clone, Copy, Debug)]
pub(super) struct IdleLimit {
    /// `connections.max.idle.ms`
    pub max_idle: Option<Millis>,
    pub active_at: Millis,
}

#[derive(Clone, Debug)]
pub enum Payload {
    /// TCP's handshake, which the operating system answers even for a paused process.
    Connect,
    Accept,
    /// Kafka's handshake, which only a live process answers.
    ApiVersions,
    Request(Request),
    Response(Response),
    Close,
}

#[derive(Clone, Debug)]
pub(super) struct Packet {
    pub sent_at: Millis,
    pub due: Millis,
    /// In the receiver's socket buffer, where no cut can reach it.
    pub arrived: bool,
    pub payload: Payload,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stage {
    Connecting { give_up_at: Millis, request_timeout: Millis },
    CheckingVersions { give_up_at: Millis },
    Ready,
}

#[derive(Clone, Debug)]
pub(super) struct Connection {
    pub serial: u32,
    pub client: HostId,
    pub server: HostId,
    pub channel: Channel,
    pub stage: Stage,
    pub client_open: bool,
    pub server_open: bool,
    /// The server has taken a request and not yet answered it.
    pub serving: bool,
    /// The server has written to a client that is gone, so its next write fails.
    pub reset: bool,
    /// The server lost power, and has yet to tell the client that it knows no such connection.
    pub forgotten: bool,
    /// The client has given it up, and closes it at the next check.
    pub abandoned: bool,
    pub cut: bool,
    pub delay: Millis,
    pub jitter: Random,
    /// One per unanswered request, oldest first.
    pub deadlines: VecDeque<Millis>,
    /// By the direction in which the end writes.
    pub idle: [IdleLimit; 2],
    /// When the queue next checks for a timeout.
    pub check_at: Millis,
    pub pipes: [VecDeque<Packet>; 2],
}

impl Connection {
    pub fn pipe(&mut self, direction: Direction) -> &mut VecDeque<Packet> {
        &mut self.pipes[direction as usize]
    }

    /// The sender and the receiver.
    pub fn ends(&self, direction: Direction) -> (HostId, HostId) {
        match direction {
            Direction::ToServer => (self.client, self.server),
            Direction::ToClient => (self.server, self.client),
        }
    }

    /// When the end that writes in `direction` closes the connection as idle.
    pub fn idle_deadline(&self, direction: Direction) -> Option<Millis> {
        let IdleLimit { max_idle, active_at } = self.idle[direction as usize];
        let is_open = [self.client_open, self.server_open][direction as usize];
        Some(active_at + max_idle.filter(|_| is_open)?)
    }

    /// When the client stops waiting for the handshake, or for a response.
    pub fn answer_deadline(&self) -> Option<Millis> {
        match self.stage {
            _ if !self.client_open => None,
            Stage::Connecting { give_up_at, .. } | Stage::CheckingVersions { give_up_at } => {
                Some(give_up_at)
            }
            Stage::Ready => self.deadlines.iter().min().copied(),
        }
    }

    /// Moves what has crossed the link into the receiver's socket buffer.
    pub fn land_packets(&mut self, direction: Direction, now: Millis) {
        if !self.cut {
            let due = self.pipe(direction).iter_mut().take_while(|packet| packet.due <= now);
            due.for_each(|packet| packet.arrived = true);
        }
    }
}
