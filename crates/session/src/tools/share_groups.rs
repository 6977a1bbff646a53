//! `kafka-share-groups.sh`

use std::rc::Rc;

use highwater_engine::actions::Route;
use highwater_engine::ids::{SHARE_GROUP_STATE_TOPIC, Text, TopicPartition};
use highwater_engine::internal_topics::{
    CommittedOffset, GroupProtocol, Offsets, ShareKey, ShareState,
};
use highwater_engine::protocol::{
    GroupCall, GroupDescription, OffsetSpec, Request, Response, ShareStateRequest, StateCall,
};

use super::flags::Accepted::*;
use super::group_flags::checked_action;
use super::group_offsets::{named_partitions, new_offsets};
use super::groups::{self, Family, assignment_text, cell};
use super::{Console, EarlyReturn, Exception, Flags, Outcome, Tool};

pub(super) static TOOL: Tool = Tool {
    name: "kafka-share-groups",
    flags: &[
        Switch("--list"),
        Switch("--describe"),
        Switch("--delete"),
        Switch("--reset-offsets"),
        Switch("--delete-offsets"),
        Valued("--group"),
        Switch("--all-groups"),
        Valued("--topic"),
        Switch("--all-topics"),
        Switch("--members"),
        Switch("--offsets"),
        MaybeValued("--state"),
        Switch("--verbose"),
        Valued("--timeout"),
        Switch("--dry-run"),
        Switch("--execute"),
        Switch("--to-earliest"),
        Switch("--to-latest"),
        Valued("--to-datetime"),
    ],
    run,
    report,
};

fn report(console: &mut Console, _: &Flags, exception: &Exception) {
    let message = exception.caught_message();
    console.print_error(&format!("Executing share group command failed due to {message}"));
    console.print(&exception.trace());
}

fn run(console: &mut Console, flags: &Flags) -> Outcome {
    match checked_action(Family::Share, flags)? {
        "list" => groups::list(console, Family::Share, flags),
        "delete" => groups::delete(console, Family::Share, flags),
        "reset-offsets" => reset_offsets(console, flags),
        "delete-offsets" => delete_offsets(console, flags),
        _ => describe(console, flags),
    }
}

fn describe(console: &mut Console, flags: &Flags) -> Outcome {
    let verbose = flags.has("verbose");
    for id in console.groups_to_describe(Family::Share, flags)? {
        let group = console.describe_group(Family::Share, &id)?;
        if flags.has("members") {
            print_members(console, group, verbose);
        } else if flags.has("state") {
            print_state(console, group, verbose);
        } else {
            print_offsets(console, group, verbose)?;
        }
    }
    Ok(())
}

fn print_offsets(console: &mut Console, group: &GroupDescription, verbose: bool) -> Outcome {
    let (id, initialized) = (&group.id, &group.metadata.initialized);
    if initialized.is_empty() {
        console.print(&format!("\nShare group '{id}' has no offset information."));
        return Ok(());
    }
    let calls = initialized.iter().map(|(partition, &topic_id)| {
        let key = ShareKey { group: id.clone(), partition: partition.clone(), topic_id };
        let route = Route::Coordinator(SHARE_GROUP_STATE_TOPIC, key.coordinator_key());
        let states = vec![(key, ShareState::default())];
        (route, Request::ShareState(ShareStateRequest { call: StateCall::ReadSummary, states }))
    });
    let summaries = console.call_all(calls.collect())?;
    let partitions: Vec<TopicPartition> = initialized.keys().cloned().collect();
    let ends = console.list_offsets(&partitions, OffsetSpec::Latest)?;
    let mut rows = Vec::new();
    for ((partition, summary), end) in partitions.iter().zip(summaries).zip(ends) {
        let Response::ShareState(Ok(results)) = summary else {
            return Err(EarlyReturn::unexpected());
        };
        let Some(Ok(state)) = results.first() else { return Err(EarlyReturn::unexpected()) };
        let done = state.records.values().filter(|(_, state)| state.is_final()).count() as i64;
        let lag = state.start_offset.zip(end).map(|(start, end)| end - start - done);
        let mut row =
            vec![id.to_string(), partition.topic.to_string(), partition.partition.to_string()];
        row.extend(verbose.then(|| state.leader_epoch.to_string()));
        row.extend([state.start_offset, lag].map(cell));
        rows.push(row);
    }
    match verbose {
        true => console.print_table(
            &["GROUP", "TOPIC", "PARTITION", "LEADER-EPOCH", "START-OFFSET", "LAG"],
            &[15, 15, 10, 13, 13],
            rows,
        ),
        false => console.print_table(
            &["GROUP", "TOPIC", "PARTITION", "START-OFFSET", "LAG"],
            &[15, 15, 10, 13],
            rows,
        ),
    }
    Ok(())
}

fn print_members(console: &mut Console, group: &GroupDescription, verbose: bool) {
    console.warn_about_state(Family::Share, group);
    let mut rows = Vec::new();
    for (id, member) in group.metadata.members.iter() {
        let mut row = vec![group.id.to_string(), id.to_string(), console.host_of(member)];
        row.extend([member.subscription.client_id.to_string(), member.assigned.len().to_string()]);
        row.extend(verbose.then(|| member.epoch.to_string()));
        row.push(assignment_text(&member.assigned));
        rows.push(row);
    }
    if !rows.is_empty() {
        let mut header = vec!["GROUP", "CONSUMER-ID", "HOST", "CLIENT-ID", "#PARTITIONS"];
        header.extend(verbose.then_some("MEMBER-EPOCH"));
        header.push("ASSIGNMENT");
        console.print_table(&header, &[15, 15, 15, 15, 12, 13][..5 + usize::from(verbose)], rows);
    }
}

fn print_state(console: &mut Console, group: &GroupDescription, verbose: bool) {
    console.warn_about_state(Family::Share, group);
    let metadata = &group.metadata;
    let mut row =
        vec![group.id.to_string(), console.coordinator_of(group), group.state.name().into()];
    let mut header = vec!["GROUP", "COORDINATOR (ID)", "STATE"];
    let mut least = vec![15, 25, 15];
    if verbose {
        header.extend(["GROUP-EPOCH", "ASSIGNMENT-EPOCH"]);
        least.extend([12, 17]);
        row.extend([metadata.epoch, metadata.assignment_epoch].map(|epoch| epoch.to_string()));
    }
    row.push(metadata.members.len().to_string());
    header.push("#MEMBERS");
    console.print_table(&header, &least, vec![row]);
}

fn reset_offsets(console: &mut Console, flags: &Flags) -> Outcome {
    match flags.among(&["execute", "dry-run"]).len() {
        0 => {
            return Err(EarlyReturn::exit(
                "Option [reset-offsets] takes the option: [execute] or [dry-run]",
            ));
        }
        _ => super::group_offsets::check_reset_flags(console, flags)?,
    }
    let id = Text::from(flags.required("group")?);
    let group = console.find_group(&id)?;
    if group.is_some_and(|group| !group.metadata.members.is_empty()) {
        return Err(EarlyReturn::Exit(format!("Share group '{id}' is not empty.")));
    }
    let partitions = match flags.has("all-topics") {
        true => group.iter().flat_map(|group| group.metadata.initialized.keys()).cloned().collect(),
        false => named_partitions(console, flags)?,
    };
    let (starts, at) = (
        new_offsets(console, flags, &partitions, &Offsets::default(), &Default::default())?,
        console.started_at,
    );
    let offsets = starts.iter().map(|&offset| CommittedOffset {
        offset,
        leader_epoch: None,
        at,
        metadata: None,
    });
    let offsets: Offsets = Rc::new(partitions.iter().cloned().zip(offsets).collect());
    if flags.has("execute") {
        console.tell_group(&id, GroupCall::AlterShareGroupOffsets(offsets.clone()))?;
    }
    super::group_offsets::print_new_offsets(console, &[(id, offsets)]);
    Ok(())
}

fn delete_offsets(console: &mut Console, flags: &Flags) -> Outcome {
    let id = Text::from(flags.required("group")?);
    flags.required("topic")?;
    let partitions = Rc::new(named_partitions(console, flags)?);
    let refusal = match console.find_group(&id)? {
        None => Some(format!("Group {id} not found.")),
        Some(group) if group.metadata.protocol != GroupProtocol::Share => {
            Some(format!("Group {id} is not a share group."))
        }
        Some(_) => (console.ask_group(&id, GroupCall::OffsetDelete(partitions))?.err())
            .map(|error| Exception::from_api(&error.into()).message),
    };
    refusal.iter().for_each(|message| console.print_error(message));
    let status = refusal.map_or("Successful".into(), |message| format!("Error: {message}"));
    let rows = flags.values("topic").map(|topic| vec![topic.into(), status.clone()]).collect();
    console.print_table(&["TOPIC", "STATUS"], &[15], rows);
    Ok(())
}
