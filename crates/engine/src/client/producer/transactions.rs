//! A transactional producer's states, and what each of the application's calls does to them.

use super::{Producer, SendFailure};
use crate::client::ClientError;
use crate::collections::SortedSet;
use crate::protocol::{ErrorCode, GroupRequest, ProducerIdAndEpoch};
use crate::sim::{Cause, Context};
use crate::types::{Millis, NodeId, Text};

pub(super) const ILLEGAL_STATE: ClientError = ClientError::Exception("IllegalStateException");
/// A kind of `TimeoutException`.
pub(super) const BUFFER_EXHAUSTED: ClientError = ClientError::Exception("BufferExhaustedException");

pub type Failure = (ClientError, Cause);

#[derive(Clone, Debug)]
pub enum TransactionCall {
    Init,
    Begin,
    SendOffsets(Box<GroupRequest>),
    Commit,
    Abort,
}

impl TransactionCall {
    pub fn method(&self) -> &'static str {
        match self {
            Self::Init => "initTransactions",
            Self::Begin => "beginTransaction",
            Self::SendOffsets(_) => "sendOffsetsToTransaction",
            Self::Commit => "commitTransaction",
            Self::Abort => "abortTransaction",
        }
    }

    pub fn is_end(&self) -> bool {
        matches!(self, Self::Commit | Self::Abort)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProducerState {
    Initializing,
    Ready,
    InTransaction,
    Committing,
    Aborting,
    /// Only `abortTransaction` gets it going again.
    AbortableError(Failure),
    FatalError(Failure),
}

/// A call that needs a coordinator's answer.
#[derive(Clone, Debug)]
pub struct PendingCall {
    pub call: TransactionCall,
    /// Why it was made, and what last held it up.
    pub(super) cause: Cause,
    pub obstacle: Option<(ErrorCode, Cause)>,
    pub(super) send_at: Millis,
    pub(super) is_in_flight: bool,
}

#[derive(Clone, Debug)]
pub struct TransactionManager {
    pub id: Text,
    pub state: ProducerState,
    pub producer: ProducerIdAndEpoch,
    pub pending: Option<PendingCall>,
    /// The transaction's coordinator, and the group's.
    pub coordinators: [Option<NodeId>; 2],
    /// Only batches for these may be sent.
    pub(super) partitions: SortedSet<i32>,
    /// Whether the coordinator may know of the transaction.
    pub(super) is_started: bool,
    /// The method whose result the application has not seen. If it timed out, it must be called again.
    unseen: Option<&'static str>,
    pub(super) result: Option<Result<(), Failure>>,
}

impl TransactionManager {
    pub(super) fn new(id: Text) -> Self {
        Self {
            id,
            state: ProducerState::Initializing,
            producer: ProducerIdAndEpoch::default(),
            pending: None,
            coordinators: [None; 2],
            partitions: SortedSet::new(),
            is_started: false,
            unseen: None,
            result: None,
        }
    }

    pub fn error(&self) -> Option<Failure> {
        match self.state {
            ProducerState::AbortableError(failure) | ProducerState::FatalError(failure) => {
                Some(failure)
            }
            _ => None,
        }
    }

    pub(super) fn is_ending(&self) -> bool {
        matches!(self.state, ProducerState::Committing | ProducerState::Aborting)
    }

    /// Starts the call, or throws. `take_result` tells how it ends.
    pub(super) fn call(&mut self, call: TransactionCall, cause: Cause) -> Result<(), Failure> {
        use {ProducerState::*, TransactionCall::*};
        if let Some(method) = self.unseen {
            return if method == call.method() { Ok(()) } else { Err((ILLEGAL_STATE, cause)) };
        }
        self.state = match (&call, self.state) {
            (Abort, InTransaction | AbortableError(_)) => Aborting,
            (_, AbortableError(failure) | FatalError(failure)) => return Err(failure),
            (Init, Initializing) => Initializing,
            (Begin, Ready) | (SendOffsets(_), InTransaction) => InTransaction,
            (Commit, InTransaction) => Committing,
            _ => return Err((ILLEGAL_STATE, cause)),
        };
        self.result = matches!(call, Begin).then_some(Ok(()));
        self.is_started |= matches!(call, SendOffsets(_));
        self.unseen = matches!(call, Init | Commit | Abort).then_some(call.method());
        if self.result.is_none() {
            self.pending =
                Some(PendingCall { call, cause, obstacle: None, send_at: 0, is_in_flight: false });
        }
        Ok(())
    }

    pub(super) fn take_result(&mut self) -> Option<Result<(), Failure>> {
        self.result.take().inspect(|_| self.unseen = None)
    }

    /// Kafka checks this only once the record is in a batch. So a record that is sent outside a
    /// transaction throws, and yet goes out with the next transaction that writes to its partition.
    pub(super) fn add_partition(&mut self, partition: i32) -> Result<(), Failure> {
        if self.state != ProducerState::InTransaction {
            return Err(self.error().unwrap_or((ILLEGAL_STATE, None)));
        }
        self.partitions.insert(partition);
        self.is_started = true;
        Ok(())
    }

    /// Kafka replaces the transaction's error with one that has no code.
    pub(super) fn on_sequence_gap(&mut self) {
        if let ProducerState::AbortableError((error, _)) = &mut self.state {
            *error = ClientError::Exception("KafkaException");
        }
    }

    /// A record that fails takes its transaction with it.
    pub(super) fn on_send_failed(&mut self, (error, cause): Failure) {
        use ProducerState::*;
        let is_wrapped = matches!(error, ClientError::Code(code) if code.is_retriable() || code == ErrorCode::InvalidTxnState)
            || error == BUFFER_EXHAUSTED;
        self.state = match self.state {
            _ if error == ErrorCode::InvalidProducerIdMapping.into() => FatalError((error, cause)),
            Aborting | FatalError(_) => return,
            Ready => FatalError((ILLEGAL_STATE, cause)),
            _ if is_wrapped => AbortableError((ErrorCode::TransactionAbortable.into(), cause)),
            _ => AbortableError((error, cause)),
        };
    }
}

impl Producer {
    /// Fails the batches that a failed or aborting transaction will not send.
    pub(super) fn drop_doomed_batches(&mut self, ctx: &mut Context) {
        let Some(transactions) = &self.transactions else { return };
        let (failure, spares_sent) = match transactions.state {
            ProducerState::FatalError(failure) => (failure, false),
            ProducerState::AbortableError(failure) => (failure, true),
            ProducerState::Aborting => {
                let cause = transactions.pending.as_ref().and_then(|pending| pending.cause);
                ((ClientError::Exception("TransactionAbortedException"), cause), true)
            }
            _ => return,
        };
        let mut doomed = Vec::new();
        for (&partition, queue) in self.queues.iter_mut() {
            while let Some(batch) =
                queue.waiting.pop_back_if(|it| !spares_sent || it.content.stamp.is_none())
            {
                doomed.push((partition, batch));
            }
            if !spares_sent {
                doomed.extend(queue.in_flight.drain(..).map(|batch| (partition, batch)));
            }
        }
        for (partition, batch) in doomed {
            self.report_failure(ctx, partition, &batch, failure, SendFailure::TransactionOver);
        }
    }
}
