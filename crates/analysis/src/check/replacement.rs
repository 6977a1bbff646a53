//! How long the broker that has the most to copy takes to catch up, once it has been given an empty disk.

use highwater_engine::World;
use highwater_engine::ids::{NodeId, TopicPartition};
use highwater_engine::inspect::Host;
use highwater_engine::time::Millis;
use highwater_session::Session;
use highwater_wording::phrases::{bytes, rough_duration, speed};

use super::plan::running_brokers;
use super::scene::run_to;
use super::trial::WATCHED_MS;

/// A broker that holds less spends its time on starting, and not on copying.
const LITTLE_BYTES: u64 = 1_000_000;
/// In a shorter copy, the seconds that a broker takes to start weigh on its average speed.
const LONG_COPY_MS: Millis = 60_000;
const LOOK_MS: Millis = 1_000;
/// The copy is watched for this many events, which is enough for about a terabyte. The rest is
/// reckoned from its speed so far.
const MOST_EVENTS: u64 = 4_000_000;

/// What the replacement of one broker showed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replacement {
    pub broker: NodeId,
    /// The size of its replicas that another broker has too.
    pub bytes: u64,
    /// From its start until it is back in their ISRs. None if it stopped gaining on their leaders.
    pub catch_up: Option<Millis>,
    /// Whether the run was cut short, and the time reckoned.
    pub is_estimate: bool,
    /// Whether a broker halted on a full disk meanwhile.
    pub has_filled_a_disk: bool,
    /// The cluster's partitions that have only one replica in sync, which nothing could replace.
    pub unreplicated: usize,
    bandwidth: u64,
}

#[derive(Clone, Copy)]
enum Phase {
    New,
    /// It was killed at this time, and has yet to be fenced.
    Killed(Millis),
    Copying {
        since: Millis,
    },
}

pub(super) struct ReplacementTrial {
    session: Session,
    partitions: Vec<TopicPartition>,
    phase: Phase,
    look_at: Millis,
    last_event: u64,
    /// The fewest bytes that it has lacked, and when.
    best: (u64, Millis),
    pub finding: Replacement,
}

impl ReplacementTrial {
    /// None unless some broker has a replica to copy.
    pub(super) fn new(session: &Session) -> Option<Self> {
        let world = session.world();
        let shared = |broker| shared_partitions(world, broker);
        let size = |host: &Host, partition| Some(host.directory(&partition)?.segments.bytes());
        let sizes = running_brokers(world).into_iter().rev().filter_map(|broker| {
            let host = world.node(broker).filter(|_| shared(broker).next().is_some())?;
            Some((shared(broker).filter_map(|it| size(host, it)).sum::<u64>(), broker))
        });
        let (bytes, broker) = sizes.max_by_key(|(bytes, _)| *bytes)?;
        let unreplicated =
            world.metadata().partitions().filter(|(_, state)| state.isr.len() == 1).count();
        let bandwidth = world.link_load(world.node(broker)?.id).capacity?;
        Some(Self {
            session: session.clone(),
            partitions: shared(broker).collect(),
            phase: Phase::New,
            look_at: 0,
            last_event: world.events_handled() + MOST_EVENTS,
            best: (u64::MAX, 0),
            finding: Replacement {
                broker,
                bytes,
                catch_up: None,
                is_estimate: false,
                has_filled_a_disk: false,
                unreplicated,
                bandwidth,
            },
        })
    }

    /// Returns whether the finding is final.
    pub(super) fn work(&mut self, max_steps: u32) -> bool {
        // A run that reaches its memory limit has also been watched for as long as it can be.
        let Ok(has_arrived) = run_to(&mut self.session, self.look_at, max_steps) else {
            return true;
        };
        if !has_arrived {
            return false;
        }
        let (world, broker) = (self.session.world(), self.finding.broker);
        let now = world.now();
        self.look_at = now + LOOK_MS;
        let lines;
        (self.phase, lines) = match self.phase {
            Phase::New => (Phase::Killed(now), format!("kill b{broker}")),
            Phase::Killed(at) if world.metadata().is_unfenced(broker) => {
                let spec = world.node(broker).and_then(Host::server_spec);
                return now > at + spec.map_or(0, |it| it.settings.session_timeout) + WATCHED_MS;
            }
            Phase::Killed(_) => {
                (Phase::Copying { since: now }, format!("wipe b{broker}\nstart b{broker}"))
            }
            Phase::Copying { since } => return self.watch(since),
        };
        self.session.insert(&lines).is_err()
    }

    fn watch(&mut self, since: Millis) -> bool {
        let (world, broker) = (self.session.world(), self.finding.broker);
        let (now, metadata) = (world.now(), world.metadata());
        // A partition that has moved away meanwhile needs no copy.
        self.partitions.retain(|partition| {
            metadata
                .partition(partition)
                .is_some_and(|it| it.replicas.contains(&broker) && !it.isr.contains(&broker))
        });
        let copies = self.partitions.iter().filter_map(|it| world.copy_progress(it, broker));
        let left: u64 = copies.map(|copy| copy.left).sum();
        if left < self.best.0 {
            self.best = (left, now);
        }
        self.finding.has_filled_a_disk |= world.hosts().any(Host::has_halted);
        let is_stuck = now > self.best.1 + WATCHED_MS;
        let gained = u128::from(self.finding.bytes.saturating_sub(left));
        let to_go = (u128::from(left) * u128::from(now - since)).checked_div(gained);
        self.finding.is_estimate = !self.partitions.is_empty();
        self.finding.catch_up = match self.partitions[..] {
            [] => Some(now - since),
            _ => to_go.filter(|_| !is_stuck).map(|to_go| now - since + to_go as Millis),
        };
        self.partitions.is_empty() || is_stuck || world.events_handled() > self.last_event
    }
}

/// The partitions whose ISR holds the broker, and another to copy from.
fn shared_partitions(world: &World, broker: NodeId) -> impl Iterator<Item = TopicPartition> {
    let all = world.metadata().partitions();
    all.filter(move |(_, state)| state.isr.contains(&broker) && state.isr.len() > 1).map(|it| it.0)
}

impl Replacement {
    pub fn sentence(&self) -> String {
        let Self { broker, unreplicated, .. } = *self;
        let (size, link) = (bytes(self.bytes), speed(self.bandwidth));
        let mut text = match self.catch_up.map(rough_duration) {
            None if self.has_filled_a_disk => t!(
                "Replacing a broker: with an empty disk, b{broker} does not catch up on its {size}, since a node halts on a full disk."
            ),
            None => t!(
                "Replacing a broker: with an empty disk, b{broker} does not catch up on its {size}, over a link of {link}."
            ),
            Some(time) if self.bytes < LITTLE_BYTES => t!(
                "Replacing a broker: b{broker} has next to nothing to copy, so with an empty disk it takes {time} to catch up."
            ),
            Some(time) if self.is_estimate => t!(
                "Replacing a broker: with an empty disk, b{broker} would take about {time} to catch up on its {size}, over a link of {link}."
            ),
            Some(time) => t!(
                "Replacing a broker: with an empty disk, b{broker} takes {time} to catch up on its {size}, over a link of {link}."
            ),
        };
        let average = self.catch_up.and_then(|time| (self.bytes * 1_000).checked_div(time));
        let is_long = self.catch_up > Some(LONG_COPY_MS);
        if let Some(average) = average.filter(|&it| is_long && it < self.bandwidth / 2) {
            text += &t!(
                " That is only {} on average: latency and replica.fetch.max.bytes limit a copy too, and so can a throttle or other traffic.",
                speed(average)
            );
        }
        if unreplicated > 0 {
            text += &t!(
                " {unreplicated} of the cluster's partitions {unreplicated|has|have} only one replica in sync, whose records would go with its disk."
            );
        }
        text + &t!(
            " That follows from the script's data and link speeds (preload, bandwidth=), and is no benchmark of Kafka."
        )
    }
}
