//! Offset commits: the application's, and those that the consumer makes by itself.

use std::collections::VecDeque;
use std::rc::Rc;

use super::classic_member::ClassicMember;
use super::coordinator_link::SentCall;
use super::positions::FetchState;
use super::{ConsumerState, MAX_IN_FLIGHT, MemberStatus};
use crate::errors::{ClientError, ErrorCode, LocalError};
use crate::ids::{Cause, JOIN_EPOCH, NO_GENERATION, Text, TopicPartition};
use crate::internal_topics::{CommittedOffset, Offsets};
use crate::kernel::{Context, Repeat};
use crate::notes::{ClientLine, GroupEvent};
use crate::protocol::{GroupCall, GroupResponse};
use crate::time::Millis;

const COMMIT_FAILED: ClientError = ClientError::Exception("CommitFailedException");

/// Who wants a commit, which decides whether it is retried and for how long.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum CommitKind {
    /// `commitSync`, which is retried for up to `default.api.timeout.ms`.
    Sync,
    /// `commitAsync`. It is not retried, since a late retry could overwrite a newer commit.
    Async,
    /// The auto-commit that `poll` makes every `auto.commit.interval.ms`.
    Auto,
    /// The auto-commit that a rebalance waits for.
    BeforeRebalance,
    /// The last auto-commit, in `close`.
    Closing,
}

/// How one of the application's commits ended.
#[derive(Clone, Debug, Hash)]
pub(crate) struct CommitResult {
    pub(crate) kind: CommitKind,
    pub(crate) offsets: Offsets,
    pub(crate) failure: Option<(ClientError, Cause)>,
}

/// A commit that has not ended yet.
#[derive(Clone, Debug, Hash)]
struct Commit {
    number: u32,
    kind: CommitKind,
    offsets: Offsets,
    /// When the commit may next be sent, or `None` while it is in flight.
    send_at: Option<Millis>,
    attempts: u32,
    deadline: Millis,
    /// Why the commit was made, or what last held it up.
    cause: Cause,
}

impl Commit {
    fn is_retried(&self) -> bool {
        !matches!(self.kind, CommitKind::Async | CommitKind::Auto)
    }
}

/// The commits under way, and the auto-commit timer.
#[derive(Clone, Debug, Default, Hash)]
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
    pub(super) fn new(auto_commit_at: Millis) -> Self {
        Self { auto_commit_at, ..Self::default() }
    }

    pub(super) fn is_idle(&self) -> bool {
        self.pending.is_empty() && self.queued.is_empty()
    }

    fn has(&self, kind: CommitKind) -> bool {
        self.pending.iter().any(|commit| commit.kind == kind)
    }
}

impl ConsumerState {
    /// The offsets that a commit takes when it is given none.
    pub(crate) fn consumed(&self, ctx: &Context) -> Offsets {
        if self.is_librdkafka() { self.stored_offsets(ctx) } else { self.valid_positions(ctx) }
    }

    /// Each is past all that `poll` has returned, whether or not the application has finished with
    /// it.
    pub(super) fn valid_positions(&self, ctx: &Context) -> Offsets {
        let valid = self
            .positions
            .iter()
            .filter(|(_, position)| position.fetch_state == FetchState::Fetching);
        let offsets = valid.map(|(partition, position)| {
            let (offset, leader_epoch) = (position.offset, position.epoch);
            (
                partition.clone(),
                CommittedOffset { offset, leader_epoch, at: ctx.now(), metadata: None },
            )
        });
        Rc::new(offsets.collect())
    }

    /// Starts a commit. `take_commit_results` tells the application how its own commits end.
    pub(crate) fn commit(
        &mut self,
        ctx: &mut Context,
        kind: CommitKind,
        offsets: Offsets,
        cause: Cause,
    ) {
        let timeout = match kind {
            CommitKind::Sync => self.settings.api_timeout,
            CommitKind::BeforeRebalance => self.settings.max_poll_interval,
            _ => self.network.settings.request_timeout,
        };
        if let Some(store) = self.offset_store.as_mut().filter(|_| !offsets.is_empty()) {
            store.latest_commit = Some(offsets.clone());
        }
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
    pub(crate) fn take_commit_results(&mut self) -> Vec<CommitResult> {
        std::mem::take(&mut self.commits.results)
    }

    pub(super) fn auto_commits(&self) -> bool {
        self.settings.auto_commit && !self.is_share()
    }

    pub(super) fn restart_auto_commit(&mut self, ctx: &Context) {
        self.commits.auto_commit_at = ctx.now() + self.settings.auto_commit_interval.max(1);
    }

    /// Java's auto-commit, if the interval is over. Only `poll` does this, so the commit covers the
    /// records that earlier polls returned.
    pub(super) fn auto_commit(&mut self, ctx: &mut Context) {
        // A classic consumer's poll gets no further until it is back in its group.
        let must_join =
            self.is_classic() && self.is_subscribed() && self.status != MemberStatus::Stable;
        if self.is_librdkafka() || !self.auto_commits() || !self.is_polling() || must_join {
            return;
        }
        if ctx.now() >= self.commits.auto_commit_at {
            if self.commits.has(CommitKind::Auto)
                || !self.coordinator.is_ready(ctx, &mut self.network)
            {
                return;
            }
            self.restart_auto_commit(ctx);
            self.commit(ctx, CommitKind::Auto, self.consumed(ctx), None);
        }
        self.network.wake_by(ctx, self.commits.auto_commit_at);
    }

    /// With auto-commit on, stops reading the partitions that are about to be given up, and
    /// commits: Java all its partitions, and librdkafka only those. Returns whether the rebalance
    /// may go on.
    pub(super) fn commit_before_rebalance(
        &mut self,
        ctx: &mut Context,
        is_given_up: &dyn Fn(&TopicPartition) -> bool,
    ) -> bool {
        // A pending exception comes first: a fenced static member that rejoined would fence the
        // member that replaced it.
        if self.failure.is_some() {
            return false;
        }
        if self.auto_commits() && !self.commits.is_preparing_rebalance {
            for (partition, position) in self.positions.iter_mut() {
                position.is_revoking = is_given_up(partition);
            }
            let mut offsets = self.consumed(ctx);
            if self.is_librdkafka() {
                Rc::make_mut(&mut offsets).retain(|partition, _| is_given_up(partition));
            }
            self.commit(ctx, CommitKind::BeforeRebalance, offsets, None);
        }
        self.commits.is_preparing_rebalance = self.commits.has(CommitKind::BeforeRebalance);
        !self.commits.is_preparing_rebalance
    }

    pub(super) fn cancel_commit_before_rebalance(&mut self) {
        self.commits.pending.retain(|commit| commit.kind != CommitKind::BeforeRebalance);
        self.commits.is_preparing_rebalance = false;
    }

    /// Sends the commits that are due, and fails those that cannot succeed or have timed out.
    pub(super) fn send_commits(&mut self, ctx: &mut Context) {
        if self.closing.is_some() && self.coordinator.node.is_none() {
            self.commits.queued.clear();
        }
        if !self.commits.queued.is_empty()
            && (self.coordinator.node.is_some()
                || self.coordinator.is_ready(ctx, &mut self.network))
        {
            let deadline = ctx.now() + self.network.settings.request_timeout;
            while self.commits.pending.len() < MAX_IN_FLIGHT as usize
                && let Some(commit) = self.commits.queued.pop_front()
            {
                self.commits.pending.push(Commit { deadline, ..commit });
            }
        }
        for commit in std::mem::take(&mut self.commits.pending) {
            // A classic member that is not stable fails the commit itself, without a request.
            // librdkafka does so only once it has lost its partitions. During a rebalance its
            // commit waits behind the JoinGroup, and then comes from a generation that has ended.
            let refusal = match self.status {
                _ if self.settings.group.is_empty() => Some(ErrorCode::InvalidGroupId.into()),
                _ if !self.is_classic() || !self.is_subscribed() => None,
                MemberStatus::Stable => None,
                MemberStatus::Outside if self.is_librdkafka() => {
                    Some(LocalError::AssignmentLost.into())
                }
                MemberStatus::Outside => Some(COMMIT_FAILED),
                _ if self.is_librdkafka() => None,
                _ => Some(ErrorCode::RebalanceInProgress.into()),
            };
            if commit.offsets.is_empty() {
                self.finish_commit(ctx, commit, None);
            } else if let Some(error) = refusal.filter(|_| commit.send_at.is_some()) {
                if !self.settings.group.is_empty() {
                    self.log_failed_commit(ctx, ClientLine::CommitWithoutGroup, self.cause);
                }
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
            Some(_) if self.coordinator.is_ready(ctx, &mut self.network) => {
                let mut request = self.request(GroupCall::OffsetCommit(commit.offsets.clone()));
                request.cause = commit.cause;
                if !self.is_subscribed() {
                    (request.member, request.instance) = (Text::default(), None);
                }
                if !self.is_classic() && self.epoch <= JOIN_EPOCH {
                    request.epoch = NO_GENERATION;
                }
                let timeout = self.network.settings.request_timeout;
                self.coordinator.send(ctx, SentCall::Commit(commit.number), request, timeout);
                commit.send_at = None;
            }
            _ => {}
        }
        self.network.wake_by(ctx, commit.deadline);
        self.commits.pending.push(commit);
    }

    /// Fails the pending commits that are never retried. The rest wait for a new coordinator.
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

    /// Retries or ends a commit that was answered. A classic member also acts on what the error
    /// says about its membership; other members leave that to their heartbeats.
    pub(super) fn on_committed(
        &mut self,
        ctx: &mut Context,
        number: u32,
        response: GroupResponse,
        classic: Option<&mut ClassicMember>,
    ) {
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
            || has_newer_epoch && self.epoch > JOIN_EPOCH
        {
            commit.send_at = Some(ctx.now() + self.network.retry_backoff(ctx, commit.attempts));
            commit.attempts += 1;
            return;
        }
        let commit = self.commits.pending.remove(at);
        if let Some(error) = error.filter(|error| self.is_classic() && !error.is_retriable())
            && let Some((partition, committed)) = commit.offsets.iter().next()
        {
            let (partition, offset) = (partition.clone(), committed.offset);
            let line = ClientLine::CommitRefused { partition, offset, error };
            self.log_failed_commit(ctx, line, commit.cause);
        }
        let seen = error.map(|error| match error {
            _ if self.is_librdkafka() => error.into(),
            ErrorCode::UnknownMemberId
            | ErrorCode::IllegalGeneration
            | ErrorCode::StaleMemberEpoch => COMMIT_FAILED,
            ErrorCode::UnknownServerError => ClientError::Exception("KafkaException"),
            error => error.into(),
        });
        let is_stable = self.status == MemberStatus::Stable;
        // These errors fail the commit, and leave the membership to the heartbeats.
        let is_only_thrown =
            matches!(error, Some(ErrorCode::GroupIdNotFound | ErrorCode::UnknownServerError))
                || error == Some(ErrorCode::FencedInstanceId) && commit.kind == CommitKind::Sync;
        if let Some((member, error)) = classic.zip(error).filter(|_| is_stable && !is_only_thrown) {
            member.on_error(ctx, self, error, response.cause);
        }
        self.finish_commit(ctx, commit, seen);
    }

    fn log_failed_commit(&self, ctx: &mut Context, line: ClientLine, cause: Cause) {
        if ctx.is_first(Repeat::CommitFailed, cause) {
            self.network.log(ctx, line, cause);
        }
    }

    fn finish_commit(&mut self, ctx: &mut Context, commit: Commit, error: Option<ClientError>) {
        let Commit { kind, offsets, cause, .. } = commit;
        let failure =
            error.map(|error| (error, self.note_once(ctx, error, GroupEvent::CommitFailed, cause)));
        self.last_failure = failure;
        if error.is_none() {
            self.forget_stored(&offsets);
        }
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
