//! The `cluster` line, and the lines that add, remove and restart its nodes.

use highwater_engine::World;
use highwater_engine::config::{ConfigKind, Configs};
use highwater_engine::ids::NodeId;
use highwater_engine::protocol::AdminRequest;
use highwater_engine::specs::{ClusterSpec, Hardware, NodeSpec};
use highwater_syntax::{self as syntax, Target, limits};

use super::jobs::{self, Step};
use super::names::Names;
use super::nodes;
use crate::configs::{collect, config_warnings, validate};
use crate::partition_limit::{DRAWN_INTERNAL_PARTITIONS, enlarged_internal_topics};
use crate::{RefusalReason, Warning};

pub(super) fn spec(
    cluster: &syntax::Cluster,
    seed: Option<u64>,
) -> Result<(ClusterSpec, Vec<Warning>), RefusalReason> {
    let written = collect(&cluster.configs);
    validate(ConfigKind::Server, &written)?;
    let mut configs = internal_topic_defaults(cluster.broker_ids.len());
    configs.merge(&written);
    limits::PARTITIONS
        .check(enlarged_internal_topics(&configs).map(|(_, size)| size as u64).sum())?;

    let voters = cluster.controller_ids();
    let mut nodes = Vec::new();
    for (index, &id) in cluster.broker_ids.iter().enumerate() {
        nodes.push(NodeSpec {
            name: format!("b{id}").into(),
            id: NodeId(id),
            is_broker: true,
            is_controller: voters.contains(&id),
            rack: cluster.broker_rack(index).map(Into::into),
        });
    }
    for (index, &id) in voters.iter().enumerate().filter(|_| !cluster.combined) {
        nodes.push(NodeSpec {
            name: format!("c{}", index + 1).into(),
            id: NodeId(id),
            is_broker: false,
            is_controller: true,
            rack: cluster.controller_rack(index).map(Into::into),
        });
    }
    let syntax::Cluster { latency, dynamic_quorum, bandwidth, disk, recovery_speed, .. } = *cluster;
    let hardware = Hardware { bandwidth, disk, recovery_speed };
    let spec = ClusterSpec {
        seed: seed.unwrap_or(cluster.seed),
        latency,
        hardware,
        nodes,
        dynamic_quorum,
        configs,
    };
    Ok((spec, config_warnings(ConfigKind::Server, &written)))
}

/// Internal topics fit on the stage, and a small cluster should just work.
fn internal_topic_defaults(brokers: usize) -> Configs {
    let mut configs = Configs::new();
    for topic in ["offsets.topic", "transaction.state.log", "share.coordinator.state.topic"] {
        configs.set(&[topic, ".num.partitions"].concat(), &DRAWN_INTERNAL_PARTITIONS.to_string());
        if brokers < 3 {
            configs.set(&[topic, ".replication.factor"].concat(), &brokers.to_string());
            if topic != "offsets.topic" {
                configs.set(&[topic, ".min.isr"].concat(), "1");
            }
        }
    }
    configs
}

pub(super) fn add_broker(
    world: &mut World,
    id: Option<NodeId>,
    rack: Option<&str>,
) -> Result<(), RefusalReason> {
    limits::BROKERS.check(nodes::brokers(world).count() as u64 + 1)?;
    let highest = nodes::brokers(world).map(|(id, _)| id).max().unwrap_or_default();
    let id = id.unwrap_or(free_node_id(world, highest));
    let (name, rack) = (format!("b{id}").into(), rack.map(Into::into));
    add_node(world, &NodeSpec { name, id, is_broker: true, is_controller: false, rack })
}

pub(super) fn add_controller(
    world: &mut World,
    id: Option<NodeId>,
    rack: Option<&str>,
) -> Result<(), RefusalReason> {
    if !nodes::controllers(world).any(|host| host.raft_storage().kraft_version() > 0) {
        return Err(RefusalReason::StaticQuorum);
    }
    let number = nodes::controllers(world).count() + 1;
    limits::CONTROLLER_NODES.check(number as u64)?;
    let (name, id) = (format!("c{number}").into(), id.unwrap_or(free_node_id(world, NodeId(100))));
    let rack = rack.map(Into::into);
    add_node(world, &NodeSpec { name, id, is_broker: false, is_controller: true, rack })
}

pub(super) fn remove_broker(names: Names, target: &Target) -> Result<Vec<Step>, RefusalReason> {
    let (id, host) = names.broker(target)?;
    let mut steps = vec![Step::Stop(host.id), Step::AwaitExit(host.id)];
    steps.extend(jobs::change(AdminRequest::UnregisterBroker(id)));
    Ok(steps)
}

pub(super) fn rolling_restart(world: &World) -> Vec<Step> {
    let mut steps = Vec::new();
    for (_, host) in nodes::brokers(world).filter(|(_, host)| !host.is_down() && !host.paused) {
        steps.extend(
            [Step::Stop, Step::AwaitExit, Step::Start, Step::AwaitInSync].map(|step| step(host.id)),
        );
    }
    steps
}

fn free_node_id(world: &World, after: NodeId) -> NodeId {
    (after.0..i32::MAX)
        .map(|id| NodeId(id + 1))
        .find(|&id| world.node(id).is_none())
        .unwrap_or(after)
}

fn add_node(world: &mut World, node: &NodeSpec) -> Result<(), RefusalReason> {
    let holder = world.node(node.id).map_or(&node.name, |host| &host.name);
    let name = holder.to_string();
    world.add_node(node).map(drop).map_err(|reason| RefusalReason::WrongState { name, reason })
}
