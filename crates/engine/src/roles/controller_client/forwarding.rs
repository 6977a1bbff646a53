//! What a broker asks of the controller for clients: admin requests, new topics and producer ids.

use std::ops::Range;

use super::ControllerChannel;
use crate::channels::{Lane, ReplyTo};
use crate::errors::ErrorCode;
use crate::ids::{BrokerEpoch, NodeId, Text};
use crate::kernel::Context;
use crate::protocol::{AdminRequest, NewTopic, Request, Response};
use crate::specs::ServerSpec;
use crate::time::Millis;

/// Fixed in Kafka's `BrokerServer`.
const RETRY_TIMEOUT_MS: Millis = 60_000;
/// The next block of ids is asked for when this few are left. `RPCProducerIdManager` asks once it
/// has used 90% of a block of 1,000.
const PRODUCER_ID_RESERVE: i64 = 100;

/// Whom a request on the forwarding channel is for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Requester {
    /// A client, which waits for the controller's response.
    Client(ReplyTo),
    /// The broker itself, which wants this topic created.
    AutoCreation(Text),
    /// The broker itself, which needs a block of producer ids.
    ProducerIds,
}

/// A broker's forwarding channel, and the producer ids that it has got through it.
#[derive(Clone, Debug, Hash)]
pub(crate) struct Forwarding {
    pub(crate) channel: ControllerChannel<Requester>,
    /// What is left of the block in use.
    producer_ids: Range<i64>,
    /// The block that was fetched ahead of need.
    next_producer_ids: Option<Range<i64>>,
}

impl Forwarding {
    pub(crate) fn new(spec: &ServerSpec) -> Self {
        let channel = ControllerChannel::new(spec, Lane::Forwarding, RETRY_TIMEOUT_MS);
        Self { channel, producer_ids: 0..0, next_producer_ids: None }
    }

    pub(crate) fn forward(&mut self, ctx: &Context, from: ReplyTo, request: Box<AdminRequest>) {
        self.channel.enqueue(ctx, Request::Admin(request), Requester::Client(from));
    }

    /// Asks the controller to create a topic. Nobody waits for the answer: the client finds the
    /// topic when it next asks for it.
    pub(crate) fn auto_create(&mut self, ctx: &Context, topic: NewTopic) {
        let purpose = Requester::AutoCreation(topic.name.clone());
        self.enqueue_once(ctx, AdminRequest::CreateTopic(topic).into(), purpose);
    }

    /// Hands out a producer id, or a retriable error if the broker has none. A broker asks for its
    /// first block only when its first producer comes, and gets none while the quorum is down.
    pub(crate) fn next_producer_id(
        &mut self,
        ctx: &Context,
        broker: NodeId,
        epoch: Option<BrokerEpoch>,
    ) -> Response {
        if let Some(block) = self.next_producer_ids.take_if(|_| self.producer_ids.is_empty()) {
            self.producer_ids = block;
        }
        let runs_low = self.producer_ids.end - self.producer_ids.start <= PRODUCER_ID_RESERVE;
        if let Some(broker_epoch) = epoch.filter(|_| runs_low && self.next_producer_ids.is_none()) {
            self.enqueue_once(
                ctx,
                Request::AllocateProducerIds { broker, broker_epoch },
                Requester::ProducerIds,
            );
        }
        self.producer_ids
            .next()
            .map_or(ErrorCode::CoordinatorLoadInProgress.into(), Response::InitProducerId)
    }

    /// Queues the request, unless one with the same purpose is queued already.
    fn enqueue_once(&mut self, ctx: &Context, request: Request, purpose: Requester) {
        if self.channel.purposes().all(|queued| *queued != purpose) {
            self.channel.enqueue(ctx, request, purpose);
        }
    }

    pub(crate) fn on_response(&mut self, ctx: &mut Context, response: Response) {
        match (self.channel.on_response(ctx, &response), response) {
            (Some(Requester::Client(client)), response) => ctx.respond(client, response),
            (Some(Requester::ProducerIds), Response::AllocateProducerIds(block)) => {
                self.next_producer_ids = Some(block)
            }
            _ => {}
        }
    }

    /// Sends the next request, and answers REQUEST_TIMED_OUT to each client whose request was given
    /// up.
    pub(crate) fn send_due(&mut self, ctx: &mut Context, controller: Option<NodeId>) {
        while let Some(expired) = self.channel.poll(ctx, controller) {
            if let Requester::Client(client) = expired {
                ctx.respond(client, ErrorCode::RequestTimedOut.into());
            }
        }
    }
}
