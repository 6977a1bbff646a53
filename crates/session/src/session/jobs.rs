//! Commands that take simulated time. Each is a job: a list of steps, taken in turn.

use std::rc::Rc;

use highwater_engine::World;
use highwater_engine::actions::{API_TIMEOUT_MS, Action, CallId};
use highwater_engine::ids::{HostId, Offset, Text};
use highwater_engine::inspect::ProcessStatus;
use highwater_engine::protocol::{AdminRequest, Response};
use highwater_engine::time::Millis;

use super::clients::Clients;
use super::context::Context;
use super::terminals::Terminals;
use super::{OutputKind, REACTION_MS, nodes};
use crate::RefusalReason;
use crate::tools::{Console, EarlyReturn, Tool};

/// The time that a tool's JVM takes to start. What the previous line began has played out by then.
const TOOL_START_MS: Millis = 250;
/// The longest wait for brokers to catch up after a tool. On real Kafka, the next tool's JVM takes
/// about this long to start.
const TOOL_PAUSE_MS: Millis = 2_000;

/// How long a person watches the console consumer before going on.
const WATCH_MS: Millis = 1_000;

#[derive(Clone, Debug)]
pub enum Step {
    AwaitBoot,
    /// An admin request. If it fails, the line is refused.
    Request(AdminRequest),
    Tool(&'static Tool, Rc<[String]>),
    /// Waits until the reachable brokers have applied the metadata that is committed now, for at
    /// most this long.
    AwaitMetadata(Millis),
    Pause(Millis),
    Stop(HostId),
    AwaitExit(HostId),
    Start(HostId),
    AwaitInSync(HostId),
    /// The console producer's whole input.
    Pipe(Rc<str>),
    /// Waits for the console producer or consumer on this line to settle. If that takes too long,
    /// the script goes on.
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

/// The steps of a line that runs one of Kafka's tools.
pub(super) fn tool(
    world: &World,
    line: u32,
    name: &str,
    args: &[String],
    input: Option<&str>,
) -> Result<Vec<Step>, RefusalReason> {
    let tool = Tool::named(name)?;
    // A tool checks its command line before its first call.
    let (run, mut console) = (Step::Tool(tool, args.into()), Console::new(world, &[]));
    match tool.run(&mut console, args) {
        Err(EarlyReturn::Refused(reason)) => Err(reason),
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

/// A command in progress.
#[derive(Clone, Debug)]
pub struct Job {
    pub line: u32,
    pub background: bool,
    /// In reverse order: the current step is last.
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
    /// The calls that await an answer, in reverse order.
    calls: Vec<CallId>,
}

impl Progress {
    fn begin(world: &World) -> Self {
        Self { began: world.now(), committed_then: world.metadata().end_offset, ..Self::default() }
    }
}

/// What came of giving a job its turn.
pub(super) enum Turn {
    Waited,
    Progressed,
    /// The job is no longer among the jobs.
    Ended,
}

/// What came of trying a job's current step.
enum StepState {
    Waiting,
    Called,
    Done,
}

impl Job {
    pub fn step(&self) -> Option<&Step> {
        self.steps.last()
    }

    /// Whether it is a tool that has yet to finish its calls.
    pub(super) fn is_cancellable(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Tool(..)))
    }

    /// Whether it has yet to hear the last answer from the cluster.
    pub fn will_call(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Tool(..) | Step::Request(_)))
    }

    pub fn changes(&self) -> &[AdminRequest] {
        &self.changes
    }

    /// When the current step stops waiting. A step that makes calls has none, since each call has
    /// its own.
    fn deadline(&self) -> Option<Millis> {
        match self.step()? {
            Step::Request(_) | Step::Tool(..) => None,
            Step::AwaitMetadata(limit) | Step::Pause(limit) => Some(self.progress.began + limit),
            _ => Some(self.progress.began + API_TIMEOUT_MS),
        }
    }

    fn is_late(&self, now: Millis) -> bool {
        self.deadline().is_some_and(|deadline| now >= deadline)
    }
}

/// The commands in progress, oldest first.
#[derive(Clone, Debug, Default)]
pub(super) struct Jobs {
    running: Vec<Job>,
    /// The line of the last tool to end, and its complaint, if it failed.
    pub tool_failure: Option<(u32, Text)>,
}

impl Jobs {
    pub(super) fn all(&self) -> &[Job] {
        &self.running
    }

    pub(super) fn is_empty(&self) -> bool {
        self.running.is_empty()
    }

    pub(super) fn has_line(&self, line: u32) -> bool {
        self.running.iter().any(|job| job.line == line)
    }

    pub(super) fn next_deadline(&self) -> Option<Millis> {
        self.running.iter().filter_map(Job::deadline).min()
    }

    pub(super) fn begin(
        &mut self,
        world: &World,
        line: u32,
        background: bool,
        mut steps: Vec<Step>,
    ) {
        // Before any answer, a step runs as far as its first call, which is not sent yet.
        let mut console = Console::new(world, &[]);
        steps.iter().for_each(|step| _ = step.run(&mut console));
        let changes = console.changes.into();
        steps.reverse();
        self.running.push(Job {
            line,
            background,
            steps,
            progress: Progress::begin(world),
            changes,
        });
    }

    pub(super) fn send_to_background(&mut self) {
        self.running.iter_mut().for_each(|job| job.background = true);
    }

    pub(super) fn cancel_all(&mut self) {
        self.running.clear();
    }

    /// Cancels the latest tool that is still making calls, if it began after `line`. Returns whether
    /// there was one.
    pub(super) fn cancel_tool_after(&mut self, line: u32) -> bool {
        let latest = self.running.iter().rposition(|job| job.line > line && job.is_cancellable());
        latest.map(|index| self.running.remove(index)).is_some()
    }

    /// Tries the current step of one job. A job that fails has ended.
    pub(super) fn take_turn(
        &mut self,
        index: usize,
        cx: &mut Context,
        clients: &mut Clients,
        terminals: &mut Terminals,
    ) -> Result<Turn, RefusalReason> {
        match self.try_step(index, cx, clients, terminals) {
            Ok(StepState::Waiting) => Ok(Turn::Waited),
            Ok(StepState::Called) => Ok(Turn::Progressed),
            Ok(StepState::Done) if self.running[index].steps.len() > 1 => {
                let job = &mut self.running[index];
                job.steps.pop();
                job.progress = Progress::begin(cx.world);
                Ok(Turn::Progressed)
            }
            last => {
                self.running.remove(index);
                last.map(|_| Turn::Ended)
            }
        }
    }

    fn try_step(
        &mut self,
        index: usize,
        cx: &mut Context,
        clients: &mut Clients,
        terminals: &mut Terminals,
    ) -> Result<StepState, RefusalReason> {
        let job = &self.running[index];
        let is_late = job.is_late(cx.world.now());
        let done_if = |is_done| Ok(if is_done { StepState::Done } else { StepState::Waiting });
        let required = |is_done: bool, timeout: &dyn Fn() -> RefusalReason| {
            if is_late && !is_done { Err(timeout()) } else { done_if(is_done) }
        };
        let name = |host: HostId| cx.world.host(host).name.to_string();
        match job.step() {
            Some(Step::Request(_) | Step::Tool(..)) => {
                self.try_calls(index, cx, clients, terminals)
            }
            Some(Step::AwaitBoot) => {
                required(nodes::has_booted(cx.world), &|| RefusalReason::ClusterDidNotStart)
            }
            Some(Step::AwaitMetadata(_)) => {
                done_if(is_late || nodes::has_spread(cx.world, job.progress.committed_then))
            }
            Some(Step::Pause(_)) => done_if(is_late),
            Some(&Step::AwaitTerminal(line)) => {
                done_if(is_late || terminals.has_settled(cx.world, line))
            }
            Some(Step::Pipe(text)) => {
                terminals.pipe(cx, text);
                Ok(StepState::Done)
            }
            Some(&Step::AwaitExit(host)) => {
                required(cx.world.host(host).status != ProcessStatus::Stopping, &|| {
                    RefusalReason::BrokerDidNotStop(name(host))
                })
            }
            Some(&Step::AwaitInSync(host)) => required(nodes::is_in_sync(cx.world, host), &|| {
                RefusalReason::BrokerDidNotRejoin(name(host))
            }),
            // The world turns these down only if the user has done them already.
            Some(&Step::Stop(host)) => {
                _ = cx.world.apply(Action::Stop(host));
                Ok(StepState::Done)
            }
            Some(&Step::Start(host)) => {
                _ = cx.world.apply(Action::Start(host));
                Ok(StepState::Done)
            }
            None => Ok(StepState::Done),
        }
    }

    /// Once every call has its answer, runs the step again from the top, to its next call or its end.
    fn try_calls(
        &mut self,
        index: usize,
        cx: &mut Context,
        clients: &mut Clients,
        terminals: &mut Terminals,
    ) -> Result<StepState, RefusalReason> {
        let job = &mut self.running[index];
        let Progress { began, answers, calls, .. } = &mut job.progress;
        while let Some(&call) = calls.last() {
            let Some(result) = cx.world.take_result(call) else { return Ok(StepState::Waiting) };
            answers.push(result.unwrap_or_else(Response::Error));
            calls.pop();
        }
        let mut console = Console::new(cx.world, answers);
        console.started_at = *began;
        let outcome = job.steps.last().map_or(Ok(()), |step| step.run(&mut console));
        let Console { text, failure, warnings, time_limit, opening, changes, .. } = console;
        job.changes = if failure.is_none() { changes.into() } else { Rc::default() };
        match outcome {
            Err(EarlyReturn::Call(requests)) => {
                for (route, request) in requests {
                    calls.push(cx.world.call(route, request, *began + time_limit));
                }
                calls.reverse();
                return Ok(StepState::Called);
            }
            Err(EarlyReturn::Thrown(exception)) => return Err(RefusalReason::Kafka(exception)),
            Err(EarlyReturn::Refused(reason)) => return Err(reason),
            Ok(()) | Err(EarlyReturn::Exit(_)) => {}
        }
        self.tool_failure = failure.map(|failure| (cx.line, failure.into()));
        if !text.is_empty() {
            cx.print(OutputKind::Tool(text));
        }
        cx.warn(warnings);
        if let Some(opening) = opening {
            terminals.open(cx, clients, opening)?;
        }
        Ok(StepState::Done)
    }
}
