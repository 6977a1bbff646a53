//! Two runs side by side, and one join under three protocols.

use highwater_session::timeline::Timeline;
use highwater_web::store::analysis::{AnalysisAction, Join, Rebalances};
use highwater_web::store::{Action, Detour};

use super::{LOSS, STEPS, compare, sweep};
use crate::visitor::{Visitor, visit, visit_at_end_of};

#[test]
fn the_opening_scene_can_be_compared_with_fewer_replicas() {
    let mut store = visit();
    compare(&mut store, "replicas=2");
    assert_eq!(store.comparison_summary().unwrap().refusal, None);
    let replicas = |compared| store.stage_of(compared).topic.as_ref().unwrap().replication_factor;
    assert_eq!([false, true].map(replicas), [3, 2]);
}

#[test]
fn a_divergence_is_an_event_that_one_run_really_lacks() {
    let mut store = visit();
    store.play_for(1_000);
    store.act("kill b1");
    store.watch_until(|store| store.stage().counters.lost > 0);
    store.play_for(5_000);
    compare(&mut store, "min.insync.replicas=3");
    store.watch_until(|store| store.divergence_at().is_some());
    let divergence = store.comparison_summary().unwrap().divergence.unwrap();
    let has_it =
        |run: &Timeline| run.marks().iter().any(|it| it.text(run.head()) == divergence.text);
    assert!(divergence.is_in_changed_run && divergence.later_by.is_none(), "{divergence:?}");
    assert!(divergence.text.contains("min.insync.replicas"), "{divergence:?}");
    assert_eq!([false, true].map(|compared| has_it(store.timeline_of(compared))), [false, true]);
}

#[test]
fn a_secret_setting_is_shown_and_kept_without_its_value() {
    let mut store = visit();
    compare(&mut store, "ssl.key.password=hunter2");
    assert_eq!(store.comparison_summary().unwrap().setting, "ssl.key.password=hidden");
    assert!(!store.link().encode().contains("hunter2"));
    sweep(&mut store, "acks=1\nssl.key.password=hunter2", 1);
    store.apply(AnalysisAction::OpenSweepRun { row: 0, seed: 1 }).unwrap();
    assert_eq!(
        store.detour(),
        Some(&Detour::SweepRun("acks=1 ssl.key.password=hidden seed=1".into()))
    );
}

#[test]
fn only_an_eager_rebalance_pauses_every_partition() {
    let mut rebalances = Rebalances::new(Join::default()).unwrap();
    while !rebalances.work(STEPS) {}
    let results = rebalances.results().unwrap();
    assert_eq!(results.iter().map(|it| it.partitions_paused()).collect::<Vec<_>>(), [6, 2, 2]);

    let mut store = visit_at_end_of(LOSS);
    store.apply(AnalysisAction::WatchRebalance(results[0].clone())).unwrap();
    store.watch_until(|store| store.stage().groups.iter().any(|group| group.standing_still > 0));
    assert!(store.session().now() >= results[0].joined_at);
    store.apply(Action::EndDetour).unwrap();
    assert_eq!(store.timeline().script(), LOSS);
}

#[test]
fn a_join_runs_at_the_ends_of_its_ranges_and_not_beyond() {
    let least = Join { partitions: 1, members: 1, busy_seconds: 0 };
    for join in [least, Join { partitions: 24, members: 12, busy_seconds: 60 }] {
        let mut rebalances = Rebalances::new(join).unwrap();
        while !rebalances.work(STEPS) {}
        assert_eq!(rebalances.results().unwrap()[2].pauses.len(), join.partitions as usize);
    }
    assert!(Rebalances::new(Join { partitions: 0, ..least }).is_none());
}
