//! The records that a partition has lost, for when no replica is left to show them.

use highwater_engine::audit::{Outcome, RecordFate};
use highwater_engine::log::RecordId;
use highwater_engine::sim::{NoteId, World};
use highwater_engine::types::{Offset, TopicPartition};

use super::partition::PartitionView;
use super::{Broker, MOST_COUNTED};

#[derive(Clone, PartialEq)]
pub struct Ghosts {
    /// All that the partition has lost.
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

/// For each column, its losses, unless one of its replicas still holds them all.
pub(super) fn unheld(
    world: &World,
    shown: &[PartitionView],
    brokers: &[Broker],
) -> Vec<Option<Ghosts>> {
    let of_column = |(index, partition): (usize, &PartitionView)| {
        let held = brokers.iter().filter_map(|it| Some(it.replicas[index].as_ref()?.lost)).max();
        ghosts(world, &partition.name).filter(|it| Some(it.count.min(MOST_COUNTED)) > held)
    };
    shown.iter().enumerate().map(of_column).collect()
}

fn ghosts(world: &World, partition: &TopicPartition) -> Option<Ghosts> {
    let losses = world.auditor().losses(partition)?;
    let ghost = |record: &RecordId| match *world.auditor().record(*record)? {
        RecordFate {
            outcome: Outcome::Acknowledged { offset, .. }, lost: Some(finding), ..
        } => Some(Ghost { offset, finding }),
        _ => None,
    };
    let named: Vec<Ghost> = losses.latest.iter().filter_map(ghost).collect();
    let latest = named.chunk_by(|one, next| one.offset.map(|it| it + 1) == next.offset).last();
    Some(Ghosts { count: losses.count, latest: latest.unwrap_or_default().to_vec() })
}
