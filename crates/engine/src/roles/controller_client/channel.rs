//! A queue of requests for whichever node is the active controller.

use std::collections::VecDeque;

use crate::channels::Lane;
use crate::errors::{ApiError, ErrorCode};
use crate::ids::NodeId;
use crate::kernel::Context;
use crate::protocol::{Request, Response};
use crate::specs::ServerSpec;
use crate::time::Millis;
use crate::timers::BrokerTimer;

const RETRY_BACKOFF_MS: Millis = 50;

/// Sends requests to the active controller one at a time, and retries each until it is answered or
/// its time is up. `T` is a request's purpose: what the sender needs to make sense of the response.
#[derive(Clone, Debug, Hash)]
pub(crate) struct ControllerChannel<T> {
    requests: RequestQueue,
    /// One for each queued request, in the same order.
    purposes: VecDeque<T>,
}

/// The part of a channel that does not depend on the type of its purposes.
#[derive(Clone, Debug, Hash)]
struct RequestQueue {
    lane: Lane,
    /// How long a request is retried for.
    retry_timeout: Millis,
    request_timeout: Millis,
    setup_timeout: Millis,
    /// The requests, each with the time at which it is given up. Only the first is ever in flight.
    queue: VecDeque<(Millis, Request)>,
    in_flight: bool,
    /// Where requests go. `NodeToControllerRequestThread` looks the controller up as soon as it has
    /// none, with or without a request to send. It keeps that one until a request fails, even when
    /// the Raft client knows better.
    controller: Option<NodeId>,
    /// After a failure, nothing is sent before this time.
    retry_at: Millis,
}

impl<T> ControllerChannel<T> {
    pub(crate) fn new(spec: &ServerSpec, lane: Lane, retry_timeout: Millis) -> Self {
        let request_timeout = retry_timeout.min(spec.settings.controller_socket_timeout);
        let requests = RequestQueue {
            lane,
            retry_timeout,
            request_timeout,
            setup_timeout: spec.settings.connection_setup_timeout,
            queue: VecDeque::new(),
            in_flight: false,
            controller: None,
            retry_at: 0,
        };
        Self { requests, purposes: VecDeque::new() }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.purposes.is_empty()
    }

    pub(crate) fn purposes(&self) -> impl Iterator<Item = &T> {
        self.purposes.iter()
    }

    pub(crate) fn enqueue(&mut self, ctx: &Context, request: Request, purpose: T) {
        self.requests.queue.push_back((ctx.now() + self.requests.retry_timeout, request));
        self.purposes.push_back(purpose);
    }

    /// Sends the next request if it can. Returns the purpose of a request that has just been given
    /// up, if there is one. `controller` is the leader that the Raft client knows.
    pub(crate) fn poll(&mut self, ctx: &mut Context, controller: Option<NodeId>) -> Option<T> {
        let expired =
            if self.requests.give_up_if_late(ctx) { self.purposes.pop_front() } else { None };
        self.requests.controller = self.requests.controller.or(controller);
        self.requests.send_first(ctx);
        expired
    }

    /// Returns the purpose of the request that this answers. After NOT_CONTROLLER it returns
    /// `None`, and the request stays queued for the next controller.
    pub(crate) fn on_response(&mut self, ctx: &mut Context, response: &Response) -> Option<T> {
        if let Response::Error(ApiError { code: ErrorCode::NotController, .. }) = response {
            if let Some(former) = self.requests.controller {
                ctx.close(self.requests.lane.to(former));
            }
            self.requests.forget_controller(ctx);
            return None;
        }
        self.requests.in_flight = false;
        self.requests.queue.pop_front();
        self.purposes.pop_front()
    }

    /// Looks for the controller again if a request was waiting. An idle connection that closes
    /// fails no request, so the channel then keeps its controller.
    pub(crate) fn on_disconnected(&mut self, ctx: &mut Context, node: NodeId) {
        if !self.is_empty() && self.requests.controller == Some(node) {
            self.requests.forget_controller(ctx);
        }
    }
}

impl RequestQueue {
    /// Drops the first request if its time is up, and returns whether it did. A connection that is
    /// being made goes on, as in `InterBrokerSendThread`, so over a slow link the next request
    /// finds it ready.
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
