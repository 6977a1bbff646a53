//! One group's window on one partition, in the leader's memory: which records are locked by whom.

use std::collections::VecDeque;
use std::rc::Rc;

use crate::audit::Progress;
use crate::broker::{BrokerTimer, Partition};
use crate::client::consumer::{ConsumerRecord, offset_reset_policy};
use crate::config::{GroupSettings, Isolation};
use crate::group::{GroupEvent, Release};
use crate::protocol::{
    AcknowledgeType, OffsetSpec, RecordState, ShareFetchRequest, ShareKey, ShareState,
};
use crate::sim::{BrokenRule, Cause, ConnectionId, Context, Countdown, HostId, ReplyTo};
use crate::types::{Epoch, Millis, Offset};

#[derive(Clone, Copy, Debug)]
pub struct Lock {
    pub holder: HostId,
    pub countdown: Countdown,
    pub(super) session: ConnectionId,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct InFlightRecord {
    pub state: RecordState,
    pub deliveries: u16,
    pub lock: Option<Lock>,
    /// Why it was last released or archived.
    pub cause: Cause,
    /// Its acknowledgement is being written, and nothing else may happen to it.
    is_changing: bool,
    /// How many records were first acquired together with it.
    batch_size: u32,
}

#[derive(Clone, Debug)]
pub struct SharePartition {
    pub key: ShareKey,
    pub settings: Rc<GroupSettings>,
    /// All below it is done with. None while the state is being read.
    pub start_offset: Option<Offset>,
    /// From the start offset on.
    pub records: VecDeque<InFlightRecord>,
    pub(super) leader_epoch: Epoch,
    /// Tells this load of the state from earlier ones.
    pub(super) load: u32,
    state_epoch: Millis,
}

impl SharePartition {
    pub(super) fn new(
        key: ShareKey,
        settings: Rc<GroupSettings>,
        leader_epoch: Epoch,
        load: u32,
    ) -> Self {
        let records = VecDeque::new();
        Self { key, settings, start_offset: None, records, leader_epoch, load, state_epoch: 0 }
    }

    pub fn record(&self, offset: Offset) -> Option<&InFlightRecord> {
        self.records.get(usize::try_from(offset - self.start_offset?).ok()?)
    }

    fn record_mut(&mut self, offset: Offset) -> Option<&mut InFlightRecord> {
        self.records.get_mut(usize::try_from(offset - self.start_offset?).ok()?)
    }

    fn observe(&self, ctx: &mut Context, step: Progress) {
        ctx.observe(step.of(&self.key.group, &self.key.partition, self.key.topic_id));
    }

    /// A change that says nothing yet.
    pub(super) fn change(&self) -> ShareState {
        let &Self { state_epoch, leader_epoch, start_offset, .. } = self;
        ShareState { state_epoch, leader_epoch, start_offset, ..ShareState::default() }
    }

    pub(super) fn on_loaded(&mut self, ctx: &mut Context, led: &Partition, mut state: ShareState) {
        if ctx.breaks(BrokenRule::ShareLeaderForgetsAcknowledgements) {
            state.records.clear();
            state.start_offset = state.start_offset.map(|_| 0);
        }
        let (log, end) = (led.log(ctx), led.high_watermark);
        let policy = offset_reset_policy(&self.settings.offset_reset, ctx.now());
        let start = state.start_offset.unwrap_or_else(|| match policy {
            Some(OffsetSpec::Earliest) => log.start_offset(),
            Some(OffsetSpec::Timestamp(time)) => {
                let mut records = log.read(log.start_offset(), end).flat_map(|it| it.records());
                records.find(|(_, record)| record.timestamp >= time).map_or(end, |(at, _)| at)
            }
            _ => end,
        });
        let (partition, reset) = (self.key.partition.clone(), state.start_offset.is_none());
        let loaded = GroupEvent::ShareStateLoaded { partition, start, reset };
        let failover = led.state.leader_cause.filter(|_| self.leader_epoch > 0);
        let cause = ctx.note(loaded.of(&self.key.group), &[failover]);
        self.observe(ctx, Progress::Positioned { offset: start, cause });
        (self.start_offset, self.state_epoch) = (Some(start), state.state_epoch);
        let known = state.records.keys().last().map_or(0, |last| last + 1 - start);
        let blank = InFlightRecord { batch_size: known as u32, cause, ..Default::default() };
        self.records.resize(known as usize, blank);
        self.apply(ctx, &state);
    }

    /// The offset of the first record that is free to be locked, or else of the first new one.
    fn next_available(&self) -> Option<Offset> {
        let next = self.records.iter().position(|record| record.state == RecordState::Available);
        Some(self.start_offset? + next.unwrap_or(self.records.len()) as Offset)
    }

    /// How much the log holds from there on, which `fetch.min.bytes` is measured against.
    pub(super) fn bytes_ahead(&self, ctx: &Context, led: &Partition) -> u64 {
        let Some(from) = self.next_available() else { return 0 };
        let end = led.readable_end(ctx, self.settings.isolation == Isolation::ReadCommitted);
        led.log(ctx).read(from, end).map(|entry| u64::from(entry.payload.size)).sum()
    }

    /// Locks available records for a member, as many as it wants and the window allows.
    pub(super) fn acquire(
        &mut self,
        ctx: &mut Context,
        led: &Partition,
        from: ReplyTo,
        request: &ShareFetchRequest,
        taken: &mut Vec<ConsumerRecord>,
    ) {
        self.pass_removed_records(ctx, led);
        let (Some(start), before) = (self.start_offset, taken.len()) else { return };
        let (log, limit) = (led.log(ctx), self.settings.delivery_limit as u16);
        let countdown = Countdown::new(ctx.now(), self.settings.lock_duration);
        let lock = Lock { holder: from.client, countdown, session: from.connection };
        // A record that keeps failing travels in ever smaller company, and at last alone.
        let (throttled_from, mut throttle) = (limit.div_ceil(2).max(2), None);
        let mut cause = None;
        let read_committed = self.settings.isolation == Isolation::ReadCommitted;
        for (index, offset) in (start..led.readable_end(ctx, read_committed)).enumerate() {
            let held = self.records.get(index).copied().unwrap_or_default();
            if held.state != RecordState::Available {
                continue;
            }
            let entry = log.entry_at(offset);
            let is_new = index == self.records.len();
            let is_full = taken.len() as u64 >= request.max_records
                || is_new && index as u64 >= self.settings.max_record_locks;
            let count = (taken.len() - before) as u32;
            let may_stop =
                request.is_strict || count == 0 || entry.is_none_or(|it| it.base_offset == offset);
            let (is_throttled, is_last) =
                (held.deliveries >= throttled_from, held.deliveries + 1 >= limit);
            let must_stop = is_throttled != throttle.is_some()
                || is_last && limit > 2
                || throttle == Some(count);
            if is_full && may_stop || count > 0 && must_stop {
                break;
            }
            if is_throttled && count == 0 {
                let halvings = u32::from(held.deliveries - throttled_from + 1);
                throttle =
                    Some(if is_last { 1 } else { (held.batch_size >> halvings.min(31)).max(1) });
            }
            self.records.resize(self.records.len().max(index + 1), held);
            let slot = &mut self.records[index];
            let found = entry
                .filter(|it| !read_committed || led.transactions.abort_of(it).is_none())
                .and_then(|it| Some((it, it.records().find(|(at, _)| *at == offset)?.1)));
            let Some((entry, record)) = found else {
                slot.state = RecordState::Archived;
                continue;
            };
            (slot.state, slot.lock) = (RecordState::Acquired, Some(lock));
            (slot.deliveries, cause) = (slot.deliveries + 1, slot.cause.or(cause));
            taken.push(ConsumerRecord {
                partition: self.key.partition.clone(),
                topic_id: self.key.topic_id,
                offset,
                batch_offset: entry.base_offset,
                leader_epoch: entry.epoch,
                record: record.clone(),
            });
        }
        let offsets: Vec<Offset> = taken[before..].iter().map(|record| record.offset).collect();
        for &offset in &offsets {
            let first_time = self.record_mut(offset).filter(|record| record.batch_size == 0);
            first_time.into_iter().for_each(|record| record.batch_size = offsets.len() as u32);
        }
        if !offsets.is_empty() {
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

    /// Moves the window past what the log no longer holds.
    fn pass_removed_records(&mut self, ctx: &mut Context, led: &Partition) {
        let Some((start, offset)) = self.start_offset.zip(self.next_available()) else { return };
        let (log, partition) = (led.log(ctx), self.key.partition.clone());
        let log_start = log.start_offset();
        let mut ahead = log.read(start, led.high_watermark).flat_map(|entry| entry.records());
        let first = ahead.find(|(at, _)| *at >= start).map_or(led.high_watermark, |(at, _)| at);
        drop(ahead);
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

    /// What a released record becomes.
    fn after_release(&self, deliveries: u16) -> RecordState {
        match u64::from(deliveries) >= self.settings.delivery_limit {
            true => RecordState::Archived,
            false => RecordState::Available,
        }
    }

    /// Adds the acknowledgement to `change`, which takes effect once it is written. Fails unless
    /// the session still holds the record's lock.
    pub(super) fn acknowledge(
        &mut self,
        session: ConnectionId,
        offset: Offset,
        how: AcknowledgeType,
        change: &mut ShareState,
    ) -> Result<(), Cause> {
        let record = self.record_mut(offset).ok_or(None)?;
        if record.is_changing || record.lock.is_none_or(|lock| lock.session != session) {
            return Err(record.cause);
        }
        record.is_changing = true;
        let deliveries = record.deliveries;
        let state = match how {
            AcknowledgeType::Accept => RecordState::Acknowledged,
            AcknowledgeType::Release => self.after_release(deliveries),
            AcknowledgeType::Reject => RecordState::Archived,
        };
        change.records.insert(offset, (deliveries, state));
        Ok(())
    }

    /// The records stay locked, as if nothing had been said.
    pub(super) fn roll_back(&mut self, change: &ShareState) {
        for &offset in change.records.keys() {
            self.record_mut(offset).into_iter().for_each(|record| record.is_changing = false);
        }
    }

    pub(super) fn on_acknowledged(&mut self, ctx: &mut Context, change: &ShareState) {
        self.note_releases(ctx, change, Release::Acknowledged);
        let done = change.records.iter().filter(|(_, (_, state))| state.is_final());
        let offsets = done.map(|(at, _)| *at).collect();
        self.observe(ctx, Progress::Settled { offsets, leader_epoch: self.leader_epoch });
        self.apply(ctx, change);
    }

    /// Takes back the locks of a session that has ended, or with none those that have expired.
    pub(super) fn release(
        &mut self,
        ctx: &mut Context,
        session: Option<ConnectionId>,
    ) -> ShareState {
        let mut change = self.change();
        for (offset, record) in (self.start_offset.unwrap_or(0)..).zip(&self.records) {
            let Some(lock) = record.lock.filter(|_| !record.is_changing) else { continue };
            if session.map_or(ctx.now() >= lock.countdown.until, |session| session == lock.session)
            {
                change
                    .records
                    .insert(offset, (record.deliveries, self.after_release(record.deliveries)));
            } else {
                ctx.wake_by(BrokerTimer::Share, lock.countdown.until);
            }
        }
        let expired = Release::LockExpired(self.settings.lock_duration);
        self.note_releases(ctx, &change, session.map_or(expired, |_| Release::SessionClosed));
        self.apply(ctx, &change);
        change
    }

    /// Notes each run of one member's records that goes back, or is given up on.
    fn note_releases(&mut self, ctx: &mut Context, change: &ShareState, reason: Release) {
        let mut released: Vec<_> = (change.records.iter())
            .filter_map(|(&offset, &outcome)| Some((offset, outcome, self.record(offset)?.lock?)))
            .collect();
        released.retain(|(_, (_, state), _)| *state != RecordState::Acknowledged);
        for run in released.chunk_by(|one, next| {
            (one.0 + 1, one.1, one.2.holder) == (next.0, next.1, next.2.holder)
        }) {
            let (offset, (deliveries, state), lock) = run[0];
            let event = GroupEvent::Released {
                partition: self.key.partition.clone(),
                offset,
                count: run.len() as u32,
                holder: lock.holder,
                reason,
                deliveries,
                is_archived: state.is_final(),
                is_at_limit: self.after_release(deliveries).is_final(),
            };
            let fault = ctx.blame_host(lock.holder, lock.countdown.since);
            let earlier = self.record(offset).and_then(|record| record.cause);
            let cause = ctx.note(event.of(&self.key.group), &[fault, earlier]);
            for &(offset, ..) in run {
                self.record_mut(offset).into_iter().for_each(|record| record.cause = cause);
            }
        }
    }

    /// Unlocks the changed records, and moves the window past those that are done with.
    fn apply(&mut self, ctx: &mut Context, change: &ShareState) {
        for (&offset, &(deliveries, state)) in change.records.iter() {
            if let Some(record) = self.record_mut(offset) {
                *record =
                    InFlightRecord { state, deliveries, lock: None, is_changing: false, ..*record };
            }
        }
        let Some(mut start) = self.start_offset else { return };
        while let Some(record) = self.records.pop_front_if(|record| record.state.is_final()) {
            if record.state == RecordState::Archived && record.deliveries > 0
                || record.deliveries > 1
            {
                self.observe(ctx, Progress::ShareRecordTroubled(start, record));
            }
            start += 1;
        }
        self.start_offset = Some(start);
        self.observe(ctx, Progress::ShareStartMoved(start));
    }
}
