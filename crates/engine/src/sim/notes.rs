//! Typed notes of what was decided and why. Causes form a graph that "why?" walks.

use std::num::NonZeroU32;

use super::{Action, Exit, HostId};
use crate::audit::AuditNote;
use crate::broker::BrokerNote;
use crate::client::producer::ProducerNote;
use crate::collections::{Numbered, SortedSet};
use crate::controller::Decision;
use crate::group::GroupNote;
use crate::log::LogNote;
use crate::raft::RaftNote;
use crate::txn::TxnNote;
use crate::types::{Millis, Offset, TopicPartition};

/// Rolls, deletions and cleanings never end, so only this many of the latest notes keep them.
const RECENT_NOTES: u32 = 1_024;

/// Never zero, so that a `Cause` takes four bytes. Every record's fate and batch hold several.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct NoteId(NonZeroU32);

impl NoteId {
    pub const FIRST: NoteId = NoteId::numbered(0);

    pub const fn numbered(number: u32) -> NoteId {
        NoteId(NonZeroU32::MIN.saturating_add(number))
    }

    /// Counts a run's notes from 0.
    pub fn number(self) -> u32 {
        self.0.get() - 1
    }
}

/// The note behind some state or message. Nodes pass causes along and never act on them.
pub type Cause = Option<NoteId>;

#[derive(Clone, Debug)]
pub enum NoteKind {
    /// What the user did.
    Action(Action),
    Started,
    Exited(Exit),
    /// A power loss took this many records from the host's partition logs.
    UnflushedRecordsDropped(i64),
    Raft(RaftNote),
    /// Has no effect until a `Committed` note names it, which may never happen.
    Decided(Decision),
    /// The quorum committed this `Decided` note.
    Committed(NoteId),
    Broker(BrokerNote),
    Log(LogNote),
    Producer(ProducerNote),
    Group(GroupNote),
    Txn(TxnNote),
    Audit(AuditNote),
}

#[derive(Clone, Debug)]
pub struct Note {
    pub at: Millis,
    /// Where it happened; none for the auditor's findings and for actions, which name their hosts.
    pub host: Option<HostId>,
    pub kind: NoteKind,
    pub causes: Vec<NoteId>,
}

#[derive(Clone, Debug, Default)]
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

    /// Keeps what another note gives as its cause.
    fn forget_housekeeping(&mut self, before: u32) {
        let is_housekeeping =
            |note: &Note| matches!(&note.kind, NoteKind::Log(log) if log.is_housekeeping());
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
    pub fn deletion_of(&self, partition: &TopicPartition, offset: Offset) -> Cause {
        let deleted = |(_, note): &(NoteId, &Note)| matches!(&note.kind, NoteKind::Log(log) if log.deleted(partition, offset));
        self.since(NoteId::FIRST).rfind(deleted).map(|(id, _)| id)
    }

    /// None for old housekeeping, which going back in the timeline brings back.
    pub fn get(&self, id: NoteId) -> Option<&Note> {
        self.0.get(id.number())
    }

    /// How many it has not forgotten.
    pub fn held(&self) -> usize {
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
