//! A broker's standing with the controller: registering, heartbeating and asking to leave.

use std::rc::Rc;

use super::recovery::LogRecovery;
use crate::channels::Lane;
use crate::errors::ErrorCode;
use crate::ids::{BrokerEpoch, Cause, NodeId, Uuid};
use crate::kernel::{Context, Repeat};
use crate::metadata::MetadataImage;
use crate::notes::{BrokerNote, Exit, LifecycleLine, Logged};
use crate::protocol::{
    BrokerHeartbeatRequest, BrokerHeartbeatResponse, BrokerRegistrationRequest, Request, Response,
};
use crate::roles::controller_client::ControllerChannel;
use crate::specs::ServerSpec;
use crate::time::Millis;
use crate::timers::BrokerTimer;

const CONTROLLED_SHUTDOWN_TIMEOUT_MS: Millis = 300_000;
/// Kafka's pauses between heartbeats while it catches up, and after first asking to shut down.
const CATCH_UP_PAUSE_MS: Millis = 10;
const FIRST_SHUTDOWN_PAUSE_MS: Millis = 50;
/// A broker opens its port up to this long after it is unfenced, so a quick follower may find it
/// closed.
const PORT_OPENING_MS: Millis = 20;

/// The stages of a broker's process, in order, by Kafka's names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BrokerState {
    /// Registering, then catching up with the metadata log.
    Starting,
    /// Recovering its logs, and then waiting to be unfenced.
    Recovery,
    Running,
    /// Still serving, while the controller moves its leaderships away.
    PendingControlledShutdown,
    ShuttingDown,
}

/// Registers the broker and sends its heartbeats (Kafka's `BrokerLifecycleManager`).
#[derive(Clone, Debug, Hash)]
pub struct Lifecycle {
    spec: Rc<ServerSpec>,
    pub state: BrokerState,
    /// The broker epoch that the controller gave this process. None until it has registered.
    pub epoch: Option<BrokerEpoch>,
    /// Why the controller last refused to register it.
    pub refusal: Option<(ErrorCode, Cause)>,
    /// Tells this process from earlier ones with the same broker id.
    incarnation: Uuid,
    /// The epoch of the last process, if that shut down cleanly. Without it the controller must
    /// assume that records may have been lost (KIP-966).
    previous_epoch: Option<BrokerEpoch>,
    /// The pause between the heartbeat that unfences the broker and the next.
    first_pause: Millis,
    pub(super) channel: ControllerChannel<()>,
    /// A heartbeat fell due while a request was in flight, so the next one goes without a pause.
    is_urgent: bool,
    has_shutdown_response: bool,
    /// It has been unfenced. Until then `BrokerServer.shutdown` does nothing, so a stop leaves the
    /// logs as they are, and any mark of a clean shutdown too.
    pub(super) has_started: bool,
    pub(super) recovery: LogRecovery,
}

impl Lifecycle {
    pub(super) fn start(spec: Rc<ServerSpec>, ctx: &mut Context) -> Self {
        ctx.set_timer(BrokerTimer::Registration, spec.settings.registration_timeout);
        ctx.set_timer(BrokerTimer::Heartbeat, 0);
        Self {
            first_pause: Self::first_pause(&spec, ctx),
            state: BrokerState::Starting,
            epoch: None,
            refusal: None,
            incarnation: ctx.random.uuid(),
            previous_epoch: ctx.disk.clean_shutdown_epoch,
            // `BrokerServer` gives a heartbeat one interval to be answered, retries included.
            channel: ControllerChannel::new(
                &spec,
                Lane::Heartbeat,
                spec.settings.heartbeat_interval,
            ),
            is_urgent: false,
            has_shutdown_response: false,
            has_started: false,
            recovery: LogRecovery::new(ctx),
            spec,
        }
    }

    /// The brokers of a new cluster are unfenced together, and would then heartbeat in step. Real
    /// ones drift apart, since `BrokerLifecycleManager` counts each pause from the last response. A
    /// run is too short for that, so a broker that holds no logs yet starts anywhere in the cycle.
    fn first_pause(spec: &ServerSpec, ctx: &mut Context) -> Millis {
        let interval = spec.settings.heartbeat_interval;
        if ctx.disk.partitions.is_empty() { ctx.random.between(1, interval) } else { interval }
    }

    /// The note that it has begun to recover its logs, while it does.
    pub fn recovery_cause(&self) -> Cause {
        if let LogRecovery::Running(cause) = self.recovery { cause } else { None }
    }

    pub(super) fn begin_shutdown(&mut self, ctx: &mut Context) {
        if self.state == BrokerState::Running && self.spec.settings.controlled_shutdown {
            self.state = BrokerState::PendingControlledShutdown;
            Self::log_step(ctx, LifecycleLine::BeginningControlledShutdown);
            ctx.set_timer(BrokerTimer::ControlledShutdown, CONTROLLED_SHUTDOWN_TIMEOUT_MS);
            ctx.set_timer(BrokerTimer::Heartbeat, 0);
        } else {
            if !self.has_started && ctx.disk.are_logs_open {
                ctx.note(BrokerNote::StoppedWhileStarting, &[ctx.blame_self(ctx.now())]);
            }
            self.shut_down(ctx);
        }
    }

    pub(super) fn on_timer(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        timer: BrokerTimer,
    ) {
        match timer {
            BrokerTimer::Registration => {
                let cause = self
                    .refusal
                    .and_then(|(_, cause)| cause)
                    .or_else(|| ctx.blame_quorum(ctx.now()));
                ctx.exit(Exit::RegistrationTimedOut, cause.or(ctx.disk.drive.slowed_by));
            }
            BrokerTimer::ControlledShutdown => {
                ctx.note(BrokerNote::ControlledShutdownTimedOut, &[ctx.blame_quorum(ctx.now())]);
                self.shut_down(ctx);
            }
            _ if !self.channel.is_empty() => self.is_urgent = true,
            _ => self.channel.enqueue(ctx, self.next_request(ctx, image), ()),
        }
    }

    fn shut_down(&mut self, ctx: &mut Context) {
        let from = std::mem::replace(&mut self.state, BrokerState::ShuttingDown);
        if self.has_started {
            let is_controlled = from == BrokerState::PendingControlledShutdown;
            Self::log_step(ctx, LifecycleLine::ShuttingDown { is_controlled });
        }
    }

    /// Logs a step of starting or stopping, which follows from the user's last stop of this broker.
    pub(super) fn log_step(ctx: &mut Context, line: LifecycleLine) {
        ctx.log(Logged::Lifecycle(line), ctx.blame_self(0));
    }

    fn next_request(&self, ctx: &Context, image: &MetadataImage) -> Request {
        let broker = self.spec.id;
        match self.epoch {
            Some(broker_epoch) => Request::BrokerHeartbeat(BrokerHeartbeatRequest {
                broker,
                broker_epoch,
                metadata_offset: image.end_offset - 1,
                want_fence: self.state == BrokerState::Starting || self.recovery.is_running(),
                want_shut_down: self.state == BrokerState::PendingControlledShutdown,
            }),
            None => Request::BrokerRegistration(BrokerRegistrationRequest {
                broker,
                cluster_id: ctx.disk.cluster_id,
                incarnation: self.incarnation,
                rack: self.spec.rack.clone(),
                directory: ctx.disk.directory_id,
                previous_epoch: self.previous_epoch,
            }),
        }
    }

    pub(super) fn send_due(&mut self, ctx: &mut Context, controller: Option<NodeId>) {
        if self.channel.poll(ctx, controller).is_some() {
            let line = match self.epoch {
                Some(_) => LifecycleLine::HeartbeatTimedOut,
                None => LifecycleLine::RegistrationTimedOut,
            };
            let since = ctx.now().saturating_sub(self.spec.settings.heartbeat_interval);
            let cause = ctx.blame_quorum(since);
            if ctx.is_first(Repeat::Lifecycle(line), cause) {
                ctx.log(Logged::Lifecycle(line), cause);
            }
            self.retry_later(ctx);
        }
    }

    pub(super) fn on_response(&mut self, ctx: &mut Context, response: Response) {
        if self.channel.on_response(ctx, &response).is_none() {
            return;
        }
        let pause = match response {
            Response::BrokerRegistration(epoch) => {
                (self.epoch, self.refusal) = (Some(epoch), None);
                Self::log_step(ctx, LifecycleLine::Registered);
                ctx.cancel_timer(BrokerTimer::Registration);
                0
            }
            Response::BrokerHeartbeat(response) => self.on_heartbeat_response(ctx, response),
            Response::Error(error)
                if self.epoch.is_none()
                    && self.refusal.is_none_or(|(code, _)| code != error.code) =>
            {
                let cause =
                    ctx.note(BrokerNote::RegistrationRefused(error.code), &[ctx.blame_self(0)]);
                self.refusal = Some((error.code, cause));
                return self.retry_later(ctx);
            }
            _ => return self.retry_later(ctx),
        };
        ctx.set_timer(
            BrokerTimer::Heartbeat,
            if std::mem::take(&mut self.is_urgent) { 0 } else { pause },
        );
    }

    fn retry_later(&mut self, ctx: &mut Context) {
        self.is_urgent = false;
        ctx.set_timer(BrokerTimer::Heartbeat, self.spec.settings.heartbeat_interval);
    }

    /// Returns the pause before the next heartbeat.
    fn on_heartbeat_response(
        &mut self,
        ctx: &mut Context,
        response: BrokerHeartbeatResponse,
    ) -> Millis {
        match self.state {
            BrokerState::Starting => {
                if response.is_caught_up {
                    self.state = BrokerState::Recovery;
                    Self::log_step(ctx, LifecycleLine::CaughtUp);
                }
                return CATCH_UP_PAUSE_MS;
            }
            BrokerState::Recovery if !response.is_fenced => {
                (self.state, self.has_started) = (BrokerState::Running, true);
                let delay = ctx.random.below(PORT_OPENING_MS);
                ctx.open_broker_port(delay);
                ctx.note(BrokerNote::Serving, &[]);
                return self.first_pause;
            }
            BrokerState::PendingControlledShutdown if response.should_shut_down => {
                self.shut_down(ctx)
            }
            BrokerState::PendingControlledShutdown
                if !std::mem::replace(&mut self.has_shutdown_response, true) =>
            {
                return FIRST_SHUTDOWN_PAUSE_MS;
            }
            _ => {}
        }
        self.spec.settings.heartbeat_interval
    }
}
