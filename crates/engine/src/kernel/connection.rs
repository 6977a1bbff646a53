//! One TCP connection: an ordered pipe in each direction, and the state of both ends.

use std::collections::VecDeque;

use super::muting::Muting;
use super::transmission::Stall;
use crate::channels::{Channel, ConnectionId};
use crate::ids::HostId;
use crate::protocol::{Request, Response};
use crate::random::Random;
use crate::time::Millis;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Direction {
    ToServer,
    ToClient,
}

impl Direction {
    pub(crate) fn reversed(self) -> Self {
        match self {
            Self::ToServer => Self::ToClient,
            Self::ToClient => Self::ToServer,
        }
    }
}

/// One direction of one connection.
pub(crate) type PipeId = (ConnectionId, Direction);

/// How long one end keeps a connection that it neither reads nor writes.
#[derive(Clone, Copy, Debug, Hash)]
pub(super) struct IdleLimit {
    /// `connections.max.idle.ms`
    pub max_idle: Option<Millis>,
    /// When this end last read or wrote.
    pub active_at: Millis,
}

/// What a packet carries.
#[derive(Clone, Debug, Hash)]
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

impl Payload {
    /// The bytes of records in it. Nothing else is large enough to take time on a link.
    pub fn record_bytes(&self) -> u64 {
        match self {
            Self::Request(Request::Produce(request)) => request.bytes(),
            Self::Response(Response::Fetch(response)) => response.bytes(),
            Self::Response(Response::ShareFetch(response)) => response.bytes,
            _ => 0,
        }
    }
}

/// How far a packet has come. In a pipe, no packet is further on than the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Stage {
    Queued,
    /// Its records are crossing the sender's link and the receiver's.
    Sending,
    Sent,
    /// In the receiver's socket buffer, where no cut can reach it.
    Arrived,
}

#[derive(Clone, Debug, Hash)]
pub(super) struct Packet {
    pub stage: Stage,
    pub sent_at: Millis,
    /// When it arrives, once it is sent.
    pub due: Millis,
    /// What it takes beyond the connection's delay.
    pub jitter: Millis,
    pub unsent_bytes: u64,
    pub is_held: bool,
    pub payload: Payload,
}

impl Packet {
    /// Whether it is still delivered when its sender's machine gives up sending.
    pub(super) fn outlives_its_sender(&self) -> bool {
        self.stage == Stage::Arrived
            || self.is_held && self.stage == Stage::Sent
            || matches!(self.payload, Payload::Close)
    }
}

/// How far the client has got in setting the connection up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Handshake {
    Connecting { give_up_at: Millis, request_timeout: Millis },
    CheckingVersions { give_up_at: Millis },
    Ready,
}

/// A connection between the host that opened it, the client, and the host that accepted it, the
/// server. A broker is the client when it fetches from another.
#[derive(Clone, Debug, Hash)]
pub(super) struct Connection {
    pub serial: u32,
    pub client: HostId,
    pub server: HostId,
    pub channel: Channel,
    pub stage: Handshake,
    pub client_open: bool,
    pub server_open: bool,
    /// The server has taken a request and not yet answered it. Until it does, it reads no other
    /// request from this connection, as in Kafka's `SocketServer`.
    pub serving: bool,
    pub muting: Muting,
    /// The server has written to a client that is gone. Its next write fails, and the requests that
    /// it has not read by then are lost.
    pub reset: bool,
    /// The server lost power, and has yet to tell the client that it knows no such connection.
    pub forgotten: bool,
    /// The client has given the connection up, and closes it at the next check.
    pub abandoned: bool,
    /// No packet crosses, because the link is cut or one end has no power.
    pub cut: bool,
    pub cut_at: Millis,
    /// Indexed by `Direction`.
    pub stalls: [Option<Stall>; 2],
    /// One hop's time, before jitter.
    pub delay: Millis,
    pub jitter: Random,
    /// When each unanswered request times out, oldest request first.
    pub deadlines: VecDeque<Millis>,
    /// Each end's idle limit, indexed by the `Direction` in which that end writes.
    pub idle: [IdleLimit; 2],
    /// When the queue next checks for a timeout.
    pub check_at: Millis,
    /// The packets that are sent and not yet read, indexed by `Direction`.
    pub pipes: [VecDeque<Packet>; 2],
}

impl Connection {
    pub(super) fn pipe(&mut self, direction: Direction) -> &mut VecDeque<Packet> {
        &mut self.pipes[direction as usize]
    }

    /// The sender and the receiver.
    pub(super) fn ends(&self, direction: Direction) -> (HostId, HostId) {
        match direction {
            Direction::ToServer => (self.client, self.server),
            Direction::ToClient => (self.server, self.client),
        }
    }

    /// Whether the end that writes in `direction` is open.
    pub(super) fn is_open(&self, direction: Direction) -> bool {
        [self.client_open, self.server_open][direction as usize]
    }

    /// When the end that writes in `direction` closes the connection as idle.
    pub(super) fn idle_deadline(&self, direction: Direction) -> Option<Millis> {
        let IdleLimit { max_idle, active_at } = self.idle[direction as usize];
        Some(active_at + max_idle.filter(|_| self.is_open(direction))?)
    }

    /// When the client stops waiting for the handshake, or for a response.
    pub(super) fn answer_deadline(&self) -> Option<Millis> {
        match self.stage {
            _ if !self.client_open => None,
            Handshake::Connecting { give_up_at, .. }
            | Handshake::CheckingVersions { give_up_at } => Some(give_up_at),
            Handshake::Ready => self.deadlines.iter().min().copied(),
        }
    }

    /// Moves what has crossed the link into the receiver's socket buffer.
    pub(super) fn land_packets(&mut self, direction: Direction, now: Millis) {
        if !self.cut {
            let has_crossed =
                |it: &&mut Packet| it.stage >= Stage::Sent && it.due <= now && !it.is_held;
            let due = self.pipe(direction).iter_mut().take_while(has_crossed);
            due.for_each(|packet| packet.stage = Stage::Arrived);
        }
    }
}
