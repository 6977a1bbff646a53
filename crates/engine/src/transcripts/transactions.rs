//! Transactions, as of KIP-890 (`TransactionCoordinator`, `TransactionMarkerChannelManager`).

use expect_test::expect;

use super::harness::Cluster;
use crate::actions::{Action, TransactionCall};
use crate::ids::{OFFSETS_TOPIC, TRANSACTION_STATE_TOPIC};
use crate::specs::CommitStyle;

const TRANSACTIONAL: &[(&str, &str)] = &[("transactional.id", "checkout")];
const PROTOCOL: &[&str] = &[
    "InitProducerId",
    "Produce",
    "AddPartitionsToTxn",
    "EndTxn",
    "WriteTxnMarkers",
    "Decided",
    "Loaded",
    "Completed",
    "CallFailed",
];

/// b1 leads `orders-0` and b2 `orders-1`. b3 coordinates, with b2 as its follower. `p1` has
/// initialized and begun a transaction, of which no broker knows until it sends a record.
fn start(cluster: &mut Cluster) {
    cluster.create_topic("orders", &[&[1], &[2]]);
    cluster.create_topic(TRANSACTION_STATE_TOPIC, &[&[3, 2]]);
    cluster.add_producer("p1", TRANSACTIONAL);
    cluster.transact("p1", TransactionCall::Begin);
    cluster.skip(2_000);
}

#[test]
fn a_commit_is_decided_and_then_marked_in_each_partition() {
    commit(&mut Cluster::brokers());
}

pub(super) fn commit(cluster: &mut Cluster) {
    start(cluster);
    cluster.watch(PROTOCOL);

    // Before a leader appends a transaction's first batch, it adds the partition to the
    // transaction. So the coordinator knows every partition that will need a marker.
    cluster.send("p1", 0);
    cluster.run(
        200,
        expect![[r#"
        40     p1 -> b1     Produce orders-0 acks=all producer_epoch=0 sequence=0
        65     b1 -> b3     AddPartitionsToTxn [orders-0] producer_epoch=0
        80     b1 <- b3     AddPartitionsToTxn ok
        85     p1 <- b1     Produce orders-0 offset=0
    "#]],
    );
    cluster.send("p1", 1);
    cluster.run(
        200,
        expect![[r#"
        230    p1 -> b2     Produce orders-1 acks=all producer_epoch=0 sequence=0
        255    b2 -> b3     AddPartitionsToTxn [orders-1] producer_epoch=0
        270    b2 <- b3     AddPartitionsToTxn ok
        275    p1 <- b2     Produce orders-1 offset=0
    "#]],
    );

    // A later batch needs no such trip.
    cluster.send("p1", 0);
    cluster.run(
        100,
        expect![[r#"
        410    p1 -> b1     Produce orders-0 acks=all producer_epoch=0 sequence=1
        415    p1 <- b1     Produce orders-0 offset=1
    "#]],
    );

    // The producer is answered once the decision is replicated, and the markers follow. Each
    // transaction ends by raising the epoch, so a late batch cannot slip into the next one.
    cluster.transact("p1", TransactionCall::Commit);
    cluster.run(
        200,
        expect![[r#"
        505    p1 -> b3     EndTxn commit producer_epoch=0
        505    b3           Decided commit
        520    p1 <- b3     EndTxn producer_epoch=1
        540    b3 -> b1     WriteTxnMarkers orders-0 commit producer_epoch=1
        540    b3 -> b2     WriteTxnMarkers orders-1 commit producer_epoch=1
        545    b3 <- b1     WriteTxnMarkers ok
        545    b3 <- b2     WriteTxnMarkers ok
        555    b3           Completed
    "#]],
    );
}

#[test]
fn a_second_producer_fences_the_first() {
    let mut cluster = Cluster::brokers();
    start(&mut cluster);
    cluster.send("p1", 0);
    cluster.skip(500);
    cluster.watch(PROTOCOL);

    // p2 has the same `transactional.id`. The coordinator aborts p1's open transaction, and has p2
    // ask again until that is done.
    cluster.add_producer("p2", TRANSACTIONAL);
    cluster.run(
        1_000,
        expect![[r#"
        155    p2 -> b3     InitProducerId
        155    b3           Decided abort
        170    p2 <- b3     InitProducerId CONCURRENT_TRANSACTIONS
        190    b3 -> b1     WriteTxnMarkers orders-0 abort producer_epoch=1
        195    b3 <- b1     WriteTxnMarkers ok
        205    b3           Completed
        275    p2 -> b3     InitProducerId
        290    p2 <- b3     InitProducerId producer_epoch=2
    "#]],
    );

    // p1's epoch is now an old one.
    cluster.transact("p1", TransactionCall::Commit);
    cluster.run(
        200,
        expect![[r#"
        1005   p1 -> b3     EndTxn commit producer_epoch=0
        1010   p1 <- b3     EndTxn PRODUCER_FENCED
        1010   p1           CallFailed commitTransaction PRODUCER_FENCED
    "#]],
    );
}

#[test]
fn a_new_coordinator_finishes_a_decided_transaction() {
    coordinator_failover(&mut Cluster::brokers());
}

pub(super) fn coordinator_failover(cluster: &mut Cluster) {
    start(cluster);
    cluster.send("p1", 0);
    cluster.skip(500);
    cluster.watch(PROTOCOL);

    // The producer is told that it has committed, though no marker can reach b1.
    cluster.cut("b3", &["b1"]);
    cluster.transact("p1", TransactionCall::Commit);
    cluster.run(
        200,
        expect![[r#"
        5      p1 -> b3     EndTxn commit producer_epoch=0
        5      b3           Decided commit
        20     p1 <- b3     EndTxn producer_epoch=1
    "#]],
    );

    // b2 takes over, finds the decision in `__transaction_state`, and sends the marker. It cannot
    // record the completion yet, since alone it is below that topic's min ISR.
    cluster.apply(Action::Kill, "b3");
    cluster.run(
        12_000,
        expect![[r#"
        8487   b2           Loaded PrepareCommit
        8512   b2 -> b1     WriteTxnMarkers orders-0 commit producer_epoch=1
        8517   b2 <- b1     WriteTxnMarkers ok
    "#]],
    );
}

#[test]
fn read_committed_waits_for_the_marker() {
    read_committed(&mut Cluster::brokers());
}

pub(super) fn read_committed(cluster: &mut Cluster) {
    start(cluster);
    cluster.create_topic(OFFSETS_TOPIC, &[&[3]]);
    cluster.add_consumer("ann", CommitStyle::Never, &[("isolation.level", "read_committed")]);
    cluster.skip(5_000);
    cluster.watch(&["Produce", "WriteTxnMarkers", "Fetch orders"]);

    // The high watermark passes the record, but the last stable offset stays before it.
    cluster.send("p1", 0);
    cluster.run(
        1_000,
        expect![[r#"
        40     p1 -> b1     Produce orders-0 acks=all producer_epoch=0 sequence=0
        85     p1 <- b1     Produce orders-0 offset=0
        160    ann <- b1    Fetch orders-0 records=[] high_watermark=1
    "#]],
    );

    // The marker takes an offset of its own. The leader sends the aborted record too, with a list
    // by which the consumer drops it.
    cluster.transact("p1", TransactionCall::Abort);
    cluster.run(
        200,
        expect![[r#"
        1040   b3 -> b1     WriteTxnMarkers orders-0 abort producer_epoch=1
        1045   b3 <- b1     WriteTxnMarkers ok
        1045   ann <- b1    Fetch orders-0 records=[0,1:abort] high_watermark=2 aborted=[0]
        1050   ann -> b1    Fetch orders-0 offset=2
    "#]],
    );
}
