//! Chaos testing: generated clusters, loads and faults, then healing, then a demand for convergence.

mod faults;
mod groups;
mod healing;
mod logs;
mod rare;
mod scene;
mod shrink;
mod topics;
mod transactions;

use std::panic::{AssertUnwindSafe, catch_unwind};

use highwater_engine::audit::Violation;
use highwater_engine::sim::{Random, World};
use highwater_session::{OutputKind, Session};
pub use rare::{RARE_STATES, rare_states};
pub use shrink::shrink;

use crate::scene::Scene;

/// A generated script, up to the healing.
#[derive(Clone, Debug)]
pub struct Case {
    pub cluster: String,
    /// A line that makes no sense when its turn comes is skipped, so any of them can be left out.
    pub lines: Vec<String>,
    /// Its faults stay within what exactly-once must survive, so nothing excuses it.
    pub is_guarded: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    Violation(Violation),
    /// The line that did not come true after healing.
    NoConvergence(String),
    Panic(String),
}

pub struct Outcome {
    /// Its script runs all of the case again, healing included.
    pub session: Session,
    pub failure: Option<Failure>,
}

impl Case {
    pub fn generate(seed: u64) -> Self {
        let mut random = Random::new(seed, []);
        if seed % 8 == 4 {
            let (scene, mut case) = transactions::guarded_case(seed, &mut random);
            if one_in(&mut random, 3) {
                case.cluster += logs::FAST_UPKEEP;
            }
            transactions::add_transactions(&mut case, &scene, &mut random);
            return case;
        }
        let scene = Scene::generate(&mut random);
        let mut lines = scene.setup_lines(&mut random);
        lines.extend(faults::schedule(&scene, &mut random));
        let mut case =
            Self { cluster: scene.cluster_line(seed, &mut random), lines, is_guarded: false };
        logs::add_cleaning(&mut case, &scene, &mut random);
        if seed.is_multiple_of(8) {
            transactions::add_transactions(&mut case, &scene, &mut random);
        }
        topics::add_deletions(&mut case, &scene, &mut random);
        case
    }

    pub fn run(&self) -> Outcome {
        self.run_with(&|_| {})
    }

    /// `prepare` sees the world once it has booted.
    pub fn run_with(&self, prepare: &dyn Fn(&mut World)) -> Outcome {
        let mut session = Session::new(&self.cluster, None).expect("a generated cluster is valid");
        let played = catch_unwind(AssertUnwindSafe(|| {
            session.finish();
            prepare(session.world_mut());
            self.lines.iter().for_each(|line| play(&mut session, line));
            healing::heal(&mut session, self);
        }));
        let panic = played.err().map(|payload| {
            let text = payload.downcast_ref::<String>().map(String::as_str);
            Failure::Panic(
                text.or(payload.downcast_ref::<&str>().copied()).unwrap_or_default().into(),
            )
        });
        let failure = panic.or_else(|| first_failure(&session));
        let failure = failure.or_else(|| {
            groups::unsettled(session.world())
                .or_else(|| transactions::unsettled(session.world(), self.is_guarded))
                .map(Failure::NoConvergence)
        });
        Outcome { session, failure }
    }
}

/// Runs a line to its end, unless it is refused or the run has already failed.
fn play(session: &mut Session, line: &str) {
    if first_failure(session).is_none() && session.insert(line).is_ok() {
        while !session.run_script(u32::MAX) {}
    }
}

fn first_failure(session: &Session) -> Option<Failure> {
    let violation = session.world().auditor().violations().first();
    violation.map(|(violation, _)| Failure::Violation(violation.clone())).or_else(|| {
        let failed =
            session.output().iter().find(|output| matches!(output.kind, OutputKind::Failed(_)))?;
        let line = session.script().lines().nth(failed.line as usize - 1)?;
        Some(Failure::NoConvergence(line.into()))
    })
}

/// One of the choices, each as likely as the others.
fn one_of<T: Copy>(random: &mut Random, choices: &[T]) -> T {
    *random.pick(choices).expect("there is a choice")
}

fn one_in(random: &mut Random, chances: u64) -> bool {
    random.below(chances) == 0
}
