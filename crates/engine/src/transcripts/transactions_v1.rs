//! Transactions as clients from before KIP-890 run them. None of the model's own clients does, so
//! the admin client sends each request.

use std::rc::Rc;

use expect_test::expect;

use super::harness::Cluster;
use crate::actions::Route;
use crate::config::Acks;
use crate::ids::{
    HostId, OFFSETS_TOPIC, PartitionIndex, ProducerIdAndEpoch, TRANSACTION_STATE_TOPIC,
    TopicPartition,
};
use crate::internal_topics::TransactionVersion::V1;
use crate::log::{Batch, ProducerStamp, Record, RecordId};
use crate::protocol::{ProduceRequest, Request, TxnCall, TxnRequest};

const ID: &str = "checkout";
const PROTOCOL: &[&str] = &[
    "InitProducerId",
    "Produce",
    "AddPartitionsToTxn",
    "AddOffsetsToTxn",
    "EndTxn",
    "WriteTxnMarkers",
    "Decided",
    "Completed",
];

/// b1 leads `orders-0`. b3 coordinates, with b2 as its follower. The producer has epoch 0.
fn start() -> Cluster {
    let mut cluster = Cluster::brokers();
    cluster.create_topic("orders", &[&[1]]);
    cluster.create_topic(TRANSACTION_STATE_TOPIC, &[&[3, 2]]);
    init(&mut cluster, None);
    cluster.skip(2_000);
    cluster.watch(PROTOCOL);
    cluster
}

fn producer(epoch: i16) -> ProducerIdAndEpoch {
    ProducerIdAndEpoch { id: 0, epoch }
}

fn orders() -> TopicPartition {
    TopicPartition::new(&"orders".into(), PartitionIndex::FIRST)
}

fn ask(cluster: &mut Cluster, epoch: i16, call: TxnCall) {
    let request = TxnRequest { id: ID.into(), producer: producer(epoch), call, cause: None };
    cluster
        .call(Route::Coordinator(TRANSACTION_STATE_TOPIC, ID.into()), Request::Txn(vec![request]));
}

fn init(cluster: &mut Cluster, epoch: Option<i16>) {
    ask(cluster, 0, TxnCall::InitProducerId { timeout: 60_000, current: epoch.map(producer) });
}

fn add_orders(cluster: &mut Cluster) {
    ask(cluster, 0, TxnCall::AddPartitionsToTxn(vec![orders()]));
    cluster.skip(200);
    cluster.watch(PROTOCOL);
}

fn end(cluster: &mut Cluster, commit: bool) {
    ask(cluster, 0, TxnCall::EndTxn { commit, version: V1, is_fenced_as_v1: true });
}

/// Writes one record to `orders-0` in epoch 0.
fn produce(cluster: &mut Cluster, base_sequence: i32) {
    let id = RecordId { producer: HostId::ADMIN, serial: base_sequence as u32 };
    let batch = Batch {
        records: vec![Record::preloaded(id, 100, 0)],
        stamp: Some(ProducerStamp { base_sequence, ..producer(0).stamp() }),
        transactional_id: Some(ID.into()),
        size: 200,
        ..Batch::default()
    };
    let topics = cluster.world.metadata().topics.iter();
    let request = ProduceRequest {
        client_id: ID.into(),
        topic_ids: topics.map(|(name, topic)| (name.clone(), topic.id)).collect(),
        acks: Acks::All,
        timeout: 30_000,
        batches: vec![(orders(), Rc::new(batch))],
        transaction_version: V1,
    };
    cluster.call(Route::Leader(orders()), Request::Produce(request));
}

#[test]
fn the_producer_adds_its_partitions_and_keeps_its_epoch() {
    let mut cluster = start();
    ask(&mut cluster, 0, TxnCall::AddPartitionsToTxn(vec![orders()]));
    cluster.run(
        200,
        expect![[r#"
        55     admin -> b3  AddPartitionsToTxn [orders-0] producer_epoch=0
        70     admin <- b3  AddPartitionsToTxn ok
    "#]],
    );

    // The leader only verifies that the partition was added.
    produce(&mut cluster, 0);
    cluster.run(
        200,
        expect![[r#"
        255    admin -> b1  Produce orders-0 acks=all producer_epoch=0 sequence=0
        280    b1 -> b3     AddPartitionsToTxn verify_only [orders-0] producer_epoch=0
        285    b1 <- b3     AddPartitionsToTxn ok
        290    admin <- b1  Produce orders-0 offset=0
    "#]],
    );

    // The marker has the epoch of the records.
    end(&mut cluster, true);
    cluster.run(
        200,
        expect![[r#"
        455    admin -> b3  EndTxn commit producer_epoch=0
        455    b3           Decided commit
        470    admin <- b3  EndTxn producer_epoch=0
        490    b3 -> b1     WriteTxnMarkers orders-0 commit producer_epoch=0
        495    b3 <- b1     WriteTxnMarkers ok
        505    b3           Completed
    "#]],
    );

    // The state tells a retry from a change of mind.
    end(&mut cluster, true);
    end(&mut cluster, false);
    cluster.run(
        200,
        expect![[r#"
        655    admin -> b3  EndTxn commit producer_epoch=0
        655    admin -> b3  EndTxn abort producer_epoch=0
        660    admin <- b3  EndTxn producer_epoch=0
        660    admin <- b3  EndTxn INVALID_TXN_STATE
    "#]],
    );

    // The next transaction goes on with the next sequence number, and may end the other way.
    add_orders(&mut cluster);
    produce(&mut cluster, 1);
    cluster.run(
        200,
        expect![[r#"
        55     admin -> b1  Produce orders-0 acks=all producer_epoch=0 sequence=1
        60     b1 -> b3     AddPartitionsToTxn verify_only [orders-0] producer_epoch=0
        65     b1 <- b3     AddPartitionsToTxn ok
        70     admin <- b1  Produce orders-0 offset=2
    "#]],
    );
    end(&mut cluster, false);
    cluster.run(
        200,
        expect![[r#"
        255    admin -> b3  EndTxn abort producer_epoch=0
        255    b3           Decided abort
        270    admin <- b3  EndTxn producer_epoch=0
        270    b3 -> b1     WriteTxnMarkers orders-0 abort producer_epoch=0
        275    b3 <- b1     WriteTxnMarkers ok
        285    b3           Completed
    "#]],
    );
}

#[test]
fn a_write_to_a_partition_that_was_not_added_is_refused() {
    let mut cluster = start();
    produce(&mut cluster, 0);
    cluster.run(
        200,
        expect![[r#"
        55     admin -> b1  Produce orders-0 acks=all producer_epoch=0 sequence=0
        80     b1 -> b3     AddPartitionsToTxn verify_only [orders-0] producer_epoch=0
        85     b1 <- b3     AddPartitionsToTxn TRANSACTION_ABORTABLE
        90     admin <- b1  Produce orders-0 TRANSACTION_ABORTABLE
    "#]],
    );

    // The leader has never seen this producer, but it knows that sequence 0 is still to come.
    add_orders(&mut cluster);
    produce(&mut cluster, 1);
    cluster.run(
        200,
        expect![[r#"
        55     admin -> b1  Produce orders-0 acks=all producer_epoch=0 sequence=1
        60     b1 -> b3     AddPartitionsToTxn verify_only [orders-0] producer_epoch=0
        65     b1 <- b3     AddPartitionsToTxn ok
        70     admin <- b1  Produce orders-0 OUT_OF_ORDER_SEQUENCE_NUMBER
    "#]],
    );
}

#[test]
fn a_leader_that_does_not_know_the_producer_takes_any_sequence() {
    let mut cluster = start();
    add_orders(&mut cluster);
    produce(&mut cluster, i32::MAX);
    cluster.run(
        200,
        expect![[r#"
        55     admin -> b1  Produce orders-0 acks=all producer_epoch=0 sequence=2147483647
        80     b1 -> b3     AddPartitionsToTxn verify_only [orders-0] producer_epoch=0
        85     b1 <- b3     AddPartitionsToTxn ok
        90     admin <- b1  Produce orders-0 offset=0
    "#]],
    );
    produce(&mut cluster, 0);
    cluster.run(
        200,
        expect![[r#"
        255    admin -> b1  Produce orders-0 acks=all producer_epoch=0 sequence=0
        260    admin <- b1  Produce orders-0 offset=1
    "#]],
    );
}

#[test]
fn a_marker_that_overtakes_a_verification_voids_it() {
    let mut cluster = start();
    // A first try, which is refused, connects the leader to the coordinator.
    produce(&mut cluster, 0);
    cluster.skip(200);
    add_orders(&mut cluster);

    // The coordinator vouches for the write. Before its answer arrives, an abort marker does.
    cluster.slow("b1", &["b3"], 300);
    produce(&mut cluster, 0);
    cluster.run(
        400,
        expect![[r#"
        55     admin -> b1  Produce orders-0 acks=all producer_epoch=0 sequence=0
        378    b1 -> b3     AddPartitionsToTxn verify_only [orders-0] producer_epoch=0
    "#]],
    );
    cluster.heal("b1", &["b3"]);
    end(&mut cluster, false);
    cluster.run(
        400,
        expect![[r#"
        455    admin -> b3  EndTxn abort producer_epoch=0
        455    b3           Decided abort
        470    admin <- b3  EndTxn producer_epoch=0
        490    b3 -> b1     WriteTxnMarkers orders-0 abort producer_epoch=0
        495    b3 <- b1     WriteTxnMarkers ok
        505    b3           Completed
        690    b1 <- b3     AddPartitionsToTxn ok
        695    admin <- b1  Produce orders-0 INVALID_TXN_STATE
    "#]],
    );
}

#[test]
fn offsets_are_added_by_their_group() {
    let mut cluster = start();
    cluster.create_topic(OFFSETS_TOPIC, &[&[2]]);
    cluster.watch(PROTOCOL);
    ask(&mut cluster, 0, TxnCall::AddOffsetsToTxn("billing".into()));
    cluster.run(
        200,
        expect![[r#"
        55     admin -> b3  AddOffsetsToTxn billing producer_epoch=0
        70     admin <- b3  AddOffsetsToTxn ok
    "#]],
    );
    end(&mut cluster, true);
    cluster.run(
        200,
        expect![[r#"
        255    admin -> b3  EndTxn commit producer_epoch=0
        255    b3           Decided commit
        270    admin <- b3  EndTxn producer_epoch=0
        290    b3 -> b2     WriteTxnMarkers __consumer_offsets-0 commit producer_epoch=0
        295    b3 <- b2     WriteTxnMarkers ok
        305    b3           Completed
    "#]],
    );
}

#[test]
fn a_producer_gets_a_new_epoch_by_naming_the_one_that_it_has() {
    let mut cluster = start();
    init(&mut cluster, Some(0));
    cluster.run(
        200,
        expect![[r#"
        55     admin -> b3  InitProducerId producer_epoch=0
        70     admin <- b3  InitProducerId producer_epoch=1
    "#]],
    );

    // A retry gets the same answer.
    init(&mut cluster, Some(0));
    cluster.run(
        200,
        expect![[r#"
        255    admin -> b3  InitProducerId producer_epoch=0
        270    admin <- b3  InitProducerId producer_epoch=1
    "#]],
    );

    // Once a new producer has taken over, the old one cannot come back.
    init(&mut cluster, None);
    cluster.run(
        200,
        expect![[r#"
        455    admin -> b3  InitProducerId
        470    admin <- b3  InitProducerId producer_epoch=2
    "#]],
    );
    init(&mut cluster, Some(1));
    cluster.run(
        200,
        expect![[r#"
        655    admin -> b3  InitProducerId producer_epoch=1
        660    admin <- b3  InitProducerId PRODUCER_FENCED
    "#]],
    );
}

#[test]
fn a_timeout_raises_the_epoch() {
    let mut cluster = start();
    add_orders(&mut cluster);
    cluster.run(
        70_000,
        expect![[r#"
        65744  b3           Decided abort
        65779  b3 -> b1     WriteTxnMarkers orders-0 abort producer_epoch=1
        65784  b3 <- b1     WriteTxnMarkers ok
        65794  b3           Completed
    "#]],
    );
    end(&mut cluster, false);
    cluster.run(
        200,
        expect![[r#"
        70055  admin -> b3  EndTxn abort producer_epoch=0
        70060  admin <- b3  EndTxn PRODUCER_FENCED
    "#]],
    );

    // No other producer has taken its place, so it may go on in the new epoch.
    init(&mut cluster, Some(0));
    cluster.run(
        200,
        expect![[r#"
        70255  admin -> b3  InitProducerId producer_epoch=0
        70270  admin <- b3  InitProducerId producer_epoch=1
    "#]],
    );
}
