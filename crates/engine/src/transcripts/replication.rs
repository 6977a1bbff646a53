//! How a partition's leader and followers keep one log (`Partition`, `ReplicaManager`).

use expect_test::expect;

use super::harness::Cluster;
use crate::actions::{Action, DiskAction};
use crate::ids::OFFSETS_TOPIC;
use crate::specs::CommitStyle;

const ACKS_1: &[(&str, &str)] = &[("acks", "1"), ("enable.idempotence", "false")];

/// Creates `orders` with one partition, and has `p1` write its offset 0.
fn start(cluster: &mut Cluster, replicas: &[i32], producer: &[(&str, &str)]) {
    cluster.create_topic("orders", &[replicas]);
    cluster.add_producer("p1", producer);
    cluster.send("p1", 0);
    cluster.skip(2_000);
}

#[test]
fn acks_all_waits_for_the_high_watermark() {
    acks_all(&mut Cluster::brokers());
}

pub(super) fn acks_all(cluster: &mut Cluster) {
    start(cluster, &[1, 2, 3], &[]);
    cluster.watch(&["Produce", "Fetch orders"]);

    // A follower's fetch offset tells the leader what it has. b2 has the record, which makes
    // `min.insync.replicas` copies. That is not enough: acks=all waits for the whole ISR.
    cluster.cut("b3", &["b1"]);
    cluster.send("p1", 0);
    cluster.run(
        100,
        expect![[r#"
        10     p1 -> b1     Produce orders-0 acks=all producer_epoch=0 sequence=1
        15     b2 <- b1     Fetch orders-0 records=[1] high_watermark=1
        20     b2 -> b1     Fetch orders-0 offset=2 last_epoch=0
    "#]],
    );

    // With b3's next fetch the high watermark passes the record, and the producer is answered.
    // Followers learn of it only from a later response.
    cluster.heal("b3", &["b1"]);
    cluster.run(
        1_000,
        expect![[r#"
        105    b3 <- b1     Fetch orders-0 records=[1] high_watermark=1
        110    b3 -> b1     Fetch orders-0 offset=2 last_epoch=0
        115    p1 <- b1     Produce orders-0 offset=1
        525    b2 <- b1     Fetch orders-0 records=[] high_watermark=2
        615    b3 <- b1     Fetch orders-0 records=[] high_watermark=2
    "#]],
    );
}

#[test]
fn acks_1_is_answered_before_a_consumer_may_read() {
    acks_1(&mut Cluster::brokers());
}

pub(super) fn acks_1(cluster: &mut Cluster) {
    start(cluster, &[1, 2], ACKS_1);
    cluster.create_topic(OFFSETS_TOPIC, &[&[3]]);
    cluster.add_consumer("ann", CommitStyle::Never, &[]);
    cluster.skip(5_000);
    cluster.watch(&["Produce", "Fetch orders"]);

    // The leader answers as soon as it has appended. The consumer's fetch gets nothing yet.
    cluster.cut("b2", &["b1"]);
    cluster.send("p1", 0);
    cluster.run(
        100,
        expect![[r#"
        10     p1 -> b1     Produce orders-0 acks=1
        15     p1 <- b1     Produce orders-0 offset=1
    "#]],
    );

    // Whatever `acks` is, consumers read only below the high watermark.
    cluster.heal("b2", &["b1"]);
    cluster.run(
        100,
        expect![[r#"
        105    b2 <- b1     Fetch orders-0 records=[1] high_watermark=1
        110    b2 -> b1     Fetch orders-0 offset=2 last_epoch=0
        115    ann <- b1    Fetch orders-0 records=[1] high_watermark=2
        120    ann -> b1    Fetch orders-0 offset=2
    "#]],
    );
}

#[test]
fn the_leader_asks_the_controller_to_change_the_isr() {
    let mut cluster = Cluster::brokers();
    start(&mut cluster, &[1, 2, 3], ACKS_1);
    cluster.cut("b3", &["b1"]);
    cluster.send("p1", 0);
    cluster.skip(1_000);
    cluster.watch(&["Fetch orders", "FollowerLagging", "AlterPartition", "PartitionChanged"]);

    // b3 has not caught up for `replica.lag.time.max.ms`. The leader only proposes (KIP-497): the
    // high watermark moves on without b3 once the controller has committed the smaller ISR.
    cluster.run(
        45_000,
        expect![[r#"
        31695  b1           FollowerLagging orders-0 follower=3
        31720  b1 -> c0     AlterPartition orders-0 isr=[1,2] partition_epoch=0
        31745  quorum       PartitionChanged orders-0 leader=1 leader_epoch=0 isr=[1,2] elr=[]
        31750  b1 <- c0     AlterPartition orders-0 isr=[1,2] partition_epoch=1
        32165  b2 <- b1     Fetch orders-0 records=[] high_watermark=2
    "#]],
    );

    // b3 is proposed again once it fetches from the high watermark. Each change raises the
    // partition epoch, and neither raises the leader epoch.
    cluster.heal("b3", &["b1"]);
    cluster.run(
        3_000,
        expect![[r#"
        45030  b3 <- b1     Fetch orders-0 records=[1] high_watermark=2
        45035  b3 -> b1     Fetch orders-0 offset=2 last_epoch=0
        45040  b1 -> c0     AlterPartition orders-0 isr=[1,2,3] partition_epoch=1
        45065  quorum       PartitionChanged orders-0 leader=1 leader_epoch=0 isr=[1,2,3] elr=[]
        45070  b1 <- c0     AlterPartition orders-0 isr=[1,2,3] partition_epoch=2
    "#]],
    );
}

#[test]
fn acks_all_is_refused_below_min_isr() {
    let mut cluster = Cluster::brokers();
    start(&mut cluster, &[1, 2], &[]);
    cluster.watch(&["Produce", "BrokerFenced", "PartitionChanged"]);

    // The ISR falls below `min.insync.replicas`, which is 2 here. The high watermark now stands
    // still, so b2 has all that is committed, and stays eligible to lead (KIP-966).
    cluster.apply(Action::Kill, "b2");
    cluster.run(
        10_000,
        expect![[r#"
        8732   quorum       BrokerFenced broker=2 SessionExpired(9000)
        8732   quorum       PartitionChanged orders-0 leader=1 leader_epoch=0 isr=[1] elr=[2]
    "#]],
    );

    // The leader refuses before it appends. The error is retriable, so the producer backs off and
    // sends the same batch again.
    cluster.send("p1", 0);
    cluster.run(
        200,
        expect![[r#"
        10010  p1 -> b1     Produce orders-0 acks=all producer_epoch=0 sequence=1
        10015  p1 <- b1     Produce orders-0 NOT_ENOUGH_REPLICAS
        10123  p1 -> b1     Produce orders-0 acks=all producer_epoch=0 sequence=1
        10128  p1 <- b1     Produce orders-0 NOT_ENOUGH_REPLICAS
    "#]],
    );

    // `min.insync.replicas` never refuses acks=1.
    cluster.apply(Action::Kill, "p1");
    cluster.add_producer("p2", ACKS_1);
    cluster.send("p2", 0);
    cluster.run(
        200,
        expect![[r#"
        10260  p2 -> b1     Produce orders-0 acks=1
        10265  p2 <- b1     Produce orders-0 offset=1
    "#]],
    );
}

#[test]
fn a_silent_leader_is_fenced_and_replaced_from_the_isr() {
    failover(&mut Cluster::brokers());
}

pub(super) fn failover(cluster: &mut Cluster) {
    start(cluster, &[1, 2, 3], &[]);
    cluster.watch(&["BrokerFenced", "PartitionChanged", "BecameLeader", "Produce", "Fetch orders"]);

    // Nothing happens until `broker.session.timeout.ms` after b1's last heartbeat.
    cluster.apply(Action::Kill, "b1");
    cluster.run(6_000, expect![[""]]);

    // Fencing takes b1 out of the ISR, and the first replica left in it leads in a new epoch.
    // Brokers learn that from the metadata log.
    cluster.run(
        5_000,
        expect![[r#"
        8732   quorum       BrokerFenced broker=1 SessionExpired(9000)
        8732   quorum       PartitionChanged orders-0 leader=2 leader_epoch=1 isr=[2,3] elr=[]
        8737   b2           BecameLeader orders-0 epoch=1 log_end=1
        8773   b3 -> b2     Fetch orders-0 offset=1 last_epoch=0
        9278   b3 <- b2     Fetch orders-0 records=[] high_watermark=1
    "#]],
    );

    // The producer finds the new leader, and its sequence numbers carry on.
    cluster.send("p1", 0);
    cluster.run(
        400,
        expect![[r#"
        11030  p1 -> b2     Produce orders-0 acks=all producer_epoch=0 sequence=1
        11035  b3 <- b2     Fetch orders-0 records=[1] high_watermark=1
        11040  b3 -> b2     Fetch orders-0 offset=2 last_epoch=1
        11045  p1 <- b2     Produce orders-0 offset=1
    "#]],
    );
}

#[test]
fn a_replica_outside_the_isr_is_not_elected() {
    lagging_replica(&mut Cluster::brokers());
}

pub(super) fn lagging_replica(cluster: &mut Cluster) {
    start(cluster, &[1, 2, 3], &[]);
    cluster.watch(&["BrokerFenced", "PartitionChanged"]);

    // b3 is alive, but falls out of the ISR.
    cluster.cut("b3", &["b1", "b2"]);
    cluster.send("p1", 0);
    cluster.run(
        46_000,
        expect![[r#"
        32745  quorum       PartitionChanged orders-0 leader=1 leader_epoch=0 isr=[1,2] elr=[]
    "#]],
    );

    // b2 has every committed record, and b3 has not.
    cluster.apply(Action::Kill, "b1");
    cluster.run(
        10_000,
        expect![[r#"
        54857  quorum       BrokerFenced broker=1 SessionExpired(9000)
        54857  quorum       PartitionChanged orders-0 leader=2 leader_epoch=1 isr=[2] elr=[1]
    "#]],
    );

    // With b2 gone too, the partition is left without a leader: b3 would lose records.
    cluster.apply(Action::Kill, "b2");
    cluster.run(
        10_000,
        expect![[r#"
        64992  quorum       BrokerFenced broker=2 SessionExpired(9000)
        64992  quorum       PartitionChanged orders-0 leader=none leader_epoch=2 isr=[] elr=[1,2]
    "#]],
    );
}

#[test]
fn an_eligible_replica_leads_when_the_isr_is_empty() {
    eligible_leader(&mut Cluster::brokers());
}

pub(super) fn eligible_leader(cluster: &mut Cluster) {
    start(cluster, &[1, 2], &[]);
    cluster.watch(&["BrokerFenced", "PartitionChanged", "BecameLeader"]);

    // A replica that leaves an ISR of `min.insync.replicas` or fewer joins the ELR (KIP-966).
    cluster.apply(Action::Pause, "b2");
    cluster.run(
        10_000,
        expect![[r#"
        8732   quorum       BrokerFenced broker=2 SessionExpired(9000)
        8732   quorum       PartitionChanged orders-0 leader=1 leader_epoch=0 isr=[1] elr=[2]
    "#]],
    );
    cluster.apply(Action::Kill, "b1");
    cluster.run(
        10_000,
        expect![[r#"
        18867  quorum       BrokerFenced broker=1 SessionExpired(9000)
        18867  quorum       PartitionChanged orders-0 leader=none leader_epoch=1 isr=[] elr=[1,2]
    "#]],
    );

    // Nothing was committed without b2, so it may lead. It moves from the ELR to the ISR.
    cluster.apply(Action::Resume, "b2");
    cluster.run(
        5_000,
        expect![[r#"
        20030  quorum       PartitionChanged orders-0 leader=2 leader_epoch=2 isr=[2] elr=[1]
        20035  b2           BecameLeader orders-0 epoch=2 log_end=1
    "#]],
    );
}

#[test]
fn a_follower_truncates_where_its_log_left_the_leaders() {
    diverging_follower(&mut Cluster::brokers());
}

pub(super) fn diverging_follower(cluster: &mut Cluster) {
    start(cluster, &[1, 2, 3], ACKS_1);
    cluster.watch(&["Produce", "BecameLeader"]);

    // b1 acknowledges offset 1, and dies before a follower has it.
    cluster.cut("b1", &["b2", "b3"]);
    cluster.send("p1", 0);
    cluster.run(
        100,
        expect![[r#"
        10     p1 -> b1     Produce orders-0 acks=1
        15     p1 <- b1     Produce orders-0 offset=1
    "#]],
    );
    cluster.apply(Action::Kill, "b1");

    // b2 leads in epoch 1, and gives offset 1 to another record.
    cluster.run(
        11_000,
        expect![[r#"
        8737   b2           BecameLeader orders-0 epoch=1 log_end=1
    "#]],
    );
    cluster.send("p1", 0);
    cluster.run(
        2_000,
        expect![[r#"
        11130  p1 -> b2     Produce orders-0 acks=1
        11135  p1 <- b2     Produce orders-0 offset=1
    "#]],
    );

    // Both logs end at 2, so only the epoch of b1's last record shows that they differ (KIP-595).
    // b1 drops the record that it had acknowledged, and fetches b2's.
    cluster.watch(&["Fetch orders", "Truncated"]);
    cluster.heal("b1", &["b2", "b3"]);
    cluster.apply(Action::Start, "b1");
    cluster.run(
        6_000,
        expect![[r#"
        1958   b1 -> b2     Fetch orders-0 offset=2 last_epoch=0
        1963   b1 <- b2     Fetch orders-0 diverging_epoch=0 end_offset=1
        1963   b1           Truncated orders-0 from=2 to=1
        1968   b1 -> b2     Fetch orders-0 offset=1 last_epoch=0
        1973   b1 <- b2     Fetch orders-0 records=[1] high_watermark=2
        1978   b1 -> b2     Fetch orders-0 offset=2 last_epoch=1
    "#]],
    );
}

#[test]
fn an_idempotent_retry_is_not_appended_twice() {
    idempotent_retry(&mut Cluster::brokers());
}

pub(super) fn idempotent_retry(cluster: &mut Cluster) {
    start(cluster, &[1, 2], &[("request.timeout.ms", "1000")]);
    cluster.watch(&["Produce", "Retrying", "DuplicateBatchIgnored"]);

    // The batch arrives, and the link fails before the answer. The producer cannot tell whether
    // the batch was written.
    cluster.send("p1", 0);
    cluster.run(
        12,
        expect![[r#"
        10     p1 -> b1     Produce orders-0 acks=all producer_epoch=0 sequence=1
    "#]],
    );
    cluster.cut("p1", &["b1"]);
    cluster.run(
        1_100,
        expect![[r#"
        1005   p1           Retrying orders-0 REQUEST_TIMED_OUT
    "#]],
    );

    // The leader remembers each producer's last five batches (`ProducerStateEntry`). It knows the
    // sequence number, and answers with the offset that the batch already has.
    cluster.heal("p1", &["b1"]);
    cluster.run(
        1_000,
        expect![[r#"
        1137   p1 -> b1     Produce orders-0 acks=all producer_epoch=0 sequence=1
        1137   b1           DuplicateBatchIgnored orders-0 offset=1
        1142   p1 <- b1     Produce orders-0 offset=1
    "#]],
    );

    // The next record follows it directly.
    cluster.send("p1", 0);
    cluster.run(
        100,
        expect![[r#"
        2122   p1 -> b1     Produce orders-0 acks=all producer_epoch=0 sequence=2
        2137   p1 <- b1     Produce orders-0 offset=2
    "#]],
    );
}

#[test]
fn a_follower_on_a_slow_disk_holds_up_acks_all() {
    let cluster = &mut Cluster::brokers();
    start(cluster, &[1, 2], &[]);
    cluster.watch(&["Produce", "Fetch orders"]);

    // b2 has the record at once, but its next fetch, which tells the leader so, waits for the write.
    cluster.apply(|host| Action::Disk(host, DiskAction::Slow(300)), "b2");
    cluster.send("p1", 0);
    cluster.run(
        400,
        expect![[r#"
        10     p1 -> b1     Produce orders-0 acks=all producer_epoch=0 sequence=1
        15     b2 <- b1     Fetch orders-0 records=[1] high_watermark=1
        320    b2 -> b1     Fetch orders-0 offset=2 last_epoch=0
        325    p1 <- b1     Produce orders-0 offset=1
    "#]],
    );
}
