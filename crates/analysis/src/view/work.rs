//! What one group has made of one partition's records.

use std::ops::Range;

use highwater_engine::World;
use highwater_engine::ids::{Offset, TopicPartition};
use highwater_engine::inspect::{InFlightRecord, PartitionProgress, SharePartition};
use highwater_engine::internal_topics::RecordState;
use highwater_engine::specs::HostSpec;

use super::{OutsideReader, Progress, Standstill, Tally, Work, WorkState};

pub(crate) struct Consumption<'a> {
    world: &'a World,
    group: &'a str,
    partition: &'a TopicPartition,
    progress: &'a PartitionProgress,
    /// For a share group, its start offset.
    pub committed: Option<Offset>,
    pub is_share: bool,
    /// In the leader's memory, while there is one.
    window: Option<&'a SharePartition>,
    /// What running members have polled and not finished.
    unfinished: Vec<Offset>,
    /// The record that a member is stuck on, or has exited over.
    unreadable: Option<Offset>,
    /// A real application is among the readers, and nobody knows which records it has finished.
    is_unseen: bool,
}

impl<'a> Consumption<'a> {
    /// None until the group has been assigned the partition. A consumer with no group goes by its
    /// own name.
    pub(crate) fn new(
        world: &'a World,
        group: &'a str,
        partition: &'a TopicPartition,
    ) -> Option<Self> {
        let ledger = world.auditor().group(group)?;
        let progress = ledger.partitions.get(partition)?;
        let (mut is_share, mut unfinished, mut unreadable) = (false, Vec::new(), None);
        for host in world.hosts() {
            let HostSpec::Consumer(spec) = &host.spec else { continue };
            if spec.configs.get("group.id").unwrap_or(&host.name) == group {
                is_share |= spec.is_share();
                let held = host.consumer().into_iter().flat_map(|it| it.handlers.unfinished());
                unfinished.extend(held.filter(|it| it.partition == *partition).map(|it| it.offset));
                let record = world.unreadable_record(host.id).map(|(record, _)| record);
                let here = record.filter(|it| it.partition == *partition).map(|it| it.offset);
                unreadable = unreadable.or(here);
            }
        }
        let window = || {
            let leader = world.node(world.metadata().partition(partition)?.leader?)?;
            leader.share_partitions()?.partitions.get(&(group.into(), partition.clone()))
        };
        let committed = ledger.committed.get(partition).map(|committed| committed.offset);
        Some(Self {
            world,
            group,
            partition,
            progress,
            committed,
            is_share,
            window: window(),
            unfinished,
            unreadable,
            is_unseen: OutsideReader::is_any_in(world, group),
        })
    }

    pub(crate) fn share_record(&self, offset: Offset) -> Option<&'a InFlightRecord> {
        let in_flight = self.window.and_then(|window| window.record(offset));
        in_flight.or(self.progress.troubled.get(&offset))
    }

    /// How many records, as opposed to gaps and markers, the group had before it in these offsets.
    pub(crate) fn records_in(&self, offsets: &Range<Offset>) -> i64 {
        self.world.auditor().records_passed(self.group, self.partition, offsets) as i64
    }

    /// None for a record that the group has yet to reach, and where there was none to read.
    pub(crate) fn work(&self, offset: Offset) -> Option<Work> {
        let record = self.share_record(offset);
        let is_passed = self.committed.is_some_and(|committed| offset < committed);
        let is_finished = self.progress.finished.contains(offset);
        let is_read = is_finished || self.unfinished.contains(&offset);
        if !is_read
            && record.is_none_or(|it| it.deliveries == 0)
            && self.records_in(&(offset..offset + 1)) == 0
        {
            return None;
        }
        let is_repeated = self.progress.reprocessed.iter().any(|(run, _)| run.contains(&offset));
        let state = match record.map(|record| record.state) {
            Some(RecordState::Available) => WorkState::Available,
            Some(RecordState::Acquired) => WorkState::Acquired,
            Some(RecordState::Acknowledged) => WorkState::Acknowledged,
            Some(RecordState::Archived) => WorkState::Archived,
            None if self.is_share && !is_passed => return None,
            None if self.is_share && is_finished => WorkState::Acknowledged,
            None if self.unreadable == Some(offset) && !is_passed => WorkState::Unreadable,
            // It has been polled again.
            None if is_finished && self.unfinished.contains(&offset) => WorkState::Unfinished,
            None if is_repeated => WorkState::Reprocessed,
            None if is_finished => WorkState::Finished,
            None if self.unfinished.contains(&offset) && is_passed => WorkState::AtRisk,
            None if self.unfinished.contains(&offset) => WorkState::Unfinished,
            None if is_passed && !self.is_unseen => WorkState::Skipped,
            None => return None,
        };
        let holder = record.and_then(|record| record.lock).map(|lock| self.world.host(lock.holder));
        Some(Work {
            offset,
            state,
            deliveries: record.map_or(1, |record| record.deliveries),
            holder: holder.map(|host| host.name.to_string()),
        })
    }

    pub(super) fn oldest_unfinished(&self) -> Option<Offset> {
        self.unfinished.iter().copied().min().filter(|_| !self.is_share)
    }

    /// The oldest record that the group still has to deal with.
    pub(crate) fn frontier(&self) -> Option<Offset> {
        let from = self.committed.unwrap_or(0);
        let ahead = self.progress.finished.gaps_below(Offset::MAX).filter(|gap| gap.end > from);
        let mut ahead = ahead.filter_map(|gap| {
            let start = gap.start.max(from);
            let first = self.world.auditor().next_record(self.partition, start);
            first.or(Some(start).filter(|_| gap.end == Offset::MAX)).filter(|at| *at < gap.end)
        });
        match self.is_share {
            true => self.committed,
            false => {
                let next = ahead.next().filter(|at| *at > 0 || self.unreadable.is_some());
                self.oldest_unfinished().or(next)
            }
        }
    }

    pub(super) fn progress(&self, offsets: impl Iterator<Item = Offset>) -> Progress {
        let (mut skipped, mut reprocessed) = (Tally::default(), Tally::default());
        // A share group's start offset passes archived records, which are shown as such.
        let committed = self.committed.filter(|_| !self.is_share && !self.is_unseen).unwrap_or(0);
        for gap in self.progress.finished.gaps_below(committed) {
            let held = self.unfinished.iter().filter(|offset| gap.contains(offset)).count();
            let first = self.world.auditor().next_record(self.partition, gap.start);
            let first = first.filter(|first| gap.contains(first)).unwrap_or(gap.start);
            skipped.add(first, self.records_in(&gap) - held as i64);
        }
        for (run, _) in &self.progress.reprocessed {
            reprocessed.add(run.start, run.end - run.start);
        }
        Progress {
            committed: self.committed,
            standstill: match self.progress.still_since {
                Some((since, _)) => Standstill::Now(self.world.now() - since),
                None => Standstill::Past {
                    count: self.progress.stalls,
                    last_ms: self.progress.last_stall,
                },
            },
            work: offsets.filter_map(|offset| self.work(offset)).collect(),
            skipped,
            reprocessed,
        }
    }
}

impl Tally {
    fn add(&mut self, offset: Offset, records: i64) {
        if records > 0 {
            (self.latest, self.records) = (offset, self.records + records);
        }
    }
}
