//! `kafka-leader-election.sh`

use highwater_engine::errors::ErrorCode;
use highwater_engine::ids::TopicPartition;
use highwater_engine::protocol::{AdminRequest, AdminResponse, ElectionType};
use highwater_wording::phrases::partition_name;

use super::flags::Accepted::*;
use super::{Console, EarlyReturn, Exception, Flags, Outcome, Tool, json};

pub(super) static TOOL: Tool = Tool {
    name: "kafka-leader-election",
    flags: &[
        Valued("--election-type"),
        Valued("--topic"),
        Valued("--partition"),
        Switch("--all-topic-partitions"),
        Valued("--path-to-json-file"),
    ],
    run,
    report,
};

fn report(console: &mut Console, _: &Flags, exception: &Exception) {
    console.print(match exception.code {
        Some(ErrorCode::RequestTimedOut) => "Timeout waiting for election results",
        _ => &exception.message,
    });
}

fn run(console: &mut Console, flags: &Flags) -> Outcome {
    let written = flags
        .value("election-type")
        .ok_or_else(|| EarlyReturn::exit("Missing required option(s): election-type"))?;
    let kind = written.to_ascii_uppercase();
    let election = match &*kind {
        "PREFERRED" => ElectionType::Preferred,
        "UNCLEAN" => ElectionType::Unclean,
        _ => {
            return Err(EarlyReturn::Exit(format!(
                "Cannot parse argument '{written}' of option election-type"
            )));
        }
    };
    let request = AdminRequest::ElectLeaders { election, partitions: partitions(flags)? };
    console.time_limit = 30_000;
    let AdminResponse::PerPartition(results) = console.admin(request)? else {
        return Err(EarlyReturn::unexpected());
    };
    let (mut elected, mut unchanged, mut failures) = (Vec::new(), Vec::new(), Vec::new());
    for (partition, result) in results {
        let name = partition_name(partition);
        match result {
            Ok(()) => elected.push(name),
            Err(error) if error.code == ErrorCode::ElectionNotNeeded => unchanged.push(name),
            Err(error) => failures.push((name, Exception::from_api(error))),
        }
    }
    if !elected.is_empty() {
        let names = elected.join(", ");
        console.print(&format!(
            "Successfully completed leader election ({kind}) for partitions {names}"
        ));
    }
    if !unchanged.is_empty() {
        console.print(&format!(
            "Valid replica already elected for partitions {}",
            unchanged.join(", ")
        ));
    }
    let mut suppressed = String::new();
    for (name, cause) in &failures {
        console.print(&format!(
            "Error completing leader election ({kind}) for partition: {name}: {cause}"
        ));
        suppressed += &format!("\tSuppressed: {cause}\n");
    }
    if !failures.is_empty() {
        let failure =
            Exception::of_tool(format!("{} replica(s) could not be elected", failures.len()));
        console.print(&format!("{}\n{failure}\n{suppressed}", failure.message));
    }
    Ok(())
}

fn partitions(flags: &Flags) -> Outcome<Option<Vec<TopicPartition>>> {
    if flags.among(&["topic", "all-topic-partitions", "path-to-json-file"]).len() != 1 {
        return Err(EarlyReturn::exit(
            "One and only one of the following options is required: topic, all-topic-partitions, \
             path-to-json-file",
        ));
    }
    match (flags.value("topic"), flags.parsed("partition")?, flags.value("path-to-json-file")) {
        (Some(topic), Some(index), _) => Ok(Some(vec![TopicPartition::new(&topic.into(), index)])),
        (Some(_), None, _) => Err(EarlyReturn::exit("Missing required option(s): partition")),
        (None, Some(_), _) => {
            Err(EarlyReturn::exit("Option partition is only allowed if topic is used"))
        }
        (None, None, Some(text)) => json::list(&json::parse(text)?, "partitions")?
            .iter()
            .map(json::partition)
            .collect::<Outcome<_>>()
            .map(Some),
        (None, None, None) => Ok(None),
    }
}
