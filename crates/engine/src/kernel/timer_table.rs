//! One process's running timers, and their events in the queue.

use super::Event;
use super::queue::EventQueue;
use crate::collections::SortedMap;
use crate::ids::HostId;
use crate::time::{Countdown, Millis};
use crate::timers::Timer;

#[derive(Clone, Debug, Hash)]
struct Slot {
    /// `None` once the timer is cancelled. Its event stays in the queue, and then does nothing.
    countdown: Option<Countdown>,
    /// When this timer's next event is due. A timer that is put off keeps that event, which queues
    /// another when it comes, so a timer that is reset often does not fill the queue.
    queued_at: Millis,
}

#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct TimerTable(SortedMap<Timer, Slot>);

impl TimerTable {
    pub(crate) fn set(
        &mut self,
        queue: &mut EventQueue,
        host: HostId,
        timer: Timer,
        delay: Millis,
    ) {
        // Never zero, so that no setting can stop the clock.
        let countdown = Countdown::new(queue.now, delay.max(1));
        let slot =
            self.0.get_or_insert_with(timer, || Slot { countdown: None, queued_at: Millis::MAX });
        slot.countdown = Some(countdown);
        if countdown.until < slot.queued_at {
            slot.queued_at = countdown.until;
            queue.schedule(countdown.until, Event::Timer(host, timer));
        }
    }

    pub(crate) fn cancel(&mut self, timer: Timer) {
        if let Some(slot) = self.0.get_mut(&timer) {
            slot.countdown = None;
        }
    }

    pub(crate) fn get(&self, timer: Timer) -> Option<Countdown> {
        self.0.get(&timer)?.countdown
    }

    /// Handles the timer's event, and tells whether the timer has run out.
    pub(crate) fn expire(&mut self, queue: &mut EventQueue, host: HostId, timer: Timer) -> bool {
        let Some(slot) = self.0.get_mut(&timer).filter(|slot| slot.queued_at <= queue.now) else {
            return false;
        };
        match slot.countdown {
            Some(countdown) if countdown.until > queue.now => {
                slot.queued_at = countdown.until;
                queue.schedule(countdown.until, Event::Timer(host, timer));
                false
            }
            countdown => {
                self.0.remove(&timer);
                countdown.is_some()
            }
        }
    }

    /// Queues again the events that passed while the process was paused.
    pub(crate) fn requeue_overdue(&self, queue: &mut EventQueue, host: HostId) {
        for (&timer, slot) in self.0.iter() {
            if slot.queued_at <= queue.now {
                queue.schedule(queue.now, Event::Timer(host, timer));
            }
        }
    }
}
