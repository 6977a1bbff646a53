//! The groups of one partition of `__consumer_offsets`: their requests, writes and answers.

use std::rc::Rc;

use super::coordinator::describe;
use super::share_state::Initialization;
use super::{Group, PendingOffsets};
use crate::channels::ReplyTo;
use crate::collections::{SortedMap, SortedSet};
use crate::config::CoordinatorSettings;
use crate::errors::ErrorCode;
use crate::ids::{Cause, GroupEpoch, JOIN_EPOCH, Offset, ProducerIdAndEpoch, Text, TopicPartition};
use crate::internal_topics::{CoordinatorRecord, GroupProtocol, GroupRecord};
use crate::kernel::Context;
use crate::metadata::MetadataImage;

use crate::observations::GroupObservation;
use crate::protocol::{GroupAnswer, GroupCall, GroupRequest, GroupResponse, Response};
use crate::roles::coordinator::{CoordinatorLog, Replication, group_settings};
use crate::roles::replica::{Partition, ReplicaManager};
use crate::specs::ServerSpec;
use crate::time::Millis;
use crate::timers::BrokerTimer;

/// What a group may use while it handles one request or timeout, and what it leaves to be written.
pub(super) struct GroupContext<'a, 'b> {
    pub ctx: &'a mut Context<'b>,
    pub image: &'a MetadataImage,
    pub settings: &'a CoordinatorSettings,
    pub records: Vec<GroupRecord>,
    /// The transaction that the records belong to.
    pub transaction: Option<(Text, ProducerIdAndEpoch)>,
    /// Whether the group's metadata has changed, and must be written afterwards.
    pub stores_metadata: bool,
    pub waiters: Vec<Waiter>,
    pub initializations: &'a mut Vec<Initialization>,
}

/// What waits for the high watermark.
#[derive(Clone, Debug, Hash)]
pub(super) enum Waiter {
    Reply {
        to: ReplyTo,
        answer: Result<GroupAnswer, ErrorCode>,
        cause: Cause,
        is_commit: bool,
    },
    OffsetFetch(ReplyTo),
    /// The SyncGroup requests of a generation, which wait for its assignment to be stored.
    Assignment {
        generation: GroupEpoch,
    },
}

/// A group's result for a request. An answer is sent once the shard's writes are replicated. None
/// means that the group has answered already, or will do so later.
pub(super) type CallOutcome = Result<Option<GroupAnswer>, ErrorCode>;

/// The groups whose ids hash to one partition of `__consumer_offsets`.
#[derive(Clone, Debug, Hash)]
pub(super) struct GroupShard {
    pub log: CoordinatorLog<(Text, Waiter)>,
    /// The log position up to which committed offsets have been applied to their groups.
    pub applied: Offset,
    pub pending: PendingOffsets,
    pub groups: SortedMap<Text, Group>,
    pub expires_offsets_at: Millis,
}

/// The parts of the broker that a shard works with.
pub(super) struct GroupBrokerParts<'a> {
    pub image: &'a MetadataImage,
    pub replicas: &'a mut ReplicaManager,
    pub spec: &'a ServerSpec,
    pub settings: &'a CoordinatorSettings,
    pub initializations: &'a mut Vec<Initialization>,
}

impl GroupShard {
    /// Rebuilds the groups from the whole log, even above the high watermark. Their committed
    /// offsets follow in `settle`.
    pub(super) fn load(ctx: &mut Context, parts: &GroupBrokerParts, led: &Partition) -> Self {
        let log = led.log(ctx);
        let mut shard = Self {
            log: CoordinatorLog::new(
                led.name.clone(),
                log.end_offset(),
                parts.settings.commit_timeout,
            ),
            applied: log.start_offset(),
            pending: PendingOffsets::default(),
            groups: SortedMap::new(),
            expires_offsets_at: ctx.now() + parts.settings.retention_check_interval,
        };
        let mut latest = SortedMap::new();
        for (id, record) in log.entries().flat_map(|entry| entry.group_records()) {
            match record {
                GroupRecord::Metadata(None) => drop(latest.remove(id)),
                GroupRecord::Metadata(metadata) => {
                    drop(latest.insert(id.clone(), metadata.clone()))
                }
                GroupRecord::Offset(_, Some(_)) => drop(latest.get_or_default(id.clone())),
                GroupRecord::Offset(_, None) => {}
            }
        }
        for (id, metadata) in latest {
            shard.create(parts, &id).metadata = Rc::unwrap_or_clone(metadata.unwrap_or_default());
        }
        ctx.wake_by(BrokerTimer::Coordinator, shard.expires_offsets_at);
        shard
    }

    fn create(&mut self, parts: &GroupBrokerParts, id: &Text) -> &mut Group {
        let new = || Group::new(id.clone(), group_settings(parts.image, parts.spec, id));
        self.groups.get_or_insert_with(id.clone(), new)
    }

    pub(super) fn on_request(
        &mut self,
        ctx: &mut Context,
        parts: &mut GroupBrokerParts,
        from: ReplyTo,
        request: GroupRequest,
    ) {
        let id = request.group.clone();
        let (creates, absent) = match request.call {
            GroupCall::JoinGroup(_) => (request.member.is_empty(), ErrorCode::UnknownMemberId),
            GroupCall::SyncGroup(_) | GroupCall::Heartbeat | GroupCall::LeaveGroup => {
                (false, ErrorCode::UnknownMemberId)
            }
            GroupCall::MemberHeartbeat { .. } => {
                (request.epoch == JOIN_EPOCH, ErrorCode::GroupIdNotFound)
            }
            GroupCall::OffsetCommit(_) => (request.epoch.is_negative(), ErrorCode::GroupIdNotFound),
            GroupCall::TxnOffsetCommit(..) => {
                (request.epoch.is_negative(), ErrorCode::IllegalGeneration)
            }
            GroupCall::AlterShareGroupOffsets(_) => (true, ErrorCode::GroupIdNotFound),
            GroupCall::OffsetFetch { require_stable: true } => {
                return self.log.defer(ctx, (id, Waiter::OffsetFetch(from)));
            }
            GroupCall::OffsetFetch { .. } => return ctx.respond(from, self.offsets_of(&id, false)),
            _ => (false, ErrorCode::GroupIdNotFound),
        };
        let is_new = !self.groups.contains_key(&id);
        if is_new && !creates {
            return ctx.respond(from, GroupResponse::wrap(Err(absent), None));
        }
        let group = self.create(parts, &id);
        if let GroupCall::DescribeGroups = request.call {
            let description = GroupAnswer::Description(describe(group, parts.spec));
            return ctx.respond(from, GroupResponse::wrap(Ok(description), None));
        }
        self.with_group(ctx, parts, &id, &mut |group, cx| {
            if is_new && matches!(request.call, GroupCall::JoinGroup(_)) {
                group.begin_as_classic(cx);
            }
            let answer = match group.on_request(cx, from, &request, is_new) {
                Ok(None) => return,
                Ok(Some(answer)) => Ok(answer),
                // This error is how a heartbeat announces a rebalance. It is no refusal, so it
                // waits for replication like any other answer.
                Err(error @ ErrorCode::RebalanceInProgress)
                    if matches!(request.call, GroupCall::Heartbeat) =>
                {
                    Err(error)
                }
                Err(error) => {
                    let is_member = group.metadata.members.contains_key(&request.member);
                    let departure = group.departures.get(&from.client).filter(|_| !is_member);
                    let cause = departure.copied().unwrap_or(group.metadata.cause);
                    return cx.ctx.respond(from, GroupResponse::wrap(Err(error), cause));
                }
            };
            let is_commit =
                matches!(request.call, GroupCall::OffsetCommit(_) | GroupCall::TxnOffsetCommit(..));
            let cause = group.metadata.cause;
            cx.waiters.push(Waiter::Reply { to: from, answer, cause, is_commit });
        });
    }

    /// Answers OffsetFetch. With `require_stable`, also names the partitions for which an open
    /// transaction has an offset pending (KIP-447).
    fn offsets_of(&self, id: &str, require_stable: bool) -> Response {
        let offsets = self.groups.get(id).map(|group| group.offsets.clone()).unwrap_or_default();
        let answer = match self.pending.partitions_of(id) {
            unstable if require_stable && !unstable.is_empty() => {
                GroupAnswer::UnstableOffsets(offsets, unstable)
            }
            _ => GroupAnswer::Offsets(offsets),
        };
        GroupResponse::wrap(Ok(answer), None)
    }

    /// Runs `work` on a group, appends the records that it made, and queues its answers behind
    /// them.
    pub(super) fn with_group(
        &mut self,
        ctx: &mut Context,
        parts: &mut GroupBrokerParts,
        id: &Text,
        work: &mut dyn FnMut(&mut Group, &mut GroupContext),
    ) {
        let Some(group) = self.groups.get_mut(id) else { return };
        let mut cx = GroupContext {
            ctx,
            image: parts.image,
            settings: parts.settings,
            records: Vec::new(),
            transaction: None,
            stores_metadata: false,
            waiters: Vec::new(),
            initializations: parts.initializations,
        };
        work(group, &mut cx);
        let GroupContext { mut records, transaction, stores_metadata, waiters, .. } = cx;
        let is_deleted = matches!(records.last(), Some(GroupRecord::Metadata(None)));
        if stores_metadata && !is_deleted {
            records.push(GroupRecord::Metadata(Some(Rc::new(group.metadata.clone()))));
        }
        let records =
            records.into_iter().map(|record| CoordinatorRecord::Group(id.clone(), record));
        let appended =
            self.log.append(ctx, parts.image, parts.replicas, records.collect(), transaction);
        if is_deleted && appended.is_ok() {
            self.groups.remove(id);
        }
        for waiter in waiters {
            match appended {
                Ok(()) => self.log.defer(ctx, (id.clone(), waiter)),
                Err(error) => self.complete(ctx, parts, id, waiter, Err((error, None))),
            }
        }
    }

    pub(super) fn with_each_group(
        &mut self,
        ctx: &mut Context,
        parts: &mut GroupBrokerParts,
        work: &mut dyn FnMut(&mut Group, &mut GroupContext),
    ) {
        for id in self.groups.keys().cloned().collect::<Vec<_>>() {
            self.with_group(ctx, parts, &id, work);
        }
    }

    /// Writes a tombstone for each offset in these topics, be it replicated, pending or neither. A
    /// shard that is not loaded at this moment keeps its offsets (`onTopicsDeleted`).
    pub(super) fn delete_offsets_of(
        &mut self,
        ctx: &mut Context,
        parts: &mut GroupBrokerParts,
        topics: &[Text],
    ) {
        let Ok(led) = parts.replicas.leader_partition(parts.image, &self.log.partition, None)
        else {
            return;
        };
        let mut written: SortedMap<Text, SortedSet<TopicPartition>> = SortedMap::new();
        for (id, record) in led.log(ctx).read_from(self.applied).flat_map(|it| it.group_records()) {
            if let GroupRecord::Offset(partition, Some(_)) = record {
                written.get_or_default(id.clone()).insert(partition.clone());
            }
        }
        let pending = self.pending.clone();
        self.with_each_group(ctx, parts, &mut |group, cx| {
            let mut partitions = written.remove(&group.id).unwrap_or_default();
            for partition in group.offsets.keys().chain(pending.partitions_of(&group.id).iter()) {
                partitions.insert(partition.clone());
            }
            let deleted = partitions.into_iter().filter(|it| topics.contains(&it.topic));
            cx.records.extend(deleted.map(|partition| GroupRecord::Offset(partition, None)));
        });
    }

    /// Applies the committed offsets that are now replicated, and answers the requests that waited.
    pub(super) fn settle(&mut self, ctx: &mut Context, parts: &mut GroupBrokerParts) {
        if let Ok(led) = parts.replicas.leader_partition(parts.image, &self.log.partition, None) {
            for entry in led.log(ctx).read(self.applied, led.high_watermark) {
                self.applied = entry.end_offset();
                self.pending.replay(entry, &mut |id, record| {
                    self.groups.get_mut(id).into_iter().for_each(|group| group.apply(record));
                });
            }
        }
        while let Some(((id, waiter), outcome)) = self.log.next_settled(ctx, parts.replicas) {
            self.complete(ctx, parts, &id, waiter, outcome);
        }
    }

    /// Answers what waited for a write, now that the write is replicated or has failed.
    fn complete(
        &mut self,
        ctx: &mut Context,
        parts: &mut GroupBrokerParts,
        id: &Text,
        waiter: Waiter,
        outcome: Replication,
    ) {
        match (waiter, outcome) {
            (Waiter::Assignment { generation }, _) => {
                self.with_group(ctx, parts, id, &mut |group, cx| {
                    group.on_assignment_written(cx, generation, outcome.err())
                })
            }
            (Waiter::Reply { to, .. } | Waiter::OffsetFetch(to), Err((error, cause))) => {
                ctx.respond(to, GroupResponse::wrap(Err(error), cause))
            }
            (Waiter::OffsetFetch(to), Ok(_)) => ctx.respond(to, self.offsets_of(id, true)),
            (Waiter::Reply { to, answer, cause, is_commit }, Ok(end)) => {
                if is_commit {
                    let log = self.log.partition.clone();
                    ctx.observe(GroupObservation::CommitAcknowledged { log, end }.of(id));
                }
                ctx.respond(to, GroupResponse::wrap(answer, cause))
            }
        }
    }
}

impl Group {
    fn on_request(
        &mut self,
        cx: &mut GroupContext,
        from: ReplyTo,
        request: &GroupRequest,
        is_new: bool,
    ) -> CallOutcome {
        let is_share = self.metadata.protocol == GroupProtocol::Share;
        match &request.call {
            GroupCall::MemberHeartbeat { subscription, owned } => {
                self.adopt_protocol(cx, from.client, subscription.protocol, request.epoch, is_new)?;
                self.on_member_heartbeat(cx, from.client, request, subscription, owned.as_ref())
            }
            GroupCall::AlterShareGroupOffsets(offsets) => {
                self.adopt_protocol(cx, from.client, GroupProtocol::Share, JOIN_EPOCH, is_new)?;
                self.on_alter_share_offsets(cx, from, offsets)
            }
            GroupCall::OffsetDelete(partitions) if is_share => {
                self.on_delete_share_offsets(cx, partitions)
            }
            GroupCall::DeleteGroups => self.delete(cx),
            GroupCall::JoinGroup(_) if is_share => Err(ErrorCode::InconsistentGroupProtocol),
            _ if is_share => Err(ErrorCode::GroupIdNotFound),
            GroupCall::JoinGroup(subscription) => self.on_join(cx, from, request, subscription),
            GroupCall::SyncGroup(assignment) => self.on_sync(cx, from, request, assignment),
            GroupCall::Heartbeat => self.on_heartbeat(cx, request),
            GroupCall::LeaveGroup => self.on_leave_group(cx, request),
            GroupCall::OffsetCommit(offsets) => self.on_commit(cx, from.client, request, offsets),
            GroupCall::TxnOffsetCommit(offsets, id, producer, _) => {
                cx.transaction = Some((id.clone(), *producer));
                self.on_commit(cx, from.client, request, offsets).map_err(|error| match error {
                    ErrorCode::StaleMemberEpoch => ErrorCode::IllegalGeneration,
                    error => error,
                })
            }
            GroupCall::OffsetDelete(partitions) => self.on_offset_delete(cx, partitions),
            _ => Err(ErrorCode::UnknownMemberId),
        }
    }
}
