//! The active controller, which decides which brokers are alive and who leads each partition.
//!
//! Replicas do not elect their own leader. One node, the leader of the Raft quorum, decides for the
//! whole cluster, and writes each decision to the metadata log for the brokers to fetch. It applies
//! a record to its own image at once, so that the next decision builds on it, but holds the
//! response until the record is committed. So no broker or client acts on a decision that a
//! failover could undo.
//!
//! # States
//!
//! The controller sees each registered broker in one of three states.
//!
//! | State | May lead or join an ISR | A broker gets there when |
//! |---|---|---|
//! | Fenced | No | It registers, its session expires, or it finishes shutting down |
//! | Unfenced | Yes | Its heartbeat shows that it has read its own registration |
//! | In controlled shutdown | No | It asks to stop while it still leads partitions |
//!
//! # Messages
//!
//! | Request | From | Asks to |
//! |---|---|---|
//! | BrokerRegistration | A broker that starts | Join the cluster, with a new broker epoch |
//! | BrokerHeartbeat | Every broker, every 2 s | Keep its session, be unfenced, or shut down |
//! | AlterPartition | A partition's leader | Shrink or expand the ISR |
//! | AssignReplicasToDirs | A broker with a new disk | Record where its replicas now are |
//! | AllocateProducerIds | A broker | Get a block of producer ids |
//! | Admin requests | Mostly tools, through a broker | Change topics, configs, leaders or voters |
//!
//! When a broker dies, its heartbeats stop. After `broker.session.timeout.ms` (9 s) the controller
//! fences it and takes it out of its ISRs. Each partition that it led goes to the first active
//! replica that is in the ISR, in a new leader epoch. If the ISR is empty, the controller tries the
//! eligible leader replicas (ELR), which also hold every committed record. If the ELR is empty too,
//! it tries the last known leader. That one may have lost records in a crash, so its election
//! counts as unclean, although it needs no setting. Any other replica leads only by an unclean
//! election that a config or an operator allows.
//!
//! # Files
//!
//! | File | Holds | In Kafka |
//! |---|---|---|
//! | `mod.rs` | Requests, timers, held responses | `QuorumController` |
//! | `brokers.rs` | Registration, fencing | `ClusterControlManager`, `BrokerHeartbeatManager` |
//! | `leadership.rs` | When leaders and ISRs change | `ReplicationControlManager` |
//! | `partition_change.rs` | What they change to | `PartitionChangeBuilder` |
//! | `directories.rs` | Each replica's log directory | `ReplicationControlManager` |
//! | `topics.rs` | Creating, growing, deleting | `ReplicationControlManager` |
//! | `placement.rs` | Where new replicas go | `StripedReplicaPlacer` |
//! | `reassignment.rs` | Moving replicas | `PartitionReassignmentReplicas` |
//! | `configs.rs` | Configs, features | `ConfigurationControlManager`, `FeatureControlManager` |
//! | `client_quotas.rs` | Client quotas | `ClientQuotaControlManager` |
//!
//! # In Kafka
//!
//! The design is KIP-631. Leaders change ISRs through the controller since KIP-497, and KIP-841 and
//! KIP-903 keep fenced and restarted brokers out of them. The ELR is KIP-966.
//!
//! # Where it departs
//!
//! - Leader recovery states and the registration of controllers are not modelled.
//! - Sessions that expire together are fenced in random order, where Kafka follows a hash. A
//!   stopped broker is fenced once, where Kafka does it again when its session expires.
//! - A process that registers twice gets its epoch back, and nothing is written. Kafka writes the
//!   registration again, with the same epoch.
//! - A periodic election covers all partitions at once. Kafka does 1,000 in each pass.

mod brokers;
mod client_quotas;
mod configs;
mod directories;
mod leadership;
mod partition_change;
mod placement;
mod reassignment;
mod topics;

use std::collections::VecDeque;
use std::rc::Rc;

pub use brokers::BrokerSession;

use self::client_quotas::check_quota_changes;
use self::reassignment::list_reassignments;
use crate::channels::ReplyTo;
use crate::collections::SortedMap;
use crate::errors::{ApiError, ErrorCode};
use crate::ids::{Cause, LeaderEpoch, NodeId, Offset};
use crate::kernel::Context;
use crate::metadata::{KRAFT_VERSION, MetadataBatch, MetadataImage, MetadataRecord};
use crate::notes::{Logged, QuorumLine};
use crate::protocol::{AdminRequest, AdminResponse, Request, Response};
use crate::roles::raft::RaftClient;
use crate::specs::ServerSpec;
use crate::time::Millis;
use crate::timers::ControllerTimer;

/// The time between fencing one stale broker and looking for the next. Kafka fences one in each
/// pass, and its `PeriodicTask` handles waiting requests in between. So a controller that wakes
/// from a long pause reads the other brokers' heartbeats before it fences them too.
const NEXT_FENCING_MS: Millis = 10;

const TIMERS: [ControllerTimer; 4] = [
    ControllerTimer::NoOp,
    ControllerTimer::FenceStaleBrokers,
    ControllerTimer::PreferredElection,
    ControllerTimer::UncleanElection,
];

/// Whether Kafka refuses the request item by item, in a response that is held like a success. "The
/// topic exists" may rest on a record that is not committed yet.
fn refuses_by_item(request: &AdminRequest) -> bool {
    use AdminRequest::*;
    matches!(
        request,
        CreateTopic(_)
            | CreatePartitions { .. }
            | IncrementalAlterConfigs { .. }
            | AlterConfigs { .. }
            | ValidateOnly(_)
            | UpdateFeature { .. }
    )
}

/// The active controller's state. It exists only while its node leads the quorum.
#[derive(Clone, Debug, Hash)]
pub struct Controller {
    spec: Rc<ServerSpec>,
    /// The quorum epoch in which this controller is active.
    pub epoch: LeaderEpoch,
    /// The cluster's metadata, including this controller's decisions that are not yet committed.
    image: MetadataImage,
    pub sessions: SortedMap<NodeId, BrokerSession>,
    /// The records written while handling the current input, which go to the log together.
    decided: MetadataBatch,
    /// Responses that wait for the log to commit up to an offset, as in `DeferredEventQueue`.
    deferred: VecDeque<(Offset, ReplyTo, Response)>,
}

impl Controller {
    /// Takes over as the active controller, starting from all the metadata that is committed.
    pub(crate) fn activate(
        ctx: &mut Context,
        raft: &mut RaftClient,
        spec: Rc<ServerSpec>,
        image: MetadataImage,
    ) -> Self {
        let (epoch, sessions) = (ctx.disk.raft.epoch, SortedMap::new());
        let mut controller =
            Self { spec, epoch, image, sessions, decided: Vec::new(), deferred: VecDeque::new() };
        ctx.log(Logged::Quorum(QuorumLine::Activated(epoch)), raft.cause);
        controller.grant_fresh_sessions(ctx.now());
        controller.bootstrap_features();
        TIMERS.into_iter().for_each(|timer| controller.schedule(ctx, timer));
        raft.append(ctx, std::mem::take(&mut controller.decided));
        controller
    }

    /// Stops being the active controller. Each held response becomes NOT_CONTROLLER, although the
    /// next leader may still commit the records that it waited for.
    pub(crate) fn renounce(self, ctx: &mut Context) {
        TIMERS.into_iter().for_each(|timer| ctx.cancel_timer(timer));
        for (_, reply_to, _) in self.deferred {
            ctx.respond(reply_to, ErrorCode::NotController.into());
        }
    }

    /// Sends the held responses whose records are now committed.
    pub(crate) fn answer_committed(&mut self, ctx: &mut Context, committed: Offset) {
        while let Some((_, reply_to, response)) =
            self.deferred.pop_front_if(|(offset, ..)| *offset <= committed)
        {
            ctx.respond(reply_to, response);
        }
    }

    /// Handles a request. An error for the whole request is sent at once. Any other response waits
    /// until all that has been decided so far is committed, since it may depend on any of that.
    /// `committed` is the metadata that is.
    pub(crate) fn on_request(
        &mut self,
        ctx: &mut Context,
        raft: &mut RaftClient,
        committed: &MetadataImage,
        from: ReplyTo,
        request: Request,
    ) {
        // The Raft client appends voter changes itself, so the log may be ahead of this image.
        self.image.end_offset = raft.next_offset(ctx);
        let is_refusal_held = matches!(&request, Request::Admin(it) if refuses_by_item(it));
        let outcome = match request {
            Request::AssignReplicasToDirs(request) => {
                self.assign_directory(ctx, *request).map(Some)
            }
            Request::BrokerRegistration(request) => self.register_broker(ctx, request).map(Some),
            Request::BrokerHeartbeat(request) => self.on_heartbeat(ctx, request).map(Some),
            Request::AlterPartition(request) => self.alter_partition(ctx, request).map(Some),
            Request::AllocateProducerIds { broker, broker_epoch } => {
                self.allocate_producer_ids(broker, broker_epoch).map(Some)
            }
            Request::Admin(request) => self
                .administer(ctx, raft, committed, from, *request)
                .map(|done| done.map(Response::from)),
            _ => Err(ErrorCode::InvalidRequest.into()),
        };
        raft.append(ctx, std::mem::take(&mut self.decided));
        match outcome {
            Ok(Some(response)) => self.deferred.push_back((self.image.end_offset, from, response)),
            Ok(None) => {}
            Err(error) if is_refusal_held => {
                self.deferred.push_back((self.image.end_offset, from, Response::Error(error)))
            }
            Err(error) => ctx.respond(from, Response::Error(error)),
        }
    }

    /// Carries out an admin request. Returns `None` for one that only reads, or is about the quorum
    /// itself. That is answered here or by the Raft client, and not through the held responses.
    fn administer(
        &mut self,
        ctx: &mut Context,
        raft: &mut RaftClient,
        committed: &MetadataImage,
        from: ReplyTo,
        request: AdminRequest,
    ) -> Result<Option<AdminResponse>, ApiError> {
        match request {
            AdminRequest::CreateTopic(topic) => return self.create_topic(ctx, topic).map(Some),
            AdminRequest::DeleteTopic(name) => return self.delete_topic(ctx, name).map(Some),
            AdminRequest::DeleteTopicById(id) => return self.delete_topic_by_id(ctx, id).map(Some),
            AdminRequest::ValidateOnly(request) => return self.validate(ctx, *request).map(Some),
            AdminRequest::CreatePartitions { topic, count, assignment } => {
                self.create_partitions(ctx, topic, count, assignment)?
            }
            AdminRequest::IncrementalAlterConfigs { resource, changes } => {
                let changes = self.incremental_changes(&resource, changes)?;
                self.alter_configs(ctx, resource, changes)
            }
            AdminRequest::AlterConfigs { resource, configs } => {
                let changes = self.replacing_changes(&resource, &configs)?;
                self.alter_configs(ctx, resource, changes)
            }
            AdminRequest::AlterClientQuotas(changes) => self.alter_client_quotas(ctx, changes)?,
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
            AdminRequest::ListPartitionReassignments => {
                ctx.respond(from, list_reassignments(committed).into());
                return Ok(None);
            }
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

    /// Answers as if it had carried the request out.
    fn validate(
        &self,
        ctx: &mut Context,
        request: AdminRequest,
    ) -> Result<AdminResponse, ApiError> {
        match request {
            AdminRequest::CreateTopic(topic) => {
                let assignment = self.plan_topic(ctx, &topic)?;
                return Ok(self.topic_created(ctx.random.uuid(), &assignment, topic.configs));
            }
            AdminRequest::CreatePartitions { topic, count, assignment } => {
                self.plan_partitions(ctx, &topic, count, assignment)?;
            }
            AdminRequest::IncrementalAlterConfigs { resource, changes } => {
                self.incremental_changes(&resource, changes)?;
            }
            AdminRequest::AlterConfigs { resource, configs } => {
                self.replacing_changes(&resource, &configs)?;
            }
            AdminRequest::AlterClientQuotas(changes) => check_quota_changes(&changes)?,
            _ => return Err(ErrorCode::InvalidRequest.into()),
        }
        Ok(AdminResponse::Done(self.image.end_offset))
    }

    pub(crate) fn on_timer(
        &mut self,
        ctx: &mut Context,
        raft: &mut RaftClient,
        timer: ControllerTimer,
    ) {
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

    /// Sets the timer for a periodic task's next run. A period of 0 turns the task off.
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

    /// Adds a record to the current batch and applies it to the image, so that later decisions
    /// build on it without waiting for its commit.
    fn write(&mut self, record: MetadataRecord, cause: Cause) {
        self.image.apply(&record, cause);
        self.decided.push((record, cause));
    }
}
