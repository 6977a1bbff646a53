//! Connections that are not read: muted ones, and those whose sockets are full.
//!
//! Muting is how a broker holds a client to its quota (KIP-219). It answers at once, and then reads
//! nothing from the connection for the throttle time. A client that gets the answer waits by itself.
//!
//! With `acks=0` no answer holds a producer back. It goes on writing until the sockets' buffers are
//! full, whether that is for a quota, a busy link or a cut.

use super::connection::{Connection, Direction};
use super::{Context, Event, Payload};
use crate::channels::{Channel, ReplyTo};
use crate::ids::Cause;
use crate::time::Millis;

/// What a connection holds unread: the defaults of `send.buffer.bytes` and
/// `socket.receive.buffer.bytes` together.
const SOCKET_BUFFER_BYTES: u64 = 131_072 + 102_400;
/// A client looks at a full socket ever less often, but at least this often.
const LONGEST_POLL_MS: Millis = 100;

/// When the server reads from a connection again, and the note that tells why it stopped.
#[derive(Clone, Copy, Debug, Default, Hash)]
pub(super) struct Muting {
    pub until: Millis,
    cause: Cause,
}

impl Connection {
    /// If the sockets are full of requests that take no answer, when the newest was written.
    fn clogged_since(&self) -> Option<Millis> {
        let unread = &self.pipes[Direction::ToServer as usize];
        let unanswered = unread.iter().map(|packet| match &packet.payload {
            Payload::Request(it) if !it.expects_response() => packet.payload.record_bytes(),
            _ => 0,
        });
        let newest = unread.back().filter(|_| unanswered.sum::<u64>() >= SOCKET_BUFFER_BYTES)?;
        Some(newest.sent_at)
    }
}

impl Context<'_> {
    /// Reads no further request from this client's connection before `until`.
    pub(crate) fn mute(&mut self, from: ReplyTo, until: Millis, cause: Cause) {
        if let Some(connection) = self.kernel.network.get(from.connection) {
            connection.muting = Muting { until, cause };
            self.kernel.queue.schedule(until, Event::Packet(from.connection, Direction::ToServer));
        }
    }

    /// Gives the channel's unanswered requests more time, since the server is not reading them.
    pub(crate) fn extend_timeouts(&mut self, channel: Channel, extra: Millis) {
        let network = &mut self.kernel.network;
        if let Some(connection) = network.id_of(self.host, channel).and_then(|id| network.get(id)) {
            connection.deadlines.iter_mut().for_each(|deadline| *deadline += extra);
        }
    }

    /// If the channel's buffers are full, when to look again. A write that is stuck for `timeout`
    /// closes the connection, as a request without an answer does.
    pub(crate) fn clogged_until(&mut self, channel: Channel, timeout: Millis) -> Option<Millis> {
        let (now, network) = (self.now(), &mut self.kernel.network);
        let id = network.id_of(self.host, channel)?;
        let connection = network.get(id)?;
        let since = connection.clogged_since()?;
        let wait = (now.saturating_sub(since) / 8).clamp(1, LONGEST_POLL_MS);
        // The server reads in the millisecond in which it unmutes, and that frees the room.
        let next_look = (now + wait).max(connection.muting.until + 1);
        if now < since + timeout {
            return Some(next_look.min(since + timeout));
        }
        if !connection.abandoned {
            network.abandon(&mut self.kernel.queue, id);
        }
        Some(now + 1)
    }

    /// The note of a throttle that has held the channel up at some time since `since`. As with
    /// the other `blame` methods, no decision may depend on it.
    pub(crate) fn blame_throttle(&self, channel: Channel, since: Millis) -> Cause {
        let muting = self.kernel.network.connection(self.host, channel)?.muting;
        muting.cause.filter(|_| muting.until >= since)
    }
}
