//! Breaks Kafka's rules one at a time, to prove that chaos notices each.

use highwater_chaos::{Case, Failure, shrink};
use highwater_engine::notes::{GroupViolation, TxnViolation, Violation};
use highwater_engine::sabotage::BrokenRule;

/// A broken rule must be noticed within this many seeds.
const SEEDS: u64 = 300;

fn violations(case: &Case, rule: BrokenRule) -> Vec<Violation> {
    let outcome = case.run_with(&|world| world.break_rule(rule));
    outcome
        .session
        .world()
        .auditor()
        .violations()
        .iter()
        .map(|(violation, _)| violation.clone())
        .collect()
}

fn first_case_that_shows(rule: BrokenRule, is_expected: fn(&Violation) -> bool) -> Option<Case> {
    (1..=SEEDS).map(Case::generate).find(|case| violations(case, rule).iter().any(is_expected))
}

macro_rules! caught {
    ($($test:ident: $rule:ident => $violation:pat,)*) => {$(
        #[test]
        fn $test() {
            assert!(first_case_that_shows(BrokenRule::$rule, |found| matches!(found, $violation)).is_some());
        }
    )*};
}

caught! {
    a_high_watermark_that_ignores_followers_loses_an_acknowledged_record: HighWatermarkIgnoresFollowers => Violation::AcknowledgedRecordLost(_),
    a_follower_that_does_not_truncate_disagrees_with_its_leader: FollowerSkipsTruncation => Violation::ReplicasDisagree(..),
    an_election_from_outside_the_isr_removes_committed_records: ElectionIgnoresIsr => Violation::CommittedRecordRemoved(_),
    a_fenced_broker_left_in_the_isr_is_seen: FencingKeepsIsr => Violation::FencedBrokerInIsr(..),
    a_leader_left_in_the_elr_is_seen: ElrKeepsIsrMembers => Violation::IsrOverlapsElr(_),
    a_leader_that_forgets_producers_breaks_their_sequences: LeaderForgetsProducers => Violation::SequenceBroken(_),
    a_cleaner_that_keeps_a_keys_first_value_is_seen: CleanerKeepsFirstValue => Violation::CleanerChangedValue(..),
    retention_past_the_high_watermark_is_seen: RetentionIgnoresHighWatermark => Violation::UncommittedRecordDeleted(..),
    a_second_vote_in_an_epoch_is_seen: VoterVotesTwice => Violation::VotedTwice { .. },
    second_votes_elect_two_leaders: VoterVotesTwice => Violation::TwoQuorumLeaders { .. },
    votes_for_a_short_log_elect_a_leader_that_lacks_committed_records: VoterIgnoresLogLength => Violation::LeaderLacksCommittedMetadata { .. },
    committing_without_a_majority_makes_metadata_diverge: QuorumCommitsAlone => Violation::MetadataDiverged { .. },
    assigning_before_revocation_gives_a_partition_two_owners: AssignsBeforeRevocation => Violation::Group(_, GroupViolation::TwoOwners(_)),
    a_coordinator_that_checks_nothing_lets_an_outsider_commit: CoordinatorTakesAnyCommit => Violation::Group(_, GroupViolation::OutsiderCommitted),
    a_commit_answered_before_replication_is_seen: CoordinatorAnswersUnreplicated => Violation::Group(_, GroupViolation::CommitNotDurable),
    reading_past_the_high_watermark_is_seen: ConsumerReadsPastHighWatermark => Violation::Group(_, GroupViolation::ReadUncommitted(_)),
    a_leader_that_forgets_acknowledgements_delivers_again: ShareLeaderForgetsAcknowledgements => Violation::Group(_, GroupViolation::SettledRecordRedelivered(_)),

    a_partition_that_was_never_added_gets_no_marker:
        LeaderSkipsAddPartitions => Violation::Transaction(TxnViolation::Unmarked(_)),
    reading_past_the_last_stable_offset_is_seen:
        ConsumerReadsPastLastStable => Violation::Transaction(TxnViolation::ReadUnstable(_)),
    reading_aborted_records_is_seen:
        ConsumerReadsAborted => Violation::Transaction(TxnViolation::ReadUnstable(_)),
}

#[test]
fn a_failure_shrinks_to_a_short_script() {
    let rule = BrokenRule::FencingKeepsIsr;
    let case = first_case_that_shows(rule, |_| true).unwrap();
    let shrunk = shrink(case, &|case| !violations(case, rule).is_empty());
    assert!(shrunk.lines.len() <= 4, "{shrunk:#?}");
    assert!(matches!(
        shrunk.run_with(&|world| world.break_rule(rule)).failure,
        Some(Failure::Violation(_))
    ));
}

#[test]
fn a_coordinator_that_forgets_its_decision_ends_a_transaction_both_ways() {
    let script = include_str!("../../../../conformance/scripts/txn-decided-then-crash.hw");
    let mut lines = script
        .lines()
        .skip(1)
        .filter(|line| !line.contains("received strict == 5") && !line.starts_with("expect"));
    let cluster = lines.next().unwrap().into();
    let case = Case {
        cluster,
        lines: lines.chain(["wait 80s"]).map(String::from).collect(),
        is_survivable: false,
    };
    assert_eq!(case.run().session.violations(), []);
    let found = violations(&case, BrokenRule::CoordinatorForgetsDecisions);
    assert!(found.contains(&Violation::Transaction(TxnViolation::TwoOutcomes)), "{found:?}");
}

#[test]
fn the_demand_for_exactly_once_fails_when_offsets_are_committed_outside_the_transaction() {
    let repeats_input = |seed| {
        let mut case = Case::generate(seed);
        for line in case.lines.iter_mut().filter(|line| line.starts_with("processor ")) {
            *line += " offsets=outside";
        }
        matches!(case.run().failure, Some(Failure::NoConvergence(why)) if why.contains("each input once"))
    };
    assert!((4..=SEEDS).step_by(8).any(repeats_input));
}
