//! When a controller logs that it is no longer the active one.
//!
//! Kafka's `QuorumController` is not told that its Raft client has resigned. It finds out from
//! whichever comes first: news of a later epoch, or the refusal of its next write. Each has a line
//! of its own.

use crate::ids::{Cause, LeaderEpoch};
use crate::kernel::Context;
use crate::notes::{Logged, QuorumLine};
use crate::roles::raft::RaftClient;
use crate::time::Millis;
use crate::timers::ControllerTimer;

/// A controller that has lost its leadership, and has yet to log that.
#[derive(Clone, Debug, Hash)]
pub(super) struct Renunciation {
    epoch: LeaderEpoch,
    /// When its next no-op record was due.
    next_write_at: Millis,
    cause: Cause,
}

impl Renunciation {
    pub(super) fn new(ctx: &Context, epoch: LeaderEpoch, raft: &RaftClient) -> Self {
        let next_write_at = ctx.timer(ControllerTimer::NoOp).map_or(Millis::MAX, |it| it.until);
        Self { epoch, next_write_at, cause: raft.cause.max(ctx.blame_quorum(0)) }
    }

    /// Returns whether it has logged its line.
    pub(super) fn log_if_due(&self, ctx: &mut Context, raft: &RaftClient) -> bool {
        let (epoch, new_epoch) = (self.epoch, ctx.disk.raft.epoch);
        let line = if ctx.now() > self.next_write_at {
            QuorumLine::WriteRefused(epoch)
        } else if new_epoch > epoch {
            QuorumLine::Deposed { epoch, new_epoch, leader: raft.leader_id() }
        } else {
            return false;
        };
        ctx.log(Logged::Quorum(line), self.cause);
        true
    }
}
