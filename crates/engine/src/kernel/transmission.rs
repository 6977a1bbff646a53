//! Takes packets from a sender's queue on to the network, as fast as the links let it, and sends
//! again what a cut has swallowed.

use super::connection::{Connection, Direction, Packet, PipeId, Stage};
use super::network::DIRECTIONS;
use super::queue::EventQueue;
use super::retransmission::{self, ORPHAN_LIFETIME_MS};
use super::{Event, Network, Payload};
use crate::channels::ConnectionId;
use crate::ids::{HostId, NoteId};
use crate::time::Millis;

impl Network {
    /// Sends what is queued in the pipe. A packet without records takes no time on a link, but
    /// waits for those before it.
    pub(crate) fn transmit(&mut self, queue: &mut EventQueue, pipe: PipeId) {
        self.send_next(queue, pipe);
        self.end_transfers(queue);
    }

    fn send_next(&mut self, queue: &mut EventQueue, pipe @ (id, direction): PipeId) {
        let Some(connection) = self.get(id) else { return };
        let stall = &mut connection.stalls[direction as usize];
        if connection.cut || stall.is_some_and(|stall| queue.now < stall.resend_at) {
            return;
        }
        *stall = None;
        let (ends @ (from, to), delay) = (connection.ends(direction), connection.delay);
        let packets = connection.pipe(direction);
        let first = packets.partition_point(|packet| packet.stage >= Stage::Sent);
        let mut due = first.checked_sub(1).map_or(0, |last| packets[last].due);
        for packet in packets.range_mut(first..) {
            if packet.stage == Stage::Sending {
                return;
            }
            if packet.unsent_bytes > 0 && from != to {
                packet.stage = Stage::Sending;
                let bytes = packet.unsent_bytes;
                return self.bandwidth.begin(queue.now, pipe, ends, bytes);
            }
            due = due.max(queue.now + delay + packet.jitter);
            (packet.stage, packet.due) = (Stage::Sent, due);
            queue.schedule(due, Event::Packet(id, direction));
        }
    }

    /// Lets the packets go whose last byte leaves in this millisecond, and queues an event for the
    /// next one.
    pub(crate) fn end_transfers(&mut self, queue: &mut EventQueue) {
        while let Some(end) = self.bandwidth.next_end() {
            if end > queue.now {
                if end < self.transfers_due_at || self.transfers_due_at <= queue.now {
                    self.transfers_due_at = end;
                    queue.schedule(end, Event::Transfers);
                }
                return;
            }
            let Some(pipe) = self.bandwidth.end_next() else { return };
            self.requeue(pipe, 0);
            self.send_next(queue, pipe);
        }
    }

    /// Takes the pipe's transfer off the links, and leaves the rest of its packet in the queue.
    pub(super) fn suspend(&mut self, now: Millis, pipe: PipeId) {
        if let Some(unsent_bytes) = self.bandwidth.stop(now, pipe) {
            self.requeue(pipe, unsent_bytes);
        }
    }

    fn requeue(&mut self, (id, direction): PipeId, unsent_bytes: u64) {
        let mut packets = self.get(id).into_iter().flat_map(|open| open.pipe(direction));
        if let Some(packet) = packets.find(|packet| packet.stage == Stage::Sending) {
            (packet.stage, packet.unsent_bytes) = (Stage::Queued, unsent_bytes);
        }
    }

    /// If the connection is about to time out in mid-transfer, for the first time between its
    /// hosts: the client, the server and the size of the message.
    pub(crate) fn first_overdue_transfer(
        &mut self,
        now: Millis,
        id: ConnectionId,
    ) -> Option<(HostId, HostId, u64)> {
        let connection =
            self.get(id).filter(|open| open.answer_deadline().is_some_and(|at| at <= now))?;
        let sending = connection.pipes.iter().flatten().find(|it| it.stage == Stage::Sending)?;
        let (client, server, bytes) =
            (connection.client, connection.server, sending.payload.record_bytes());
        self.overdue_transfers.insert((client, server)).then_some((client, server, bytes))
    }

    /// Narrows the host's link to a speed because of an action, or with none widens it again.
    pub(crate) fn limit(
        &mut self,
        queue: &mut EventQueue,
        host: HostId,
        limit: Option<(u64, NoteId)>,
    ) {
        let new = limit.map(|(speed, note)| (speed, Some(note)));
        let former = self.bandwidth.set_limit(queue.now, host, new);
        self.overdue_transfers.retain(|&(client, server)| client != host && server != host);
        self.faults.end_strain(queue.now, host, None, former);
        if let Some((_, note)) = limit {
            self.faults.begin_strain(host, None, note);
        }
        self.end_transfers(queue);
    }

    /// Applies a change of faults to the open connections.
    pub(crate) fn refresh_links(&mut self, queue: &mut EventQueue) {
        let (now, longest_wait) = (queue.now, self.retransmit_wait);
        for id in self.connection_ids(None) {
            let Some((client, server)) = self.get(id).map(|open| (open.client, open.server)) else {
                continue;
            };
            let (cut, delay) = self.link(client, server);
            let Some(connection) = self.get(id) else { continue };
            connection.delay = delay;
            match (std::mem::replace(&mut connection.cut, cut), cut) {
                (false, true) => {
                    connection.cut_at = now;
                    DIRECTIONS.into_iter().for_each(|direction| self.suspend(now, (id, direction)));
                }
                (true, false) => {
                    for direction in DIRECTIONS {
                        if let Some(at) = connection.plan_resending(direction, now, longest_wait) {
                            queue.schedule(at, Event::Retransmission(id, direction));
                        }
                    }
                }
                _ => {}
            }
        }
        self.end_transfers(queue);
    }
}

/// A pipe that has lost data, and sends nothing until its next retransmission.
#[derive(Clone, Copy, Debug, Hash)]
pub(super) struct Stall {
    lost_at: Millis,
    pub resend_at: Millis,
}

impl Connection {
    /// Once a cut has healed, puts what it swallowed back in the queue. Returns when that is sent
    /// again, if there is anything.
    fn plan_resending(
        &mut self,
        direction: Direction,
        now: Millis,
        longest_wait: Option<Millis>,
    ) -> Option<Millis> {
        let is_lost = |packet: &Packet| packet.stage < Stage::Arrived;
        let first = self.pipes[direction as usize].iter().find(|packet| is_lost(packet))?;
        let earlier = self.stalls[direction as usize].map(|stall| stall.lost_at);
        let lost_at = earlier.unwrap_or(self.cut_at.max(first.sent_at));
        let resend_at = match (longest_wait, &first.payload) {
            (Some(longest), _) => now + self.jitter.below(longest + 1),
            (None, Payload::Connect | Payload::Accept) => {
                retransmission::of_handshake(lost_at, now)
            }
            (None, _) => retransmission::of_data(lost_at, 2 * self.delay, now),
        };
        self.stalls[direction as usize] = Some(Stall { lost_at, resend_at });
        if !self.is_open(direction) && resend_at > lost_at + ORPHAN_LIFETIME_MS {
            self.pipe(direction).retain(Packet::outlives_its_sender);
        }
        for packet in self.pipe(direction).iter_mut().filter(|packet| is_lost(packet)) {
            (packet.stage, packet.sent_at) = (Stage::Queued, resend_at);
        }
        Some(resend_at)
    }
}
