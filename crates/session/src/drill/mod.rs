//! Drills: a fault that the seed picks, and a learner who must name it and repair it.
//!
//! A drill is an ordinary script. Above its `drill` line are the trainer's causes, of which the run
//! takes one and skips the others. Below it are the learner's lines: their moves, their `diagnose`
//! and at last `reveal`. So a link and a reload need to know nothing of drills.
//!
//! - [`Drill`] is what the script says, whatever the run does.
//! - [`Attempt`] is what has happened of it, which a session keeps as it runs the lines.
//! - [`Watch`] is what the auditor has seen meanwhile.
//! - `rules` says what a learner may do, and [`Judgement`] how they did.

mod attempt;
mod judgement;
mod names;
mod plan;
mod refusal;
mod rehearsal;
mod rules;
mod watch;

pub use attempt::{Attempt, Moment, Move, Waste};
pub use judgement::{DrillNews, Grade, Judgement, WATCH_MS};
pub(crate) use names::check_criteria;
pub use plan::{Drill, Fault};
pub use refusal::DrillRefusal;
pub use rehearsal::Rehearsal;
pub use rules::changes_nothing;
pub(crate) use rules::{check_look, check_move};
pub use watch::{Watch, Writes};
