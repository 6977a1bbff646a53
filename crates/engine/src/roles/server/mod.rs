//! One Kafka server process: a Raft client, with a controller, a broker or both on top.
//!
//! `process.roles` says what a node is, but every node runs a Raft client and keeps its own copy of
//! the metadata log. That log is how the controller's decisions reach the brokers: the controller
//! sends them no requests. A broker learns that it leads a partition by fetching a record that says
//! so.
//!
//! ```text
//! RaftClient --committed records--> MetadataLoader --image and delta--> Broker
//!     ^                                   |
//!     |                                   | image, on taking over
//!     +-----------new records-------- Controller
//! ```
//!
//! `Server::handle` gives each input to the part that it is for. `Server::settle` then passes on
//! whatever changed: it loads newly committed records, starts or ends the active controller if the
//! quorum's leader has changed, and tells the broker. `loader.rs` holds the loader, which also
//! takes snapshots, and `raft_thread.rs` makes the Raft client wait for a slow disk.
//! `renunciation.rs` logs the end of an active controller.
//!
//! # States
//!
//! A graceful stop (SIGTERM) goes through these steps. A kill skips them all.
//!
//! | `Shutdown` | The process waits for |
//! |---|---|
//! | `Broker` | The broker's controlled shutdown, in which the controller moves its leaderships |
//! | `Raft` | A voter to know of another leader, for at most 5 s. A leader resigns first |
//! | `Exiting` | The JVM to exit. Inputs are ignored |
//!
//! # In Kafka
//!
//! `KafkaRaftServer` holds a `BrokerServer`, a `ControllerServer` or both, and stops the broker
//! first. They share one Raft client and one `MetadataLoader` through `SharedServer`.
//! `SnapshotGenerator` takes the snapshots (KIP-630).
//!
//! # Where it departs
//!
//! - Kafka's parts run on threads of their own. Here one input is handled at a time, and committed
//!   metadata is applied in the same instant.
//! - A standby controller has no `Controller`. It builds one from the loader's image when it takes
//!   over, where Kafka's `QuorumController` replays the log itself all along.
//! - The Raft client and the broker start together. In Kafka the broker starts about 0.7 s later.

mod loader;
mod raft_thread;
mod renunciation;

use std::rc::Rc;

use self::loader::MetadataLoader;
use self::raft_thread::RaftThread;
use self::renunciation::Renunciation;
use crate::channels::Listener;
use crate::errors::ErrorCode;
use crate::kernel::{Context, Input};
use crate::metadata::MetadataImage;
use crate::notes::{DiskWrite, LifecycleLine, Logged};
use crate::roles::broker::{Broker, KnownCluster};
use crate::roles::controller::Controller;
use crate::roles::raft::RaftClient;
use crate::specs::ServerSpec;
use crate::time::Millis;
use crate::timers::Timer;

/// How long a server's JVM takes to exit once it has handed its work over.
const EXIT_MS: Millis = 1_500;
/// How long the Raft client waits for a new leader before it exits anyway.
const RAFT_SHUTDOWN_MS: Millis = 5_000;

/// Which part of the process a graceful stop is waiting for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Shutdown {
    NotAsked,
    /// The broker stops first, because its controlled shutdown needs a controller, which may be
    /// this very node.
    Broker,
    Raft,
    Exiting,
}

/// A running server. Only its disk survives a restart.
#[derive(Clone, Debug, Hash)]
pub(crate) struct Server {
    pub spec: Rc<ServerSpec>,
    pub raft: RaftClient,
    raft_thread: RaftThread,
    loader: MetadataLoader,
    /// Present only on the active controller.
    pub controller: Option<Controller>,
    renunciation: Option<Renunciation>,
    pub broker: Option<Broker>,
    shutdown: Shutdown,
}

impl Server {
    pub(crate) fn start(spec: Rc<ServerSpec>, ctx: &mut Context) -> Self {
        // A node writes its quorum state before it recovers its logs, so on a full disk it never
        // gets as far as trimming them.
        if ctx.reserve_disk(1, || DiskWrite::StartUp) {
            ctx.disk.drive.trim_torn_write();
        }
        ctx.close_idle_connections_after(spec.settings.connection_max_idle);
        if spec.is_controller {
            ctx.listen(Listener::Controller);
        }
        let mut server = Self {
            raft: RaftClient::start(spec.clone(), ctx),
            raft_thread: RaftThread::default(),
            loader: MetadataLoader::new(ctx),
            controller: None,
            renunciation: None,
            broker: spec.is_broker.then(|| Broker::start(spec.clone(), ctx)),
            shutdown: Shutdown::NotAsked,
            spec,
        };
        server.settle(ctx);
        if server.broker.is_none() {
            ctx.log(Logged::Lifecycle(LifecycleLine::ControllerStarted), ctx.blame_self(0));
        }
        server
    }

    /// The committed metadata that this node has applied, which may be stale.
    pub(crate) fn image(&self) -> &MetadataImage {
        &self.loader.image
    }

    /// Gives an input to the part that it is for, and then lets the other parts catch up.
    pub(crate) fn handle(&mut self, ctx: &mut Context, input: Input) {
        if let Input::Disconnected { channel, reason } = input
            && self.shutdown != Shutdown::Exiting
            && let Some(cause) = ctx.disconnection_to_log(channel, reason)
        {
            ctx.log(Logged::Disconnected { lane: channel.lane, node: channel.node, reason }, cause);
        }
        match input {
            _ if self.shutdown == Shutdown::Exiting => return,
            Input::Stop if self.shutdown != Shutdown::NotAsked => {}
            Input::Stop => {
                self.shutdown = Shutdown::Broker;
                self.tell_broker(ctx, Input::Stop);
            }
            input if RaftThread::takes(&input) => {
                self.raft_thread.handle(ctx, &mut self.raft, input)
            }
            Input::Request(from, request) if from.listener == Listener::Controller => {
                match &mut self.controller {
                    Some(controller) => controller.on_request(
                        ctx,
                        &mut self.raft,
                        &self.loader.image,
                        from,
                        request,
                    ),
                    None => ctx.respond(from, ErrorCode::NotController.into()),
                }
            }
            Input::Timer(Timer::Controller(timer)) => {
                if let Some(controller) = &mut self.controller {
                    controller.on_timer(ctx, &mut self.raft, timer);
                }
            }
            input => self.tell_broker(ctx, input),
        }
        self.settle(ctx);
    }

    fn tell_broker(&mut self, ctx: &mut Context, input: Input) {
        if let Some(broker) = &mut self.broker {
            broker.handle(
                ctx,
                KnownCluster {
                    image: &self.loader.image,
                    controller: self.raft.confirmed_leader_id(),
                },
                input,
            );
        }
    }

    /// Passes whatever the last input changed in the quorum on to the loader, the controller and
    /// the broker, in that order.
    fn settle(&mut self, ctx: &mut Context) {
        let is_standby = self.spec.is_controller && self.controller.is_none();
        let delta =
            self.loader.load(ctx, &self.spec.settings, self.raft.high_watermark, is_standby);
        self.follow_quorum_leadership(ctx);
        if let Some(broker) = &mut self.broker {
            let cluster = KnownCluster {
                image: &self.loader.image,
                controller: self.raft.confirmed_leader_id(),
            };
            broker.after_input(ctx, cluster, delta);
        }
        if self.shutdown != Shutdown::NotAsked {
            self.advance_shutdown(ctx);
        }
    }

    /// Makes this node the active controller while it leads the quorum. A new leader waits until it
    /// has applied the first record of its own epoch, because only then is it sure to have seen all
    /// that earlier leaders committed.
    fn follow_quorum_leadership(&mut self, ctx: &mut Context) {
        let (epoch, image) = (ctx.disk.raft.epoch, &self.loader.image);
        let leads =
            self.raft.leader().is_some_and(|leader| image.end_offset > leader.epoch_start_offset);
        if let Some(former) =
            self.controller.take_if(|controller| !leads || controller.epoch != epoch)
        {
            self.renunciation = Some(Renunciation::new(ctx, former.epoch, &self.raft));
            former.renounce(ctx);
        }
        self.renunciation.take_if(|pending| pending.log_if_due(ctx, &self.raft));
        if leads && self.controller.is_none() {
            self.controller =
                Some(Controller::activate(ctx, &mut self.raft, self.spec.clone(), image.clone()));
        }
        if let Some(controller) = &mut self.controller {
            controller.answer_committed(ctx, image.end_offset);
        }
    }

    fn advance_shutdown(&mut self, ctx: &mut Context) {
        if self.shutdown == Shutdown::Broker
            && self.broker.as_ref().is_none_or(Broker::has_shut_down)
        {
            self.broker = None;
            self.shutdown = Shutdown::Raft;
            self.raft.begin_shutdown(ctx);
            self.follow_quorum_leadership(ctx);
            ctx.set_timer(Timer::Exit, RAFT_SHUTDOWN_MS);
        }
        if self.shutdown == Shutdown::Raft && self.raft.has_shut_down(&ctx.disk.raft) {
            self.shutdown = Shutdown::Exiting;
            ctx.disk.raft.log.flush();
            ctx.stop_listening(Listener::Controller);
            ctx.set_timer(Timer::Exit, EXIT_MS);
        }
    }
}
