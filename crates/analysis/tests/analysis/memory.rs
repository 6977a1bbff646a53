//! A run stops at its memory limit, and stays whole.

use highwater_analysis::check::Check;
use highwater_analysis::sweep::Sweep;
use highwater_session::timeline::Timeline;
use highwater_session::{
    MEMORY_LIMIT_BYTES, MemoryUse, OutputKind, RefusalReason, Session, Verdict,
};

/// Records that wait to be sent count too, which fills a run without taking the memory. The sends
/// leave room for a few seconds of the other producer.
fn nearly_full() -> String {
    let sends = "send stuck 100000\n".repeat(23);
    format!("topic t\nproducer stuck topic=t\nproducer p topic=t\nwait 1s\npause stuck\n{sends}")
}

fn overflowing() -> String {
    nearly_full() + "wait 1s\nset p rate=10000/s\nwait 1m\nprint acked p\n"
}

fn refusal(script: &str, seed: u64) -> (Session, u32, RefusalReason) {
    let mut session = Session::new(script, Some(seed)).unwrap();
    session.finish();
    let last = session.output().last().unwrap().clone();
    let OutputKind::Refused(reason) = last.kind else { panic!("{last}") };
    (session, last.line, reason)
}

#[test]
fn what_plainly_cannot_fit_is_refused_at_once() {
    for seed in 1..=20 {
        let (session, line, reason) =
            refusal("topic t\nproducer p topic=t rate=10000/s\nwait 30d", seed);
        assert!(matches!(reason, RefusalReason::CannotFit { usage: MemoryUse::Records(_), .. }));
        assert!(line == 3 && session.now() < 10_000 && session.out_of_memory().is_none());
    }
    let (_, line, reason) = refusal("cluster brokers=50\ntopic t partitions=9900 replicas=50", 1);
    assert!(matches!(
        (line, reason),
        (2, RefusalReason::CannotFit { usage: MemoryUse::Cluster, .. })
    ));
    let (_, line, reason) = refusal(&(nearly_full() + "send stuck 100000"), 1);
    assert!(matches!((line, reason), (29, RefusalReason::CannotFit { .. })));
}

#[test]
fn a_long_wait_is_not_refused_where_retention_makes_room() {
    let script = "topic t retention.ms=60000\nproducer p topic=t rate=100/s\nwait 30d";
    let mut session = Session::new(script, None).unwrap();
    session.advance(10_000, u32::MAX);
    assert_eq!(session.current_line(), Some(3));
}

#[test]
fn more_groups_than_fit_stop_the_run_before_they_join() {
    let topics: String =
        (0..500).map(|n| format!("consumer k{n} topics=t group.id=g{n}\n")).collect();
    let (session, _, reason) = refusal(&format!("topic t partitions=2000 replicas=1\n{topics}"), 1);
    assert_eq!(reason, RefusalReason::OutOfMemory(MemoryUse::Cluster));
    assert_eq!(session.world().auditor().groups().count(), 0);
}

#[test]
fn output_resends_and_settings_count_too() {
    let long = "x".repeat(100_000);
    let printed = format!(
        "send p 10000 value={long}\nkafka-console-consumer.sh --topic t --from-beginning\nwait 9s"
    );
    let described = "topic u partitions=1000\n".to_owned()
        + &"kafka-topics.sh --describe &\n".repeat(300)
        + "wait";
    let resent = "send p 10000\nwait 1s\n".to_owned() + &"resend p 10000\n".repeat(50);
    let reconfigured = format!("set p keys={long}\n") + &"set p rate=0/s\n".repeat(500);
    for lines in [printed, described, resent, reconfigured] {
        let (session, _, reason) = refusal(&(nearly_full() + &lines), 1);
        assert!(matches!(reason, RefusalReason::OutOfMemory(_)), "{reason}: {lines:.40}");
        assert!(session.memory_bytes() < MEMORY_LIMIT_BYTES + 3_000_000, "{lines:.40}");
    }
}

#[test]
fn a_run_stops_at_the_same_moment_however_it_is_played() {
    let (mut whole, line, reason) = refusal(&overflowing(), 1);
    assert!(matches!((line, reason), (31, RefusalReason::OutOfMemory(MemoryUse::Records(_)))));
    assert_eq!(whole.verdict(), Verdict::Refused);
    let stop = (whole.now(), whole.world().digest());
    assert!(whole.advance(stop.0 + 1_000, 1) && whole.now() == stop.0);

    let mut timeline = Timeline::new(&nearly_full()).unwrap();
    timeline.finish();
    timeline.play(timeline.now() + 1_000, u32::MAX);
    timeline.act("set p rate=10000/s").unwrap();
    while timeline.session().out_of_memory().is_none() {
        timeline.play(timeline.now() + 37, 5);
    }
    assert_eq!((timeline.now(), timeline.session().world().digest()), stop);
    assert_eq!(refusal(&timeline.head().script_until_now(), 1).0.now(), stop.0);
}

#[test]
fn undo_brings_back_runs_that_were_too_large_to_keep() {
    let mut timeline = Timeline::new(&nearly_full()).unwrap();
    timeline.finish();
    let mut earlier = Vec::new();
    for line in ["send p", "kill b1", "kill b2"] {
        timeline.play(timeline.now() + 500, u32::MAX);
        earlier.push((timeline.now(), timeline.session().world().digest()));
        timeline.act(line).unwrap();
    }
    for expected in earlier.into_iter().rev() {
        timeline.undo();
        timeline.work(u32::MAX);
        assert_eq!((timeline.now(), timeline.session().world().digest()), expected);
    }
}

#[test]
fn a_sweep_and_a_failure_report_say_so_instead_of_judging() {
    let mut sweep = Sweep::new(&overflowing(), &[], 1).unwrap();
    while !sweep.work(1_000) {}
    assert!(sweep.rows()[0].warning().contains("memory limit"), "{}", sweep.rows()[0].warning());

    // The script itself fits, and its cases do not.
    let script = nearly_full() + "set p rate=10000/s\n";
    let mut check = Check::new(&script, 1, &[]).unwrap();
    let refusal = loop {
        match check.work(1_000) {
            Ok(is_done) => assert!(!is_done),
            Err(refusal) => break refusal,
        }
    };
    assert!(matches!(refusal.reason, RefusalReason::OutOfMemory(_)), "{refusal}");
}
