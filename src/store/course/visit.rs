//! The lesson or challenge that is under way.

use std::rc::Rc;

use highwater_syntax as syntax;
use serde::{Deserialize, Serialize};

use super::address::Part;
use super::contents::Unit;
use super::judge::Verdict;
use crate::store::talk::steps_of;
use crate::store::{Detour, Playback, Refused, Store};

/// It holds all that it needs, so that it goes on at once after a reload.
#[derive(Clone, Serialize, Deserialize)]
pub struct Visit {
    pub unit: Rc<Unit>,
    pub activity: Activity,
    /// The last caption, which is a challenge's brief.
    pub brief: String,
    /// That caption's notes: a lesson's suggestion for free play, or a challenge's hint.
    pub advice: String,
    /// The moment at which a challenge's own script has ended. Earlier acts are not the learner's.
    pub set_at: u64,
    pub(super) script: String,
    /// It has been counted as finished, so a reset of the progress does not count it again.
    is_finished: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Activity {
    Steps,
    FreePlay,
    Attempt(Verdict),
}

impl Store {
    /// Sets the user's own run aside, and opens a unit.
    pub(super) fn begin_visit(
        &mut self,
        unit: Unit,
        script: &str,
        part: Part,
    ) -> Result<(), Refused> {
        let statements = syntax::parse(script).map_err(|error| error.to_string())?;
        let last = steps_of(&statements).pop();
        let (brief, advice) = last.map(|step| (step.text, step.notes)).unwrap_or_default();
        self.end_talk();
        self.start_detour(Detour::Course, script)?;
        (self.ui.notice, self.ui.dialog) = (None, None);
        let (unit, script, activity) = (Rc::new(unit), script.into(), Activity::Steps);
        self.course.visit =
            Some(Visit { unit, activity, brief, advice, set_at: 0, script, is_finished: false });
        self.start_part(part);
        Ok(())
    }

    /// Goes to another part of the unit under way. Undo brings back what was done in free play.
    pub(super) fn go_to_part(&mut self, part: Part) -> Result<(), Refused> {
        let Some(script) = self.course.visit.as_ref().map(|visit| visit.script.clone()) else {
            return Ok(());
        };
        self.end_talk();
        if self.timeline().script() != script {
            self.open(&script)?;
        }
        self.start_part(part);
        Ok(())
    }

    /// Starts a part of the unit whose own script is on the stage.
    fn start_part(&mut self, part: Part) {
        let Some(visit) = &mut self.course.visit else { return };
        visit.activity = match (visit.unit.challenge(), part) {
            (Some(_), _) => Activity::Attempt(Verdict::default()),
            (None, Part::FreePlay) => Activity::FreePlay,
            (None, Part::Step(_)) => Activity::Steps,
        };
        if let (Activity::Steps, Part::Step(index)) = (&visit.activity, part) {
            self.begin_talk(index);
            self.lend_talk_to_presenter();
        } else {
            self.run.player.apply(Playback::Finish);
            self.run.player.apply(Playback::Play);
            if visit.unit.challenge().is_some() {
                visit.set_at = self.run.player.timeline.now();
            }
        }
    }

    /// Goes on from the lesson's last step.
    pub(super) fn play_freely(&mut self) {
        let Some(visit) = &mut self.course.visit else { return };
        visit.activity = Activity::FreePlay;
        self.end_talk();
        self.run.player.apply(Playback::Play);
    }

    /// Judges an attempt, and counts a unit as finished at its last step or when it is won.
    pub(super) fn assess_visit(&mut self) {
        let Some(visit) = &mut self.course.visit else { return };
        let timeline = &self.run.player.timeline;
        let is_finished = match (&mut visit.activity, visit.unit.challenge()) {
            (Activity::Attempt(verdict), Some(challenge)) => {
                // A win stands, whatever is done afterwards.
                if !verdict.is_won() && !timeline.is_seeking() {
                    *verdict = challenge.judge(&visit.script, timeline);
                }
                verdict.is_won()
            }
            _ => self.talk.position().is_some_and(|at| at.step == at.steps),
        };
        if is_finished && !std::mem::replace(&mut visit.is_finished, true) {
            self.course.progress.finish(&visit.unit.name);
        }
    }
}

/// A piece of a suggestion for free play.
#[derive(Debug, PartialEq)]
pub enum Piece<'a> {
    Words(&'a str),
    /// A script line, which stood in square brackets.
    Line(&'a str),
}

pub fn pieces_of(mut suggestion: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    while let Some((words, (line, rest))) =
        suggestion.split_once('[').and_then(|(words, rest)| Some((words, rest.split_once(']')?)))
    {
        pieces.extend([Piece::Words(words), Piece::Line(line)]);
        suggestion = rest;
    }
    pieces.push(Piece::Words(suggestion));
    pieces
}
