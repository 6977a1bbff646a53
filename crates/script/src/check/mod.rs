//! The failure report: the scene at a script's end, run once for each way to lose part of it.
//!
//! A case is lines added to the script, and what its probes saw. It is run a bounded number of
//! steps at a time.

mod plan;
mod probes;
mod table;
mod trial;

pub use plan::{Case, Fault, Kind, Loss};
pub use table::{COLUMNS, Cell, Grade};
pub use trial::{Blocker, Finding, Outage, WATCHED_MS};

use highwater_engine::types::{Text, TopicPartition, is_internal_topic};

use crate::session::{Refusal, Session};
use probes::Scene;
use trial::Trial;

/// How many sets of nodes of each kind are tried, unless another number is chosen.
pub const SAMPLE: usize = 20;
pub const LARGEST_SAMPLE: usize = 1_000;

/// What a cluster is meant to survive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Promise {
    /// This many brokers, or as many controllers.
    Nodes(usize),
    Rack,
}

impl Promise {
    fn covers(self, loss: &Loss) -> bool {
        match (self, loss) {
            (_, Loss::Nothing) | (Self::Rack, Loss::Rack(_)) => true,
            (Self::Nodes(most), Loss::Brokers(count) | Loss::Controllers(count)) => *count <= most,
            _ => false,
        }
    }
}

pub struct Check {
    scene: Scene,
    sample: usize,
    most_brokers: usize,
    kinds: Vec<Kind>,
    cases: Vec<Case>,
    findings: Vec<Finding>,
    trial: Option<Trial>,
}

impl Check {
    /// Up to `most_brokers` are lost at once, and at least a pair.
    pub fn new(script: &str, sample: usize, most_brokers: usize) -> Result<Self, Refusal> {
        Ok(Self {
            scene: Scene::new(Session::new(script, None)?),
            sample: sample.clamp(1, LARGEST_SAMPLE),
            most_brokers: most_brokers.max(2),
            kinds: Vec::new(),
            cases: Vec::new(),
            findings: Vec::new(),
            trial: None,
        })
    }

    /// Returns whether every case has run.
    pub fn work(&mut self, max_steps: u32) -> Result<bool, Refusal> {
        if self.cases.is_empty() {
            if self.scene.prepare(max_steps)? {
                (self.kinds, self.cases) =
                    plan::plan(&self.scene.session, self.sample, self.most_brokers);
            }
            return Ok(false);
        }
        let Some(case) = self.cases.get(self.findings.len()) else { return Ok(true) };
        let mut trial = self.trial.take().map_or_else(|| Trial::new(&self.scene, case), Ok)?;
        match trial.work(&self.scene, case, max_steps)? {
            true => self.findings.push(trial.finding),
            false => self.trial = Some(trial),
        }
        Ok(self.findings.len() == self.cases.len())
    }

    /// Cases done, and cases in all. Both are 0 while the script itself runs.
    pub fn progress(&self) -> (usize, usize) {
        (self.findings.len(), self.cases.len())
    }

    pub fn kinds(&self) -> &[Kind] {
        &self.kinds
    }

    pub fn rows(&self) -> impl Iterator<Item = (&Case, &Finding)> {
        self.cases.iter().zip(&self.findings)
    }

    /// The whole run of a row.
    pub fn script(&self, row: usize) -> Option<String> {
        Some([self.scene.session.script(), &self.findings.get(row)?.lines].concat())
    }

    /// Where to look in a row's run: a partition that takes no writes, or else one that the lost
    /// nodes led, of the topic that loses records if any does.
    pub fn partition_concerned(&self, case: &Case, finding: &Finding) -> Option<TopicPartition> {
        if let Some((partition, _)) = &finding.example {
            return Some(partition.clone());
        }
        let is_concerned = |topic: &Text| match &finding.lost_from {
            Some(lost_from) => lost_from == topic,
            None => !is_internal_topic(topic),
        };
        let partitions = self.scene.session.world().metadata().partitions();
        partitions
            .filter(|(partition, _)| is_concerned(&partition.topic))
            .min_by_key(|(_, state)| !state.leader.is_some_and(|id| case.nodes.contains(&id)))
            .map(|(partition, _)| partition)
    }

    /// Of the cases so far that the promise is about: how many break it, and how many there are.
    pub fn breaches(&self, promise: Promise) -> (usize, usize) {
        let covered = || self.rows().filter(|(case, _)| promise.covers(&case.loss));
        (covered().filter(|(_, finding)| !finding.survives()).count(), covered().count())
    }

    /// What a report answers when it is not asked anything else.
    pub fn usual_promises(&self) -> Vec<Promise> {
        let nodes = self.kinds.iter().filter_map(|kind| kind.brokers.map(Promise::Nodes));
        nodes.chain(Some(Promise::Rack).filter(|it| self.can_judge(*it))).collect()
    }

    /// Whether the cluster has what the promise is about.
    pub fn can_judge(&self, promise: Promise) -> bool {
        promise != Promise::Rack || self.cases.iter().any(|it| matches!(it.loss, Loss::Rack(_)))
    }
}
