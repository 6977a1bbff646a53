//! The roles that a node can have in the quorum, and every move between them.

use super::{LeaderState, RaftClient};
use crate::collections::SortedMap;
use crate::errors::ErrorCode;
use crate::ids::{Cause, LeaderEpoch, NodeId};
use crate::kernel::{Context, Repeat};
use crate::notes::{Logged, QuorumLine, QuorumState, RaftNote, Resignation};
use crate::observations::{ElectionObservation, Observation};
use crate::time::Millis;
use crate::timers::RaftTimer;

/// Each voter that has answered, and whether it said yes.
pub(super) type Ballots = SortedMap<NodeId, bool>;

/// What a node is doing in its current epoch. These are the states of Kafka's `QuorumState`.
#[derive(Clone, Debug, Hash)]
pub enum QuorumRole {
    /// Knows no leader in its epoch.
    Unattached,
    /// Fetches from the leader, as a voter or as an observer.
    Follower {
        leader: NodeId,
        /// When the leader last answered a fetch. Once it has, this node refuses pre-votes.
        fetched_at: Option<Millis>,
        /// The leader has said that this node must fetch its snapshot before any more records.
        needs_snapshot: bool,
        /// When an observer with auto-join may next ask to be a voter.
        joins_at: Millis,
    },
    /// Asks for pre-votes without raising its epoch (KIP-996). So a node that was cut off does not
    /// come back with a later epoch, which would depose a healthy leader.
    Prospective { leader: Option<NodeId>, ballots: Ballots },
    /// Has raised the epoch and voted for itself, and asks the others for their votes.
    Candidate { ballots: Ballots },
    /// Has won this epoch's election.
    Leader(Box<LeaderState>),
    /// Led this epoch and has stepped down. It asks the other voters to elect a successor.
    Resigned {
        /// The voters that have yet to answer its EndQuorumEpoch.
        unacknowledged: Vec<NodeId>,
        /// The other voters, longest log first.
        preferred_successors: Vec<NodeId>,
    },
}

impl QuorumRole {
    fn state(&self) -> QuorumState {
        match self {
            Self::Unattached => QuorumState::Unattached,
            Self::Follower { .. } => QuorumState::Follower,
            Self::Prospective { .. } => QuorumState::Prospective,
            Self::Candidate { .. } => QuorumState::Candidate,
            Self::Leader(_) => QuorumState::Leader,
            Self::Resigned { .. } => QuorumState::Resigned,
        }
    }

    /// Whether it is asking for pre-votes or votes.
    pub(super) fn is_seeking_votes(&self) -> bool {
        matches!(self, Self::Prospective { .. } | Self::Candidate { .. })
    }

    /// Records that `voter` knows of this epoch's beginning or end, and need not be told again.
    pub(super) fn acknowledge(&mut self, voter: NodeId) {
        match self {
            Self::Leader(leader) => leader.unannounced.retain(|&id| id != voter),
            Self::Resigned { unacknowledged, .. } => unacknowledged.retain(|&id| id != voter),
            _ => {}
        }
    }
}

impl RaftClient {
    /// Picks the role to start in from what the disk remembers. A sole voter elects itself at once.
    /// A former leader starts as Resigned, because it must never lead the same epoch twice.
    pub(super) fn restore_role(&mut self, ctx: &mut Context) {
        let storage = &ctx.disk.raft;
        let (epoch, leader, voted_for) = (storage.epoch, storage.leader, storage.voted_for);
        match leader {
            _ if self.is_voter(storage) && self.voters(storage).len() == 1 => {
                // Kafka passes through two more states on its way, with nobody to wait for.
                let first = leader.map_or(QuorumState::Unattached, |_| QuorumState::Resigned);
                self.log_transition(ctx, first);
                self.log_transition(ctx, QuorumState::Prospective);
                self.become_candidate(ctx)
            }
            Some(leader) if leader == self.key.id => {
                self.transition_to(
                    ctx,
                    QuorumRole::Resigned {
                        unacknowledged: Vec::new(),
                        preferred_successors: Vec::new(),
                    },
                );
            }
            Some(leader) => self.become_follower(ctx, epoch, leader),
            None if voted_for == Some(self.key) => {
                self.transition_to(ctx, QuorumRole::Candidate { ballots: self.own_ballot() })
            }
            None => self.become_unattached(ctx, epoch),
        }
    }

    /// Moves to the epoch and leader that a message told of, if they are news to this node. Returns
    /// whether that changed its role.
    pub(super) fn maybe_transition(
        &mut self,
        ctx: &mut Context,
        epoch: LeaderEpoch,
        leader: Option<NodeId>,
    ) -> bool {
        let is_newer = epoch > ctx.disk.raft.epoch;
        match leader.filter(|&leader| leader != self.key.id) {
            Some(leader) if is_newer || ctx.disk.raft.leader.is_none() => {
                ctx.note(RaftNote::BecameFollower { epoch, leader }, &[]);
                self.become_follower(ctx, epoch, leader);
            }
            None if is_newer => self.become_unattached(ctx, epoch),
            _ => return false,
        }
        true
    }

    pub(super) fn become_unattached(&mut self, ctx: &mut Context, epoch: LeaderEpoch) {
        // A running election timer carries over. Otherwise a candidate with a stale log, which can
        // never win, could keep this node from standing by raising the epoch again and again.
        let running = ctx.timer(RaftTimer::Election);
        Self::store_epoch(ctx, epoch, None);
        self.transition_to(ctx, QuorumRole::Unattached);
        if let Some(election) = running {
            ctx.set_timer(RaftTimer::Election, election.until.saturating_sub(ctx.now()));
        }
    }

    pub(super) fn become_follower(
        &mut self,
        ctx: &mut Context,
        epoch: LeaderEpoch,
        leader: NodeId,
    ) {
        Self::store_epoch(ctx, epoch, Some(leader));
        let joins_at = ctx.now() + self.spec.settings.fetch_timeout;
        self.transition_to(
            ctx,
            QuorumRole::Follower { leader, fetched_at: None, needs_snapshot: false, joins_at },
        );
    }

    pub(super) fn become_prospective(&mut self, ctx: &mut Context) {
        self.transition_to(
            ctx,
            QuorumRole::Prospective { leader: self.leader_id(), ballots: self.own_ballot() },
        );
        self.count_vote(ctx, self.key.id, true);
    }

    pub(super) fn become_candidate(&mut self, ctx: &mut Context) {
        let epoch = ctx.disk.raft.epoch.next();
        Self::store_epoch(ctx, epoch, None);
        ctx.disk.raft.voted_for = Some(self.key);
        ctx.observe(Observation::Voted { epoch, candidate: self.key.id });
        self.cause = ctx.note(RaftNote::BecameCandidate { epoch }, &[self.cause]);
        self.transition_to(ctx, QuorumRole::Candidate { ballots: self.own_ballot() });
        self.count_vote(ctx, self.key.id, true);
    }

    pub(super) fn become_leader(&mut self, ctx: &mut Context, votes: Vec<NodeId>) {
        let epoch = ctx.disk.raft.epoch;
        Self::store_epoch(ctx, epoch, Some(self.key.id));
        ctx.observe(Observation::QuorumLeaderElected { epoch });
        self.cause = ctx.note(RaftNote::BecameLeader { epoch, votes }, &[self.cause]);
        self.high_watermark = None;
        let leader =
            LeaderState::new(ctx.now(), ctx.disk.raft.log.end_offset(), self.other_voters(ctx));
        self.transition_to(ctx, QuorumRole::Leader(Box::new(leader)));
        self.begin_epoch(ctx);
    }

    pub(super) fn resign(&mut self, ctx: &mut Context, reason: Resignation, cause: Cause) {
        let Some(leader) = self.leader() else { return };
        let preferred_successors = leader.most_caught_up_first(&self.other_voters(ctx));
        self.cause = ctx.note(RaftNote::Resigned { epoch: ctx.disk.raft.epoch, reason }, &[cause]);
        self.transition_to(
            ctx,
            QuorumRole::Resigned {
                unacknowledged: preferred_successors.clone(),
                preferred_successors,
            },
        );
    }

    pub(super) fn other_voters(&self, ctx: &Context) -> Vec<NodeId> {
        self.voters(&ctx.disk.raft)
            .iter()
            .map(|voter| voter.id)
            .filter(|&id| id != self.key.id)
            .collect()
    }

    fn own_ballot(&self) -> Ballots {
        [(self.key.id, true)].into_iter().collect()
    }

    /// Writes the epoch and its leader to the disk. A new epoch gives the node a new vote.
    fn store_epoch(ctx: &mut Context, epoch: LeaderEpoch, leader: Option<NodeId>) {
        let storage = &mut ctx.disk.raft;
        if epoch > storage.epoch {
            storage.voted_for = None;
        }
        (storage.epoch, storage.leader) = (epoch, leader);
    }

    /// Leaves the current role for `role`. A former leader fails the requests that it was holding,
    /// the old role's timers stop, and the new role's timer starts.
    fn transition_to(&mut self, ctx: &mut Context, role: QuorumRole) {
        // The role, epoch and vote go to the `quorum-state` file first.
        Self::reserve_quorum_state(ctx);
        self.observe_rounds(ctx, &role);
        self.peers.forget_requests();
        if let QuorumRole::Leader(former) = std::mem::replace(&mut self.role, role) {
            for parked in former.parked {
                self.answer(ctx, parked.reply_to, Err(ErrorCode::NotLeaderOrFollower));
            }
            if let Some(reply_to) = former.voter_change.and_then(|change| change.reply_to) {
                ctx.respond(reply_to, ErrorCode::NotController.into());
            }
        }
        self.log_transition(ctx, self.role.state());
        use RaftTimer::*;
        for timer in [Fetch, Election, CheckQuorum, BeginQuorumEpoch, AppendLinger, ParkedFetch] {
            ctx.cancel_timer(timer);
        }
        match self.role {
            QuorumRole::Leader(_) => {}
            QuorumRole::Follower { .. } => ctx.set_timer(Fetch, self.spec.settings.fetch_timeout),
            QuorumRole::Unattached if !self.is_voter(&ctx.disk.raft) => {}
            _ => self.restart_election_timer(ctx),
        }
    }

    /// Logs each state once for an epoch and a cause, since a voter without a majority goes round for ever.
    fn log_transition(&mut self, ctx: &mut Context, to: QuorumState) {
        let (from, epoch) = (self.last_state.replace(to), ctx.disk.raft.epoch);
        if ctx.is_first(Repeat::Transition(epoch, to), self.cause) {
            let line = QuorumLine::Transition { from, to, epoch, leader: self.leader_id() };
            let is_own_move = !matches!(to, QuorumState::Unattached | QuorumState::Follower);
            let cause = self.cause.filter(|_| is_own_move).or_else(|| ctx.blame_quorum(0));
            ctx.log(Logged::Quorum(line), cause);
        }
    }

    /// Tells the auditor if this change of role ends a round of votes or pre-votes, or begins one.
    fn observe_rounds(&self, ctx: &mut Context, next: &QuorumRole) {
        if self.role.is_seeking_votes() {
            ctx.observe(Observation::Election(ElectionObservation::Ended));
        }
        if next.is_seeking_votes() {
            ctx.observe(Observation::Election(ElectionObservation::Asked {
                epoch: ctx.disk.raft.epoch,
                pre_vote: matches!(next, QuorumRole::Prospective { .. }),
                voters: self.voters(&ctx.disk.raft).clone(),
            }));
        }
    }

    /// The timeout is random, between one and two times `controller.quorum.election.timeout.ms`, so
    /// that rivals seldom stand at the same moment twice.
    pub(super) fn restart_election_timer(&self, ctx: &mut Context) {
        let shortest = self.spec.settings.election_timeout;
        let timeout = shortest + ctx.random.below(shortest);
        ctx.set_timer(RaftTimer::Election, timeout);
    }
}
