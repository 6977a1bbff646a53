//! Describing and changing the set of voters.

use super::{RaftClient, ReplicaKey, Resignation, VoterSet};
use crate::controller::Decision;
use crate::metadata::{KRAFT_VERSION, MetadataRecord};
use crate::protocol::{
    AdminResponse, ApiError, ErrorCode, ErrorDetail, FeatureProblem, QuorumDescription,
    QuorumReplica,
};
use crate::sim::{Cause, Context, ReplyTo};
use crate::types::{Millis, Offset};

/// How long a silent observer is still described.
const OBSERVER_SESSION_MS: Millis = 300_000;

/// A voter set that is in the log and awaits its commit.
#[derive(Clone, Debug)]
pub(super) struct VoterChange {
    /// None if the request has been answered already.
    pub reply_to: Option<ReplyTo>,
    end_offset: Offset,
    cause: Cause,
}

impl RaftClient {
    pub fn describe_quorum(&self, ctx: &Context) -> Option<QuorumDescription> {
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

    /// Answers `reply_to`, if there is one, once the change is committed.
    pub fn add_voter(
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

    pub fn remove_voter(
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
    pub fn make_quorum_dynamic(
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

    /// Voters change one at a time, so that an old and a new majority always overlap.
    fn changeable_voters(&self, ctx: &Context, adding: bool) -> Result<VoterSet, ApiError> {
        match ctx.disk.raft.latest_voters() {
            None => Err(ErrorCode::UnsupportedVersion.with(ErrorDetail::StaticQuorum { adding })),
            Some((offset, voters)) if Some(*offset) < self.high_watermark => Ok(voters.clone()),
            Some(_) => Err(ErrorCode::RequestTimedOut.with(ErrorDetail::VoterChangePending)),
        }
    }

    /// The new set takes effect as soon as it is in the log.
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
