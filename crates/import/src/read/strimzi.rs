//! Strimzi's `Kafka`, `KafkaNodePool` and `KafkaTopic`.

use std::rc::Rc;

use highwater_engine::ids::NodeId;
use highwater_syntax::limits as script_limits;

use super::yaml::Yaml;
use crate::inventory::{Inventory, Node, Setting, Settings, Topic};
use crate::limits;
use crate::report::{Place, Report, Stop};

const ZONES: [&str; 3] = ["zone-a", "zone-b", "zone-c"];

struct Pool<'a> {
    at: Place,
    name: &'a str,
    roles: Vec<&'a str>,
    size: usize,
    /// The first of its nodes' ids, where they are stated.
    ids: Vec<NodeId>,
    /// Those that its pods may run in, where that is stated.
    zones: Vec<&'a str>,
}

fn kind(resource: &Yaml) -> &str {
    resource.text_at(&["kind"]).unwrap_or("")
}

fn name(resource: &Yaml) -> &str {
    resource.text_at(&["metadata", "name"]).unwrap_or("")
}

fn cluster_of(resource: &Yaml) -> Option<&str> {
    match kind(resource) {
        "Kafka" => Some(name(resource)),
        _ => resource.text_at(&["metadata", "labels", "strimzi.io/cluster"]),
    }
}

pub(super) fn read(
    documents: &[Rc<Yaml>],
    inventory: &mut Inventory,
    report: &mut Report,
) -> Result<(), Stop> {
    // `kubectl get -o yaml` wraps what it finds in a List.
    let resources = documents
        .iter()
        .flat_map(|it| it.get("items").map_or(std::slice::from_ref(it), Yaml::items));
    let resources: Vec<&Yaml> = resources.map(|resource| &**resource).collect();
    let kafka = resources.iter().copied().find(|resource| kind(resource) == "Kafka");
    let cluster = kafka
        .or(resources.iter().copied().find(|it| kind(it) == "KafkaNodePool"))
        .and_then(cluster_of);
    let mut pools = Vec::new();
    for &resource in &resources {
        let (at, subject) = (resource.at, format!("{} {}", kind(resource), name(resource)));
        if cluster.zip(cluster_of(resource)).is_some_and(|(ours, its)| ours != its) {
            let message = t!(
                "This belongs to another cluster than {0}, so it is left out.",
                cluster.unwrap_or("")
            );
            report.suspect(at, &subject, message);
            continue;
        }
        match kind(resource) {
            "Kafka" => {
                inventory.add_shared(settings(resource.path(&["spec", "kafka", "config"])))?
            }
            "KafkaNodePool" => pools.extend(pool(resource, report)),
            "KafkaTopic" => inventory.add_topic(topic(resource, report))?,
            _ => report.no_effect(
                at,
                &subject,
                t!("Only Kafka, KafkaNodePool and KafkaTopic resources are read."),
            ),
        }
    }
    if let Some(kafka) = kafka {
        if let Some(zookeeper) = kafka.path(&["spec", "zookeeper"]) {
            report.suspect(
                zookeeper.at,
                "zookeeper",
                t!("Kafka 4 has no ZooKeeper. KRaft controllers stand in for it here."),
            );
        }
        if pools.is_empty() {
            pools.extend(pool_within(kafka, report));
        }
    }
    let rack = kafka.and_then(|kafka| kafka.path(&["spec", "kafka", "rack"]));
    let is_unplaced = |pool: &Pool| pool.roles.contains(&"broker") && pool.zones.len() != 1;
    if let Some(rack) = rack.filter(|_| pools.iter().any(is_unplaced)) {
        inventory.has_guessed_racks = true;
        report.suspect(
            rack.at,
            "rack",
            t!("Kubernetes decides each broker's zone. They are spread over three here."),
        );
    }
    add_nodes(pools, rack.is_some(), inventory, report)
}

fn settings(config: Option<&Yaml>) -> Settings {
    let entries = config.map_or(&[][..], Yaml::entries).iter();
    Settings(
        entries
            .filter_map(|(key, value)| {
                Some(Setting::new(key.at, key.text()?, &value.texts().join(",")))
            })
            .collect(),
    )
}

fn count(resource: &Yaml, path: &[&str], report: &mut Report) -> Option<i32> {
    let yaml = resource.path(path)?;
    let count = yaml.text().and_then(|text| text.parse::<u64>().ok());
    if count.is_none() {
        report.refused(yaml.at, &path.join("."), t!("This must be a whole number."));
    }
    count.map(|count| count.min(i32::MAX as u64) as i32)
}

fn topic(resource: &Yaml, report: &mut Report) -> Topic {
    Topic {
        at: resource.at,
        name: resource.text_at(&["spec", "topicName"]).unwrap_or(name(resource)).into(),
        partition_count: count(resource, &["spec", "partitions"], report),
        replication_factor: count(resource, &["spec", "replicas"], report),
        settings: settings(resource.path(&["spec", "config"])),
        ..Topic::default()
    }
}

fn pool<'a>(resource: &'a Yaml, report: &mut Report) -> Option<Pool<'a>> {
    let roles = resource.path(&["spec", "roles"]).map(Yaml::texts).unwrap_or_default();
    let has_roles =
        !roles.is_empty() && roles.iter().all(|role| ["broker", "controller"].contains(role));
    let Some(size) = count(resource, &["spec", "replicas"], report).filter(|_| has_roles) else {
        let message = t!("A node pool needs replicas, and roles that are broker or controller.");
        report.refused(resource.at, name(resource), message);
        return None;
    };
    let running = resource.path(&["status", "nodeIds"]).map(Yaml::texts);
    let planned =
        resource.text_at(&["metadata", "annotations", "strimzi.io/next-node-ids"]).unwrap_or("");
    // Such as `[3, 10-20]`.
    let range = |item: &str| {
        let item = item.trim_matches(['[', ']', ' ']);
        let (first, last) = item.split_once('-').unwrap_or((item, item));
        Some((first.parse().ok()?..=last.parse().ok()?).map(NodeId))
    };
    let ids =
        running.unwrap_or(planned.split(',').collect()).into_iter().filter_map(range).flatten();
    let ids = ids.take((size as usize).min(script_limits::BROKERS.max as usize)).collect();
    let zones = required_zones(resource).unwrap_or_default();
    Some(Pool { at: resource.at, name: name(resource), roles, size: size as usize, ids, zones })
}

/// The zones that a pool's node affinity allows.
fn required_zones(pool: &Yaml) -> Option<Vec<&str>> {
    let affinity = pool.path(&["spec", "template", "pod", "affinity", "nodeAffinity"])?;
    let terms = ["requiredDuringSchedulingIgnoredDuringExecution", "nodeSelectorTerms"];
    // A pod may match any one of several terms.
    let [term] = affinity.path(&terms)?.items() else { return None };
    let rule = term.get("matchExpressions")?.items().iter().find(|rule| {
        rule.text_at(&["key"]).is_some_and(|key| key.ends_with("zone"))
            && rule.text_at(&["operator"]) == Some("In")
    })?;
    Some(rule.get("values")?.texts())
}

/// Before node pools, the `Kafka` resource gave the number of brokers.
fn pool_within<'a>(kafka: &'a Yaml, report: &mut Report) -> Option<Pool<'a>> {
    let Some(size) = count(kafka, &["spec", "kafka", "replicas"], report) else {
        report
            .suspect(
                kafka.at,
                name(kafka),
                t!("No KafkaNodePool says how many nodes this cluster has."),
            )
            .fix(t!("Import its node pools with it."));
        return None;
    };
    Some(Pool {
        at: kafka.at,
        name: name(kafka),
        roles: vec!["broker"],
        size: size as usize,
        ids: Vec::new(),
        zones: Vec::new(),
    })
}

fn add_nodes(
    mut pools: Vec<Pool>,
    has_racks: bool,
    inventory: &mut Inventory,
    report: &mut Report,
) -> Result<(), Stop> {
    pools.sort_by_key(|pool| pool.name);
    let stated: std::collections::HashSet<_> =
        pools.iter().flat_map(|pool| pool.ids.clone()).collect();
    let (mut free, mut any_zone) =
        ((0..).map(NodeId).filter(|id| !stated.contains(id)), ZONES.iter().cycle());
    for Pool { at, name, roles, size, mut ids, zones } in pools {
        let is_broker = roles.contains(&"broker");
        limits::check(
            if is_broker { script_limits::BROKERS } else { script_limits::CONTROLLERS },
            size,
            Some(at),
        )?;
        ids.extend(free.by_ref().take(size - ids.len()));
        for (index, id) in ids.iter().enumerate() {
            let mut implied = vec![
                Setting::new(at, "process.roles", &roles.join(",")),
                Setting::new(at, "node.id", &id.to_string()),
            ];
            let zone = match zones.len() {
                _ if !has_racks => None,
                1 => Some(zones[0]),
                _ if !is_broker => None,
                0 => any_zone.next().copied(),
                count => Some(zones[index % count]),
            };
            implied.extend(zone.map(|zone| Setting::new(at, "broker.rack", zone)));
            inventory.add_node(Node {
                at,
                settings: Settings::default(),
                implied: Settings(implied),
                is_complete: false,
                is_listed: true,
            })?;
        }
        report.applied(at, name, t!("Nodes: {0}. Roles: {1}.", size, roles.join(", ")));
    }
    Ok(())
}
