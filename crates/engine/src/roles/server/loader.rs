//! Replays committed metadata into a node's image, and takes snapshots of it.

use crate::config::ServerSettings;
use crate::ids::Offset;
use crate::kernel::{Context, METADATA_RECORD_SIZE};
use crate::metadata::{ConfigResource, MetadataDelta, MetadataImage, MetadataRecord};
use crate::metrics::Metric;
use crate::notes::{Logged, QuorumLine};
use crate::time::Millis;

/// Kafka's `MetadataLoader` and `SnapshotGenerator` in one.
#[derive(Clone, Debug, Hash)]
pub(super) struct MetadataLoader {
    pub image: MetadataImage,
    /// The first image is published whole, once the node knows what is committed.
    has_published: bool,
    /// When the last snapshot was taken, or else when the process started.
    snapshot_at: Millis,
}

impl MetadataLoader {
    pub(super) fn new(ctx: &Context) -> Self {
        Self { image: MetadataImage::default(), has_published: false, snapshot_at: ctx.now() }
    }

    /// Applies the records below `committed` that the image lacks, starting from a snapshot if that
    /// is further on. Returns what changed, for the broker to act on, or `None` if nothing is new.
    /// A standby controller logs the unclean elections among them, as the active one did before.
    pub(super) fn load(
        &mut self,
        ctx: &mut Context,
        settings: &ServerSettings,
        committed: Option<Offset>,
        is_standby: bool,
    ) -> Option<MetadataDelta> {
        let committed = committed.filter(|&offset| offset > self.image.end_offset)?;
        let (storage, loaded_before) = (&ctx.disk.raft, self.image.end_offset);
        let mut delta =
            MetadataDelta { everything: !self.has_published, ..MetadataDelta::default() };
        let is_catching_up = !std::mem::replace(&mut self.has_published, true);
        if let Some(snapshot) =
            storage.snapshot.as_ref().filter(|held| held.image.end_offset > self.image.end_offset)
        {
            for (name, topic) in self.image.topics.iter() {
                if snapshot.image.topics.get(name).is_none_or(|later| later.id != topic.id) {
                    delta.deleted_topics.push(name.clone());
                }
            }
            self.image = snapshot.image.clone();
            delta.everything = true;
        }
        let mut unclean_elections = Vec::new();
        for (record, cause) in storage.log.records(self.image.end_offset, committed) {
            // A node's metrics begin from its first image, and so leave out earlier elections.
            if let Some(meter) = self.election_meter(record).filter(|_| !is_catching_up) {
                ctx.meters.add(meter, 1);
            }
            if let MetadataRecord::PartitionChange(partition, after) = record
                && is_standby
                && self.election_meter(record) == Some(Metric::UncleanLeaderElectionsPerSec)
                && let Some(before) = self.image.partition(partition).cloned()
            {
                let (partition, after) = (partition.clone(), after.clone());
                let line = QuorumLine::UncleanElection { partition, before, after };
                unclean_elections.push((line, *cause));
            }
            self.image.apply(record, *cause);
            match record {
                MetadataRecord::Partition(partition, _)
                | MetadataRecord::PartitionChange(partition, _) => {
                    delta.partitions.insert(partition.clone());
                }
                // A new topic's configs come before its partitions, so they affect no replica yet.
                MetadataRecord::Config { resource: ConfigResource::Topic(name), .. }
                    if self.image.topics.get(name).is_some_and(|it| it.partitions.is_empty()) => {}
                MetadataRecord::RemoveTopic(name) => {
                    delta.everything = true;
                    delta.deleted_topics.push(name.clone());
                }
                MetadataRecord::Config { .. } | MetadataRecord::ClearElr(_) => {
                    delta.everything = true;
                }
                _ => {}
            }
        }
        for (line, cause) in unclean_elections {
            ctx.log(Logged::Quorum(line), cause);
        }
        self.maybe_snapshot(ctx, settings, loaded_before);
        Some(delta)
    }

    /// The meter that counts the election in a record that is about to be applied, if any does
    /// (`TopicDelta`).
    fn election_meter(&self, record: &MetadataRecord) -> Option<Metric> {
        let MetadataRecord::PartitionChange(partition, after) = record else { return None };
        let before = self.image.partition(partition)?;
        let elected = after.leader.filter(|_| after.leader != before.leader)?;
        match after.is_leader_unclean {
            true => Some(Metric::UncleanLeaderElectionsPerSec),
            false => before.elr.contains(&elected).then_some(Metric::ElrElectionsPerSec),
        }
    }

    /// Takes a snapshot if enough time has passed or enough records have been applied since the
    /// last one, and deletes the part of the log that retention no longer keeps.
    fn maybe_snapshot(
        &mut self,
        ctx: &mut Context,
        settings: &ServerSettings,
        loaded_before: Offset,
    ) {
        let covered =
            ctx.disk.raft.snapshot.as_ref().map_or(0, |snapshot| snapshot.image.end_offset);
        let bytes = (self.image.end_offset - covered) as u64 * METADATA_RECORD_SIZE;
        let is_old = settings.snapshot_interval > 0
            && ctx.now() - self.snapshot_at >= settings.snapshot_interval;
        if bytes > 0 && (is_old || bytes >= settings.bytes_between_snapshots) {
            self.snapshot_at = ctx.now();
            ctx.disk.raft.save_snapshot(self.snapshot_at, &self.image);
        }
        let (now, storage) = (ctx.now(), &mut ctx.disk.raft);
        if let Some(start) = storage.files.roll_and_clean(settings, now, self.image.end_offset) {
            // Keep the records that were loaded in this very step: the auditor has yet to read
            // them.
            storage.log.delete_before(start.min(loaded_before));
        }
    }
}
