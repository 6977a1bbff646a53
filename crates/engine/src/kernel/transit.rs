//! The packets that are on their way, for whoever draws or inspects them.

use super::connection::{Connection, Direction, PipeId, Stage};
use super::network::DIRECTIONS;
use super::{Network, Payload};
use crate::channels::Channel;
use crate::ids::HostId;
use crate::time::Millis;

/// A packet that has been written, and not yet read.
#[derive(Clone, Copy, Debug, Hash)]
pub struct Transit<'a> {
    pub from: HostId,
    pub to: HostId,
    pub channel: Channel,
    pub sent_at: Millis,
    /// When it arrives, if the links stay as busy as they are.
    pub due: Millis,
    /// Held up by a cut, by TCP's wait after one, or by a hold.
    pub stalled: bool,
    /// When TCP sends it again, if a cut that has healed swallowed it.
    pub resend_at: Option<Millis>,
    /// A hold keeps this very request back.
    pub is_held: bool,
    /// It waits for a link to carry its records, or those of a packet before it.
    pub is_waiting_for_link: bool,
    /// In the receiver's socket buffer, but not yet read by its process.
    pub arrived: bool,
    pub payload: &'a Payload,
}

impl Network {
    pub fn in_transit(&self) -> impl Iterator<Item = Transit<'_>> {
        self.open_connections().flat_map(move |(id, connection)| {
            DIRECTIONS
                .into_iter()
                .flat_map(move |direction| self.in_pipe(connection, (id, direction)))
        })
    }

    pub(super) fn in_pipe<'a>(
        &'a self,
        connection: &'a Connection,
        pipe @ (_, direction): PipeId,
    ) -> impl Iterator<Item = Transit<'a>> {
        let (from, to) = connection.ends(direction);
        let stall = connection.stalls[direction as usize].filter(|_| !connection.cut);
        let (mut transfer, mut is_behind_hold) = (None, false);
        connection.pipes[direction as usize].iter().map(move |packet| {
            let arrived = packet.stage == Stage::Arrived;
            is_behind_hold |= packet.is_held && direction == Direction::ToServer;
            transfer = match packet.stage {
                Stage::Sending => self.bandwidth.progress(pipe),
                _ => {
                    transfer.map(|(speed, end)| (speed, end + packet.unsent_bytes * 1_000 / speed))
                }
            };
            let leaves_at = transfer.map_or(packet.sent_at, |(_, end)| end);
            Transit {
                from,
                to,
                channel: connection.channel,
                sent_at: packet.sent_at,
                due: match packet.stage {
                    Stage::Sent | Stage::Arrived => packet.due,
                    Stage::Queued | Stage::Sending => leaves_at + connection.delay + packet.jitter,
                },
                stalled: !arrived && (connection.cut || stall.is_some() || is_behind_hold),
                resend_at: stall.filter(|_| !arrived).map(|stall| stall.resend_at),
                is_held: packet.is_held,
                is_waiting_for_link: transfer.is_some(),
                arrived,
                payload: &packet.payload,
            }
        })
    }
}
