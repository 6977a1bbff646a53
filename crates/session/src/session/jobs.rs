//! Commands that take simulated time.

use std::rc::Rc;

use highwater_engine::client::admin::{API_TIMEOUT_MS, CallId};
use highwater_engine::protocol::{AdminRequest, Response};
use highwater_engine::sim::{Action, Host, HostId, Listener, Status};
use highwater_engine::types::{Millis, NodeId, Offset};

use super::{OutputKind, REACTION_MS, Session, Waiting};
use crate::tools::{Console, EarlyReturn, Tool};
use crate::{RefusalReason, Warning};

/// A tool's JVM is not up before what the previous line began has played out.
const TOOL_START_MS: Millis = 250;
/// A real tool's successor needs about this long to start its JVM, by when brokers have caught up.
const TOOL_PAUSE_MS: Millis = 2_000;

/// How long a person watches the console consumer before going on.
const WATCH_MS: Millis = 1_000;

#[derive(Clone, Debug)]
pub enum Step {
    AwaitBoot,
    /// Its failure refuses the line.
    Request(AdminRequest),
    Tool(&'static Tool, Rc<[String]>),
    /// Until reachable brokers have applied what is committed when this begins, or for this long.
    AwaitMetadata(Millis),
    Pause(Millis),
    Stop(HostId),
    AwaitExit(HostId),
    Start(HostId),
    AwaitInSync(HostId),
    /// The console producer's whole input.
    Pipe(Rc<str>),
    /// For the console producer or consumer on this line, which goes on if it takes too long.
    AwaitTerminal(u32),
}

impl Step {
    /// Runs a step that makes calls, as far as the answers in `console` take it.
    fn run(&self, console: &mut Console) -> Result<(), EarlyReturn> {
        match self {
            Self::Tool(tool, args) => tool.run(console, args),
            Self::Request(request) => console.admin(request.clone()).map(drop),
            _ => Ok(()),
        }
    }
}

/// A `topic` or `set` line.
pub(super) fn change(request: AdminRequest) -> Vec<Step> {
    vec![Step::Request(request), Step::AwaitMetadata(API_TIMEOUT_MS), Step::Pause(REACTION_MS)]
}

#[derive(Clone, Debug)]
pub struct Job {
    pub line: u32,
    pub background: bool,
    /// The next one is last.
    steps: Vec<Step>,
    progress: Progress,
    /// What it is known to ask of the controller.
    changes: Rc<[AdminRequest]>,
}

/// How far the current step has got.
#[derive(Clone, Debug, Default)]
struct Progress {
    began: Millis,
    committed_then: Offset,
    answers: Vec<Response>,
    /// The next to be answered is last.
    calls: Vec<CallId>,
}

enum State {
    Waiting,
    Called,
    Done,
}

impl Job {
    pub fn step(&self) -> Option<&Step> {
        self.steps.last()
    }

    /// Whether it is a tool that has yet to finish its calls.
    pub fn is_cancellable(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Tool(..)))
    }

    /// Whether it has yet to hear the last answer from the cluster.
    pub fn will_call(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Tool(..) | Step::Request(_)))
    }

    pub fn changes(&self) -> &[AdminRequest] {
        &self.changes
    }

    /// Calls have deadlines of their own.
    pub fn deadline(&self) -> Option<Millis> {
        match self.step()? {
            Step::Request(_) | Step::Tool(..) => None,
            Step::AwaitMetadata(limit) | Step::Pause(limit) => Some(self.progress.began + limit),
            _ => Some(self.progress.began + API_TIMEOUT_MS),
        }
    }
}

impl Session {
    pub(super) fn begin_job(&mut self, line: u32, background: bool, mut steps: Vec<Step>) {
        // Before any answer, a step runs as far as its first call, which is not sent yet.
        let mut console = Console::new(&self.world, &[]);
        steps.iter().for_each(|step| _ = step.run(&mut console));
        let changes = console.changes.into();
        steps.reverse();
        self.jobs.push(Job { line, background, steps, progress: self.fresh_progress(), changes });
        if !background {
            self.waiting = Waiting::Foreground;
        }
    }

    pub(super) fn start_tool(
        &self,
        line: u32,
        name: &str,
        args: &[String],
        input: Option<&str>,
    ) -> Result<Vec<Step>, RefusalReason> {
        let tool = Tool::named(name)?;
        // A tool checks its command line before its first call.
        let (run, mut console) = (Step::Tool(tool, args.into()), Console::new(&self.world, &[]));
        match tool.run(&mut console, args) {
            Err(EarlyReturn::Refused(problem)) => Err(problem),
            _ if name == "kafka-console-consumer" && console.failure.is_none() => Ok(vec![
                Step::Pause(TOOL_START_MS),
                run,
                Step::AwaitTerminal(line),
                Step::Pause(WATCH_MS),
            ]),
            _ if input.is_some() && console.opening.is_some() => Ok(vec![
                Step::Pause(TOOL_START_MS),
                run,
                Step::Pipe(input.unwrap_or("").into()),
                Step::AwaitTerminal(line),
                Step::Pause(REACTION_MS),
            ]),
            Err(EarlyReturn::Call(_)) => Ok(vec![
                Step::Pause(TOOL_START_MS),
                run,
                Step::AwaitMetadata(TOOL_PAUSE_MS),
                Step::Pause(REACTION_MS),
            ]),
            _ => Ok(vec![run]),
        }
    }

    fn fresh_progress(&self) -> Progress {
        Progress {
            began: self.now(),
            committed_then: self.world.metadata().end_offset,
            ..Progress::default()
        }
    }

    /// Returns whether any job got further.
    pub(super) fn advance_jobs(&mut self) -> bool {
        let mut jobs = std::mem::take(&mut self.jobs);
        let mut progressed = false;
        jobs.retain_mut(|job| {
            // Many tools may print in one millisecond.
            if !self.check_memory() {
                progressed = true;
                return false;
            }
            match self.advance_step(job) {
                Ok(State::Waiting) => return true,
                Ok(State::Called) => {}
                Ok(State::Done) => {
                    job.steps.pop();
                    job.progress = self.fresh_progress();
                }
                Err(problem) => {
                    job.steps.clear();
                    self.fail(job, problem);
                }
            }
            progressed = true;
            !job.steps.is_empty()
        });
        self.jobs = jobs;
        progressed
    }

    fn fail(&mut self, job: &Job, problem: RefusalReason) {
        if !job.background {
            self.refuse(job.line, problem);
        } else if problem.is_timeout() {
            self.warn(job.line, vec![Warning::GaveUp(Box::new(problem))]);
        } else {
            self.print(job.line, OutputKind::Refused(problem));
        }
    }

    fn advance_step(&mut self, job: &mut Job) -> Result<State, RefusalReason> {
        let is_late = job.deadline().is_some_and(|deadline| self.now() >= deadline);
        let awaited = |is_done: bool, problem: &dyn Fn() -> RefusalReason| match is_done {
            true => Ok(State::Done),
            false if is_late => Err(problem()),
            false => Ok(State::Waiting),
        };
        let name = |host: HostId| self.world.host(host).name.to_string();
        match job.step() {
            Some(Step::Request(_) | Step::Tool(..)) => self.advance_calls(job),
            Some(Step::AwaitBoot) => {
                awaited(self.has_booted(), &|| RefusalReason::ClusterDidNotStart)
            }
            Some(Step::AwaitMetadata(_))
                if is_late || self.has_spread(job.progress.committed_then) =>
            {
                Ok(State::Done)
            }
            Some(Step::Pause(_)) if is_late => Ok(State::Done),
            Some(&Step::AwaitTerminal(line)) if is_late || self.has_terminal_settled(line) => {
                Ok(State::Done)
            }
            Some(Step::AwaitMetadata(_) | Step::Pause(_) | Step::AwaitTerminal(_)) => {
                Ok(State::Waiting)
            }
            Some(Step::Pipe(text)) => {
                self.pipe(job.line, text);
                Ok(State::Done)
            }
            Some(&Step::AwaitExit(host)) => {
                awaited(self.world.host(host).status != Status::Stopping, &|| {
                    RefusalReason::BrokerDidNotStop(name(host))
                })
            }
            Some(&Step::AwaitInSync(host)) => {
                awaited(self.is_in_sync(host), &|| RefusalReason::BrokerDidNotRejoin(name(host)))
            }
            Some(&Step::Stop(host)) => self.ensure(Action::Stop(host)),
            Some(&Step::Start(host)) => self.ensure(Action::Start(host)),
            None => Ok(State::Done),
        }
    }

    /// A refusal means that the user got there first.
    fn ensure(&mut self, action: Action) -> Result<State, RefusalReason> {
        _ = self.world.apply(action);
        Ok(State::Done)
    }

    fn advance_calls(&mut self, job: &mut Job) -> Result<State, RefusalReason> {
        let Progress { began, answers, calls, .. } = &mut job.progress;
        while let Some(&call) = calls.last() {
            let Some(result) = self.world.take_result(call) else { return Ok(State::Waiting) };
            answers.push(result.unwrap_or_else(Response::Error));
            calls.pop();
        }
        let mut console = Console::new(&self.world, answers);
        console.started_at = *began;
        let outcome = job.steps.last().map_or(Ok(()), |step| step.run(&mut console));
        let Console { text, failure, warnings, time_limit, opening, changes, .. } = console;
        job.changes = if failure.is_none() { changes.into() } else { Rc::default() };
        match outcome {
            Err(EarlyReturn::Call(requests)) => {
                for (route, request) in requests {
                    calls.push(self.world.call(route, request, *began + time_limit));
                }
                calls.reverse();
                return Ok(State::Called);
            }
            Err(EarlyReturn::Thrown(exception)) => return Err(RefusalReason::Kafka(exception)),
            Err(EarlyReturn::Refused(problem)) => return Err(problem),
            Ok(()) | Err(EarlyReturn::Exit(_)) => {}
        }
        self.tool_failure = failure.map(|failure| (job.line, failure.into()));
        if !text.is_empty() {
            self.print(job.line, OutputKind::Tool(text));
        }
        self.warn(job.line, warnings);
        if let Some(opening) = opening {
            self.open_client(job.line, opening)?;
        }
        Ok(State::Done)
    }

    /// Whether every broker is unfenced and knows it, and knows the same of the others.
    fn has_booted(&self) -> bool {
        let is_ready = |(_, host): (NodeId, &Host)| {
            let Some(server) = host.server() else { return false };
            self.world.network().is_listening(host.id, Listener::Broker)
                && self.brokers().all(|(id, _)| server.image().is_unfenced(id))
        };
        self.brokers().all(|(id, _)| self.world.metadata().is_unfenced(id))
            && self.brokers().all(is_ready)
    }

    fn has_spread(&self, offset: Offset) -> bool {
        let Some(controller) = self.active_controller().and_then(|id| self.world.node(id)) else {
            return true;
        };
        self.brokers().all(|(id, host)| {
            let is_reachable = !host.paused
                && self.world.metadata().is_unfenced(id)
                && self.world.network().is_listening(host.id, Listener::Broker)
                && !self.world.network().is_cut(host.id, controller.id);
            !is_reachable || host.server().is_none_or(|server| server.image().end_offset >= offset)
        })
    }

    /// Whether the broker's current process is serving, and in the ISR of all that it holds.
    fn is_in_sync(&self, host: HostId) -> bool {
        let (metadata, id) =
            (self.world.metadata(), self.world.host(host).node_id().unwrap_or_default());
        let mut partitions = metadata.topics.values().flat_map(|topic| &topic.partitions);
        self.world.network().is_listening(host, Listener::Broker)
            && metadata.is_active(id)
            && partitions.all(|state| state.isr.contains(&id) || !state.replicas.contains(&id))
    }
}
