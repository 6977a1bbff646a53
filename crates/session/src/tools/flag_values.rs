//! What the values of the tools' flags are, for completion.

use highwater_engine::config::ConfigKind;

use super::flags::Flags;
use super::{Tool, console_consumer, console_producer};
use crate::RefusalReason;

pub enum FlagValue {
    Topic,
    Group,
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
    let kind = match Flags::parse(tool.flags, earlier) {
        _ if is_producer => ConfigKind::Producer,
        _ if tool.name == console_consumer::TOOL.name => ConfigKind::Consumer,
        _ if tool.name == super::topics::TOOL.name => ConfigKind::Topic,
        flags => entity_kind(&flags.unwrap_or_default()),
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
        ("--entity-type", _) => FlagValue::OneOf(&["topics", "brokers", "groups"]),
        ("--election-type", _) => FlagValue::OneOf(&["preferred", "unclean"]),
        ("--time", _) => FlagValue::OneOf(&["earliest", "latest", "max-timestamp"]),
        ("--offset", _) => FlagValue::OneOf(&["earliest", "latest"]),
        _ => FlagValue::Other,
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
