//! Tells a command line that only reports from one that changes the cluster.

use super::{Flags, Tool};

/// The flags through which the console consumer can join, and commit for, a group that exists.
const GROUP_FLAGS: &[&str] =
    &["group", "command-property", "consumer-property", "command-config", "consumer.config"];

/// Whether the tool leaves the cluster as it is, however its flags are spelt or abbreviated.
pub fn is_read_only(name: &str, args: &[String]) -> bool {
    let flags = Tool::named(name).and_then(|tool| Flags::parse(tool.flags, args));
    let Ok(flags) = flags else { return false };
    let lacks = |names: &[&'static str]| flags.among(names).is_empty();
    let is_one_of = |names: &[&str]| flags.subcommand.is_some_and(|it| names.contains(&it));
    match name {
        _ if args.is_empty() || flags.has("help") || flags.has("version") => true,
        "kafka-get-offsets" | "kafka-log-dirs" => true,
        "kafka-topics" | "kafka-configs" => lacks(&["create", "alter", "delete"]),
        // Without --execute, a reset is only shown.
        "kafka-consumer-groups" | "kafka-share-groups" => {
            lacks(&["delete", "delete-offsets", "execute"])
        }
        // --verify also removes the throttles of a reassignment that has ended.
        "kafka-reassign-partitions" => {
            lacks(&["execute", "cancel"]) && (lacks(&["verify"]) || flags.has("preserve-throttles"))
        }
        "kafka-metadata-quorum" | "kafka-features" => {
            is_one_of(&["describe", "version-mapping"]) || flags.has("dry-run")
        }
        "kafka-transactions" => {
            is_one_of(&["list", "describe", "describe-producers", "find-hanging"])
        }
        "kafka-cluster" => is_one_of(&["cluster-id"]),
        "kafka-console-consumer" => lacks(GROUP_FLAGS),
        _ => false,
    }
}

pub(crate) fn deletes_topic(name: &str, args: &[String]) -> bool {
    let flags = Tool::named(name).and_then(|tool| Flags::parse(tool.flags, args));
    name == "kafka-topics" && flags.is_ok_and(|flags| flags.has("delete"))
}
