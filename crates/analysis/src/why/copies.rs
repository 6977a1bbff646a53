//! Why a replica outside the ISR is still copying, and what sets its pace.

use highwater_engine::World;
use highwater_engine::ids::{NodeId, NoteId, TopicPartition};
use highwater_engine::inspect::{CopyProgress, Host};
use highwater_engine::notes::NoteKind;
use highwater_wording::phrases::{bytes, partition_name, rough_duration, speed};

use super::Evidence;
use super::resources::{ResourceWait, is_recovering, of_machine};

/// One broker's copy of one or more partitions.
#[derive(Clone, Debug)]
pub(crate) struct CopyWait {
    broker: NodeId,
    partitions: Vec<TopicPartition>,
    progress: CopyProgress,
    /// No link or disk at either end holds it back.
    is_unhindered: bool,
    fetch_bytes: u64,
}

/// What the partition's running replicas outside the ISR wait for.
pub(super) fn of_outsiders(world: &World, partition: &TopicPartition, evidence: &mut Evidence) {
    let replicas = world.metadata().partition(partition).map(|state| &state.replicas);
    for host in replicas.into_iter().flatten().filter_map(|&broker| world.node(broker)) {
        if !is_recovering(host, evidence) && gather(world, host, [partition], evidence).is_some() {
            of_machine(world, host, evidence);
        }
    }
}

/// All that a broker is copying. Those copies share its link, so they are told as one.
pub(super) fn of_broker(world: &World, host: &Host, evidence: &mut Evidence) {
    let held = host.replicas().into_iter().flat_map(|replicas| replicas.partitions.keys());
    gather(world, host, held, evidence);
}

/// None unless the broker is copying one of these partitions.
fn gather<'a>(
    world: &World,
    host: &Host,
    among: impl IntoIterator<Item = &'a TopicPartition>,
    evidence: &mut Evidence,
) -> Option<()> {
    let (broker, fetch_bytes) =
        host.server_spec().map(|it| (it.id, it.settings.replica_fetch_max_bytes))?;
    let copy_of = |partition: &'a TopicPartition| {
        let state = host.replica(partition).and(world.metadata().partition(partition))?;
        let progress = world.copy_progress(partition, broker)?;
        let is_under_way = progress.left > 0 && (progress.speed > 0 || progress.left > fetch_bytes);
        (is_under_way && !state.isr.contains(&broker)).then_some((partition, state, progress))
    };
    let copies: Vec<_> = among.into_iter().filter_map(copy_of).collect();
    let progress = copies.iter().map(|(.., progress)| *progress).reduce(CopyProgress::plus)?;
    // A replica that a reassignment adds would have to be copied anyway.
    if copies.iter().any(|(_, state, _)| !state.adding.contains(&broker)) {
        evidence.causes.push(recent_wipe(world, host));
    }
    if progress.speed == 0 {
        evidence.causes.push(last_timeout(world, host));
    }
    let leaders = copies.iter().filter_map(|(_, state, _)| world.node(state.leader?));
    let is_unhindered = leaders
        .chain([host])
        .all(|end| !world.link_load(end.id).is_saturated() && end.drive().write_time == 0);
    let partitions = copies.into_iter().map(|(partition, ..)| partition.clone()).collect();
    let copy = CopyWait { broker, partitions, progress, is_unhindered, fetch_bytes };
    evidence.wait_for(ResourceWait::Copy(copy));
    Some(())
}

/// The wipe that the broker's present process started from.
fn recent_wipe(world: &World, host: &Host) -> Option<NoteId> {
    let wipe = host.drive().wiped_by?;
    let mut own = world.notes().since(wipe).filter(|(_, note)| note.host == Some(host.id));
    (!own.any(|(_, note)| matches!(note.kind, NoteKind::Exited(_)))).then_some(wipe)
}

/// The latest fetch that its link could not carry in time, if that link is still saturated.
fn last_timeout(world: &World, host: &Host) -> Option<NoteId> {
    let mut own = world.notes().since(NoteId::FIRST).rev().filter(|it| it.1.host == Some(host.id));
    let timeout = own.find(|(_, note)| matches!(note.kind, NoteKind::TransferTimedOut { .. }));
    timeout.map(|(id, _)| id).filter(|_| world.link_load(host.id).is_saturated())
}

impl CopyWait {
    pub(super) fn sentence(&self) -> String {
        let Self { broker, progress, .. } = self;
        let left = bytes(progress.left);
        let mut text = match &self.partitions[..] {
            [only] => t!(
                "Broker {broker} has {left} of {} left to copy before it may join the ISR.",
                partition_name(only)
            ),
            all => t!(
                "Broker {broker} has {left} of {} partitions left to copy before it may join their ISRs.",
                all.len()
            ),
        };
        let pace = speed(progress.speed);
        text += &match progress.time_left() {
            Some(time) => t!(" At {pace}, that takes about {}.", rough_duration(time)),
            None if progress.speed == 0 => t!(" Nothing has arrived lately."),
            None => t!(
                " It copies {pace}, and the leader's log grows at least as fast, so it never catches up."
            ),
        };
        if let Some(rate) = progress.throttle {
            text += &t!(" A replication throttle holds it to {}.", speed(rate));
        } else if self.is_unhindered && progress.speed > 0 {
            text += &t!(
                " The links have room to spare. But a fetch brings at most {} of a partition (replica.fetch.max.bytes), and each takes a round trip.",
                bytes(self.fetch_bytes)
            );
        }
        text
    }
}
