//! A broker's request threads (`KafkaRequestHandlerPool`), which matter only on a slow disk.
//!
//! A request that writes keeps its thread until the write is done, and a log takes one write at a
//! time. Once all `num.io.threads` are waiting for the disk, requests that write nothing wait too.

use std::collections::VecDeque;

use crate::channels::ReplyTo;
use crate::ids::TopicPartition;
use crate::kernel::Context;
use crate::protocol::{GroupCall, Request, StateCall};
use crate::time::Millis;
use crate::timers::BrokerTimer;

#[derive(Clone, Debug, Hash)]
struct Queued {
    reply_to: ReplyTo,
    request: Request,
    /// When its writes end. None until they have begun.
    written_at: Option<Millis>,
}

/// The requests that the broker has read and not yet carried out, oldest first. The first few have a
/// thread each.
#[derive(Clone, Debug, Default, Hash)]
pub(super) struct RequestHandlers(VecDeque<Queued>);

impl RequestHandlers {
    pub(super) fn requests(&self) -> impl Iterator<Item = &Request> {
        self.0.iter().map(|queued| &queued.request)
    }

    pub(super) fn add(&mut self, reply_to: ReplyTo, request: Request) {
        self.0.push_back(Queued { reply_to, request, written_at: None });
    }

    /// Begins the writes that can begin, and takes out a request whose writes are done.
    pub(super) fn next_ready(
        &mut self,
        ctx: &mut Context,
        threads: u64,
    ) -> Option<(ReplyTo, Request)> {
        for index in 0..self.0.len().min(threads as usize) {
            let is_locked = |log| self.requests().take(index).flat_map(logs_of).any(|it| it == log);
            if logs_of(&self.0[index].request).any(is_locked) {
                continue;
            }
            let queued = &mut self.0[index];
            let time = writes_for(&queued.request) * ctx.disk.drive.write_time;
            let written_at = *queued.written_at.get_or_insert(ctx.now() + time);
            if written_at <= ctx.now() {
                return self.0.remove(index).map(|queued| (queued.reply_to, queued.request));
            }
            ctx.wake_by(BrokerTimer::RequestWrite, written_at);
        }
        None
    }
}

fn logs_of(request: &Request) -> impl Iterator<Item = &TopicPartition> {
    let batches = match request {
        Request::Produce(produce) => &produce.batches[..],
        _ => &[],
    };
    batches.iter().map(|batch| &batch.0)
}

/// A produce writes to each of its partitions in turn, and a coordinator to its internal topic.
fn writes_for(request: &Request) -> u64 {
    match request {
        Request::Produce(produce) => produce.batches.len() as u64,
        Request::Group(request) => {
            matches!(request.call, GroupCall::OffsetCommit(..) | GroupCall::TxnOffsetCommit(..))
                .into()
        }
        Request::ShareState(request) => (request.call == StateCall::Write).into(),
        Request::Txn(_) => 1,
        _ => 0,
    }
}
