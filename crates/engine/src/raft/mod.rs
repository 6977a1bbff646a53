//! KRaft: the replicated metadata log. Controllers vote on it; brokers only observe.

mod auto_join;
mod election;
mod fetching;
mod leader;
mod membership;
mod notes;
mod peers;
mod retention;
mod role;
mod storage;

use std::rc::Rc;

pub use election::Refusal;
pub use leader::Leader;
pub use notes::{RaftNote, Resignation};
pub use retention::RECORD_BYTES;
pub use role::Role;
pub use storage::{RaftStorage, ReplicaKey, Snapshot, VoterSet};

use self::peers::Peers;
use crate::protocol::{ErrorCode, QuorumAnswer, QuorumRequest, QuorumResponse, Response};
use crate::server::ServerSpec;
use crate::sim::{Cause, Context, ReplyTo, Timer};
use crate::types::{Epoch, NodeId, Offset, Uuid};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RaftTimer {
    /// `controller.quorum.fetch.timeout.ms`
    Fetch,
    /// `controller.quorum.election.timeout.ms`
    Election,
    /// One and a half fetch timeouts, for a majority to fetch from the leader.
    CheckQuorum,
    BeginQuorumEpoch,
    AppendLinger,
    ParkedFetch,
    /// A backoff or a wait for a connection has ended.
    Peer(NodeId),
}

impl From<RaftTimer> for Timer {
    fn from(timer: RaftTimer) -> Self {
        Self::Raft(timer)
    }
}

/// One node's part in the quorum. Its epoch, vote and log are on its disk.
#[derive(Clone, Debug)]
pub struct RaftClient {
    spec: Rc<ServerSpec>,
    key: ReplicaKey,
    pub role: Role,
    pub high_watermark: Option<Offset>,
    peers: Peers,
    shutting_down: bool,
    /// Why the node is in this role.
    pub cause: Cause,
    /// A wrong cluster id is noted once.
    noted_wrong_cluster: bool,
}

impl RaftClient {
    pub fn start(spec: Rc<ServerSpec>, ctx: &mut Context) -> Self {
        let mut raft = Self {
            key: ReplicaKey { id: spec.id, directory: Some(ctx.disk.directory_id) },
            spec,
            role: Role::Unattached,
            high_watermark: None,
            peers: Peers::default(),
            shutting_down: false,
            cause: None,
            noted_wrong_cluster: false,
        };
        raft.restore_role(ctx);
        raft.send_due_requests(ctx);
        raft
    }

    /// The latest voters in this node's log, committed or not, or else the static ones.
    pub fn voters<'a>(&'a self, storage: &'a RaftStorage) -> &'a VoterSet {
        storage.latest_voters().map_or(&self.spec.static_voters, |(_, voters)| voters)
    }

    pub fn is_voter(&self, storage: &RaftStorage) -> bool {
        self.voters(storage).includes(self.key)
    }

    /// Whom this node takes for the active controller.
    pub fn leader_id(&self) -> Option<NodeId> {
        match self.role {
            Role::Leader(_) => Some(self.key.id),
            Role::Follower { leader, .. } => Some(leader),
            Role::Prospective { leader, .. } => leader,
            _ => None,
        }
    }

    /// The same, for this node's broker. In Kafka the broker starts most of a second after the Raft
    /// client, by when a leader that was only remembered from the disk has usually been corrected.
    pub fn confirmed_leader_id(&self) -> Option<NodeId> {
        self.high_watermark.and(self.leader_id())
    }

    pub fn leader(&self) -> Option<&Leader> {
        match &self.role {
            Role::Leader(leader) => Some(leader),
            _ => None,
        }
    }

    pub fn on_request(
        &mut self,
        ctx: &mut Context,
        from: ReplyTo,
        cluster_id: Uuid,
        request: QuorumRequest,
    ) {
        let answer = match request {
            _ if cluster_id != ctx.disk.cluster_id => {
                if let QuorumRequest::Vote { epoch, candidate, pre_vote, .. } = request {
                    let refusal = Err(Refusal::WrongCluster);
                    Self::observe_verdict(ctx, candidate.id, epoch, pre_vote, refusal);
                }
                return ctx.respond(from, ErrorCode::InconsistentClusterId.into());
            }
            QuorumRequest::Fetch(fetch) => return self.on_fetch(ctx, from, fetch),
            QuorumRequest::FetchSnapshot { epoch } => self.on_fetch_snapshot(ctx, epoch),
            QuorumRequest::Vote { epoch, candidate, voter, log_end, pre_vote } => {
                self.on_vote(ctx, epoch, candidate, voter, log_end, pre_vote)
            }
            QuorumRequest::BeginQuorumEpoch { epoch, leader, voter } => {
                self.on_begin_epoch(ctx, epoch, leader, voter)
            }
            QuorumRequest::EndQuorumEpoch { epoch, leader, preferred_successors, cause } => {
                self.on_end_epoch(ctx, epoch, leader, &preferred_successors, cause)
            }
        };
        self.answer(ctx, from, answer);
        self.send_due_requests(ctx);
    }

    fn answer(&self, ctx: &mut Context, to: ReplyTo, answer: Result<QuorumAnswer, ErrorCode>) {
        let response =
            QuorumResponse { epoch: ctx.disk.raft.epoch, leader: self.leader_id(), answer };
        ctx.respond(to, Response::Quorum(response));
    }

    pub fn on_response(&mut self, ctx: &mut Context, from: NodeId, response: Response) {
        if self.peers.take_answer(from) {
            match response {
                Response::Quorum(response) => self.handle_response(ctx, from, response),
                Response::Error(error) if error.code == ErrorCode::InconsistentClusterId => {
                    self.on_wrong_cluster(ctx, from)
                }
                // Whether it has joined the voters shows in the log that it fetches next.
                _ => {}
            }
        }
        self.send_due_requests(ctx);
    }

    fn on_wrong_cluster(&mut self, ctx: &mut Context, from: NodeId) {
        if !std::mem::replace(&mut self.noted_wrong_cluster, true) {
            ctx.note(RaftNote::WrongClusterId { peer: from }, &[ctx.blame(from, 0)]);
        }
        self.peers.back_off(ctx, from, self.spec.settings.quorum_retry_backoff);
    }

    fn handle_response(&mut self, ctx: &mut Context, from: NodeId, response: QuorumResponse) {
        let epoch = ctx.disk.raft.epoch;
        if response.epoch >= epoch && self.learn(ctx, response.epoch, response.leader) {
            return;
        }
        match response.answer {
            Ok(_) if response.epoch < epoch => {}
            Ok(QuorumAnswer::Vote { granted }) => self.count_vote(ctx, from, granted),
            Ok(QuorumAnswer::Acknowledged) => self.role.acknowledge(from),
            Ok(answer) => self.on_fetched(ctx, from, answer),
            Err(_) => {
                return self.peers.back_off(ctx, from, self.spec.settings.quorum_retry_backoff);
            }
        }
        self.peers.reset_backoff(from);
    }

    pub fn on_connected(&mut self, ctx: &mut Context) {
        self.send_due_requests(ctx);
    }

    pub fn on_disconnected(&mut self, ctx: &mut Context, peer: NodeId) {
        self.peers.back_off_after_disconnect(ctx, peer);
        self.send_due_requests(ctx);
    }

    pub fn on_timer(&mut self, ctx: &mut Context, timer: RaftTimer) {
        match timer {
            RaftTimer::Fetch => self.on_fetch_timeout(ctx),
            RaftTimer::Election => self.on_election_timeout(ctx),
            RaftTimer::CheckQuorum => self.on_check_quorum_timeout(ctx),
            RaftTimer::BeginQuorumEpoch => self.announce_to_silent_voters(ctx),
            RaftTimer::AppendLinger => self.write_accumulated(ctx),
            RaftTimer::ParkedFetch => self.answer_parked_fetches(ctx),
            RaftTimer::Peer(peer) => self.peers.on_timer(ctx, peer),
        }
        self.send_due_requests(ctx);
    }

    /// A leader hands over before it goes.
    pub fn begin_shutdown(&mut self, ctx: &mut Context) {
        self.shutting_down = true;
        if self.leader().is_some() {
            let stop = ctx.blame_self(ctx.now());
            self.resign(ctx, Resignation::ShuttingDown, stop);
            self.send_due_requests(ctx);
        }
    }

    /// Whether the quorum has no more need of a node that is shutting down.
    pub fn has_shut_down(&self, storage: &RaftStorage) -> bool {
        let alone = self.voters(storage).len() == 1;
        self.shutting_down && (alone || !self.is_voter(storage) || self.leader_id().is_some())
    }

    /// Refuses a request from an earlier epoch.
    fn check_not_stale(ctx: &Context, epoch: Epoch) -> Result<(), ErrorCode> {
        if epoch < ctx.disk.raft.epoch { Err(ErrorCode::FencedLeaderEpoch) } else { Ok(()) }
    }
}
