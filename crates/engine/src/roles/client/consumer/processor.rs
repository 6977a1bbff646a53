//! A processor: a consumer that sends each record on, with or without a transaction for each poll.

use std::collections::VecDeque;
use std::rc::Rc;

use super::commits::CommitKind;
use super::{Activity, ConsumerApplication};
use crate::actions::{Origin, SendOrder, TransactionCall};
use crate::internal_topics::TransactionVersion;
use crate::kernel::Context;
use crate::notes::Exit;
use crate::observations::{Observation, TxnObservation};
use crate::protocol::{ConsumerRecord, GroupCall};

impl ConsumerApplication {
    fn is_transactional(&self) -> bool {
        self.output.as_ref().is_some_and(|output| output.producer.transactions.is_some())
    }

    fn call_producer(&mut self, call: TransactionCall) {
        self.output.iter_mut().for_each(|output| output.call(call.clone(), None));
    }

    /// Opens a transaction for a poll's records, and remembers the offsets that it will commit.
    pub(super) fn begin_transaction(&mut self, ctx: &Context, records: &VecDeque<ConsumerRecord>) {
        if self.is_transactional() {
            self.next_offsets = self.consumer.state.valid_positions(ctx);
            Rc::make_mut(&mut self.next_offsets)
                .retain(|partition, _| records.iter().any(|it| it.partition == *partition));
            self.call_producer(TransactionCall::Begin);
        }
    }

    /// Sends a finished record to the output topic. A write to a sink happens at once, and no abort
    /// undoes it.
    pub(super) fn forward(&mut self, ctx: &mut Context, done: &ConsumerRecord) {
        let (Some(spec), Some(output)) = (&self.spec.output, &mut self.output) else { return };
        let (record, group) = (&done.record, self.consumer.state.settings.group.clone());
        let (event, source) = (record.event(), done.partition.clone());
        if let Some(sink) = spec.sink {
            ctx.observe(Observation::Txn(TxnObservation::SinkWritten {
                group,
                source,
                event,
                sink,
            }));
        }
        output.send(SendOrder {
            count: 1,
            key: record.key.clone(),
            value: record.value.clone(),
            is_tombstone: record.value.is_none(),
            origin: Some(Origin {
                event,
                size: record.size,
                value_encoding: record.value_encoding,
            }),
            ..SendOrder::default()
        });
    }

    /// Ends a poll's work. A transactional processor commits, with its offsets inside the
    /// transaction unless `offsets_outside` is set. Any other flushes, and then commits its
    /// offsets.
    pub(super) fn finish_output(&mut self) {
        self.activity = Activity::Flushing;
        let Some(output) = &mut self.output else { return };
        let Some(transactions) = &output.producer.transactions else {
            return output.is_flushing = true;
        };
        if self.spec.output.as_ref().is_some_and(|spec| !spec.offsets_outside) {
            let call = GroupCall::TxnOffsetCommit(
                self.next_offsets.clone(),
                transactions.id.clone(),
                transactions.producer,
                TransactionVersion::V2,
            );
            let mut request = self.consumer.state.request(call);
            (request.member, request.epoch) = self.consumer.state.group_metadata.clone();
            self.call_producer(TransactionCall::SendOffsets(Box::new(request)));
        }
        self.call_producer(TransactionCall::Commit);
        self.activity = Activity::CommittingTransaction;
    }

    /// Runs the producer, and moves to the next activity if the thread was waiting for it. Returns
    /// whether the thread is still inside one of the producer's methods.
    pub(super) fn await_output(&mut self, ctx: &mut Context) -> bool {
        let Some(output) = &mut self.output else { return false };
        output.run(ctx);
        let is_closing = matches!(self.activity, Activity::ClosingOutput(_) | Activity::Closing(_));
        if let Some((_, cause)) = output.thrown.take().filter(|_| !is_closing) {
            self.close(ctx, Exit::TransactionFailed, cause);
            return false;
        }
        let outside = self.spec.output.as_ref().is_some_and(|spec| spec.offsets_outside);
        match self.activity {
            Activity::ClosingOutput(exit) if output.is_closed() => {
                self.consumer.state.close(ctx, self.exit_cause.or(ctx.blame_self(ctx.now())));
                self.activity = Activity::Closing(exit);
            }
            _ if output.is_busy() && !is_closing => return true,
            Activity::Flushing if !output.producer.is_drained() => {}
            Activity::Initializing => self.activity = Activity::Polling,
            Activity::CommittingTransaction if !outside => self.activity = Activity::Polling,
            Activity::CommittingTransaction | Activity::Flushing => {
                (output.is_flushing, self.activity) = (false, Activity::CommittingAfterWork);
                self.commit(ctx, CommitKind::Sync);
            }
            _ => {}
        }
        false
    }
}
