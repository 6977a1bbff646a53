//! How long records take to cross the hosts' links.
//!
//! A link carries so many bytes a second in each direction. A message with records is a *transfer*,
//! which needs the sender's link outwards and the receiver's link inwards. The transfers on a link
//! get equal shares of it, as TCP connections roughly do, and what one cannot use goes to the
//! others (max-min fairness). The shares change whenever a transfer begins or ends.
//!
//! Most transfers take microseconds, so time is kept in those here. A transfer that ends within the
//! current millisecond ends at once.

use super::connection::PipeId;
use crate::ids::{Cause, HostId};
use crate::time::Millis;

type Micros = u64;

/// Progress is counted in millionths of a byte, so a speed in bytes a second is also the progress
/// in each microsecond.
const MILLION: u64 = 1_000_000;
/// A link's load is its average over this long.
const LOAD_WINDOW: Micros = MILLION;

/// One host's connection to the network.
#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct Link {
    /// Bytes a second. A client's link has no limit of its own.
    pub built_for: Option<u64>,
    /// A lower speed that the user has set, and that action.
    pub limit: Option<(u64, Cause)>,
    meters: [Meter; 2],
}

impl Link {
    fn speed(&self) -> Option<u64> {
        self.built_for.into_iter().chain(self.limit.map(|(speed, _)| speed)).min()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Way {
    Out,
    In,
}

/// Counts what one direction of a link has carried in the latest two windows.
#[derive(Clone, Copy, Debug, Default, Hash)]
struct Meter {
    window: u64,
    current: u64,
    previous: u64,
}

impl Meter {
    fn move_to(&mut self, window: u64) {
        if window > self.window {
            let previous = if window == self.window + 1 { self.current } else { 0 };
            *self = Self { window, current: 0, previous };
        }
    }

    /// Counts `speed` for each microsecond of `from..to`.
    fn add(&mut self, from: Micros, to: Micros, speed: u64) {
        let last = to / LOAD_WINDOW;
        for window in (from / LOAD_WINDOW).max(last.saturating_sub(1))..=last {
            self.move_to(window);
            let start = window * LOAD_WINDOW;
            // Another transfer may have moved the meter past this window already.
            let count = if window == self.window { &mut self.current } else { &mut self.previous };
            *count += speed * (to.min(start + LOAD_WINDOW) - from.max(start));
        }
    }
}

/// How busy a host's link was in the last whole second. All speeds are in bytes a second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LinkLoad {
    /// What it can carry in each direction. None for a client that has no `limit`.
    pub capacity: Option<u64>,
    /// The action that has narrowed it, if one has.
    pub limited_by: Cause,
    pub sent: u64,
    pub received: u64,
}

impl LinkLoad {
    /// Whether it has next to nothing to spare in one direction. A fetcher pauses for a round trip
    /// after each response, so even a link that sets the pace is not quite full.
    pub fn is_saturated(&self) -> bool {
        self.capacity.is_some_and(|capacity| self.sent.max(self.received) * 4 >= capacity * 3)
    }
}

#[derive(Clone, Debug, Hash)]
struct Transfer {
    pipe: PipeId,
    from: HostId,
    to: HostId,
    /// In millionths of a byte.
    left: u64,
    /// Its share, in bytes a second.
    speed: u64,
}

impl Transfer {
    fn links(&self) -> [(HostId, Way); 2] {
        [(self.from, Way::Out), (self.to, Way::In)]
    }

    fn time_left(&self) -> Micros {
        self.left.div_ceil(self.speed)
    }
}

/// One direction of a link, while its capacity is being shared out.
struct Claim {
    link: (HostId, Way),
    spare: u64,
    /// The transfers on it that have no share yet.
    waiting: u64,
}

/// Every host's link, and the transfers that are under way.
#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct Bandwidth {
    /// Indexed by `HostId`.
    links: Vec<Link>,
    transfers: Vec<Transfer>,
    /// How far the transfers have been moved on. It may be ahead of the world's clock, by less than
    /// a millisecond.
    clock: Micros,
}

impl Bandwidth {
    pub(crate) fn add_link(&mut self, built_for: Option<u64>) {
        self.links.push(Link { built_for, ..Link::default() });
    }

    /// Replaces the host's limit, and returns the action that set the former one.
    pub(super) fn set_limit(
        &mut self,
        now: Millis,
        host: HostId,
        limit: Option<(u64, Cause)>,
    ) -> Cause {
        self.advance_to(now * 1_000);
        let former = std::mem::replace(&mut self.links[host.index()].limit, limit);
        self.share();
        former.and_then(|(_, cause)| cause)
    }

    pub(super) fn begin(&mut self, now: Millis, pipe: PipeId, ends: (HostId, HostId), bytes: u64) {
        self.advance_to(now * 1_000);
        let (from, to) = ends;
        self.transfers.push(Transfer { pipe, from, to, left: bytes * MILLION, speed: 0 });
        self.share();
    }

    /// Stops the pipe's transfer, if it has one, and returns how many bytes it had left.
    pub(super) fn stop(&mut self, now: Millis, pipe: PipeId) -> Option<u64> {
        let index = self.transfers.iter().position(|transfer| transfer.pipe == pipe)?;
        self.advance_to(now * 1_000);
        let stopped = self.transfers.remove(index);
        self.share();
        Some(stopped.left.div_ceil(MILLION))
    }

    /// The millisecond in which the next transfer ends, unless the shares change first.
    pub(super) fn next_end(&self) -> Option<Millis> {
        let time_left = self.transfers.iter().map(Transfer::time_left).min()?;
        Some((self.clock + time_left) / 1_000)
    }

    /// Ends the transfer that has the least time left.
    pub(super) fn end_next(&mut self) -> Option<PipeId> {
        let times = self.transfers.iter().map(Transfer::time_left);
        let (time_left, index) = times.zip(0..).min()?;
        self.advance_to(self.clock + time_left);
        let ended = self.transfers.remove(index);
        self.share();
        Some(ended.pipe)
    }

    /// The speed of the pipe's transfer, and the millisecond in which it ends at that speed.
    pub(super) fn progress(&self, pipe: PipeId) -> Option<(u64, Millis)> {
        let transfer = self.transfers.iter().find(|transfer| transfer.pipe == pipe)?;
        Some((transfer.speed, (self.clock + transfer.time_left()) / 1_000))
    }

    pub(super) fn load(&self, now: Millis, host: HostId) -> LinkLoad {
        let (link, until) = (&self.links[host.index()], self.clock.max(now * 1_000));
        let [sent, received] = [Way::Out, Way::In].map(|way| {
            let mut meter = link.meters[way as usize];
            let transfers = self.transfers.iter().filter(|it| it.links().contains(&(host, way)));
            meter.add(self.clock, until, transfers.map(|transfer| transfer.speed).sum());
            meter.previous / MILLION
        });
        let limited_by = link.limit.and_then(|(_, cause)| cause);
        LinkLoad { capacity: link.speed(), limited_by, sent, received }
    }

    fn advance_to(&mut self, time: Micros) {
        let (from, to) = (self.clock, self.clock.max(time));
        self.clock = to;
        for transfer in &mut self.transfers {
            transfer.left = transfer.left.saturating_sub(transfer.speed * (to - from));
            for (host, way) in transfer.links() {
                self.links[host.index()].meters[way as usize].add(from, to, transfer.speed);
            }
        }
    }

    /// Gives each transfer its speed. The link that has the least for each of its transfers sets
    /// their speed, and what they leave of their other links is shared out again.
    fn share(&mut self) {
        let mut claims: Vec<Claim> = Vec::new();
        for transfer in &mut self.transfers {
            transfer.speed = 0;
            for link @ (host, _) in transfer.links() {
                let Some(spare) = self.links[host.index()].speed() else { continue };
                match claims.iter_mut().find(|claim| claim.link == link) {
                    Some(claim) => claim.waiting += 1,
                    None => claims.push(Claim { link, spare, waiting: 1 }),
                }
            }
        }
        let offer = |claim: &Claim| Some((claim.spare.checked_div(claim.waiting)?, claim.link));
        while let Some((speed, bottleneck)) = claims.iter().filter_map(offer).min_by_key(|it| it.0)
        {
            let is_decided = |it: &&mut Transfer| it.speed == 0 && it.links().contains(&bottleneck);
            for transfer in self.transfers.iter_mut().filter(is_decided) {
                transfer.speed = speed.max(1);
                for claim in claims.iter_mut().filter(|it| transfer.links().contains(&it.link)) {
                    (claim.spare, claim.waiting) = (claim.spare - speed, claim.waiting - 1);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::channels::ConnectionId;
    use crate::kernel::connection::Direction;

    fn pipe(slot: u32) -> PipeId {
        (ConnectionId { slot, serial: 0 }, Direction::ToClient)
    }

    /// Transfers of 6,000 bytes between hosts whose links have these speeds.
    fn transfers(speeds: &[u64], ends: &[(u16, u16)]) -> Bandwidth {
        let mut bandwidth = Bandwidth::default();
        speeds.iter().for_each(|&speed| bandwidth.add_link(Some(speed)));
        for (slot, &(from, to)) in (0..).zip(ends) {
            bandwidth.begin(0, pipe(slot), (HostId(from), HostId(to)), 6_000);
        }
        bandwidth
    }

    fn speeds(bandwidth: &Bandwidth) -> Vec<u64> {
        bandwidth.transfers.iter().map(|transfer| transfer.speed).collect()
    }

    #[test]
    fn a_link_is_shared_equally_in_each_direction() {
        let bandwidth = transfers(&[1_000; 3], &[(0, 1), (0, 2), (1, 0)]);
        assert_eq!(speeds(&bandwidth), [500, 500, 1_000]);
    }

    #[test]
    fn what_one_transfer_cannot_use_goes_to_the_others() {
        let bandwidth = transfers(&[1_000, 100, 1_000, 1_000], &[(0, 1), (0, 2), (0, 3)]);
        assert_eq!(speeds(&bandwidth), [100, 450, 450]);
    }

    #[test]
    fn a_transfer_speeds_up_when_another_ends() {
        let mut bandwidth = transfers(&[3_000, 1_000, 3_000], &[(0, 1), (0, 2)]);
        assert_eq!((bandwidth.next_end(), bandwidth.end_next()), (Some(3_000), Some(pipe(1))));
        assert_eq!(bandwidth.next_end(), Some(6_000));
        assert_eq!(bandwidth.load(3_500, HostId(0)).sent, 3_000);
        assert_eq!(bandwidth.load(4_500, HostId(0)).sent, 1_000);
        assert_eq!(bandwidth.stop(5_000, pipe(0)), Some(1_000));
    }
}
