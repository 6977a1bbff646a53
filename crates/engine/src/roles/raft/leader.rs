//! The leader's side: appending, serving fetches, committing, and checking that it has a quorum.

use std::rc::Rc;

use super::membership::VoterChange;
use super::{QuorumRole, RaftClient};
use crate::channels::ReplyTo;
use crate::collections::SortedMap;
use crate::errors::ErrorCode;
use crate::ids::{LeaderEpoch, NodeId, Offset};
use crate::kernel::Context;
use crate::log::{Entry, EpochEnd};
use crate::metadata::{MetadataBatch, MetadataRecord, ReplicaKey};
use crate::notes::Resignation;
use crate::protocol::{QuorumAnswer, QuorumFetch, QuorumReplica};
use crate::sabotage::BrokenRule;
use crate::time::Millis;
use crate::timers::RaftTimer;

/// How long the leader holds a fetch when it has nothing new. Fixed in `KafkaRaftClient`.
const MAX_FETCH_WAIT_MS: Millis = 500;

/// A fetch that the leader holds until it has something new to tell, as in Kafka's fetch purgatory.
#[derive(Clone, Debug, Hash)]
pub(super) struct ParkedFetch {
    pub reply_to: ReplyTo,
    fetch: QuorumFetch,
    until: Millis,
}

/// What a leader keeps in memory for its epoch. Kafka's class has the same name.
#[derive(Clone, Debug, Hash)]
pub struct LeaderState {
    /// The offset of this epoch's first record. Nothing commits until a majority hold that record:
    /// a record from an earlier epoch could still be overwritten, even when a majority hold it.
    pub(crate) epoch_start_offset: Offset,
    /// Voters and observers that have fetched in this epoch.
    pub(super) replicas: SortedMap<NodeId, QuorumReplica>,
    /// The voters that must still be sent a BeginQuorumEpoch.
    pub(super) unannounced: Vec<NodeId>,
    pub(super) parked: Vec<ParkedFetch>,
    pub(super) voter_change: Option<VoterChange>,
    /// Records that wait up to `controller.quorum.append.linger.ms` to be written as one batch, as
    /// in `BatchAccumulator`.
    accumulated: MetadataBatch,
    /// When a majority had last fetched.
    quorum_checked_at: Millis,
}

impl LeaderState {
    pub(super) fn new(now: Millis, epoch_start_offset: Offset, other_voters: Vec<NodeId>) -> Self {
        Self {
            epoch_start_offset,
            replicas: SortedMap::new(),
            unannounced: other_voters,
            parked: Vec::new(),
            voter_change: None,
            accumulated: Vec::new(),
            quorum_checked_at: now,
        }
    }

    /// Whether `voter` has yet to acknowledge this epoch.
    pub fn is_announcing_to(&self, voter: NodeId) -> bool {
        self.unannounced.contains(&voter)
    }

    /// What this replica's latest fetch showed. A fetch from another directory does not count.
    pub(super) fn progress_of(&self, voter: ReplicaKey) -> Option<&QuorumReplica> {
        self.replicas.get(&voter.id).filter(|replica| voter.matches(replica.key))
    }

    fn has_fetched_since(&self, voter: ReplicaKey, time: Millis) -> bool {
        self.progress_of(voter).is_some_and(|replica| replica.last_fetch_at >= Some(time))
    }

    pub(super) fn most_caught_up_first(&self, voters: &[NodeId]) -> Vec<NodeId> {
        let behind =
            |id| -self.replicas.get(id).and_then(|replica| replica.log_end_offset).unwrap_or(-1);
        let ranked: SortedMap<_, _> = voters.iter().map(|id| ((behind(id), *id), ())).collect();
        ranked.keys().map(|&(_, id)| id).collect()
    }
}

impl RaftClient {
    pub(super) fn leader_mut(&mut self) -> Option<&mut LeaderState> {
        match &mut self.role {
            QuorumRole::Leader(leader) => Some(leader),
            _ => None,
        }
    }

    /// Starts the leader's timers and writes the epoch's first record, a LeaderChange. Committing
    /// it also commits whatever earlier leaders left in this log.
    pub(super) fn begin_epoch(&mut self, ctx: &mut Context) {
        self.restart_check_quorum(ctx);
        ctx.set_timer(RaftTimer::BeginQuorumEpoch, self.spec.settings.fetch_timeout / 2);
        let mut batch = vec![(MetadataRecord::LeaderChange { leader: self.key.id }, self.cause)];
        batch.extend(
            ctx.disk.raft.unlogged_voters().map(|voters| (MetadataRecord::Voters(voters), None)),
        );
        self.append(ctx, batch);
        self.write_accumulated(ctx);
    }

    /// Adds records to the log, after a short linger.
    pub(crate) fn append(&mut self, ctx: &mut Context, mut records: MetadataBatch) {
        let linger = self.spec.settings.append_linger;
        if let Some(leader) = self.leader_mut().filter(|_| !records.is_empty()) {
            leader.accumulated.append(&mut records);
            ctx.wake_by(RaftTimer::AppendLinger, ctx.now() + linger);
        }
    }

    /// The offset that the next appended record will get.
    pub(crate) fn next_offset(&self, ctx: &Context) -> Offset {
        ctx.disk.raft.log.end_offset()
            + self.leader().map_or(0, |leader| leader.accumulated.len() as Offset)
    }

    /// Writes and flushes the lingering records as one batch, and sends it to the waiting fetchers.
    pub(super) fn write_accumulated(&mut self, ctx: &mut Context) {
        let Some(leader) = self.leader_mut().filter(|leader| !leader.accumulated.is_empty()) else {
            return;
        };
        let mut records = std::mem::take(&mut leader.accumulated);
        if !Self::reserve_disk(ctx, records.len() as u32) {
            return;
        }
        records.shrink_to_fit();
        let (now, storage) = (ctx.now(), &mut ctx.disk.raft);
        let (base_offset, count) = (storage.log.end_offset(), records.len() as u32);
        storage.append(now, &Entry::new(base_offset, count, storage.epoch, now, Rc::new(records)));
        storage.log.flush();
        self.commit_what_a_majority_holds(ctx);
        self.answer_parked_fetches(ctx);
    }

    /// Moves the high watermark to the highest offset that a majority of the voters have reached.
    fn commit_what_a_majority_holds(&mut self, ctx: &mut Context) {
        let Some(leader) = self.leader() else { return };
        let (voters, own_end) = (self.voters(&ctx.disk.raft), ctx.disk.raft.log.end_offset());
        let end_of = |voter: &ReplicaKey| match leader.progress_of(*voter) {
            _ if voter.matches(self.key) => Some(own_end),
            progress => progress?.log_end_offset,
        };
        let needed = if ctx.breaks(BrokenRule::QuorumCommitsAlone) { 1 } else { voters.majority() };
        let ends = voters.iter().filter_map(end_of);
        let held = ends
            .clone()
            .filter(|&offset| ends.clone().filter(|&end| end >= offset).count() >= needed)
            .max();
        if let Some(committed) = held.filter(|&offset| offset > leader.epoch_start_offset) {
            self.advance_high_watermark(ctx, committed);
            self.finish_voter_change(ctx);
        }
    }

    /// Handles a Fetch. Its offset acknowledges all the records before it, so a voter's fetch may
    /// commit some, and it also counts towards the leader's quorum check.
    pub(super) fn on_fetch(&mut self, ctx: &mut Context, reply_to: ReplyTo, fetch: QuorumFetch) {
        let refusal = self.check_leads(ctx, fetch.epoch).err().map(Err);
        if let Some(answer) = refusal.or_else(|| check_fetch_position(ctx, fetch.log_end).map(Ok)) {
            return self.answer(ctx, reply_to, answer);
        }
        let (now, own_end) = (ctx.now(), ctx.disk.raft.log.end_offset());
        let Some(leader) = self.leader_mut() else { return };
        let earlier =
            leader.progress_of(fetch.replica).and_then(|replica| replica.last_caught_up_at);
        let progress = QuorumReplica {
            key: fetch.replica,
            log_end_offset: Some(fetch.log_end.end_offset),
            last_fetch_at: Some(now),
            last_caught_up_at: if fetch.log_end.end_offset >= own_end {
                Some(now)
            } else {
                earlier
            },
        };
        leader.replicas.insert(fetch.replica.id, progress);
        leader.parked.push(ParkedFetch { reply_to, fetch, until: now + MAX_FETCH_WAIT_MS });
        if self.voters(&ctx.disk.raft).includes(fetch.replica) {
            self.role.acknowledge(fetch.replica.id);
            self.check_quorum(ctx);
            self.commit_what_a_majority_holds(ctx);
        }
        self.answer_parked_fetches(ctx);
        self.send_due_requests(ctx);
    }

    /// Answers each fetch that has records or a new high watermark (KIP-1166) to get, or that has
    /// waited long enough.
    pub(super) fn answer_parked_fetches(&mut self, ctx: &mut Context) {
        let (now, own_end, high_watermark) =
            (ctx.now(), ctx.disk.raft.log.end_offset(), self.high_watermark);
        let Some(mut parked) = self.leader_mut().map(|leader| std::mem::take(&mut leader.parked))
        else {
            return;
        };
        parked.retain(|&ParkedFetch { reply_to, fetch, until }| {
            let offset = fetch.log_end.end_offset;
            let waits = offset == own_end && high_watermark <= fetch.high_watermark && now < until;
            if !waits {
                let entries = ctx.disk.raft.log.batches(offset, own_end).collect();
                self.answer(ctx, reply_to, Ok(QuorumAnswer::Records { entries, high_watermark }));
            }
            waits
        });
        match parked.first() {
            Some(oldest) => ctx.set_timer(RaftTimer::ParkedFetch, oldest.until - now),
            None => ctx.cancel_timer(RaftTimer::ParkedFetch),
        }
        if let Some(leader) = self.leader_mut() {
            leader.parked = parked;
        }
    }

    pub(super) fn on_fetch_snapshot(
        &mut self,
        ctx: &mut Context,
        epoch: LeaderEpoch,
    ) -> Result<QuorumAnswer, ErrorCode> {
        self.check_leads(ctx, epoch)?;
        ctx.disk.raft.snapshot.clone().map(QuorumAnswer::Snapshot).ok_or(ErrorCode::InvalidRequest)
    }

    /// Refuses a request unless this node is the leader of exactly that epoch.
    fn check_leads(&self, ctx: &Context, epoch: LeaderEpoch) -> Result<(), ErrorCode> {
        Self::check_not_stale(ctx, epoch)?;
        match self.leader() {
            _ if epoch > ctx.disk.raft.epoch => Err(ErrorCode::UnknownLeaderEpoch),
            Some(_) => Ok(()),
            None => Err(ErrorCode::NotLeaderOrFollower),
        }
    }

    /// Restarts the check-quorum timer if a majority have fetched since it last started.
    fn check_quorum(&mut self, ctx: &mut Context) {
        let Some(leader) = self.leader() else { return };
        let voters = self.voters(&ctx.disk.raft);
        let heard = |voter: &&ReplicaKey| {
            voter.matches(self.key)
                || leader.has_fetched_since(**voter, leader.quorum_checked_at + 1)
        };
        if voters.iter().filter(heard).count() >= voters.majority() {
            self.restart_check_quorum(ctx);
        }
    }

    pub(super) fn restart_check_quorum(&mut self, ctx: &mut Context) {
        ctx.set_timer(RaftTimer::CheckQuorum, self.spec.settings.fetch_timeout * 3 / 2);
        if let Some(leader) = self.leader_mut() {
            leader.quorum_checked_at = ctx.now();
        }
    }

    /// Resigns, because no majority has fetched for 1.5 fetch timeouts. Otherwise a leader that is
    /// cut off would go on believing that it is the active controller.
    pub(super) fn on_check_quorum_timeout(&mut self, ctx: &mut Context) {
        let Some(leader) = self.leader() else { return };
        let (voters, since) = (self.voters(&ctx.disk.raft), leader.quorum_checked_at);
        if voters.len() == 1 {
            return self.restart_check_quorum(ctx);
        }
        let silent = voters.iter().filter(|voter| !leader.has_fetched_since(**voter, since + 1));
        let cause = silent.filter_map(|voter| ctx.blame(voter.id, since)).max();
        self.resign(ctx, Resignation::CheckQuorum(self.spec.settings.fetch_timeout * 3 / 2), cause);
    }

    /// Sends BeginQuorumEpoch again to the voters that have stopped fetching, since they may have
    /// restarted without knowing who leads.
    pub(super) fn announce_to_silent_voters(&mut self, ctx: &mut Context) {
        let (interval, me) = (self.spec.settings.fetch_timeout / 2, self.key);
        let voters = self.voters(&ctx.disk.raft).clone();
        let Some(leader) = self.leader_mut() else { return };
        let since = ctx.now().saturating_sub(interval);
        let silent = voters
            .iter()
            .filter(|voter| voter.id != me.id && !leader.has_fetched_since(**voter, since));
        leader.unannounced = silent.map(|voter| voter.id).collect();
        ctx.set_timer(RaftTimer::BeginQuorumEpoch, interval);
    }
}

/// Checks that a fetcher's log is a prefix of the leader's. If not, returns what the fetcher must
/// do first: load the snapshot, because the leader no longer has the records that it needs, or
/// truncate, because it has records that the leader does not.
fn check_fetch_position(ctx: &Context, fetcher: EpochEnd) -> Option<QuorumAnswer> {
    let storage = &ctx.disk.raft;
    let (start, own) = (storage.log.start_offset(), storage.end_of_epoch(fetcher.epoch));
    let is_empty = fetcher.end_offset == 0 && storage.snapshot.is_some();
    if is_empty
        || start > 0 && (fetcher.end_offset < start || own.end_offset <= start && own != fetcher)
    {
        return Some(QuorumAnswer::SnapshotNeeded);
    }
    let is_prefix = fetcher.end_offset == 0
        || own.epoch == fetcher.epoch && own.end_offset >= fetcher.end_offset;
    (!is_prefix).then_some(QuorumAnswer::DivergingEpoch(own))
}
