//! Puts what the engine notes into sentences, in the reader's language.
//!
//! The engine knows no human language. Each decision leaves a typed [`Note`], and [`describe`] turns
//! that into a [`Sentence`] when someone reads it. So one run can be told in English or in Japanese,
//! and nothing that decides a run depends on its words.
//!
//! - [`describe`] gives the full sentence, with its epochs, configs and reasons, and how much it
//!   matters. [`brief()`] gives the main events in a few plain words.
//! - [`log_lines`] gives what Kafka's processes would write to their own logs.
//! - [`phrases`] has the pieces that sentences share, such as a duration or a list of brokers.
//! - [`config_error`] and [`api_error`] give Kafka's own error messages.
//! - [`language`] holds the current language. Every crate above this one writes its sentences with
//!   `t!`, which is `format!` with the English template as the key to its translation.
//!
//! ```
//! use highwater_engine::ids::NodeId;
//! use highwater_macros::t;
//! use highwater_wording::language::{Language, load_catalogue};
//! use highwater_wording::phrases;
//!
//! let sentence = || t!("Waiting for {who}.", who = phrases::brokers(&[NodeId(2)]));
//! assert_eq!(sentence(), "Waiting for broker 2.");
//!
//! load_catalogue([
//!     ("Waiting for {who}.".into(), "{who}を待っています。".into()),
//!     ("broker {id}".into(), "ブローカー{id}".into()),
//! ]);
//! Language::Japanese.make_current();
//! assert_eq!(sentence(), "ブローカー2を待っています。");
//! ```

#![warn(unreachable_pub)]

#[macro_use]
extern crate highwater_macros;
// `t!` names this crate from inside it too.
extern crate self as highwater_wording;

mod actions;
mod audit;
mod brief;
mod brokers;
mod clients;
mod controller;
mod errors;
mod follower_reads;
mod groups;
pub mod language;
pub mod log_lines;
mod logs;
pub mod metrics;
mod partitions;
pub mod phrases;
mod quorum;
mod quotas;
mod records;
mod transactions;

pub use brief::brief;
pub use errors::{api_error, config_error};
pub use phrases::duration;
pub use quotas::quota_entity;
pub use records::skew;

use highwater_engine::World;
use highwater_engine::notes::{Note, NoteKind, ProducerNote};
use strum::IntoStaticStr;

/// How much an event matters to someone watching, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Importance {
    /// Normal operation, which is shown only on request.
    Routine,
    /// The cluster has changed, or has recovered.
    Notable,
    /// Something is down, stuck or refused.
    Fault,
    /// Records are lost, duplicated, reordered or skipped.
    Loss,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sentence {
    pub text: String,
    pub importance: Importance,
}

impl Importance {
    pub fn name(self) -> &'static str {
        self.into()
    }

    fn says(self, text: String) -> Sentence {
        Sentence { text, importance: self }
    }
}

/// Whether the note belongs in a list of events. A decision is told when it is committed, and a
/// tool's requests and a process's log lines are not events.
pub fn is_event(note: &Note) -> bool {
    !matches!(&note.kind, NoteKind::Decided(_) | NoteKind::Logged(_))
        && !actions::is_plumbing(&note.kind)
}

/// Like [`describe`], for a note of a script's set-up, which is not something that "you" did.
pub fn describe_set_up(world: &World, note: &Note) -> Sentence {
    let NoteKind::Action(action) = &note.kind else { return describe(world, note) };
    let Sentence { text, importance } = actions::set_up(world, action);
    importance.says(capitalised(text))
}

/// Like [`describe`], for a note from the time in which a drill makes its fault.
pub fn describe_drill(world: &World, note: &Note) -> Sentence {
    let NoteKind::Action(action) = &note.kind else { return describe(world, note) };
    let Sentence { text, importance } = actions::of_drill(world, action);
    importance.says(capitalised(text))
}

/// The sentence for a note, in the current language.
pub fn describe(world: &World, note: &Note) -> Sentence {
    let who = note.host.map(|host| phrases::host(world, host)).unwrap_or_default();
    let Sentence { text, importance } = match &note.kind {
        NoteKind::Action(action) => actions::action(world, action),
        NoteKind::Started if note.host.is_some_and(|host| world.host(host).outside().is_some()) => {
            Importance::Routine.says(t!("{who} connects."))
        }
        NoteKind::Started => Importance::Routine.says(t!("{who} starts up.")),
        NoteKind::Exited(exit) => actions::exit(&who, *exit),
        NoteKind::UnflushedRecordsDropped(count) => Importance::Fault.says(t!(
            "The power loss erases {count} {count|record|records} that {who} had written to memory but not yet to disk."
        )),
        NoteKind::TransferTimedOut { peer, bytes } => Importance::Fault.says(t!(
            "{who} gives up on a request to {} (request.timeout.ms): the link is too narrow or too busy to carry its {} in time. A retry starts again from the first byte.",
            phrases::host(world, *peer),
            phrases::bytes(*bytes)
        )),
        NoteKind::Raft(raft) => quorum::describe(world, &who, note, raft),
        NoteKind::Decided(decision) => controller::describe(decision),
        NoteKind::Committed(decided) => match world.notes().get(*decided) {
            Some(decided) => describe(world, decided),
            None => Importance::Routine.says(t!("The quorum commits a decision.")),
        },
        NoteKind::Broker(broker) => brokers::describe(world, &who, broker),
        NoteKind::Log(log) => logs::describe(&who, log),
        NoteKind::Producer(producer) => clients::producer(&who, producer),
        NoteKind::Group(group) => groups::describe(world, &who, group),
        NoteKind::Txn(txn) => transactions::describe(world, &who, txn),
        NoteKind::Logged(_) => log_lines::describe(world, &who, note),
        NoteKind::Audit(audit) => audit::describe(world, note, audit),
    };
    let text = match note.kind {
        // librdkafka has a `request.timeout.ms` too, and it is the broker that ran out of it.
        NoteKind::Producer(ProducerNote::Retrying { is_unanswered: false, .. }) => text,
        NoteKind::Action(_) => text,
        _ => phrases::in_terms_of(world, note.host, text),
    };
    importance.says(capitalised(text))
}

/// Capitalises a sentence that begins with one of our own words. A name such as `orders-0` keeps
/// its case.
fn capitalised(mut text: String) -> String {
    let ours = [
        "broker ",
        "brokers ",
        "controller ",
        "node ",
        "producer ",
        "consumer ",
        "processor ",
        "application ",
    ];
    if ours.iter().any(|word| text.starts_with(word)) {
        text[..1].make_ascii_uppercase();
    }
    text
}
