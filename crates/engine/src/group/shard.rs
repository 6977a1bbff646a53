//! The groups of one partition of `__consumer_offsets`: their requests, writes and answers.

use std::rc::Rc;

use super::coordinator::{describe, group_settings};
use super::runtime::CoordinatorLog;
use super::share_state::Initialization;
use super::{CoordinatorRecord, Departure, Group, GroupRecord, PendingOffsets};
use crate::audit::GroupObservation;
use crate::broker::{BrokerTimer, Partition, Replicas};
use crate::collections::{SortedMap, SortedSet};
use crate::config::CoordinatorSettings;
use crate::metadata::MetadataImage;
use crate::protocol::{
    ErrorCode, GroupAnswer, GroupCall, GroupProtocol, GroupRequest, GroupResponse, JOIN_EPOCH,
    ProducerIdAndEpoch, Response,
};
use crate::server::ServerSpec;
use crate::sim::{Cause, Context, ReplyTo};
use crate::types::{Epoch, Millis, Offset, Text, TopicPartition};

/// One request or timeout's worth of work on a group.
pub(super) struct Turn<'a, 'b> {
    pub ctx: &'a mut Context<'b>,
    pub image: &'a MetadataImage,
    pub settings: &'a CoordinatorSettings,
    pub records: Vec<GroupRecord>,
    /// The transaction that the records belong to.
    pub transaction: Option<(Text, ProducerIdAndEpoch)>,
    /// Whether the group's metadata is to be written when the turn ends.
    pub stores_metadata: bool,
    pub waiters: Vec<Waiter>,
    pub initializations: &'a mut Vec<Initialization>,
}

/// What waits for the high watermark.
#[derive(Clone, Debug)]
pub(super) enum Waiter {
    Reply {
        to: ReplyTo,
        answer: Result<GroupAnswer, ErrorCode>,
        cause: Cause,
        is_commit: bool,
    },
    OffsetFetch(ReplyTo),
    /// The members' SyncGroup requests.
    Assignment {
        generation: Epoch,
    },
}

/// What a group makes of a request. None leaves the answer to the group.
pub(super) type Outcome = Result<Option<GroupAnswer>, ErrorCode>;

#[derive(Clone, Debug)]
pub(super) struct Shard {
    pub log: CoordinatorLog<(Text, Waiter)>,
    /// The offsets below this are in their groups.
    pub applied: Offset,
    pub pending: PendingOffsets,
    pub groups: SortedMap<Text, Group>,
    pub expires_offsets_at: Millis,
}

/// The parts of the broker that a shard works with.
pub(super) struct Surroundings<'a> {
    pub image: &'a MetadataImage,
    pub replicas: &'a mut Replicas,
    pub spec: &'a ServerSpec,
    pub settings: &'a CoordinatorSettings,
    pub initializations: &'a mut Vec<Initialization>,
}

impl Shard {
    /// Replays the whole log, what is not yet committed included.
    pub fn load(ctx: &mut Context, around: &Surroundings, led: &Partition) -> Self {
        let log = led.log(ctx);
        let mut shard = Self {
            log: CoordinatorLog::new(
                led.name.clone(),
                log.end_offset(),
                around.settings.commit_timeout,
            ),
            applied: log.start_offset(),
            pending: PendingOffsets::default(),
            groups: SortedMap::new(),
            expires_offsets_at: ctx.now() + around.settings.retention_check_interval,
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
            shard.create(around, &id).metadata = Rc::unwrap_or_clone(metadata.unwrap_or_default());
        }
        ctx.wake_by(BrokerTimer::Coordinator, shard.expires_offsets_at);
        shard
    }

    fn create(&mut self, around: &Surroundings, id: &Text) -> &mut Group {
        let new = || Group::new(id.clone(), group_settings(around.image, around.spec, id));
        self.groups.get_or_insert_with(id.clone(), new)
    }

    pub fn on_request(
        &mut self,
        ctx: &mut Context,
        around: &mut Surroundings,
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
            GroupCall::OffsetCommit(_) => (request.epoch < 0, ErrorCode::GroupIdNotFound),
            GroupCall::TxnOffsetCommit(..) => (request.epoch < 0, ErrorCode::IllegalGeneration),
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
        let group = self.create(around, &id);
        if let GroupCall::DescribeGroups = request.call {
            let description = GroupAnswer::Description(describe(group, around.spec));
            return ctx.respond(from, GroupResponse::wrap(Ok(description), None));
        }
        self.with_group(ctx, around, &id, &mut |group, turn| {
            if is_new && matches!(request.call, GroupCall::JoinGroup(_)) {
                group.begin_as_classic(turn);
            }
            let answer = match group.on_request(turn, from, &request, is_new) {
                Ok(None) => return,
                Ok(Some(answer)) => Ok(answer),
                // To a heartbeat this is news and no refusal, so it waits like any other answer.
                Err(error @ ErrorCode::RebalanceInProgress)
                    if matches!(request.call, GroupCall::Heartbeat) =>
                {
                    Err(error)
                }
                Err(error) => {
                    let is_member = group.metadata.members.contains_key(&request.member);
                    let departure = group.departures.get(&from.client).filter(|_| !is_member);
                    let cause = departure.copied().unwrap_or(group.metadata.cause);
                    return turn.ctx.respond(from, GroupResponse::wrap(Err(error), cause));
                }
            };
            let is_commit =
                matches!(request.call, GroupCall::OffsetCommit(_) | GroupCall::TxnOffsetCommit(..));
            let cause = group.metadata.cause;
            turn.waiters.push(Waiter::Reply { to: from, answer, cause, is_commit });
        });
    }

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

    /// Lets the group work, then appends what it wrote.
    pub fn with_group(
        &mut self,
        ctx: &mut Context,
        around: &mut Surroundings,
        id: &Text,
        work: &mut dyn FnMut(&mut Group, &mut Turn),
    ) {
        let Some(group) = self.groups.get_mut(id) else { return };
        let mut turn = Turn {
            ctx,
            image: around.image,
            settings: around.settings,
            records: Vec::new(),
            transaction: None,
            stores_metadata: false,
            waiters: Vec::new(),
            initializations: around.initializations,
        };
        work(group, &mut turn);
        let Turn { mut records, transaction, stores_metadata, waiters, .. } = turn;
        if matches!(records.last(), Some(GroupRecord::Metadata(None))) {
            self.groups.remove(id);
        } else if stores_metadata {
            records.push(GroupRecord::Metadata(Some(Rc::new(group.metadata.clone()))));
        }
        let records =
            records.into_iter().map(|record| CoordinatorRecord::Group(id.clone(), record));
        self.log.append(ctx, around.image, around.replicas, records.collect(), transaction);
        for waiter in waiters {
            self.log.defer(ctx, (id.clone(), waiter));
        }
    }

    pub fn with_each_group(
        &mut self,
        ctx: &mut Context,
        around: &mut Surroundings,
        work: &mut dyn FnMut(&mut Group, &mut Turn),
    ) {
        for id in self.groups.keys().cloned().collect::<Vec<_>>() {
            self.with_group(ctx, around, &id, work);
        }
    }

    /// Writes a tombstone for each offset in these topics, be it replicated, pending or neither. A
    /// shard that is not loaded at this moment keeps its offsets (`onTopicsDeleted`).
    pub fn delete_offsets_of(
        &mut self,
        ctx: &mut Context,
        around: &mut Surroundings,
        topics: &[Text],
    ) {
        let Ok(led) = around.replicas.led(around.image, &self.log.partition, None) else { return };
        let mut written: SortedMap<Text, SortedSet<TopicPartition>> = SortedMap::new();
        for (id, record) in led.log(ctx).read_from(self.applied).flat_map(|it| it.group_records()) {
            if let GroupRecord::Offset(partition, Some(_)) = record {
                written.get_or_default(id.clone()).insert(partition.clone());
            }
        }
        let pending = self.pending.clone();
        self.with_each_group(ctx, around, &mut |group, turn| {
            let mut partitions = written.remove(&group.id).unwrap_or_default();
            for partition in group.offsets.keys().chain(pending.partitions_of(&group.id).iter()) {
                partitions.insert(partition.clone());
            }
            let deleted = partitions.into_iter().filter(|it| topics.contains(&it.topic));
            turn.records.extend(deleted.map(|partition| GroupRecord::Offset(partition, None)));
        });
    }

    /// Applies the offsets that have been replicated, and answers those that waited.
    pub fn settle(&mut self, ctx: &mut Context, around: &mut Surroundings) {
        if let Ok(led) = around.replicas.led(around.image, &self.log.partition, None) {
            for entry in led.log(ctx).read(self.applied, led.high_watermark) {
                self.applied = entry.end_offset();
                self.pending.replay(entry, &mut |id, record| {
                    self.groups.get_mut(id).into_iter().for_each(|group| group.apply(record));
                });
            }
        }
        while let Some(((id, waiter), outcome)) = self.log.next_settled(ctx, around.replicas) {
            match (waiter, outcome) {
                (Waiter::Assignment { generation }, _) => {
                    self.with_group(ctx, around, &id, &mut |group, turn| {
                        group.on_assignment_written(turn, generation, outcome.err())
                    })
                }
                (Waiter::Reply { to, .. } | Waiter::OffsetFetch(to), Err((error, cause))) => {
                    ctx.respond(to, GroupResponse::wrap(Err(error), cause))
                }
                (Waiter::OffsetFetch(to), Ok(_)) => ctx.respond(to, self.offsets_of(&id, true)),
                (Waiter::Reply { to, answer, cause, is_commit }, Ok(end)) => {
                    if is_commit {
                        let log = self.log.partition.clone();
                        ctx.observe(GroupObservation::CommitAcknowledged { log, end }.of(&id));
                    }
                    ctx.respond(to, GroupResponse::wrap(answer, cause))
                }
            }
        }
    }
}

impl Group {
    fn on_request(
        &mut self,
        turn: &mut Turn,
        from: ReplyTo,
        request: &GroupRequest,
        is_new: bool,
    ) -> Outcome {
        let is_share = self.metadata.protocol == GroupProtocol::Share;
        match &request.call {
            GroupCall::MemberHeartbeat { subscription, owned } => {
                self.adopt_protocol(
                    turn,
                    from.client,
                    subscription.protocol,
                    request.epoch,
                    is_new,
                )?;
                self.on_member_heartbeat(turn, from.client, request, subscription, owned.as_ref())
            }
            GroupCall::AlterShareGroupOffsets(offsets) => {
                self.adopt_protocol(turn, from.client, GroupProtocol::Share, JOIN_EPOCH, is_new)?;
                self.on_alter_share_offsets(turn, from, offsets)
            }
            GroupCall::OffsetDelete(partitions) if is_share => {
                self.on_delete_share_offsets(turn, partitions)
            }
            GroupCall::DeleteGroups => self.delete(turn),
            GroupCall::JoinGroup(_) if is_share => Err(ErrorCode::InconsistentGroupProtocol),
            _ if is_share => Err(ErrorCode::GroupIdNotFound),
            GroupCall::JoinGroup(subscription) => self.on_join(turn, from, request, subscription),
            GroupCall::SyncGroup(assignment) => self.on_sync(turn, from, request, assignment),
            GroupCall::Heartbeat => self.on_heartbeat(turn, request),
            GroupCall::LeaveGroup if self.sessions.contains_key(&request.member) => {
                self.remove_member(turn, &request.member, Departure::Left, request.cause);
                Ok(Some(GroupAnswer::Done))
            }
            GroupCall::OffsetCommit(offsets) => self.on_commit(turn, from.client, request, offsets),
            GroupCall::TxnOffsetCommit(offsets, id, producer) => {
                turn.transaction = Some((id.clone(), *producer));
                self.on_commit(turn, from.client, request, offsets).map_err(|error| match error {
                    ErrorCode::StaleMemberEpoch => ErrorCode::IllegalGeneration,
                    error => error,
                })
            }
            GroupCall::OffsetDelete(partitions) => self.on_offset_delete(turn, partitions),
            _ => Err(ErrorCode::UnknownMemberId),
        }
    }
}
