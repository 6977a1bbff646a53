//! `kafka-reassign-partitions.sh`

use highwater_engine::collections::{SortedMap, SortedSet};
use highwater_engine::ids::{NodeId, Text, TopicPartition};
use highwater_engine::metadata::{ConfigResource, PartitionRegistration};
use highwater_engine::protocol::{AdminRequest, AdminResponse, ConfigOp};
use highwater_wording::phrases::{id_list, partition_name};

use super::console::{Reassignments, partition_in};
use super::flags::Accepted::*;
use super::reassign_plan::{self, Plan, complaint, not_found, to_json};
use super::text::plural;
use super::{Console, EarlyReturn, Exception, Flags, Outcome, Tool};

pub(super) static TOOL: Tool = Tool {
    name: "kafka-reassign-partitions",
    flags: &[
        Switch("--generate"),
        Switch("--execute"),
        Switch("--verify"),
        Switch("--cancel"),
        Switch("--list"),
        Valued("--reassignment-json-file"),
        Valued("--topics-to-move-json-file"),
        Valued("--broker-list"),
        Switch("--disable-rack-aware"),
        Switch("--additional"),
        Valued("--throttle"),
        Switch("--preserve-throttles"),
        Valued("--timeout"),
        Valued("--bootstrap-controller"),
        NotModelled("--replica-alter-log-dirs-throttle"),
        NotModelled("--disallow-replication-factor-change"),
    ],
    run,
    report,
};

/// Flags, and the actions that they go with.
const BELONGS_TO: &[(&[&str], &[&str])] = &[
    (&["reassignment-json-file"], &["execute", "verify", "cancel"]),
    (&["topics-to-move-json-file", "broker-list", "disable-rack-aware"], &["generate"]),
    (&["additional", "throttle"], &["execute"]),
    (&["preserve-throttles"], &["verify", "cancel"]),
    (&["timeout"], &["execute", "cancel"]),
];

const THROTTLED_RATES: [&str; 2] =
    ["leader.replication.throttled.rate", "follower.replication.throttled.rate"];
const THROTTLED_REPLICAS: [&str; 2] =
    ["leader.replication.throttled.replicas", "follower.replication.throttled.replicas"];

fn report(console: &mut Console, _: &Flags, exception: &Exception) {
    console.print(&format!("Error: {}\n{}\n", exception.caught_message(), exception.trace()));
}

fn run(console: &mut Console, flags: &Flags) -> Outcome {
    let action = flags.action(&["generate", "execute", "verify", "cancel", "list"], ", ")?;
    for (names, actions) in BELONGS_TO {
        if let Some(name) = flags.among(names).first().filter(|_| !actions.contains(&action)) {
            return Err(EarlyReturn::Exit(format!(
                "Option \"[{name}]\" can't be used with action \"[{action}]\""
            )));
        }
    }
    match action {
        "generate" => return reassign_plan::generate(console, flags),
        "list" => return list(console),
        _ => {}
    }
    let plan = reassign_plan::parse(flags.required("reassignment-json-file")?)?;
    if action != "verify" {
        let target = |ids: &Vec<NodeId>| (action == "execute").then(|| ids.clone());
        let moves = plan.iter().map(|(partition, ids)| (partition.clone(), target(ids)));
        console.intend(&AdminRequest::AlterPartitionReassignments(moves.collect()));
    }
    let moving = console.reassignments()?;
    let throttles_can_go = match action {
        "execute" => return execute(console, flags, &plan, moving),
        "verify" => verify(console, &plan, moving)?,
        _ => cancel(console, &plan, moving)?,
    };
    if throttles_can_go && !flags.has("preserve-throttles") {
        clear_throttles(console, &plan)?;
    }
    Ok(())
}

fn list(console: &mut Console) -> Outcome {
    let moving = console.reassignments()?;
    console.print(match moving {
        [] => "No partition reassignments found.",
        _ => "Current partition reassignments:",
    });
    for (partition, state) in moving {
        let mut line =
            format!("{}: replicas: {}.", partition_name(partition), id_list(&state.replicas));
        for (label, ids) in [("adding", &state.adding), ("removing", &state.removing)] {
            if !ids.is_empty() {
                line += &format!(" {label}: {}.", id_list(ids));
            }
        }
        console.print(&line);
    }
    Ok(())
}

fn in_progress<'a>(
    moving: &'a Reassignments,
    partition: &TopicPartition,
) -> Option<&'a PartitionRegistration> {
    moving.iter().find(|(it, _)| it == partition).map(|(_, state)| &**state)
}

fn execute(console: &mut Console, flags: &Flags, plan: &Plan, moving: &Reassignments) -> Outcome {
    let rate = flags.parsed::<i64>("throttle")?;
    if !moving.is_empty() && !flags.has("additional") {
        return Err(EarlyReturn::exit(
            "Cannot execute because there is an existing partition assignment.  Use --additional \
             to override this and create a new partition assignment in addition to the existing \
             one. The --additional flag can also be used to change the throttle by resubmitting \
             the current reassignment.",
        ));
    }
    let metadata = console.metadata()?;
    let is_live = |id: &NodeId| metadata.brokers.iter().any(|(live, _)| live == id);
    if let Some(id) = plan.values().flatten().find(|id| !is_live(id)) {
        return Err(complaint(format!("Unknown broker id {id}")));
    }
    let mut current = Plan::new();
    for partition in plan.keys() {
        let state = partition_in(metadata, partition).ok_or_else(|| {
            not_found(match metadata.topics.iter().any(|(name, _)| *name == partition.topic) {
                true => format!("Unable to find partition: {}", partition_name(partition)),
                false => format!("Topic {} not found.", partition.topic),
            })
        })?;
        current.insert(partition.clone(), state.replicas.clone());
    }
    console.print(&format!(
        "Current partition replica assignment\n\n{}\n\nSave this to use as the \
         --reassignment-json-file option during rollback",
        to_json(&current, &metadata.brokers)
    ));
    if let Some(rate) = rate.filter(|rate| *rate >= 0) {
        console.print(
            "Warning: You must run --verify periodically, until the reassignment completes, to \
             ensure the throttle is removed.",
        );
        throttle(console, plan, &current, moving, rate)?;
        console.print(&format!("The inter-broker throttle limit was set to {rate} B/s"));
    }
    let targets =
        plan.iter().map(|(partition, replicas)| (partition.clone(), Some(replicas.clone())));
    let names = alter(console, targets.collect(), "Error reassigning partition(s):")?;
    console.print(&format!(
        "Successfully started partition reassignment{} for {names}",
        plural(plan.len())
    ));
    Ok(())
}

/// Returns the partitions' names.
fn alter(
    console: &mut Console,
    targets: Vec<(TopicPartition, Option<Vec<NodeId>>)>,
    heading: &str,
) -> Outcome<String> {
    let names: Vec<_> = targets.iter().map(|(partition, _)| partition_name(partition)).collect();
    let AdminResponse::PerPartition(results) =
        console.admin(AdminRequest::AlterPartitionReassignments(targets))?
    else {
        return Err(EarlyReturn::unexpected());
    };
    let mut failures = String::new();
    for (partition, result) in results {
        if let Err(error) = result {
            failures +=
                &format!("\n{}: {}", partition_name(partition), Exception::from_api(error).message);
        }
    }
    if failures.is_empty() {
        Ok(names.join(","))
    } else {
        Err(EarlyReturn::Exit(format!("{heading}{failures}")))
    }
}

/// Returns whether no reassignment is left anywhere.
fn verify(console: &mut Console, plan: &Plan, moving: &Reassignments) -> Outcome<bool> {
    let metadata = console.metadata()?;
    console.print("Status of partition reassignment:");
    for (partition, target) in plan.iter() {
        let name = partition_name(partition);
        let replicas = partition_in(metadata, partition).map_or(&[][..], |state| &state.replicas);
        console.print(&if in_progress(moving, partition).is_some() {
            format!("Reassignment of partition {name} is still in progress.")
        } else if replicas == target {
            format!("Reassignment of partition {name} is completed.")
        } else {
            format!(
                "There is no active reassignment of partition {name}, but replica set is {} rather than {}.",
                id_list(replicas),
                id_list(target)
            )
        });
    }
    console.print("");
    Ok(moving.is_empty())
}

fn cancel(console: &mut Console, plan: &Plan, moving: &Reassignments) -> Outcome<bool> {
    let active = plan.keys().filter(|partition| in_progress(moving, partition).is_some());
    let targets: Vec<_> = active.map(|partition| (partition.clone(), None)).collect();
    if targets.is_empty() {
        console.print("None of the specified partition reassignments are active.");
    } else {
        let s = plural(targets.len());
        let names =
            alter(console, targets, &format!("Error cancelling partition reassignment{s} for:"))?;
        console.print(&format!("Successfully cancelled partition reassignment{s} for: {names}"));
    }
    // Kafka's tool ends this one without a line break.
    console.text.push_str("None of the specified partition moves are active.");
    Ok(true)
}

fn set_both(resource: ConfigResource, names: [&str; 2], values: [Option<Text>; 2]) -> AdminRequest {
    let ops = values.map(|value| value.map_or(ConfigOp::Delete, ConfigOp::Set));
    let changes = names.into_iter().map(Text::from).zip(ops).collect();
    AdminRequest::IncrementalAlterConfigs { resource, changes }
}

/// Throttles the replicas that are copied from as leaders, and those copied to as followers.
fn throttle(
    console: &mut Console,
    plan: &Plan,
    current: &Plan,
    moving: &Reassignments,
    rate: i64,
) -> Outcome {
    let mut sources = current.clone();
    let mut targets = plan.clone();
    for (partition, state) in moving {
        let kept = state.replicas.iter().copied().filter(|id| !state.adding.contains(id));
        sources.insert(partition.clone(), kept.collect());
        targets.get_or_insert_with(partition.clone(), || state.adding.clone());
    }
    let mut topics = SortedMap::<Text, [Vec<String>; 2]>::new();
    let mut brokers = SortedSet::new();
    for ((partition, from), to) in sources.iter().zip(targets.values()) {
        let lists = topics.get_or_default(partition.topic.clone());
        for &id in from.iter().chain(to.iter().filter(|id| !from.contains(id))) {
            lists[usize::from(!from.contains(&id))].push(format!("{}:{id}", partition.partition));
            brokers.insert(id);
        }
    }
    let mut requests = Vec::new();
    for (topic, lists) in topics {
        let lists = lists.map(|list| Some(list.join(",").into()));
        requests.push(set_both(ConfigResource::Topic(topic), THROTTLED_REPLICAS, lists));
    }
    let rate = Some(Text::from(rate.to_string()));
    for id in brokers {
        requests.push(set_both(
            ConfigResource::Broker(id),
            THROTTLED_RATES,
            [rate.clone(), rate.clone()],
        ));
    }
    console.admin_all(requests)
}

fn clear_throttles(console: &mut Console, plan: &Plan) -> Outcome {
    let live = console.metadata()?.brokers.iter().map(|(id, _)| id);
    let brokers: SortedSet<NodeId> = live.chain(plan.values().flatten()).copied().collect();
    let topics: SortedSet<Text> = plan.keys().map(|partition| partition.topic.clone()).collect();
    console.print(&format!(
        "Clearing broker-level throttles on broker{} {}",
        plural(brokers.len()),
        id_list(&brokers)
    ));
    let clear = |&id| set_both(ConfigResource::Broker(id), THROTTLED_RATES, [None, None]);
    console.admin_all(brokers.iter().map(clear).collect())?;
    console.print(&format!(
        "Clearing topic-level throttles on topic{} {}",
        plural(topics.len()),
        topics.join(",")
    ));
    let clear = |topic| set_both(ConfigResource::Topic(topic), THROTTLED_REPLICAS, [None, None]);
    console.admin_all(topics.into_iter().map(clear).collect())
}
