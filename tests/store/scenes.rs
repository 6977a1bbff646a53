use highwater_analysis::view::Tone;
use highwater_session::Verdict;
use highwater_syntax::View;
use highwater_web::store::scenes::{GALLERY, Scene};
use highwater_web::store::{Action, Playback, Store};

use crate::visitor::{Visitor, visit};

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

fn opened(question: &str) -> Store {
    let mut store = visit();
    let scene = scenes().find(|scene| scene.question.contains(question)).unwrap();
    store.apply(Action::OpenAsOwn(scene.script.into())).unwrap();
    store
}

fn make_next_move(store: &mut Store) {
    store.watch_until(|store| store.caption().next_move.is_some());
    store.apply(store.caption().next_move.unwrap().action).unwrap();
}

fn story(store: &Store) -> Vec<String> {
    store.story(false).iter().map(|entry| entry.text.clone()).collect()
}

#[test]
fn the_story_tells_each_scenes_move_as_the_visitors() {
    for scene in scenes() {
        let mut store = opened(scene.question);
        assert_eq!(story(&store), [""; 0], "{}", scene.question);
        make_next_move(&mut store);
        store.play_for(1_000);
        let first = store.story(false).first().map(|entry| entry.tone);
        assert_eq!(first, Some(Tone::Action), "{}", scene.question);
    }
}

#[test]
fn a_zombies_many_losses_are_two_lines_and_its_truncation_is_told() {
    let mut store = opened("two leaders");
    make_next_move(&mut store);
    store.play_for(25_000);
    let told = story(&store);
    assert!(told.len() < 8 && told.iter().any(|it| it.contains("more like it")), "{told:#?}");
    make_next_move(&mut store);
    store.watch_until(|store| story(store).iter().any(|it| it.contains("truncates orders-0")));
}

#[test]
fn a_scene_suggests_nothing_else_on_the_way_to_its_answer_and_looking_is_no_move() {
    let mut store = opened("one busy key");
    store.act("kafka-topics.sh --describe");
    make_next_move(&mut store);
    store.watch_until(|store| {
        assert!(!store.caption().text.contains("kill"), "{}", store.caption().text);
        store.caption().text.contains("app2 falls ever further behind")
    });
}

#[test]
fn a_move_may_be_made_with_the_stages_own_buttons() {
    let mut store = opened("two of three brokers");
    for line in ["kill b3", "kill b2"] {
        store.act(line);
        store.play_for(700);
    }
    store.watch_until(|store| store.caption().text.starts_with("Broker 1 still leads"));
}

#[test]
fn a_scene_whose_move_came_too_early_claims_nothing_and_then_lets_go() {
    let mut store = opened("two leaders");
    make_next_move(&mut store);
    store.play_for(2_000);
    store.act("heal");
    store.watch_until(|store| {
        assert!(!store.caption().text.contains("replaced"), "{}", store.caption().text);
        store.caption().text.starts_with("Kill broker 1")
    });
    assert_eq!(store.fact("lost orders"), "0");
}

#[test]
fn a_scene_is_the_same_in_any_view() {
    let scene = scenes().find(|scene| scene.script.contains("view groups\n")).unwrap();
    for other in ["", "view logs\nview cluster\n"] {
        let mut store = visit();
        store.apply(Action::OpenAsOwn(scene.script.replace("view groups\n", other))).unwrap();
        store.apply(Playback::Speed(Some(400))).unwrap();
        make_next_move(&mut store);
        store.watch_until(|store| store.caption().text == scene.steps[1].text);
    }
}

#[test]
fn each_view_suggests_a_wordson_what_it_draws() {
    let mut store = visit();
    for (view, words) in [(View::Quorum, "kill controller"), (View::Groups, "kill bill.")] {
        store.apply(Action::SetView(view)).unwrap();
        assert!(store.caption().text.contains(words), "{}", store.caption().text);
    }
}
