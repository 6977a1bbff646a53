//! How a tool reaches the cluster: by calls that the admin client makes over the network.

use super::{ProcessStatus, Program, World};
use crate::actions::{AdminCall, CallId, ClientCommand, Route};
use crate::channels::Listener;
use crate::errors::ApiError;
use crate::ids::{HostId, NodeId};
use crate::kernel::Input;
use crate::protocol::{ConsumerRecord, Request, Response};
use crate::time::Millis;

impl World {
    /// Starts a call that gives up with `REQUEST_TIMED_OUT` at `deadline`.
    pub fn call(&mut self, route: Route, request: Request, deadline: Millis) -> CallId {
        self.calls_made += 1;
        let id = CallId(self.calls_made);
        // An operator points a tool at a broker that is known to be healthy, if there is one.
        let mut bootstrap_servers = self.broker_ids();
        let healthy: Vec<NodeId> =
            bootstrap_servers.extract_if(.., |broker| self.is_healthy(*broker)).collect();
        bootstrap_servers.splice(..0, healthy);
        let call = AdminCall { id, route, request, bootstrap_servers, deadline };
        self.signal(HostId::ADMIN, Input::Command(ClientCommand::Call(Box::new(call))));
        id
    }

    /// Takes the call's result. None while the call is under way, and after the result has been
    /// taken.
    pub fn take_result(&mut self, id: CallId) -> Option<Result<Response, ApiError>> {
        let is_finished = |program: &Option<Program>| matches!(program, Some(Program::Admin(admin)) if admin.finished.contains_key(&id));
        if !is_finished(&self.host(HostId::ADMIN).program) {
            return None;
        }
        let Some(Program::Admin(admin)) = &mut self.host_mut(HostId::ADMIN).program else {
            return None;
        };
        admin.finished.remove(&id)
    }

    /// The records that a console consumer has printed since this was last asked.
    pub fn take_printed(&mut self, id: HostId) -> Vec<ConsumerRecord> {
        if self.host(id).disk.printed.is_empty() {
            return Vec::new();
        }
        std::mem::take(&mut self.host_mut(id).disk.printed)
    }

    /// Whether the broker is serving, and is cut off neither from the tools nor from a live
    /// controller.
    fn is_healthy(&self, broker: NodeId) -> bool {
        let network = self.network();
        self.node(broker).is_some_and(|host| {
            let is_cut =
                |other: HostId| network.is_cut(host.id, other) || network.is_cut(other, host.id);
            let mut others =
                self.hosts().filter(|other| other.node_id().is_some() && !other.is_down());
            network.is_listening(host.id, Listener::Broker)
                && host.status == ProcessStatus::Running
                && !host.paused
                && !is_cut(HostId::ADMIN)
                && !others.any(|other| {
                    other.server_spec().is_some_and(|spec| spec.is_controller) && is_cut(other.id)
                })
        })
    }
}
