//! Closes connections that have waited too long for an answer, or have been idle for too long.

use super::connection::{Connection, Direction, Handshake};
use super::network::DIRECTIONS;
use super::queue::EventQueue;
use super::{Event, Input, Network};
use crate::channels::ConnectionId;
use crate::ids::HostId;
use crate::notes::Disconnection;
use crate::time::Millis;

impl Network {
    /// Makes the client close the connection as if it had broken, although no answer is overdue.
    pub(super) fn abandon(&mut self, queue: &mut EventQueue, id: ConnectionId) {
        if let Some(connection) = self.get(id) {
            connection.abandoned = true;
            self.check_now(queue, id);
        }
    }

    /// Queues a check of the connection's deadlines for this very millisecond.
    pub(super) fn check_now(&mut self, queue: &mut EventQueue, id: ConnectionId) {
        if let Some(connection) = self.get(id) {
            connection.check_at = queue.now;
            queue.schedule(queue.now, Event::Timeout(id));
        }
    }

    /// Closes an end of the connection whose deadline has passed. Returns that end's host, and the
    /// input that tells its process. A paused process closes nothing, and is checked again when it
    /// resumes.
    pub(crate) fn check_timeout(
        &mut self,
        queue: &mut EventQueue,
        id: ConnectionId,
    ) -> Option<(HostId, Input)> {
        let now = queue.now;
        let connection = self.get(id).filter(|open| open.check_at <= now)?;
        connection.check_at = Millis::MAX;
        watch_deadlines(queue, id, connection);
        let has_passed = |deadline: Option<Millis>| deadline.is_some_and(|at| at <= now);
        let timed_out = has_passed(connection.answer_deadline());
        let [client_idles, server_idles] =
            DIRECTIONS.map(|direction| has_passed(connection.idle_deadline(direction)));
        let is_abandoned = connection.abandoned && connection.client_open;
        let client_gives_up = timed_out || client_idles || is_abandoned;
        let reason = match connection.stage {
            _ if !timed_out => Disconnection::Dropped,
            Handshake::Connecting { .. } => Disconnection::SetupTimedOut,
            _ => Disconnection::RequestTimedOut,
        };
        let Connection { client, server, channel, .. } = *connection;
        let is_awake = |host: HostId| !self.endpoints[host.index()].paused;
        let (direction, host, input) = if client_gives_up && is_awake(client) {
            (Direction::ToServer, client, Input::Disconnected { channel, reason })
        } else if server_idles && is_awake(server) {
            (Direction::ToClient, server, Input::ClientGone(id))
        } else {
            return None;
        };
        self.close(queue, id, direction);
        // The other end may be overdue too.
        self.check_now(queue, id);
        Some((host, input))
    }
}

/// Queues a check of the connection for its earliest deadline, unless one is due sooner.
pub(super) fn watch_deadlines(
    queue: &mut EventQueue,
    id: ConnectionId,
    connection: &mut Connection,
) {
    let [client, server] = DIRECTIONS.map(|direction| connection.idle_deadline(direction));
    let deadlines = [connection.answer_deadline(), client, server].into_iter().flatten();
    let first = deadlines.filter(|&at| at > queue.now).min();
    if let Some(deadline) = first.filter(|&at| at < connection.check_at) {
        connection.check_at = deadline;
        queue.schedule(deadline, Event::Timeout(id));
    }
}
