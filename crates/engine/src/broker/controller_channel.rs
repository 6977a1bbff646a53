//! A queue of requests for whichever node is the active controller.

use std::collections::VecDeque;

use super::BrokerTimer;
use crate::protocol::{ApiError, ErrorCode, Request, Response};
use crate::server::ServerSpec;
use crate::sim::{Context, Lane};
use crate::types::{Millis, NodeId};

const RETRY_BACKOFF_MS: Millis = 50;

/// `T` is what the sender needs to make sense of the response.
#[derive(Clone, Debug)]
pub(super) struct ControllerChannel<T> {
    link: Link,
    purposes: VecDeque<T>,
}

#[derive(Clone, Debug)]
struct Link {
    lane: Lane,
    /// How long a request is retried for.
    retry_timeout: Millis,
    request_timeout: Millis,
    setup_timeout: Millis,
    /// Each with the time at which it is given up. Only the first is ever in flight.
    queue: VecDeque<(Millis, Request)>,
    in_flight: bool,
    /// `NodeToControllerRequestThread` looks one up as soon as it has none, with or without a request
    /// to send. It keeps that one until a request fails, even when the Raft client knows better.
    controller: Option<NodeId>,
    retry_at: Millis,
}

impl<T> ControllerChannel<T> {
    pub fn new(spec: &ServerSpec, lane: Lane, retry_timeout: Millis) -> Self {
        let request_timeout = retry_timeout.min(spec.settings.controller_socket_timeout);
        let link = Link {
            lane,
            retry_timeout,
            request_timeout,
            setup_timeout: spec.settings.connection_setup_timeout,
            queue: VecDeque::new(),
            in_flight: false,
            controller: None,
            retry_at: 0,
        };
        Self { link, purposes: VecDeque::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.purposes.is_empty()
    }

    pub fn purposes(&self) -> impl Iterator<Item = &T> {
        self.purposes.iter()
    }

    pub fn enqueue(&mut self, ctx: &Context, request: Request, purpose: T) {
        self.link.queue.push_back((ctx.now() + self.link.retry_timeout, request));
        self.purposes.push_back(purpose);
    }

    /// Sends the next request if it can, or returns one that has been retried for too long.
    pub fn poll(&mut self, ctx: &mut Context, controller: Option<NodeId>) -> Option<T> {
        let expired = if self.link.give_up_if_late(ctx) { self.purposes.pop_front() } else { None };
        self.link.controller = self.link.controller.or(controller);
        self.link.send_first(ctx);
        expired
    }

    /// Returns the purpose of the request that this answers, unless the request must go elsewhere.
    pub fn on_response(&mut self, ctx: &mut Context, response: &Response) -> Option<T> {
        if let Response::Error(ApiError { code: ErrorCode::NotController, .. }) = response {
            if let Some(former) = self.link.controller {
                ctx.close(self.link.lane.to(former));
            }
            self.link.forget_controller(ctx);
            return None;
        }
        self.link.in_flight = false;
        self.link.queue.pop_front();
        self.purposes.pop_front()
    }

    /// An idle connection that closes fails no request.
    pub fn on_disconnected(&mut self, ctx: &mut Context, node: NodeId) {
        if !self.is_empty() && self.link.controller == Some(node) {
            self.link.forget_controller(ctx);
        }
    }
}

impl Link {
    /// Returns whether it gave up on the first request. A connection that is being made goes on, as in
    /// `InterBrokerSendThread`, so over a slow link the next request finds it ready.
    fn give_up_if_late(&mut self, ctx: &mut Context) -> bool {
        let is_late = !self.in_flight && self.queue.front().is_some_and(|&(at, _)| ctx.now() >= at);
        if is_late {
            self.queue.pop_front();
            self.forget_controller(ctx);
        }
        is_late
    }

    fn send_first(&mut self, ctx: &mut Context) {
        let Some((give_up_at, request)) = self.queue.front().filter(|_| !self.in_flight) else {
            return;
        };
        let timer = BrokerTimer::ControllerChannel(self.lane);
        if ctx.now() < self.retry_at {
            return ctx.wake_by(timer, self.retry_at);
        }
        ctx.wake_by(timer, *give_up_at);
        let Some(channel) = self.controller.map(|controller| self.lane.to(controller)) else {
            return;
        };
        ctx.connect(channel, self.setup_timeout, self.request_timeout);
        if ctx.in_flight(channel) == Some(0) {
            ctx.send(channel, request.clone(), self.request_timeout);
            ctx.cancel_timer(timer);
            self.in_flight = true;
        }
    }

    fn forget_controller(&mut self, ctx: &Context) {
        self.controller = None;
        self.in_flight = false;
        self.retry_at = ctx.now() + RETRY_BACKOFF_MS;
    }
}
