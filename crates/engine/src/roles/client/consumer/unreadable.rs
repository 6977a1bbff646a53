//! Records that a deserializer cannot read, known as poison pills.
//!
//! `poll` first returns the records before such a one, and the next call throws
//! `RecordDeserializationException`. The position stays where it is, so every later call throws
//! too, and so does the first of a restarted consumer. Meanwhile the other partitions' records wait
//! behind it. Only a `seek` gets past it (KIP-334), or a reset of the group's offsets.
//!
//! A share consumer has no position. It releases the record and goes on with the next, and the
//! leader archives the record once it has been delivered often enough.

use std::ops::RangeInclusive;

use super::{Activity, ConsumerApplication, ConsumerState};
use crate::config::ConsumerSettings;
use crate::errors::ClientError;
use crate::ids::{Cause, Offset, TopicPartition};
use crate::kernel::Context;
use crate::log::{Record, RecordPart};
use crate::notes::{Exit, GroupEvent, Unreadable};
use crate::observations::Progress;
use crate::protocol::AcknowledgeType;
use crate::specs::OnUnreadable;
use crate::time::{Countdown, Millis};
use crate::timers::Timer;

const EXCEPTION: ClientError = ClientError::Exception("RecordDeserializationException");
/// How long an application sleeps before it polls again. One that did not would stop the clock.
const RETRY_PAUSE_MS: Millis = 1_000;

/// What `poll` throws.
#[derive(Clone, Debug, Hash)]
pub(super) enum PollException {
    Unreadable(Box<Unreadable>),
    Other(ClientError, Cause),
}

/// Offsets in a row that could not be read, and the one note that tells of them.
#[derive(Clone, Debug, Hash)]
pub(super) struct UnreadableRun {
    offsets: RangeInclusive<Offset>,
    note: Cause,
}

/// Deserializes a record's key and then its value. Returns the exception, if one of them throws.
pub(super) fn find_unreadable(
    settings: &ConsumerSettings,
    partition: &TopicPartition,
    offset: Offset,
    record: &Record,
) -> Option<Box<Unreadable>> {
    let parts = [
        (RecordPart::Key, settings.key_deserializer),
        (RecordPart::Value, settings.value_deserializer),
    ];
    let (part, deserializer) =
        parts.into_iter().find(|&(part, by)| !record.is_readable(part, by))?;
    let (partition, length) = (partition.clone(), record.length_of(part));
    Some(Box::new(Unreadable { partition, offset, record: record.id, part, length, deserializer }))
}

impl ConsumerState {
    /// Notes the record, unless a note covers it or the one before it. Returns that note.
    fn note_unreadable(
        &mut self,
        ctx: &mut Context,
        record: &Unreadable,
        reaction: OnUnreadable,
    ) -> Cause {
        let offset = record.offset;
        let position = self.positions.get_mut(&record.partition);
        let latest = position.map(|position| &mut position.unreadable);
        if let Some(Some(UnreadableRun { offsets, note })) = latest
            && (*offsets.start()..=offsets.end() + 1).contains(&offset)
        {
            *offsets = *offsets.start()..=offset.max(*offsets.end());
            return *note;
        }
        let note = self.note(ctx, GroupEvent::Unreadable(Box::new(record.clone()), reaction), None);
        if let Some(position) = self.positions.get_mut(&record.partition) {
            position.unreadable = Some(UnreadableRun { offsets: offset..=offset, note });
        }
        note
    }
}

impl ConsumerApplication {
    /// Does what the application's `catch` block does, if it has one.
    pub(super) fn on_unreadable(&mut self, ctx: &mut Context, record: &Unreadable) {
        let reaction = self.spec.on_unreadable;
        let cause = self.consumer.state.note_unreadable(ctx, record, reaction);
        self.observe_exception(ctx, EXCEPTION, cause);
        let (partition, offset) = (record.partition.clone(), record.offset);
        // A share consumer releases the record, unless the application says otherwise.
        let is_skipped = reaction == OnUnreadable::Skip;
        let how = if is_skipped { AcknowledgeType::Reject } else { AcknowledgeType::Release };
        self.consumer.acknowledge(partition.clone(), offset, how);
        match reaction {
            OnUnreadable::Exit => self.close(ctx, Exit::PollThrew, cause),
            OnUnreadable::Retry => {
                let state = &mut self.consumer.state;
                state.poll_timer =
                    Some(Countdown::new(ctx.now(), state.settings.max_poll_interval));
                self.activity = Activity::Sleeping(Countdown::new(ctx.now(), RETRY_PAUSE_MS));
            }
            OnUnreadable::Skip => self.seek_past(ctx, &partition, offset, cause),
        }
        self.is_at_unreadable = !is_skipped;
    }

    fn seek_past(
        &mut self,
        ctx: &mut Context,
        partition: &TopicPartition,
        offset: Offset,
        cause: Cause,
    ) {
        let state = &mut self.consumer.state;
        let is_share = state.is_share();
        if let Some(position) = state.positions.get_mut(partition).filter(|_| !is_share) {
            // What was fetched from the old position is of no use now, and is fetched again.
            (position.offset, position.epoch) = (offset + 1, None);
            let passed = Progress::PassedOver { offset, cause };
            ctx.observe(passed.of(&state.settings.group, partition, position.topic_id));
        }
    }

    /// Goes back to polling once the pause after an exception is over.
    pub(super) fn sleep(&mut self, ctx: &mut Context, pause: Countdown) {
        if ctx.now() < pause.until {
            ctx.wake_by(Timer::Application, pause.until);
        } else {
            (self.activity, self.is_at_unreadable) = (Activity::Polling, false);
        }
    }
}
