//! What the recorder and the replay do alike with metrics and log lines.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use highwater_syntax::{Command, Condition, Fact};
use highwater_wording::log_lines::LineKind::{self, *};
use regex::Regex;

/// The lines that Kafka prints again and again while a fault lasts, or once for each segment.
const REPEATING: &[LineKind] = &[
    NodeDisconnected,
    ConnectionRefused,
    RequestTimedOut,
    ConnectionTimedOut,
    FetchFailed,
    NotEnoughReplicas,
    DeletingSegment,
    HeartbeatTimedOut,
    RegistrationTimedOut,
    RegistrationRefused,
    QuorumUnattached,
    QuorumFollower,
    QuorumProspective,
    QuorumCandidate,
    ProduceRetry,
    BatchSplit,
    CoordinatorLost,
    CommitWithoutGroup,
    CommitRefused,
    SendExpired,
    NoMetadata,
    RecordTooLarge,
    UnreadableRecord,
];

/// Whether the command reads a metric. Then every metric of every process is read with it.
pub fn is_checkpoint(command: &Command) -> bool {
    matches!(
        command,
        Command::Print(query) | Command::Expect(Condition { query, .. }) if query.fact() == Fact::Metric
    )
}

/// What a message has in brackets before its text, if anything, without any directory.
pub fn context(message: &str) -> &str {
    let inside = message.strip_prefix('[').and_then(|rest| rest.split(']').next());
    inside.and_then(|inside| inside.split(", dir=").next()).unwrap_or_default()
}

/// The node, partition, epoch or error that a message names first.
pub fn subject(message: &str) -> String {
    static SUBJECT: LazyLock<Regex> = LazyLock::new(|| {
        let names = r"[Nn]ode (-?\d+)|\(id: (\d+) |epoch=(\d+)|topic-partition (\S+),.*Error: (\w+)|for partition (\S+),|error (\w+)$";
        Regex::new(names).expect("it is well formed")
    });
    let found = SUBJECT.captures(message);
    let names = found.iter().flat_map(|found| found.iter().skip(1).flatten());
    Vec::from_iter(names.map(|name| name.as_str())).join(" ")
}

/// The lines that one process has printed, of those that Kafka repeats.
#[derive(Default)]
pub struct Repeats(BTreeSet<(LineKind, String, String)>);

impl Repeats {
    /// Whether the process has printed such a line before, in the same context and about the same
    /// subject.
    pub fn has_had(&mut self, kind: LineKind, message: &str) -> bool {
        REPEATING.contains(&kind)
            && !self.0.insert((kind, context(message).into(), subject(message)))
    }
}
