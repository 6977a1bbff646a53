//! Filling templates, in English and in translation, and recognising Kafka's log lines.

mod log_lines;

use highwater_macros::t;
use highwater_wording::language::{Language, load_catalogue};

#[test]
fn english_is_filled_as_format_would() {
    let (who, count) = ("{count}", 2);
    assert_eq!(t!("{who} {} {{{count}}} {last} {who}", 7, last = 'z'), "{count} 7 {2} z {count}");
    assert_eq!(t!("cut {1} -> {0}", "a", "b"), "cut b -> a");
}

#[test]
fn only_one_is_singular() {
    let said = [0, 1, 11].map(|count| t!("{count} {count|record is|records are} lost"));
    assert_eq!(said, ["0 records are lost", "1 record is lost", "11 records are lost"]);
}

#[test]
fn a_translation_orders_its_places_freely_and_only_while_it_is_current() {
    load_catalogue([("{who} sends {} to {topic}".into(), "{topic}へ{0}件: {who}".into())]);
    let sentence = || t!("{who} sends {} to {topic}", 3, who = "p1", topic = "orders");
    Language::Japanese.make_current();
    assert_eq!(sentence(), "ordersへ3件: p1");
    assert_eq!(t!("not translated"), "not translated");
    Language::English.make_current();
    assert_eq!(sentence(), "p1 sends 3 to orders");
}
