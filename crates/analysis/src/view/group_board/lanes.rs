//! One reader's way through one partition: who holds it, how far they are, and how they came by it.

use highwater_engine::ids::{HostId, Offset, TopicPartition};
use highwater_engine::inspect::Activity;
use highwater_engine::time::Millis;

use super::readers::{Readership, Seat};
use super::{Claim, Handover, Hold, Lane, Locks, Protocol, Window, outside};
use crate::view::Consumption;
use crate::view::process::countdown;

/// How long a change of owners is news.
const HANDOVER_SHOWN_MS: Millis = 30_000;

/// A lane, before its row has chosen a window.
pub(super) struct Reading<'a> {
    readership: &'a Readership<'a>,
    partition: &'a TopicPartition,
    consumption: Option<Consumption<'a>>,
    claims: Vec<Claim>,
}

impl<'a> Reading<'a> {
    pub(super) fn new(
        readership: &'a Readership<'a>,
        partition: &'a TopicPartition,
        last_stable: Option<Offset>,
    ) -> Reading<'a> {
        let claims = readership.seats.iter().filter_map(|it| claim(it, partition, last_stable));
        let claims = claims
            .chain(readership.outsiders.iter().filter_map(|it| outside::claim(it, partition)));
        let consumption = Consumption::new(readership.world, readership.name, partition);
        Reading { readership, partition, consumption, claims: claims.collect() }
    }

    /// Where the reader's work stands, or where its next owner would start. Its row keeps it in view.
    pub(super) fn anchor(&self) -> Option<Offset> {
        let consumption = self.consumption.as_ref()?;
        let position = self.claims.iter().filter_map(|claim| claim.position).min();
        consumption
            .oldest_unfinished()
            .or(position)
            .or(consumption.committed)
            .or_else(|| consumption.frontier())
    }

    pub(super) fn lane(self, window: &Window) -> Lane {
        let progress = self.consumption.as_ref().map(|it| it.progress(window.offsets()));
        let progress = progress.unwrap_or_default();
        Lane {
            reader: self.readership.name.into(),
            protocol: self.readership.protocol(),
            pending: self.pending().filter(|offset| Some(*offset) != progress.committed),
            handover: self.handover(),
            locks: self.locks(window),
            progress,
            claims: self.claims,
        }
    }

    fn pending(&self) -> Option<Offset> {
        self.readership.seats.iter().find_map(|seat| {
            let application = seat.host.consumer()?;
            application.output.as_ref()?.producer.transactions.as_ref()?;
            let is_under_way = matches!(
                application.activity,
                Activity::Working | Activity::CommittingTransaction | Activity::CommittingAfterWork
            );
            application
                .next_offsets
                .get(self.partition)
                .filter(|_| is_under_way)
                .map(|it| it.offset)
        })
    }

    fn handover(&self) -> Option<Handover> {
        let Readership { world, name, seats, outsiders, .. } = self.readership;
        if seats.len() + outsiders.len() < 2 || self.readership.protocol() == Protocol::Share {
            return None;
        }
        let partitions = &world.auditor().group(name)?.partitions;
        // A crash does not count as a rebalance until another member takes over.
        let releases = partitions.values().filter_map(|it| {
            it.released.filter(|(from, _)| it.still_since.is_none() || !world.host(*from).is_down())
        });
        let latest = releases.map(|(_, at)| at).max();
        let latest = latest.filter(|at| world.now() < at + HANDOVER_SHOWN_MS)?;
        let own = partitions.get(self.partition)?;
        let name_of = |host: HostId| world.host(host).name.to_string();
        let owner = name_of(*own.owners.last()?);
        Some(match own.released {
            Some((from, at)) if at + own.last_stall >= latest => {
                Handover::Passed { from: name_of(from), to: owner, pause_ms: own.last_stall }
            }
            // It is new, or was taken from a member that has yet to notice its eviction.
            _ if own.owned_since > latest || own.owners.len() > 1 => return None,
            // Its owner has yet to let go, as every member does in an eager rebalance.
            _ if self.readership.protocol() == Protocol::Eager => return None,
            _ if self.claims.iter().any(|it| it.hold == Hold::Leaving) => return None,
            _ => Handover::Kept { by: owner },
        })
    }

    fn locks(&self, window: &Window) -> Vec<Locks> {
        let (world, mut all) = (self.readership.world, Vec::<Locks>::new());
        let Some(consumption) = self.consumption.as_ref().filter(|it| it.is_share) else {
            return all;
        };
        for offset in window.offsets() {
            let Some(lock) = consumption.share_record(offset).and_then(|it| it.lock) else {
                continue;
            };
            let (holder, timer) = (world.host(lock.holder).name.to_string(), lock.countdown);
            if let Some(locks) = all.iter_mut().find(|it| it.holder == holder) {
                locks.offsets.push(offset);
                continue;
            }
            let (config, length) = ("share.record.lock.duration.ms", timer.until - timer.since);
            let countdown = countdown(world, config, timer.since, length, length / 10);
            all.push(Locks { holder, offsets: vec![offset], countdown });
        }
        all
    }
}

fn claim(seat: &Seat, partition: &TopicPartition, last_stable: Option<Offset>) -> Option<Claim> {
    let own = seat.client.and_then(|client| client.positions.get(partition));
    let position = own.and_then(|it| it.known_offset()).filter(|_| !seat.spec.is_share());
    let is_wanted = seat.target().map(|target| target.contains(partition));
    let is_at_last_stable = last_stable.is_some() && position >= last_stable;
    let hold = match own {
        Some(_) if seat.host.paused => Hold::Silent,
        Some(own) if own.is_revoking || is_wanted == Some(false) => Hold::Leaving,
        Some(_) if is_at_last_stable && seat.is_read_committed() => Hold::HeldBack,
        Some(_) => Hold::Reading,
        None if seat.former.is_some_and(|it| it.assigned.contains(partition)) => Hold::Silent,
        None if is_wanted == Some(true) => Hold::Promised,
        None => return None,
    };
    Some(Claim { member: seat.host.name.to_string(), hold, position })
}
