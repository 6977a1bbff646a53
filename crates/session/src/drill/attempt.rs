//! What has happened of a drill so far.

use std::rc::Rc;

use highwater_engine::World;
use highwater_engine::ids::{HostId, NoteId};
use highwater_engine::inspect::{Host, ProcessStatus};
use highwater_engine::time::Millis;

use super::{Drill, Judgement, Watch};
use crate::Session;

#[derive(Clone, Debug)]
pub struct Attempt {
    /// When the fault's first line ran.
    pub fault: Moment,
    /// When the learner took over.
    pub hand_over: Option<Moment>,
    pub moves: Vec<Move>,
    /// Set by `reveal`.
    pub judgement: Option<Rc<Judgement>>,
    /// As far as `reveal`, and from then on as far as the auditor watched.
    pub watch: Watch,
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
    /// The process that it was aimed at, or whose disk it was.
    pub process: Option<HostId>,
    pub is_start: bool,
    /// Why it was needless, if it was.
    pub waste: Option<Waste>,
    /// The rules forbid it. The page refuses such a move, but a script can hold one.
    pub is_foul: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Waste {
    /// It mended a link or a disk that was sound, or found its process already as it wanted it.
    NoChange,
    /// The process that it started has ended by itself.
    EndedAgain,
    SoundDiskWiped,
}

impl Move {
    pub fn is_idle(&self) -> bool {
        self.waste == Some(Waste::NoChange)
    }
}

impl Attempt {
    /// Takes in the state of the run.
    pub(crate) fn look(&mut self, drill: &Drill, session: &Session) {
        self.watch.look(drill, session);
        self.note_failed_starts(session.world());
    }

    /// Marks the latest start of each process that has since ended by itself.
    fn note_failed_starts(&mut self, world: &World) {
        for host in world.hosts().filter(|host| has_ended_by_itself(host)) {
            let starts_it = |made: &&mut Move| made.is_start && made.process == Some(host.id);
            if let Some(start) = self.moves.iter_mut().rfind(starts_it) {
                start.waste = Some(Waste::EndedAgain);
            }
        }
    }

    pub(crate) fn is_on_call(&self) -> bool {
        self.hand_over.is_some() && self.judgement.is_none()
    }

    /// Whether a note is from the time in which the drill acted, and not the learner.
    pub fn is_of_fault(&self, note: NoteId) -> bool {
        note >= self.fault.next_note && self.hand_over.is_none_or(|end| note < end.next_note)
    }
}

fn has_ended_by_itself(host: &Host) -> bool {
    matches!(host.status, ProcessStatus::Down(exit) if exit.is_failure())
}

impl Moment {
    pub(crate) fn of(world: &World) -> Moment {
        Moment { at: world.now(), next_note: world.notes().next_id() }
    }
}
