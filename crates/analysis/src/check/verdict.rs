//! Whether a promise holds, and what that rests on.

use highwater_engine::collections::SortedSet;

use super::{Assumed, Case, Check, Finding, Promise, Service};

/// How many names a sentence lists.
const MOST_NAMES: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Holds,
    Fails,
    /// It holds as the script is written, but a guess's worse value fails or cannot be tried.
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
    /// Why the first of those cases fails.
    reason: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Verdict {
    pub promise: Promise,
    pub standing: Standing,
    pub tally: Tally,
    /// Those that keep it from being granted come first.
    pub premises: Vec<Premise>,
    /// Whether the case that loses nothing fails.
    fails_as_it_is: bool,
    /// The nodes that are down before any case.
    already_down: Vec<String>,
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
                    reason: with_worse.and_then(|it| self.findings[it.first_failure?].reason()),
                });
            }
        }
        if tally.failed == 0 {
            premises.extend(premises_met(covered().collect()));
        }
        premises.sort_by_key(|it| !it.is_in_doubt());
        let standing = match tally.failed {
            0 if premises.iter().any(Premise::is_in_doubt) => Standing::RestsOnGuess,
            0 => Standing::Holds,
            _ if covered().all(|(_, it)| it.survives() || !it.was_tried()) => Standing::Untried,
            _ => Standing::Fails,
        };
        let fails_as_it_is =
            self.findings.first().is_some_and(|it| it.was_tried() && !it.survives());
        let nodes = self.scene.session.world().hosts().filter(|host| host.node_id().is_some());
        let already_down = nodes.filter(|it| it.is_down()).map(|it| it.name.to_string()).collect();
        Verdict { promise, standing, tally, premises, fails_as_it_is, already_down }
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
        reason: None,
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

    /// What a reader needs beside the sentence.
    pub fn remark(&self) -> Option<String> {
        match self.standing {
            Standing::RestsOnGuess => Some(t!(
                "To settle a guess, import the file that states it. Or correct the script, and take the word out of assumed=."
            )),
            Standing::Fails if self.fails_as_it_is => {
                Some(t!("The cluster fails as it is, before anything is lost."))
            }
            _ if self.already_down.is_empty() => None,
            _ => {
                Some(t!("That is on top of what is down already: {}.", listed(&self.already_down)))
            }
        }
    }
}

impl Premise {
    /// Whether it is a guess that keeps the promise from being granted.
    pub fn is_in_doubt(&self) -> bool {
        let is_unproven = |tally: Tally| tally.failed > 0 || tally.tried == 0;
        self.assumed == Assumed::Unread || self.is_guess && self.with_worse.is_some_and(is_unproven)
    }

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
            Assumed::DefaultConfigs => {
                t!("Assumes Kafka's default configs, since the import had none of the servers'.")
            }
            Assumed::Unread => t!(
                "Assumes that what the import could not read, such as a variable or another file, changes nothing."
            ),
            Assumed::LoadBalancer(_) => t!(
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
            Assumed::LoadBalancer(count) => {
                t!("If the list reaches only {count} {count|broker|brokers}")
            }
            Assumed::DefaultConfigs => t!("With one replica of __consumer_offsets"),
            Assumed::Unused(_) => t!("With such a client"),
            _ => t!("If all are in the lost zone"),
        };
        let outcome = match (failed, tried) {
            (_, 0) => t!("{worse}, the cluster cannot be set up here, so that is not tried."),
            (0, _) => t!("{worse}, it survives too."),
            _ => t!("{worse}, it does not survive: {failed} of {tried} cases {failed|fails|fail}."),
        };
        Some([outcome].into_iter().chain(self.reason.clone()).collect::<Vec<_>>().join(" "))
    }
}

fn listed(names: &[String]) -> String {
    let shown: Vec<_> = names.iter().take(MOST_NAMES).map(String::as_str).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => t!("{} and {more} others", shown.join(", ")),
    }
}
