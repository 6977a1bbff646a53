//! What the page does with a run that reaches its memory limit.

use highwater_web::store::{Action, Playback, Store};

use crate::visitor::{Visitor, visit, visit_at_end_of};

/// Records that wait to be sent count too, which fills a run without taking the memory.
fn nearly_full() -> String {
    let sends = "send stuck 100000\n".repeat(23);
    format!(
        "topic t\nproducer stuck topic=t\nproducer p topic=t rate=1/s\nwait 1s\npause stuck\n{sends}"
    )
}

fn has_stopped(store: &Store) -> bool {
    store.session().out_of_memory().is_some()
}

#[test]
fn the_run_pauses_at_the_limit_and_can_be_reloaded_rewound_and_changed() {
    let mut store = visit_at_end_of(&nearly_full());
    store.act("set p rate=10000/s");
    store.apply(Playback::Play).unwrap();
    store.watch_until(has_stopped);
    let stop = store.session().now();
    assert!(!store.run.player.playing && store.caption().text.contains("memory limit of 500 MB"));
    let refused = store.apply(Action::Act("kill b1".into())).unwrap_err();
    assert_eq!(refused.message, store.session().out_of_memory().unwrap().sentence());
    store.apply(Playback::NextEvent).unwrap();

    let mut store = store.reloaded();
    assert!(has_stopped(&store) && store.session().now() == stop);
    store.apply(Playback::Seek(stop - 2_000)).unwrap();
    store.watch_until(|store| !store.timeline().is_seeking());
    store.act("set p rate=0/s");
    store.play_for(5_000);
    assert!(!has_stopped(&store));
}

#[test]
fn a_script_that_cannot_fit_is_not_opened() {
    let script = "topic t\nproducer p topic=t rate=10000/s\nwait 30d";
    let refused = visit().apply(Action::OpenAsOwn(script.into())).unwrap_err();
    assert!(refused.line == Some(3) && refused.message.contains("memory limit"));
}

#[test]
fn a_compared_run_stops_by_itself() {
    let mut store = visit_at_end_of(&(nearly_full() + "wait 20s\n"));
    store.apply(Action::Compare("p/rate=10000/s".into())).unwrap();
    store.watch_until(|store| !store.comparison_summary().unwrap().is_behind);
    let refusal = store.comparison_summary().unwrap().refusal;
    assert!(refusal.is_some_and(|it| it.contains("memory limit")) && !has_stopped(&store));
}

#[test]
fn undo_takes_a_refusal_away_with_its_run() {
    let mut store = visit_at_end_of("topic t");
    store.act("kill b1");
    store.apply(Action::SetNotice(Some("The run stops here.".into()))).unwrap();
    store.apply(Playback::Undo).unwrap();
    assert_eq!(store.ui.notice, None);
}
