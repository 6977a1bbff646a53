//! The clock and the events that are due later.

use std::cmp::Ordering;
use std::collections::{BinaryHeap, VecDeque};
use std::hash::{Hash, Hasher};

use super::connection::Direction;
use crate::channels::ConnectionId;
use crate::ids::HostId;
use crate::time::Millis;
use crate::timers::Timer;

/// Something that the world must look at when its time comes.
#[derive(Clone, Debug, Hash)]
pub(crate) enum Event {
    /// A host's timer may have run out.
    Timer(HostId, Timer),
    /// A packet may be ready to read in this direction.
    Packet(ConnectionId, Direction),
    /// One of the connection's deadlines may have passed.
    Timeout(ConnectionId),
    /// A packet's last byte may have left its sender's link.
    Transfers,
    /// TCP sends again what a cut swallowed.
    Retransmission(ConnectionId, Direction),
}

#[derive(Clone, Debug)]
struct Scheduled {
    at: Millis,
    /// Events that are due at the same time run in the order in which they were scheduled.
    order: u64,
    event: Event,
}

impl Scheduled {
    /// `(at, order)` as one number, which the heap compares without a branch.
    fn rank(&self) -> u128 {
        u128::from(self.at) << 64 | u128::from(self.order)
    }
}

impl Ord for Scheduled {
    fn cmp(&self, other: &Self) -> Ordering {
        // Reversed, because `BinaryHeap` pops the greatest and the earliest must come first.
        other.rank().cmp(&self.rank())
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

/// The events to come, earliest first. Time passes by jumping from one to the next.
#[derive(Clone, Debug, Default)]
pub(crate) struct EventQueue {
    pub now: Millis,
    /// How many events were ever scheduled.
    scheduled: u64,
    /// The events that were scheduled one millisecond ahead, as most packets are. The clock never
    /// goes back, so they are in order as they come, and skip the cost of the heap.
    imminent: VecDeque<Scheduled>,
    heap: BinaryHeap<Scheduled>,
}

impl Hash for EventQueue {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let due = self.imminent.iter().chain(&self.heap).map(|it| (it.at, it.order, &it.event));
        (self.now, self.scheduled, due.collect::<Vec<_>>()).hash(hasher);
    }
}

impl EventQueue {
    pub(crate) fn schedule(&mut self, at: Millis, event: Event) {
        self.scheduled += 1;
        let scheduled = Scheduled { at: at.max(self.now), order: self.scheduled, event };
        if at == self.now + 1 {
            self.imminent.push_back(scheduled)
        } else {
            self.heap.push(scheduled)
        }
    }

    /// How many events have come due so far.
    pub(crate) fn handled(&self) -> u64 {
        self.scheduled - (self.imminent.len() + self.heap.len()) as u64
    }

    pub(crate) fn next_at(&self) -> Option<Millis> {
        self.imminent.front().max(self.heap.peek()).map(|next| next.at)
    }

    /// Takes the earliest event, and moves the clock to it.
    pub(crate) fn pop(&mut self) -> Option<Event> {
        let is_imminent = self.imminent.front() > self.heap.peek();
        let next = if is_imminent { self.imminent.pop_front() } else { self.heap.pop() }?;
        self.now = next.at;
        Some(next.event)
    }
}
