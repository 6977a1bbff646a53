//! Keeps single requests back, as a proxy on the way might, so that a user can stage a race.
//!
//! TCP delivers in order, so whatever follows a held request on its connection waits too. If the
//! client gives up and closes the connection, the request is still delivered on its release.

use super::connection::{Direction, PipeId, Stage};
use super::queue::EventQueue;
use super::{Event, Network, Payload};
use crate::ids::{HostId, NoteId};

/// An order to keep back one request of this kind from one host to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Hold {
    pub from: HostId,
    pub to: HostId,
    /// Kafka's name for the request.
    pub request: &'static str,
    /// False while it waits for such a request.
    pub has_caught: bool,
    pub note: NoteId,
}

impl Hold {
    /// An empty side stands for every host.
    pub fn is_between(&self, from: &[HostId], to: &[HostId]) -> bool {
        is_among(from, self.from) && is_among(to, self.to)
    }
}

fn is_among(side: &[HostId], host: HostId) -> bool {
    side.is_empty() || side.contains(&host)
}

impl Network {
    pub fn holds(&self) -> &[Hold] {
        &self.holds
    }

    /// Holds such a request that is on its way now, or else the next one.
    pub(crate) fn hold(&mut self, from: HostId, to: HostId, request: &'static str, note: NoteId) {
        self.holds.push(Hold { from, to, request, has_caught: false, note });
        self.faults.begin_strain(from, Some(to), note);
        for id in self.connection_ids(Some(from)) {
            self.catch_requests((id, Direction::ToServer));
        }
    }

    /// Marks the requests in this pipe that a hold is waiting for.
    pub(super) fn catch_requests(&mut self, (id, direction): PipeId) {
        for index in 0..self.holds.len() {
            let hold = self.holds[index];
            let is_watched = |ends| !hold.has_caught && ends == (hold.from, hold.to);
            let Some(connection) = self.get(id).filter(|open| is_watched(open.ends(direction)))
            else {
                continue;
            };
            let wanted = connection.pipe(direction).iter_mut().find(|packet| {
                matches!(&packet.payload, Payload::Request(it) if it.api_name() == hold.request)
                    && packet.stage < Stage::Arrived
                    && !packet.is_held
            });
            self.holds[index].has_caught = wanted.map(|packet| packet.is_held = true).is_some();
        }
    }

    /// Ends the holds from one side to the other.
    pub(crate) fn release(&mut self, queue: &mut EventQueue, from: &[HostId], to: &[HostId]) {
        for hold in self.holds.extract_if(.., |hold| hold.is_between(from, to)) {
            self.faults.end_strain(queue.now, hold.from, Some(hold.to), Some(hold.note));
        }
        for id in self.connection_ids(None) {
            let open =
                self.get(id).filter(|it| is_among(from, it.client) && is_among(to, it.server));
            let Some(connection) = open else { continue };
            for packet in connection.pipe(Direction::ToServer) {
                if std::mem::take(&mut packet.is_held) {
                    queue.schedule(queue.now + 1, Event::Packet(id, Direction::ToServer));
                }
            }
        }
    }
}
