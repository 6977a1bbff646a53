//! What a reload, the address bar and a detour do to the visitor's run.

use crate::visitor::{Visitor, visit, visit_at_end_of};
use highwater_web::store::{Action, Detour, Playback};

const TWO_TOPICS: &str = "topic a\ntopic b partitions=9\nproducer p topic=a rate=1/s\nwait 2s\n";

#[test]
fn a_reload_keeps_the_run_its_moment_the_topic_in_view_and_unrun_edits() {
    let mut store = visit_at_end_of(TWO_TOPICS);
    store.act("set p ssl.key.password=hunter2\nkill b1");
    store.play_for(3_000);
    store.apply(Playback::StepBack).unwrap();
    store.apply(Action::Show { topic: "b".into(), partition: 8 }).unwrap();
    store.apply(Action::EditScript(Some("topic c ssl.key.password=hunter2".into()))).unwrap();

    assert!(!serde_json::to_string(&store.save()).unwrap().contains("hunter2"));
    let reloaded = store.reloaded();
    assert_eq!(reloaded.session().now(), store.session().now());
    assert!(reloaded.stage() == store.stage() && !reloaded.run.player.playing);
    assert_eq!(reloaded.ui.script_edits.unwrap(), "topic c ssl.key.password=hidden");
}

#[test]
fn a_tab_that_the_first_release_saved_is_restored() {
    let stored = r#"{"script":"topic a\nwait 9s\n","at":7000,"playing":false,"fragment":""}"#;
    let mut store = visit();
    store.restore(serde_json::from_str(stored).unwrap());
    store.watch_until(|store| !store.timeline().is_seeking());
    assert_eq!((store.timeline().script(), store.session().now()), ("topic a\nwait 9s\n", 7000));
}

#[test]
fn a_link_opens_its_own_run_again_after_a_reload_and_a_click() {
    let link = visit_at_end_of(TWO_TOPICS).link().encode();
    let mut store = visit();
    store.apply(Action::FollowAddress(link.clone())).unwrap();
    let mut store = store.reloaded();
    assert_eq!(store.address(), link);

    store.act("kill b1");
    assert_eq!(store.address(), "", "the address would be a link to something else");
    let mut store = store.reloaded();
    assert!(store.timeline().script().contains("kill b1"));
    store.apply(Action::FollowAddress(link)).unwrap();
    assert_eq!(store.timeline().script(), TWO_TOPICS);
}

#[test]
fn a_detour_gives_the_run_back_even_after_a_reload() {
    let mut store = visit_at_end_of(TWO_TOPICS);
    let at = store.session().now();
    for name in ["first", "second"] {
        store
            .apply(Action::StartDetour(Detour::SweepRun(name.into()), "topic other".into()))
            .unwrap();
    }
    let mut store = store.reloaded();
    assert_eq!(store.detour(), Some(&Detour::SweepRun("second".into())));
    store.apply(Action::EndDetour).unwrap();
    store.watch_until(|store| !store.timeline().is_seeking());
    assert_eq!((store.timeline().script(), store.session().now()), (TWO_TOPICS, at));
}

#[test]
fn keeping_a_detour_can_be_undone() {
    let mut store = visit_at_end_of(TWO_TOPICS);
    store.apply(Action::StartDetour(Detour::SweepRun("x".into()), "topic other\n".into())).unwrap();
    store.apply(Action::KeepDetour).unwrap();
    assert_eq!((store.detour(), store.timeline().script()), (None, "topic other\n"));
    store.apply(Playback::Undo).unwrap();
    assert_eq!(store.timeline().script(), TWO_TOPICS);
}
