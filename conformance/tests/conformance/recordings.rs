//! The scripts that were written to be recorded, and the comparison itself.

use highwater_conformance::catalog::Script;
use highwater_conformance::compare::{self, SEEDS, TOLERANCE_MS, differences, replay};
use highwater_conformance::recordable;
use highwater_conformance::recording::{Backoff, BrokerState, Run};
use std::fs;
use std::path::Path;

fn open(name: &str) -> Script {
    Script::open(Path::new(name)).unwrap()
}

/// Asserts that a change to a replay which agrees is reported, in a line that begins with `what`.
pub fn noticing(name: &str) -> impl Fn(&str, fn(&mut Run)) {
    let script = open(name);
    let real = script.recording().unwrap().runs.remove(0);
    let mut replays = (1..=SEEDS).map(|seed| replay(&script, &real, seed).unwrap());
    let model = replays.find(|model| differences(&script, &real, model).is_empty()).unwrap();

    move |what, change| {
        let mut changed = model.clone();
        change(&mut changed);
        let found = differences(&script, &real, &changed);
        assert!(found.iter().any(|line| line.starts_with(what)), "{what}: {found:?}");
    }
}

#[test]
fn the_engine_agrees_with_every_recording() {
    let (report, all_agree) = compare::report(&Script::all().unwrap(), SEEDS);
    assert!(all_agree, "{report}");
}

#[test]
fn editing_a_script_makes_its_recording_stale() {
    let original = open("max-block");
    let text = include_str!("../../scripts/max-block.hw").replace("\r\n", "\n");
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("edited.hw");
    fs::copy(&original.recording_path, path.with_extension("json")).unwrap();

    fs::write(&path, text.replace('\n', "\r\n")).unwrap();
    compare::check(&Script::open(&path).unwrap(), SEEDS).unwrap();

    fs::write(&path, text.replace("send shop 2", "send shop 3")).unwrap();
    let error = compare::check(&Script::open(&path).unwrap(), SEEDS).unwrap_err();
    assert!(error.to_string().starts_with("stale recording"), "{error}");
}

#[test]
fn each_kind_of_difference_is_noticed() {
    let noticed = noticing("two-failures");
    noticed("orders-0", |run| run.partitions.get_mut("orders-0").unwrap()[1].epoch += 1);
    noticed("orders-0", |run| run.partitions.get_mut("orders-0").unwrap()[2].elr.clear());
    noticed("orders-0", |run| drop(run.partitions.get_mut("orders-0").unwrap().remove(1)));
    noticed("orders-0", |run| {
        run.partitions.get_mut("orders-0").unwrap()[1].at += 2 * TOLERANCE_MS + 1;
    });
    noticed("broker 3", |run| run.brokers.get_mut(&3).unwrap()[0].became = BrokerState::Registered);
    noticed("log of orders-0@b2", |run| run.logs.get_mut("orders-0@b2").unwrap()[0].count += 1);
    noticed("errors of shop", |run| run.errors.clear());
    noticed("failed shop", |run| drop(run.facts.insert("failed shop".into(), "2".into())));
    noticed("line ", |run| {
        let output = &mut run.steps.last_mut().unwrap().output;
        output[1] = output[1].replace("Isr: 1", "Isr: 2");
    });
}

#[test]
fn a_process_that_ends_at_another_time_is_noticed() {
    let script = open("full-disk-leader");
    let real = script.recording().unwrap().runs.remove(0);
    let mut model = real.clone();
    model.exits.get_mut("b1").unwrap()[0] += TOLERANCE_MS + 1;
    let found = differences(&script, &real, &model);
    assert!(matches!(&found[..], [only] if only.starts_with("process of b1")), "{found:?}");
}

#[test]
fn a_replay_backs_off_as_its_recording_did() {
    let script = open("backoff-after-a-cut");
    let mut real = script.recording().unwrap().runs.remove(0);
    assert_eq!(real.tcp_backoff, Backoff::Linux);
    real.tcp_backoff = Backoff::Capped;
    let error = replay(&script, &real, 1).unwrap_err().to_string();
    assert!(error.contains("acked shop: expected 1, actual 2"), "{error}");
}

#[test]
fn only_what_the_recorder_cannot_do_is_an_obstacle() {
    let obstacle = |text| recordable::obstacle(&highwater_syntax::parse(text).unwrap());
    assert_eq!(obstacle("topic t\npreload t 20MB\nlimit b1 1MB/s\nwait 5m"), None);
    assert_eq!(obstacle("topic t\npreload t 500GB").unwrap(), "line 2 preloads 500GB");
    assert_eq!(obstacle("wait 2h").unwrap(), "line 1 waits 2h");
    assert_eq!(obstacle("print alert NodeDown").unwrap(), "line 1 reads `alert`");
    assert!(obstacle("limit b1 50MB/s").is_some());
    assert!(obstacle("start b1 recovery=10m").is_some());
}
