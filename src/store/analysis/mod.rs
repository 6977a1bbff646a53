//! Analysing a run: why a thing happened, what is in flight, and the run under other settings.
//!
//! Whatever reruns a script has a `work` method that takes a few simulation steps at a time.

mod answer;
mod comparison;
mod journey;
mod pauses;
mod remedies;
mod requests;
mod subjects;
mod sweep;

pub use answer::{Answer, Finding};
pub use comparison::ComparisonSummary;
pub use journey::{Diagram, Tracer};
pub use pauses::{Join, Pause, Protocol, Rebalance, Rebalances};
pub use remedies::{Remedy, RemedySearch};
pub use requests::{Delivery, Request};
pub use sweep::{SweepForm, SweepJob, SweepStatus};

use super::{Action, Detour, Playback, Refused, Store};

#[derive(Default)]
pub struct AnalysisState {
    asked: Option<answer::Asked>,
    /// As it was last run.
    pub sweep_form: SweepForm,
    sweep: Option<SweepJob>,
}

#[derive(Clone, PartialEq)]
pub enum AnalysisAction {
    /// Plays the run beside itself with a setting changed, from a moment before the harm.
    ReplayWith {
        setting: String,
        from: u64,
    },
    /// Plays one of the compared rebalances, with the user's own run set aside.
    WatchRebalance(Rebalance),
    StartSweep(SweepForm),
    CancelSweep,
    OpenSweepRun {
        row: usize,
        seed: u64,
    },
}

impl Store {
    pub(super) fn reduce_analysis(&mut self, action: AnalysisAction) -> Result<(), Refused> {
        match action {
            AnalysisAction::ReplayWith { setting, from } => {
                self.reduce(Action::Compare(setting))?;
                self.reduce(Action::ShowStory)?;
                self.play_from(from);
            }
            AnalysisAction::WatchRebalance(rebalance) => {
                let detour = Detour::Rebalance(rebalance.protocol.name.into());
                self.reduce(Action::StartDetour(detour, rebalance.script))?;
                self.play_from(rebalance.joined_at);
                self.ui.dialog = None;
            }
            AnalysisAction::StartSweep(form) => self.start_sweep(form)?,
            AnalysisAction::CancelSweep => self.cancel_sweep(),
            AnalysisAction::OpenSweepRun { row, seed } => self.open_sweep_run(row, seed)?,
        }
        Ok(())
    }

    pub(super) fn analysis_catch_up(&mut self) {
        self.update_answer();
        self.drop_stale_sweep();
    }

    pub(super) fn play_from(&mut self, moment: u64) {
        self.run.player.apply(Playback::Seek(moment));
        self.run.player.apply(Playback::Play);
    }
}
