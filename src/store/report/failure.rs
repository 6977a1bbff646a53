//! The failure report. It outlives its dialog, so that a row's run can be looked at and the next one
//! opened. It holds findings and no words, so it is always shown in the current language.

use highwater_analysis::check::{Check, Standing, Verdict};
use highwater_session::Refusal;

use crate::store::{Action, Detour, Playback, Refused, Run, Store};

/// A row's run opens this long before its fault.
const LEAD_MS: u64 = 300;

pub struct FailureReport {
    /// No two reports of one page have the same.
    pub id: u32,
    /// The script of the scene that it was made for.
    script: String,
    check: Option<Check>,
    progress: Progress,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Progress {
    Running,
    Cancelled,
    Done,
    Refused(Refusal),
}

impl FailureReport {
    pub(super) fn new(id: u32, run: &Run, sample: usize) -> FailureReport {
        let head = run.player.timeline.head();
        let (check, progress) = match Check::new(&head.scene_until_now(), sample, &[]) {
            Ok(check) => (Some(check), Progress::Running),
            Err(refusal) => (None, Progress::Refused(refusal)),
        };
        FailureReport { id, script: head.scene_script().into(), check, progress }
    }

    pub fn check(&self) -> Option<&Check> {
        self.check.as_ref()
    }

    pub fn progress(&self) -> &Progress {
        &self.progress
    }

    /// Returns whether there is no more to do.
    pub fn work(&mut self, max_steps: u32) -> bool {
        if let Some(check) = self.check.as_mut().filter(|_| self.progress == Progress::Running) {
            match check.work(max_steps) {
                Ok(false) => return false,
                Ok(true) => self.progress = Progress::Done,
                Err(refusal) => self.progress = Progress::Refused(refusal),
            }
        }
        true
    }

    /// What is known for certain, since a promise that has held so far may yet fail.
    pub fn verdicts(&self) -> Vec<Verdict> {
        let Some(check) = &self.check else { return Vec::new() };
        let verdicts = check.promises().iter().map(|promise| check.verdict(*promise));
        verdicts
            .filter(|it| self.progress == Progress::Done || it.standing == Standing::Fails)
            .collect()
    }

    pub(super) fn is_of(&self, run: &Run) -> bool {
        self.script == run.player.timeline.head().scene_script()
    }

    pub(super) fn cancel(&mut self) {
        if self.progress == Progress::Running {
            self.progress = Progress::Cancelled;
        }
    }
}

impl Store {
    pub(super) fn open_case(&mut self, row: usize) -> Result<(), Refused> {
        let Some(check) = self.report.failures.as_ref().and_then(FailureReport::check) else {
            return Ok(());
        };
        let Some(((case, finding), script)) = check.row(row).zip(check.script(row)) else {
            return Ok(());
        };
        // A script line, which reads the same in every language.
        let name = match case.nodes.is_empty() {
            true => String::new(),
            false => format!("{} {}", case.fault.verb(), case.names),
        };
        let (concerned, opens_at) =
            (finding.concerned.clone(), finding.fault_at.saturating_sub(LEAD_MS));

        self.reduce(Action::StartDetour(Detour::ReportCase(name), script))?;
        self.run.player.apply(Playback::Seek(opens_at));
        self.run.player.apply(Playback::Play);
        if let Some(concerned) = concerned {
            self.run.show(concerned.topic, concerned.index as usize);
        }
        self.ui.dialog = None;
        Ok(())
    }
}
