//! Chaos testing: generated clusters, loads and faults, run until the model breaks a rule.
//!
//! A seed gives a [`Case`]: a cluster, its topics and clients, and a schedule of faults and operator
//! commands, all as script lines. Running a case has three steps:
//!
//! 1. Its lines are played, while the engine's auditor checks Kafka's invariants.
//! 2. Every fault is undone, as an operator would undo it.
//! 3. The cluster must converge: it has a controller and full ISRs, writes work, replicas agree, and
//!    every group is stable and has read everything.
//!
//! ```
//! use highwater_chaos::Case;
//!
//! let outcome = Case::generate(7).run();
//! assert_eq!(outcome.failure, None);
//! // `highwater run` replays this script exactly, healing included.
//! assert!(outcome.session.script().starts_with("cluster brokers="));
//! ```
//!
//! A [`Failure`] is a bug in the model, or in the healing. [`shrink()`] cuts its case down to the lines
//! that matter, and those belong in `tests/regressions`: a seed gives another case whenever the
//! generator changes. [`RARE_STATES`] shows that the seeds still reach what is worth testing.

mod cleaning;
mod client_limits;
mod deletions;
mod faults;
mod groups;
mod healing;
mod rare;
mod resources;
mod shrink;
mod topology;
mod transactions;

use std::panic::{AssertUnwindSafe, catch_unwind};

use highwater_engine::World;
use highwater_engine::notes::Violation;
use highwater_engine::random::Random;
use highwater_session::{OutputKind, Session};
pub use rare::{RARE_STATES, rare_states};
pub use shrink::shrink;

use crate::topology::Topology;

/// A script of faults, without the healing that follows it.
#[derive(Clone, Debug)]
pub struct Case {
    /// The `cluster` line, which comes first.
    pub cluster: String,
    /// A line that makes no sense when its turn comes is skipped, so any of them can be left out.
    pub lines: Vec<String>,
    /// Its faults stay within what Kafka's transactions must survive, so exactly-once is demanded
    /// whatever the auditor would excuse.
    pub is_survivable: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The auditor saw one of Kafka's invariants broken.
    Violation(Violation),
    /// What did not come true after healing.
    NoConvergence(String),
    Panic(String),
}

pub struct Outcome {
    /// Its script runs all of the case again, healing included.
    pub session: Session,
    pub failure: Option<Failure>,
}

impl Case {
    /// One seed in four has transactions, and half of those are survivable.
    pub fn generate(seed: u64) -> Self {
        let mut random = Random::new(seed, []);
        if seed % 8 == 4 {
            let (topology, mut case) = transactions::survivable_case(seed, &mut random);
            if one_in(&mut random, 3) {
                case.cluster += cleaning::FAST_CLEANING;
            }
            transactions::add_transactions(&mut case, &topology, &mut random);
            client_limits::add_client_limits(&mut case, &topology, &mut random);
            return case;
        }
        let topology = Topology::generate(&mut random);
        let mut lines = topology.setup_lines(&mut random);
        lines.extend(faults::schedule(&topology, &mut random));
        let mut case =
            Self { cluster: topology.cluster_line(seed, &mut random), lines, is_survivable: false };
        cleaning::add_cleaning(&mut case, &topology, &mut random);
        if seed.is_multiple_of(8) {
            transactions::add_transactions(&mut case, &topology, &mut random);
        }
        deletions::add_deletions(&mut case, &topology, &mut random);
        resources::add_resource_faults(&mut case, &topology, &mut random);
        client_limits::add_client_limits(&mut case, &topology, &mut random);
        case
    }

    /// Plays the case, heals it, and demands convergence.
    pub fn run(&self) -> Outcome {
        self.run_with(&|_| {})
    }

    /// The same, but `prepare` may change the world once it has booted, such as to break a rule.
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
            groups::unmet_demand(session.world())
                .or_else(|| transactions::unmet_demand(session.world(), self.is_survivable))
                .map(Failure::NoConvergence)
        });
        Outcome { session, failure }
    }

    /// The topics that its `topic` lines create.
    fn topic_names(&self) -> Vec<&str> {
        let topics = self.lines.iter().filter_map(|line| line.strip_prefix("topic "));
        topics.filter_map(|rest| rest.split(' ').next()).collect()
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
