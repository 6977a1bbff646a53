//! Carries out the user's actions on hosts, links and disks.

use std::rc::Rc;

use super::{ProcessStatus, World};
use crate::actions::{Action, ActionError, ClientCommand, DiskAction};
use crate::config::Configs;
use crate::ids::{HostId, NoteId};
use crate::kernel::{Input, LinkEffect, LinkFault};
use crate::notes::{Exit, NoteKind};
use crate::time::Millis;
use crate::timers::Timer;

/// The least and the most that a server's JVM takes to start.
const BOOT_MS: (Millis, Millis) = (1_500, 2_500);

impl World {
    /// Whether [`World::apply`] would accept the action now.
    pub fn check(&self, action: &Action) -> Result<(), ActionError> {
        let refuse_if = |condition, refusal| if condition { Err(refusal) } else { Ok(()) };
        // A process that was told to stop counts as stopped, unless it is to start again.
        let is_up = |id: &HostId| {
            let host = self.host(*id);
            let told_to_stop = host.status == ProcessStatus::Stopping
                || host.unread.iter().any(|input| matches!(input, Input::Stop));
            host.will_restart() || !(host.is_down() || told_to_stop)
        };
        match action {
            Action::Start(id)
            | Action::Stop(id)
            | Action::Kill(id)
            | Action::Pause(id)
            | Action::Resume(id)
            | Action::PowerOff(id)
                if self.host(*id).outside().is_some() =>
            {
                Err(ActionError::NotSimulated)
            }
            Action::Start(id) => refuse_if(is_up(id), ActionError::AlreadyRunning),
            Action::Disk(id, DiskAction::RecoverIn(_)) => {
                let is_broker = self.host(*id).server_spec().is_some_and(|spec| spec.is_broker);
                refuse_if(!is_broker, ActionError::NotABroker)
            }
            Action::Wipe(id, _) | Action::Disk(id, _) if self.host(*id).node_id().is_none() => {
                Err(ActionError::NotANode)
            }
            Action::Disk(id, DiskAction::Resize(bytes)) => {
                let held = self.host(*id).disk.log_bytes();
                refuse_if(*bytes < held, ActionError::HoldsMore(held))
            }
            Action::Preload(preload) => self.check_preload(preload),
            Action::Wipe(id, _) => refuse_if(is_up(id), ActionError::AlreadyRunning),
            Action::Stop(id) | Action::Command(id, _) => {
                refuse_if(!is_up(id), ActionError::NotRunning)
            }
            Action::Pause(id) if self.host(*id).paused => Err(ActionError::AlreadyPaused),
            Action::Kill(id) | Action::Pause(id) => {
                refuse_if(self.host(*id).is_down(), ActionError::NotRunning)
            }
            Action::Resume(id) => refuse_if(!self.host(*id).paused, ActionError::NotPaused),
            Action::PowerOff(id) => refuse_if(
                self.host(*id).status == ProcessStatus::Down(Exit::PoweredOff),
                ActionError::NotRunning,
            ),
            _ => Ok(()),
        }
    }

    /// Notes the action and carries it out, at the current time.
    pub fn apply(&mut self, action: Action) -> Result<(), ActionError> {
        self.check(&action)?;
        let note = self.kernel.notes.add(
            self.kernel.queue.now,
            None,
            NoteKind::Action(action.clone()),
            &[],
        );
        self.perform(action, note);
        Ok(())
    }

    /// Carries out an action that has been checked. `note` becomes the cause of what follows from
    /// it.
    pub(super) fn perform(&mut self, action: Action, note: NoteId) {
        let now = self.now();
        match action {
            // The start waits for the exit, and ignores settings that are changed meanwhile.
            Action::Start(id) if !self.host(id).is_down() => {
                let host = self.host_mut(id);
                let (spec, changed) = (host.spec.clone(), Configs::default());
                host.after_exit.push(Action::Reconfigure { host: id, spec, changed });
                host.after_exit.push(action);
            }
            Action::Wipe(id, _) if !self.host(id).is_down() => {
                self.host_mut(id).after_exit.push(action);
            }
            Action::Stop(id) | Action::Command(id, _) if self.host(id).will_restart() => {
                self.host_mut(id).after_exit.push(action);
            }
            Action::Start(id) => self.start(id),
            Action::Stop(id) => {
                self.kernel.network.faults.begin_outage(id, note);
                self.signal(id, Input::Stop);
            }
            Action::Kill(id) => self.crash(id, Exit::Killed, note),
            Action::PowerOff(id) => self.power_off(id, note),
            Action::Pause(id) => {
                self.kernel.network.faults.begin_outage(id, note);
                self.kernel.network.endpoints[id.index()].paused = true;
                self.host_mut(id).paused = true;
            }
            Action::Resume(id) => self.resume(id),
            Action::Wipe(id, cluster_id) => self.wipe(id, cluster_id, note),
            Action::Cut { from, to, one_way } => {
                self.impair(&from, &to, one_way, LinkEffect::Cut, note)
            }
            Action::Isolate(hosts) => self.impair(&hosts, &[], false, LinkEffect::Cut, note),
            Action::IsolateZone { zone, hosts } => {
                let everyone = self.host_ids();
                self.kernel.network.faults.isolate_zone(zone, hosts, &everyone, note);
                self.kernel.network.refresh_links(&mut self.kernel.queue);
            }
            Action::Slow { from, to, delay } => {
                self.impair(&from, &to, false, LinkEffect::Slow(delay), note)
            }
            Action::Heal { from, to } => self.heal(now, &from, &to),
            Action::Limit { hosts, speed } => {
                for host in hosts {
                    self.kernel.network.limit(&mut self.kernel.queue, host, Some((speed, note)));
                }
            }
            Action::Hold { from, to, request } => {
                for (&sender, &receiver) in from.iter().flat_map(|a| to.iter().map(move |b| (a, b)))
                {
                    self.kernel.network.hold(sender, receiver, request, note);
                }
            }
            Action::Release { from, to } => {
                self.kernel.network.release(&mut self.kernel.queue, &from, &to)
            }
            Action::Disk(id, action) => self.act_on_drive(id, action, note),
            Action::Preload(preload) => self.preload(&preload),
            Action::Reconfigure { host, spec, .. } => self.host_mut(host).spec = spec,
            Action::Command(id, mut command) => {
                if let ClientCommand::Resend(_, cause) | ClientCommand::Transaction(_, cause) =
                    &mut command
                {
                    *cause = Some(note);
                }
                self.signal(id, Input::Command(command))
            }
        }
    }

    /// Starts the host's process: a client's at once, and a server's once its JVM has booted.
    pub(super) fn start(&mut self, id: HostId) {
        if std::mem::take(&mut self.kernel.network.endpoints[id.index()].powered_off) {
            self.kernel.network.refresh_links(&mut self.kernel.queue);
        }
        let host = Rc::make_mut(&mut self.hosts[id.index()]);
        host.status = ProcessStatus::Booting;
        if host.node_id().is_some() {
            let delay = host.random.between(BOOT_MS.0, BOOT_MS.1);
            host.timers.set(&mut self.kernel.queue, id, Timer::Boot, delay);
        } else {
            self.boot(id);
        }
    }

    /// Makes a booting server's JVM as slow or as quick as one in a recording of real Kafka.
    pub fn finish_boot_in(&mut self, id: HostId, delay: Millis) {
        let host = Rc::make_mut(&mut self.hosts[id.index()]);
        if host.status == ProcessStatus::Booting {
            host.timers.set(&mut self.kernel.queue, id, Timer::Boot, delay);
        }
    }

    /// Makes stalled data wait at most this long after a cut, as in a recording that caps TCP's
    /// backoff.
    pub fn set_retransmit_wait(&mut self, longest: Millis) {
        self.kernel.network.retransmit_wait = Some(longest);
    }

    /// Adds up to this long to each hop, as a busy machine's scheduler does.
    pub fn set_scheduling_noise(&mut self, longest: Millis) {
        self.kernel.network.scheduling_noise = longest;
    }

    fn crash(&mut self, id: HostId, exit: Exit, note: NoteId) {
        self.kernel.network.faults.begin_outage(id, note);
        // A wipe that was asked for still happens; a restart does not survive the user's kill.
        self.host_mut(id).after_exit.retain(|action| matches!(action, Action::Wipe(..)));
        self.end_process(id, exit, Some(note));
    }

    fn power_off(&mut self, id: HostId, note: NoteId) {
        self.kernel.network.power_off(&mut self.kernel.queue, id);
        self.crash(id, Exit::PoweredOff, note);
        self.drop_page_cache(id, note);
    }

    fn resume(&mut self, id: HostId) {
        let host = Rc::make_mut(&mut self.hosts[id.index()]);
        let (network, queue) = (&mut self.kernel.network, &mut self.kernel.queue);
        host.paused = false;
        network.faults.end_pause(queue.now, id, &self.kernel.notes);
        // A server's timers have threads of their own, which usually act before a request has
        // passed through its network and handler threads. A client's one thread reads first.
        if host.server().is_some() && host.random.below(4) > 0 {
            host.timers.requeue_overdue(queue, id);
            network.resume(queue, id);
        } else {
            network.resume(queue, id);
            host.timers.requeue_overdue(queue, id);
        }
        self.deliver_unread(id);
    }

    /// Cuts or slows the links between `from` and `to`. An empty `to` stands for every host.
    fn impair(
        &mut self,
        from: &[HostId],
        to: &[HostId],
        one_way: bool,
        effect: LinkEffect,
        note: NoteId,
    ) {
        let others: Vec<_> =
            if to.is_empty() { vec![None] } else { to.iter().copied().map(Some).collect() };
        let links = &mut self.kernel.network.faults.links;
        for &host in from {
            for &other in &others {
                links.push(LinkFault { opener: Some(host), acceptor: other, effect, note });
                if !one_way {
                    links.push(LinkFault { opener: other, acceptor: Some(host), effect, note });
                }
            }
        }
        self.kernel.network.refresh_links(&mut self.kernel.queue);
    }

    /// Says where a host runs, which matters while a zone is cut off.
    pub fn place_in_zone(&mut self, id: HostId, zone: Option<&str>) {
        let (now, everyone) = (self.now(), self.host_ids());
        if self.kernel.network.faults.place(now, id, zone, &everyone) {
            self.kernel.network.refresh_links(&mut self.kernel.queue);
        }
    }

    fn host_ids(&self) -> Vec<HostId> {
        self.hosts.iter().map(|host| host.id).collect()
    }

    fn heal(&mut self, now: Millis, from: &[HostId], to: &[HostId]) {
        let all = self.host_ids();
        let faults = &mut self.kernel.network.faults;
        if from.is_empty() {
            faults.heal(now, |_| true);
        }
        for &host in from {
            if to.is_empty() {
                faults.heal_host(now, host);
            }
            to.iter().for_each(|&other| faults.heal_link(now, host, other, &all));
        }
        for &host in if from.is_empty() { &all[..] } else { from }.iter().filter(|_| to.is_empty())
        {
            self.kernel.network.limit(&mut self.kernel.queue, host, None);
        }
        self.kernel.network.refresh_links(&mut self.kernel.queue);
    }
}
