//! AlterPartition: sending a leader's ISR proposals to the controller, and applying its answers.

use std::rc::Rc;

use crate::channels::Lane;
use crate::errors::ErrorCode;
use crate::ids::{BrokerEpoch, NodeId};
use crate::kernel::Context;
use crate::metadata::{MetadataImage, PartitionRegistration};
use crate::metrics::Metric;
use crate::notes::ReplicaLine;
use crate::protocol::{AlterPartitionRequest, AlteredPartition, IsrProposal, Request, Response};
use crate::roles::controller_client::ControllerChannel;
use crate::roles::replica::{Partition, ReplicaManager};
use crate::specs::ServerSpec;
use crate::time::Millis;
use crate::timers::BrokerTimer;

/// Kafka never gives up on an ISR change.
const NEVER_MS: Millis = 1 << 50;
const RETRY_BACKOFF_MS: Millis = 50;

/// Keeps one AlterPartition request in flight. Proposals made meanwhile go together in the next.
#[derive(Clone, Debug, Hash)]
pub(super) struct IsrChanges {
    pub channel: ControllerChannel<Vec<IsrProposal>>,
    retry_at: Millis,
}

impl IsrChanges {
    pub(super) fn new(spec: &ServerSpec) -> Self {
        Self { channel: ControllerChannel::new(spec, Lane::AlterPartition, NEVER_MS), retry_at: 0 }
    }

    pub(super) fn send_due(
        &mut self,
        ctx: &mut Context,
        controller: Option<NodeId>,
        replicas: &mut ReplicaManager,
        broker_epoch: Option<BrokerEpoch>,
    ) {
        if !replicas.proposals.is_empty() && self.channel.is_empty() && ctx.now() >= self.retry_at {
            let proposals = std::mem::take(&mut replicas.proposals);
            let request = AlterPartitionRequest {
                broker: replicas.spec.id,
                broker_epoch,
                proposals: proposals.clone(),
            };
            self.channel.enqueue(ctx, Request::AlterPartition(request), proposals);
        }
        self.channel.poll(ctx, controller);
    }

    pub(super) fn on_response(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        replicas: &mut ReplicaManager,
        response: Response,
    ) {
        let Some(proposals) = self.channel.on_response(ctx, &response) else { return };
        let Response::AlterPartition(answers) = response else {
            replicas.proposals.extend(proposals);
            self.retry_at = ctx.now() + RETRY_BACKOFF_MS;
            return ctx
                .set_timer(BrokerTimer::ControllerChannel(Lane::AlterPartition), RETRY_BACKOFF_MS);
        };
        for (proposal, (_, answer)) in proposals.iter().zip(answers) {
            apply_answer(ctx, image, replicas, proposal, answer);
        }
    }
}

fn apply_answer(
    ctx: &mut Context,
    image: &MetadataImage,
    replicas: &mut ReplicaManager,
    proposal: &IsrProposal,
    answer: Result<AlteredPartition, ErrorCode>,
) {
    let Some(partition) = replicas.partitions.get_mut(&proposal.partition) else { return };
    if let Ok(accepted) = &answer {
        report(ctx, partition, proposal, accepted);
    }
    let is_current = partition.topic_id == proposal.topic_id
        && partition.state.partition_epoch == proposal.partition_epoch;
    let Some(leadership) = partition.leadership.as_mut().filter(|_| is_current) else { return };
    match answer {
        Ok(AlteredPartition { leader_epoch, partition_epoch, isr })
            if leader_epoch == proposal.leader_epoch =>
        {
            let state = PartitionRegistration {
                partition_epoch,
                isr,
                isr_cause: proposal.cause,
                ..(*partition.state).clone()
            };
            (partition.state, leadership.proposed_isr) = (Rc::new(state), None);
            partition.advance_high_watermark(ctx, image, &replicas.spec);
            replicas.changed.push(proposal.partition.clone());
        }
        Err(ErrorCode::IneligibleReplica) => leadership.proposed_isr = None,
        // After any other answer the controller's state may be newer, and may include the change.
        // So the proposal stays pending until the metadata log tells.
        _ => {}
    }
}

/// Counts and logs a change that the controller has accepted, unless the metadata log has brought
/// it first. In Kafka that way takes more work, so the answer wins if the two set out together.
fn report(
    ctx: &mut Context,
    partition: &Partition,
    proposal: &IsrProposal,
    accepted: &AlteredPartition,
) {
    let AlteredPartition { leader_epoch, partition_epoch, ref isr } = *accepted;
    let is_late = partition.state.partition_epoch != proposal.partition_epoch
        && partition.leadership.as_ref().is_none_or(|it| it.updated_at + ctx.jitter() < ctx.now());
    if is_late
        || partition.topic_id != proposal.topic_id
        || partition.state.leader_epoch != leader_epoch
        || partition.state.partition_epoch > partition_epoch
    {
        return;
    }
    let meter = if proposal.expands { Metric::IsrExpandsPerSec } else { Metric::IsrShrinksPerSec };
    ctx.meters.add(meter, 1);
    let is_under_min_isr = isr.len() < partition.min_isr();
    let line = ReplicaLine::IsrUpdated { isr: isr.clone(), partition_epoch, is_under_min_isr };
    partition.log_line(ctx, line, proposal.cause);
}
