//! One group's window on one partition, in the leader's memory: which records are locked by whom.

use std::collections::VecDeque;
use std::rc::Rc;

use crate::channels::ConnectionId;
use crate::config::GroupSettings;
use crate::ids::{Cause, LeaderEpoch, Offset};
use crate::internal_topics::{RecordState, ShareKey, ShareState};
use crate::kernel::Context;
use crate::notes::{GroupEvent, Release};
use crate::observations::Progress;
use crate::protocol::{AcknowledgeType, OffsetSpec, offset_reset_policy};
use crate::record_locks::{InFlightBatch, InFlightRecord};
use crate::roles::replica::Partition;
use crate::sabotage::BrokenRule;
use crate::time::Millis;
use crate::timers::BrokerTimer;

/// The records of one partition that one share group has in flight.
#[derive(Clone, Debug, Hash)]
pub struct SharePartition {
    pub(crate) key: ShareKey,
    pub settings: Rc<GroupSettings>,
    /// Every record below this offset is finished with. None while the state is being read.
    pub(crate) start_offset: Option<Offset>,
    /// The state of each offset from the start offset on.
    pub(crate) records: VecDeque<InFlightRecord>,
    pub(super) leader_epoch: LeaderEpoch,
    /// Numbers this load of the state, so that answers meant for an earlier load can be ignored.
    pub(super) load: u32,
    state_epoch: Millis,
}

impl SharePartition {
    pub(super) fn new(
        key: ShareKey,
        settings: Rc<GroupSettings>,
        leader_epoch: LeaderEpoch,
        load: u32,
    ) -> Self {
        let records = VecDeque::new();
        Self { key, settings, start_offset: None, records, leader_epoch, load, state_epoch: 0 }
    }

    pub fn record(&self, offset: Offset) -> Option<&InFlightRecord> {
        self.records.get(usize::try_from(offset - self.start_offset?).ok()?)
    }

    pub(super) fn record_mut(&mut self, offset: Offset) -> Option<&mut InFlightRecord> {
        self.records.get_mut(usize::try_from(offset - self.start_offset?).ok()?)
    }

    pub(super) fn observe(&self, ctx: &mut Context, step: Progress) {
        ctx.observe(step.of(&self.key.group, &self.key.partition, self.key.topic_id));
    }

    /// An empty change under the current epochs and start offset, for the caller to add records to.
    pub(super) fn change(&self) -> ShareState {
        let &Self { state_epoch, leader_epoch, start_offset, .. } = self;
        ShareState { state_epoch, leader_epoch, start_offset, ..ShareState::default() }
    }

    /// Adopts the stored state. If it has no start offset yet, `share.auto.offset.reset` decides.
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
                let mut records = log.distinct_records(log.start_offset()..end);
                records.find(|(_, record)| record.timestamp >= time).map_or(end, |(at, _)| at)
            }
            _ => end,
        });
        let (partition, reset) = (self.key.partition.clone(), state.start_offset.is_none());
        let loaded = GroupEvent::ShareStateLoaded { partition, start, reset };
        let failover = led.state.leader_cause.filter(|_| self.leader_epoch > LeaderEpoch::INITIAL);
        let cause = ctx.note(loaded.of(&self.key.group), &[failover]);
        self.observe(ctx, Progress::Positioned { offset: start, cause });
        (self.start_offset, self.state_epoch) = (Some(start), state.state_epoch);
        let known = state.records.keys().last().map_or(0, |last| last + 1 - start);
        let batch = Some(InFlightBatch { first_offset: start, size: known as u32 });
        let blank = InFlightRecord { batch, cause, ..Default::default() };
        self.records.resize(known as usize, blank);
        self.apply(ctx, &state);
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

    /// Undoes acknowledgements that were refused or not stored. Their records stay locked.
    pub(super) fn roll_back(&mut self, change: &ShareState) {
        for &offset in change.records.keys() {
            self.record_mut(offset).into_iter().for_each(|record| record.is_changing = false);
        }
    }

    /// Applies acknowledgements that the share coordinator has stored.
    pub(super) fn on_acknowledged(&mut self, ctx: &mut Context, change: &ShareState) {
        self.note_releases(ctx, change, Release::Acknowledged);
        let done = change.records.iter().filter(|(_, (_, state))| state.is_final());
        let offsets = done.map(|(at, _)| *at).collect();
        self.observe(ctx, Progress::Settled { offsets, leader_epoch: self.leader_epoch });
        self.apply(ctx, change);
    }

    /// Releases the locks of a session that has ended or, given None, the locks that have expired.
    /// Returns the change to store. `is_awaited` says that a fetch is parked for this partition.
    pub(super) fn release(
        &mut self,
        ctx: &mut Context,
        session: Option<ConnectionId>,
        is_awaited: bool,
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
        if session.is_none() && is_awaited {
            self.keep_first_expiry(ctx, &mut change);
        }
        let expired = Release::LockExpired(self.settings.lock_duration);
        self.note_releases(ctx, &change, session.map_or(expired, |_| Release::SessionClosed));
        self.apply(ctx, &change);
        change
    }

    /// Kafka has a timer for each batch that is locked whole, and for each record of any other. A
    /// parked fetch is answered after the first of them, so the rest are left for the next turn.
    fn keep_first_expiry(&self, ctx: &mut Context, change: &mut ShareState) {
        let Some(&first) = change.records.keys().next() else { return };
        let batch_of = |offset| self.record(offset).and_then(|record| record.batch);
        let batch = batch_of(first);
        let expired = change.records.keys().filter(|&&offset| batch_of(offset) == batch).count();
        let is_whole = batch.is_some_and(|batch| batch.size as usize == expired);
        change
            .records
            .retain(|&offset, _| offset == first || is_whole && batch_of(offset) == batch);
        ctx.wake_by(BrokerTimer::Share, ctx.now());
    }

    /// Notes each run of consecutive records that one member held, and that is now released or
    /// archived.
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
    pub(super) fn apply(&mut self, ctx: &mut Context, change: &ShareState) {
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
                self.observe(ctx, Progress::ShareRecordRedeliveredOrArchived(start, record));
            }
            start += 1;
        }
        self.start_offset = Some(start);
        self.observe(ctx, Progress::ShareStartMoved(start));
    }
}
