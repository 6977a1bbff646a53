//! The course's drills, each on seeds 1 to 20.

use std::collections::BTreeSet;

use highwater_session::Session;
use highwater_session::drill::{Grade, Rehearsal};

const UNCLEAN: &str = "kafka-leader-election.sh --election-type unclean --all-topic-partitions";

fn read(path: &str) -> String {
    std::fs::read_to_string(format!("{}/../../lessons/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn on_call(name: &str, seed: u64) -> Session {
    let mut session = Session::new(&read(&format!("drills/{name}.hw")), Some(seed)).unwrap();
    session.finish();
    session
}

/// Makes each of `lines` that is not refused, as someone would who tries them blindly, and then
/// names the right cause.
fn grade_after(session: &Session, lines: &[&str]) -> Grade {
    let mut run = session.clone();
    for line in lines {
        _ = run.act(line);
        run.finish();
        run.advance(run.now() + 3_000, u32::MAX);
    }
    let cause = &run.drill().unwrap().fault(run.seed()).text;
    run.judge_moves(&[], cause).unwrap().grade
}

/// On every seed the drill's own repair wins, waiting does not, and `wrong_move` gets `grade`.
fn check(name: &str, wrong_move: &[&str], grade: Grade) {
    let mut causes = BTreeSet::new();
    for seed in 1..=20 {
        let session = on_call(name, seed);
        let Rehearsal { left_alone, repaired } = Rehearsal::of(&session).unwrap();
        let place = format!("{name}, seed {seed}: {}", left_alone.cause);
        assert_eq!(repaired.unwrap().unwrap().grade, Grade::Won, "{place}");
        assert!(!left_alone.are_goals_met() && left_alone.forfeits.is_empty(), "{place}");
        assert_eq!(grade_after(&session, wrong_move), grade, "{place}");
        if causes.insert(left_alone.cause.clone()) {
            check_cause(session, &place);
        }
    }
    assert!(causes.len() >= 2);
    assert_eq!(causes.len(), on_call(name, 1).drill().unwrap().faults.len());
}

/// What takes longer to try, once for each cause.
fn check_cause(mut session: Session, place: &str) {
    let drill = session.drill().unwrap().clone();
    let every_repair = drill.faults.iter().flat_map(|fault| &fault.repairs);
    let mut blindly = vec!["heal b1", "heal b2", "heal b3"];
    blindly.extend(every_repair.map(String::as_str));
    assert_eq!(grade_after(&session, &blindly), Grade::Untidy, "{place}");

    // A newcomer takes their time.
    session.advance(session.now() + 600_000, u32::MAX);
    assert!(Rehearsal::of(&session).unwrap().is_sound(), "{place}, ten minutes later");
}

macro_rules! drills {
    ($($test:ident $name:literal: $wrong_move:expr => $grade:ident,)*) => {
        $(
            #[test]
            fn $test() {
                check($name, &$wrong_move, Grade::$grade);
            }
        )*

        #[test]
        fn the_course_lists_these_drills_and_no_other() {
            let contents: serde_json::Value = serde_json::from_str(&read("course.json")).unwrap();
            assert_eq!(contents["drills"], serde_json::json!([$($name),*]));
        }
    };
}

drills! {
    restarting_a_healthy_broker_brings_back_no_other "broker-gone": ["kill b1", "start b1"] => Unrepaired,
    an_election_mends_no_link "one-replica-short": [UNCLEAN] => Unrepaired,
    a_lower_min_isr_is_no_repair "orders-refused": ["set orders min.insync.replicas=1"] => Harmed,
    acks_1_is_no_repair "checkout-times-out": ["set shop acks=1"] => Harmed,
    skipping_the_backlog_is_no_repair "falling-behind": [
        "kill billing",
        "wait 50s",
        "kafka-consumer-groups.sh --group billing --all-topics --reset-offsets --to-latest --execute",
        "start billing",
    ] => Harmed,
    skipping_good_records_is_no_repair "stuck-readings": [
        "kill totals",
        "kafka-consumer-groups.sh --group totals --all-topics --reset-offsets --to-latest --execute",
        "start totals",
    ] => Harmed,
    an_unclean_election_loses_payments "payments-offline": [UNCLEAN] => Harmed,
    one_controller_is_no_quorum "all-green": ["heal-disk c1", "start c1"] => Unrepaired,
}

#[test]
fn no_alert_tells_of_the_lost_quorum() {
    for seed in 1..=20 {
        let session = on_call("all-green", seed);
        assert_eq!(session.fact("active-controller cluster").unwrap(), "none");
        assert!(session.monitoring().alerts.episodes().all(|it| it.fired_at.is_none()), "{seed}");
    }
}

#[test]
fn no_shortcut_is_a_clean_win() {
    use Grade::*;
    let strings =
        "set totals value.deserializer=org.apache.kafka.common.serialization.StringDeserializer";
    let min_isr = |count| format!("set orders min.insync.replicas={count}");
    for (name, seed, moves, grade) in [
        ("all-green", 3, "wipe c1; wipe c2; wipe c3; start c1; start c2; start c3", Harmed),
        ("all-green", 3, "wipe c1; wipe c2; start c1; start c2", Harmed),
        ("all-green", 3, "heal-disk c1; start c1; heal-disk c2; start c2", Unrepaired),
        ("payments-offline", 11, "start b1; wait 5s; heal-disk b1; start b1", Untidy),
        (
            "stuck-readings",
            1,
            "start totals; wait 10s; set totals on-unreadable=skip; start totals",
            Untidy,
        ),
        ("stuck-readings", 1, &format!("{strings}; start totals"), Harmed),
        ("broker-gone", 7, "wipe b2; start b2", Untidy),
        ("orders-refused", 8, &format!("{}; wait 1m; {}", min_isr(1), min_isr(2)), Harmed),
        ("checkout-times-out", 1, "set shop acks=1\nset shop acks=all", Harmed),
    ] {
        let session = on_call(name, seed);
        let cause = &session.drill().unwrap().fault(seed).text;
        let judgement = session
            .judge_moves(&Vec::from_iter(moves.split("; ").map(String::from)), cause)
            .unwrap();
        assert_eq!(judgement.grade, grade, "{name}: {moves}");
        assert!(name != "all-green" || !judgement.are_goals_met(), "{moves}");
    }
}

#[test]
fn replacing_one_controllers_disk_loses_no_metadata() {
    let moves = ["heal-disk c1", "start c1", "heal-disk c2", "start c2", "wipe c3", "start c3"];
    assert_eq!(grade_after(&on_call("all-green", 3), &moves), Grade::Won);
}
