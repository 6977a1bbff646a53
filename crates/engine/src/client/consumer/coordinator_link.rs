//! Finds the group's coordinator, and pairs its answers with what was asked.

use std::collections::VecDeque;

use super::MAX_IN_FLIGHT;
use crate::client::NetworkClient;
use crate::protocol::{ErrorCode, GroupRequest, GroupResponse, Request, Response};
use crate::sim::{Cause, Channel, Context, Lane};
use crate::types::{Epoch, Millis, NodeId, OFFSETS_TOPIC, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sent {
    /// Only ever fails: the coordinator could not be found or reached.
    Lookup,
    Join,
    Sync,
    /// With the generation that it was sent in.
    Heartbeat(Epoch),
    Leave,
    Commit(u32),
    OffsetFetch,
}

#[derive(Clone, Debug, Default)]
pub struct CoordinatorLink {
    group: Text,
    /// The broker that it takes for the coordinator.
    pub node: Option<NodeId>,
    /// The classic consumer watches its connection. The others find out that their coordinator is
    /// gone only when a request to it fails (`CoordinatorRequestManager`).
    watches_connection: bool,
    /// Whether a request waits for the connection to be made.
    is_connecting: bool,
    /// The broker that a FindCoordinator is out to.
    asked: Option<NodeId>,
    lookup_at: Millis,
    failed_lookups: u32,
    /// When the coordinator was found, or last answered.
    pub(super) heard_at: Millis,
    sent: VecDeque<Sent>,
    pub(super) answers: VecDeque<(Sent, GroupResponse)>,
}

impl CoordinatorLink {
    pub(super) fn new(group: Text, watches_connection: bool) -> Self {
        Self { group, watches_connection, ..Self::default() }
    }

    pub(super) fn is_idle(&self) -> bool {
        self.sent.is_empty()
    }

    pub(super) fn awaits(&self, sent: Sent) -> bool {
        self.sent.contains(&sent)
    }

    pub(super) fn awaits_heartbeat(&self) -> bool {
        self.sent.iter().any(|sent| matches!(sent, Sent::Heartbeat(_)))
    }

    /// Whether a request can go now. If not, it looks the coordinator up or connects to it.
    pub(super) fn is_ready(&mut self, ctx: &mut Context, network: &mut NetworkClient) -> bool {
        if let Some(node) = self.node {
            let channel = Lane::Coordinator.to(node);
            self.is_connecting = network.ready(ctx, channel).is_none();
            // A coordinator that it may not reconnect to yet counts as none
            // (`AbstractCoordinator.checkAndGetCoordinator`), and the next poll looks again.
            if self.watches_connection && !ctx.is_open(channel) {
                self.failed_lookups = 0;
                self.forget(ctx, network, ctx.blame(node, self.heard_at));
                network.wake_by(ctx, self.lookup_at);
            }
            return !self.is_connecting;
        }
        if ctx.now() < self.lookup_at {
            network.wake_by(ctx, self.lookup_at);
        } else if self.asked.is_none()
            && let Some(node) = network.least_loaded(ctx, MAX_IN_FLIGHT)
        {
            let request =
                Request::FindCoordinator { topic: OFFSETS_TOPIC, key: self.group.clone() };
            ctx.send(Lane::Consumer.to(node), request, network.settings.request_timeout);
            self.asked = Some(node);
        }
        false
    }

    /// Sends if the coordinator is connected, and otherwise does nothing.
    pub(super) fn send(
        &mut self,
        ctx: &mut Context,
        sent: Sent,
        request: GroupRequest,
        timeout: Millis,
    ) {
        let channel = self.node.map(|node| Lane::Coordinator.to(node));
        if let Some(channel) = channel.filter(|&channel| ctx.in_flight(channel).is_some()) {
            ctx.send(channel, Request::Group(Box::new(request)), timeout);
            self.sent.push_back(sent);
        }
    }

    pub(super) fn on_response(
        &mut self,
        ctx: &mut Context,
        network: &NetworkClient,
        response: Response,
    ) {
        match response {
            Response::FindCoordinator(node) => {
                (self.node, self.asked, self.heard_at) = (Some(node), None, ctx.now());
            }
            Response::Group(response) => {
                let (error, cause) = (response.result.as_ref().err().copied(), response.cause);
                self.answers.extend(self.sent.pop_front().map(|sent| (sent, *response)));
                if let Some(ErrorCode::NotCoordinator | ErrorCode::CoordinatorNotAvailable) = error
                {
                    self.forget(ctx, network, cause);
                } else {
                    (self.failed_lookups, self.heard_at) = (0, ctx.now());
                }
            }
            _ => {
                self.asked = None;
                self.forget(ctx, network, None);
            }
        }
    }

    pub(super) fn on_disconnected(
        &mut self,
        ctx: &mut Context,
        network: &NetworkClient,
        channel: Channel,
    ) {
        let is_noticed = self.watches_connection || self.is_connecting || !self.is_idle();
        let peer = match channel.lane {
            Lane::Coordinator => self.node.filter(|_| is_noticed),
            _ => self.asked,
        };
        if peer == Some(channel.node) {
            self.asked = None;
            self.forget(ctx, network, ctx.blame(channel.node, self.heard_at));
        }
    }

    /// Gives the coordinator up, and fails whatever it has not answered.
    pub(super) fn forget(&mut self, ctx: &mut Context, network: &NetworkClient, cause: Cause) {
        if let Some(node) = self.node.take() {
            ctx.close(Lane::Coordinator.to(node));
        }
        self.lookup_at = ctx.now() + network.retry_backoff(ctx, self.failed_lookups).max(1);
        self.failed_lookups = self.failed_lookups.saturating_add(1);
        for sent in self.sent.drain(..).chain([Sent::Lookup]) {
            let result = Err(ErrorCode::CoordinatorNotAvailable);
            self.answers.push_back((sent, GroupResponse { result, cause }));
        }
    }
}
