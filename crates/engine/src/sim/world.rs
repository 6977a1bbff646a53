//! The whole simulation as one cloneable value, and the loop that advances it.

use std::rc::Rc;

use super::context::Kernel;
use super::queue::Event;
use super::random::mix;
use super::{
    Cause, Context, Exit, Host, HostId, Input, Network, NoteKind, Notes, Program, Status, Timer,
};
use crate::audit::{Auditor, Scene};
use crate::group::{Group, coordinator_of};
use crate::metadata::MetadataImage;
use crate::txn::Transaction;
use crate::types::{Millis, NodeId, OFFSETS_TOPIC, TRANSACTION_STATE_TOPIC};

const OBSERVATIONS_ROOM: usize = 4_096;

#[derive(Clone, Debug)]
pub struct World {
    pub(super) kernel: Kernel,
    /// Shared with checkpoints until they change.
    pub(super) hosts: Vec<Rc<Host>>,
    pub(super) auditor: Auditor,
    pub(super) cluster: Rc<super::ClusterSpec>,
    pub(super) trace_hash: u64,
    pub(super) calls_made: u32,
}

impl World {
    pub fn now(&self) -> Millis {
        self.kernel.queue.now
    }

    pub fn next_event_at(&self) -> Option<Millis> {
        self.kernel.queue.next_at()
    }

    /// A hash of every input that any process has handled, and when.
    pub fn trace_hash(&self) -> u64 {
        self.trace_hash
    }

    pub fn events_handled(&self) -> u64 {
        self.kernel.queue.handled()
    }

    pub fn notes(&self) -> &Notes {
        &self.kernel.notes
    }

    pub fn network(&self) -> &Network {
        &self.kernel.network
    }

    pub fn auditor(&self) -> &Auditor {
        &self.auditor
    }

    /// The latest committed metadata, which some nodes may not have seen yet.
    pub fn metadata(&self) -> &MetadataImage {
        self.auditor.metadata()
    }

    pub fn host(&self, id: HostId) -> &Host {
        &self.hosts[id.index()]
    }

    /// Every node and client, in the order they were added.
    pub fn hosts(&self) -> impl Iterator<Item = &Host> + Clone {
        self.hosts[1..].iter().map(|host| &**host)
    }

    pub fn host_named(&self, name: &str) -> Option<&Host> {
        self.hosts().find(|host| &*host.name == name)
    }

    pub fn node(&self, id: NodeId) -> Option<&Host> {
        self.kernel.network.nodes.get(&id).map(|&host| self.host(host))
    }

    /// The action that keeps two hosts apart now.
    pub fn blame(&self, a: HostId, b: HostId) -> Cause {
        self.kernel.network.faults.blame(a, &[b], self.now())
    }

    /// The group as its coordinator has it, if it has one that is running.
    pub fn group(&self, id: &str) -> Option<&Group> {
        let coordinator = coordinator_of(self.metadata(), OFFSETS_TOPIC, id)?;
        self.node(coordinator)?.server()?.broker.as_ref()?.groups.group(id)
    }

    /// The transaction as its coordinator has it, if it has one that is running.
    pub fn transaction(&self, id: &str) -> Option<&Transaction> {
        let coordinator = coordinator_of(self.metadata(), TRANSACTION_STATE_TOPIC, id)?;
        self.node(coordinator)?.server()?.broker.as_ref()?.transactions.transaction(id)
    }

    /// Handles every event up to and including `time`, and moves the clock there. Nothing else
    /// happens between events, so where a caller stops makes no difference to the run.
    pub fn run_until(&mut self, time: Millis) {
        while self.next_event_at().is_some_and(|at| at <= time) {
            self.step();
        }
        self.kernel.queue.now = self.now().max(time);
    }

    fn step(&mut self) {
        match self.kernel.queue.pop() {
            Some(Event::Timer(host, timer)) => self.expire_timer(host, timer),
            Some(Event::Packet(id, direction)) => {
                while let Some((host, input)) =
                    self.kernel.network.receive(&mut self.kernel.queue, id, direction)
                {
                    self.deliver(host, input);
                }
            }
            Some(Event::Timeout(id)) => {
                if let Some((host, input)) =
                    self.kernel.network.check_timeout(&mut self.kernel.queue, id)
                {
                    self.deliver(host, input);
                }
            }
            None => {}
        }
    }

    pub(super) fn host_mut(&mut self, id: HostId) -> &mut Host {
        Rc::make_mut(&mut self.hosts[id.index()])
    }

    fn expire_timer(&mut self, id: HostId, timer: Timer) {
        let host = Rc::make_mut(&mut self.hosts[id.index()]);
        if host.paused || !host.timers.expire(&mut self.kernel.queue, id, timer) {
            return;
        }
        match timer {
            Timer::Boot => self.boot(id),
            Timer::Exit => self.end_process(id, Exit::Stopped, None),
            _ => self.deliver(id, Input::Timer(timer)),
        }
    }

    pub(super) fn boot(&mut self, id: HostId) {
        self.host_mut(id).status = Status::Running;
        self.kernel.network.faults.end_outage(self.kernel.queue.now, id);
        if id != HostId::ADMIN {
            self.kernel.notes.add(self.kernel.queue.now, Some(id), NoteKind::Started, &[]);
        }
        let spec = self.host(id).spec.clone();
        self.in_process(id, |program, ctx| *program = Some(Program::start(&spec, ctx)));
        self.deliver_unread(id);
    }

    pub(super) fn deliver_unread(&mut self, id: HostId) {
        for input in std::mem::take(&mut self.host_mut(id).unread) {
            self.signal(id, input);
        }
    }

    /// Delivers a signal or command now, or once the process can take it.
    pub(super) fn signal(&mut self, id: HostId, input: Input) {
        let host = self.host_mut(id);
        if host.paused || host.program.is_none() {
            host.unread.push(input);
            return;
        }
        if matches!(input, Input::Stop) {
            host.status = Status::Stopping;
        }
        self.deliver(id, input);
    }

    fn deliver(&mut self, id: HostId, input: Input) {
        let kind = match &input {
            Input::Request(_, request) => request.api_name().len() as u64,
            Input::Response(channel, _) => 100 + u64::from(channel.node.cast_unsigned()),
            _ => 0,
        };
        self.trace_hash = [self.now(), id.0.into(), kind].into_iter().fold(self.trace_hash, mix);
        self.in_process(id, |program, ctx| {
            if let Some(program) = program {
                program.handle(ctx, input);
            }
        });
    }

    fn in_process(&mut self, id: HostId, work: impl FnOnce(&mut Option<Program>, &mut Context)) {
        let Host { program, disk, timers, random, .. } = Rc::make_mut(&mut self.hosts[id.index()]);
        let mut ctx =
            Context { host: id, kernel: &mut self.kernel, disk, timers, random, exit: None };
        work(program, &mut ctx);
        let exit = ctx.exit;
        self.audit(id);
        if let Some((exit, cause)) = exit {
            self.end_process(id, exit, cause);
        }
    }

    pub(super) fn end_process(&mut self, id: HostId, exit: Exit, cause: Cause) {
        let host = self.host_mut(id);
        host.status = Status::Down(exit);
        host.paused = false;
        host.program = None;
        host.timers = Default::default();
        host.unread.clear();
        let (waiting, latest_spec) = (std::mem::take(&mut host.after_exit), host.spec.clone());
        let Kernel { network, queue, notes, .. } = &mut self.kernel;
        network.endpoints[id.index()].paused = false;
        network.close_all(queue, id);
        let note = notes.add(queue.now, Some(id), NoteKind::Exited(exit), &[cause]);
        if !matches!(exit, Exit::Stopped | Exit::Killed | Exit::PoweredOff) {
            network.faults.begin_outage(id, note);
        }
        self.auditor.on_exit(self.kernel.queue.now, id, Some(note));
        for action in waiting {
            self.perform(action, note);
        }
        self.host_mut(id).spec = latest_spec;
    }

    /// Shows the auditor what `host` has just done.
    pub(super) fn audit(&mut self, host: HostId) {
        let Kernel { queue, network, notes, observations, .. } = &mut self.kernel;
        let mut scene = Scene {
            now: queue.now,
            hosts: &self.hosts,
            nodes: &network.nodes,
            notes,
            faults: &network.faults,
        };
        for observation in observations.drain(..) {
            self.auditor.observe(&mut scene, host, observation);
        }
        // A burst of records would otherwise leave its room behind for the rest of the run.
        observations.shrink_to(OBSERVATIONS_ROOM);
        self.auditor.tick(&mut scene);
    }

    #[cfg(feature = "sabotage")]
    pub fn break_rule(&mut self, rule: super::BrokenRule) {
        self.kernel.broken_rule = Some(rule);
    }
}
