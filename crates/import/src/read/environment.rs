//! A container's `KAFKA_…` variables, as the Apache, Confluent, Bitnami and wurstmeister images
//! turn them into configs.

use highwater_engine::config::{ConfigKind, is_credential, is_known};

use super::Line;
use crate::inventory::{Inventory, Node, Setting, Settings, Topic};
use crate::report::{Place, Report, Stop};

const BITNAMI: &str = "KAFKA_CFG_";
/// A service with one of these is a Kafka server, and not a tool that connects to one.
const IDENTITY: [&str; 5] =
    ["process.roles", "node.id", "broker.id", "listeners", "advertised.listeners"];
/// How the names of variables begin that are for an image's scripts or the JVM, not for Kafka.
const FOR_THE_IMAGE: &[&str] = &[
    "heap.",
    "jmx.",
    "jvm.",
    "gc.",
    "log4j.",
    "tools.",
    "opts",
    "version",
    "kraft.",
    "enable.kraft",
    "create.topics",
    "cluster.id",
];

pub(super) struct Variable {
    pub at: Place,
    pub name: String,
    pub value: String,
}

/// `NAME=VALUE` in capitals, after any prompt or `export`; or a line of a Compose environment.
pub(super) fn assignment(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start_matches([' ', '\t', '$', '-', '"', '\'']);
    let text = text.strip_prefix("export ").unwrap_or(text).trim_start();
    let length = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')?;
    let (name, rest) = text.split_at(length);
    let in_map = rest.strip_prefix(": ").filter(|_| name.starts_with("KAFKA_"));
    let value = rest.strip_prefix('=').or(in_map)?.split(" #").next()?;
    let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic());
    is_name.then_some((name, value.trim().trim_matches(['"', '\''])))
}

pub(super) fn assignments<'a>(lines: &'a [Line]) -> impl Iterator<Item = Variable> + 'a {
    lines.iter().flat_map(|line| {
        let is_command = line.text.contains("-e ") || line.text.contains("--env");
        let pieces =
            line.text.trim_end_matches('\\').split(move |c: char| is_command && c.is_whitespace());
        let pairs = pieces.map(|piece| piece.trim_start_matches("--env=")).filter_map(assignment);
        pairs.map(|(name, value)| Variable { at: line.at, name: name.into(), value: value.into() })
    })
}

/// Variables outside any Compose file. Returns whether they are a server's.
pub(super) fn read_loose(
    lines: &[Line],
    inventory: &mut Inventory,
    report: &mut Report,
) -> Result<bool, Stop> {
    let variables: Vec<_> = assignments(lines).collect();
    let is_node = is_server(&variables);
    if is_node {
        let node = node(lines[0].at, &variables, inventory, report)?;
        inventory.add_node(Node { is_listed: false, ..node })?;
    }
    Ok(is_node)
}

/// One underscore is a dot, two are an underscore, and three are a dash.
fn config_name(variable: &str) -> Option<String> {
    let name = variable.strip_prefix(BITNAMI).or(variable.strip_prefix("KAFKA_"))?;
    Some(name.to_ascii_lowercase().replace('_', ".").replace("...", "-").replace("..", "_"))
}

pub(super) fn is_server(variables: &[Variable]) -> bool {
    // Containers that only run Kafka's tools set these to `ignored` to get past the image's checks.
    let given = variables.iter().filter(|variable| variable.value != "ignored");
    let names: Vec<_> = given.filter_map(|variable| config_name(&variable.name)).collect();
    let has = |name: &&str| names.iter().any(|given| given == name);
    let is_bitnami = variables.iter().any(|variable| variable.name.starts_with(BITNAMI));
    IDENTITY.iter().any(has)
        || has(&"zookeeper.connect") && (is_bitnami || has(&"advertised.host.name"))
}

pub(super) fn node(
    at: Place,
    variables: &[Variable],
    inventory: &mut Inventory,
    report: &mut Report,
) -> Result<Node, Stop> {
    let is_bitnami = variables.iter().any(|variable| variable.name.starts_with(BITNAMI));
    let mut settings = Settings::default();
    for Variable { at, name: variable, value } in variables {
        let name = config_name(variable).filter(|name| {
            let is_for_image = FOR_THE_IMAGE.iter().any(|start| name.starts_with(start));
            is_known(ConfigKind::Server, name)
                || variable.starts_with(BITNAMI)
                || !is_bitnami && !is_for_image
        });
        match name {
            Some(name) => settings.0.push(Setting::new(*at, &name, value)),
            None if variable == "KAFKA_CREATE_TOPICS" => create_topics(*at, value, inventory)?,
            None if is_credential(&variable.replace('_', ".")) => {
                report.no_effect(*at, variable, t!("A secret. It is left out."));
            }
            None => report.no_effect(
                *at,
                variable,
                t!("This is for the container, not a config of Kafka's."),
            ),
        }
    }
    let mut implied = Settings::default();
    let mut imply = |name, value: &str| implied.0.push(Setting::new(at, name, value));
    if is_bitnami {
        imply("controller.listener.names", "CONTROLLER");
        if settings.get("offsets.topic.replication.factor").is_none() {
            report
                .suspect(None, "", t!("Bitnami's image starts from Kafka's sample server.properties, which can give the internal topics one replica. Kafka's own defaults are used here."))
                .fix(t!("Set KAFKA_CFG_OFFSETS_TOPIC_REPLICATION_FACTOR to be sure."));
        }
    } else if let Some(advertised) = settings.value("advertised.listeners") {
        // These images listen on every address of what is advertised, unless told otherwise.
        let everywhere = |listener: &str| {
            let (name, address) = listener.split_once("://").unwrap_or((listener, ""));
            format!("{name}://0.0.0.0:{}", address.rsplit(':').next().unwrap_or(""))
        };
        imply("listeners", &advertised.split(',').map(everywhere).collect::<Vec<_>>().join(","));
    }
    Ok(Node { at, settings, implied, is_complete: true, is_listed: true })
}

/// `name:partitions:replicas[:cleanup.policy],…`
fn create_topics(at: Place, list: &str, inventory: &mut Inventory) -> Result<(), Stop> {
    for item in list.split(',').map(str::trim).filter(|item| !item.is_empty()) {
        let mut fields = item.split(':');
        let name = fields.next().unwrap_or("").into();
        let mut number = || fields.next()?.parse().ok();
        let (partition_count, replication_factor) = (number(), number());
        let settings =
            Settings(fields.map(|policy| Setting::new(at, "cleanup.policy", policy)).collect());
        inventory.add_topic(Topic {
            at,
            name,
            partition_count,
            replication_factor,
            settings,
            ..Topic::default()
        })?;
    }
    Ok(())
}
