//! `kafka-consumer-groups.sh`

use std::cmp::Reverse;

use highwater_engine::collections::{SortedMap, SortedSet};
use highwater_engine::ids::{GroupEpoch, Text, TopicPartition};
use highwater_engine::internal_topics::{GroupProtocol, Offsets};
use highwater_engine::protocol::{
    GroupAnswer, GroupCall, GroupDescription, GroupState, OffsetSpec,
};

use super::flags::Accepted::*;
use super::group_flags::checked_action;
use super::groups::{self, Family, MISSING, assignment_text, cell};
use super::{Console, EarlyReturn, Exception, Flags, Outcome, Tool, group_offsets};

pub(super) static TOOL: Tool = Tool {
    name: "kafka-consumer-groups",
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
        MaybeValued("--type"),
        Switch("--verbose"),
        Valued("--timeout"),
        Switch("--dry-run"),
        Switch("--execute"),
        Valued("--to-offset"),
        Switch("--to-earliest"),
        Switch("--to-latest"),
        Switch("--to-current"),
        Valued("--shift-by"),
        Valued("--by-duration"),
        Valued("--to-datetime"),
        Valued("--from-file"),
        Switch("--export"),
        NotModelled("--validate-regex"),
    ],
    run,
    report,
};

fn report(console: &mut Console, _: &Flags, exception: &Exception) {
    let message = exception.caught_message();
    console.print_error(&format!("Executing consumer group command failed due to {message}"));
    console.print(&exception.trace());
}

fn run(console: &mut Console, flags: &Flags) -> Outcome {
    match checked_action(Family::Consumer, flags)? {
        "list" => groups::list(console, Family::Consumer, flags),
        "delete" => groups::delete(console, Family::Consumer, flags),
        "reset-offsets" => group_offsets::reset(console, flags),
        "delete-offsets" => group_offsets::delete(console, flags),
        _ => describe(console, flags),
    }
}

fn describe(console: &mut Console, flags: &Flags) -> Outcome {
    let verbose = flags.has("verbose");
    for id in console.groups_to_describe(Family::Consumer, flags)? {
        let group = console.describe_group(Family::Consumer, &id)?;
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

pub(super) fn committed_offsets(console: &mut Console, group: &Text) -> Outcome<Offsets> {
    match console.ask_group(group, GroupCall::OffsetFetch { require_stable: false })? {
        Ok(GroupAnswer::Offsets(offsets)) => Ok(offsets.clone()),
        _ => Err(EarlyReturn::unexpected()),
    }
}

/// A classic group tells who has what only while it is stable.
fn shows_assignments(group: &GroupDescription) -> bool {
    group.metadata.protocol != GroupProtocol::Classic || group.state == GroupState::Stable
}

fn print_offsets(console: &mut Console, group: &GroupDescription, verbose: bool) -> Outcome {
    let committed = committed_offsets(console, &group.id)?;
    let members = || group.metadata.members.iter().filter(|_| shows_assignments(group));
    let assigned = members().flat_map(|(_, member)| member.assigned.iter());
    let partitions: SortedSet<TopicPartition> = assigned.chain(committed.keys()).cloned().collect();
    let ends = console.list_offsets(&partitions, OffsetSpec::Latest)?;
    console.warn_about_state(Family::Consumer, group);
    let mut rows = SortedMap::new();
    for (at, (partition, end)) in partitions.iter().zip(ends).enumerate() {
        let (commit, mut row) = (committed.get(partition), vec![group.id.to_string()]);
        let offset = commit.map(|commit| commit.offset);
        row.extend([partition.topic.to_string(), partition.partition.to_string()]);
        row.extend(verbose.then(|| cell(commit.and_then(|it| it.leader_epoch).map(i64::from))));
        // A real client may commit any number, and Java's subtraction wraps.
        let lag = end.zip(offset).map(|(end, offset)| end.wrapping_sub(offset));
        row.extend([offset, end, lag].map(cell));
        let owner = members().find(|(_, member)| member.assigned.contains(partition));
        row.extend(match owner {
            Some((id, it)) => {
                [id.to_string(), console.host_of(it), it.subscription.client_id.to_string()]
            }
            None => [MISSING; 3].map(String::from),
        });
        // Member by member, those with the most partitions first, and then what nobody has.
        let share: &[_] = owner.map_or(&[], |(_, member)| &member.assigned);
        rows.insert((Reverse(share.len()), share.first(), at), row);
    }
    let least: &[usize] = match verbose {
        true => &[15, 15, 10, 15, 15, 15, 15, 15, 15],
        false => &[15, 15, 10, 15, 15, 15, 15, 15],
    };
    if !rows.is_empty() {
        let mut header = vec!["GROUP", "TOPIC", "PARTITION"];
        header.extend(verbose.then_some("LEADER-EPOCH"));
        header.extend([
            "CURRENT-OFFSET",
            "LOG-END-OFFSET",
            "LAG",
            "CONSUMER-ID",
            "HOST",
            "CLIENT-ID",
        ]);
        console.print_table(&header, least, rows.into_iter().map(|(_, row)| row).collect());
    }
    Ok(())
}

/// An epoch that only the consumer protocol has.
fn epoch_cell(group: &GroupDescription, epoch: GroupEpoch) -> String {
    cell((group.metadata.protocol != GroupProtocol::Classic).then_some(epoch.into()))
}

fn print_members(console: &mut Console, group: &GroupDescription, verbose: bool) {
    console.warn_about_state(Family::Consumer, group);
    let (metadata, members) = (&group.metadata, group.metadata.members.values());
    let has_static = members.clone().any(|member| member.subscription.instance.is_some());
    let classic = members.clone().filter(|member| member.is_classic()).count();
    let is_mixed = verbose && classic > 0 && classic < members.len();
    let (mut header, mut least) = (vec!["GROUP", "CONSUMER-ID"], vec![15, 15]);
    for (is_shown, titles, widths) in [
        (has_static, &["GROUP-INSTANCE-ID"][..], &[17][..]),
        (true, &["HOST", "CLIENT-ID", "#PARTITIONS"], &[15, 15, 15]),
        (
            verbose,
            &["CURRENT-EPOCH", "CURRENT-ASSIGNMENT", "TARGET-EPOCH", "TARGET-ASSIGNMENT"],
            &[15, 20, 15, 20],
        ),
        (is_mixed, &["UPGRADED"], &[0]),
    ] {
        if is_shown {
            header.extend(titles);
            least.extend(widths);
        }
    }
    let mut rows = Vec::new();
    for (id, member) in metadata.members.iter() {
        let assigned: &[_] = if shows_assignments(group) { &member.assigned } else { &[] };
        let target: &[_] =
            if metadata.protocol == GroupProtocol::Classic { &[] } else { &member.target };
        let (subscription, mut row) =
            (&member.subscription, vec![group.id.to_string(), id.to_string()]);
        row.extend(has_static.then(|| subscription.instance.as_deref().unwrap_or("").into()));
        row.extend([
            console.host_of(member),
            subscription.client_id.to_string(),
            assigned.len().to_string(),
        ]);
        if verbose {
            row.extend([epoch_cell(group, member.epoch), assignment_text(assigned)]);
            row.extend([epoch_cell(group, metadata.assignment_epoch), assignment_text(target)]);
        }
        row.extend(is_mixed.then(|| (!member.is_classic()).to_string()));
        rows.push(row);
    }
    console.print_table(&header, &least, rows);
}

fn print_state(console: &mut Console, group: &GroupDescription, verbose: bool) {
    console.warn_about_state(Family::Consumer, group);
    let metadata = &group.metadata;
    let assignor = metadata.assignor.as_ref().filter(|_| shows_assignments(group));
    let mut row = vec![
        group.id.to_string(),
        console.coordinator_of(group),
        assignor.map_or(MISSING, |assignor| assignor.name()).into(),
        group.state.name().into(),
    ];
    let mut header = vec!["GROUP", "COORDINATOR (ID)", "ASSIGNMENT-STRATEGY", "STATE"];
    let mut least = vec![15, 25, 20, 20];
    if verbose {
        header.extend(["GROUP-EPOCH", "TARGET-ASSIGNMENT-EPOCH"]);
        least.extend([15, 25]);
        row.extend([metadata.epoch, metadata.assignment_epoch].map(|it| epoch_cell(group, it)));
    }
    row.push(metadata.members.len().to_string());
    header.push("#MEMBERS");
    console.print_table(&header, &least, vec![row]);
}
