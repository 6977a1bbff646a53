//! A Kafka client reads its configs once, so a change waits for the old process to close.

use std::rc::Rc;

use highwater_engine::sim::{Host, HostSpec, Program};

use super::{Client, Session};

/// How the script described a client when a process was started for it.
#[derive(Clone, Debug)]
pub(super) struct Superseded {
    spec: HostSpec,
    client: Rc<Client>,
}

impl Superseded {
    fn is_running_on(&self, host: &Host) -> bool {
        match (&self.spec, &host.program) {
            (HostSpec::Producer(spec), Some(Program::Producer(it))) => Rc::ptr_eq(spec, &it.spec),
            (HostSpec::Consumer(spec), Some(Program::Consumer(it))) => Rc::ptr_eq(spec, &it.spec),
            _ => false,
        }
    }
}

impl Session {
    /// A client as its running process has it. [`Session::client`] is ahead of this while the
    /// process that a `set` replaces is still closing.
    pub fn client_in_force(&self, name: &str) -> Option<&Client> {
        let latest = self.client(name)?;
        let host = self.world.host(latest.host);
        let running = self.superseded.iter().find(|it| it.is_running_on(host));
        Some(running.map_or(latest, |it| &it.client))
    }

    /// Remembers a client's description before a `set` replaces it.
    pub(super) fn supersede(&mut self, name: &str) {
        let Some(client) = self.clients.get(name).cloned() else { return };
        let host = self.world.host(client.host);
        let spec = if self.superseded.iter().any(|it| it.is_running_on(host)) {
            // The process that an earlier `set` asked for still starts, and closes in its turn.
            host.spec.clone()
        } else {
            self.superseded.retain(|it| it.client.host != host.id);
            match &host.program {
                Some(Program::Producer(it)) => HostSpec::Producer(it.spec.clone()),
                Some(Program::Consumer(it)) => HostSpec::Consumer(it.spec.clone()),
                _ => return,
            }
        };
        self.superseded.push(Superseded { spec, client });
    }
}
