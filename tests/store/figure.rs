//! A figure shows only what its idea needs, unless its author says otherwise.

use crate::visitor::visit_at_end_of;
use highwater_script::syntax::Detail::{self, *};
use highwater_web::store::Store;
use highwater_web::store::talk::TalkAction;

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
fn the_author_has_the_last_word() {
    let replicated = "topic orders replicas=3 min.insync.replicas=2\n";
    let with = |options: &str| at_first_step(&format!("{replicated}say First {options}"));
    assert_eq!(with(""), [Settings, Counters, Replication, Epochs]);
    assert_eq!(with("hide=settings,replication show=page-cache"), [Counters, PageCache]);
    assert_eq!(with("view=quorum hide=replication"), []);
}
