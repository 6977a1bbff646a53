//! Asking why, comparing, sweeping and embedding.

mod compare;
mod embedding;
mod sweep;
mod why;

use crate::visitor::Visitor;
use highwater_web::store::analysis::{AnalysisAction, SweepForm};
use highwater_web::store::{Action, Playback, Store};

/// Two records are safe, and then five are lost.
const LOSS: &str = "cluster latency=20ms
topic orders assignment=1:2:3 min.insync.replicas=2
producer shop topic=orders acks=1
consumer billing topics=orders auto.offset.reset=earliest
send shop 2
wait 12s
cut b1 b2,b3
send shop 5
wait 2s
kill b1
wait 20s
";
const STEPS: u32 = 500;

fn seek(store: &mut Store, moment: u64) {
    store.apply(Playback::Seek(moment)).unwrap();
    store.watch_until(|store| !store.timeline().is_seeking());
}

fn compare(store: &mut Store, setting: &str) {
    store.apply(Action::Compare(setting.into())).unwrap();
    store.watch_until(|store| !store.comparison_summary().unwrap().is_behind);
}

fn start_sweep(store: &mut Store, varied: &str, seeds: u32) {
    store.apply(AnalysisAction::StartSweep(SweepForm { varied: varied.into(), seeds })).unwrap();
}

fn sweep(store: &mut Store, varied: &str, seeds: u32) {
    start_sweep(store, varied, seeds);
    while !store.work_on_sweep(STEPS) {}
}
