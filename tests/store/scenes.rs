use crate::visitor::{Visitor, visit};
use highwater_script::session::Verdict;
use highwater_web::store::scenes::{GALLERY, Scene};
use highwater_web::store::{Action, Playback};

fn scenes() -> impl Iterator<Item = &'static Scene> {
    GALLERY.iter().flat_map(|(_, scenes)| scenes.iter().copied())
}

#[test]
fn each_script_is_titled_with_its_question() {
    assert!(scenes().count() >= 12);
    for scene in scenes() {
        assert_eq!(scene.script.lines().next(), Some(&*format!("# {}", scene.question)));
    }
}

/// A step's words show only while its conditions hold, so reaching them is what checks them.
#[test]
fn each_scene_leads_to_its_answer_however_long_the_visitor_takes() {
    for (scene, dawdle_ms) in scenes().flat_map(|scene| [0, 1_700, 9_100].map(|ms| (scene, ms))) {
        let mut store = visit();
        store.apply(Action::OpenAsOwn(scene.script.into())).unwrap();
        store.apply(Playback::Speed(Some(400))).unwrap();
        assert_eq!(store.session().verdict(), Verdict::Passed, "{}", scene.question);
        for step in scene.steps {
            store.watch_until(|store| store.caption().text == step.text);
            store.play_for(dawdle_ms);
            assert_eq!(store.caption().text, step.text, "after {dawdle_ms} ms");
            store.apply(store.caption().next_move.unwrap().action).unwrap();
        }
        assert_eq!(store.session().violations(), [], "{}", scene.question);
    }
}

#[test]
fn undo_brings_back_the_run_that_a_scene_replaced() {
    let mut store = visit();
    store.act("kill b3");
    store.apply(Action::OpenAsOwn(scenes().last().unwrap().script.into())).unwrap();
    store.apply(Playback::Undo).unwrap();
    assert!(store.timeline().script().ends_with("kill b3\n"));
}
