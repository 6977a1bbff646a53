//! Loads and unloads partitions of `__consumer_offsets`, and takes each request to its group.

use std::rc::Rc;

use super::Group;
use super::shard::{GroupBrokerParts, GroupShard};
use super::share_state::Initialization;
use crate::channels::ReplyTo;
use crate::collections::SortedMap;
use crate::config::CoordinatorSettings;
use crate::errors::ErrorCode;
use crate::ids::{OFFSETS_TOPIC, PartitionIndex, Text, TopicPartition};
use crate::internal_topics::{GroupProtocol, partition_for};
use crate::kernel::Context;
use crate::metadata::{GROUP_VERSION, MetadataImage, SHARE_VERSION};
use crate::protocol::{GroupCall, GroupDescription, GroupRequest, GroupResponse, Response};
use crate::roles::coordinator::group_settings;
use crate::roles::replica::ReplicaManager;
use crate::roles::share::Completion;
use crate::specs::ServerSpec;
use crate::timers::BrokerTimer;

/// One broker's group coordinator: a shard for each partition of `__consumer_offsets` that it
/// leads.
#[derive(Clone, Debug, Hash)]
pub(crate) struct GroupCoordinator {
    spec: Rc<ServerSpec>,
    pub(crate) settings: Rc<CoordinatorSettings>,
    shards: SortedMap<PartitionIndex, GroupShard>,
    /// Share state to initialize, which the broker passes on to the share coordinators.
    pub(crate) initializations: Vec<Initialization>,
}

impl GroupCoordinator {
    pub(crate) fn new(spec: Rc<ServerSpec>) -> Self {
        let settings = Rc::new(CoordinatorSettings::read(&spec.configs));
        Self { spec, settings, shards: SortedMap::new(), initializations: Vec::new() }
    }

    /// Borrows the shards apart from what they work with.
    fn split<'a>(
        &'a mut self,
        image: &'a MetadataImage,
        replicas: &'a mut ReplicaManager,
    ) -> (&'a mut SortedMap<PartitionIndex, GroupShard>, GroupBrokerParts<'a>) {
        let Self { spec, settings, shards, initializations } = self;
        (shards, GroupBrokerParts { image, replicas, spec, settings, initializations })
    }

    pub(crate) fn groups(&self) -> impl Iterator<Item = &Group> {
        self.shards.values().flat_map(|shard| shard.groups.values())
    }

    pub(crate) fn group(&self, id: &str) -> Option<&Group> {
        self.shards.values().find_map(|shard| shard.groups.get(id))
    }

    pub(crate) fn list_groups(&self) -> Response {
        Response::ListGroups(self.groups().map(|group| describe(group, &self.spec)).collect())
    }

    pub(crate) fn on_request(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        replicas: &mut ReplicaManager,
        from: ReplyTo,
        request: GroupRequest,
    ) {
        if let Err(error) = self.check_protocol_is_on(image, &request) {
            return ctx.respond(from, GroupResponse::wrap(Err(error), None));
        }
        let (shards, parts) = &mut self.split(image, replicas);
        let partition = partition_for(image, OFFSETS_TOPIC, &request.group);
        let Some(shard) = partition.as_ref().and_then(|name| shards.get_mut(&name.partition))
        else {
            let cause = partition.and_then(|name| image.partition(&name)?.leader_cause);
            return ctx.respond(from, GroupResponse::wrap(Err(ErrorCode::NotCoordinator), cause));
        };
        shard.on_request(ctx, parts, from, request);
        shard.settle(ctx, parts);
    }

    /// Refuses the requests of a protocol that is switched off, as `KafkaApis` does. Groups that
    /// already use it are kept.
    fn check_protocol_is_on(
        &self,
        image: &MetadataImage,
        request: &GroupRequest,
    ) -> Result<(), ErrorCode> {
        let stored = || self.group(&request.group).map(|group| group.metadata.protocol);
        let protocol = match &request.call {
            GroupCall::MemberHeartbeat { subscription, .. } => Some(subscription.protocol),
            GroupCall::AlterShareGroupOffsets(_) => Some(GroupProtocol::Share),
            GroupCall::DescribeGroups => stored(),
            GroupCall::OffsetDelete(_) => stored().filter(|it| *it == GroupProtocol::Share),
            _ => None,
        };
        let is_on = match protocol {
            Some(GroupProtocol::Consumer) => {
                let mut listed = self.settings.protocols.split(',');
                image.feature_level(GROUP_VERSION) > 0
                    && listed.any(|name| name.trim().eq_ignore_ascii_case("consumer"))
            }
            Some(GroupProtocol::Share) => image.feature_level(SHARE_VERSION) > 0,
            _ => true,
        };
        is_on.then_some(()).ok_or(ErrorCode::UnsupportedVersion)
    }

    /// Loads a shard when this broker becomes its leader, and drops it when the leadership goes.
    /// Answers the requests that waited for its high watermark.
    pub(crate) fn on_partitions_changed(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        replicas: &mut ReplicaManager,
        changed: &[TopicPartition],
    ) {
        let (shards, parts) = &mut self.split(image, replicas);
        for name in changed.iter().filter(|name| &*name.topic == OFFSETS_TOPIC) {
            let led = parts.replicas.leader_partition(image, name, None).ok();
            let leads = led.is_some();
            if let Some(led) = led.filter(|_| !shards.contains_key(&name.partition)) {
                let (mut shard, cause) =
                    (GroupShard::load(ctx, parts, led), led.state.leader_cause);
                shard.with_each_group(ctx, parts, &mut |group, cx| group.on_loaded(cx, cause));
                shards.insert(name.partition, shard);
            }
            let Some(shard) = shards.get_mut(&name.partition) else { continue };
            shard.settle(ctx, parts);
            if !leads {
                shard.with_each_group(ctx, parts, &mut |group, cx| {
                    group.refuse_all_parked(cx, ErrorCode::NotCoordinator)
                });
                shards.remove(&name.partition);
            }
        }
    }

    /// Applies changed group configs, and deletes the offsets of deleted topics.
    pub(crate) fn on_metadata(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        replicas: &mut ReplicaManager,
        deleted_topics: &[Text],
    ) {
        let (shards, parts) = &mut self.split(image, replicas);
        let spec = parts.spec;
        for shard in shards.values_mut() {
            shard.with_each_group(ctx, parts, &mut |group, _| {
                group.settings = group_settings(image, spec, &group.id);
            });
            if !deleted_topics.is_empty() {
                shard.delete_offsets_of(ctx, parts, deleted_topics);
            }
        }
    }

    /// Tells a share group whether its partitions' state was initialized. All the completions are
    /// for the same group.
    pub(crate) fn on_initialized(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        replicas: &mut ReplicaManager,
        completions: &[Completion],
    ) {
        let (shards, parts) = &mut self.split(image, replicas);
        for shard in shards.values_mut() {
            shard.with_group(ctx, parts, &completions[0].key.group, &mut |group, cx| {
                for Completion { key, change, result, .. } in completions {
                    group.on_initialized(cx, key, change, result.is_ok());
                }
            });
        }
    }

    pub(crate) fn on_timer(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        replicas: &mut ReplicaManager,
    ) {
        let (shards, parts) = &mut self.split(image, replicas);
        for shard in shards.values_mut() {
            shard.with_each_group(ctx, parts, &mut Group::on_timer);
            if ctx.now() >= shard.expires_offsets_at {
                shard.expires_offsets_at = ctx.now() + parts.settings.retention_check_interval;
                // Offsets expire only when every write is applied. Otherwise one could expire while
                // a newer commit of it is still being replicated.
                if shard.applied == shard.log.written {
                    let pending = shard.pending.clone();
                    shard.with_each_group(ctx, parts, &mut |group, cx| {
                        if pending.partitions_of(&group.id).is_empty() {
                            group.expire_offsets(cx);
                        }
                    });
                }
            }
            ctx.wake_by(BrokerTimer::Coordinator, shard.expires_offsets_at);
            shard.settle(ctx, parts);
        }
    }
}

pub(super) fn describe(group: &Group, spec: &ServerSpec) -> GroupDescription {
    GroupDescription {
        id: group.id.clone(),
        coordinator: spec.id,
        state: group.state(),
        metadata: group.metadata.clone(),
    }
}
