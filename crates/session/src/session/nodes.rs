//! The cluster's nodes, and how far they have got, as someone who sees the whole world can tell.

use highwater_engine::World;
use highwater_engine::ids::{HostId, NodeId, Offset};
use highwater_engine::inspect::{Host, Listener};

pub(super) fn brokers(world: &World) -> impl Iterator<Item = (NodeId, &Host)> {
    world
        .hosts()
        .filter_map(|host| Some((host.server_spec().filter(|spec| spec.is_broker)?.id, host)))
}

/// The brokers, without those that are both stopped and unregistered.
pub(super) fn members(world: &World) -> impl Iterator<Item = (NodeId, &Host)> {
    brokers(world).filter(|(id, host)| !host.is_down() || world.metadata().brokers.contains_key(id))
}

pub(super) fn controllers(world: &World) -> impl Iterator<Item = &Host> {
    world.hosts().filter(|host| host.server_spec().is_some_and(|spec| spec.is_controller))
}

/// The controller of the latest epoch, if its process is running.
pub(super) fn active_controller(world: &World) -> Option<NodeId> {
    let awake = world.hosts().filter(|host| !host.paused);
    let active = awake.filter_map(|host| Some((host.controller()?.epoch, host.node_id()?)));
    active.max().map(|(_, id)| id)
}

/// Kafka ignores a protocol in front of an address, and a host's name has no case.
pub(super) fn broker_at(world: &World, address: &str) -> Option<NodeId> {
    let name = address.trim().rsplit("://").next()?.split(':').next()?;
    brokers(world).find(|(_, host)| host.name.eq_ignore_ascii_case(name)).map(|(id, _)| id)
}

/// Whether every broker is unfenced and knows it, and knows the same of the others.
pub(super) fn has_booted(world: &World) -> bool {
    let is_ready = |(_, host): (NodeId, &Host)| {
        let Some(image) = host.image() else { return false };
        world.network().is_listening(host.id, Listener::Broker)
            && brokers(world).all(|(id, _)| image.is_unfenced(id))
    };
    brokers(world).all(|(id, _)| world.metadata().is_unfenced(id)) && brokers(world).all(is_ready)
}

/// Whether every broker that can be reached has applied the metadata log up to `offset`.
pub(super) fn has_spread(world: &World, offset: Offset) -> bool {
    let Some(controller) = active_controller(world).and_then(|id| world.node(id)) else {
        return true;
    };
    brokers(world).all(|(id, host)| {
        let is_reachable = !host.paused
            && world.metadata().is_unfenced(id)
            && world.network().is_listening(host.id, Listener::Broker)
            && !world.network().is_cut(host.id, controller.id);
        !is_reachable || host.image().is_none_or(|image| image.end_offset >= offset)
    })
}

/// Whether the broker's current process is serving, and in the ISR of all that it holds.
pub(super) fn is_in_sync(world: &World, host: HostId) -> bool {
    let (metadata, id) = (world.metadata(), world.host(host).node_id().unwrap_or_default());
    let mut partitions = metadata.topics.values().flat_map(|topic| &topic.partitions);
    world.network().is_listening(host, Listener::Broker)
        && metadata.is_active(id)
        && partitions.all(|state| state.isr.contains(&id) || !state.replicas.contains(&id))
}
