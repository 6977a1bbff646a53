//! All that a process can see and do: time, connections, timers, randomness, its disk, and notes.

use super::connection::{Direction, Handshake};
use super::queue::EventQueue;
use super::{Disk, Meters, Network, Repeats, TimerTable};
use crate::actions::ClientCommand;
use crate::channels::{Channel, ConnectionId, Listener, ReplyTo};
use crate::ids::{Cause, HostId, NodeId, Offset, TopicPartition};
use crate::log::{Batch, Entry};
use crate::notes::{Disconnection, DiskWrite, Exit, Logged, NoteKind, Notes};
use crate::observations::Observation;
use crate::protocol::{Request, Response};
use crate::random::Random;
use crate::sabotage::BrokenRule;
use crate::sockets::{SocketEvent, SocketId};
use crate::time::{Countdown, Millis};
use crate::timers::Timer;

/// Kafka's `socket.connection.setup.timeout.ms`.
const CONNECTION_SETUP_TIMEOUT_MS: Millis = 10_000;

/// One thing that happens to a process, and that it handles before the next.
#[derive(Clone, Debug, Hash)]
pub(crate) enum Input {
    Request(ReplyTo, Request),
    /// Answers the channel's oldest unanswered request.
    Response(Channel, Response),
    Connected(Channel),
    /// The connection was refused, closed or given up. Its unanswered requests stay unanswered.
    Disconnected {
        channel: Channel,
        reason: Disconnection,
    },
    /// A client closed its connection to this server.
    ClientGone(ConnectionId),
    Timer(Timer),
    /// The user tells a client's application what to do.
    Command(ClientCommand),
    /// The user adds these entries to a broker's log, as if it had held them all along.
    Preload(TopicPartition, Vec<Entry<Batch>>),
    /// SIGTERM.
    Stop,
}

/// The part of the world that all hosts share.
#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct Kernel {
    pub queue: EventQueue,
    pub network: Network,
    pub notes: Notes,
    pub observations: Vec<Observation>,
    /// What has reached real clients, and is yet to be taken.
    pub socket_events: Vec<(SocketId, SocketEvent)>,
    pub broken_rule: Option<BrokenRule>,
}

/// A process's access to its machine while it handles one input.
pub(crate) struct Context<'a> {
    pub disk: &'a mut Disk,
    pub random: &'a mut Random,
    pub(crate) meters: &'a mut Meters,
    pub(crate) repeats: &'a mut Repeats,
    pub(crate) host: HostId,
    pub(crate) kernel: &'a mut Kernel,
    pub(crate) timers: &'a mut TimerTable,
    /// Set when the process asks to end.
    pub(crate) exit: Option<(Exit, Cause)>,
    /// Set when it has ended on the spot, so that nothing more leaves it.
    pub(crate) is_halted: bool,
}

impl Context<'_> {
    pub(crate) fn now(&self) -> Millis {
        self.kernel.queue.now
    }

    pub(crate) fn host(&self) -> HostId {
        self.host
    }

    /// Starts the timer, or starts it again.
    pub(crate) fn set_timer(&mut self, timer: impl Into<Timer>, delay: Millis) {
        self.timers.set(&mut self.kernel.queue, self.host, timer.into(), delay);
    }

    /// Makes the timer fire at `at`, unless it already fires sooner.
    pub(crate) fn wake_by(&mut self, timer: impl Into<Timer>, at: Millis) {
        let timer = timer.into();
        if self.timer(timer).is_none_or(|running| running.until > at) {
            self.set_timer(timer, at.saturating_sub(self.now()));
        }
    }

    pub(crate) fn cancel_timer(&mut self, timer: impl Into<Timer>) {
        self.timers.cancel(timer.into());
    }

    /// The timer's countdown, if it is running.
    pub(crate) fn timer(&self, timer: impl Into<Timer>) -> Option<Countdown> {
        self.timers.get(timer.into())
    }

    /// `controller.quorum.bootstrap.servers`, as a name that resolves to every controller there is.
    /// They are only seeds: being one makes nobody a voter.
    pub(crate) fn bootstrap_controllers(&self) -> &[NodeId] {
        &self.kernel.network.controllers
    }

    /// Opens the channel unless it is open or opening. `Connected` or `Disconnected` follows.
    pub(crate) fn connect(
        &mut self,
        channel: Channel,
        setup_timeout: Millis,
        request_timeout: Millis,
    ) {
        if !self.is_open(channel) {
            let stage =
                Handshake::Connecting { give_up_at: self.now() + setup_timeout, request_timeout };
            self.kernel.network.connect(&mut self.kernel.queue, self.host, channel, stage);
        }
    }

    /// Whether the channel is connected and has no request out. Connects it if need be.
    pub(crate) fn is_ready_or_connect(
        &mut self,
        channel: Channel,
        request_timeout: Millis,
    ) -> bool {
        let in_flight = self.in_flight(channel);
        if in_flight.is_none() {
            self.connect(channel, CONNECTION_SETUP_TIMEOUT_MS, request_timeout);
        }
        in_flight == Some(0)
    }

    /// Whether the channel is connected or connecting.
    pub(crate) fn is_open(&self, channel: Channel) -> bool {
        self.kernel.network.id_of(self.host, channel).is_some()
    }

    /// How many requests await a response, or `None` if the channel is not connected.
    pub(crate) fn in_flight(&self, channel: Channel) -> Option<u32> {
        let connection = self.kernel.network.connection(self.host, channel)?;
        (connection.stage == Handshake::Ready).then_some(connection.deadlines.len() as u32)
    }

    /// Sends on a connected channel, which closes if no response comes within `timeout`.
    pub(crate) fn send(&mut self, channel: Channel, request: Request, timeout: Millis) {
        debug_assert!(self.in_flight(channel).is_some(), "sent on a channel that is not connected");
        if let Some(id) = self.kernel.network.id_of(self.host, channel).filter(|_| !self.is_halted)
        {
            self.kernel.network.send(&mut self.kernel.queue, id, request, timeout);
        }
    }

    /// When the latest request on the channel is due to arrive. A real process could not know that,
    /// so it may only be passed to the auditor.
    pub(crate) fn arrival_time(&self, channel: Channel) -> Millis {
        let network = &self.kernel.network;
        let open = network.id_of(self.host, channel).zip(network.connection(self.host, channel));
        let last =
            open.and_then(|(id, open)| network.in_pipe(open, (id, Direction::ToServer)).last());
        last.map_or(self.now(), |transit| transit.due)
    }

    /// How far apart two messages that set out together may arrive over a healthy link. No decision
    /// may depend on it.
    pub(crate) fn jitter(&self) -> Millis {
        Network::jitter(self.kernel.network.latency())
    }

    /// Whether the peer's machine has accepted the connection, and its process has yet to answer.
    pub(crate) fn is_checking_versions(&self, channel: Channel) -> bool {
        let connection = self.kernel.network.connection(self.host, channel);
        connection.is_some_and(|it| matches!(it.stage, Handshake::CheckingVersions { .. }))
    }

    /// Closes the channel. No `Disconnected` follows.
    pub(crate) fn close(&mut self, channel: Channel) {
        if let Some(id) = self.kernel.network.id_of(self.host, channel) {
            self.kernel.network.close(&mut self.kernel.queue, id, Direction::ToServer);
        }
    }

    /// Closes the channel as a broken connection would: `Disconnected` follows.
    pub(crate) fn abandon(&mut self, channel: Channel) {
        if let Some(id) = self.kernel.network.id_of(self.host, channel) {
            self.kernel.network.abandon(&mut self.kernel.queue, id);
        }
    }

    /// `connections.max.idle.ms`, for connections from now on.
    pub(crate) fn close_idle_connections_after(&mut self, limit: Option<Millis>) {
        let limit = limit.map(|limit| limit.max(1));
        self.kernel.network.endpoints[self.host.index()].max_idle = limit;
    }

    pub(crate) fn respond(&mut self, to: ReplyTo, response: Response) {
        if !self.is_halted {
            self.kernel.network.respond(&mut self.kernel.queue, to.connection, Some(response));
        }
    }

    /// Ends a request that takes no response.
    pub(crate) fn finish(&mut self, to: ReplyTo) {
        self.kernel.network.respond(&mut self.kernel.queue, to.connection, None);
    }

    /// Closes the connection that a request came on, without answering.
    pub(crate) fn hang_up(&mut self, to: ReplyTo) {
        self.kernel.network.close(&mut self.kernel.queue, to.connection, Direction::ToClient);
    }

    /// Opens the broker listener, which refuses connections until `delay` has passed.
    pub(crate) fn open_broker_port(&mut self, delay: Millis) {
        self.kernel.network.endpoints[self.host.index()].broker_port_opens_at = self.now() + delay;
        self.listen(Listener::Broker);
    }

    pub(crate) fn listen(&mut self, listener: Listener) {
        self.kernel.network.listen(self.host, listener);
    }

    /// Refuses new connections and closes the accepted ones.
    pub(crate) fn stop_listening(&mut self, listener: Listener) {
        self.kernel.network.stop_listening(&mut self.kernel.queue, self.host, listener);
    }

    /// Ends the process once this input is handled.
    pub(crate) fn exit(&mut self, exit: Exit, cause: Cause) {
        self.exit = self.exit.filter(|_| self.is_halted).or(Some((exit, cause)));
    }

    /// Takes room on the disk for a write, and returns whether there was any. If not, the process
    /// halts, as Kafka does when its only log directory fails.
    #[must_use]
    pub(crate) fn reserve_disk(&mut self, bytes: u64, write: impl FnOnce() -> DiskWrite) -> bool {
        if !self.is_halted && !self.disk.reserve(bytes) {
            let (write, cause) =
                (write(), self.disk.drive.filled_by.or(self.disk.drive.resized_by));
            self.exit(write.failure(), cause);
            self.log(Logged::WriteFailed(write), cause);
            self.is_halted = true;
        }
        !self.is_halted
    }

    /// Records what this process did and what led to it. Returns the note, for later notes to name
    /// as their cause.
    pub(crate) fn note(&mut self, kind: impl Into<NoteKind>, causes: &[Cause]) -> Cause {
        Some(self.kernel.notes.add(self.kernel.queue.now, Some(self.host), kind.into(), causes))
    }

    /// The user's action that has kept this host and `peer` apart at some time since `since`.
    ///
    /// The `blame` methods see what no real process could. They exist to give a note its cause, and
    /// no decision may depend on them.
    pub(crate) fn blame_host(&self, peer: HostId, since: Millis) -> Cause {
        self.kernel.network.faults.blame(self.host, &[peer], since)
    }

    /// The action that has stopped, paused or isolated this very host since `since`.
    pub(crate) fn blame_self(&self, since: Millis) -> Cause {
        self.blame_host(HostId::ADMIN, since)
    }

    /// The action that has kept `node` from any other node since `since`.
    pub(crate) fn blame_any_link_of(&self, node: NodeId, since: Millis) -> Cause {
        let network = &self.kernel.network;
        let others: Vec<HostId> = network.nodes.values().copied().collect();
        network.faults.blame(*network.nodes.get(&node)?, &others, since)
    }

    /// The action that has kept this host and the node `peer` apart since `since`.
    pub(crate) fn blame(&self, peer: NodeId, since: Millis) -> Cause {
        let peer = self.kernel.network.host_of(peer)?;
        if peer == self.host { self.blame_self(since) } else { self.blame_host(peer, since) }
    }

    /// The latest action that has kept this host from any controller since `since`.
    pub(crate) fn blame_quorum(&self, since: Millis) -> Cause {
        self.bootstrap_controllers().iter().filter_map(|&node| self.blame(node, since)).max()
    }

    /// Why this host missed an offset: the note of its deletion, and the earlier action that kept
    /// this host from the broker that deleted it.
    pub(crate) fn blame_deletion(&self, partition: &TopicPartition, offset: Offset) -> [Cause; 2] {
        let Kernel { notes, network, .. } = &*self.kernel;
        let deletion = notes.deletion_of(partition, offset);
        let absence = deletion
            .and_then(|id| notes.get(id))
            .and_then(|note| network.faults.blame_first(self.host, note.host.as_slice(), note.at));
        [deletion, absence.filter(|&action| Some(action) < deletion)]
    }

    /// Passes something on to a real client.
    pub(crate) fn write_to_socket(&mut self, socket: SocketId, event: SocketEvent) {
        self.kernel.socket_events.push((socket, event));
    }

    /// Reports a fact to the auditor, which checks invariants and never affects the run.
    pub(crate) fn observe(&mut self, observation: Observation) {
        self.kernel.observations.push(observation);
    }

    /// Whether a test has asked for this rule to be broken, to show that the auditor notices.
    /// Always false without the `sabotage` feature.
    pub(crate) fn breaks(&self, rule: BrokenRule) -> bool {
        cfg!(feature = "sabotage") && self.kernel.broken_rule == Some(rule)
    }
}
