//! What emptied an offset, and what keeps the cleaner from emptying one.

use highwater_engine::World;
use highwater_engine::ids::{HostId, NoteId, Offset, TopicPartition};
use highwater_engine::log::Entry;
use highwater_engine::notes::{LogEvent, NoteKind};
use highwater_engine::time::Millis;
use highwater_session::Session;

use super::{Evidence, Obstacle, RecordEvent, record, waiting};

/// Why a compacted log still has a record that is due to go.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Uncleaned {
    /// The record at this offset, which it gives way to, is in the active segment.
    SuccessorIsActive(Offset),
    SuccessorIsDirty(Offset),
    TombstoneIsNew,
    /// The time until the tombstone expires, or 0 if it has.
    TombstoneLasts(Millis),
}

pub(super) fn of_gap(
    session: &Session,
    host: HostId,
    partition: &TopicPartition,
    offset: Offset,
    evidence: &mut Evidence,
) {
    let world = session.world();
    let Some(directory) = world.host(host).directory(partition) else { return };
    let is_deleted = offset < directory.log.start_offset();
    // A follower may have copied the gap, so another replica's note will do if it has none.
    let mut best: Option<((bool, bool), _, _, _)> = None;
    for (id, note) in world.notes().since(NoteId::FIRST) {
        let NoteKind::Log(log) = &note.kind else { continue };
        let removed = match &log.event {
            _ if log.partition != *partition => continue,
            LogEvent::Deleted(offsets, _) | LogEvent::FellOffLeadersLog(offsets)
                if is_deleted && offsets.contains(&offset) =>
            {
                None
            }
            LogEvent::FellOffLeadersLog(offsets) if is_deleted && offset < offsets.start => None,
            LogEvent::Compacted { latest, .. } if !is_deleted => {
                let Some(removed) = latest.iter().find(|it| it.offset == offset) else { continue };
                Some(removed)
            }
            _ => continue,
        };
        let rank = (note.host == Some(host), log.on_leader);
        if best.is_none_or(|(known, ..)| rank > known) {
            best = Some((rank, id, note.at, removed));
        }
    }
    let Some((_, note, at, removed)) = best else {
        return evidence.events.push((world.now(), RecordEvent::RemovedLongAgo { is_deleted }));
    };
    evidence.causes.push(Some(note));
    if let Some(removed) = removed {
        removed.record.into_iter().for_each(|id| record::of_sending(world, id, evidence));
        evidence.events.push((at, RecordEvent::Compacted(removed.clone())));
    }
}

/// What the record at this offset of the leader's log waits for, if compaction is to remove it.
pub(super) fn of_held(
    world: &World,
    partition: &TopicPartition,
    offset: Offset,
) -> Option<Obstacle> {
    let leader = world.metadata().partition(partition)?.leader?;
    let replica = waiting::replica(world, leader, partition);
    let transactions = &replica.filter(|it| it.settings.cleanup_policy.compacts)?.transactions;
    // A record of an open or aborted transaction replaces and deletes nothing.
    let counts =
        |entry: &&Entry<_>| !transactions.is_open(entry) && transactions.abort_of(entry).is_none();
    let directory = world.node(leader)?.directory(partition)?;
    let entry = directory.log.entry_at(offset).filter(counts)?;
    let record = entry.record_at(offset).filter(|record| record.key.is_some())?;
    let mut later = directory.log.read_from(offset).filter(counts).flat_map(Entry::records);
    let successor = later.find(|(at, other)| {
        *at > offset && (&other.key, other.key_encoding) == (&record.key, record.key_encoding)
    });
    let horizon = entry.cleaned.as_ref().and_then(|cleaned| cleaned.delete_horizon);
    Some(Obstacle::Cleaner(match (successor, horizon) {
        (Some((at, _)), _) if at >= directory.segments.active.base_offset => {
            Uncleaned::SuccessorIsActive(at)
        }
        (Some((at, _)), _) => Uncleaned::SuccessorIsDirty(at),
        _ if record.value.is_some() => return None,
        (None, None) => Uncleaned::TombstoneIsNew,
        (None, Some(horizon)) => Uncleaned::TombstoneLasts(horizon.saturating_sub(world.now())),
    }))
}
