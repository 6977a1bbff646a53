//! The classic group protocol, and committing offsets (`GroupMetadataManager`, `ClassicGroup`).

use std::rc::Rc;

use expect_test::expect;

use super::harness::Cluster;
use crate::actions::Route;
use crate::ids::{GroupEpoch, OFFSETS_TOPIC, PartitionIndex, TopicPartition};
use crate::internal_topics::CommittedOffset;
use crate::protocol::{GroupCall, GroupRequest, Request};
use crate::specs::CommitStyle;

/// b1 leads both partitions of `orders`. b3 coordinates the group, with b2 as its follower.
fn create_topics(cluster: &mut Cluster) {
    cluster.create_topic("orders", &[&[1], &[1]]);
    cluster.create_topic(OFFSETS_TOPIC, &[&[3, 2]]);
}

#[test]
fn a_rebalance_has_every_member_join_and_then_sync() {
    let mut cluster = Cluster::brokers();
    create_topics(&mut cluster);
    cluster.watch(&["JoinGroup", "SyncGroup", "Heartbeat", "Revoked"]);

    // A newcomer is first given an id (KIP-394). An empty group then waits for more members for
    // `group.initial.rebalance.delay.ms`. The group's leader assigns, and not the coordinator.
    cluster.add_consumer("ann", CommitStyle::Never, &[]);
    cluster.run(
        7_000,
        expect![[r#"
        55     ann -> b3    JoinGroup member=none
        60     ann <- b3    JoinGroup MEMBER_ID_REQUIRED member=ann
        65     ann -> b3    JoinGroup member=ann
        3070   ann <- b3    JoinGroup generation=1 members=[ann]
        3075   ann -> b3    SyncGroup generation=1 ann=[orders-0,orders-1]
        3090   ann <- b3    SyncGroup assigned=[orders-0,orders-1]
        6075   ann -> b3    Heartbeat generation=1
        6080   ann <- b3    Heartbeat ok
    "#]],
    );

    // The coordinator holds bob's join, and cannot call ann. She finds out by her next heartbeat,
    // gives up everything, and joins again. Only the leader is told who the members are.
    cluster.add_consumer("bob", CommitStyle::Never, &[]);
    cluster.run(
        3_000,
        expect![[r#"
        7055   bob -> b3    JoinGroup member=none
        7060   bob <- b3    JoinGroup MEMBER_ID_REQUIRED member=bob
        7065   bob -> b3    JoinGroup member=bob
        9080   ann <- b3    Heartbeat REBALANCE_IN_PROGRESS
        9080   ann          Revoked [orders-0,orders-1]
        9085   ann -> b3    JoinGroup member=ann
        9090   ann <- b3    JoinGroup generation=2 members=[ann,bob]
        9090   bob <- b3    JoinGroup generation=2 members=[]
        9095   ann -> b3    SyncGroup generation=2 ann=[orders-0] bob=[orders-1]
        9095   bob -> b3    SyncGroup generation=2
        9110   ann <- b3    SyncGroup assigned=[orders-0]
        9110   bob <- b3    SyncGroup assigned=[orders-1]
    "#]],
    );
}

#[test]
fn a_commit_from_an_earlier_generation_is_refused() {
    stale_commit(&mut Cluster::brokers());
}

pub(super) fn stale_commit(cluster: &mut Cluster) {
    create_topics(cluster);
    for name in ["ann", "bob"] {
        cluster.add_consumer(name, CommitStyle::Never, &[]);
        cluster.skip(7_000);
    }
    cluster.watch(&["OffsetCommit"]);

    // The group is in generation 2. What ann had in generation 1 may be bob's by now.
    commit_as_ann(cluster, GroupEpoch(1));
    cluster.run(
        100,
        expect![[r#"
        55     admin -> b3  OffsetCommit member=ann generation=1 offsets=[orders-0:0]
        60     admin <- b3  OffsetCommit ILLEGAL_GENERATION
    "#]],
    );

    // The generation is all that was wrong.
    commit_as_ann(cluster, GroupEpoch(2));
    cluster.run(
        100,
        expect![[r#"
        155    admin -> b3  OffsetCommit member=ann generation=2 offsets=[orders-0:0]
        170    admin <- b3  OffsetCommit ok
    "#]],
    );
}

/// Has a tool send the commit, so that the test can choose its generation.
fn commit_as_ann(cluster: &mut Cluster, generation: GroupEpoch) {
    let members = &cluster.world.group("billing").unwrap().metadata.members;
    let partition = TopicPartition::new(&"orders".into(), PartitionIndex::FIRST);
    let offset =
        CommittedOffset { offset: 0, leader_epoch: None, at: cluster.world.now(), metadata: None };
    let request = GroupRequest {
        group: "billing".into(),
        member: members.keys().find(|id| id.starts_with("ann")).unwrap().clone(),
        instance: None,
        epoch: generation,
        call: GroupCall::OffsetCommit(Rc::new([(partition, offset)].into_iter().collect())),
        cause: None,
    };
    let coordinator = Route::Coordinator(OFFSETS_TOPIC, "billing".into());
    cluster.call(coordinator, Request::Group(Box::new(request)));
}

#[test]
fn a_commit_is_answered_once_it_is_replicated() {
    replicated_commit(&mut Cluster::brokers());
}

pub(super) fn replicated_commit(cluster: &mut Cluster) {
    create_topics(cluster);
    cluster.add_producer("p1", &[]);
    cluster.add_consumer("ann", CommitStyle::After, &[]);
    cluster.skip(7_000);
    cluster.watch(&["OffsetCommit", "Fetch __consumer_offsets"]);

    // ann reads a record and commits. The commit is a record of `__consumer_offsets`, which the
    // coordinator's follower cannot fetch.
    cluster.cut("b2", &["b3"]);
    cluster.send("p1", 0);
    cluster.run(
        300,
        expect![[r#"
        30     ann -> b3    OffsetCommit member=ann generation=1 offsets=[orders-0:1,orders-1:0]
    "#]],
    );

    // The answer waits for that partition's high watermark (`CoordinatorRuntime`), so that the
    // next coordinator has every commit that was acknowledged.
    cluster.heal("b2", &["b3"]);
    cluster.run(
        100,
        expect![[r#"
        305    b2 <- b3     Fetch __consumer_offsets-0 records=[2,3] high_watermark=2
        310    b2 -> b3     Fetch __consumer_offsets-0 offset=4 last_epoch=0
        315    ann <- b3    OffsetCommit ok
    "#]],
    );
}
