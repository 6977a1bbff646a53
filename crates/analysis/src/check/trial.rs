//! One case: the probes settle in, the fault strikes, they try until they get through, and the nodes
//! come back.

use highwater_engine::World;
use highwater_engine::collections::{SortedMap, SortedSet};
use highwater_engine::ids::{NodeId, Text, TopicPartition, is_internal_topic};
use highwater_engine::inspect::{BrokerTimer, Listener};
use highwater_engine::time::Millis;
use highwater_session::{Refusal, Session, script_partition};
use highwater_syntax::{Partition, limits, quote};

use super::alerts;
use super::finding::{Ailment, Blocker, Finding, Outage, Service};
use super::goals::{Goal, NewRecords, Task};
use super::plan::{Case, Fault, Loss, names, running_brokers};
use super::probes::Probes;
use super::scene::{LONGEST_WARM_UP_MS, Scene, run_to};
use super::uses::has_given_up;

/// What has not worked by then counts as down. It is how long a default producer keeps trying.
pub const WATCHED_MS: Millis = 120_000;
/// Long enough for a broker to be fenced, even if nobody has missed it.
const LEAST_WATCHED_MS: Millis = 12_000;
const RETURN_MS: (Millis, Millis) = (5_000, 30_000);
const LOOK_MS: Millis = 100;
const TRY_AGAIN_MS: Millis = 1_000;
/// A quorum commits something twice a second.
const SILENT_QUORUM_MS: Millis = 5_000;
/// How often one of the script's clients is started again, as a supervisor would, when it exits.
const RESTARTS: usize = 3;

#[derive(Clone, Copy)]
enum Phase {
    New,
    WarmingUp(Millis),
    LastWrites,
    Down,
    Back(Millis),
}

pub(super) struct Trial {
    session: Session,
    probes: Probes,
    phase: Phase,
    look_at: Millis,
    watch_until: Millis,
    new_records: NewRecords,
    /// The end of the committed metadata, and when it got there.
    metadata_end: (i64, Millis),
    /// How often each of the script's clients has been started again.
    restarts: SortedMap<Text, usize>,
    pub finding: Finding,
}

/// How long a probe needs in a healthy cluster: it connects, asks, and waits its turn.
pub(super) fn usual_wait(world: &World) -> Millis {
    1_000 + 12 * world.cluster().latency
}

impl Trial {
    pub(super) fn new(scene: &Scene, case: &Case) -> Self {
        Self {
            session: scene.session.clone(),
            probes: Probes::new(scene, case),
            phase: Phase::New,
            look_at: 0,
            watch_until: 0,
            new_records: NewRecords::new(),
            metadata_end: (0, 0),
            restarts: SortedMap::new(),
            finding: Finding::default(),
        }
    }

    /// Returns whether the case is over.
    pub(super) fn work(
        &mut self,
        scene: &Scene,
        case: &Case,
        max_steps: u32,
    ) -> Result<bool, Refusal> {
        if !run_to(&mut self.session, self.look_at, max_steps)? {
            return Ok(false);
        }
        let (world, now) = (self.session.world(), self.session.now());
        self.look_at = now + LOOK_MS;
        let lines = match self.phase {
            Phase::New if !self.has_room() => {
                self.finding.blocked = Some((Service::Writes, Blocker::NoRoomForProbes));
                return Ok(true);
            }
            Phase::New => {
                self.phase = Phase::WarmingUp(now);
                self.probes.early_lines.clone() + &self.probes.send_lines()
            }
            Phase::WarmingUp(since)
                if now < since + LONGEST_WARM_UP_MS
                    && !self.probes.goals.iter().all(|goal| goal.is_warm(world)) =>
            {
                String::new()
            }
            Phase::WarmingUp(_) => self.last_writes(case),
            Phase::LastWrites => self.strike(case),
            Phase::Down => self.watch(scene, case),
            Phase::Back(since) => return Ok(self.has_returned(scene, case, since)),
        };
        self.session.insert(&lines).map(|()| false)
    }

    fn has_room(&self) -> bool {
        let clients = self.session.world().hosts().filter_map(|it| self.session.client(&it.name));
        limits::CLIENTS.check((clients.count() + self.probes.count) as u64).is_ok()
    }

    /// The fault comes at the worst moment: the brokers have just taken writes that their followers
    /// have yet to fetch. It takes two rounds, since the first answers the fetches that are parked.
    fn last_writes(&mut self, case: &Case) -> String {
        let world = self.session.world();
        let (lost, others): (Vec<_>, Vec<_>) =
            running_brokers(world).into_iter().partition(|id| case.nodes.contains(id));
        let round = 50 + self.probes.linger + 3 * world.cluster().latency;
        let mut lines = String::new();
        if !lost.is_empty() && !others.is_empty() {
            lines = format!("slow {} {} {round}ms\n", names(world, &lost), names(world, &others));
        }
        (self.phase, self.look_at) = (Phase::LastWrites, 0);
        lines + &format!("{}wait {round}ms\n", self.probes.send_lines()).repeat(2)
    }

    fn strike(&mut self, case: &Case) -> String {
        let (world, mut lines) = (self.session.world(), String::new());
        if !case.nodes.is_empty() {
            lines = format!("{} {}\n", case.fault.verb(), target(case));
        }
        lines += &self.probes.send_lines();
        lines += &self.probes.late_lines;
        lines.extend(self.probes.goals.iter_mut().map(|goal| goal.begin(&self.session)));
        (self.phase, self.finding.fault_at) = (Phase::Down, world.now());
        self.watch_until = world.now() + LEAST_WATCHED_MS;
        self.metadata_end = (world.metadata().end_offset, world.now());
        lines
    }

    fn watch(&mut self, scene: &Scene, case: &Case) -> String {
        let (now, usual) = (self.session.now(), usual_wait(self.session.world()));
        // Writers come first, so that a reader is held to all that has been written by now.
        let (writers, others): (Vec<_>, Vec<_>) =
            self.probes.goals.iter_mut().partition(|goal| goal.service == Service::Writes);
        for goal in writers.into_iter().chain(others) {
            goal.look(&self.session, &mut self.new_records, usual);
        }
        let has_quorum = self.watch_quorum(case);
        let elapsed = now - self.finding.fault_at;
        if !elapsed.is_multiple_of(TRY_AGAIN_MS) {
            return String::new();
        }
        let restarts = self.restart_clients(scene, case);
        let is_well = has_quorum && self.probes.goals.iter().all(Goal::is_reached);
        let has_more_to_see = now < self.watch_until || alerts::is_any_about_to_fire(&self.session);
        if elapsed < WATCHED_MS && (!is_well || has_more_to_see) {
            let goals = self.probes.goals.iter_mut();
            let mut again: Vec<_> =
                goals.filter_map(|it| it.try_again(self.session.world())).collect();
            again.dedup();
            return restarts + &again.concat();
        }
        self.judge(scene, case);
        self.phase = Phase::Back(now);
        let target = target(case);
        match case.fault {
            _ if case.nodes.is_empty() => restarts,
            Fault::Isolate => format!("{restarts}heal {target}"),
            _ => format!("{restarts}heal {target}\nstart {target}"),
        }
    }

    /// Returns whether the quorum is committing. One that is cut off from the clients' side is no use.
    fn watch_quorum(&mut self, case: &Case) -> bool {
        let world = self.session.world();
        let outage = self.finding.outages.get_or_default(Service::Controller);
        let is_cut_off =
            self.session.active_controller().is_some_and(|id| case.nodes.contains(&id));
        if world.metadata().end_offset > self.metadata_end.0 && !is_cut_off {
            outage.wait = outage.wait.max(world.now() - self.metadata_end.1);
            self.metadata_end = (world.metadata().end_offset, world.now());
        }
        let is_silent = world.now() - self.metadata_end.1 > SILENT_QUORUM_MS;
        (outage.down, outage.of) = (is_silent.into(), 1);
        !is_silent
    }

    /// Returns the lines that start the script's own clients again, if any have exited.
    fn restart_clients(&mut self, scene: &Scene, case: &Case) -> String {
        let (world, mut lines) = (self.session.world(), String::new());
        for host in scene.clients.iter().filter_map(|name| world.host_named(name)) {
            let is_cut_off =
                isolated_zone(case).is_some_and(|zone| self.session.zone_of(host) == Some(zone));
            if !has_given_up(host) || is_cut_off {
                continue;
            }
            let restarts = self.restarts.get_or_default(host.name.clone());
            if *restarts < RESTARTS {
                *restarts += 1;
                self.watch_until = world.now() + LEAST_WATCHED_MS;
                lines += &format!("start {}\n", quote(&host.name));
            } else {
                let blocker = Blocker::ClientExits(host.name.to_string());
                self.finding.blocked = Some((Service::Reads, blocker));
            }
        }
        lines
    }

    fn judge(&mut self, scene: &Scene, case: &Case) {
        let (world, goals) = (self.session.world(), &self.probes.goals);
        for service in goals.iter().map(|goal| goal.service).collect::<SortedSet<_>>() {
            let goals: Vec<_> = goals.iter().filter(|goal| goal.service == service).collect();
            self.finding.outages.insert(service, outage(&goals));
        }
        let missed = goals.iter().filter(|goal| !goal.is_reached());
        let blocked = missed.map(|goal| (goal.service, goal)).min_by_key(|(service, goal)| {
            // A partition with a fault of its own is a better example than one that only depends on
            // it.
            (ailment(world, case, &goal.sample.partition) == Ailment::Unknown, *service)
        });
        let blocked = blocked.map(|(service, goal)| (service, blocker(world, case, goal)));
        let missing = scene.missing_topics().next().map(ToString::to_string);
        let missing = missing.or(goals.is_empty().then(|| "check".into()));
        let missing = missing.map(|topic| (Service::Writes, Blocker::NoTopic(topic)));
        self.finding.blocked = missing.or(blocked).or(self.finding.blocked.take());
        self.finding.linger = self.probes.linger;
        self.finding.restarted = self.restarts.keys().map(ToString::to_string).collect();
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
        // A recovery takes as long as there is data to check, and strands nothing.
        let mut returning = case.nodes.iter().filter_map(|id| world.node(*id));
        if returning.any(|host| host.timer(BrokerTimer::LogRecovery).is_some()) {
            self.phase = Phase::Back(world.now());
            return false;
        }
        let stranded = offline(world).saturating_sub(offline(before));
        let is_whole = stranded == 0 && case.nodes.iter().all(is_serving);
        if world.now() < since + if is_whole { RETURN_MS.0 } else { RETURN_MS.1 } {
            return false;
        }
        (self.finding.lost, self.finding.stranded) =
            (lost(world).saturating_sub(lost(before)), stranded);
        self.finding.alerts = alerts::fired_after(&self.session, self.finding.fault_at);
        self.finding.concerned = match &self.finding.blocked {
            Some((_, Blocker::Partition(partition, _))) => Some(partition.clone()),
            _ => self.partition_hit(before, case),
        };
        self.finding.lines =
            self.session.script_until_now().split_off(scene.session.script().len());
        true
    }

    /// A probed partition that the lost nodes led, of a topic that lost records if any did.
    fn partition_hit(&self, before: &World, case: &Case) -> Option<Partition> {
        let lost = |world: &World, topic: &str| world.auditor().topic(topic).lost;
        let probed = self.probes.goals.iter().map(|goal| &goal.sample.partition);
        let hit = probed.filter(|it| !is_internal_topic(&it.topic)).min_by_key(|it| {
            let leader = before.metadata().partition(it).and_then(|state| state.leader);
            let is_intact = lost(self.session.world(), &it.topic) <= lost(before, &it.topic);
            (is_intact, !leader.is_some_and(|id| case.nodes.contains(&id)))
        });
        hit.map(script_partition)
    }
}

/// A zone is cut off whole, so that its nodes and clients still reach each other.
fn isolated_zone(case: &Case) -> Option<&str> {
    match &case.loss {
        // A list of targets has no way to write a comma.
        Loss::Rack(zone) if case.fault == Fault::Isolate && !zone.contains(',') => Some(zone),
        _ => None,
    }
}

fn target(case: &Case) -> String {
    match isolated_zone(case) {
        Some(zone) => quote(&format!("zone:{zone}")).to_string(),
        None => case.names.clone(),
    }
}

/// A partition counts once, however many probes depend on it, and for all of its kind.
fn outage(goals: &[&Goal]) -> Outage {
    let mut subjects = SortedMap::<_, (usize, bool)>::new();
    for goal in goals {
        let list = if let Task::Start { like } = &goal.task { Some(like) } else { None };
        let (count, is_down) = subjects.get_or_default((&goal.sample.partition, list));
        (*count, *is_down) = (goal.sample.stands_for, *is_down || !goal.is_reached());
    }
    Outage {
        wait: goals.iter().filter_map(|goal| goal.wait).max().unwrap_or(0),
        down: subjects.values().filter(|(_, is_down)| *is_down).map(|(count, _)| count).sum(),
        of: subjects.values().map(|(count, _)| count).sum(),
    }
}

fn lost(world: &World) -> u64 {
    world.auditor().topics().map(|(_, topic)| topic.lost).sum()
}

fn offline(world: &World) -> usize {
    world.metadata().partitions().filter(|(_, state)| state.leader.is_none()).count()
}

fn blocker(world: &World, case: &Case, goal: &Goal) -> Blocker {
    let partition = &goal.sample.partition;
    match &goal.task {
        Task::Start { like } => Blocker::NoBootstrapServer(like.to_string()),
        _ if world.metadata().partition(partition).is_none() => {
            Blocker::NoTopic(partition.topic.to_string())
        }
        _ if goal.is_behind => Blocker::Partition(script_partition(partition), Ailment::Unseen),
        _ => Blocker::Partition(script_partition(partition), ailment(world, case, partition)),
    }
}

fn ailment(world: &World, case: &Case, partition: &TopicPartition) -> Ailment {
    let Some(state) = world.metadata().partition(partition) else { return Ailment::NoLeader };
    let min_isr = world.metadata().min_insync_replicas(&partition.topic, &world.cluster().configs);
    let (isr, min_isr) = (state.isr.len(), state.replicas.len().min(min_isr as usize));
    match state.leader {
        None => Ailment::NoLeader,
        _ if state.isr.iter().any(|id| case.nodes.contains(id)) => Ailment::StaleIsr,
        _ if isr < min_isr => Ailment::BelowMinIsr { isr, min_isr },
        _ => Ailment::Unknown,
    }
}
