//! The auditor's verdict on an attempt.

use std::fmt::{self, Display, Formatter};
use std::rc::Rc;

use highwater_engine::time::Millis;
use highwater_wording::language::{phrase, translate};
use strum::IntoStaticStr;

use super::{Attempt, Drill, Fault, Move, Writes, changes_nothing};
use crate::Session;

/// How long the cluster gets to recover, after `reveal`.
pub const WATCH_MS: Millis = 120_000;
const SAMPLE_MS: Millis = 1_000;
/// The goals must hold for this many samples on end, since a loop passes through good states.
const STEADY_SAMPLES: usize = 11;
/// A clean win may take this many more moves than the drill's own repair.
const SPARE_MOVES: usize = 1;

#[derive(Clone, Debug, PartialEq)]
pub struct Judgement {
    pub grade: Grade,
    /// The text of the cause that the seed picked, and of the one that the learner named.
    pub cause: String,
    pub diagnosis: Option<String>,
    /// The texts of the drill's goals and last of [`Judgement::STANDING_GOAL`], and whether each is
    /// met.
    pub goals: Vec<(String, bool)>,
    /// The texts of the forfeits that have held, [`Judgement::STANDING_FORFEIT`] among them.
    pub forfeits: Vec<String>,
    pub moves: usize,
    /// How many moves the drill's own repair has, if it has one.
    pub par: Option<usize>,
    /// From the hand-over to `reveal`.
    pub took: Millis,
    /// When the auditor stopped watching.
    pub at: Millis,
}

/// From worst to best. The first that fits is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Grade {
    /// A move was against the rules.
    Foul,
    /// A forfeit has held.
    Harmed,
    Unrepaired,
    /// The cause was named wrongly, or not at all.
    Misdiagnosed,
    /// A move was needless, or there were too many.
    Untidy,
    Won,
}

/// What a drill prints.
#[derive(Clone, Debug)]
pub enum DrillNews {
    HandedOver { seed: u64, cause: String },
    Judged(Rc<Judgement>),
}

/// What the auditor sees at one moment.
struct Sample {
    met: Vec<bool>,
    is_everything_running: bool,
    writes: Vec<Writes>,
}

impl Judgement {
    /// A goal of every drill, so that none is won by stopping its clients or leaving a node down.
    pub const STANDING_GOAL: &str = phrase("Every process is running, and no write fails");
    pub const STANDING_FORFEIT: &str = phrase("The cluster's committed metadata was lost.");

    /// Watches `future` until the goals hold or the time is up. It is a copy of the run at its
    /// `reveal`, with no more lines to run. `attempt` takes in what is seen there.
    pub(crate) fn of(drill: &Drill, attempt: &mut Attempt, mut future: Session) -> Judgement {
        let (revealed_at, fault) = (future.now(), drill.fault(future.seed()));
        let (mut samples, mut met) = (Vec::new(), Vec::new());
        for time in (revealed_at..=revealed_at + WATCH_MS).step_by(SAMPLE_MS as usize) {
            future.advance(time, u32::MAX);
            attempt.look(drill, &future);
            samples.push(Sample::of(attempt, &future));
            met = samples.last_chunk().map_or(met, met_throughout);
            if !met.is_empty() && !met.contains(&false) {
                break;
            }
        }
        let goals = drill.goals.iter().map(|goal| &*goal.text).chain([Self::STANDING_GOAL]);
        let forfeits = (drill.forfeits.iter().map(|it| &*it.text).zip(&attempt.watch.forfeited))
            .chain([(Self::STANDING_FORFEIT, &attempt.watch.is_metadata_lost)]);
        let mut judgement = Judgement {
            grade: Grade::Won,
            cause: fault.text.clone(),
            diagnosis: drill.diagnosis.clone(),
            goals: goals.map(String::from).zip(met).collect(),
            forfeits: forfeits.filter(|(_, held)| **held).map(|(text, _)| text.into()).collect(),
            moves: attempt.moves.len(),
            par: par(fault),
            took: revealed_at - attempt.hand_over.map_or(revealed_at, |moment| moment.at),
            at: future.now(),
        };
        judgement.grade = judgement.grade_of(attempt);
        judgement
    }

    fn grade_of(&self, Attempt { moves, .. }: &Attempt) -> Grade {
        let is_wasteful = self.par.is_some_and(|par| moves.len() > par + SPARE_MOVES);
        if moves.iter().any(|it| it.is_foul) {
            Grade::Foul
        } else if !self.forfeits.is_empty() {
            Grade::Harmed
        } else if !self.are_goals_met() || moves.iter().all(Move::is_idle) {
            Grade::Unrepaired
        } else if !self.is_diagnosed() {
            Grade::Misdiagnosed
        } else if is_wasteful || moves.iter().any(|it| it.waste.is_some()) {
            Grade::Untidy
        } else {
            Grade::Won
        }
    }

    pub fn are_goals_met(&self) -> bool {
        self.unmet().next().is_none()
    }

    /// The texts of the goals that are not met.
    pub fn unmet(&self) -> impl Iterator<Item = &str> {
        self.goals.iter().filter(|(_, is_met)| !is_met).map(|(text, _)| &**text)
    }

    pub fn is_diagnosed(&self) -> bool {
        self.diagnosis.as_ref() == Some(&self.cause)
    }
}

fn par(fault: &Fault) -> Option<usize> {
    Some(fault.repair_commands().filter(|it| !changes_nothing(it)).count()).filter(|&it| it > 0)
}

impl Sample {
    fn of(Attempt { watch, .. }: &Attempt, session: &Session) -> Sample {
        Sample {
            met: watch.met_since.iter().map(Option::is_some).collect(),
            is_everything_running: watch.is_everything_running(session.world()),
            writes: watch.writes.clone(),
        }
    }
}

/// For each goal and then the standing one, whether it held in all these samples.
fn met_throughout(samples: &[Sample; STEADY_SAMPLES]) -> Vec<bool> {
    let [first, .., last] = samples;
    let succeed = |(before, after): (&Writes, &Writes)| {
        after.acked > before.acked && after.failed == before.failed
    };
    let are_at_work = samples.iter().all(|sample| sample.is_everything_running)
        && first.writes.iter().zip(&last.writes).all(succeed);
    let goals = (0..first.met.len()).map(|goal| samples.iter().all(|sample| sample.met[goal]));
    goals.chain([are_at_work]).collect()
}

impl Grade {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl Display for Grade {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Foul => translate("A move was against the rules."),
            Self::Harmed => translate("Harm was done."),
            Self::Unrepaired => translate("Not repaired."),
            Self::Misdiagnosed => translate("Repaired, but without the right cause."),
            Self::Untidy => translate("Repaired, but with needless moves."),
            Self::Won => translate("Solved: the right cause, and a clean repair."),
        })
    }
}

impl Display for DrillNews {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Self::HandedOver { seed, cause } => {
                out.write_str(&t!("Seed {seed} picks the cause “{cause}”."))
            }
            Self::Judged(judgement) => judgement.fmt(out),
        }
    }
}

impl Display for Judgement {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.grade.fmt(out)?;
        self.forfeits.iter().try_for_each(|forfeit| write!(out, " {forfeit}"))?;
        self.unmet().try_for_each(|goal| write!(out, " {}", t!("Not met: “{goal}”.")))
    }
}
