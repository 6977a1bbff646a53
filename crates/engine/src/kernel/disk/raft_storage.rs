//! What a node keeps on disk for the quorum: its epoch and vote, the log, and a snapshot.

use std::rc::Rc;

use super::PAGE_CACHE_FLUSH_MS;
use super::metadata_files::MetadataFiles;
use crate::ids::{LeaderEpoch, NodeId, Offset};
use crate::log::{Entry, EpochEnd, Log};
use crate::metadata::{
    MetadataBatch, MetadataImage, MetadataRecord, ReplicaKey, Snapshot, VoterSet,
};
use crate::time::Millis;

/// Stands for the offset of the voters that formatting wrote.
const BOOTSTRAP_OFFSET: Offset = -1;
/// An idle controller writes a no-op every 500 ms, and the model joins runs of them to save memory.
/// That rewrites the end of the log, so it is tried only once in this many offsets.
const JOINED_AT_ONCE: Offset = 32;

/// The contents of a node's `__cluster_metadata-0` directory. `epoch`, `leader` and `voted_for` are
/// Kafka's `quorum-state` file, which keeps a restarted node from voting twice in an epoch.
#[derive(Clone, Debug, Default, Hash)]
pub struct RaftStorage {
    pub epoch: LeaderEpoch,
    pub(crate) leader: Option<NodeId>,
    pub voted_for: Option<ReplicaKey>,
    pub log: Log<MetadataBatch>,
    /// The latest snapshot.
    pub(crate) snapshot: Option<Rc<Snapshot>>,
    pub(crate) files: MetadataFiles,
    /// Each voter set with its record's offset. Empty under `kraft.version` 0.
    voter_history: Vec<(Offset, VoterSet)>,
    /// The no-ops below this offset are joined into runs.
    joined_until: Offset,
}

impl RaftStorage {
    /// The storage as `kafka-storage.sh format` leaves it, with or without initial voters.
    pub(crate) fn formatted(first_voters: Option<VoterSet>) -> Self {
        let voter_history =
            first_voters.into_iter().map(|voters| (BOOTSTRAP_OFFSET, voters)).collect();
        Self { voter_history, ..Self::default() }
    }

    /// 1 if the voters are kept in the log (KIP-853), and 0 if they come from the config.
    pub fn kraft_version(&self) -> i16 {
        (!self.voter_history.is_empty()).into()
    }

    /// The newest voter set, committed or not, with the offset of its record.
    pub(crate) fn latest_voters(&self) -> Option<&(Offset, VoterSet)> {
        self.voter_history.last()
    }

    /// Voters that formatting wrote, and that no leader has put in the log yet.
    pub(crate) fn unlogged_voters(&self) -> Option<VoterSet> {
        self.latest_voters()
            .filter(|(offset, _)| *offset == BOOTSTRAP_OFFSET)
            .map(|(_, voters)| voters.clone())
    }

    /// The log's last epoch and its end offset, by which elections compare logs.
    pub fn log_end(&self) -> EpochEnd {
        let snapshot_epoch =
            self.snapshot.as_ref().map_or(LeaderEpoch::INITIAL, |snapshot| snapshot.epoch);
        EpochEnd {
            epoch: self.log.latest_epoch().unwrap_or(snapshot_epoch),
            end_offset: self.log.end_offset(),
        }
    }

    /// The latest epoch up to `epoch` that the log has, and where it ends.
    pub(crate) fn end_of_epoch(&self, epoch: LeaderEpoch) -> EpochEnd {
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

    /// Appends a batch, and keeps track of any voter set in it.
    pub(crate) fn append(&mut self, now: Millis, entry: &Entry<MetadataBatch>) {
        for (offset, (record, _)) in (entry.base_offset..).zip(entry.payload.iter()) {
            if let MetadataRecord::Voters(voters) = record {
                self.voter_history.push((offset, voters.clone()));
            }
        }
        self.log.append(now, entry);
        if self.log.end_offset() % JOINED_AT_ONCE == 0 {
            self.join_no_ops(now);
        }
    }

    fn join_no_ops(&mut self, now: Millis) {
        let durable = self.log.durable_offset(now.checked_sub(PAGE_CACHE_FLUSH_MS));
        self.joined_until = self.joined_until.min(durable);
        // Joining also rewrites the tail that is not yet durable, so wait until the part to join is
        // at least as long as that tail.
        if durable - self.joined_until >= self.log.end_offset() - durable {
            self.log.join_no_ops(self.joined_until..durable);
            self.joined_until = durable;
        }
    }

    /// Drops the log from `offset` on, with any voter sets that were in that part.
    pub(crate) fn truncate_to(&mut self, offset: Offset) {
        self.log.truncate_batches_to(offset);
        self.joined_until = self.joined_until.min(offset);
        self.voter_history.retain(|(offset, _)| *offset < self.log.end_offset());
    }

    pub(crate) fn lose_power(&mut self, written_back: Option<Millis>) {
        self.truncate_to(self.log.durable_offset(written_back));
    }

    /// Saves a committed image as the latest snapshot.
    pub(crate) fn save_snapshot(&mut self, now: Millis, image: &MetadataImage) {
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
    pub(crate) fn install_snapshot(&mut self, now: Millis, snapshot: Rc<Snapshot>) {
        let end_offset = snapshot.image.end_offset;
        self.log = Log::starting_at(end_offset);
        self.files = MetadataFiles::default();
        self.files.snapshots.push((end_offset, now));
        self.voter_history =
            snapshot.voters.iter().map(|voters| (end_offset - 1, voters.clone())).collect();
        self.snapshot = Some(snapshot);
    }
}
