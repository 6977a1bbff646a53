//! Waits for links and disks: a copy, a recovery, a narrow link, a slow disk, a held request.

use highwater_engine::World;
use highwater_engine::ids::{HostId, NodeId, TopicPartition};
use highwater_engine::inspect::{BrokerTimer, CopyProgress, Hold, Host, LinkLoad, ProcessStatus};
use highwater_engine::notes::Exit;
use highwater_engine::time::{Countdown, Millis};
use highwater_wording::phrases::{self, bytes, duration, partition_name, rough_duration, speed};

use super::{Evidence, Obstacle};

#[derive(Clone, Debug)]
pub(crate) enum ResourceWait {
    /// The node halted on a full disk, which has no more room now.
    FullDisk(HostId),
    SlowDisk(HostId, Millis),
    Recovery(HostId, Countdown),
    SaturatedLink(HostId, LinkLoad),
    /// A replica outside the ISR is copying its leader's log.
    Copy {
        broker: NodeId,
        partition: TopicPartition,
        progress: CopyProgress,
    },
    Held(Hold),
    /// A cut has healed, and TCP has yet to try again.
    Retransmission {
        from: HostId,
        to: HostId,
        countdown: Countdown,
    },
    /// The only replica that may lead was in an unknown directory when its broker was unfenced.
    NextElection(NodeId, TopicPartition),
}

/// A disk with less than this to spare is too full for the next fetch.
const NEARLY_FULL_BYTES: u64 = 1 << 20;

impl Evidence {
    fn wait_for(&mut self, wait: ResourceWait) {
        self.obstacles.push(Obstacle::Resource(wait));
    }
}

/// What a host's own disk and link make it wait for.
pub(super) fn of_machine(world: &World, host: &Host, evidence: &mut Evidence) {
    let (drive, load) = (host.drive(), world.link_load(host.id));
    let has_halted =
        matches!(host.status, ProcessStatus::Down(Exit::LogDirFailed | Exit::MetadataLogFailed));
    if has_halted && host.disk_used() + NEARLY_FULL_BYTES > drive.capacity {
        evidence.wait_for(ResourceWait::FullDisk(host.id));
    }
    if drive.write_time > 0 && host.has_process() {
        evidence.causes.push(drive.slowed_by);
        evidence.wait_for(ResourceWait::SlowDisk(host.id, drive.write_time));
    }
    if load.is_saturated() {
        evidence.causes.push(load.limited_by);
        evidence.wait_for(ResourceWait::SaturatedLink(host.id, load));
    }
}

/// What keeps back the traffic on the connections that `opener` has opened, to `node` or to any.
pub(super) fn of_connections(
    world: &World,
    opener: HostId,
    node: Option<HostId>,
    evidence: &mut Evidence,
) {
    let is_meant = |from, to| from == opener && node.is_none_or(|node| node == to);
    for hold in
        world.network().holds().iter().filter(|it| it.has_caught && is_meant(it.from, it.to))
    {
        evidence.causes.push(Some(hold.note));
        evidence.wait_for(ResourceWait::Held(*hold));
    }
    let transits = world.network().in_transit();
    let own = transits.filter(|it| is_meant(it.from, it.to) || is_meant(it.to, it.from));
    if let Some((until, from, to)) =
        own.filter_map(|it| Some((it.resend_at?, it.from, it.to))).max()
    {
        let (since, cut) = world.last_cut(from, to).unwrap_or((world.now(), None));
        evidence.causes.push(cut);
        evidence.wait_for(ResourceWait::Retransmission {
            from,
            to,
            countdown: Countdown { since, until },
        });
    }
}

/// Whether the broker is checking its logs.
pub(super) fn is_recovering(host: &Host, evidence: &mut Evidence) -> bool {
    let countdown = host.timer(BrokerTimer::LogRecovery);
    evidence.causes.push(host.lifecycle().and_then(|lifecycle| lifecycle.recovery_cause()));
    countdown
        .map(|countdown| evidence.wait_for(ResourceWait::Recovery(host.id, countdown)))
        .is_some()
}

/// What the partition's running replicas outside the ISR wait for.
pub(super) fn of_outsiders(world: &World, partition: &TopicPartition, evidence: &mut Evidence) {
    let replicas = world.metadata().partition(partition).map(|state| &state.replicas);
    for host in replicas.into_iter().flatten().filter_map(|&broker| world.node(broker)) {
        if !is_recovering(host, evidence)
            && let Some((_, copy)) = copy_to(world, host, partition)
        {
            evidence.wait_for(copy);
            of_machine(world, host, evidence);
        }
    }
}

/// Of all that a broker is copying, the partition that has the most left.
pub(super) fn of_copies(world: &World, host: &Host, evidence: &mut Evidence) {
    let held = host.replicas().into_iter().flat_map(|replicas| replicas.partitions.keys());
    let longest =
        held.filter_map(|partition| copy_to(world, host, partition)).max_by_key(|it| it.0);
    longest.into_iter().for_each(|(_, copy)| evidence.wait_for(copy));
}

/// The copy that keeps this replica out of the ISR, with the bytes that it has left.
fn copy_to(world: &World, host: &Host, partition: &TopicPartition) -> Option<(u64, ResourceWait)> {
    let broker = host.replica(partition).and(host.node_id())?;
    world.metadata().partition(partition).filter(|state| !state.isr.contains(&broker))?;
    let progress =
        world.copy_progress(partition, broker).filter(|it| it.left > 0 && it.speed > 0)?;
    Some((progress.left, ResourceWait::Copy { broker, partition: partition.clone(), progress }))
}

impl ResourceWait {
    pub(super) fn countdown(&self) -> Option<Countdown> {
        match *self {
            Self::Recovery(_, countdown) | Self::Retransmission { countdown, .. } => {
                Some(countdown)
            }
            _ => None,
        }
    }

    pub(super) fn sentence(&self, world: &World) -> String {
        let host = |id: &HostId| phrases::host(world, *id);
        match self {
            Self::FullDisk(id) => t!(
                "The disk of {} is full. If you start it, it halts again at its next write, so repair or resize the disk first.",
                host(id)
            ),
            Self::SlowDisk(id, time)
                if world.host(*id).server_spec().is_some_and(|it| it.is_controller) =>
            {
                t!(
                    "Each write to the disk of {} takes {}. Meanwhile it answers no other node of the quorum.",
                    host(id),
                    duration(*time)
                )
            }
            Self::SlowDisk(id, time) => t!(
                "Each write to the disk of {} takes {}. Its heartbeats need no disk, so the controller takes it for healthy.",
                host(id),
                duration(*time)
            ),
            Self::Recovery(id, _) => t!(
                "Waiting for {} to check its logs. Until it has, it stays fenced and copies nothing.",
                host(id)
            ),
            Self::SaturatedLink(id, load) => t!(
                "The link of {} is saturated: it sends {} and receives {}, and can carry {} each way. Its connections share that equally.",
                host(id),
                speed(load.sent),
                speed(load.received),
                speed(load.capacity.unwrap_or_default())
            ),
            Self::Copy { broker, partition, progress } => {
                let mut text = t!(
                    "Broker {broker} has {} of {} left to copy before it may join the ISR, and copies {}.",
                    bytes(progress.left),
                    partition_name(partition),
                    speed(progress.speed)
                );
                text += &match progress.time_left() {
                    Some(time) => t!(
                        " That takes about {}, going by the stated link speeds.",
                        rough_duration(time)
                    ),
                    None => t!(" The leader's log grows at least as fast, so it never catches up."),
                };
                if let Some(rate) = progress.throttle {
                    text += &t!(" A replication throttle holds it to {}.", speed(rate));
                }
                text
            }
            Self::Held(Hold { from, to, request, .. }) => t!(
                "Waiting for you to release the {request} request from {} to {}. All that follows it on its connection waits too.",
                host(from),
                host(to)
            ),
            Self::Retransmission { from, to, .. } => t!(
                "The cut has healed, but nothing tells TCP so. Data from {} to {} waits for the next retransmission, and those come ever further apart while a cut lasts.",
                host(from),
                host(to)
            ),
            Self::NextElection(broker, partition) => t!(
                "Broker {broker} is back with a new disk, but was unfenced before the controller knew that {} is on it. It is elected at the next preferred election (leader.imbalance.check.interval.seconds), or at one that you ask for.",
                partition_name(partition)
            ),
        }
    }
}
