//! Tries a drill out for its trainer: once left alone, and once with its own repair.

use std::rc::Rc;

use highwater_engine::time::Millis;
use highwater_syntax::quote;

use super::{DrillRefusal, Grade, Judgement};
use crate::{Refusal, RefusalReason, Session};

/// The time that a person takes from one move to the next.
const BETWEEN_MOVES_MS: Millis = 3_000;

pub struct Rehearsal {
    pub left_alone: Rc<Judgement>,
    /// None if the cause has no `repair` lines.
    pub repaired: Option<Result<Rc<Judgement>, Refusal>>,
}

impl Rehearsal {
    /// None unless the session is on call, and no move has been made.
    pub fn of(session: &Session) -> Option<Rehearsal> {
        session.attempt().filter(|it| it.is_on_call() && it.moves.is_empty())?;
        let fault = session.drill()?.fault(session.seed());
        let repaired = || {
            let outcome = session.judge_moves(&fault.repairs, &fault.text);
            outcome.map_err(|refusal| refusal.reason.at(*fault.lines.start()))
        };
        Some(Rehearsal {
            left_alone: session.judge_moves(&[], &fault.text).ok()?,
            repaired: (!fault.repairs.is_empty()).then(repaired),
        })
    }

    /// Whether the fault neither passes by itself nor does the harm, and its repair wins.
    pub fn is_sound(&self) -> bool {
        let wins = |outcome: &Result<Rc<Judgement>, _>| {
            outcome.as_ref().is_ok_and(|judgement| judgement.grade == Grade::Won)
        };
        let needs_repair = !self.left_alone.are_goals_met();
        needs_repair && self.left_alone.forfeits.is_empty() && self.repaired.iter().all(wins)
    }
}

impl Session {
    /// How a learner would do who made these moves from here, and named this cause.
    pub fn judge_moves(&self, moves: &[String], cause: &str) -> Result<Rc<Judgement>, Refusal> {
        let mut run = self.clone();
        for line in moves {
            run.act(line)?;
            run.finish();
            run.advance(run.now() + BETWEEN_MOVES_MS, u32::MAX);
        }
        run.act(&format!("diagnose {}\nreveal", quote(cause)))?;
        let judgement = run.attempt().and_then(|attempt| attempt.judgement.clone());
        judgement.ok_or_else(|| RefusalReason::from(DrillRefusal::NoDrill).at(1))
    }
}
