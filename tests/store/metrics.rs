//! The Metrics view: its graphs, and asking why of a point.

use highwater_analysis::monitoring::BOARDS;
use highwater_engine::metrics::Metric;
use highwater_session::timeline::MarkKind;
use highwater_web::store::embedding::Embedding;
use highwater_web::store::views::metrics::Plot;
use highwater_web::store::{Action, Playback, Question, Store, Subject};

use crate::visitor::{Visitor, visit_at_end_of};

const OUTAGE: &str = "view metrics
topic orders assignment=1:2:3
producer shop topic=orders rate=2/s
wait 20s
kill b3
wait 40s
start b3
wait 20s
";

fn under_replicated(store: &Store, of_compared_run: bool) -> Vec<Option<f64>> {
    store.dashboard(of_compared_run).graphs[0].lines.iter().map(|line| line.current).collect()
}

#[test]
fn rewinding_changes_the_values_and_keeps_the_lines() {
    let mut store = visit_at_end_of(OUTAGE);
    let at_end = store.dashboard(false);
    assert_eq!(under_replicated(&store, false), [Some(0.0); 3]);
    assert_eq!(at_end.axis.marks.iter().filter(|mark| mark.1 == MarkKind::Action).count(), 2);

    store.apply(Playback::Seek(50_000)).unwrap();
    store.watch_until(|store| !store.timeline().is_seeking());
    assert_eq!(under_replicated(&store, false), [Some(1.0), Some(0.0), None]);
    assert_eq!(store.dashboard(false).graphs[0].lines[0].points, at_end.graphs[0].lines[0].points);
}

#[test]
fn a_point_is_explained_as_of_its_own_moment() {
    let mut store = visit_at_end_of(OUTAGE);
    let dashboard = store.dashboard(false);
    let plot = Plot::new(&dashboard.graphs[0], &dashboard.axis, 100.0, 100.0);
    let (line, at) = plot.point_at(60.0, 5.0).unwrap();
    assert_eq!(plot.point_at(60.0, 50.0).unwrap().0.process, "b3", "the one with a gap");

    let subject = Subject::Metric(line.process.clone(), Metric::UnderReplicatedPartitions);
    store.apply(Action::AskAt(at, subject.into())).unwrap();
    store.watch_until(|store| store.answer().is_some());
    let answer = store.answer().unwrap();
    assert_eq!(answer.as_of, 50_000);
    assert_eq!(
        answer.findings[0].explanation.title,
        "Why is UnderReplicatedPartitions 1 on broker 1?"
    );
}

#[test]
fn a_compared_run_has_its_own_graphs_and_answers() {
    let mut store = visit_at_end_of(OUTAGE);
    store.apply(Action::Compare("broker.session.timeout.ms=35000".into())).unwrap();
    let subject = Subject::Metric("b1".into(), Metric::UnderReplicatedPartitions);
    store.apply(Action::AskAt(40_000, Question { subject, is_of_compared_run: true })).unwrap();
    store.watch_until(|store| store.answer().is_some());
    assert_eq!([false, true].map(|it| under_replicated(&store, it)[0]), [Some(1.0), Some(0.0)]);
    let answer = store.answer().unwrap();
    assert_eq!(
        answer.findings[0].explanation.title,
        "Why is UnderReplicatedPartitions 0 on broker 1?"
    );
}

#[test]
fn the_script_chooses_the_graphs_until_the_user_does_and_an_embed_keeps_them() {
    let mut store =
        visit_at_end_of("view metrics graphs=LeaderCount,MaxLag,LeaderCount\ntopic orders");
    assert_eq!(store.dashboard(false).metrics, [Metric::LeaderCount, Metric::MaxLag]);

    for board in [&BOARDS[2], &BOARDS[BOARDS.len() - 1]] {
        store.apply(Action::SetGraphs(board.metrics.into())).unwrap();
        let embedded = visit_at_end_of(&Embedding::of(&store).script());
        assert_eq!(embedded.dashboard(false).metrics, board.metrics);
    }
}
