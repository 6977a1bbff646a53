//! The network, which carries packets over connections. As with TCP, a connection can stall or
//! close, but it never skips or reorders data.

use std::cmp::Reverse;

use super::connection::{Connection, Direction, Handshake, IdleLimit, Packet};
use super::queue::EventQueue;
use super::timeouts::watch_deadlines;
use super::{Event, Faults, Input, LinkFault, Payload};
use crate::channels::{Channel, ConnectionId, Listener, ReplyTo};
use crate::collections::SortedMap;
use crate::ids::{HostId, NodeId};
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

/// A packet on its way, for whoever draws or inspects it.
#[derive(Clone, Copy, Debug, Hash)]
pub struct Transit<'a> {
    pub from: HostId,
    pub to: HostId,
    pub channel: Channel,
    pub sent_at: Millis,
    pub due: Millis,
    /// Held up by a cut.
    pub stalled: bool,
    /// In the receiver's socket buffer, but not yet read by its process.
    pub arrived: bool,
    pub payload: &'a Payload,
}

/// Every host's connections, and the faults on the links between hosts.
#[derive(Clone, Debug, Default, Hash)]
pub struct Network {
    seed: u64,
    latency: Millis,
    /// The longest that stalled data waits to be sent again once its link is back.
    pub(crate) retransmit_wait: Millis,
    /// The most random delay that is added to a hop, to stand for a busy machine.
    pub(crate) scheduling_noise: Millis,
    /// Indexed by `HostId`.
    pub(crate) endpoints: Vec<Endpoint>,
    pub(crate) nodes: SortedMap<NodeId, HostId>,
    pub(crate) controllers: Vec<NodeId>,
    pub(crate) faults: Faults,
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

    pub fn in_transit(&self) -> impl Iterator<Item = Transit<'_>> {
        self.connections.iter().flatten().flat_map(|connection| {
            DIRECTIONS.into_iter().flat_map(move |direction| {
                let (from, to) = connection.ends(direction);
                connection.pipes[direction as usize].iter().map(move |packet| Transit {
                    from,
                    to,
                    channel: connection.channel,
                    sent_at: packet.sent_at,
                    due: packet.due,
                    stalled: connection.cut && !packet.arrived,
                    arrived: packet.arrived,
                    payload: &packet.payload,
                })
            })
        })
    }

    /// Whether the link is silent, and how long one hop on it takes.
    fn link(&self, opener: HostId, acceptor: HostId) -> (bool, Millis) {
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

    /// The connections that have `host` at either end, or all of them.
    fn connection_ids(&self, host: Option<HostId>) -> Vec<ConnectionId> {
        let slots = (0..).zip(&self.connections);
        let open = slots.filter_map(|(slot, connection)| Some((slot, connection.as_ref()?)));
        open.filter(|(_, open)| host.is_none_or(|host| host == open.client || host == open.server))
            .map(|(slot, open)| ConnectionId { slot, serial: open.serial })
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
            reset: false,
            forgotten: false,
            abandoned: false,
            cut,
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

    /// Sends a packet, and returns when it is due.
    fn write(
        &mut self,
        queue: &mut EventQueue,
        id: ConnectionId,
        direction: Direction,
        payload: Payload,
    ) -> Millis {
        let (now, noise) = (queue.now, self.scheduling_noise);
        let Some(connection) = self.get(id) else { return now };
        let travel = connection.delay + connection.jitter.below(connection.delay / 10 + noise + 1);
        let pipe = connection.pipe(direction);
        let due = pipe.back().map_or(0, |last| last.due).max(now + travel);
        pipe.push_back(Packet { sent_at: now, due, arrived: false, payload });
        queue.schedule(due, Event::Packet(id, direction));
        connection.idle[direction as usize].active_at = now;
        watch_deadlines(queue, id, connection);
        due
    }

    /// Sends a request, starts its timeout, and returns when it is due at the server.
    pub(super) fn send(
        &mut self,
        queue: &mut EventQueue,
        id: ConnectionId,
        request: Request,
        timeout: Millis,
    ) -> Millis {
        if let Some(connection) = self.get(id).filter(|_| request.expects_response()) {
            connection.deadlines.push_back(queue.now + timeout.max(1));
        }
        self.write(queue, id, Direction::ToServer, Payload::Request(request))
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
        if waiting.front().is_some_and(|next| next.arrived) {
            queue.schedule(queue.now, Event::Packet(id, Direction::ToServer));
        }
        let Some(response) = response else { return };
        if connection.client_open {
            self.write(queue, id, Direction::ToClient, Payload::Response(response));
        } else if std::mem::replace(&mut connection.reset, true) {
            connection
                .pipe(Direction::ToServer)
                .retain(|packet| matches!(packet.payload, Payload::Close));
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
        connection.pipe(unread).clear();
        if direction == Direction::ToServer {
            self.endpoints[client.index()].channels.remove(&channel);
        }
        if peer_cares {
            self.write(queue, id, direction, Payload::Close);
        } else {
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
        for connection in self.connections.iter_mut().flatten() {
            for direction in DIRECTIONS {
                if connection.ends(direction).0 == host {
                    let kept = |packet: &Packet| {
                        packet.arrived || matches!(packet.payload, Payload::Close)
                    };
                    connection.pipe(direction).retain(kept);
                }
            }
            if connection.server == host && connection.server_open && connection.client_open {
                (connection.server_open, connection.serving) = (false, false);
                connection.forgotten = true;
                connection.pipe(Direction::ToServer).retain(|packet| !packet.arrived);
            }
        }
        self.endpoints[host.index()].powered_off = true;
        self.refresh_links(queue);
    }

    /// Applies a change of faults to the open connections, and resends what had stalled.
    pub(crate) fn refresh_links(&mut self, queue: &mut EventQueue) {
        let longest_wait = self.retransmit_wait;
        for id in self.connection_ids(None) {
            let Some((client, server)) = self.get(id).map(|open| (open.client, open.server)) else {
                continue;
            };
            let (cut, delay) = self.link(client, server);
            let Some(connection) = self.get(id) else { continue };
            let healed = connection.cut && !cut;
            (connection.cut, connection.delay) = (cut, delay);
            for direction in DIRECTIONS.into_iter().filter(|_| healed) {
                let resent_at = queue.now + connection.jitter.below(longest_wait + 1);
                for packet in connection.pipe(direction).iter_mut().filter(|packet| !packet.arrived)
                {
                    (packet.sent_at, packet.due) = (resent_at, resent_at + delay);
                    queue.schedule(packet.due, Event::Packet(id, direction));
                }
            }
        }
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
            let busy = direction == Direction::ToServer && connection.serving;
            let readable = |packet: &mut Packet| match packet.payload {
                Payload::Connect => packet.arrived,
                Payload::Request(_) => packet.arrived && !endpoint.paused && !busy,
                _ => packet.arrived && !endpoint.paused,
            };
            let payload = connection.pipe(direction).pop_front_if(readable)?.payload;
            connection.idle[direction.reversed() as usize].active_at = queue.now;
            let input = match (payload, direction) {
                (Payload::Connect, _) => {
                    let listener = channel.lane.listener();
                    connection.server_open = endpoint.listening[listener as usize]
                        && (listener == Listener::Controller
                            || queue.now >= endpoint.broker_port_opens_at);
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
                    let listener = channel.lane.listener();
                    Input::Request(
                        ReplyTo { connection: id, client: connection.client, listener },
                        request,
                    )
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
                    self.close(queue, id, Direction::ToServer);
                    Input::Disconnected { channel, timed_out: false }
                }
            };
            return Some((receiver, input));
        }
    }
}
