//! What a partition has lost. No log may hold these records any more, so only the auditor can tell.

use super::Auditor;
use crate::ids::TopicPartition;
use crate::log::RecordId;

/// How many lost records a partition remembers by id.
const MOST_NAMED: usize = 64;

/// The acknowledged records that one partition has lost.
#[derive(Clone, Debug, Default, Hash)]
pub struct Losses {
    pub count: u64,
    /// The latest of them, oldest first.
    pub latest: Vec<RecordId>,
}

impl Losses {
    pub(super) fn add(&mut self, record: RecordId) {
        self.count += 1;
        self.latest.push(record);
        if self.latest.len() > MOST_NAMED {
            self.latest.remove(0);
        }
    }

    /// The record has reached the leader's log after all.
    pub(super) fn remove(&mut self, record: RecordId) {
        self.count = self.count.saturating_sub(1);
        self.latest.retain(|&it| it != record);
    }
}

impl Auditor {
    pub fn losses(&self, partition: &TopicPartition) -> Option<&Losses> {
        Some(&self.partitions.get(partition)?.losses).filter(|losses| losses.count > 0)
    }
}
