//! The digest tells apart worlds that the trace hash takes for the same.

use std::rc::Rc;

use highwater_engine::World;
use highwater_engine::actions::{Action, ClientCommand, SendOrder};
use highwater_engine::ids::{NodeId, PartitionIndex, TopicPartition};
use highwater_engine::specs::{ClusterSpec, HostSpec, NodeSpec, ProducerSpec};

/// One node and a producer that is about to send `value`, 10 s into the run.
fn about_to_send(value: &str) -> World {
    let id = NodeId(1);
    let node = NodeSpec { name: "n1".into(), id, is_broker: true, is_controller: true, rack: None };
    let mut world = World::new(ClusterSpec { nodes: vec![node], ..ClusterSpec::default() });
    world.run_until(10_000);
    let spec = ProducerSpec {
        topics: vec!["t".into()],
        bootstrap_servers: vec![id],
        ..ProducerSpec::default()
    };
    let producer = world.add_client("p".into(), HostSpec::Producer(Rc::new(spec))).unwrap();
    let order = SendOrder { count: 1, value: Some(value.into()), ..SendOrder::default() };
    world.apply(Action::Command(producer, ClientCommand::Send(order))).unwrap();
    world
}

#[test]
fn a_record_with_another_value_changes_the_digest_and_not_the_trace_hash() {
    let [one, other] = ["a", "b"].map(|value| {
        let mut world = about_to_send(value);
        world.run_until(20_000);
        let partition = TopicPartition::new(&"t".into(), PartitionIndex::FIRST);
        assert_eq!(world.node(NodeId(1)).unwrap().log(&partition).unwrap().end_offset(), 1);
        world
    });
    assert_eq!(one.trace_hash(), other.trace_hash());
    assert_ne!(one.digest(), other.digest());
}

#[test]
fn a_clone_that_stops_on_the_way_reaches_the_same_digest() {
    let mut straight = about_to_send("a");
    let (mut halting, before) = (straight.clone(), straight.digest());
    straight.run_until(20_000);
    assert_eq!(halting.digest(), before, "running the original changed its clone");
    (10_000..=20_000).step_by(50).for_each(|time| halting.run_until(time));
    assert_eq!(halting.digest(), straight.digest());
    assert_ne!(before, straight.digest());
}
