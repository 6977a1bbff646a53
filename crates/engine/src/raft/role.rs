//! The roles that a node can have in the quorum, and every move between them.

use super::{Leader, RaftClient, RaftNote, RaftTimer, Resignation};
use crate::audit::{ElectionObservation, Observation};
use crate::collections::SortedMap;
use crate::protocol::ErrorCode;
use crate::sim::{Cause, Context};
use crate::types::{Epoch, Millis, NodeId};

/// Each voter that has answered, and whether it said yes.
pub type Ballots = SortedMap<NodeId, bool>;

#[derive(Clone, Debug)]
pub enum Role {
    /// Knows no leader in its epoch.
    Unattached,
    Follower {
        leader: NodeId,
        fetched_at: Option<Millis>,
        needs_snapshot: bool,
        /// When an observer with auto-join may next ask to be a voter.
        joins_at: Millis,
    },
    /// Asks for pre-votes without leaving its epoch, so that a cut-off node disturbs nobody.
    Prospective {
        leader: Option<NodeId>,
        ballots: Ballots,
    },
    Candidate {
        ballots: Ballots,
    },
    Leader(Box<Leader>),
    Resigned {
        unacknowledged: Vec<NodeId>,
        preferred_successors: Vec<NodeId>,
    },
}

impl Role {
    /// Whether it is asking for pre-votes or votes.
    pub(super) fn is_asking(&self) -> bool {
        matches!(self, Self::Prospective { .. } | Self::Candidate { .. })
    }

    pub(super) fn acknowledge(&mut self, voter: NodeId) {
        match self {
            Self::Leader(leader) => leader.unannounced.retain(|&id| id != voter),
            Self::Resigned { unacknowledged, .. } => unacknowledged.retain(|&id| id != voter),
            _ => {}
        }
    }
}

impl RaftClient {
    pub(super) fn restore_role(&mut self, ctx: &mut Context) {
        let storage = &ctx.disk.raft;
        let (epoch, leader, voted_for) = (storage.epoch, storage.leader, storage.voted_for);
        match leader {
            _ if self.is_voter(storage) && self.voters(storage).len() == 1 => {
                self.become_candidate(ctx)
            }
            Some(leader) if leader == self.key.id => {
                self.enter(
                    ctx,
                    Role::Resigned { unacknowledged: Vec::new(), preferred_successors: Vec::new() },
                );
            }
            Some(leader) => self.become_follower(ctx, epoch, leader),
            None if voted_for == Some(self.key) => {
                self.enter(ctx, Role::Candidate { ballots: self.own_ballot() })
            }
            None => self.become_unattached(ctx, epoch),
        }
    }

    /// Takes in an epoch and leader that a message told of. Returns whether that changed the role.
    pub(super) fn learn(
        &mut self,
        ctx: &mut Context,
        epoch: Epoch,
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

    pub(super) fn become_unattached(&mut self, ctx: &mut Context, epoch: Epoch) {
        // A running election timer carries over, or a rival with a stale log could hold it off forever.
        let running = ctx.timer(RaftTimer::Election);
        Self::store_epoch(ctx, epoch, None);
        self.enter(ctx, Role::Unattached);
        if let Some(election) = running {
            ctx.set_timer(RaftTimer::Election, election.until.saturating_sub(ctx.now()));
        }
    }

    pub(super) fn become_follower(&mut self, ctx: &mut Context, epoch: Epoch, leader: NodeId) {
        Self::store_epoch(ctx, epoch, Some(leader));
        let joins_at = ctx.now() + self.spec.settings.fetch_timeout;
        self.enter(
            ctx,
            Role::Follower { leader, fetched_at: None, needs_snapshot: false, joins_at },
        );
    }

    pub(super) fn become_prospective(&mut self, ctx: &mut Context) {
        self.enter(ctx, Role::Prospective { leader: self.leader_id(), ballots: self.own_ballot() });
        self.count_vote(ctx, self.key.id, true);
    }

    pub(super) fn become_candidate(&mut self, ctx: &mut Context) {
        let epoch = ctx.disk.raft.epoch + 1;
        Self::store_epoch(ctx, epoch, None);
        ctx.disk.raft.voted_for = Some(self.key);
        ctx.observe(Observation::Voted { epoch, candidate: self.key.id });
        self.cause = ctx.note(RaftNote::BecameCandidate { epoch }, &[self.cause]);
        self.enter(ctx, Role::Candidate { ballots: self.own_ballot() });
        self.count_vote(ctx, self.key.id, true);
    }

    pub(super) fn become_leader(&mut self, ctx: &mut Context, votes: Vec<NodeId>) {
        let epoch = ctx.disk.raft.epoch;
        Self::store_epoch(ctx, epoch, Some(self.key.id));
        ctx.observe(Observation::QuorumLeaderElected { epoch });
        self.cause = ctx.note(RaftNote::BecameLeader { epoch, votes }, &[self.cause]);
        self.high_watermark = None;
        let leader = Leader::new(ctx.now(), ctx.disk.raft.log.end_offset(), self.other_voters(ctx));
        self.enter(ctx, Role::Leader(Box::new(leader)));
        self.open_epoch(ctx);
    }

    pub(super) fn resign(&mut self, ctx: &mut Context, reason: Resignation, cause: Cause) {
        let Some(leader) = self.leader() else { return };
        let preferred_successors = leader.most_caught_up_first(&self.other_voters(ctx));
        self.cause = ctx.note(RaftNote::Resigned { epoch: ctx.disk.raft.epoch, reason }, &[cause]);
        self.enter(
            ctx,
            Role::Resigned { unacknowledged: preferred_successors.clone(), preferred_successors },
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

    fn store_epoch(ctx: &mut Context, epoch: Epoch, leader: Option<NodeId>) {
        let storage = &mut ctx.disk.raft;
        if epoch > storage.epoch {
            storage.voted_for = None;
        }
        (storage.epoch, storage.leader) = (epoch, leader);
    }

    fn enter(&mut self, ctx: &mut Context, role: Role) {
        self.observe_rounds(ctx, &role);
        self.peers.forget_requests();
        if let Role::Leader(former) = std::mem::replace(&mut self.role, role) {
            for parked in former.parked {
                self.answer(ctx, parked.reply_to, Err(ErrorCode::NotLeaderOrFollower));
            }
            if let Some(reply_to) = former.voter_change.and_then(|change| change.reply_to) {
                ctx.respond(reply_to, ErrorCode::NotController.into());
            }
        }
        use RaftTimer::*;
        for timer in [Fetch, Election, CheckQuorum, BeginQuorumEpoch, AppendLinger, ParkedFetch] {
            ctx.cancel_timer(timer);
        }
        match self.role {
            Role::Leader(_) => {}
            Role::Follower { .. } => ctx.set_timer(Fetch, self.spec.settings.fetch_timeout),
            Role::Unattached if !self.is_voter(&ctx.disk.raft) => {}
            _ => self.restart_election_timer(ctx),
        }
    }

    /// Tells the auditor of the round of asking that ends with this role, or begins with the next.
    fn observe_rounds(&self, ctx: &mut Context, next: &Role) {
        if self.role.is_asking() {
            ctx.observe(Observation::Election(ElectionObservation::Ended));
        }
        if next.is_asking() {
            ctx.observe(Observation::Election(ElectionObservation::Asked {
                epoch: ctx.disk.raft.epoch,
                pre_vote: matches!(next, Role::Prospective { .. }),
                voters: self.voters(&ctx.disk.raft).clone(),
            }));
        }
    }

    pub(super) fn restart_election_timer(&self, ctx: &mut Context) {
        let shortest = self.spec.settings.election_timeout;
        let timeout = shortest + ctx.random.below(shortest);
        ctx.set_timer(RaftTimer::Election, timeout);
    }
}
