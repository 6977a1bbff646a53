//! The course: lessons, challenges, drills and progress.
//!
//! The store fetches nothing. It says what it needs in [`Store::course_needs`], and is given that
//! in [`CourseAction::Load`].

mod address;
mod contents;
mod judge;
mod progress;
mod visit;

pub use address::{Address, Part};
pub use contents::{About, CHALLENGES, Contents, DRILLS, Kind, Unit};
pub use judge::{Breach, Challenge, Goal, Move, Verdict};
pub use progress::Progress;
pub use visit::{Activity, Piece, Visit, pieces_of};

use std::rc::Rc;

use highwater_syntax::{self as syntax, Command, Fact};
use highwater_wording::language::Language;

use super::link::fields;
use super::talk::Translation;
use super::{Detour, Dialog, Refused, Store};

#[derive(Default)]
pub struct CourseState {
    pub visit: Option<Visit>,
    pub progress: Progress,
    /// Where the address leads, while the files for it are being fetched.
    pub(super) wanted: Option<Address>,
    /// The language that the unit under way has its translation for.
    worded_in: Language,
}

/// The files of a unit, in a language.
#[derive(Clone, Debug, PartialEq)]
pub struct Need {
    pub name: String,
    pub language: Language,
}

#[derive(Clone, PartialEq)]
pub enum Delivery {
    Unit {
        unit: Box<Unit>,
        script: String,
        translation: Rc<Translation>,
    },
    /// The course has no unit of that name.
    Unknown,
    Failed,
}

#[derive(Clone, PartialEq)]
pub enum CourseAction {
    Load(Need, Delivery),
    /// Ends a lesson's steps.
    FreePlay,
    /// Starts the lesson or the challenge again.
    StartOver,
    /// Takes in the progress that the browser has stored.
    RecallProgress(String),
    ResetProgress,
    UndoResetProgress,
}

pub type SavedCourse = Visit;

impl CourseState {
    pub fn is_in_steps(&self) -> bool {
        self.visit.as_ref().is_some_and(|visit| visit.activity == Activity::Steps)
    }

    /// The name of the unit under way.
    pub fn name(&self) -> Option<&str> {
        self.visit.as_ref().map(|visit| visit.unit.name.as_str())
    }
}

/// A lesson that checks or shows the quorum makes no sense without it.
pub fn is_about_the_quorum(script: &str) -> bool {
    syntax::parse(script).unwrap_or_default().iter().any(|statement| match &statement.command {
        Command::Expect(it) => matches!(it.query.fact(), Fact::ActiveController | Fact::Voters),
        Command::Say { framing, .. } => framing.focus.as_deref() == Some("raft-log"),
        _ => false,
    })
}

impl Store {
    /// What must be fetched: a unit that the address names, or the translation of the one under way.
    pub fn course_needs(&self) -> Option<Need> {
        let CourseState { wanted, worded_in, .. } = &self.course;
        let lacks_translation = ![Language::English, *worded_in].contains(&self.language);
        let untranslated = self.course.name().filter(|_| lacks_translation);
        let name = wanted.as_ref().map(|it| it.name.as_str()).or(untranslated)?;
        Some(Need { name: name.into(), language: self.language })
    }

    pub(super) fn reduce_course(&mut self, action: CourseAction) -> Result<(), Refused> {
        match action {
            CourseAction::Load(need, delivery) => self.load_unit(need, delivery)?,
            CourseAction::FreePlay => self.play_freely(),
            CourseAction::StartOver => self.go_to_part(Part::Step(0))?,
            CourseAction::RecallProgress(stored) => self.course.progress.recall(&stored),
            CourseAction::ResetProgress => self.course.progress.reset(),
            CourseAction::UndoResetProgress => self.course.progress.undo_reset(),
        }
        Ok(())
    }

    /// Whether the learner has made the unit's run their own, in free play or in a challenge.
    pub(super) fn has_changed_unit(&self) -> bool {
        let is_changed = |visit: &Visit| visit.script != self.timeline().script();
        self.course.visit.as_ref().is_some_and(is_changed) && !self.talk.is_in_what_if()
    }

    pub(super) fn course_catch_up(&mut self) {
        if self.detour() != Some(&Detour::Course) {
            self.course.visit = None;
        } else if self.course.visit.is_none() {
            // A reload has brought back the unit's run and not the unit, which has the way out.
            self.end_detour();
        }
        self.assess_visit();
    }

    /// The fragment, with its `#`, that names the lesson or challenge under way or being fetched.
    pub(super) fn course_address(&self) -> Option<String> {
        let under_way = self.course.visit.as_ref().map(|visit| {
            let index = self.talk.position().map_or(0, |at| at.step.saturating_sub(1));
            let part = match visit.activity {
                Activity::Steps => Part::Step(index),
                Activity::FreePlay => Part::FreePlay,
                Activity::Drill if visit.names_seed => Part::Seed(self.session().seed()),
                Activity::Attempt(_) | Activity::Drill => Part::Step(0),
            };
            Address { name: visit.unit.name.clone(), part }
        });
        self.course.wanted.as_ref().or(under_way.as_ref()).map(Address::encode)
    }

    /// Goes where a fragment that is no link says, and leaves the course if that is nowhere in it.
    pub(super) fn follow_course_address(&mut self, fragment: &str) -> Result<(), Refused> {
        self.course.wanted = None;
        if fields(fragment).contains_key("course") {
            self.ui.dialog = Some(Dialog::Course);
            return Ok(());
        }
        self.ui.dialog.take_if(|dialog| *dialog == Dialog::Course);
        match Address::decode(fragment) {
            Some(address) if self.course.name() == Some(&address.name) => {
                self.go_to_part(address.part)?;
            }
            Some(address) => self.course.wanted = Some(address),
            None if self.course.visit.is_some() => self.leave_detour(),
            None => {}
        }
        Ok(())
    }

    pub(super) fn save_course(&self) -> Option<SavedCourse> {
        self.course.visit.clone()
    }

    pub(super) fn restore_course(&mut self, saved: SavedCourse) -> Result<(), Refused> {
        self.course.visit = Some(saved);
        Ok(())
    }

    /// A unit that cannot be opened leaves the run as it is.
    fn load_unit(&mut self, need: Need, delivery: Delivery) -> Result<(), Refused> {
        if self.course_needs().as_ref() != Some(&need) {
            return Ok(());
        }
        let (wanted, name) = (self.course.wanted.take(), need.name);
        let (unit, script, translation) = match delivery {
            Delivery::Unit { unit, script, translation } => (unit, script, translation),
            Delivery::Unknown => {
                Err(t!("The course has nothing called “{name}”. Open Course to choose."))?
            }
            Delivery::Failed => {
                Err(t!("The course did not load. Check the connection, then try again."))?
            }
        };
        if let Some(address) = wanted {
            self.begin_visit(*unit, &script, address.part)?;
        }
        self.course.worded_in = need.language;
        self.translate_talk(translation);
        Ok(())
    }
}
