//! What a partition, node or client is waiting for right now.

use highwater_engine::World;
use highwater_engine::config::Acks;
use highwater_engine::config::Library;
use highwater_engine::errors::ErrorCode;
use highwater_engine::ids::{HostId, NodeId, NoteId, Offset, TopicPartition};
use highwater_engine::inspect::{
    Blocked, BrokerState, BrokerTimer, Host, Partition, ProcessStatus, Timer,
};
use highwater_engine::metadata::{PartitionRegistration, QuotaKey};
use highwater_engine::notes::{NoteKind, RaftNote};
use highwater_engine::time::Countdown;
use highwater_session::Session;

use super::resources::{self, ResourceWait};
use super::{Evidence, FollowerRead};

#[derive(Clone, Debug)]
pub(crate) enum Obstacle {
    /// Only `up` of the `voters` are running.
    Quorum {
        up: usize,
        voters: usize,
    },
    /// A broker is out of the controller's reach, which acts only when its session expires.
    Session {
        broker: NodeId,
        leads: bool,
        countdown: Option<Countdown>,
    },
    /// The same, while no controller can act on its silence.
    NobodyFences {
        broker: NodeId,
        leads: bool,
    },
    /// The partition is offline until one of these returns.
    EligibleLeader {
        partition: TopicPartition,
        candidates: Vec<NodeId>,
    },
    /// The partition is offline until one of the ELR returns whole, or all return from a crash.
    Elr {
        partition: TopicPartition,
        elr: Vec<NodeId>,
        last_leader: NodeId,
    },
    MinIsr {
        partition: TopicPartition,
        min_isr: usize,
        missing: Vec<NodeId>,
    },
    /// `min.insync.replicas` was lowered, which by itself moves no high watermark.
    NextWrite(TopicPartition),
    /// A follower in the ISR cannot reach its leader, but still reaches the controller.
    LaggingFollower {
        follower: NodeId,
        countdown: Option<Countdown>,
    },
    /// The controller's choice has not reached the broker.
    LeaderUnaware(NodeId),
    FollowerRead(FollowerRead),
    Transaction(super::TransactionWait),
    Cleaner(super::Uncleaned),
    Resource(ResourceWait),
    Client(super::ClientWait),
    Start(HostId),
    Resume(HostId),
    Boot(Option<Countdown>),
    OldSession(Option<Countdown>),
    Registration(Option<Countdown>),
    ControlledShutdown(Option<Countdown>),
    Unreachable {
        client: HostId,
        broker: NodeId,
    },
    SendBlocked(Blocked, Countdown),
    ProducerId(Library),
    /// librdkafka holds these records until it has their topic's metadata.
    Unassigned {
        records: usize,
        countdown: Countdown,
    },
    Delivery {
        client: HostId,
        records: usize,
        countdown: Countdown,
    },
    /// `__consumer_offsets` does not exist yet.
    OffsetsTopic,
    /// The group's partition of `__consumer_offsets` is stalled.
    Coordinator {
        log: TopicPartition,
        replicas: usize,
    },
    MemberSession {
        member: HostId,
        is_classic: bool,
        countdown: Countdown,
    },
    InitialDelay(Countdown),
    Rejoin {
        member: HostId,
        countdown: Countdown,
    },
    Revocation {
        member: HostId,
        countdown: Option<Countdown>,
    },
    /// A share record is with one member, and no other gets it.
    RecordLock {
        holder: HostId,
        deliveries: u16,
        countdown: Countdown,
    },
    /// The record is unfinished, and a new owner would start after it.
    CommittedPast {
        committed: Offset,
    },
}

impl Obstacle {
    pub(super) fn countdown(&self) -> Option<Countdown> {
        match *self {
            Self::Session { countdown, .. }
            | Self::LaggingFollower { countdown, .. }
            | Self::Revocation { countdown, .. }
            | Self::Boot(countdown)
            | Self::OldSession(countdown)
            | Self::Registration(countdown)
            | Self::ControlledShutdown(countdown) => countdown,
            Self::SendBlocked(_, countdown)
            | Self::MemberSession { countdown, .. }
            | Self::InitialDelay(countdown)
            | Self::Rejoin { countdown, .. }
            | Self::RecordLock { countdown, .. }
            | Self::Unassigned { countdown, .. }
            | Self::Delivery { countdown, .. } => Some(countdown),
            Self::Transaction(ref wait) => wait.countdown(),
            Self::Resource(ref wait) => wait.countdown(),
            Self::Client(ref wait) => wait.countdown(),
            _ => None,
        }
    }
}

pub(super) fn replica<'a>(
    world: &'a World,
    broker: NodeId,
    partition: &TopicPartition,
) -> Option<&'a Partition> {
    world.node(broker)?.replica(partition)
}

fn is_awake(host: &Host) -> bool {
    host.has_process() && !host.paused
}

/// Whether `opener` gets no answer from the node. If so, the action to blame joins the evidence.
pub(super) fn is_silent(
    world: &World,
    opener: HostId,
    node: NodeId,
    evidence: &mut Evidence,
) -> bool {
    let silent = |host: &&Host| {
        !is_awake(host) || !is_awake(world.host(opener)) || world.network().is_cut(opener, host.id)
    };
    world
        .node(node)
        .filter(silent)
        .map(|host| evidence.causes.push(world.blame(opener, host.id)))
        .is_some()
}

fn session_of(session: &Session, broker: NodeId) -> Option<Countdown> {
    let active = session.world().node(session.active_controller()?)?;
    let since = active.controller()?.sessions.get(&broker)?.last_heartbeat_at;
    Some(Countdown::new(since, active.running_server_spec()?.settings.session_timeout))
}

pub(super) fn of_quorum(session: &Session, evidence: &mut Evidence) {
    let world = session.world();
    let is_turn = |kind: &NoteKind| {
        matches!(kind, NoteKind::Raft(RaftNote::BecameLeader { .. } | RaftNote::Resigned { .. }))
    };
    evidence.causes.push(
        world.notes().since(NoteId::FIRST).rfind(|(_, note)| is_turn(&note.kind)).map(|(id, _)| id),
    );
    if session.active_controller().is_none() {
        lacks_quorum(session, evidence);
    }
}

/// An active controller that has lost its majority can commit nothing, even before it resigns.
fn has_quorum(session: &Session) -> bool {
    let world = session.world();
    let Some(active) = session.active_controller().and_then(|id| world.node(id)) else {
        return false;
    };
    let follows = |host: &Host| {
        host.id == active.id || is_awake(host) && !world.network().is_cut(host.id, active.id)
    };
    let voters = world.auditor().voters();
    voters.iter().filter(|voter| world.node(voter.id).is_some_and(follows)).count()
        > voters.len() / 2
}

fn lacks_quorum(session: &Session, evidence: &mut Evidence) -> bool {
    let (world, lacks) = (session.world(), !has_quorum(session));
    if lacks {
        let voters = world.auditor().voters();
        let down = voters
            .iter()
            .filter(|voter| is_silent(world, HostId::ADMIN, voter.id, evidence))
            .count();
        evidence.obstacles.push(Obstacle::Quorum { up: voters.len() - down, voters: voters.len() });
    }
    lacks
}

/// Whether the broker is about to be fenced, or would be if there were a controller.
fn awaits_fencing(session: &Session, broker: NodeId, leads: bool, evidence: &mut Evidence) -> bool {
    let world = session.world();
    let Some(host) = world.node(broker) else { return false };
    let is_reborn = host.lifecycle().is_some_and(|lifecycle| lifecycle.epoch.is_none());
    let is_cut_off = session
        .active_controller()
        .is_some_and(|controller| is_silent(world, host.id, controller, evidence));
    let awaits = is_cut_off || is_reborn || !is_awake(host);
    if awaits {
        evidence.causes.push(world.blame(host.id, HostId::ADMIN));
        let obstacle = match lacks_quorum(session, evidence) {
            true => Obstacle::NobodyFences { broker, leads },
            false => Obstacle::Session { broker, leads, countdown: session_of(session, broker) },
        };
        evidence.obstacles.push(obstacle);
    }
    awaits
}

/// Whom an offline partition waits for.
fn of_election(
    world: &World,
    partition: TopicPartition,
    state: &PartitionRegistration,
) -> Obstacle {
    let in_order = [&state.isr[..], &state.elr, state.last_known_leader.as_slice()];
    let mut candidates =
        in_order.into_iter().find(|brokers| !brokers.is_empty()).unwrap_or_default().to_vec();
    // A reassignment can leave a former replica in the ELR, but only a replica is elected.
    candidates.retain(|broker| state.replicas.contains(broker));
    if let Some(&back) = candidates.iter().find(|&&broker| world.metadata().is_active(broker)) {
        return Obstacle::Resource(ResourceWait::NextElection(back, partition));
    }
    match state.last_known_leader {
        Some(last_leader) if candidates.iter().any(|broker| *broker != last_leader) => {
            Obstacle::Elr { partition, elr: candidates, last_leader }
        }
        _ => Obstacle::EligibleLeader { partition, candidates },
    }
}

/// What keeps a partition from having a leader at work. Returns that leader, if nothing does.
pub(super) fn of_leader(
    session: &Session,
    partition: &TopicPartition,
    evidence: &mut Evidence,
) -> Option<NodeId> {
    let world = session.world();
    let state = world.metadata().partition(partition)?;
    let Some(leader) = state.leader else {
        evidence.causes.push(state.leader_cause);
        evidence.obstacles.push(of_election(world, partition.clone(), state));
        for host in state.replicas.iter().filter_map(|&broker| world.node(broker)) {
            resources::is_recovering(host, evidence);
        }
        lacks_quorum(session, evidence);
        return None;
    };
    if awaits_fencing(session, leader, true, evidence) {
        return None;
    }
    if replica(world, leader, partition).is_none_or(|led| led.leadership.is_none()) {
        evidence.causes.push(state.leader_cause);
        evidence.obstacles.push(Obstacle::LeaderUnaware(leader));
        return None;
    }
    world.node(leader).into_iter().for_each(|host| resources::of_machine(world, host, evidence));
    Some(leader)
}

/// What keeps a partition's high watermark from moving: its leader, or else its followers.
pub(super) fn of_partition(session: &Session, partition: &TopicPartition, evidence: &mut Evidence) {
    let world = session.world();
    let Some(leader) = of_leader(session, partition, evidence) else { return };
    let Some(state) = world.metadata().partition(partition) else { return };
    let led = replica(world, leader, partition);
    let Some((led, leadership)) = led.and_then(|led| Some((led, led.leadership.as_ref()?))) else {
        return;
    };
    if leadership.is_min_isr_lowered.is_some() {
        evidence.causes.push(leadership.is_min_isr_lowered);
        evidence.obstacles.push(Obstacle::NextWrite(partition.clone()));
    }
    if leadership.below_min_isr.is_some() {
        let missing = state
            .replicas
            .iter()
            .copied()
            .filter(|replica| !led.state.isr.contains(replica))
            .collect();
        evidence.causes.push(leadership.below_min_isr);
        evidence.obstacles.push(Obstacle::MinIsr {
            partition: partition.clone(),
            min_isr: led.min_isr(),
            missing,
        });
        lacks_quorum(session, evidence);
    }
    for (&follower, progress) in
        leadership.followers.iter().filter(|(id, _)| led.may_be_in_isr(**id))
    {
        let Some((host, spec)) =
            world.node(follower).and_then(|host| Some((host, host.server_spec()?)))
        else {
            continue;
        };
        resources::of_machine(world, host, evidence);
        resources::of_connections(world, host.id, world.node(leader).map(|it| it.id), evidence);
        if is_silent(world, host.id, leader, evidence)
            && !awaits_fencing(session, follower, false, evidence)
        {
            let is_behind = progress.end_offset
                < world
                    .node(leader)
                    .and_then(|host| host.log(partition))
                    .map(|log| log.end_offset());
            let since = progress.last_caught_up_at.filter(|_| is_behind);
            let countdown =
                since.map(|since| Countdown::new(since, spec.settings.replica_lag_time_max));
            evidence.obstacles.push(Obstacle::LaggingFollower { follower, countdown });
            lacks_quorum(session, evidence);
        }
    }
}

pub(super) fn of_host(session: &Session, host: &Host, evidence: &mut Evidence) {
    let world = session.world();
    let registration = host.node_id().and_then(|id| world.metadata().brokers.get(&id));
    evidence.causes.push(registration.and_then(|registration| registration.cause));
    evidence.causes.push(world.auditor().client(host.id).and_then(|client| client.last_error?.1));
    evidence.causes.push(world.blame(host.id, HostId::ADMIN));
    resources::of_machine(world, host, evidence);
    resources::of_connections(world, host.id, None, evidence);
    resources::of_marks(world, host, evidence);
    super::copies::of_broker(world, host, evidence);
    match host.node_id().zip(host.raft()) {
        _ if host.paused => evidence.obstacles.push(Obstacle::Resume(host.id)),
        _ if host.status == ProcessStatus::Booting => {
            evidence.obstacles.push(Obstacle::Boot(host.timer(Timer::Boot)))
        }
        _ if !host.has_process() => {
            super::clients::of_consumer(world, host, evidence);
            evidence.obstacles.push(Obstacle::Start(host.id))
        }
        _ if resources::is_recovering(host, evidence) => {}
        Some((id, raft)) => {
            evidence.causes.push(raft.cause);
            let Some(lifecycle) = host.lifecycle() else {
                lacks_quorum(session, evidence);
                return;
            };
            evidence.causes.push(lifecycle.refusal.and_then(|(_, cause)| cause));
            evidence.obstacles.push(match (lifecycle.state, lifecycle.refusal) {
                (BrokerState::Running, _) => return drop_out(session, id, evidence),
                (_, Some((ErrorCode::DuplicateBrokerRegistration, _))) if has_quorum(session) => {
                    Obstacle::OldSession(session_of(session, id))
                }
                (BrokerState::Starting | BrokerState::Recovery, _) => {
                    Obstacle::Registration(host.timer(BrokerTimer::Registration))
                }
                _ => Obstacle::ControlledShutdown(host.timer(BrokerTimer::ControlledShutdown)),
            });
            lacks_quorum(session, evidence);
        }
        None if host.outside().is_some() => {
            super::outside::of_writes(session, host, None, evidence);
            super::outside::of_reads(session, host, evidence);
        }
        None if host.consumer().is_none() && host.producer().is_some() => {
            of_producer(session, host, None, evidence)
        }
        None => {
            let assigned = world
                .auditor()
                .consumer(host.id)
                .into_iter()
                .flat_map(|ledger| ledger.assigned.iter());
            for partition in assigned {
                if evidence.obstacles.is_empty() {
                    of_partition(session, partition, evidence);
                }
            }
            super::clients::of_consumer(world, host, evidence);
            super::follower::of_consumer(world, host, evidence);
            super::transaction::of_consumer(session, host, evidence);
            of_producer(session, host, None, evidence);
            if let Some(name) = session.client(&host.name).and_then(|client| client.group()) {
                super::group::of_group(session, &name.into(), evidence);
            }
        }
    }
}

/// A running broker waits for nothing, unless it is losing its session.
fn drop_out(session: &Session, broker: NodeId, evidence: &mut Evidence) {
    if session.world().metadata().is_unfenced(broker) {
        awaits_fencing(session, broker, false, evidence);
    }
}

/// What holds up a producer's records: those for one partition, or all of them.
pub(super) fn of_producer(
    session: &Session,
    host: &Host,
    only: Option<&TopicPartition>,
    evidence: &mut Evidence,
) {
    let Some(application) = host.producer() else {
        return super::outside::of_writes(session, host, only, evidence);
    };
    super::transaction::of_producer(session, host, evidence);
    let (world, producer) = (session.world(), &application.producer);
    super::clients::of_quota(world, host.id, QuotaKey::ProducerByteRate, evidence);
    if let Some(blocked) = application.blocked.as_ref().filter(|_| only.is_none()) {
        evidence.obstacles.push(Obstacle::SendBlocked(
            blocked.on,
            Countdown::new(blocked.since, producer.settings.max_block),
        ));
        lacks_quorum(session, evidence);
    }
    if let Some((records, since)) = producer.unassigned().filter(|_| only.is_none()) {
        let countdown = Countdown::new(since, producer.settings.delivery_timeout);
        evidence.obstacles.push(Obstacle::Unassigned { records, countdown });
        lacks_quorum(session, evidence);
    }
    if producer.lacks_producer_id() && !producer.is_drained() {
        evidence.obstacles.push(Obstacle::ProducerId(producer.network.library));
        lacks_quorum(session, evidence);
        return;
    }
    for (partition, queue) in
        producer.queues.iter().filter(|it| only.is_none_or(|only| only == it.0))
    {
        let known = evidence.obstacles.len();
        // Only acks=all waits for followers, or minds min.insync.replicas.
        match producer.settings.acks {
            Acks::All => of_partition(session, partition, evidence),
            _ => _ = of_leader(session, partition, evidence),
        }
        resources::of_machine(world, host, evidence);
        resources::of_connections(world, host.id, None, evidence);
        let believed = producer.network.metadata.leader(partition).and_then(|leader| leader.node);
        if let Some(broker) = believed.filter(|&broker| {
            evidence.obstacles.len() == known && is_silent(world, host.id, broker, evidence)
        }) {
            evidence.obstacles.push(Obstacle::Unreachable { client: host.id, broker });
        }
        let batches = queue.in_flight.iter().chain(&queue.waiting);
        evidence.causes.extend(batches.clone().next().map(|batch| batch.content.retried_because));
        if let Some(since) = batches
            .clone()
            .map(|batch| batch.created_at)
            .min()
            .filter(|_| evidence.obstacles.len() > known)
        {
            let records = batches.map(|batch| batch.content.records.len()).sum();
            evidence.obstacles.push(Obstacle::Delivery {
                client: host.id,
                records,
                countdown: Countdown::new(since, producer.settings.delivery_timeout),
            });
            // One partition is explained, as an example of the others.
            return;
        }
    }
}
