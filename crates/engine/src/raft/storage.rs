//! What a node keeps on disk for the quorum: its epoch and vote, the log, and a snapshot.

use std::rc::Rc;

use super::retention::MetadataFiles;
use crate::log::{Entry, EpochEnd, Log};
use crate::metadata::{MetadataBatch, MetadataImage, MetadataRecord};
use crate::sim::PAGE_CACHE_FLUSH_MS;
use crate::types::{Epoch, Millis, NodeId, Offset, Uuid};

/// Stands for the offset of the voters that formatting wrote.
const BOOTSTRAP_OFFSET: Offset = -1;
/// Joining rewrites the end of the log, so it is done for this many offsets at a time.
const JOINED_AT_ONCE: Offset = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ReplicaKey {
    pub id: NodeId,
    /// A static voter has none, so any disk under its id counts.
    pub directory: Option<Uuid>,
}

impl ReplicaKey {
    /// Whether this voter is that replica.
    pub fn matches(self, replica: Self) -> bool {
        self.id == replica.id && (self.directory.is_none() || self.directory == replica.directory)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct VoterSet(Rc<[ReplicaKey]>);

impl VoterSet {
    pub fn includes(&self, replica: ReplicaKey) -> bool {
        self.iter().any(|voter| voter.matches(replica))
    }

    pub fn majority(&self) -> usize {
        self.len() / 2 + 1
    }
}

impl std::ops::Deref for VoterSet {
    type Target = [ReplicaKey];

    fn deref(&self) -> &[ReplicaKey] {
        &self.0
    }
}

impl FromIterator<ReplicaKey> for VoterSet {
    fn from_iter<I: IntoIterator<Item = ReplicaKey>>(keys: I) -> Self {
        Self(keys.into_iter().collect::<Vec<_>>().into())
    }
}

#[derive(Clone, Debug)]
pub struct Snapshot {
    pub image: MetadataImage,
    /// Of the last record that it covers.
    pub epoch: Epoch,
    pub voters: Option<VoterSet>,
}

#[derive(Clone, Debug, Default)]
pub struct RaftStorage {
    pub epoch: Epoch,
    pub leader: Option<NodeId>,
    pub voted_for: Option<ReplicaKey>,
    pub log: Log<MetadataBatch>,
    pub snapshot: Option<Rc<Snapshot>>,
    pub(crate) files: MetadataFiles,
    /// Each voter set with its record's offset. Empty under `kraft.version` 0.
    voter_history: Vec<(Offset, VoterSet)>,
    /// The no-ops below this offset are joined into runs.
    joined_until: Offset,
}

impl RaftStorage {
    pub fn formatted(first_voters: Option<VoterSet>) -> Self {
        let voter_history =
            first_voters.into_iter().map(|voters| (BOOTSTRAP_OFFSET, voters)).collect();
        Self { voter_history, ..Self::default() }
    }

    pub fn kraft_version(&self) -> i16 {
        (!self.voter_history.is_empty()).into()
    }

    pub fn latest_voters(&self) -> Option<&(Offset, VoterSet)> {
        self.voter_history.last()
    }

    /// Voters that formatting wrote, and that no leader has put in the log yet.
    pub(super) fn unlogged_voters(&self) -> Option<VoterSet> {
        self.latest_voters()
            .filter(|(offset, _)| *offset == BOOTSTRAP_OFFSET)
            .map(|(_, voters)| voters.clone())
    }

    pub fn log_end(&self) -> EpochEnd {
        let snapshot_epoch = self.snapshot.as_ref().map_or(0, |snapshot| snapshot.epoch);
        EpochEnd {
            epoch: self.log.latest_epoch().unwrap_or(snapshot_epoch),
            end_offset: self.log.end_offset(),
        }
    }

    /// The latest epoch up to `epoch` that the log has, and where it ends.
    pub(super) fn end_of_epoch(&self, epoch: Epoch) -> EpochEnd {
        match &self.snapshot {
            Some(snapshot)
                if snapshot.image.end_offset == self.log.start_offset()
                    && epoch >= snapshot.epoch =>
            {
                let from_log = self.log.end_of_epoch(epoch).unwrap_or(self.log_end());
                let precedes_log = from_log.end_offset == self.log.start_offset();
                EpochEnd {
                    epoch: if precedes_log { snapshot.epoch } else { from_log.epoch },
                    ..from_log
                }
            }
            _ => self.log.end_of_epoch(epoch).unwrap_or(self.log_end()),
        }
    }

    pub(super) fn append(&mut self, now: Millis, entry: &Entry<MetadataBatch>) {
        for (offset, (record, _)) in (entry.base_offset..).zip(entry.payload.iter()) {
            if let MetadataRecord::Voters(voters) = record {
                self.voter_history.push((offset, voters.clone()));
            }
        }
        self.log.append_copy(now, entry);
        if self.log.end_offset() % JOINED_AT_ONCE == 0 {
            self.join_no_ops(now);
        }
    }

    fn join_no_ops(&mut self, now: Millis) {
        let durable = self.log.durable_offset(now.checked_sub(PAGE_CACHE_FLUSH_MS));
        self.joined_until = self.joined_until.min(durable);
        // What is not yet durable is rewritten too, so it waits until it has as much to join.
        if durable - self.joined_until >= self.log.end_offset() - durable {
            self.log.join_no_ops(self.joined_until..durable);
            self.joined_until = durable;
        }
    }

    pub(super) fn truncate_to(&mut self, offset: Offset) {
        self.log.truncate_batches_to(offset);
        self.joined_until = self.joined_until.min(offset);
        self.voter_history.retain(|(offset, _)| *offset < self.log.end_offset());
    }

    pub(crate) fn lose_power(&mut self, written_back: Option<Millis>) {
        self.truncate_to(self.log.durable_offset(written_back));
    }

    /// Saves a committed image.
    pub fn save_snapshot(&mut self, now: Millis, image: &MetadataImage) {
        let Some(last) = self.log.entry_at(image.end_offset - 1) else { return };
        let voters = self.voter_history.iter().rev().find(|(offset, _)| *offset < image.end_offset);
        let snapshot = Snapshot {
            image: image.clone(),
            epoch: last.epoch,
            voters: voters.map(|(_, set)| set.clone()),
        };
        self.log.flush();
        self.snapshot = Some(Rc::new(snapshot));
        self.files.snapshots.push((image.end_offset, now));
    }

    /// Replaces the whole log with the leader's snapshot.
    pub(super) fn install_snapshot(&mut self, now: Millis, snapshot: Rc<Snapshot>) {
        let end_offset = snapshot.image.end_offset;
        self.log = Log::starting_at(end_offset);
        self.files = MetadataFiles::default();
        self.files.snapshots.push((end_offset, now));
        self.voter_history =
            snapshot.voters.iter().map(|voters| (end_offset - 1, voters.clone())).collect();
        self.snapshot = Some(snapshot);
    }
}
