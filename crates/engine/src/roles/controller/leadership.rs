//! When leaders and ISRs change: a broker leaves or returns, an election is due or is asked for, or
//! a leader sends AlterPartition. `partition_change.rs` works out each result.

use super::Controller;
use crate::errors::{ApiError, ErrorCode, ErrorDetail};
use crate::ids::{Cause, NodeId, TopicPartition};
use crate::kernel::Context;
use crate::metadata::PartitionRegistration;
use crate::notes::ChangeTrigger;
use crate::protocol::{
    AdminResponse, AlterPartitionRequest, AlteredPartition, ElectionType, IsrProposal, Response,
};
use crate::sabotage::BrokenRule;

/// Whether an election of this type has anything to mend. A partition's preferred leader is its
/// first replica.
fn needs_election(state: &PartitionRegistration, election: ElectionType) -> bool {
    match election {
        ElectionType::Preferred => state.leader != state.replicas.first().copied(),
        ElectionType::Unclean => state.leader.is_none(),
    }
}

impl Controller {
    /// Takes a broker out of every ISR, and so out of every leadership. After an unclean shutdown
    /// it leaves every ELR too.
    pub(super) fn withdraw_broker(
        &mut self,
        ctx: &mut Context,
        broker: NodeId,
        trigger: ChangeTrigger,
        cause: Cause,
    ) {
        let leaves_elr = matches!(trigger, ChangeTrigger::UncleanShutdown(_));
        for mut change in self.begin_changes_where(|state| {
            state.isr.contains(&broker) || leaves_elr && state.elr.contains(&broker)
        }) {
            change.leaving = Some(broker);
            change
                .target
                .isr
                .retain(|&replica| replica != broker || ctx.breaks(BrokenRule::FencingKeepsIsr));
            self.decide(ctx, change, trigger, cause);
        }
    }

    /// Tries again to find a leader for each partition that has none.
    pub(super) fn elect_for_leaderless(
        &mut self,
        ctx: &mut Context,
        trigger: ChangeTrigger,
        cause: Cause,
    ) {
        for change in self.begin_changes_where(|state| state.leader.is_none()) {
            self.decide(ctx, change, trigger, cause);
        }
    }

    /// Gives each partition back to its preferred leader, if that is in the ISR. With
    /// `auto.leader.rebalance.enable`, this runs every `leader.imbalance.check.interval.seconds`.
    pub(super) fn balance_leaders(&mut self, ctx: &mut Context) {
        for mut change in
            self.begin_changes_where(|state| needs_election(state, ElectionType::Preferred))
        {
            change.election = Some(ElectionType::Preferred);
            let displaced_by = change.before.leader_cause;
            self.decide(
                ctx,
                change,
                ChangeTrigger::PeriodicElection(ElectionType::Preferred),
                displaced_by,
            );
        }
    }

    /// The periodic election for partitions without a leader whose topics have
    /// `unclean.leader.election.enable`. Turning that config on starts no election by itself.
    pub(super) fn elect_unclean_leaders(&mut self, ctx: &mut Context) {
        for change in self.begin_changes_where(|state| state.leader.is_none()) {
            if change.election == Some(ElectionType::Unclean) {
                self.decide(
                    ctx,
                    change,
                    ChangeTrigger::PeriodicElection(ElectionType::Unclean),
                    None,
                );
            }
        }
    }

    /// Handles ElectLeaders (KIP-460). With no partitions named, it takes all that need an
    /// election.
    pub(super) fn elect_leaders(
        &mut self,
        ctx: &mut Context,
        election: ElectionType,
        partitions: Option<Vec<TopicPartition>>,
    ) -> AdminResponse {
        let partitions = partitions.unwrap_or_else(|| {
            let in_need =
                self.image.partitions().filter(|(_, state)| needs_election(state, election));
            in_need.map(|(partition, _)| partition).collect()
        });
        let elect = |partition| {
            let outcome = self.elect_leader(ctx, election, &partition);
            (partition, outcome)
        };
        AdminResponse::PerPartition(partitions.into_iter().map(elect).collect())
    }

    fn elect_leader(
        &mut self,
        ctx: &mut Context,
        election: ElectionType,
        partition: &TopicPartition,
    ) -> Result<(), ApiError> {
        let mut change =
            self.begin_change(partition).ok_or_else(|| self.unknown_partition(partition))?;
        if !needs_election(&change.before, election) {
            return Err(ErrorCode::ElectionNotNeeded.into());
        }
        change.election = Some(election);
        match (self.decide(ctx, change, ChangeTrigger::RequestedElection(election), None), election)
        {
            (Some(_), _) => Ok(()),
            (None, ElectionType::Preferred) => Err(ErrorCode::PreferredLeaderNotAvailable.into()),
            (None, ElectionType::Unclean) => Err(ErrorCode::EligibleLeadersNotAvailable.into()),
        }
    }

    pub(super) fn unknown_partition(&self, partition: &TopicPartition) -> ApiError {
        ErrorCode::UnknownTopicOrPartition.with(
            if self.image.topics.contains_key(&partition.topic) {
                ErrorDetail::UnknownPartition(partition.clone())
            } else {
                ErrorDetail::UnknownTopic(partition.topic.clone())
            },
        )
    }

    /// Handles AlterPartition, by which a leader proposes new ISRs. A leader cannot change an ISR
    /// by itself, because the controller elects the next leader from the ISR that it knows.
    pub(super) fn alter_partition(
        &mut self,
        ctx: &mut Context,
        request: AlterPartitionRequest,
    ) -> Result<Response, ApiError> {
        self.registration(request.broker, request.broker_epoch)?;
        // A leader with a later partition epoch than this controller's must have got it from a
        // newer controller, so this one is no longer active.
        let is_ahead = |proposal: &IsrProposal| {
            let topic = self
                .image
                .topics
                .get(&proposal.partition.topic)
                .filter(|topic| topic.id == proposal.topic_id);
            let state = topic.and(self.image.partition(&proposal.partition));
            state.is_some_and(|state| proposal.partition_epoch > state.partition_epoch)
        };
        if request.proposals.iter().any(is_ahead) {
            return Err(ErrorCode::NotController.into());
        }
        let alter = |proposal: IsrProposal| {
            (proposal.partition.clone(), self.alter_isr(ctx, request.broker, proposal))
        };
        Ok(Response::AlterPartition(request.proposals.into_iter().map(alter).collect()))
    }

    fn alter_isr(
        &mut self,
        ctx: &mut Context,
        leader: NodeId,
        proposal: IsrProposal,
    ) -> Result<AlteredPartition, ErrorCode> {
        let topic = self
            .image
            .topics
            .get(&proposal.partition.topic)
            .filter(|topic| topic.id == proposal.topic_id);
        let mut change = topic
            .and_then(|_| self.begin_change(&proposal.partition))
            .ok_or(ErrorCode::UnknownTopicId)?;
        let before = change.before.clone();
        self.check_proposal(leader, &proposal, &before)?;
        change.target.isr = proposal.isr.iter().map(|&(replica, _)| replica).collect();
        let after = self
            .decide(ctx, change, ChangeTrigger::LeaderProposal, proposal.cause)
            .unwrap_or(before);
        // The new ISR may have completed a reassignment that removes this very leader.
        if after.leader != Some(leader) {
            return Err(ErrorCode::NewLeaderElected);
        }
        Ok(AlteredPartition {
            leader_epoch: after.leader_epoch,
            partition_epoch: after.partition_epoch,
            isr: after.isr.clone(),
        })
    }

    /// Only the current leader may change the ISR, and only from its latest state. Every member
    /// must be active (KIP-841), and still have the broker epoch that the leader saw, since a
    /// broker that has restarted may have lost its log (KIP-903).
    fn check_proposal(
        &self,
        leader: NodeId,
        proposal: &IsrProposal,
        state: &PartitionRegistration,
    ) -> Result<(), ErrorCode> {
        let is_eligible = |&(replica, epoch): &(NodeId, Option<_>)| {
            self.image.is_active(replica)
                && (epoch.is_none() || self.registration(replica, epoch).is_ok())
        };
        if proposal.leader_epoch < state.leader_epoch {
            Err(ErrorCode::FencedLeaderEpoch)
        } else if state.leader != Some(leader) {
            Err(ErrorCode::InvalidRequest)
        } else if proposal.partition_epoch < state.partition_epoch {
            Err(ErrorCode::InvalidUpdateVersion)
        } else if !proposal.isr.iter().all(is_eligible) {
            Err(ErrorCode::IneligibleReplica)
        } else {
            Ok(())
        }
    }
}
