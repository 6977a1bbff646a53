//! A machine, its disk, and the one process that it runs.

use std::rc::Rc;

use super::timer::Timers;
use super::{Action, Cause, Context, Countdown, Disk, Input, Random, Timer};
use crate::client::admin::{Admin, AdminCall};
use crate::client::consumer::{ConsumerApplication, ConsumerSpec};
use crate::client::producer::{ProducerApplication, ProducerSpec, Rate, Send, TransactionCall};
use crate::server::{Server, ServerSpec};
use crate::types::{Millis, NodeId, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct HostId(pub u16);

impl HostId {
    /// Where Kafka's command-line tools run.
    pub const ADMIN: Self = Self(0);

    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// What a host runs each time it starts.
#[derive(Clone, Debug)]
pub enum HostSpec {
    Admin,
    Server(Rc<ServerSpec>),
    Producer(Rc<ProducerSpec>),
    Consumer(Rc<ConsumerSpec>),
}

/// What a script tells a running client.
#[derive(Clone, Debug)]
pub enum ClientCommand {
    Send(Send),
    /// The application sends its last so many events again.
    Resend(u64, Cause),
    Transaction(TransactionCall, Cause),
    SetRate(Rate),
    SetWork(Millis),
    Call(Box<AdminCall>),
}

/// Why a process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Stopped,
    Killed,
    PoweredOff,
    /// No controller accepted the broker within `initial.broker.registration.timeout.ms`.
    RegistrationTimedOut,
    /// The quorum's leader lacks metadata that this node had seen committed.
    MetadataLogDiverged,
    /// A consumer's `poll` threw an exception.
    PollThrew,
    /// A processor's transaction failed.
    TransactionFailed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Booting,
    Running,
    Stopping,
    Down(Exit),
}

/// A process's memory, which a restart loses.
#[derive(Clone, Debug)]
pub enum Program {
    Admin(Admin),
    Server(Box<Server>),
    Producer(Box<ProducerApplication>),
    Consumer(Box<ConsumerApplication>),
}

impl Program {
    pub(super) fn start(spec: &HostSpec, ctx: &mut Context) -> Self {
        match spec {
            HostSpec::Admin => Self::Admin(Admin::default()),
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
            Self::Server(server) => server.handle(ctx, input),
            Self::Producer(producer) => producer.handle(ctx, input),
            Self::Consumer(consumer) => consumer.handle(ctx, input),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Host {
    pub id: HostId,
    pub name: Text,
    pub spec: HostSpec,
    pub status: Status,
    pub paused: bool,
    pub disk: Disk,
    pub program: Option<Program>,
    pub(super) timers: Timers,
    pub(super) random: Random,
    /// Signals and commands that wait for the process to boot or resume.
    pub(super) unread: Vec<Input>,
    /// Actions that wait for the process to finish stopping.
    pub(super) after_exit: Vec<Action>,
}

impl Host {
    pub fn server_spec(&self) -> Option<&ServerSpec> {
        match &self.spec {
            HostSpec::Server(spec) => Some(spec),
            _ => None,
        }
    }

    pub fn node_id(&self) -> Option<NodeId> {
        self.server_spec().map(|spec| spec.id)
    }

    pub fn server(&self) -> Option<&Server> {
        match &self.program {
            Some(Program::Server(server)) => Some(server),
            _ => None,
        }
    }

    pub fn consumer(&self) -> Option<&ConsumerApplication> {
        match &self.program {
            Some(Program::Consumer(consumer)) => Some(consumer),
            _ => None,
        }
    }

    /// A producer, or the one that a processor writes with.
    pub fn producer(&self) -> Option<&ProducerApplication> {
        match &self.program {
            Some(Program::Producer(producer)) => Some(producer),
            _ => self.consumer()?.output.as_deref(),
        }
    }

    /// The records that its application has been told to send, and has not got to.
    pub(crate) fn unsent_records(&self) -> u64 {
        let unread = self.unread.iter().map(|input| match input {
            Input::Command(ClientCommand::Send(send)) => send.count,
            Input::Command(ClientCommand::Resend(count, _)) => *count,
            _ => 0,
        });
        unread.sum::<u64>() + self.producer().map_or(0, ProducerApplication::unsent_records)
    }

    pub fn is_down(&self) -> bool {
        matches!(self.status, Status::Down(_))
    }

    /// Whether a start is waiting for the process to finish stopping, with no stop behind it.
    pub fn will_restart(&self) -> bool {
        let last =
            self.after_exit.iter().rfind(|it| matches!(it, Action::Start(_) | Action::Stop(_)));
        matches!(last, Some(Action::Start(_)))
    }

    /// Whether a wipe is waiting for the process to finish stopping.
    pub fn will_be_wiped(&self) -> bool {
        self.after_exit.iter().any(|action| matches!(action, Action::Wipe(..)))
    }

    pub fn timer(&self, timer: impl Into<Timer>) -> Option<Countdown> {
        self.timers.get(timer.into())
    }

    pub fn timers(&self) -> impl Iterator<Item = (Timer, Countdown)> {
        self.timers.running()
    }
}
