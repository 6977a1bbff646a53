//! Finds the group's coordinator, and pairs its answers with what was asked.

use std::collections::VecDeque;

use super::MAX_IN_FLIGHT;
use crate::channels::{Channel, Lane};
use crate::errors::ErrorCode;
use crate::ids::{Cause, GroupEpoch, NodeId, OFFSETS_TOPIC, Text};
use crate::kernel::{Context, Repeat};
use crate::notes::{ClientLine, CoordinatorLoss};
use crate::protocol::{GroupRequest, GroupResponse, Request, Response};
use crate::roles::client::NetworkClient;
use crate::time::Millis;

/// What a request to the coordinator asked, so that its answer reaches the right handler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum SentCall {
    /// Stands for no request. Its failure reports that the coordinator was not found, or was lost.
    Lookup,
    Join,
    Sync,
    /// Holds the generation that the heartbeat was sent in, so that a stale error can be ignored.
    Heartbeat(GroupEpoch),
    Leave,
    /// Holds the commit's number.
    Commit(u32),
    OffsetFetch,
}

/// The connection to the group's coordinator. As in Kafka it is separate from the one for fetches,
/// so that a heartbeat never waits behind a fetch that the broker is holding.
#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct CoordinatorLink {
    group: Text,
    /// The broker that the consumer believes is the coordinator.
    pub(crate) node: Option<NodeId>,
    /// The classic consumer watches its connection. The others find out that their coordinator is
    /// gone only when a request to it fails (`CoordinatorRequestManager`).
    watches_connection: bool,
    /// Whether a request waits for the connection to be made.
    is_connecting: bool,
    /// The broker that has a FindCoordinator in flight.
    asked: Option<NodeId>,
    lookup_at: Millis,
    failed_lookups: u32,
    /// When the coordinator was found, or last answered.
    pub(super) heard_at: Millis,
    /// The unanswered requests, oldest first.
    sent: VecDeque<SentCall>,
    /// Answers and failures that the consumer has yet to handle.
    pub(super) answers: VecDeque<(SentCall, GroupResponse)>,
}

impl CoordinatorLink {
    pub(super) fn new(group: Text, watches_connection: bool) -> Self {
        Self { group, watches_connection, ..Self::default() }
    }

    pub(super) fn is_idle(&self) -> bool {
        self.sent.is_empty()
    }

    pub(super) fn awaits(&self, sent: SentCall) -> bool {
        self.sent.contains(&sent)
    }

    pub(super) fn awaits_heartbeat(&self) -> bool {
        self.sent.iter().any(|sent| matches!(sent, SentCall::Heartbeat(_)))
    }

    /// Whether a request can go now. If not, this looks the coordinator up or connects to it.
    pub(super) fn is_ready(&mut self, ctx: &mut Context, network: &mut NetworkClient) -> bool {
        if let Some(node) = self.node {
            let channel = Lane::Coordinator.to(node);
            self.is_connecting = network.ready(ctx, channel).is_none();
            // A coordinator in its reconnect backoff counts as unknown
            // (`AbstractCoordinator.checkAndGetCoordinator`), and the next poll looks for it again.
            if self.watches_connection && !ctx.is_open(channel) {
                self.failed_lookups = 0;
                let cause = ctx.blame(node, self.heard_at);
                self.mark_unknown(ctx, network, CoordinatorLoss::Disconnected, cause);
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
        sent: SentCall,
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
                if let Some(
                    error @ (ErrorCode::NotCoordinator | ErrorCode::CoordinatorNotAvailable),
                ) = error
                {
                    self.mark_unknown(ctx, network, CoordinatorLoss::Refused(error), cause);
                } else {
                    (self.failed_lookups, self.heard_at) = (0, ctx.now());
                }
            }
            _ => {
                self.asked = None;
                let loss = CoordinatorLoss::Refused(ErrorCode::CoordinatorNotAvailable);
                self.mark_unknown(ctx, network, loss, None);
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
            let cause = ctx.blame(channel.node, self.heard_at);
            self.mark_unknown(ctx, network, CoordinatorLoss::Disconnected, cause);
        }
    }

    /// Gives the coordinator up, and fails the requests that it has not answered
    /// (`markCoordinatorUnknown`).
    pub(super) fn mark_unknown(
        &mut self,
        ctx: &mut Context,
        network: &NetworkClient,
        loss: CoordinatorLoss,
        cause: Cause,
    ) {
        if let Some(node) = self.node.take() {
            ctx.close(Lane::Coordinator.to(node));
            if self.watches_connection && ctx.is_first(Repeat::CoordinatorLost(node), cause) {
                network.log(ctx, ClientLine::CoordinatorLost(node, loss), cause);
            }
        }
        self.lookup_at = ctx.now() + network.retry_backoff(ctx, self.failed_lookups).max(1);
        self.failed_lookups = self.failed_lookups.saturating_add(1);
        for sent in self.sent.drain(..).chain([SentCall::Lookup]) {
            let result = Err(ErrorCode::CoordinatorNotAvailable);
            self.answers.push_back((sent, GroupResponse { result, cause }));
        }
    }
}
