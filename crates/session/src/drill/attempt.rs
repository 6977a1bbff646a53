//! What has happened of a drill so far.

use std::rc::Rc;

use highwater_engine::World;
use highwater_engine::ids::{HostId, NoteId};
use highwater_engine::time::Millis;

use super::Judgement;

#[derive(Clone, Debug)]
pub struct Attempt {
    /// When the fault's first line ran.
    pub fault: Moment,
    /// When the learner took over.
    pub hand_over: Option<Moment>,
    pub moves: Vec<Move>,
    /// Set by `reveal`.
    pub judgement: Option<Rc<Judgement>>,
    /// The clients from before the fault. They must be at work in the end.
    pub(crate) applications: Vec<HostId>,
}

/// A place in a run that is finer than a millisecond.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment {
    pub at: Millis,
    /// The first note that came after it.
    pub next_note: NoteId,
}

/// A line of the learner's that is more than looking or waiting.
#[derive(Clone, Debug, PartialEq)]
pub struct Move {
    /// Without its secrets.
    pub text: String,
    pub moment: Moment,
    /// It mended a link or a disk that was sound, or found its process already as it wanted it.
    pub is_idle: bool,
    /// The rules forbid it. The page refuses such a move, but a script can hold one.
    pub is_foul: bool,
}

impl Attempt {
    pub(crate) fn is_on_call(&self) -> bool {
        self.hand_over.is_some() && self.judgement.is_none()
    }

    /// Whether a note is from the time in which the drill acted, and not the learner.
    pub fn is_of_fault(&self, note: NoteId) -> bool {
        note >= self.fault.next_note && self.hand_over.is_none_or(|end| note < end.next_note)
    }
}

impl Moment {
    pub(crate) fn of(world: &World) -> Moment {
        Moment { at: world.now(), next_note: world.notes().next_id() }
    }
}
