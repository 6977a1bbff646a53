//! Which request each role owes to which peer, one at a time, with backoff.

use super::{RaftClient, RaftTimer, Role};
use crate::collections::SortedMap;
use crate::protocol::{QuorumFetch, QuorumRequest, Request};
use crate::sim::{Context, Lane};
use crate::types::{Millis, NodeId};

/// The Raft network client's fixed reconnect backoff, and its limit.
const RECONNECT_BACKOFF_MS: (Millis, Millis) = (50, 500);
/// Kafka asks a peer that knows no leader again at once. Pausing keeps a leaderless cluster cheap.
const FRUITLESS_BACKOFF_MAX_MS: Millis = 160;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Status {
    #[default]
    Free,
    /// A request waits for the connection.
    Connecting,
    AwaitingAnswer,
    BackingOff,
}

#[derive(Clone, Copy, Debug, Default)]
struct Peer {
    status: Status,
    failures: u32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Peers(SortedMap<NodeId, Peer>);

impl Peers {
    fn status(&self, peer: NodeId) -> Status {
        self.0.get(&peer).map_or(Status::Free, |peer| peer.status)
    }

    fn find(&self, status: Status) -> Option<NodeId> {
        self.0.iter().find(|(_, peer)| peer.status == status).map(|(&id, _)| id)
    }

    /// A new role ignores the answers to its predecessor's requests.
    pub fn forget_requests(&mut self) {
        self.0.values_mut().for_each(|peer| peer.status = Status::Free);
    }

    /// Whether the answer that just came is one that this role asked for.
    pub fn take_answer(&mut self, from: NodeId) -> bool {
        let awaited = self.0.get_mut(&from).filter(|peer| peer.status == Status::AwaitingAnswer);
        awaited.map(|peer| peer.status = Status::Free).is_some()
    }

    pub fn reset_backoff(&mut self, peer: NodeId) {
        self.0.get_or_default(peer).failures = 0;
    }

    pub fn back_off(&mut self, ctx: &mut Context, peer: NodeId, base: Millis) {
        self.back_off_within(ctx, peer, (base, FRUITLESS_BACKOFF_MAX_MS.max(base)));
    }

    pub fn back_off_after_disconnect(&mut self, ctx: &mut Context, peer: NodeId) {
        self.back_off_within(ctx, peer, RECONNECT_BACKOFF_MS);
    }

    fn back_off_within(&mut self, ctx: &mut Context, id: NodeId, (base, max): (Millis, Millis)) {
        let peer = self.0.get_or_default(id);
        let delay = ctx.random.backoff(base, max, peer.failures);
        *peer = Peer { status: Status::BackingOff, failures: peer.failures.saturating_add(1) };
        ctx.set_timer(RaftTimer::Peer(id), delay);
    }

    pub fn on_timer(&mut self, ctx: &mut Context, id: NodeId) {
        match self.status(id) {
            Status::Connecting => self.back_off_after_disconnect(ctx, id),
            Status::BackingOff => self.0.get_or_default(id).status = Status::Free,
            _ => {}
        }
    }
}

impl RaftClient {
    pub(super) fn send_due_requests(&mut self, ctx: &mut Context) {
        let (epoch, me, log_end) = (ctx.disk.raft.epoch, self.key, ctx.disk.raft.log_end());
        match &self.role {
            Role::Unattached | Role::Follower { .. } => return self.send_fetch(ctx),
            Role::Leader(leader) if leader.unannounced.is_empty() => return,
            _ => {}
        }
        for &voter in self.voters(&ctx.disk.raft).clone().iter() {
            let request = match &self.role {
                Role::Prospective { ballots, .. } | Role::Candidate { ballots }
                    if !ballots.contains_key(&voter.id) =>
                {
                    let pre_vote = matches!(self.role, Role::Prospective { .. });
                    QuorumRequest::Vote { epoch, candidate: me, voter, log_end, pre_vote }
                }
                Role::Leader(leader) if leader.unannounced.contains(&voter.id) => {
                    QuorumRequest::BeginQuorumEpoch { epoch, leader: me.id, voter }
                }
                Role::Resigned { unacknowledged, preferred_successors }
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

    /// Fetches from the leader, or while it is out of reach from any seed, which may know a newer one.
    fn send_fetch(&mut self, ctx: &mut Context) {
        if self.peers.find(Status::AwaitingAnswer).is_some() {
            return;
        }
        let usable =
            |id: &NodeId| *id != self.key.id && self.peers.status(*id) != Status::BackingOff;
        let Some(peer) =
            self.peers.find(Status::Connecting).or(self.leader_id().filter(usable)).or_else(|| {
                let seeds: Vec<NodeId> =
                    ctx.bootstrap_controllers().iter().copied().filter(usable).collect();
                ctx.random.pick(&seeds).copied()
            })
        else {
            return;
        };
        if let Some(request) = self.request_to_join(ctx, peer) {
            return self.ask_to_join(ctx, peer, request);
        }
        let (epoch, log_end) = (ctx.disk.raft.epoch, ctx.disk.raft.log_end());
        let request = match self.role {
            Role::Follower { leader, needs_snapshot: true, .. } if leader == peer => {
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

    /// Returns whether the request has left.
    pub(super) fn try_send(&mut self, ctx: &mut Context, to: NodeId, request: Request) -> bool {
        let timeout = self.spec.settings.quorum_request_timeout;
        let peer = self.peers.0.get_or_default(to);
        if matches!(peer.status, Status::AwaitingAnswer | Status::BackingOff) {
            return false;
        }
        if ctx.make_idle(Lane::Raft.to(to), timeout) {
            peer.status = Status::AwaitingAnswer;
            ctx.send(Lane::Raft.to(to), request, timeout);
        } else if peer.status == Status::Free {
            peer.status = Status::Connecting;
            ctx.set_timer(RaftTimer::Peer(to), timeout);
        }
        peer.status == Status::AwaitingAnswer
    }
}
