//! Calls between leaders and transaction coordinators, which travel several to a request.

use crate::broker::BrokerTimer;
use crate::collections::SortedMap;
use crate::metadata::MetadataImage;
use crate::protocol::{ErrorCode, Request, Response, TxnRequest, TxnResult};
use crate::sim::{Context, Lane, ReplyTo};
use crate::types::{Millis, NodeId, TopicPartition};

#[derive(Clone, Debug)]
pub(crate) struct Call {
    /// It goes to whoever leads this partition.
    pub to: TopicPartition,
    pub request: TxnRequest,
    /// The client whose request waits for it.
    pub client: Option<ReplyTo>,
    send_at: Millis,
}

#[derive(Clone, Debug)]
pub(crate) struct TxnChannel {
    lane: Lane,
    request_timeout: Millis,
    queued: Vec<Call>,
    /// What each connection carries, or is being made for.
    sent: SortedMap<NodeId, Vec<Call>>,
    pub completed: Vec<(Call, TxnResult)>,
}

impl TxnChannel {
    pub fn new(lane: Lane, request_timeout: Millis) -> Self {
        Self {
            lane,
            request_timeout,
            queued: Vec::new(),
            sent: SortedMap::new(),
            completed: Vec::new(),
        }
    }

    pub fn call(&mut self, to: TopicPartition, request: TxnRequest, client: Option<ReplyTo>) {
        self.queued.push(Call { to, request, client, send_at: 0 });
    }

    pub fn retry(&mut self, call: Call, send_at: Millis) {
        self.queued.push(Call { send_at, ..call });
    }

    pub fn is_idle(&self) -> bool {
        self.queued.is_empty() && self.sent.is_empty() && self.completed.is_empty()
    }

    pub fn send_due(&mut self, ctx: &mut Context, image: &MetadataImage) {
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
            if ctx.make_idle(self.lane.to(node), self.request_timeout) {
                let requests = calls.iter().map(|call| call.request.clone()).collect();
                ctx.send(self.lane.to(node), Request::Txn(requests), self.request_timeout);
            }
        }
    }

    /// No response means that the connection was lost.
    pub fn on_response(&mut self, ctx: &Context, node: NodeId, response: Option<Response>) {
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

/// A request, and which of its calls.
pub(crate) type Asker = (ReplyTo, usize);

/// Holds each request's response back until all of its calls have a result.
#[derive(Clone, Debug, Default)]
pub(crate) struct Replies(Vec<(ReplyTo, Vec<Option<TxnResult>>)>);

impl Replies {
    pub fn expect(&mut self, from: ReplyTo, calls: usize) {
        self.0.push((from, vec![None; calls]));
    }

    pub fn give(&mut self, ctx: &mut Context, (to, index): Asker, result: TxnResult) {
        let Some(at) = self.0.iter().position(|(from, _)| *from == to) else { return };
        self.0[at].1[index] = Some(result);
        if self.0[at].1.iter().all(Option::is_some) {
            ctx.respond(to, Response::Txn(self.0.remove(at).1.into_iter().flatten().collect()));
        }
    }
}
