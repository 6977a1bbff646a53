//! What the Embed dialog offers, and what a reader gets from it.

use std::rc::Rc;

use highwater_syntax::{Colouring, Detail, View};
use highwater_web::store::TickingClock;
use highwater_web::store::embedding::{Embedding, Opening};
use highwater_web::store::link::Link;
use highwater_web::store::talk::TalkAction;
use highwater_web::store::views::logs::LogsAction;
use highwater_web::store::{Action, Authored, Control, Options, Playback, Store, Theme};

use super::{LOSS, seek};
use crate::visitor::{Visitor, visit, visit_at_end_of};

const SCENE: &str = "topic orders assignment=1:2:3\nproducer shop topic=orders rate=2/s\n";
const TALK: &str = "topic orders assignment=1:2:3
say one view=cluster hide=buttons
wait 1s
say two
kill b1
wait 15s
say three view=logs
";

/// The element that the snippet makes.
fn reader_of(embedding: &Embedding) -> Store {
    let (script, options) = (embedding.script(), Options::of_element(&embedding.attributes()));
    let mut store =
        Store::new(&script, options.unwrap(), Rc::new(TickingClock::default())).unwrap();
    store.begin(Authored::new(script, false, None)).unwrap();
    store
}

fn at_step(script: &str, index: usize) -> Store {
    let mut store = visit_at_end_of(script);
    store.apply(TalkAction::Adopt).unwrap();
    store.apply(TalkAction::GoTo(index)).unwrap();
    store
}

fn step_of(store: &Store) -> Option<usize> {
    store.talk.position().map(|position| position.step)
}

#[test]
fn a_reader_takes_over_the_scene_as_it_stands_unless_it_is_replayed() {
    let mut author = visit_at_end_of(SCENE);
    author.play_for(20_000);
    author.act("set shop acks=1");
    author.play_for(1_000);
    let mut embedding = Embedding::of(&author);
    let mut reader = reader_of(&embedding);
    assert_eq!(reader.session().world().digest(), author.session().world().digest());
    assert_eq!(reader.fact("config shop/acks"), "1");
    reader.act("set shop acks=0");
    reader.play_for(30_000);
    assert_eq!(reader.fact("config shop/acks"), "0");
    reader.apply(Action::Reset).unwrap();
    assert_eq!(reader.session().now(), author.session().now());

    embedding.opening = Opening::Replay;
    let mut reader = reader_of(&embedding);
    assert_eq!(reader.fact("config shop/acks"), "all");
    reader.play_for(21_000);
    assert_eq!(reader.fact("config shop/acks"), "1");
}

#[test]
fn a_rewound_moment_has_nothing_of_what_came_later() {
    let mut author = visit_at_end_of(LOSS);
    let before_the_kill = author.session().now() - 21_000;
    seek(&mut author, before_the_kill);
    let mut reader = reader_of(&Embedding::of(&author));
    assert_eq!(reader.session().world().digest(), author.session().world().digest());
    reader.play_for(20_000);
    assert_eq!([reader.fact("acked shop"), reader.fact("fenced b1")], ["7", "false"]);
}

#[test]
fn idle_time_is_left_out_only_where_the_scene_stays_the_same() {
    let idle = "topic orders assignment=1:2:3\nwait 15m\nkill b1\nwait 20s\n";
    let author = visit_at_end_of(idle);
    let mut embedding = Embedding::of(&author);
    let reader = reader_of(&embedding);
    assert!(embedding.has_idle_time() && reader.session().now() < 120_000);
    assert_eq!(reader.fact("isr orders-0"), "2,3");
    embedding.skips_idle_time = false;
    assert_eq!(reader_of(&embedding).session().now(), author.session().now());

    // Here the wait is the point: retention needs it.
    let expiring =
        "topic orders retention.ms=600000\nproducer shop topic=orders\nsend shop 3\nwait 20m\n";
    let embedding = Embedding::of(&visit_at_end_of(expiring));
    assert!(!embedding.has_idle_time());
    assert_eq!(reader_of(&embedding).fact("log-start orders-0"), "3");
}

#[test]
fn the_view_topic_partition_and_colouring_go_along() {
    let mut author = visit_at_end_of("topic a\ntopic b partitions=9\n");
    author.apply(Action::Show { topic: "b".into(), partition: 8 }).unwrap();
    author.apply(LogsAction::Colour(Colouring::Keys)).unwrap();
    author.apply(Action::SetView(View::Groups)).unwrap();
    let mut embedding = Embedding::of(&author);
    assert_eq!(reader_of(&embedding).framing(), author.framing());

    (embedding.opening, embedding.view) = (Opening::Replay, Some(View::Quorum));
    embedding.choose_detail(Detail::Epochs, Some(false));
    let reader = reader_of(&embedding);
    assert_eq!((reader.stage().view, reader.run.topic()), (View::Quorum, "b"));
    assert!(!reader.shows(Detail::Epochs));
}

#[test]
fn a_talk_opens_at_the_step_in_view_and_keeps_the_others() {
    assert_eq!(Embedding::of(&at_step(TALK, 0)).script(), TALK);
    let mut reader = reader_of(&Embedding::of(&at_step(TALK, 1)));
    assert_eq!((step_of(&reader), reader.stage().view), (Some(2), View::Cluster));
    reader.apply(TalkAction::GoTo(2)).unwrap();
    assert_eq!((step_of(&reader), reader.stage().view), (Some(3), View::Logs));

    let scenes = format!("{TALK}scene Again\ntopic pay\nsay four\nwait 1s\nsay five\n");
    let mut embedding = Embedding::of(&at_step(&scenes, 4));
    assert_eq!(step_of(&reader_of(&embedding)), Some(5));
    embedding.opening = Opening::Scene;
    assert_eq!(reader_of(&embedding).run.topic(), "pay");
    assert!(!embedding.script().contains("orders"));
}

#[test]
fn a_what_if_goes_without_the_captions_but_looks_the_same() {
    let mut author = at_step(TALK, 1);
    author.act("kill b3");
    author.play_for(12_000);
    let mut embedding = Embedding::of(&author);
    let reader = reader_of(&embedding);
    assert_eq!((step_of(&reader), reader.fact("isr orders-0")), (None, "1,2".into()));
    assert_eq!(reader.framing(), author.framing());
    embedding.opening = Opening::Step;
    assert_eq!(step_of(&reader_of(&embedding)), Some(2));
}

#[test]
fn what_was_done_after_the_last_caption_is_in_force() {
    let script = format!("{SCENE}say Try\nwait 20s\nset shop acks=1\nwait 1s\n");
    let reader = reader_of(&Embedding::of(&visit_at_end_of(&script)));
    assert_eq!((step_of(&reader), reader.fact("config shop/acks")), (Some(1), "1".into()));
}

#[test]
fn attributes_outrank_the_script_at_every_step() {
    let mut author = at_step(&format!("topic a\n{TALK}"), 0);
    author.apply(Action::Show { topic: "orders".into(), partition: 0 }).unwrap();
    author.apply(Action::SetView(View::Quorum)).unwrap();
    let mut reader = reader_of(&Embedding::of(&author));
    reader.apply(TalkAction::GoTo(2)).unwrap();
    assert_eq!((reader.stage().view, reader.run.topic()), (View::Quorum, "orders"));
}

#[test]
fn a_link_and_a_reload_keep_the_view_that_was_chosen() {
    let mut author = visit_at_end_of(&format!("{SCENE}wait 1s\nview cluster\nwait 20s\n"));
    author.apply(Action::SetView(View::Groups)).unwrap();
    assert_eq!(author.reloaded().stage().view, View::Groups);
    let mut guest = visit();
    guest.apply(Action::FollowAddress(author.link().encode())).unwrap();
    guest.watch_until(|store| !store.timeline().is_seeking());
    assert_eq!(guest.stage().view, View::Groups);
    guest.apply(Action::SetView(View::Logs)).unwrap();
    guest.apply(Playback::Step).unwrap();
    assert_eq!(guest.reloaded().stage().view, View::Logs);
}

#[test]
fn snippets_hold_the_run_as_text_without_its_secrets() {
    let script = "topic orders\n\n \nproducer shop topic=orders ssl.key.password=hunter2\n\
        send shop value='</kafka-playground><b>&amp;'\n";
    let mut embedding = Embedding::of(&visit_at_end_of(script));
    for opening in embedding.openings() {
        embedding.opening = opening;
        let element = embedding.as_element("https://example.org/a\"b/", 500);
        assert!(element.contains("value='&lt;/kafka-playground>&lt;b>&amp;amp;'"), "{element}");
        assert!(!element.contains("hunter2") && element.contains("a&quot;b/highwater.js"));
        assert!(element.lines().all(|line| !line.trim().is_empty()), "{element}");

        let iframe = embedding.as_iframe("https://example.org/", 500);
        let address = iframe.split('"').nth(1).unwrap().replace("&amp;", "&");
        assert_eq!(Link::decode(&address).unwrap().unwrap().script, embedding.script());
    }
}

#[test]
fn speaker_notes_are_embedded_only_when_asked_for() {
    let script = "topic orders\nsay 'notes=x' NOTES='Slow down\nhere' focus=orders # aside\n";
    let mut embedding = Embedding::of(&visit_at_end_of(script));
    assert!(embedding.has_notes() && !Embedding::of(&visit()).has_notes());
    assert_eq!(embedding.script(), "topic orders\nsay notes=x focus=orders # aside\n");
    assert!(!embedding.as_element("/", 500).contains("Slow down"));
    embedding.keeps_notes = true;
    assert_eq!(embedding.script(), script);
}

#[test]
fn snippets_name_only_the_attributes_that_were_changed() {
    let mut embedding = Embedding::of(&visit());
    assert!(embedding.as_element("/", 500).contains("<kafka-playground height=\"500\">"));
    (embedding.controls, embedding.panels) = (vec![Control::Why, Control::Acks], Vec::new());
    embedding.theme = Some(Theme::Dark);
    let attributes = "controls=\"acks,why\" panels=\"none\" theme=\"dark\" height=\"500\">";
    assert!(embedding.as_element("/", 500).contains(attributes));
    assert!(embedding.as_iframe("/", 500).contains("&amp;controls=acks,why&amp;panels=none"));
}
