//! The run under many settings and seeds. Its table lasts for as long as the script that it is of.

use highwater_analysis::sweep::Sweep;
use highwater_session::timeline::Timeline;

use crate::store::{Action, Detour, Refused, Store};

#[derive(Clone, PartialEq)]
pub struct SweepForm {
    /// A line like `acks=0,1,all` for each setting.
    pub varied: String,
    pub seeds: u32,
}

impl Default for SweepForm {
    fn default() -> SweepForm {
        SweepForm { varied: "acks=0,1,all\nmin.insync.replicas=1,2".into(), seeds: 20 }
    }
}

pub struct SweepJob {
    pub sweep: Sweep,
    pub status: SweepStatus,
    /// How far the run had been played.
    pub until: u64,
    script: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SweepStatus {
    Running,
    Cancelled,
    Done,
}

impl Store {
    pub fn sweep(&self) -> Option<&SweepJob> {
        self.analysis.sweep.as_ref()
    }

    /// Goes on with the sweep. Returns whether there is no more to do.
    pub fn work_on_sweep(&mut self, steps: u32) -> bool {
        let Some(job) = self.running_sweep() else { return true };
        if job.sweep.work(steps) {
            job.status = SweepStatus::Done;
        }
        job.status == SweepStatus::Done
    }

    pub(super) fn start_sweep(&mut self, form: SweepForm) -> Result<(), Refused> {
        let timeline = self.swept_timeline();
        let varied: Vec<&str> = form.varied.lines().filter(|it| !it.trim().is_empty()).collect();
        let sweep = Sweep::new(&timeline.head().scene_until_now(), &varied, form.seeds)
            .map_err(|error| error.to_string())?;
        let (script, until) = (timeline.head().scene_script().into(), timeline.end());
        self.analysis.sweep = Some(SweepJob { sweep, status: SweepStatus::Running, until, script });
        self.analysis.sweep_form = form;
        Ok(())
    }

    pub(super) fn cancel_sweep(&mut self) {
        if let Some(job) = self.running_sweep() {
            job.status = SweepStatus::Cancelled;
        }
    }

    pub(super) fn open_sweep_run(&mut self, row: usize, seed: u64) -> Result<(), Refused> {
        let Some(row) = self.sweep().and_then(|job| job.sweep.rows().get(row)) else {
            return Ok(());
        };
        let (name, script) = (name_of_run(&row.label, seed), row.script(seed));
        self.reduce(match self.detour() {
            // Another detour would end the lesson.
            Some(Detour::Course) => Action::Open(script),
            _ => Action::StartDetour(Detour::SweepRun(name), script),
        })?;
        self.ui.dialog = None;
        Ok(())
    }

    pub(super) fn drop_stale_sweep(&mut self) {
        if self.sweep().is_some_and(|job| job.script != self.swept_timeline().head().scene_script())
        {
            self.analysis.sweep = None;
        }
    }

    /// The lesson's in a course. Any other detour is only a look at a result.
    fn swept_timeline(&self) -> &Timeline {
        match self.detour() {
            Some(Detour::Course) => self.timeline(),
            _ => &self.own_run().player.timeline,
        }
    }

    fn running_sweep(&mut self) -> Option<&mut SweepJob> {
        self.analysis.sweep.as_mut().filter(|job| job.status == SweepStatus::Running)
    }
}

fn name_of_run(label: &str, seed: u64) -> String {
    format!("{label} seed={seed}").trim_start().into()
}
