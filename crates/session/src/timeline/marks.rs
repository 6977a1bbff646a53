//! The events worth jumping to.

use highwater_engine::ids::NoteId;
use highwater_engine::notes::NoteKind;
use highwater_engine::time::Millis;
use highwater_wording::{self as wording, Importance};
use strum::IntoStaticStr;

use crate::{OutputKind, Session};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark {
    pub at: Millis,
    pub kind: MarkKind,
    pub source: MarkSource,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum MarkKind {
    Caption,
    Notable,
    Fault,
    /// What the user did.
    Action,
    Loss,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkSource {
    Note(NoteId),
    /// An index into the session's output.
    Output(usize),
}

impl MarkKind {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl Mark {
    /// `session` must have reached the mark.
    pub fn text(&self, session: &Session) -> String {
        let world = session.world();
        let text = match self.source {
            MarkSource::Note(id) => world.notes().get(id).map(|it| session.describe(id, it).text),
            MarkSource::Output(index) => session.output().get(index).map(ToString::to_string),
        };
        text.unwrap_or_else(|| t!("Retention or compaction removes records."))
    }
}

#[derive(Default)]
pub(super) struct Marks {
    pub list: Vec<Mark>,
    notes_read: u32,
    outputs_read: usize,
}

impl Marks {
    /// The marks up to `session`, which is an earlier moment of the same run.
    pub(super) fn until(&self, session: &Session) -> Self {
        let count = self.list.partition_point(|mark| mark.at <= session.now());
        Self {
            list: self.list[..count].to_vec(),
            notes_read: session.world().notes().next_id().number(),
            outputs_read: session.output().len(),
        }
    }

    pub(super) fn read(&mut self, session: &Session) {
        let world = session.world();
        for (id, note) in world.notes().since(NoteId::numbered(self.notes_read)) {
            let sentence = wording::is_event(note).then(|| wording::describe(world, note));
            let is_action = matches!(note.kind, NoteKind::Action(_));
            let kind = match sentence.map(|sentence| sentence.importance) {
                None | Some(Importance::Routine) => continue,
                _ if is_action && session.is_set_up(id) => continue,
                _ if is_action => MarkKind::Action,
                Some(Importance::Notable) => MarkKind::Notable,
                Some(Importance::Fault) => MarkKind::Fault,
                Some(Importance::Loss) => MarkKind::Loss,
            };
            self.insert(Mark { at: note.at, kind, source: MarkSource::Note(id) });
        }
        let outputs = session.output().iter_from(self.outputs_read);
        for (index, output) in (self.outputs_read..).zip(outputs) {
            if matches!(output.kind, OutputKind::Caption { .. }) {
                let source = MarkSource::Output(index);
                self.insert(Mark { at: output.at, kind: MarkKind::Caption, source });
            }
        }
        (self.notes_read, self.outputs_read) =
            (world.notes().next_id().number(), session.output().len());
    }

    fn insert(&mut self, mark: Mark) {
        self.list.insert(self.list.partition_point(|other| other.at <= mark.at), mark);
    }
}
