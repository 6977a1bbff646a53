//! A run holds data, and is put into words in whichever language is current when it is read.

use highwater_analysis::sweep::Sweep;
use highwater_session::Session;
use highwater_wording::language::{self, Language};

fn load_japanese() {
    for name in ["errors", "events", "why"] {
        let path = format!("{}/../../locales/ja/{name}.json", env!("CARGO_MANIFEST_DIR"));
        let entries: serde_json::Map<_, _> =
            serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap();
        for (english, japanese) in entries {
            language::load_catalogue([(english, japanese.as_str().unwrap().into())]);
        }
    }
}

/// Names and values stay as they are, but two Latin words in a row are a sentence.
fn has_english(text: &str) -> bool {
    let is_word = |word: &str| !word.is_empty() && word.bytes().all(|it| it.is_ascii_alphabetic());
    Vec::from_iter(text.split([' ', '`'])).windows(2).any(|pair| pair.iter().all(|it| is_word(it)))
}

fn finished(script: &str) -> Session {
    let mut session = Session::new(script, None).unwrap();
    session.finish();
    session
}

#[test]
fn a_refusal_made_in_one_language_is_read_in_the_other() {
    load_japanese();
    for script in [
        "topic t min.insync.replicas=0",
        "topic t cleanup.policy=sometimes",
        "topic t retention.msec=1",
        "topic t remote.storage.enable=true",
        "topic t replicas=9",
        "topic t assignment=1:1",
        "topic t\ntopic t",
        "topic 'a!'",
        "set cluster broker.session.timeout.ms=20000",
        "kill c1,c2,c3\ntopic t",
        "producer p topic=t retries=0 enable.idempotence=true",
        "consumer c topics=t group.protocol=consumer session.timeout.ms=9000",
        "consumer c topics=t partition.assignment.strategy=mine",
    ] {
        for (ran_in, read_in) in
            [(Language::English, Language::Japanese), (Language::Japanese, Language::English)]
        {
            ran_in.make_current();
            let session = finished(script);
            read_in.make_current();
            let text = session.output().last().expect(script).to_string();
            assert_eq!(text.is_ascii(), read_in == Language::English, "{text}");
            assert_eq!(has_english(&text), read_in == Language::English, "{text}");
        }
    }
}

#[test]
fn options_that_disagree_are_refused_in_japanese() {
    load_japanese();
    Language::Japanese.make_current();
    for script in ["cluster combined controllers=5", "consumer c topics=t retry-after=1s"] {
        let text = Session::new(script, None).unwrap_err().to_string();
        assert!(!has_english(&text), "{text}");
    }
}

#[test]
fn a_tool_prints_english_as_kafka_does() {
    load_japanese();
    let script = "kafka-topics.sh --create --topic t --replication-factor 9\n\
        kafka-topics.sh --create --topic t --config min.insync.replicas=0";
    let printed =
        |session: Session| Vec::from_iter(session.output().iter().map(|it| it.to_string()));
    let english = printed(finished(script));
    Language::Japanese.make_current();
    assert_eq!(printed(finished(script)), english);
}

#[test]
fn a_sweeps_warning_follows_the_language() {
    load_japanese();
    let mut sweep = Sweep::new("producer p topic=t", &["acks=2"], 1).unwrap();
    while !sweep.work(500) {}
    Language::Japanese.make_current();
    let warning = sweep.rows()[0].warning();
    assert!(!warning.contains("Invalid value"), "{warning}");
}
