//! The program around a consumer: poll, work, commit, and again.

use std::collections::VecDeque;
use std::rc::Rc;

use super::handlers::Handlers;
use super::{CommitKind, CommitResult, Consumer, ConsumerRecord, OutputSpec, Printing};
use crate::audit::{GroupObservation, Progress};
use crate::client::ClientError;
use crate::client::producer::ProducerApplication;
use crate::config::Configs;
use crate::group::GroupEvent;
use crate::protocol::{AcknowledgeType, CommittedOffset, ErrorCode, Offsets};
use crate::sim::{Cause, ClientCommand, Context, Exit, Input, Lane, Timer};
use crate::types::{Millis, NodeId, Offset, Text, TopicPartition};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    Topics(Vec<Text>),
    Assign(Vec<TopicPartition>),
}

/// When the application commits. Auto-commit is a config, and goes with `Never`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommitStyle {
    Never,
    /// `commitSync`, before each poll's work.
    Before,
    After,
    /// `commitSync` of the offset after the last record, which leaves a marker behind it uncommitted.
    LastRecord,
    Async,
    /// `commitAsync`; if it fails, the same offsets again after this long, whatever came since.
    AsyncRetry(Millis),
    /// `commitAsync`, up to the first record whose work is not finished.
    Finished,
    /// A share consumer, and what it says of each record. With none it takes one batch and stops.
    Acknowledge(Option<AcknowledgeType>),
}

#[derive(Clone, Debug)]
pub struct ConsumerSpec {
    pub source: Source,
    /// The time that each record takes.
    pub work: Millis,
    pub commit: CommitStyle,
    /// Threads that work while polling goes on. With none, the polling thread does the work.
    pub handlers: u32,
    /// What makes it a processor.
    pub output: Option<OutputSpec>,
    /// With `group.id` and `enable.auto.commit` as they are meant.
    pub configs: Configs,
    pub bootstrap_servers: Vec<NodeId>,
    /// Only the console consumer has this.
    pub printing: Option<Printing>,
}

impl ConsumerSpec {
    pub fn is_share(&self) -> bool {
        matches!(self.commit, CommitStyle::Acknowledge(_))
    }
}

/// What the polling thread is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    Polling,
    CommittingBeforeWork,
    Working,
    CommittingAfterWork,
    /// It has records, and will neither work nor poll again.
    Stuck,
    /// A processor is in `initTransactions`, and has not polled yet.
    Initializing,
    /// A processor without transactions waits for its sends to be acknowledged.
    Flushing,
    CommittingTransaction,
    ClosingOutput(Exit),
    Closing(Exit),
}

#[derive(Clone, Debug)]
pub struct ConsumerApplication {
    pub spec: Rc<ConsumerSpec>,
    pub consumer: Consumer,
    pub activity: Activity,
    pub handlers: Handlers,
    /// A processor's producer.
    pub output: Option<Box<ProducerApplication>>,
    /// What a transaction or `LastRecord` is to commit for this poll.
    pub next_offsets: Offsets,
    /// Failed commits, each with when it goes again and why.
    retries: VecDeque<(Millis, Offsets, Cause)>,
    has_uncommitted_work: bool,
    /// What the next poll accepts, where acknowledgement is implicit.
    unacknowledged: Vec<(TopicPartition, Offset)>,
    is_stopping: bool,
    printing: Option<Printing>,
    pub(super) exit_cause: Cause,
}

impl ConsumerApplication {
    pub fn start(spec: Rc<ConsumerSpec>, ctx: &mut Context) -> Self {
        let output = spec
            .output
            .as_ref()
            .map(|it| Box::new(ProducerApplication::for_processor(it.producer.clone(), ctx)));
        let mut consumer = Consumer::new(ctx, &spec);
        let mut application = Self {
            printing: spec.printing.map(|it| it.start(ctx, &mut consumer)),
            consumer,
            activity: if output.is_some() { Activity::Initializing } else { Activity::Polling },
            output,
            next_offsets: Offsets::default(),
            handlers: Handlers { work: spec.work, ..Handlers::default() },
            retries: VecDeque::new(),
            has_uncommitted_work: false,
            unacknowledged: Vec::new(),
            is_stopping: false,
            exit_cause: None,
            spec,
        };
        while application.step(ctx) {}
        application
    }

    pub fn handle(&mut self, ctx: &mut Context, input: Input) {
        match input {
            Input::Command(ClientCommand::SetWork(work)) => self.handlers.work = work,
            Input::Stop => self.is_stopping = true,
            Input::Connected(channel)
            | Input::Disconnected { channel, .. }
            | Input::Response(channel, _)
                if channel.lane == Lane::Producer =>
            {
                if let Some(output) = &mut self.output {
                    output.producer.handle(ctx, input);
                }
            }
            input => self.consumer.handle(ctx, input),
        }
        while self.step(ctx) {}
    }

    /// Returns whether the thread has more to do at once.
    fn step(&mut self, ctx: &mut Context) -> bool {
        let before = self.activity;
        let is_blocked = self.await_output(ctx);
        if self.activity != before {
            return true;
        }
        // A processor's consumer is not in use until its producer is ready.
        let is_unused = before == Activity::Initializing
            || matches!(before, Activity::ClosingOutput(_)) && self.consumer.away.is_none();
        if before != Activity::Polling && !is_unused {
            self.consumer.advance(ctx);
        }
        match before {
            _ if is_blocked => {}
            Activity::Working if self.output.is_some() => {
                if self.work(ctx) {
                    return true;
                }
                if self.handlers.len() == 0 {
                    self.finish_output();
                }
            }
            Activity::Polling | Activity::Stuck if self.is_stopping => {
                self.close(ctx, Exit::Stopped, ctx.blame_self(ctx.now()))
            }
            Activity::Polling if self.printing.is_some_and(|it| it.left == Some(0)) => {
                self.close(ctx, Exit::Stopped, None)
            }
            Activity::Polling => return self.poll(ctx),
            Activity::Working => {
                self.work(ctx);
                if self.spec.handlers > 0 || self.handlers.len() == 0 {
                    self.commit_after_work(ctx);
                }
            }
            Activity::Closing(exit) if self.consumer.is_closed(ctx) => {
                ctx.exit(exit, self.exit_cause)
            }
            _ => {}
        }
        self.take_commit_results(ctx);
        self.activity != before
    }

    fn poll(&mut self, ctx: &mut Context) -> bool {
        self.work(ctx);
        self.commit_in_background(ctx);
        // It goes on polling, to stay in the group, but takes no more than the handlers can hold.
        self.consumer.is_paused = self.handlers.len() >= self.consumer.settings.max_poll_records;
        for (partition, offset) in std::mem::take(&mut self.unacknowledged) {
            self.consumer.acknowledge(ctx, partition, offset, AcknowledgeType::Accept);
        }
        let mut polled = self.consumer.poll(ctx);
        if polled.as_ref().is_ok_and(VecDeque::is_empty)
            && self.printing.is_some_and(|it| it.has_timed_out(ctx))
        {
            polled = Err((ErrorCode::RequestTimedOut.into(), None));
        }
        let owned = &self.consumer.positions;
        self.handlers.waiting.retain(|record| owned.contains_key(&record.partition));
        match polled {
            Ok(records) if records.is_empty() => self.take_commit_results(ctx),
            Ok(records) => {
                if self.spec.commit == CommitStyle::LastRecord {
                    let next = |it: &ConsumerRecord| {
                        (
                            it.partition.clone(),
                            CommittedOffset {
                                offset: it.offset + 1,
                                leader_epoch: Some(it.leader_epoch),
                                at: ctx.now(),
                            },
                        )
                    };
                    self.next_offsets = Rc::new(records.iter().map(next).collect());
                }
                self.begin_transaction(ctx, &records);
                self.handlers.waiting.extend(records);
                self.activity = Activity::Working;
                if self.spec.commit == CommitStyle::Before {
                    self.activity = Activity::CommittingBeforeWork;
                    self.commit(ctx, CommitKind::Sync);
                } else if self.spec.commit == CommitStyle::Acknowledge(None) {
                    self.activity = Activity::Stuck;
                }
            }
            Err((error, cause)) => {
                let cause = self.consumer.note(ctx, GroupEvent::PollThrew(error), cause);
                self.see(ctx, error, cause);
                self.close(ctx, Exit::PollThrew, cause);
            }
        }
        self.activity != Activity::Polling
    }

    /// Returns whether it stopped to let a processor's `send` go first.
    fn work(&mut self, ctx: &mut Context) -> bool {
        while let Some(done) = self.handlers.next_finished(ctx, self.spec.handlers.max(1)) {
            if let Some(printing) = &mut self.printing {
                printing.print(ctx, &mut self.consumer, done.clone());
            }
            let (partition, offset) = (done.partition.clone(), done.offset);
            let finished = Progress::Finished { offset, record: done.record.id };
            ctx.observe(finished.of(&self.consumer.settings.group, &partition, done.topic_id));
            self.send_on(ctx, &done);
            match self.spec.commit {
                CommitStyle::Acknowledge(Some(how))
                    if &*self.consumer.settings.acknowledgement_mode == "explicit" =>
                {
                    self.consumer.acknowledge(ctx, partition, offset, how)
                }
                CommitStyle::Acknowledge(_) => self.unacknowledged.push((partition, offset)),
                _ => {}
            }
            self.has_uncommitted_work = true;
            if self.output.is_some() {
                return true;
            }
        }
        false
    }

    pub(super) fn commit(&mut self, ctx: &mut Context, kind: CommitKind) {
        self.consumer.commit(ctx, kind, self.consumer.consumed(ctx), None);
    }

    fn commit_after_work(&mut self, ctx: &mut Context) {
        self.activity = Activity::Polling;
        match self.spec.commit {
            CommitStyle::After => {
                self.activity = Activity::CommittingAfterWork;
                self.commit(ctx, CommitKind::Sync);
            }
            CommitStyle::LastRecord => {
                self.activity = Activity::CommittingAfterWork;
                self.consumer.commit(ctx, CommitKind::Sync, self.next_offsets.clone(), None);
            }
            CommitStyle::Async | CommitStyle::AsyncRetry(_) => self.commit(ctx, CommitKind::Async),
            _ => self.commit_in_background(ctx),
        }
    }

    fn commit_in_background(&mut self, ctx: &mut Context) {
        while let Some((_, offsets, cause)) = self.retries.pop_front_if(|it| it.0 <= ctx.now()) {
            self.consumer.commit(ctx, CommitKind::Async, offsets, cause);
        }
        if let Some((due, ..)) = self.retries.front() {
            ctx.wake_by(Timer::Application, *due);
        }
        if std::mem::take(&mut self.has_uncommitted_work)
            && self.spec.commit == CommitStyle::Finished
        {
            let mut offsets = self.consumer.consumed(ctx);
            for record in self.handlers.unfinished() {
                let commit = Rc::make_mut(&mut offsets).get_mut(&record.partition);
                if let Some(commit) = commit.filter(|commit| commit.offset > record.offset) {
                    (commit.offset, commit.leader_epoch) =
                        (record.offset, Some(record.leader_epoch));
                }
            }
            self.consumer.commit(ctx, CommitKind::Async, offsets, None);
        }
    }

    fn take_commit_results(&mut self, ctx: &mut Context) {
        for CommitResult { kind, offsets, failure } in self.consumer.take_commit_results() {
            match (kind, self.spec.commit, failure) {
                (CommitKind::Sync, ..) => {
                    failure.into_iter().for_each(|(error, cause)| self.see(ctx, error, cause));
                    self.activity = match self.activity {
                        Activity::CommittingBeforeWork => Activity::Working,
                        _ => Activity::Polling,
                    };
                }
                (_, CommitStyle::AsyncRetry(delay), Some((_, cause))) => {
                    self.retries.push_back((ctx.now() + delay.max(1), offsets, cause));
                    ctx.wake_by(Timer::Application, ctx.now() + delay);
                }
                _ => {}
            }
        }
    }

    fn see(&self, ctx: &mut Context, error: ClientError, cause: Cause) {
        self.consumer.observe(ctx, GroupObservation::Failed { error, cause });
    }

    /// What the handlers have not finished is abandoned.
    pub(super) fn close(&mut self, ctx: &mut Context, exit: Exit, cause: Cause) {
        self.handlers = Handlers::default();
        if let Some(output) = &mut self.output {
            output.close();
            self.activity = Activity::ClosingOutput(exit);
        } else {
            self.consumer.close(ctx, cause);
            self.activity = Activity::Closing(exit);
        }
        self.exit_cause = cause.filter(|_| exit != Exit::Stopped);
    }
}
