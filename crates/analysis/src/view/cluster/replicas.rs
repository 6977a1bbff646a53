//! Every replica of every topic, in brief. It reads no records, so that thousands are cheap.

use std::collections::BTreeMap;

use highwater_engine::World;
use highwater_engine::ids::{NodeId, Offset, PartitionIndex, Text, TopicPartition};
use highwater_engine::log::{Batch, Log};
use highwater_engine::metadata::PartitionRegistration;

use super::{PartitionId, PlacedReplica};
use crate::view::partition::{moving, role};
use crate::view::{ReplicaRole, Topic};

pub(super) fn by_broker(world: &World, topics: &[Topic]) -> BTreeMap<NodeId, Vec<PlacedReplica>> {
    let mut all: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (topic, Topic { name, .. }) in topics.iter().enumerate() {
        let Some(image) = world.metadata().topics.get(&**name) else { continue };
        let name = Text::from(&**name);
        for (index, state) in image.partitions.iter().enumerate() {
            let name = TopicPartition::new(&name, PartitionIndex::at(index));
            for (broker, replica) in replicas(world, PartitionId { topic, index }, &name, state) {
                all.entry(broker).or_default().push(replica);
            }
        }
    }
    all
}

fn replicas(
    world: &World,
    partition: PartitionId,
    name: &TopicPartition,
    state: &PartitionRegistration,
) -> impl Iterator<Item = (NodeId, PlacedReplica)> {
    let log_of = |broker: NodeId| world.node(broker)?.log(name);
    let leaders = state.leader.and_then(log_of);
    let committed =
        move || if state.is_reassigning() { world.auditor().committed_offset(name) } else { 0 };
    state.replicas.iter().map(move |&broker| {
        let (role, own) = (role(state, broker), log_of(broker));
        let (start, end) = own.map_or((0, 0), |log| (log.start_offset(), log.end_offset()));
        let agreed = own.zip(leaders).map_or(end, |(own, leaders)| end_of_agreement(own, leaders));
        let (start, leaders_end) =
            leaders.map_or((start, end), |it| (it.start_offset(), it.end_offset()));
        let thinks_it_leads = || {
            let own = world.node(broker).and_then(|host| host.replica(name));
            own.is_some_and(|own| own.state.leader == Some(broker))
        };
        let replica = PlacedReplica {
            partition,
            role,
            is_preferred: state.replicas[0] == broker,
            is_offline: state.leader.is_none(),
            is_stale_leader: role != ReplicaRole::Leader && thinks_it_leads(),
            moving: moving(state, broker, agreed, committed()),
            start,
            held: (agreed - start).max(0),
            behind: leaders_end - agreed.max(start),
            stray: end - agreed,
        };
        (broker, replica)
    })
}

/// Where a follower would cut its log: at the end of its last leader epoch in the leader's (KIP-101).
fn end_of_agreement(own: &Log<Batch>, leaders: &Log<Batch>) -> Offset {
    let last_epoch = own.entries().next_back().map(|entry| entry.epoch);
    let in_leaders = last_epoch.and_then(|epoch| leaders.end_of_epoch(epoch));
    let in_own = in_leaders.as_ref().and_then(|end| own.end_of_epoch(end.epoch));
    let ends = in_leaders.into_iter().chain(in_own).map(|end| end.end_offset);
    ends.fold(own.end_offset().min(leaders.end_offset()), Offset::min)
}
