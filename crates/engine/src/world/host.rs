//! A machine, its disk, and the one process that it runs.

use crate::actions::{Action, ClientCommand};
use crate::ids::{HostId, Text};
use crate::kernel::{Context, Disk, Input, Meters, Repeats, TimerTable};
use crate::notes::Exit;
use crate::random::Random;
use crate::roles::broker::Broker;
use crate::roles::client::admin::Admin;
use crate::roles::client::consumer::ConsumerApplication;
use crate::roles::client::outside::OutsideClient;
use crate::roles::client::producer::ProducerApplication;
use crate::roles::server::Server;
use crate::specs::HostSpec;

/// A machine. Its disk outlasts its process, and its program does not.
#[derive(Clone, Debug, Hash)]
pub struct Host {
    pub id: HostId,
    pub name: Text,
    pub spec: HostSpec,
    pub status: ProcessStatus,
    pub paused: bool,
    pub(crate) disk: Disk,
    /// None while the process is down or booting.
    pub(crate) program: Option<Program>,
    pub(super) timers: TimerTable,
    pub(super) meters: Meters,
    pub(super) repeats: Repeats,
    pub(super) random: Random,
    /// Signals and commands that wait for the process to boot or resume.
    pub(super) unread: Vec<Input>,
    /// Actions that wait for the process to finish stopping.
    pub(super) after_exit: Vec<Action>,
}

impl Host {
    pub(super) fn server(&self) -> Option<&Server> {
        match &self.program {
            Some(Program::Server(server)) => Some(server),
            _ => None,
        }
    }

    pub(super) fn broker(&self) -> Option<&Broker> {
        self.server()?.broker.as_ref()
    }

    /// How many records its application has been told to send, and has yet to pass to `send`.
    pub(crate) fn unsent_records(&self) -> u64 {
        let unread = self.unread.iter().map(|input| match input {
            Input::Command(ClientCommand::Send(send)) => send.count,
            Input::Command(ClientCommand::Resend(count, _)) => *count,
            _ => 0,
        });
        unread.sum::<u64>() + self.producer().map_or(0, ProducerApplication::unsent_records)
    }
}

/// Where a host's process is in its life. A pause is separate: see [`Host::paused`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ProcessStatus {
    Booting,
    Running,
    Stopping,
    Down(Exit),
}

/// A process's memory, which a restart loses.
#[derive(Clone, Debug, Hash)]
pub(crate) enum Program {
    Admin(Admin),
    Server(Box<Server>),
    Producer(Box<ProducerApplication>),
    Consumer(Box<ConsumerApplication>),
    Outside(Box<OutsideClient>),
}

impl Program {
    pub(super) fn start(spec: &HostSpec, ctx: &mut Context) -> Self {
        match spec {
            HostSpec::Admin => Self::Admin(Admin::default()),
            HostSpec::Outside => Self::Outside(Box::default()),
            HostSpec::Server(spec) => Self::Server(Box::new(Server::start(spec.clone(), ctx))),
            HostSpec::Consumer(spec) => {
                Self::Consumer(Box::new(ConsumerApplication::start(spec.clone(), ctx)))
            }
            HostSpec::Producer(spec) => {
                Self::Producer(Box::new(ProducerApplication::start(spec.clone(), ctx)))
            }
        }
    }

    pub(super) fn handle(&mut self, ctx: &mut Context, input: Input) {
        match self {
            Self::Admin(admin) => admin.handle(ctx, input),
            Self::Outside(client) => client.handle(ctx, input),
            Self::Server(server) => server.handle(ctx, input),
            Self::Producer(producer) => producer.handle(ctx, input),
            Self::Consumer(consumer) => consumer.handle(ctx, input),
        }
    }
}
