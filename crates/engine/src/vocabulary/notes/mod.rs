//! Notes: the record of what each process decided, and why.
//!
//! Kafka writes log lines, and an operator pieces the story together from several machines. Here a
//! process adds a typed [`Note`], which names the earlier notes that caused it. To answer "why?" is
//! to follow those causes back, usually to something that the user did:
//!
//! ```text
//!  Action::Kill  <-  Decision::BrokerFenced  <-  Decision::PartitionChanged
//! ```
//!
//! A cause gets from one node to another as a `Cause` field in a message, a metadata record or some
//! piece of state. Processes pass these along and never decide by them, so the notes do not change
//! what they describe. A note holds facts and no sentences; its wording is up to the caller.
//!
//! A controller's decision takes two notes: `Decided` when it is made, and `Committed` once the
//! quorum has it. A controller that has lost its majority may make decisions that never take
//! effect.
//!
//! | File | Noted by |
//! |---|---|
//! | `raft.rs` | A node, about the quorum |
//! | `controller.rs` | The active controller |
//! | `broker.rs`, `log.rs` | A broker, about itself, its replicas and their logs |
//! | `producer.rs` | A producer |
//! | `group.rs`, `txn.rs` | Coordinators and their clients |
//! | `logged.rs` | Any process, as the lines of Kafka's own log |
//! | `audit.rs` | The auditor, about what no node can know |
//!
//! Notes are kept for the whole run, except those of routine log upkeep.

mod audit;
mod broker;
mod controller;
mod group;
mod log;
mod logged;
mod producer;
mod raft;
mod txn;

pub use audit::{AuditNote, Excuse, GroupViolation, LossReason, TxnViolation, Violation};
pub use broker::{BrokerNote, Throttle, ThrottledSide};
pub use controller::{ChangeTrigger, Decision, Elected, FencingReason, PartitionDecision};
pub use group::{
    Departure, GroupEvent, GroupNote, RebalanceReason, Release, ResetReason, TopicChange,
    Unreadable,
};
pub use log::{LogEvent, LogNote};
pub use logged::{
    ApplicationLine, ClientLine, ClientName, CoordinatorLoss, Disconnection, DiskWrite, GroupLine,
    LifecycleLine, Logged, QuorumLine, QuorumState, RebalanceTrigger, ReplicaLine,
};
pub use producer::{ProducerNote, SendFailure};
pub use raft::{RaftNote, Resignation};
pub use txn::{Ending, TxnEvent, TxnNote};

use crate::actions::Action;
use crate::collections::{Numbered, SortedSet};
use crate::ids::{Cause, HostId, NoteId, Offset, TopicPartition};
use crate::time::Millis;

/// Logs roll, delete and compact for ever, so notes of that are forgotten once they are this many
/// notes old.
const RECENT_NOTES: u32 = 1_024;

/// One thing that happened, and the earlier notes that led to it.
#[derive(Clone, Debug, Hash)]
pub struct Note {
    pub at: Millis,
    /// Where it happened; none for the auditor's findings and for actions, which name their hosts.
    pub host: Option<HostId>,
    pub kind: NoteKind,
    pub causes: Vec<NoteId>,
}

/// What a note tells of.
#[derive(Clone, Debug, Hash)]
pub enum NoteKind {
    /// What the user did.
    Action(Action),
    /// The host's process has booted.
    Started,
    Exited(Exit),
    /// A power loss took this many records from the host's partition logs.
    UnflushedRecordsDropped(i64),
    /// A request to `peer` timed out while `bytes` of records were still crossing a link. Noted once
    /// for two hosts, until a limit changes.
    TransferTimedOut {
        peer: HostId,
        bytes: u64,
    },
    Raft(RaftNote),
    /// A controller's decision. It has no effect until a `Committed` note names it, which may never
    /// happen.
    Decided(Decision),
    /// The quorum committed this `Decided` note.
    Committed(NoteId),
    Broker(BrokerNote),
    Log(LogNote),
    Producer(ProducerNote),
    Group(GroupNote),
    Txn(TxnNote),
    Audit(AuditNote),
    /// It is in the process's log, and is no event of the story.
    Logged(Box<Logged>),
}

/// Why a process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Exit {
    Stopped,
    Killed,
    PoweredOff,
    /// No controller accepted the broker within `initial.broker.registration.timeout.ms`.
    RegistrationTimedOut,
    /// The quorum's leader lacks metadata that this node had seen committed.
    MetadataLogDiverged,
    /// A write to a partition's log, or a checkpoint, failed in the broker's only log directory.
    LogDirFailed,
    /// A write to the metadata log failed.
    MetadataLogFailed,
    /// A consumer's `poll` threw an exception.
    PollThrew,
    /// A processor's transaction failed.
    TransactionFailed,
}

impl Exit {
    /// Whether the process ended by itself, and not because it was stopped, killed or powered off.
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Stopped | Self::Killed | Self::PoweredOff)
    }
}

/// All of a run's notes, in the order in which they were made.
#[derive(Clone, Debug, Default, Hash)]
pub struct Notes(Numbered<Note>);

impl Notes {
    pub(crate) fn add(
        &mut self,
        at: Millis,
        host: Option<HostId>,
        kind: NoteKind,
        causes: &[Cause],
    ) -> NoteId {
        let id = self.next_id();
        let mut causes: Vec<NoteId> = causes.iter().flatten().copied().collect();
        causes.dedup();
        self.0.push(Note { at, host, kind, causes });
        if id.number().is_multiple_of(RECENT_NOTES / 2) && id.number() > RECENT_NOTES {
            self.forget_housekeeping(id.number() - RECENT_NOTES);
        }
        id
    }

    /// Forgets the housekeeping notes numbered below `before`, except those that a lasting note
    /// gives as its cause.
    fn forget_housekeeping(&mut self, before: u32) {
        let is_housekeeping = |note: &Note| match &note.kind {
            NoteKind::Log(log) => log.is_housekeeping(),
            NoteKind::Logged(line) => {
                matches!(**line, Logged::Replica(_, ReplicaLine::RolledForRetention(_)))
            }
            _ => false,
        };
        if !self.0.iter().any(is_housekeeping) {
            return;
        }
        let lasting = self.0.iter().filter(|note| !is_housekeeping(note));
        let cited: SortedSet<NoteId> = lasting.flat_map(|note| &note.causes).copied().collect();
        self.0.retain(&mut |id, note| {
            id >= before || !is_housekeeping(note) || cited.contains(&NoteId::numbered(id))
        });
    }

    /// The latest deletion that took this offset from a leader's log.
    pub(crate) fn deletion_of(&self, partition: &TopicPartition, offset: Offset) -> Cause {
        let deleted = |(_, note): &(NoteId, &Note)| matches!(&note.kind, NoteKind::Log(log) if log.deleted(partition, offset));
        self.since(NoteId::FIRST).rfind(deleted).map(|(id, _)| id)
    }

    /// None for a housekeeping note that has been forgotten. An earlier copy of the world still has
    /// it.
    pub fn get(&self, id: NoteId) -> Option<&Note> {
        self.0.get(id.number())
    }

    /// How many notes are still kept.
    pub(crate) fn held(&self) -> usize {
        self.0.held()
    }

    /// The id that the next note will get.
    pub fn next_id(&self) -> NoteId {
        NoteId::numbered(self.0.next_number())
    }

    /// The notes from `first` on, oldest first.
    pub fn since(&self, first: NoteId) -> impl DoubleEndedIterator<Item = (NoteId, &Note)> {
        (first.number()..self.next_id().number())
            .filter_map(|id| Some((NoteId::numbered(id), self.get(NoteId::numbered(id))?)))
    }
}
