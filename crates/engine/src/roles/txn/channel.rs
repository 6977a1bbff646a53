//! Calls between leaders and transaction coordinators, which travel several to a request.

use crate::channels::{Lane, ReplyTo};
use crate::collections::SortedMap;
use crate::errors::ErrorCode;
use crate::ids::{NodeId, TopicPartition};
use crate::kernel::Context;
use crate::metadata::MetadataImage;
use crate::protocol::{Request, Response, TxnRequest, TxnResult};
use crate::time::Millis;
use crate::timers::BrokerTimer;

#[derive(Clone, Debug, Hash)]
pub(crate) struct QueuedCall {
    /// The call goes to whichever broker leads this partition.
    pub to: TopicPartition,
    pub request: TxnRequest,
    /// The client whose request waits for it.
    pub client: Option<ReplyTo>,
    send_at: Millis,
}

/// Sends calls to partition leaders, one request at a time to each. A broker has one channel for
/// AddPartitionsToTxn and one for markers.
#[derive(Clone, Debug, Hash)]
pub(crate) struct TxnChannel {
    lane: Lane,
    request_timeout: Millis,
    queued: Vec<QueuedCall>,
    /// The calls in flight to each broker, or waiting for the connection to it.
    sent: SortedMap<NodeId, Vec<QueuedCall>>,
    pub completed: Vec<(QueuedCall, TxnResult)>,
}

impl TxnChannel {
    pub(crate) fn new(lane: Lane, request_timeout: Millis) -> Self {
        Self {
            lane,
            request_timeout,
            queued: Vec::new(),
            sent: SortedMap::new(),
            completed: Vec::new(),
        }
    }

    pub(crate) fn call(
        &mut self,
        to: TopicPartition,
        request: TxnRequest,
        client: Option<ReplyTo>,
    ) {
        self.queued.push(QueuedCall { to, request, client, send_at: 0 });
    }

    pub(crate) fn retry(&mut self, call: QueuedCall, send_at: Millis) {
        self.queued.push(QueuedCall { send_at, ..call });
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.queued.is_empty() && self.sent.is_empty() && self.completed.is_empty()
    }

    pub(crate) fn send_due(&mut self, ctx: &mut Context, image: &MetadataImage) {
        for call in std::mem::take(&mut self.queued) {
            let state = image.partition(&call.to);
            match state.and_then(|state| state.leader) {
                _ if ctx.now() < call.send_at => {
                    ctx.wake_by(BrokerTimer::Transactions, call.send_at);
                    self.queued.push(call);
                }
                Some(node) if ctx.in_flight(self.lane.to(node)) > Some(0) => self.queued.push(call),
                Some(node) => self.sent.get_or_default(node).push(call),
                None => {
                    let cause = state.and_then(|state| state.leader_cause);
                    self.completed.push((call, Err((ErrorCode::CoordinatorNotAvailable, cause))));
                }
            }
        }
        for (&node, calls) in self.sent.iter() {
            if ctx.is_ready_or_connect(self.lane.to(node), self.request_timeout) {
                let requests = calls.iter().map(|call| call.request.clone()).collect();
                ctx.send(self.lane.to(node), Request::Txn(requests), self.request_timeout);
            }
        }
    }

    /// Completes the calls sent to `node`. None means that the connection was lost.
    pub(crate) fn on_response(&mut self, ctx: &Context, node: NodeId, response: Option<Response>) {
        let results = if let Some(Response::Txn(results)) = &response { &results[..] } else { &[] };
        let lost = || {
            Err((
                ErrorCode::NetworkException,
                ctx.blame(node, ctx.now().saturating_sub(self.request_timeout)),
            ))
        };
        for (index, call) in self.sent.remove(&node).into_iter().flatten().enumerate() {
            self.completed.push((call, results.get(index).copied().unwrap_or_else(lost)));
        }
    }
}

/// Where a call's result must go: the request that it came in, and its index there.
pub(crate) type CallOrigin = (ReplyTo, usize);

/// Holds each request's response back until all of its calls have a result.
#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct Replies(Vec<(ReplyTo, Vec<Option<TxnResult>>)>);

impl Replies {
    pub(crate) fn expect(&mut self, from: ReplyTo, calls: usize) {
        self.0.push((from, vec![None; calls]));
    }

    pub(crate) fn complete(
        &mut self,
        ctx: &mut Context,
        (to, index): CallOrigin,
        result: TxnResult,
    ) {
        let Some(at) = self.0.iter().position(|(from, _)| *from == to) else { return };
        self.0[at].1[index] = Some(result);
        if self.0[at].1.iter().all(Option::is_some) {
            ctx.respond(to, Response::Txn(self.0.remove(at).1.into_iter().flatten().collect()));
        }
    }
}
