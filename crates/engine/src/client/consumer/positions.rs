//! Where to read from: the committed offset, the reset policy, and a check for truncation.

use super::coordinator_link::Sent;
use super::{Consumer, ReadReplica};
use crate::audit::Progress;
use crate::client::{ClientError, KnownLeader};
use crate::collections::SortedMap;
use crate::config::{Isolation, iso_duration_millis};
use crate::group::{GroupEvent, ResetReason};
use crate::log::EpochEnd;
use crate::protocol::{
    EpochQuery, ErrorCode, GroupAnswer, GroupCall, GroupResponse, ListOffsetsPartition,
    ListedOffset, OffsetSpec, PerPartition, Request,
};
use crate::sim::{Cause, Context, Lane};
use crate::types::{Epoch, Millis, NodeId, Offset, Text, TopicPartition, Uuid};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    New,
    AwaitingCommitted,
    Resetting(ResetReason),
    /// It asks a new leader whether the log still has what it last read.
    Validating,
    Fetching,
}

#[derive(Clone, Debug)]
pub struct Position {
    pub stage: Stage,
    /// The next offset that `poll` returns, once it is validating or fetching.
    pub offset: Offset,
    /// The leader epoch of the record before it.
    pub epoch: Option<Epoch>,
    /// It is about to be given up, and no more is read from it.
    pub is_revoking: bool,
    pub read_replica: ReadReplica,
    pub(super) topic_id: Uuid,
    /// The leader that the position was checked against. It is kept until there is another, so a
    /// partition without one is still fetched and committed (`SubscriptionState`).
    pub(super) leader: Option<KnownLeader>,
    /// The broker that a ListOffsets or OffsetForLeaderEpoch is out to.
    asked: Option<NodeId>,
    pub(super) retry_at: Millis,
    /// Why it reads from here.
    pub(super) cause: Cause,
    /// Whether a note says why it has not got to the present leader.
    pub(super) is_stall_noted: bool,
}

impl Position {
    pub(super) fn new(cause: Cause) -> Self {
        Self {
            stage: Stage::New,
            offset: 0,
            epoch: None,
            is_revoking: false,
            read_replica: ReadReplica::default(),
            topic_id: Uuid::default(),
            leader: None,
            asked: None,
            retry_at: 0,
            cause,
            is_stall_noted: false,
        }
    }

    /// The offset, if it has one.
    pub fn known_offset(&self) -> Option<Offset> {
        matches!(self.stage, Stage::Validating | Stage::Fetching).then_some(self.offset)
    }
}

/// What `auto.offset.reset` or `share.auto.offset.reset` asks for; none for `none`.
pub fn offset_reset_policy(setting: &str, now: Millis) -> Option<OffsetSpec> {
    match setting {
        "earliest" => Some(OffsetSpec::Earliest),
        "latest" => Some(OffsetSpec::Latest),
        _ => {
            let age = iso_duration_millis(setting.strip_prefix("by_duration:")?)?;
            Some(OffsetSpec::Timestamp(now.saturating_sub(age as Millis)))
        }
    }
}

impl Consumer {
    pub(super) fn update_positions(&mut self, ctx: &mut Context) {
        let is_held_up = self.is_held_up_by_group();
        self.follow_metadata(ctx, is_held_up);
        if !is_held_up {
            self.fetch_committed_offsets(ctx);
            self.reset_and_validate(ctx);
        }
    }

    fn follow_metadata(&mut self, ctx: &mut Context, keeps_leaders: bool) {
        let (network, group) = (&mut self.network, &self.settings.group);
        // Every poll comes through here, so a topic is looked up once for all its partitions.
        let (mut name, mut index) = (None, None);
        for (partition, position) in self.positions.iter_mut() {
            let topics = &network.metadata.topics;
            if name.replace(&partition.topic) != Some(&partition.topic) {
                index = topics.index_of(&partition.topic);
            }
            let topic = index.map(|index| topics.value_at(index));
            let leader = topic.and_then(|it| it.leaders.get(partition.partition as usize)).copied();
            if let Some(topic) = topic.filter(|_| leader.is_some()) {
                position.follow_topic(ctx, group, partition, topic.id);
            }
            match leader.filter(|leader| leader.node.is_some()) {
                None if position.asks_for_leader() => network.request_update(),
                None => position.note_unknown_leader(ctx, group, partition, network),
                Some(_) if keeps_leaders => {}
                Some(leader) => position.follow_leader(leader),
            }
            if position.stage == Stage::Validating && position.epoch.is_none() {
                position.stage = Stage::Fetching;
            }
            position.read_replica.review(ctx, network);
            if ctx.now() < position.retry_at {
                network.wake_by(ctx, position.retry_at);
            }
        }
    }

    fn reset_and_validate(&mut self, ctx: &mut Context) {
        let mut resets: SortedMap<NodeId, Vec<ListOffsetsPartition>> = SortedMap::new();
        let mut validations: SortedMap<NodeId, Vec<EpochQuery>> = SortedMap::new();
        let network = &mut self.network;
        for (partition, position) in self.positions.iter_mut() {
            let policy = match position.stage {
                Stage::Resetting(_) => offset_reset_policy(&self.settings.offset_reset, ctx.now()),
                Stage::Validating => None,
                _ => continue,
            };
            if let (Stage::Resetting(reason), None) = (position.stage, policy) {
                let exception = match reason {
                    ResetReason::NoCommittedOffset => "NoOffsetForPartitionException",
                    ResetReason::OutOfRange(_) => "OffsetOutOfRangeException",
                };
                self.failure = Some((ClientError::Exception(exception), position.cause));
                continue;
            }
            let leader =
                if policy.is_some() { network.metadata.leader(partition) } else { position.leader };
            let Some(KnownLeader { node: Some(node), epoch }) = leader else { continue };
            if ctx.now() < position.retry_at
                || position.asked.is_some()
                || network.ready(ctx, Lane::Consumer.to(node)).is_none()
            {
                continue;
            }
            position.asked = Some(node);
            let (partition, current_leader_epoch) = (partition.clone(), Some(epoch));
            match policy {
                Some(spec) => resets.get_or_default(node).push(ListOffsetsPartition {
                    partition,
                    current_leader_epoch,
                    spec,
                    from_replica: false,
                    read_committed: self.settings.isolation == Isolation::ReadCommitted,
                }),
                None => validations.get_or_default(node).push(EpochQuery {
                    partition,
                    current_leader_epoch,
                    leader_epoch: position.epoch.unwrap_or(0),
                }),
            }
        }
        let timeout = network.settings.request_timeout;
        for (node, queries) in resets {
            ctx.send(Lane::Consumer.to(node), Request::ListOffsets(queries), timeout);
        }
        for (node, queries) in validations {
            ctx.send(Lane::Consumer.to(node), Request::OffsetForLeaderEpoch(queries), timeout);
        }
    }

    /// `AsyncKafkaConsumer` fetches only once every partition has heard of its committed offset,
    /// or right after a poll that returned records.
    pub(super) fn awaits_committed_offsets(&self) -> bool {
        self.positions.values().any(|it| matches!(it.stage, Stage::New | Stage::AwaitingCommitted))
    }

    fn fetch_committed_offsets(&mut self, ctx: &mut Context) {
        let any = |stage| self.positions.values().any(|position| position.stage == stage);
        if !any(Stage::New) || any(Stage::AwaitingCommitted) {
            return;
        }
        if let Some(until) = self.unstable_until.filter(|&until| ctx.now() < until) {
            return self.network.wake_by(ctx, until);
        }
        let mut next = Stage::Resetting(ResetReason::NoCommittedOffset);
        if !self.settings.group.is_empty() {
            if self.link.awaits(Sent::OffsetFetch) || !self.link.is_ready(ctx, &mut self.network) {
                return;
            }
            self.send(ctx, Sent::OffsetFetch, GroupCall::OffsetFetch { require_stable: true });
            next = Stage::AwaitingCommitted;
        }
        let new = self.positions.values_mut().filter(|position| position.stage == Stage::New);
        new.for_each(|position| position.stage = next);
    }

    pub(super) fn on_committed_offsets(&mut self, ctx: &mut Context, response: GroupResponse) {
        let is_awaited = |partition| {
            self.positions.get(partition).is_some_and(|it| it.stage == Stage::AwaitingCommitted)
        };
        self.unstable_until = None;
        let offsets = match &response.result {
            Ok(GroupAnswer::UnstableOffsets(_, unstable)) if unstable.iter().any(is_awaited) => {
                self.unstable_until = Some(ctx.now() + self.network.settings.retry_backoff.max(1));
                None
            }
            Ok(GroupAnswer::Offsets(offsets) | GroupAnswer::UnstableOffsets(offsets, _)) => {
                Some(offsets)
            }
            _ => None,
        };
        let waiting =
            self.positions.iter_mut().filter(|(_, it)| it.stage == Stage::AwaitingCommitted);
        for (partition, position) in waiting {
            let Some(offsets) = offsets else {
                position.stage = Stage::New;
                continue;
            };
            position.stage = Stage::Resetting(ResetReason::NoCommittedOffset);
            if let Some(committed) = offsets.get(partition) {
                self.network.learn_epoch(partition, committed.leader_epoch);
                (position.epoch, position.leader) = (committed.leader_epoch, None);
                seek(ctx, &self.settings.group, partition, position, committed.offset);
                position.stage = Stage::Validating;
            }
        }
    }

    /// The position that an answer is about, unless it has moved on or must ask again.
    fn answered<T>(
        &mut self,
        ctx: &Context,
        node: NodeId,
        partition: &TopicPartition,
        result: Result<T, ErrorCode>,
    ) -> Option<(&mut Position, T)> {
        let position = self.positions.get_mut(partition)?;
        position.asked.take_if(|asked| *asked == node)?;
        if result.is_err() {
            position.retry_at = ctx.now() + self.network.settings.retry_backoff.max(1);
            self.network.request_update();
        }
        Some((position, result.ok()?))
    }

    pub(super) fn on_offsets_listed(
        &mut self,
        ctx: &mut Context,
        node: NodeId,
        results: PerPartition<ListedOffset>,
    ) {
        let (settings, mut noted) = (self.settings.clone(), None);
        let Some(policy) = offset_reset_policy(&settings.offset_reset, ctx.now()) else { return };
        let placed =
            results.iter().filter(|(_, it)| it.is_ok_and(|it| it.offset.is_some())).count();
        let (others, patience) = (placed.max(1) as u32 - 1, self.network.settings.request_timeout);
        for (partition, result) in results {
            let Some((position, listed)) = self.answered(ctx, node, &partition, result) else {
                continue;
            };
            let (Stage::Resetting(reason), Some(offset)) = (position.stage, listed.offset) else {
                // No record is recent enough yet.
                position.retry_at = ctx.now() + patience;
                continue;
            };
            let event = GroupEvent::OffsetReset {
                partition: partition.clone(),
                offset,
                others,
                policy,
                reason,
            };
            noted = noted.or_else(|| ctx.note(event.of(&settings.group), &[position.cause]));
            (position.epoch, position.cause) = (None, noted);
            seek(ctx, &settings.group, &partition, position, offset);
        }
    }

    pub(super) fn on_epoch_ends(
        &mut self,
        ctx: &mut Context,
        node: NodeId,
        results: PerPartition<Option<EpochEnd>>,
    ) {
        let settings = self.settings.clone();
        for (partition, result) in results {
            let Some((position, end)) = self.answered(ctx, node, &partition, result) else {
                continue;
            };
            let from = position.offset;
            match end {
                _ if position.stage != Stage::Validating => {}
                Some(end) if end.end_offset >= from => position.stage = Stage::Fetching,
                _ if &*settings.offset_reset == "none" => {
                    let cause = ctx.blame_any_link_of(node, 0);
                    self.failure = Some((ClientError::Exception("LogTruncationException"), cause));
                }
                None => position.reset(),
                Some(EpochEnd { epoch, end_offset: to }) => {
                    let event = GroupEvent::Rewound { partition: partition.clone(), from, to };
                    let cause = ctx.blame_any_link_of(node, 0);
                    position.cause = ctx.note(event.of(&settings.group), &[cause]);
                    position.epoch = Some(epoch);
                    seek(ctx, &settings.group, &partition, position, to);
                }
            }
        }
    }

    pub(super) fn on_broker_lost(&mut self, ctx: &mut Context, node: NodeId) {
        self.fetcher.forget_session(node);
        for (partition, position) in self.positions.iter_mut() {
            position.read_replica.on_follower_lost(ctx, &self.settings.group, partition, node);
        }
        for position in self.positions.values_mut().filter(|it| it.asked == Some(node)) {
            position.asked = None;
            position.retry_at = ctx.now() + self.network.settings.retry_backoff;
        }
    }
}

impl Position {
    /// A reset or a fetch that has no leader to go to asks for metadata. A validation only waits.
    fn asks_for_leader(&self) -> bool {
        match self.stage {
            Stage::Resetting(_) => true,
            Stage::Validating | Stage::Fetching => self.leader.is_none() && self.epoch.is_none(),
            Stage::New | Stage::AwaitingCommitted => false,
        }
    }

    pub(super) fn follow_leader(&mut self, leader: KnownLeader) {
        if self.leader.replace(leader) == Some(leader) {
            return;
        }
        self.is_stall_noted = false;
        if self.known_offset().is_some() {
            (self.stage, self.asked) = (Stage::Validating, None);
            self.read_replica.preferred = None;
        }
    }

    /// A position belongs to a topic's name, so it carries over to a new topic of that name.
    fn follow_topic(
        &mut self,
        ctx: &mut Context,
        group: &Text,
        partition: &TopicPartition,
        id: Uuid,
    ) {
        let before = std::mem::replace(&mut self.topic_id, id);
        if ![id, Uuid::default()].contains(&before)
            && let Some(offset) = self.known_offset()
        {
            let event = GroupEvent::ReadsNamesake { partition: partition.clone(), offset };
            self.cause = ctx.note(event.of(group), &[]);
        }
    }

    pub(super) fn reset(&mut self) {
        (self.stage, self.epoch) = (Stage::Resetting(ResetReason::OutOfRange(self.offset)), None);
    }
}

fn seek(
    ctx: &mut Context,
    group: &Text,
    partition: &TopicPartition,
    position: &mut Position,
    offset: Offset,
) {
    (position.stage, position.offset) = (Stage::Fetching, offset);
    let positioned = Progress::Positioned { offset, cause: position.cause };
    ctx.observe(positioned.of(group, partition, position.topic_id));
}
