//! A real application's place on the simulated network.
//!
//! The application has a Kafka client of its own, which finds leaders, retries and times out by
//! itself. So this role decides nothing. It opens a simulated connection for each real one, and
//! relays requests one way and responses the other. Cuts, delays and dead brokers then treat the
//! application as they treat any client.
//!
//! ```text
//! application      this role           broker
//!      |--Connect----->|--(handshake)--->|
//!      |--Send-------->|--Request------->|
//!      |<-Response-----|<-Response-------|
//!      |<-Closed-------|<-Close----------|
//! ```
//!
//! A simulated client tells the auditor what it does. A real one cannot, so this role reads the
//! same from what it relays: `writes.rs` from Produce, and `reads.rs` from Fetch and the group
//! requests.
//!
//! # Where it departs
//!
//! - A record counts as acknowledged once the answer has reached this host, whether or not the
//!   application still waits for it.
//! - Nothing on the wire says which records the application has finished with, so the auditor finds
//!   none skipped or reprocessed.

mod reads;
mod writes;

use std::collections::VecDeque;
use std::rc::Rc;

use self::writes::FailedWrite;
use crate::actions::ClientCommand;
use crate::channels::{Channel, Lane};
use crate::collections::SortedMap;
use crate::config::Acks;
use crate::ids::{NodeId, Text, TopicPartition};
use crate::internal_topics::Partitions;
use crate::kernel::{Context, Input};
use crate::log::Batch;
use crate::protocol::{Request, Response};
use crate::sockets::{SocketAction, SocketEvent, SocketId};
use crate::time::Millis;

/// The application has timeouts of its own, and closes the connection long before this.
const PATIENCE_MS: Millis = 30 * 86_400_000;

/// Every connection that one `client.id` has, and what has been seen on them.
#[derive(Clone, Debug, Default, Hash)]
pub struct OutsideClient {
    sockets: SortedMap<SocketId, Socket>,
    /// For each partition, the broker that it last wrote to.
    pub writes: SortedMap<TopicPartition, NodeId>,
    /// For each partition, the broker that it last fetched from.
    pub reads: SortedMap<TopicPartition, NodeId>,
    /// Those of its latest Produce.
    pub acks: Option<Acks>,
    pub transactional_id: Option<Text>,
    /// The group that it last read for.
    pub group: Option<Text>,
    /// By group and member id, since many consumers may share a `client.id`.
    assignments: SortedMap<(Text, Text), Partitions>,
    /// How the latest write to a partition failed, until one succeeds.
    failed_writes: SortedMap<TopicPartition, FailedWrite>,
    /// Idempotent batches that failed, and may have been written all the same.
    in_doubt: Vec<(TopicPartition, Rc<Batch>)>,
}

#[derive(Clone, Debug, Hash)]
struct Socket {
    broker: NodeId,
    /// Requests that wait for the handshake.
    unsent: Vec<Request>,
    /// Each with the time at which it was sent, oldest first.
    unanswered: VecDeque<(Request, Millis)>,
}

impl OutsideClient {
    pub fn is_connected(&self) -> bool {
        !self.sockets.is_empty()
    }

    /// The broker at the other end of each of its connections.
    pub fn brokers(&self) -> impl Iterator<Item = NodeId> {
        self.sockets.values().map(|socket| socket.broker)
    }

    pub(crate) fn handle(&mut self, ctx: &mut Context, input: Input) {
        match input {
            Input::Command(ClientCommand::Socket(id, action)) => self.on_action(ctx, id, action),
            Input::Connected(Channel { lane: Lane::Socket(id), .. }) => self.send_unsent(ctx, id),
            Input::Response(Channel { lane: Lane::Socket(id), node }, response) => {
                let asked = self.sockets.get_mut(&id).and_then(|it| it.unanswered.pop_front());
                if let Some((request, _)) = asked {
                    self.watch_response(ctx, node, &request, &response);
                }
                ctx.write_to_socket(id, SocketEvent::Response(response));
            }
            Input::Disconnected { channel: Channel { lane: Lane::Socket(id), .. }, .. } => {
                self.close(ctx, id);
                ctx.write_to_socket(id, SocketEvent::Closed);
            }
            _ => {}
        }
    }

    fn on_action(&mut self, ctx: &mut Context, id: SocketId, action: SocketAction) {
        match action {
            SocketAction::Connect(broker) => {
                let socket = Socket { broker, unsent: Vec::new(), unanswered: VecDeque::new() };
                self.sockets.insert(id, socket);
                ctx.connect(Lane::Socket(id).to(broker), PATIENCE_MS, PATIENCE_MS);
            }
            SocketAction::Send(mut request) => {
                if let Request::Produce(produce) = &mut *request {
                    self.register_records(ctx, produce);
                }
                if let Some(socket) = self.sockets.get_mut(&id) {
                    socket.unsent.push(*request);
                }
                self.send_unsent(ctx, id);
            }
            SocketAction::Close => self.close(ctx, id),
        }
    }

    fn send_unsent(&mut self, ctx: &mut Context, id: SocketId) {
        let Some(socket) = self.sockets.get_mut(&id) else { return };
        let channel = Lane::Socket(id).to(socket.broker);
        if ctx.in_flight(channel).is_none() {
            return;
        }
        let requests = std::mem::take(&mut socket.unsent);
        let answered = requests.iter().filter(|request| request.expects_response());
        socket.unanswered.extend(answered.map(|request| (request.clone(), ctx.now())));
        for request in requests {
            ctx.send(channel, request.clone(), PATIENCE_MS);
            self.watch_request(ctx, channel, &request);
        }
    }

    fn close(&mut self, ctx: &mut Context, id: SocketId) {
        let Some(Socket { broker, unanswered, .. }) = self.sockets.remove(&id) else { return };
        ctx.close(Lane::Socket(id).to(broker));
        for (request, sent_at) in unanswered {
            if let Request::Produce(produce) = request {
                self.on_produce_unanswered(ctx, broker, &produce, sent_at);
            }
        }
        if self.sockets.is_empty() {
            self.stop_reading(ctx);
        }
    }

    fn watch_request(&mut self, ctx: &mut Context, channel: Channel, request: &Request) {
        match request {
            Request::Produce(produce) => self.on_produce_sent(ctx, channel, produce),
            Request::Fetch(fetch) => self.on_fetch_sent(channel.node, fetch),
            Request::Group(request) => self.on_group_request(ctx, request),
            _ => {}
        }
    }

    fn watch_response(
        &mut self,
        ctx: &mut Context,
        broker: NodeId,
        request: &Request,
        response: &Response,
    ) {
        match (request, response) {
            (Request::Produce(request), Response::Produce(response)) => {
                self.on_produce_answered(ctx, broker, request, response)
            }
            (Request::Fetch(request), Response::Fetch(response)) => {
                self.on_fetched(ctx, request, response)
            }
            (Request::Group(request), Response::Group(response)) => {
                self.on_group_response(ctx, request, response)
            }
            _ => {}
        }
    }
}
