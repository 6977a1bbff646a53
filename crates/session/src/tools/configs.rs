//! `kafka-configs.sh`, for topics, groups, brokers and the cluster's defaults. The quotas of users
//! and client ids are in `quotas.rs`.

use highwater_engine::collections::SortedSet;
use highwater_engine::config::{ConfigKind, Configs};
use highwater_engine::ids::Text;
use highwater_engine::metadata::ConfigResource;
use highwater_engine::protocol::{AdminRequest, ConfigOp};

use super::flags::Accepted::*;
use super::groups::Family;
use super::quotas::{self, Selection};
use super::{Console, EarlyReturn, Exception, Flags, Outcome, Tool};
use crate::RefusalReason;
use crate::config_entries::{ConfigEntry, Synonym, config_entries};

pub(super) static TOOL: Tool = Tool {
    name: "kafka-configs",
    flags: &[
        Switch("--describe"),
        Switch("--alter"),
        Switch("--all"),
        Valued("--entity-type"),
        Valued("--entity-name"),
        Switch("--entity-default"),
        Valued("--topic"),
        Valued("--broker"),
        Switch("--broker-defaults"),
        Valued("--add-config"),
        Valued("--delete-config"),
        Valued("--bootstrap-controller"),
        Valued("--group"),
        NotModelled("--add-config-file"),
        Valued("--client"),
        Switch("--client-defaults"),
        Valued("--user"),
        Switch("--user-defaults"),
        NotModelled("--ip"),
        NotModelled("--ip-defaults"),
        NotModelled("--broker-logger"),
        NotModelled("--client-metrics"),
    ],
    run,
    report,
};

/// Each flag that chooses an entity by itself, and that entity's type.
const SPECIFIC_FLAGS: [(&str, &str); 8] = [
    ("topic", "topics"),
    ("client", "clients"),
    ("user", "users"),
    ("broker", "brokers"),
    ("group", "groups"),
    ("client-defaults", "clients"),
    ("user-defaults", "users"),
    ("broker-defaults", "brokers"),
];
const ENTITY_TYPES: [&str; 8] =
    ["topics", "clients", "users", "brokers", "ips", "client-metrics", "groups", "broker-loggers"];
const NAME_OR_DEFAULT_NEEDED: &str = "An entity-name or default entity must be specified with \
    --alter of users, clients, brokers or ips";

fn report(console: &mut Console, flags: &Flags, exception: &Exception) {
    let args = flags.args.join(" ");
    console.print(&format!("Error while executing config command with args '{args}'"));
    console.print(&exception.trace());
}

fn run(console: &mut Console, flags: &Flags) -> Outcome {
    let action = flags.action(&["describe", "alter"], ", ")?;
    flags.forbid(&["describe"], "add-config")?;
    flags.forbid(&["describe"], "delete-config")?;
    let types = entity_types(flags)?;
    if let Some(selection) = Selection::of(flags, &types) {
        return match action {
            "describe" => quotas::describe(console, &selection),
            _ if !selection.has_names() => Err(EarlyReturn::exit(NAME_OR_DEFAULT_NEEDED)),
            _ => {
                let (added, deleted) = changes(flags)?;
                quotas::alter(console, &selection, &added, &deleted)
            }
        };
    }
    let (kind, resource) = entity(flags, &types)?;
    if action == "describe" && kind != ConfigKind::Server && flags.has("entity-default") {
        let entities = flags.value("entity-type").unwrap_or("");
        return Err(EarlyReturn::Exit(format!(
            "--entity-default must not be specified with --describe of {entities}"
        )));
    }
    match (action, resource) {
        ("describe", resource) => describe(console, kind, resource, flags.has("all")),
        (_, Some(resource)) => alter(console, flags, kind, resource),
        _ if kind != ConfigKind::Server => {
            let entities = if kind == ConfigKind::Topic { "topics" } else { "groups" };
            Err(EarlyReturn::Exit(format!(
                "An entity name must be specified with --alter of {entities}"
            )))
        }
        _ => Err(EarlyReturn::exit(NAME_OR_DEFAULT_NEEDED)),
    }
}

/// The types of entity that the flags choose: one, or else users and clients.
fn entity_types<'a>(flags: &Flags<'a>) -> Outcome<Vec<&'a str>> {
    let specific = SPECIFIC_FLAGS.iter().filter(|(flag, _)| flags.has(flag));
    let is_mixed = specific.clone().next().is_some()
        && !flags.among(&["entity-type", "entity-name", "entity-default"]).is_empty();
    let types: Vec<_> = flags.values("entity-type").chain(specific.map(|it| it.1)).collect();
    let repeats = (0..types.len()).filter(|&at| types[..at].contains(&types[at]));
    let repeats: Vec<_> = repeats.map(|at| types[at]).collect();
    let unknown = types.iter().find(|it| !ENTITY_TYPES.contains(it));
    Err(EarlyReturn::Exit(match (&types[..], unknown) {
        _ if !repeats.is_empty() => {
            format!("Duplicate entity type(s) specified: {}", repeats.join(","))
        }
        (_, Some(other)) => format!(
            "Invalid entity type {other}, the entity type must be one of {} with a \
             --bootstrap-server or --bootstrap-controller argument",
            ENTITY_TYPES.join(", ")
        ),
        ([], _) => "At least one entity type must be specified".into(),
        ([_] | ["users", "clients"] | ["clients", "users"], _) if is_mixed => {
            "--entity-{type,name,default} should not be used in conjunction with specific entity flags".into()
        }
        ([_] | ["users", "clients"] | ["clients", "users"], _) => return Ok(types),
        _ => "Only 'users' and 'clients' entity types may be specified together".into(),
    }))
}

/// The kind of entity that the flags choose, and which one. With no resource, they choose every one
/// of that kind.
fn entity(flags: &Flags, types: &[&str]) -> Outcome<(ConfigKind, Option<ConfigResource>)> {
    let name =
        flags.values("entity-name").next().or(flags.value("topic")).or(flags.value("broker"));
    let name = name.or(flags.value("group"));
    match types[0] {
        "topics" => Ok((ConfigKind::Topic, name.map(|name| ConfigResource::Topic(name.into())))),
        "groups" => Ok((ConfigKind::Group, name.map(|name| ConfigResource::Group(name.into())))),
        "brokers" => {
            let is_default = flags.has("entity-default") || flags.has("broker-defaults");
            let broker = name.map(|name| name.parse().map(ConfigResource::Broker).map_err(|_| {
                EarlyReturn::Exit(format!("The entity name for brokers must be a valid integer broker id, but it is: {name}"))
            }));
            Ok((
                ConfigKind::Server,
                broker.transpose()?.or(is_default.then_some(ConfigResource::Cluster)),
            ))
        }
        other => Err(RefusalReason::NotModelled(format!("--entity-type {other}")).into()),
    }
}

/// The configs that `--alter` is to add, and the names of those that it is to delete.
fn changes<'a>(flags: &Flags<'a>) -> Outcome<(Configs, Vec<&'a str>)> {
    let added = flags.value("add-config").map(parse_additions).transpose()?.unwrap_or_default();
    let deleted = flags.values("delete-config").flat_map(|names| names.split(','));
    let deleted: Vec<_> = deleted.map(str::trim).collect();
    if added.is_empty() && deleted.is_empty() {
        return Err(EarlyReturn::exit(
            "At least one of --add-config, --add-config-file, or --delete-config must be specified \
             with --alter",
        ));
    }
    Ok((added, deleted))
}

fn alter(
    console: &mut Console,
    flags: &Flags,
    kind: ConfigKind,
    resource: ConfigResource,
) -> Outcome {
    let (added, deleted) = changes(flags)?;
    let mut changes: Vec<(Text, ConfigOp)> =
        deleted.into_iter().map(|name| (name.into(), ConfigOp::Delete)).collect();
    changes.extend(added.iter().map(|(name, value)| (name.into(), ConfigOp::Set(value.into()))));
    console.warn_about(kind, &added);
    let done = match entity_name(&resource) {
        Some(name) => format!("Completed updating config for {name}."),
        None => "Completed updating default config for brokers in the cluster.".into(),
    };
    console.admin(AdminRequest::IncrementalAlterConfigs { resource, changes })?;
    console.print(&done);
    Ok(())
}

/// Reads `a=1,b=[x,y]`.
fn parse_additions(text: &str) -> Outcome<Configs> {
    let mut in_brackets = false;
    let ends_pair = |c| {
        in_brackets = c == '[' || in_brackets && c != ']';
        c == ',' && !in_brackets
    };
    let mut configs = Configs::new();
    for pair in text.split(ends_pair).filter(|pair| !pair.is_empty()) {
        let is_one_value =
            |(_, value): &(&str, &str)| !value.rsplit(']').next().unwrap_or("").contains('=');
        let (name, value) = pair.split_once('=').filter(is_one_value).ok_or_else(|| {
            EarlyReturn::exit(
                "requirement failed: Invalid entity config: all configs to be added must be in the \
             format \"key=val\" or  \"key=[val1,val2]\" to group values which contain commas.",
            )
        })?;
        let name = name.trim();
        if !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"$._-".contains(&byte)) {
            return Err(EarlyReturn::Exit(format!(
                "Invalid character found for config key: {name}"
            )));
        }
        configs.set(name, value.trim_matches(['[', ']', ' ']));
    }
    Ok(configs)
}

fn entity_name(resource: &ConfigResource) -> Option<String> {
    match resource {
        ConfigResource::Topic(name) => Some(format!("topic {name}")),
        ConfigResource::Broker(id) => Some(format!("broker {id}")),
        ConfigResource::Group(name) => Some(format!("group {name}")),
        ConfigResource::Cluster => None,
    }
}

fn describe(
    console: &mut Console,
    kind: ConfigKind,
    only: Option<ConfigResource>,
    all: bool,
) -> Outcome {
    let metadata = console.metadata()?;
    let mut resources: Vec<_> = if kind == ConfigKind::Topic {
        metadata.topics.iter().map(|(name, _)| ConfigResource::Topic(name.clone())).collect()
    } else if kind == ConfigKind::Group {
        let mut groups = console.list_groups(Family::Consumer)?;
        groups.extend(console.list_groups(Family::Share)?);
        let running = groups.iter().map(|group| ConfigResource::Group(group.id.clone()));
        let configured = console.world.metadata().configs.keys().cloned();
        let configured = configured.filter(|it| matches!(it, ConfigResource::Group(_)));
        running.chain(configured).collect::<SortedSet<_>>().to_vec()
    } else {
        let brokers = metadata.brokers.iter().map(|(id, _)| ConfigResource::Broker(*id));
        brokers.chain([ConfigResource::Cluster]).collect()
    };
    if let Some(only) = only {
        if !all && !resources.contains(&only) {
            let name = entity_name(&only).unwrap_or_default().replacen(' ', " '", 1);
            return Err(EarlyReturn::Exit(format!(
                "The {name}' doesn't exist and doesn't have dynamic config."
            )));
        }
        resources = vec![only];
    }
    for (resource, layers) in resources.iter().zip(console.configs(&resources)?) {
        let name = entity_name(resource);
        console.print(&match &name {
            Some(name) => {
                format!("{} configs for {name} are:", if all { "All" } else { "Dynamic" })
            }
            None => "Default configs for brokers in the cluster are:".into(),
        });
        let is_shown = |entry: &ConfigEntry| all || layers.own.get(&entry.name).is_some();
        for entry in config_entries(resource, layers).into_iter().filter(is_shown) {
            let synonyms: Vec<_> = entry.synonyms.iter().map(synonym_text).collect();
            console.print(&format!(
                "  {}={} sensitive={} synonyms={{{}}}",
                entry.name,
                entry.value.as_deref().unwrap_or("null"),
                entry.is_sensitive,
                synonyms.join(", ")
            ));
        }
    }
    Ok(())
}

fn synonym_text(Synonym { source, name, value }: &Synonym) -> String {
    format!("{}:{name}={}", source.name(), value.as_deref().unwrap_or("null"))
}
