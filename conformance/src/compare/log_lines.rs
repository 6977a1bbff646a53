//! Puts a run's log lines into the form in which they are compared.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use highwater_syntax::{ClientKind, Command};
use highwater_wording::log_lines::LineKind::{self, *};
use regex::{Captures, Regex};

use crate::catalog::Script;
use crate::monitoring::{context, subject};
use crate::recording::{Printed, Run};

static BROKER_SET: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\b\d+(,\d+)+\b").expect("it is well formed"));
static EPOCH: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(epoch[= ])(\d+)").expect("it is well formed"));

/// Each line with its time, under a name for its process and thread. Kafka's threads race, so only
/// the lines of one thread have an order.
pub(super) fn by_thread(script: &Script, run: &Run) -> BTreeMap<String, Vec<(u64, String)>> {
    let mut threads = BTreeMap::<_, Vec<_>>::new();
    for (process, lines) in run.log_lines.iter().filter(|(name, _)| !sends_steadily(script, name)) {
        for line in lines.iter().filter(|line| is_compared(line)) {
            let name = format!("{process} [{}]", thread(&line.message));
            threads.entry(name).or_default().push((line.at, comparable(run, line)));
        }
    }
    threads
}

/// When a steady producer's request times out, its next send and the leader's answer race to tell it.
fn sends_steadily(script: &Script, process: &str) -> bool {
    script.statements.iter().any(|statement| {
        matches!(&statement.command, Command::Client(client) if client.name == process
            && matches!(client.kind, ClientKind::Producer { rate, .. } if rate.per_hour > 0))
    })
}

fn is_about_a_connection(message: &str) -> bool {
    matches!(
        LineKind::of_message(message),
        Some(NodeDisconnected | ConnectionRefused | RequestTimedOut | ConnectionTimedOut)
    )
}

/// A client picks its bootstrap addresses at random. The model has no registration of controllers.
fn is_compared(Printed { message, .. }: &Printed) -> bool {
    let is_bootstrap = is_about_a_connection(message) && subject(message).starts_with('-');
    !is_bootstrap && !context(message).ends_with("name=registration")
}

/// Lines with one context come from one thread, except that each connection ends by itself, and a
/// broker takes the partitions of one change in the order of a hash.
fn thread(message: &str) -> String {
    let context = context(message);
    match LineKind::of_message(message) {
        _ if is_about_a_connection(message) && !context.starts_with("ReplicaFetcher") => {
            format!("{context}, node {}", subject(message))
        }
        Some(LeaderStarts | FollowerStarts) => {
            format!("{context}, {}", message.split(' ').nth(3).unwrap_or_default())
        }
        _ => context.into(),
    }
}

fn comparable(run: &Run, line: &Printed) -> String {
    let text = line.to_string();
    match LineKind::of_message(&line.message) {
        // Java lists a set in an order that differs from one JVM to the next.
        Some(ShrinkingIsr | IsrUpdated) => {
            let sorted = |set: &Captures| {
                let mut ids = Vec::from_iter(set[0].split(','));
                ids.sort();
                ids.join(",")
            };
            BROKER_SET.replace_all(&text, sorted).into()
        }
        Some(
            QuorumUnattached | QuorumFollower | QuorumProspective | QuorumCandidate | QuorumLeader
            | QuorumResigned | BecomingActive | Deposed | Renouncing,
        ) => {
            let counted = |epoch: &Captures| {
                format!("{}{:+}", &epoch[1], epoch[2].parse().unwrap_or(0) - run.first_epoch())
            };
            EPOCH.replace_all(&text, counted).into()
        }
        _ => text,
    }
}
