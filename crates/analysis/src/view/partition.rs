//! One partition: the controller's word on it, and each replica's log and beliefs beside that.

use std::collections::BTreeSet;
use std::ops::Range;

use highwater_engine::World;
use highwater_engine::ids::{NodeId, Offset, TopicPartition};
use highwater_engine::inspect::{Host, Partition, ReadReplica, RecordFate, SendOutcome};
use highwater_engine::log::{self, Batch, Entry, Record, RecordId, TransactionIndex};
use highwater_engine::metadata::PartitionRegistration;

use super::copies;
use super::process::countdown;
use super::segments::{segments, upkeep_countdown};
use super::transactions::part;
use super::{
    Axis, Belief, Cell, Column, Consumption, Countdown, Fate, FollowerRead, Health, Log,
    MOST_COUNTED, Move, Replica, ReplicaRole,
};

type PartitionLog = log::Log<Batch>;

/// A preload is looked for among this many of a log's oldest batches.
const PRELOAD_SOUGHT_AMONG: usize = 200;

pub(super) struct PartitionView<'a> {
    world: &'a World,
    pub name: TopicPartition,
    pub state: &'a PartitionRegistration,
    /// The leader's own state, once it knows that it leads.
    led: Option<&'a Partition>,
    /// For each replica, the end of its log that the leader's does not hold. It is mostly empty.
    stray: Vec<(NodeId, Range<Offset>)>,
    committed: Offset,
    is_cleaned_soon: bool,
    pub axis: Axis,
}

impl<'a> PartitionView<'a> {
    pub(super) fn new(
        world: &'a World,
        name: TopicPartition,
        state: &'a PartitionRegistration,
        slots: usize,
        is_cleaned_soon: bool,
    ) -> Self {
        let leader = state.leader.and_then(|leader| world.node(leader));
        let led = leader.and_then(|host| host.replica(&name)).filter(|it| it.leadership.is_some());
        let leaders_log = leader.filter(|_| led.is_some()).and_then(|host| host.log(&name));
        let mut stray = Vec::new();
        for &id in &state.replicas {
            let log = world.node(id).and_then(|host| host.log(&name));
            stray.push((id, log.map_or(0..0, |log| stray_end(world, log, leaders_log))));
        }
        let ends = stray.iter().map(|(_, offsets)| offsets.end);
        let trouble = stray.iter().map(|(_, offsets)| offsets).find(|offsets| !offsets.is_empty());
        // A high watermark dies with its leader, but what it passed stays committed.
        let committed = world.auditor().committed_offset(&name);
        let high_watermark = led.map_or(committed, |led| led.high_watermark);
        let end = ends.max().unwrap_or(0);
        let mut axis = Axis::new(slots, end, Some(high_watermark), trouble.cloned());
        let index = led.map(|led| &led.transactions).or(world.auditor().transactions(&name));
        let last_stable = index
            .map(|it| it.last_stable_offset(high_watermark))
            .filter(|&offset| offset < high_watermark);
        if axis.pinned.is_empty() && trouble.is_none() {
            let groups = world.auditor().groups();
            let frontiers =
                groups.filter_map(|(group, _)| Consumption::new(world, group, &name)?.frontier());
            let held_back = last_stable.filter(|offset| axis.is_far_behind(*offset));
            if let Some(behind) =
                held_back.or_else(|| frontiers.filter(|offset| axis.is_far_behind(*offset)).max())
            {
                axis = Axis::new(slots, end, Some(high_watermark), Some(behind..behind + 4));
            }
        }
        axis.last_stable = last_stable;
        Self {
            world,
            name,
            state,
            led,
            stray,
            committed: committed.max(high_watermark),
            is_cleaned_soon,
            axis,
        }
    }

    pub(super) fn column(&self, health: Health) -> Column {
        let in_order = |members: &[NodeId]| {
            let brokers = self.world.metadata().brokers.keys().copied();
            brokers.filter(|broker| members.contains(broker)).collect()
        };
        Column {
            name: format!("{}-{}", self.name.topic, self.name.partition),
            index: self.name.partition.as_usize(),
            health,
            leader: self.state.leader,
            leader_epoch: self.state.leader_epoch,
            replicas: self.state.replicas.clone(),
            isr: in_order(&self.state.isr),
            elr: in_order(&self.state.elr),
            reassigning: self.state.is_reassigning(),
            axis: self.axis.clone(),
        }
    }

    /// A follower that a consumer reads, as opposed to the leader.
    pub(super) fn follower_read(&self, replica: &ReadReplica) -> Option<FollowerRead> {
        let broker = replica.named?;
        let held = self.world.node(broker).and_then(|host| host.replica(&self.name));
        let delay_ms = held.filter(|_| !replica.is_failing).map(|held| held.high_watermark_delay);
        Some(FollowerRead { broker, delay_ms })
    }

    pub(super) fn belief(&self, leader: Option<NodeId>) -> Option<Belief> {
        (leader != self.state.leader).then_some(Belief { leader })
    }

    pub(super) fn replica(&self, host: &Host, id: NodeId) -> Option<Replica> {
        let (_, stray) = self.stray.iter().find(|(replica, _)| *replica == id)?;
        let mut replica = Replica {
            role: role(self.state, id),
            log: Log { end: stray.end, ..Log::default() },
            belief: host.replica(&self.name).and_then(|own| self.belief(own.state.leader)),
            countdown: (self.lag_countdown(id))
                .or_else(|| upkeep_countdown(self.world, host, host.replica(&self.name)?)),
            only_here: 0,
            lost: 0,
            durable_offset: 0,
            moving: moving(self.state, id, stray.start, self.committed),
            copying: copies::of_replica(self.world, &self.name, self.state, id),
            preloaded_bytes: None,
        };
        if let Some(directory) = host.directory(&self.name) {
            let log = &directory.log;
            replica.durable_offset = directory.durable_offset(self.world.now());
            let is_preloaded = log.entries().take(PRELOAD_SOUGHT_AMONG).any(Entry::is_preloaded);
            replica.preloaded_bytes = is_preloaded.then(|| directory.segments.bytes());
            replica.log.segments = segments(directory, &self.axis, self.is_cleaned_soon);
            let own = host.replica(&self.name).map(|it| &it.transactions);
            let index = own.or(self.world.auditor().transactions(&self.name));
            let cells =
                self.axis.offsets().filter_map(|offset| self.cell(log, index, offset, stray));
            replica.log.cells = cells.collect();
            replica.lost = self.count(log, stray.start, |fate| fate.lost.is_some());
            let others = self.stray.iter().filter(|(other, _)| *other != id);
            if let Some(copied) = others.map(|(_, stray)| stray.start).max() {
                replica.only_here = self.count(log, copied, is_acked);
            }
        }
        Some(replica)
    }

    /// The lost records that a replica has yet to truncate, as far as they are counted.
    pub(super) fn lost_and_held(&self) -> BTreeSet<RecordId> {
        let is_lost =
            |id: &RecordId| self.world.auditor().record(*id).is_some_and(|it| it.lost.is_some());
        let held_by = |(id, stray): &(NodeId, Range<Offset>)| {
            let entries = self.world.node(*id)?.log(&self.name)?.read_from(stray.start);
            let records = entries.flat_map(Entry::records).map(|(_, record)| record.id);
            Some(records.filter(is_lost).take(MOST_COUNTED as usize))
        };
        self.stray.iter().filter_map(held_by).flatten().collect()
    }

    fn cell(
        &self,
        log: &PartitionLog,
        index: Option<&TransactionIndex>,
        offset: Offset,
        stray: &Range<Offset>,
    ) -> Option<Cell> {
        let entry = log.entry_at(offset).filter(|entry| entry.holds(offset))?;
        let record = entry.record_at(offset);
        let audited = record.and_then(|record| self.world.auditor().record(record.id));
        let fate = match stray.contains(&offset) {
            true if audited.is_some_and(|it| it.lost.is_some()) => Fate::Lost,
            true => Fate::Diverged,
            false if offset < self.committed => Fate::Committed,
            false => Fate::Uncommitted,
        };
        let marked = fate == Fate::Uncommitted && audited.is_some_and(is_acked);
        Some(Cell {
            offset,
            epoch: entry.epoch,
            fate,
            marked,
            is_duplicated: audited.is_some_and(|it| it.duplicated.is_some()),
            is_preloaded: entry.is_preloaded(),
            part: index.and_then(|index| part(index, entry)),
        })
    }

    fn count(&self, log: &PartitionLog, from: Offset, counts: fn(&RecordFate) -> bool) -> u64 {
        let records = log.read_from(from).flat_map(Entry::records).filter(|(at, _)| *at >= from);
        let counted = |(_, record): &(Offset, &Record)| {
            self.world.auditor().record(record.id).is_some_and(counts)
        };
        records.filter(counted).take(MOST_COUNTED as usize).count() as u64
    }

    fn lag_countdown(&self, follower: NodeId) -> Option<Countdown> {
        let progress = self.led?.leadership.as_ref()?.followers.get(&follower)?;
        let leader = self.world.node(self.state.leader?)?;
        let at_end = progress.end_offset == Some(leader.log(&self.name)?.end_offset());
        if at_end || leader.paused || !self.state.isr.contains(&follower) {
            return None;
        }
        let limit = leader.server_spec()?.settings.replica_lag_time_max;
        countdown(
            self.world,
            "replica.lag.time.max.ms",
            progress.last_caught_up_at?,
            limit,
            limit / 4,
        )
    }
}

pub(super) fn role(state: &PartitionRegistration, id: NodeId) -> ReplicaRole {
    match () {
        () if state.leader == Some(id) => ReplicaRole::Leader,
        () if state.isr.contains(&id) => ReplicaRole::InSync,
        () if state.elr.contains(&id) => ReplicaRole::Eligible,
        () if state.last_known_leader == Some(id) => ReplicaRole::LastKnownLeader,
        () => ReplicaRole::OutOfSync,
    }
}

/// A replica's part in a reassignment, if it has `copied` its way towards the offset `goal`.
pub(super) fn moving(
    state: &PartitionRegistration,
    id: NodeId,
    copied: Offset,
    goal: Offset,
) -> Option<Move> {
    if state.adding.contains(&id) {
        let percent = (copied * 100).checked_div(goal).unwrap_or(100);
        return Some(Move::Joining { percent_copied: percent.min(100) as u8 });
    }
    state.removing.contains(&id).then_some(Move::Leaving)
}

fn is_acked(fate: &RecordFate) -> bool {
    matches!(fate.outcome, SendOutcome::Acknowledged { .. })
}

/// The log of each replica that has one.
pub(super) fn replica_logs<'a>(
    world: &'a World,
    name: TopicPartition,
    state: &'a PartitionRegistration,
) -> impl Iterator<Item = &'a PartitionLog> {
    state.replicas.iter().filter_map(move |&id| world.node(id)?.log(&name))
}

/// With no leader's log to compare with, only the auditor can tell what has strayed.
fn stray_end(world: &World, log: &PartitionLog, leaders: Option<&PartitionLog>) -> Range<Offset> {
    let is_lost =
        |record: &Record| world.auditor().record(record.id).is_some_and(|it| it.lost.is_some());
    let strays = |entry: &&Entry<Batch>| match leaders {
        Some(leaders) => !leaders.holds_or_has_removed(entry),
        None => entry.payload.records.iter().any(is_lost),
    };
    let first = log.entries().rev().take_while(strays).last();
    first.map_or(log.end_offset(), |entry| entry.base_offset)..log.end_offset()
}
