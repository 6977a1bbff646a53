//! The program around a producer: it makes records at a rate or on command, on one thread.

use std::collections::VecDeque;
use std::rc::Rc;

use super::transactions::{BUFFER_EXHAUSTED, Failure, ILLEGAL_STATE};
use super::{Blocked, Producer, ProducerRecord, TransactionManagerState};
use crate::actions::{ClientCommand, SendOrder, TransactionCall};
use crate::config::{Codec, TimestampType};
use crate::errors::{ErrorCode, LocalError};
use crate::ids::{Cause, Text};
use crate::kernel::{Context, Input};
use crate::log::{Encoding, Record, RecordId};
use crate::notes::{Exit, ProducerNote, SendFailure, TxnEvent};
use crate::observations::Observation;
use crate::specs::{ProducerSpec, Rate};
use crate::time::{Countdown, Millis, Timestamp};
use crate::timers::Timer;

/// What the application has yet to do.
#[derive(Clone, Debug, Hash)]
enum PendingWork {
    Send(SendOrder),
    /// Send this many of the latest records again, as an application's own retry would.
    Resend(u64, Cause),
    /// A resend that has begun, and how many of its records are left.
    Repeat(u32, Cause),
    Call(TransactionCall, Cause),
}

/// A call to `send` that has not returned.
#[derive(Clone, Debug, Hash)]
pub struct BlockedSend {
    pub record: ProducerRecord,
    pub on: Blocked,
    /// When `send` was called, which `max.block.ms` counts from.
    pub since: Millis,
}

/// An application with one thread, which calls the producer's methods one after another.
#[derive(Clone, Debug, Hash)]
pub struct ProducerApplication {
    pub spec: Rc<ProducerSpec>,
    pub producer: Producer,
    pub rate: Rate,
    /// When the rate was set, and how many records have been due since.
    paced: (Millis, u64),
    /// Work that waits for the thread, which may be blocked in a send or a transactional call.
    backlog: VecDeque<PendingWork>,
    pub blocked: Option<BlockedSend>,
    /// The transactional method that the thread is in, and that call's `max.block.ms`.
    pub blocked_call: Option<(&'static str, Countdown)>,
    /// The exception that stopped a processor's work, until the processor takes it.
    pub(crate) thrown: Option<Failure>,
    /// A processor drops its backlog at the first exception. A plain producer carries on.
    stops_at_exception: bool,
    pub(crate) is_flushing: bool,
    default_value: Text,
    is_closing: bool,
}

impl ProducerApplication {
    pub(crate) fn start(spec: Rc<ProducerSpec>, ctx: &mut Context) -> Self {
        let mut application = Self { stops_at_exception: false, ..Self::for_processor(spec, ctx) };
        application.run(ctx);
        application
    }

    /// The output side of a processor. It does nothing until the processor calls `run`.
    pub(crate) fn for_processor(spec: Rc<ProducerSpec>, ctx: &Context) -> Self {
        let producer = Producer::new(&spec);
        Self {
            rate: spec.rate,
            paced: (ctx.now(), 0),
            backlog: producer
                .transactions
                .iter()
                .map(|_| PendingWork::Call(TransactionCall::Init, None))
                .collect(),
            blocked: None,
            blocked_call: None,
            thrown: None,
            stops_at_exception: true,
            is_flushing: false,
            default_value: "v".into(),
            is_closing: false,
            producer,
            spec,
        }
    }

    pub(crate) fn handle(&mut self, ctx: &mut Context, input: Input) {
        match input {
            Input::Command(ClientCommand::Send(send)) => self.send(send),
            Input::Command(ClientCommand::Resend(count, cause)) => {
                self.backlog.push_back(PendingWork::Resend(count, cause))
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

    pub(crate) fn send(&mut self, send: SendOrder) {
        self.backlog.push_back(PendingWork::Send(send));
    }

    pub(crate) fn call(&mut self, call: TransactionCall, cause: Cause) {
        self.backlog.push_back(PendingWork::Call(call, cause));
    }

    pub(crate) fn close(&mut self) {
        (self.rate, self.is_closing) = (Rate::default(), true);
    }

    /// How many records the application has been told to send, and has not yet passed to `send`.
    pub(crate) fn unsent_records(&self) -> u64 {
        let count = |order: &PendingWork| match order {
            PendingWork::Send(SendOrder { count, .. }) | PendingWork::Resend(count, _) => *count,
            PendingWork::Repeat(count, _) => u64::from(*count),
            PendingWork::Call(..) => 0,
        };
        self.backlog.iter().map(count).sum()
    }

    /// About how many records are in the producer's buffer.
    pub(crate) fn buffered_records(&self) -> u64 {
        let stored = self.producer.buffered_bytes / u64::from(self.spec.record_size.max(1));
        match self.producer.settings.codec {
            Codec::None => stored,
            _ => stored * u64::from(self.spec.compression_ratio.hundredths) / 100,
        }
    }

    /// Whether the thread is blocked inside one of the producer's methods.
    pub(crate) fn is_busy(&self) -> bool {
        self.blocked.is_some() || self.blocked_call.is_some()
    }

    /// Whether `close` was called and has nothing left to wait for.
    pub(crate) fn is_closed(&self) -> bool {
        let is_over = |it: &super::TransactionManager| {
            it.pending.is_none() || it.state == TransactionManagerState::Initializing
        };
        self.is_closing
            && !self.is_busy()
            && self.producer.is_drained()
            && self.producer.transactions.as_ref().is_none_or(is_over)
    }

    /// Runs the application's thread and the producer's in turn, until neither can go on.
    pub(crate) fn run(&mut self, ctx: &mut Context) {
        loop {
            let made = ctx.disk.records_made;
            self.work_off_backlog(ctx);
            self.producer.is_flushing = match &self.blocked {
                Some(blocked) => blocked.on == Blocked::BufferMemory,
                None => self.is_closing && self.blocked_call.is_none() || self.is_flushing,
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

    /// Aborts a transaction that is still open once `close` has sent the last batch. Returns
    /// whether an abort began.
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
        let started = match &mut self.producer.transactions {
            Some(transactions) => transactions.call(call, cause),
            None if self.producer.librdkafka.is_some() => {
                Err((LocalError::NotConfigured.into(), cause))
            }
            None => Err((ILLEGAL_STATE, cause)),
        };
        match started {
            Ok(()) => {
                self.blocked_call =
                    Some((method, Countdown::new(ctx.now(), self.producer.settings.max_block)));
                self.finish_call(ctx);
            }
            Err(failure) => self.on_call_failed(ctx, method, failure),
        }
    }

    /// Returns whether a transactional method has just returned or thrown.
    fn finish_call(&mut self, ctx: &mut Context) -> bool {
        let (Some((method, limit)), Some(transactions)) =
            (self.blocked_call, &mut self.producer.transactions)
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
                let last_error = transactions.pending.as_ref().and_then(|it| it.last_error?.1);
                let mut brokers = self.producer.network.metadata.brokers.iter();
                Err((
                    transactions.either(ErrorCode::RequestTimedOut.into(), LocalError::TimedOut),
                    last_error.or_else(|| brokers.find_map(|&it| ctx.blame(it, limit.since))),
                ))
            }
        };
        self.blocked_call = None;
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

    /// A send of one record, if the steady rate makes one due.
    fn paced_send(&mut self, ctx: &mut Context) -> Option<PendingWork> {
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
        Some(PendingWork::Send(SendOrder { count: 1, ..SendOrder::default() }))
    }

    /// Retries a blocked send, and then works until the thread blocks or has nothing to do.
    fn work_off_backlog(&mut self, ctx: &mut Context) {
        if let Some(send) = self.blocked.take() {
            self.try_send(ctx, send.record, send.since);
        }
        while !self.is_busy()
            && let Some(order) = self.backlog.pop_front().or_else(|| self.paced_send(ctx))
        {
            match order {
                PendingWork::Call(call, cause) => self.begin_call(ctx, call, cause),
                PendingWork::Send(SendOrder { count: 0, .. }) => {}
                PendingWork::Send(send) => {
                    let record = self.make_record(ctx, &send, ctx.disk.records_made);
                    ctx.disk.records_made += 1;
                    ctx.observe(Observation::RecordMade {
                        record: record.record.id,
                        acks: self.producer.settings.acks,
                    });
                    if send.count > 1 {
                        self.backlog.push_front(PendingWork::Send(SendOrder {
                            count: send.count - 1,
                            ..send.clone()
                        }));
                    }
                    self.try_send(ctx, record, ctx.now());
                    if send.origin.is_none() {
                        ctx.disk.sent.remember(ctx.disk.records_made - 1, send);
                    }
                }
                PendingWork::Resend(count, cause) => {
                    let count = count.min(ctx.disk.sent.reach(ctx.disk.records_made).into()) as u32;
                    let cause = ctx.note(ProducerNote::Resent { count }, &[cause]);
                    self.backlog.push_front(PendingWork::Repeat(count, cause));
                }
                PendingWork::Repeat(0, _) => {}
                PendingWork::Repeat(count, cause) => {
                    let serial = ctx.disk.records_made - count;
                    let send = ctx.disk.sent.of(serial);
                    let record = self.make_record(ctx, &send, serial);
                    self.backlog.push_front(PendingWork::Repeat(count - 1, cause));
                    self.try_send(ctx, record, ctx.now());
                }
            }
        }
    }

    /// Calls `send`. If that blocks, the record waits until `max.block.ms` is over, and then fails.
    fn try_send(&mut self, ctx: &mut Context, record: ProducerRecord, since: Millis) {
        let max_block = self.producer.settings.max_block;
        match self.producer.send(ctx, &record) {
            Ok(()) => {
                if let Some(&PendingWork::Repeat(_, cause)) = self.backlog.front() {
                    self.producer.cite_resend(record.record.id, cause);
                }
            }
            Err(on) if ctx.now() < since + max_block => {
                self.producer.network.wake_by(ctx, since + max_block);
                self.blocked = Some(BlockedSend { record, on, since });
            }
            Err(on) => {
                let error = match on {
                    Blocked::Metadata => ErrorCode::RequestTimedOut.into(),
                    Blocked::BufferMemory => BUFFER_EXHAUSTED,
                };
                self.producer.fail_unbatched(ctx, &record, error, SendFailure::MaxBlock(max_block));
            }
        }
        if let Some(failure) = self.producer.thrown.take() {
            self.on_thrown(failure);
        }
    }

    fn make_record(&self, ctx: &Context, send: &SendOrder, serial: u32) -> ProducerRecord {
        let in_turn = |texts: &[Text]| texts.get(serial as usize % texts.len().max(1)).cloned();
        let settings = &self.producer.settings;
        let encoding = Encoding::of_serializer(&settings.value_serializer).unwrap_or_default();
        let (value, value_encoding) = match (&send.value, send.origin) {
            (Some(value), Some(origin)) => (value.clone(), origin.value_encoding),
            (Some(value), None) => (value.clone(), Some(encoding)),
            (None, _) if encoding == Encoding::Utf8 => (self.default_value.clone(), None),
            // An application that sends numbers counts its records.
            (None, _) => (serial.to_string().into(), Some(encoding)),
        };
        let record = Record {
            id: RecordId { producer: ctx.host(), serial },
            origin: send.origin.map(|origin| origin.event),
            key: send.key.clone().or_else(|| in_turn(&self.spec.keys)),
            key_encoding: Encoding::of_serializer(&settings.key_serializer).unwrap_or_default(),
            value: (!send.is_tombstone).then_some(value),
            value_encoding,
            timestamp: send.timestamp.unwrap_or(ctx.now()) as Timestamp,
            timestamp_type: TimestampType::CreateTime,
            size: send.origin.map_or(self.spec.record_size, |origin| origin.size),
        };
        let topic = send.topic.clone().or_else(|| in_turn(&self.spec.topics)).unwrap_or_default();
        ProducerRecord { topic, partition: send.partition, record }
    }
}
