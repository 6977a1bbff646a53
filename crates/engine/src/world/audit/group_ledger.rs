//! What each group owns, has finished and has committed, and the counts that follow.

use std::ops::Range;
use std::rc::Rc;

use super::Auditor;
use crate::collections::{OffsetRuns, SortedMap, SortedSet};
use crate::ids::{
    Cause, HostId, LeaderEpoch, NoteId, Offset, PartitionIndex, Text, TopicPartition,
};
use crate::internal_topics::{CommittedOffset, GroupMetadata, GroupProtocol, Offsets};
use crate::log::{Batch, Entry};
use crate::record_locks::InFlightRecord;
use crate::roles::group::PendingOffsets;
use crate::time::Millis;

/// What one group has really committed and done, whatever its coordinator believes.
#[derive(Clone, Debug, Default, Hash)]
pub struct GroupLedger {
    /// The offsets in the committed part of `__consumer_offsets`.
    pub committed: Offsets,
    pub metadata: Option<Rc<GroupMetadata>>,
    pub reprocessed: u64,
    /// A real application has read for it, so what it has finished, skipped or repeated is not known.
    pub has_outside_reader: bool,
    pub partitions: SortedMap<TopicPartition, PartitionProgress>,
    /// When it last changed protocol.
    pub(super) migrated_at: Millis,
}

/// A group's progress through one partition.
#[derive(Clone, Debug, Default, Hash)]
pub struct PartitionProgress {
    /// The consumers that believe they own the partition. There can be several in a share group,
    /// and while an evicted member has yet to find out.
    pub owners: Vec<HostId>,
    /// Since when the partition has had no owner, and why. None while it has one, and before its
    /// first.
    pub still_since: Option<(Millis, Cause)>,
    /// When it was last assigned.
    pub owned_since: Millis,
    /// The consumer that last left it without an owner, and when.
    pub released: Option<(HostId, Millis)>,
    /// How long it stood still the last time, and in all.
    pub last_stall: Millis,
    pub stood_still: Millis,
    pub stalls: u32,
    pub finished: OffsetRuns,
    /// Each run of offsets with the note that explains it.
    pub skipped: Vec<(Range<Offset>, NoteId)>,
    pub reprocessed: Vec<(Range<Offset>, NoteId)>,
    /// The latest records behind a share group's start offset that were archived, or delivered more
    /// than once.
    pub troubled: SortedMap<Offset, InFlightRecord>,
    /// The records that retention or compaction took before the group had finished them. They count
    /// as skipped once the group moves past them.
    removed_unfinished: OffsetRuns,
    /// The offset after the highest that a poll has returned.
    pub(super) received: Offset,
    /// Why reading last started where it did, and why the reader before stopped.
    pub(super) causes: [Cause; 2],
    /// The latest commit that was past unfinished work, and the note that says so.
    pub(super) committed_ahead: Option<(Offset, NoteId)>,
    /// The topic was deleted. A consumer may go on at its old position in a new topic of that name.
    pub(super) is_new_namesake: bool,
    /// What a share group is done with, and the latest leader epoch that confirmed any of it.
    pub(super) settled: (OffsetRuns, LeaderEpoch),
}

/// A consumer's counts, which run on across its restarts.
#[derive(Clone, Debug, Default, Hash)]
pub struct ConsumerLedger {
    /// Its group, or its own name when it has none.
    pub group: Text,
    pub received: u64,
    /// The partitions that its running process believes it owns.
    pub assigned: SortedSet<TopicPartition>,
    pub revoked: u64,
    /// Its member id when it was last assigned anything, and when that was.
    pub(super) member: Option<(Text, Millis)>,
}

/// What the auditor knows of all groups and consumers.
#[derive(Clone, Debug, Default, Hash)]
pub(super) struct GroupAudit {
    pub(super) consumers: SortedMap<HostId, ConsumerLedger>,
    pub(super) groups: SortedMap<Text, Rc<GroupLedger>>,
    /// The last entry that was read from each partition of `__consumer_offsets`.
    pub(super) replayed: SortedMap<PartitionIndex, Entry<Batch>>,
    /// Offsets that open transactions have written to each of those partitions.
    pub(super) pending: SortedMap<PartitionIndex, PendingOffsets>,
}

impl GroupAudit {
    pub(super) fn group_mut(&mut self, group: &Text) -> &mut GroupLedger {
        Rc::make_mut(self.groups.get_or_default(group.clone()))
    }

    pub(super) fn progress(
        &mut self,
        group: &Text,
        partition: &TopicPartition,
    ) -> &mut PartitionProgress {
        self.group_mut(group).partitions.get_or_default(partition.clone())
    }

    /// The consumer no longer owns these partitions, which must be sorted.
    pub(super) fn release(
        &mut self,
        now: Millis,
        host: HostId,
        partitions: &[TopicPartition],
        cause: Cause,
    ) {
        let Some(consumer) = self.consumers.get_mut(&host) else { return };
        consumer.assigned.retain(|partition| partitions.binary_search(partition).is_err());
        let group = consumer.group.clone();
        for partition in partitions {
            let progress = self.progress(&group, partition);
            progress.owners.retain(|&owner| owner != host);
            progress.causes[1] = cause;
            if progress.owners.is_empty() {
                progress.still_since = Some((now, cause));
                progress.released = Some((host, now));
            }
        }
    }

    pub(super) fn on_exit(&mut self, now: Millis, host: HostId, cause: Cause) {
        let assigned = self.consumers.get(&host).map(|consumer| consumer.assigned.clone());
        self.release(now, host, &assigned.unwrap_or_default(), cause);
    }

    /// Forgets all progress from `offset` on. Other records will take those offsets, and nobody has
    /// read them.
    pub(super) fn on_truncation(&mut self, partition: &TopicPartition, offset: Offset) {
        for group in self.groups.values_mut().filter(|it| it.partitions.contains_key(partition)) {
            let progress = Rc::make_mut(group).partitions.get_or_default(partition.clone());
            progress.finished.truncate(offset);
            progress.removed_unfinished.truncate(offset);
            progress.settled.0.truncate(offset);
            progress.troubled.retain(|at, _| *at < offset);
            progress.received = progress.received.min(offset);
        }
    }

    /// Remembers removed records for each group that has not finished them and may count them as
    /// skipped: one that has committed past them, or, if retention took them, one that has begun to
    /// read. Compaction makes no group skip, because it leaves a later record of the key.
    pub(super) fn on_removed(
        &mut self,
        partition: &TopicPartition,
        offsets: Range<Offset>,
        by_retention: bool,
    ) {
        for group in self.groups.values_mut() {
            let (committed, progress) =
                (group.committed.get(partition), group.partitions.get(partition));
            let has_begun = committed.is_some() || progress.is_some_and(|it| it.received > 0);
            if (by_retention && has_begun || committed.is_some_and(|it| offsets.start < it.offset))
                && progress
                    .is_none_or(|it| it.finished.count_in(&offsets) < offsets.end - offsets.start)
            {
                let progress = Rc::make_mut(group).partitions.get_or_default(partition.clone());
                progress.removed_unfinished.insert(offsets.clone());
            }
        }
    }

    pub(super) fn on_topic_deleted(&mut self, topic: &Text, cause: Cause) {
        for group in self.groups.values_mut().map(Rc::make_mut) {
            // A consumer group's offsets go only when its coordinator has written tombstones.
            if group.metadata.as_ref().is_some_and(|it| it.protocol == GroupProtocol::Share) {
                Rc::make_mut(&mut group.committed).retain(|it, _| it.topic != *topic);
            }
            for (_, progress) in group.partitions.iter_mut().filter(|(it, _)| it.topic == *topic) {
                let owners = std::mem::take(&mut progress.owners);
                *progress = PartitionProgress {
                    owners,
                    causes: [None, cause],
                    is_new_namesake: true,
                    ..PartitionProgress::default()
                };
            }
        }
    }
}

impl Auditor {
    pub fn consumer(&self, host: HostId) -> Option<&ConsumerLedger> {
        self.groups.consumers.get(&host)
    }

    pub fn group(&self, group: &str) -> Option<&GroupLedger> {
        self.groups.groups.get(group).map(|ledger| &**ledger)
    }

    pub fn groups(&self) -> impl Iterator<Item = (&Text, &GroupLedger)> {
        self.groups.groups.iter().map(|(name, ledger)| (name, &**ledger))
    }

    /// How far the group's committed offsets are behind the high watermarks. Like Kafka's tool, it
    /// counts only partitions that have one, so a group that has committed nothing has no lag.
    pub fn lag(&self, group: &str) -> Option<i64> {
        let committed = self.group(group).into_iter().flat_map(|ledger| ledger.committed.iter());
        let lag = |(partition, committed): (_, &CommittedOffset)| {
            Some(self.partitions.get(partition)?.committed_offset.saturating_sub(committed.offset))
        };
        committed.filter_map(lag).reduce(i64::saturating_add)
    }

    /// The records that the group has committed past and not finished.
    pub fn skipped(&self, group: &str) -> u64 {
        let Some(ledger) = self.group(group).filter(|it| !it.has_outside_reader) else { return 0 };
        let (untouched, mut count) = (OffsetRuns::default(), 0);
        for (partition, committed) in ledger.committed.iter() {
            let finished = ledger.partitions.get(partition).map_or(&untouched, |it| &it.finished);
            for gap in finished.gaps_below(committed.offset) {
                count += self.records_passed(group, partition, &gap);
            }
        }
        count
    }

    /// How many records these offsets had for the group to read.
    pub fn records_passed(
        &self,
        group: &str,
        partition: &TopicPartition,
        offsets: &Range<Offset>,
    ) -> u64 {
        let progress = self.group(group).and_then(|ledger| ledger.partitions.get(partition));
        let Some(removed) = progress.map(|it| &it.removed_unfinished) else {
            return self.records_in(partition, offsets);
        };
        // A new leader may still hold what the last one had removed.
        let rest = removed.gaps_below(offsets.end).filter(|gap| gap.end > offsets.start);
        let held =
            rest.map(|gap| self.records_in(partition, &(gap.start.max(offsets.start)..gap.end)));
        removed.count_in(offsets) as u64 + held.sum::<u64>()
    }

    /// The first offset from this one on at which the partition's leader holds a data record.
    pub fn next_record(&self, partition: &TopicPartition, offset: Offset) -> Option<Offset> {
        let log = &self.partitions.get(partition)?.log;
        log.distinct_records(offset..log.end_offset()).next().map(|(at, _)| at)
    }

    fn records_in(&self, partition: &TopicPartition, offsets: &Range<Offset>) -> u64 {
        let Some(audit) = self.partitions.get(partition) else { return 0 };
        let entries =
            audit.log.read_from(offsets.start).take_while(|it| it.base_offset < offsets.end);
        entries
            .filter(|it| audit.transactions.abort_of(it).is_none())
            .map(|entry| {
                entry.count_in(&(offsets.start.max(audit.log.start_offset())..offsets.end))
            })
            .sum()
    }
}
