//! A transactional producer's requests to its coordinators. They go one at a time.

use super::transactions::Failure;
use super::{Producer, SentRequest, TransactionManager, TransactionManagerState};
use crate::actions::TransactionCall;
use crate::channels::Lane;
use crate::config::Library;
use crate::errors::{ClientError, ErrorCode, LocalError};
use crate::ids::{Cause, NodeId, OFFSETS_TOPIC, TRANSACTION_STATE_TOPIC};
use crate::internal_topics::TransactionVersion;
use crate::kernel::Context;
use crate::observations::{Observation, TxnObservation};
use crate::protocol::{Request, Response, TxnCall, TxnRequest};

impl TransactionManager {
    /// Ends the pending call, and leaves its result for the application.
    fn finish(&mut self, result: Result<(), Failure>) {
        (self.pending, self.result) = (None, Some(result));
    }

    fn become_ready(&mut self) {
        (self.state, self.is_started) = (TransactionManagerState::Ready, false);
        self.partitions.clear();
        self.finish(Ok(()));
    }

    /// The coordinator that the pending call is for, as far as it is known.
    fn coordinator(&mut self) -> &mut Option<NodeId> {
        let call = self.pending.as_ref().map(|pending| &pending.call);
        &mut self.coordinators[usize::from(matches!(call, Some(TransactionCall::SendOffsets(_))))]
    }
}

impl Producer {
    /// Sends the pending call if it is due. Returns whether batches must wait for it.
    pub(super) fn send_transaction_call(&mut self, ctx: &mut Context) -> bool {
        let (awaits_batches, max_in_flight) = (self.end_awaits_batches(), self.max_in_flight());
        let Some(transactions) = &mut self.transactions else { return false };
        let (coordinator, error) = (*transactions.coordinator(), transactions.error());
        let Some(pending) = &mut transactions.pending else { return false };
        if pending.is_in_flight {
            return true;
        } else if awaits_batches {
            return false;
        } else if let Some(failure) = error {
            transactions.finish(Err(failure));
            return false;
        } else if pending.call.is_end() && !transactions.is_started {
            transactions.become_ready();
            return false;
        } else if ctx.now() < pending.send_at {
            self.network.wake_by(ctx, pending.send_at);
            return true;
        }
        let node = match coordinator {
            Some(node) if self.network.is_backing_off_from(ctx, node) => {
                self.on_coordinator_disconnected(ctx, node);
                return self.send_transaction_call(ctx);
            }
            Some(node) => self
                .network
                .ready(ctx, Lane::Producer.to(node))
                .filter(|&load| load < max_in_flight)
                .map(|_| node),
            None => self.network.least_loaded(ctx, max_in_flight),
        };
        let Some(node) = node else { return true };
        let (id, producer, cause) = (transactions.id.clone(), transactions.producer, pending.cause);
        let txn = |call| Request::Txn(vec![TxnRequest { id: id.clone(), producer, call, cause }]);
        let request = match (&pending.call, coordinator) {
            (TransactionCall::SendOffsets(request), None) => {
                Request::FindCoordinator { topic: OFFSETS_TOPIC, key: request.group.clone() }
            }
            (TransactionCall::SendOffsets(request), _) => Request::Group(request.clone()),
            (_, None) => {
                Request::FindCoordinator { topic: TRANSACTION_STATE_TOPIC, key: id.clone() }
            }
            (TransactionCall::Init, _) => txn(TxnCall::InitProducerId {
                timeout: self.settings.transaction_timeout,
                current: None,
            }),
            (call, _) => txn(TxnCall::EndTxn {
                commit: matches!(call, TransactionCall::Commit),
                version: TransactionVersion::V2,
                is_fenced_as_v1: self.librdkafka.is_some(),
            }),
        };
        pending.is_in_flight = true;
        ctx.send(Lane::Producer.to(node), request, self.network.settings.request_timeout);
        self.sent.get_or_default(node).push_back(SentRequest::Transaction);
        true
    }

    /// A commit or an abort is not sent until every batch has been acknowledged or has failed.
    fn end_awaits_batches(&self) -> bool {
        let pending = self.transactions.as_ref().and_then(|it| it.pending.as_ref());
        pending.is_some_and(|pending| pending.call.is_end())
            && (self.queues.values().any(|queue| !queue.is_empty()) || self.unassigned().is_some())
    }

    /// Has the pending call look its coordinator up again, if that was `node`. A commit or abort
    /// that still waits for batches does not notice the loss, and later tries the same broker.
    pub(super) fn on_coordinator_disconnected(&mut self, ctx: &Context, node: NodeId) {
        let is_due = !self.end_awaits_batches();
        let Some(transactions) =
            self.transactions.as_mut().filter(|it| is_due && it.pending.is_some())
        else {
            return;
        };
        if transactions.coordinator().take_if(|known| *known == node).is_some()
            && let Some(pending) = &mut transactions.pending
        {
            let since = ctx.now().saturating_sub(self.network.settings.request_timeout);
            pending.last_error = Some((ErrorCode::NetworkException, ctx.blame(node, since)));
        }
    }

    /// Handles the answer to the pending call or its lookup. `None` means a lost connection.
    pub(super) fn on_transaction_answer(&mut self, ctx: &mut Context, response: Option<Response>) {
        let Some(transactions) = &mut self.transactions else { return };
        let Some(pending) = &mut transactions.pending else { return };
        (pending.is_in_flight, pending.send_at) =
            (false, ctx.now() + self.network.settings.retry_backoff.max(1));
        let (error, cause) = match response {
            Some(Response::FindCoordinator(node)) => {
                return *transactions.coordinator() = Some(node);
            }
            Some(Response::Txn(results)) => match results[0] {
                Ok(producer) => {
                    if !matches!(pending.call, TransactionCall::Init) {
                        let commit = matches!(pending.call, TransactionCall::Commit);
                        ctx.observe(Observation::Txn(TxnObservation::Confirmed {
                            producer: transactions.producer,
                            commit,
                        }));
                    }
                    transactions.producer = producer;
                    self.sequences.start_epoch(producer);
                    return transactions.become_ready();
                }
                Err(failure) => failure,
            },
            Some(Response::Group(response)) => match response.result {
                Ok(_) => return transactions.finish(Ok(())),
                Err(error) => (error, response.cause),
            },
            Some(Response::Error(error)) => (error.code, None),
            _ => return,
        };
        if error.is_retriable() {
            pending.last_error =
                Some((error, cause.or(pending.last_error.and_then(|(_, cause)| cause))));
            if matches!(error, ErrorCode::NotCoordinator | ErrorCode::CoordinatorNotAvailable) {
                *transactions.coordinator() = None;
            }
        } else {
            transactions.state = match transactions.library {
                Library::Java => state_after(error, cause),
                Library::Librdkafka => librdkafka_state_after(error, cause),
            };
            transactions.finish(transactions.error().map_or(Ok(()), Err));
        }
    }
}

/// The state that a coordinator's non-retriable error leaves the producer in.
fn state_after(error: ErrorCode, cause: Cause) -> TransactionManagerState {
    use ErrorCode::*;
    match error {
        UnknownMemberId | IllegalGeneration => TransactionManagerState::AbortableError((
            ClientError::Exception("CommitFailedException"),
            cause,
        )),
        FencedInstanceId => TransactionManagerState::AbortableError((error.into(), cause)),
        InvalidProducerEpoch | ProducerFenced => {
            TransactionManagerState::FatalError((ProducerFenced.into(), cause))
        }
        InvalidTxnState | InvalidProducerIdMapping => {
            TransactionManagerState::FatalError((error.into(), cause))
        }
        _ => TransactionManagerState::FatalError((ClientError::Exception("KafkaException"), cause)),
    }
}

/// The same for librdkafka, which passes the coordinator's errors on under their own names.
fn librdkafka_state_after(error: ErrorCode, cause: Cause) -> TransactionManagerState {
    use {ErrorCode::*, TransactionManagerState::*};
    match error {
        InvalidProducerEpoch | ProducerFenced => FatalError((LocalError::Fenced.into(), cause)),
        InvalidTxnState | InvalidProducerIdMapping | InvalidTransactionTimeout => {
            FatalError((error.into(), cause))
        }
        _ => AbortableError((error.into(), cause)),
    }
}
