//! A script of several scenes, each with its own cluster, clock and counters.

use expect_test::expect;
use highwater_web::store::console::ConsoleAction;
use highwater_web::store::talk::{Edit, TalkAction, Words};
use highwater_web::store::{Action, Dialog, Playback, Store};

use crate::visitor::{Visitor, visit, visit_at_end_of};

const FIRST: &str = "\
# A talk
scene First
topic orders assignment=1:2:3
producer shop topic=orders acks=1
send shop 3
wait until acked shop == 3
say one
wait 1s
say two
";
const SECOND: &str = "
# About payments
scene Second
cluster brokers=5
topic payments assignment=4:5
producer till topic=payments acks=1
wait 1s
say three
send till 2
wait until acked till == 2
say four
";

fn opened() -> Store {
    let mut store = visit();
    store.apply(Action::OpenAsOwn([FIRST, SECOND].concat())).unwrap();
    store
}

fn in_second_scene() -> Store {
    visit_at_end_of(&[FIRST, SECOND].concat())
}

/// The scene's title, and its brokers, producers and acknowledged records.
fn on_stage(store: &Store) -> (&str, usize, Vec<&str>, u64) {
    let stage = store.stage();
    let producers = stage.producers.iter().map(|it| it.process.name.as_str()).collect();
    (store.session().scene_title().unwrap(), stage.brokers.len(), producers, stage.counters.acked)
}

#[test]
fn playing_goes_on_to_a_scene_that_starts_afresh() {
    let mut store = opened();
    store.watch_until(|store| store.session().has_ended());
    assert_eq!(on_stage(&store), ("First", 3, vec!["shop"], 3));
    assert_eq!(store.caption().next_move.unwrap().label, "Next scene");
    store.watch_until(|store| store.session().scene() == 1);
    assert_eq!(on_stage(&store), ("Second", 5, vec!["till"], 0));
    assert_eq!(store.timeline().now(), store.timeline().start());
    assert!(store.story(true).iter().all(|entry| !entry.text.contains("shop")));
}

#[test]
fn a_click_joins_its_own_scene_which_then_stays_and_undo_finds_it() {
    let mut store = opened();
    store.watch_until(|store| store.session().has_ended());
    store.act("kill b1");
    store.play_for(20_000);
    assert_eq!(store.session().scene(), 0);
    let script = store.shareable_script();
    assert!(script.starts_with(FIRST) && script.ends_with(SECOND) && script.contains("kill b1"));

    store.apply(Playback::OpenScene(1)).unwrap();
    store.apply(Playback::Undo).unwrap();
    assert_eq!(
        (store.timeline().script(), store.session().scene()),
        (&*[FIRST, SECOND].concat(), 0)
    );
}

#[test]
fn acting_in_the_past_keeps_the_later_scenes() {
    let mut store = visit();
    store.apply(Action::OpenAsOwn(["topic a\nwait 2s\nkill b2\n", SECOND].concat())).unwrap();
    store.play_for(3_000);
    store.apply(Playback::Seek(store.timeline().start() + 500)).unwrap();
    store.act("kill b1");
    assert_eq!(store.timeline().script(), ["topic a\nwait 500ms\nkill b1\n", SECOND].concat());
}

#[test]
fn a_link_and_a_reload_keep_the_scene_in_view() {
    let store = in_second_scene();
    let mut linked = visit();
    linked.apply(Action::FollowAddress(store.link().encode())).unwrap();
    linked.watch_until(|store| !store.timeline().is_seeking());
    for other in [linked, store.reloaded()] {
        assert_eq!(on_stage(&other), ("Second", 5, vec!["till"], 2));
        assert_eq!(other.session().world().digest(), store.session().world().digest());
    }
}

#[test]
fn steps_go_across_scenes_both_ways_and_a_what_if_returns() {
    let mut store = opened();
    store.apply(TalkAction::Present).unwrap();
    let mut seen = vec![store.session().world().digest()];
    for step in 2..=4 {
        store.apply(TalkAction::Next).unwrap();
        store.watch_until(|store| !store.run.player.playing);
        assert_eq!(store.talk.position().unwrap().step, step);
        seen.push(store.session().world().digest());
    }
    assert_eq!(on_stage(&store), ("Second", 5, vec!["till"], 2));
    store.act("kill b4");
    store.play_for(2_000);
    store.apply(TalkAction::ReturnToStep).unwrap();
    while let Some(hash) = seen.pop() {
        assert_eq!(store.session().world().digest(), hash);
        store.apply(TalkAction::Back).unwrap();
    }
    assert_eq!(on_stage(&store), ("First", 3, vec!["shop"], 3));
}

#[test]
fn each_step_of_the_example_talk_is_soon_reached_and_looks_the_same_going_back() {
    const LONGEST_MOTION_FRAMES: usize = 400;
    let mut store = visit();
    store.apply(Action::OpenAsOwn(include_str!("../../www/examples/talk.hw").into())).unwrap();
    store.apply(TalkAction::Present).unwrap();
    let look = |store: &Store| (store.session().world().digest(), store.framing());
    let mut seen = vec![look(&store)];
    while store.talk.can_go_on() {
        store.apply(TalkAction::Next).unwrap();
        let frames = std::cell::Cell::new(0);
        store.watch_until(|store| {
            frames.set(frames.get() + 1);
            !store.run.player.playing
        });
        let step = store.talk.position().unwrap().step;
        println!("step {step}: {} s", frames.get() / 20);
        assert!(frames.get() < LONGEST_MOTION_FRAMES, "step {step}");
        seen.resize(step, look(&store));
    }
    while let Some(forwards) = seen.pop() {
        assert_eq!(look(&store), forwards);
        store.apply(TalkAction::Back).unwrap();
    }
}

#[test]
fn a_caption_is_added_and_reworded_in_the_scene_in_view() {
    let mut store = in_second_scene();
    let words = |text: &str| Words { text: text.into(), ..Words::default() };
    let edits = [Edit::TypeDraft(words("five")), Edit::AddDraft, Edit::TypeStep(0, words("1"))];
    for edit in edits.into_iter().chain([Edit::Commit]) {
        store.apply(TalkAction::Edit(edit)).unwrap();
    }
    let texts: Vec<_> = store.talk_words().into_iter().map(|it| it.text).collect();
    assert_eq!(texts, ["1", "two", "three", "four", "five"]);
    assert_eq!(store.session().scene(), 1);
}

#[test]
fn a_comparison_a_report_and_an_export_are_of_the_scene_in_view() {
    let mut store = in_second_scene();
    assert!(store.script_to_export().starts_with("cluster brokers=5\n"));
    store.apply(Action::SetDialog(Some(Dialog::Report))).unwrap();
    assert!(store.report.failures.as_ref().unwrap().check().is_some());
    store.apply(Action::SetDialog(None)).unwrap();

    store.apply(Action::Compare("acks=0".into())).unwrap();
    store.watch_until(|store| !store.run.compared.as_ref().unwrap().is_behind);
    assert_eq!(store.stage_of(true).producers[0].acks, "0");
    store.apply(Action::KeepCompared).unwrap();
    assert_eq!(store.timeline().script(), [FIRST, &SECOND.replace("acks=1", "acks=0")].concat());
    assert_eq!(store.session().scene(), 1);

    store.apply(Playback::OpenScene(0)).unwrap();
    assert!(store.report.failures.is_none());
}

#[test]
fn a_scene_typed_into_the_console_follows_the_one_in_view() {
    let mut store = opened();
    let typed = "scene Between\ncluster brokers=2\ntopic t replicas=2";
    for action in [ConsoleAction::Edit(typed.into()), ConsoleAction::Enter] {
        store.apply(action).unwrap();
    }
    assert_eq!(on_stage(&store), ("Between", 2, vec![], 0));
    assert_eq!(store.session().scene_titles(), ["First", "Between", "Second"].map(Some));

    let refused = store.apply(Action::Act("scene Wrong\nkill b9".into())).unwrap_err();
    assert!(refused.message.contains("b9"));
    assert_eq!(store.session().scene_titles().len(), 3);
}

#[test]
fn a_wrong_cluster_in_a_later_scene_is_refused_at_once() {
    let script = [FIRST, "scene Last\ncluster min.insync.replicas=none"].concat();
    assert_eq!(visit().apply(Action::OpenAsOwn(script)).unwrap_err().line, Some(11));
}

#[test]
fn a_script_opens_in_the_scene_of_its_start_here() {
    let mut store = visit();
    store.apply(Action::OpenAsOwn([FIRST, SECOND, "start-here"].concat())).unwrap();
    assert_eq!(on_stage(&store), ("Second", 5, vec!["till"], 2));
}

fn presenting(script: &str) -> Store {
    let mut store = visit();
    store.apply(Action::OpenAsOwn(script.into())).unwrap();
    store.apply(TalkAction::Present).unwrap();
    store
}

#[test]
fn a_scene_shows_the_first_topic_that_it_creates() {
    let mut store = presenting(&format!("{FIRST}scene Two\ntopic pay\ntopic audit\nsay three"));
    store.apply(TalkAction::GoTo(2)).unwrap();
    assert_eq!(store.stage().topic.as_ref().unwrap().name, "pay");
}

#[test]
fn a_talk_that_was_left_goes_on_from_its_step_and_one_that_was_finished_starts_again() {
    let mut store = presenting(&format!("{FIRST}{SECOND}"));
    for (left_at, resumed) in [(2, "three"), (3, "one")] {
        store.apply(TalkAction::GoTo(left_at)).unwrap();
        let mut reloaded = store.reloaded();
        for store in [&mut store, &mut reloaded] {
            store.apply(TalkAction::StopPresenting).unwrap();
            store.apply(TalkAction::Present).unwrap();
            assert_eq!(store.talk.position().unwrap().text, resumed);
        }
    }
}

#[test]
fn a_refused_line_takes_the_place_of_the_captions_after_it() {
    let mut store = presenting("topic orders\nsay one\nwait 1s\nkill b9\nsay dead");
    store.apply(TalkAction::GoTo(1)).unwrap();
    let told = store.narration().unwrap().passage.text;
    assert!(told.contains("ine 4") && told.contains("b9"), "{told}");
    store.apply(TalkAction::StopPresenting).unwrap();
    store.play_for(100);
    assert_eq!(store.caption().text, told);
}

#[test]
fn a_scene_that_was_just_typed_takes_a_cluster_line() {
    let mut store = visit_at_end_of(FIRST);
    store.act("scene Next");
    store.play_for(2_000);
    let refused = store.apply(Action::Act("cluster brokers=0".into())).unwrap_err();
    expect!["Expected a whole number from 1 up, but found `0`."].assert_eq(&refused.message);
    store.act("cluster brokers=2");
    assert_eq!(store.stage().brokers.len(), 2);
    assert_eq!(store.timeline().script(), format!("{FIRST}\nscene Next\ncluster brokers=2"));
}
