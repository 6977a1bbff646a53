//! Closes connections that have waited too long for an answer, or have been idle for too long.

use super::connection::{Connection, Direction};
use super::network::DIRECTIONS;
use super::queue::{Event, Queue};
use super::{ConnectionId, HostId, Input, Network};
use crate::types::Millis;

impl Network {
    /// Has the client give the connection up, although no answer is overdue.
    pub(super) fn abandon(&mut self, queue: &mut Queue, id: ConnectionId) {
        if let Some(connection) = self.get(id) {
            connection.abandoned = true;
            self.check_now(queue, id);
        }
    }

    pub(super) fn check_now(&mut self, queue: &mut Queue, id: ConnectionId) {
        if let Some(connection) = self.get(id) {
            connection.check_at = queue.now;
            queue.schedule(queue.now, Event::Timeout(id));
        }
    }

    /// Returns the host that has closed its end, and what its process makes of that. A paused
    /// process closes nothing, and is checked again when it resumes.
    pub(super) fn check_timeout(
        &mut self,
        queue: &mut Queue,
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
        let Connection { client, server, channel, .. } = *connection;
        let is_awake = |host: HostId| !self.endpoints[host.index()].paused;
        let (direction, host, input) = if client_gives_up && is_awake(client) {
            (Direction::ToServer, client, Input::Disconnected { channel, timed_out })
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

/// Has the queue look at the connection when the first of its deadlines comes.
pub(super) fn watch_deadlines(queue: &mut Queue, id: ConnectionId, connection: &mut Connection) {
    let [client, server] = DIRECTIONS.map(|direction| connection.idle_deadline(direction));
    let deadlines = [connection.answer_deadline(), client, server].into_iter().flatten();
    let first = deadlines.filter(|&at| at > queue.now).min();
    if let Some(deadline) = first.filter(|&at| at < connection.check_at) {
        connection.check_at = deadline;
        queue.schedule(deadline, Event::Timeout(id));
    }
}
