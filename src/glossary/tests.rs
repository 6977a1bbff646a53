//! The glossary's files, and how terms are found.

use super::dictionary::{Dictionary, Entries, Vocabulary};
use highwater_engine::config::{self, ConfigKind, Configs};
use std::path::Path;

const KINDS: [ConfigKind; 6] = [
    ConfigKind::Server,
    ConfigKind::Topic,
    ConfigKind::Producer,
    ConfigKind::Consumer,
    ConfigKind::ShareConsumer,
    ConfigKind::Group,
];

fn english() -> Entries {
    serde_json::from_str(include_str!("../../glossary/en.json")).unwrap()
}

fn japanese() -> Entries {
    serde_json::from_str(include_str!("../../glossary/ja.json")).unwrap()
}

fn terms_in(sentence: &str, translated: Option<&Entries>, vocabulary: Vocabulary) -> Vec<String> {
    let dictionary = Dictionary::new(&english(), translated);
    let pieces = dictionary.split(sentence, vocabulary);
    assert_eq!(pieces.iter().map(|piece| piece.text).collect::<String>(), sentence);
    pieces.iter().filter_map(|piece| Some(piece.term?.name.clone())).collect()
}

#[test]
fn terms_are_found_whole_and_once() {
    let sentence =
        "Broker 1 left the ISR in leader epoch 2. The ISRs wait for broker.session.timeout.ms.";
    assert_eq!(
        terms_in(sentence, None, Vocabulary::Technical),
        ["ISR", "leader epoch", "broker.session.timeout.ms"]
    );
}

#[test]
fn everyday_words_are_terms_only_when_asked_for_and_never_in_a_name() {
    let sentence = "With acks=1, brokers flag nothing, nor does follower 2.";
    assert_eq!(terms_in(sentence, None, Vocabulary::WithEveryday), ["acks", "broker"]);
    assert_eq!(terms_in(sentence, None, Vocabulary::Technical), ["acks"]);
}

#[test]
fn japanese_terms_are_found_without_spaces_but_not_inside_katakana() {
    let sentence = "フラグとISRとリーダーエポック、acks=allのラグ";
    assert_eq!(
        terms_in(sentence, Some(&japanese()), Vocabulary::Technical),
        ["ISR", "leader epoch", "acks", "lag"]
    );
}

#[test]
fn every_term_has_its_japanese() {
    let (english, japanese) = (english(), japanese());
    assert_eq!(Vec::from_iter(japanese.keys()), Vec::from_iter(english.keys()));
    for (name, entry) in japanese {
        assert!(entry.text.contains(|it| matches!(it, 'ぁ'..='ヿ')), "{name}");
    }
}

#[test]
fn the_defaults_are_kafkas() {
    let unset = Configs::new();
    for (name, entry) in english() {
        let Some(default) = entry.default else { continue };
        assert!(KINDS.iter().any(|kind| unset.effective(*kind, &name) == default), "{name}");
    }
}

#[test]
fn every_config_that_a_lesson_names_is_in_the_glossary() {
    let (english, told) = (english(), ["lessons", "lessons/challenges"].map(told_in).join(" "));
    let words = told.split(|it: char| !it.is_ascii_lowercase() && it != '.');
    let is_config =
        |word: &&str| word.contains('.') && KINDS.iter().any(|kind| config::is_known(*kind, word));
    let mut configs: Vec<_> = words.map(|word| word.trim_matches('.')).filter(is_config).collect();
    assert!(configs.contains(&"min.insync.replicas"), "the lessons were not read");
    configs.retain(|name| !english.contains_key(*name));
    assert_eq!(configs, [""; 0]);
}

/// The captions and questions of the scripts in a folder.
fn told_in(folder: &str) -> String {
    let files = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).read_dir().unwrap();
    let paths = files.map(|file| file.unwrap().path());
    let scripts = paths.filter(|path| path.extension().is_some_and(|it| it == "hw"));
    let text: String = scripts.map(|path| std::fs::read_to_string(path).unwrap()).collect();
    let statements = text.replace("\\\r\n", "").replace("\\\n", "");
    statements.lines().filter(|line| line.starts_with("say ") || line.starts_with("ask ")).collect()
}
