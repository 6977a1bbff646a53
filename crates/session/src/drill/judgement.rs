//! The auditor's verdict on an attempt.

use std::fmt::{self, Display, Formatter};
use std::rc::Rc;

use highwater_engine::ids::HostId;
use highwater_engine::time::Millis;
use highwater_syntax::{self as syntax, ClientKind, Criterion};
use highwater_wording::language::{phrase, translate};
use strum::IntoStaticStr;

use super::{Attempt, Drill, Fault, changes_nothing};
use crate::Session;

/// How long the cluster gets to recover, after `reveal`.
pub const WATCH_MS: Millis = 120_000;
const SAMPLE_MS: Millis = 1_000;
/// The goals must hold for this many samples on end, since a loop passes through good states.
const STEADY_SAMPLES: usize = 11;
/// A producer that sends this many records an hour has some acknowledged in each such stretch.
const STEADY_RATE: u64 = 3_600;
/// A clean win may take this many more moves than the drill's own repair.
const SPARE_MOVES: usize = 1;

#[derive(Clone, Debug, PartialEq)]
pub struct Judgement {
    pub grade: Grade,
    /// The text of the cause that the seed picked, and of the one that the learner named.
    pub cause: String,
    pub diagnosis: Option<String>,
    /// For each of the drill's goals, and last for [`Judgement::STANDING_GOAL`].
    pub met: Vec<bool>,
    /// The texts of the forfeits that hold.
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
    /// A forfeit holds.
    Harmed,
    Unrepaired,
    /// The cause was named wrongly, or not at all.
    Misdiagnosed,
    /// A move changed nothing, or there were too many.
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
    are_applications_up: bool,
    /// Of each producer that sends steadily.
    sends: Vec<Sends>,
}

struct Sends {
    acked: u64,
    failed: u64,
}

impl Judgement {
    /// A goal of every drill, so that none is won by stopping its clients.
    pub const STANDING_GOAL: &str = phrase("Every application is running, and no write fails");

    /// Watches `future` until the goals hold or the time is up. It is a copy of the run at its
    /// `reveal`, with no more lines to run.
    pub(crate) fn of(drill: &Drill, attempt: &Attempt, mut future: Session) -> Judgement {
        let (revealed_at, fault) = (future.now(), drill.fault(future.seed()));
        let (mut samples, mut met) = (Vec::new(), Vec::new());
        let mut is_forfeit = vec![false; drill.forfeits.len()];
        for time in (revealed_at..=revealed_at + WATCH_MS).step_by(SAMPLE_MS as usize) {
            future.advance(time, u32::MAX);
            samples.push(Sample::of(drill, &attempt.applications, &future));
            for (has_held, forfeit) in is_forfeit.iter_mut().zip(&drill.forfeits) {
                *has_held |= holds(forfeit, &future);
            }
            met = samples.last_chunk().map_or(met, met_throughout);
            if !met.is_empty() && !met.contains(&false) {
                break;
            }
        }
        let forfeits = drill.forfeits.iter().zip(is_forfeit).filter(|(_, has_held)| *has_held);
        let mut judgement = Judgement {
            grade: Grade::Won,
            cause: fault.text.clone(),
            diagnosis: drill.diagnosis.clone(),
            met,
            forfeits: forfeits.map(|(forfeit, _)| forfeit.text.clone()).collect(),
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
        } else if !self.are_goals_met() || moves.iter().all(|it| it.is_idle) {
            Grade::Unrepaired
        } else if !self.is_diagnosed() {
            Grade::Misdiagnosed
        } else if is_wasteful || moves.iter().any(|it| it.is_idle) {
            Grade::Untidy
        } else {
            Grade::Won
        }
    }

    pub fn are_goals_met(&self) -> bool {
        !self.met.contains(&false)
    }

    pub fn is_diagnosed(&self) -> bool {
        self.diagnosis.as_ref() == Some(&self.cause)
    }
}

fn holds(criterion: &Criterion, session: &Session) -> bool {
    criterion.conditions.iter().all(|condition| session.holds(condition))
}

fn par(fault: &Fault) -> Option<usize> {
    let statements = fault.repairs.iter().flat_map(|line| syntax::parse(line)).flatten();
    Some(statements.filter(|it| !changes_nothing(&it.command)).count()).filter(|&moves| moves > 0)
}

impl Sample {
    fn of(drill: &Drill, applications: &[HostId], session: &Session) -> Sample {
        let world = session.world();
        let is_steady = |id: &&HostId| {
            let kind = session.client(&world.host(**id).name).map(|client| &client.kind);
            matches!(kind, Some(ClientKind::Producer { rate, .. }) if rate.per_hour >= STEADY_RATE)
        };
        let sends = |id: &HostId| {
            let ledger = world.auditor().client(*id);
            let (acked, failed) = ledger.map_or((0, 0), |it| (it.acked, it.failed));
            Sends { acked, failed }
        };
        let is_up = |id: &HostId| world.host(*id).has_process() && !world.host(*id).paused;
        Sample {
            met: drill.goals.iter().map(|goal| holds(goal, session)).collect(),
            are_applications_up: applications.iter().all(is_up),
            sends: applications.iter().filter(is_steady).map(sends).collect(),
        }
    }
}

/// For each goal and then the standing one, whether it held in all these samples.
fn met_throughout(samples: &[Sample; STEADY_SAMPLES]) -> Vec<bool> {
    let [first, .., last] = samples;
    let succeed = |(before, after): (&Sends, &Sends)| {
        after.acked > before.acked && after.failed == before.failed
    };
    let are_at_work = samples.iter().all(|sample| sample.are_applications_up)
        && first.sends.iter().zip(&last.sends).all(succeed);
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
        self.forfeits.iter().try_for_each(|forfeit| write!(out, " {forfeit}"))
    }
}
