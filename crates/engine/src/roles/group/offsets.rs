//! Committed offsets: who may commit, and when they are deleted.

use std::rc::Rc;

use super::shard::{CallOutcome, GroupContext};
use super::{ClassicPhase, Group};
use crate::errors::ErrorCode;
use crate::ids::{HostId, Text, TopicPartition};
use crate::internal_topics::{CommittedOffset, GroupProtocol, GroupRecord, Offsets, Partitions};
use crate::notes::GroupEvent;
use crate::observations::GroupObservation;
use crate::protocol::{GroupAnswer, GroupRequest, GroupState};
use crate::sabotage::BrokenRule;

impl GroupRecord {
    pub(crate) fn apply_to(&self, offsets: &mut Offsets) {
        match self {
            Self::Offset(partition, Some(offset)) => {
                Rc::make_mut(offsets).insert(partition.clone(), offset.clone());
            }
            Self::Offset(partition, None) => drop(Rc::make_mut(offsets).remove(partition)),
            Self::Metadata(_) => {}
        }
    }
}

impl Group {
    pub(super) fn apply(&mut self, record: &GroupRecord) {
        record.apply_to(&mut self.offsets);
    }

    /// Checks a commit and writes its records. The offsets take effect once those are replicated.
    pub(super) fn on_commit(
        &mut self,
        cx: &mut GroupContext,
        by: HostId,
        request: &GroupRequest,
        offsets: &Offsets,
    ) -> CallOutcome {
        // Before KIP-447 a transaction's offsets named no member, and Kafka still takes those.
        let is_anonymous =
            request.epoch.is_negative() && request.member.is_empty() && request.instance.is_none();
        if !(is_anonymous && cx.transaction.is_some()) {
            if !cx.ctx.breaks(BrokenRule::CoordinatorTakesAnyCommit) {
                self.check_commit(request, offsets, cx.transaction.is_some())?;
            }
            let (member, epoch) = (request.member.clone(), request.epoch);
            cx.ctx.observe(GroupObservation::CommitAccepted { member, epoch }.of(&self.id));
        }
        if self.is_classic() && cx.transaction.is_none() {
            self.renew_session(cx, &request.member);
        }
        let mut outcome = Ok(Some(GroupAnswer::Done));
        for (partition, committed) in offsets.iter() {
            if cx.image.partition(partition).is_none() {
                outcome = Err(ErrorCode::UnknownTopicOrPartition);
                continue;
            }
            let (before, to) = (self.offsets.get(partition), committed.offset);
            if let Some(from) = before.map(|before| before.offset).filter(|&from| from > to) {
                let event =
                    GroupEvent::OffsetMovedBack { partition: partition.clone(), from, to, by };
                self.note(cx, event, request.cause);
            }
            cx.records.push(GroupRecord::Offset(partition.clone(), Some(committed.clone())));
        }
        outcome
    }

    /// Checks that the sender may commit. Anyone may commit to an empty group, without an epoch.
    ///
    /// A classic group checks the member and its generation, never what the member owns. A consumer
    /// group also accepts an older epoch, for partitions that the member has held since then
    /// (KIP-1251).
    fn check_commit(
        &self,
        request: &GroupRequest,
        offsets: &Offsets,
        is_transactional: bool,
    ) -> Result<(), ErrorCode> {
        if request.epoch.is_negative() && self.state() == GroupState::Empty {
            return Ok(());
        }
        if self.is_classic() {
            self.check_member(&request.member, &request.instance)?;
            return match self.phase {
                _ if request.epoch != self.metadata.epoch => Err(ErrorCode::IllegalGeneration),
                ClassicPhase::Syncing if !is_transactional => Err(ErrorCode::RebalanceInProgress),
                _ => Ok(()),
            };
        }
        let member = self.check_member(&request.member, &None)?;
        let was_its_own = |partition: &TopicPartition| {
            member.held.get(partition).is_some_and(|&since| since <= request.epoch)
        };
        match request.epoch {
            epoch if epoch == member.epoch => Ok(()),
            epoch if epoch < member.epoch && offsets.keys().all(was_its_own) => Ok(()),
            _ if member.is_classic() => Err(ErrorCode::IllegalGeneration),
            _ => Err(ErrorCode::StaleMemberEpoch),
        }
    }

    /// Writes a tombstone for each offset that is chosen, and returns how many were.
    pub(super) fn delete_offsets(
        &self,
        cx: &mut GroupContext,
        is_chosen: &dyn Fn(&TopicPartition, &CommittedOffset) -> bool,
    ) -> usize {
        let before = cx.records.len();
        let chosen = self.offsets.iter().filter(|(partition, offset)| is_chosen(partition, offset));
        cx.records.extend(chosen.map(|(name, _)| GroupRecord::Offset(name.clone(), None)));
        cx.records.len() - before
    }

    fn is_subscribed(&self, topic: &Text) -> bool {
        self.metadata.members.values().any(|member| member.subscription.topics.contains(topic))
    }

    pub(super) fn on_offset_delete(
        &mut self,
        cx: &mut GroupContext,
        partitions: &Partitions,
    ) -> CallOutcome {
        if partitions.iter().any(|partition| self.is_subscribed(&partition.topic)) {
            return Err(ErrorCode::GroupSubscribedToTopic);
        }
        self.delete_offsets(cx, &|partition, _| partitions.contains(partition));
        Ok(Some(GroupAnswer::Done))
    }

    pub(super) fn delete(&mut self, cx: &mut GroupContext) -> CallOutcome {
        if self.state() != GroupState::Empty {
            return Err(ErrorCode::NonEmptyGroup);
        }
        self.delete_offsets(cx, &|_, _| true);
        cx.records.push(GroupRecord::Metadata(None));
        Ok(Some(GroupAnswer::Done))
    }

    /// Deletes the offsets of unsubscribed topics after `offsets.retention.minutes`, and then the
    /// group if nothing is left. An empty classic group's offsets age from when it emptied, and all
    /// others from their commit.
    pub(super) fn expire_offsets(&mut self, cx: &mut GroupContext) {
        if self.phase != ClassicPhase::Settled || self.metadata.protocol == GroupProtocol::Share {
            return;
        }
        let (now, retention) = (cx.ctx.now(), cx.settings.retention_minutes * 60_000);
        let emptied_at = self.metadata.emptied_at.filter(|_| self.is_classic());
        let count = self.delete_offsets(cx, &|partition, offset| {
            !self.is_subscribed(&partition.topic)
                && now >= emptied_at.unwrap_or(offset.at) + retention
        });
        if count > 0 {
            let cause = self.departures.values().max().copied().flatten();
            self.note(cx, GroupEvent::OffsetsExpired { count: count as u32, retention }, cause);
        }
        if count == self.offsets.len() && self.sessions.is_empty() {
            cx.records.push(GroupRecord::Metadata(None));
        }
    }
}
