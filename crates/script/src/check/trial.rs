//! One case: the fault strikes, the probes try until they get through, and the nodes come back.

use highwater_engine::audit::Outcome;
use highwater_engine::collections::{OffsetRuns, SortedSet};
use highwater_engine::config::Acks;
use highwater_engine::sim::{Listener, World};
use highwater_engine::types::{Millis, NodeId, Text, TopicPartition};

use super::plan::{Case, Fault, running_brokers};
use super::probes::{Scene, Writer, last_commit, listed};
use crate::session::{Refusal, Session};

/// What has not worked by then counts as down. It is how long a default producer keeps trying.
pub const WATCHED_MS: Millis = 120_000;
/// Long enough for a broker to be fenced, even if nobody has missed it.
const LEAST_WATCHED_MS: Millis = 12_000;
const RETURN_MS: (Millis, Millis) = (5_000, 30_000);
const LOOK_MS: Millis = 100;
const SEND_AGAIN_MS: Millis = 1_000;
/// A quorum commits something twice a second.
const SILENT_QUORUM_MS: Millis = 5_000;

/// Of some partitions, or groups, or the one quorum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Outage {
    /// The longest that any of them took to work again.
    pub wait: Millis,
    /// How many never did.
    pub down: usize,
    pub of: usize,
}

/// Why writes to a partition do not get through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blocker {
    NoLeader,
    BelowMinIsr {
        isr: usize,
        min_isr: usize,
    },
    /// No controller has taken a lost broker out of its ISR.
    StaleIsr,
    /// It takes acks=1 writes, and its high watermark never passes them.
    Unseen,
    Unknown,
}

#[derive(Clone, Debug, Default)]
pub struct Finding {
    pub writes: Outage,
    pub reads: Outage,
    pub commits: Outage,
    pub controller: Outage,
    /// The first partition that took no writes.
    pub example: Option<(TopicPartition, Blocker)>,
    /// Acknowledged records that are gone once the nodes are back.
    pub lost: u64,
    /// The first topic that lost any.
    pub lost_from: Option<Text>,
    /// Partitions that are left without a leader even then.
    pub stranded: usize,
    pub fault_at: Millis,
    /// What the case adds to the scene's script.
    pub(super) lines: String,
}

impl Finding {
    /// Clients can do without a controller for as long as nothing else fails.
    pub fn survives(&self) -> bool {
        self.writes.down + self.reads.down + self.commits.down + self.stranded == 0
            && self.lost == 0
    }
}

#[derive(Clone, Copy)]
enum Phase {
    Before,
    Down,
    Back(Millis),
}

pub(super) struct Trial {
    session: Session,
    phase: Phase,
    look_at: Millis,
    /// Each writer's first record after the fault.
    first_serials: Vec<u32>,
    unread: SortedSet<TopicPartition>,
    /// Those whose acknowledged write the reader has yet to get.
    unseen: SortedSet<TopicPartition>,
    uncommitted: Vec<String>,
    /// The end of the committed metadata, and when it got there.
    metadata_end: (i64, Millis),
    pub finding: Finding,
}

pub(super) fn names(world: &World, nodes: &[NodeId]) -> String {
    nodes.iter().filter_map(|id| Some(&*world.node(*id)?.name)).collect::<Vec<_>>().join(",")
}

impl Trial {
    /// The fault comes at the worst moment: the brokers have just taken writes that their followers
    /// have yet to fetch. It takes two rounds, since the first answers the fetches that are parked.
    pub fn new(scene: &Scene, case: &Case) -> Result<Self, Refusal> {
        let mut session = scene.session.clone();
        let world = session.world();
        let (lost, others): (Vec<_>, Vec<_>) =
            running_brokers(world).into_iter().partition(|id| case.nodes.contains(id));
        let round = 50 + scene.linger + 3 * world.cluster().latency;
        let mut lines = format!("{}wait {round}ms\n", scene.send_lines()).repeat(2);
        if !lost.is_empty() && !others.is_empty() {
            let slow =
                format!("slow {} {} {round}ms\n", names(world, &lost), names(world, &others));
            lines.insert_str(0, &slow);
        }
        session.insert(&lines)?;
        Ok(Self {
            session,
            phase: Phase::Before,
            look_at: 0,
            first_serials: Vec::new(),
            unread: scene.partitions.clone(),
            unseen: SortedSet::new(),
            uncommitted: scene.groups.clone(),
            metadata_end: (0, 0),
            finding: Finding::default(),
        })
    }

    /// Returns whether the case is over.
    pub fn work(&mut self, scene: &Scene, case: &Case, max_steps: u32) -> Result<bool, Refusal> {
        if !self.session.run_script(max_steps)
            || !self.session.advance(self.look_at.max(self.session.now()), max_steps)
        {
            return Ok(false);
        }
        self.look_at = self.session.now() + LOOK_MS;
        match self.phase {
            Phase::Before => self.strike(scene, case)?,
            Phase::Down => self.watch(scene, case)?,
            Phase::Back(since) => return Ok(self.has_returned(scene, case, since)),
        }
        Ok(false)
    }

    fn strike(&mut self, scene: &Scene, case: &Case) -> Result<(), Refusal> {
        let (world, mut lines) = (self.session.world(), String::new());
        if !case.nodes.is_empty() {
            lines = format!("{} {}\n", case.fault.verb(), names(world, &case.nodes));
        }
        lines += &scene.send_lines();
        if !scene.partitions.is_empty() {
            let partitions = listed(&mut scene.partitions.iter());
            lines += &format!(
                "consumer {}-read assign={partitions} auto.offset.reset=earliest",
                scene.prefix
            );
            // Otherwise chance would decide whether it first asks a broker that is gone.
            let survivor = running_brokers(world)
                .into_iter()
                .find(|id| !case.nodes.contains(id) && world.metadata().is_unfenced(*id));
            lines.extend(
                survivor.map(|id| format!(" bootstrap.servers={}:9092", names(world, &[id]))),
            );
        }
        let made = |it: &Writer| world.host_named(&it.name).map_or(0, |it| it.disk.records_made);
        self.first_serials = scene.writers.iter().map(made).collect();
        (self.phase, self.finding.fault_at) = (Phase::Down, world.now());
        self.metadata_end = (world.metadata().end_offset, world.now());
        self.session.insert(&lines)
    }

    fn watch(&mut self, scene: &Scene, case: &Case) -> Result<(), Refusal> {
        let elapsed = self.session.now() - self.finding.fault_at;
        self.watch_readers(scene, elapsed);
        self.watch_quorum();
        if !elapsed.is_multiple_of(SEND_AGAIN_MS) {
            return Ok(());
        }
        let again = self.watch_writers(scene, case);
        let Finding { writes, reads, commits, controller, .. } = &self.finding;
        let is_well = writes.down + reads.down + commits.down + controller.down == 0
            && self.unseen.is_empty();
        if elapsed < if is_well { LEAST_WATCHED_MS } else { WATCHED_MS } {
            return self.session.insert(&again);
        }
        self.finding.reads.down +=
            self.unseen.iter().filter(|it| !self.unread.contains(it)).count();
        if self.finding.example.is_none() {
            self.finding.example = self.unseen.first().map(|it| (it.clone(), Blocker::Unseen));
        }
        self.phase = Phase::Back(self.session.now());
        let nodes = names(self.session.world(), &case.nodes);
        match case.fault {
            _ if nodes.is_empty() => Ok(()),
            Fault::Isolate => self.session.insert(&format!("heal {nodes}")),
            _ => self.session.insert(&format!("heal {nodes}\nstart {nodes}")),
        }
    }

    fn watch_readers(&mut self, scene: &Scene, elapsed: Millis) {
        let ledger = self.session.world().auditor().group(&format!("{}-read", scene.prefix));
        let progress = |partition: &_| ledger.and_then(|it| it.partitions.get(partition));
        self.unread.retain(|it| progress(it).is_none_or(|it| it.finished == OffsetRuns::default()));
        let fault_at = self.finding.fault_at;
        self.uncommitted.retain(|group| last_commit(&self.session, group) <= Some(fault_at));
        for (outage, down, of) in [
            (&mut self.finding.reads, self.unread.len(), scene.partitions.len()),
            (&mut self.finding.commits, self.uncommitted.len(), scene.groups.len()),
        ] {
            *outage =
                Outage { wait: if down < outage.down { elapsed } else { outage.wait }, down, of };
        }
    }

    fn watch_quorum(&mut self) {
        let (world, outage) = (self.session.world(), &mut self.finding.controller);
        let silence = world.now() - self.metadata_end.1;
        if world.metadata().end_offset > self.metadata_end.0 {
            self.metadata_end = (world.metadata().end_offset, world.now());
            outage.wait = outage.wait.max(silence);
        }
        (outage.down, outage.of) =
            ((world.now() - self.metadata_end.1 > SILENT_QUORUM_MS).into(), 1);
    }

    /// Returns the lines for the writers that have given up on a partition, to try again.
    fn watch_writers(&mut self, scene: &Scene, case: &Case) -> String {
        let (world, mut again) = (self.session.world(), String::new());
        let (mut wait, mut unwritten) = (0, SortedSet::new());
        let reader = world.auditor().group(&format!("{}-read", scene.prefix));
        let is_read = |partition: &_, offset| {
            let progress = reader.and_then(|it| it.partitions.get(partition));
            progress.is_some_and(|it| it.finished.contains(offset))
        };
        self.unseen = SortedSet::new();
        for (writer, first) in scene.writers.iter().zip(&self.first_serials) {
            let ledger =
                world.host_named(&writer.name).and_then(|it| world.auditor().client(it.id));
            // For each partition: when it first kept a record, and whether one is on its way.
            let mut tries = vec![(None, false); writer.partitions];
            let made = ledger.map_or(0, |it| it.records.next_number());
            for (serial, fate) in (*first..made)
                .filter_map(|serial| Some((serial as usize, ledger?.records.get(serial)?)))
            {
                let (kept_at, is_trying) = &mut tries[serial % writer.partitions];
                match fate.outcome {
                    Outcome::Acknowledged { at, offset, .. } if fate.copies > 0 => {
                        if let Some((partition, offset)) = fate.partition.as_ref().zip(offset)
                            && kept_at.is_none()
                            && fate.acks != Acks::All
                            && fate.removed.is_none()
                            && !is_read(partition, offset)
                        {
                            self.unseen.insert(partition.clone());
                        }
                        _ = kept_at.get_or_insert(at)
                    }
                    Outcome::Pending => *is_trying = true,
                    _ => {}
                }
            }
            for (index, (kept_at, _)) in (0..).zip(&tries) {
                match kept_at {
                    Some(at) => wait = wait.max(at - self.finding.fault_at),
                    None => _ = unwritten.insert(TopicPartition::new(&writer.topic, index)),
                }
            }
            if tries.contains(&(None, false)) && !tries.iter().any(|it| it.0.is_none() && it.1) {
                again += &writer.send_line();
            }
        }
        self.finding.writes = Outage { wait, down: unwritten.len(), of: scene.partitions.len() };
        self.finding.example = unwritten.first().map(|it| (it.clone(), blocker(world, case, it)));
        again
    }

    fn has_returned(&mut self, scene: &Scene, case: &Case, since: Millis) -> bool {
        let (before, world) = (scene.session.world(), self.session.world());
        self.look_at = world.now() + RETURN_MS.0 / 5;
        let is_serving = |id: &NodeId| {
            let broker =
                world.node(*id).filter(|it| it.server_spec().is_some_and(|it| it.is_broker));
            broker.is_none_or(|it| {
                world.network().is_listening(it.id, Listener::Broker)
                    && world.metadata().is_unfenced(*id)
            })
        };
        let stranded = offline(world).saturating_sub(offline(before));
        let is_whole = stranded == 0 && case.nodes.iter().all(is_serving);
        if world.now() < since + if is_whole { RETURN_MS.0 } else { RETURN_MS.1 } {
            return false;
        }
        (self.finding.lost, self.finding.stranded) =
            (lost(world).saturating_sub(lost(before)), stranded);
        self.finding.lost_from = first_topic_with_losses(world, before);
        self.finding.lines =
            self.session.script_until_now().split_off(scene.session.script().len());
        true
    }
}

fn lost(world: &World) -> u64 {
    world.auditor().topics().map(|(_, topic)| topic.lost).sum()
}

fn first_topic_with_losses(world: &World, before: &World) -> Option<Text> {
    let lost_before =
        |name| before.auditor().topics().find(|it| it.0 == name).map_or(0, |it| it.1.lost);
    let mut topics = world.auditor().topics();
    topics.find(|(name, topic)| topic.lost > lost_before(*name)).map(|(name, _)| name.clone())
}

fn offline(world: &World) -> usize {
    world.metadata().partitions().filter(|(_, state)| state.leader.is_none()).count()
}

fn blocker(world: &World, case: &Case, partition: &TopicPartition) -> Blocker {
    let Some(state) = world.metadata().partition(partition) else { return Blocker::Unknown };
    let min_isr = world.metadata().min_insync_replicas(&partition.topic, &world.cluster().configs);
    let (isr, min_isr) = (state.isr.len(), state.replicas.len().min(min_isr as usize));
    match state.leader {
        None => Blocker::NoLeader,
        _ if state.isr.iter().any(|id| case.nodes.contains(id)) => Blocker::StaleIsr,
        _ if isr < min_isr => Blocker::BelowMinIsr { isr, min_isr },
        _ => Blocker::Unknown,
    }
}
