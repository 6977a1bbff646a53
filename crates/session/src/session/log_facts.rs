//! The facts about one replica's log.

use highwater_engine::ids::{Offset, TopicPartition};
use highwater_engine::inspect::{Host, Partition, PartitionDirectory};
use highwater_engine::log::{Batch, Entry, Record, TransactionIndex};
use highwater_engine::time::Timestamp;
use highwater_syntax::Replica;

use super::names::Names;
use crate::RefusalReason;

/// What a broker holds of a partition, whether or not the broker is running.
pub(super) struct HeldLog<'a> {
    host: &'a Host,
    partition: TopicPartition,
    /// None if the broker has no such log, or its disk is about to be wiped.
    directory: Option<&'a PartitionDirectory>,
}

impl<'a> HeldLog<'a> {
    /// None if the leader's log is asked for, and there is no leader.
    pub(super) fn find(names: Names<'a>, replica: &Replica) -> Result<Option<Self>, RefusalReason> {
        let (partition, state) = names.partition(&replica.partition)?;
        let host = match &replica.at {
            Some(target) => Some(names.broker(target)?.1),
            None => state.leader.and_then(|leader| names.world.node(leader)),
        };
        Ok(host.map(|host| {
            let directory = host.directory(&partition).filter(|_| !host.will_be_wiped());
            Self { host, partition, directory }
        }))
    }

    pub(super) fn start(&self) -> Offset {
        self.directory.map_or(0, |it| it.log.start_offset())
    }

    pub(super) fn end(&self) -> Offset {
        self.directory.map_or(0, |it| it.log.end_offset())
    }

    pub(super) fn high_watermark(&self) -> Offset {
        self.in_memory().map_or(self.checkpoint(), |replica| replica.high_watermark)
    }

    pub(super) fn last_stable(&self) -> Offset {
        match (self.in_memory(), self.directory) {
            (Some(replica), _) => replica.last_stable_offset(),
            (None, Some(it)) => {
                TransactionIndex::load(&it.log).last_stable_offset(self.checkpoint())
            }
            (None, None) => 0,
        }
    }

    pub(super) fn record_count(&self) -> u64 {
        let offsets = self.start()..self.end();
        self.entries()
            .map(|it| it.count_in(&offsets) + it.coordinator_records().count() as u64)
            .sum()
    }

    pub(super) fn segment_count(&self) -> usize {
        self.directory.map_or(0, |it| it.segments.closed.len() + 1)
    }

    pub(super) fn bytes(&self) -> u64 {
        self.directory.map_or(0, |it| it.segments.bytes())
    }

    pub(super) fn tombstone_count(&self) -> usize {
        self.records().filter(|record| record.value.is_none()).count()
    }

    /// The records whose timestamps are older than that of one before them.
    pub(super) fn backdated_count(&self) -> usize {
        let (mut latest, mut count) = (Timestamp::MIN, 0);
        for entry in self.entries() {
            latest = entry
                .payload
                .preloaded
                .as_ref()
                .map_or(latest, |run| run.record.timestamp.max(latest));
            for (_, record) in entry.records().filter(|(offset, _)| *offset >= self.start()) {
                latest = record.timestamp.max(latest);
                count += usize::from(record.timestamp < latest);
            }
        }
        count
    }

    pub(super) fn keys(&self) -> Vec<&'a str> {
        self.records().map(|record| record.key.as_deref().unwrap_or("null")).collect()
    }

    /// What the last record with this key says, unless its transaction was aborted.
    pub(super) fn value_of(&self, key: &str) -> Option<&'a str> {
        let mut aborting = Vec::new();
        for entry in self.entries().rev() {
            let producer = entry.payload.stamp.map(|stamp| stamp.producer_id);
            if let Some(marker) = entry.payload.marker {
                aborting.retain(|id| *id != producer);
                aborting.extend((!marker.is_commit).then_some(producer));
            }
            let last = entry
                .records()
                .filter(|(at, it)| *at >= self.start() && it.key.as_deref() == Some(key))
                .last();
            if let Some((_, record)) = last.filter(|_| !aborting.contains(&producer)) {
                return Some(record.value.as_deref().unwrap_or("null"));
            }
        }
        None
    }

    fn entries(&self) -> impl DoubleEndedIterator<Item = &'a Entry<Batch>> + use<'a> {
        self.directory.into_iter().flat_map(|it| it.log.entries())
    }

    fn records(&self) -> impl Iterator<Item = &'a Record> + use<'a> {
        let start = self.start();
        self.entries()
            .flat_map(Entry::records)
            .filter(move |(at, _)| *at >= start)
            .map(|(_, record)| record)
    }

    /// The high watermark that the broker would start with.
    fn checkpoint(&self) -> Offset {
        self.directory.map_or(0, |it| it.checkpointed_high_watermark.min(it.log.end_offset()))
    }

    fn in_memory(&self) -> Option<&'a Partition> {
        self.directory.and(self.host.replica(&self.partition))
    }
}
