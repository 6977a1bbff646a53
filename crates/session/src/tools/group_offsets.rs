//! `--reset-offsets` and `--delete-offsets`.

use std::rc::Rc;

use highwater_engine::collections::{SortedMap, SortedSet};
use highwater_engine::config::iso_duration_millis;
use highwater_engine::errors::ErrorCode;
use highwater_engine::ids::{Offset, PartitionIndex, Text, TopicPartition};
use highwater_engine::internal_topics::{CommittedOffset, GroupProtocol, Offsets};
use highwater_engine::protocol::{GroupCall, GroupState, OffsetSpec};
use highwater_engine::time::{Millis, Timestamp};
use highwater_syntax::Cause;
use highwater_wording::phrases::partition_name;

use super::consumer_groups::committed_offsets;
use super::groups::Family;
use super::{Console, EarlyReturn, Exception, Flags, Outcome, datetime};
use crate::{RefusalReason, Warning};

const SCENARIOS: &[&str] = &[
    "to-offset",
    "to-earliest",
    "to-latest",
    "to-current",
    "shift-by",
    "by-duration",
    "to-datetime",
    "from-file",
];

/// The partitions that `--topic orders` and `--topic orders:0,1` name.
pub(super) fn named_partitions(
    console: &mut Console,
    flags: &Flags,
) -> Outcome<SortedSet<TopicPartition>> {
    let (metadata, mut partitions) = (console.metadata()?, SortedSet::new());
    for word in flags.values("topic") {
        let (name, indexes) = word.split_once(':').unwrap_or((word, ""));
        let unknown = || Exception::from_api(&ErrorCode::UnknownTopicOrPartition.into());
        let (name, topic) = metadata.topics.iter().find(|it| &*it.0 == name).ok_or_else(unknown)?;
        let count = topic.as_ref().map_or(0, |topic| topic.partitions.len() as i32);
        let mut chosen: Vec<i32> = (0..count).collect();
        if !indexes.is_empty() {
            let invalid = |text| {
                EarlyReturn::Exit(format!(
                    "Invalid partition '{text}' specified in topic arg '{word}''"
                ))
            };
            let parsed = indexes.split(',').map(|text| text.parse().map_err(|_| invalid(text)));
            chosen = parsed.collect::<Outcome<_>>()?;
        }
        for index in chosen {
            if !(0..count).contains(&index) {
                return Err(unknown().into());
            }
            partitions.insert(TopicPartition::new(name, PartitionIndex(index)));
        }
    }
    Ok(partitions)
}

/// Where the flags put each partition's offset, within its log.
pub(super) fn new_offsets(
    console: &mut Console,
    flags: &Flags,
    partitions: &[TopicPartition],
    committed: &Offsets,
    plan: &SortedMap<TopicPartition, Offset>,
) -> Outcome<Vec<Offset>> {
    let scenario = match flags.among(SCENARIOS)[..] {
        [one] => one,
        [one, other, ..] => return flags.forbid(&[one], other).map(|()| Vec::new()),
        [] => {
            return Err(EarlyReturn::Exit(format!(
                "Option '[reset-offsets]' requires one of the following scenarios: [{}]",
                SCENARIOS.join("], [")
            )));
        }
    };
    let starts = console.list_offsets(partitions, OffsetSpec::Earliest)?;
    let ends = console.list_offsets(partitions, OffsetSpec::Latest)?;
    let mut recent = ends.clone();
    if let Some(since) = chosen_time(console, flags)? {
        recent = console.list_offsets(partitions, OffsetSpec::Timestamp(since as Timestamp))?;
        for (empty, _) in partitions.iter().zip(&recent).filter(|(_, offset)| offset.is_none()) {
            console.print(&format!(
                "\nWarn: Partition {} from topic {} is empty. Falling back to latest known offset.",
                empty.partition, empty.topic
            ));
        }
    }
    let number: Offset = flags.parsed("to-offset")?.or(flags.parsed("shift-by")?).unwrap_or(0);
    let mut offsets = Vec::new();
    for (at, partition) in partitions.iter().enumerate() {
        let (name, current) =
            (partition_name(partition), committed.get(partition).map(|it| it.offset));
        let Some((start, end)) = starts[at].zip(ends[at]) else {
            let message = format!("The partitions \"{name}\" have no leader");
            return Err(Exception::new(ErrorCode::LeaderNotAvailable, message).into());
        };
        offsets.push(match (scenario, current) {
            ("to-earliest", _) => start,
            ("to-offset" | "from-file", _) => plan.get(partition).map_or(number, |it| *it).min(end).max(start),
            ("shift-by", Some(current)) => current.saturating_add(number).min(end).max(start),
            ("shift-by", None) => {
                return Err(EarlyReturn::Exit(format!(
                    "Cannot shift offset for partition {name} since there is no current committed offset"
                )));
            }
            ("to-current", Some(current)) => current,
            _ => recent[at].unwrap_or(end),
        });
    }
    Ok(offsets)
}

fn chosen_time(console: &mut Console, flags: &Flags) -> Outcome<Option<Millis>> {
    if let Some(text) = flags.value("to-datetime") {
        let time = datetime::parse(text)?.max(0) as Millis;
        console.warnings.extend((time > console.started_at).then_some(Warning::ClockStartsIn1970));
        return Ok(Some(time));
    }
    let Some(text) = flags.value("by-duration") else { return Ok(None) };
    let age = iso_duration_millis(text)
        .ok_or_else(|| EarlyReturn::exit("Text cannot be parsed to a Duration"))?;
    Ok(Some(console.started_at.saturating_sub(age.max(0) as u64)))
}

/// The group's offsets in what `--export` wrote. A single group's lines do not name it.
fn planned_offsets(text: &str, group: &str) -> Outcome<SortedMap<TopicPartition, Offset>> {
    let mut plan = SortedMap::new();
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        let unreadable = || RefusalReason::from(Cause::UnknownFile(line.into()));
        let [ref named @ .., topic, index, offset] =
            line.split(',').map(str::trim).collect::<Vec<_>>()[..]
        else {
            return Err(unreadable().into());
        };
        let (index, offset) = index.parse().ok().zip(offset.parse().ok()).ok_or_else(unreadable)?;
        if named.iter().all(|name| *name == group) {
            plan.insert(TopicPartition::new(&topic.into(), index), offset);
        }
    }
    Ok(plan)
}

fn export(console: &mut Console, flags: &Flags, resets: &[(Text, Offsets)]) {
    for (group, offsets) in resets {
        let group =
            if flags.values("group").count() == 1 { String::new() } else { format!("{group},") };
        for (TopicPartition { topic, partition }, new) in offsets.iter() {
            console.print(&format!("{group}{topic},{partition},{}", new.offset));
        }
    }
    console.print("");
}

pub(super) fn check_reset_flags(console: &mut Console, flags: &Flags) -> Outcome {
    match flags.among(&["execute", "dry-run"]).len() {
        2 => {
            return Err(EarlyReturn::exit(
                "Option [reset-offsets] only accepts one of [execute] and [dry-run]",
            ));
        }
        0 => console.print(
            "WARN: No action will be performed as the --execute option is missing. In version 5.0, \
             this command will require either --dry-run or --execute to be specified. You should \
             add the --dry-run option explicitly if you are scripting this command and want to \
             keep the current default behavior without prompting.",
        ),
        _ => {}
    }
    if flags.among(&["topic", "all-topics", "from-file"]).is_empty() {
        return Err(EarlyReturn::exit(
            "One of the reset scopes should be defined: --all-topics, --topic.",
        ));
    }
    Ok(())
}

pub(super) fn reset(console: &mut Console, flags: &Flags) -> Outcome {
    check_reset_flags(console, flags)?;
    let mut resets = Vec::new();
    for group in console.chosen_groups(Family::Consumer, flags, "reset-offsets")? {
        let state = console.find_group(&group)?.map_or(GroupState::Empty, |found| found.state);
        if state != GroupState::Empty {
            console.print_error(&format!(
                "Assignments can only be reset if the group '{group}' is inactive, but the current state is {}.",
                state.name()
            ));
            continue;
        }
        let committed = committed_offsets(console, &group)?;
        let plan = planned_offsets(flags.value("from-file").unwrap_or(""), &group)?;
        if flags.has("from-file") && plan.is_empty() {
            console.print_error(&format!("No reset plan for group {group} found"));
            continue;
        }
        let partitions = match flags.has("all-topics") {
            _ if flags.has("from-file") => plan.keys().cloned().collect(),
            true => committed.keys().cloned().collect(),
            false => named_partitions(console, flags)?,
        };
        let (offsets, at) =
            (new_offsets(console, flags, &partitions, &committed, &plan)?, console.started_at);
        let commits = offsets.iter().map(|&offset| CommittedOffset {
            offset,
            leader_epoch: None,
            at,
            metadata: None,
        });
        let offsets: Offsets = Rc::new(partitions.iter().cloned().zip(commits).collect());
        if flags.has("execute") {
            console.tell_group(&group, GroupCall::OffsetCommit(offsets.clone()))?;
        }
        resets.push((group, offsets));
    }
    if flags.has("export") {
        export(console, flags, &resets)
    } else {
        print_new_offsets(console, &resets)
    }
    Ok(())
}

pub(super) fn print_new_offsets(console: &mut Console, resets: &[(Text, Offsets)]) {
    let mut rows = Vec::new();
    for (group, offsets) in resets {
        for (TopicPartition { topic, partition }, new) in offsets.iter() {
            rows.push(vec![
                group.to_string(),
                topic.to_string(),
                partition.to_string(),
                new.offset.to_string(),
            ]);
        }
    }
    console.print_table(&["GROUP", "TOPIC", "PARTITION", "NEW-OFFSET"], &[15, 15, 10], rows);
}

pub(super) fn delete(console: &mut Console, flags: &Flags) -> Outcome {
    let Some(group) = flags.value("group").filter(|_| flags.has("topic")) else {
        return Err(EarlyReturn::exit(
            "Option [delete-offsets] takes the following options: [topic], [group]",
        ));
    };
    let partitions = Rc::new(named_partitions(console, flags)?);
    let error = match console.find_group(&group.into())? {
        Some(found) if found.metadata.protocol == GroupProtocol::Share => {
            Some(ErrorCode::GroupIdNotFound)
        }
        _ => console.ask_group(&group.into(), GroupCall::OffsetDelete(partitions.clone()))?.err(),
    };
    let exception = error.map(|error| Exception::from_api(&error.into()));
    match (error, &exception) {
        (Some(ErrorCode::GroupSubscribedToTopic), _) => console
            .print_error("Encountered some partition-level error, see the follow-up details."),
        (_, Some(exception)) => console.print_error(&exception.message),
        _ => console.print(&format!("Request succeeded for deleting offsets from group {group}.")),
    }
    let status = exception.map_or("Successful".into(), |it| format!("Error: {it}"));
    let row =
        |it: &TopicPartition| vec![it.topic.to_string(), it.partition.to_string(), status.clone()];
    console.print_table(
        &["TOPIC", "PARTITION", "STATUS"],
        &[15, 10],
        partitions.iter().map(row).collect(),
    );
    Ok(())
}
