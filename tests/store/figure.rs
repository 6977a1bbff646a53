//! A figure shows only what its idea needs, unless its author says otherwise.

use highwater_syntax::Detail::{self, *};
use highwater_web::store::Store;
use highwater_web::store::talk::TalkAction;

use crate::visitor::{Visitor, visit_at_end_of};

const KEYS: &str = "topic orders partitions=3 replicas=1\nproducer shop topic=orders\nshow keys\n";

fn shown(store: &Store) -> Vec<Detail> {
    let all = [Settings, Counters, Replication, Epochs, PageCache];
    all.into_iter().filter(|&detail| store.shows(detail)).collect()
}

fn at_first_step(script: &str) -> Vec<Detail> {
    let mut store = visit_at_end_of(script);
    store.apply(TalkAction::Adopt).unwrap();
    shown(&store)
}

#[test]
fn the_page_shows_all_and_a_figure_about_keys_nothing_else() {
    assert_eq!(shown(&visit_at_end_of(KEYS)), [Settings, Counters, Replication, Epochs, PageCache]);
    assert_eq!(at_first_step(&format!("{KEYS}say \"It tracks keys, and lacks nothing.\"")), []);
}

#[test]
fn a_figure_has_from_its_first_step_what_a_later_one_needs() {
    let with = |later: &str| at_first_step(&format!("{KEYS}say First\n{later}\nsay Last"));
    assert_eq!(with("set shop acks=1"), [Settings, Counters]);
    assert_eq!(with("say \"The default is acks=all.\""), [Settings, Counters]);
    assert_eq!(with("expect lost orders == 0"), [Counters]);
    assert_eq!(with("power-off b1"), [PageCache]);
}

#[test]
fn a_step_has_room_for_more_records_than_were_sent() {
    let lesson = include_str!("../../lessons/incident-restart-duplicates.hw");
    let mut store = visit_at_end_of(lesson);
    store.apply(TalkAction::Adopt).unwrap();
    store.apply(TalkAction::GoTo(2)).unwrap();
    assert_eq!(store.fact("log-end orders-0"), "7");
    assert_eq!(store.stage().columns[0].axis.recent.start, 0);
}

#[test]
fn an_error_is_told_as_earlier_once_its_client_succeeds() {
    let refused = "topic orders assignment=1:2 min.insync.replicas=2
producer shop topic=orders retries=0 enable.idempotence=false
stop b2\nwait 5s\nsend shop\nwait 2s\n";
    for (later, has_recovered) in [("", false), ("start b2\nwait 20s\nsend shop\nwait 2s", true)] {
        let store = visit_at_end_of(&[refused, later].concat());
        let shop = &store.stage().producers[0].process;
        assert_eq!(shop.error.as_deref(), Some("NOT_ENOUGH_REPLICAS"));
        assert_eq!(shop.has_recovered, has_recovered);
    }
}

#[test]
fn the_author_has_the_last_word() {
    let replicated = "topic orders replicas=3 min.insync.replicas=2\n";
    let with = |options: &str| at_first_step(&format!("{replicated}say First {options}"));
    assert_eq!(with(""), [Settings, Counters, Replication, Epochs]);
    assert_eq!(with("hide=settings,replication show=page-cache"), [Counters, PageCache]);
    assert_eq!(with("view=quorum hide=replication"), []);
}
