//! What the values of the tools' flags are, for completion.

use highwater_engine::config::{ConfigKind, QUOTA_CONFIGS};
use highwater_engine::metadata::ANONYMOUS;

use super::flags::Flags;
use super::{Tool, console_consumer, console_producer};
use crate::RefusalReason;

pub enum FlagValue {
    Topic,
    Group,
    ClientId,
    Deserializer,
    OneOf(&'static [&'static str]),
    /// `NAME=VALUE`, or a list of them.
    Configs(ConfigKind),
    ConfigNames(ConfigKind),
    /// A number, a file, or other text that nothing can suggest.
    Other,
}

const READER_PROPERTIES: &[&str] = &["parse.key=true", "key.separator=", "null.marker="];
const FORMATTER_PROPERTIES: &[&str] = &[
    "print.key=true",
    "print.offset=true",
    "print.partition=true",
    "print.timestamp=true",
    "key.separator=",
];

/// The value that the last of `args` is waiting for, if it is such a flag.
pub fn value_after(tool: &str, args: &[String]) -> Option<FlagValue> {
    let (tool, (last, earlier)) = (Tool::named(tool).ok()?, args.split_last()?);
    let Err(RefusalReason::FlagNeedsValue(flag)) =
        Flags::parse(tool.flags, std::slice::from_ref(last))
    else {
        return None;
    };
    let is_producer = tool.name == console_producer::TOOL.name;
    let flags = Flags::parse(tool.flags, earlier).unwrap_or_default();
    if let Some(value) = of_quotas(&flags, flag) {
        return Some(value);
    }
    let kind = match tool.name {
        _ if is_producer => ConfigKind::Producer,
        name if name == console_consumer::TOOL.name => ConfigKind::Consumer,
        name if name == super::topics::TOOL.name => ConfigKind::Topic,
        _ => entity_kind(&flags),
    };
    Some(match (flag, kind) {
        ("--topic", _) | ("--entity-name", ConfigKind::Topic) => FlagValue::Topic,
        ("--group", _) | ("--entity-name", ConfigKind::Group) => FlagValue::Group,
        ("--config" | "--add-config" | "--command-property", _) => FlagValue::Configs(kind),
        ("--producer-property" | "--consumer-property", _) => FlagValue::Configs(kind),
        ("--delete-config", _) => FlagValue::ConfigNames(kind),
        ("--reader-property" | "--property", _) if is_producer => {
            FlagValue::OneOf(READER_PROPERTIES)
        }
        ("--formatter-property" | "--property", _) => FlagValue::OneOf(FORMATTER_PROPERTIES),
        ("--isolation-level", _) => FlagValue::OneOf(&["read_committed", "read_uncommitted"]),
        ("--entity-type", _) => {
            FlagValue::OneOf(&["topics", "brokers", "groups", "clients", "users"])
        }
        ("--key-deserializer" | "--value-deserializer", _) => FlagValue::Deserializer,
        ("--election-type", _) => FlagValue::OneOf(&["preferred", "unclean"]),
        ("--time", _) => FlagValue::OneOf(&["earliest", "latest", "max-timestamp"]),
        ("--offset", _) => FlagValue::OneOf(&["earliest", "latest"]),
        _ => FlagValue::Other,
    })
}

/// The value of one of `kafka-configs.sh`'s flags, once it has been pointed at users or clients.
fn of_quotas(flags: &Flags, flag: &str) -> Option<FlagValue> {
    let kind = flags.value("entity-type");
    let is_specific =
        !flags.among(&["client", "user", "client-defaults", "user-defaults"]).is_empty();
    let is_of_quotas = is_specific || matches!(kind, Some("clients" | "users"));
    Some(match (flag, kind) {
        ("--client", _) | ("--entity-name", Some("clients")) => FlagValue::ClientId,
        ("--user", _) | ("--entity-name", Some("users")) => FlagValue::OneOf(&[ANONYMOUS]),
        ("--add-config", _) if is_of_quotas => {
            FlagValue::OneOf(&["consumer_byte_rate=", "producer_byte_rate="])
        }
        ("--delete-config", _) if is_of_quotas => FlagValue::OneOf(&QUOTA_CONFIGS),
        _ => return None,
    })
}

/// Whose configs `kafka-configs.sh` has been pointed at so far.
fn entity_kind(flags: &Flags) -> ConfigKind {
    let is_of = |entities, flag| flags.value("entity-type") == Some(entities) || flags.has(flag);
    if is_of("topics", "topic") {
        ConfigKind::Topic
    } else if is_of("groups", "group") {
        ConfigKind::Group
    } else {
        ConfigKind::Server
    }
}
