//! The lesson, challenge or drill that is under way.

use std::rc::Rc;

use highwater_session::drill::Grade;
use highwater_syntax as syntax;
use serde::{Deserialize, Serialize};

use super::address::Part;
use super::contents::{Kind, Unit};
use super::judge::Verdict;
use crate::store::drill::with_seed;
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
    /// The address that opened a drill named its seed, and goes on doing so.
    #[serde(default)]
    pub(super) names_seed: bool,
    /// It has been counted as finished, or as a drill that was lost, and is not counted again.
    is_finished: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Activity {
    Steps,
    FreePlay,
    Attempt(Verdict),
    /// Its script says how far it has got.
    Drill,
}

impl Store {
    /// Sets the user's own run aside, and opens a unit.
    pub(super) fn begin_visit(
        &mut self,
        unit: Unit,
        script: &str,
        part: Part,
    ) -> Result<(), Refused> {
        let script = &self.seeded(&unit, script, part)?;
        let statements = syntax::parse(script).map_err(|error| error.to_string())?;
        let last = steps_of(&statements).pop();
        let (brief, advice) = last.map(|step| (step.text, step.notes)).unwrap_or_default();
        self.end_talk();
        self.start_detour(Detour::Course, script)?;
        (self.ui.notice, self.ui.dialog) = (None, None);
        if unit.kind == Kind::Drill {
            self.console.clear();
        }
        let (unit, script, activity) = (Rc::new(unit), script.into(), Activity::Steps);
        self.course.visit = Some(Visit {
            unit,
            activity,
            brief,
            advice,
            set_at: 0,
            script,
            names_seed: false,
            is_finished: false,
        });
        self.start_part(part);
        Ok(())
    }

    /// Goes to another part of the unit under way. Undo brings back what was done in free play.
    pub(super) fn go_to_part(&mut self, part: Part) -> Result<(), Refused> {
        let Some(visit) = &self.course.visit else { return Ok(()) };
        let script = self.seeded(&visit.unit, &visit.script, part)?;
        self.end_talk();
        if self.timeline().script() != script {
            self.open(&script)?;
        }
        self.count_new_attempt(script);
        self.start_part(part);
        Ok(())
    }

    /// Each attempt at a drill has a seed of its own. Any other unit's script stays as it is.
    fn seeded(&self, unit: &Unit, script: &str, part: Part) -> Result<String, Refused> {
        match (&unit.kind, part) {
            (Kind::Drill, Part::Seed(seed)) => with_seed(script, seed),
            (Kind::Drill, _) => with_seed(script, self.fresh_seed()),
            _ => Ok(script.into()),
        }
    }

    /// The course's drill, if one is under way, has been opened again as `script`.
    pub(in crate::store) fn count_new_attempt(&mut self, script: String) {
        if let Some(visit) = self.course.visit.as_mut().filter(|it| it.unit.kind == Kind::Drill) {
            (visit.script, visit.is_finished) = (script, false);
        }
    }

    /// Starts a part of the unit whose own script is on the stage.
    fn start_part(&mut self, part: Part) {
        let Some(visit) = &mut self.course.visit else { return };
        visit.names_seed = matches!(part, Part::Seed(_));
        visit.activity = match (&visit.unit.kind, part) {
            (Kind::Challenge(_), _) => Activity::Attempt(Verdict::default()),
            (Kind::Drill, _) => Activity::Drill,
            (Kind::Lesson { .. }, Part::Step(_)) => Activity::Steps,
            (Kind::Lesson { .. }, _) => Activity::FreePlay,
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
            (Activity::Drill, _) => {
                let attempt = timeline.head().attempt();
                let judgement = attempt.and_then(|attempt| attempt.judgement.as_ref());
                let own = judgement.filter(|_| timeline.script().starts_with(&visit.script));
                // Only the first verdict counts, since it gives the answer away.
                visit.is_finished |= own.is_some_and(|it| it.grade != Grade::Won);
                own.is_some()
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
