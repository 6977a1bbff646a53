//! The records that a partition has lost, for when no replica is left to show them.

use highwater_engine::World;
use highwater_engine::ids::{NoteId, Offset};
use highwater_engine::inspect::{RecordFate, SendOutcome};
use highwater_engine::log::RecordId;

use super::MOST_COUNTED;
use super::partition::PartitionView;

#[derive(Clone, PartialEq)]
pub struct Ghosts {
    /// All that the partition has lost, and no replica holds.
    pub count: u64,
    /// The latest of them that were neighbours, in order.
    pub latest: Vec<Ghost>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Ghost {
    /// The offset that its producer was told. With acks=0 it was told none.
    pub offset: Option<Offset>,
    /// The auditor's finding, which explains it.
    pub finding: NoteId,
}

/// None while a replica still holds all that the partition has lost, or too much of it to count.
pub(super) fn ghosts(world: &World, partition: &PartitionView) -> Option<Ghosts> {
    let losses = world.auditor().losses(&partition.name)?;
    let held = partition.lost_and_held();
    let count = losses.count.saturating_sub(held.len() as u64);
    if count == 0 || held.len() as u64 >= MOST_COUNTED {
        return None;
    }
    let ghost = |record: &RecordId| match *world.auditor().record(*record)? {
        RecordFate {
            outcome: SendOutcome::Acknowledged { offset, .. },
            lost: Some(finding),
            ..
        } => Some(Ghost { offset, finding }),
        _ => None,
    };
    let named: Vec<Ghost> =
        losses.latest.iter().filter(|it| !held.contains(it)).filter_map(ghost).collect();
    let latest = named.chunk_by(|one, next| one.offset.map(|it| it + 1) == next.offset).last();
    Some(Ghosts { count, latest: latest.unwrap_or_default().to_vec() })
}
