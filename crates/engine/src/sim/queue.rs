//! The clock and the events that are due later.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use super::connection::{ConnectionId, Direction};
use super::{HostId, Timer};
use crate::types::Millis;

#[derive(Clone, Debug)]
pub(super) enum Event {
    Timer(HostId, Timer),
    Packet(ConnectionId, Direction),
    Timeout(ConnectionId),
}

#[derive(Clone, Debug)]
struct Scheduled {
    at: Millis,
    /// Breaks ties first come, first served.
    order: u64,
    event: Event,
}

impl Ord for Scheduled {
    fn cmp(&self, other: &Self) -> Ordering {
        (other.at, other.order).cmp(&(self.at, self.order))
    }
}

impl PartialOrd for Scheduled {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Scheduled {
    fn eq(&self, other: &Self) -> bool {
        self.order == other.order
    }
}

impl Eq for Scheduled {}

#[derive(Clone, Debug, Default)]
pub(super) struct Queue {
    pub now: Millis,
    scheduled: u64,
    heap: BinaryHeap<Scheduled>,
}

impl Queue {
    pub fn schedule(&mut self, at: Millis, event: Event) {
        self.scheduled += 1;
        self.heap.push(Scheduled { at: at.max(self.now), order: self.scheduled, event });
    }

    /// How many events have come due so far.
    pub fn handled(&self) -> u64 {
        self.scheduled - self.heap.len() as u64
    }

    pub fn next_at(&self) -> Option<Millis> {
        self.heap.peek().map(|next| next.at)
    }

    pub fn pop(&mut self) -> Option<Event> {
        let next = self.heap.pop()?;
        self.now = next.at;
        Some(next.event)
    }
}
