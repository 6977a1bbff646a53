//! The cases of a round, for whoever runs them on several threads.

use highwater_session::Refusal;

use super::assumptions::Worse;
use super::scene::Scene;
use super::trial::Trial;
use super::{Case, Check, Finding};

/// Cases that start from one scene. A scene cannot leave its thread, so each makes its own.
pub struct Batch {
    script: String,
    cases: Vec<Case>,
}

impl Check {
    /// The cases that are planned and not begun, if there are any. Their findings go to
    /// [`Self::record`], in order. Whatever is not recorded is left to [`Self::work`].
    pub fn batch(&self) -> Option<Batch> {
        let cases = self.cases[self.findings.len()..].to_vec();
        let doubted = cases.first().filter(|_| self.trial.is_none())?.doubts;
        let script = match doubted.and_then(|index| self.assumptions[index].worse.as_ref()) {
            Some(Worse::Script(script)) => script,
            _ => &self.script,
        };
        Some(Batch { script: script.clone(), cases })
    }

    pub fn record(&mut self, finding: Finding) {
        self.findings.push(finding);
    }
}

impl Batch {
    pub fn count(&self) -> usize {
        self.cases.len()
    }

    /// Makes the scene, and returns what runs the case with a given index on it. That gives nothing
    /// if a line is refused, which [`Check::work`] then meets and reports.
    pub fn runner(&self) -> impl Fn(usize) -> Option<Finding> {
        let scene = self.scene().ok();
        move |index| {
            let (scene, case) = (scene.as_ref()?, &self.cases[index]);
            let mut trial = Trial::new(scene, case);
            while !trial.work(scene, case, u32::MAX).ok()? {}
            Some(trial.finding)
        }
    }

    fn scene(&self) -> Result<Scene, Refusal> {
        let mut scene = Scene::new(&self.script)?;
        while !scene.prepare(u32::MAX)? {}
        Ok(scene)
    }
}
