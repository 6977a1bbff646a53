//! A tiny cluster that a test acts on by name, and whose transcript it checks step by step.

mod messages;
mod notes;
mod recorder;
mod setup;

use std::fmt::Display;

use expect_test::Expect;

use self::recorder::Recorder;
use crate::World;
use crate::actions::{Action, ClientCommand, SendOrder, TransactionCall};
use crate::ids::{HostId, PartitionIndex, TopicPartition};
use crate::time::Millis;

pub(super) struct Cluster {
    pub world: World,
    recorder: Recorder,
    /// The lines of every step so far.
    pub transcript: Vec<String>,
    /// False for a run that is to be compared with another, and not with what its test expects.
    pub checks_steps: bool,
}

/// Letting time pass.
impl Cluster {
    /// From now on, shows the messages and notes that begin with any of these. Time starts at 0.
    pub(super) fn watch(&mut self, subjects: &[&'static str]) {
        self.recorder.watch(self.world.now(), subjects);
    }

    /// Runs for a while, and checks the lines that this adds to the transcript.
    pub(super) fn run(&mut self, duration: Millis, expected: Expect) {
        let lines = self.recorder.run(&mut self.world, duration);
        if self.checks_steps {
            expected.assert_eq(&lines.iter().map(|line| format!("{line}\n")).collect::<String>());
        }
        self.transcript.extend(lines);
    }

    /// Runs for a while, off the record.
    pub(super) fn skip(&mut self, duration: Millis) {
        self.recorder.run(&mut self.world, duration);
    }
}

/// Faults, and what applications do.
impl Cluster {
    pub(super) fn host(&self, name: &str) -> HostId {
        self.world.host_named(name).unwrap().id
    }

    fn hosts(&self, names: &[&str]) -> Vec<HostId> {
        names.iter().map(|name| self.host(name)).collect()
    }

    /// For an action on one host, as in `apply(Action::Kill, "b1")`.
    pub(super) fn apply(&mut self, action: impl FnOnce(HostId) -> Action, name: &str) {
        self.world.apply(action(self.host(name))).unwrap();
    }

    pub(super) fn cut(&mut self, name: &str, others: &[&str]) {
        let to = self.hosts(others);
        self.apply(|host| Action::Cut { from: vec![host], to, one_way: false }, name);
    }

    pub(super) fn slow(&mut self, name: &str, others: &[&str], delay: Millis) {
        let to = self.hosts(others);
        self.apply(|host| Action::Slow { from: vec![host], to, delay }, name);
    }

    pub(super) fn heal(&mut self, name: &str, others: &[&str]) {
        let to = self.hosts(others);
        self.apply(|host| Action::Heal { from: vec![host], to }, name);
    }

    /// Sends one record to a partition of `orders`.
    pub(super) fn send(&mut self, producer: &str, partition: i32) {
        let partition = Some(PartitionIndex(partition));
        let order = SendOrder { count: 1, partition, ..SendOrder::default() };
        self.apply(|host| Action::Command(host, ClientCommand::Send(order)), producer);
    }

    pub(super) fn transact(&mut self, producer: &str, call: TransactionCall) {
        self.apply(|host| Action::Command(host, ClientCommand::Transaction(call, None)), producer);
    }
}

/// What a message or a note is about, and its fields that decide something.
struct Line {
    subject: String,
    fields: String,
}

impl Line {
    fn new(subject: impl Display, fields: impl Display) -> Self {
        Self { subject: subject.to_string(), fields: fields.to_string() }
    }

    fn about(name: &str, partition: &TopicPartition, fields: impl Display) -> Self {
        Self::new(format!("{name} {}", partition_name(partition)), fields)
    }
}

fn partition_name(partition: &TopicPartition) -> String {
    format!("{}-{}", partition.topic, partition.partition)
}

fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    format!("[{}]", items.join(","))
}

fn or_none(value: Option<impl Display>) -> String {
    value.map_or("none".into(), |value| value.to_string())
}
