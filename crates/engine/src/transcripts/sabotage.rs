//! Proof that the transcripts notice a broken rule, and at the line where it is broken.
//!
//! Retention, compaction and a consumer's dropping of aborted records are each done within one
//! host. They change no message, so their rules are left to the auditor.

use expect_test::{Expect, expect};

use super::harness::Cluster;
use super::{classic_groups, consumer_groups, raft, replication, share_groups, transactions};
use crate::sabotage::BrokenRule;

/// Runs the steps with the rule kept and with it broken, and checks the first line that differs.
fn check(rule: BrokenRule, start: fn() -> Cluster, steps: fn(&mut Cluster), expected: Expect) {
    let [kept, broken] = [None, Some(rule)].map(|rule| {
        let mut cluster = start();
        cluster.checks_steps = false;
        if let Some(rule) = rule {
            cluster.world.break_rule(rule);
        }
        steps(&mut cluster);
        cluster.transcript
    });
    assert_ne!(kept, broken);
    let shared = kept.iter().zip(&broken).take_while(|(kept, broken)| kept == broken).count();
    let [kept, broken] = [&kept, &broken].map(|it| it.get(shared).map_or("nothing more", |it| it));
    expected.assert_eq(&format!("kept:    {kept}\nbroken:  {broken}\n"));
}

#[test]
fn a_leader_that_commits_alone() {
    let expected = expect![[r#"
        kept:    205    c2 <- c1     Fetch metadata records=[10,11] high_watermark=10
        broken:  75     quorum       TopicCreated orders
    "#]];
    check(BrokenRule::QuorumCommitsAlone, Cluster::quorum, raft::commit_by_majority, expected);
}

#[test]
fn a_voter_that_ignores_the_length_of_a_log() {
    let expected = expect![[r#"
        kept:    2644   c3 <- c2     Vote refused epoch=1 leader=1
        broken:  2644   c3 <- c2     Vote granted epoch=1 leader=1
    "#]];
    check(BrokenRule::VoterIgnoresLogLength, Cluster::quorum, raft::shorter_log, expected);
}

#[test]
fn a_voter_that_votes_twice() {
    let expected = expect![[r#"
        kept:    48     c2 <- c3     Vote refused epoch=1 leader=none
        broken:  48     c2 <- c3     Vote granted epoch=1 leader=none
    "#]];
    check(BrokenRule::VoterVotesTwice, Cluster::booting_quorum, raft::two_candidates, expected);
}

#[test]
fn a_high_watermark_that_ignores_followers() {
    let expected = expect![[r#"
        kept:    15     b2 <- b1     Fetch orders-0 records=[1] high_watermark=1
        broken:  15     b2 <- b1     Fetch orders-0 records=[1] high_watermark=2
    "#]];
    check(
        BrokenRule::HighWatermarkIgnoresFollowers,
        Cluster::brokers,
        replication::acks_all,
        expected,
    );
}

#[test]
fn a_read_past_the_high_watermark() {
    let expected = expect![[r#"
        kept:    105    b2 <- b1     Fetch orders-0 records=[1] high_watermark=1
        broken:  15     ann <- b1    Fetch orders-0 records=[1] high_watermark=1
    "#]];
    check(
        BrokenRule::ConsumerReadsPastHighWatermark,
        Cluster::brokers,
        replication::acks_1,
        expected,
    );
}

#[test]
fn a_fenced_broker_that_stays_in_the_isr() {
    let expected = expect![[r#"
        kept:    8732   quorum       PartitionChanged orders-0 leader=2 leader_epoch=1 isr=[2,3] elr=[]
        broken:  8732   quorum       PartitionChanged orders-0 leader=2 leader_epoch=1 isr=[1,2,3] elr=[]
    "#]];
    check(BrokenRule::FencingKeepsIsr, Cluster::brokers, replication::failover, expected);
}

#[test]
fn an_election_that_ignores_the_isr() {
    let expected = expect![[r#"
        kept:    54857  quorum       PartitionChanged orders-0 leader=2 leader_epoch=1 isr=[2] elr=[1]
        broken:  54857  quorum       PartitionChanged orders-0 leader=3 leader_epoch=1 isr=[3] elr=[1]
    "#]];
    check(BrokenRule::ElectionIgnoresIsr, Cluster::brokers, replication::lagging_replica, expected);
}

#[test]
fn a_leader_that_stays_in_the_elr() {
    let expected = expect![[r#"
        kept:    20030  quorum       PartitionChanged orders-0 leader=2 leader_epoch=2 isr=[2] elr=[1]
        broken:  20030  quorum       PartitionChanged orders-0 leader=2 leader_epoch=2 isr=[2] elr=[1,2]
    "#]];
    check(BrokenRule::ElrKeepsIsrMembers, Cluster::brokers, replication::eligible_leader, expected);
}

#[test]
fn a_follower_that_does_not_truncate() {
    let expected = expect![[r#"
        kept:    1958   b1 -> b2     Fetch orders-0 offset=2 last_epoch=0
        broken:  1958   b1 -> b2     Fetch orders-0 offset=2
    "#]];
    check(
        BrokenRule::FollowerSkipsTruncation,
        Cluster::brokers,
        replication::diverging_follower,
        expected,
    );
}

#[test]
fn a_leader_that_forgets_its_producers() {
    let expected = expect![[r#"
        kept:    1137   b1           DuplicateBatchIgnored orders-0 offset=1
        broken:  1152   p1 <- b1     Produce orders-0 offset=2
    "#]];
    check(
        BrokenRule::LeaderForgetsProducers,
        Cluster::brokers,
        replication::idempotent_retry,
        expected,
    );
}

#[test]
fn a_coordinator_that_takes_any_commit() {
    let expected = expect![[r#"
        kept:    60     admin <- b3  OffsetCommit ILLEGAL_GENERATION
        broken:  70     admin <- b3  OffsetCommit ok
    "#]];
    check(
        BrokenRule::CoordinatorTakesAnyCommit,
        Cluster::brokers,
        classic_groups::stale_commit,
        expected,
    );
}

#[test]
fn a_commit_answered_before_it_is_replicated() {
    let expected = expect![[r#"
        kept:    305    b2 <- b3     Fetch __consumer_offsets-0 records=[2,3] high_watermark=2
        broken:  35     ann <- b3    OffsetCommit ok
    "#]];
    check(
        BrokenRule::CoordinatorAnswersUnreplicated,
        Cluster::brokers,
        classic_groups::replicated_commit,
        expected,
    );
}

#[test]
fn a_partition_assigned_before_it_is_revoked() {
    let expected = expect![[r#"
        kept:    7070   bob <- b3    ConsumerGroupHeartbeat epoch=3 assigned=[]
        broken:  7070   bob <- b3    ConsumerGroupHeartbeat epoch=3 assigned=[orders-1]
    "#]];
    check(
        BrokenRule::AssignsBeforeRevocation,
        Cluster::brokers,
        consumer_groups::revoke_before_assign,
        expected,
    );
}

#[test]
fn a_leader_that_does_not_add_its_partition() {
    let expected = expect![[r#"
        kept:    65     b1 -> b3     AddPartitionsToTxn [orders-0] producer_epoch=0
        broken:  45     p1 <- b1     Produce orders-0 offset=0
    "#]];
    check(BrokenRule::LeaderSkipsAddPartitions, Cluster::brokers, transactions::commit, expected);
}

#[test]
fn a_coordinator_that_forgets_a_decision() {
    let expected = expect![[r#"
        kept:    8487   b2           Loaded PrepareCommit
        broken:  8487   b2           Loaded Ongoing
    "#]];
    check(
        BrokenRule::CoordinatorForgetsDecisions,
        Cluster::brokers,
        transactions::coordinator_failover,
        expected,
    );
}

#[test]
fn a_read_past_the_last_stable_offset() {
    let expected = expect![[r#"
        kept:    160    ann <- b1    Fetch orders-0 records=[] high_watermark=1
        broken:  85     ann <- b1    Fetch orders-0 records=[0] high_watermark=1
    "#]];
    check(
        BrokenRule::ConsumerReadsPastLastStable,
        Cluster::brokers,
        transactions::read_committed,
        expected,
    );
}

#[test]
fn a_leader_that_forgets_acknowledgements() {
    let expected = expect![[r#"
        kept:    11977  ann <- b2    ShareFetch acquired=[]
        broken:  11507  ann <- b2    ShareFetch acquired=[0]
    "#]];
    check(
        BrokenRule::ShareLeaderForgetsAcknowledgements,
        Cluster::brokers,
        share_groups::acknowledge,
        expected,
    );
}
