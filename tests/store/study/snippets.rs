//! The HTML that the Embed dialog offers.

use crate::visitor::{visit, visit_at_end_of};
use highwater_web::store::Theme;
use highwater_web::store::link::Link;
use highwater_web::store::study::Embedding;

#[test]
fn snippets_hold_the_run_as_text_without_its_secrets() {
    let script = "topic orders\n\n \nproducer shop topic=orders ssl.key.password=hunter2\n\
        send shop value='</kafka-playground><b>&amp;'\n";
    let embedding = Embedding::of(&visit_at_end_of(script));
    let element = embedding.as_element("https://example.org/a\"b/");
    assert!(element.contains("value='&lt;/kafka-playground>&lt;b>&amp;amp;'"), "{element}");
    assert!(!element.contains("hunter2") && element.contains("a&quot;b/highwater.js"), "{element}");
    assert!(element.lines().all(|line| !line.trim().is_empty()), "{element}");

    let iframe = embedding.as_iframe("https://example.org/", 500);
    let address = iframe.split('"').nth(1).unwrap().replace("&amp;", "&");
    assert_eq!(Link::decode(&address).unwrap().unwrap().script, embedding.script());
}

#[test]
fn speaker_notes_are_embedded_only_when_asked_for() {
    let script = "topic orders\nsay 'notes=x' NOTES='Slow down\nhere' focus=orders # aside\n";
    let mut embedding = Embedding::of(&visit_at_end_of(script));
    assert!(embedding.has_notes() && !Embedding::of(&visit()).has_notes());
    assert_eq!(embedding.script(), "topic orders\nsay notes=x focus=orders # aside\n");
    assert!(!embedding.as_element("/").contains("Slow down"));
    embedding.keeps_notes = true;
    assert_eq!(embedding.script(), script);
}

#[test]
fn snippets_name_only_the_attributes_that_were_changed() {
    let mut embedding = Embedding::of(&visit());
    assert!(embedding.as_element("/").contains("<kafka-playground rows=\"4\">"));
    (embedding.controls, embedding.panels) = (vec!["why", "acks"], Vec::new());
    embedding.theme = Some(Theme::Dark);
    let attributes = "controls=\"acks,why\" panels=\"none\" rows=\"3\" theme=\"dark\">";
    assert!(embedding.as_element("/").contains(attributes));
    assert!(embedding.as_iframe("/", 500).contains("&amp;controls=acks,why&amp;panels=none"));
}
