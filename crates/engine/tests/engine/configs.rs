//! Config verdicts against those of Kafka 4.3.1's own classes.

use highwater_engine::config::{self, ConfigKind, Configs};

fn configs(settings: &str) -> Configs {
    settings.split_whitespace().map(|pair| pair.split_once('=').unwrap()).collect()
}

fn verdict(kind: ConfigKind, settings: &str) -> &'static str {
    config::validate(kind, &configs(settings))
        .map_or_else(|error| error.exception.name(), |()| "ok")
}

#[test]
fn every_recorded_verdict_holds() {
    let rows: Vec<_> = include_str!("../vectors/configs.tsv").lines().skip(1).collect();
    assert!(rows.len() > 50);
    for row in rows {
        let columns: Vec<_> = row.split('\t').collect();
        let kind = match columns[0] {
            "producer" => ConfigKind::Producer,
            "consumer" => ConfigKind::Consumer,
            "share-consumer" => ConfigKind::ShareConsumer,
            "topic" => ConfigKind::Topic,
            other => panic!("unknown kind {other}"),
        };
        assert_eq!(verdict(kind, columns[1]), columns[2], "{row}");
        if let Some((name, value)) = columns[3].split_once('=') {
            let resolved = config::resolve(kind, &configs(columns[1]));
            assert_eq!(resolved.effective(kind, name), value, "{row}");
        }
    }
}

#[test]
fn every_name_is_found_and_every_default_is_valid() {
    use ConfigKind::*;
    for kind in [Server, Topic, Producer, Consumer, Group] {
        for name in config::names(kind) {
            assert!(config::is_known(kind, name), "{name}");
            assert!(!config::is_known(kind, &format!("{name}x")), "{name}x");
            let default = Configs::new().effective(kind, name).to_owned();
            if !default.is_empty() && !name.starts_with("share.a") {
                let settings = format!("{name}={default}");
                let group = if kind == Consumer { " group.id=g" } else { "" };
                assert_eq!(verdict(kind, &(settings + group)), "ok", "{name}");
            }
        }
    }
}

#[test]
fn server_configs_become_topic_defaults() {
    let server = configs(
        "log.retention.hours=2 log.retention.minutes=5 log.roll.hours=1 min.insync.replicas=2 \
         log.cleaner.delete.retention.ms=7 log.cleanup.policy=compact num.partitions=4",
    );
    let topic = configs(
        "retention.ms=300000 segment.ms=3600000 min.insync.replicas=2 delete.retention.ms=7 \
         cleanup.policy=compact",
    );
    assert_eq!(config::topic_defaults(&server), topic);
    let for_ever = config::topic_defaults(&configs("log.retention.hours=-1"));
    assert_eq!(for_ever.get("retention.ms"), Some("-1"));
}

#[test]
fn contradictory_server_configs_are_refused() {
    for settings in [
        "replica.lag.time.max.ms=100",
        "group.consumer.session.timeout.ms=10000",
        "group.share.min.record.lock.duration.ms=20000 group.share.record.lock.duration.ms=16000",
        "log.retention.ms=0",
    ] {
        assert_eq!(verdict(ConfigKind::Server, settings), "IllegalArgumentException", "{settings}");
    }
    assert_eq!(verdict(ConfigKind::Server, "zookeeper.connect=zk:2181"), "ok");
}

#[test]
fn secrets_are_known_under_any_prefix() {
    assert!(config::is_secret("sasl.jaas.config"));
    assert!(config::is_secret("listener.name.internal.plain.sasl.jaas.config"));
    assert!(config::is_secret("basic.auth.user.info"));
    assert!(config::is_secret("sasl.passwd") && config::is_secret("vault.client.id"));
    assert!(!config::is_secret("listener.name.internal.ssl.keystore.location"));
    assert!(!config::is_secret("ssl.keystore.location"));
    assert!(!config::is_secret("delegation.token.max.lifetime.ms"));
}

#[test]
fn only_some_server_configs_are_dynamic() {
    assert!(config::is_dynamic("min.insync.replicas"));
    assert!(config::is_dynamic("log.retention.ms"));
    assert!(!config::is_dynamic("log.retention.hours"));
    assert!(!config::is_dynamic("broker.session.timeout.ms"));
}

#[test]
fn decimals_and_durations_are_read_without_floats() {
    assert_eq!(config::millionths("0.5"), Some(500_000));
    assert_eq!(config::millionths("-25e-3"), Some(-25_000));
    assert_eq!(config::millionths("1e999"), Some(i64::MAX));
    assert_eq!(config::millionths("."), None);
    assert_eq!(config::iso_duration_millis("P1DT1M0.5S"), Some(86_460_500));
    assert_eq!(config::iso_duration_millis("PT"), None);
}
