//! The top layer: the whole simulation as one cloneable value, and the loop that advances it.
//!
//! The world owns the hosts, starts and ends their processes, and hands each event of the kernel to
//! the process that it is for. After every input it shows the auditor what the process did. It is
//! the only part that sees every host, and it makes no decision that is Kafka's.

mod actions;
pub(crate) mod audit;
mod digest;
mod disks;
mod host;
pub mod inspect;
mod preload;
mod setup;
mod sockets;
mod tools;

use std::rc::Rc;

pub(crate) use host::Program;
pub use host::{Host, ProcessStatus};

use crate::channels::ConnectionId;
use crate::ids::{Cause, HostId};
use crate::kernel::{Context, Event, Input, Kernel};
use crate::notes::{Exit, NoteKind};
use crate::specs::ClusterSpec;
use crate::time::Millis;
use crate::timers::Timer;
use crate::world::audit::{AuditContext, Auditor};

/// The capacity that the buffer of observations may keep between inputs.
const OBSERVATIONS_ROOM: usize = 4_096;

/// A cluster, its clients and the network between them, at one simulated instant.
///
/// A clone is a checkpoint: given the same actions, it runs exactly as the original does.
#[derive(Clone, Debug, Hash)]
pub struct World {
    pub(super) kernel: Kernel,
    /// Shared with checkpoints until they change.
    pub(super) hosts: Vec<Rc<Host>>,
    pub(super) auditor: Auditor,
    pub(super) cluster: Rc<ClusterSpec>,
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

    pub fn events_handled(&self) -> u64 {
        self.kernel.queue.handled()
    }

    /// Handles every event up to and including `time`, and moves the clock there. Nothing else
    /// happens between events, so where a caller stops makes no difference to the run.
    pub fn run_until(&mut self, time: Millis) {
        while self.next_event_at().is_some_and(|at| at <= time) {
            self.step();
        }
        self.kernel.queue.now = self.now().max(time);
    }

    /// Handles the earliest event.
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
                self.note_overdue_transfer(id);
                if let Some((host, input)) =
                    self.kernel.network.check_timeout(&mut self.kernel.queue, id)
                {
                    self.deliver(host, input);
                }
            }
            Some(Event::Transfers) => self.kernel.network.end_transfers(&mut self.kernel.queue),
            Some(Event::Retransmission(id, direction)) => {
                self.kernel.network.transmit(&mut self.kernel.queue, (id, direction))
            }
            None => {}
        }
    }

    /// Neither end can tell a narrow link from a slow peer, so the world notes this for them.
    fn note_overdue_transfer(&mut self, id: ConnectionId) {
        let Kernel { queue, network, notes, .. } = &mut self.kernel;
        if let Some((client, peer, bytes)) = network.first_overdue_transfer(queue.now, id) {
            let limits = [client, peer].map(|host| network.load(queue.now, host).limited_by);
            notes.add(queue.now, Some(client), NoteKind::TransferTimedOut { peer, bytes }, &limits);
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

    /// Starts the host's program, and hands it what was waiting for it.
    pub(super) fn boot(&mut self, id: HostId) {
        self.host_mut(id).status = ProcessStatus::Running;
        self.kernel.network.faults.end_outage(self.kernel.queue.now, id);
        if id != HostId::ADMIN {
            self.kernel.notes.add(self.kernel.queue.now, Some(id), NoteKind::Started, &[]);
        }
        let spec = self.host(id).spec.clone();
        self.run_in_process(id, |program, ctx| *program = Some(Program::start(&spec, ctx)));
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
            host.status = ProcessStatus::Stopping;
        }
        self.deliver(id, input);
    }

    pub(super) fn deliver(&mut self, id: HostId, input: Input) {
        self.trace(id, &input);
        self.run_in_process(id, |program, ctx| {
            if let Some(program) = program {
                program.handle(ctx, input);
            }
        });
    }

    /// Runs `work` as the host's process, then audits what it did, and ends the process if it asked
    /// to exit.
    fn run_in_process(
        &mut self,
        id: HostId,
        work: impl FnOnce(&mut Option<Program>, &mut Context),
    ) {
        let Host { program, disk, timers, meters, random, repeats, .. } =
            Rc::make_mut(&mut self.hosts[id.index()]);
        let mut ctx = Context {
            host: id,
            kernel: &mut self.kernel,
            disk,
            timers,
            meters,
            random,
            repeats,
            exit: None,
            is_halted: false,
        };
        work(program, &mut ctx);
        let exit = ctx.exit;
        self.audit(id);
        if let Some((exit, cause)) = exit {
            self.end_process(id, exit, cause);
        }
    }

    /// Drops the process's memory, timers and connections, and performs the actions that waited for
    /// its exit. The disk stays.
    pub(super) fn end_process(&mut self, id: HostId, exit: Exit, cause: Cause) {
        let host = self.host_mut(id);
        host.status = ProcessStatus::Down(exit);
        host.paused = false;
        host.program = None;
        (host.timers, host.meters) = Default::default();
        host.repeats.clear();
        host.unread.clear();
        let (waiting, latest_spec) = (std::mem::take(&mut host.after_exit), host.spec.clone());
        let Kernel { network, queue, notes, .. } = &mut self.kernel;
        network.endpoints[id.index()].paused = false;
        network.close_all(queue, id);
        let note = notes.add(queue.now, Some(id), NoteKind::Exited(exit), &[cause]);
        if exit.is_failure() {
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
        let mut ctx = AuditContext {
            now: queue.now,
            hosts: &self.hosts,
            nodes: &network.nodes,
            notes,
            faults: &network.faults,
            network,
        };
        for observation in observations.drain(..) {
            self.auditor.observe(&mut ctx, host, observation);
        }
        // After a burst of records, the buffer would otherwise stay large for the rest of the run.
        observations.shrink_to(OBSERVATIONS_ROOM);
        self.auditor.tick(&mut ctx);
    }

    /// Switches a bug on, so that a test can see whether the auditor finds it.
    #[cfg(feature = "sabotage")]
    pub fn break_rule(&mut self, rule: crate::sabotage::BrokenRule) {
        self.kernel.broken_rule = Some(rule);
    }
}
