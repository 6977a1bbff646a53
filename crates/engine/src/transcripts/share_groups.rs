//! Share groups, which lock records in place of owning partitions (KIP-932, `SharePartition`).

use expect_test::expect;

use super::harness::Cluster;
use crate::actions::Action;
use crate::ids::{OFFSETS_TOPIC, SHARE_GROUP_STATE_TOPIC};
use crate::protocol::AcknowledgeType;
use crate::specs::CommitStyle;

const ACCEPTS: CommitStyle = CommitStyle::Acknowledge(Some(AcknowledgeType::Accept));
const HANGS: CommitStyle = CommitStyle::Acknowledge(None);
const PROTOCOL: &[&str] =
    &["ShareFetch", "ShareAcknowledge", "ReadShareGroupState", "WriteShareGroupState", "Released"];

/// b1 leads `orders-0`, with b2 as its follower. b3 keeps the group's state. ann is fetching.
fn start(cluster: &mut Cluster, ann: CommitStyle) {
    cluster.create_topic("orders", &[&[1, 2]]);
    cluster.create_topic(OFFSETS_TOPIC, &[&[3]]);
    cluster.create_topic(SHARE_GROUP_STATE_TOPIC, &[&[3]]);
    cluster.add_producer("p1", &[]);
    cluster.add_consumer("ann", ann, &[]);
    cluster.skip(12_000);
    cluster.watch(PROTOCOL);
}

#[test]
fn an_acknowledgement_outlives_the_leader() {
    acknowledge(&mut Cluster::brokers());
}

pub(super) fn acknowledge(cluster: &mut Cluster) {
    start(cluster, ACCEPTS);

    // A lock is only in the leader's memory, so acquiring writes nothing. The acknowledgement
    // rides on the next fetch, and the leader stores it with the share coordinator.
    cluster.send("p1", 0);
    cluster.run(
        1_000,
        expect![[r#"
        35     ann <- b1    ShareFetch acquired=[0]
        40     ann -> b1    ShareFetch acknowledge=[0:Accept]
        45     b1 -> b3     WriteShareGroupState start_offset=0 0:Acknowledged(deliveries=1)
        50     b1 <- b3     WriteShareGroupState ok
        545    ann <- b1    ShareFetch acquired=[]
        550    ann -> b1    ShareFetch acknowledge=[]
    "#]],
    );

    // The next leader reads that back, and does not deliver the record again.
    cluster.apply(Action::Kill, "b1");
    cluster.run(
        15_000,
        expect![[r#"
        11472  ann -> b2    ShareFetch acknowledge=[]
        11497  b2 -> b3     ReadShareGroupState
        11502  b2 <- b3     ReadShareGroupState start_offset=0 0:Acknowledged(deliveries=1)
        11977  ann <- b2    ShareFetch acquired=[]
    "#]],
    );
}

#[test]
fn a_record_whose_lock_expires_goes_to_another_member() {
    let mut cluster = Cluster::brokers();
    start(&mut cluster, HANGS);

    // ann acquires the record, and never acknowledges it.
    cluster.send("p1", 0);
    cluster.run(
        1_000,
        expect![[r#"
        35     ann <- b1    ShareFetch acquired=[0]
    "#]],
    );

    // bob fetches from the same partition, and gets nothing while she holds the lock.
    cluster.add_consumer("bob", ACCEPTS, &[]);
    cluster.run(
        28_000,
        expect![[r#"
        1085   bob -> b1    ShareFetch acknowledge=[]
        1590   bob <- b1    ShareFetch acquired=[]
    "#]],
    );

    // After `group.share.record.lock.duration.ms` the record is available again. Its delivery
    // count is stored, so that a record that nobody can handle is archived in the end.
    cluster.run(
        3_000,
        expect![[r#"
        30030  b1           Released orders-0 offset=0 LockExpired(30000)
        30035  b1 -> b3     WriteShareGroupState start_offset=0 0:Available(deliveries=1)
        30035  bob <- b1    ShareFetch acquired=[0]
        30040  b1 <- b3     WriteShareGroupState ok
        30040  bob -> b1    ShareFetch acknowledge=[0:Accept]
        30045  b1 -> b3     WriteShareGroupState start_offset=0 0:Acknowledged(deliveries=2)
        30050  b1 <- b3     WriteShareGroupState ok
        30545  bob <- b1    ShareFetch acquired=[]
        30550  bob -> b1    ShareFetch acknowledge=[]
    "#]],
    );
}
