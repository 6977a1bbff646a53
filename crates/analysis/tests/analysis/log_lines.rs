//! Kafka's log lines: what each fault leaves in them, and their Why.

use highwater_analysis::why::{self, Step, Subject};
use highwater_engine::ids::NoteId;
use highwater_session::{Session, Verdict};
use highwater_wording::is_event;
use highwater_wording::log_lines::LineKind::{self, *};
use highwater_wording::log_lines::{self, LogLine, recognise};

const SCENE: &str = "cluster brokers=3 controllers=3
topic orders assignment=1:2:3 min.insync.replicas=2
producer shop topic=orders rate=1/s
consumer reader topics=orders
wait 15s
";

fn finished(script: &str, seed: u64) -> Session {
    let mut session = Session::new(script, Some(seed)).unwrap();
    session.finish();
    assert_eq!(session.verdict(), Verdict::Passed, "{script}");
    session
}

/// The run, and the lines that follow the faults.
fn after(faults: &str, seed: u64) -> (Session, Vec<LogLine>) {
    let healthy = log_lines::all(finished(SCENE, seed).world()).count();
    let session = finished(&[SCENE, faults].concat(), seed);
    let lines = log_lines::all(session.world()).skip(healthy).collect();
    (session, lines)
}

/// Each fault, and lines that it must leave in the logs of processes whose names begin so.
const FAULTS: &[(&str, &[(&str, LineKind)])] = &[
    (
        "cut b3 -> b1\nwait 80s",
        &[
            ("b3", RequestTimedOut),
            ("b3", FetchFailed),
            ("b3", ConnectionTimedOut),
            ("b1", ShrinkingIsr),
        ],
    ),
    ("slow-disk b3 100s\nwait 60s", &[("b1", ShrinkingIsr), ("b1", IsrUpdated)]),
    (
        "fill-disk b1\nwait 20s",
        &[("b1", WriteFailed), ("b2", ConnectionRefused), ("c", FencingBroker)],
    ),
    (
        "isolate c1\nisolate c2\nwait 20s",
        &[("c", NoMajority), ("c", Renouncing), ("b1", HeartbeatTimedOut)],
    ),
    ("kill b2,b3\nwait 45s", &[("b1", NotEnoughReplicas), ("shop", ProduceRetry)]),
    (
        "set reader max.poll.interval.ms=3000 work=5s\nwait 60s",
        &[
            ("reader", PollTimedOut),
            ("b", MemberLeft),
            ("b", PreparingRebalance),
            ("reader", PartitionsLost),
        ],
    ),
];

fn is_the_fault(step: &Step) -> bool {
    step.is_users || step.text.contains("has not polled for 3 s")
}

#[test]
fn each_fault_leaves_its_lines_and_why_traces_them_back() {
    for (faults, expected) in FAULTS {
        for seed in 1..=5 {
            let (session, lines) = after(faults, seed);
            for (process, kind) in *expected {
                let is_it = |line: &&LogLine| {
                    line.kind == *kind && session.world().host(line.host).name.starts_with(process)
                };
                let line = lines.iter().find(is_it);
                let line = line.unwrap_or_else(|| panic!("{faults}, seed {seed}: no {kind:?}"));
                let steps = why::explain(&session, &Subject::Note(line.note)).steps;
                assert!(steps.iter().any(is_the_fault), "{faults}: {line}: {steps:#?}");
            }
        }
    }
}

#[test]
fn each_line_is_recognised_as_itself() {
    for (faults, _) in FAULTS {
        for line in log_lines::all(after(faults, 1).0.world()) {
            assert_eq!(LineKind::of_message(&line.message), Some(line.kind), "{line}");
            assert!(recognise(&line.to_string()).contains(&line.kind), "{line}");
        }
    }
}

#[test]
fn a_long_outage_prints_no_more_than_a_short_one() {
    for fault in
        ["", "kill b3", "isolate b1", "kill b2,b3", "kill c1,c2", "isolate shop", "kill b1,b2,b3"]
    {
        let [short, long] = ["15m", "60m"].map(|time| after(&format!("{fault}\nwait {time}"), 1).1);
        assert_eq!(long[short.len()..], [], "{fault}");
    }
}

#[test]
fn a_fault_that_comes_again_is_printed_again() {
    let outage = "kill b1\nwait 3s\nstart b1\nwait 6m\n";
    let refusals = |faults: &str| {
        let (_, lines) = after(faults, 1);
        let is_from_b2 =
            |it: &&LogLine| it.message.starts_with("[ReplicaFetcher replicaId=2, leaderId=1");
        lines.iter().filter(is_from_b2).filter(|it| it.kind == ConnectionRefused).count()
    };
    assert_eq!([refusals(outage), refusals(&outage.repeat(2))], [1, 2]);
}

#[test]
fn a_leader_counts_and_logs_each_change_of_its_isr_whatever_the_latency() {
    for (latency, seed) in
        ["1ms", "100ms"].into_iter().flat_map(|it| (1..=10).map(move |seed| (it, seed)))
    {
        let script = format!(
            "cluster latency={latency}\ntopic t assignment=1:2:3\nproducer p topic=t rate=1/s
            cut b3 b1\nwait 60s\nheal\nwait 60s
            expect metric b1/IsrShrinksPerSec == 1\nexpect metric b1/IsrExpandsPerSec == 1"
        );
        let session = finished(&script, seed);
        assert_eq!(log_lines::all(session.world()).filter(|it| it.kind == IsrUpdated).count(), 2);
    }
}

#[test]
fn a_process_that_is_killed_or_paused_prints_nothing() {
    for fault in ["kill b1", "pause b1", "power-off b1"] {
        let (session, lines) = after(&format!("{fault}\nwait 60s"), 1);
        let b1 = session.world().host_named("b1").unwrap().id;
        assert!(!lines.is_empty() && lines.iter().all(|line| line.host != b1), "{fault}");
    }
}

#[test]
fn a_line_keeps_the_fields_of_its_moment() {
    let earlier = finished(SCENE, 1);
    let (later, _) = after("set reader client.id=renamed group.id=other\nkill b1\nwait 30s", 1);
    let lines = Vec::from_iter(log_lines::all(earlier.world()));
    assert!(lines.iter().any(|line| line.message.contains("clientId=consumer-reader-1")));
    assert_eq!(Vec::from_iter(log_lines::all(later.world()).take(lines.len())), lines);
}

#[test]
fn a_line_is_no_event_of_the_story() {
    let (session, _) = after("kill b1\nwait 30s", 1);
    let notes = session.world().notes().since(NoteId::FIRST);
    let mut events = notes.filter(|(_, note)| is_event(note));
    assert!(events.all(|(id, note)| !session.describe(id, note).text.contains(" logs “")));
}

#[test]
fn a_name_cannot_break_a_line_or_steer_a_terminal() {
    let id = "a\u{1b}[2J\u{7}\u{85}\u{2028}\u{202e}ERROR";
    let session = finished(&format!("topic t\nconsumer c topics=t group.id='{id}'\nwait 10s"), 1);
    let line = log_lines::all(session.world()).find(|it| it.kind == GroupStabilized).unwrap();
    let shown = r"group a\u{1b}[2J\u{7}\u{85}\u{2028}\u{202e}ERROR generation 1";
    assert!(line.message.contains(shown), "{line}");
    assert_eq!(log_lines::printable("a\r\nb 注文"), r"a\r\nb 注文");
}
