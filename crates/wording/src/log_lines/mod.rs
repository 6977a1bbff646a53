//! Kafka's own log lines, made from the engine's notes.
//!
//! A line has Kafka 4.3.1's level, logger and message, and is never translated. A field that the
//! model cannot know, such as a random id or a path, is `…`. An exception that Kafka prints below a
//! line follows it here on the same line, without its stack.
//!
//! ```
//! use highwater_wording::log_lines::{Level, LineKind, recognise};
//!
//! let pasted = "[2021-03-04 10:15:02,113] INFO [Partition pay-3 broker=2] Shrinking ISR from 2,1 to 2.";
//! assert_eq!(recognise(pasted), [LineKind::ShrinkingIsr]);
//! assert_eq!(LineKind::ShrinkingIsr.level(), Level::Info);
//! ```

mod applications;
mod clients;
mod connections;
mod coordinators;
mod kinds;
mod quorum;
mod recognition;
mod replicas;
mod servers;

use std::fmt::{self, Display};

use highwater_engine::World;
use highwater_engine::ids::{HostId, NodeId, NoteId};
use highwater_engine::notes::{BrokerNote, GroupEvent, GroupNote, Logged, Note, NoteKind};
use highwater_engine::specs::{HostSpec, ServerSpec};
use highwater_engine::time::Millis;
use strum::IntoStaticStr;

pub use kinds::LineKind;
pub use recognition::{fits, recognise};

use crate::{Importance, Sentence};

/// Log4j's levels, of those that Kafka prints by default.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, IntoStaticStr)]
#[strum(serialize_all = "UPPERCASE")]
pub enum Level {
    Info,
    Warn,
    Error,
}

impl Level {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogLine {
    pub at: Millis,
    pub host: HostId,
    /// What Why is asked about.
    pub note: NoteId,
    pub kind: LineKind,
    /// With its context, such as `[Broker id=1]`. It holds no control characters.
    pub message: String,
}

impl LogLine {
    pub fn level(&self) -> Level {
        self.kind.level()
    }

    pub fn logger(&self) -> &'static str {
        self.kind.logger()
    }
}

/// As Kafka's default layout has it, after the time.
impl Display for LogLine {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} {} ({})", self.level().name(), self.message, self.logger())
    }
}

/// Every process's lines, in order of time.
pub fn all(world: &World) -> impl Iterator<Item = LogLine> {
    world.notes().since(NoteId::FIRST).flat_map(|(id, note)| of_note(world, id, note))
}

/// The lines that a process printed as it made this note. A later world gives the same ones.
pub fn of_note(world: &World, id: NoteId, note: &Note) -> Vec<LogLine> {
    let Some(host) = note.host else { return Vec::new() };
    let line = |Line { kind, context, text }| {
        let message = if context.is_empty() { text } else { format!("[{context}] {text}") };
        LogLine { at: note.at, host, note: id, kind, message: printable(&message) }
    };
    lines(world, note).into_iter().map(line).collect()
}

/// The sentence for a note that only a log has, as a step of Why.
pub(crate) fn describe(world: &World, who: &str, note: &Note) -> Sentence {
    let text = lines(world, note).pop().map(|line| printable(&line.text)).unwrap_or_default();
    Importance::Routine.says(t!("{who} logs “{}”.", text.trim_end_matches('.')))
}

/// Spells out each character that could end a line, steer a terminal or reorder the text.
pub fn printable(text: &str) -> String {
    let is_hidden = |character: char| {
        character.is_control()
            || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match is_hidden(character) {
            true => shown.extend(character.escape_default()),
            false => shown.push(character),
        }
    }
    shown
}

/// A line without its time and process.
struct Line {
    kind: LineKind,
    /// What Kafka puts in brackets before the text, if anything.
    context: String,
    text: String,
}

impl LineKind {
    fn says(self, context: impl Into<String>, text: impl Into<String>) -> Line {
        Line { kind: self, context: context.into(), text: text.into() }
    }
}

fn lines(world: &World, note: &Note) -> Vec<Line> {
    let Some(host) = note.host.map(|host| world.host(host)) else { return Vec::new() };
    match &host.spec {
        HostSpec::Server(spec) => of_server(world, spec, note),
        spec => of_client(world, spec, note),
    }
}

fn of_client(world: &World, spec: &HostSpec, note: &Note) -> Vec<Line> {
    match &note.kind {
        NoteKind::Logged(logged) => match &**logged {
            Logged::Client(name, line) => clients::lines(world, name, line),
            Logged::Application(line) => vec![applications::send_failed(line)],
            _ => Vec::new(),
        },
        NoteKind::Group(GroupNote { event: GroupEvent::Unreadable(record, _), .. }) => {
            let is_share = matches!(spec, HostSpec::Consumer(consumer) if consumer.is_share());
            vec![applications::unreadable(record, is_share)]
        }
        _ => Vec::new(),
    }
}

fn of_server(world: &World, spec: &ServerSpec, note: &Note) -> Vec<Line> {
    let me = spec.id;
    match &note.kind {
        NoteKind::Logged(logged) => server_lines(world, spec, note, logged),
        NoteKind::Exited(exit) => servers::last_words(me, *exit),
        NoteKind::Broker(BrokerNote::Truncated { partition, to, .. }) => {
            vec![replicas::truncating(partition, *to)]
        }
        NoteKind::Broker(broker) => servers::of_broker(me, broker),
        NoteKind::Log(log) => replicas::upkeep(log),
        NoteKind::Raft(raft) => Vec::from_iter(quorum::of_raft(me, raft)),
        _ => Vec::new(),
    }
}

fn server_lines(world: &World, server: &ServerSpec, note: &Note, logged: &Logged) -> Vec<Line> {
    let me = server.id;
    vec![match logged {
        Logged::Lifecycle(line) => servers::lifecycle(me, *line),
        Logged::Replica(partition, line) => replicas::line(me, partition, line),
        Logged::Quorum(line) => quorum::line(me, line),
        Logged::Group { group, stored_in, line } => {
            coordinators::group(me, group, stored_in, line, coordinators::was_too_slow(world, note))
        }
        Logged::TransactionInitialized { id, stored_in, producer } => {
            coordinators::initialized(me, id, stored_in, *producer)
        }
        Logged::TransactionTimedOut { id } => coordinators::rolled_back(me, id),
        Logged::Disconnected { lane, node, reason } => {
            return connections::of_server(world, me, *lane, *node, *reason);
        }
        Logged::WriteFailed(write) => return servers::write_failed(server, write),
        Logged::Client(..) | Logged::Application(_) => return Vec::new(),
    }]
}

fn joined(items: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(separator)
}

/// Kafka writes -1 for no leader.
fn leader_number(leader: Option<NodeId>) -> i32 {
    leader.map_or(-1, |id| id.0)
}
