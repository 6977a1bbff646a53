//! Commits: the application's, and those that the consumer makes by itself.

use std::collections::VecDeque;
use std::rc::Rc;

use super::coordinator_link::Sent;
use super::{Consumer, MAX_IN_FLIGHT, MemberStatus, Stage};
use crate::client::ClientError;
use crate::group::GroupEvent;
use crate::protocol::{
    CommittedOffset, ErrorCode, GroupCall, GroupResponse, NO_GENERATION, Offsets,
};
use crate::sim::{Cause, Context};
use crate::types::{Millis, Text, TopicPartition};

const COMMIT_FAILED: ClientError = ClientError::Exception("CommitFailedException");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommitKind {
    Sync,
    Async,
    Auto,
    BeforeRebalance,
    Closing,
}

/// How one of the application's commits ended.
#[derive(Clone, Debug)]
pub struct CommitResult {
    pub kind: CommitKind,
    pub offsets: Offsets,
    pub failure: Option<(ClientError, Cause)>,
}

#[derive(Clone, Debug)]
struct Commit {
    number: u32,
    kind: CommitKind,
    offsets: Offsets,
    /// None while it is in flight.
    send_at: Option<Millis>,
    attempts: u32,
    deadline: Millis,
    /// Why it was made, or what last held it up.
    cause: Cause,
}

impl Commit {
    fn is_retried(&self) -> bool {
        !matches!(self.kind, CommitKind::Async | CommitKind::Auto)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Commits {
    pending: Vec<Commit>,
    /// A KIP-848 consumer's asynchronous commits wait here until it knows of a coordinator,
    /// however long that takes (`CommitRequestManager`). Then each is tried once.
    queued: VecDeque<Commit>,
    made: u32,
    results: Vec<CommitResult>,
    auto_commit_at: Millis,
    is_preparing_rebalance: bool,
}

impl Commits {
    pub fn new(auto_commit_at: Millis) -> Self {
        Self { auto_commit_at, ..Self::default() }
    }

    pub fn is_idle(&self) -> bool {
        self.pending.is_empty() && self.queued.is_empty()
    }

    fn has(&self, kind: CommitKind) -> bool {
        self.pending.iter().any(|commit| commit.kind == kind)
    }
}

impl Consumer {
    /// Its position in each partition: past all that `poll` has returned, finished or not.
    pub fn consumed(&self, ctx: &Context) -> Offsets {
        let valid = self.positions.iter().filter(|(_, position)| position.stage == Stage::Fetching);
        let offsets = valid.map(|(partition, position)| {
            let (offset, leader_epoch) = (position.offset, position.epoch);
            (partition.clone(), CommittedOffset { offset, leader_epoch, at: ctx.now() })
        });
        Rc::new(offsets.collect())
    }

    pub fn commit(&mut self, ctx: &mut Context, kind: CommitKind, offsets: Offsets, cause: Cause) {
        let timeout = match kind {
            CommitKind::Sync => self.settings.api_timeout,
            CommitKind::BeforeRebalance => self.settings.max_poll_interval,
            _ => self.network.settings.request_timeout,
        };
        self.commits.made += 1;
        let (number, deadline) = (self.commits.made, ctx.now() + timeout);
        let commit =
            Commit { number, kind, offsets, send_at: Some(0), attempts: 0, deadline, cause };
        if matches!(kind, CommitKind::Sync | CommitKind::Async) {
            for (partition, offset) in commit.offsets.iter() {
                self.network.learn_epoch(partition, offset.leader_epoch);
            }
        }
        if kind == CommitKind::Async && !self.is_classic() && !self.settings.group.is_empty() {
            self.commits.queued.push_back(commit);
        } else {
            self.commits.pending.push(commit);
        }
        self.send_commits(ctx);
    }

    /// The application's commits that have ended since it last asked.
    pub fn take_commit_results(&mut self) -> Vec<CommitResult> {
        std::mem::take(&mut self.commits.results)
    }

    pub(super) fn auto_commits(&self) -> bool {
        self.settings.auto_commit && !self.is_share()
    }

    pub(super) fn restart_auto_commit(&mut self, ctx: &Context) {
        self.commits.auto_commit_at = ctx.now() + self.settings.auto_commit_interval.max(1);
    }

    /// Only `poll` auto-commits, so it covers what earlier polls returned.
    pub(super) fn auto_commit(&mut self, ctx: &mut Context) {
        // A classic consumer's poll gets no further until it is back in its group.
        let must_join =
            self.is_classic() && self.is_subscribed() && self.status != MemberStatus::Stable;
        if !self.auto_commits() || !self.is_polling() || must_join {
            return;
        }
        if ctx.now() >= self.commits.auto_commit_at {
            if self.commits.has(CommitKind::Auto) || !self.link.is_ready(ctx, &mut self.network) {
                return;
            }
            self.restart_auto_commit(ctx);
            self.commit(ctx, CommitKind::Auto, self.consumed(ctx), None);
        }
        self.network.wake_by(ctx, self.commits.auto_commit_at);
    }

    /// Stops reading what it is about to give up, and auto-commits. Returns whether the rebalance
    /// may go on.
    pub(super) fn commit_before_rebalance(
        &mut self,
        ctx: &mut Context,
        is_given_up: &dyn Fn(&TopicPartition) -> bool,
    ) -> bool {
        // Poll throws first. A fenced static member that rejoined would fence its successor.
        if self.failure.is_some() {
            return false;
        }
        if self.auto_commits() && !self.commits.is_preparing_rebalance {
            for (partition, position) in self.positions.iter_mut() {
                position.is_revoking = is_given_up(partition);
            }
            self.commit(ctx, CommitKind::BeforeRebalance, self.consumed(ctx), None);
        }
        self.commits.is_preparing_rebalance = self.commits.has(CommitKind::BeforeRebalance);
        !self.commits.is_preparing_rebalance
    }

    pub(super) fn cancel_commit_before_rebalance(&mut self) {
        self.commits.pending.retain(|commit| commit.kind != CommitKind::BeforeRebalance);
        self.commits.is_preparing_rebalance = false;
    }

    pub(super) fn send_commits(&mut self, ctx: &mut Context) {
        if self.closing.is_some() && self.link.node.is_none() {
            self.commits.queued.clear();
        }
        if !self.commits.queued.is_empty()
            && (self.link.node.is_some() || self.link.is_ready(ctx, &mut self.network))
        {
            let deadline = ctx.now() + self.network.settings.request_timeout;
            while self.commits.pending.len() < MAX_IN_FLIGHT as usize
                && let Some(commit) = self.commits.queued.pop_front()
            {
                self.commits.pending.push(Commit { deadline, ..commit });
            }
        }
        for commit in std::mem::take(&mut self.commits.pending) {
            // A classic member knows without asking that it cannot commit.
            let refusal = match self.status {
                _ if self.settings.group.is_empty() => Some(ErrorCode::InvalidGroupId.into()),
                _ if !self.is_classic() || !self.is_subscribed() => None,
                MemberStatus::Stable => None,
                MemberStatus::Outside => Some(COMMIT_FAILED),
                _ => Some(ErrorCode::RebalanceInProgress.into()),
            };
            if commit.offsets.is_empty() {
                self.finish_commit(ctx, commit, None);
            } else if let Some(error) = refusal.filter(|_| commit.send_at.is_some()) {
                self.finish_commit(ctx, Commit { cause: self.cause, ..commit }, Some(error));
            } else if ctx.now() >= commit.deadline {
                self.finish_commit(ctx, commit, Some(ErrorCode::RequestTimedOut.into()));
            } else {
                self.send_commit(ctx, commit);
            }
        }
    }

    fn send_commit(&mut self, ctx: &mut Context, mut commit: Commit) {
        match commit.send_at {
            Some(at) if ctx.now() < at => self.network.wake_by(ctx, at),
            Some(_) if self.link.is_ready(ctx, &mut self.network) => {
                let mut request = self.request(GroupCall::OffsetCommit(commit.offsets.clone()));
                request.cause = commit.cause;
                if !self.is_subscribed() {
                    (request.member, request.instance) = (Text::default(), None);
                }
                if !self.is_classic() && self.epoch <= 0 {
                    request.epoch = NO_GENERATION;
                }
                let timeout = self.network.settings.request_timeout;
                self.link.send(ctx, Sent::Commit(commit.number), request, timeout);
                commit.send_at = None;
            }
            _ => {}
        }
        self.network.wake_by(ctx, commit.deadline);
        self.commits.pending.push(commit);
    }

    /// Fails the asynchronous commits that were on their way to it.
    pub(super) fn on_coordinator_lost(&mut self, ctx: &mut Context, cause: Cause) {
        for mut commit in std::mem::take(&mut self.commits.pending) {
            commit.cause = cause.or(commit.cause);
            if !commit.is_retried() {
                self.finish_commit(ctx, commit, Some(ErrorCode::CoordinatorNotAvailable.into()));
            } else {
                self.commits.pending.push(commit);
            }
        }
    }

    pub(super) fn on_committed(&mut self, ctx: &mut Context, number: u32, response: GroupResponse) {
        let Some(at) = self.commits.pending.iter().position(|it| it.number == number) else {
            return;
        };
        let commit = &mut self.commits.pending[at];
        let error = response.result.err();
        commit.cause = response.cause.or(commit.cause);
        let has_newer_epoch = error == Some(ErrorCode::StaleMemberEpoch)
            && commit.kind == CommitKind::BeforeRebalance;
        let is_topic_gone = error == Some(ErrorCode::UnknownTopicOrPartition);
        let gives_up = is_topic_gone && commit.kind == CommitKind::BeforeRebalance;
        if commit.is_retried() && !gives_up && error.is_some_and(ErrorCode::is_retriable)
            || has_newer_epoch && self.epoch > 0
        {
            commit.send_at = Some(ctx.now() + self.network.retry_backoff(ctx, commit.attempts));
            commit.attempts += 1;
            return;
        }
        let commit = self.commits.pending.remove(at);
        let seen = error.map(|error| match error {
            ErrorCode::UnknownMemberId
            | ErrorCode::IllegalGeneration
            | ErrorCode::StaleMemberEpoch => COMMIT_FAILED,
            error => error.into(),
        });
        let is_news = self.is_classic() && self.status == MemberStatus::Stable;
        // commitSync throws it to the application, and leaves the membership to the heartbeats.
        let is_only_thrown = error == Some(ErrorCode::GroupIdNotFound)
            || error == Some(ErrorCode::FencedInstanceId) && commit.kind == CommitKind::Sync;
        if let Some(error) = error.filter(|_| is_news && !is_only_thrown) {
            self.on_classic_error(ctx, error, response.cause);
        }
        self.finish_commit(ctx, commit, seen);
    }

    fn finish_commit(&mut self, ctx: &mut Context, commit: Commit, error: Option<ClientError>) {
        let Commit { kind, offsets, cause, .. } = commit;
        let failure =
            error.map(|error| (error, self.note_once(ctx, error, GroupEvent::CommitFailed, cause)));
        self.last_failure = failure;
        match (kind, error) {
            (CommitKind::Sync | CommitKind::Async, _) => {
                self.commits.results.push(CommitResult { kind, offsets, failure })
            }
            (CommitKind::Auto, Some(ClientError::Code(code))) if code.is_retriable() => {
                self.commits.auto_commit_at = ctx.now() + self.network.settings.retry_backoff;
            }
            _ => {}
        }
    }
}
