//! `kafka-log-dirs.sh`

use highwater_engine::actions::Route;
use highwater_engine::collections::SortedSet;
use highwater_engine::ids::{NodeId, TopicPartition};
use highwater_engine::protocol::{Request, Response};
use highwater_wording::phrases::{id_list, partition_name};

use super::flags::Accepted::*;
use super::{Console, EarlyReturn, Exception, Flags, Outcome, Tool, report_cause};

pub(super) static TOOL: Tool = Tool {
    name: "kafka-log-dirs",
    flags: &[Switch("--describe"), Valued("--topic-list"), Valued("--broker-list")],
    run,
    report: report_cause,
};

fn run(console: &mut Console, flags: &Flags) -> Outcome {
    flags.required("describe")?;
    let listed = |flag| flags.value(flag).unwrap_or("").split(',').filter(|it| !it.is_empty());
    let live: SortedSet<NodeId> = console.metadata()?.brokers.iter().map(|(id, _)| *id).collect();
    let asked = listed("broker-list")
        .map(|word| word.parse().map_err(|_| Exception::number_format(word).into()));
    let asked: SortedSet<NodeId> = asked.collect::<Outcome<_>>()?;
    let unknown: Vec<_> = asked.iter().filter(|id| !live.contains(id)).collect();
    if !unknown.is_empty() {
        return Err(EarlyReturn::Exit(format!(
            "ERROR: The given brokers do not exist from --broker-list: {}. Current existent brokers: {}",
            id_list(&unknown),
            id_list(&live)
        )));
    }
    let brokers = if asked.is_empty() { live } else { asked };
    console.print("Querying brokers for log directories information");
    let calls = brokers.iter().map(|&id| (Route::Broker(id), Request::DescribeLogDirs));
    let responses = console.call_all(calls.collect())?;
    console
        .print(&format!("Received log directory information from brokers {}", id_list(&brokers)));

    let topics: Vec<&str> = listed("topic-list").collect();
    let mut described = Vec::new();
    for (id, response) in brokers.iter().zip(responses) {
        let Response::DescribeLogDirs(logs) = response else {
            return Err(EarlyReturn::unexpected());
        };
        let chosen =
            logs.iter().filter(|(name, _)| topics.is_empty() || topics.contains(&&*name.topic));
        let partitions = chosen.map(log_json).collect::<Vec<_>>().join(",");
        let path = log_dir_path(*id);
        described.push(format!(
            r#"{{"broker":{id},"logDirs":[{{"partitions":[{partitions}],"error":null,"logDir":"{path}"}}]}}"#
        ));
    }
    console.print(&format!(r#"{{"brokers":[{}],"version":1}}"#, described.join(",")));
    Ok(())
}

/// The path that Kafka's tools print for a broker's one log directory.
pub fn log_dir_path(broker: NodeId) -> String {
    format!("/data/b{broker}")
}

/// `offsetLag` is how far a log is behind its own high watermark, which only a log that is moving
/// between directories can be.
fn log_json((name, size): &(TopicPartition, u64)) -> String {
    let name = partition_name(name);
    format!(r#"{{"partition":"{name}","size":{size},"offsetLag":0,"isFuture":false}}"#)
}
