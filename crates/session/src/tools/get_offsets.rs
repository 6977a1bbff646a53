//! `kafka-get-offsets.sh`

use std::ops::Range;

use highwater_engine::actions::Route;
use highwater_engine::collections::SortedMap;
use highwater_engine::errors::ApiError;
use highwater_engine::ids::{PartitionIndex, TopicPartition, is_internal_topic};
use highwater_engine::protocol::{ListOffsetsPartition, OffsetSpec, Request, Response};
use highwater_wording::phrases::partition_name;

use super::flags::Accepted::*;
use super::pattern::Pattern;
use super::{Console, EarlyReturn, Exception, Flags, Outcome, Tool};

pub(super) static TOOL: Tool = Tool {
    name: "kafka-get-offsets",
    flags: &[
        Valued("--topic"),
        Valued("--partitions"),
        Valued("--topic-partitions"),
        Valued("--time"),
        Switch("--exclude-internal-topics"),
    ],
    run,
    report,
};

const EVERY_PARTITION: Range<i32> = 0..i32::MAX;

fn report(console: &mut Console, _: &Flags, exception: &Exception) {
    console.print(&format!(
        "Error occurred: {}\n{}",
        exception.caught_message(),
        exception.trace()
    ));
}

fn complaint(text: &str) -> EarlyReturn {
    EarlyReturn::Exit(format!("Error occurred: {text}"))
}

fn run(console: &mut Console, flags: &Flags) -> Outcome {
    let (rules, spec) = (rules(flags)?, spec(flags.value("time").unwrap_or("latest"))?);
    // Kafka sorts them by name, so 10 comes before 2.
    let mut chosen = SortedMap::new();
    for (name, topic) in &console.metadata()?.topics {
        let is_left_out = flags.has("exclude-internal-topics") && is_internal_topic(name);
        let count =
            topic.as_ref().ok().filter(|_| !is_left_out).map_or(0, |it| it.partitions.len());
        for (_, range) in rules.iter().filter(|(pattern, _)| pattern.matches(name)) {
            for index in range.start.max(0)..range.end.min(count as i32) {
                let partition = TopicPartition::new(name, PartitionIndex(index));
                chosen.insert(partition_name(&partition), partition);
            }
        }
    }
    if chosen.is_empty() {
        return Err(complaint("Could not match any topic-partitions with the specified filters"));
    }
    let Some(spec) = spec else { return Ok(()) };
    let call = |partition: &TopicPartition| {
        let query = ListOffsetsPartition::of_client(partition.clone(), spec);
        (Route::Leader(partition.clone()), Request::ListOffsets(vec![query]))
    };
    let responses = console.call_each(chosen.values().map(call).collect())?;
    let mut offsets = String::new();
    for ((name, TopicPartition { topic, partition }), response) in chosen.iter().zip(responses) {
        let answer = match response {
            Response::ListOffsets(answers) if !answers.is_empty() => {
                answers[0].1.map_err(ApiError::from)
            }
            Response::Error(error) => Err(error.clone()),
            _ => return Err(EarlyReturn::unexpected()),
        };
        match answer {
            Ok(listed) => {
                offsets.extend(listed.offset.map(|it| format!("{topic}:{partition}:{it}\n")))
            }
            Err(error) => console.print(&format!(
                "Skip getting offsets for topic-partition {name} due to error: {}",
                Exception::from_call(&Request::ListOffsets(Vec::new()), &error)
            )),
        }
    }
    console.text += &offsets;
    Ok(())
}

/// None for an offset that only tiered storage has.
fn spec(time: &str) -> Outcome<Option<OffsetSpec>> {
    Ok(Some(match time {
        "-1" | "latest" => OffsetSpec::Latest,
        "-2" | "earliest" | "-4" | "earliest-local" => OffsetSpec::Earliest,
        "-3" | "max-timestamp" => OffsetSpec::MaxTimestamp,
        "-5" | "latest-tiered" | "-6" | "earliest-pending-upload" => return Ok(None),
        _ => OffsetSpec::Timestamp(time.parse().ok().filter(|time| *time >= 0).ok_or_else(|| {
            complaint(&format!(
                "Malformed time argument {time}. Please use -1 or latest / -2 or earliest / -3 or \
                 max-timestamp / -4 or earliest-local / -5 or latest-tiered / -6 or \
                 earliest-pending-upload, or a specified long format timestamp"
            ))
        })?),
    }))
}

fn rules(flags: &Flags) -> Outcome<Vec<(Pattern, Range<i32>)>> {
    let only = |text: &str| text.parse().ok().map(|index: i32| index..index.saturating_add(1));
    let Some(listed) = flags.value("topic-partitions") else {
        let (topics, indexes) =
            (flags.value("topic").unwrap_or(".*"), flags.value("partitions").unwrap_or(""));
        let rule = |index| {
            let range = if indexes.is_empty() { Some(EVERY_PARTITION) } else { only(index) };
            let range = range.ok_or_else(|| complaint(&format!(
                "--partitions expects a comma separated list of numeric partition ids, but received: {indexes}"
            )))?;
            Ok((Pattern::of_topics(topics)?, range))
        };
        return indexes.split(',').map(rule).collect();
    };
    if !flags.among(&["topic", "partitions"]).is_empty() {
        return Err(complaint("--topic-partitions cannot be used with --topic or --partitions"));
    }
    let rule = |text: &str| {
        let (topics, indexes) = text.split_once(':').unwrap_or((text, ""));
        let bound = |text: &str, open| if text.is_empty() { Some(open) } else { text.parse().ok() };
        let range = match indexes.split_once('-') {
            Some((from, to)) => bound(from, 0).zip(bound(to, i32::MAX)).map(|(from, to)| from..to),
            None if indexes.is_empty() => Some(EVERY_PARTITION),
            None => only(indexes),
        };
        let range =
            range.ok_or_else(|| complaint(&format!("Invalid rule specification: {text}")))?;
        Ok((Pattern::of_topics(if topics.is_empty() { ".*" } else { topics })?, range))
    };
    listed.split(',').map(rule).collect()
}
