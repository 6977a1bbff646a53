//! The work that an application does on its records, one at a time or several at once.

use std::collections::VecDeque;

use crate::kernel::Context;
use crate::protocol::ConsumerRecord;
use crate::time::{Countdown, Millis};
use crate::timers::Timer;

/// The records that `poll` has returned, and that the application has not finished.
#[derive(Clone, Debug, Default, Hash)]
pub struct Handlers {
    /// How long a record takes, unless its value says otherwise.
    pub work: Millis,
    pub(crate) waiting: VecDeque<ConsumerRecord>,
    pub(crate) running: Vec<(ConsumerRecord, Countdown)>,
}

impl Handlers {
    pub fn unfinished(&self) -> impl Iterator<Item = &ConsumerRecord> {
        self.running.iter().map(|(record, _)| record).chain(&self.waiting)
    }

    pub(super) fn len(&self) -> u64 {
        (self.running.len() + self.waiting.len()) as u64
    }

    /// Keeps `threads` busy, and returns a record whose work has ended.
    pub(super) fn next_finished(
        &mut self,
        ctx: &mut Context,
        threads: u32,
    ) -> Option<ConsumerRecord> {
        while self.running.len() < threads as usize
            && let Some(record) = self.waiting.pop_front()
        {
            let work = record.record.value.as_deref().and_then(stated_work).unwrap_or(self.work);
            let countdown = Countdown::new(ctx.now(), work * Millis::from(record.count));
            self.running.push((record, countdown));
        }
        let (first, (_, work)) =
            self.running.iter().enumerate().min_by_key(|(_, (_, work))| work.until)?;
        if ctx.now() < work.until {
            ctx.wake_by(Timer::Application, work.until);
            return None;
        }
        Some(self.running.remove(first).0)
    }
}

/// A value such as `work:30s` makes one record slow.
fn stated_work(value: &str) -> Option<Millis> {
    let seconds: u32 = value.strip_prefix("work:")?.strip_suffix('s')?.parse().ok()?;
    Some(Millis::from(seconds) * 1_000)
}
