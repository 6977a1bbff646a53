//! Forms that act on a topic, a partition or a client that is already there.

use highwater_analysis::view::topic_and_index;
use highwater_session::{Session, Value};
use highwater_syntax::{ClientKind, ConfigName, Lookup, quote};
use highwater_wording::language::{phrase, translate};

use super::line::Line;
use super::spec::{Field, Spec};
use crate::format::id_list;

const POLICIES: [&str; 3] = ["delete", "compact", "compact,delete"];
const CLEANUP_CONFIGS: [(&str, &str); 5] = [
    ("segment.ms", phrase("Close a segment after (segment.ms)")),
    ("retention.ms", phrase("Delete after (retention.ms)")),
    ("retention.bytes", phrase("Delete down to (retention.bytes)")),
    (
        "min.cleanable.dirty.ratio",
        phrase("Compact when this much is new (min.cleanable.dirty.ratio)"),
    ),
    ("delete.retention.ms", phrase("Keep tombstones for (delete.retention.ms)")),
];

pub fn configure(session: &Session, name: &str) -> Spec {
    let example = match session.client(name).map(|client| &client.kind) {
        Some(ClientKind::Producer { .. }) => "rate=10/s linger.ms=100",
        Some(_) => "commit=after unset=session.timeout.ms",
        None => "min.insync.replicas=2",
    };
    let start = format!("set {}", quote(name));
    Spec::new(
        t!("Configure {0}", name),
        t!("Apply"),
        vec![Field::configs(example)],
        move |answers| Line::new(&start, answers).configs()?.act(),
    )
}

pub fn move_replicas(session: &Session, partition: &str) -> Spec {
    let replicas = match partition.parse().map(|it| session.read(&Lookup::Replicas(it))) {
        Ok(Ok(Value::Nodes(ids))) => id_list(&ids),
        _ => String::new(),
    };
    let fields = vec![Field::text("ids", t!("Broker ids, in order"), replicas)];
    let (topic, index) = topic_and_index(partition).unwrap_or_default();
    let subject = format!(r#""topic":"{topic}","partition":{index}"#);
    Spec::new(t!("Move the replicas of {0}", partition), t!("Apply"), fields, move |answers| {
        let ids = broker_ids(answers.get("ids"))?;
        let plan = format!(r#"{{"version":1,"partitions":[{{{subject},"replicas":{ids:?}}}]}}"#);
        let start = "kafka-reassign-partitions.sh --execute --additional --reassignment-json-file";
        Line::new(start, answers).word(&plan).act()
    })
}

fn broker_ids(text: &str) -> Result<Vec<i32>, String> {
    let words = text.split(|it: char| matches!(it, ',' | '、') || it.is_whitespace());
    let id = |word: &str| word.parse().map_err(|_| t!("“{word}” is not a broker's id, such as 2."));
    words.filter(|word| !word.is_empty()).map(id).collect()
}

/// The value that is in force.
pub fn config_of(session: &Session, owner: &str, key: &str) -> String {
    let config = ConfigName { owner: Some(owner.into()), key: key.into() };
    session.read(&Lookup::Config(config)).map(|value| value.to_string()).unwrap_or_default()
}

pub fn cleanup(session: &Session, name: &str) -> Spec {
    let current = |key: &str| config_of(session, name, key);
    let policy = match current("cleanup.policy") {
        both if both.contains(',') => POLICIES[2].into(),
        one => one,
    };
    let label = t!("Policy (cleanup.policy)");
    let mut fields = vec![Field::choice("cleanup.policy", label, &POLICIES).starting_on(&policy)];
    for (config, label) in CLEANUP_CONFIGS {
        fields.push(Field::quantity(config, translate(label).into(), current(config)));
    }
    let configs: Vec<_> = fields.iter().map(|field| field.name).collect();
    let start = format!("set {}", quote(name));
    Spec::new(t!("Retention and compaction of {name}"), t!("Apply"), fields, move |answers| {
        Line::new(&start, answers).options(&configs).act()
    })
    .noting(t!("Both work on whole segments, so try segment.ms=3000. By default, brokers compact every 15 s and delete every 5 min."))
}

pub fn send(producer: &str) -> Spec {
    let fields = vec![
        key(),
        Field::text("value", t!("Value"), "hello"),
        partition(),
        Field::text("topic", t!("Topic (blank: its own)"), ""),
        Field::quantity("timestamp", t!("Timestamp (blank: now)"), ""),
    ];
    let start = format!("send {}", quote(producer));
    Spec::new(t!("Send a record from {producer}"), t!("Send"), fields, move |answers| {
        Line::new(&start, answers)
            .options(&["key", "value", "partition", "topic", "timestamp"])
            .act()
    })
    .noting(t!(
        "A timestamp is a time from now, such as +2h or -30s, or milliseconds since the run began."
    ))
}

pub fn send_tombstone(producer: &str) -> Spec {
    let (title, start) =
        (t!("Send a tombstone from {producer}"), format!("send {}", quote(producer)));
    Spec::new(title, t!("Send"), vec![key(), partition()], move |answers| {
        Line::new(&start, answers)
            .options(&["key"])
            .word("value=null")
            .options(&["partition"])
            .act()
    })
}

fn key() -> Field {
    Field::text("key", t!("Key"), "a")
}

fn partition() -> Field {
    Field::quantity("partition", t!("Partition (blank: by key)"), "")
}
