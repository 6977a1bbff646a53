//! The failure report: the scene at a script's end, run once for each way to lose part of it.
//!
//! A case is lines added to the script: probes that are like the script's clients (`uses`, `probes`),
//! on one partition of each kind (`kinds`), and then the fault (`trial`). It is run a bounded number
//! of steps at a time.
//!
//! Cases come in rounds. The first is the same for any promise. One failure breaks a promise, but to
//! grant it takes more, so those that still stand get further rounds: the kinds of harm that the
//! first left out (`plan`), and then each assumption's worse value (`assumptions`). Last, one
//! broker is replaced, to see how long it takes to catch up (`replacement`).

mod alerts;
mod assumptions;
mod batch;
mod finding;
mod goals;
mod kinds;
mod plan;
mod probes;
mod replacement;
mod scene;
mod table;
mod trial;
mod uses;
mod verdict;

pub use assumptions::{Assumed, fewest_reached};
pub use batch::Batch;
pub use finding::{Ailment, Blocker, Finding, Outage, Service};
pub use plan::{Case, Fault, Loss};
pub use replacement::Replacement;
pub use table::{Cell, Grade};
pub use trial::WATCHED_MS;
pub use uses::bootstrap_list;
pub use verdict::{Premise, Standing, Tally, Verdict};

use highwater_engine::collections::SortedMap;
use highwater_session::Refusal;
use highwater_session::rewrite::without_secrets;

use assumptions::{Assumption, Worse};
use plan::{Coverage, Victims};
use replacement::ReplacementTrial;
use scene::Scene;
use trial::Trial;

/// How many sets of nodes of each size the first round tries, unless another number is chosen.
pub const SAMPLE: usize = 20;
pub const LARGEST_SAMPLE: usize = 1_000;

/// What a cluster is meant to survive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Promise {
    /// The loss of up to this many, brokers or controllers.
    Nodes(usize),
    Rack,
}

impl Promise {
    fn covers(self, loss: &Loss) -> bool {
        match (self, loss) {
            (_, Loss::Nothing) | (Self::Rack, Loss::Rack(_)) => true,
            (Self::Nodes(most), Loss::Brokers(n) | Loss::Controllers(n) | Loss::Nodes(n)) => {
                *n <= most
            }
            _ => false,
        }
    }

    fn nodes(&self) -> Option<usize> {
        if let Self::Nodes(count) = self { Some(*count) } else { None }
    }
}

/// The next round to plan.
#[derive(Clone, Copy)]
enum Round {
    Usual,
    LeftOut,
    /// The worse value of the assumption with this index.
    Doubt(usize),
    Replacement,
    Done,
}

pub struct Check {
    script: String,
    scene: Scene,
    sample: usize,
    promises: Vec<Promise>,
    round: Round,
    coverage: Vec<Coverage>,
    assumptions: Vec<Assumption>,
    /// The scene of the worse value that is being tried, if that has a script of its own.
    worse_scene: Option<Scene>,
    /// By assumption, the script that its cases add their lines to.
    worse_scripts: SortedMap<usize, String>,
    cases: Vec<Case>,
    findings: Vec<Finding>,
    trial: Option<Trial>,
    replacement_trial: Option<ReplacementTrial>,
    replacement: Option<Replacement>,
}

impl Check {
    /// Without `promises`, it judges the loss of one node, of two, and of a rack.
    pub fn new(script: &str, sample: usize, promises: &[Promise]) -> Result<Self, Refusal> {
        Ok(Self {
            script: script.into(),
            scene: Scene::new(script)?,
            sample: sample.clamp(1, LARGEST_SAMPLE),
            promises: promises.into(),
            round: Round::Usual,
            coverage: Vec::new(),
            assumptions: Vec::new(),
            worse_scene: None,
            worse_scripts: SortedMap::new(),
            cases: Vec::new(),
            findings: Vec::new(),
            trial: None,
            replacement_trial: None,
            replacement: None,
        })
    }

    /// Returns whether every case has run.
    pub fn work(&mut self, max_steps: u32) -> Result<bool, Refusal> {
        let Some(case) = self.cases.get(self.findings.len()) else {
            return self.plan_round(max_steps);
        };
        let scene = self.worse_scene.as_ref().unwrap_or(&self.scene);
        let mut trial = self.trial.take().unwrap_or_else(|| Trial::new(scene, case));
        match trial.work(scene, case, max_steps)? {
            true => self.findings.push(trial.finding),
            false => self.trial = Some(trial),
        }
        Ok(false)
    }

    /// Plans the next round of cases. Returns whether no round is left.
    fn plan_round(&mut self, max_steps: u32) -> Result<bool, Refusal> {
        let victims = match self.round {
            Round::Usual if !self.scene.prepare(max_steps)? => return Ok(false),
            Round::Usual => self.plan_usual(),
            Round::LeftOut => {
                self.round = Round::Doubt(0);
                let (_, usual) = self.usual_victims(&self.scene);
                left_out(&self.scene, &usual, &self.standing(None))
            }
            Round::Doubt(index) if index == self.assumptions.len() => {
                (self.round, self.worse_scene) = (Round::Replacement, None);
                self.replacement_trial = ReplacementTrial::new(&self.scene.session);
                return Ok(false);
            }
            Round::Replacement => {
                if self.replacement_trial.as_mut().is_none_or(|trial| trial.work(max_steps)) {
                    self.replacement = self.replacement_trial.take().map(|trial| trial.finding);
                    self.round = Round::Done;
                }
                return Ok(false);
            }
            Round::Done => return Ok(true),
            Round::Doubt(index) => {
                self.plan_doubt(index, max_steps);
                return Ok(false);
            }
        };
        for victims in victims {
            let faults = [Fault::Kill, Fault::PowerOff, Fault::Isolate];
            let faults = if victims.nodes.is_empty() { &faults[..1] } else { &faults[..] };
            let world = self.scene.session.world();
            self.cases.extend(faults.iter().map(|fault| victims.case(world, *fault, None)));
        }
        Ok(false)
    }

    fn usual_victims(&self, scene: &Scene) -> (Vec<Coverage>, Vec<Victims>) {
        let most_brokers = self.promises.iter().filter_map(Promise::nodes).fold(2, usize::max);
        plan::usual(&scene.session, self.sample, most_brokers)
    }

    fn plan_usual(&mut self) -> Vec<Victims> {
        let victims;
        (self.coverage, victims) = self.usual_victims(&self.scene);
        self.assumptions = assumptions::assumptions(&self.scene, &self.script);
        if self.promises.is_empty() {
            let nodes = self.coverage.iter().filter_map(|it| it.brokers.map(Promise::Nodes));
            self.promises = nodes.chain(self.has_racks().then_some(Promise::Rack)).collect();
        }
        self.round = Round::LeftOut;
        victims
    }

    /// A worse value changes what stays up, not how it goes down, so the harshest fault is enough.
    fn plan_doubt(&mut self, index: usize, max_steps: u32) {
        let standing = self.standing(Some(&self.assumptions[index].assumed));
        // The previous round has finished with its scene.
        if self.worse_scene.as_ref().is_some_and(Scene::is_ready) {
            self.worse_scene = None;
        }
        let mut victims = Vec::new();
        match self.assumptions[index].worse.as_ref().filter(|_| !standing.is_empty()) {
            None => {}
            Some(Worse::LostWithEachZone(nodes)) => {
                victims = plan::zones(self.scene.session.world());
                for zone in &mut victims {
                    zone.nodes.retain(|id| !nodes.contains(id));
                    zone.nodes.extend(nodes);
                }
            }
            Some(Worse::Script(script)) => {
                // The script may not run with the worse value. The verdict then says so.
                let mut scene = self.worse_scene.take().or_else(|| Scene::new(script).ok());
                let runs = scene.as_mut().is_some_and(|scene| scene.prepare(max_steps).is_ok());
                self.worse_scene = scene.filter(|_| runs);
                if let Some(scene) = &self.worse_scene {
                    if !scene.is_ready() {
                        return;
                    }
                    (_, victims) = self.usual_victims(scene);
                    victims.extend(left_out(scene, &victims, &standing));
                    self.worse_scripts.insert(index, scene.session.script().into());
                }
            }
        }
        victims.retain(|it| standing.iter().any(|promise| promise.covers(&it.loss)));
        let world = self.worse_scene.as_ref().unwrap_or(&self.scene).session.world();
        self.cases.extend(victims.iter().map(|it| it.case(world, Fault::PowerOff, Some(index))));
        self.round = Round::Doubt(index + 1);
    }

    /// The promises that none of the cluster's own cases has broken, and that rest on `assumed`.
    fn standing(&self, assumed: Option<&Assumed>) -> Vec<Promise> {
        let mut promises = self.promises.clone();
        promises.retain(|it| self.tally(*it, None).failed == 0);
        promises.retain(|it| assumed.is_none_or(|assumed| assumed.bears_on(*it)));
        promises
    }

    /// Cases done, and cases planned so far. Both are 0 while the script itself runs.
    pub fn progress(&self) -> (usize, usize) {
        (self.findings.len(), self.cases.len())
    }

    /// Empty until the script has run, unless they were chosen.
    pub fn promises(&self) -> &[Promise] {
        &self.promises
    }

    /// Whether any running node has one. It is known once there are cases.
    pub fn has_racks(&self) -> bool {
        self.coverage.iter().any(|it| it.brokers.is_none() && it.possible > 0)
    }

    /// None until the report is done, and if no broker has a replica that it could copy.
    pub fn replacement(&self) -> Option<&Replacement> {
        self.replacement.as_ref()
    }

    pub fn is_sampled(&self) -> bool {
        self.coverage.iter().any(Coverage::is_sample)
    }

    /// The cases of the script's own cluster that have run.
    pub fn rows(&self) -> impl Iterator<Item = (&Case, &Finding)> {
        self.cases.iter().zip(&self.findings).take_while(|(case, _)| case.doubts.is_none())
    }

    /// One of [`Self::rows`], or of the cases with a worse value that follow them.
    pub fn row(&self, row: usize) -> Option<(&Case, &Finding)> {
        self.cases.get(row).zip(self.findings.get(row))
    }

    /// The whole run of a row.
    pub fn script(&self, row: usize) -> Option<String> {
        let (case, finding) = self.row(row)?;
        let worse = case.doubts.and_then(|index| self.worse_scripts.get(&index));
        let scene = worse.map_or(self.scene.session.script(), String::as_str);
        Some(without_secrets(&[scene, &finding.lines].concat()))
    }
}

/// The cases that must pass, beyond those `tried`, before these promises can be granted.
fn left_out(scene: &Scene, tried: &[Victims], promises: &[Promise]) -> Vec<Victims> {
    let most = promises.iter().filter_map(Promise::nodes).max().unwrap_or(0);
    let mut victims = plan::left_out(scene, tried, most);
    if promises.contains(&Promise::Rack) {
        let zones = plan::zones(scene.session.world()).into_iter();
        victims.extend(zones.filter(|zone| tried.iter().all(|it| it.loss != zone.loss)));
    }
    victims
}
