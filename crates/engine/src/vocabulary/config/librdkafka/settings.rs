//! What the model's clients read of librdkafka's properties.
//!
//! One producer and one consumer stand for both libraries. Where a property does the job of a Java
//! config, they read it under that config's name. The rest have typed views of their own.

use super::{canonical_name, own_name, resolve};
use crate::config::settings::{Setting, settings};
use crate::config::{Assignor, ConfigKind, Configs, is_known, millionths};
use crate::ids::Text;
use crate::time::Millis;

/// Java configs whose job is done by the property of that name, or by the one that [`own_name`]
/// gives.
const SHARED: &[&str] = &[
    "acks",
    "allow.auto.create.topics",
    "auto.commit.interval.ms",
    "auto.offset.reset",
    "batch.size",
    "client.id",
    "client.rack",
    "compression.type",
    "connections.max.idle.ms",
    "delivery.timeout.ms",
    "enable.auto.commit",
    "enable.idempotence",
    "fetch.max.bytes",
    "fetch.max.wait.ms",
    "fetch.min.bytes",
    "group.id",
    "group.instance.id",
    "group.protocol",
    "group.remote.assignor",
    "heartbeat.interval.ms",
    "isolation.level",
    "linger.ms",
    "max.in.flight.requests.per.connection",
    "max.partition.fetch.bytes",
    "max.poll.interval.ms",
    "max.request.size",
    "metadata.recovery.rebootstrap.trigger.ms",
    "metadata.recovery.strategy",
    "partition.assignment.strategy",
    "reconnect.backoff.max.ms",
    "reconnect.backoff.ms",
    "retries",
    "retry.backoff.max.ms",
    "retry.backoff.ms",
    "session.timeout.ms",
    "socket.connection.setup.timeout.ms",
    "transaction.timeout.ms",
    "transactional.id",
];

/// Java configs whose job is done by a property that is not quite the same setting.
const COUNTERPARTS: [(&str, &str); 5] = [
    ("buffer.memory", "queue.buffering.max.kbytes"),
    // The application gives a transactional call its own limit, and this is the usual one.
    ("max.block.ms", "transaction.timeout.ms"),
    ("metadata.max.age.ms", "topic.metadata.refresh.interval.ms"),
    ("request.timeout.ms", "socket.timeout.ms"),
    ("socket.connection.setup.timeout.max.ms", "socket.connection.setup.timeout.ms"),
];

settings! {
    /// What only librdkafka's producer has.
    LibrdkafkaProducerSettings for LibrdkafkaProducer {
        ack_timeout: Millis = "request.timeout.ms",
        auto_create_topics: bool = "allow.auto.create.topics",
        partitioner: Text = "partitioner",
        sticky_linger: Millis = "sticky.partitioning.linger.ms",
        max_queued_records: u64 = "queue.buffering.max.messages",
        max_batch_records: u64 = "batch.num.messages",
        topic_propagation_max: Millis = "topic.metadata.propagation.max.ms",
    }
}

settings! {
    /// What only librdkafka's consumer has.
    LibrdkafkaConsumerSettings for LibrdkafkaConsumer {
        stores_offsets: bool = "enable.auto.offset.store",
    }
}

/// Each Java config, and the property of this kind that does its job.
fn pairs(kind: ConfigKind) -> impl Iterator<Item = (&'static str, &'static str)> {
    let shared = SHARED.iter().map(move |&java_name| (java_name, own_name(kind, java_name)));
    shared.chain(COUNTERPARTS).filter(move |(_, property)| is_known(kind, property))
}

/// Java configs that explanations name, each with the property to name for librdkafka instead.
pub fn counterparts() -> impl Iterator<Item = (&'static str, &'static str)> {
    COUNTERPARTS.into_iter().chain([("delivery.timeout.ms", "message.timeout.ms")])
}

/// The Java configs that have the effect of these properties.
pub(crate) fn in_java_terms(kind: ConfigKind, given: &Configs) -> Configs {
    const NEVER: i64 = i64::MAX;
    let resolved = resolve(kind, given);
    let mut java = Configs::new();
    for (java_name, property) in pairs(kind) {
        let (value, number) = (resolved.effective(kind, property), resolved.number(kind, property));
        let value = match java_name {
            _ if value.is_empty() => continue,
            "auto.offset.reset" if value == "error" => "none".into(),
            "buffer.memory" => (number * 1024).to_string(),
            "connections.max.idle.ms" if number == 0 => "-1".into(),
            "delivery.timeout.ms" | "metadata.max.age.ms" if number <= 0 => NEVER.to_string(),
            "linger.ms" => (millionths(value).unwrap_or(0) / 1_000_000).to_string(),
            "partition.assignment.strategy" => {
                let assignors = value.split(',').filter_map(Assignor::of_librdkafka);
                Vec::from_iter(assignors.map(|it| it.class())).join(",")
            }
            _ => value.into(),
        };
        java.set(java_name, &value);
    }
    // librdkafka never forgets a topic.
    java.set("metadata.max.idle.ms", &NEVER.to_string());
    java
}

pub(crate) fn is_modelled(kind: ConfigKind, name: &str) -> bool {
    let name = canonical_name(kind, name);
    let own = match kind {
        ConfigKind::LibrdkafkaProducer => LibrdkafkaProducerSettings::NAMES,
        _ => LibrdkafkaConsumerSettings::NAMES,
    };
    own.contains(&name) || pairs(kind).any(|(_, property)| property == name)
}
