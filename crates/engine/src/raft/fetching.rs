//! How a follower or observer copies the leader's log.

use super::{RaftClient, RaftNote, RaftTimer, Role};
use crate::audit::Observation;
use crate::log::EpochEnd;
use crate::protocol::QuorumAnswer;
use crate::sim::{Context, Exit};
use crate::types::{NodeId, Offset};

impl RaftClient {
    pub(super) fn on_fetched(&mut self, ctx: &mut Context, from: NodeId, answer: QuorumAnswer) {
        let Role::Follower { leader, fetched_at, needs_snapshot, .. } = &mut self.role else {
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
                let now = ctx.now();
                entries.iter().for_each(|entry| ctx.disk.raft.append(now, entry));
                // The next fetch tells the leader that these are safe. Nothing counts on an observer.
                if self.spec.is_controller {
                    ctx.disk.raft.log.flush();
                }
                if let Some(leaders) = high_watermark {
                    self.advance_high_watermark(ctx, leaders.min(ctx.disk.raft.log.end_offset()));
                }
            }
            QuorumAnswer::DivergingEpoch(leaders) => self.truncate(ctx, leaders),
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

    fn truncate(&mut self, ctx: &mut Context, leaders: EpochEnd) {
        let storage = &ctx.disk.raft;
        let own = storage.end_of_epoch(leaders.epoch);
        let to = if own.epoch == leaders.epoch {
            own.end_offset.min(leaders.end_offset)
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

    pub(super) fn advance_high_watermark(&mut self, ctx: &mut Context, to: Offset) {
        if Some(to) > self.high_watermark {
            ctx.observe(Observation::MetadataCommitted(to));
            self.high_watermark = Some(to);
        }
    }
}
