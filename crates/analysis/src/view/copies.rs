//! Replicas that have a long log to copy before they are in sync.

use std::collections::BTreeMap;

use highwater_engine::World;
use highwater_engine::ids::{NodeId, NoteId, TopicPartition};
use highwater_engine::inspect::CopyProgress;
use highwater_engine::metadata::PartitionRegistration;
use highwater_engine::notes::{BrokerNote, NoteKind};

/// A smaller log fits in one fetch, so its copy is over before it could be seen.
const NOTABLE_BYTES: u64 = 1_000_000;

/// The copy of one replica, or of all those on a broker.
pub type Copying = CopyProgress;

/// None unless the broker is at work on the replica, and that takes a while.
pub(super) fn of_replica(
    world: &World,
    partition: &TopicPartition,
    state: &PartitionRegistration,
    broker: NodeId,
) -> Option<Copying> {
    let is_at_work = || {
        world.metadata().is_unfenced(broker)
            && world.node(broker).is_some_and(|host| !host.is_down() && !host.paused)
    };
    if state.isr.contains(&broker) || !is_at_work() {
        return None;
    }
    let size = world.node(state.leader?)?.directory(partition)?.segments.bytes();
    (size >= NOTABLE_BYTES)
        .then(|| world.copy_progress(partition, broker))?
        .filter(|it| it.left > 0)
}

/// A broker's copies share its link, so only their sum tells how long it needs.
pub(super) fn by_broker(world: &World) -> BTreeMap<NodeId, Copying> {
    let mut all = BTreeMap::new();
    let partitions = world.metadata().partitions();
    for (partition, state) in partitions.filter(|(_, it)| it.isr.len() < it.replicas.len()) {
        for &broker in &state.replicas {
            if let Some(copy) = of_replica(world, &partition, state, broker) {
                all.entry(broker)
                    .and_modify(|sum: &mut Copying| *sum = sum.plus(copy))
                    .or_insert(copy);
            }
        }
    }
    all
}

/// The brokers that copy a partition whose throttle is so new that their speed is mostly from before.
pub(super) fn newly_throttled(world: &World) -> Vec<NodeId> {
    let notes = world.notes().since(NoteId::FIRST).rev().map(|(_, note)| note);
    let recent = notes.take_while(|note| world.now() < note.at + Copying::SPEED_WINDOW_MS);
    let throttled = recent.filter_map(|note| match &note.kind {
        NoteKind::Broker(BrokerNote::Throttled { partition, .. }) => {
            world.metadata().partition(partition)
        }
        _ => None,
    });
    throttled.flat_map(|it| it.replicas.iter().copied().filter(|id| !it.isr.contains(id))).collect()
}

pub fn percent_copied(copy: &Copying) -> u64 {
    copy.total.saturating_sub(copy.left) * 100 / copy.total.max(1)
}
