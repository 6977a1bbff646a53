//! Pre-votes, votes, and the start and end of an epoch.

use super::{RaftClient, RaftNote, RaftTimer, ReplicaKey, Role};
use crate::audit::{ElectionObservation, Observation};
use crate::log::EpochEnd;
use crate::protocol::{ErrorCode, QuorumAnswer};
use crate::sim::{BrokenRule, Cause, Context};
use crate::types::{Epoch, NodeId};

/// Why a voter refuses a vote or a pre-vote. Kafka logs this, and does not tell the candidate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    IsLeader,
    /// A follower grants no vote, and no pre-vote once it has fetched from its leader.
    HasLeader(NodeId),
    /// A voter has one vote in each epoch, and a candidate's went to itself.
    AlreadyVoted(NodeId),
    /// The candidate's log ends in an earlier epoch than the voter's, or is shorter in the same one.
    LogBehind,
    /// `FENCED_LEADER_EPOCH`: the voter is in this later epoch.
    StaleEpoch(Epoch),
    /// `INVALID_VOTER_KEY`: the voter was on another disk.
    WrongDirectory,
    /// `INCONSISTENT_CLUSTER_ID`
    WrongCluster,
}

impl RaftClient {
    pub(super) fn on_fetch_timeout(&mut self, ctx: &mut Context) {
        let Role::Follower { leader, fetched_at, .. } = self.role else { return };
        if !self.is_voter(&ctx.disk.raft) || self.shutting_down {
            return;
        }
        // Without a fetch since the last timeout, this is the same silence.
        let timeout = self.spec.settings.fetch_timeout;
        if let Some(since) = fetched_at.filter(|since| ctx.now() - since >= timeout) {
            self.cause =
                ctx.note(RaftNote::LostLeader { leader, timeout }, &[ctx.blame(leader, since)]);
        }
        self.become_prospective(ctx);
    }

    pub(super) fn on_election_timeout(&mut self, ctx: &mut Context) {
        if self.role.is_asking() && !self.shutting_down {
            ctx.observe(Observation::Election(ElectionObservation::TimedOut));
        }
        match self.role {
            _ if self.shutting_down => {}
            Role::Resigned { .. } => self.become_unattached(ctx, ctx.disk.raft.epoch + 1),
            Role::Prospective { .. } => self.give_up_pre_vote(ctx),
            _ if self.is_voter(&ctx.disk.raft) => self.become_prospective(ctx),
            _ => self.become_unattached(ctx, ctx.disk.raft.epoch),
        }
    }

    fn give_up_pre_vote(&mut self, ctx: &mut Context) {
        let epoch = ctx.disk.raft.epoch;
        ctx.cancel_timer(RaftTimer::Election);
        match self.leader_id() {
            Some(leader) => self.become_follower(ctx, epoch, leader),
            None => self.become_unattached(ctx, epoch),
        }
    }

    pub(super) fn count_vote(&mut self, ctx: &mut Context, voter: NodeId, granted: bool) {
        let voters = self.voters(&ctx.disk.raft).clone();
        let (Role::Prospective { ballots, .. } | Role::Candidate { ballots }) = &mut self.role
        else {
            return;
        };
        ballots.insert(voter, granted);
        ctx.observe(Observation::Election(ElectionObservation::Counted(voter)));
        let yes: Vec<NodeId> =
            ballots.iter().filter(|(_, granted)| **granted).map(|(&id, _)| id).collect();
        let won = yes.len() >= voters.majority();
        let lost = voters.len() - (ballots.len() - yes.len()) < voters.majority();
        match self.role {
            Role::Prospective { .. } if won => self.become_candidate(ctx),
            Role::Prospective { .. } if lost => self.give_up_pre_vote(ctx),
            Role::Candidate { .. } if won => self.become_leader(ctx, yes),
            _ => {}
        }
    }

    pub(super) fn on_vote(
        &mut self,
        ctx: &mut Context,
        epoch: Epoch,
        candidate: ReplicaKey,
        voter: ReplicaKey,
        log_end: EpochEnd,
        pre_vote: bool,
    ) -> Result<QuorumAnswer, ErrorCode> {
        let verdict = self.judge_vote(ctx, epoch, candidate, voter, log_end, pre_vote);
        Self::observe_verdict(ctx, candidate.id, epoch, pre_vote, verdict);
        let granted = match verdict {
            Err(Refusal::StaleEpoch(_)) => return Err(ErrorCode::FencedLeaderEpoch),
            Err(Refusal::WrongDirectory) => return Err(ErrorCode::InvalidVoterKey),
            verdict => verdict.is_ok(),
        };
        if granted && !pre_vote && ctx.disk.raft.voted_for != Some(candidate) {
            ctx.disk.raft.voted_for = Some(candidate);
            ctx.observe(Observation::Voted { epoch, candidate: candidate.id });
            ctx.note(RaftNote::Voted { epoch, candidate: candidate.id }, &[]);
            // The candidate gets a whole timeout to win in.
            self.restart_election_timer(ctx);
        }
        Ok(QuorumAnswer::Vote { granted })
    }

    /// The checks of `KafkaRaftClient.handleVoteRequest`, and then each state's `canGrantVote`.
    fn judge_vote(
        &mut self,
        ctx: &mut Context,
        epoch: Epoch,
        candidate: ReplicaKey,
        voter: ReplicaKey,
        log_end: EpochEnd,
        pre_vote: bool,
    ) -> Result<(), Refusal> {
        Self::check_not_stale(ctx, epoch).or(Err(Refusal::StaleEpoch(ctx.disk.raft.epoch)))?;
        self.learn(ctx, epoch, None);
        self.check_addressed_to_me(voter).or(Err(Refusal::WrongDirectory))?;
        let storage = &ctx.disk.raft;
        let is_up_to_date =
            log_end >= storage.log_end() || ctx.breaks(BrokenRule::VoterIgnoresLogLength);
        let by_log = if is_up_to_date { Ok(()) } else { Err(Refusal::LogBehind) };
        match (&self.role, storage.voted_for) {
            (Role::Leader(_), _) => Err(Refusal::IsLeader),
            (&Role::Follower { leader, fetched_at: Some(_), .. }, _) => {
                Err(Refusal::HasLeader(leader))
            }
            _ if pre_vote || ctx.breaks(BrokenRule::VoterVotesTwice) => by_log,
            (Role::Unattached | Role::Prospective { .. }, Some(earlier)) => {
                if earlier == candidate { Ok(()) } else { Err(Refusal::AlreadyVoted(earlier.id)) }
            }
            (Role::Unattached | Role::Prospective { leader: None, .. }, None) => by_log,
            (
                &Role::Follower { leader, .. } | &Role::Prospective { leader: Some(leader), .. },
                _,
            ) => Err(Refusal::HasLeader(leader)),
            (Role::Candidate { .. } | Role::Resigned { .. }, _) => {
                Err(Refusal::AlreadyVoted(self.key.id))
            }
        }
    }

    pub(super) fn observe_verdict(
        ctx: &mut Context,
        candidate: NodeId,
        epoch: Epoch,
        pre_vote: bool,
        verdict: Result<(), Refusal>,
    ) {
        let answered = ElectionObservation::Answered { candidate, epoch, pre_vote, verdict };
        ctx.observe(Observation::Election(answered));
    }

    pub(super) fn on_begin_epoch(
        &mut self,
        ctx: &mut Context,
        epoch: Epoch,
        leader: NodeId,
        voter: ReplicaKey,
    ) -> Result<QuorumAnswer, ErrorCode> {
        Self::check_not_stale(ctx, epoch)?;
        self.learn(ctx, epoch, Some(leader));
        self.check_addressed_to_me(voter).map(|()| QuorumAnswer::Acknowledged)
    }

    /// The most caught-up voter stands at once, and the others in turn after it.
    pub(super) fn on_end_epoch(
        &mut self,
        ctx: &mut Context,
        epoch: Epoch,
        leader: NodeId,
        successors: &[NodeId],
        cause: Cause,
    ) -> Result<QuorumAnswer, ErrorCode> {
        Self::check_not_stale(ctx, epoch)?;
        self.learn(ctx, epoch, Some(leader));
        if let Role::Follower { .. } = self.role {
            let longest = self.spec.settings.election_backoff_max;
            let backoff = match successors.iter().position(|&id| id == self.key.id) {
                Some(0) => 0,
                Some(place) => longest >> (successors.len() - place),
                None => longest,
            };
            self.cause = cause;
            ctx.set_timer(RaftTimer::Fetch, backoff);
        }
        Ok(QuorumAnswer::Acknowledged)
    }

    /// A wiped voter has a new directory id, so requests for the old one are not for it.
    fn check_addressed_to_me(&self, voter: ReplicaKey) -> Result<(), ErrorCode> {
        if voter.matches(self.key) { Ok(()) } else { Err(ErrorCode::InvalidVoterKey) }
    }
}
