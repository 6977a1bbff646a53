//! The program around a consumer: poll, work, commit, and again.

use std::collections::VecDeque;
use std::rc::Rc;

use super::commits::{CommitKind, CommitResult};
use super::unreadable::PollException;
use super::{Consumer, Handlers};
use crate::actions::ClientCommand;
use crate::channels::Lane;
use crate::errors::{ClientError, ErrorCode};
use crate::ids::{Cause, Offset, TopicPartition};
use crate::internal_topics::{CommittedOffset, Offsets};
use crate::kernel::{Context, Input};
use crate::notes::{Exit, GroupEvent};
use crate::observations::{GroupObservation, Progress};
use crate::protocol::{AcknowledgeType, ConsumerRecord};
use crate::roles::client::producer::ProducerApplication;
use crate::specs::{CommitStyle, ConsumerSpec, Printing};
use crate::time::{Countdown, Millis};
use crate::timers::Timer;

/// What the polling thread is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Activity {
    Polling,
    /// Blocked in `commitSync`, with records still to work on.
    CommittingBeforeWork,
    Working,
    /// Blocked in `commitSync`, and will poll next.
    CommittingAfterWork,
    /// It has caught an exception from `poll`, and pauses before it polls again.
    Sleeping(Countdown),
    /// A share consumer that holds records, and will neither work nor poll again.
    Stuck,
    /// A processor is in `initTransactions`, and has not polled yet.
    Initializing,
    /// A processor without transactions waits for its sends to be acknowledged.
    Flushing,
    CommittingTransaction,
    /// A processor is closing its producer, and will close its consumer next.
    ClosingOutput(Exit),
    Closing(Exit),
}

/// A failed `commitAsync` that the application will repeat, with the same offsets.
#[derive(Clone, Debug, Hash)]
struct CommitRetry {
    due_at: Millis,
    offsets: Offsets,
    cause: Cause,
}

/// An application with one polling thread. With an `output` it is a processor, which sends each
/// record on to another topic.
#[derive(Clone, Debug, Hash)]
pub struct ConsumerApplication {
    pub spec: Rc<ConsumerSpec>,
    pub consumer: Consumer,
    pub activity: Activity,
    pub handlers: Handlers,
    /// A processor's producer.
    pub output: Option<Box<ProducerApplication>>,
    /// The offsets that a transaction, or `CommitStyle::LastRecord`, will commit for this poll.
    pub next_offsets: Offsets,
    /// The last `poll` threw for a record, and the application has not passed over it.
    pub(crate) is_at_unreadable: bool,
    retries: VecDeque<CommitRetry>,
    has_uncommitted_work: bool,
    /// A share consumer's finished records, which the next poll accepts implicitly.
    unacknowledged: Vec<(TopicPartition, Offset)>,
    is_stopping: bool,
    printing: Option<Printing>,
    pub(super) exit_cause: Cause,
}

impl ConsumerApplication {
    pub(crate) fn start(spec: Rc<ConsumerSpec>, ctx: &mut Context) -> Self {
        let output = spec
            .output
            .as_ref()
            .map(|it| Box::new(ProducerApplication::for_processor(it.producer.clone(), ctx)));
        let mut consumer = Consumer::new(ctx, &spec);
        let mut application = Self {
            printing: spec.printing.clone().map(|it| it.start(ctx, &mut consumer.state)),
            consumer,
            activity: if output.is_some() { Activity::Initializing } else { Activity::Polling },
            output,
            next_offsets: Offsets::default(),
            handlers: Handlers { work: spec.work, ..Handlers::default() },
            is_at_unreadable: false,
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

    pub(crate) fn handle(&mut self, ctx: &mut Context, input: Input) {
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

    /// Moves the polling thread on by one activity. Returns whether it has more to do at once.
    fn step(&mut self, ctx: &mut Context) -> bool {
        let before = self.activity;
        let is_blocked = self.await_output(ctx);
        if self.activity != before {
            return true;
        }
        // A processor's consumer is not in use until its producer is ready.
        let is_unused = before == Activity::Initializing
            || matches!(before, Activity::ClosingOutput(_))
                && self.consumer.state.poll_timer.is_none();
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
            Activity::Polling | Activity::Stuck | Activity::Sleeping(_) if self.is_stopping => {
                self.close(ctx, Exit::Stopped, ctx.blame_self(ctx.now()))
            }
            Activity::Polling if self.printing.as_ref().is_some_and(|it| it.left == Some(0)) => {
                self.close(ctx, Exit::Stopped, None)
            }
            Activity::Polling => return self.poll(ctx),
            Activity::Sleeping(pause) => {
                self.work(ctx);
                self.sleep(ctx, pause);
            }
            Activity::Working => {
                self.work(ctx);
                if self.spec.handlers > 0 || self.handlers.len() == 0 {
                    self.commit_after_work(ctx);
                }
            }
            Activity::Closing(exit) if self.consumer.state.is_closed(ctx) => {
                ctx.exit(exit, self.exit_cause)
            }
            _ => {}
        }
        self.take_commit_results(ctx);
        self.note_commit_ahead_of_work(ctx);
        self.activity != before
    }

    /// Polls, and starts on any records that come. Returns whether there is more to do at once.
    fn poll(&mut self, ctx: &mut Context) -> bool {
        self.work(ctx);
        self.commit_in_background(ctx);
        // When the handlers are full, the application pauses its partitions. It still polls, to
        // stay in the group.
        self.consumer.state.is_paused =
            self.handlers.len() >= self.consumer.state.settings.max_poll_records;
        for (partition, offset) in std::mem::take(&mut self.unacknowledged) {
            self.consumer.acknowledge(partition, offset, AcknowledgeType::Accept);
        }
        self.consumer.state.takes_runs =
            self.handlers.work == 0 && self.printing.is_none() && self.output.is_none();
        let mut polled = self.consumer.poll(ctx);
        if polled.as_ref().is_ok_and(VecDeque::is_empty)
            && self.printing.as_ref().is_some_and(|it| it.has_timed_out(ctx))
        {
            polled = Err(PollException::Other(ErrorCode::RequestTimedOut.into(), None));
        }
        self.note_commit_ahead_of_work(ctx);
        let owned = &self.consumer.state.positions;
        self.handlers.waiting.retain(|record| owned.contains_key(&record.partition));
        match polled {
            Ok(records) if records.is_empty() => self.take_commit_results(ctx),
            Ok(records) => {
                if self.spec.commit == CommitStyle::LastRecord {
                    let next = |it: &ConsumerRecord| {
                        (
                            it.partition.clone(),
                            CommittedOffset {
                                offset: it.end_offset(),
                                leader_epoch: Some(it.leader_epoch),
                                at: ctx.now(),
                                metadata: None,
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
            Err(PollException::Unreadable(record)) => {
                self.on_unreadable(ctx, &record);
                return true;
            }
            Err(PollException::Other(error, cause)) => {
                let cause = self.consumer.state.note(ctx, GroupEvent::PollThrew(error), cause);
                self.observe_exception(ctx, error, cause);
                self.close(ctx, Exit::PollThrew, cause);
            }
        }
        self.activity != Activity::Polling
    }

    /// Finishes the records whose work has ended. A processor stops after each, because the `send`
    /// that follows may block. Returns whether it stopped for that reason.
    fn work(&mut self, ctx: &mut Context) -> bool {
        while let Some(done) = self.handlers.next_finished(ctx, self.spec.handlers.max(1)) {
            if let Some(printing) = &mut self.printing {
                printing.print(
                    ctx,
                    &mut self.consumer.state,
                    done.clone(),
                    &mut self.handlers.waiting,
                );
            }
            let (partition, offset) = (done.partition.clone(), done.offset);
            let finished =
                Progress::Finished { offsets: offset..done.end_offset(), record: done.record.id };
            ctx.observe(finished.of(
                &self.consumer.state.settings.group,
                &partition,
                done.topic_id,
            ));
            self.forward(ctx, &done);
            let state = &mut self.consumer.state;
            if state.offset_store.as_ref().is_some_and(|store| !store.is_automatic) {
                state.store_offset(&partition, done.end_offset(), done.leader_epoch);
            }
            match self.spec.commit {
                CommitStyle::Acknowledge(Some(how))
                    if &*self.consumer.state.settings.acknowledgement_mode == "explicit" =>
                {
                    self.consumer.acknowledge(partition, offset, how)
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

    /// Commits the positions, as `commitSync()` and `commitAsync()` do without arguments.
    pub(super) fn commit(&mut self, ctx: &mut Context, kind: CommitKind) {
        self.consumer.state.commit(ctx, kind, self.consumer.state.consumed(ctx), None);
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
                self.consumer.state.commit(ctx, CommitKind::Sync, self.next_offsets.clone(), None);
            }
            CommitStyle::Async | CommitStyle::AsyncRetry(_) => self.commit(ctx, CommitKind::Async),
            _ => self.commit_in_background(ctx),
        }
    }

    /// Makes the commits that do not block: retries that are due, and `CommitStyle::Finished`.
    fn commit_in_background(&mut self, ctx: &mut Context) {
        while let Some(retry) = self.retries.pop_front_if(|it| it.due_at <= ctx.now()) {
            self.consumer.state.commit(ctx, CommitKind::Async, retry.offsets, retry.cause);
        }
        if let Some(retry) = self.retries.front() {
            ctx.wake_by(Timer::Application, retry.due_at);
        }
        if std::mem::take(&mut self.has_uncommitted_work)
            && self.spec.commit == CommitStyle::Finished
        {
            let mut offsets = self.consumer.state.valid_positions(ctx);
            for record in self.handlers.unfinished() {
                let commit = Rc::make_mut(&mut offsets).get_mut(&record.partition);
                if let Some(commit) = commit.filter(|commit| commit.offset > record.offset) {
                    (commit.offset, commit.leader_epoch) =
                        (record.offset, Some(record.leader_epoch));
                }
            }
            self.consumer.state.commit(ctx, CommitKind::Async, offsets, None);
        }
    }

    fn take_commit_results(&mut self, ctx: &mut Context) {
        for CommitResult { kind, offsets, failure } in self.consumer.state.take_commit_results() {
            match (kind, self.spec.commit, failure) {
                (CommitKind::Sync, ..) => {
                    failure
                        .into_iter()
                        .for_each(|(error, cause)| self.observe_exception(ctx, error, cause));
                    self.activity = match self.activity {
                        Activity::CommittingBeforeWork => Activity::Working,
                        _ => Activity::Polling,
                    };
                }
                (_, CommitStyle::AsyncRetry(delay), Some((_, cause))) => {
                    let due_at = ctx.now() + delay.max(1);
                    self.retries.push_back(CommitRetry { due_at, offsets, cause });
                    ctx.wake_by(Timer::Application, ctx.now() + delay);
                }
                _ => {}
            }
        }
    }

    /// Records that the application has caught an exception.
    pub(super) fn observe_exception(&self, ctx: &mut Context, error: ClientError, cause: Cause) {
        self.consumer.state.observe(ctx, GroupObservation::Failed { error, cause });
    }

    /// Starts to shut down, and abandons the records that the handlers have not finished.
    pub(super) fn close(&mut self, ctx: &mut Context, exit: Exit, cause: Cause) {
        if let Some(output) = &mut self.output {
            output.close();
            self.activity = Activity::ClosingOutput(exit);
        } else {
            self.consumer.state.close(ctx, cause);
            self.activity = Activity::Closing(exit);
        }
        self.note_commit_ahead_of_work(ctx);
        self.handlers = Handlers::default();
        self.exit_cause = cause.filter(|_| exit != Exit::Stopped);
    }
}
