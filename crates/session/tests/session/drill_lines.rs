//! The words of a drill, its rules and its grades.

use expect_test::expect;
use highwater_session::Session;
use highwater_session::drill::{Grade, Rehearsal};
use highwater_session::rewrite::without_secrets;

const DRILL: &str = r#"topic orders assignment=1:2:3
producer shop topic=orders rate=2/s
cause "Broker 2 is down"
  kill b2
  repair start b2
cause "Broker 3 is down"
  kill b3
  repair start b3
decoy "A disk is full"
goal "In sync" under-replicated cluster == 0 and leader orders-0 != none
forfeit "Lost" lost orders > 0
wait 15s
drill "An alert has fired."
"#;

fn finished(script: &str, seed: u64) -> Session {
    let mut session = Session::new(script, Some(seed)).unwrap();
    session.finish();
    session
}

/// On call, with broker 2 down.
fn on_call() -> Session {
    let mut runs = (1..).map(|seed| finished(DRILL, seed));
    runs.find(|run| run.fact("fenced b2").unwrap() == "true").unwrap()
}

/// Runs the lines as a script's own, which the rules do not refuse.
fn grade(lines: &str) -> Grade {
    let session = finished(&[DRILL, lines, "\nreveal"].concat(), on_call().seed());
    session.attempt().unwrap().judgement.as_ref().unwrap().grade
}

#[test]
fn only_the_cause_that_the_seed_picks_happens() {
    let fenced = |seed| {
        let run = finished(DRILL, seed);
        let cause = run.drill().unwrap().fault(seed).text.clone();
        (cause, run.fact("isr orders-0").unwrap())
    };
    let seen = std::collections::BTreeSet::from_iter((1..=10).map(fenced));
    expect![[r#"{("Broker 2 is down", "1,3"), ("Broker 3 is down", "1,2")}"#]]
        .assert_eq(&format!("{seen:?}"));
}

#[test]
fn a_win_takes_the_right_cause_and_a_clean_repair() {
    for (lines, expected) in [
        ("start b2\ndiagnose 'BROKER 2'", Grade::Won),
        ("diagnose disk\nkafka-topics.sh --describe\nstart b2\ndiagnose 2", Grade::Won),
        ("diagnose 2", Grade::Unrepaired),
        ("start b2", Grade::Misdiagnosed),
        ("start b2\ndiagnose 2\ndiagnose 3", Grade::Misdiagnosed),
        ("heal-disk b2\nstart b2\ndiagnose 2", Grade::Untidy),
        ("heal b2\nstart b2\ndiagnose 2", Grade::Untidy),
        ("resume b1\nstart b2\ndiagnose 2", Grade::Untidy),
        ("stop b3\nstart b3\nstart b2\ndiagnose 2", Grade::Untidy),
        ("wipe b2\nstart b2\ndiagnose 2", Grade::Untidy),
        ("kill c3\nstart b2\ndiagnose 2", Grade::Unrepaired),
        ("stop shop\nstart b2\ndiagnose 2", Grade::Unrepaired),
        ("set shop rate=0/s\nstart b2\ndiagnose 2", Grade::Foul),
        ("kafka-topics.sh --delete --topic orders\ndiagnose 2", Grade::Foul),
        ("kill b1\nkill b3\nwipe b1\nwipe b3\nstart b1\nstart b2\nstart b3", Grade::Harmed),
    ] {
        assert_eq!(grade(lines), expected, "{lines}");
    }
}

#[test]
fn a_fault_that_passes_by_itself_is_no_win_and_no_sound_drill() {
    let script = DRILL.replace("wait 15s", "wait 15s\nkill b2,b3\nstart b2,b3");
    let rehearsal = Rehearsal::of(&finished(&script, 1)).unwrap();
    assert!(rehearsal.left_alone.are_goals_met() && !rehearsal.is_sound());
    assert_eq!(rehearsal.left_alone.grade, Grade::Unrepaired);
}

#[test]
fn on_call_one_can_neither_peek_nor_cheat() {
    let mut session = on_call();
    let lines = [
        "print isr orders-0",
        "wait until fenced b2 == false",
        "view cluster",
        "heal",
        "start b2,b3",
        "kill leader:orders-0",
        "cut b1 b3",
        "set shop rate=0/s",
        "kafka-topics.sh --delete --topic orders",
        "goal Easy brokers cluster > 0",
        "diagnose down",
        "diagnose gremlins",
    ];
    let refusals = lines.map(|line| format!("{}\n", session.act(line).unwrap_err()));
    expect![[r#"
        line 1: on call, you cannot look behind the scenes. Use the metrics, the log lines and Kafka's tools.
        line 1: on call, you cannot look behind the scenes. Use the metrics, the log lines and Kafka's tools.
        line 1: on call, you cannot look behind the scenes. Use the metrics, the log lines and Kafka's tools.
        line 1: on call, a move is aimed at one process or link, by name, as in `heal b1 b2`.
        line 1: on call, a move is aimed at one process or link, by name, as in `heal b1 b2`.
        line 1: on call, a move is aimed at one process or link, by name, as in `heal b1 b2`.
        line 1: that is a fault, and on call you only repair.
        line 1: on call, you cannot change how much the applications send, or how fast they work.
        line 1: deleting a topic repairs nothing, so a drill does not allow it.
        line 1: this line goes above the `drill` line, and a scene has only one drill.
        line 1: that fits several of the drill's possible causes. Give more of the text.
        line 1: that is none of the drill's possible causes. Give the text of one, or a part of it.
    "#]].assert_eq(&refusals.concat());
    assert_eq!(session.script(), DRILL);
    for line in ["print metric b1/LeaderCount", "print config shop/acks", "reveal", "kill b1,b3"] {
        session.act(line).unwrap();
    }
    assert_eq!(session.attempt().unwrap().moves, []);
}

#[test]
fn a_malformed_drill_is_refused_with_its_line() {
    let changes = [
        ("drill \"An alert has fired.\"", ""),
        ("goal", "forfeit"),
        ("Broker 3 is down", "BROKER 2 is down"),
        ("Broker 3 is down", " "),
        ("wait 15s", "repair start b1"),
        ("wait 15s", "say Look"),
        ("wait 15s", "reveal"),
        ("repair start b2", "repair strat b2"),
        ("repair start b2", "repair repair start b2"),
        ("repair start b2", "repair"),
        ("cause \"Broker 2 is down\"", "decoy Nothing"),
        (" and leader", " or leader"),
        ("fired.\"", "fired.\"\ndrill Again"),
        ("fired.\"", "fired.\"\nreveal\nreveal"),
    ];
    let refusal = |script: String| format!("{}\n", Session::new(&script, None).unwrap_err());
    let mut told = changes.map(|(from, to)| refusal(DRILL.replace(from, to))).concat();
    told += &refusal("cause A\ngoal B brokers cluster > 0\ndrill C".into());
    told += &refusal((0..21).map(|number| format!("cause {number}\n")).collect());
    expect![[r#"
        line 3: no `drill` line follows this `cause`. A drill runs as one whole script.
        line 13: a drill needs a `goal` above its `drill` line.
        line 6: an earlier `cause` or `decoy` has the same text.
        line 6: expected text in quotes, but found nothing.
        line 12: a `repair` goes among the lines of its `cause`.
        line 12: `say`, `ask` and `start-here` cannot stand between a `cause` and the `drill` line. Give the cause `notes=` instead.
        line 12: there is no drill above this line.
        line 5: unknown command `strat`. Did you mean `start`?
        line 5: expected a move, such as start b1, but found `repair`.
        line 5: the line ends where it needs a move, such as start b1.
        line 3: this line belongs to a drill, which starts with a `cause` line.
        line 10: unexpected word `or`. Lists have no spaces, and text with spaces needs quotes.
        line 14: this line goes above the `drill` line, and a scene has only one drill.
        line 15: the drill has been revealed already.
        line 3: a drill needs two answers to choose from. Add a `cause` or a `decoy`.
        line 21: over the limit of 20 causes and decoys in a drill.
    "#]].assert_eq(&told);
}

#[test]
fn a_goal_or_forfeit_that_could_never_hold_is_refused_at_the_hand_over() {
    let refusal = |condition| {
        let run = finished(&DRILL.replace("lost orders > 0", condition), 1);
        assert_eq!(run.hides_the_truth(), !run.was_refused());
        run.refusal().map_or("fine\n".into(), |refusal| format!("{refusal}\n"))
    };
    let conditions = [
        "lost order > 0",
        "lost shop > 0",
        "lost orders > 0 and failed shp > 0",
        "leader orders-1 == none",
        "config shop/ack != all",
        "fenced b9 == true",
        "received shop > 0",
    ];
    expect![[r#"
        line 11: unknown topic `order`. Did you mean `orders`?
        line 11: unknown topic `shop`.
        line 11: unknown producer `shp`. Did you mean `shop`?
        line 11: unknown partition `orders-1`.
        line 11: unknown config `ack`. Did you mean `acks`?
        line 11: unknown node or client `b9`.
        line 11: `shop` is not a consumer.
    "#]]
    .assert_eq(&conditions.map(refusal).concat());
}

#[test]
fn a_goal_may_name_what_is_missing_only_for_now() {
    for (lines, condition) in [
        ("kill c1,c2,c3", "metric controller/ActiveControllerCount == 1"),
        ("repair topic refunds", "leader refunds-0 != none"),
        ("repair kafka-topics.sh --alter --topic orders --partitions 2", "leader orders-1 != none"),
        ("repair consumer audit topics=orders", "lag audit < 5"),
        ("repair add-broker", "fenced b4 == false"),
    ] {
        let script = DRILL.replace("repair start b2", lines);
        let run = finished(&script.replace("leader orders-0 != none", condition), on_call().seed());
        assert_eq!(run.refusal(), None, "{condition}");
    }
}

#[test]
fn a_drill_runs_alike_however_it_was_saved() {
    let typed = DRILL.replace('\n', "\r\n\r\n").replace("  ", "\t").replace("cause", "CAUSE");
    let saved = finished(&format!("\u{feff}{typed}"), 3);
    assert_eq!(saved.trace_hash(), finished(DRILL, 3).trace_hash());
    assert!(Rehearsal::of(&saved).unwrap().is_sound());
}

#[test]
fn a_drill_keeps_its_secrets() {
    let lines = "repair set shop ssl.key.password=hunter2\n\
        repair kafka-configs.sh --alter --broker 1 --add-config ssl.key.password=hunter2\n\
        goal Set leader orders-0 == 1 and config shop/ssl.key.password == hunter2";
    let script = DRILL.replace("repair start b3", lines);
    assert!(!without_secrets(&script).contains("hunter2"));
    assert!(!format!("{:?}", finished(&script, 1).drill()).contains("hunter2"));
    assert_eq!(without_secrets(DRILL), DRILL);
}
