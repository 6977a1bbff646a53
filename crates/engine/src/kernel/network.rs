//! The network, which carries packets over connections. As with TCP, a connection can stall or
//! close, but it never skips or reorders data.

use std::cmp::Reverse;

use super::bandwidth::{Bandwidth, LinkLoad};
use super::connection::{Connection, Direction, Handshake, IdleLimit, Packet, PipeId, Stage};
use super::queue::EventQueue;
use super::timeouts::watch_deadlines;
use super::{Event, Faults, Hold, Input, LinkFault, Payload};
use crate::channels::{Channel, ConnectionId, Listener, ReplyTo};
use crate::collections::{SortedMap, SortedSet};
use crate::ids::{HostId, NodeId};
use crate::notes::Disconnection;
use crate::protocol::{Request, Response};
use crate::random::Random;
use crate::time::Millis;

pub(super) const DIRECTIONS: [Direction; 2] = [Direction::ToServer, Direction::ToClient];

/// A host as the network sees it.
#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct Endpoint {
    /// The connections that this host has opened.
    channels: SortedMap<Channel, ConnectionId>,
    /// Whether each `Listener` is open.
    listening: [bool; 2],
    /// Connections to the broker listener are refused until this time.
    pub broker_port_opens_at: Millis,
    /// `connections.max.idle.ms`, for this host's end of each new connection.
    pub max_idle: Option<Millis>,
    pub paused: bool,
    pub powered_off: bool,
}

impl Endpoint {
    fn accepts(&self, listener: Listener, now: Millis) -> bool {
        self.listening[listener as usize]
            && (listener == Listener::Controller || now >= self.broker_port_opens_at)
    }
}

/// Every host's connections, and the faults on the links between hosts.
#[derive(Clone, Debug, Default, Hash)]
pub struct Network {
    seed: u64,
    latency: Millis,
    /// In place of TCP's backoff, the longest that stalled data waits once its link is back.
    pub(crate) retransmit_wait: Option<Millis>,
    /// The most random delay that is added to a hop, to stand for a busy machine.
    pub(crate) scheduling_noise: Millis,
    /// Indexed by `HostId`.
    pub(crate) endpoints: Vec<Endpoint>,
    pub(crate) nodes: SortedMap<NodeId, HostId>,
    pub(crate) controllers: Vec<NodeId>,
    pub(crate) faults: Faults,
    pub(crate) bandwidth: Bandwidth,
    /// When the queue next looks for transfers that have ended.
    pub(super) transfers_due_at: Millis,
    /// The clients and servers whose timeout in mid-transfer has been noted.
    pub(super) overdue_transfers: SortedSet<(HostId, HostId)>,
    pub(super) holds: Vec<Hold>,
    /// Indexed by `ConnectionId::slot`. The slot of a closed connection is used again.
    connections: Vec<Option<Connection>>,
    free_slots: Vec<u32>,
    /// How many connections were ever opened, which gives each its serial.
    opened: u32,
}

impl Network {
    pub(crate) fn new(seed: u64, latency: Millis) -> Self {
        Self { seed, latency: latency.max(1), ..Self::default() }
    }

    /// One hop's time on a healthy link.
    pub fn latency(&self) -> Millis {
        self.latency
    }

    /// The most that chance adds to a hop of this length.
    pub(super) fn jitter(delay: Millis) -> Millis {
        delay / 10
    }

    pub fn link_faults(&self) -> &[LinkFault] {
        &self.faults.links
    }

    /// Whether connections that `opener` opens to `acceptor` are silent.
    pub fn is_cut(&self, opener: HostId, acceptor: HostId) -> bool {
        self.link(opener, acceptor).0
    }

    /// What `slow` adds to each hop of the connections that `opener` opens to `acceptor`.
    pub fn added_delay(&self, opener: HostId, acceptor: HostId) -> Millis {
        self.faults.effect_on(opener, acceptor).1
    }

    /// Whether the host accepts connections on this listener.
    pub fn is_listening(&self, host: HostId, listener: Listener) -> bool {
        self.endpoints[host.index()].listening[listener as usize]
    }

    /// Whether the machine answers a connection to its broker port with a refusal. One that has no
    /// power gives no answer at all.
    pub fn refuses_clients(&self, host: HostId, now: Millis) -> bool {
        let endpoint = &self.endpoints[host.index()];
        !endpoint.powered_off && !endpoint.accepts(Listener::Broker, now)
    }

    pub(crate) fn load(&self, now: Millis, host: HostId) -> LinkLoad {
        self.bandwidth.load(now, host)
    }

    /// Whether the link is silent, and how long one hop on it takes.
    pub(super) fn link(&self, opener: HostId, acceptor: HostId) -> (bool, Millis) {
        let (cut, added) = self.faults.effect_on(opener, acceptor);
        let is_off = |host: HostId| self.endpoints[host.index()].powered_off;
        let delay = if opener == acceptor { 1 } else { self.latency + added };
        (cut || is_off(opener) || is_off(acceptor), delay)
    }

    pub(super) fn host_of(&self, node: NodeId) -> Option<HostId> {
        self.nodes.get(&node.addressed()).copied()
    }

    /// The connection with this id, unless it is closed. The serial tells it from a later
    /// connection in the same slot.
    pub(super) fn get(&mut self, id: ConnectionId) -> Option<&mut Connection> {
        self.connections[id.slot as usize].as_mut().filter(|open| open.serial == id.serial)
    }

    pub(super) fn id_of(&self, host: HostId, channel: Channel) -> Option<ConnectionId> {
        self.endpoints[host.index()].channels.get(&channel).copied()
    }

    pub(super) fn connection(&self, host: HostId, channel: Channel) -> Option<&Connection> {
        self.connections[self.id_of(host, channel)?.slot as usize].as_ref()
    }

    pub(super) fn open_connections(&self) -> impl Iterator<Item = (ConnectionId, &Connection)> {
        (0..).zip(&self.connections).filter_map(|(slot, connection)| {
            connection.as_ref().map(|open| (ConnectionId { slot, serial: open.serial }, open))
        })
    }

    /// The connections that have `host` at either end, or all of them.
    pub(super) fn connection_ids(&self, host: Option<HostId>) -> Vec<ConnectionId> {
        self.open_connections()
            .filter(|(_, open)| host.is_none_or(|host| host == open.client || host == open.server))
            .map(|(id, _)| id)
            .collect()
    }

    pub(super) fn connect(
        &mut self,
        queue: &mut EventQueue,
        client: HostId,
        channel: Channel,
        stage: Handshake,
    ) {
        // An id that no node has is an address where nothing listens.
        let server = self.host_of(channel.node).unwrap_or(HostId::ADMIN);
        let (cut, delay) = self.link(client, server);
        self.opened += 1;
        let slot = self.free_slots.pop().unwrap_or_else(|| {
            self.connections.push(None);
            self.connections.len() as u32 - 1
        });
        let id = ConnectionId { slot, serial: self.opened };
        self.connections[slot as usize] = Some(Connection {
            serial: id.serial,
            client,
            server,
            channel,
            stage,
            client_open: true,
            server_open: false,
            serving: false,
            muting: Default::default(),
            reset: false,
            forgotten: false,
            abandoned: false,
            cut,
            cut_at: queue.now,
            stalls: [None; 2],
            delay,
            jitter: Random::new(self.seed, [client.0.into(), server.0.into(), queue.now]),
            deadlines: Default::default(),
            idle: [client, server].map(|host| IdleLimit {
                max_idle: self.endpoints[host.index()].max_idle,
                active_at: queue.now,
            }),
            check_at: Millis::MAX,
            pipes: Default::default(),
        });
        self.endpoints[client.index()].channels.insert(channel, id);
        self.write(queue, id, Direction::ToServer, Payload::Connect);
    }

    /// Queues a packet, and sends it if nothing is in its way.
    fn write(
        &mut self,
        queue: &mut EventQueue,
        id: ConnectionId,
        direction: Direction,
        payload: Payload,
    ) {
        let (now, noise) = (queue.now, self.scheduling_noise);
        let Some(connection) = self.get(id) else { return };
        let packet = Packet {
            stage: Stage::Queued,
            sent_at: now,
            due: Millis::MAX,
            jitter: connection.jitter.below(Self::jitter(connection.delay) + noise + 1),
            unsent_bytes: payload.record_bytes(),
            is_held: false,
            payload,
        };
        connection.pipe(direction).push_back(packet);
        connection.idle[direction as usize].active_at = now;
        watch_deadlines(queue, id, connection);
        self.catch_requests((id, direction));
        self.transmit(queue, (id, direction));
    }

    /// Sends a request, and starts its timeout.
    pub(super) fn send(
        &mut self,
        queue: &mut EventQueue,
        id: ConnectionId,
        request: Request,
        timeout: Millis,
    ) {
        if let Some(connection) = self.get(id).filter(|_| request.expects_response()) {
            connection.deadlines.push_back(queue.now + timeout.max(1));
        }
        self.write(queue, id, Direction::ToServer, Payload::Request(request));
    }

    /// Drops the packets in a pipe that `keeps` does not accept.
    fn drop_packets(&mut self, queue: &mut EventQueue, pipe: PipeId, keeps: fn(&Packet) -> bool) {
        self.suspend(queue.now, pipe);
        if let Some(connection) = self.get(pipe.0) {
            connection.pipe(pipe.1).retain(keeps);
        }
        self.transmit(queue, pipe);
    }

    /// Ends the request being served, so that the server can read the connection's next one.
    /// `response` is `None` for a request that takes none, such as a produce with `acks=0`.
    pub(super) fn respond(
        &mut self,
        queue: &mut EventQueue,
        id: ConnectionId,
        response: Option<Response>,
    ) {
        let Some(connection) = self.get(id).filter(|open| open.server_open) else { return };
        connection.serving = false;
        let waiting = connection.pipe(Direction::ToServer);
        if waiting.front().is_some_and(|next| next.stage == Stage::Arrived) {
            queue.schedule(queue.now, Event::Packet(id, Direction::ToServer));
        }
        let Some(response) = response else { return };
        if connection.client_open {
            self.write(queue, id, Direction::ToClient, Payload::Response(response));
        } else if std::mem::replace(&mut connection.reset, true) {
            let is_close = |packet: &Packet| matches!(packet.payload, Payload::Close);
            self.drop_packets(queue, (id, Direction::ToServer), is_close);
        }
    }

    /// Closes the end that writes in `direction`. What it already wrote is still delivered.
    pub(super) fn close(&mut self, queue: &mut EventQueue, id: ConnectionId, direction: Direction) {
        let Some(connection) = self.get(id) else { return };
        let (client, channel) = (connection.client, connection.channel);
        let (was_open, peer_cares, unread) = match direction {
            Direction::ToServer => (
                std::mem::take(&mut connection.client_open),
                connection.server_open && connection.stage == Handshake::Ready,
                Direction::ToClient,
            ),
            Direction::ToClient => (
                std::mem::take(&mut connection.server_open),
                connection.client_open,
                Direction::ToServer,
            ),
        };
        if !was_open {
            return;
        }
        self.drop_packets(queue, (id, unread), |_| false);
        if direction == Direction::ToServer {
            self.endpoints[client.index()].channels.remove(&channel);
        }
        if peer_cares {
            self.write(queue, id, direction, Payload::Close);
        } else {
            self.drop_packets(queue, (id, direction), |_| false);
            self.connections[id.slot as usize] = None;
            self.free_slots.push(id.slot);
        }
    }

    pub(super) fn listen(&mut self, host: HostId, listener: Listener) {
        self.endpoints[host.index()].listening[listener as usize] = true;
    }

    pub(super) fn stop_listening(
        &mut self,
        queue: &mut EventQueue,
        host: HostId,
        listener: Listener,
    ) {
        self.endpoints[host.index()].listening[listener as usize] = false;
        let mut ids = self.connection_ids(Some(host));
        // Linux closes the newest sockets first.
        ids.sort_by_key(|id| Reverse(id.serial));
        for id in ids {
            if self
                .get(id)
                .is_some_and(|open| open.server == host && open.channel.lane.listener() == listener)
            {
                self.close(queue, id, Direction::ToClient);
            }
        }
    }

    /// Closes every socket of a process that is gone.
    pub(crate) fn close_all(&mut self, queue: &mut EventQueue, host: HostId) {
        self.stop_listening(queue, host, Listener::Broker);
        self.stop_listening(queue, host, Listener::Controller);
        for (_, id) in std::mem::take(&mut self.endpoints[host.index()].channels) {
            self.close(queue, id, Direction::ToServer);
        }
    }

    /// Silences a machine that has lost power. Packets of its own that had not yet arrived are
    /// lost. Its clients learn that their connections are dead only when they time out, or write to
    /// them after the machine has power again.
    pub(crate) fn power_off(&mut self, queue: &mut EventQueue, host: HostId) {
        for id in self.connection_ids(Some(host)) {
            for direction in DIRECTIONS {
                if self.get(id).is_some_and(|open| open.ends(direction).0 == host) {
                    self.drop_packets(queue, (id, direction), Packet::outlives_its_sender);
                }
            }
            let Some(connection) = self.get(id) else { continue };
            if connection.server == host && connection.server_open && connection.client_open {
                (connection.server_open, connection.serving) = (false, false);
                connection.forgotten = true;
                connection.pipe(Direction::ToServer).retain(|it| it.stage < Stage::Arrived);
            }
        }
        self.endpoints[host.index()].powered_off = true;
        self.refresh_links(queue);
    }

    /// Lets a resumed process read its sockets in the order in which they became readable, and
    /// only then notice their timeouts.
    pub(crate) fn resume(&mut self, queue: &mut EventQueue, host: HostId) {
        self.endpoints[host.index()].paused = false;
        let mut ids = self.connection_ids(Some(host));
        ids.sort_by_cached_key(|&id| {
            let pipes = &self.get(id)?.pipes;
            pipes.iter().filter_map(|pipe| Some(pipe.front()?.due)).min()
        });
        for id in ids {
            for direction in DIRECTIONS {
                queue.schedule(queue.now, Event::Packet(id, direction));
            }
            self.check_now(queue, id);
        }
    }

    /// The next input from this pipe and the host that reads it, or `None` if nothing can be read
    /// now. Handshake packets are answered here, and never reach the process.
    pub(crate) fn receive(
        &mut self,
        queue: &mut EventQueue,
        id: ConnectionId,
        direction: Direction,
    ) -> Option<(HostId, Input)> {
        loop {
            let connection = self.connections[id.slot as usize]
                .as_mut()
                .filter(|open| open.serial == id.serial)?;
            connection.land_packets(direction, queue.now);
            let (receiver, channel) = (connection.ends(direction).1, connection.channel);
            let endpoint = &self.endpoints[receiver.index()];
            let busy = direction == Direction::ToServer
                && (connection.serving || queue.now < connection.muting.until);
            let readable = |packet: &mut Packet| match packet.payload {
                _ if packet.stage < Stage::Arrived => false,
                Payload::Connect => true,
                Payload::Request(_) => !endpoint.paused && !busy,
                _ => !endpoint.paused,
            };
            let payload = connection.pipe(direction).pop_front_if(readable)?.payload;
            connection.idle[direction.reversed() as usize].active_at = queue.now;
            let input = match (payload, direction) {
                (Payload::Connect, _) => {
                    connection.server_open = endpoint.accepts(channel.lane.listener(), queue.now);
                    let answer =
                        if connection.server_open { Payload::Accept } else { Payload::Close };
                    self.write(queue, id, Direction::ToClient, answer);
                    continue;
                }
                (Payload::Accept, _) => {
                    if let Handshake::Connecting { request_timeout, .. } = connection.stage {
                        connection.stage =
                            Handshake::CheckingVersions { give_up_at: queue.now + request_timeout };
                    }
                    self.write(queue, id, Direction::ToServer, Payload::ApiVersions);
                    continue;
                }
                (Payload::ApiVersions | Payload::Request(_), Direction::ToServer)
                    if !connection.server_open =>
                {
                    if std::mem::take(&mut connection.forgotten) {
                        self.write(queue, id, Direction::ToClient, Payload::Close);
                    }
                    continue;
                }
                (Payload::ApiVersions, Direction::ToServer) => {
                    self.write(queue, id, Direction::ToClient, Payload::ApiVersions);
                    continue;
                }
                (Payload::ApiVersions, Direction::ToClient) => {
                    connection.stage = Handshake::Ready;
                    Input::Connected(channel)
                }
                (Payload::Request(request), _) => {
                    connection.serving = true;
                    let from = ReplyTo {
                        connection: id,
                        client: connection.client,
                        listener: channel.lane.listener(),
                        read_at: queue.now,
                        handled_at: queue.now,
                    };
                    Input::Request(from, request)
                }
                (Payload::Response(response), _) => {
                    connection.deadlines.pop_front();
                    Input::Response(channel, response)
                }
                (Payload::Close, Direction::ToServer) => {
                    self.close(queue, id, Direction::ToClient);
                    Input::ClientGone(id)
                }
                (Payload::Close, Direction::ToClient) => {
                    let reason = match connection.stage {
                        Handshake::Connecting { .. } => Disconnection::Refused,
                        _ => Disconnection::Closed,
                    };
                    self.close(queue, id, Direction::ToServer);
                    Input::Disconnected { channel, reason }
                }
            };
            return Some((receiver, input));
        }
    }
}
