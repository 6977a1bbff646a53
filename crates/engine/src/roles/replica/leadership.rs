//! What a leader tracks: its followers' progress, the ISR and the high watermark.

use std::rc::Rc;

use super::Partition;
use crate::collections::{SortedMap, SortedSet};
use crate::config::TopicSettings;
use crate::ids::{BrokerEpoch, Cause, NodeId, Offset};
use crate::kernel::Context;
use crate::metadata::MetadataImage;
use crate::notes::{BrokerNote, ReplicaLine};
use crate::protocol::{FetchPosition, FetchingReplica, IsrProposal};
use crate::sabotage::BrokenRule;
use crate::specs::ServerSpec;
use crate::time::Millis;

/// What a leader knows of one follower, all of it from that follower's fetches (Kafka's `Replica`).
#[derive(Clone, Debug, Default, Hash)]
pub struct FollowerProgress {
    /// Where the follower's log ends. None until it has fetched from this leader.
    pub end_offset: Option<Offset>,
    pub(super) start_offset: Offset,
    /// When the follower last held all that the leader did. While it is at the log's end this may
    /// be stale: it is not behind then, and the time is brought up to date before the log grows.
    pub last_caught_up_at: Option<Millis>,
    /// When the follower last fetched, and where the leader's log ended then.
    last_fetch: Option<(Millis, Offset)>,
    broker_epoch: Option<BrokerEpoch>,
}

impl FollowerProgress {
    fn is_caught_up(&self, log_end: Offset, now: Millis, max_lag: Millis) -> bool {
        self.end_offset == Some(log_end)
            || self.last_caught_up_at.is_some_and(|at| now - at <= max_lag)
    }

    /// Whether this broker knows of nothing that would make the controller refuse the follower.
    fn is_eligible(&self, id: NodeId, image: &MetadataImage) -> bool {
        let registered_epoch = image.brokers.get(&id).map(|registration| registration.epoch);
        self.end_offset.is_some()
            && image.is_active(id)
            && (self.broker_epoch.is_none() || self.broker_epoch == registered_epoch)
    }
}

/// The state that a replica has only while it leads.
#[derive(Clone, Debug, Default, Hash)]
pub struct Leadership {
    /// Where the log ended when this leader epoch began.
    pub(crate) epoch_start_offset: Offset,
    /// When the metadata log last changed the partition.
    pub(crate) updated_at: Millis,
    pub followers: SortedMap<NodeId, FollowerProgress>,
    /// The ISR that the controller has been asked for. Until it answers, the high watermark waits
    /// for the members of both this and the current ISR.
    pub(crate) proposed_isr: Option<Vec<NodeId>>,
    /// The note that the ISR fell below `min.insync.replicas`, for as long as it stays there.
    pub below_min_isr: Cause,
    /// The note that a lower `min.insync.replicas` has freed the high watermark, until the high
    /// watermark is next computed. A change of config alone does not move it.
    pub is_min_isr_lowered: Cause,
}

impl Partition {
    /// Becomes the leader, or stays the leader under a changed state (`Partition.makeLeader`). In a
    /// new epoch the ISR's members count as just caught up, which gives them time to find this
    /// leader.
    pub(super) fn lead(&mut self, ctx: &mut Context, me: NodeId, is_new_epoch: bool) {
        let (now, log_end, state) = (ctx.now(), self.log(ctx).end_offset(), self.state.clone());
        if self.leadership.is_none() {
            let note = BrokerNote::BecameLeader {
                partition: self.name.clone(),
                epoch: state.leader_epoch,
                log_end,
            };
            ctx.note(note, &[state.leader_cause]);
        }
        self.log_mut(ctx).begin_epoch(state.leader_epoch);
        let leadership = self.leadership.get_or_insert_default();
        (leadership.proposed_isr, leadership.updated_at) = (None, now);
        leadership.followers.retain(|id, _| state.replicas.contains(id));
        for &id in state.replicas.iter().filter(|&&id| id != me) {
            let follower = leadership.followers.get_or_default(id);
            if is_new_epoch {
                follower.last_caught_up_at = state.isr.contains(&id).then_some(now);
            }
        }
        if is_new_epoch {
            leadership.epoch_start_offset = log_end;
        }
    }

    /// Where the follower's last fetch said that its log ends.
    pub(super) fn end_offset_of(&self, follower: NodeId) -> Option<Offset> {
        self.leadership.as_ref()?.followers.get(&follower)?.end_offset
    }

    /// The earliest log start among this leader and its followers on unfenced brokers.
    pub(crate) fn low_watermark(&self, ctx: &Context, image: &MetadataImage) -> Offset {
        let followers = self.leadership.iter().flat_map(|leadership| leadership.followers.iter());
        let live = followers.filter(|(id, _)| image.is_unfenced(**id));
        live.map(|(_, follower)| follower.start_offset)
            .fold(self.log(ctx).start_offset(), Offset::min)
    }

    /// Marks each follower at the log's end as caught up at its broker's latest fetch. Fetch
    /// sessions skip idle partitions, so this must be done before the log grows.
    pub(super) fn credit_idle_followers(
        &mut self,
        log_end: Offset,
        last_fetch_at: &SortedMap<NodeId, Millis>,
    ) {
        let followers =
            self.leadership.iter_mut().flat_map(|leadership| leadership.followers.iter_mut());
        for (id, follower) in followers.filter(|(_, follower)| follower.end_offset == Some(log_end))
        {
            follower.last_caught_up_at =
                follower.last_caught_up_at.max(last_fetch_at.get(id).copied());
        }
    }

    /// Records that the follower holds everything below its fetch offset. Returns a proposal if it
    /// may now join the ISR (`Partition.maybeExpandIsr`).
    pub(super) fn record_fetch(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        replica: FetchingReplica,
        FetchPosition { offset, log_start_offset, .. }: FetchPosition,
    ) -> Option<IsrProposal> {
        let (now, log_end) = (ctx.now(), self.log(ctx).end_offset());
        let leadership = self.leadership.as_mut()?;
        let follower = leadership.followers.get_mut(&replica.id)?;
        // Under a steady load a follower is never quite at the log's end. So it also counts as
        // caught up, as of its previous fetch, if it has reached where the log ended then.
        let previous =
            follower.last_fetch.replace((now, log_end)).filter(|&(_, end)| offset >= end);
        let caught_up_at = if offset >= log_end { Some(now) } else { previous.map(|(at, _)| at) };
        follower.last_caught_up_at = follower.last_caught_up_at.max(caught_up_at);
        (follower.end_offset, follower.broker_epoch) = (Some(offset), replica.broker_epoch);
        follower.start_offset = log_start_offset;
        let joins = leadership.proposed_isr.is_none()
            && !self.state.isr.contains(&replica.id)
            && offset >= self.high_watermark.max(leadership.epoch_start_offset)
            && follower.is_eligible(replica.id, image);
        if !joins {
            return None;
        }
        let unfenced = image.brokers.get(&replica.id).and_then(|registration| registration.cause);
        let cause = ctx.note(
            BrokerNote::FollowerCaughtUp { partition: self.name.clone(), follower: replica.id },
            &[unfenced],
        );
        self.propose([&self.state.isr[..], &[replica.id]].concat(), cause)
    }

    /// Proposes an ISR without the followers that have not caught up for `max_lag`, if there are
    /// any and no other proposal is pending (`Partition.maybeShrinkIsr`).
    pub(super) fn propose_without_laggards(
        &mut self,
        ctx: &mut Context,
        max_lag: Millis,
    ) -> Option<IsrProposal> {
        let leadership =
            self.leadership.as_ref().filter(|leadership| leadership.proposed_isr.is_none())?;
        let (now, log_end) = (ctx.now(), self.log(ctx).end_offset());
        let (mut isr, mut cause) = (self.state.isr.clone(), None);
        let mut laggards = Vec::new();
        for (&follower, progress) in leadership.followers.iter() {
            if isr.contains(&follower) && !progress.is_caught_up(log_end, now, max_lag) {
                isr.retain(|&member| member != follower);
                laggards.push((follower, progress.end_offset));
                let blamed = ctx.blame(follower, progress.last_caught_up_at.unwrap_or(0));
                cause = ctx.note(
                    BrokerNote::FollowerLagging { partition: self.name.clone(), follower, max_lag },
                    &[blamed],
                );
            }
        }
        if laggards.is_empty() {
            return None;
        }
        let (before, high_watermark) = (self.state.isr.clone(), self.high_watermark);
        let line = ReplicaLine::ShrinkingIsr { isr: before, laggards, log_end, high_watermark };
        self.log_line(ctx, line, cause);
        self.propose(isr, cause)
    }

    fn propose(&mut self, isr: Vec<NodeId>, cause: Cause) -> Option<IsrProposal> {
        let leadership = self.leadership.as_mut()?;
        let with_epoch = |id: &NodeId| {
            (*id, leadership.followers.get(id).and_then(|follower| follower.broker_epoch))
        };
        // A leader holds the ISR as a set, so its changes list it by id, whatever the order before.
        let by_id: SortedSet<NodeId> = isr.iter().copied().collect();
        let proposal = IsrProposal {
            partition: self.name.clone(),
            topic_id: self.topic_id,
            leader_epoch: self.state.leader_epoch,
            partition_epoch: self.state.partition_epoch,
            isr: by_id.iter().map(with_epoch).collect(),
            expands: isr.len() > self.state.isr.len(),
            cause,
        };
        leadership.proposed_isr = Some(isr);
        Some(proposal)
    }

    /// Whether the replica is in the ISR, or the controller may already have put it there.
    pub fn may_be_in_isr(&self, replica: NodeId) -> bool {
        let proposed =
            self.leadership.as_ref().and_then(|leadership| leadership.proposed_isr.as_ref());
        self.state.isr.contains(&replica) || proposed.is_some_and(|isr| isr.contains(&replica))
    }

    /// Moves the high watermark up to the lowest log end among the replicas that are, or are about
    /// to be, in the ISR. Returns whether it moved, which it never does below min ISR.
    ///
    /// Kafka's `Partition` does this on four occasions only: an append, a follower's fetch from a
    /// new offset, an accepted ISR change, and a change to the partition in the metadata log.
    pub(crate) fn advance_high_watermark(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        spec: &ServerSpec,
    ) -> bool {
        self.note_min_isr(ctx, image);
        if let Some(leadership) = &mut self.leadership {
            leadership.is_min_isr_lowered = None;
        }
        let Some(leadership) =
            self.leadership.as_ref().filter(|leadership| leadership.below_min_isr.is_none())
        else {
            return false;
        };
        let (now, log_end) = (ctx.now(), self.log(ctx).end_offset());
        // A follower that is about to join counts too, or under load it could never catch up.
        let counts = |&(&id, follower): &(&NodeId, &FollowerProgress)| {
            self.may_be_in_isr(id)
                || follower.is_caught_up(log_end, now, spec.settings.replica_lag_time_max)
                    && follower.is_eligible(id, image)
        };
        let followers = leadership
            .followers
            .iter()
            .filter(|_| !ctx.breaks(BrokenRule::HighWatermarkIgnoresFollowers));
        let held = followers
            .filter(counts)
            .map(|(_, follower)| follower.end_offset.unwrap_or(0))
            .fold(log_end, Offset::min);
        let moves = held > self.high_watermark;
        if moves {
            self.set_high_watermark(ctx, held);
        }
        moves
    }

    /// Applies the topic's new configs. They govern writes at once, but the high watermark stays
    /// where it is until it is next computed.
    pub(super) fn reconfigure(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        settings: Rc<TopicSettings>,
    ) {
        self.settings = settings;
        let has_enough = self.state.isr.len() >= self.min_isr();
        let hides_records = self.high_watermark < self.log(ctx).end_offset();
        if let Some(leadership) = &mut self.leadership
            && has_enough
            && hides_records
            && leadership.below_min_isr.take().is_some()
        {
            let note = BrokerNote::MinIsrLowered { partition: self.name.clone() };
            leadership.is_min_isr_lowered =
                ctx.note(note, &[image.min_isr_cause(&self.name.topic)]);
        }
        self.note_min_isr(ctx, image);
    }

    /// Notes when the ISR falls below `min.insync.replicas`, and when it recovers.
    fn note_min_isr(&mut self, ctx: &mut Context, image: &MetadataImage) {
        let (isr_size, min_isr) = (self.state.isr.len() as u32, self.min_isr() as u32);
        let Some(leadership) = &mut self.leadership else { return };
        if isr_size < min_isr && leadership.below_min_isr.is_none() {
            let note = BrokerNote::BelowMinIsr { partition: self.name.clone(), isr_size, min_isr };
            leadership.below_min_isr =
                ctx.note(note, &[self.state.isr_cause, image.min_isr_cause(&self.name.topic)]);
        } else if isr_size >= min_isr && leadership.below_min_isr.take().is_some() {
            ctx.note(
                BrokerNote::MinIsrRestored { partition: self.name.clone() },
                &[self.state.isr_cause],
            );
        }
    }
}
