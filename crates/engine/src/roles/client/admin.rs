//! The admin client behind Kafka's tools, such as `kafka-topics.sh` and `kafka-consumer-groups.sh`.
//!
//! A tool has no special access to the cluster. It sends ordinary requests to brokers, so it can
//! time out, and can be told stale news by a broker that is behind. Each call has one request, a
//! deadline, and a [`Route`] that says which broker must answer.
//!
//! # Messages
//!
//! | Route | First asks a bootstrap server for | Then sends the request to |
//! |---|---|---|
//! | `AnyBroker` | Nothing | A bootstrap server |
//! | `Broker` | Nothing | That broker |
//! | `Leader` | Metadata | The partition's leader |
//! | `Coordinator` | FindCoordinator | The key's coordinator |
//!
//! The broker forwards what only the controller can do, such as creating a topic (KIP-590).
//!
//! After a lost connection, a failed lookup or an error that is worth a retry, the call backs off
//! and starts again from its lookup, at the next bootstrap server. A request may take 30 s
//! (`request.timeout.ms`). At the call's deadline, which for Kafka is 60 s by default
//! (`default.api.timeout.ms`), it fails with `REQUEST_TIMED_OUT`. That does not mean that nothing
//! happened: the request may have been carried out, and only its answer lost.
//!
//! # In Kafka
//!
//! `KafkaAdminClient` (KIP-117). Its `AdminApiDriver` does the lookups, with a
//! `PartitionLeaderStrategy` or a `CoordinatorStrategy`.
//!
//! # Where it departs
//!
//! - Kafka's client first fetches the list of brokers, and shares that list and its connections
//!   among its calls. Here each call has its own connection, and keeps no metadata.
//! - Every broker is a bootstrap server, and the healthy ones are tried first.
//! - A call looks up one leader or coordinator. Kafka's can spread one call over many brokers.

use crate::actions::{AdminCall, CallId, ClientCommand, Route};
use crate::channels::Lane;
use crate::collections::SortedMap;
use crate::errors::{ApiError, ErrorCode};
use crate::ids::NodeId;
use crate::kernel::{Context, Input};
use crate::protocol::{MetadataRequest, Request, Response};
use crate::time::Millis;
use crate::timers::Timer;

const REQUEST_TIMEOUT_MS: Millis = 30_000;
/// The defaults of `retry.backoff.ms` and `retry.backoff.max.ms`.
const RETRY_BACKOFF_MS: (Millis, Millis) = (100, 1_000);

/// A call that has no result yet.
#[derive(Clone, Debug, Hash)]
struct PendingCall {
    call: AdminCall,
    /// The broker that must answer the request, once that is known.
    target: Option<NodeId>,
    /// The broker that the call is connected or connecting to: the target, or during a lookup a
    /// bootstrap server.
    peer: Option<NodeId>,
    /// Failed attempts so far. The count sets the backoff, and picks the next bootstrap server.
    failures: u32,
    retry_at: Millis,
}

/// Runs any number of calls side by side.
#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct Admin {
    pending: SortedMap<CallId, PendingCall>,
    /// Results that wait for `World::take_result`.
    pub(crate) finished: SortedMap<CallId, Result<Response, ApiError>>,
}

impl Admin {
    pub(crate) fn handle(&mut self, ctx: &mut Context, input: Input) {
        match input {
            Input::Command(ClientCommand::Call(call)) => {
                let pending =
                    PendingCall { target: None, peer: None, failures: 0, retry_at: 0, call: *call };
                self.pending.insert(pending.call.id, pending);
            }
            Input::Response(channel, response) => {
                if let Some(result) = self
                    .call_on(channel.lane)
                    .and_then(|pending| pending.on_response(ctx, response))
                {
                    self.finish(ctx, channel.lane, result);
                }
            }
            Input::Disconnected { channel, .. } => {
                self.call_on(channel.lane).into_iter().for_each(|pending| pending.retry(ctx))
            }
            Input::Timer(Timer::Client(lane))
                if self.call_on(lane).is_some_and(|pending| ctx.now() >= pending.call.deadline) =>
            {
                self.finish(ctx, lane, Err(ErrorCode::RequestTimedOut.into()));
            }
            _ => {}
        }
        self.pending.values_mut().for_each(|pending| pending.advance(ctx));
    }

    fn call_on(&mut self, lane: Lane) -> Option<&mut PendingCall> {
        let Lane::Admin(id) = lane else { return None };
        self.pending.get_mut(&CallId(id))
    }

    fn finish(&mut self, ctx: &mut Context, lane: Lane, result: Result<Response, ApiError>) {
        let Some(pending) = self.call_on(lane) else { return };
        let id = pending.call.id;
        pending.disconnect(ctx);
        ctx.cancel_timer(Timer::Client(lane));
        self.pending.remove(&id);
        self.finished.insert(id, result);
    }
}

impl PendingCall {
    fn lane(&self) -> Lane {
        Lane::Admin(self.call.id.0)
    }

    /// Sends the call's next request, if it may: the lookup, or else the request itself.
    fn advance(&mut self, ctx: &mut Context) {
        let (call, lane) = (&self.call, self.lane());
        ctx.wake_by(Timer::Client(lane), call.deadline);
        if ctx.now() < self.retry_at {
            return ctx.wake_by(Timer::Client(lane), self.retry_at);
        }
        let bootstrap_server =
            call.bootstrap_servers.iter().cycle().nth(self.failures as usize).copied();
        self.target = match call.route {
            Route::AnyBroker => bootstrap_server,
            Route::Broker(broker) => Some(broker),
            Route::Leader(_) | Route::Coordinator(..) => self.target,
        };
        self.peer = self.target.or(bootstrap_server);
        if let Some(channel) = self
            .peer
            .map(|peer| lane.to(peer))
            .filter(|&channel| ctx.is_ready_or_connect(channel, REQUEST_TIMEOUT_MS))
        {
            let request = match (&call.route, self.target) {
                (Route::Leader(partition), None) => Request::Metadata(MetadataRequest {
                    topics: Some(vec![partition.topic.clone()]),
                    allow_auto_topic_creation: false,
                }),
                (Route::Coordinator(topic, key), None) => {
                    Request::FindCoordinator { topic, key: key.clone() }
                }
                _ => call.request.clone(),
            };
            ctx.send(channel, request, REQUEST_TIMEOUT_MS);
        }
    }

    /// Returns the call's result, or `None` if the response only ended a lookup or led to a retry.
    fn on_response(
        &mut self,
        ctx: &mut Context,
        response: Response,
    ) -> Option<Result<Response, ApiError>> {
        match (&self.call.route, response) {
            (Route::Leader(partition), Response::Metadata(metadata)) if self.target.is_none() => {
                let topic = metadata.topics.first().and_then(|(_, topic)| topic.as_ref().ok());
                let Some(state) =
                    topic.and_then(|topic| topic.partitions.get(partition.partition.as_usize()))
                else {
                    // Kafka's deletion waits in case the partition is yet to be created.
                    if matches!(self.call.request, Request::DeleteRecords { .. }) {
                        self.retry(ctx);
                        return None;
                    }
                    return Some(Err(ErrorCode::UnknownTopicOrPartition.into()));
                };
                self.disconnect(ctx);
                self.target = state.leader;
                if self.target.is_none() {
                    self.retry(ctx);
                }
            }
            (Route::Coordinator(..), Response::FindCoordinator(coordinator)) => {
                self.disconnect(ctx);
                self.target = Some(coordinator);
            }
            (Route::Coordinator(..), _) if self.target.is_none() => self.retry(ctx),
            (_, Response::DeleteRecords(Err(error))) if error.is_retriable() => self.retry(ctx),
            (_, Response::ShareState(Err(_))) => self.retry(ctx),
            (_, Response::Group(response)) => match response.result {
                Err(error) if error.is_retriable() && !error.means_stale_metadata() => {
                    self.retry(ctx)
                }
                Err(error) => return Some(Err(error.into())),
                Ok(_) => return Some(Ok(Response::Group(response))),
            },
            (_, Response::ListOffsets(answers))
                if answers.iter().any(|(_, answer)| answer.is_err_and(ErrorCode::is_retriable)) =>
            {
                self.retry(ctx);
            }
            (Route::Coordinator(..), Response::Error(error))
                if error.code == ErrorCode::NotCoordinator =>
            {
                self.retry(ctx)
            }
            (_, Response::Txn(results)) => match results[0] {
                Err((error, _)) if error.is_retriable() => self.retry(ctx),
                Err((error, _)) => return Some(Err(error.into())),
                Ok(_) => return Some(Ok(Response::Txn(results))),
            },
            (_, Response::Error(error)) => return Some(Err(error)),
            (_, response) => return Some(Ok(response)),
        }
        None
    }

    /// Forgets the target, which may have moved, and backs off.
    fn retry(&mut self, ctx: &mut Context) {
        self.disconnect(ctx);
        self.target = None;
        self.retry_at =
            ctx.now() + ctx.random.backoff(RETRY_BACKOFF_MS.0, RETRY_BACKOFF_MS.1, self.failures);
        self.failures += 1;
    }

    fn disconnect(&mut self, ctx: &mut Context) {
        if let Some(peer) = self.peer.take() {
            ctx.close(self.lane().to(peer));
        }
    }
}
