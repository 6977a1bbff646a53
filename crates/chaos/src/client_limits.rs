//! Compression, quotas, chosen timestamps, unreadable records, and producers of several topics.

use highwater_engine::config::Deserializer;
use highwater_engine::metadata::Quota;
use highwater_engine::random::Random;
use highwater_session::Session;
use highwater_session::tools::alter_quota_line;

use crate::topology::Topology;
use crate::{Case, one_in, one_of, play};

const CODECS: [&str; 4] = ["gzip", "snappy", "lz4", "zstd"];
const TOPIC_OPTIONS: [&str; 7] = [
    "",
    "",
    " compression.type=zstd",
    " compression.type=uncompressed",
    " max.message.bytes=400",
    " message.timestamp.type=LogAppendTime",
    " message.timestamp.before.max.ms=8000",
];
const QUOTA_ENTITIES: [&str; 4] = [
    "--client-defaults",
    "--client producer-1",
    "--user ANONYMOUS",
    "--user-defaults --client-defaults",
];
/// The last is refused, unless the topic takes the leader's time.
const TIMESTAMPS: [&str; 5] = ["0", "-5s", "+20s", "+50m", "1700000000000"];

/// Makes one case in three use these, at its set-up and between its faults.
pub fn add_client_limits(case: &mut Case, topology: &Topology, random: &mut Random) {
    if !one_in(random, 3) {
        return;
    }
    case.cluster += one_of(random, &["", " quota.window.num=3"]);
    let mut lines = Vec::new();
    for mut line in std::mem::take(&mut case.lines) {
        match line.split(' ').next().unwrap_or_default() {
            "topic" if line.starts_with("topic t") => line += one_of(random, &TOPIC_OPTIONS),
            "producer" | "processor" => {
                if topology.topics.len() > 1 && one_in(random, 2) {
                    line = line.replace(" topic=t0 ", " topic=t0,t1 ");
                }
                line += &compression(random);
            }
            "consumer" | "share-consumer" if line.contains(" topics=t") && one_in(random, 3) => {
                // It can read only the records that have no key.
                let reaction = one_of(random, &["exit", "retry", "skip"]);
                let package = Deserializer::PACKAGE;
                line += &format!(
                    " key.deserializer={package}VoidDeserializer on-unreadable={reaction}"
                );
            }
            "wait" if !line.starts_with("wait until") => lines.extend(action(topology, random)),
            _ => {}
        }
        lines.push(line);
    }
    case.lines = lines;
}

fn compression(random: &mut Random) -> String {
    let ratio = one_of(random, &["", " compression-ratio=1", " compression-ratio=12.5"]);
    let codec = format!(" compression.type={}", one_of(random, &CODECS));
    if one_in(random, 2) { codec + ratio } else { ratio.into() }
}

fn action(topology: &Topology, random: &mut Random) -> Option<String> {
    let (entity, key) = (
        one_of(random, &QUOTA_ENTITIES),
        one_of(random, &["producer_byte_rate", "consumer_byte_rate"]),
    );
    Some(match random.below(8) {
        0 | 1 => {
            let rate = one_of(random, &[200, 500, 2_000]);
            format!("kafka-configs.sh --alter {entity} --add-config {key}={rate} &")
        }
        2 => format!("kafka-configs.sh --alter {entity} --delete-config {key} &"),
        3 | 4 if topology.producers > 0 => format!(
            "send p{} {} key=y topic={} timestamp={}",
            random.below(topology.producers),
            random.between(1, 3),
            topology.topic(random),
            one_of(random, &TIMESTAMPS)
        ),
        _ => return None,
    })
}

/// The lines that remove each quota, and give each consumer a deserializer that reads everything.
pub fn repairs(session: &Session) -> Vec<String> {
    let world = session.world();
    let removals = world.metadata().client_quotas.iter().map(|Quota { entity, key, .. }| {
        alter_quota_line(entity, &format!("--delete-config {}", key.name()))
    });
    let clients = world.hosts().filter_map(|host| session.client(&host.name));
    let choosy = clients.filter(|client| client.configs.get("key.deserializer").is_some());
    removals
        .chain(choosy.map(|client| format!("set {} unset=key.deserializer", client.name)))
        .collect()
}

/// A throttle time outlasts its quota, at the client and at the broker.
pub fn wait_out_throttles(session: &mut Session) {
    let world = session.world();
    let throttles = world.hosts().flat_map(|host| world.throttles(host.id));
    if let Some(until) = throttles.map(|throttle| throttle.wait.until).max() {
        play(session, &format!("wait {}ms", until - session.now()));
    }
}
