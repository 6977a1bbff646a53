//! Which nodes to lose.

use highwater_engine::World;
use highwater_engine::collections::{SortedMap, SortedSet};
use highwater_engine::ids::NodeId;
use highwater_engine::inspect::Host;
use highwater_engine::metadata::PartitionRegistration;
use highwater_engine::random::Random;
use highwater_session::Session;
use strum::IntoStaticStr;

use super::scene::Scene;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Loss {
    /// The scene as it is, to compare the others with.
    Nothing,
    Brokers(usize),
    /// A zone's brokers and controllers.
    Rack(String),
    Controllers(usize),
    /// Brokers and dedicated controllers together.
    Nodes(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Fault {
    Kill,
    PowerOff,
    Isolate,
}

impl Fault {
    pub fn verb(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Debug)]
pub struct Case {
    pub loss: Loss,
    pub fault: Fault,
    pub nodes: Vec<NodeId>,
    /// The nodes, as a script lists them.
    pub names: String,
    /// The assumption whose worse value it tries, if it is not about the script's own cluster.
    pub(super) doubts: Option<usize>,
}

/// Nodes to lose together.
#[derive(Clone)]
pub(super) struct Victims {
    pub loss: Loss,
    pub nodes: Vec<NodeId>,
}

impl Victims {
    pub(super) fn case(&self, world: &World, fault: Fault, doubts: Option<usize>) -> Case {
        let Self { loss, nodes } = self.clone();
        Case { loss, fault, names: names(world, &nodes), nodes, doubts }
    }
}

/// How many of the sets of brokers of one size, or of the racks, are in the sample.
#[derive(Clone, Copy, Debug)]
pub(super) struct Coverage {
    /// None for racks.
    pub brokers: Option<usize>,
    pub tried: usize,
    /// It stops growing at `u32::MAX`.
    pub possible: u64,
}

impl Coverage {
    pub(super) fn is_sample(&self) -> bool {
        (self.tried as u64) < self.possible
    }
}

pub(super) fn names(world: &World, nodes: &[NodeId]) -> String {
    nodes.iter().filter_map(|id| Some(&*world.node(*id)?.name)).collect::<Vec<_>>().join(",")
}

fn is_running(world: &World, id: NodeId) -> bool {
    world.node(id).is_some_and(|host| !host.is_down())
}

pub(super) fn running_brokers(world: &World) -> Vec<NodeId> {
    let mut brokers = world.broker_ids();
    brokers.retain(|id| is_running(world, *id));
    brokers
}

/// The active controller comes first.
fn running_voters(session: &Session) -> Vec<NodeId> {
    let (world, active) = (session.world(), session.active_controller());
    let others = world.auditor().voters().iter().map(|it| it.id).filter(|id| Some(*id) != active);
    active.into_iter().chain(others).filter(|id| is_running(world, *id)).collect()
}

/// Those that count towards a majority now: awake, and in touch with the active controller.
fn working_voters(session: &Session) -> Vec<NodeId> {
    let (world, mut voters) = (session.world(), running_voters(session));
    let leader = session.active_controller().and_then(|id| world.node(id));
    let is_cut_off = |host: &Host| leader.is_some_and(|it| world.network().is_cut(host.id, it.id));
    voters.retain(|id| world.node(*id).is_some_and(|host| !host.paused && !is_cut_off(host)));
    voters
}

fn majority(world: &World) -> usize {
    world.auditor().voters().iter().count() / 2 + 1
}

/// Each zone's running nodes.
pub(super) fn zones(world: &World) -> Vec<Victims> {
    let mut zones = SortedMap::<&str, Vec<NodeId>>::new();
    for spec in world.hosts().filter(|host| !host.is_down()).filter_map(Host::server_spec) {
        if let Some(rack) = spec.rack.as_deref() {
            zones.get_or_default(rack).push(spec.id);
        }
    }
    zones
        .into_iter()
        .map(|(zone, nodes)| Victims { loss: Loss::Rack(zone.into()), nodes })
        .collect()
}

/// What every report tries: nothing, brokers, zones and controllers, at most `sample` of each size.
pub(super) fn usual(
    session: &Session,
    sample: usize,
    most_brokers: usize,
) -> (Vec<Coverage>, Vec<Victims>) {
    let (world, mut coverage) = (session.world(), Vec::new());
    let brokers = running_brokers(world);
    let mut victims = vec![Victims { loss: Loss::Nothing, nodes: Vec::new() }];
    for size in 1..=most_brokers.min(brokers.len()) {
        let possible = combinations(brokers.len(), size);
        let sets = choose(world, &brokers, size, possible.min(sample as u64) as usize);
        coverage.push(Coverage { brokers: Some(size), tried: sets.len(), possible });
        victims.extend(sets.into_iter().map(|nodes| Victims { loss: Loss::Brokers(size), nodes }));
    }

    let zones = zones(world);
    let (tried, possible) = (zones.len().min(sample), zones.len() as u64);
    coverage.push(Coverage { brokers: None, tried, possible });
    victims.extend(zones.into_iter().take(sample));

    let voters = running_voters(session);
    let larger_sets = (2..=majority(world).min(voters.len())).map(|size| &voters[..size]);
    for set in voters.chunks(1).chain(larger_sets) {
        // A combined node's loss may be among the brokers' cases already.
        let is_tried = |it: &Coverage| it.brokers == Some(set.len()) && !it.is_sample();
        if !(set.iter().all(|id| brokers.contains(id)) && coverage.iter().any(is_tried)) {
            victims.push(Victims { loss: Loss::Controllers(set.len()), nodes: set.into() });
        }
    }
    (coverage, victims)
}

/// The sets of up to `most` nodes that do a kind of harm which none of `tried` does: to a kind of
/// partition, with or without a quorum to react, or to a client's bootstrap list.
pub(super) fn left_out(scene: &Scene, tried: &[Victims], most: usize) -> Vec<Victims> {
    let world = scene.session.world();
    let (metadata, brokers) = (world.metadata(), running_brokers(world));
    let (voters, majority) = (working_voters(&scene.session), majority(world));
    let has_quorum =
        |lost: &[NodeId]| voters.iter().filter(|id| !lost.contains(id)).count() >= majority;
    let with_the_quorum = |broker: NodeId| {
        let mut lost = vec![broker];
        for &voter in voters.iter().filter(|voter| **voter != broker) {
            if has_quorum(&lost) {
                lost.push(voter);
            }
        }
        lost
    };
    let harm = |topic: &_, state: &PartitionRegistration, lost: &[NodeId]| {
        (scene.kinds.of(topic, state, lost), has_quorum(lost))
    };
    let note_harms = |done: &mut SortedSet<_>, lost: &[NodeId]| {
        for (partition, state) in metadata.partitions() {
            done.insert(harm(&partition.topic, state, lost));
        }
    };

    let (mut done, mut found) = (SortedSet::new(), Vec::new());
    // A harm is first tried with the fewest nodes that do it, since a promise covers only so many.
    for size in 1..=most {
        let of_size = tried.iter().filter(|it| it.nodes.len() == size);
        let of_size = of_size.filter(|it| !matches!(it.loss, Loss::Rack(_)));
        let mut sets: Vec<_> = of_size.map(|it| it.nodes.clone()).collect();
        sets.iter().for_each(|lost| note_harms(&mut done, lost));
        let known = sets.len();
        for (partition, state) in metadata.partitions() {
            let replicas = by_importance(state, &brokers);
            let alone = replicas.iter().flat_map(|&id| [vec![id], with_the_quorum(id)]);
            let together = replicas.iter().copied().take(size).collect::<Vec<_>>();
            for lost in alone.chain([together]).filter(|lost| lost.len() == size) {
                if !done.contains(&harm(&partition.topic, state, &lost)) {
                    note_harms(&mut done, &lost);
                    sets.push(lost);
                }
            }
        }
        for listed in scene.uses.iter().map(|it| &it.profile.reach.bootstrap) {
            let lost: Vec<_> = brokers.iter().copied().filter(|id| listed.contains(id)).collect();
            if lost.len() == size && !sets.iter().any(|set| lost.iter().all(|it| set.contains(it)))
            {
                sets.push(lost);
            }
        }
        found.extend(sets.drain(known..).map(|mut nodes| {
            nodes.sort_unstable();
            let are_brokers = nodes.iter().all(|id| brokers.contains(id));
            Victims {
                loss: if are_brokers { Loss::Brokers(size) } else { Loss::Nodes(size) },
                nodes,
            }
        }));
    }
    found
}

/// A partition's running replicas: the leader, then the rest of the ISR, then the others.
fn by_importance(state: &PartitionRegistration, running: &[NodeId]) -> Vec<NodeId> {
    let mut replicas = state.replicas.clone();
    replicas.retain(|id| running.contains(id));
    replicas.sort_by_key(|id| (state.leader != Some(*id), !state.isr.contains(id)));
    replicas
}

fn combinations(of: usize, size: usize) -> u64 {
    let more =
        |count: u64, taken| (count * (of - taken) as u64 / (taken as u64 + 1)).min(u32::MAX.into());
    (0..size.min(of - size)).fold(1, more)
}

/// Chooses sets of brokers to lose. Half of them hold the partitions with the fewest replicas to
/// spare, and the rest are random.
fn choose(world: &World, brokers: &[NodeId], size: usize, count: usize) -> SortedSet<Vec<NodeId>> {
    let mut by_margin = SortedMap::<(i64, usize), Vec<&[NodeId]>>::new();
    for (name, topic) in world.metadata().topics.iter() {
        let min_isr = world.metadata().min_insync_replicas(name, &world.cluster().configs) as i64;
        for state in &topic.partitions {
            let margin = (state.isr.len() as i64 - min_isr, state.isr.len());
            by_margin.get_or_default(margin).push(&state.isr);
        }
    }
    let mut exposed = by_margin.values().flatten();
    let (mut sets, mut random) =
        (SortedSet::new(), Random::new(world.cluster().seed, [size as u64]));
    while sets.len() < count {
        let isr = if sets.len() * 2 < count { exposed.next().copied() } else { None };
        let mut set = SortedSet::new();
        let drawn = std::iter::from_fn(|| random.pick(brokers));
        for id in isr.unwrap_or_default().iter().filter(|id| brokers.contains(id)).chain(drawn) {
            if set.insert(*id) && set.len() == size {
                break;
            }
        }
        sets.insert(set.to_vec());
    }
    sets
}
