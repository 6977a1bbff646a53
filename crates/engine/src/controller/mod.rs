//! The active controller. It decides by appending to the metadata log, and answers once that commits.

mod brokers;
mod configs;
mod decisions;
mod leadership;
mod partition_change;
mod placement;
mod reassignment;
mod topics;

use std::collections::VecDeque;
use std::rc::Rc;

pub use brokers::BrokerSession;
pub use decisions::{ChangeTrigger, Decision, Elected, FencingReason, PartitionDecision};

use crate::collections::SortedMap;
use crate::metadata::{KRAFT_VERSION, MetadataBatch, MetadataImage, MetadataRecord};
use crate::protocol::{AdminRequest, AdminResponse, ApiError, ErrorCode, Request, Response};
use crate::raft::RaftClient;
use crate::server::ServerSpec;
use crate::sim::{Cause, Context, ReplyTo, Timer};
use crate::types::{Epoch, Millis, NodeId, Offset};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ControllerTimer {
    /// `metadata.max.idle.interval.ms`
    NoOp,
    /// An eighth of `broker.session.timeout.ms`.
    FenceStaleBrokers,
    /// `leader.imbalance.check.interval.seconds`
    PreferredElection,
    /// `unclean.leader.election.interval.ms`
    UncleanElection,
}

impl From<ControllerTimer> for Timer {
    fn from(timer: ControllerTimer) -> Self {
        Self::Controller(timer)
    }
}

/// Kafka fences one broker in each pass, and its `PeriodicTask` handles waiting requests before the
/// next. So a controller that wakes from a long pause reads the others' heartbeats in time.
const NEXT_FENCING_MS: Millis = 10;

const TIMERS: [ControllerTimer; 4] = [
    ControllerTimer::NoOp,
    ControllerTimer::FenceStaleBrokers,
    ControllerTimer::PreferredElection,
    ControllerTimer::UncleanElection,
];

#[derive(Clone, Debug)]
pub struct Controller {
    spec: Rc<ServerSpec>,
    pub epoch: Epoch,
    /// Includes its own decisions that are not committed yet.
    image: MetadataImage,
    pub sessions: SortedMap<NodeId, BrokerSession>,
    /// What the input being handled has decided so far.
    decided: MetadataBatch,
    /// Responses that wait for the log to commit up to an offset.
    deferred: VecDeque<(Offset, ReplyTo, Response)>,
}

impl Controller {
    pub fn activate(
        ctx: &mut Context,
        raft: &mut RaftClient,
        spec: Rc<ServerSpec>,
        image: MetadataImage,
    ) -> Self {
        let (epoch, sessions) = (ctx.disk.raft.epoch, SortedMap::new());
        let mut controller =
            Self { spec, epoch, image, sessions, decided: Vec::new(), deferred: VecDeque::new() };
        controller.grant_fresh_sessions(ctx.now());
        controller.bootstrap_features();
        TIMERS.into_iter().for_each(|timer| controller.schedule(ctx, timer));
        raft.append(ctx, std::mem::take(&mut controller.decided));
        controller
    }

    /// Gives up control. What was decided but not committed may or may not survive.
    pub fn renounce(self, ctx: &mut Context) {
        TIMERS.into_iter().for_each(|timer| ctx.cancel_timer(timer));
        for (_, reply_to, _) in self.deferred {
            ctx.respond(reply_to, ErrorCode::NotController.into());
        }
    }

    pub fn answer_committed(&mut self, ctx: &mut Context, committed: Offset) {
        while let Some((_, reply_to, response)) =
            self.deferred.pop_front_if(|(offset, ..)| *offset <= committed)
        {
            ctx.respond(reply_to, response);
        }
    }

    pub fn on_request(
        &mut self,
        ctx: &mut Context,
        raft: &mut RaftClient,
        from: ReplyTo,
        request: Request,
    ) {
        // The Raft layer appends voter changes on its own.
        self.image.end_offset = raft.next_offset(ctx);
        let outcome = match request {
            Request::BrokerRegistration(request) => self.register_broker(ctx, request).map(Some),
            Request::BrokerHeartbeat(request) => self.on_heartbeat(ctx, request).map(Some),
            Request::AlterPartition(request) => self.alter_partition(ctx, request).map(Some),
            Request::AllocateProducerIds { broker, broker_epoch } => {
                self.allocate_producer_ids(broker, broker_epoch).map(Some)
            }
            Request::Admin(request) => {
                self.administer(ctx, raft, from, *request).map(|done| done.map(Response::from))
            }
            _ => Err(ErrorCode::InvalidRequest.into()),
        };
        raft.append(ctx, std::mem::take(&mut self.decided));
        match outcome {
            Ok(Some(response)) => self.deferred.push_back((self.image.end_offset, from, response)),
            Ok(None) => {}
            Err(error) => ctx.respond(from, Response::Error(error)),
        }
    }

    /// Returns no response where the Raft layer gives it.
    fn administer(
        &mut self,
        ctx: &mut Context,
        raft: &mut RaftClient,
        from: ReplyTo,
        request: AdminRequest,
    ) -> Result<Option<AdminResponse>, ApiError> {
        match request {
            AdminRequest::CreateTopic(topic) => self.create_topic(ctx, topic)?,
            AdminRequest::DeleteTopic(name) => self.delete_topic(ctx, name)?,
            AdminRequest::CreatePartitions { topic, count, assignment } => {
                self.create_partitions(ctx, topic, count, assignment)?
            }
            AdminRequest::IncrementalAlterConfigs { resource, changes } => {
                self.alter_configs(ctx, resource, changes)?
            }
            AdminRequest::UnregisterBroker(broker) => self.unregister_broker(ctx, broker)?,
            AdminRequest::UpdateFeature { name, level, downgrade, validate_only } => {
                let feature = self.check_feature_update(ctx, &name, level, downgrade)?;
                match feature.filter(|_| !validate_only) {
                    Some(KRAFT_VERSION) => {
                        return raft.make_quorum_dynamic(ctx, from).map(|()| None);
                    }
                    Some(name) => self.set_feature(ctx, name, level),
                    None => {}
                }
            }
            AdminRequest::ElectLeaders { election, partitions } => {
                return Ok(Some(self.elect_leaders(ctx, election, partitions)));
            }
            AdminRequest::AlterPartitionReassignments(targets) => {
                return Ok(Some(self.alter_reassignments(ctx, targets)));
            }
            AdminRequest::ListPartitionReassignments => return Ok(Some(self.list_reassignments())),
            AdminRequest::DescribeQuorum => {
                let description = raft.describe_quorum(ctx).ok_or(ErrorCode::NotController)?;
                ctx.respond(from, AdminResponse::Quorum(description).into());
                return Ok(None);
            }
            AdminRequest::AddRaftVoter { voter, ack_when_committed } => {
                raft.add_voter(ctx, ack_when_committed.then_some(from), voter)?;
                if !ack_when_committed {
                    ctx.respond(from, AdminResponse::Done(raft.next_offset(ctx)).into());
                }
                return Ok(None);
            }
            AdminRequest::RemoveRaftVoter(voter) => {
                return raft.remove_voter(ctx, from, voter).map(|()| None);
            }
        }
        Ok(Some(AdminResponse::Done(self.image.end_offset)))
    }

    pub fn on_timer(&mut self, ctx: &mut Context, raft: &mut RaftClient, timer: ControllerTimer) {
        self.schedule(ctx, timer);
        match timer {
            ControllerTimer::NoOp => self.write(MetadataRecord::NoOp, None),
            ControllerTimer::FenceStaleBrokers => {
                if self.fence_a_stale_broker(ctx) {
                    ctx.set_timer(timer, NEXT_FENCING_MS);
                }
            }
            ControllerTimer::PreferredElection => self.balance_leaders(ctx),
            ControllerTimer::UncleanElection => self.elect_unclean_leaders(ctx),
        }
        raft.append(ctx, std::mem::take(&mut self.decided));
    }

    fn schedule(&self, ctx: &mut Context, timer: ControllerTimer) {
        let settings = &self.spec.settings;
        let period: Millis = match timer {
            ControllerTimer::NoOp => settings.max_idle_interval,
            ControllerTimer::FenceStaleBrokers => (settings.session_timeout / 8).max(1),
            ControllerTimer::PreferredElection if !settings.auto_leader_rebalance => 0,
            ControllerTimer::PreferredElection => settings.leader_imbalance_check_seconds * 1000,
            ControllerTimer::UncleanElection => settings.unclean_election_interval,
        };
        if period > 0 {
            ctx.set_timer(timer, period);
        }
    }

    /// Later decisions build on a record at once, without waiting for its commit.
    fn write(&mut self, record: MetadataRecord, cause: Cause) {
        self.image.apply(&record, cause);
        self.decided.push((record, cause));
    }
}
