//! Which of a partition's records one fetch gets to lock.

use super::SharePartition;
use crate::channels::ReplyTo;
use crate::config::Isolation;
use crate::ids::Offset;
use crate::internal_topics::{RecordState, ShareState};
use crate::kernel::Context;
use crate::notes::GroupEvent;
use crate::observations::Progress;
use crate::protocol::{ConsumerRecord, ShareFetchRequest};
use crate::record_locks::{InFlightBatch, InFlightRecord, Lock};
use crate::roles::replica::Partition;
use crate::time::Countdown;
use crate::timers::BrokerTimer;

/// Limits a fetch whose records keep being redelivered. From half the delivery limit on, each
/// delivery halves the batch, and the last is made alone. That way one bad record does not get its
/// neighbours archived with it.
struct Throttle {
    delivery_limit: u16,
    /// How many records the fetch may take, if its first one is throttled.
    most: Option<u32>,
}

impl Throttle {
    /// The delivery count from which a record is throttled.
    fn threshold(&self) -> u16 {
        self.delivery_limit.div_ceil(2).max(2)
    }

    fn is_last_delivery(&self, record: &InFlightRecord) -> bool {
        record.deliveries + 1 >= self.delivery_limit
    }

    /// Whether a fetch that has `count` records may add this one.
    fn admits(&mut self, record: &InFlightRecord, count: u32) -> bool {
        let (is_throttled, is_last) =
            (record.deliveries >= self.threshold(), self.is_last_delivery(record));
        if count > 0 {
            let goes_alone = is_last && self.delivery_limit > 2;
            return is_throttled == self.most.is_some() && !goes_alone && self.most != Some(count);
        }
        if is_throttled {
            let halvings = u32::from(record.deliveries - self.threshold() + 1);
            let size = record.batch.map_or(0, |batch| batch.size) >> halvings.min(31);
            self.most = Some(if is_last { 1 } else { size.max(1) });
        }
        true
    }
}

impl SharePartition {
    /// The offset of the first record that is free to be locked, or else of the first new one.
    fn next_available(&self) -> Option<Offset> {
        let next = self.records.iter().position(|record| record.state == RecordState::Available);
        Some(self.start_offset? + next.unwrap_or(self.records.len()) as Offset)
    }

    fn is_read_committed(&self) -> bool {
        self.settings.isolation == Isolation::ReadCommitted
    }

    /// How many bytes are readable from the next available record on, to compare with
    /// `fetch.min.bytes`.
    pub(super) fn bytes_ahead(&self, ctx: &Context, led: &Partition) -> u64 {
        let Some(from) = self.next_available() else { return 0 };
        let end = led.readable_end(ctx, self.is_read_committed());
        led.log(ctx).read(from, end).map(|entry| u64::from(entry.size())).sum()
    }

    /// Where a read of `room` bytes from the next available record ends. A fetch's first batch may
    /// exceed `room`.
    fn end_of_read(&self, ctx: &Context, led: &Partition, room: u64, is_first: bool) -> Offset {
        let (end, mut bytes) = (led.readable_end(ctx, self.is_read_committed()), 0);
        let from = self.next_available().unwrap_or(end);
        if let Some(run) = led.log(ctx).read_preloaded(from..end, room) {
            return run.end_offset();
        }
        let batches = led.log(ctx).read(from, end);
        for (index, entry) in batches.take(self.settings.max_record_locks as usize).enumerate() {
            bytes += u64::from(entry.size());
            if bytes > room && !(is_first && index == 0) {
                return entry.base_offset;
            }
        }
        end
    }

    /// Locks available records for a member and adds them to `taken`, within the limits of the
    /// request, the in-flight window and `room` bytes.
    pub(super) fn acquire(
        &mut self,
        ctx: &mut Context,
        led: &Partition,
        from: ReplyTo,
        request: &ShareFetchRequest,
        room: u64,
        taken: &mut Vec<ConsumerRecord>,
    ) {
        self.pass_removed_records(ctx, led);
        let (Some(start), before) = (self.start_offset, taken.len()) else { return };
        let (log, end) = (led.log(ctx), self.end_of_read(ctx, led, room, taken.is_empty()));
        let countdown = Countdown::new(ctx.now(), self.settings.lock_duration);
        let lock = Lock { holder: from.client, countdown, session: from.connection };
        let mut throttle =
            Throttle { delivery_limit: self.settings.delivery_limit as u16, most: None };
        let (mut cause, mut last_batch) = (None, None);
        for (index, offset) in (start..end).enumerate() {
            let held = self.records.get(index).copied().unwrap_or_default();
            if held.state != RecordState::Available {
                continue;
            }
            let entry = log.entry_at(offset);
            let count = (taken.len() - before) as u32;
            let is_full = taken.len() as u64 >= request.max_records
                || index == self.records.len() && index as u64 >= self.settings.max_record_locks;
            // A fetch that is not strict stops only between batches: the log's batches for new
            // records, and for redelivered ones the batches that they were first acquired in.
            let begins_batch = match held.deliveries {
                0 => {
                    last_batch.is_some()
                        || entry.is_none_or(|it| it.base_offset == offset || it.is_preloaded())
                }
                _ => held.batch != last_batch,
            };
            let may_stop = request.is_record_limit || count == 0 || begins_batch;
            if is_full && may_stop || !throttle.admits(&held, count) {
                break;
            }
            self.records.resize(self.records.len().max(index + 1), held);
            let found = entry
                .filter(|it| !self.is_read_committed() || led.transactions.abort_of(it).is_none())
                .and_then(|it| {
                    Some((it, it.read_from(offset).next().filter(|(at, _)| *at == offset)?.1))
                });
            let slot = &mut self.records[index];
            let Some((entry, record)) = found else {
                slot.state = RecordState::Archived;
                continue;
            };
            last_batch = held.batch.filter(|_| held.deliveries > 0);
            (slot.state, slot.lock) = (RecordState::Acquired, Some(lock));
            (slot.deliveries, cause) = (slot.deliveries + 1, slot.cause.or(cause));
            taken.push(ConsumerRecord {
                partition: self.key.partition.clone(),
                topic_id: self.key.topic_id,
                offset,
                batch_offset: entry.base_offset,
                leader_epoch: entry.epoch,
                record: record.into_owned(),
                count: 1,
            });
        }
        let offsets: Vec<Offset> = taken[before..].iter().map(|record| record.offset).collect();
        if !offsets.is_empty() {
            self.form_batch(&offsets);
            ctx.wake_by(BrokerTimer::Share, countdown.until);
            self.observe(
                ctx,
                Progress::Acquired { offsets, leader_epoch: self.leader_epoch, cause },
            );
        }
        if self.records.front().is_some_and(|first| first.state.is_final()) {
            self.apply(ctx, &self.change());
        }
    }

    /// Remembers the records that are delivered for the first time here as one in-flight batch.
    fn form_batch(&mut self, offsets: &[Offset]) {
        let mut new = offsets.to_vec();
        new.retain(|&offset| self.record(offset).is_some_and(|record| record.deliveries == 1));
        for &offset in &new {
            let batch = InFlightBatch { first_offset: new[0], size: new.len() as u32 };
            self.record_mut(offset).into_iter().for_each(|record| record.batch = Some(batch));
        }
    }

    /// Moves the start offset past the records that retention or compaction has removed.
    fn pass_removed_records(&mut self, ctx: &mut Context, led: &Partition) {
        let Some((start, offset)) = self.start_offset.zip(self.next_available()) else { return };
        let (log, partition) = (led.log(ctx), self.key.partition.clone());
        let log_start = log.start_offset();
        let ahead = log.distinct_records(start..led.high_watermark).next();
        let first = ahead.map_or(led.high_watermark, |(at, _)| at);
        if offset < log_start {
            let deletion = ctx.blame_deletion(&partition, offset);
            ctx.note(
                GroupEvent::FellOffLog { partition, offset }.of(&self.key.group),
                &deletion[..1],
            );
            self.records.drain(..self.records.len().min((log_start - start) as usize));
            self.start_offset = Some(log_start);
        } else if self.records.is_empty() && first > start {
            self.start_offset = Some(first);
        } else if self.records.front().is_none_or(|record| !record.state.is_final()) {
            return;
        }
        self.apply(ctx, &ShareState::default());
    }
}
