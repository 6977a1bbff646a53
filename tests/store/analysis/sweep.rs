//! The run under many settings and seeds.

use expect_test::expect;
use highwater_analysis::sweep::Measure;
use highwater_web::store::analysis::{AnalysisAction, SweepForm, SweepStatus};
use highwater_web::store::{Action, Playback, Store};

use super::{LOSS, STEPS, seek, start_sweep, sweep};
use crate::visitor::{Visitor, visit, visit_at_end_of};

fn lost_by_row(store: &Store) -> Vec<u64> {
    store.sweep().unwrap().sweep.rows().iter().map(|row| row.tally(Measure::Lost).total).collect()
}

#[test]
fn a_sweep_three_seconds_after_a_kill_shows_its_losses() {
    let mut store = visit();
    store.play_for(1_000);
    store.act("kill b1");
    store.play_for(3_000);
    assert_eq!(store.stage().counters.lost, 0);
    sweep(&mut store, "acks=1,all", 3);
    let lost = lost_by_row(&store);
    assert!(lost[0] > 0 && lost[1] == 0, "{lost:?}");
}

#[test]
fn a_sweep_is_never_shown_for_another_script() {
    let changes = [
        Action::Open("cluster brokers=5".into()),
        Action::OpenAsOwn("topic imported".into()),
        Action::Act("kill b2".into()),
        Playback::Undo.into(),
    ];
    for (index, change) in changes.into_iter().enumerate() {
        let mut store = visit_at_end_of(LOSS);
        sweep(&mut store, "acks=1", 1);
        seek(&mut store, 9_000);
        assert!(store.sweep().is_some());
        store.apply(change).unwrap();
        assert!(store.sweep().is_none(), "change {index}");
    }
}

#[test]
fn a_cell_opens_its_run_beside_the_users_own_which_is_still_the_one_swept() {
    let mut store = visit_at_end_of(LOSS);
    sweep(&mut store, "acks=1,all", 3);
    store.apply(AnalysisAction::OpenSweepRun { row: 1, seed: 2 }).unwrap();
    let changed = LOSS.replace("acks=1", "acks=all").replace("20ms", "20ms seed=2");
    assert!(store.timeline().script().starts_with(&changed), "{}", store.timeline().script());
    assert_eq!(lost_by_row(&store), [15, 0]);

    sweep(&mut store, "", 1);
    assert_eq!(lost_by_row(&store), [5]);
    store.apply(Action::EndDetour).unwrap();
    assert_eq!((store.timeline().script(), lost_by_row(&store)), (LOSS, vec![5]));
}

#[test]
fn a_cancelled_sweep_keeps_what_it_has_and_a_refused_one_changes_nothing() {
    let mut store = visit_at_end_of(LOSS);
    start_sweep(&mut store, "acks=1", 1000);
    while store.sweep().unwrap().sweep.progress().0 == 0 {
        store.work_on_sweep(STEPS);
    }
    store.apply(AnalysisAction::CancelSweep).unwrap();
    assert!(store.work_on_sweep(u32::MAX));

    let misspelt = SweepForm { varied: "akcs=1".into(), seeds: 1 };
    let refused = store.apply(AnalysisAction::StartSweep(misspelt)).unwrap_err();
    expect!["Nothing in this script has the setting akcs. Did you mean acks?"]
        .assert_eq(&refused.message);
    assert_eq!(store.sweep().unwrap().status, SweepStatus::Cancelled);
    assert_eq!(lost_by_row(&store), [5]);
}
