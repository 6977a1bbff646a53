//! Whether the engine's memory levels off in the benchmark scene, once every log is cleaned, and
//! what an idle week takes.

use std::time::Instant;

use highwater_session::Session;
use peak_alloc::PeakAlloc;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

const SCENE: &str = include_str!("../../../bench/scene.hw");
const TEN_MINUTE_LOGS: &str = "\ncluster log.retention.ms=600000 log.roll.ms=600000 \
    metadata.max.retention.ms=600000 metadata.log.segment.ms=600000 \
    metadata.log.max.snapshot.interval.ms=600000 ";

const IDLE_WEEK: &str = "topic t\nproducer p topic=t\nsend p 5\nconsumer k topics=t\nwait 7d";

fn main() {
    busy_day();
    idle_week();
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
