//! Describing the quorum, and changing its set of voters while it runs (KIP-853).

use super::RaftClient;
use crate::channels::ReplyTo;
use crate::errors::{ApiError, ErrorCode, ErrorDetail, FeatureProblem};
use crate::ids::{Cause, Offset};
use crate::kernel::Context;
use crate::metadata::{KRAFT_VERSION, MetadataRecord, ReplicaKey, VoterSet};
use crate::notes::{Decision, Resignation};
use crate::protocol::{AdminResponse, QuorumDescription, QuorumReplica};
use crate::time::Millis;

/// How long DescribeQuorum still lists an observer that has stopped fetching.
const OBSERVER_SESSION_MS: Millis = 300_000;

/// A voter set that is in the log and awaits its commit.
#[derive(Clone, Debug, Hash)]
pub(super) struct VoterChange {
    /// `None` if the request has been answered already.
    pub reply_to: Option<ReplyTo>,
    end_offset: Offset,
    cause: Cause,
}

impl RaftClient {
    /// Each voter's and observer's progress, or `None` if this node does not lead.
    pub(crate) fn describe_quorum(&self, ctx: &Context) -> Option<QuorumDescription> {
        let (leader, storage, now) = (self.leader()?, &ctx.disk.raft, Some(ctx.now()));
        let voters = self.voters(storage);
        let describe = |&key: &ReplicaKey| match leader.progress_of(key) {
            _ if key.matches(self.key) => QuorumReplica {
                key,
                log_end_offset: Some(storage.log.end_offset()),
                last_fetch_at: now,
                last_caught_up_at: now,
            },
            Some(progress) => QuorumReplica { key, ..*progress },
            None => QuorumReplica {
                key,
                log_end_offset: None,
                last_fetch_at: None,
                last_caught_up_at: None,
            },
        };
        let is_observer = |replica: &&QuorumReplica| {
            !voters.includes(replica.key)
                && replica.last_fetch_at.map(|at| at + OBSERVER_SESSION_MS) > now
        };
        Some(QuorumDescription {
            leader: self.key.id,
            epoch: storage.epoch,
            high_watermark: self.high_watermark,
            voters: voters.iter().map(describe).collect(),
            observers: leader.replicas.values().filter(is_observer).copied().collect(),
        })
    }

    /// Makes a caught-up observer a voter, as Kafka's `AddVoterHandler` does. Answers `reply_to`,
    /// if there is one, once the change is committed.
    pub(crate) fn add_voter(
        &mut self,
        ctx: &mut Context,
        reply_to: Option<ReplyTo>,
        voter: ReplicaKey,
    ) -> Result<(), ApiError> {
        let voters = self.changeable_voters(ctx, true)?;
        if voters.iter().any(|existing| existing.id == voter.id) {
            return Err(ErrorCode::DuplicateVoter.with(ErrorDetail::VoterExists { voter, voters }));
        }
        let progress = self.leader().and_then(|leader| leader.progress_of(voter));
        // Stands in for the ApiVersions request by which Kafka checks that the newcomer is up.
        let recently = ctx.now().saturating_sub(self.spec.settings.fetch_timeout);
        if progress.is_none_or(|replica| {
            replica.last_caught_up_at.is_none() || replica.last_fetch_at < Some(recently)
        }) {
            return Err(ErrorCode::RequestTimedOut.with(ErrorDetail::VoterLagging(voter)));
        }
        let voters = voters.iter().copied().chain([voter]).collect();
        self.change_voters(ctx, reply_to, voters, Decision::VoterAdded(voter.id));
        Ok(())
    }

    /// Removes a voter, as Kafka's `RemoveVoterHandler` does, and answers once that is committed.
    pub(crate) fn remove_voter(
        &mut self,
        ctx: &mut Context,
        reply_to: ReplyTo,
        voter: ReplicaKey,
    ) -> Result<(), ApiError> {
        let voters = self.changeable_voters(ctx, false)?;
        if !voters.contains(&voter) || voters.len() == 1 {
            return Err(
                ErrorCode::VoterNotFound.with(ErrorDetail::VoterNotRemovable { voter, voters })
            );
        }
        let voters = voters.iter().copied().filter(|&other| other != voter).collect();
        self.change_voters(ctx, Some(reply_to), voters, Decision::VoterRemoved(voter.id));
        Ok(())
    }

    /// Upgrades to `kraft.version` 1 by writing the static voters, with directory ids, to the log.
    pub(crate) fn make_quorum_dynamic(
        &mut self,
        ctx: &mut Context,
        reply_to: ReplyTo,
    ) -> Result<(), ApiError> {
        let with_directory = |&voter: &ReplicaKey| match self
            .leader()
            .and_then(|leader| leader.progress_of(voter))
        {
            _ if voter.matches(self.key) => Ok(self.key),
            Some(progress) => Ok(progress.key),
            None => {
                let problem = FeatureProblem::VoterUnknown(voter.id);
                Err(ErrorCode::InvalidUpdateVersion.with(ErrorDetail::Feature {
                    name: KRAFT_VERSION.into(),
                    level: 1,
                    problem,
                }))
            }
        };
        let voters =
            self.voters(&ctx.disk.raft).iter().map(with_directory).collect::<Result<_, _>>()?;
        self.change_voters(
            ctx,
            Some(reply_to),
            voters,
            Decision::FeatureChanged { name: KRAFT_VERSION, level: 1 },
        );
        Ok(())
    }

    /// The current voters, or the reason why they cannot change now. Each change must commit before
    /// the next begins, so that an old and a new majority always overlap.
    fn changeable_voters(&self, ctx: &Context, adding: bool) -> Result<VoterSet, ApiError> {
        match ctx.disk.raft.latest_voters() {
            None => Err(ErrorCode::UnsupportedVersion.with(ErrorDetail::StaticQuorum { adding })),
            Some((offset, voters)) if Some(*offset) < self.high_watermark => Ok(voters.clone()),
            Some(_) => Err(ErrorCode::RequestTimedOut.with(ErrorDetail::VoterChangePending)),
        }
    }

    /// Writes a new voter set. It takes effect as soon as it is in the log, before it is committed.
    fn change_voters(
        &mut self,
        ctx: &mut Context,
        reply_to: Option<ReplyTo>,
        voters: VoterSet,
        decision: Decision,
    ) {
        let cause = ctx.note(decision, &[]);
        self.append(ctx, vec![(MetadataRecord::Voters(voters), cause)]);
        let end_offset = self.next_offset(ctx);
        if let Some(leader) = self.leader_mut() {
            leader.voter_change = Some(VoterChange { reply_to, end_offset, cause });
        }
        self.write_accumulated(ctx);
    }

    /// Answers the request for a voter change that has now committed. A leader that removed itself
    /// has led until this point, and resigns.
    pub(super) fn finish_voter_change(&mut self, ctx: &mut Context) {
        let committed = self.high_watermark;
        let is_committed = |change: &mut VoterChange| Some(change.end_offset) <= committed;
        let Some(change) =
            self.leader_mut().and_then(|leader| leader.voter_change.take_if(is_committed))
        else {
            return;
        };
        if let Some(reply_to) = change.reply_to {
            ctx.respond(reply_to, AdminResponse::Done(change.end_offset).into());
        }
        if !self.is_voter(&ctx.disk.raft) {
            self.answer_parked_fetches(ctx);
            self.resign(ctx, Resignation::RemovedFromVoters, change.cause);
        }
    }
}
