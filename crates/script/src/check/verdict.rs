//! Whether a promise holds, and what that rests on.

use highwater_engine::collections::SortedSet;

use super::{Assumed, Case, Check, Finding, Promise, Service};

/// How many names a sentence lists.
const MOST_NAMES: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Holds,
    Fails,
    /// It holds as the script is written, and fails with the worse value of a guess.
    RestsOnGuess,
    /// No case fails, but some could not be run.
    Untried,
}

/// Of the cases so far that a promise is about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// Those that could not be run count too.
    pub failed: usize,
    pub tried: usize,
    /// The row of the first that failed.
    pub first_failure: Option<usize>,
}

/// An assumption that a verdict rests on.
#[derive(Clone, Debug)]
pub struct Premise {
    pub assumed: Assumed,
    /// Whether the promise must hold with the worse value too.
    pub is_guess: bool,
    /// None if it has no worse value, or the promise fails anyway.
    pub with_worse: Option<Tally>,
}

#[derive(Clone, Debug)]
pub struct Verdict {
    pub promise: Promise,
    pub standing: Standing,
    pub tally: Tally,
    pub premises: Vec<Premise>,
}

impl Check {
    /// Of the script's own cluster, or of the worse value of the assumption that is `doubted`.
    pub(super) fn tally(&self, promise: Promise, doubted: Option<usize>) -> Tally {
        let mut tally = Tally::default();
        for (row, (case, finding)) in self.cases.iter().zip(&self.findings).enumerate() {
            if case.doubts == doubted && promise.covers(&case.loss) {
                tally.tried += 1;
                if !finding.survives() {
                    tally.failed += 1;
                    tally.first_failure.get_or_insert(row);
                }
            }
        }
        tally
    }

    /// By the cases so far. Until all have run, only a failure is certain.
    pub fn verdict(&self, promise: Promise) -> Verdict {
        let tally = self.tally(promise, None);
        let covered = || self.rows().filter(|(case, _)| promise.covers(&case.loss));
        let mut premises = Vec::new();
        for (index, it) in self.assumptions.iter().enumerate() {
            if it.assumed.bears_on(promise) {
                let is_doubted = it.worse.is_some() && tally.failed == 0;
                let with_worse = is_doubted.then(|| self.tally(promise, Some(index)));
                premises.push(Premise {
                    assumed: it.assumed.clone(),
                    is_guess: it.is_guess,
                    with_worse,
                });
            }
        }
        if tally.failed == 0 {
            premises.extend(premises_met(covered().collect()));
        }
        let breaks = |it: &Premise| it.is_guess && it.with_worse.is_some_and(|it| it.failed > 0);
        let standing = match tally.failed {
            0 if premises.iter().any(breaks) => Standing::RestsOnGuess,
            0 => Standing::Holds,
            _ if covered().all(|(_, it)| it.survives() || !it.was_tried()) => Standing::Untried,
            _ => Standing::Fails,
        };
        Verdict { promise, standing, tally, premises }
    }
}

/// The assumptions that the cases themselves turn out to need.
fn premises_met(rows: Vec<(&Case, &Finding)>) -> impl Iterator<Item = Premise> + use<> {
    let leaderless = rows.iter().filter(|(_, it)| it.outage(Service::Controller).down > 0).count();
    let restarted: SortedSet<_> = rows.iter().flat_map(|(_, it)| it.restarted.clone()).collect();
    let assumed = [
        (leaderless > 0).then_some(Assumed::NoController(leaderless)),
        (!restarted.is_empty()).then(|| Assumed::Supervised(restarted.to_vec())),
    ];
    assumed.into_iter().flatten().map(|assumed| Premise {
        assumed,
        is_guess: false,
        with_worse: None,
    })
}

impl Verdict {
    pub fn sentence(&self) -> String {
        let Tally { failed: broken, tried, .. } = self.tally;
        match (self.promise, self.standing) {
            (Promise::Nodes(n), Standing::Holds) => t!(
                "Survives the loss of {n} {n|node|nodes} in all {tried} {tried|case|cases} tried."
            ),
            (Promise::Nodes(n), Standing::Fails) => t!(
                "Does not survive the loss of {n} {n|node|nodes}: {broken} of {tried} cases {broken|fails|fail}."
            ),
            (Promise::Nodes(n), Standing::RestsOnGuess) => {
                t!("May not survive the loss of {n} {n|node|nodes}: that depends on a guess.")
            }
            (Promise::Nodes(n), Standing::Untried) => t!(
                "May not survive the loss of {n} {n|node|nodes}: {broken} of {tried} cases could not be tried."
            ),
            (Promise::Rack, Standing::Holds) => {
                t!("Survives the loss of a rack in all {tried} cases tried.")
            }
            (Promise::Rack, Standing::Fails) => t!(
                "Does not survive the loss of a rack: {broken} of {tried} cases {broken|fails|fail}."
            ),
            (Promise::Rack, Standing::RestsOnGuess) => {
                t!("May not survive the loss of a rack: that depends on a guess.")
            }
            (Promise::Rack, Standing::Untried) => t!(
                "May not survive the loss of a rack: {broken} of {tried} cases could not be tried."
            ),
        }
    }
}

impl Premise {
    /// What is assumed.
    pub fn sentence(&self) -> String {
        match &self.assumed {
            Assumed::Lowered { config, value, default, .. } => t!(
                "Assumes {config}={value}, lowered from Kafka's {default} to fit so few brokers."
            ),
            Assumed::FewInternalPartitions => {
                t!("Assumes 3 partitions in an internal topic, where Kafka has 50.")
            }
            Assumed::Replicas(topics) => {
                t!(
                    "Assumes a number of replicas for {}, which the import did not state.",
                    listed(topics)
                )
            }
            Assumed::Assignment(topics) => {
                t!(
                    "Assumes where the unlisted partitions of {} have their replicas.",
                    listed(topics)
                )
            }
            Assumed::RackAwarePlacement(topics) => t!(
                "Assumes that the replicas of {} are spread over the racks, as Kafka places a new topic's.",
                listed(topics)
            ),
            Assumed::AutoCreated(topics) => t!(
                "Assumes that a producer's first record creates {}, with the cluster's defaults.",
                listed(topics)
            ),
            Assumed::DedicatedControllers(count) => {
                t!("Assumes {count} {count|controller|controllers} apart from the brokers.")
            }
            Assumed::ControllersInTurn => t!(
                "Assumes that the controllers take the racks in turn. controller-racks= says where they are."
            ),
            Assumed::Racks => t!("Assumes racks for brokers whose racks the import did not state."),
            Assumed::NoZone(nodes) => {
                t!("Assumes that a node without a rack is outside every zone: {}.", listed(nodes))
            }
            Assumed::ClientsOutliveZones(clients) => {
                t!("Assumes that a client in the lost zone can run elsewhere: {}.", listed(clients))
            }
            Assumed::LoadBalancer => t!(
                "Assumes that an address in bootstrap.servers which names no broker reaches them all, as a load balancer does."
            ),
            Assumed::Unused(Service::ShareGroups) => {
                t!("Assumes that no client is in a share group.")
            }
            Assumed::Unused(_) => t!("Assumes that no client uses transactions."),
            Assumed::SameOnEveryNode { config, .. } => {
                t!(
                    "Assumes that every node has the same {config}, though the imported ones differ."
                )
            }
            Assumed::Guessed(name) => t!("Assumes a value for {name}, which the import guessed."),
            Assumed::NoController(cases) => t!(
                "Assumes that nothing else happens in the {cases} {cases|case|cases} that {cases|leaves|leave} no controller: no further failure is handled, no topic is created, and a new producer may get no id."
            ),
            Assumed::Supervised(clients) => {
                t!(
                    "Assumes that a client is started again when it exits, as these did: {}.",
                    listed(clients)
                )
            }
        }
    }

    /// What the worse value is, and what comes of it.
    pub fn outcome(&self) -> Option<String> {
        let Tally { failed, tried, .. } = self.with_worse?;
        let worse = match &self.assumed {
            Assumed::Lowered { worse, .. } => t!("With {worse}"),
            Assumed::FewInternalPartitions => t!("With {worse}", worse = 50),
            Assumed::SameOnEveryNode { other, .. } => t!("With {worse}", worse = other),
            Assumed::Replicas(_) => t!("With Kafka's default of 1"),
            Assumed::DedicatedControllers(_) => t!("If brokers are the controllers"),
            Assumed::LoadBalancer => t!("If it reaches only one"),
            Assumed::Unused(_) => t!("With such a client"),
            _ => t!("If all are in the lost zone"),
        };
        Some(match (failed, tried) {
            (_, 0) => t!("{worse}, the script does not run, so that is not tried."),
            (0, _) => t!("{worse}, it survives too."),
            _ => t!("{worse}, it does not survive: {failed} of {tried} cases {failed|fails|fail}."),
        })
    }
}

fn listed(names: &[String]) -> String {
    let shown: Vec<_> = names.iter().take(MOST_NAMES).map(String::as_str).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => t!("{} and {more} others", shown.join(", ")),
    }
}
