//! Broker registration, sessions, fencing and controlled shutdown.

use super::Controller;
use crate::errors::{ApiError, ErrorCode, ErrorDetail};
use crate::ids::{BrokerEpoch, Cause, NodeId, Offset};
use crate::kernel::Context;
use crate::metadata::{BrokerRegistration, MetadataRecord};
use crate::notes::{ChangeTrigger, Decision, FencingReason, Logged, QuorumLine};
use crate::protocol::{
    BrokerHeartbeatRequest, BrokerHeartbeatResponse, BrokerRegistrationRequest, Response,
};
use crate::time::Millis;

/// How many producer ids a broker gets at a time, as in Kafka's `ProducerIdsBlock`.
const PRODUCER_ID_BLOCK: i64 = 1000;

/// What the active controller knows of a broker from its heartbeats. This is not in the log, so it
/// is lost in a failover.
#[derive(Clone, Copy, Debug, Hash)]
pub struct BrokerSession {
    pub last_heartbeat_at: Millis,
    /// How far the broker has read the metadata log.
    metadata_offset: Offset,
    /// Set during a controlled shutdown, to the offset of the last record that it wrote. The broker
    /// may stop once every active broker has read that far, and so knows the new leaders.
    controlled_shutdown_offset: Option<Offset>,
}

impl BrokerSession {
    fn new(now: Millis) -> Self {
        Self { last_heartbeat_at: now, metadata_offset: -1, controlled_shutdown_offset: None }
    }
}

impl Controller {
    /// Gives each unfenced broker a whole new session, because a new controller has heard no
    /// heartbeats. Kafka does so just before it schedules its checks, which come every eighth of a
    /// session. The sessions here begin 1 ms ago so that, as there, the eighth check finds a silent
    /// broker's session expired.
    pub(super) fn grant_fresh_sessions(&mut self, now: Millis) {
        let session = BrokerSession::new(now.saturating_sub(1));
        let unfenced = self.image.brokers.iter().filter(|(_, registration)| !registration.fenced);
        self.sessions = unfenced.map(|(&broker, _)| (broker, session)).collect();
    }

    fn has_expired(&self, session: &BrokerSession, now: Millis) -> bool {
        now > session.last_heartbeat_at + self.spec.settings.session_timeout
    }

    /// Registers a broker process, fenced, and answers with its broker epoch, which is an offset in
    /// the metadata log. A new process is refused while its predecessor's session lasts, because
    /// the controller cannot tell a restart from two brokers with the same id.
    pub(super) fn register_broker(
        &mut self,
        ctx: &mut Context,
        request: BrokerRegistrationRequest,
    ) -> Result<Response, ApiError> {
        let broker = request.broker;
        if request.cluster_id != ctx.disk.cluster_id {
            return Err(ErrorCode::InconsistentClusterId.into());
        }
        let existing = self.image.brokers.get(&broker);
        if let Some(same) = existing.filter(|existing| existing.incarnation == request.incarnation)
        {
            return Ok(Response::BrokerRegistration(same.epoch));
        }
        if self.sessions.get(&broker).is_some_and(|session| !self.has_expired(session, ctx.now())) {
            return Err(ErrorCode::DuplicateBrokerRegistration.into());
        }
        // A broker that stopped cleanly found its last epoch on its disk (KIP-966).
        let clean_shutdown =
            existing.map(|existing| request.previous_epoch == Some(existing.epoch));
        let cause = ctx
            .note(Decision::BrokerRegistered { broker, clean_shutdown }, &[ctx.blame(broker, 0)]);
        // A broker that crashed may have lost data, whatever the ISR and ELR say of it.
        let trigger = match clean_shutdown {
            Some(false) | None if self.image.elr_enabled() => {
                ChangeTrigger::UncleanShutdown(broker)
            }
            _ => ChangeTrigger::BrokerRestarted(broker),
        };
        let epoch = BrokerEpoch(self.image.end_offset);
        self.withdraw_broker(ctx, broker, trigger, cause);
        let (incarnation, rack) = (request.incarnation, request.rack);
        let registration = BrokerRegistration {
            epoch,
            incarnation,
            rack,
            directory: request.directory,
            fenced: true,
            in_controlled_shutdown: false,
            cause,
        };
        self.write(MetadataRecord::RegisterBroker(broker, Box::new(registration)), cause);
        self.sessions.remove(&broker);
        Ok(Response::BrokerRegistration(epoch))
    }

    /// The broker's registration, or STALE_BROKER_EPOCH unless `epoch` is its current one.
    pub(super) fn registration(
        &self,
        broker: NodeId,
        epoch: Option<BrokerEpoch>,
    ) -> Result<&BrokerRegistration, ErrorCode> {
        let registration = self.image.brokers.get(&broker);
        registration
            .filter(|registration| Some(registration.epoch) == epoch)
            .ok_or(ErrorCode::StaleBrokerEpoch)
    }

    /// Renews a broker's session, and moves the broker to its next state, as
    /// `BrokerHeartbeatManager.calculateNextBrokerState` does.
    pub(super) fn on_heartbeat(
        &mut self,
        ctx: &mut Context,
        request: BrokerHeartbeatRequest,
    ) -> Result<Response, ApiError> {
        let broker = request.broker;
        let fenced = self.registration(broker, Some(request.broker_epoch))?.fenced;
        let is_caught_up = request.metadata_offset >= request.broker_epoch.registration_offset();
        let session = self.sessions.get_or_insert_with(broker, || BrokerSession::new(ctx.now()));
        (session.last_heartbeat_at, session.metadata_offset) = (ctx.now(), request.metadata_offset);
        let shutdown_offset = session.controlled_shutdown_offset;
        let should_shut_down = match shutdown_offset {
            Some(offset) => self.active_brokers_have_seen(offset),
            None => {
                request.want_shut_down
                    && (fenced || request.want_fence || !self.leads_anything(broker))
            }
        };
        if should_shut_down {
            self.fence(ctx, broker, FencingReason::ShutDown, ctx.blame(broker, ctx.now()));
        } else if request.want_fence {
            self.fence(ctx, broker, FencingReason::Requested, None);
        } else if fenced && is_caught_up {
            self.unfence(ctx, broker);
        } else if request.want_shut_down && shutdown_offset.is_none() {
            self.begin_controlled_shutdown(ctx, broker);
        }
        let is_fenced = !self.image.is_unfenced(broker);
        Ok(Response::BrokerHeartbeat(BrokerHeartbeatResponse {
            is_caught_up,
            is_fenced,
            should_shut_down,
        }))
    }

    /// The brokers that new replicas may go to, fenced ones included. `BrokerHeartbeatManager`
    /// leaves out a broker that is in controlled shutdown. That ends when the broker is fenced,
    /// although its registration still says `in_controlled_shutdown`.
    pub(super) fn usable_brokers(&self) -> Vec<(NodeId, &BrokerRegistration)> {
        let is_leaving = |broker: &NodeId| {
            self.sessions.get(broker).is_some_and(|it| it.controlled_shutdown_offset.is_some())
        };
        let brokers = self.image.brokers.iter().filter(|(broker, _)| !is_leaving(broker));
        brokers.map(|(&broker, registration)| (broker, registration)).collect()
    }

    fn leads_anything(&self, broker: NodeId) -> bool {
        self.image.partitions().any(|(_, state)| state.leader == Some(broker))
    }

    fn active_brokers_have_seen(&self, offset: Offset) -> bool {
        self.sessions.iter().all(|(&broker, session)| {
            session.metadata_offset >= offset
                || session.controlled_shutdown_offset.is_some()
                || !self.image.is_unfenced(broker)
        })
    }

    /// Ends one expired session, and returns whether there was one.
    pub(super) fn fence_a_stale_broker(&mut self, ctx: &mut Context) -> bool {
        let now = ctx.now();
        let stale = self.sessions.iter().filter(|(_, session)| self.has_expired(session, now));
        let stale: Vec<_> =
            stale.map(|(&broker, session)| (broker, session.last_heartbeat_at)).collect();
        if stale.is_empty() {
            return false;
        }
        // `BrokerHeartbeatTracker` finds them in the order of a hash of their ids and epochs, and
        // not by who fell silent first.
        let (broker, since) = stale[ctx.random.below(stale.len() as u64) as usize];
        self.sessions.remove(&broker);
        let reason = FencingReason::SessionExpired(self.spec.settings.session_timeout);
        // If this controller is new, the fault may be older than the session that it granted.
        let cause = ctx.blame(broker, since).or(ctx.blame(broker, 0));
        ctx.log(Logged::Quorum(QuorumLine::SessionTimedOut(broker)), cause);
        self.fence(ctx, broker, reason, cause);
        true
    }

    /// Takes an unfenced broker out of its ISRs and leaderships, and marks it as fenced.
    fn fence(&mut self, ctx: &mut Context, broker: NodeId, reason: FencingReason, cause: Cause) {
        let Some(registration) =
            self.image.brokers.get(&broker).filter(|registration| !registration.fenced)
        else {
            return;
        };
        let in_controlled_shutdown = registration.in_controlled_shutdown;
        let cause = ctx.note(Decision::BrokerFenced { broker, reason }, &[cause]);
        self.withdraw_broker(ctx, broker, ChangeTrigger::BrokerFenced(broker), cause);
        self.write(
            MetadataRecord::BrokerRegistrationChange {
                broker,
                fenced: true,
                in_controlled_shutdown,
            },
            cause,
        );
        if let Some(session) = self.sessions.get_mut(&broker) {
            session.controlled_shutdown_offset = None;
        }
    }

    /// Unfences a broker, which may give a partition without a leader one again. The broker joins
    /// other ISRs only when their leaders ask.
    fn unfence(&mut self, ctx: &mut Context, broker: NodeId) {
        let Some(&BrokerRegistration { in_controlled_shutdown, cause, .. }) =
            self.image.brokers.get(&broker)
        else {
            return;
        };
        let cause = ctx.note(Decision::BrokerUnfenced(broker), &[cause]);
        self.write(
            MetadataRecord::BrokerRegistrationChange {
                broker,
                fenced: false,
                in_controlled_shutdown,
            },
            cause,
        );
        self.elect_for_leaderless(ctx, ChangeTrigger::BrokerUnfenced(broker), cause);
    }

    /// Moves a broker's leaderships away while it still runs, so that clients need not wait for its
    /// session to expire.
    fn begin_controlled_shutdown(&mut self, ctx: &mut Context, broker: NodeId) {
        let cause =
            ctx.note(Decision::ControlledShutdownBegan(broker), &[ctx.blame(broker, ctx.now())]);
        self.write(
            MetadataRecord::BrokerRegistrationChange {
                broker,
                fenced: false,
                in_controlled_shutdown: true,
            },
            cause,
        );
        self.withdraw_broker(ctx, broker, ChangeTrigger::ControlledShutdown(broker), cause);
        if let Some(session) = self.sessions.get_mut(&broker) {
            session.controlled_shutdown_offset = Some(self.image.end_offset - 1);
        }
    }

    pub(super) fn unregister_broker(
        &mut self,
        ctx: &mut Context,
        broker: NodeId,
    ) -> Result<(), ApiError> {
        if !self.image.brokers.contains_key(&broker) {
            return Err(
                ErrorCode::BrokerIdNotRegistered.with(ErrorDetail::BrokerNotRegistered(broker))
            );
        }
        let cause = ctx.note(Decision::BrokerUnregistered(broker), &[]);
        self.withdraw_broker(ctx, broker, ChangeTrigger::BrokerUnregistered(broker), cause);
        self.write(MetadataRecord::UnregisterBroker(broker), cause);
        self.sessions.remove(&broker);
        Ok(())
    }

    /// Gives a broker the next block of producer ids. The block is logged, so that no later
    /// controller hands it out again (KIP-730).
    pub(super) fn allocate_producer_ids(
        &mut self,
        broker: NodeId,
        epoch: BrokerEpoch,
    ) -> Result<Response, ApiError> {
        self.registration(broker, Some(epoch))?;
        let block = self.image.next_producer_id..self.image.next_producer_id + PRODUCER_ID_BLOCK;
        self.write(MetadataRecord::ProducerIds { broker, next_producer_id: block.end }, None);
        Ok(Response::AllocateProducerIds(block))
    }
}
