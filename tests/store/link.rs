//! tests/links holds samples of each link format. They must always open.

use crate::visitor::{Visitor, visit, visit_at_end_of};
use highwater_web::store::link::{Link, LinkError};
use highwater_web::store::{Action, Store, Theme};
use std::fs;

fn sample(name: &str) -> String {
    fs::read_to_string(format!("tests/links/{name}")).unwrap()
}

fn opened(link: &str) -> Store {
    let mut store = visit();
    store.apply(Action::FollowAddress(link.into())).unwrap();
    store.watch_until(|store| !store.timeline().is_seeking());
    store
}

#[test]
fn links_of_format_1_open_whole() {
    let loss = opened(sample("v1/loss.link").trim());
    assert_eq!((loss.session().now(), loss.stage().counters.lost), (25_000, 5));
    assert_eq!(loss.timeline().script(), sample("v1/loss.hw"));

    let clicks = opened(sample("v1/clicks.link").trim());
    assert_eq!(clicks.timeline().script(), sample("v1/clicks.hw"));
    assert_eq!(clicks.link().compare.as_deref(), Some("acks=1"));
}

#[test]
fn a_link_keeps_the_topic_in_view_the_theme_and_unrun_edits_but_no_secret() {
    let mut store =
        visit_at_end_of("topic a\ntopic b\nproducer p topic=a ssl.key.password=hunter2\nwait 2s\n");
    store.apply(Action::Show { topic: "b".into(), partition: 0 }).unwrap();
    store.apply(Action::SetTheme(Theme::Dark)).unwrap();
    let edits = "topic 注文\nproducer p 'unclosed ssl.key.password=hunter2\n";
    store.apply(Action::EditScript(Some(edits.into()))).unwrap();

    let link = store.link();
    assert!(!format!("{link:?}").contains("hunter2"));
    let copy = opened(&link.encode());
    assert_eq!(copy.stage().topic.as_ref().unwrap().name, "b");
    assert_eq!((copy.ui.theme, copy.session().now()), (Some(Theme::Dark), store.session().now()));
    assert!(copy.ui.script_edits.unwrap().starts_with("topic 注文\nproducer p 'unclosed"));
}

#[test]
fn a_link_that_mail_has_wrapped_or_ended_with_a_full_stop_opens() {
    let good = sample("v1/loss.link").trim().to_string();
    let (start, end) = good.split_at(good.len() / 2);
    for copied in [format!("{start}%0D%0A{end}"), format!("{start} {end}"), format!("{good}.")] {
        assert_eq!(Link::decode(&copied), Link::decode(&good));
    }
}

#[test]
fn a_link_that_cannot_be_opened_says_why_and_the_run_stays() {
    let good = sample("v1/loss.link").trim().to_string();
    let of = |script: String| Link { script, ..Link::default() }.encode();
    let cases = [
        (good[..good.len() - 9].to_string(), "cut off"),
        (format!("{}AAAA{}", &good[..good.len() - 40], &good[good.len() - 36..]), "damaged"),
        ("#v=1&t=25".into(), "cut off"),
        (good.replace("v=1", "v=2"), "newer Highwater"),
        (of("#".repeat(3_000_000)), "more than 2 MiB"),
        (of("topic orders\nkil b1".into()), "line 2"),
    ];
    let mut store = visit();
    store.act("kill b1");
    for (link, reason) in cases {
        let refused = store.apply(Action::FollowAddress(link)).unwrap_err();
        assert!(refused.message.contains(reason), "{}", refused.message);
        assert!(store.timeline().script().ends_with("kill b1\n"));
    }
}

#[test]
fn a_damaged_link_opens_its_own_run_or_none() {
    const JUNK: [&str; 12] =
        ["", "#", "&", "=", "%", "%zz", "+", "\n", "-1", "é", "&n=", "99999999999999999999999"];
    let (good, script) = (sample("v1/loss.link").trim().to_string(), sample("v1/loss.hw"));
    let mut outcomes = Vec::new();
    for (at, junk, cut) in (0..good.len()).flat_map(|at| JUNK.map(|junk| (at, junk, at % 3))) {
        let damaged = [&good[..at], junk, good.get(at + cut..).unwrap_or_default()].concat();
        match Link::decode(&damaged) {
            Ok(link) => assert!(link.is_none_or(|link| link.script == script), "{damaged}"),
            Err(error) => outcomes.push(error),
        }
    }
    assert!(outcomes.contains(&LinkError::CutOff) && outcomes.contains(&LinkError::Damaged));
}

#[test]
fn a_link_that_holds_a_secret_opens_and_leaves_the_address_bar() {
    let script = "topic a\nproducer p topic=a sasl.passwd=hunter2\n".into();
    let mut store = visit_at_end_of("topic b");
    store.apply(Action::FollowAddress(Link { script, ..Link::default() }.encode())).unwrap();
    assert_eq!(store.address(), "");
    assert_eq!(store.link().script, "topic a\nproducer p topic=a sasl.passwd=hidden\n");
}
