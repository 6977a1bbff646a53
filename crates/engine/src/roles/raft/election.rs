//! Pre-votes, votes, and the start and end of an epoch.

use super::{QuorumRole, RaftClient};
use crate::errors::ErrorCode;
use crate::ids::{Cause, LeaderEpoch, NodeId};
use crate::kernel::Context;
use crate::log::EpochEnd;
use crate::metadata::ReplicaKey;
use crate::notes::RaftNote;
use crate::observations::{ElectionObservation, Observation, VoteRefusal};
use crate::protocol::QuorumAnswer;
use crate::sabotage::BrokenRule;
use crate::timers::RaftTimer;

impl RaftClient {
    /// A voter whose leader has gone silent, or has resigned, asks for pre-votes. An observer just
    /// goes on fetching.
    pub(super) fn on_fetch_timeout(&mut self, ctx: &mut Context) {
        let QuorumRole::Follower { leader, fetched_at, .. } = self.role else { return };
        if !self.is_voter(&ctx.disk.raft) || self.shutting_down {
            return;
        }
        // Note the loss of the leader only once: with no fetch since the last timeout, this is
        // still the same silence.
        let timeout = self.spec.settings.fetch_timeout;
        if let Some(since) = fetched_at.filter(|since| ctx.now() - since >= timeout) {
            self.cause =
                ctx.note(RaftNote::LostLeader { leader, timeout }, &[ctx.blame(leader, since)]);
        }
        self.become_prospective(ctx);
    }

    pub(super) fn on_election_timeout(&mut self, ctx: &mut Context) {
        if self.role.is_seeking_votes() && !self.shutting_down {
            ctx.observe(Observation::Election(ElectionObservation::TimedOut));
        }
        match self.role {
            _ if self.shutting_down => {}
            QuorumRole::Resigned { .. } => self.become_unattached(ctx, ctx.disk.raft.epoch.next()),
            QuorumRole::Prospective { .. } => self.give_up_pre_vote(ctx),
            _ if self.is_voter(&ctx.disk.raft) => self.become_prospective(ctx),
            _ => self.become_unattached(ctx, ctx.disk.raft.epoch),
        }
    }

    /// Goes back to following the leader that this node knew, or to knowing none.
    fn give_up_pre_vote(&mut self, ctx: &mut Context) {
        let epoch = ctx.disk.raft.epoch;
        ctx.cancel_timer(RaftTimer::Election);
        match self.leader_id() {
            Some(leader) => self.become_follower(ctx, epoch, leader),
            None => self.become_unattached(ctx, epoch),
        }
    }

    /// Counts a vote or pre-vote, and moves on if that decides the round. A candidate that has lost
    /// waits for its election timeout.
    pub(super) fn count_vote(&mut self, ctx: &mut Context, voter: NodeId, granted: bool) {
        let voters = self.voters(&ctx.disk.raft).clone();
        let (QuorumRole::Prospective { ballots, .. } | QuorumRole::Candidate { ballots }) =
            &mut self.role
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
            QuorumRole::Prospective { .. } if won => self.become_candidate(ctx),
            QuorumRole::Prospective { .. } if lost => self.give_up_pre_vote(ctx),
            QuorumRole::Candidate { .. } if won => self.become_leader(ctx, yes),
            _ => {}
        }
    }

    /// Answers a Vote request. A real vote is written to the disk, and a pre-vote binds nobody.
    pub(super) fn on_vote(
        &mut self,
        ctx: &mut Context,
        epoch: LeaderEpoch,
        candidate: ReplicaKey,
        voter: ReplicaKey,
        log_end: EpochEnd,
        pre_vote: bool,
    ) -> Result<QuorumAnswer, ErrorCode> {
        let verdict = self.judge_vote(ctx, epoch, candidate, voter, log_end, pre_vote);
        Self::observe_verdict(ctx, candidate.id, epoch, pre_vote, verdict);
        let granted = match verdict {
            Err(VoteRefusal::StaleEpoch(_)) => return Err(ErrorCode::FencedLeaderEpoch),
            Err(VoteRefusal::WrongDirectory) => return Err(ErrorCode::InvalidVoterKey),
            verdict => verdict.is_ok(),
        };
        if granted && !pre_vote && ctx.disk.raft.voted_for != Some(candidate) {
            Self::reserve_quorum_state(ctx);
            ctx.disk.raft.voted_for = Some(candidate);
            ctx.observe(Observation::Voted { epoch, candidate: candidate.id });
            ctx.note(RaftNote::Voted { epoch, candidate: candidate.id }, &[]);
            // Give the candidate a whole election timeout to win in before standing against it.
            self.restart_election_timer(ctx);
        }
        Ok(QuorumAnswer::Vote { granted })
    }

    /// The checks of `KafkaRaftClient.handleVoteRequest`, and then each state's `canGrantVote`.
    fn judge_vote(
        &mut self,
        ctx: &mut Context,
        epoch: LeaderEpoch,
        candidate: ReplicaKey,
        voter: ReplicaKey,
        log_end: EpochEnd,
        pre_vote: bool,
    ) -> Result<(), VoteRefusal> {
        Self::check_not_stale(ctx, epoch).or(Err(VoteRefusal::StaleEpoch(ctx.disk.raft.epoch)))?;
        self.maybe_transition(ctx, epoch, None);
        self.check_addressed_to_me(voter).or(Err(VoteRefusal::WrongDirectory))?;
        let storage = &ctx.disk.raft;
        let is_up_to_date =
            log_end >= storage.log_end() || ctx.breaks(BrokenRule::VoterIgnoresLogLength);
        let by_log = if is_up_to_date { Ok(()) } else { Err(VoteRefusal::LogBehind) };
        match (&self.role, storage.voted_for) {
            (QuorumRole::Leader(_), _) => Err(VoteRefusal::IsLeader),
            (&QuorumRole::Follower { leader, fetched_at: Some(_), .. }, _) => {
                Err(VoteRefusal::HasLeader(leader))
            }
            _ if pre_vote || ctx.breaks(BrokenRule::VoterVotesTwice) => by_log,
            (QuorumRole::Unattached | QuorumRole::Prospective { .. }, Some(earlier)) => {
                if earlier == candidate {
                    Ok(())
                } else {
                    Err(VoteRefusal::AlreadyVoted(earlier.id))
                }
            }
            (QuorumRole::Unattached | QuorumRole::Prospective { leader: None, .. }, None) => by_log,
            (
                &QuorumRole::Follower { leader, .. }
                | &QuorumRole::Prospective { leader: Some(leader), .. },
                _,
            ) => Err(VoteRefusal::HasLeader(leader)),
            (QuorumRole::Candidate { .. } | QuorumRole::Resigned { .. }, _) => {
                Err(VoteRefusal::AlreadyVoted(self.key.id))
            }
        }
    }

    pub(super) fn observe_verdict(
        ctx: &mut Context,
        candidate: NodeId,
        epoch: LeaderEpoch,
        pre_vote: bool,
        verdict: Result<(), VoteRefusal>,
    ) {
        let answered = ElectionObservation::Answered { candidate, epoch, pre_vote, verdict };
        ctx.observe(Observation::Election(answered));
    }

    /// Handles BeginQuorumEpoch, by which a leader announces itself.
    pub(super) fn on_begin_epoch(
        &mut self,
        ctx: &mut Context,
        epoch: LeaderEpoch,
        leader: NodeId,
        voter: ReplicaKey,
    ) -> Result<QuorumAnswer, ErrorCode> {
        Self::check_not_stale(ctx, epoch)?;
        self.maybe_transition(ctx, epoch, Some(leader));
        self.check_addressed_to_me(voter).map(|()| QuorumAnswer::Acknowledged)
    }

    /// Handles EndQuorumEpoch, by which a leader resigns. The follower replaces its fetch timeout
    /// with a delay by its place among `successors`: the most caught-up voter stands at once, and
    /// the others in turn after it, so that they do not split the vote.
    pub(super) fn on_end_epoch(
        &mut self,
        ctx: &mut Context,
        epoch: LeaderEpoch,
        leader: NodeId,
        successors: &[NodeId],
        cause: Cause,
    ) -> Result<QuorumAnswer, ErrorCode> {
        Self::check_not_stale(ctx, epoch)?;
        self.maybe_transition(ctx, epoch, Some(leader));
        if let QuorumRole::Follower { .. } = self.role {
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

    /// Refuses a request that is meant for this node's former disk. A wiped node has a new
    /// directory id, and must not act as the voter whose log and vote it has lost (KIP-853). A
    /// static quorum knows no directory ids, and so lacks this protection.
    fn check_addressed_to_me(&self, voter: ReplicaKey) -> Result<(), ErrorCode> {
        if voter.matches(self.key) { Ok(()) } else { Err(ErrorCode::InvalidVoterKey) }
    }
}
