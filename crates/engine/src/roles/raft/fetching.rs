//! How a follower or observer copies the leader's log.

use super::{QuorumRole, RaftClient};
use crate::ids::{NodeId, Offset};
use crate::kernel::{Context, METADATA_RECORD_SIZE};
use crate::log::EpochEnd;
use crate::notes::{DiskWrite, Exit, RaftNote};
use crate::observations::Observation;
use crate::protocol::QuorumAnswer;
use crate::timers::RaftTimer;

impl RaftClient {
    /// Handles the leader's answer to a Fetch or FetchSnapshot. Any such answer shows that the
    /// leader is alive, and so restarts the fetch timeout.
    pub(super) fn on_fetched(&mut self, ctx: &mut Context, from: NodeId, answer: QuorumAnswer) {
        let QuorumRole::Follower { leader, fetched_at, needs_snapshot, .. } = &mut self.role else {
            return;
        };
        if *leader != from {
            return;
        }
        *fetched_at = Some(ctx.now());
        *needs_snapshot = matches!(answer, QuorumAnswer::SnapshotNeeded);
        ctx.set_timer(RaftTimer::Fetch, self.spec.settings.fetch_timeout);
        match answer {
            QuorumAnswer::Records { entries, high_watermark } => {
                if !Self::reserve_disk(ctx, entries.iter().map(|entry| entry.count).sum()) {
                    return;
                }
                let now = ctx.now();
                entries.iter().for_each(|entry| ctx.disk.raft.append(now, entry));
                if self.always_flushes() {
                    ctx.disk.raft.log.flush();
                }
                if let Some(committed) = high_watermark {
                    self.advance_high_watermark(ctx, committed.min(ctx.disk.raft.log.end_offset()));
                }
            }
            QuorumAnswer::DivergingEpoch(diverging) => self.truncate(ctx, diverging),
            QuorumAnswer::Snapshot(snapshot) => {
                let end_offset = snapshot.image.end_offset;
                let now = ctx.now();
                ctx.disk.raft.install_snapshot(now, snapshot);
                ctx.note(RaftNote::LoadedSnapshot { end_offset }, &[]);
                self.advance_high_watermark(ctx, end_offset);
            }
            _ => {}
        }
    }

    /// A controller flushes what it fetches, because its next fetch tells the leader that those
    /// records are safe. A broker need not: no commit depends on its copy.
    pub(crate) fn always_flushes(&self) -> bool {
        self.spec.is_controller
    }

    /// Whether the disk has room for this many records. If not, the process halts, whatever its
    /// roles: Kafka treats any error on the Raft thread as fatal.
    pub(super) fn reserve_disk(ctx: &mut Context, records: u32) -> bool {
        let bytes = u64::from(records) * METADATA_RECORD_SIZE;
        records == 0 || ctx.reserve_disk(bytes, || DiskWrite::MetadataLog)
    }

    /// The same for the `quorum-state` file.
    pub(super) fn reserve_quorum_state(ctx: &mut Context) {
        _ = ctx.reserve_disk(METADATA_RECORD_SIZE, || DiskWrite::QuorumState);
    }

    /// Drops the records that the leader does not have. `diverging` is where the leader's log ends
    /// for the latest epoch that the two may share. If that would drop committed records, the
    /// quorum has lost data, and the process exits.
    fn truncate(&mut self, ctx: &mut Context, diverging: EpochEnd) {
        let storage = &ctx.disk.raft;
        let own = storage.end_of_epoch(diverging.epoch);
        let to = if own.epoch == diverging.epoch {
            own.end_offset.min(diverging.end_offset)
        } else {
            own.end_offset
        };
        let snapshotted = storage.snapshot.as_ref().map(|snapshot| snapshot.image.end_offset);
        if Some(to) < self.high_watermark.max(snapshotted) {
            return ctx.exit(Exit::MetadataLogDiverged, None);
        }
        ctx.note(RaftNote::Truncated { from: storage.log.end_offset(), to }, &[]);
        ctx.disk.raft.truncate_to(to);
    }

    /// Raises the high watermark, which never moves back.
    pub(super) fn advance_high_watermark(&mut self, ctx: &mut Context, to: Offset) {
        if Some(to) > self.high_watermark {
            ctx.observe(Observation::MetadataCommitted(to));
            self.high_watermark = Some(to);
        }
    }
}
