//! What the stage shows, as the script and the user choose it, and where a script opens.

use highwater_syntax::{self as syntax, Colouring, Command, View};
use highwater_web::store::talk::{Edit, TalkAction, Words};
use highwater_web::store::views::logs::LogsAction;
use highwater_web::store::{Action, Authored, Playback, Store};

use crate::visitor::{Visitor, visit};

const TWO_TOPICS: &str = "topic a\ntopic b partitions=3\nproducer shop topic=b keys=x,y\n";

fn opened(lines: &str) -> Store {
    let mut store = visit();
    store.apply(Action::OpenAsOwn([TWO_TOPICS, lines].concat())).unwrap();
    store
}

fn embedded(lines: &str) -> Store {
    let mut store = opened(lines);
    store.begin(Authored::new([TWO_TOPICS, lines].concat(), false, None)).unwrap();
    store
}

fn go_to_second(store: &mut Store, second: u64) {
    store.apply(Playback::Seek(store.timeline().start() + second * 1000)).unwrap();
    store.watch_until(|store| !store.timeline().is_seeking());
}

fn words(store: &Store) -> String {
    store.framing().line()
}

#[test]
fn the_stage_follows_the_script_forwards_and_back() {
    let mut store = opened("wait 2s\nview groups focus=b-2 colour=key:x hide=epochs spotlight=b1");
    assert_eq!(words(&store), "view logs focus=a colour=epochs");
    go_to_second(&mut store, 3);
    assert_eq!(words(&store), "view groups focus=b-2 colour=key:x hide=epochs spotlight=b1");
    go_to_second(&mut store, 1);
    assert_eq!(words(&store), "view logs focus=a colour=epochs");
}

#[test]
fn a_spotlight_brings_its_partition_into_view_unless_the_line_names_another() {
    for (options, focus) in [
        ("spotlight=shop,b-2", "b-2"),
        ("spotlight=b", "b"),
        ("spotlight=b-2 focus=b", "b-2"),
        ("spotlight=b-2 focus=a", "a"),
        ("spotlight=b1,nothing-1", "a"),
    ] {
        let mut store = opened(&format!("wait 1s\nview logs {options}"));
        go_to_second(&mut store, 2);
        assert_eq!(store.framing().focus.as_deref(), Some(focus), "{options}");
    }
}

#[test]
fn a_users_choice_holds_until_the_script_next_chooses_the_same_thing() {
    let mut store = opened("view logs focus=b\nwait 2s\nview logs\nwait 2s\nsay hi focus=b");
    store.apply(Action::SetView(View::Cluster)).unwrap();
    store.apply(Action::Show { topic: "a".into(), partition: 0 }).unwrap();
    store.apply(LogsAction::Colour(Colouring::Keys)).unwrap();
    go_to_second(&mut store, 1);
    assert_eq!(words(&store), "view cluster focus=a colour=keys");
    go_to_second(&mut store, 3);
    assert_eq!(words(&store), "view logs focus=a colour=keys");
    go_to_second(&mut store, 5);
    assert_eq!(words(&store), "view logs focus=b colour=keys");
}

#[test]
fn a_step_is_shown_as_scripted_whatever_the_user_chose_before() {
    let mut store = embedded("say one spotlight=b1,shop\nwait 1s\nsay two");
    assert_eq!(store.run.spotlight, ["b1", "shop"]);
    store.apply(Action::SetView(View::Quorum)).unwrap();
    store.apply(Action::Show { topic: "b".into(), partition: 1 }).unwrap();
    store.apply(TalkAction::GoTo(1)).unwrap();
    assert_eq!(words(&store), "view logs focus=a colour=epochs");
}

#[test]
fn a_spotlight_goes_out_when_something_is_about_to_happen() {
    let mut store = embedded("say one spotlight=b1\nwait 5s\nsay two spotlight=b2");
    store.apply(TalkAction::Next).unwrap();
    store.play_for(1000);
    assert!(store.run.spotlight.is_empty());
    store.watch_until(|store| store.run.spotlight == ["b2"]);
    store.act("kill b1");
    assert!(store.run.spotlight.is_empty());
}

#[test]
fn a_new_caption_remembers_the_stage_and_the_speaker_means_its_partition() {
    let mut store = opened("");
    store.apply(Action::Show { topic: "b".into(), partition: 2 }).unwrap();
    store.apply(LogsAction::Colour(Colouring::Key("y".into()))).unwrap();
    store.apply(Action::Spotlight(vec!["b3".into()])).unwrap();
    for edit in [Edit::TypeDraft(Words { text: "hi".into(), ..Words::default() }), Edit::AddDraft] {
        store.apply(TalkAction::Edit(edit)).unwrap();
    }
    let script = store.talk_script();
    let mut later = embedded(script.strip_prefix(TWO_TOPICS).unwrap());
    assert_eq!(words(&later), "view logs focus=b-2 colour=key:y spotlight=b3");
    assert_eq!(later.partition_meant().unwrap(), "b-2");
    later.apply(Action::Spotlight(vec!["b-1".into()])).unwrap();
    assert_eq!(later.partition_meant().unwrap(), "b-1");
}

#[test]
fn the_words_of_a_framing_read_back_as_it() {
    let framing = opened("view cluster focus=b-1 colour=\"key:x y\" show=commits").framing();
    let read = syntax::parse(&framing.line()).unwrap().remove(0).command;
    assert_eq!(read, Command::View(framing));
}

#[test]
fn a_script_opens_at_start_here_and_reset_returns_there() {
    let mut store = embedded("send shop 4\nwait 20s\nkill b3\nstart-here\nwait 5s\nkill b2");
    let start = store.timeline().now();
    assert!(start > 20_000 && store.stage().counters.acked >= 4);
    assert_eq!(store.session().current_line(), Some(8));
    store.act("kill b1");
    go_to_second(&mut store, 9);
    store.apply(Action::Reset).unwrap();
    assert_eq!((store.timeline().now(), store.session().current_line()), (start, Some(8)));
}

#[test]
fn captions_above_start_here_are_behind_the_reader() {
    let step = |lines| {
        let store = embedded(lines);
        assert_eq!(store.timeline().now(), store.timeline().start());
        store.talk.position().unwrap().step
    };
    assert_eq!(step("say one\nwait 1s\nstart-here\nsay two\nsay three"), 2);
    assert_eq!(step("say one\nwait 1s\nstart-here\nwait 1s\nsay two"), 1);
    assert_eq!(step("wait 1s\nstart-here\nwait 1s\nsay one"), 0);
}
