//! KRaft: how three controllers agree on a leader and on a log (`KafkaRaftClient`, KIP-595).

use expect_test::expect;

use super::harness::Cluster;
use crate::actions::Action;

#[test]
fn an_election_has_a_pre_vote_and_then_a_vote() {
    let mut cluster = Cluster::booting_quorum();
    cluster.watch(&["Vote", "BecameLeader", "BeginQuorumEpoch"]);

    // c1's election timeout ends first. It asks whether it could win, without leaving epoch 0
    // (KIP-996). Only then does it raise the epoch and ask for votes. The winner tells the others,
    // since followers pull the log and must know from whom.
    cluster.run(
        3_000,
        expect![[r#"
        1440   c1 -> c2     Vote pre_vote epoch=0 log_end=0 last_epoch=0
        1440   c1 -> c3     Vote pre_vote epoch=0 log_end=0 last_epoch=0
        1445   c1 <- c2     Vote granted epoch=0 leader=none
        1445   c1 <- c3     Vote granted epoch=0 leader=none
        1450   c1 -> c2     Vote epoch=1 log_end=0 last_epoch=0
        1450   c1 -> c3     Vote epoch=1 log_end=0 last_epoch=0
        1455   c1 <- c2     Vote granted epoch=1 leader=none
        1455   c1 <- c3     Vote granted epoch=1 leader=none
        1455   c1           BecameLeader epoch=1 votes=[1,2]
        1460   c1 -> c2     BeginQuorumEpoch epoch=1
        1460   c1 -> c3     BeginQuorumEpoch epoch=1
        1465   c1 <- c2     BeginQuorumEpoch ok
        1465   c1 <- c3     BeginQuorumEpoch ok
    "#]],
    );
}

#[test]
fn a_voter_that_hears_from_its_leader_refuses_a_pre_vote() {
    let mut cluster = Cluster::quorum();
    cluster.watch(&["LostLeader", "Vote", "BecameLeader"]);

    // c3 misses the leader for `controller.quorum.fetch.timeout.ms`. c2 still fetches from it, so
    // c2 refuses. No epoch is raised, and c1 leads on undisturbed.
    cluster.cut("c3", &["c1"]);
    cluster.run(
        3_000,
        expect![[r#"
        1890   c3           LostLeader leader=1
        1905   c3 -> c2     Vote pre_vote epoch=1 log_end=10 last_epoch=1
        1910   c3 <- c2     Vote refused epoch=1 leader=1
    "#]],
    );
}

#[test]
fn a_record_is_committed_once_a_majority_has_it() {
    commit_by_majority(&mut Cluster::quorum());
}

pub(super) fn commit_by_majority(cluster: &mut Cluster) {
    cluster.watch(&["CreateTopics", "Fetch metadata", "TopicCreated"]);

    // A broker forwards the request to the leader, which appends the topic's records. It alone
    // has them, so it does not answer.
    cluster.cut("c1", &["c2", "c3"]);
    cluster.ask_for_topic("orders", &[&[4]]);
    cluster.run(
        200,
        expect![[r#"
        25     admin -> b4  CreateTopics
        50     b4 -> c1     CreateTopics
    "#]],
    );

    // A fetch from an offset says that the follower has everything before it. With c2, two of
    // three have the records: the high watermark passes them, and the request is answered.
    cluster.heal("c1", &["c2"]);
    cluster.run(
        200,
        expect![[r#"
        205    c2 <- c1     Fetch metadata records=[10,11] high_watermark=10
        210    c2 -> c1     Fetch metadata epoch=1 offset=12 last_epoch=1
        210    quorum       TopicCreated orders
        215    c2 <- c1     Fetch metadata records=[] high_watermark=12
        215    b4 <- c1     CreateTopics ok
        220    admin <- b4  CreateTopics ok
    "#]],
    );
}

#[test]
fn a_voter_refuses_a_shorter_log() {
    shorter_log(&mut Cluster::quorum());
}

pub(super) fn shorter_log(cluster: &mut Cluster) {
    // c1 and c2 commit a topic that c3 never hears of. Then c1 dies.
    cluster.cut("c3", &["c1"]);
    cluster.ask_for_topic("orders", &[&[4]]);
    cluster.skip(200);
    cluster.apply(Action::Kill, "c1");

    // c3 can ask c2, and c2 cannot ask c3. In time c2 too gives up on the leader.
    let c3 = cluster.host("c3");
    cluster.apply(|c2| Action::Cut { from: vec![c2], to: vec![c3], one_way: true }, "c2");
    cluster.skip(2_500);
    cluster.watch(&["Vote", "BecameLeader"]);

    // c2 remembers who led, but no longer hears from it. It refuses for the log alone: c3 lacks
    // committed records.
    cluster.run(
        3_000,
        expect![[r#"
        2639   c3 -> c2     Vote pre_vote epoch=1 log_end=10 last_epoch=1
        2644   c3 <- c2     Vote refused epoch=1 leader=1
    "#]],
    );

    // c2's log is longer in the same epoch, so c3 grants what it was refused.
    cluster.heal("c2", &["c3"]);
    cluster.run(
        4_000,
        expect![[r#"
        3025   c2 -> c3     Vote pre_vote epoch=1 log_end=12 last_epoch=1
        3030   c2 <- c3     Vote granted epoch=1 leader=1
        3035   c2 -> c3     Vote epoch=2 log_end=12 last_epoch=1
        3040   c2 <- c3     Vote granted epoch=2 leader=none
        3040   c2           BecameLeader epoch=2 votes=[2,3]
    "#]],
    );
}

#[test]
fn a_voter_votes_once_in_an_epoch() {
    two_candidates(&mut Cluster::booting_quorum());
}

pub(super) fn two_candidates(cluster: &mut Cluster) {
    // c1 and c2 start together and reach nobody, so both are soon asking for pre-votes.
    cluster.world.finish_boot_in(cluster.host("c2"), 0);
    cluster.world.finish_boot_in(cluster.host("c3"), 1_500);
    cluster.cut("c1", &["c2", "c3"]);
    cluster.cut("c2", &["c3"]);
    cluster.skip(2_000);
    cluster.watch(&["Vote", "BecameLeader"]);

    // Both reach c3, c2 a little later. A pre-vote binds nobody, so c3 grants both. Its vote in
    // epoch 1 goes to the first that asks, and so the epoch cannot have two leaders.
    cluster.heal("c3", &["c1", "c2"]);
    cluster.slow("c2", &["c3"], 1);
    cluster.run(
        100,
        expect![[r#"
        25     c1 -> c3     Vote pre_vote epoch=0 log_end=0 last_epoch=0
        30     c1 <- c3     Vote granted epoch=0 leader=none
        30     c2 -> c3     Vote pre_vote epoch=0 log_end=0 last_epoch=0
        35     c1 -> c3     Vote epoch=1 log_end=0 last_epoch=0
        36     c2 <- c3     Vote granted epoch=0 leader=none
        40     c1 <- c3     Vote granted epoch=1 leader=none
        40     c1           BecameLeader epoch=1 votes=[1,3]
        42     c2 -> c3     Vote epoch=1 log_end=0 last_epoch=0
        48     c2 <- c3     Vote refused epoch=1 leader=none
    "#]],
    );
}

#[test]
fn a_deposed_leader_drops_what_it_never_committed() {
    let mut cluster = Cluster::quorum();
    cluster.watch(&["CreateTopics", "TopicCreated", "BecameLeader", "Resigned", "Vote"]);

    // Cut off from both followers, c1 appends a topic's records. The broker that asked then dies,
    // so nobody asks again.
    cluster.cut("c1", &["c2", "c3"]);
    cluster.ask_for_topic("orders", &[&[4]]);
    cluster.run(
        200,
        expect![[r#"
        25     admin -> b4  CreateTopics
        50     b4 -> c1     CreateTopics
    "#]],
    );
    cluster.apply(Action::Kill, "b4");

    // c1 resigns when no majority has fetched for one and a half times
    // `controller.quorum.fetch.timeout.ms` (`LeaderState.timeUntilCheckQuorumExpires`). The others
    // time out together and split the vote in epoch 2, so epoch 3 is the next to have a leader.
    cluster.run(
        6_000,
        expect![[r#"
        1905   c3 -> c2     Vote pre_vote epoch=1 log_end=10 last_epoch=1
        1905   c2 -> c3     Vote pre_vote epoch=1 log_end=10 last_epoch=1
        1910   c2 <- c3     Vote granted epoch=1 leader=1
        1910   c3 <- c2     Vote granted epoch=1 leader=1
        1915   c3 -> c2     Vote epoch=2 log_end=10 last_epoch=1
        1915   c2 -> c3     Vote epoch=2 log_end=10 last_epoch=1
        1920   c2 <- c3     Vote refused epoch=2 leader=none
        1920   c3 <- c2     Vote refused epoch=2 leader=none
        2895   c1           Resigned epoch=1 CheckQuorum(3000)
        2988   c3 -> c2     Vote pre_vote epoch=2 log_end=10 last_epoch=1
        2993   c3 <- c2     Vote granted epoch=2 leader=none
        2998   c3 -> c2     Vote epoch=3 log_end=10 last_epoch=1
        3003   c3 <- c2     Vote granted epoch=3 leader=none
        3003   c3           BecameLeader epoch=3 votes=[2,3]
    "#]],
    );

    // c1 fetches from the end of its own log. The leader's epoch 1 ends earlier, so c1 cuts its
    // log back to there, and takes the new leader's record in place of the topic's.
    cluster.watch(&["Fetch metadata", "Truncated", "TopicCreated"]);
    cluster.heal("c1", &["c2", "c3"]);
    cluster.run(
        2_000,
        expect![[r#"
        35     c1 -> c3     Fetch metadata epoch=3 offset=12 last_epoch=1
        40     c1 <- c3     Fetch metadata diverging_epoch=1 end_offset=10
        40     c1           Truncated from=12 to=10
        45     c1 -> c3     Fetch metadata epoch=3 offset=10 last_epoch=1
        50     c1 <- c3     Fetch metadata records=[10] high_watermark=11
        55     c1 -> c3     Fetch metadata epoch=3 offset=11 last_epoch=3
        560    c1 <- c3     Fetch metadata records=[] high_watermark=11
    "#]],
    );
}

#[test]
fn a_leader_that_stops_hands_over() {
    let mut cluster = Cluster::quorum();
    cluster.watch(&["EndQuorumEpoch", "Vote", "BecameLeader"]);

    // It names its successors, the most caught-up first. The first stands at once, so nobody waits
    // for a timeout. c3 still counts as having a leader, so it is c1's pre-vote that decides.
    // Kafka differs in one field: its resigned leader answers the pre-vote with `leader=1`.
    cluster.apply(Action::Stop, "c1");
    cluster.run(
        1_500,
        expect![[r#"
        5      c1 -> c2     EndQuorumEpoch epoch=1 successors=[2,3]
        5      c1 -> c3     EndQuorumEpoch epoch=1 successors=[2,3]
        10     c1 <- c2     EndQuorumEpoch ok
        10     c1 <- c3     EndQuorumEpoch ok
        11     c2 -> c1     Vote pre_vote epoch=1 log_end=10 last_epoch=1
        16     c2 <- c1     Vote granted epoch=1 leader=none
        20     c2 -> c3     Vote pre_vote epoch=1 log_end=10 last_epoch=1
        21     c2 -> c1     Vote epoch=2 log_end=10 last_epoch=1
        25     c2 <- c3     Vote refused epoch=1 leader=1
        26     c2 <- c1     Vote granted epoch=2 leader=none
        26     c2           BecameLeader epoch=2 votes=[1,2]
        30     c2 -> c3     Vote epoch=2 log_end=10 last_epoch=1
        35     c2 <- c3     Vote granted epoch=2 leader=none
    "#]],
    );
}
