//! One replica on one broker: what the broker believes about it, and changes to its log.

use std::rc::Rc;

use super::Leadership;
use super::producers::Verification;
use crate::collections::SortedMap;
use crate::config::TopicSettings;
use crate::errors::ErrorCode;
use crate::ids::{Cause, LeaderEpoch, NodeId, Offset, TopicPartition, Uuid};
use crate::kernel::{Context, PartitionDirectory};
use crate::log::{Batch, Entry, Log, ProducerStates, Segments, TransactionIndex};
use crate::metadata::PartitionRegistration;
use crate::notes::{BrokerNote, DiskWrite, LogEvent, Logged, ReplicaLine};
use crate::observations::Observation;
use crate::sabotage::BrokenRule;
use crate::time::{Millis, age};

/// A replica's state in memory. Its log is on the disk, which is reached through the `Context`.
#[derive(Clone, Debug, Hash)]
pub struct Partition {
    pub name: TopicPartition,
    pub(crate) topic_id: Uuid,
    /// The leader, ISR and epochs as this broker last heard them, which may be out of date.
    pub state: Rc<PartitionRegistration>,
    pub settings: Rc<TopicSettings>,
    pub high_watermark: Offset,
    pub(super) high_watermark_at: Millis,
    /// On a follower: how much later than the leader's its high watermark last moved.
    pub high_watermark_delay: Millis,
    /// Present while this broker believes that it leads.
    pub leadership: Option<Leadership>,
    pub transactions: TransactionIndex,
    pub(crate) producers: ProducerStates,
    /// By producer id.
    pub(super) verifications: SortedMap<i64, Verification>,
    /// When Kafka last flushed the log, or else opened it.
    pub(super) flushed_at: Millis,
}

impl Partition {
    /// Loads the replica's log, or starts one where the disk has none for this topic id.
    pub(super) fn open(
        ctx: &mut Context,
        name: TopicPartition,
        topic_id: Uuid,
        state: Rc<PartitionRegistration>,
        settings: Rc<TopicSettings>,
    ) -> Self {
        let directory = ctx.disk.partitions.get_or_default(name.clone());
        if directory.topic_id != topic_id {
            *directory = PartitionDirectory { topic_id, ..PartitionDirectory::default() };
        }
        let log = &directory.log;
        let high_watermark =
            directory.checkpointed_high_watermark.clamp(log.start_offset(), log.end_offset());
        let (producers, transactions) = directory.producer_snapshots.restore(log);
        Self {
            name,
            topic_id,
            state,
            settings,
            high_watermark,
            high_watermark_at: 0,
            high_watermark_delay: 0,
            leadership: None,
            transactions,
            producers,
            verifications: SortedMap::new(),
            flushed_at: ctx.now(),
        }
    }

    pub(crate) fn log<'a>(&self, ctx: &'a Context) -> &'a Log<Batch> {
        &self.directory(ctx).log
    }

    pub(super) fn log_mut<'a>(&self, ctx: &'a mut Context) -> &'a mut Log<Batch> {
        &mut self.directory_mut(ctx).log
    }

    /// The high watermark, or the start of the earliest undecided transaction if that is lower.
    pub fn last_stable_offset(&self) -> Offset {
        self.transactions.last_stable_offset(self.high_watermark)
    }

    pub(super) fn remembers_producer(&self, producer_id: i64) -> bool {
        self.producers.contains(producer_id)
    }

    /// Forgets the producers that have been idle for `after` and have no open transaction. Returns
    /// their ids.
    pub(crate) fn expire_producers(&mut self, now: Millis, after: Millis) -> Vec<i64> {
        self.verifications.retain(|_, it| now < it.since + after);
        let open = &self.transactions.open;
        self.producers.expire(&|id, last| age(last, now) >= after && !open.contains_key(&id))
    }

    /// How far a consumer may read.
    pub(crate) fn readable_end(&self, ctx: &Context, read_committed: bool) -> Offset {
        match read_committed && !ctx.breaks(BrokenRule::ConsumerReadsPastLastStable) {
            true => self.last_stable_offset(),
            false => self.high_watermark,
        }
    }

    pub fn min_isr(&self) -> usize {
        self.settings.effective_min_isr(self.state.replicas.len())
    }

    pub(crate) fn is_under_min_isr(&self) -> bool {
        self.state.isr.len() < self.min_isr()
    }

    pub(crate) fn log_line(&self, ctx: &mut Context, line: ReplicaLine, cause: Cause) {
        ctx.log(Logged::Replica(self.name.clone(), line), cause);
    }

    /// Logs that its leader epoch begins here, after the one that `previous` was in.
    pub(super) fn log_new_epoch(
        &self,
        ctx: &mut Context,
        previous: Option<&PartitionRegistration>,
    ) {
        let line = ReplicaLine::EpochStarted {
            state: self.state.clone(),
            previous: previous.map(|it| (it.leader, it.leader_epoch)),
            log_end: self.log(ctx).end_offset(),
            high_watermark: self.high_watermark,
            // Kafka checks this before it takes a new leader into account.
            is_under_min_isr: self.leadership.is_some() && self.is_under_min_isr(),
        };
        self.log_line(ctx, line, self.state.leader_cause);
    }

    /// Compares a request's leader epoch with this broker's. An older one means that the sender's
    /// metadata is stale, and a newer one that this broker's is (KIP-320).
    pub(super) fn check_epoch(
        &self,
        current_leader_epoch: Option<LeaderEpoch>,
    ) -> Result<(), ErrorCode> {
        match current_leader_epoch {
            Some(epoch) if epoch < self.state.leader_epoch => Err(ErrorCode::FencedLeaderEpoch),
            Some(epoch) if epoch > self.state.leader_epoch => Err(ErrorCode::UnknownLeaderEpoch),
            _ => Ok(()),
        }
    }

    /// Validates and appends a batch, and returns its first offset. An idempotent producer's retry
    /// is not appended again, and gets the offset of the original.
    pub(super) fn append_as_leader(
        &mut self,
        ctx: &mut Context,
        batch: Rc<Batch>,
        count: u32,
    ) -> Result<Offset, ErrorCode> {
        let batch = batch.validated(&self.settings, ctx.now())?;
        if u64::from(batch.size) > self.settings.max_segment_bytes() {
            return Err(ErrorCode::RecordListTooLarge);
        }
        let stamp = batch.stamp.filter(|_| !ctx.breaks(BrokenRule::LeaderForgetsProducers));
        if let Some(base_offset) =
            stamp.map_or(Ok(None), |stamp| self.check_stamp(&batch, stamp, count))?
        {
            let note = BrokerNote::DuplicateBatchIgnored {
                partition: self.name.clone(),
                base_offset,
                count,
            };
            ctx.note(note, &[batch.retried_because]);
            return Ok(base_offset);
        }
        let (base_offset, epoch) = (self.log(ctx).end_offset(), self.state.leader_epoch);
        self.append(ctx, &[Entry::new(base_offset, count, epoch, ctx.now(), batch)])?;
        Ok(base_offset)
    }

    /// Appends entries that already have their offsets: the leader's own, or a follower's copies.
    pub(crate) fn append(
        &mut self,
        ctx: &mut Context,
        entries: &[Entry<Batch>],
    ) -> Result<(), ErrorCode> {
        if entries.is_empty() {
            return Ok(());
        }
        let bytes = entries.iter().map(|it| u64::from(it.size())).sum();
        if !ctx.reserve_disk(bytes, || DiskWrite::Append(self.name.clone())) {
            return Err(ErrorCode::KafkaStorageError);
        }
        let now = ctx.now();
        self.add_to_segment(ctx, entries);
        let PartitionDirectory { log, segments, .. } = self.directory_mut(ctx);
        for entry in entries {
            log.append_or_extend(now, entry, segments.active.base_offset);
            self.producers.remember(entry);
            self.transactions.remember(entry);
            if let Some(stamp) = entry.payload.stamp {
                self.verifications.remove(&stamp.producer_id);
            }
        }
        if log.unflushed() >= self.settings.flush_messages {
            self.flush(ctx);
        }
        ctx.observe(Observation::LogChanged(self.name.clone()));
        Ok(())
    }

    pub(crate) fn set_high_watermark(&mut self, ctx: &mut Context, to: Offset) {
        let from = std::mem::replace(&mut self.high_watermark, to);
        if to > from {
            self.high_watermark_at = ctx.now();
            self.transactions.on_high_watermark(to);
            ctx.observe(Observation::HighWatermarkAdvanced {
                partition: self.name.clone(),
                from,
                to,
            });
        }
    }

    /// Cuts the log back to `offset`, because `leader`'s log does not have what follows.
    pub(crate) fn truncate_to(&mut self, ctx: &mut Context, offset: Offset, leader: NodeId) {
        if offset < self.high_watermark {
            let line = ReplicaLine::TruncatingCommitted {
                to: offset,
                high_watermark: self.high_watermark,
            };
            self.log_line(ctx, line, self.state.leader_cause);
        }
        let log = self.log_mut(ctx);
        let from = log.end_offset();
        log.truncate_records_to(offset);
        let to = log.end_offset();
        if to < from {
            let PartitionDirectory { log, producer_snapshots, .. } = self.directory_mut(ctx);
            (self.producers, self.transactions) = producer_snapshots.restore(log);
            self.high_watermark = self.high_watermark.min(to);
            ctx.note(
                BrokerNote::Truncated { partition: self.name.clone(), from, to, leader },
                &[self.state.leader_cause],
            );
            ctx.observe(Observation::LogChanged(self.name.clone()));
            if let Some(directory) = ctx.disk.partitions.get_mut(&self.name) {
                directory.segments.follow_truncation(&directory.log);
                directory.checkpointed_high_watermark =
                    directory.checkpointed_high_watermark.min(to);
            }
        }
    }

    /// Discards the whole log and starts again at `offset`, where the leader's log now starts.
    pub(crate) fn restart_log_at(&mut self, ctx: &mut Context, offset: Offset) {
        let end = std::mem::replace(self.log_mut(ctx), Log::starting_at(offset)).end_offset();
        self.directory_mut(ctx).segments = Segments::starting_at(offset);
        let causes = ctx.blame_deletion(&self.name, end);
        self.note_log(ctx, LogEvent::FellOffLeadersLog(end..offset), &causes);
        self.transactions = TransactionIndex::default();
        (self.high_watermark, self.producers) = (offset, ProducerStates::default());
    }
}
