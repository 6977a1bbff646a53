//! Holds the estimate of a run's memory, and the cost of idle time, to the real heap.

use std::sync::Mutex;

use highwater_session::{Session, Verdict};
use peak_alloc::PeakAlloc;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;
/// The tests share the heap, so they take turns.
static TURN: Mutex<()> = Mutex::new(());

fn finished(script: &str) -> Session {
    let mut session = Session::new(script, None).unwrap();
    session.finish();
    assert_eq!(session.verdict(), Verdict::Passed, "{script}");
    session
}

fn estimate_and_peak(script: &str) -> (u64, u64) {
    let before = HEAP.current_usage();
    HEAP.reset_peak_usage();
    let estimate = finished(script).memory_bytes();
    (estimate, (HEAP.peak_usage() - before) as u64)
}

fn repeated(count: u32, line: &str) -> String {
    (1..=count).map(|number| line.replace('#', &number.to_string()) + "\n").collect()
}

#[test]
fn the_estimate_is_near_the_real_peak() {
    let _turn = TURN.lock();
    let wide = "topic t partitions=500\n";
    let scripts = [
        "topic t\nproducer p topic=t rate=10000/s\nwait 5s".into(),
        "topic t\nproducer p topic=t rate=100/s keys=a,b\nconsumer k topics=t\nwait 60s".into(),
        ["topic t\nproducer p topic=t\nsend p 5000\n", &repeated(20, "resend p 5000\nwait 1s")]
            .concat(),
        "cluster brokers=8\ntopic t partitions=1000 replicas=8\nwait 5s".into(),
        [wide, &repeated(8, "consumer k# topics=t group.id=g#"), "wait 40s"].concat(),
        [wide, &repeated(100, "kafka-topics.sh --describe")].concat(),
        [wide, &repeated(8, "stop b1\nwait 5s\nstart b1\nwait 10s")].concat(),
        "topic a\ntopic b\nproducer p topic=a rate=20/s\nprocessor x from=a to=b\nwait 2m".into(),
    ];
    let mut misses = Vec::new();
    for script in scripts {
        let (estimate, peak) = estimate_and_peak(&script);
        let report = format!("estimate {estimate}, peak {peak}: {script:.90}");
        misses.extend((peak > estimate * 3 / 2 || estimate > peak * 2).then_some(report));
    }
    assert!(misses.is_empty(), "{misses:#?}");

    // The auditor hears of all the records of one millisecond at once, which briefly takes more room.
    let (estimate, peak) = estimate_and_peak("topic t\nproducer p topic=t\nsend p 50000\nwait 5s");
    assert!(peak < estimate * 3, "estimate {estimate}, peak {peak}");
}

#[test]
fn idle_time_adds_next_to_no_memory() {
    let _turn = TURN.lock();
    let mut session = finished(
        "topic t partitions=3\ntopic out\nproducer p topic=t\nsend p 5
         producer tx topic=t transactional.id=tx\nbegin tx\nsend tx\ncommit tx
         consumer old topics=t group.id=g auto.offset.reset=earliest
         consumer other topics=t group.id=g
         consumer new topics=t group.protocol=consumer
         share-consumer queue topics=t\nprocessor copy from=t to=out
         wait 20m",
    );
    let committed = session.fact("committed g/t-0").unwrap();
    let before = HEAP.current_usage();
    session.insert("wait 2h").unwrap();
    session.finish();
    // Each no-op and each commit, if it were kept, would make that 7 MB.
    let growth = HEAP.current_usage().saturating_sub(before);
    assert!(growth < 100_000, "two idle hours took {growth} bytes");

    // What was forgotten is not missed by a node that starts afresh, or by a new coordinator.
    session
        .insert(
            "kill b1\nwipe b1\nstart b1\nwait until under-replicated cluster == 0
             kill controller\nwait 10s\nkill coordinator:g\nwait 30s
             send p 3\nwait 20s\nexpect lag g == 0\nexpect reprocessed g == 0",
        )
        .unwrap();
    assert_eq!(session.fact("committed g/t-0").unwrap(), committed);
    session.finish();
    assert_eq!(session.verdict(), Verdict::Passed);
}
