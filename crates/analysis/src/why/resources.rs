//! Waits for links and disks: a copy, a recovery, a narrow link, a slow disk, a held request.

use highwater_engine::World;
use highwater_engine::actions::Action;
use highwater_engine::ids::{HostId, NodeId, NoteId, TopicPartition};
use highwater_engine::inspect::{BrokerTimer, Hold, Host, LinkLoad};
use highwater_engine::notes::NoteKind;
use highwater_engine::time::{Countdown, Millis};
use highwater_wording::phrases::{self, bytes, duration, partition_name, speed};

use super::copies::CopyWait;
use super::{Evidence, Obstacle};
use crate::view::Disk;

#[derive(Clone, Debug)]
pub(crate) enum ResourceWait {
    /// The node halted on a full disk, which has no more room now.
    FullDisk(HostId),
    /// A warning only: nothing waits yet.
    NearlyFullDisk(HostId),
    SlowDisk(HostId, Millis),
    Recovery(HostId, Countdown),
    SaturatedLink(HostId, LinkLoad),
    Copy(CopyWait),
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

impl Evidence {
    pub(super) fn wait_for(&mut self, wait: ResourceWait) {
        self.obstacles.push(Obstacle::Resource(wait));
    }
}

/// What a host's own disk and link make it wait for.
pub(super) fn of_machine(world: &World, host: &Host, evidence: &mut Evidence) {
    let (drive, load) = (host.drive(), world.link_load(host.id));
    if host.has_halted() && host.disk_used() >= drive.capacity {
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

/// What the stage marks on a host, though it may hold nothing up yet.
pub(super) fn of_marks(world: &World, host: &Host, evidence: &mut Evidence) {
    evidence.causes.extend([world.link_load(host.id).limited_by, host.drive().resized_by]);
    let holds = world.network().holds().iter().filter(|hold| hold.from == host.id);
    evidence.causes.extend(holds.map(|hold| Some(hold.note)));
    if !host.has_halted() && Disk::of(host).is_some_and(|disk| disk.is_nearly_full()) {
        let holds_topic = |topic| {
            host.replicas().is_some_and(|it| it.partitions.keys().any(|name| name.topic == topic))
        };
        let preloads = world.notes().since(NoteId::FIRST).filter(|(_, note)| {
            matches!(&note.kind, NoteKind::Action(Action::Preload(it)) if holds_topic(it.topic.clone()))
        });
        evidence.causes.extend(preloads.map(|(id, _)| Some(id)).chain([host.drive().filled_by]));
        evidence.wait_for(ResourceWait::NearlyFullDisk(host.id));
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
            Self::NearlyFullDisk(id) => t!(
                "The disk of {} has {} free. Retention does not look at free space, and the node halts at the first write that does not fit.",
                host(id),
                bytes(world.host(*id).drive().capacity - world.host(*id).disk_used())
            ),
            Self::FullDisk(id) if world.host(*id).drive().filled_by.is_none() => t!(
                "The logs of {} have filled its disk. If you start it, it halts again, so enlarge the disk first.",
                host(id)
            ),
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
            Self::Copy(copy) => copy.sentence(),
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
