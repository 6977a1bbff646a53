//! Loads and unloads partitions of `__consumer_offsets`, and takes each request to its group.

use std::rc::Rc;

use super::shard::{Shard, Surroundings};
use super::share_state::Initialization;
use super::{Group, partition_for};
use crate::broker::{BrokerTimer, Replicas};
use crate::collections::SortedMap;
use crate::config::{CoordinatorSettings, GroupSettings};
use crate::metadata::{ConfigResource, GROUP_VERSION, MetadataImage, SHARE_VERSION};
use crate::protocol::{
    ErrorCode, GroupCall, GroupDescription, GroupProtocol, GroupRequest, GroupResponse, Response,
};
use crate::server::ServerSpec;
use crate::share::Completion;
use crate::sim::{Context, ReplyTo};
use crate::types::{OFFSETS_TOPIC, Text, TopicPartition};

#[derive(Clone, Debug)]
pub struct GroupCoordinator {
    spec: Rc<ServerSpec>,
    pub(crate) settings: Rc<CoordinatorSettings>,
    shards: SortedMap<i32, Shard>,
    /// For the broker to pass on.
    pub(crate) initializations: Vec<Initialization>,
}

impl GroupCoordinator {
    pub(crate) fn new(spec: Rc<ServerSpec>) -> Self {
        let settings = Rc::new(CoordinatorSettings::read(&spec.configs));
        Self { spec, settings, shards: SortedMap::new(), initializations: Vec::new() }
    }

    fn split<'a>(
        &'a mut self,
        image: &'a MetadataImage,
        replicas: &'a mut Replicas,
    ) -> (&'a mut SortedMap<i32, Shard>, Surroundings<'a>) {
        let Self { spec, settings, shards, initializations } = self;
        (shards, Surroundings { image, replicas, spec, settings, initializations })
    }

    pub fn groups(&self) -> impl Iterator<Item = &Group> {
        self.shards.values().flat_map(|shard| shard.groups.values())
    }

    pub fn group(&self, id: &str) -> Option<&Group> {
        self.shards.values().find_map(|shard| shard.groups.get(id))
    }

    pub(crate) fn list_groups(&self) -> Response {
        Response::ListGroups(self.groups().map(|group| describe(group, &self.spec)).collect())
    }

    pub(crate) fn on_request(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        replicas: &mut Replicas,
        from: ReplyTo,
        request: GroupRequest,
    ) {
        if let Err(error) = self.check_protocol_is_on(image, &request) {
            return ctx.respond(from, GroupResponse::wrap(Err(error), None));
        }
        let (shards, around) = &mut self.split(image, replicas);
        let partition = partition_for(image, OFFSETS_TOPIC, &request.group);
        let Some(shard) = partition.as_ref().and_then(|name| shards.get_mut(&name.partition))
        else {
            let cause = partition.and_then(|name| image.partition(&name)?.leader_cause);
            return ctx.respond(from, GroupResponse::wrap(Err(ErrorCode::NotCoordinator), cause));
        };
        shard.on_request(ctx, around, from, request);
        shard.settle(ctx, around);
    }

    /// `KafkaApis` refuses the requests of a protocol that is switched off. Its groups stay.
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

    /// Follows the leadership and high watermark of the partitions that have changed.
    pub(crate) fn on_partitions_changed(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        replicas: &mut Replicas,
        changed: &[TopicPartition],
    ) {
        let (shards, around) = &mut self.split(image, replicas);
        for name in changed.iter().filter(|name| &*name.topic == OFFSETS_TOPIC) {
            let led = around.replicas.led(image, name, None).ok();
            let leads = led.is_some();
            if let Some(led) = led.filter(|_| !shards.contains_key(&name.partition)) {
                let (mut shard, cause) = (Shard::load(ctx, around, led), led.state.leader_cause);
                shard.with_each_group(ctx, around, &mut |group, turn| group.on_loaded(turn, cause));
                shards.insert(name.partition, shard);
            }
            let Some(shard) = shards.get_mut(&name.partition) else { continue };
            shard.settle(ctx, around);
            if !leads {
                shard.with_each_group(ctx, around, &mut |group, turn| {
                    group.refuse_all_parked(turn, ErrorCode::NotCoordinator)
                });
                shards.remove(&name.partition);
            }
        }
    }

    /// Takes in changed group configs and deleted topics.
    pub(crate) fn on_metadata(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        replicas: &mut Replicas,
        deleted_topics: &[Text],
    ) {
        let (shards, around) = &mut self.split(image, replicas);
        let spec = around.spec;
        for shard in shards.values_mut() {
            shard.with_each_group(ctx, around, &mut |group, _| {
                group.settings = group_settings(image, spec, &group.id);
            });
            if !deleted_topics.is_empty() {
                shard.delete_offsets_of(ctx, around, deleted_topics);
            }
        }
    }

    /// Takes in how the share coordinator fared with one group's partitions.
    pub(crate) fn on_initialized(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        replicas: &mut Replicas,
        completions: &[Completion],
    ) {
        let (shards, around) = &mut self.split(image, replicas);
        for shard in shards.values_mut() {
            shard.with_group(ctx, around, &completions[0].key.group, &mut |group, turn| {
                for Completion { key, change, result, .. } in completions {
                    group.on_initialized(turn, key, change, result.is_ok());
                }
            });
        }
    }

    pub(crate) fn on_timer(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        replicas: &mut Replicas,
    ) {
        let (shards, around) = &mut self.split(image, replicas);
        for shard in shards.values_mut() {
            shard.with_each_group(ctx, around, &mut Group::on_timer);
            if ctx.now() >= shard.expires_offsets_at {
                shard.expires_offsets_at = ctx.now() + around.settings.retention_check_interval;
                // A commit that is still being replicated must not be taken for an old one.
                if shard.applied == shard.log.written {
                    let pending = shard.pending.clone();
                    shard.with_each_group(ctx, around, &mut |group, turn| {
                        if pending.partitions_of(&group.id).is_empty() {
                            group.expire_offsets(turn);
                        }
                    });
                }
            }
            ctx.wake_by(BrokerTimer::Coordinator, shard.expires_offsets_at);
            shard.settle(ctx, around);
        }
    }
}

pub(crate) fn group_settings(
    image: &MetadataImage,
    spec: &ServerSpec,
    id: &Text,
) -> Rc<GroupSettings> {
    let own = image.configs_of(&ConfigResource::Group(id.clone()));
    Rc::new(GroupSettings::over(&image.server_configs(&spec.configs, Some(spec.id)), &own))
}

pub(super) fn describe(group: &Group, spec: &ServerSpec) -> GroupDescription {
    GroupDescription {
        id: group.id.clone(),
        coordinator: spec.id,
        state: group.state(),
        metadata: group.metadata.clone(),
    }
}
