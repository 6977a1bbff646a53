//! Server configs that set the default of a topic config.

use super::catalogue::definition;
use super::{ConfigKind, Configs, names};

/// Each row has a topic config and then its server names, of which the first that is set wins.
/// Other topic configs have the same name on a server, perhaps after `log.` or `log.cleaner.`.
const RENAMED: &[(&str, &[&str])] = &[
    ("file.delete.delay.ms", &["log.segment.delete.delay.ms"]),
    ("flush.messages", &["log.flush.interval.messages"]),
    ("flush.ms", &["log.flush.interval.ms", "log.flush.scheduler.interval.ms"]),
    ("max.message.bytes", &["message.max.bytes"]),
    ("min.cleanable.dirty.ratio", &["log.cleaner.min.cleanable.ratio"]),
    ("retention.ms", &["log.retention.ms", "log.retention.minutes", "log.retention.hours"]),
    ("segment.index.bytes", &["log.index.size.max.bytes"]),
    ("segment.jitter.ms", &["log.roll.jitter.ms", "log.roll.jitter.hours"]),
    ("segment.ms", &["log.roll.ms", "log.roll.hours"]),
];

fn renamed(topic_config: &str) -> Option<&'static [&'static str]> {
    RENAMED.iter().find(|(name, _)| *name == topic_config).map(|(_, server_names)| *server_names)
}

/// The server configs behind a topic config, strongest first.
pub fn server_synonyms(topic_config: &str) -> Vec<&'static str> {
    if let Some(server_names) = renamed(topic_config) {
        return server_names.to_vec();
    }
    let prefixed = |prefix| definition(ConfigKind::Server, &[prefix, topic_config].concat());
    ["", "log.", "log.cleaner."].into_iter().filter_map(prefixed).map(|known| known.name).collect()
}

/// The topic configs that these server configs imply. A topic's own configs go on top.
pub fn topic_defaults(server: &Configs) -> Configs {
    let mut topic = Configs::new();
    if server.is_empty() {
        return topic;
    }
    // Looking synonyms up is slow, and every broker does this for every topic.
    let may_be_set =
        |name: &&str| server.iter().any(|(set, _)| set.ends_with(name)) || renamed(name).is_some();
    for name in names(ConfigKind::Topic).filter(may_be_set) {
        let synonyms = server_synonyms(name);
        let Some(&synonym) = synonyms.iter().find(|synonym| server.get(synonym).is_some()) else {
            continue;
        };
        let unit_millis = match synonym.rsplit('.').next() {
            Some("hours") => 3_600_000,
            Some("minutes") => 60_000,
            _ if name == "retention.ms" => 1,
            _ => {
                topic.set(name, server.effective(ConfigKind::Server, synonym));
                continue;
            }
        };
        // Any negative retention means "for ever".
        let millis = server.number(ConfigKind::Server, synonym).saturating_mul(unit_millis).max(-1);
        topic.set(name, &millis.to_string());
    }
    topic
}
