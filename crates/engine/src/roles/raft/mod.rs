//! KRaft: the Raft quorum that elects the active controller and replicates the metadata log.
//!
//! All of a cluster's metadata is one log, `__cluster_metadata`. The controllers are its *voters*.
//! They elect a leader, which becomes the active controller, and a record is committed once a
//! majority of them hold it. Brokers are *observers*: they copy the log, and have no vote. Each
//! election begins a new *epoch*, Raft's term, and an epoch has at most one leader.
//!
//! Unlike in the Raft paper, the leader pushes no records. Followers fetch, as the replicas of any
//! partition do. A fetch tells the leader how much the follower holds, and its response tells the
//! follower that the leader is alive.
//!
//! # States
//!
//! | [`QuorumRole`] | The node | Moves on to |
//! |---|---|---|
//! | Unattached | Knows no leader | Prospective, if a voter, at its election timeout |
//! | Follower | Fetches from the leader | Prospective, if a voter, at its fetch timeout |
//! | Prospective | Asks for pre-votes | Candidate with a majority, or else back |
//! | Candidate | Asks for votes in a new epoch | Leader with a majority, or else Prospective |
//! | Leader | Appends and commits | Resigned, if cut off, stopped or removed |
//! | Resigned | Asks the voters to replace it | Unattached in the next epoch |
//!
//! In any role, a node that hears of a later epoch becomes a Follower or Unattached in it.
//!
//! # Messages
//!
//! | Request | Says |
//! |---|---|
//! | Vote | Elect me, or as a pre-vote, would you? My log ends here |
//! | BeginQuorumEpoch | I have won: fetch from me |
//! | EndQuorumEpoch | I resign, and these voters are best placed to follow me |
//! | Fetch | My log ends here: send me what comes next |
//! | FetchSnapshot | You no longer have the records that I need: send me your snapshot |
//!
//! When the leader dies, its followers wait for `controller.quorum.fetch.timeout.ms` (2 s) and ask
//! for pre-votes. One that gets a majority raises the epoch and asks for votes. A voter gives one
//! vote in an epoch, and never to a log that is behind its own, so the winner holds every committed
//! record. A split vote is tried again after a random 1 to 2 s. A leader that no majority has
//! fetched from for 1.5 fetch timeouts resigns.
//!
//! # Files
//!
//! `role.rs` has the roles and the moves between them, and `election.rs` the voting. `leader.rs`
//! and `fetching.rs` are the two sides of replication. `peers.rs` sends the requests.
//! `membership.rs` and `auto_join.rs` change the set of voters.
//!
//! # In Kafka
//!
//! `KafkaRaftClient`, and `QuorumState` with a class for each role, such as `LeaderState`. The
//! protocol is KIP-595, with snapshots from KIP-630, changes of voters from KIP-853 and pre-votes
//! from KIP-996.
//!
//! # Where it departs
//!
//! - A fetch response has no size limit, and a snapshot comes in one piece.
//! - A fetch that finds no leader backs off for up to 160 ms. Kafka asks again at once.
//! - A Resigned node names no leader in its answers. In Kafka it names itself.
//! - `controller.quorum.bootstrap.servers` acts like a DNS name for every controller.
//! - Nodes have no addresses, so there is no UpdateRaftVoter. Adding a voter checks that it has
//!   fetched recently, instead of asking for its API versions.
//! - A replica counts as caught up only when it fetches from the leader's very end. Kafka also
//!   counts reaching what was the end at the replica's previous fetch.

mod auto_join;
mod election;
mod fetching;
mod leader;
mod membership;
mod peers;
mod role;

use std::rc::Rc;

pub use leader::LeaderState;
pub use role::QuorumRole;

use self::peers::Peers;
use crate::channels::ReplyTo;
use crate::errors::ErrorCode;
use crate::ids::{Cause, LeaderEpoch, NodeId, Offset, Uuid};
use crate::kernel::{Context, RaftStorage};
use crate::metadata::{ReplicaKey, VoterSet};
use crate::notes::{QuorumState, RaftNote, Resignation};
use crate::observations::VoteRefusal;
use crate::protocol::{QuorumAnswer, QuorumRequest, QuorumResponse, Response};
use crate::specs::ServerSpec;
use crate::timers::RaftTimer;

/// One node's part in the quorum, as voter or observer. Its epoch, vote and log must survive a
/// restart, so they are on its disk, in `RaftStorage`.
#[derive(Clone, Debug, Hash)]
pub struct RaftClient {
    spec: Rc<ServerSpec>,
    /// This node's id and directory id, which together name a voter (KIP-853).
    key: ReplicaKey,
    pub role: QuorumRole,
    /// The records below this offset are committed. `None` after a start, and on a new leader,
    /// until the node learns it.
    pub(crate) high_watermark: Option<Offset>,
    peers: Peers,
    /// The state that its last transition led to. None until the first.
    last_state: Option<QuorumState>,
    shutting_down: bool,
    /// Why the node is in this role.
    pub cause: Cause,
    /// Whether a peer's refusal of this node's cluster id has been noted, which is done only once.
    noted_wrong_cluster: bool,
}

impl RaftClient {
    pub(crate) fn start(spec: Rc<ServerSpec>, ctx: &mut Context) -> Self {
        let mut raft = Self {
            key: ReplicaKey { id: spec.id, directory: Some(ctx.disk.directory_id) },
            spec,
            role: QuorumRole::Unattached,
            high_watermark: None,
            peers: Peers::default(),
            last_state: None,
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

    /// The node that this one believes to be the quorum's leader, and so the active controller.
    pub(crate) fn leader_id(&self) -> Option<NodeId> {
        match self.role {
            QuorumRole::Leader(_) => Some(self.key.id),
            QuorumRole::Follower { leader, .. } => Some(leader),
            QuorumRole::Prospective { leader, .. } => leader,
            _ => None,
        }
    }

    /// The leader that this node's broker is told of: none until the high watermark is known. In
    /// Kafka the broker starts most of a second after the Raft client, by when a leader that was
    /// only remembered from the disk has usually been corrected.
    pub(crate) fn confirmed_leader_id(&self) -> Option<NodeId> {
        self.high_watermark.and(self.leader_id())
    }

    /// The leader's state, if this node leads.
    pub fn leader(&self) -> Option<&LeaderState> {
        match &self.role {
            QuorumRole::Leader(leader) => Some(leader),
            _ => None,
        }
    }

    pub(crate) fn on_request(
        &mut self,
        ctx: &mut Context,
        from: ReplyTo,
        cluster_id: Uuid,
        request: QuorumRequest,
    ) {
        let answer = match request {
            _ if cluster_id != ctx.disk.cluster_id => {
                if let QuorumRequest::Vote { epoch, candidate, pre_vote, .. } = request {
                    let refusal = Err(VoteRefusal::WrongCluster);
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

    /// Responds to a request. Every answer carries this node's epoch and leader, which is how a
    /// stale peer finds out about an election.
    fn answer(&self, ctx: &mut Context, to: ReplyTo, answer: Result<QuorumAnswer, ErrorCode>) {
        let response =
            QuorumResponse { epoch: ctx.disk.raft.epoch, leader: self.leader_id(), answer };
        ctx.respond(to, Response::Quorum(response));
    }

    pub(crate) fn on_response(&mut self, ctx: &mut Context, from: NodeId, response: Response) {
        if self.peers.take_answer(from) {
            match response {
                Response::Quorum(response) => self.handle_response(ctx, from, response),
                Response::Error(error) if error.code == ErrorCode::InconsistentClusterId => {
                    self.on_wrong_cluster(ctx, from)
                }
                // This answers a request to join the voters. The outcome shows in the log that this
                // node fetches next.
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
        if response.epoch >= epoch && self.maybe_transition(ctx, response.epoch, response.leader) {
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

    pub(crate) fn on_connected(&mut self, ctx: &mut Context) {
        self.send_due_requests(ctx);
    }

    pub(crate) fn on_disconnected(&mut self, ctx: &mut Context, peer: NodeId) {
        self.peers.back_off_after_disconnect(ctx, peer);
        self.send_due_requests(ctx);
    }

    pub(crate) fn on_timer(&mut self, ctx: &mut Context, timer: RaftTimer) {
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

    /// Starts a graceful stop. A leader resigns, so that the other voters elect a successor without
    /// waiting for their fetch timeout.
    pub(crate) fn begin_shutdown(&mut self, ctx: &mut Context) {
        self.shutting_down = true;
        if self.leader().is_some() {
            let stop = ctx.blame_self(ctx.now());
            self.resign(ctx, Resignation::ShuttingDown, stop);
            self.send_due_requests(ctx);
        }
    }

    /// Whether a node that is shutting down may exit. A voter among others stays until it knows of
    /// a leader, because the election may need its vote.
    pub(crate) fn has_shut_down(&self, storage: &RaftStorage) -> bool {
        let alone = self.voters(storage).len() == 1;
        self.shutting_down && (alone || !self.is_voter(storage) || self.leader_id().is_some())
    }

    /// Refuses a request from an earlier epoch.
    fn check_not_stale(ctx: &Context, epoch: LeaderEpoch) -> Result<(), ErrorCode> {
        if epoch < ctx.disk.raft.epoch { Err(ErrorCode::FencedLeaderEpoch) } else { Ok(()) }
    }
}
