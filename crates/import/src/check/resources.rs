//! Kafka's rules on a server's directories, buffers and connections, which the model does not have.

use highwater_engine::config::{ConfigKind, Configs};

use super::listeners::Listeners;
use super::{Checked, config_exception, illegal_argument};
use crate::inventory::Settings;

const MIB: i64 = 1024 * 1024;
const PROTOCOLS: &str = "group.coordinator.rebalance.protocols";
const EARLY_LISTENERS: &str = "early.start.listeners";
const CORDONED: &str = "cordoned.log.dirs";

pub(super) fn check(settings: &Settings, listeners: &Listeners) -> Checked {
    let list = |name| settings.value(name).map(|_| settings.list(name));
    let directories = list("log.dirs").or(list("log.dir")).unwrap_or(vec!["/tmp/kafka-logs"]);
    if directories.is_empty() {
        return config_exception(
            "log.dirs",
            t!("This list must not be empty."),
            t!("Remove this line."),
        );
    }
    if list(PROTOCOLS).is_some_and(|it| !it.iter().any(|name| name.eq_ignore_ascii_case("classic")))
    {
        return config_exception(
            PROTOCOLS,
            t!("The classic protocol cannot be switched off."),
            t!("Remove this line."),
        );
    }
    let is_bound = |name: &&str| listeners.bound.iter().any(|endpoint| endpoint.name == *name);
    if list(EARLY_LISTENERS).is_some_and(|names| !names.iter().all(is_bound)) {
        return config_exception(EARLY_LISTENERS, only_from("listeners"), t!("Remove this line."));
    }
    let is_placed = |cordoned: Vec<&str>| {
        cordoned == ["*"] || cordoned.iter().all(|it| directories.contains(it))
    };
    if super::node::roles(settings).0 && !list(CORDONED).is_none_or(is_placed) {
        return illegal_argument(CORDONED, only_from("log.dirs"), t!("Remove this line."));
    }
    check_sizes(settings)
}

fn only_from(other: &str) -> String {
    t!("This may name only what is in {other}.")
}

fn check_sizes(settings: &Settings) -> Checked {
    let defaults = Configs::new();
    let number =
        |name| settings.number(name).unwrap_or_else(|| defaults.number(ConfigKind::Server, name));
    let buffer = (MIB + 1).saturating_mul(number("log.cleaner.threads"));
    let has_overrides = !settings.list("max.connections.per.ip.overrides").is_empty();
    let idle = number("connection.failed.authentication.delay.ms").saturating_add(1);
    // Each config, the least that the others allow, and the value up to which it is switched off.
    let rules = [
        ("log.roll.jitter.ms", 0, i64::MIN),
        ("log.cleaner.dedupe.buffer.size", buffer, i64::MIN),
        ("queued.max.request.bytes", number("socket.request.max.bytes"), 0),
        ("max.connections.per.ip", i64::from(!has_overrides), i64::MIN),
        ("connections.max.idle.ms", idle, -1),
    ];
    match rules.into_iter().find(|&(name, least, off)| number(name) < least && number(name) > off) {
        Some((name, least, _)) => illegal_argument(
            name,
            t!("This is too low for the server's other configs."),
            t!("Set it to {least} or more."),
        ),
        None => Ok(()),
    }
}
