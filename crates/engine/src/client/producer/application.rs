//! The program around a producer: it makes records at a rate or on command, on one thread.

use std::collections::VecDeque;
use std::rc::Rc;

use super::transactions::{BUFFER_EXHAUSTED, ILLEGAL_STATE};
use super::{
    Blocked, Failure, Producer, ProducerNote, ProducerState, SendFailure, TransactionCall,
};
use crate::audit::Observation;
use crate::config::Configs;
use crate::log::{KeyEncoding, Record, RecordId};
use crate::protocol::ErrorCode;
use crate::sim::{Cause, ClientCommand, Context, Countdown, Exit, Input, Timer};
use crate::txn::TxnEvent;
use crate::types::{Millis, NodeId, Text};

/// So many records in so many milliseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rate {
    pub records: u64,
    pub per: Millis,
}

#[derive(Clone, Debug, Default)]
pub struct ProducerSpec {
    pub topic: Text,
    pub rate: Rate,
    /// Used in turn. With none, records have no key.
    pub keys: Vec<Text>,
    /// The bytes that each record takes in a batch.
    pub record_size: u32,
    pub configs: Configs,
    pub bootstrap_servers: Vec<NodeId>,
}

/// Some records to send.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Send {
    pub count: u64,
    pub key: Option<Text>,
    pub value: Option<Text>,
    pub is_tombstone: bool,
    pub partition: Option<i32>,
    /// The event that a processor sends on, and its size.
    pub origin: Option<(RecordId, u32)>,
}

/// What the application has yet to do.
#[derive(Clone, Debug)]
enum Order {
    Send(Send),
    /// The last so many events.
    Resend(u64, Cause),
    /// The rest of a resend that has begun.
    Repeat(u32, Cause),
    Call(TransactionCall, Cause),
}

/// A call to `send` that has not returned.
#[derive(Clone, Debug)]
pub struct BlockedSend {
    pub record: Record,
    pub on: Blocked,
    partition: Option<i32>,
}

#[derive(Clone, Debug)]
pub struct ProducerApplication {
    pub spec: Rc<ProducerSpec>,
    pub producer: Producer,
    pub rate: Rate,
    /// When the rate was set, and how many records it has made since.
    paced: (Millis, u64),
    /// What waits behind a blocked send or call.
    backlog: VecDeque<Order>,
    pub blocked: Option<BlockedSend>,
    /// The transactional method that it is in, and its `max.block.ms`.
    pub calling: Option<(&'static str, Countdown)>,
    /// A processor gives up at the first exception, and finds it here.
    pub(crate) thrown: Option<Failure>,
    stops_at_exception: bool,
    pub(crate) is_flushing: bool,
    default_value: Text,
    is_closing: bool,
}

impl ProducerApplication {
    pub fn start(spec: Rc<ProducerSpec>, ctx: &mut Context) -> Self {
        let mut application = Self { stops_at_exception: false, ..Self::for_processor(spec, ctx) };
        application.run(ctx);
        application
    }

    pub(crate) fn for_processor(spec: Rc<ProducerSpec>, ctx: &Context) -> Self {
        let producer = Producer::new(spec.topic.clone(), &spec.configs, &spec.bootstrap_servers);
        Self {
            rate: spec.rate,
            paced: (ctx.now(), 0),
            backlog: producer
                .transactions
                .iter()
                .map(|_| Order::Call(TransactionCall::Init, None))
                .collect(),
            blocked: None,
            calling: None,
            thrown: None,
            stops_at_exception: true,
            is_flushing: false,
            default_value: "v".into(),
            is_closing: false,
            producer,
            spec,
        }
    }

    pub fn handle(&mut self, ctx: &mut Context, input: Input) {
        match input {
            Input::Command(ClientCommand::Send(send)) => self.send(send),
            Input::Command(ClientCommand::Resend(count, cause)) => {
                self.backlog.push_back(Order::Resend(count, cause))
            }
            Input::Command(ClientCommand::Transaction(call, cause)) => self.call(call, cause),
            Input::Command(ClientCommand::SetRate(rate)) => {
                (self.rate, self.paced) = (rate, (ctx.now(), 0))
            }
            Input::Stop => self.close(),
            input => self.producer.handle(ctx, input),
        }
        self.run(ctx);
        if self.is_closed() {
            ctx.exit(Exit::Stopped, None);
        }
    }

    pub(crate) fn send(&mut self, send: Send) {
        self.backlog.push_back(Order::Send(send));
    }

    pub(crate) fn call(&mut self, call: TransactionCall, cause: Cause) {
        self.backlog.push_back(Order::Call(call, cause));
    }

    pub(crate) fn close(&mut self) {
        (self.rate, self.is_closing) = (Rate::default(), true);
    }

    /// How many records it has been told to send, and has not got to.
    pub(crate) fn unsent_records(&self) -> u64 {
        let count = |order: &Order| match order {
            Order::Send(Send { count, .. }) | Order::Resend(count, _) => *count,
            Order::Repeat(count, _) => u64::from(*count),
            Order::Call(..) => 0,
        };
        self.backlog.iter().map(count).sum()
    }

    /// About how many records are in the producer's buffer.
    pub(crate) fn buffered_records(&self) -> u64 {
        self.producer.buffered_bytes / u64::from(self.spec.record_size.max(1))
    }

    /// Whether its thread is inside one of the producer's methods.
    pub(crate) fn is_busy(&self) -> bool {
        self.blocked.is_some() || self.calling.is_some()
    }

    pub(crate) fn is_closed(&self) -> bool {
        let is_over = |it: &super::TransactionManager| {
            it.pending.is_none() || it.state == ProducerState::Initializing
        };
        self.is_closing
            && !self.is_busy()
            && self.producer.is_drained()
            && self.producer.transactions.as_ref().is_none_or(is_over)
    }

    pub(crate) fn run(&mut self, ctx: &mut Context) {
        loop {
            let made = ctx.disk.records_made;
            self.work_off_backlog(ctx);
            self.producer.is_flushing = match &self.blocked {
                Some(blocked) => blocked.on == Blocked::BufferMemory,
                None => self.is_closing && self.calling.is_none() || self.is_flushing,
            };
            let buffered = self.producer.buffered_bytes;
            self.producer.poll(ctx);
            if self.finish_call(ctx) || self.abort_on_close(ctx) {
                continue;
            }
            // Polling can free the memory that a send is blocked on.
            if self.blocked.is_none()
                || made == ctx.disk.records_made && self.producer.buffered_bytes == buffered
            {
                break;
            }
        }
    }

    /// `close` sends what it holds, and then aborts a transaction that is still open.
    fn abort_on_close(&mut self, ctx: &Context) -> bool {
        let is_due = self.is_closed();
        let open = self.producer.transactions.as_mut().filter(|_| is_due);
        open.is_some_and(|it| {
            it.call(TransactionCall::Abort, ctx.blame_self(ctx.now())).is_ok()
                && it.pending.is_some()
        })
    }

    fn begin_call(&mut self, ctx: &mut Context, call: TransactionCall, cause: Cause) {
        let method = call.method();
        match self
            .producer
            .transactions
            .as_mut()
            .map_or(Err((ILLEGAL_STATE, cause)), |it| it.call(call, cause))
        {
            Ok(()) => {
                self.calling =
                    Some((method, Countdown::new(ctx.now(), self.producer.settings.max_block)));
                self.finish_call(ctx);
            }
            Err(failure) => self.on_call_failed(ctx, method, failure),
        }
    }

    /// Returns whether a transactional method has just returned or thrown.
    fn finish_call(&mut self, ctx: &mut Context) -> bool {
        let (Some((method, limit)), Some(transactions)) =
            (self.calling, &mut self.producer.transactions)
        else {
            return false;
        };
        let result = match transactions.take_result() {
            Some(result) => result,
            None if ctx.now() < limit.until => {
                self.producer.network.wake_by(ctx, limit.until);
                return false;
            }
            None => {
                let obstacle = transactions.pending.as_ref().and_then(|it| it.obstacle?.1);
                let mut brokers = self.producer.network.metadata.brokers.iter();
                Err((
                    ErrorCode::RequestTimedOut.into(),
                    obstacle.or_else(|| brokers.find_map(|&it| ctx.blame(it, limit.since))),
                ))
            }
        };
        self.calling = None;
        if let Err(failure) = result {
            self.on_call_failed(ctx, method, failure);
        }
        true
    }

    fn on_call_failed(&mut self, ctx: &mut Context, method: &'static str, (error, cause): Failure) {
        let cause = ctx.note(
            TxnEvent::CallFailed { method, error }.of(&self.producer.settings.transactional_id),
            &[cause],
        );
        ctx.observe(Observation::CallFailed { error, cause });
        self.on_thrown((error, cause));
    }

    fn on_thrown(&mut self, failure: Failure) {
        if self.stops_at_exception {
            self.thrown = Some(failure);
            self.backlog.clear();
        }
    }

    /// The next record of its rate, if that is due.
    fn paced_send(&mut self, ctx: &mut Context) -> Option<Order> {
        let (Rate { records, per }, (since, made)) = (self.rate, self.paced);
        if records == 0 {
            return None;
        }
        let due_at = since + ((made + 1) * per).div_ceil(records);
        if ctx.now() < due_at {
            ctx.wake_by(Timer::Application, due_at);
            return None;
        }
        // A thread that was paused or blocked does not make up for lost time.
        let is_late = ctx.now() > due_at;
        self.paced.1 = if is_late { (ctx.now() - since) * records / per.max(1) } else { made + 1 };
        Some(Order::Send(Send { count: 1, ..Send::default() }))
    }

    fn work_off_backlog(&mut self, ctx: &mut Context) {
        if let Some(send) = self.blocked.take() {
            self.try_send(ctx, send.record, send.partition);
        }
        while !self.is_busy()
            && let Some(order) = self.backlog.pop_front().or_else(|| self.paced_send(ctx))
        {
            match order {
                Order::Call(call, cause) => self.begin_call(ctx, call, cause),
                Order::Send(Send { count: 0, .. }) => {}
                Order::Send(send) => {
                    let record = self.make_record(ctx, &send, ctx.disk.records_made);
                    ctx.disk.records_made += 1;
                    ctx.observe(Observation::RecordMade {
                        record: record.id,
                        acks: self.producer.settings.acks,
                    });
                    if send.count > 1 {
                        self.backlog.push_front(Order::Send(Send {
                            count: send.count - 1,
                            ..send.clone()
                        }));
                    }
                    self.try_send(ctx, record, send.partition);
                    if send.origin.is_none() {
                        ctx.disk.sent.remember(ctx.disk.records_made - 1, send);
                    }
                }
                Order::Resend(count, cause) => {
                    let count = count.min(ctx.disk.sent.reach(ctx.disk.records_made).into()) as u32;
                    let cause = ctx.note(ProducerNote::Resent { count }, &[cause]);
                    self.backlog.push_front(Order::Repeat(count, cause));
                }
                Order::Repeat(0, _) => {}
                Order::Repeat(count, cause) => {
                    let serial = ctx.disk.records_made - count;
                    let send = ctx.disk.sent.of(serial);
                    let record = self.make_record(ctx, &send, serial);
                    self.backlog.push_front(Order::Repeat(count - 1, cause));
                    self.try_send(ctx, record, send.partition);
                }
            }
        }
    }

    fn try_send(&mut self, ctx: &mut Context, record: Record, partition: Option<i32>) {
        let max_block = self.producer.settings.max_block;
        match self.producer.send(ctx, &record, partition) {
            Ok(()) => {
                if let Some(&Order::Repeat(_, cause)) = self.backlog.front() {
                    self.producer.cite_resend(record.id, cause);
                }
            }
            Err(on) if ctx.now() < record.timestamp + max_block => {
                self.producer.network.wake_by(ctx, record.timestamp + max_block);
                self.blocked = Some(BlockedSend { record, on, partition });
            }
            Err(on) => {
                let error = match on {
                    Blocked::Metadata => ErrorCode::RequestTimedOut.into(),
                    Blocked::BufferMemory => BUFFER_EXHAUSTED,
                };
                self.producer.fail_unbatched(
                    ctx,
                    record.id,
                    error,
                    SendFailure::MaxBlock(max_block),
                );
            }
        }
        if let Some(failure) = self.producer.thrown.take() {
            self.on_thrown(failure);
        }
    }

    fn make_record(&self, ctx: &Context, send: &Send, serial: u32) -> Record {
        let keys = &self.spec.keys;
        Record {
            id: RecordId { producer: ctx.host(), serial },
            origin: send.origin.map(|(event, _)| event),
            key_encoding: KeyEncoding::of_serializer(&self.producer.settings.key_serializer)
                .unwrap_or_default(),
            key: send
                .key
                .clone()
                .or_else(|| keys.get(serial as usize % keys.len().max(1)).cloned()),
            value: (!send.is_tombstone)
                .then(|| send.value.as_ref().unwrap_or(&self.default_value).clone()),
            timestamp: ctx.now(),
            size: send.origin.map_or(self.spec.record_size, |(_, size)| size),
        }
    }
}
