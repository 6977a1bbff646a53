//! Docker Compose: the services that are Kafka servers, and the commands that create topics.

use std::collections::HashSet;

use highwater_syntax::{Shell, quote};

use super::commands;
use super::environment::{self, Variable};
use super::interpolation::expand;
use super::yaml::Yaml;
use crate::inventory::{Inventory, Node, Setting, Settings};
use crate::limits;
use crate::report::{Place, Report, Stop};

/// What apache/kafka starts with when it is given no config at all.
const APACHE_DEFAULTS: [(&str, &str); 4] = [
    ("process.roles", "broker,controller"),
    ("node.id", "1"),
    ("controller.quorum.voters", "1@localhost:9093"),
    ("offsets.topic.replication.factor", "1"),
];

pub(super) fn read(
    document: &Yaml,
    inventory: &mut Inventory,
    report: &mut Report,
) -> Result<(), Stop> {
    if document.get("environment").is_some() {
        return read_service(document.at, "kafka", &[document], inventory, report);
    }
    // The first Compose format, and a few services copied alone, have no `services:`.
    let services = document.get("services").unwrap_or(document);
    limits::check(limits::SERVICES, services.entries().len(), Some(services.at))?;
    let is_service = |service: &Yaml| {
        ["image", "build", "environment", "extends"].iter().any(|it| service.get(it).is_some())
    };
    for (key, service) in services.entries() {
        let name = key.text().unwrap_or("");
        if is_service(service) && !name.starts_with("x-") {
            read_service(key.at, name, &lineage(service, services, report)?, inventory, report)?;
        }
    }
    Ok(())
}

/// The service, and then those that it extends.
fn lineage<'a>(
    service: &'a Yaml,
    services: &'a Yaml,
    report: &mut Report,
) -> Result<Vec<&'a Yaml>, Stop> {
    let mut lineage = vec![service];
    while let Some(extends) = lineage[lineage.len() - 1].get("extends") {
        limits::check(limits::NESTING, lineage.len(), Some(extends.at))?;
        let name = extends
            .text()
            .or(extends.text_at(&["service"]))
            .filter(|_| extends.get("file").is_none());
        let Some(base) = name.and_then(|name| services.get(name)) else {
            report
                .suspect(extends.at, "extends", t!("The service that this one extends is not in this file, so its settings are missing."))
                .fix(t!("Import the output of docker compose config instead."));
            break;
        };
        lineage.push(base);
    }
    Ok(lineage)
}

fn read_service(
    at: Place,
    name: &str,
    lineage: &[&Yaml],
    inventory: &mut Inventory,
    report: &mut Report,
) -> Result<(), Stop> {
    let field = |key| lineage.iter().find_map(|service| service.get(key));
    let variables = variables(lineage, inventory)?;
    let image = field("image").and_then(Yaml::text).unwrap_or("");
    let image = image.split(':').next().unwrap_or("");
    let script = field("command").into_iter().chain(field("entrypoint"));
    let script: Vec<_> =
        script.filter(|it| it.texts().iter().any(|text| text.contains("kafka-"))).collect();
    let mounts_config =
        field("volumes").is_some_and(|it| it.texts().iter().any(|it| it.contains(".properties")));
    let has_more = mounts_config
        || field("env_file").is_some()
        || lineage[lineage.len() - 1].get("extends").is_some();

    if environment::is_server(&variables) {
        let mut node = environment::node(at, &variables, inventory, report)?;
        if has_more {
            node.is_complete = false;
            report
                .unread(at, name, t!("Some of this server's settings are in another file, so it is not checked as a whole."))
                .fix(t!("Import the output of docker compose config, or the mounted file, instead."));
        } else {
            report.applied(at, name, t!("A Kafka server."));
        }
        inventory.add_node(node)?;
    } else if image.contains("apache/kafka")
        && script.is_empty()
        && !has_more
        && variables.iter().all(|it| !it.name.starts_with("KAFKA_"))
    {
        let settings =
            Settings(APACHE_DEFAULTS.map(|(name, value)| Setting::new(at, name, value)).into());
        report.applied(at, name, t!("A Kafka server with its image's own settings."));
        inventory.add_node(Node {
            at,
            settings,
            implied: Settings::default(),
            is_complete: false,
            is_listed: true,
        })?;
    } else if script.is_empty() {
        report.no_effect(
            at,
            name,
            t!("This service does not set a Kafka server's id or listeners, so it is left out."),
        );
    }
    for script in script {
        let is_words = script.texts().iter().all(|word| !word.contains(' '));
        let text =
            expand(&script.texts().join(if is_words { " " } else { "\n" }), script.at, inventory)?;
        // `$$NAME` is left for the container's shell, which has the service's environment.
        let mut shell = Shell::default();
        let used: HashSet<_> = text
            .split('$')
            .skip(1)
            .filter_map(|after| {
                after
                    .trim_start_matches('{')
                    .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                    .next()
            })
            .collect();
        for Variable { at, name, value } in variables.iter().filter(|it| used.contains(&*it.name)) {
            inventory.admit_shell_line(*at)?;
            if !value.contains("${") {
                _ = shell.parse(&format!("{name}={}", quote(value)));
            }
        }
        for command in commands::within_script(&text) {
            commands::read(script.at, command, &mut shell, inventory, report)?;
        }
    }
    Ok(())
}

/// In map form or list form. A service's own override those that it extends.
fn variables(lineage: &[&Yaml], inventory: &mut Inventory) -> Result<Vec<Variable>, Stop> {
    let (mut variables, mut overridden) = (Vec::new(), HashSet::new());
    for environment in lineage.iter().filter_map(|service| service.get("environment")) {
        let in_map = environment
            .entries()
            .iter()
            .filter_map(|(key, value)| Some((key.at, key.text()?, value.text())));
        let in_list = environment.items().iter().filter_map(|item| {
            let pair = item.text()?.split_once('=');
            Some((item.at, pair.map_or(item.text()?, |it| it.0), pair.map(|it| it.1)))
        });
        let own: Vec<_> = in_map.chain(in_list).collect();
        limits::check(limits::SETTINGS, overridden.len() + own.len(), Some(environment.at))?;
        let is_name = |name: &str| {
            name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
        };
        for &(at, name, value) in
            own.iter().filter(|it| !overridden.contains(it.1) && is_name(it.1))
        {
            // A name alone passes the shell's value on, if there is one.
            let value = match value {
                Some(value) => expand(value, at, inventory)?,
                None => expand(&format!("${name}"), at, inventory)?,
            };
            inventory.expanded_bytes += name.len() + value.len();
            limits::check(limits::EXPANDED_BYTES, inventory.expanded_bytes, Some(at))?;
            variables.push(Variable { at, name: name.into(), value });
        }
        overridden.extend(own.iter().map(|it| it.1));
    }
    Ok(variables)
}
