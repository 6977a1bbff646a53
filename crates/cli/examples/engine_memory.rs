//! Whether the engine's memory levels off in the benchmark scene, once every log is cleaned, and
//! what an idle week and a copy of 500 GB take.

use std::time::Instant;

use highwater_session::{Session, Verdict};
use peak_alloc::PeakAlloc;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

const SCENE: &str = include_str!("../../../bench/scene.hw");
const TEN_MINUTE_LOGS: &str = "\ncluster log.retention.ms=600000 log.roll.ms=600000 \
    metadata.max.retention.ms=600000 metadata.log.segment.ms=600000 \
    metadata.log.max.snapshot.interval.ms=600000 ";

const IDLE_WEEK: &str = "topic t\nproducer p topic=t\nsend p 5\nconsumer k topics=t\nwait 7d";

const REPLACEMENT: &str = include_str!("../../../tests/scenarios/resources/replace-a-broker.hw");

fn main() {
    replace_a_broker();
    busy_day();
    idle_week();
}

fn replace_a_broker() {
    let start = Instant::now();
    let mut session = Session::new(REPLACEMENT, None).expect("the script is valid");
    session.finish();
    assert_eq!(session.verdict(), Verdict::Passed);
    let (seconds, peak) = (start.elapsed().as_secs_f64(), HEAP.peak_usage() as f64 / 1e6);
    println!(
        "Copying 500 GB takes {seconds:.2} s (target: under 2) and {peak:.1} MB (target: under 100)"
    );
    drop(session);
    HEAP.reset_peak_usage();
}

fn idle_week() {
    HEAP.reset_peak_usage();
    let start = Instant::now();
    Session::new(IDLE_WEEK, None).expect("the script is valid").finish();
    println!("An idle week takes {:.1} s (target: under 5)", start.elapsed().as_secs_f64());
    let peak = HEAP.peak_usage() as f64 / 1e6;
    println!("Engine memory in an idle week, with a consumer: {peak:.2} MB (target: under 5 MB)");
}

fn busy_day() {
    let script = SCENE.replace("\ncluster ", TEN_MINUTE_LOGS);
    let mut session = Session::new(&script, None).expect("the scene is valid");
    session.finish();
    let [early, late] = ["wait 144m", "wait 1296m"].map(|line| {
        session.insert(line).expect("a wait is valid");
        session.finish();
        HEAP.peak_usage() as f64 / 1e6
    });
    println!(
        "Engine memory: {early:.2} MB after 2.4 simulated hours and {late:.2} MB after 24, \
         {:.2} times as much (target: 1.5 or less)",
        late / early
    );
}
