//! A broker's client of the share coordinators. It gathers calls, and tries each a few times.

use crate::channels::{ConnectionId, Lane, ReplyTo};
use crate::collections::SortedMap;
use crate::errors::ErrorCode;
use crate::ids::{Cause, NodeId, SHARE_GROUP_STATE_TOPIC, TopicPartition};
use crate::internal_topics::{ShareKey, ShareState, partition_for};
use crate::kernel::Context;
use crate::metadata::MetadataImage;
use crate::protocol::{Request, Response, ShareStateRequest, StateCall};
use crate::time::Millis;
use crate::timers::BrokerTimer;

const ATTEMPTS: u32 = 5;
const BACKOFF_MS: (Millis, Millis) = (1_000, 30_000);
const REQUEST_TIMEOUT_MS: Millis = 30_000;

/// Why a call was made, which says who gets its result. A `u32` is the number of the
/// share-partition's load that the call belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum CallPurpose {
    /// For the group coordinator, and perhaps a tool that waits.
    Initialize(Option<ReplyTo>),
    /// Reads a share-partition's state, at its first fetch on this leader.
    Load(u32),
    /// Stores acknowledgements, for a request that waits on this connection.
    Acknowledge(u32, ConnectionId),
    /// Stores the release of locks that expired, or whose session ended.
    Release(u32),
}

/// A call that has ended.
#[derive(Clone, Debug, Hash)]
pub(crate) struct Completion {
    pub purpose: CallPurpose,
    pub key: ShareKey,
    pub change: ShareState,
    pub result: Result<ShareState, (ErrorCode, Cause)>,
}

#[derive(Clone, Debug, Hash)]
struct PersisterCall {
    purpose: CallPurpose,
    key: ShareKey,
    change: ShareState,
    /// The key's partition of `__share_group_state`, once that topic exists.
    shard: Option<TopicPartition>,
    attempts: u32,
    send_at: Millis,
}

impl PersisterCall {
    fn kind(&self) -> StateCall {
        match self.purpose {
            CallPurpose::Initialize(_) => StateCall::Initialize,
            CallPurpose::Load(_) => StateCall::Read,
            _ => StateCall::Write,
        }
    }
}

/// Sends calls to the share coordinators, one request at a time to each broker.
#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct Persister {
    queued: Vec<PersisterCall>,
    /// The calls in flight to each broker, or waiting for the connection to it.
    sent: SortedMap<NodeId, Vec<PersisterCall>>,
    pub completed: Vec<Completion>,
}

impl Persister {
    pub(crate) fn call(&mut self, purpose: CallPurpose, key: ShareKey, change: ShareState) {
        self.queued.push(PersisterCall {
            purpose,
            key,
            change,
            shard: None,
            attempts: 0,
            send_at: 0,
        });
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.queued.is_empty() && self.sent.is_empty()
    }

    pub(crate) fn has_calls_for(&self, purpose: CallPurpose) -> bool {
        let mut completed = self.completed.iter().map(|completion| completion.purpose);
        let mut open = self.queued.iter().chain(self.sent.values().flatten());
        open.any(|call| call.purpose == purpose) || completed.any(|other| other == purpose)
    }

    pub(crate) fn send_due(&mut self, ctx: &mut Context, image: &MetadataImage) {
        for mut call in std::mem::take(&mut self.queued) {
            if ctx.now() < call.send_at {
                ctx.wake_by(BrokerTimer::Persister, call.send_at);
                self.queued.push(call);
                continue;
            }
            if call.shard.is_none() {
                call.shard =
                    partition_for(image, SHARE_GROUP_STATE_TOPIC, &call.key.coordinator_key());
            }
            let state = call.shard.as_ref().and_then(|shard| image.partition(shard));
            let Some(node) = state.and_then(|state| state.leader) else {
                let cause = state.and_then(|state| state.leader_cause);
                self.retry(ctx, call, (ErrorCode::CoordinatorNotAvailable, cause));
                continue;
            };
            let is_busy = ctx.in_flight(Lane::ShareState.to(node)).is_some_and(|out| out > 0);
            let batch = self.sent.get_or_default(node);
            let fits =
                |first: &PersisterCall| first.shard == call.shard && first.kind() == call.kind();
            if !is_busy && batch.first().is_none_or(fits) { batch } else { &mut self.queued }
                .push(call);
        }
        self.sent.retain(|&node, calls| {
            let (Some(first), channel) = (calls.first(), Lane::ShareState.to(node)) else {
                return false;
            };
            if ctx.is_ready_or_connect(channel, REQUEST_TIMEOUT_MS) {
                let states = calls.iter().map(|call| (call.key.clone(), call.change.clone()));
                let request = ShareStateRequest { call: first.kind(), states: states.collect() };
                ctx.send(channel, Request::ShareState(request), REQUEST_TIMEOUT_MS);
            }
            true
        });
    }

    /// Completes or retries the calls sent to `node`. None means that the connection was lost.
    pub(crate) fn on_response(
        &mut self,
        ctx: &mut Context,
        node: NodeId,
        response: Option<Response>,
    ) {
        let calls = self.sent.remove(&node).unwrap_or_default();
        let failure = match response {
            Some(Response::ShareState(Ok(results))) => {
                for (call, result) in calls.into_iter().zip(results) {
                    self.complete(call, result.map_err(|error| (error, None)));
                }
                return;
            }
            Some(Response::ShareState(Err(failure))) => failure,
            _ => (ErrorCode::CoordinatorNotAvailable, ctx.blame(node, ctx.now())),
        };
        calls.into_iter().for_each(|call| self.retry(ctx, call, failure));
    }

    fn retry(&mut self, ctx: &mut Context, mut call: PersisterCall, failure: (ErrorCode, Cause)) {
        call.send_at = ctx.now() + ctx.random.backoff(BACKOFF_MS.0, BACKOFF_MS.1, call.attempts);
        call.attempts += 1;
        if call.attempts == ATTEMPTS {
            return self.complete(call, Err(failure));
        }
        ctx.wake_by(BrokerTimer::Persister, call.send_at);
        self.queued.push(call);
    }

    fn complete(&mut self, call: PersisterCall, result: Result<ShareState, (ErrorCode, Cause)>) {
        let PersisterCall { purpose, key, change, .. } = call;
        self.completed.push(Completion { purpose, key, change, result });
    }
}
