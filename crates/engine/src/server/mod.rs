//! One Kafka server process: a member of the quorum, and a controller, a broker or both.

mod loader;

use std::rc::Rc;

use self::loader::MetadataLoader;
use crate::broker::{Broker, Cluster};
use crate::config::{Configs, ServerSettings};
use crate::controller::Controller;
use crate::metadata::MetadataImage;
use crate::protocol::{ErrorCode, Request};
use crate::raft::{RaftClient, VoterSet};
use crate::sim::{Channel, Context, Input, Lane, Listener, NodeSpec, Timer};
use crate::types::{Millis, NodeId, Text};

/// How long a server's JVM takes to exit once it has handed its work over.
const EXIT_MS: Millis = 1_500;
/// How long the Raft client waits for a new leader before it exits anyway.
const RAFT_SHUTDOWN_MS: Millis = 5_000;

/// A node's `server.properties`.
#[derive(Clone, Debug)]
pub struct ServerSpec {
    pub id: NodeId,
    pub is_broker: bool,
    pub is_controller: bool,
    pub rack: Option<Text>,
    pub configs: Configs,
    pub settings: ServerSettings,
    /// `controller.quorum.voters`; empty in a cluster that was formatted as dynamic.
    pub static_voters: VoterSet,
}

impl ServerSpec {
    pub fn new(node: &NodeSpec, configs: Configs, static_voters: VoterSet) -> Self {
        let &NodeSpec { id, is_broker, is_controller, .. } = node;
        let settings = ServerSettings::read(&configs);
        Self {
            id,
            is_broker,
            is_controller,
            rack: node.rack.clone(),
            configs,
            settings,
            static_voters,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Shutdown {
    NotAsked,
    /// The broker goes first, since it needs the quorum to let it go.
    Broker,
    Raft,
    Exiting,
}

#[derive(Clone, Debug)]
pub struct Server {
    pub spec: Rc<ServerSpec>,
    pub raft: RaftClient,
    loader: MetadataLoader,
    /// Present only on the active controller.
    pub controller: Option<Controller>,
    pub broker: Option<Broker>,
    shutdown: Shutdown,
}

impl Server {
    pub fn start(spec: Rc<ServerSpec>, ctx: &mut Context) -> Self {
        ctx.close_idle_connections_after(spec.settings.connection_max_idle);
        if spec.is_controller {
            ctx.listen(Listener::Controller);
        }
        let mut server = Self {
            raft: RaftClient::start(spec.clone(), ctx),
            loader: MetadataLoader::new(ctx),
            controller: None,
            broker: spec.is_broker.then(|| Broker::start(spec.clone(), ctx)),
            shutdown: Shutdown::NotAsked,
            spec,
        };
        server.settle(ctx);
        server
    }

    /// The committed metadata that this node has applied, which may be stale.
    pub fn image(&self) -> &MetadataImage {
        &self.loader.image
    }

    pub fn handle(&mut self, ctx: &mut Context, input: Input) {
        match input {
            _ if self.shutdown == Shutdown::Exiting => return,
            Input::Stop if self.shutdown != Shutdown::NotAsked => {}
            Input::Stop => {
                self.shutdown = Shutdown::Broker;
                self.tell_broker(ctx, Input::Stop);
            }
            Input::Request(from, Request::Quorum { cluster_id, request }) => {
                self.raft.on_request(ctx, from, cluster_id, request);
            }
            Input::Request(from, request) if from.listener == Listener::Controller => {
                match &mut self.controller {
                    Some(controller) => controller.on_request(ctx, &mut self.raft, from, request),
                    None => ctx.respond(from, ErrorCode::NotController.into()),
                }
            }
            Input::Response(Channel { node, lane: Lane::Raft }, response) => {
                self.raft.on_response(ctx, node, response)
            }
            Input::Connected(Channel { lane: Lane::Raft, .. }) => self.raft.on_connected(ctx),
            Input::Disconnected { channel: Channel { node, lane: Lane::Raft }, .. } => {
                self.raft.on_disconnected(ctx, node)
            }
            Input::Timer(Timer::Raft(timer)) => self.raft.on_timer(ctx, timer),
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
                Cluster { image: &self.loader.image, controller: self.raft.confirmed_leader_id() },
                input,
            );
        }
    }

    /// Passes on whatever the last input changed in the quorum.
    fn settle(&mut self, ctx: &mut Context) {
        let delta = self.loader.load(ctx, &self.spec.settings, self.raft.high_watermark);
        self.follow_quorum_leadership(ctx);
        if let Some(broker) = &mut self.broker {
            let cluster =
                Cluster { image: &self.loader.image, controller: self.raft.confirmed_leader_id() };
            broker.on_quorum_progress(ctx, cluster, delta);
        }
        if self.shutdown != Shutdown::NotAsked {
            self.advance_shutdown(ctx);
        }
    }

    /// A new leader takes over as controller once it has applied all that earlier leaders committed.
    fn follow_quorum_leadership(&mut self, ctx: &mut Context) {
        let (epoch, image) = (ctx.disk.raft.epoch, &self.loader.image);
        let leads =
            self.raft.leader().is_some_and(|leader| image.end_offset > leader.epoch_start_offset);
        if let Some(former) =
            self.controller.take_if(|controller| !leads || controller.epoch != epoch)
        {
            former.renounce(ctx);
        }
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
