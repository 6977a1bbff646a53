//! Sends the requests that each role calls for: one at a time to each peer, with backoff.

use super::{QuorumRole, RaftClient};
use crate::channels::Lane;
use crate::collections::SortedMap;
use crate::ids::NodeId;
use crate::kernel::Context;
use crate::protocol::{QuorumFetch, QuorumRequest, Request};
use crate::time::Millis;
use crate::timers::RaftTimer;

/// The Raft network client's fixed reconnect backoff, and its limit.
const RECONNECT_BACKOFF_MS: (Millis, Millis) = (50, 500);
/// The limit of the backoff after an error response. Kafka asks a peer that knows no leader again
/// at once. The model waits, so that a cluster without a leader is cheap to simulate.
const ERROR_BACKOFF_MAX_MS: Millis = 160;

/// Whether a request can be sent to a peer now, and if not, what it waits for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum PeerStatus {
    #[default]
    Free,
    /// A request waits for the connection.
    Connecting,
    AwaitingAnswer,
    BackingOff,
}

#[derive(Clone, Copy, Debug, Default, Hash)]
struct Peer {
    status: PeerStatus,
    /// Failures in a row, which lengthen the backoff.
    failures: u32,
}

/// The state of this node's requests to each other node, like Kafka's `RequestManager`.
#[derive(Clone, Debug, Default, Hash)]
pub(super) struct Peers(SortedMap<NodeId, Peer>);

impl Peers {
    fn status(&self, peer: NodeId) -> PeerStatus {
        self.0.get(&peer).map_or(PeerStatus::Free, |peer| peer.status)
    }

    fn find(&self, status: PeerStatus) -> Option<NodeId> {
        self.0.iter().find(|(_, peer)| peer.status == status).map(|(&id, _)| id)
    }

    /// Called on a change of role, so that the new role ignores answers to the old one's requests.
    pub(super) fn forget_requests(&mut self) {
        self.0.values_mut().for_each(|peer| peer.status = PeerStatus::Free);
    }

    /// Frees the peer for the next request. Returns whether the current role was awaiting this
    /// answer.
    pub(super) fn take_answer(&mut self, from: NodeId) -> bool {
        let awaited =
            self.0.get_mut(&from).filter(|peer| peer.status == PeerStatus::AwaitingAnswer);
        awaited.map(|peer| peer.status = PeerStatus::Free).is_some()
    }

    pub(super) fn reset_backoff(&mut self, peer: NodeId) {
        self.0.get_or_default(peer).failures = 0;
    }

    pub(super) fn back_off(&mut self, ctx: &mut Context, peer: NodeId, base: Millis) {
        self.back_off_within(ctx, peer, (base, ERROR_BACKOFF_MAX_MS.max(base)));
    }

    pub(super) fn back_off_after_disconnect(&mut self, ctx: &mut Context, peer: NodeId) {
        self.back_off_within(ctx, peer, RECONNECT_BACKOFF_MS);
    }

    fn back_off_within(&mut self, ctx: &mut Context, id: NodeId, (base, max): (Millis, Millis)) {
        let peer = self.0.get_or_default(id);
        let delay = ctx.random.backoff(base, max, peer.failures);
        *peer = Peer { status: PeerStatus::BackingOff, failures: peer.failures.saturating_add(1) };
        ctx.set_timer(RaftTimer::Peer(id), delay);
    }

    /// Ends a backoff, or starts one if the connection has taken too long to become ready.
    pub(super) fn on_timer(&mut self, ctx: &mut Context, id: NodeId) {
        match self.status(id) {
            PeerStatus::Connecting => self.back_off_after_disconnect(ctx, id),
            PeerStatus::BackingOff => self.0.get_or_default(id).status = PeerStatus::Free,
            _ => {}
        }
    }
}

impl RaftClient {
    /// Sends whatever the current role has yet to send. No request is queued: this runs again after
    /// each input, which is also how a failed request is retried.
    pub(super) fn send_due_requests(&mut self, ctx: &mut Context) {
        let (epoch, me, log_end) = (ctx.disk.raft.epoch, self.key, ctx.disk.raft.log_end());
        match &self.role {
            QuorumRole::Unattached | QuorumRole::Follower { .. } => return self.send_fetch(ctx),
            QuorumRole::Leader(leader) if leader.unannounced.is_empty() => return,
            _ => {}
        }
        for &voter in self.voters(&ctx.disk.raft).clone().iter() {
            let request = match &self.role {
                QuorumRole::Prospective { ballots, .. } | QuorumRole::Candidate { ballots }
                    if !ballots.contains_key(&voter.id) =>
                {
                    let pre_vote = matches!(self.role, QuorumRole::Prospective { .. });
                    QuorumRequest::Vote { epoch, candidate: me, voter, log_end, pre_vote }
                }
                QuorumRole::Leader(leader) if leader.unannounced.contains(&voter.id) => {
                    QuorumRequest::BeginQuorumEpoch { epoch, leader: me.id, voter }
                }
                QuorumRole::Resigned { unacknowledged, preferred_successors }
                    if unacknowledged.contains(&voter.id) =>
                {
                    let preferred_successors = preferred_successors.clone();
                    QuorumRequest::EndQuorumEpoch {
                        epoch,
                        leader: me.id,
                        preferred_successors,
                        cause: self.cause,
                    }
                }
                _ => continue,
            };
            self.try_send(
                ctx,
                voter.id,
                Request::Quorum { cluster_id: ctx.disk.cluster_id, request },
            );
        }
    }

    /// Fetches from the leader. If there is none, or it is out of reach, fetches from a random
    /// bootstrap server, whose answer may name a newer leader.
    fn send_fetch(&mut self, ctx: &mut Context) {
        if self.peers.find(PeerStatus::AwaitingAnswer).is_some() {
            return;
        }
        let usable =
            |id: &NodeId| *id != self.key.id && self.peers.status(*id) != PeerStatus::BackingOff;
        let Some(peer) =
            self.peers.find(PeerStatus::Connecting).or(self.leader_id().filter(usable)).or_else(
                || {
                    let seeds: Vec<NodeId> =
                        ctx.bootstrap_controllers().iter().copied().filter(usable).collect();
                    ctx.random.pick(&seeds).copied()
                },
            )
        else {
            return;
        };
        if let Some(request) = self.request_to_join(ctx, peer) {
            return self.ask_to_join(ctx, peer, request);
        }
        let (epoch, log_end) = (ctx.disk.raft.epoch, ctx.disk.raft.log_end());
        let request = match self.role {
            QuorumRole::Follower { leader, needs_snapshot: true, .. } if leader == peer => {
                QuorumRequest::FetchSnapshot { epoch }
            }
            _ => QuorumRequest::Fetch(QuorumFetch {
                epoch,
                replica: self.key,
                log_end,
                high_watermark: self.high_watermark,
            }),
        };
        self.try_send(ctx, peer, Request::Quorum { cluster_id: ctx.disk.cluster_id, request });
    }

    /// Sends the request if the peer is free and connected, and connects if need be. Returns
    /// whether the request was sent.
    pub(super) fn try_send(&mut self, ctx: &mut Context, to: NodeId, request: Request) -> bool {
        let timeout = self.spec.settings.quorum_request_timeout;
        let peer = self.peers.0.get_or_default(to);
        if matches!(peer.status, PeerStatus::AwaitingAnswer | PeerStatus::BackingOff) {
            return false;
        }
        if ctx.is_ready_or_connect(Lane::Raft.to(to), timeout) {
            peer.status = PeerStatus::AwaitingAnswer;
            ctx.send(Lane::Raft.to(to), request, timeout);
        } else if peer.status == PeerStatus::Free {
            peer.status = PeerStatus::Connecting;
            ctx.set_timer(RaftTimer::Peer(to), timeout);
        }
        peer.status == PeerStatus::AwaitingAnswer
    }
}
