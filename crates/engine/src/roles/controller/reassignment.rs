//! Moving a partition to other brokers (KIP-455): new replicas are added first, and the old ones
//! are dropped once the new ones are in the ISR.

use super::Controller;
use crate::collections::SortedSet;
use crate::errors::{ApiError, ErrorCode, ErrorDetail};
use crate::ids::{NodeId, TopicPartition};
use crate::kernel::Context;
use crate::metadata::MetadataImage;
use crate::notes::ChangeTrigger;
use crate::protocol::{AdminResponse, ElectionType};

/// The replicas of `from` that are not in `other`, in order of id.
fn difference(from: &[NodeId], other: &[NodeId]) -> Vec<NodeId> {
    from.iter()
        .copied()
        .filter(|replica| !other.contains(replica))
        .collect::<SortedSet<_>>()
        .to_vec()
}

impl Controller {
    /// Handles AlterPartitionReassignments. A target of `None` cancels the partition's
    /// reassignment.
    pub(super) fn alter_reassignments(
        &mut self,
        ctx: &mut Context,
        targets: Vec<(TopicPartition, Option<Vec<NodeId>>)>,
    ) -> AdminResponse {
        let alter = |(partition, target): (TopicPartition, Option<Vec<NodeId>>)| {
            let outcome = match target {
                Some(replicas) => self.reassign(ctx, &partition, replicas),
                None => self.cancel_reassignment(ctx, &partition),
            };
            (partition, outcome)
        };
        AdminResponse::PerPartition(targets.into_iter().map(alter).collect())
    }

    /// Starts a reassignment. Until it completes, the partition has both the new and the old
    /// replicas.
    fn reassign(
        &mut self,
        ctx: &mut Context,
        partition: &TopicPartition,
        mut replicas: Vec<NodeId>,
    ) -> Result<(), ApiError> {
        let mut change =
            self.begin_change(partition).ok_or_else(|| self.unknown_partition(partition))?;
        self.check_replicas(&replicas, None)?;
        let current = &change.before.replicas;
        let (adding, removing) = (difference(&replicas, current), difference(current, &replicas));
        replicas.extend(&removing);
        change.target.replicas = replicas;
        // Kafka keeps an earlier reassignment's lists where the new one has none.
        if !adding.is_empty() {
            change.target.adding = adding;
        }
        if !removing.is_empty() {
            change.target.removing = removing;
        }
        change.election = None;
        self.decide(ctx, change, ChangeTrigger::Reassignment, None);
        Ok(())
    }

    /// Drops the replicas that were being added. If only those are in the ISR, that takes an
    /// unclean election, so the topic must allow one.
    fn cancel_reassignment(
        &mut self,
        ctx: &mut Context,
        partition: &TopicPartition,
    ) -> Result<(), ApiError> {
        let mut change =
            self.begin_change(partition).ok_or_else(|| self.unknown_partition(partition))?;
        if !change.before.is_reassigning() {
            return Err(ErrorCode::NoReassignmentInProgress.into());
        }
        let target = &mut change.target;
        let adding = std::mem::take(&mut target.adding);
        target.removing.clear();
        target.replicas.retain(|replica| !adding.contains(replica));
        target.isr.retain(|replica| !adding.contains(replica));
        if target.isr.is_empty() && change.election != Some(ElectionType::Unclean) {
            return Err(ErrorCode::InvalidReplicaAssignment
                .with(ErrorDetail::CancelNeedsUncleanElection(partition.clone())));
        }
        self.decide(ctx, change, ChangeTrigger::ReassignmentCancelled, None);
        Ok(())
    }
}

pub(super) fn list_reassignments(image: &MetadataImage) -> AdminResponse {
    let moving = image.partitions().filter(|(_, state)| state.is_reassigning());
    AdminResponse::Reassignments(
        moving.map(|(partition, state)| (partition, state.clone())).collect(),
    )
}
