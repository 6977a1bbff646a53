//! librdkafka's offset store: what it commits, and the background thread that commits it.
//!
//! The Java consumer commits its position only inside `poll`, when the application is done with
//! what the last `poll` returned. librdkafka stores a record's offset as it hands the record over,
//! and commits on a timer whatever the application is doing. So a crash can skip a record that Java
//! would repeat. With `enable.auto.offset.store=false`, the application stores it after the work.
//! That is safe with one handler. With several, a fast record's offset can pass a slow record.

use std::rc::Rc;

use super::commits::CommitKind;
use super::{ConsumerApplication, ConsumerState};
use crate::ids::{LeaderEpoch, Offset, TopicPartition};
use crate::internal_topics::{CommittedOffset, Offsets};
use crate::kernel::Context;
use crate::notes::GroupEvent;
use crate::observations::Progress;
use crate::specs::CommitStyle;
use crate::time::Millis;

/// The offsets themselves are in the positions, so that they go when their partitions do.
#[derive(Clone, Debug, Hash)]
pub(super) struct OffsetStore {
    /// `enable.auto.offset.store`
    pub is_automatic: bool,
    /// The timer runs from the consumer's start, and no rebalance restarts it.
    pub ticks_at: Millis,
    /// The offsets of a commit that has just begun, until they are compared with the work in hand.
    pub latest_commit: Option<Offsets>,
}

impl ConsumerState {
    /// `rd_kafka_offsets_store`. It does nothing for a partition that has been given up.
    pub(super) fn store_offset(&mut self, of: &TopicPartition, next: Offset, epoch: LeaderEpoch) {
        if let Some(position) = self.positions.get_mut(of) {
            position.stored = Some((next, epoch));
        }
    }

    /// Only what has been stored since the last commit. So a consumer that has read nothing commits
    /// nothing, where Java would commit the position that `auto.offset.reset` gave it.
    pub(super) fn stored_offsets(&self, ctx: &Context) -> Offsets {
        let stored = self.positions.iter().filter_map(|(partition, position)| {
            let (offset, epoch) = position.stored?;
            let committed = CommittedOffset {
                offset,
                leader_epoch: Some(epoch),
                at: ctx.now(),
                metadata: None,
            };
            Some((partition.clone(), committed))
        });
        Rc::new(stored.collect())
    }

    pub(super) fn forget_stored(&mut self, committed: &Offsets) {
        for (partition, committed) in committed.iter() {
            if let Some(position) = self.positions.get_mut(partition) {
                position.stored.take_if(|(offset, _)| *offset == committed.offset);
            }
        }
    }

    /// Commits the stored offsets every `auto.commit.interval.ms`. A member does so only while it
    /// is steady, so not from when it hears of a rebalance until it has acted on it.
    pub(super) fn commit_on_timer(&mut self, ctx: &mut Context, is_steady: bool) {
        let interval = self.settings.auto_commit_interval;
        let is_on = self.auto_commits() && interval > 0 && self.closing.is_none();
        let Some(store) = self.offset_store.as_mut().filter(|_| is_on) else { return };
        let is_due = ctx.now() >= store.ticks_at;
        if is_due {
            store.ticks_at = ctx.now() + interval;
        }
        self.network.wake_by(ctx, store.ticks_at);
        if is_due && (is_steady || !self.is_subscribed()) {
            self.commit(ctx, CommitKind::Auto, self.stored_offsets(ctx), None);
        }
    }
}

impl ConsumerApplication {
    /// Notes each partition in which the latest commit passes a record that is not finished. This
    /// changes nothing that the consumer does. It lets Why explain a record that is skipped.
    pub(super) fn note_commit_ahead_of_work(&mut self, ctx: &mut Context) {
        let state = &mut self.consumer.state;
        let Some(store) = &mut state.offset_store else { return };
        let (Some(offsets), is_automatic) = (store.latest_commit.take(), store.is_automatic) else {
            return;
        };
        // With these styles it is the application that chose to be ahead, and not the store.
        if matches!(self.spec.commit, CommitStyle::Before | CommitStyle::LastRecord) {
            return;
        }
        for (partition, &CommittedOffset { offset, .. }) in offsets.iter() {
            let mut unfinished = self.handlers.unfinished();
            if let Some(passed) =
                unfinished.find(|it| it.partition == *partition && it.offset < offset)
            {
                let cause = state.note(ctx, GroupEvent::CommitsAheadOfWork { is_automatic }, None);
                let ahead = Progress::CommitsAhead { offset, cause };
                ctx.observe(ahead.of(&state.settings.group, partition, passed.topic_id));
            }
        }
    }
}
