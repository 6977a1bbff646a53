//! Stepping through a talk, presenting it and writing it.

use highwater_syntax::View;
use highwater_web::store::link::Link;
use highwater_web::store::talk::{Badge, Edit, Onward, Passage, TalkAction, Words};
use highwater_web::store::{Action, Playback, Store};

use crate::visitor::{Visitor, visit, visit_at_end_of};

const TALK: &str = include_str!("../../lessons/acks-1-loses.hw");

fn opened(script: &str) -> Store {
    let mut store = visit();
    store.apply(Action::OpenAsOwn(script.into())).unwrap();
    store
}

fn presenting(script: &str) -> Store {
    let mut store = opened(script);
    store.apply(TalkAction::Present).unwrap();
    store
}

fn cue<const N: usize>(store: &mut Store, actions: [TalkAction; N]) {
    actions.into_iter().for_each(|action| store.apply(action).unwrap());
}

fn edit(store: &mut Store, edit: Edit) {
    store.apply(TalkAction::Edit(edit)).unwrap();
}

fn words(text: &str, notes: &str) -> Words {
    Words { text: text.into(), notes: notes.into() }
}

fn step(store: &Store) -> usize {
    store.talk.position().unwrap().step
}

fn passage(store: &Store) -> Passage {
    store.narration().unwrap().passage
}

fn watch_to_next_step(store: &mut Store) {
    store.watch_until(|store| !store.run.player.playing);
}

#[test]
fn each_step_shows_the_same_run_forward_and_back() {
    let mut store = presenting(TALK);
    let mut hashes = vec![store.session().world().digest()];
    while store.talk.can_go_on() {
        let before = step(&store);
        store.apply(TalkAction::Next).unwrap();
        watch_to_next_step(&mut store);
        if step(&store) > before {
            hashes.push(store.session().world().digest());
        }
    }
    assert_eq!((hashes.len(), store.fact("lost orders").as_str()), (5, "3"));
    assert_eq!(store.narration().unwrap().onward, Onward::Restart);
    for hash in hashes.iter().rev() {
        assert_eq!(store.session().world().digest(), *hash);
        store.apply(TalkAction::Back).unwrap();
    }
    assert!(step(&store) == 1 && !store.talk.can_go_back());
}

#[test]
fn a_press_during_the_motion_finishes_it() {
    let mut store = presenting("topic orders\nsay start\nwait 3m\nsay later\nwait 1s\nsay last");
    cue(&mut store, [TalkAction::Next, TalkAction::Next]);
    assert_eq!(passage(&store).text, "later");
    assert!(!store.run.player.playing);
}

#[test]
fn a_guess_is_judged_at_the_next_step_and_a_skipped_question_is_not() {
    let mut store = presenting(TALK);
    let mut verdict_after = |answer: TalkAction| {
        cue(&mut store, [TalkAction::GoTo(1), TalkAction::Next]);
        assert_eq!(passage(&store).choices, ["None", "Three", "All seven"]);
        assert_eq!(store.fact("leader orders-0"), "1");
        cue(&mut store, [answer, TalkAction::Next]);
        passage(&store).badge
    };
    assert_eq!(verdict_after(TalkAction::Guess(0)), Some(Badge::Wrong("Three".into())));
    assert_eq!(verdict_after(TalkAction::Guess(1)), Some(Badge::Right));
    assert_eq!(verdict_after(TalkAction::Next), None);
}

#[test]
fn a_speaker_marks_the_answer_of_the_room_without_going_on() {
    use TalkAction::{GoTo, MarkNextChoice, Next};
    let mut store = presenting(TALK);
    cue(&mut store, [GoTo(1), Next, MarkNextChoice, MarkNextChoice]);
    assert_eq!((step(&store), store.narration().unwrap().marked), (2, Some(1)));
    cue(&mut store, [Next]);
    assert_eq!(passage(&store).badge, Some(Badge::Guessed("Three".into())));
}

#[test]
fn playing_through_leaves_time_to_read_each_caption() {
    let mut store = presenting("topic orders\nsay first\nsay second\nwait 1s\nsay third");
    store.apply(TalkAction::SetPlaying(true)).unwrap();
    for expected in [1, 2] {
        store.frame(1_000_000);
        assert_eq!(step(&store), expected);
        store.watch_until(|store| step(store) > expected);
    }
    assert!(store.run.player.playing);
}

#[test]
fn the_step_follows_the_timeline() {
    let mut store = presenting(TALK);
    cue(&mut store, [TalkAction::GoTo(2)]);
    let third = store.timeline().now();
    cue(&mut store, [TalkAction::GoTo(0)]);
    store.apply(Playback::Seek(third + 1)).unwrap();
    store.watch_until(|store| !store.timeline().is_seeking());
    assert_eq!(step(&store), 3);
}

#[test]
fn a_step_brings_its_focus_into_view() {
    let script =
        "topic a\ntopic b partitions=3\nsay one\nsay two focus=b-2\nsay three focus=raft-log";
    let mut store = presenting(script);
    cue(&mut store, [TalkAction::GoTo(1)]);
    assert_eq!((store.run.topic(), store.run.focus.partition), ("b", 2));
    cue(&mut store, [TalkAction::GoTo(2)]);
    assert_eq!((store.stage().view, store.run.topic()), (View::Quorum, "b"));
    cue(&mut store, [TalkAction::GoTo(0)]);
    assert_eq!((store.stage().view, store.run.topic()), (View::Logs, "a"));
}

#[test]
fn a_what_if_plays_on_and_returns_to_its_step() {
    let mut store = presenting(TALK);
    let hash = store.session().world().digest();
    store.act("kill b1");
    assert_eq!(passage(&store).badge, Some(Badge::WhatIf));
    assert!(passage(&store).text.contains("broker 1"), "{:?}", passage(&store));
    store.watch_until(|store| store.fact("leader orders-0") == "2");
    assert_eq!(store.fact("lost orders"), "0");
    cue(&mut store, [TalkAction::ReturnToStep]);
    assert_eq!((step(&store), store.session().world().digest()), (1, hash));

    store.act("kill b2");
    store.apply(Playback::Undo).unwrap();
    assert!(!store.talk.is_in_what_if());
    store.act("kill b3");
    cue(&mut store, [TalkAction::StopPresenting]);
    assert_eq!(store.timeline().script(), TALK);
}

#[test]
fn a_reload_during_a_what_if_brings_the_talk_back() {
    let mut store = presenting(TALK);
    cue(&mut store, [TalkAction::GoTo(2)]);
    let moment = store.timeline().now();
    store.act("kill b2");
    store.play_for(2000);
    let mut store = store.reloaded();
    assert_eq!((store.timeline().script(), store.timeline().now()), (TALK, moment));
    store.apply(Playback::Undo).unwrap();
    assert!(store.timeline().script().contains("kill b2"));
}

#[test]
fn a_link_or_file_made_during_a_what_if_holds_the_talk() {
    let mut store = presenting(TALK);
    let moment = store.timeline().now();
    store.act("kill b2");
    store.play_for(2000);
    assert_eq!((store.link().script.as_str(), store.link().at), (TALK, moment));
    assert_eq!(store.talk_script(), TALK);
}

#[test]
fn acting_outside_a_presentation_keeps_every_caption() {
    let mut store = presenting(TALK);
    cue(&mut store, [TalkAction::GoTo(4), TalkAction::GoTo(1), TalkAction::StopPresenting]);
    store.act("kill b3");
    assert_eq!(store.talk_words().len(), 5);
    store.apply(Playback::Seek(store.timeline().start())).unwrap();
    store.act("kill c1");
    assert_eq!(store.reloaded().talk_words().len(), 5);
}

#[test]
fn a_link_opened_while_presenting_is_no_what_if() {
    let mut store = presenting(TALK);
    let link = Link { script: "topic other\n".into(), ..Link::default() };
    store.apply(Action::FollowAddress(link.encode())).unwrap();
    cue(&mut store, [TalkAction::StopPresenting]);
    assert_eq!(store.timeline().script(), "topic other\n");
}

#[test]
fn captions_are_added_in_the_past_reworded_and_removed() {
    let mut store =
        visit_at_end_of("topic orders\nwait 5s\nkill b1\nsay late focus=orders\nsay spare\n");
    store.apply(Playback::Seek(store.timeline().now() - 2000)).unwrap();
    edit(&mut store, Edit::TypeDraft(words("All is well.", "Smile.\nBreathe.")));
    edit(&mut store, Edit::AddDraft);
    edit(&mut store, Edit::Remove(2));
    edit(&mut store, Edit::TypeStep(1, words("It \"dies\", for $5.", "")));
    edit(&mut store, Edit::Commit);
    let expected = [words("All is well.", "Smile.\nBreathe."), words("It \"dies\", for $5.", "")];
    assert_eq!(opened(&store.talk_script()).talk_words(), expected);
    assert!(
        store.talk_script().contains("kill b1\n")
            && store.talk_script().ends_with("focus=orders\n")
    );
    assert_eq!(store.talk.draft, Words::default());
}

#[test]
fn a_half_typed_caption_outlasts_its_dialog_and_a_reload() {
    let mut store = visit();
    edit(&mut store, Edit::TypeDraft(words("Half a", "")));
    store.apply(Action::SetDialog(None)).unwrap();
    assert_eq!(store.reloaded().talk.draft, words("Half a", ""));
}
