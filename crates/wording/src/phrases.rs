//! The small phrases that sentences are made of.

use highwater_engine::World;
use highwater_engine::collections::SortedSet;
use highwater_engine::config::{Library, counterparts};
use highwater_engine::ids::{HostId, NodeId, Offset, TopicPartition};
use highwater_engine::specs::HostSpec;
use highwater_engine::time::Millis;

use crate::language::translate;

/// "250 ms", "9 s", "10.1 s", "5 min".
pub fn duration(millis: Millis) -> String {
    match millis {
        0..1_000 => format!("{millis} ms"),
        120_000.. if millis.is_multiple_of(60_000) => t!("{} min", millis / 60_000),
        _ if millis % 1_000 < 100 => t!("{} s", millis / 1_000),
        _ => t!("{}.{} s", millis / 1_000, millis % 1_000 / 100),
    }
}

/// A long time, to the nearest unit that matters: "40 s", "12 min", "1 h 7 min".
pub fn rough_duration(millis: Millis) -> String {
    let minutes = (millis + 30_000) / 60_000;
    match (millis, minutes / 60, minutes % 60) {
        (0..10_000, ..) => duration(millis),
        (10_000..120_000, ..) => t!("{} s", (millis + 500) / 1_000),
        (_, 0, minutes) => t!("{} min", minutes),
        (_, hours, 0) | (_, hours @ 10.., _) => t!("{hours} h"),
        (_, hours, minutes) => t!("{hours} h {minutes} min"),
    }
}

/// "512 B", "1.5 MB", "500 GB", in powers of 1,000.
pub fn bytes(count: u64) -> String {
    let power = (count.max(1).ilog10() / 3).min(4);
    let (unit, scale) = (["B", "kB", "MB", "GB", "TB"][power as usize], 1_000_u64.pow(power));
    match (count / scale, count % scale * 10 / scale) {
        (whole @ 100.., _) | (whole, 0) => format!("{whole} {unit}"),
        (whole, tenths) => format!("{whole}.{tenths} {unit}"),
    }
}

/// "125 MB/s".
pub fn speed(bytes_per_second: u64) -> String {
    format!("{}/s", bytes(bytes_per_second))
}

/// "a", "a and b", "a, b and c".
pub fn list(mut items: Vec<String>) -> String {
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { t!("{} and {last}", items.join(translate(", "))) }
}

/// "broker 1", "brokers 1 and 2", "no broker".
pub fn brokers(ids: &[NodeId]) -> String {
    match ids {
        [] => t!("no broker"),
        [id] => t!("broker {id}"),
        _ => t!("brokers {}", list(ids.iter().map(ToString::to_string).collect())),
    }
}

pub fn host(world: &World, id: HostId) -> String {
    let host = world.host(id);
    match &host.spec {
        HostSpec::Server(spec) if spec.is_broker => t!("broker {}", spec.id),
        HostSpec::Server(spec) => t!("controller {}", spec.id),
        HostSpec::Producer(_) => t!("producer {}", host.name),
        HostSpec::Consumer(spec) if spec.output.is_some() => t!("processor {}", host.name),
        HostSpec::Consumer(_) => t!("consumer {}", host.name),
        HostSpec::Outside => t!("application {}", host.name),
        HostSpec::Admin => t!("the admin client"),
    }
}

pub fn hosts(world: &World, ids: &[HostId]) -> String {
    list(ids.iter().map(|&id| host(world, id)).collect())
}

/// "orders-0".
pub fn partition_name(partition: &TopicPartition) -> String {
    format!("{}-{}", partition.topic, partition.partition)
}

/// "offset 4", "offsets 4 to 9". `end` is one past the last.
pub fn offsets(start: Offset, end: Offset) -> String {
    if end - start == 1 { t!("offset {start}") } else { t!("offsets {start} to {}", end - 1) }
}

/// "3,1,2": node ids as Kafka prints them.
pub fn id_list(ids: &[impl ToString]) -> String {
    ids.iter().map(ToString::to_string).collect::<Vec<_>>().join(",")
}

/// "1,2,3": the same, in ascending order.
pub fn id_set(ids: &[NodeId]) -> String {
    id_list(&ids.iter().copied().collect::<SortedSet<_>>())
}

/// A sentence about a client, with librdkafka's properties in place of the Java configs that do
/// their jobs, if that is the client's library. A config's name is the same in every language.
pub fn in_terms_of(world: &World, client: Option<HostId>, sentence: String) -> String {
    match client.map(|id| world.host(id).spec.library()) {
        Some(Library::Librdkafka) => {
            counterparts().fold(sentence, |text, (java, own)| text.replace(java, own))
        }
        _ => sentence,
    }
}

/// A line of a terminal's account of a run, after its time in seconds.
pub fn timed(at: Millis, text: &str) -> String {
    format!("[{:4}.{:03}] {text}", at / 1_000, at % 1_000)
}
