//! A member of a consumer or share group. Heartbeats bring its assignment and confirm it.

use super::coordinator_link::Sent;
use super::{Consumer, MemberStatus};
use crate::group::GroupEvent;
use crate::protocol::{
    ErrorCode, GroupAnswer, GroupCall, GroupResponse, JOIN_EPOCH, LEAVE_EPOCH, Partitions,
    STATIC_LEAVE_EPOCH,
};
use crate::sim::{Context, Countdown};
use crate::types::Millis;

#[derive(Clone, Debug, Default)]
pub(super) struct Reconciler {
    /// The assignment that it last heard.
    target: Partitions,
    is_target_pending: bool,
    /// Whether the coordinator has answered a heartbeat that told what it now owns.
    is_confirmed: bool,
    /// As the coordinator last told it. It runs from when a heartbeat is sent.
    heartbeat_interval: Millis,
}

impl Consumer {
    /// The wait for its next heartbeat, whose reply brings any new assignment.
    pub fn next_heartbeat(&self) -> Option<Countdown> {
        let interval = Some(self.reconciler.heartbeat_interval).filter(|it| *it > 0)?;
        Some(Countdown::new(self.heartbeat_at.checked_sub(interval)?, interval))
    }

    pub(super) fn keep_membership(&mut self, ctx: &mut Context) {
        // A share consumer has no rebalance callbacks, so it needs a poll only once it is overdue.
        let is_on_time = self.away.is_some_and(|away| ctx.now() < away.until);
        if self.is_polling() || self.is_share() && is_on_time {
            self.reconcile(ctx);
        }
        if self.status == MemberStatus::Outside || self.link.awaits_heartbeat() {
            return;
        }
        if self.link.node.is_some() && ctx.now() < self.heartbeat_at {
            return self.network.wake_by(ctx, self.heartbeat_at);
        }
        if !self.link.is_ready(ctx, &mut self.network) {
            return;
        }
        self.heartbeat_at = ctx.now() + self.reconciler.heartbeat_interval;
        let owned = (!self.reconciler.is_confirmed).then(|| self.owned());
        self.send_heartbeat(ctx, Sent::Heartbeat(self.epoch), owned);
    }

    fn send_heartbeat(&mut self, ctx: &mut Context, sent: Sent, owned: Option<Partitions>) {
        let subscription = self.subscription.clone();
        self.send(ctx, sent, GroupCall::MemberHeartbeat { subscription, owned });
    }

    /// Partitions change hands on the application's thread, so a slow poll loop holds them up.
    fn reconcile(&mut self, ctx: &mut Context) {
        if self.status == MemberStatus::Outside && self.failure.is_none() {
            self.cancel_commit_before_rebalance();
            // It still has its positions, and a group that it left empty takes them.
            self.auto_commit(ctx);
            self.give_up_partitions(ctx, &|_| true, true);
            (self.status, self.epoch, self.heartbeat_at) = (MemberStatus::Joining, JOIN_EPOCH, 0);
            self.reconciler = Reconciler::default();
        }
        let Reconciler { target, is_target_pending, is_confirmed, .. } = self.reconciler.clone();
        let is_lost = |partition: &_| !target.contains(partition);
        if is_target_pending
            && is_confirmed
            && !self.link.awaits_heartbeat()
            && self.commit_before_rebalance(ctx, &is_lost)
        {
            self.give_up_partitions(ctx, &is_lost, false);
            self.take_partitions(ctx, &target);
            self.restart_auto_commit(ctx);
            (self.reconciler.is_target_pending, self.reconciler.is_confirmed) = (false, false);
            self.heartbeat_at = 0;
        }
    }

    pub(super) fn on_heartbeat_answer(&mut self, ctx: &mut Context, response: GroupResponse) {
        let GroupResponse { result, cause } = response;
        self.reconciler.is_confirmed = result.is_ok();
        match result {
            _ if self.status == MemberStatus::Outside => {}
            Ok(GroupAnswer::Assignment { epoch, partitions, heartbeat_interval }) => {
                (self.status, self.epoch) = (MemberStatus::Stable, epoch);
                self.group_metadata = (self.member_id.clone(), epoch);
                if self.reconciler.heartbeat_interval != heartbeat_interval {
                    self.reconciler.heartbeat_interval = heartbeat_interval;
                    self.heartbeat_at = ctx.now() + heartbeat_interval;
                }
                if self.reconciler.target != partitions {
                    (self.reconciler.target, self.cause) = (partitions, cause);
                    self.reconciler.is_target_pending = true;
                    self.cancel_commit_before_rebalance();
                }
            }
            Ok(_) => {}
            Err(error) if error.is_retriable() => self.heartbeat_at = 0,
            Err(error) => {
                (self.status, self.epoch) = (MemberStatus::Outside, JOIN_EPOCH);
                if matches!(error, ErrorCode::UnknownMemberId | ErrorCode::FencedMemberEpoch) {
                    self.cause = self.note(ctx, GroupEvent::Evicted(error), cause);
                } else {
                    self.failure = Some((error.into(), cause));
                }
            }
        }
    }

    pub(super) fn leave_group(&mut self, ctx: &mut Context) {
        if std::mem::replace(&mut self.status, MemberStatus::Outside) != MemberStatus::Outside {
            let is_static = self.subscription.instance.is_some();
            self.epoch = if is_static { STATIC_LEAVE_EPOCH } else { LEAVE_EPOCH };
            self.send_heartbeat(ctx, Sent::Leave, None);
        }
    }
}
