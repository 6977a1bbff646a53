//! `kafka-topics.sh`

use std::rc::Rc;

use highwater_engine::config::{self, ConfigKind, Configs};
use highwater_engine::errors::ErrorCode;
use highwater_engine::ids::{NodeId, Text, is_internal_topic};
use highwater_engine::metadata::TopicImage;
use highwater_engine::protocol::{AdminRequest, MetadataResponse, NewTopic};
use highwater_syntax::limits;

use super::flags::Accepted::*;
use super::pattern::Pattern;
use super::{Console, EarlyReturn, Exception, Flags, Outcome, Tool, topics_describe};
use crate::RefusalReason;
use crate::partition_limit::{check_partition_limit, reserved_partitions};
use crate::uuid::uuid_text;

pub(super) static TOOL: Tool = Tool {
    name: "kafka-topics",
    flags: &[
        Switch("--list"),
        Switch("--describe"),
        Switch("--create"),
        Switch("--alter"),
        Switch("--delete"),
        Valued("--topic"),
        Valued("--topic-id"),
        Valued("--config"),
        Valued("--partitions"),
        Valued("--replication-factor"),
        Valued("--replica-assignment"),
        Switch("--if-exists"),
        Switch("--if-not-exists"),
        Switch("--exclude-internal"),
        Switch("--under-replicated-partitions"),
        Switch("--unavailable-partitions"),
        Switch("--under-min-isr-partitions"),
        Switch("--at-min-isr-partitions"),
        Switch("--topics-with-overrides"),
        Valued("--partition-size-limit-per-response"),
        Valued("--delete-config"),
    ],
    run,
    report,
};

pub(super) const FILTERS: &[&str] = &[
    "under-replicated-partitions",
    "unavailable-partitions",
    "under-min-isr-partitions",
    "at-min-isr-partitions",
];

/// Flags, and the actions that they go with.
const BELONGS_TO: &[(&[&str], &[&str])] = &[
    (&["partitions", "replica-assignment"], &["create", "alter"]),
    (&["config", "replication-factor", "if-not-exists"], &["create"]),
    (&["if-exists"], &["alter", "delete", "describe"]),
    (&["exclude-internal"], &["list", "describe"]),
    (&["topics-with-overrides"], &["describe"]),
    (FILTERS, &["describe"]),
];

fn report(console: &mut Console, _: &Flags, exception: &Exception) {
    console.print(&format!("Error while executing topic command : {}", exception.message));
    console.print(&format!("ERROR {exception}"));
}

fn run(console: &mut Console, flags: &Flags) -> Outcome {
    let action = flags.action(&["list", "describe", "create", "alter", "delete"], " or ")?;
    if flags.has("delete-config") {
        console.print(
            "delete-config option is no longer supported and deprecated since version 4.0. The \
             config will be fully removed in future releases.",
        );
    }
    if action == "alter" && flags.has("config") {
        return Err(EarlyReturn::exit(
            "Option combination \"[[bootstrap-server], [config]]\" can't be used with option \
             \"[alter]\" (To alter topic configurations, the kafka-configs tool can be used.)",
        ));
    }
    for (names, actions) in BELONGS_TO {
        if !actions.contains(&action) {
            flags.forbid(names, action)?;
        }
    }
    flags.forbid(FILTERS, "topics-with-overrides")?;
    if action == "describe"
        && flags.has("if-exists")
        && flags.among(&["topic", "topic-id"]).is_empty()
    {
        return Err(EarlyReturn::exit("--topic or --topic-id is required to describe a topic"));
    }
    if !matches!(action, "list" | "describe") {
        flags.required("topic")?;
    }
    if action == "create" {
        return create(console, flags);
    }
    if action == "alter" {
        flags.required("partitions")?;
    }
    let pattern = flags.value("topic").map(Pattern::of_topics).transpose()?;
    let count = flags.number("partitions")?;
    check_partition_limit(0, count.unwrap_or(0))?;
    let metadata = console.metadata()?;
    let topics = select(metadata, flags, pattern.as_ref());
    if action == "list" {
        console.print(&topics.iter().map(|(name, _)| &***name).collect::<Vec<_>>().join("\n"));
        return Ok(());
    }
    if topics.is_empty() && !flags.has("if-exists") {
        let by_id = flags.value("topic-id").map(|id| ("TopicId", id));
        let by_name = flags.value("topic").filter(|it| !it.is_empty()).map(|name| ("Topic", name));
        if let Some((what, name)) = by_id.or(by_name) {
            return Err(Exception::illegal_argument(format!(
                "{what} '{name}' does not exist as expected"
            ))
            .into());
        }
    }
    match (action, count) {
        ("describe", _) => topics_describe::describe(console, flags, metadata, &topics),
        (_, Some(count)) => {
            let held = select(metadata, &Flags::default(), None);
            let size = |(_, topic): &Selected| topic.partitions.len();
            let added = topics.iter().map(|it| (count.max(0) as usize).saturating_sub(size(it)));
            let reserved = reserved_partitions(console.world, None);
            check_partition_limit(held.iter().map(size).chain(added).sum::<usize>() + reserved, 0)?;
            alter(console, flags, &topics, count)
        }
        _ => {
            let delete = |(name, _): &Selected| AdminRequest::DeleteTopic((*name).clone());
            console.admin_all(topics.iter().map(delete).collect())
        }
    }
}

pub(super) type Selected<'a> = (&'a Text, &'a Rc<TopicImage>);

fn select<'a>(
    metadata: &'a MetadataResponse,
    flags: &Flags,
    pattern: Option<&Pattern>,
) -> Vec<Selected<'a>> {
    let is_wanted = |(name, topic): &Selected| {
        let is_named = match flags.value("topic-id") {
            Some(id) => uuid_text(topic.id) == id,
            None => pattern.is_none_or(|pattern| pattern.matches(name)),
        };
        is_named && !(flags.has("exclude-internal") && is_internal_topic(name))
    };
    let topics =
        metadata.topics.iter().filter_map(|(name, topic)| Some((name, topic.as_ref().ok()?)));
    topics.filter(is_wanted).collect()
}

fn create(console: &mut Console, flags: &Flags) -> Outcome {
    flags.forbid(&["replica-assignment"], "partitions")?;
    flags.forbid(&["replica-assignment"], "replication-factor")?;
    let illegal = |message: &str| EarlyReturn::from(Exception::illegal_argument(message.into()));
    let name = flags.required("topic")?;
    let mut topic = NewTopic {
        name: name.into(),
        partitions: flags.number("partitions")?,
        replication_factor: flags.number("replication-factor")?,
        assignment: assignment(flags)?,
        configs: Configs::new(),
    };
    let held = console.world.metadata().partitions().count()
        + reserved_partitions(console.world, Some(name));
    if console.is_first_run() {
        check_partition_limit(held, topic.partitions.unwrap_or(topic.assignment.len() as i32))?;
    }
    for pair in flags.values("config") {
        // Java's split drops the empty pieces at the end.
        let pair =
            pair.trim_end_matches(['=', ' ']).split_once('=').filter(|it| !it.1.contains('='));
        let (key, value) = pair.ok_or_else(|| {
            illegal(
                "requirement failed: Invalid topic config: all configs to be added must be in the \
             format \"key=val\".",
            )
        })?;
        topic.configs.set(key.trim(), value.trim());
    }
    console.warn_about(ConfigKind::Topic, &topic.configs);
    config::validate(ConfigKind::Topic, &topic.configs)
        .map_err(|error| Exception::from_config(&error))?;
    if name.contains(['.', '_']) {
        console.print(
            "WARNING: Due to limitations in metric names, topics with a period ('.') or underscore \
             ('_') could collide. To avoid issues it is best to use either, but not both.",
        );
    }
    if topic.replication_factor.is_some_and(|factor| !(1..=32_767).contains(&factor)) {
        return Err(illegal("The replication factor must be between 1 and 32767 inclusive"));
    }
    if topic.partitions.is_some_and(|count| count < 1) {
        return Err(illegal("The partitions must be greater than 0"));
    }
    match console.admin(AdminRequest::CreateTopic(topic)) {
        Ok(_) => console.print(&format!("Created topic {name}.")),
        Err(EarlyReturn::Thrown(exception))
            if exception.code == Some(ErrorCode::TopicAlreadyExists)
                && flags.has("if-not-exists") => {}
        Err(halt) => return Err(halt),
    }
    Ok(())
}

fn alter(console: &mut Console, flags: &Flags, topics: &[Selected], count: i32) -> Outcome {
    let assignment = assignment(flags)?;
    let grow = |(name, topic): &Selected| AdminRequest::CreatePartitions {
        topic: (*name).clone(),
        count,
        assignment: assignment.iter().skip(topic.partitions.len()).cloned().collect(),
    };
    console.admin_all(topics.iter().map(grow).collect())
}

fn assignment(flags: &Flags) -> Outcome<Vec<Vec<NodeId>>> {
    let mut partitions: Vec<Vec<NodeId>> = Vec::new();
    for listed in flags.value("replica-assignment").into_iter().flat_map(|text| text.split(',')) {
        let thrown =
            |package, class, message| EarlyReturn::from(Exception::of(package, class, message));
        let mut replicas = Vec::new();
        for word in listed.split(':').map(str::trim) {
            let id = word.parse().map_err(|_| {
                thrown(
                    "java.lang",
                    "NumberFormatException",
                    format!("For input string: \"{word}\""),
                )
            })?;
            if replicas.contains(&id) {
                return Err(Exception::of_tool(format!(
                    "Partition replica lists may not contain duplicate entries: {id}"
                ))
                .into());
            }
            replicas.push(id);
            limits::BROKERS.check(replicas.len() as u64).map_err(RefusalReason::from)?;
        }
        if partitions.first().is_some_and(|first| first.len() != replicas.len()) {
            let (index, listed) = (partitions.len(), listed.replace(':', ", "));
            let message = format!("Partition {index} has different replication factor: [{listed}]");
            return Err(thrown("org.apache.kafka.tools", "AdminOperationException", message));
        }
        partitions.push(replicas);
    }
    Ok(partitions)
}
