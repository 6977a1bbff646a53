//! One direction of a link. Its connections take turns, a packet each, and none is dropped.

use std::collections::VecDeque;
use std::sync::mpsc::Receiver;
use std::thread;
use std::time::{Duration, Instant};

use super::packet::Packet;

/// A queue for each connection that has packets waiting, in the order of their turns.
#[derive(Default)]
struct Turns(VecDeque<VecDeque<Packet>>);

impl Turns {
    fn push(&mut self, packet: Packet) {
        match self.0.iter_mut().find(|queue| queue[0].connection == packet.connection) {
            Some(queue) => queue.push_back(packet),
            None => self.0.push_back([packet].into()),
        }
    }

    fn pop(&mut self) -> Option<Packet> {
        let mut queue = self.0.pop_front()?;
        let packet = queue.pop_front();
        if !queue.is_empty() {
            self.0.push_back(queue);
        }
        packet
    }
}

/// Passes the packets on at `speed` bytes a second. Only their payloads count, as in the model.
pub fn pace(packets: &Receiver<Packet>, speed: impl Fn() -> Option<u64>, onward: impl Fn(Packet)) {
    let mut turns = Turns::default();
    while let Ok(first) = packets.recv() {
        turns.push(first);
        // Counted from the start of the busy spell, so that oversleeping does not add up.
        let mut sent_at = Instant::now();
        while let Some(packet) = turns.pop() {
            if let Some(speed) = speed() {
                sent_at += Duration::from_secs_f64(packet.payload().len() as f64 / speed as f64);
                thread::sleep(sent_at.saturating_duration_since(Instant::now()));
            }
            onward(packet);
            packets.try_iter().for_each(|packet| turns.push(packet));
        }
    }
}
