//! Lets real clients take part in a run.

use highwater_engine::ids::Text;
use highwater_engine::protocol::Request;
use highwater_engine::sockets::{SocketAction, SocketEvent, SocketId};
use highwater_engine::specs::HostSpec;
use highwater_syntax::{NodeName, limits};

use super::Session;
use crate::served::Input;
use crate::{NameKind, Refusal, RefusalReason};

/// Stands for the real clients that come once a run has all that it may have.
const OTHERS: &str = "other-clients";
const LONGEST_NAME: usize = 100;

/// Which copy of a served run this is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Serving {
    /// It has the real connections.
    Server,
    Follower,
}

impl Session {
    /// Like [`Self::new`], for a run that real clients will connect to.
    pub fn served(script: &str, seed: Option<u64>) -> Result<Self, Refusal> {
        Ok(Self { serving: Some(Serving::Server), ..Self::new(script, seed)? })
    }

    /// The same run as [`Self::served`] gives, with nobody to hand the responses to.
    pub(crate) fn following(script: &str, seed: Option<u64>) -> Result<Self, Refusal> {
        Ok(Self { serving: Some(Serving::Follower), ..Self::new(script, seed)? })
    }

    /// Takes in an input now. Only lines can be refused, which leaves the run untouched.
    pub fn feed(&mut self, input: Input) -> Result<(), Refusal> {
        match input {
            Input::Lines(lines) => return self.act(&lines),
            Input::Client(name) => _ = self.world.add_client(name, HostSpec::Outside),
            Input::Socket { client, socket, action } => {
                if let SocketAction::Send(request) = &action
                    && let Request::Produce(produce) = &**request
                {
                    let records = produce.batches.iter().map(|(_, batch)| batch.records.len());
                    self.meter.count_outside_records(records.sum::<usize>() as u64);
                }
                self.world.act_on_socket(client, socket, action);
            }
        }
        self.world.run_until(self.now());
        self.settle();
        Ok(())
    }

    /// What has reached the real clients since this was last asked, in order.
    pub fn take_socket_events(&mut self) -> Vec<(SocketId, SocketEvent)> {
        self.world.take_socket_events()
    }

    pub(super) fn drop_unwanted_responses(&mut self) {
        if self.serving == Some(Serving::Follower) {
            self.world.take_socket_events();
        }
    }

    /// The name in scripts of the real client with this `client.id`. It is one word, and means
    /// nothing else there.
    pub fn name_of_outside_client(&self, client_id: &str) -> Text {
        let plain = |it: char| if it.is_alphanumeric() || "._-".contains(it) { it } else { '_' };
        let mut name: String = client_id.chars().take(LONGEST_NAME).map(plain).collect();
        if name.is_empty() {
            name += "unnamed";
        }
        let is_new = self.world.host_named(&name).is_none();
        let known = self.world.hosts().filter(|host| host.outside().is_some());
        if is_new && known.count() as u64 >= limits::CLIENTS.max {
            name = OTHERS.into();
        }
        while self.means_something_else(&name) {
            name += "-app";
        }
        name.into()
    }

    fn means_something_else(&self, name: &str) -> bool {
        NodeName::parse(name).is_some()
            || name.eq_ignore_ascii_case("controller")
            || self.world.host_named(name).is_some_and(|host| host.outside().is_none())
    }

    /// Whether a `wait until` that is refused for this reason should go on waiting instead. A topic
    /// may yet be created, a role may yet be filled, and a real client may yet connect.
    pub fn may_yet_exist(&self, reason: &RefusalReason) -> bool {
        use NameKind::*;
        match reason {
            RefusalReason::Unknown { kind: Topic | Partition, .. }
            | RefusalReason::NobodyInRole(_) => true,
            RefusalReason::Unknown {
                kind: Client | Producer | Consumer | Group | TransactionalId,
                ..
            } => self.serving.is_some(),
            _ => false,
        }
    }
}
