//! What only `kafka-console-consumer.sh` does: it prints records, counts them and times out.

use std::collections::VecDeque;
use std::rc::Rc;

use super::ConsumerState;
use crate::kernel::Context;
use crate::log::Record;
use crate::protocol::ConsumerRecord;
use crate::specs::Printing;
use crate::timers::Timer;

impl Printing {
    /// Seeks to the tool's `--offset`, if it has one, and starts its timeout.
    pub(super) fn start(mut self, ctx: &Context, consumer: &mut ConsumerState) -> Self {
        if let Some(offset) = self.offset {
            for position in consumer.positions.values_mut() {
                position.seek(offset);
            }
        }
        self.last_record_at = ctx.now();
        self.limit_poll(consumer);
        self
    }

    /// `polled` are the records that follow it, which the tool gives back if its formatter throws.
    pub(super) fn print(
        &mut self,
        ctx: &mut Context,
        consumer: &mut ConsumerState,
        it: ConsumerRecord,
        polled: &mut VecDeque<ConsumerRecord>,
    ) {
        if !self.can_format(&it.record) {
            self.left = Some(0);
            for unprinted in polled.drain(..).rev() {
                if let Some(position) = consumer.positions.get_mut(&unprinted.partition) {
                    (position.offset, position.epoch) = (unprinted.offset, None);
                }
            }
        }
        ctx.disk.printed.push(it);
        self.left = self.left.map(|left| left.saturating_sub(1));
        self.last_record_at = ctx.now();
        self.limit_poll(consumer);
    }

    fn can_format(&self, record: &Record) -> bool {
        self.deserializers.iter().all(|&(part, deserializer)| {
            deserializer
                .reads(record.bytes_of(part).as_deref().unwrap_or(self.null_literal.as_bytes()))
        })
    }

    /// Polls no more records than are left to print, so that the commit covers only those. Kafka's
    /// tool gets the same effect by seeking back over what it polled and did not print.
    fn limit_poll(&self, consumer: &mut ConsumerState) {
        if let Some(left) = self.left.filter(|left| *left < consumer.settings.max_poll_records) {
            Rc::make_mut(&mut consumer.settings).max_poll_records = left.max(1);
        }
    }

    /// Whether `--timeout-ms` has passed without a record. If not, this sets a timer for it.
    pub(super) fn has_timed_out(&self, ctx: &mut Context) -> bool {
        let Some(timeout) = self.timeout else { return false };
        let deadline = self.last_record_at.saturating_add(timeout);
        if ctx.now() < deadline {
            ctx.wake_by(Timer::Application, deadline);
        }
        ctx.now() >= deadline
    }
}
