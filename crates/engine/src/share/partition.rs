//! One group's window on one partition, in the leader's memory: which records are locked by whom.

use std::collections::VecDeque;
use std::rc::Rc;

use crate::audit::Progress;
use crate::broker::{BrokerTimer, Partition};
use crate::client::consumer::offset_reset_policy;
use crate::config::GroupSettings;
use crate::group::{GroupEvent, Release};
use crate::protocol::{AcknowledgeType, OffsetSpec, RecordState, ShareKey, ShareState};
use crate::sim::{BrokenRule, Cause, ConnectionId, Context, Countdown, HostId};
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
    /// None until it is first acquired.
    pub(super) batch: Option<InFlightBatch>,
}

/// Records that were first acquired together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct InFlightBatch {
    pub first_offset: Offset,
    pub size: u32,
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

    pub(super) fn record_mut(&mut self, offset: Offset) -> Option<&mut InFlightRecord> {
        self.records.get_mut(usize::try_from(offset - self.start_offset?).ok()?)
    }

    pub(super) fn observe(&self, ctx: &mut Context, step: Progress) {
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
                self.observe(ctx, Progress::ShareRecordTroubled(start, record));
            }
            start += 1;
        }
        self.start_offset = Some(start);
        self.observe(ctx, Progress::ShareStartMoved(start));
    }
}
