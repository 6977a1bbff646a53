//! Typed views of the configs that consumers, groups and their coordinators read.

use super::settings::Setting;
use super::settings::settings;
use super::{ConfigKind, Configs, Deserializer};
use crate::ids::{OFFSETS_TOPIC, SHARE_GROUP_STATE_TOPIC, TRANSACTION_STATE_TOPIC, Text};
use crate::time::Millis;

/// Whether a reader gets the records of open and aborted transactions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Isolation {
    ReadUncommitted,
    ReadCommitted,
}

impl Setting for Isolation {
    fn read(configs: &Configs, kind: ConfigKind, name: &str) -> Self {
        match configs.effective(kind, name) {
            "read_committed" => Self::ReadCommitted,
            _ => Self::ReadUncommitted,
        }
    }
}

settings! {
    ConsumerSettings for Consumer {
        group: Text = "group.id",
        instance: Text = "group.instance.id",
        protocol: Text = "group.protocol",
        remote_assignor: Text = "group.remote.assignor",
        assignors: Text = "partition.assignment.strategy",
        session_timeout: Millis = "session.timeout.ms",
        heartbeat_interval: Millis = "heartbeat.interval.ms",
        max_poll_interval: Millis = "max.poll.interval.ms",
        max_poll_records: u64 = "max.poll.records",
        auto_commit: bool = "enable.auto.commit",
        auto_commit_interval: Millis = "auto.commit.interval.ms",
        offset_reset: Text = "auto.offset.reset",
        rack: Text = "client.rack",
        fetch_max_wait: Millis = "fetch.max.wait.ms",
        fetch_min_bytes: u64 = "fetch.min.bytes",
        fetch_max_bytes: u64 = "fetch.max.bytes",
        partition_max_bytes: u64 = "max.partition.fetch.bytes",
        api_timeout: Millis = "default.api.timeout.ms",
        auto_create_topics: bool = "allow.auto.create.topics",
        acknowledgement_mode: Text = "share.acknowledgement.mode",
        acquire_mode: Text = "share.acquire.mode",
        isolation: Isolation = "isolation.level",
        key_deserializer: Deserializer = "key.deserializer",
        value_deserializer: Deserializer = "value.deserializer",
    }
}

settings! {
    CoordinatorSettings for Server {
        initial_rebalance_delay: Millis = "group.initial.rebalance.delay.ms",
        min_session_timeout: Millis = "group.min.session.timeout.ms",
        max_session_timeout: Millis = "group.max.session.timeout.ms",
        classic_max_size: u64 = "group.max.size",
        consumer_max_size: u64 = "group.consumer.max.size",
        share_max_size: u64 = "group.share.max.size",
        share_max_sessions: u64 = "group.share.max.share.sessions",
        share_initialize_retry: Millis = "group.share.initialize.retry.interval.ms",
        protocols: Text = "group.coordinator.rebalance.protocols",
        assignors: Text = "group.consumer.assignors",
        migration_policy: Text = "group.consumer.migration.policy",
        commit_timeout: Millis = "offsets.commit.timeout.ms",
        retention_minutes: u64 = "offsets.retention.minutes",
        retention_check_interval: Millis = "offsets.retention.check.interval.ms",
        share_write_timeout: Millis = "share.coordinator.write.timeout.ms",
    }
}

settings! {
    /// What one group may set for itself. The broker's default has `group.` before the name.
    GroupSettings for Group {
        consumer_session_timeout: Millis = "consumer.session.timeout.ms",
        consumer_heartbeat_interval: Millis = "consumer.heartbeat.interval.ms",
        consumer_assignment_interval: Millis = "consumer.assignment.interval.ms",
        share_session_timeout: Millis = "share.session.timeout.ms",
        share_heartbeat_interval: Millis = "share.heartbeat.interval.ms",
        share_assignment_interval: Millis = "share.assignment.interval.ms",
        offset_reset: Text = "share.auto.offset.reset",
        lock_duration: Millis = "share.record.lock.duration.ms",
        delivery_limit: u64 = "share.delivery.count.limit",
        max_record_locks: u64 = "share.partition.max.record.locks",
        isolation: Isolation = "share.isolation.level",
    }
}

impl GroupSettings {
    /// A group's own configs, over the defaults that a server's configs give.
    pub(crate) fn over(server: &Configs, group: &Configs) -> Self {
        let mut configs = group_defaults(server);
        configs.merge(group);
        Self::read(&configs)
    }
}

/// The group configs that a server's configs set a default for.
pub fn group_defaults(server: &Configs) -> Configs {
    server.iter().filter_map(|(name, value)| Some((name.strip_prefix("group.")?, value))).collect()
}

/// Each internal topic, and how the names of the configs that shape it begin.
pub const INTERNAL_TOPIC_PREFIXES: [(&str, &str); 3] = [
    (OFFSETS_TOPIC, "offsets.topic."),
    (SHARE_GROUP_STATE_TOPIC, "share.coordinator.state.topic."),
    (TRANSACTION_STATE_TOPIC, "transaction.state.log."),
];

/// The name of the server config that gives a group config its default. With `min.` or `max.` as
/// `bound`, the name of the one that limits it.
pub fn server_name(group_config: &str, bound: &str) -> String {
    let (family, rest) = group_config.split_once('.').unwrap_or_default();
    ["group.", family, ".", bound, rest].concat()
}

pub(super) fn is_modelled_for_groups(kind: ConfigKind, name: &str) -> bool {
    match kind {
        ConfigKind::Server => {
            let shapes_topic = INTERNAL_TOPIC_PREFIXES.iter().any(|(_, prefix)| {
                let rest = name.strip_prefix(prefix);
                matches!(
                    rest,
                    Some("num.partitions" | "replication.factor" | "min.isr" | "segment.bytes")
                )
            });
            let is_group_default = GroupSettings::NAMES.iter().any(|setting| {
                ["", "min.", "max."].iter().any(|bound| server_name(setting, bound) == name)
            });
            shapes_topic || is_group_default || CoordinatorSettings::NAMES.contains(&name)
        }
        ConfigKind::Group => GroupSettings::NAMES.contains(&name),
        _ => ConsumerSettings::NAMES.contains(&name),
    }
}
