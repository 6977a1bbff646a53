//! The recordings that hold metrics and log lines, and their comparison.

use std::collections::BTreeSet;

use highwater_conformance::catalog::Script;
use highwater_conformance::recording::{Printed, Run};
use highwater_engine::metrics::Metric;
use highwater_wording::log_lines::{LineKind, recognise};

use crate::recordings::noticing;

fn runs() -> Vec<Run> {
    let scripts =
        Script::all().unwrap().into_iter().filter(|it| it.name.starts_with("monitoring-"));
    scripts.flat_map(|script| script.recording().unwrap().runs).collect()
}

fn recorded_lines() -> Vec<Printed> {
    runs().into_iter().flat_map(|run| run.log_lines.into_values().flatten()).collect()
}

#[test]
fn every_metric_has_been_recorded_above_zero() {
    let scrapes = Vec::from_iter(runs().into_iter().flat_map(|run| run.metrics));
    for metric in Metric::ALL {
        assert!(scrapes.iter().any(|it| it.values.get(metric.name()) > Some(&0)), "{metric:?}");
    }
}

#[test]
fn every_line_has_been_recorded() {
    let lines = recorded_lines();
    let seen = BTreeSet::from_iter(lines.iter().filter_map(|it| LineKind::of_message(&it.message)));
    assert_eq!(Vec::from_iter(seen), LineKind::ALL);
}

#[test]
fn each_recorded_line_is_recognised_however_it_is_pasted() {
    for line @ Printed { level, logger, message, .. } in &recorded_lines() {
        let kind = LineKind::of_message(message).unwrap();
        let plain = format!("[2026-03-04 10:15:02,113] {level} {message} ({logger})");
        let wrapped = Vec::from_iter(plain.as_bytes().chunks(37)).join(&b"\r\n"[..]);
        let json = serde_json::to_string(line).unwrap();
        for pasted in [String::from_utf8(wrapped).unwrap(), plain.to_uppercase(), json, plain] {
            assert!(recognise(&pasted).contains(&kind), "{pasted}");
        }
    }
}

#[test]
fn each_kind_of_difference_is_noticed() {
    let noticed = noticing("monitoring-killed-leader");
    fn of_b2(run: &mut Run) -> &mut Vec<Printed> {
        run.log_lines.get_mut("b2").unwrap()
    }
    noticed("metric", |run| *run.metrics[0].values.get_mut("current-leader").unwrap() += 1);
    noticed("metric", |run| _ = run.metrics[0].values.remove("high-watermark"));
    noticed("metric", |run| drop(run.metrics.pop()));
    noticed("lines of b2", |run| drop(of_b2(run).pop()));
    noticed("lines of b2", |run| of_b2(run).extend_from_within(..1));
    noticed("lines of b2", |run| of_b2(run).swap(1, 2));
    noticed("lines of b2", |run| of_b2(run)[0].level = "WARN".into());
    noticed("lines of b2", |run| of_b2(run)[0].logger.push('s'));
    noticed("lines of b2", |run| of_b2(run)[0].at += 5_000);
    noticed("lines of b2", |run| {
        of_b2(run)[0].message = of_b2(run)[0].message.replace("from offset 0", "from offset 1")
    });
}
