//! The `topic` and `set` lines, which are requests to the controller.

use highwater_engine::config::ConfigKind;
use highwater_engine::ids::NodeId;
use highwater_engine::metadata::ConfigResource;
use highwater_engine::protocol::{AdminRequest, ConfigOp, NewTopic};
use highwater_syntax as syntax;

use super::clients::Clients;
use super::context::Context;
use super::jobs::{self, Step};
use super::names::Names;
use super::nodes;
use crate::RefusalReason;
use crate::configs::{collect, config_warnings, validate};
use crate::partition_limit::{check_partition_limit, reserved_partitions};

pub(super) fn create_topic(
    cx: &mut Context,
    topic: &syntax::Topic,
) -> Result<Vec<Step>, RefusalReason> {
    let configs = collect(&topic.configs);
    validate(ConfigKind::Topic, &configs)?;
    let assignment = topic.assignment.clone().unwrap_or_default();
    let is_placed = assignment.is_empty();
    let partitions = topic.partitions.unwrap_or(assignment.len().max(1) as i32);
    let held: usize = cx.world.metadata().topics.values().map(|it| it.partitions.len()).sum();
    check_partition_limit(held + reserved_partitions(cx.world, Some(&topic.name)), partitions)?;
    let replicas = topic.replicas.unwrap_or(nodes::members(cx.world).count().min(3) as i32);
    cx.warn(config_warnings(ConfigKind::Topic, &configs));
    Ok(jobs::change(AdminRequest::CreateTopic(NewTopic {
        name: topic.name.as_str().into(),
        partitions: is_placed.then_some(partitions),
        replication_factor: is_placed.then_some(replicas),
        assignment: assignment
            .iter()
            .map(|ids| ids.iter().copied().map(NodeId).collect())
            .collect(),
        configs,
    })))
}

/// A `set` line that is for a topic or the cluster.
pub(super) fn set(
    cx: &mut Context,
    clients: &Clients,
    set: &syntax::Set,
) -> Result<Vec<Step>, RefusalReason> {
    let names = Names { world: cx.world, clients };
    let name = set.name.as_deref();
    let (kind, resource) = match name {
        None => (ConfigKind::Server, ConfigResource::Cluster),
        Some(name) if names.topic(name).is_ok() => {
            (ConfigKind::Topic, ConfigResource::Topic(name.into()))
        }
        Some(name) => return Err(names.unknown_topic_or_client(name)),
    };
    let options = [
        ("rate", set.rate.is_some()),
        ("work", set.work.is_some()),
        ("commit", set.commit.is_some()),
        ("ack", set.ack.is_some()),
        ("offsets", set.offsets.is_some()),
        ("sink", set.sink.is_some()),
        ("keys", set.keys.is_some()),
        ("compression-ratio", set.compression_ratio.is_some()),
        ("on-unreadable", set.on_unreadable.is_some()),
        ("zone", set.zone.is_some()),
        ("client", set.library.is_some()),
        ("unset", !set.unset.is_empty()),
    ];
    if let Some(&(option, _)) = options.iter().find(|(_, is_given)| *is_given) {
        return Err(RefusalReason::OptionDoesNotApply {
            option,
            name: name.unwrap_or("cluster").into(),
        });
    }
    let written = collect(&set.configs);
    let mut configs = cx.world.metadata().configs_of(&resource);
    configs.merge(&written);
    validate(kind, &configs)?;
    cx.warn(config_warnings(kind, &written));
    let changes =
        written.iter().map(|(name, value)| (name.into(), ConfigOp::Set(value.into()))).collect();
    Ok(jobs::change(AdminRequest::IncrementalAlterConfigs { resource, changes }))
}
